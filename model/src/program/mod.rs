//! A compiled design: the net that is verified and run, the data work of its transitions, the
//! formulas to check, and the way back from each place and transition to what was drawn.
//!
//! One control token orders everything. It rests in [`Program::ready`], and a step takes it through
//! a chain of transitions and puts it back, so steps never overlap. Work that is left to do borrows
//! a token from [`Program::quiet`], and an input needs all of them back.

pub mod cases;
mod check;
mod consistency;
mod firing;
pub mod knowledge;
mod levels;
mod neighbours;
pub mod placement;
pub mod reasoner;
mod share;
pub mod table;
mod view;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

pub use check::{Check, CheckKind, Severity};
pub use firing::{
    Addressing, Choice, Firing, Input, LogLevel, Note, NoteKind, Outcome, Outcomes, Source, Start, Topic,
    Work,
};
pub use view::Step;

use crate::design::Element;
use crate::device::{DeviceKind, DeviceState, Quantity};
use crate::id::{AgentId, InstanceId, PlaceId, ids, with_ids};
use crate::net::Net;
use crate::value::Value;

ids! {
    /// A position in `Program::variables`.
    VariableId,
    /// A position in `Program::open_beliefs`.
    OpenId,
    /// A position in `Program::timers`.
    TimerId,
    /// A position in `Program::choices`.
    ChoiceId,
    /// A position in `Program::notes`.
    NoteId,
    /// A position in `Program::questions`.
    QuestionId,
    /// A link between two instances; there are `Program::channels` of them.
    ChannelId,
    /// A position in `Placement::nodes`.
    NodeId,
    /// A position in `Placement::crossings`.
    CrossingId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    pub net: Net,
    /// One for each place of the net.
    pub places: Vec<Origin>,
    /// One for each transition of the net.
    pub firings: Vec<Firing>,
    pub ready: PlaceId,
    pub quiet: PlaceId,
    /// One for each instance of each agent.
    pub agents: Vec<AgentMap>,
    pub roles: Vec<Role>,
    /// The names of the lists of tags that the site must supply.
    pub lists: Vec<String>,
    /// The tables of records that the site must supply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<table::Table>,
    /// The names of the schedules that the site must supply.
    pub schedules: Vec<String>,
    /// The names of the inputs that an operator may send.
    pub inputs: Vec<String>,
    pub questions: Vec<Question>,
    /// Each has a queue for its messages' open fields.
    pub channels: usize,
    pub variables: Vec<Variable>,
    pub open_beliefs: Vec<OpenBelief>,
    pub timers: Vec<Timer>,
    pub choices: Vec<Choice>,
    pub notes: Vec<Note>,
    pub faults: Vec<Fault>,
    pub checks: Vec<Check>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placement: Option<placement::Placement>,
}

/// What a place stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub element: Element,
    pub instance: Option<InstanceId>,
    pub kind: PlaceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlaceKind {
    State,
    /// One value of a tracked belief, or of a device's commanded or reported state.
    Belief,
    /// A message waiting in a link.
    Message,
    /// The free units of a resource.
    Resource,
    Fault,
    /// A point in the chain of transitions that makes up one step.
    Chain,
    /// Needed to make the net exact, but nothing that was drawn.
    Bookkeeping,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentMap {
    /// `Door`, or `Door[2]`.
    pub name: String,
    pub agent: AgentId,
    /// In the drawn order.
    pub states: Vec<StateMap>,
    pub beliefs: Vec<BeliefMap>,
    /// Each goal's source gives its stage, such as `running`.
    pub goals: Vec<BeliefMap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StateMap {
    pub name: String,
    pub place: PlaceId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BeliefMap {
    pub name: String,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Role {
    /// `lock`, or `lock[2]` for the second instance's.
    pub name: String,
    pub kind: DeviceKind,
    pub instance: InstanceId,
    /// Present for every actuator.
    pub safe: Option<DeviceState>,
    /// Present for every actuator.
    pub commanded: Option<VariableId>,
    /// The readings that some label reads. No other can change what the program does.
    pub heeded: Vec<Quantity>,
}

/// Places of which at most one holds a token, and the value that each stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub values: Vec<(Value, PlaceId)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenBelief {
    /// Its name, type and initial value. A new program keeps the value of a belief that has the same key.
    pub key: String,
    pub initial: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoner: Option<reasoner::Reasoner>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    pub millis: u64,
}

/// Something that one instance can ask of a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub instance: InstanceId,
    pub person: String,
    pub answers: Vec<String>,
}

/// A place that swallows the control token, and so ends the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub place: PlaceId,
    pub element: Element,
    pub reason: String,
}

/// The SHA-256 of a program or a site, in hex. Layout and descriptions are no part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Program {
    /// Triples, queries and situation rules are no part of it: they are open data, and change no verdict.
    pub fn digest(&self) -> Digest {
        if self.knowledge().next().is_none() {
            return Digest::of(self);
        }
        let mut bare = self.clone();
        bare.open_beliefs.iter_mut().for_each(|belief| _ = belief.reasoner.take_if(|it| it.timer.is_some()));
        Digest::of(&bare)
    }

    /// Of all that [`Self::digest`] leaves out.
    pub fn knowledge_digest(&self) -> Digest {
        Digest::of(&self.knowledge().collect::<Vec<_>>())
    }

    /// The kinds of people whom it asks, tells or gives tasks.
    pub fn people(&self) -> BTreeSet<&str> {
        let addressed = self.firings.iter().flat_map(|firing| &firing.work).filter_map(|work| match work {
            Work::Tell(whom, _) | Work::Assign(whom, _) => Some(&whom.kind),
            _ => None,
        });
        addressed.chain(self.questions.iter().map(|question| &question.person)).map(String::as_str).collect()
    }

    /// As in `Home[2].context`.
    pub fn title_of(&self, reasoner: &reasoner::Reasoner) -> String {
        format!("{}.{}", self.agents.get(reasoner.instance.index()).map_or("", |it| &it.name), reasoner.name)
    }

    /// The reasoners that can be replaced while the program runs.
    pub fn knowledge(&self) -> impl Iterator<Item = (OpenId, &reasoner::Reasoner)> {
        let all =
            with_ids(&self.open_beliefs).filter_map(|(id, belief)| Some((id, belief.reasoner.as_ref()?)));
        all.filter(|(_, reasoner)| reasoner.timer.is_some())
    }
}

/// A large program's text would take many megabytes, beyond what a verification is allowed.
struct Hashing(Sha256);

impl std::io::Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Digest {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        let mut hashing = Hashing(Sha256::new());
        // Only a map with keys that are not strings could fail to serialise, and there is none.
        let _ = serde_json::to_writer(std::io::BufWriter::new(&mut hashing), value);
        Self(hashing.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub fn short(&self) -> &str {
        self.0.get(..12).unwrap_or(&self.0)
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
