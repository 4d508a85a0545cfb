//! Tables of records, the reasoners that work on them, and the care home.

use std::fs;

use egui::Key;
use netwright_model::design::{CellRule, Reasoner};
use netwright_model::site::Site;

use crate::window::{Desk, Window};

const SITE: &str = "studio/samples/care-home.site.ron";

fn care_home(desk: &Desk) -> Window {
    let mut window = desk.open_within(None, Default::default());
    window.harness.set_size([1280.0, 1300.0].into());
    window.settle();
    window.click("Open Care home");
    window.wait_for("Verified");
    window
}

#[test]
fn who_is_where_and_the_shifts_are_shown_in_the_simulator_and_on_the_node() {
    let desk = Desk::new();
    let mut window = care_home(&desk);
    window.key(Key::F6);
    window.wait_for("Reasoning");
    window.click("Reasoning");
    window.wait_for("No shift has begun yet");
    for is_live in [false, true] {
        if is_live {
            window.key(Key::F5);
            window.wait_for("Deployed");
            window.wait_for("No shift has begun yet");
        }
        window.click("begin_shift");
        (!is_live).then(|| window.click("Wait 1s"));
        window.wait_for("Shift of ScheduleUser[6]");
        window.click("Shift of ScheduleUser[6]");
        window.wait_for("ScheduleUser[6]: plans");
        // The choice holds for the live node too.
        (!is_live).then(|| window.click("Show only lounge"));
        window.click("nurses 2");
        window.wait_for("Nurse 2: Lounge");
        assert!(window.shows("60 of 60 residents, 5 of 6 nurses") && window.shows("of 480 min"));
    }
}

#[test]
fn records_are_added_changed_imported_and_removed_and_no_edit_is_lost() {
    let desk = Desk::new();
    let mut window = care_home(&desk);
    let rows = || Site::open(&desk.path(SITE)).unwrap().records("resources").unwrap().rows.clone();
    window.click("Hardware screen");
    window.wait_for("Records");
    window.click("Records");
    window.wait_for("Table resources");
    window.choose("Table resources", "Add a record…");
    for (field, text) in [("id", "8"), ("name", "Scales"), ("units", "2")] {
        window.click(field);
        window.type_over(text);
    }
    window.click("Save the record");
    window.wait_for("there is a record 8 already");
    window.click("id");
    window.type_over("9");
    window.click("Save the record");
    window.wait_for("Record 9");
    assert_eq!(rows()[8], ["9", "Scales", "2"]);

    let by_hand = |old, new| {
        fs::write(desk.path(SITE), fs::read_to_string(desk.path(SITE)).unwrap().replace(old, new)).unwrap()
    };
    window.choose("Record 9", "units");
    window.type_over("3");
    by_hand("\"Scales\", \"2\"", "\"Chair scales\", \"5\"");
    window.click("Save the record");
    window.wait_for("`units` has become `5` meanwhile");
    by_hand("scales\", \"5\"", "scales\", \"2\"");
    window.click("Save the record");
    window.wait_for("1 changed");
    assert_eq!(rows()[8], ["9", "Chair scales", "3"]);

    fs::write(desk.path("studio/samples/more.csv"), "Id;Units\r\n10;4\r\n").unwrap();
    window.click("Import records…");
    window.enter("more.csv");
    window.click("Import");
    window.wait_for("Record 10");
    window.choose("Record 9", "Remove…");
    window.click("Remove the record");
    window.wait_for("1 removed");
    assert_eq!(rows()[8..], [["10", "", "4"]]);
}

#[test]
fn tables_and_their_reasoners_are_edited_in_forms() {
    let desk = Desk::new();
    let mut window = care_home(&desk);
    window.find("table resources");
    window.click("Add column");
    window.fill("Name, column 4", "floor");
    window.choose("Rule, column 4", "Unique");
    let column = &window.design().tables[3].columns[3];
    assert_eq!((&*column.name, column.rule), ("floor", CellRule::Unique));

    window.find("belief rota");
    window.choose("Remove feature 6", "Add feature");
    window.choose("Column, feature 6", "min_time");
    window.fill("Tolerance", "10");
    let Some(Reasoner::Assigner(rota)) = &window.design().agents[3].beliefs[0].reasoner else { panic!() };
    assert_eq!((&*rota.features[5].column, rota.memory.tolerance), ("min_time", 0.1));

    window.find("belief shift");
    window.choose("Table of resources", "None");
    window.wait_for("its tasks need resources");
    window.find("belief where");
    window.click("People resources");
    window.wait_for("need a column `band`");
}
