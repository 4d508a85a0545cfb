//! The program that runs a node.

use std::{path::PathBuf, process::Command};

const NODE_PROGRAM: &str = "netwright-node";
/// With a digest of the sources that a node is built from.
pub const NODE_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("NODE_SOURCES"));

pub struct Launcher {
    pub program: PathBuf,
    /// They come before the node's own options.
    pub arguments: &'static [&'static str],
}

impl Launcher {
    /// The small program that is installed with `netwright`, or else `netwright` itself. `cargo run`
    /// leaves an old one there, whose engine may not be the one that a design was verified for.
    pub(super) fn beside(netwright: PathBuf) -> Self {
        let (small, wanted) =
            (netwright.with_file_name(NODE_PROGRAM), format!("{NODE_PROGRAM} {NODE_VERSION}"));
        match Command::new(&small).arg("--version").output() {
            Ok(said) if said.stdout.trim_ascii() == wanted.as_bytes() => {
                Self { program: small, arguments: &[] }
            }
            _ => Self { program: netwright, arguments: &["node"] },
        }
    }
}
