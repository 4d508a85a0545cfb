//! The studio with a gateway behind a real sshd. `.ci/run` runs this.

use std::fs;

use egui::{Key, Modifiers};
use netwright_model::site::ReaderKind;
use netwright_runtime::control::Condition;
use netwright_runtime::emulator::{Model, Pty, Reader};

use crate::sshd::{Cable, HOST, Sshd};
use crate::window::Desk;

#[test]
#[ignore = "needs an sshd"]
fn a_gateway_is_named_probed_deployed_to_watched_lost_found_again_and_stopped() {
    let (sshd, mut desk) = (Sshd::with_node(env!("CARGO_BIN_EXE_netwright-node")), Desk::new());
    desk.node = desk.node.clone().connecting_with(sshd.path("bin/ssh"));
    let site = r#"Site(version: 1, lists: [(name: "staff", tags: [(id: "1F00644BB6")])], roles: [
        (name: "entrance", device: Emulated), (name: "lock", device: Emulated), (name: "contact", device: Emulated)])"#;
    fs::write(desk.path("door.site.ron"), site).unwrap();
    let mut window = desk.open_sample("door.ron");
    window.click("Hardware screen");
    window.wait_for("Device for lock");
    window.click("Gateway");
    window.enter("-V");
    window.wait_for("a host is a name such as");
    window.click("Gateway");
    window.enter(HOST);
    window.wait_for("Pick a port of cupboard");
    let reader = Pty::start(Reader::new(Model::of(ReaderKind::Pn532))).unwrap();
    window.click("Port");
    window.enter(&reader.path().to_string_lossy());
    window.wait_for("PN532 reader at");

    window.click("Deploy");
    window.wait_for("Door at cupboard is running");
    window.accept("staff 1");
    window.wait_for("Staff card 1F00644BB6");
    assert_eq!((sshd.connections(), desk.node.status().unwrap()), (1, None));

    sshd.set_cable(Cable::Cut);
    window.wait_for("No connection to the gateway");
    assert!(!window.shows(", active"));
    sshd.set_cable(Cable::Whole);
    window.wait_for("Door at cupboard is running");

    // Emulating leaves the gateway's run alone.
    let there = || sshd.on_the_spot().status().unwrap().unwrap();
    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Door is running on emulated hardware");
    assert!(!there().emulated && desk.node.status().unwrap().unwrap().emulated);
    window.click(HOST);
    window.wait_for("Door at cupboard is running");
    window.click("Stop");
    window.wait_for("Not deployed");
    assert_eq!(there().condition, Condition::Stopped);
    assert_eq!(desk.node.status().unwrap().unwrap().condition, Condition::Running);
}
