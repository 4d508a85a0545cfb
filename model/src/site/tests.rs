use super::*;
use crate::design::Design;

const SITE: &str = include_str!("../../../samples/door.site.ron");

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
        problems(&[("\"entrance\"", "\"entrence\""), ("07:02", "07:01"), ("\"staff\"", "\"Staff\"")]),
        [
            "the tag reader `entrance` is not in `roles`; is `entrence` a slip for it?",
            "`lock` and `contact` are bound to the same device",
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
