//! The MQTT broker that joins a site's nodes, or that its devices speak through.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::design::is_default;

/// The files are on the machine of each node, and only the node reads them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Broker {
    pub host: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub port: Option<u16>,
    /// Whether to do without TLS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub plain: bool,
    /// The certificates to trust in place of the system's, as PEM.
    #[serde(default, skip_serializing_if = "is_default")]
    pub authority: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: String,
    /// Its first line is the password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password_file: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadBroker {
    #[error("there is no `broker`: give the host of an MQTT broker")]
    Missing,
    #[error("the broker's `host` is a name or an address alone, without a scheme, a user or a port")]
    Host,
    /// With the field's name alone, since its value may be a password that was typed there.
    #[error("the broker's `{0}` is not a file's full path")]
    RelativeFile(&'static str),
    #[error("the broker has a `password_file`, but no `user`")]
    NoUser,
    #[error("the broker is `plain`, so its `authority` would be passed over: leave out one of them")]
    PlainWithAuthority,
}

impl Broker {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(if self.plain { 1883 } else { 8883 })
    }

    pub fn check(&self) -> Result<(), BadBroker> {
        let is_name = self.host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        if self.host.is_empty() || !is_name && self.host.parse::<std::net::Ipv6Addr>().is_err() {
            return Err(BadBroker::Host);
        }
        let files = [("authority", &self.authority), ("password_file", &self.password_file)];
        match files.into_iter().find(|(_, path)| path.as_ref().is_some_and(|path| !path.has_root())) {
            Some((field, _)) => Err(BadBroker::RelativeFile(field)),
            None if self.password_file.is_some() && self.user.is_empty() => Err(BadBroker::NoUser),
            None if self.plain && self.authority.is_some() => Err(BadBroker::PlainWithAuthority),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Broker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port())
    }
}
