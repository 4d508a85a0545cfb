//! The record: what it holds, what it survives, and its cap.

use std::fs;

use netwright_runtime::record::{Page, RecordError};

use crate::wiring::{STAFF, Wiring};

impl Wiring {
    pub fn pages(&self) -> Vec<Page> {
        let mut record = self.client.record().unwrap().unwrap();
        (0..=record.last()).map(|page| record.read(page).unwrap().0).collect()
    }

    pub fn recorded_cards(&self) -> Vec<String> {
        let entries = self.pages().into_iter().flat_map(|page| page.entries);
        entries.filter_map(|entry| Some(entry.card?.id.to_string())).collect()
    }
}

#[test]
fn the_record_outlasts_kills_updates_and_the_store_and_each_page_replays_on_its_own_design() {
    let (rig, node) = Wiring::deployed("1h");
    rig.unlock();
    drop(node);
    assert_eq!(rig.recorded_cards(), [STAFF]);
    let node = rig.start_node();
    rig.client.deploy(rig.door("2h")).unwrap();
    rig.show_strangers(0..1);
    rig.client.deploy(rig.door("3h")).unwrap();
    drop(node);
    fs::remove_file(rig.in_home("state.redb")).unwrap();
    let _node = rig.start_node();
    rig.client.deploy(rig.door("4h")).unwrap();

    assert_eq!(rig.recorded_cards(), [STAFF, "AB00000000"]);
    let mut record = rig.client.record().unwrap().unwrap();
    for (at, time) in ["1h", "2h", "4h"].into_iter().enumerate() {
        let ((page, design), door) = (record.read(at).unwrap(), rig.door(time));
        assert_eq!((&design.program, &design.drawing), (&door.program, &door.drawing));
        assert_eq!(page.head.marking, door.program.net.initial_marking());
        assert_eq!(record.page_at(page.entries[0].unix_millis), at);
    }
}

#[test]
fn the_record_drops_its_oldest_pages_to_stay_within_its_cap() {
    let (rig, _node) = Wiring::deployed("1h");
    let (archive, folder) = (rig.client.home().archive(), rig.in_home("record"));
    archive.set_cap(1).unwrap();
    // Most of the cap is taken already, so that few cards fill it.
    fs::write(folder.join("00000000-0-0.jsonl.gz"), vec![0; 980_000]).unwrap();
    assert!(matches!(rig.client.record().unwrap().unwrap().read(0), Err(RecordError::File { .. })));
    rig.show_strangers(0..4000);

    let (pages, net) = (rig.pages(), &rig.door("1h").program.net);
    assert!(pages.len() > 2 && pages[0].head.number == 1, "{} pages", pages.len());
    for pair in pages.windows(2) {
        assert_eq!(pair[0].replay(net).unwrap(), pair[1].head.marking);
    }
    assert!(rig.recorded_cards().into_iter().eq((0..4000).map(|number| format!("AB{number:08X}"))));
}

#[test]
fn a_page_that_is_no_path_of_the_net_does_not_replay() {
    let (rig, _node) = Wiring::deployed("1h");
    rig.unlock();
    let (mut page, net) = (rig.pages().remove(0), &rig.door("1h").program.net);
    assert_eq!(page.replay(net), Some(rig.status().marking));
    page.entries.retain(|entry| entry.card.is_none());
    assert_eq!(page.replay(net), None);
}
