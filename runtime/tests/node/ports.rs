//! What goes wrong with ports in the field.

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::control::Status;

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
