//! Conditions on a running program, in the design's own names. Unlike a property, one may read open
//! data.

use crate::design::Design;
use crate::experiment::Chance;
use crate::expr::{Expr, Op};
use crate::id::{DeviceId, InstanceId, PlaceId, RoleId};
use crate::problem::Mistake;
use crate::program::{Program, Source};
use crate::resolve::{self, Ref, Resolved};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    Source(Source),
    Marked(PlaceId),
    /// The word for the state that a device last reported, which the net tracks only if it must.
    Reported(RoleId),
    Offline(RoleId),
    /// In an [`Experiment`](crate::experiment::Experiment).
    Local(usize),
    Draw(Chance, usize),
}

/// `program` must have been compiled from `design`.
pub fn conditions(design: &Design, program: &Program, texts: &[&str]) -> Vec<Result<Expr<Seen>, Mistake>> {
    let (resolved, conditions) = resolve::conditions(design, texts);
    conditions.into_iter().map(|condition| Ok(locate(&resolved, program, &condition?))).collect()
}

pub(crate) fn locate(resolved: &Resolved, program: &Program, expr: &Expr<Ref>) -> Expr<Seen> {
    expr.substitute(&|&read| see(resolved, program, read).unwrap_or(Expr::Const(Value::Missing)))
}

fn see(resolved: &Resolved, program: &Program, read: Ref) -> Option<Expr<Seen>> {
    let map = |instance: InstanceId| program.agents.get(instance.index());
    let role = |instance, device: DeviceId| {
        Some(program.roles.iter().position(|role| role.instance == instance)? + device.index())
    };
    Some(Expr::Read(match read {
        Ref::Belief(instance, belief) => Seen::Source(map(instance)?.beliefs.get(belief.index())?.source),
        Ref::Reported(instance, device) => Seen::Reported(role(instance, device)?.into()),
        Ref::Offline(instance, device) => Seen::Offline(role(instance, device)?.into()),
        Ref::Reading(instance, device, quantity) => {
            Seen::Source(Source::Reading(role(instance, device)?.into(), quantity))
        }
        Ref::Commanded(instance, device) => {
            Seen::Source(Source::Tracked(program.roles.get(role(instance, device)?)?.commanded?))
        }
        Ref::State(instance, state) => Seen::Marked(map(instance)?.states.get(state.index())?.place),
        Ref::Goal(instance, goal) => {
            return Some(resolve::is_pursued(Seen::Source(map(instance)?.goals.get(goal.index())?.source)));
        }
        Ref::Plan(instance, plan) => {
            let shape = &resolved.agent_of(instance).shape;
            let states = shape.region(shape.plans.get(plan.index())?.1).body.states.iter();
            return Some(Expr::apply(
                Op::Or,
                states.filter_map(|&state| see(resolved, program, Ref::State(instance, state))).collect(),
            ));
        }
        Ref::Schedule(schedule) => Seen::Source(Source::Schedule(schedule)),
        Ref::List(list) => Seen::Source(Source::List(list)),
        Ref::Table(table) => Seen::Source(Source::Table(table)),
        Ref::Local(at) => Seen::Local(at),
        Ref::Draw(chance, at) => Seen::Draw(chance, at),
        Ref::MessageField(..) | Ref::Sender(_) | Ref::Tag => return None,
    }))
}
