//! The real binaries, run against a door's emulated devices.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::Command;

use netwright_runtime::control::Status;

use crate::power::cut_power;
pub use crate::wiring::*;

pub const NETWRIGHT: &str = env!("CARGO_BIN_EXE_netwright");
pub const NODE: &str = env!("CARGO_BIN_EXE_netwright-node");

pub fn node_program() -> String {
    crate::wiring::node_or(NODE)
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(name)
}

pub fn belief<'a>(status: &'a Status, agent: &str, name: &str) -> Option<&'a str> {
    status.agent(agent)?.beliefs.iter().find(|belief| belief.name == name).map(|belief| &belief.value[..])
}

pub struct Ran {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }

    #[track_caller]
    pub fn ends(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        phrases
            .iter()
            .for_each(|phrase| assert!(self.text.contains(phrase), "no `{phrase}` in:\n{}", self.text));
        self
    }
}

pub struct Rig(Wiring);

impl Deref for Rig {
    type Target = Wiring;

    fn deref(&self) -> &Wiring {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Wiring {
        &mut self.0
    }
}

impl Rig {
    pub fn new() -> Self {
        let rig = Self(Wiring::new());
        fs::copy(sample("door.ron"), rig.path("door.ron")).unwrap();
        rig
    }

    /// A deployed door that stays unlocked for `time`, and whose first lock command has been taken.
    pub fn deployed(time: &str) -> Self {
        let rig = Self::new();
        rig.edit("door.ron", "after 5s", &format!("after {time}"));
        rig.deploy();
        rig
    }

    pub fn deploy(&self) {
        self.run("deploy door.ron").ends(0, &["Door is running"]);
        self.await_ready();
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(self.command(NETWRIGHT).args(arguments.split(' ')))
    }

    /// Starts `netwright-node`, and waits until it listens.
    pub fn start_node(&self) -> Process {
        self.start(&mut self.command(node_program()))
    }

    /// `KILL` also ends its standby.
    pub fn signal_node(&self, signal: &str) {
        let pid = self.status().pid.unwrap();
        assert!(if signal == "KILL" { cut_power(pid) } else { send_signal(signal, pid) });
        self.await_status(|status| status.pid.is_none());
    }

    /// Also corrects the site.
    pub fn rename_port(&self, old: &str, new: &str) {
        fs::rename(self.path(old), self.path(new)).unwrap();
        self.edit("door.site.ron", &format!("/{old}\""), &format!("/{new}\""));
    }

    pub fn has_node(&self) -> bool {
        self.in_home("socket").exists()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if let Ok(Some(Status { pid: Some(pid), .. })) = self.client.status() {
            cut_power(pid);
        }
    }
}
