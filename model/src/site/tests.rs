use super::*;
use crate::design::Design;

const SITE: &str = include_str!("../../../samples/door.site.ron");

const LOCK: &str = "Zigbee(address: \"01:02:03:04:05:06:07:01";
const CONTACT: &str = "Zigbee(address: \"01:02:03:04:05:06:07:02";

fn door() -> Program {
    crate::compile(&Design::parse(include_str!("../../../samples/door.ron")).unwrap().0).unwrap()
}

/// The problems of the sample site after some edits.
fn problems(edits: &[(&str, &str)]) -> Vec<String> {
    let text = edits.iter().fold(SITE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    let (site, door): (Site, _) = (ron_file::parse(&text).unwrap(), door());
    let all = site.locations(&door).err().into_iter().chain(site.lists_for(&door).err());
    all.flatten().map(|problem| problem.to_string()).collect()
}

#[test]
fn the_sample_site_fits_the_sample_door_and_survives_saving() {
    assert_eq!(problems(&[]), [""; 0]);
    let site: Site = ron_file::parse(SITE).unwrap();
    assert_eq!(ron_file::parse::<Site>(&ron_file::to_text(&site, "").unwrap()).unwrap(), site);
}

#[test]
fn all_problems_come_at_once_with_near_names() {
    assert_eq!(
        problems(&[
            ("\"entrance\"", "\"entrence\""),
            ("endpoint: 1", "endpoint: 0"),
            ("\"staff\"", "\"Staff\"")
        ]),
        [
            "the tag reader `entrance` is not in `roles`; is `entrence` a slip for it?",
            "`lock` has the endpoint 0; endpoints run from 1 to 240",
            "the list `staff` is not in `lists` (if it is meant to be empty, give it `tags: []`); is `Staff` a slip for it?",
        ]
    );
}

#[test]
fn each_mistake_is_named_once() {
    for (old, new, phrase) in [
        (
            "Em4100(port: \"/dev/serial/by-id/YOUR-CARD-READER\")",
            "Zigbee(address: \"0x0102030405060709\")",
            "Em4100(",
        ),
        ("coordinator:", "// coordinator:", "no `coordinator`"),
        ("/dev/serial/by-id/YOUR-ZIGBEE-STICK", "ttyUSB0", "not a full path"),
        ("YOUR-CARD-READER", "YOUR-ZIGBEE-STICK", "on the coordinator's port"),
        ("READER\"", "READER\", baud: 0", "baud rate 0"),
        ("endpoint: 1", "endpoint: 0", "endpoint 0"),
        (LOCK, "Relay(on: On, address: \"01:02:03:04:05:06:07:01", "never on"),
        (CONTACT, "Relay(on: Open, address: \"01:02:03:04:05:06:07:02", "must be written Zigbee("),
        ("lists: [", "lists: [(name: \"staff\", tags: []),", "`staff` is given more than once"),
        ("1F00644BB6", "00644BB6", "no reader can read 00644BB6"),
    ] {
        let found = problems(&[(old, new)]);
        assert!(found.len() == 1 && found[0].contains(phrase), "{found:?}");
    }
}

#[test]
fn an_invented_site_has_a_readable_tag_in_each_list() {
    let door = door();
    assert_eq!(Site::invented_for(&door).lists_for(&door).unwrap()[0].tags.len(), 1);
}

#[test]
fn an_endpoint_may_fill_several_roles_but_not_one_twice_and_obeys_only_one() {
    let problems = |kinds: [&str; 2]| {
        let devices = format!(r#"(name: "a", kind: {}), (name: "b", kind: {})"#, kinds[0], kinds[1]);
        let design = format!(
            r#"Design(version: 1, agents: [(name: "A", devices: [{devices}], initial: "S", states: [(name: "S")])])"#
        );
        let device = Device::Zigbee { address: Ieee(1), endpoint: 1 };
        let roles = ["a", "b"].map(|name| Binding { name: name.to_owned(), device: device.clone() }).into();
        let site = Site { coordinator: Some("/stick".into()), roles, ..Site::default() };
        site.locations(&crate::compile(&Design::parse(&design).unwrap().0).unwrap()).err()
    };
    let shared = Some(vec![SiteProblem::SharedDevice("a".to_owned(), "b".to_owned())]);
    assert_eq!([["Temperature", "Battery"], ["Plug", "Sensor"]].map(problems), [None, None]);
    assert_eq!([["Smoke", "Smoke"], ["Light", "Dimmer"]].map(problems), [shared.clone(), shared]);
}

#[test]
fn tags_must_suit_the_sites_readers_unless_they_are_revoked() {
    let (nfc, uhf) = (("Em4100(", "Pn532("), ("Em4100(", "R200(region: Us, power: 27, "));
    let tags = [("1F00644BB6", "04112233"), ("0500207B32\"", "0500207B32\", revoked: true")];
    assert_eq!(problems(&[nfc, tags[0], tags[1]]), [""; 0]);
    assert_eq!(
        problems(&[nfc, tags[0]]),
        [
            "in the list `staff`, no reader can read 0500207B32: a PN532 id has 8, 14 or 20 hex digits, not all zero"
        ]
    );
    assert_eq!(
        problems(&[uhf, tags[0], tags[1]]),
        ["`entrance` has the power 27; UHF readers take 5 to 26 dBm"]
    );
    let no_region = ron_file::parse::<Site>(&SITE.replace("Em4100(", "R200("));
    assert!(no_region.unwrap_err().to_string().contains("region"));
}

#[test]
fn a_pasted_no_break_space_is_named() {
    let error = ron_file::parse::<Site>(&SITE.replace("name: ", "name:\u{A0}")).unwrap_err();
    assert!(error.to_string().ends_with("invisible character U+00A0"), "{error}");
}
