//! Checks an evaluation.

use super::lookup::Scope;
use super::reasoners::Checking;
use super::{Ref, Resolver, Type, find, whole};
use crate::design::{self, Element, Evaluation};
use crate::device::DeviceKind;
use crate::experiment::{Chance, Experiment, Given, Target, Tariff};
use crate::expr::Expr;
use crate::id::{AgentId, RoleId, with_ids};
use crate::label::parse_value;
use crate::label::syntax::{Name, TermKind};
use crate::problem::{Mistake, Problem};
use crate::value::Value;

const SHORTEST_TICK: u64 = 1000;
const HOUR: u64 = Experiment::DAY / 24;

impl Resolver<'_> {
    pub(super) fn experiment(&self) -> Result<Experiment<Ref>, Vec<Problem>> {
        let lacking = || vec![Problem::new(Element::Design, "it has no evaluation yet")];
        let (drawn, mut problems) = (self.design.evaluation.as_ref().ok_or_else(lacking)?, Vec::new());
        let check = &mut Checking { element: Element::Evaluation, problems: &mut problems };
        let mut scope = Scope::of_probe(self);
        let mut duration = |text: &str| check.keep(text, parse_value(text).and_then(|it| scope.millis(&it)));
        let (tick, deadline) = (duration(&drawn.tick), duration(&drawn.task.deadline));
        let per_message =
            Some(&drawn.task.per_message).filter(|it| !it.trim().is_empty()).and_then(|it| duration(it));
        if tick.is_some_and(|tick| tick < SHORTEST_TICK || !HOUR.is_multiple_of(tick)) {
            check.refuse("its tick must be at least a second, and divide an hour");
        }
        if deadline.is_some_and(|deadline| !(1..=Experiment::DAY).contains(&deadline)) {
            check.refuse("a task's deadline is above 0, and at most a day");
        }
        let fewest = 2 * drawn.cases.len().max(1);
        if !(fewest..=Experiment::MOST_DAYS as usize).contains(&(drawn.days as usize)) {
            check.refuse(format!("it needs from {fewest} to {} days", Experiment::MOST_DAYS));
        }
        let world = world(check, &mut scope, drawn);
        let cases = drawn.cases.iter().map(|case| {
            let sets = scope.local_assignments(&case.sets, "a variable of the world").and_then(|sets| {
                let given =
                    || Mistake::new(&(0..case.sets.len()), "only the world's own variables can be set");
                let shift = |(at, value): (usize, _)| {
                    Some((at.checked_sub(Given::ALL.len() + Chance::ALL.len())?, value))
                };
                sets.into_iter().map(shift).collect::<Option<_>>().ok_or_else(given)
            });
            check.keep(&case.sets, sets).unwrap_or_default()
        });
        let (cases, task) = (cases.collect(), &drawn.task);
        let experiment = Experiment {
            days: drawn.days,
            tick: tick.unwrap_or(HOUR),
            world,
            cases,
            feeds: drawn.feeds.iter().flat_map(|feed| self.feed(check, &scope, feed)).collect(),
            begins: check.term(&scope, &task.begins, &Type::Bool, Err("when a task begins")),
            ends: check.term(&scope, &task.ends, &Type::Bool, Err("when a task ends")),
            succeeds: check.term(&scope, &task.succeeds, &Type::Bool, Ok(Value::Bool(true))),
            deadline: deadline.unwrap_or(HOUR),
            per_message: per_message.unwrap_or(0),
            quality: (!drawn.quality.trim().is_empty())
                .then(|| check.term(&scope, &drawn.quality, &Type::Number, Err("the quality"))),
            load: check.term(&scope, &drawn.load, &Type::Number, Ok(Value::number(0.0))),
            tariffs: self.tariffs(),
        };
        problems.dedup();
        if problems.is_empty() { Ok(experiment) } else { Err(problems) }
    }

    fn tariffs(&self) -> Vec<Tariff<Ref>> {
        let of_instance = |(instance, it): (_, &super::Instance)| {
            let (agent, behaviours) = (it.agent, &self.design.agents[it.agent.index()].behaviours);
            with_ids(behaviours).map(move |(id, &design::Behaviour { power, per_message, .. })| Tariff {
                instance,
                in_force: self.in_force(agent, id),
                power,
                per_message,
            })
        };
        with_ids(&self.resolved.instances).flat_map(of_instance).collect()
    }

    /// One for each instance that has the device, whose number is `index`.
    fn feed(&self, check: &mut Checking, scope: &Scope, feed: &design::Feed) -> Vec<(Target, Expr<Ref>)> {
        let Some((targets, ty)) = check.keep(&feed.to, self.targets(&feed.to)) else { return Vec::new() };
        let what = format!("the value for `{}`", feed.to);
        let value = |(at, target)| {
            let mut scope = scope.clone();
            scope
                .locals
                .push(("index".to_owned(), (Expr::Const(Value::number(at as f64 + 1.0)), Type::Number)));
            (target, check.term(&scope, &feed.value, &ty, Err(&what)))
        };
        targets.into_iter().enumerate().map(value).collect()
    }

    fn targets(&self, text: &str) -> Result<(Vec<Target>, Type), Mistake> {
        if let Some(input) = text.trim().strip_prefix("operator.") {
            let end = text.trim_end().len();
            let name = Name { text: input.to_owned(), span: end - input.len()..end };
            return Ok((
                vec![Target::Input(find(&name, "an input", self.design.inputs.iter())?)],
                Type::Bool,
            ));
        }
        let unfit = |message: &str| Mistake::new(&(0..text.len()), message);
        let expected = || unfit("expected a device, `device.offline` or `operator.input`");
        let (name, part) = match parse_value(text)?.kind {
            TermKind::Name(name) => (name, None),
            TermKind::Member(whole, part) => match whole.kind {
                TermKind::Name(name) => (name, Some(part.text)),
                _ => return Err(expected()),
            },
            _ => return Err(expected()),
        };
        let (kind, roles) = self.roles(&name)?;
        let all =
            |target: &dyn Fn(RoleId) -> Target, ty| Ok((roles.iter().map(|&it| target(it)).collect(), ty));
        let reading = kind.readings().iter().find(|it| part.as_deref().is_none_or(|part| part == it.word()));
        match (part.as_deref(), reading, kind.reports(), kind.events()) {
            (Some("offline"), ..) => all(&Target::Offline, Type::Bool),
            (None, ..) if kind.is_actuator() => Err(unfit("an actuator does as the design tells it")),
            (_, Some(&quantity), ..) => all(&|role| Target::Reading(role, quantity), Type::Number),
            (None, _, &[rest, active], _) => all(&|role| Target::State(role, [rest, active]), Type::Bool),
            (None, .., [event, ..]) if event.has_tag() => all(&Target::Tag, Type::Tag),
            (None, .., &[event, ..]) => all(&|role| Target::Press(role, event), Type::Bool),
            _ => Err(expected()),
        }
    }

    /// A device's kind, and its role in each instance.
    fn roles(&self, name: &Name) -> Result<(DeviceKind, Vec<RoleId>), Mistake> {
        let drawn = |agent: AgentId| &self.design.agents[agent.index()].devices;
        let all: Vec<_> = self.resolved.instances.iter().flat_map(|it| drawn(it.agent)).collect();
        let first: usize = find(name, "a device", all.iter().map(|device| &device.name))?;
        let roles = with_ids(&all).filter(|(_, device)| device.name == name.text).map(|(role, _)| role);
        Ok((all[first].kind, roles.collect()))
    }
}

/// Binds each variable, whose start may use those before it.
fn world(check: &mut Checking, scope: &mut Scope, drawn: &Evaluation) -> Vec<(Expr<Ref>, Expr<Ref>)> {
    let local = |at, ty| (Expr::Read(Ref::Local(at)), ty);
    let given =
        Given::ALL.iter().enumerate().map(|(at, (name, _))| (name.to_string(), local(at, Type::Number)));
    let draws =
        Chance::ALL.map(|(name, chance)| (name.to_owned(), (Expr::Read(Ref::Draw(chance, 0)), Type::Number)));
    scope.locals.extend(given.chain(draws));
    check.names("variables", drawn.world.iter().map(|it| &it.name), &[]);
    let mut starts = Vec::new();
    for (at, variable) in drawn.world.iter().enumerate() {
        let start = parse_value(&variable.start).and_then(|term| scope.term(&term, None));
        let (start, ty) = check.keep(&variable.start, start).unwrap_or((Expr::bool(false), Type::Any));
        let own = local(Given::ALL.len() + at, ty);
        check.keep(&variable.name, scope.bind(&whole(&variable.name), own.clone()));
        starts.push((start, own));
    }
    let with_next = |(variable, (start, (own, ty))): (&design::WorldVariable, (_, (_, Type)))| {
        let is_fixed = variable.next.trim().is_empty();
        (start, if is_fixed { own } else { check.term(scope, &variable.next, &ty, Err("")) })
    };
    drawn.world.iter().zip(starts).map(with_next).collect()
}
