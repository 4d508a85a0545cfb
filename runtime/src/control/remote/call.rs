//! What a client asks of a relay. Each answer is a `Result` of the call's own type and a [`Failure`].

use netwright_model::{program::Digest, site::Host};
use serde::{Deserialize, Serialize};

use super::GatewayError;
use crate::{
    control::{ClientError, NodeName, ServiceAction, local::Reach, wire::Request},
    pairing::{NetworkId, remote::Errand},
    record::{Label, RecordError},
};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Call {
    /// Any request. The relay passes it on, and brings the response back.
    Node(NodeName, Reach, Request),
    Siblings(NodeName),
    Clock,
    Labels(NodeName),
    Page(NodeName, Label),
    Design(NodeName, Digest),
    CapRecord(NodeName, u64),
    Service(NodeName, ServiceAction),
    /// Restart each node that runs another program than the relay's.
    Renew,
    Ports(NodeName, Errand),
    /// Call off the call with the same number. This has no answer of its own.
    Cancel,
}

/// The errors that a client tells apart, and the rest in words.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Failure {
    Refused(String),
    Outdated(NodeName),
    HoldsNetwork(NetworkId),
    Cancelled,
    Other(String),
}

impl Failure {
    pub fn on(self, host: &Host) -> ClientError {
        match self {
            Self::Refused(reason) => ClientError::Refused(reason),
            Self::Outdated(node) => GatewayError::Outdated(host.clone(), node).into(),
            Self::Other(said) => GatewayError::There { host: host.clone(), said }.into(),
            Self::HoldsNetwork(_) | Self::Cancelled => ClientError::Misunderstood,
        }
    }
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Refused(reason) => Self::Refused(reason),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<RecordError> for Failure {
    fn from(error: RecordError) -> Self {
        Self::Other(error.to_string())
    }
}
