//! The places that outlast a step, and how a name is found among them.

mod allocate;
mod channels;
mod crossings;
mod traffic;

use std::collections::BTreeMap;

pub use channels::{Channel, Slot, Stamp};
pub use crossings::{Border, Credit, Feed};
pub use traffic::{Traffic, traffic};

use super::graph::Flag;
use super::homes::Homes;
use super::levels::Level;
use super::review::Rule;
use crate::device::{DeviceState, Quantity};
use crate::expr::{Expr, Op};
use crate::id::{
    ArrowId, BeliefId, InputId, InstanceId, MessageId, PersonId, PlaceId, PlanId, ResourceId, RoleId,
    ScheduleId,
};
use crate::net::Tokens;
use crate::program::placement::Crossing;
use crate::program::{NodeId, OpenBelief, Question, QuestionId, Source, Timer, TimerId, VariableId};
use crate::resolve::{Ref, RegionId, is_pursued};
use crate::value::Value;

pub struct Places {
    pub start: PlaceId,
    pub ready: PlaceId,
    pub quiet: PlaceId,
    pub quiet_tokens: Tokens,
    pub homes: Homes,
    pub schedules: BTreeMap<(ScheduleId, NodeId), Flag>,
    pub resources: Vec<ResourcePlaces>,
    pub instances: Vec<InstancePlaces>,
    /// By receiver and sender; only those on which something is sent.
    pub channels: BTreeMap<(InstanceId, InstanceId), Channel>,
    /// Who reads each shared belief.
    pub subscribers: BTreeMap<(InstanceId, BeliefId), Vec<InstanceId>>,
    /// By owner, belief and subscriber, for the subscribers on other nodes.
    pub feeds: BTreeMap<(InstanceId, BeliefId, InstanceId), Feed>,
    pub crossings: Vec<Crossing>,
    pub open_beliefs: Vec<OpenBelief>,
    pub open_homes: Vec<NodeId>,
    pub timers: Vec<Timer>,
    pub questions: Vec<Question>,
}

pub struct ResourcePlaces {
    pub free: PlaceId,
    pub taken: PlaceId,
    /// Up while an `acquire` may be able to proceed.
    pub contested: Flag,
}

#[derive(Default)]
pub struct InstancePlaces {
    /// Each region's own states; `None` for a main machine that has none.
    pub regions: Vec<Option<BodyPlaces>>,
    pub states: Vec<StatePlaces>,
    pub beliefs: Vec<Source>,
    /// The copies of others' shared beliefs, each with a flag that is up while it is out of date.
    pub copies: BTreeMap<(InstanceId, BeliefId), (Source, Flag)>,
    pub devices: Vec<DevicePlaces>,
    pub goals: Vec<GoalPlaces>,
    /// For each plan, up once it has been tried for its goal.
    pub tried: Vec<Flag>,
    pub questions: Vec<QuestionPlaces>,
    /// The variable of which a person's questions are values, and its place for none.
    pub asked: BTreeMap<PersonId, (VariableId, PlaceId)>,
    /// Up from an operator's input until this instance has taken it.
    pub inputs: BTreeMap<InputId, Flag>,
    /// The message being handled, for each kind that can come.
    pub inbox: BTreeMap<MessageId, Inbox>,
    pub gates: BTreeMap<MessageId, Gate>,
    /// What must be done before anything else, if anything.
    pub due: Option<Waiting<Rule>>,
    /// The `acquire` transition that waits for each resource.
    pub wants: BTreeMap<ResourceId, Waiting<ArrowId>>,
    /// What each plan holds, and under `None` what the machines hold.
    pub holdings: BTreeMap<(Option<PlanId>, ResourceId), Holding>,
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy)]
pub struct BodyPlaces {
    pub variable: VariableId,
    /// Where the token is while none of the states is active. A machine has no such place.
    pub inactive: Option<PlaceId>,
}

pub struct StatePlaces {
    pub place: PlaceId,
    pub value: Value,
    /// The body that it is one of.
    pub among: BodyPlaces,
    pub inner: Option<BodyPlaces>,
    pub timers: Vec<TimerPlaces>,
}

pub struct TimerPlaces {
    pub id: TimerId,
    pub millis: u64,
    /// Present if the timer can run out while its state stays active.
    pub spent: Option<Flag>,
}

pub struct Inbox {
    pub fields: Vec<Source>,
    /// Absent if nothing reads it.
    pub sender: Option<VariableId>,
}

/// For a kind of message that some state defers.
pub struct Gate {
    pub accepting: Flag,
    /// Up while such a message may be able to proceed.
    pub contested: Flag,
}

/// A variable whose value is `none` or one of some things to do.
pub struct Waiting<T> {
    pub variable: VariableId,
    pub none: PlaceId,
    pub places: BTreeMap<T, PlaceId>,
}

pub struct Holding {
    pub held: PlaceId,
    pub not_held: PlaceId,
}

pub struct DevicePlaces {
    pub role: RoleId,
    /// These two are absent if nothing reads them.
    pub reported: Option<VariableId>,
    pub offline: Option<VariableId>,
    /// The readings that some label reads.
    pub heeded: Vec<Quantity>,
    pub actuator: Option<Actuator>,
}

pub struct Actuator {
    pub commanded: VariableId,
    /// Its values: no command under way, one whose result no state will hear, or one whose result
    /// the active state of some region waits for.
    pub command: VariableId,
    pub idle: PlaceId,
    pub unheard: PlaceId,
    pub awaited: BTreeMap<RegionId, PlaceId>,
}

pub struct QuestionPlaces {
    pub id: QuestionId,
    pub open: PlaceId,
    pub timer: TimerId,
}

pub struct GoalPlaces {
    pub stage: VariableId,
    pub idle: PlaceId,
    pub choosing: PlaceId,
    pub running: PlaceId,
    pub succeeded: PlaceId,
    pub failed: PlaceId,
    pub settling: PlaceId,
    pub resting: PlaceId,
    pub settle: TimerId,
    pub retry: TimerId,
    /// For an initial goal: up once it has been achieved or given up.
    pub ended: Option<Flag>,
    pub posts: BTreeMap<RegionId, Post>,
}

/// Whether a region wants a goal, and what it has yet to hear of it.
pub struct Post {
    pub variable: VariableId,
    pub none: PlaceId,
    pub awaited: PlaceId,
    pub unheard: PlaceId,
    pub done: PlaceId,
    pub failed: PlaceId,
}

const INACTIVE: &str = "(inactive)";

pub fn state_value(state: DeviceState) -> Value {
    Value::symbol(state.word())
}

fn is_among(variable: VariableId, values: impl IntoIterator<Item = Value>) -> Expr<Source> {
    Expr::apply(
        Op::In,
        vec![Expr::Read(Source::Tracked(variable)), Expr::Const(Value::List(values.into_iter().collect()))],
    )
}

impl GoalPlaces {
    pub fn is_pursued(&self) -> Expr<Source> {
        is_pursued(Source::Tracked(self.stage))
    }
}

impl Places {
    pub fn of(&self, instance: InstanceId) -> &InstancePlaces {
        &self.instances[instance.index()]
    }

    pub fn channels_into(&self, to: InstanceId) -> impl Iterator<Item = &Channel> {
        self.channels.range((to, InstanceId(0))..=(to, InstanceId(u32::MAX))).map(|(_, channel)| channel)
    }

    /// Where the values in `expr` are, as seen from an instance's label or else from a property.
    pub fn locate(&self, viewer: Option<InstanceId>, expr: &Expr<Ref>) -> Expr<Source> {
        expr.substitute(&|&source| self.find(viewer, source).unwrap_or(Expr::Const(Value::Missing)))
    }

    fn find(&self, viewer: Option<InstanceId>, source: Ref) -> Option<Expr<Source>> {
        let inbox = |message| self.of(viewer?).inbox.get(&message);
        Some(Expr::Read(match source {
            Ref::Belief(owner, belief) => match viewer.filter(|&viewer| viewer != owner) {
                Some(subscriber) => self.of(subscriber).copies.get(&(owner, belief))?.0,
                None => self.of(owner).beliefs[belief.index()],
            },
            Ref::Reported(owner, device) => Source::Tracked(self.of(owner).devices[device.index()].reported?),
            Ref::Offline(owner, device) => Source::Tracked(self.of(owner).devices[device.index()].offline?),
            Ref::Reading(owner, device, quantity) => {
                Source::Reading(self.of(owner).devices[device.index()].role, quantity)
            }
            Ref::Commanded(owner, device) => {
                Source::Tracked(self.of(owner).devices[device.index()].actuator.as_ref()?.commanded)
            }
            Ref::State(owner, state) => {
                let state = &self.of(owner).states[state.index()];
                return Some(is_among(state.among.variable, [state.value.clone()]));
            }
            Ref::Goal(owner, goal) => return Some(self.of(owner).goals[goal.index()].is_pursued()),
            Ref::Plan(owner, plan) => {
                let own = self.of(owner);
                let body = own.regions[own.regions.len() - own.tried.len() + plan.index()]?;
                return Some(Expr::apply(Op::Not, vec![is_among(body.variable, [Value::symbol(INACTIVE)])]));
            }
            // A property goes by the clock of the first node that has the schedule.
            Ref::Schedule(schedule) => {
                let node = viewer.map_or(NodeId(0), |viewer| self.homes.of(viewer));
                Source::Tracked(self.schedules.range((schedule, node)..).next()?.1.variable)
            }
            Ref::MessageField(message, at) => inbox(message)?.fields[at],
            Ref::Sender(message) => Source::Tracked(inbox(message)?.sender?),
            Ref::Tag => Source::Field(0),
            Ref::Local(_) | Ref::Draw(..) => return None,
            Ref::List(list) => Source::List(list),
            Ref::Table(table) => Source::Table(table),
        }))
    }
}
