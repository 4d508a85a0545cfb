//! The hardware screen and Deploy, against emulators on pseudo-terminals.

use std::fs;
use std::path::{Path, PathBuf};

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use netwright_model::device::{Amount, DeviceKind, DeviceState};
use netwright_model::site::{Device, Ieee, ReaderKind, Site};
use netwright_runtime::control::Status;
use netwright_runtime::emulator::{Make, Model, Pty, Quirks, Reader, Stick};

use crate::window::{Desk, Window};

const CARD: &str = "04A1B2C3";

/// The door sample, open on the hardware screen.
struct Door {
    window: Window,
    site: PathBuf,
    desk: Desk,
}

impl Door {
    fn with_site(text: Option<&str>) -> Self {
        let desk = Desk::new();
        let site = desk.path("door.site.ron");
        text.into_iter().for_each(|text| fs::write(&site, text).unwrap());
        let mut window = desk.open_sample("door.ron");
        window.click("Hardware screen");
        window.wait_for("Device for lock");
        Self { window, site, desk }
    }

    fn with_sample_site() -> Self {
        Self::with_site(Some(include_str!("../../../samples/door.site.ron")))
    }

    fn status(&self) -> Status {
        self.desk.node.status().unwrap().unwrap()
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.site).unwrap_or_default()
    }

    #[track_caller]
    fn await_text(&mut self, words: &str) {
        let site = &self.site;
        self.window.wait_until(words, |_| fs::read_to_string(site).is_ok_and(|text| text.contains(words)));
    }

    fn edit_by_hand(&self, old: &str, new: &str) {
        assert!(self.text().contains(old));
        fs::write(&self.site, self.text().replace(old, new)).unwrap();
    }

    fn fill(&mut self, field: &str, text: &str) {
        self.window.click(field);
        self.window.type_over(text);
    }

    fn enter(&mut self, field: &str, text: &str) {
        self.window.click(field);
        self.window.enter(text);
    }

    fn probe(&mut self, port: &Path) {
        self.fill("Port", &port.to_string_lossy());
        self.window.click("Probe");
    }

    /// Presses a dialog's button, and waits until that is saved and read back.
    fn submit(&mut self, button: &str) {
        self.window.click(button);
        self.window.wait_until("the dialog to close", |it| !it.shows("Saving…") && !it.shows("Cancel"));
        self.window.click("Dismiss");
    }
}

fn plug_in_reader(kind: ReaderKind) -> Pty<Reader> {
    Pty::start(Reader::new(Model::of(kind))).unwrap()
}

fn show(reader: &Pty<Reader>, card: &str) {
    reader.with(|reader, now| reader.show(&card.parse().unwrap(), now)).unwrap();
}

/// A card that comes back before it has left is the same showing, so this shows it again after a pause.
#[track_caller]
fn show_until(window: &mut Window, reader: &Pty<Reader>, is_so: impl Fn(&Window) -> bool) {
    let turns = std::cell::Cell::new(0_u32);
    window.wait_until("the card's effect", |window| {
        if turns.replace(turns.get() + 1).is_multiple_of(200) {
            show(reader, CARD);
        }
        is_so(window)
    });
}

fn offer(stick: &Pty<Stick>, kind: DeviceKind) -> Ieee {
    stick.with(|stick, _| stick.offer(kind, Quirks::default())).address.ieee
}

#[test]
fn an_unbound_door_is_paired_bound_and_deployed_and_opens_for_an_enrolled_card_until_that_is_revoked() {
    let (stick, reader) =
        (Pty::start(Stick::new(Make::Znp, false)).unwrap(), plug_in_reader(ReaderKind::Pn532));
    let [lock, contact, plug] =
        [DeviceKind::Lock, DeviceKind::Contact, DeviceKind::Plug].map(|it| offer(&stick, it));
    let mut door = Door::with_site(None);
    door.window.click("Deploy");
    door.window.accept("Set up hardware");
    assert!(!door.site.exists());

    door.probe(stick.path());
    door.window.accept("Use as the coordinator");
    door.window.wait_for("holds no ZigBee network");
    assert!(!stick.with(|stick, _| stick.has_network()));
    door.window.choose("Form a new network…", "Form the network");
    door.window.accept("Let devices join");
    for fits in ["Fits: lock", "Fits: contact", "plug, siren"] {
        door.window.wait_for(fits);
    }
    door.probe(reader.path());
    door.window.wait_for("PN532 reader at");

    door.window.click("Device for lock");
    assert!(door.window.shows(&format!("Relay, unlocked while on: Netwright Emulated plug, {plug}")));
    assert!(!door.window.shows(&format!("contact, {contact}")) && !door.window.shows("PN532 on"));
    door.window.click(&format!("Netwright Emulated lock, {lock}"));
    door.window.choose("Device for contact", &format!("Netwright Emulated contact, {contact}"));
    door.window.choose("Device for entrance", &format!("PN532 on {}", reader.path().display()));
    door.window.wait_for("Every role is bound");

    door.window.click("Show a card now");
    door.window.wait_for("Hold the card to entrance");
    show(&reader, CARD);
    door.window.wait_for("A new tag");
    door.fill("Holder", "Card 1");
    door.submit("Enrol");
    door.window.harness.ctx.set_theme(egui::Theme::Light);
    door.window.picture("hardware");

    assert!(stick.with(|stick, _| stick.is_open_for_joining()));
    door.window.click("Deploy");
    door.window.wait_for("Door is running on the site's devices");
    door.window.wait_for("Deployed");
    assert!(!stick.with(|stick, _| stick.is_open_for_joining()));
    show(&reader, CARD);
    door.window.wait_until("the bolt", |_| stick.with(|it, _| it.state(lock)) == Some(DeviceState::Unlocked));

    let pid = door.status().pid;
    door.window = door.desk.open(Some(&door.desk.path("door.ron")));
    door.window.wait_for("Deployed");
    door.window.press(Modifiers::COMMAND, Key::Num3);
    door.window.accept("Connect");
    door.window.wait_for("held by the node");
    door.window.click("Show a card now");
    door.window.wait_for("Hold the card to entrance");
    show_until(&mut door.window, &reader, |window| window.shows(&format!("{CARD} is in the site")));
    door.window.click("Revoke");
    door.window.wait_for("refuses what is revoked");
    let is_refused =
        |status: Status| status.log.iter().any(|it| it.text.contains(CARD) && it.text.contains("revoked"));
    show_until(&mut door.window, &reader, |_| is_refused(door.desk.node.status().unwrap().unwrap()));
    door.window.wait_for("Deployed");
    assert_eq!(door.status().pid, pid);
    door.window.click(&format!("Tag {CARD}"));
    door.window.click("Reinstate");
    door.window.wait_for("has lifted the revocation");
}

#[test]
fn a_network_is_adopted_and_replaced_only_on_an_explicit_order() {
    let stick = Pty::start(Stick::new(Make::Ezsp(13), true)).unwrap();
    let (network, mut door) = (|| stick.with(|stick, _| stick.network()), Door::with_site(None));
    let old = network();
    door.enter("Coordinator's port", &stick.path().to_string_lossy());
    door.window.accept("Connect");
    door.window.accept("Let devices join");
    stick.with(|stick, _| stick.offer(DeviceKind::Lock, Quirks::default()));
    door.window.wait_for("Fits: lock");
    door.window.accept("Stop joining");
    door.window.wait_for("Let devices join");
    assert!(!stick.with(|stick, _| stick.is_open_for_joining()));
    door.window.harness.remove_cursor();
    door.window.wait_until("rest while connected", |window| !window.harness.ctx.has_requested_repaint());

    door.window.choose("Form a new network…", "Form the network");
    door.window.wait_for("was left as it is");
    assert_eq!(network(), old);
    door.window.choose("Form a new network…", "Destroy the network that it holds");
    door.window.click("Form the network");
    door.window.wait_for("The old network is saved in");
    assert!(network().is_some() && network() != old);

    door.window.accept("Let devices join");
    door.window.wait_for("Devices may join");
    eframe::App::on_exit(door.window.harness.state_mut(), None);
    assert!(!stick.with(|stick, _| stick.is_open_for_joining()));
}

#[test]
fn deploy_offers_emulated_hardware_when_nothing_is_bound_or_plugged_in() {
    for (mut door, words) in
        [(Door::with_site(None), "No hardware is bound"), (Door::with_sample_site(), "is not plugged in")]
    {
        let before = door.text();
        door.window.click("Deploy");
        door.window.wait_for(words);
        assert_eq!(door.desk.node.status().unwrap(), None);
        door.window.click("Use emulated hardware");
        door.window.wait_for("Deployed");
        assert!(door.status().emulated && door.text() == before);
    }
}

#[test]
fn a_real_lock_is_deployed_beside_emulated_devices_and_a_silent_one_only_on_the_designers_word() {
    let mut stick = Stick::with_network();
    let lock = stick.add_lock().ieee;
    stick.set_answering(lock, false).unwrap();
    let stick = Pty::start(stick).unwrap();
    let mut door = Door::with_site(None);
    door.enter("Coordinator's port", &stick.path().to_string_lossy());
    door.window.click("Set lock by hand");
    door.fill("IEEE address", "0x1234");
    door.window.click("Bind");
    assert!(door.window.shows("is not an IEEE address"));
    door.fill("IEEE address", &lock.to_string());
    door.window.click("Bind");
    door.window.wait_for("Roles bound: 1 of 3");
    door.window.click("Add by id…");
    door.fill("Id", CARD);
    door.submit("Enrol");

    door.window.click("Deploy");
    door.window.wait_for("These have no device: entrance, contact");
    door.window.click("Emulate them");
    door.window.wait_for("See that each is paired");
    assert_eq!(door.desk.node.status().unwrap().and_then(|status| status.pid), None);
    door.window.command("Deploy even if");
    door.window.wait_for("lock has not answered yet");
    stick.with(|stick, _| stick.set_answering(lock, true)).unwrap();
    door.window.click("Dismiss");
    door.window.wait_for("lock: reports locked");
    door.window.wait_for("real devices and emulated ones (entrance, contact)");
    let marks = |word| door.window.harness.query_all_by_label(word).count();
    assert_eq!((marks("real"), marks("emulated")), (1, 2));
    door.window.click("a stranger");
    door.window.wait_for("Refused card");
    door.window.click("staff 1");
    door.window.wait_until("the bolt", |_| stick.with(|it, _| it.state(lock)) == Some(DeviceState::Unlocked));
}

#[test]
fn a_uhf_reader_is_bound_only_with_a_region_and_to_one_role() {
    let (desk, reader) = (Desk::new(), plug_in_reader(ReaderKind::R200));
    let path = desk.path("two.ron");
    let design = r#"Design(version: 1, agents: [(name: "A", initial: "S", states: [(name: "S", kind: Idle)],
        devices: [(name: "inner", kind: TagReader), (name: "outer", kind: TagReader)])])"#;
    fs::write(&path, design).unwrap();
    let mut door = Door { window: desk.open(Some(&path)), site: desk.path("two.site.ron"), desk };
    door.window.click("Hardware screen");
    door.window.wait_for("Device for inner");
    door.probe(reader.path());
    door.window.wait_for("R200 reader at");
    door.window
        .choose("Device for inner", &format!("UHF for Korea at 15 dBm on {}", reader.path().display()));
    door.window.wait_for("Roles bound: 1 of 2");
    door.window.click("Device for outer");
    assert!(door.window.shows("No free device"));
    door.window.click("Emulated");
    door.window.wait_for("Real and emulated devices are mixed");
    door.window.click("Set inner by hand");
    door.window.choose("Region", "Us");
    door.window.click("Bind");
    door.await_text("region: Us");
    assert!(matches!(Site::open(&door.site).unwrap().roles[0].device, Device::R200 { power: 15, .. }));
}

#[test]
fn tags_are_imported_changed_revoked_reinstated_and_removed() {
    let mut door = Door::with_sample_site();
    let (csv, before) = (door.desk.path("cards.csv"), door.text());
    let tag = |door: &Door| Site::open(&door.site).unwrap().tags().remove(&"0A00112233".parse().unwrap());
    fs::write(&csv, "Card;Name;Valid until\r\n0A00112233;Card 3;03/04/2099\r\n").unwrap();
    door.window.click("Import a CSV…");
    door.window.enter("cards.csv");
    door.window.choose("Rows without a group join staff", "Import");
    door.window.wait_for("may have the day or the month first");
    assert_eq!(door.text(), before);
    door.window.choose("03/04/2027 means", "3 April");
    door.submit("Import");
    assert!(door.window.shows("0A00112233 · until 2099-04-03 · staff"));

    door.window.click("Groups");
    door.enter("New group", "night shift");
    door.window.wait_for("0 tags");
    door.window.click("Tags");
    door.fill("Find a tag", "card 3");
    assert!(!door.window.shows("Tag 1F00644BB6"));
    door.window.click("Tag 0A00112233");
    door.window.choose("Groups night_shift", "Groups staff");
    door.fill("Last day", "2020-01-31");
    door.submit("Save the tag");
    assert_eq!(tag(&door).unwrap().groups, ["night_shift"]);
    assert!(door.window.shows("expired after 2020-01-31"));
    for (button, is_revoked) in [("Revoke", true), ("Reinstate", false)] {
        door.window.click("Tag 0A00112233");
        door.submit(button);
        assert_eq!(tag(&door).unwrap().tag.revoked, is_revoked);
    }
    door.window.choose("Tag 0A00112233", "Remove…");
    door.submit("Remove the tag");
    assert!(tag(&door).is_none() && door.text().starts_with("// The site of door.ron."));
}

#[test]
fn a_change_on_disk_is_shown_and_never_overwritten() {
    let mut door = Door::with_sample_site();
    assert!(
        door.window.shows("Its port is not there") && door.window.shows("coordinator's port is not there")
    );
    door.window.click("Tag 1F00644BB6");
    door.fill("Holder", "Card 9");
    door.edit_by_hand(r#"holder: "Card 1")"#, r#"holder: "Card 1", revoked: true /* lost */)"#);
    let by_hand = door.text();
    door.window.click("Save the tag");
    door.window.wait_for("has changed on disk");
    door.window.click("Cancel");
    door.window.wait_for("1F00644BB6 · revoked");

    door.window.click("Calendar");
    door.fill("Time zone", "Asia/Tokyo");
    door.edit_by_hand("version: 1,", "version: 1, time_zone: \"UTC\", holidays: [\"2027-05-01\"],");
    door.window.wait_for("Holiday 2");
    door.window.key(Key::Enter);
    assert!(door.window.shows("This has become `UTC` meanwhile") && door.text().contains("UTC"));

    fs::write(&door.site, "Site(version: 1, roles: [").unwrap();
    door.window.wait_for("The site file is left as it is");
    fs::write(&door.site, &by_hand).unwrap();
    door.window.wait_for("Device for lock");
    door.window.choose("Device for lock", "Emulated");
    door.await_text("Emulated");
    assert!(door.text().contains("revoked: true /* lost */") && !door.text().contains("Card 9"));
}

#[test]
fn the_calendar_is_edited_and_what_cannot_be_read_is_not_saved() {
    let mut door = Door::with_site(None);
    door.window.click("Calendar");
    for (field, bad, refusal, good, then) in [
        ("Time zone", "Mars/Olympus", "is not a time zone", "europe/berlin", "Europe/Berlin"),
        ("Holiday 1", "25/12", "is not a date", "2027-12-24..2027-12-26", "2027-12-24..2027-12-26"),
        ("New schedule", " ", "Type a name", "office", "office"),
        ("office hours 1", "Mon 8-18", "is not days and hours", "Mon-Fri 08:00-18:00", "Mon-Fri"),
    ] {
        door.window.wait_for(field);
        let before = door.text();
        door.enter(field, bad);
        assert!(door.window.shows(refusal) && door.text() == before, "{bad}");
        door.enter(field, good);
        door.await_text(then);
    }
    door.window.wait_for("office hours 2");
    door.window.choose("office in doubt", "on");
    door.await_text("in_doubt: On");
    door.window.click("office hours 1");
    door.window.press(Modifiers::COMMAND, Key::A);
    door.window.key(Key::Backspace);
    door.window.key(Key::Enter);
    door.window.wait_for("so it is never on");
    assert!(door.text().contains("in_doubt: On"));
    door.window.click("Remove the schedule office, once it has no hours");
    door.window.wait_until("it to go", |window| !window.shows("office hours"));
    assert_eq!(Site::open(&door.site).unwrap().schedules, []);
}

#[test]
fn every_kind_of_emulated_device_is_worked_from_the_live_view() {
    let desk = Desk::new();
    let kinds = DeviceKind::ALL.into_iter().filter(|kind| *kind != DeviceKind::TagReader);
    let name = |kind| format!("my{kind:?}");
    let declare = |kind: DeviceKind| {
        let safe = kind.commands().first().map(|(_, state)| format!(", safe: {state:?}"));
        let safe = safe.or(kind.dial().map(|_| ", safe: At(0)".to_owned())).unwrap_or_default();
        format!(r#"(name: "{}", kind: {kind:?}{safe})"#, name(kind))
    };
    let (devices, path): (Vec<_>, _) = (kinds.clone().map(declare).collect(), desk.path("all.ron"));
    let design = format!(
        r#"Design(version: 1, agents: [(name: "A", initial: "S", states: [(name: "S", kind: Idle)], devices: [{}],
            transitions: [(from: "S", to: "S", label: "myButton.pressed / log \"a press\"")])])"#,
        devices.join(", ")
    );
    fs::write(&path, design).unwrap();
    let mut window = desk.open(Some(&path));
    window.key(Key::F5);
    window.wait_for("Deployed");
    window.click("myButton.toggle");
    window.wait_for("a press");
    for kind in kinds {
        let role = || desk.node.status().unwrap().unwrap().role(&name(kind)).unwrap().clone();
        for &state in kind.reports().iter().rev().filter(|_| kind != DeviceKind::Contact) {
            window.click(&format!("{}.{state}", name(kind)));
            window.wait_until(state.word(), |_| role().reported.map(DeviceState::plain) == Some(state));
        }
        for &quantity in kind.readings() {
            window.click(&format!("{}.{}", name(kind), quantity.word()));
            window.enter("20");
            let is_near = |(it, amount): &(_, Amount)| *it == quantity && (amount.get() - 20.0).abs() < 0.5;
            window.wait_until(quantity.word(), |_| role().readings.iter().any(is_near));
        }
        window.click(&format!("{}.silent", name(kind)));
        window.wait_until("silence", |_| role().silenced);
    }
}

#[test]
fn a_probe_can_be_stopped_and_a_device_removed_from_the_network() {
    let (silent, stick) = (plug_in_reader(ReaderKind::Em4100), Pty::start(Stick::with_network()).unwrap());
    let plug = stick.with(|stick, _| stick.add(DeviceKind::Plug, Quirks::default())).address.ieee;
    let mut door = Door::with_site(None);
    door.probe(silent.path());
    door.window.accept("Stop probing");
    door.window.wait_until("the probe to end", |it| !it.shows("Stop probing"));
    assert!(!door.window.shows("Nothing answers"));

    door.probe(stick.path());
    door.window.accept("Use as the coordinator");
    door.window.wait_for("plug, siren");
    door.window.choose(&format!("Remove {plug} from the network"), "Remove the device");
    door.window.wait_for("It has left the network");
    assert!(!stick.with(|stick, _| stick.has_joined(plug)));
}

#[test]
fn the_keys_for_the_screens_work_while_a_field_is_being_typed_in_and_its_text_is_kept() {
    let mut door = Door::with_site(None);
    door.fill("Coordinator's port", "/dev/stick");
    door.window.press(Modifiers::COMMAND, Key::Num1);
    door.window.wait_until("the design", |it| !it.shows("Device for lock"));
    door.await_text("/dev/stick");
}

#[test]
fn a_change_to_the_set_up_is_undone_and_redone_but_never_over_a_revocation() {
    let mut door = Door::with_sample_site();
    let before = door.text();
    door.window.choose("Device for lock", "Emulated");
    door.await_text("Emulated");
    door.window.press(Modifiers::COMMAND, Key::Z);
    door.await_text("07:01");
    assert_eq!(door.text(), before);
    door.window.press(Modifiers::COMMAND, Key::Y);
    door.await_text("Emulated");

    door.window.click("Tag 1F00644BB6");
    door.submit("Revoke");
    let revoked = door.text();
    door.window.press(Modifiers::COMMAND, Key::Z);
    door.window.wait_for("Not undone: the site has changed in other ways since");
    assert_eq!(door.text(), revoked);
}
