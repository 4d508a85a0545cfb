//! Renaming an element everywhere.

use std::collections::HashMap;

use super::names::Namespace;
use super::{Agent, Design, Element, Evaluation, NameError, Policy, Reasoner};
use crate::label::{Mention, Role};

/// A text in the label language, with the names in it.
pub(super) struct Text<'a> {
    pub owner: Element,
    pub text: &'a mut String,
    pub mentions: Vec<Mention>,
}

impl Text<'_> {
    pub fn has(&self, name: &str, fits: impl Fn(&Role) -> bool) -> bool {
        self.mentions.iter().any(|it| it.name.text == name && fits(&it.role))
    }

    pub fn replace(self, old: &str, new: &str, refers: impl Fn(&Mention) -> bool) {
        Mention::replace(self.text, self.mentions, old, new, refers);
    }
}

impl Design {
    /// Renames an element and rewrites every reference to it, in labels too. A name that would
    /// change the meaning of anything is refused, and then nothing changes.
    pub fn rename(&mut self, element: Element, new: &str) -> Result<(), NameError> {
        let old = self.name_of(element).ok_or(NameError::Nameless)?.to_owned();
        if old == new {
            return Ok(());
        }
        element.check_spelling(new)?;
        if let Some(other) = self.user_of(element, new) {
            return Err(NameError::Taken(self.describe(other)));
        }
        // References to a name that two elements share stay with the other one.
        if self.namesake(element, &old).is_none() {
            self.rewrite_labels(element, &old, new);
            self.name_fields(element)
                .into_iter()
                .filter(|field| **field == old)
                .for_each(|field| new.clone_into(field));
            if let Element::Policy(_) = element {
                self.rename_policy_in_rows(&old, new);
            }
            if let Element::Agent(_) = element {
                self.rename_agent_in_relations(&old, new);
            }
        }
        if let Some(name) = self.name_mut(element) {
            new.clone_into(name);
        }
        Ok(())
    }

    /// As [`Self::rename`] for each, as far as the first that is refused. The states that no label
    /// names are renamed in one pass, since there may be thousands.
    pub fn rename_all(&mut self, wanted: &[(Element, String)]) -> Result<(), NameError> {
        let mentions = self.texts().into_iter().flat_map(|text| text.mentions);
        let mut names: Vec<_> = mentions.map(|it| it.name.text).collect();
        names.extend(self.elements().into_iter().filter_map(|it| self.name_of(it)).map(str::to_owned));
        let mut uses = HashMap::<&str, usize>::new();
        let all = names.iter().chain(wanted.iter().map(|(_, new)| new));
        all.for_each(|name| *uses.entry(name).or_default() += 1);
        let (plain, others): (Vec<_>, Vec<_>) = wanted.iter().partition(|(element, new)| {
            let is_unnamed = self.name_of(*element).is_some_and(|old| uses[old] == 1 && uses[&**new] == 1);
            matches!(element, Element::State(..)) && is_unnamed && element.check_spelling(new).is_ok()
        });
        for own in plain.chunk_by(|one, other| one.0.agent() == other.0.agent()) {
            let swap = |(state, new): &&(Element, String)| {
                Some((std::mem::replace(self.name_mut(*state)?, new.clone()), new.clone()))
            };
            let new_names: HashMap<_, _> = own.iter().filter_map(swap).collect();
            for field in self.name_fields(own[0].0) {
                new_names.get(field).into_iter().for_each(|new| new.clone_into(field));
            }
        }
        others.into_iter().try_for_each(|(element, new)| self.rename(*element, new))
    }

    /// A network's variable may have the policies as its values.
    fn rename_policy_in_rows(&mut self, old: &str, new: &str) {
        for belief in self.agents.iter_mut().flat_map(|agent| &mut agent.beliefs) {
            if let Some(Reasoner::Network(network)) = &mut belief.reasoner
                && network.variables.iter().any(|it| it.values.trim() == Policy::TYPE)
            {
                network.rename_in_rows(old, new);
            }
        }
    }

    fn rename_agent_in_relations(&mut self, old: &str, new: &str) {
        let quoted = format!("\"{old}\"");
        let is_text = self.texts().iter().any(|it| it.text.contains(&quoted));
        for belief in self.agents.iter_mut().flat_map(|agent| &mut agent.beliefs) {
            if let Some(Reasoner::Recogniser(recogniser)) = &mut belief.reasoner {
                recogniser.rename_instances(old, new, is_text);
            }
        }
    }

    fn namesake(&self, element: Element, name: &str) -> Option<Element> {
        let space = element.namespace()?;
        let clashes = |other: &Element| {
            other.namespace().is_some_and(|it| it.clashes_with(space)) || element.is_mistakable_for(*other)
        };
        self.named(name, |_| true).filter(clashes).find(|&other| other != element)
    }

    fn named(&self, name: &str, within: impl Fn(Namespace) -> bool) -> impl Iterator<Item = Element> {
        self.elements()
            .into_iter()
            .filter(move |&it| it.namespace().is_some_and(&within) && self.name_of(it) == Some(name))
    }

    /// Another element with this name, or a text that declares it as a field or as a value.
    fn user_of(&mut self, element: Element, name: &str) -> Option<Element> {
        self.namesake(element, name).or_else(|| self.declarer(element.namespace()?, name))
    }

    /// The owner of a text whose own use of `name` would clash with an element so named in `space`.
    pub(crate) fn declarer(&mut self, space: Namespace, name: &str) -> Option<Element> {
        let in_scope = |text: &Text| match space {
            Namespace::Beliefs(agent) => text.owner.agent().is_none_or(|owner| owner == agent),
            _ => space == Namespace::Values,
        };
        let declares = |text: &Text| text.has(name, |role| matches!(role, Role::Field | Role::TypeMember));
        self.texts().into_iter().find(|text| in_scope(text) && declares(text)).map(|text| text.owner)
    }

    /// Renames what belongs to no element: a variable of a trigger or a claim, or an enumeration's member.
    pub(crate) fn rename_local(&mut self, old: &str, new: &str) {
        let believers: Vec<_> = self.named(old, |space| matches!(space, Namespace::Beliefs(_))).collect();
        let texts = self.texts();
        let is_member = texts.iter().any(|text| text.has(old, |role| matches!(role, Role::TypeMember)));
        for text in texts {
            let means_belief = believers.iter().any(|it| it.agent() == text.owner.agent());
            if text.has(old, |role| matches!(role, Role::Field)) || is_member && !means_belief {
                text.replace(old, new, |it| matches!(it.role, Role::Field | Role::TypeMember | Role::Value));
            }
        }
    }

    /// The one of an element's texts in the label language that reads so.
    pub fn text_mut(&mut self, element: Element, reading: &str) -> Option<&mut String> {
        self.texts().into_iter().find(|it| it.owner == element && it.text == reading).map(|it| it.text)
    }

    fn rewrite_labels(&mut self, element: Element, old: &str, new: &str) {
        let Some(space) = element.namespace() else { return };
        let agent_name = element.agent().and_then(|id| self.agent(id)).map(|agent| agent.name.clone());
        // A state may share its name with a value or a field, and a bare name then means those.
        let is_shadowed = self.named(old, |space| space == Namespace::Values).next().is_some()
            || self.texts().iter().any(|text| text.has(old, |role| matches!(role, Role::TypeMember)));
        for text in self.texts() {
            let (owner, is_bound) = (text.owner, text.has(old, |role| matches!(role, Role::Field)));
            let is_own = owner.agent() == element.agent();
            let refers = |mention: &Mention| match (&mention.role, space) {
                (Role::Message, Namespace::Messages)
                | (Role::Resource, Namespace::Resources)
                | (Role::Input, Namespace::Inputs) => true,
                (Role::TypeMember, _) => matches!(element, Element::Agent(_)),
                (Role::Value, Namespace::Values) => true,
                (Role::Value, Namespace::Beliefs(_)) => is_own,
                (Role::Value, Namespace::States(_)) => is_own && !is_shadowed && !is_bound,
                (Role::PartOf(_), _) if matches!(element, Element::Agent(_)) => false,
                (Role::PartOf(whole), _) => {
                    Some(whole) == agent_name.as_ref() || whole == "self" && is_own && owner.agent().is_some()
                }
                (Role::Unparsed, Namespace::Beliefs(_) | Namespace::States(_)) => {
                    is_own || owner.agent().is_none()
                }
                (Role::Unparsed, _) => space != Namespace::Properties,
                _ => false,
            };
            text.replace(old, new, refers);
        }
    }

    /// The fields that hold nothing but the name of an element of this kind.
    fn name_fields(&mut self, element: Element) -> Vec<&mut String> {
        match element {
            Element::Agent(_) => {
                let beliefs = self.agents.iter_mut().flat_map(|agent| &mut agent.beliefs);
                let bidders = beliefs.filter_map(|belief| match &mut belief.reasoner {
                    Some(Reasoner::Tender(tender)) => Some(&mut tender.bidders),
                    _ => None,
                });
                self.links.iter_mut().flat_map(|link| [&mut link.from, &mut link.to]).chain(bidders).collect()
            }
            Element::Table(_) => {
                let beliefs = self.agents.iter_mut().flat_map(|agent| &mut agent.beliefs);
                beliefs.flat_map(|belief| &mut belief.reasoner).flat_map(Reasoner::tables_mut).collect()
            }
            Element::Policy(_) => {
                let behaviours = self.agents.iter_mut().flat_map(|agent| &mut agent.behaviours);
                behaviours.flat_map(|behaviour| &mut behaviour.under).collect()
            }
            Element::Message(_) => {
                let states = self.agents.iter_mut().flat_map(|agent| &mut agent.states);
                states.flat_map(|state| state.defer.iter_mut().chain(&mut state.ignore)).collect()
            }
            Element::Goal(agent, _) => {
                let Agent { goals, plans, .. } = &mut self.agents[agent.index()];
                goals
                    .iter_mut()
                    .flat_map(|goal| &mut goal.inhibits)
                    .chain(plans.iter_mut().map(|plan| &mut plan.goal))
                    .collect()
            }
            Element::State(agent, _) | Element::Machine(agent, _) | Element::Plan(agent, _) => {
                let Agent { initial, states, transitions, machines, plans, .. } =
                    &mut self.agents[agent.index()];
                (transitions.iter_mut().flat_map(|it| it.to.iter_mut().chain([&mut it.from])))
                    .chain(states.iter_mut().flat_map(|state| [&mut state.within, &mut state.initial]))
                    .chain(machines.iter_mut().map(|machine| &mut machine.initial))
                    .chain(plans.iter_mut().map(|plan| &mut plan.initial))
                    .chain([initial])
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn texts(&mut self) -> Vec<Text<'_>> {
        fn text(owner: Element, text: &mut String, find: fn(&str) -> Vec<Mention>) -> Text<'_> {
            Text { owner, mentions: find(text), text }
        }
        let mut all = Vec::new();
        for (at, constant) in self.constants.iter_mut().enumerate() {
            all.push(text(Element::Constant(at.into()), &mut constant.value, Mention::in_value));
        }
        for (at, message) in self.messages.iter_mut().enumerate() {
            all.push(text(Element::Message(at.into()), &mut message.fields, Mention::in_fields));
        }
        for (at, table) in self.tables.iter_mut().enumerate() {
            let types = table.columns.iter_mut().map(|it| &mut it.ty);
            all.extend(types.map(|ty| text(Element::Table(at.into()), ty, Mention::in_type)));
        }
        for (id, agent) in self.agents.iter_mut().enumerate() {
            for (at, belief) in agent.beliefs.iter_mut().enumerate() {
                let owner = Element::Belief(id.into(), at.into());
                if belief.ty.trim() != "text" {
                    all.push(text(owner, &mut belief.initial, Mention::in_value));
                }
                all.push(text(owner, &mut belief.ty, Mention::in_type));
                let own = belief.reasoner.iter_mut().flat_map(reasoner_texts);
                all.extend(own.map(|(field, find)| text(owner, field, find)));
            }
            for (at, goal) in agent.goals.iter_mut().enumerate() {
                let fields = [&mut goal.condition, &mut goal.drop, &mut goal.settle, &mut goal.retry];
                all.extend(
                    fields.map(|field| text(Element::Goal(id.into(), at.into()), field, Mention::in_value)),
                );
            }
            for (at, plan) in agent.plans.iter_mut().enumerate() {
                all.push(text(Element::Plan(id.into(), at.into()), &mut plan.context, Mention::in_value));
            }
            for (at, state) in agent.states.iter_mut().enumerate() {
                let fields = [&mut state.entry, &mut state.exit];
                all.extend(
                    fields
                        .map(|field| text(Element::State(id.into(), at.into()), field, Mention::in_actions)),
                );
            }
            for (at, arrow) in agent.transitions.iter_mut().enumerate() {
                all.push(text(Element::Arrow(id.into(), at.into()), &mut arrow.label, Mention::in_label));
            }
        }
        for (at, property) in self.properties.iter_mut().enumerate() {
            all.push(text(Element::Property(at.into()), &mut property.claim, Mention::in_claim));
        }
        let own = self.evaluation.iter_mut().flat_map(evaluation_texts);
        all.extend(own.map(|(field, find)| text(Element::Evaluation, field, find)));
        all
    }
}

impl Reasoner {
    /// Its parts' names and its texts, to search in.
    pub fn wording(&self) -> String {
        let names = match self {
            Self::Network(network) => network.variables.iter().map(|it| it.name.clone()).collect(),
            Self::Tender(tender) => tender.criteria.iter().map(|it| it.name.clone()).collect(),
            Self::Graph(graph) => {
                let queries = graph.queries.iter().map(|it| &it.name);
                graph.observations.iter().map(|it| &it.name).chain(queries).cloned().collect()
            }
            Self::Recogniser(it) => {
                let made = it.rules.iter().map(|it| &it.name).chain(it.situations.iter().map(|it| &it.name));
                it.events.iter().chain(it.relations.iter().map(|it| &it.name)).chain(made).cloned().collect()
            }
            Self::Planner(_) => Vec::new(),
            Self::Assigner(_) | Self::Shift(_) | Self::Locator(_) => {
                self.clone().tables_mut().into_iter().map(std::mem::take).collect()
            }
        };
        wording(names, reasoner_texts(&mut self.clone()))
    }
}

impl Evaluation {
    /// As [`Reasoner::wording`].
    pub fn wording(&self) -> String {
        wording(self.cases.iter().map(|it| it.name.clone()).collect(), evaluation_texts(&mut self.clone()))
    }
}

fn wording(mut names: Vec<String>, texts: Vec<(&mut String, Finder)>) -> String {
    names.extend(texts.into_iter().map(|(text, _)| std::mem::take(text)).filter(|text| !text.is_empty()));
    names.join(" ")
}

type Finder = fn(&str) -> Vec<Mention>;

fn values<const N: usize>(texts: [&mut String; N]) -> [(&mut String, Finder); N] {
    texts.map(|text| (text, Mention::in_value as Finder))
}

fn reasoner_texts(reasoner: &mut Reasoner) -> Vec<(&mut String, Finder)> {
    let mut all: Vec<(_, Finder)> = Vec::new();
    match reasoner {
        Reasoner::Network(network) => {
            all.extend(network.variables.iter_mut().map(|it| (&mut it.values, Mention::in_type as Finder)))
        }
        Reasoner::Planner(planner) => {
            for fact in &mut planner.facts {
                all.extend([
                    (&mut fact.name, Mention::in_declaration as Finder),
                    (&mut fact.values, Mention::in_type),
                ]);
                all.extend(values([&mut fact.now]));
            }
            for it in &mut planner.moves {
                all.extend([
                    (&mut it.name, Mention::in_member as Finder),
                    (&mut it.does, Mention::in_actions),
                ]);
                all.extend(values([&mut it.needs, &mut it.cost, &mut it.energy]));
            }
            for aim in &mut planner.aims {
                all.push((&mut aim.name, Mention::in_member));
                all.extend(values([&mut aim.wanted, &mut aim.condition]));
            }
            all.extend(values([&mut planner.budget]));
        }
        Reasoner::Graph(graph) => {
            let types = graph.observations.iter_mut().flat_map(|it| [&mut it.of, &mut it.result]);
            all.extend(types.map(|text| (text, Mention::in_type as Finder)));
            for query in &mut graph.queries {
                all.extend([
                    (&mut query.takes, Mention::in_fields as Finder),
                    (&mut query.gives, Mention::in_type),
                ]);
            }
            all.extend(values([&mut graph.keep]));
        }
        Reasoner::Recogniser(recogniser) => {
            for rule in &mut recogniser.rules {
                all.extend(values([&mut rule.within]));
                all.extend(rule.steps.iter_mut().flat_map(|step| values([&mut step.with])));
            }
            all.extend(recogniser.situations.iter_mut().flat_map(|it| values([&mut it.lasts])));
            all.extend(values([&mut recogniser.lateness]));
        }
        Reasoner::Tender(tender) => {
            all.extend(tender.criteria.iter_mut().flat_map(|it| values([&mut it.weight, &mut it.limit])))
        }
        Reasoner::Assigner(_) | Reasoner::Shift(_) | Reasoner::Locator(_) => {}
    }
    all
}

fn evaluation_texts(evaluation: &mut Evaluation) -> Vec<(&mut String, Finder)> {
    let Evaluation { days: _, tick, world, cases, feeds, task, quality, load } = evaluation;
    let super::Task { begins, ends, succeeds, deadline, per_message } = task;
    let mut all = Vec::from(values([tick, quality, load, begins, ends, succeeds, deadline, per_message]));
    for variable in world {
        all.push((&mut variable.name, Mention::in_declaration));
        all.extend(values([&mut variable.start, &mut variable.next]));
    }
    all.extend(cases.iter_mut().map(|case| (&mut case.sets, Mention::in_actions as Finder)));
    for feed in feeds {
        all.extend([(&mut feed.to, Mention::in_feed as Finder), (&mut feed.value, Mention::in_value)]);
    }
    all
}
