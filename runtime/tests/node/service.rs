//! The systemd service. A script stands in for `systemctl` and `loginctl`, so nothing is installed.

use std::fs;
use std::os::unix::net::UnixDatagram;
use std::process::Command;

use netwright_model::device::DeviceState::Locked;
use netwright_runtime::control::Condition;

use crate::door::NODE;
use crate::permissions::{is_root, unprivileged};
use crate::wiring::{PATIENCE, Wiring};

const UNIT: &str = "netwright-default.service";
/// Notes its arguments, and fails if a file says so.
const STAND_IN: &str = r#"#!/bin/sh
echo "${0##*/} $*" >> "$NETWRIGHT_HOME/calls"
if [ -e "$NETWRIGHT_HOME/no-bus" ]; then echo "Failed to connect to bus" >&2; exit 1; fi
"#;

/// Gives what it printed, and what it asked of the stand-ins.
fn service(rig: &Wiring, mut node: Command, action: &str, code: i32) -> (String, Vec<String>) {
    let install = "mkdir -p bin && for name in systemctl loginctl; do printf %s \"$0\" > bin/$name; done; chmod -R 755 bin";
    assert!(rig.command("sh").args(["-c", install, STAND_IN]).status().unwrap().success());
    let output = node.env("PATH", rig.path("bin")).args(["service", action]).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{said}");
    let calls = fs::read_to_string(rig.path("calls")).unwrap_or_default();
    let _ = fs::remove_file(rig.path("calls"));
    (said, calls.lines().map(str::to_owned).collect())
}

#[test]
fn a_running_node_locks_and_hands_over_to_the_service_unless_systemd_refuses() {
    let (rig, mut node) = Wiring::deployed("1h");
    rig.unlock();
    fs::write(rig.path("no-bus"), "").unwrap();
    assert!(service(&rig, rig.command(NODE), "install", 2).0.contains("Failed to connect to bus"));
    assert!(!rig.in_home(UNIT).exists() && rig.status().condition == Condition::Running);

    fs::remove_file(rig.path("no-bus")).unwrap();
    let (_, calls) = service(&rig, rig.command(NODE), "install", 0);
    let systemctl = if is_root() { "systemctl --system" } else { "systemctl --user" };
    let enable = format!("{systemctl} enable {}", rig.in_home(UNIT).display());
    assert!(calls.ends_with(&[enable, format!("{systemctl} restart {UNIT}")]), "{calls:?}");
    assert!(node.0.wait().unwrap().success());
    assert_eq!((rig.bolt(), rig.status().condition), (Locked, Condition::NotRunning));

    let (_, calls) = service(&rig, rig.command(NODE), "remove", 0);
    assert_eq!(calls, ["stop", "disable"].map(|verb| format!("{systemctl} {verb} {UNIT}")));
    assert!(service(&rig, rig.command(NODE), "remove", 2).0.contains("not installed"));
}

#[test]
fn a_user_gets_a_user_service_that_lingers() {
    let rig = Wiring::new();
    let (_, calls) = service(&rig, unprivileged(&rig), "install", 0);
    assert!(
        calls[0] == "loginctl enable-linger" && calls[1].starts_with("systemctl --user enable"),
        "{calls:?}"
    );
    assert!(fs::read_to_string(rig.in_home(UNIT)).unwrap().contains("WantedBy=default.target"));
}

#[test]
fn the_unit_restarts_the_node_and_satisfies_systemd() {
    let rig = Wiring::new();
    let show = |home: &str| {
        rig.command(NODE).env("NETWRIGHT_HOME", rig.path(home)).args(["service", "show"]).output().unwrap()
    };
    assert!(String::from_utf8(show("a\nb").stderr).unwrap().contains("systemd cannot use"));
    let unit = String::from_utf8(show("100% sure").stdout).unwrap();
    for line in [&format!("ExecStart=\"{NODE}\" --node default\n"), "/100%% sure\"\n", "\nRestart=always\n"] {
        assert!(unit.contains(line), "{unit}");
    }
    fs::write(rig.path(UNIT), unit).unwrap();
    match rig.command("systemd-analyze").arg("verify").arg(rig.path(UNIT)).output() {
        Ok(verified) => {
            let said = String::from_utf8(verified.stderr).unwrap();
            assert!(verified.status.success() && !said.contains(UNIT), "{said}");
        }
        Err(error) => eprintln!("systemd-analyze did not check the unit: {error}"),
    }
}

#[test]
fn the_node_says_when_it_listens_and_feeds_the_watchdog() {
    let rig = Wiring::new();
    let manager = UnixDatagram::bind(rig.path("notify")).unwrap();
    manager.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut node = rig.command("sh");
    node.args(["-c", "WATCHDOG_PID=$$ exec \"$0\"", NODE]);
    let _node = rig.start(node.env("NOTIFY_SOCKET", rig.path("notify")).env("WATCHDOG_USEC", "60000"));
    let heard = [(); 3].map(|()| {
        let mut message = [0; 64];
        let length = manager.recv(&mut message).unwrap();
        String::from_utf8_lossy(&message[..length]).trim().to_owned()
    });
    assert_eq!(heard, ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]);
}
