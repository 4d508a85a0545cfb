//! What a node says about itself.

use std::fmt;

use netwright_model::{
    addressee::Addressee,
    design::Element,
    device::{Amount, DeviceKind, DeviceState, Quantity},
    id::{InstanceId, MessageId, RoleId},
    net::Marking,
    program::Digest,
    site::{Host, TagList},
};
use serde::{Deserialize, Serialize};

use super::{PageStatus, PersonStatus, Unconfirmed};
use crate::{
    bundle::{CheckVerdict, JointId},
    engine::Task,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub node: String,
    /// The gateway, as the client names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Host>,
    /// Differs after every change. It is 0 while no process runs.
    pub revision: u64,
    pub pid: Option<u32>,
    /// Whether it is installed as a service; for a split site, all of its nodes.
    pub starts_at_boot: bool,
    #[serde(flatten)]
    pub condition: Condition,
    pub design: String,
    pub digest: Digest,
    pub site_digest: Digest,
    /// Of the triples, queries and rules, which can change under the same `digest`.
    pub knowledge_digest: Digest,
    pub verdicts: Vec<CheckVerdict>,
    /// Whether it was deployed with emulators in place of all of the site's devices.
    pub emulated: bool,
    /// Since the run began or was last resumed.
    pub uptime_seconds: u64,
    /// How long the latest command waited for the disk to sync.
    pub sync_micros: u64,
    /// How long the disk has taken to sync since the process started.
    pub all_sync_micros: u64,
    pub agents: Vec<AgentStatus>,
    /// The states to light up, in a design with the same digest.
    pub active: Vec<Element>,
    pub marking: Marking,
    /// In the order of the program's roles.
    pub roles: Vec<RoleStatus>,
    /// Empty unless the devices are emulated.
    pub lists: Vec<TagList>,
    /// The inputs that an operator may send.
    pub inputs: Vec<String>,
    pub questions: Vec<QuestionStatus>,
    /// Each list of tasks, with whom it is for.
    pub tasks: Vec<(Addressee, Vec<Task>)>,
    /// `None` if the site leaves the page off.
    pub page: Option<PageStatus>,
    pub persons: Vec<PersonStatus>,
    /// The actuators that the last `stop` had to leave as they were.
    pub unconfirmed: Vec<Unconfirmed>,
    /// The latest alerts, oldest first, however many lines have been logged since.
    pub alerts: Vec<LogLine>,
    /// The latest lines, oldest first.
    pub log: Vec<LogLine>,
    /// The latest messages between agents, oldest first.
    pub messages: Vec<Sent>,
    /// For a split site: all of its nodes, or only the one that was asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<NodeStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeStatus {
    pub name: String,
    pub host: Option<Host>,
    /// These two are absent if it does not answer, or runs something else.
    pub condition: Option<Condition>,
    pub run: Option<JointId>,
    pub agents: Vec<InstanceId>,
    pub roles: Vec<RoleId>,
    /// Its messages that other nodes have yet to take.
    pub waiting: usize,
    /// What the links to its page begin with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
    pub trouble: Option<String>,
}

impl NodeStatus {
    pub fn is_well(&self) -> bool {
        self.condition == Some(Condition::Running) && self.trouble.is_none()
    }

    /// All but its name.
    pub fn words(&self) -> String {
        let condition = self.condition.as_ref().map(|condition| match condition {
            Condition::Running => "running",
            Condition::Faulted { .. } => "halted",
            Condition::Stopping => "stopping",
            Condition::NotRunning => "not running",
            Condition::Stopped => "stopped",
        });
        let parts = [
            self.host.as_ref().map(|host| format!("on {host}")),
            condition.map(str::to_owned),
            (self.waiting > 0).then(|| format!("{} of its messages in transit", self.waiting)),
            self.trouble.clone(),
            self.page.as_ref().map(|address| format!("page at {address}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// A message, by its positions in the program and in a design with the same digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sent {
    /// Counts up from each deployment or restart.
    pub number: u64,
    pub from: InstanceId,
    pub to: InstanceId,
    pub message: MessageId,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "condition", rename_all = "snake_case")]
pub enum Condition {
    Running,
    /// The agents have halted, and the node holds its actuators in their safe states.
    Faulted {
        reason: String,
    },
    /// The actuators are on their way to their safe states, and then the node exits.
    Stopping,
    /// The node was killed, crashed or was shut down. The run resumes when it starts again.
    NotRunning,
    /// The run was ended by `stop`.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentStatus {
    pub name: String,
    /// The active states, between commas. Absent if there is none.
    pub state: Option<String>,
    pub beliefs: Vec<BeliefStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BeliefStatus {
    pub name: String,
    pub value: String,
    pub tracked: bool,
    /// For a knowledge graph or a recogniser, what it has found, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoleStatus {
    pub name: String,
    pub kind: DeviceKind,
    pub emulated: bool,
    /// Its port or its ZigBee address.
    pub device: Option<String>,
    /// A reader only transmits, so it counts as online while its port is open.
    pub online: bool,
    /// Why its port cannot be used.
    pub trouble: Option<String>,
    pub commanded: Option<DeviceState>,
    pub reported: Option<DeviceState>,
    pub readings: Vec<(Quantity, Amount)>,
    /// Whether the device has yet to confirm the commanded state.
    pub pending: bool,
    /// Whether an emulated device has been told to stop answering.
    pub silenced: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    /// Counts up for as long as the node's folder lasts.
    pub number: u64,
    pub unix_millis: u64,
    pub level: Level,
    /// An agent, a role, a port, or `node`.
    pub source: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warning,
    Alert,
}

/// A question that waits for a person's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestionStatus {
    pub number: u64,
    pub agent: String,
    /// With its selector, if it has one.
    pub person: String,
    pub text: String,
    pub answers: Vec<String>,
}

pub(super) fn title(node: &impl fmt::Display, host: Option<&Host>) -> String {
    format!("`{node}`{}", host.map(|host| format!(" on {host}")).unwrap_or_default())
}

impl Status {
    /// The node's name in quotes, with its gateway.
    pub fn title(&self) -> String {
        title(&self.node, self.host.as_ref())
    }

    /// What the design runs on, in words.
    pub fn hardware(&self) -> String {
        let emulated: Vec<_> =
            self.roles.iter().filter(|role| role.emulated).map(|role| &role.name[..]).collect();
        match emulated.len() {
            0 if !self.emulated => "the site's devices".to_owned(),
            count if count == self.roles.len() => "emulated hardware".to_owned(),
            _ => format!("real devices and emulated ones ({})", emulated.join(", ")),
        }
    }

    /// What to tell somebody whose real actuators nothing would drive after a power cut.
    pub fn boot_advice(&self) -> Option<&'static str> {
        let drives_any = self.roles.iter().any(|role| !role.emulated && role.commanded.is_some());
        (drives_any && !self.starts_at_boot && self.condition == Condition::Running)
            .then_some("Nothing starts it after a reboot until you run `netwright service install`.")
    }

    pub fn agent(&self, name: &str) -> Option<&AgentStatus> {
        self.agents.iter().find(|agent| agent.name == name)
    }

    pub fn role(&self, name: &str) -> Option<&RoleStatus> {
        self.roles.iter().find(|role| role.name == name)
    }
}

impl RoleStatus {
    /// Whether its device has answered, and done as it was told.
    pub fn has_answered(&self) -> bool {
        self.online && !self.pending && (self.reported.is_some() || self.kind.reports().is_empty())
    }
}
