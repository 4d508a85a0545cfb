//! What goes wrong with ports in the field.

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::control::Status;
use netwright_runtime::emulator::Stick;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{ControlModes, tcgetattr};

use crate::door::{DOOR, bundle, staff};
use crate::wiring::plug::{Mute, Plug};
use crate::wiring::{Wiring, door_state};

fn trouble<'a>(status: &'a Status, role: &str) -> &'a str {
    status.role(role).and_then(|role| role.trouble.as_deref()).unwrap_or_default()
}

#[test]
fn a_stick_that_keeps_dropping_off_and_returns_under_other_numbers_is_found_and_read_again() {
    let (mut rig, _node) = Wiring::deployed("1h");
    let mut numbers_taken = Vec::new();
    for (round, open) in [true, false, true, false].into_iter().enumerate() {
        rig.stick.unplug();
        numbers_taken.push(Plug::new(Mute, rig.path(&format!("other{round}"))));
        rig.await_status(|status| !trouble(status, "lock").is_empty());
        rig.set_door(open);
        rig.stick.plug_in();
        rig.await_door(if open { "Alarm" } else { "Locked" });
    }
    rig.lock_commands();
    rig.unlock();
}

#[test]
fn a_port_that_another_program_is_probing_names_it_and_is_taken_once_free_despite_its_junk() {
    let (rig, node) = Wiring::deployed("1h");
    drop(node);
    let prober = serialport::new(rig.stick.path().to_string_lossy(), 115_200).open_native().unwrap();
    let _node = rig.start_node();
    rig.await_status(|status| trouble(status, "lock").contains("ModemManager"));
    rig.stick.cable(|cable| cable.heard_at = None);
    drop(prober);
    crate::wiring::poll("the node to greet the stick", || rig.stick.cable(|cable| cable.heard_at.is_some()));
    rig.stick.send(b"\r\nAT+GCAP\r\nERROR\r\n");
    rig.await_ready();
    rig.unlock();
}

#[test]
fn a_silent_lock_and_an_unplugged_stick_hold_up_no_reader() {
    let (mut rig, _node) = Wiring::deployed("1h");
    rig.set_lock_answering(false);
    rig.reader.send(&staff());
    assert_eq!(rig.next_lock_command(), Unlocked);
    rig.stick.unplug();
    rig.show_strangers(0..1);
    assert_eq!(door_state(&rig.status()), "Unlocking");
}

#[test]
fn a_design_reacts_to_a_reader_going_offline() {
    let mut rig = Wiring::new();
    let _node = rig.start_node();
    let watching =
        DOOR.replace(r#"(name: "Listening"),"#, r#"(name: "Listening"), (name: "Deaf"),"#).replace(
            r#"(from: "Listening", to"#,
            r#"(from: "Listening", to: "Deaf", label: "when entrance.offline / alert \"No reader\""),
           (from: "Deaf", to: "Listening", label: "when not entrance.offline / log \"The reader is back\""),
           (from: "Listening", to"#,
        );
    rig.client.deploy(bundle(&watching, rig.site())).unwrap();
    assert_eq!(rig.next_lock_command(), Locked);
    rig.reader.unplug();
    rig.await_log("No reader");
    rig.reader.plug_in();
    rig.await_log("The reader is back");
    rig.unlock();
}

#[test]
fn another_stick_on_the_port_is_not_taken_for_the_runs_also_after_a_restart_until_the_run_is_stopped() {
    let (mut rig, node) = Wiring::deployed("1h");
    let mut spare = Stick::spare(13);
    assert_eq!((spare.add_lock(), spare.add_contact()), (rig.lock, rig.contact));
    let mut swap = |rig: &mut Wiring| {
        rig.stick.unplug();
        rig.stick.with(|stick, _| std::mem::swap(stick, &mut spare));
        rig.stick.plug_in();
    };
    let is_refused =
        |status: &Status| trouble(status, "lock").contains("the stick on it is 00:11:22:33:44:55:66:78");
    swap(&mut rig);
    rig.await_status(is_refused);
    drop(node);
    let mut node = rig.start_node();
    rig.await_status(is_refused);
    assert!(rig.client.deploy(rig.door("2h")).unwrap_err().to_string().contains("stop the node"));
    assert_eq!(rig.lock_commands(), []);

    swap(&mut rig);
    rig.await_status(|status| status.roles.iter().all(|role| role.has_answered()));
    rig.client.stop().unwrap();
    node.0.wait().unwrap();
    swap(&mut rig);
    let _node = rig.start_node();
    rig.client.deploy(rig.door("1h")).unwrap();
    rig.await_ready();
    rig.unlock();
}

fn has_rts_cts(rig: &Wiring) -> bool {
    let port = rustix::fs::open(rig.stick.path(), OFlags::RDONLY | OFlags::NOCTTY, Mode::empty()).unwrap();
    tcgetattr(port).unwrap().control_modes.contains(ControlModes::CRTSCTS)
}

#[test]
fn new_modem_lines_are_tried_first_and_a_refused_deployment_leaves_the_old_ones() {
    let (rig, _node) = Wiring::deployed("1h");
    let ports = format!(r#"ports: [(path: "{}", rts_cts: true)], lists:"#, rig.stick.path().display());
    rig.edit("door.site.ron", "lists:", &ports);
    // No emulator minds its modem lines, so this one fails its next start for another reason.
    let own = rig.stick.with(|stick, _| std::mem::replace(stick, Stick::spare(13)));
    assert!(rig.client.deploy(rig.door("1h")).unwrap_err().to_string().contains("unchanged"));
    rig.stick.with(|stick, _| *stick = own);
    rig.await_status(|status| status.roles.iter().all(|role| role.has_answered()));
    assert!(!has_rts_cts(&rig));
}

/// A pseudo-terminal keeps the setting for RTS/CTS, and fails every use of DTR.
#[test]
fn a_site_sets_the_modem_lines_of_each_port_and_one_that_has_none_works_all_the_same() {
    let (rig, _node) = Wiring::deployed("1h");
    let has_rts_cts = || has_rts_cts(&rig);
    assert!(!has_rts_cts());
    let [stick, reader] = [rig.stick.path(), rig.reader.path()].map(|path| path.display());
    let ports =
        format!(r#"ports: [(path: "{stick}", rts_cts: true), (path: "{reader}x", dtr: false)], lists:"#);
    rig.edit("door.site.ron", "lists:", &ports);
    assert!(
        rig.client.deploy(rig.door("1h")).unwrap_err().to_string().contains("readerx`, which is neither")
    );
    rig.edit("door.site.ron", "readerx", "reader");
    rig.client.deploy(rig.door("1h")).unwrap();
    crate::wiring::poll("RTS/CTS", has_rts_cts);
    crate::wiring::poll("a card to open the door", || {
        rig.reader.send(&staff());
        rig.lock_commands().contains(&Unlocked)
    });
}
