//! The gateway that a site's node runs on.

use std::{fmt, net::Ipv6Addr, num::NonZeroU16, str::FromStr};

use serde::{Deserialize, Serialize};

const LONGEST: usize = 255;

/// A destination for `ssh`. No shell and no option parser gives any part of it a meaning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Host(String);

/// It does not repeat the text, which may hold a password.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a host is a name such as door-pi, pi@10.0.0.7 or ssh://pi@door-pi:2222, with no password or option: \
     those belong in ssh's own configuration"
)]
pub struct BadHost;

impl Host {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

fn is_address(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

/// What follows the user in an `ssh://` address.
fn is_authority(text: &str) -> bool {
    let machine = match text.rsplit_once(':') {
        Some((machine, port)) if port.parse::<NonZeroU16>().is_ok() => machine,
        _ => text,
    };
    is_name(machine) || machine.strip_prefix('[').and_then(|it| it.strip_suffix(']')).is_some_and(is_address)
}

impl FromStr for Host {
    type Err = BadHost;

    fn from_str(text: &str) -> Result<Self, BadHost> {
        let uri = text.strip_prefix("ssh://");
        let login = uri.unwrap_or(text);
        let (user, machine) = login.split_once('@').map_or((None, login), |(user, it)| (Some(user), it));
        let is_machine =
            if uri.is_some() { is_authority(machine) } else { is_name(machine) || is_address(machine) };
        let is_valid = text.len() <= LONGEST && user.is_none_or(is_name) && is_machine;
        is_valid.then(|| Self(text.to_owned())).ok_or(BadHost)
    }
}

impl TryFrom<String> for Host {
    type Error = BadHost;

    fn try_from(text: String) -> Result<Self, BadHost> {
        text.parse()
    }
}

impl From<Host> for String {
    fn from(host: Host) -> Self {
        host.0
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_a_destination_and_never_an_option_a_password_or_shell_text() {
        for text in
            ["door-pi", "pi@10.0.0.7", "a_b@gate.local", "fd00::7", "ssh://pi@gate:2222", "ssh://[::1]:22"]
        {
            assert_eq!(text.parse::<Host>().map(String::from).as_deref(), Ok(text));
        }
        let long = "h".repeat(256);
        let options = ["-V", "pi@-V", "-l@gate", "ssh://-V", "gate -p 22", "gate:22", "ssh://gate:0"];
        let others =
            ["", "pi@", "a;b", "$(a)", "`a`", "a'b", "a\nb", "%h", "a/b", "ssh://pi:secret@gate", &long];
        for text in options.into_iter().chain(others) {
            assert_eq!(text.parse::<Host>(), Err(BadHost), "{text}");
        }
    }
}
