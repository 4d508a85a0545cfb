//! Lowers level conditions. Every step ends by reviewing its agent's `when` and `acquire`
//! transitions, and leaves a token for each that is ready, so work left to do is always in the marking.

use super::Compiler;
use super::graph::{Graph, Point};
use super::places::AgentPlaces;
use super::values::is_open;
use crate::design::Element;
use crate::expr::{Expr, Op};
use crate::id::{PlaceId, with_ids};
use crate::program::{Input, NoteKind, PlaceKind, Source, Start, VariableId};
use crate::resolve::{Arrow, Trigger};
use crate::value::Value;

/// A tracked boolean that stands for "this open condition is `wanted`".
pub struct Level {
    condition: Expr<Source>,
    wanted: bool,
    variable: VariableId,
    text: String,
}

/// Rewrites "`condition` is `wanted`" so that `track` stands in for each open part.
fn lift(
    condition: &Expr<Source>,
    wanted: bool,
    track: &mut impl FnMut(&Expr<Source>, bool) -> Expr<Source>,
) -> Expr<Source> {
    let mixed = is_open(condition) && condition.reads(|source| source.tracked().is_some());
    match condition {
        Expr::Apply(Op::Not, operands) if mixed => lift(&operands[0], !wanted, track),
        Expr::Apply(op @ (Op::And | Op::Or), operands) if mixed => {
            let op = if (*op == Op::And) == wanted { Op::And } else { Op::Or };
            Expr::apply(op, operands.iter().map(|operand| lift(operand, wanted, track)).collect())
        }
        _ if is_open(condition) => track(condition, wanted),
        _ if wanted => condition.clone(),
        _ => Expr::apply(Op::Not, vec![condition.clone()]),
    }
}

fn find_level(levels: &[Level], condition: &Expr<Source>, wanted: bool) -> Option<Expr<Source>> {
    let level = levels.iter().find(|level| level.condition == *condition && level.wanted == wanted)?;
    Some(Expr::Read(Source::Tracked(level.variable)))
}

pub fn open_levels(graph: &mut Graph, agent: &str, own: &AgentPlaces, arrows: &[Arrow]) -> Vec<Level> {
    let mut levels = Vec::new();
    for arrow in arrows.iter().filter(|arrow| matches!(arrow.trigger, Trigger::When | Trigger::Acquire(_))) {
        lift(&arrow.guard.substitute(&|&source| own.locate(source)), true, &mut |condition, wanted| {
            if find_level(&levels, condition, wanted).is_none() {
                let (name, values) =
                    (format!("{agent} ({})", arrow.guard_text), [false, true].map(Value::Bool));
                let variable = graph.variable(&name, PlaceKind::Belief, values.to_vec(), Some(&values[0]));
                levels.push(Level {
                    condition: condition.clone(),
                    wanted,
                    variable,
                    text: arrow.guard_text.clone(),
                });
            }
            condition.clone()
        });
    }
    levels
}

impl Compiler<'_> {
    pub(super) fn start_agent(&mut self, next: Point) -> Point {
        let review = self.review_levels(next);
        let next = self.refresh_levels(|_| true, review);
        self.start_timers(self.resolved.agents[self.agent.index()].initial, next)
    }

    /// Asks the data again about each open condition that reads something which has changed.
    pub(super) fn refresh_levels(&mut self, changed: impl Fn(&Source) -> bool, next: Point) -> Point {
        self.own().levels.iter().filter(|level| level.condition.reads(&changed)).fold(next, |next, level| {
            let [no, yes] = [0, 1]
                .map(|value| self.graph.set(level.variable, self.graph.nth(level.variable, value), next));
            self.branch(&level.condition, level.wanted, &level.text, yes, no)
        })
    }

    pub(super) fn follow_site_changes(&mut self) {
        let is_list = |source: &Source| matches!(source, Source::List(_));
        let mut next = self.places.ready;
        for (agent, own) in with_ids(&self.places.agents) {
            if own.levels.iter().any(|level| level.condition.reads(is_list)) {
                self.agent = agent;
                next = self.within(Element::Agent(agent), |this| {
                    let review = this.review_levels(next);
                    this.refresh_levels(is_list, review)
                });
            }
        }
        if next != self.places.ready {
            self.input(Input::SiteChanged, NoteKind::Cause, "The site's lists change".to_owned(), next);
        }
    }

    pub(super) fn review_levels(&mut self, mut next: Point) -> Point {
        let own = self.own();
        for (&resource, claim) in &own.claims {
            let (waiting, contest) = (&claim.waiting, self.contest(resource, next));
            let none = self.graph.before(next).give(waiting.none).from;
            let choose = self.first_ready(Trigger::Acquire(resource), none, |this, arrow| {
                this.graph.before(contest).give(waiting.arrows[&arrow.id]).from
            });
            next = self.graph.clear(waiting.variable, choose);
        }
        let Some(due) = &own.due else { return next };
        self.first_ready(Trigger::When, next, |this, arrow| {
            this.graph.before(next).shift(due.none, due.arrows[&arrow.id]).take(this.places.quiet).from
        })
    }

    /// Goes on at `found` for the active state's first transition with this trigger whose guard holds.
    fn first_ready(
        &mut self,
        trigger: Trigger,
        none: Point,
        found: impl Fn(&mut Self, &Arrow) -> Point,
    ) -> Point {
        let mut first = vec![none; self.drawn().states.len()];
        for arrow in self.arrows().iter().rev().filter(|arrow| arrow.trigger == trigger) {
            let levels = &self.own().levels;
            let track = &mut |part: &Expr<Source>, wanted| {
                find_level(levels, part, wanted).unwrap_or(Expr::bool(false))
            };
            let condition = lift(&self.locate(&arrow.guard), true, track);
            first[arrow.from.index()] = self.within(Element::Arrow(self.agent, arrow.id), |this| {
                let yes = found(this, arrow);
                this.branch(&condition, true, &arrow.guard_text, yes, first[arrow.from.index()])
            });
        }
        let from = self.graph.point();
        for (state, next) in with_ids(&first) {
            let place = self.state_place(state);
            self.graph.edge(from, *next).need(place);
        }
        from
    }

    pub(super) fn take_due_steps(&mut self) {
        let Some(due) = &self.own().due else { return };
        for arrow in self.arrows().iter().filter(|arrow| arrow.trigger == Trigger::When) {
            let (place, step) = (due.arrows[&arrow.id], self.take_arrow(arrow, self.review));
            let note = self
                .graph
                .note(NoteKind::Cause, format!("{} finds that `{}`", self.drawn().name, arrow.guard_text));
            let edge = self.graph.edge(self.places.ready, step);
            edge.starts(Start::Work(place)).shift(place, due.none).give(self.places.quiet).says(note);
        }
    }

    /// An edge that begins a step which must wait for any `when` that is due.
    pub(super) fn work(&mut self, cue: PlaceId, next: Point) -> &mut super::graph::Edge {
        let nothing_due = self.own().due.as_ref().map(|due| due.none);
        let edge = self.graph.edge(self.places.ready, next).starts(Start::Work(cue));
        match nothing_due {
            Some(place) => edge.need(place),
            None => edge,
        }
    }
}
