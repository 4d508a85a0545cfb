//! Conditions that are watched for. An open part of one is a tracked boolean, which an open choice
//! sets whenever its data changes.

use super::Compiler;
use super::graph::{Flag, Graph, Point};
use super::places::Places;
use super::values::is_open;
use crate::design::Element;
use crate::expr::{Expr, Op};
use crate::id::{InstanceId, with_ids};
use crate::program::placement::Owner;
use crate::program::{Input, NodeId, NoteKind, Source};
use crate::resolve::{Guard, Instance, Ref};
use crate::value::Value;

/// Further thresholds on one reading are chosen freely, like any other open condition.
const MOST_THRESHOLDS: usize = 32;

/// Up while an open condition is `wanted`.
pub struct Level {
    condition: Expr<Source>,
    wanted: bool,
    flag: Flag,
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

/// One value that several conditions test, such as a reading.
type Tested = Expr<Source>;

/// What a condition tests and the values on either side of its edge, if all that it does is to compare
/// a reading with a number, or to ask a reasoner for a truth.
fn threshold<'c>(places: &Places, condition: &'c Expr<Source>) -> Option<(&'c Tested, Vec<Value>)> {
    let Expr::Apply(op, operands) = condition else { return None };
    match (op, &operands[..]) {
        (Op::Not, [inner]) => threshold(places, inner),
        (
            Op::Equal | Op::Differs | Op::Less | Op::AtMost | Op::Greater | Op::AtLeast,
            [reading @ Expr::Read(Source::Reading(..)), Expr::Const(Value::Number(limit))]
            | [Expr::Const(Value::Number(limit)), reading @ Expr::Read(Source::Reading(..))],
        ) => Some((reading, [limit.next_down(), *limit, limit.next_up()].map(Value::number).into())),
        (Op::Item | Op::Consult, [Expr::Read(Source::Open(belief)), Expr::Const(_)]) => {
            // A copy's key begins with its original's.
            let key = &places.open_beliefs[belief.index()].key;
            let reasons =
                places.open_beliefs.iter().any(|it| it.reasoner.is_some() && key.starts_with(&it.key));
            reasons.then(|| (condition, [false, true].map(Value::Bool).into()))
        }
        _ => None,
    }
}

/// The condition's value if what it tests has this one.
fn given(condition: &Expr<Source>, sample: &Value) -> Value {
    match condition {
        Expr::Apply(Op::Item | Op::Consult, _) => sample.clone(),
        Expr::Apply(Op::Not, inner) => {
            Expr::<Source>::apply(Op::Not, vec![Expr::Const(given(&inner[0], sample))])
                .eval(&|_| Value::Missing)
        }
        _ => condition.eval(&|_| sample.clone()),
    }
}

fn find(levels: &[Level], condition: &Expr<Source>, wanted: bool) -> Option<Expr<Source>> {
    let level = levels.iter().find(|level| level.condition == *condition && level.wanted == wanted)?;
    Some(Expr::Read(Source::Tracked(level.flag.variable)))
}

pub fn allocate(graph: &mut Graph, places: &Places, id: InstanceId, instance: &Instance) -> Vec<Level> {
    let mut levels = Vec::new();
    for guard in instance.behaviour.levels() {
        lift(&places.locate(Some(id), &guard.expr), true, &mut |condition, wanted| {
            if find(&levels, condition, wanted).is_none() {
                let flag = graph.flag(&format!("{} ({})", instance.name, guard.text));
                levels.push(Level { condition: condition.clone(), wanted, flag, text: guard.text.clone() });
            }
            condition.clone()
        });
    }
    levels
}

impl Compiler<'_> {
    /// The guard in terms of tracked values alone.
    pub(super) fn level(&self, guard: &Guard) -> Expr<Source> {
        lift(&self.locate(&guard.expr), true, &mut |part, wanted| {
            find(&self.own().levels, part, wanted).unwrap_or(Expr::bool(false))
        })
    }

    /// Asks the data again about each open condition that reads something which has changed.
    pub(super) fn refresh_levels(&mut self, changed: impl Fn(&Source) -> bool, next: Point) -> Point {
        let (mut next, mut ladders) = (next, Vec::<(&Tested, Vec<&Level>, Vec<Value>)>::new());
        for level in self.own().levels.iter().filter(|level| level.condition.reads(&changed)) {
            let ladder = threshold(self.places, &level.condition).map(|(tested, edge)| {
                let at = ladders.iter().position(|(other, ..)| *other == tested).unwrap_or(ladders.len());
                ladders.extend((at == ladders.len()).then(|| (tested, Vec::new(), vec![Value::Missing])));
                (at, edge)
            });
            if let Some((at, edge)) = ladder.filter(|(at, _)| ladders[*at].1.len() < MOST_THRESHOLDS) {
                ladders[at].1.push(level);
                ladders[at].2.extend(edge);
            } else {
                let [no, yes] = [false, true].map(|is_up| self.set_level(level, is_up, next));
                next = self.branch(&level.condition, level.wanted, &level.text, yes, no);
            }
        }
        ladders.into_iter().fold(next, |next, (_, levels, samples)| self.climb(&levels, samples, next))
    }

    fn set_level(&mut self, level: &Level, is_up: bool, next: Point) -> Point {
        self.graph.set(level.flag.variable, if is_up { level.flag.up } else { level.flag.down }, next)
    }

    /// Sets one reading's thresholds only in ways that some value gives. Otherwise a room could be both
    /// below 18 and above 22, and every thermostat would be a busy loop. `samples` holds a value on and
    /// to either side of each threshold, less those that the choices so far rule out.
    fn climb(&mut self, levels: &[&Level], samples: Vec<Value>, next: Point) -> Point {
        let Some((level, rest)) = levels.split_first().filter(|_| !self.graph.is_full()) else { return next };
        let is_up = |sample: &Value| given(&level.condition, sample) == Value::Bool(level.wanted);
        let (up, down): (Vec<_>, Vec<_>) = samples.into_iter().partition(is_up);
        let ways = [(true, up), (false, down)].map(|(is_up, samples)| {
            (!samples.is_empty()).then(|| {
                let next = self.climb(rest, samples, next);
                self.set_level(level, is_up, next)
            })
        });
        match ways {
            [Some(yes), Some(no)] => self.branch(&level.condition, level.wanted, &level.text, yes, no),
            [yes, no] => yes.or(no).unwrap_or(next),
        }
    }

    /// Lowers the inputs that come from the site, and gives the point at which a run starts.
    pub(super) fn follow_the_site(&mut self, node: NodeId, mut start: Point) -> Point {
        let is_list = |read: &Ref| matches!(read, Ref::List(_) | Ref::Table(_));
        let reviewed = self.for_watchers(is_list, self.places.ready, Self::review_levels);
        let lists_change = self.for_watchers(is_list, reviewed, |this, next| {
            this.refresh_levels(|source| matches!(source, Source::List(_) | Source::Table(_)), next)
        });
        if lists_change != self.places.ready {
            self.input(
                Input::SiteChanged,
                NoteKind::Cause,
                format!("The site's lists change{}", self.places.homes.on(node)),
                lists_change,
            );
        }
        // Schedules that change at one moment are one input, or a shift that follows another without
        // a gap would seem to leave one. The input names the first, and the rest follow in its step.
        let mut rest = self.for_watchers(
            |read| matches!(read, Ref::Schedule(_)),
            self.places.ready,
            Self::review_levels,
        );
        for (&(id, _), flag) in self.places.schedules.iter().rev().filter(|((_, home), _)| *home == node) {
            let name = &format!("{}{}", self.design.schedules[id.index()], self.places.homes.on(node));
            let changed = self.for_watchers(
                |read| *read == Ref::Schedule(id),
                rest,
                |this, next| this.refresh_levels(|source| source.tracked() == Some(flag.variable), next),
            );
            let also = self.graph.point();
            for (is_on, verb, old, new) in
                [(true, "begins", flag.down, flag.up), (false, "ends", flag.up, flag.down)]
            {
                self.input(Input::Schedule(id, is_on), NoteKind::Cause, format!("{name} {verb}"), changed)
                    .shift(old, new);
                let note = self.graph.note(NoteKind::Action, format!("{name} {verb} at the same moment"));
                self.graph.edge(also, changed).shift(old, new).says(note);
            }
            let is_on = Expr::Read(Source::Schedule(id));
            let differs =
                Expr::apply(Op::Differs, vec![is_on.clone(), Expr::Read(Source::Tracked(flag.variable))]);
            rest = self.choose_silently(&differs, also, rest);
            let on = self.graph.shift(flag.down, flag.up, start);
            start = self.branch(&is_on, true, name, on, start);
        }
        start
    }

    /// Goes through every instance that watches for something of the site's, before any takes a step.
    fn for_watchers(
        &mut self,
        is_it: impl Fn(&Ref) -> bool,
        mut next: Point,
        lower: impl Fn(&mut Self, Point) -> Point,
    ) -> Point {
        for (id, instance) in with_ids(&self.resolved.instances) {
            let is_here = Owner::Node(self.places.homes.of(id)) == self.graph.owner;
            if is_here
                && !self.graph.is_full()
                && instance.behaviour.levels().any(|guard| guard.expr.reads(&is_it))
            {
                self.turn_to(id);
                next = lower(self, next);
            }
        }
        (self.graph.element, self.graph.instance) = (Element::Design, None);
        next
    }
}
