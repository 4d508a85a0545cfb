//! A reader's folder: the samples, a door on emulated ports, and stand-ins for a gateway and systemd.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::help::NETWRIGHT;
use crate::page::{names_in, root};

/// The gateway is another folder on this machine. No service is really installed.
const STAND_INS: [(&str, &str); 3] = [
    (
        "ssh",
        r#"for script; do :; done; export HOME="$HOME/gateway"; NETWRIGHT_HOME=$HOME exec sh -c "$script""#,
    ),
    ("systemctl", "true"),
    ("loginctl", "true"),
];
/// What the manual leaves to its reader.
const FILES: [(&str, &str); 2] =
    [("cards.csv", "id,holder\n0A00000001,Card 4\n"), ("tasks.csv", "TaskId,MinTime,MaxTime\n500,10,20\n")];
const CROSS_BUILT_NODE: &str = "target/aarch64-unknown-linux-gnu/release/test-node";

pub struct Scratch {
    emulators: Vec<Child>,
    folder: TempDir,
}

impl Scratch {
    /// The samples are in `samples`, and also in the folder itself, where the door's site has working ports.
    pub fn new(gateway: Option<&str>) -> Self {
        let mut scratch = Self { emulators: Vec::new(), folder: tempfile::tempdir().unwrap() };
        let mut setup = r#"cp -r "$0/samples" . && cp -r samples/* . && mkdir bin gateway"#.to_owned();
        for (name, line) in STAND_INS {
            setup += &format!(" && printf '#!/bin/sh\\n%s\\n' '{line}' > bin/{name} && chmod +x bin/{name}");
        }
        setup += &format!(
            r#" && mkdir -p "$(dirname {CROSS_BUILT_NODE})" && ln -s "{NETWRIGHT}-node" {CROSS_BUILT_NODE}"#
        );
        assert!(scratch.shell(&setup).arg(root()).status().unwrap().success());
        FILES.iter().for_each(|(name, text)| fs::write(scratch.path(name), text).unwrap());

        let (stick, reader) =
            (scratch.emulate("netwright emulate znp"), scratch.emulate("netwright emulate em4100"));
        writeln!(scratch.emulators[1].stdin.as_ref().unwrap(), "hold 0A00000002").unwrap();
        let host = gateway.map(|host| format!("host: \"{host}\",")).unwrap_or_default();
        let site = fs::read_to_string(scratch.path("door.site.ron")).unwrap();
        let site = (site.replace("/dev/serial/by-id/YOUR-ZIGBEE-STICK", &stick))
            .replace("/dev/serial/by-id/YOUR-CARD-READER", &reader)
            .replace("version: 1,", &format!("version: 1, {host}"));
        fs::write(scratch.path("door.site.ron"), site).unwrap();
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn shell(&self, line: &str) -> Command {
        let (mut shell, programs) = (Command::new("sh"), Path::new(NETWRIGHT).parent().unwrap());
        let path = format!(
            "{}:{}:{}",
            self.path("bin").display(),
            programs.display(),
            std::env::var("PATH").unwrap()
        );
        shell.args(["-c", line]).current_dir(&self.folder).stdin(Stdio::null()).env_clear().env("PATH", path);
        shell.env("HOME", self.folder.path()).env("NETWRIGHT_HOME", self.folder.path());
        shell
    }

    /// Gives the first line that it prints, which is its port.
    pub fn emulate(&mut self, line: &str) -> String {
        let mut shell = self.shell(&format!("exec {line}"));
        let (mut emulator, mut port) =
            (shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(emulator.stdout.as_mut().unwrap()).read_line(&mut port).unwrap();
        self.emulators.push(emulator);
        port.trim().to_owned()
    }
}

pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

impl Drop for Scratch {
    fn drop(&mut self) {
        for home in [self.path(""), self.path("gateway")] {
            let nodes = names_in(&home.join("nodes"));
            for node in nodes.iter().filter(|node| home.join("nodes").join(node).join("socket").exists()) {
                let _ = self
                    .shell(&format!("netwright stop --local --node {node}"))
                    .env("NETWRIGHT_HOME", &home)
                    .output();
            }
        }
        for emulator in &mut self.emulators {
            let _ = emulator.kill();
            let _ = emulator.wait();
        }
    }
}
