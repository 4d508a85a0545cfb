//! `netwright-node` on its own: what it takes from its socket, and what it does not.

#![allow(clippy::unwrap_used)]

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::{Duration, Instant};

use netwright_model::design::Design;
use netwright_model::site::Site;
use netwright_runtime::bundle::{Bundle, CheckVerdict, Verdict};
use netwright_runtime::control::{Client, Condition, Home, NodeName};
use tempfile::TempDir;

const NODE: &str = env!("CARGO_BIN_EXE_netwright-node");

struct Node {
    process: Child,
    client: Client,
    _folder: TempDir,
}

impl Node {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let process = Command::new(NODE).env("NETWRIGHT_HOME", folder.path()).spawn().unwrap();
        let client = Client::new(Home::under(folder.path(), NodeName::default()).unwrap());
        let (node, deadline) =
            (Self { process, client, _folder: folder }, Instant::now() + Duration::from_secs(60));
        while node.connect().is_none() {
            assert!(Instant::now() < deadline, "the node never listened");
            std::thread::sleep(Duration::from_millis(5));
        }
        node
    }

    fn connect(&self) -> Option<UnixStream> {
        UnixStream::connect(self.client.home().folder().join("socket")).ok()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn door() -> Bundle {
    let (design, _) = Design::parse(include_str!("../../samples/door.ron")).unwrap();
    let program = Arc::new(netwright_model::compile(&design).unwrap());
    let verdicts = program
        .checks
        .iter()
        .map(|check| CheckVerdict { id: check.id.clone(), verdict: Verdict::Holds })
        .collect();
    Bundle { digest: program.digest(), verdicts, site: Site::invented_for(&program), emulated: true, program }
}

#[test]
fn only_the_program_that_was_verified_is_run_and_only_with_all_its_lists() {
    let node = Node::start();
    let refusal = |bundle| node.client.deploy(bundle).unwrap_err().to_string();
    let mut changed = door();
    Arc::make_mut(&mut changed.program).timers[0].millis += 1;
    assert!(refusal(changed).contains("digest"));
    assert!(refusal(Bundle { verdicts: door().verdicts[1..].to_vec(), ..door() }).contains("no verdict"));
    assert!(refusal(Bundle { site: Site::default(), ..door() }).contains("`staff`"));
    assert_eq!(node.client.status().unwrap(), None);

    node.client.deploy(door()).unwrap();
    assert_eq!(node.client.status().unwrap().unwrap().condition, Condition::Running);
}

#[test]
fn a_garbled_request_is_refused_and_a_silent_client_holds_nobody_up() {
    let node = Node::start();
    let _silent = node.connect().unwrap();
    let (mut garbled, mut answer) = (node.connect().unwrap(), String::new());
    garbled.write_all(b"{\"Deploy\": 7}\n").unwrap();
    garbled.read_to_string(&mut answer).unwrap();
    assert!(answer.contains("cannot read the request"));
    node.client.deploy(door()).unwrap();
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("nodes/default/state.redb");
    std::fs::create_dir_all(store.parent().unwrap()).unwrap();
    std::fs::write(&store, "not a store").unwrap();
    let output = Command::new(NODE).env("NETWRIGHT_HOME", folder.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("state.redb"));
    assert_eq!(std::fs::read_to_string(store).unwrap(), "not a store");
}
