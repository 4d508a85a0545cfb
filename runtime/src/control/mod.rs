//! How a node is found, asked and told: the client, and the messages on the node's socket.

mod acting;
mod changes;
mod client;
mod crew;
mod deploying;
mod former;
mod home;
mod launcher;
mod local;
mod merging;
mod minds;
mod operation;
mod people;
mod reading;
mod records;
pub(crate) mod remote;
mod rollout;
mod service;
mod status;
mod whereabouts;
pub(crate) mod wire;

pub use changes::{Changes, Move, Unconfirmed};
pub use client::{Client, ClientError};
pub(crate) use home::Access;
pub use home::{Home, HomeError, NodeName, protocol_library};
pub use launcher::{Launcher, NODE_VERSION};
pub use minds::Memories;
pub use operation::{Operation, Stimulus};
pub(crate) use people::LinkRequest;
pub use people::{Link, PageStatus, PersonStatus};
pub use records::{Amended, Amendment};
pub use remote::{GatewayError, relay};
pub(crate) use service::is_installed as is_service;
pub use service::{ServiceAction, ServiceError};
pub use status::{
    AgentStatus, BeliefStatus, Condition, Level, LogLine, NodeStatus, QuestionStatus, RoleStatus, Sent,
    Status,
};
pub use wire::Revocation;
