//! Readers of each kind at a running door, and tags that are enrolled, revoked or expire there.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_runtime::driver::em4100::Framing;
use netwright_runtime::driver::r200::Dialect;
use netwright_runtime::emulator::{Glitch, Model, Pty, Reader};

use crate::rig::*;

const STRANGER: &str = "0500207B32";
const READERS: [(Model, &str, &str); 4] = [
    (Model::Em4100(Framing::Parallax), "Em4100(baud: 2400, ", "0F0184F07A"),
    (Model::Pn532, "Pn532(", "04112233445566"),
    (Model::R200(Dialect::R200), "R200(region: Europe, ", "30751FEB705C5904E3D50D70"),
    (Model::R200(Dialect::M100), "R200(region: Europe, ", "E2801160"),
];

/// A door whose site has this reader and no tags.
fn door_with(model: Model, binding: &str) -> (Pty<Reader>, Rig) {
    let (reader, rig) = (Pty::start(Reader::new(model)).unwrap(), Rig::new());
    let old = format!("Em4100(port: \"{}\"", rig.reader.path().display());
    rig.edit("door.site.ron", &old, &format!("{binding}port: \"{}\"", reader.path().display()));
    rig.edit("door.site.ron", &format!("(id: \"{STAFF}\")"), "");
    rig.edit("door.ron", "after 5s", "after 1h");
    (reader, rig)
}

/// Returns once it has asked for the card.
fn begin_enrolling(rig: &Rig) -> (Process, impl Read + use<>) {
    let arguments = "tags enrol door.site.ron --group staff --holder Visitor --seconds 60".split(' ');
    let mut child =
        rig.command(NETWRIGHT).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut said, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    said.read_line(&mut line).unwrap();
    assert_eq!(line, "Show a card now.\n");
    (Process(child), said)
}

fn enrol(rig: &Rig, show: impl FnOnce()) -> Ran {
    let ((mut process, mut said), mut text) = (begin_enrolling(rig), String::new());
    show();
    said.read_to_string(&mut text).unwrap();
    Ran { code: process.0.wait().unwrap().code().unwrap(), text }
}

#[test]
fn each_reader_is_probed_enrols_a_tag_and_tells_the_door_of_its_coming_and_going() {
    for (model, binding, id) in READERS {
        let ((reader, rig), tag) = (door_with(model, binding), id.parse().unwrap());
        let hold = || reader.with(|reader, now| reader.hold(&tag, now)).unwrap();
        let probe = format!("probe {} --json", reader.path().display());
        let kind = format!("\"kind\":\"{}\"", model.kind().to_string().to_lowercase());
        let settings = reader.with(|reader, _| reader.radio_settings());
        hold();
        rig.run(&probe).ends(0, &[&kind]);
        assert_eq!(reader.with(|reader, _| reader.radio_settings()), settings);
        reader.with(|reader, _| reader.remove(None));

        enrol(&rig, hold).ends(0, &[id, "1 added"]);
        reader.with(|reader, _| reader.remove(None));
        let arrival = "(from: \"Listening\", to: \"Listening\", label: \"entrance.arrived";
        let departure = "(from: \"Listening\", to: \"Listening\", label: \"entrance.left(card) / log \\\"Gone\\\", card\"),";
        rig.edit("door.ron", arrival, &format!("{departure}{arrival}"));
        rig.deploy();
        rig.run(&probe).ends(0, &[&kind]);
        hold();
        assert_eq!(rig.next_lock_command(), Unlocked);
        reader.with(|reader, _| reader.remove(None));
        rig.await_log(&format!("Gone {id}"));
    }
}

#[test]
fn a_reader_that_does_not_answer_fails_the_deployment() {
    let (reader, rig) = door_with(Model::Pn532, "Pn532(");
    reader.with(|reader, now| reader.suffer(Glitch::Silence, now)).unwrap();
    rig.run("deploy door.ron").ends(2, &["no PN532 answers"]);
}

#[test]
fn an_emulated_reader_is_of_the_sites_kind_and_an_enrolment_takes_only_a_lone_tag() {
    let (reader, rig) = door_with(READERS[2].0, READERS[2].1);
    let hold =
        |reader: &mut Reader, now| ["AAAA", "BBBB"].map(|id| reader.hold(&id.parse().unwrap(), now).unwrap());
    enrol(&rig, || _ = reader.with(hold)).ends(2, &[]);
    rig.run("tags list door.site.ron").ends(0, &["no tags"]);
    rig.run("tags add door.site.ron aa:aa --group staff").ends(0, &[]);
    rig.run("deploy door.ron --emulate").ends(0, &[]);
    rig.run("act entrance show AAAA").ends(0, &[]);
    rig.await_door("Unlocked");
}

#[test]
fn a_card_shown_for_enrolment_opens_nothing_and_works_once_it_is_deployed() {
    let rig = Rig::deployed("1h");
    enrol(&rig, || rig.present(STAFF_FRAME)).ends(2, &[]);
    enrol(&rig, || rig.present(STRANGER_FRAME)).ends(0, &[STRANGER, "Deploy"]);
    let status = rig.await_log(&format!("{STRANGER} is read for enrolment"));
    assert_eq!((belief(&status, "Decision", "asked"), rig.lock_commands()), (Some("missing"), vec![]));
    present_until(&rig, STRANGER_FRAME, &format!("Refused card {STRANGER}"));
    rig.run("deploy door.ron").ends(0, &[]);
    present_until(&rig, STRANGER_FRAME, "told to be unlocked");
    rig.run("tags list door.site.ron").ends(0, &["0500207B32  Visitor  staff\n1F00644BB6           staff"]);
}

/// As a reader that sends once does, so that the card need not have left in between.
fn present_until(rig: &Rig, frame: &[u8], phrase: &str) {
    let frame = [&frame[..frame.len() - 1], b"\r\n\x03"].concat();
    poll(phrase, || {
        rig.reader.send(&frame);
        rig.status().log.iter().any(|line| line.text.contains(phrase))
    });
}

#[test]
fn an_enrolment_that_dies_gives_the_reader_back() {
    let rig = Rig::deployed("1h");
    let first = begin_enrolling(&rig);
    rig.run("tags enrol door.site.ron --group staff").ends(2, &["another card is being enrolled"]);
    drop(first);
    present_until(&rig, STAFF_FRAME, "told to be unlocked");
    rig.run("tags enrol door.site.ron --group staff --seconds 0").ends(3, &["No card"]);
}

#[test]
fn a_revocation_reaches_every_node_without_its_stick_and_outlasts_a_rollback() {
    let mut rig = Rig::deployed("1h");
    rig.edit("door.ron", "after 1h", "after 2h");
    rig.run("deploy door.ron").ends(0, &[]);
    rig.stick.unplug();
    rig.run(&format!("tags revoke door.site.ron {STAFF} --node other"))
        .ends(0, &["The node `default` refuses"]);
    rig.present(STAFF_FRAME);
    rig.await_log("is refused: revoked");
    rig.stick.plug_in();
    rig.run("rollback").ends(0, &[]);
    rig.reader.send(&Framing::Id12.encode([0x1F, 0x00, 0x64, 0x4B, 0xB6]));
    rig.await_status(|status| {
        status.log.iter().filter(|line| line.text.contains("refused: revoked")).count() == 2
    });
    assert!(!rig.lock_commands().contains(&Unlocked));
}

#[test]
fn a_node_that_was_down_for_a_revocation_resumes_with_it() {
    let rig = Rig::deployed("1h");
    rig.signal_node("KILL");
    fs::write(rig.path("tags.csv"), format!("Card;Status\r\n{STAFF};lost\r\n")).unwrap();
    rig.run("tags import door.site.ron tags.csv").ends(0, &["The node `default` refuses"]);
    assert!(rig.status().pid.is_none());
    let _node = rig.start_node();
    present_until(&rig, STAFF_FRAME, "is refused: revoked");
    assert!(rig.lock_commands().iter().all(|command| *command == Locked));
}

/// Shows the staff's card, and says whether the design hears of it.
fn is_heard(rig: &Rig) -> bool {
    let last = rig.status().log.last().unwrap().number;
    let frame = [&STAFF_FRAME[..STAFF_FRAME.len() - 1], b"\r\n\x03"].concat();
    let mut verdict = None;
    poll("the card", || {
        rig.reader.send(&frame);
        verdict = rig
            .status()
            .log
            .into_iter()
            .find(|it| it.number > last && it.text.contains(&format!("card {STAFF}")));
        verdict.is_some()
    });
    !verdict.unwrap().text.contains("is refused: revoked")
}

#[test]
fn no_deployment_lifts_a_revocation_until_the_tag_is_reinstated() {
    let rig = Rig::deployed("1h");
    fs::copy(rig.path("door.site.ron"), rig.path("old.site.ron")).unwrap();
    rig.run(&format!("tags revoke door.site.ron {STAFF}")).ends(0, &[]);
    rig.run("deploy door.ron --site old.site.ron").ends(0, &["stay revoked", STAFF]);
    assert!(!is_heard(&rig));
    rig.run("stop").ends(0, &[]);
    rig.run("deploy door.ron --site old.site.ron").ends(0, &["stay revoked", STAFF]);
    assert!(!is_heard(&rig));

    rig.run(&format!("tags reinstate door.site.ron {STAFF}")).ends(0, &["`default` has lifted", "Deploy"]);
    assert!(!is_heard(&rig) && !rig.lock_commands().contains(&Unlocked));
    rig.run("deploy door.ron").ends(0, &[]);
    present_until(&rig, STAFF_FRAME, "told to be unlocked");
}

#[test]
fn a_revocation_that_was_deployed_is_kept_too_and_can_be_lifted_while_the_node_is_down() {
    let rig = Rig::new();
    let [working, marked] = ["", ", revoked: true"].map(|mark| format!("\"{STAFF}\"{mark}"));
    rig.edit("door.site.ron", &working, &marked);
    rig.deploy();
    rig.edit("door.site.ron", &marked, &working);
    rig.run("deploy door.ron").ends(0, &["stay revoked"]);
    assert!(!is_heard(&rig));
    rig.signal_node("KILL");
    rig.run(&format!("tags reinstate door.site.ron {STAFF}")).ends(0, &["`default` has lifted", "Deploy"]);
    rig.run("deploy door.ron").ends(0, &[]);
    present_until(&rig, STAFF_FRAME, "told to be unlocked");
}

#[test]
fn a_tag_that_the_file_has_dropped_is_revoked_on_the_nodes_and_recorded_with_its_holder() {
    let rig = Rig::new();
    rig.run(&format!("tags add door.site.ron {STAFF} --holder Visitor")).ends(0, &[]);
    rig.deploy();
    rig.edit("door.site.ron", STAFF, STRANGER);
    rig.run(&format!("tags revoke door.site.ron {STAFF}")).ends(0, &["The node `default` refuses"]);
    assert!(!is_heard(&rig));
    rig.run("record --find refused -o door.csv").ends(0, &[]);
    let csv = fs::read_to_string(rig.path("door.csv")).unwrap();
    assert!(csv.contains(&format!("\"A tag is shown\",\"#{STAFF}\",\"Visitor\"")), "{csv}");

    rig.run("deploy door.ron").ends(0, &[]);
    assert!(!is_heard(&rig));
    rig.run("tags revoke door.site.ron AB00000001")
        .ends(3, &["AB00000001 is neither in the site nor on a node"]);
}

#[test]
fn a_list_that_a_rollback_revives_has_no_tag_that_was_dropped_since() {
    let rig = Rig::new();
    rig.run(&format!("tags add door.site.ron {STRANGER} --group staff")).ends(0, &[]);
    rig.deploy();
    for file in ["door.ron", "door.site.ron"] {
        rig.edit(file, "\"staff\"", "\"crew\"");
    }
    rig.edit("door.ron", "in staff", "in crew");
    rig.edit("door.site.ron", STRANGER, "AB00000001");
    rig.deploy();
    rig.run("rollback").ends(0, &["the list `staff`"]);
    present_until(&rig, STRANGER_FRAME, &format!("Refused card {STRANGER}"));
    present_until(&rig, STAFF_FRAME, &format!("Staff card {STAFF}"));
}

/// Makes up the time zone `Test/Zone`, and gives the date that ends there at `midnight`.
fn zone_with_midnight_at(rig: &Rig, midnight: Timestamp) -> jiff::civil::Date {
    let offset = -(midnight.as_second() % 86_400) as i32;
    let counts = [0_u32, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    fs::create_dir_all(rig.path("zones/Test")).unwrap();
    let file = [b"TZif", &[0; 16][..], &counts, &offset.to_be_bytes(), b"\0\0TST\0"].concat();
    fs::write(rig.path("zones/Test/Zone"), file).unwrap();
    TimeZone::fixed(Offset::from_seconds(offset).unwrap()).to_datetime(midnight).date().yesterday().unwrap()
}

#[test]
fn a_tag_stops_working_at_midnight_on_a_running_node() {
    // A busy machine may need longer to get the door open before midnight.
    let passed = [4, 15, 60].into_iter().any(|seconds| {
        let rig = Rig::new();
        let midnight = Timestamp::from_second(Timestamp::now().as_second() + seconds).unwrap();
        let last_day = zone_with_midnight_at(&rig, midnight);
        rig.edit("door.site.ron", "lists:", "time_zone: \"Test/Zone\", lists:");
        rig.run(&format!("tags add door.site.ron {STAFF} --expires {last_day}")).ends(0, &["1 changed"]);
        let deployed =
            rig.command(NETWRIGHT).env("TZDIR", rig.path("zones")).args(["deploy", "door.ron"]).output();
        assert!(deployed.as_ref().unwrap().status.success(), "{deployed:?}");
        let seen = |phrase: &str| rig.status().log.iter().any(|line| line.text.contains(phrase));
        rig.present(STAFF_FRAME);
        poll("the card", || seen(STAFF));
        if Timestamp::now() + SignedDuration::from_secs(1) > midnight {
            return false;
        }
        rig.await_log("told to be unlocked");
        poll("midnight", || Timestamp::now() >= midnight);
        rig.present(STAFF_FRAME);
        let status = rig.await_log(&format!("is refused: expired after {last_day}"));
        status.log.iter().filter(|line| line.text.contains("Staff card")).count() == 1
    });
    assert!(passed);
}

#[test]
fn a_revocation_reaches_the_node_though_the_site_cannot_be_read() {
    let rig = Rig::deployed("1h");
    fs::write(rig.path("door.site.ron"), "Site(version: 1, lists: [").unwrap();
    rig.run("tags revoke door.site.ron AB00000009").ends(2, &["AB00000009 is on no node: check the id"]);
    rig.run(&format!("tags revoke door.site.ron {STAFF}")).ends(
        2,
        &["does not have the revocation", "once it is mended.\nThe node", "refuses what is revoked"],
    );
    present_until(&rig, STAFF_FRAME, "is refused: revoked");
    assert!(!rig.lock_commands().contains(&Unlocked));
}
