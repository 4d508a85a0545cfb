//! Renaming what a reasoner, a table or the evaluation declares: such a part has a name, but is no element.

use serde::{Deserialize, Serialize};

use super::{Design, Element, NameError, Network, RandomVariable, Reasoner};
use crate::experiment::Experiment;
use crate::label::syntax::{Action, Term, TermKind};
use crate::label::{Mention, Role, parse_actions, parse_label};
use crate::problem::Problem;
use crate::program::reasoner::field;
use crate::resolve;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PartKind {
    Variable,
    Fact,
    Move,
    Aim,
    Criterion,
    Observation,
    Query,
    Event,
    Relation,
    Rule,
    Situation,
    WorldVariable,
    Column,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// A belief, a table, or the evaluation.
    pub owner: Element,
    pub kind: PartKind,
    /// Among those of its kind.
    pub at: usize,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PartError {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("in {0}, {1}")]
    Breaks(String, String),
}

/// The names of one kind of part, borrowed as `$iter` borrows.
macro_rules! names {
    ($design:expr, $owner:expr, $kind:expr, $iter:ident, $($borrow:tt)+) => {{
        let reasoner = match $owner {
            Element::Belief(agent, belief) => ($design.agents.$iter().nth(agent.index()))
                .and_then(|it| it.beliefs.$iter().nth(belief.index())?.reasoner.$iter().next()),
            _ => None,
        };
        let table = match $owner {
            Element::Table(id) => $design.tables.$iter().nth(id.index()),
            _ => None,
        };
        match ($kind, reasoner, $($borrow)+ $design.evaluation) {
            (PartKind::Column, ..) => table.into_iter().flat_map(|it| it.columns.$iter()).map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Variable, Some(Reasoner::Network(it)), _) => it.variables.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Fact, Some(Reasoner::Planner(it)), _) => it.facts.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Move, Some(Reasoner::Planner(it)), _) => it.moves.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Aim, Some(Reasoner::Planner(it)), _) => it.aims.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Criterion, Some(Reasoner::Tender(it)), _) => it.criteria.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Observation, Some(Reasoner::Graph(it)), _) => it.observations.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Query, Some(Reasoner::Graph(it)), _) => it.queries.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Event, Some(Reasoner::Recogniser(it)), _) => it.events.$iter().collect(),
            (PartKind::Relation, Some(Reasoner::Recogniser(it)), _) => it.relations.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Rule, Some(Reasoner::Recogniser(it)), _) => it.rules.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::Situation, Some(Reasoner::Recogniser(it)), _) => it.situations.$iter().map(|it| $($borrow)+ it.name).collect(),
            (PartKind::WorldVariable, _, Some(it)) => it.world.$iter().map(|it| $($borrow)+ it.name).collect(),
            _ => Vec::new(),
        }
    }};
}

impl PartKind {
    /// Whether it is a member of an enumeration, which any type may list too.
    fn is_member(self) -> bool {
        matches!(self, Self::Move | Self::Aim)
    }

    /// Whether a name outside the reasoner can be such a part of it. `is_own` in its agent's texts.
    fn may_be(self, role: &Role, [agent, belief]: [&str; 2], is_own: bool) -> bool {
        let is_belief = |path: &str| match path.split_once('.') {
            Some((whose, name)) => name == belief && (whose == agent || is_own && whose == "self"),
            None => is_own && path == belief,
        };
        match (self, role) {
            (Self::Variable | Self::Situation, Role::PartOf(whole)) => {
                let table = if self == Self::Variable { field::CHANCE } else { field::KEYS };
                let around = whole.rsplit_once('.').filter(|(_, last)| *last == table);
                is_belief(whole) || around.is_some_and(|(path, _)| is_belief(path))
            }
            (Self::Variable | Self::Criterion, Role::Argument(callee)) => is_belief(callee),
            (Self::Observation | Self::Event, Role::Call(path)) | (Self::Query, Role::PartOf(path)) => {
                is_belief(path)
            }
            (Self::Column, Role::PartOf(table) | Role::Filter(table)) => table == belief,
            (Self::Move | Self::Aim, Role::Value) => true,
            _ => false,
        }
    }

    /// Carries a renaming into a scenario's condition. `whose` names the agent and the belief, and
    /// `design` has the new name.
    pub fn follow(
        self,
        design: &Design,
        whose: [&str; 2],
        [old, new]: [&str; 2],
        text: &mut String,
        is_own: bool,
    ) {
        // It then means a member of some other enumeration.
        if self.is_member() && resolve::conditions(design, &[text]).1.iter().all(Result::is_ok) {
            return;
        }
        let mentions = Mention::in_value(text);
        Mention::replace(text, mentions, old, new, |it| self.may_be(&it.role, whose, is_own));
    }
}

/// The bytes that a problem points at.
fn pointed(problem: &Problem) -> Option<&str> {
    problem.excerpt.as_ref().and_then(|it| it.text.get(it.span.clone()))
}

impl Design {
    pub fn part_names(&self, owner: Element, kind: PartKind) -> Vec<&String> {
        names!(self, owner, kind, iter, &)
    }

    fn all_problems(&self) -> Vec<Problem> {
        [resolve::resolve(self).err().unwrap_or_default(), Experiment::problems(self)].concat()
    }

    /// Rewrites every reference too. A name that would make a problem is refused, and then nothing changes.
    pub fn rename_part(&mut self, part: Part, new: &str) -> Result<(), PartError> {
        let siblings = self.part_names(part.owner, part.kind);
        let old = siblings.get(part.at).ok_or(NameError::Nameless)?.as_str();
        if old == new {
            return Ok(());
        }
        part.owner.check_spelling(new)?;
        if siblings.iter().any(|name| *name == new) {
            return Err(NameError::Taken(format!("another part of {}", self.describe(part.owner))).into());
        }
        let before = self.all_problems();
        let attempt = |in_types: bool| {
            let mut design = self.clone();
            // References to a name that two things share stay with the other one.
            let is_shared = before.iter().any(|it| {
                let is_name = it.excerpt.as_ref().is_some_and(|at| at.text == old);
                it.element == part.owner && is_name && it.message.contains("name")
            });
            if !is_shared {
                design.rewrite_part(part, old, new, in_types, &before);
            }
            let names: Vec<&mut String> = names!(design, part.owner, part.kind, iter_mut, &mut);
            names.into_iter().skip(part.at).take(1).for_each(|name| new.clone_into(name));
            let after = design.spare_namesakes(old, new, &before);
            let count = |all: &[Problem], element| all.iter().filter(|it| it.element == element).count();
            let is_new = |it: &&Problem| {
                count(&after, it.element) > count(&before, it.element) && !before.contains(it)
            };
            match after.iter().find(is_new) {
                Some(problem) => {
                    Err(PartError::Breaks(self.describe(problem.element), problem.message.clone()))
                }
                None => Ok(design),
            }
        };
        // A type that lists the moves, so that a belief can hold the next, must list the new name.
        *self =
            attempt(false).or_else(|error| if part.kind.is_member() { attempt(true) } else { Err(error) })?;
        Ok(())
    }

    fn rewrite_part(&mut self, part: Part, old: &str, new: &str, in_types: bool, problems: &[Problem]) {
        let Part { owner, kind, .. } = part;
        let name =
            |element: Option<Element>| element.and_then(|it| self.name_of(it)).unwrap_or_default().to_owned();
        let (agent, belief) = (name(owner.agent().map(Element::Agent)), name(Some(owner)));
        self.spell_out_records(part, &belief, old, problems);
        for text in self.texts() {
            let (is_inside, is_own) = (text.owner == owner, text.owner.agent() == owner.agent());
            let is_broken = problems.iter().any(|it| it.element == text.owner);
            let names_owner = is_inside || is_own && text.has(&belief, |_| true);
            text.replace(old, new, |it| match &it.role {
                Role::Value if matches!(kind, PartKind::Fact | PartKind::WorldVariable) => is_inside,
                Role::Value if is_broken && !is_own => false,
                Role::TypeMember => in_types,
                Role::Unparsed => names_owner,
                role => kind.may_be(role, [&agent, &belief], is_own),
            });
        }
        let table = (kind == PartKind::Column).then_some(belief);
        for (at, drawn) in self.agents.iter_mut().enumerate() {
            for (id, belief) in drawn.beliefs.iter_mut().enumerate() {
                let is_owner = owner == Element::Belief(at.into(), id.into());
                match &mut belief.reasoner {
                    Some(Reasoner::Network(network)) if in_types => network.rename_in_rows(old, new),
                    Some(Reasoner::Network(network)) if is_owner => network.rename_parent(old, new),
                    Some(Reasoner::Recogniser(recogniser)) if is_owner => recogniser.follow(kind, old, new),
                    Some(Reasoner::Assigner(assigner)) if Some(&assigner.tasks) == table.as_ref() => {
                        let features = assigner.features.iter_mut().filter(|it| it.column == old);
                        features.for_each(|it| new.clone_into(&mut it.column))
                    }
                    _ => {}
                }
            }
        }
    }

    /// Gives `old` back wherever it meant something else, as the compiler then tells. Returns the problems.
    fn spare_namesakes(&mut self, old: &str, new: &str, before: &[Problem]) -> Vec<Problem> {
        loop {
            let problems = self.all_problems();
            let was_wrong = |element| {
                before.iter().any(|it| it.element == element && [Some(old), Some(new)].contains(&pointed(it)))
            };
            let mut wrong = problems.iter().filter(|it| pointed(it) == Some(new) && !was_wrong(it.element));
            let spared = wrong.find_map(|problem| {
                let at = problem.excerpt.as_ref()?;
                let is_reference = |it: &Mention| it.name.span == at.span && matches!(it.role, Role::Value);
                let text = self.texts().into_iter().find(|it| {
                    it.owner == problem.element && *it.text == at.text && it.mentions.iter().any(is_reference)
                })?;
                text.text.replace_range(at.span.clone(), old);
                Some(())
            });
            if spared.is_none() {
                return problems;
            }
        }
    }

    /// A record's fields are matched to the parts by name, so `observe(seen)` becomes `observe(heat: seen.heat, …)`.
    fn spell_out_records(&mut self, part: Part, belief: &str, old: &str, problems: &[Problem]) {
        let position = match part.kind {
            PartKind::Variable => 0,
            PartKind::Criterion => 1,
            _ => return,
        };
        let names: Vec<_> = self.part_names(part.owner, part.kind).into_iter().cloned().collect();
        let is_sound = |owner: Element| {
            owner.agent() == part.owner.agent() && problems.iter().all(|it| it.element != owner)
        };
        let own = self.texts().into_iter().enumerate().filter(|(_, it)| is_sound(it.owner));
        let calls: Vec<_> =
            own.map(|(at, it)| (at, it.owner, records_for(it.text, belief, position))).collect();
        for (at, owner, records) in calls {
            for (record, source) in records.into_iter().rev() {
                let with = |design: &mut Self, pairs: &str| {
                    design.texts().swap_remove(at).text.replace_range(record.span.clone(), pairs)
                };
                let pair = |name: &str| match record.kind {
                    TermKind::Name(_) | TermKind::Member(..) => format!("{name}: {source}.{name}"),
                    _ => format!("{name}: ({source}).{name}"),
                };
                // A bid has every criterion, but evidence may leave variables out.
                let has = |name: &str| {
                    part.kind == PartKind::Criterion || {
                        let mut trial = self.clone();
                        with(&mut trial, &pair(name));
                        trial.all_problems().iter().all(|it| it.element != owner)
                    }
                };
                if has(old) {
                    let pairs: Vec<_> =
                        names.iter().filter(|name| has(name)).map(|name| pair(name)).collect();
                    with(self, &pairs.join(", "));
                }
            }
        }
    }
}

/// The whole records that a text's calls on a belief are given at a position, each with its words.
fn records_for(text: &str, belief: &str, position: usize) -> Vec<(Term, String)> {
    let actions = parse_label(text).map(|label| label.actions).or_else(|_| parse_actions(text));
    let given = actions.into_iter().flatten().filter_map(|action| match action {
        Action::Command { device, arguments, .. } if device.text == belief => {
            arguments.into_iter().nth(position)
        }
        _ => None,
    });
    let records = given.filter(|term| !matches!(term.kind, TermKind::Record(_)));
    records.filter_map(|term| Some((term.clone(), text.get(term.span)?.to_owned()))).collect()
}

impl Network {
    fn rename_parent(&mut self, old: &str, new: &str) {
        for given in self.variables.iter_mut().flat_map(|it| &mut it.given) {
            let (name, is_last) = RandomVariable::parent(given);
            if name == old {
                *given = if is_last { format!("last {new}") } else { new.to_owned() };
            }
        }
    }

    pub(super) fn rename_in_rows(&mut self, old: &str, new: &str) {
        for row in self.variables.iter_mut().flat_map(|it| &mut it.rows) {
            let mentions = Mention::in_member(&row.given);
            Mention::replace(&mut row.given, mentions, old, new, |_| true);
        }
    }
}
