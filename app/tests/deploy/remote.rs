//! A door on a gateway, through a real `ssh` and sshd. `.ci/run` runs these.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::control::{ClientError, GatewayError};
use netwright_runtime::pairing::{self, PairingError, Session};

use crate::page::free_address;
use crate::rig::*;
use crate::sshd::{Cable, HOST, Sshd, write_script};

/// The rig's folder is the designer's machine, and its devices are plugged into the gateway.
pub struct Remote {
    pub rig: Rig,
    pub sshd: Sshd,
}

impl Remote {
    pub fn behind(sshd: Sshd) -> Self {
        let mut rig = Rig::new();
        rig.client = rig.client.clone().connecting_with(sshd.path("bin/ssh")).on(Some(&Sshd::host()));
        rig.edit("door.site.ron", "version: 1,", &format!("version: 1, host: \"{HOST}\","));
        rig.edit("door.ron", "after 5s", "after 1h");
        Self { rig, sshd }
    }

    fn new() -> Self {
        Self::behind(Sshd::with_node(&node_program()))
    }

    fn deployed() -> Self {
        let remote = Self::new();
        remote.deploy();
        remote
    }

    fn deploy(&self) {
        self.run("deploy door.ron").ends(0, &["Door is running on the node `default` on cupboard"]);
        self.rig.await_ready();
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.rig.command(NETWRIGHT);
        command.env("PATH", self.sshd.search_path()).args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Starts the gateway's node by hand.
    fn start_node(&self, program: &str) -> Process {
        let node =
            Process(self.rig.command(program).env("NETWRIGHT_HOME", self.sshd.state()).spawn().unwrap());
        poll("the node to listen", || self.sshd.state().join("nodes/default/socket").exists());
        node
    }

    fn stick(&self) -> String {
        self.rig.stick.path().display().to_string()
    }
}

#[test]
#[ignore = "needs an sshd"]
fn the_door_works_on_a_gateway_and_plain_commands_find_it_there() {
    let remote = Remote::new();
    let (rig, _node) = (&remote.rig, remote.start_node(&node_program()));
    remote.deploy();
    assert!(!rig.in_home("state.redb").exists());
    rig.unlock();
    remote.run("status").ends(0, &["`default` on cupboard", "Unlocked"]);
    remote.run("status --json").ends(0, &[r#""host":"cupboard""#]);
    remote.run("status --local").ends(2, &["nothing has been deployed to the node `default`\n"]);
    remote.run("logs").ends(0, &["Staff card"]);
    remote.run("service show").ends(0, &[&remote.sshd.state().display().to_string()]);
    remote.run("stop").ends(0, &["Stopped on cupboard. Every actuator"]);
    assert_eq!(rig.next_lock_command(), Locked);
    remote.run("status").ends(3, &["was stopped"]);
}

#[test]
#[ignore = "needs an sshd"]
fn a_gateway_rolls_back_and_gives_its_whole_record() {
    let remote = Remote::deployed();
    let (rig, first) = (&remote.rig, remote.rig.status().digest);
    rig.unlock();
    rig.edit("door.ron", "Forced open", "Broken into");
    remote.run("deploy door.ron").ends(0, &["lock will go from unlocked to locked"]);
    assert_ne!(rig.status().digest, first);
    remote.run("rollback").ends(0, &["on cupboard"]);
    assert_eq!(rig.status().digest, first);

    // The card is on a page that two deployments have sealed since.
    assert!(rig.client.record().unwrap().unwrap().last() >= 2);
    remote.run("record --find 1F00644BB6").ends(0, &["A tag is shown at entrance: card 1F00644BB6"]);
    remote.run("record -o door.csv").ends(0, &[]);
    assert!(fs::read_to_string(rig.path("door.csv")).unwrap().contains("#1F00644BB6"));
    remote.run("record --keep 5").ends(0, &[]);
    assert_eq!(remote.sshd.on_the_spot().home().archive().cap().unwrap(), 5);
}

#[test]
#[ignore = "needs an sshd"]
fn emulators_stay_on_this_machine_unless_they_are_sent_and_the_name_follows_the_last_deployment() {
    let mut remote = Remote::new();
    remote.run("deploy door.ron --emulate --host cupboard").ends(0, &["on cupboard, with emulated hardware"]);
    remote.run("act contact open").ends(0, &[]);
    remote.rig.await_door("Alarm");
    remote.run("send nothing").ends(2, &["nothing"]);

    remote.rig.client = remote.rig.client.on(None);
    remote
        .run("deploy door.ron --emulate")
        .ends(0, &["`default`, with emulated", "reach it with --host cupboard"]);
    remote.run("stop").ends(0, &["Stopped. "]);
    remote.run("status --host cupboard").ends(0, &["Alarm"]);
    remote.run("gateway list").ends(0, &["cupboard"]);
}

#[test]
#[ignore = "needs an sshd"]
fn a_revocation_reaches_the_gateway_or_says_that_it_did_not() {
    let remote = Remote::deployed();
    let rig = &remote.rig;
    remote.sshd.set_cable(Cable::Cut);
    let revoke = format!("tags revoke door.site.ron {STAFF}");
    remote.run(&revoke).ends(3, &["A revoked tag may still work", "cupboard cannot be reached"]);
    remote.sshd.set_cable(Cable::Whole);

    // Also from a site that names no host: the gateway was deployed to from here.
    rig.edit("door.site.ron", "host: \"cupboard\",", "");
    remote.run(&revoke).ends(0, &["The node `default` on cupboard refuses what is revoked"]);
    poll("the client to reconnect", || rig.client.status().is_ok());
    rig.present(STAFF_FRAME);
    rig.await_log("is refused");
    assert!(!rig.lock_commands().contains(&Unlocked));

    remote.run("gateway forget cupboard").ends(0, &["forgotten"]);
    remote.run("status").ends(2, &["nothing has been deployed"]);
    rig.edit("door.site.ron", "version: 1,", "version: 1, host: \"cupboard\",");
    remote.run(&format!("tags reinstate door.site.ron {STAFF}")).ends(0, &["on cupboard has lifted"]);
}

#[test]
#[ignore = "needs an sshd"]
fn a_persons_link_on_a_gateway_ends_also_after_emulating_and_if_the_site_names_no_host() {
    let remote = Remote::new();
    let has_link = || remote.rig.status().persons[0].has_link;
    remote.run("people add door.site.ron one porter").ends(0, &[]);
    remote.run(&format!("people page door.site.ron --listen {}", free_address())).ends(0, &[]);
    remote.deploy();
    remote.run("people link one").ends(0, &["http://"]);
    remote.run(&format!("people page door.site.ron --listen {}", free_address())).ends(0, &[]);
    remote.run("deploy door.ron --emulate").ends(0, &[]);
    let ended = remote.run("people revoke one");
    remote.run("stop").ends(0, &[]);
    ended.ends(0, &["one on the node `default` on cupboard is revoked"]);
    assert!(!has_link());

    remote.rig.edit("door.site.ron", "host: \"cupboard\",", "");
    remote.run("deploy door.ron --host cupboard").ends(0, &[]);
    remote.run("people link one").ends(0, &[]);
    remote.sshd.set_cable(Cable::Cut);
    remote.run("people remove door.site.ron one").ends(2, &["no link was revoked", "cannot be reached"]);
    remote.sshd.set_cable(Cable::Whole);
    poll("the client to reconnect", || remote.rig.client.status().is_ok());
    assert!(has_link());
    remote.run("people remove door.site.ron one").ends(0, &["on cupboard is revoked"]);
    assert!(!has_link());
}

#[test]
#[ignore = "needs an sshd"]
fn a_revocation_reaches_the_gateway_that_a_design_has_moved_from() {
    let remote = Remote::new();
    fs::write(remote.rig.path("ward.ron"), include_str!("../designs/ward.ron")).unwrap();
    fs::write(remote.rig.path("ward.site.ron"), "Site(version: 1)").unwrap();
    remote.run("people add ward.site.ron one nurse[1]").ends(0, &[]);
    remote.run(&format!("people page ward.site.ron --listen {}", free_address())).ends(0, &[]);
    remote.run("deploy ward.ron --host cupboard").ends(0, &[]);
    remote.run("people link one").ends(0, &["http://"]);
    remote.run("stop").ends(0, &[]);
    remote.run("deploy ward.ron --local").ends(0, &[]);
    let ended = remote.run("people revoke one");
    remote.run("stop").ends(0, &[]);
    ended.ends(0, &["on cupboard is revoked"]);
    assert!(!remote.rig.status().persons[0].has_link);
}

#[test]
#[ignore = "needs an sshd"]
fn a_card_is_enrolled_at_the_gateways_reader_before_and_after_its_node_holds_that() {
    let remote = Remote::new();
    for (frame, id) in [(STRANGER_FRAME, "0500207B32"), (b"\x020500207B336D\x03", "0500207B33")] {
        let mut enrol = remote.command("tags enrol door.site.ron --group staff");
        let mut enrol = Process(enrol.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(enrol.0.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "Show a card now.");
        remote.rig.present(frame);
        assert_eq!(lines.next().unwrap(), format!("Read {id}."));
        assert!(enrol.0.wait().unwrap().success());
        remote.run("deploy door.ron").ends(0, &[]);
    }
    remote.run("logs").ends(0, &["0500207B33 is read for enrolment, and opens nothing"]);
    assert_eq!(remote.sshd.connections(), 5, "one for each command");
}

#[test]
#[ignore = "needs an sshd"]
fn a_gateways_stick_is_probed_paired_and_formed() {
    let remote = Remote::new();
    let (stick, lock) = (remote.stick(), remote.rig.lock.ieee.to_string());
    remote.run("ports --host cupboard --json").ends(0, &["["]);
    remote.run(&format!("probe {stick} --host cupboard --json")).ends(0, &[r#""kind":"znp""#]);
    remote.run("probe /nowhere --host cupboard").ends(2, &["on cupboard: /nowhere: there is no such port"]);
    remote.run(&format!("pair {stick} --host cupboard --seconds 0")).ends(0, &[&lock, "Lock"]);
    let silent = pairing::probe(remote.rig.reader.path(), &remote.rig.client, &|| true);
    assert!(matches!(silent, Err(PairingError::Cancelled)), "{silent:?}");

    remote.deploy();
    remote.run(&format!("pair {stick} --host cupboard --seconds 1")).ends(0, &["held by the node"]);
    remote.run(&format!("unpair {stick} {lock} --host cupboard")).ends(2, &["`default` on cupboard uses"]);
    let reader = remote.rig.reader.path().display();
    remote.run(&format!("probe {reader} --host cupboard --json")).ends(0, &[r#""kind":"em4100""#]);
    remote.run("stop").ends(0, &[]);

    remote.run(&format!("form {stick} --host cupboard")).ends(2, &["`--replace` destroys it"]);
    remote.run(&format!("form {stick} --host cupboard --replace")).ends(0, &["Formed"]);
    assert_eq!(remote.sshd.state().join("backups").read_dir().unwrap().count(), 1);
    assert!(!remote.rig.path("backups").exists());
}

#[test]
#[ignore = "needs an sshd"]
fn both_ends_notice_a_dead_cable_the_network_closes_and_the_client_recovers() {
    let remote = Remote::deployed();
    let (rig, before) = (&remote.rig, remote.sshd.connections());
    let session = Session::open(rig.stick.path(), &rig.client).unwrap();
    session.permit_joining(250).unwrap();
    rig.unlock();
    assert_eq!(remote.sshd.connections(), before);

    remote.sshd.set_cable(Cable::Dead);
    let error = rig.client.status().unwrap_err();
    assert!(matches!(error, ClientError::Gateway(GatewayError::Lost { .. })), "{error}");
    let there = Session::open(rig.stick.path(), &remote.sshd.on_the_spot()).unwrap();
    poll("the network to close", || there.roster().unwrap().joining_seconds == 0);

    remote.sshd.set_cable(Cable::Whole);
    assert_eq!(door_state(&rig.status()), "Unlocked");
    assert!(session.roster().is_err());
}

#[test]
#[ignore = "needs an sshd"]
fn a_missing_or_mismatched_node_is_mended_by_the_command_that_the_message_gives() {
    let remote = Remote::behind(Sshd::start());
    let mend = "`netwright gateway install cupboard`";
    remote.run("deploy door.ron").ends(2, &["cupboard has no netwright-node", mend]);
    write_script(&remote.sshd.node_program(), "echo no such subcommand >&2; exit 2");
    remote.run("status --host cupboard").ends(2, &["no such subcommand", mend]);
    write_script(&remote.sshd.node_program(), "echo netwright-relay 0.0.9+old");
    remote.run("deploy door.ron").ends(2, &["it is 0.0.9+old", mend]);

    write_script(&remote.rig.path("other"), "echo netwright-node 0.0.8");
    remote
        .run("gateway install cupboard --from other")
        .ends(2, &["nothing was installed", "it is netwright-node 0.0.8"]);
    assert!(fs::read_to_string(remote.sshd.node_program()).unwrap().contains("0.0.9"));
    assert_eq!(remote.sshd.node_program().parent().unwrap().read_dir().unwrap().count(), 1);

    remote
        .run(mend.trim_matches('`').trim_start_matches("netwright "))
        .ends(0, &["cupboard has netwright-node"]);
    remote.deploy();
}

#[test]
#[ignore = "needs an sshd"]
fn a_node_that_still_runs_an_older_program_takes_no_design_and_installing_resumes_its_run() {
    let remote = Remote::deployed();
    remote.rig.unlock();
    remote.rig.signal_node("KILL");
    // The same node, but for one digit of its version.
    let (mut program, version) =
        (fs::read(NODE).unwrap(), netwright_runtime::control::NODE_VERSION.as_bytes());
    let places: Vec<_> = (0..program.len())
        .filter(|&at| program[at] == version[0] && program[at..].starts_with(version))
        .collect();
    places.iter().for_each(|at| program[at + version.len() - 1] = b'x');
    fs::write(remote.rig.path("bytes"), program).unwrap();
    assert!(remote.rig.command("install").args(["bytes", "older"]).status().unwrap().success());
    let mut older = remote.start_node(&remote.rig.path("older").to_string_lossy());
    remote.rig.await_status(|status| status.pid == Some(older.0.id()));

    remote
        .run("deploy door.ron")
        .ends(2, &["still runs an older program", "`netwright gateway install cupboard`"]);
    remote.run("gateway install cupboard").ends(0, &["The node `default` was restarted"]);
    assert!(older.0.wait().unwrap().success());
    remote.rig.await_door("Unlocked");
    remote.run("deploy door.ron").ends(0, &[]);
}

#[test]
#[ignore = "needs an sshd"]
fn ssh_never_asks_and_says_what_it_lacks_and_a_talkative_login_does_no_harm() {
    let remote = Remote::new();
    write_script(&remote.sshd.node_program(), &format!(r#"printf 'Welcome\nhome'; exec {NODE} "$@""#));
    remote
        .run("status --host cupboard")
        .ends(2, &["nothing has been deployed to the node `default` on cupboard"]);
    fs::write(remote.sshd.path("key.pub"), "").unwrap();
    remote.run("deploy door.ron").ends(2, &["did not let you in", "password", "`ssh-copy-id cupboard`"]);
    fs::write(remote.sshd.path("known_hosts"), "").unwrap();
    remote.run("deploy door.ron").ends(2, &["does not trust cupboard", "`ssh cupboard`"]);
}

#[test]
fn a_host_that_is_an_option_or_holds_a_password_is_refused_before_ssh_runs() {
    let rig = Rig::new();
    write_script(&rig.path("bin/ssh"), ": >ran");
    let run = |words: &[&str]| Ran::of(rig.command(NETWRIGHT).env("PATH", rig.path("bin")).args(words));
    run(&["status", "--host=-V"]).ends(2, &["a host is a name such as"]);
    rig.edit("door.site.ron", "version: 1,", "version: 1, host: \"ssh://pi:secret@cupboard\",");
    assert!(!run(&["deploy", "door.ron"]).ends(2, &["a host is a name such as"]).text.contains("secret"));
    assert!(!rig.path("ran").exists());
    run(&["status", "--host=cupboard"]).ends(2, &[]);
    assert!(rig.path("ran").exists());
}
