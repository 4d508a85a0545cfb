//! The care home on a node: its doors, and records that change while no agent restarts.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;

use netwright_model::device::DeviceState::{self, Locked, Unlocked};
use netwright_model::ron_file;
use netwright_model::site::Site;
use netwright_runtime::control::Status;
use netwright_runtime::reasoning::cases::shift::Shift;

use crate::campus::{Campus, site_for};
use crate::rig::*;

const SITE: &str = "care-home.site.ron";
const TAKEN: &str = "has the records now. No agent was restarted.";

fn copied() -> Rig {
    let rig = Rig::new();
    for name in ["care-home.ron", SITE] {
        fs::copy(sample(name), rig.path(name)).unwrap();
    }
    rig
}

fn deployed() -> Rig {
    let rig = copied();
    rig.run("deploy care-home.ron --emulate").ends(0, &["Care home is running"]);
    rig
}

fn locks(status: &Status) -> Vec<Option<DeviceState>> {
    status.roles.iter().filter(|role| role.name.starts_with("lock")).map(|role| role.reported).collect()
}

fn is_steady(status: &Status) -> bool {
    status.agent("Manager").unwrap().state.as_ref().unwrap().contains("Steady")
}

fn cell(rig: &Rig, table: &str, key: &str, column: &str) -> Option<String> {
    let site = Site::open(&rig.path(SITE)).unwrap();
    let records = site.records(table)?;
    Some(records.cell(records.rows.iter().find(|row| row[0] == key)?, column).to_owned())
}

fn import(rig: &Rig, table: &str, csv: impl AsRef<[u8]>) -> Ran {
    fs::write(rig.path("sheet.csv"), csv).unwrap();
    rig.run(&format!("records import care-home.ron {table} sheet.csv"))
}

#[test]
fn a_changed_record_opens_a_door_at_once_and_a_fire_opens_them_all() {
    let rig = deployed();
    let before = rig.await_status(|status| locks(status) == [Some(Locked); 3]);
    rig.run("act east_wing show B100000002").ends(0, &[]);
    rig.await_status(|status| belief(status, "User", "where").unwrap().contains("B100000002: 5"));
    rig.run("act reader[1] show A100000003").ends(0, &[]);
    rig.await_log("Nurse 2 is nearest to Front door");
    assert_eq!(locks(&rig.await_log("Resident 3 is at Front door"))[0], Some(Locked));

    rig.run("records set care-home.ron residents id=4 doors=1,3").ends(0, &["1 changed", TAKEN]);
    rig.await_status(|status| !belief(status, "User", "barred").unwrap().contains("A100000003"));
    rig.run("act reader[1] show A100000004").ends(0, &[]);
    let after = rig.status();
    assert_eq!((after.pid, &after.site_digest), (before.pid, &Site::open(&rig.path(SITE)).unwrap().digest()));
    rig.await_status(|status| {
        status.log.iter().any(|it| it.source == "lock[1]" && it.text == "told to be unlocked")
    });

    rig.run("act smoke report detected").ends(0, &[]);
    rig.await_status(|status| locks(status) == [Some(Unlocked); 3]);
}

#[test]
fn imported_tasks_are_planned_and_cases_outlast_a_kill_and_another_program() {
    let rig = deployed();
    let cases = || {
        rig.client
            .memories(None)
            .unwrap()
            .held
            .iter()
            .any(|(_, it)| it.to_string().ends_with("}],\"cases\":1}"))
    };
    rig.run("send begin_shift").ends(0, &[]);
    let asked = rig.await_status(|status| is_steady(status) && status.questions.len() == 6).questions;
    rig.run(&format!("answer {} done", asked[0].number)).ends(0, &[]);
    rig.await_log("went well with Nurse");

    rig.run("records set care-home.ron nurses handset=7 name=Relief minutes=60 on_duty=yes")
        .ends(0, &["1 added", TAKEN]);
    rig.signal_node("KILL");
    let csv = "TaskId,TaskDescript,MinTime,MaxTime,Nurse\n500,Welcome,10 min,20 min,7\n";
    import(&rig, "tasks", csv).ends(0, &["1 added", TAKEN]);
    let _node = rig.start_node();
    rig.await_status(|status| status.questions.iter().any(|it| it.text.starts_with("Welcome")));
    assert!(cases());

    rig.edit("care-home.ron", "after 5s", "after 6s");
    rig.run("deploy care-home.ron --emulate").ends(0, &["afresh"]);
    rig.run("send end_shift").ends(0, &[]);
    rig.run("send begin_shift").ends(0, &[]);
    poll("the case to be retrieved", || {
        rig.client.log().unwrap().iter().any(|it| it.text.contains("of 1 case up to 100% alike"))
    });

    rig.edit(SITE, "\"Resident 9\"", "\"Resident 99\"");
    rig.run("records remove care-home.ron residents 8")
        .ends(3, &["is not the one that the file had", "Deploy"]);
    assert_eq!(cell(&rig, "residents", "8", "name"), None);
}

/// The shifts, once all six nurses have been asked.
fn planned(rig: &Rig) -> Vec<Shift> {
    rig.await_status(|status| is_steady(status) && status.questions.len() == 6);
    let held = rig.client.memories(None).unwrap().held;
    held.iter().filter_map(|(_, it)| serde_json::from_str(&it.to_string()).ok()).collect()
}

fn tasks_in(shifts: &[Shift]) -> Vec<i64> {
    shifts.iter().flat_map(|it| &it.plan).filter_map(|it| it.task).collect()
}

/// Begins a shift, and gives the task that its first nurse has then done.
fn do_one_task(rig: &Rig) -> i64 {
    rig.run("send begin_shift").ends(0, &[]);
    planned(rig);
    let number = rig.status().questions.iter().map(|it| it.number).min().unwrap();
    rig.run(&format!("answer {number} done")).ends(0, &[]);
    rig.await_log("went well with Nurse");
    planned(rig).into_iter().flat_map(|it| it.past).find_map(|it| it.0.task).unwrap()
}

#[test]
fn a_shift_that_a_fresh_run_cuts_short_is_resumed_or_begun_anew_as_the_supervisor_says() {
    let rig = deployed();
    let task = do_one_task(&rig);
    let began = planned(&rig)[0].began;

    rig.edit("care-home.ron", "after 5s", "after 6s");
    rig.run("deploy care-home.ron --emulate").ends(0, &["afresh"]);
    rig.await_log("The shift was cut short");
    rig.run("send begin_shift").ends(0, &[]);
    assert_eq!(
        rig.status().agent("Manager").unwrap().state.as_deref().map(|it| it.contains("Resting")),
        Some(true)
    );
    rig.run("send resume_shift").ends(0, &[]);
    let shifts = planned(&rig);
    assert_eq!((shifts[0].began, tasks_in(&shifts).len()), (began, 119));
    assert!(!tasks_in(&shifts).contains(&task));

    rig.run("stop").ends(0, &[]);
    rig.run("deploy care-home.ron --emulate").ends(0, &[]);
    // A shift that has been given up is not resumed after all.
    for input in ["end_shift", "resume_shift", "begin_shift"] {
        rig.run(&format!("send {input}")).ends(0, &[]);
    }
    let shifts = planned(&rig);
    assert!(shifts.iter().all(|it| it.past.is_empty()));
    assert_eq!(tasks_in(&shifts).len(), 120);
}

#[test]
fn a_finished_task_that_is_removed_and_added_again_is_planned() {
    let rig = deployed();
    let task = do_one_task(&rig);
    let nurse = 1 + planned(&rig).iter().position(|it| !it.past.is_empty()).unwrap();
    let same =
        ["type", "user"].map(|it| format!("{it}={}", cell(&rig, "tasks", &task.to_string(), it).unwrap()));
    rig.run(&format!("records remove care-home.ron tasks {task}")).ends(0, &[TAKEN]);
    let cells = format!("id={task} {} min_time=1 max_time=1 worker={nurse}", same.join(" "));
    rig.run(&format!("records set care-home.ron tasks {cells}")).ends(0, &[TAKEN]);
    poll("the task to be planned", || tasks_in(&planned(&rig)).contains(&task));
}

#[test]
fn edits_at_the_same_time_all_reach_the_file_and_the_node() {
    let rig = deployed();
    let add = |id| {
        let mut command = rig.command(NETWRIGHT);
        command.args(["records", "set", "care-home.ron", "resources", "units=1", &format!("id={id}")]);
        command.stdout(std::process::Stdio::null()).spawn().unwrap()
    };
    (20..26).map(add).collect::<Vec<_>>().iter_mut().for_each(|edit| assert!(edit.wait().unwrap().success()));
    let site = Site::open(&rig.path(SITE)).unwrap();
    assert_eq!(
        (site.records("resources").unwrap().rows.len(), site.digest()),
        (14, rig.status().site_digest)
    );
}

#[test]
fn a_csv_is_read_as_spreadsheets_save_it() {
    let rig = copied();
    let paper = "TaskId,TaskType,TaskDescript,TaskPriority,TaskObjective,TaskIncidents,UserId,UserNecessities,MinTime,MaxTime,TaskResources\n\
                 36,32,Bath,3,0,0,7,2,10 min,60 min,\"2,4,8\"\n";
    import(&rig, "tasks", paper).ends(0, &["0 added, 0 changed, 1 unchanged", "Deploy the design"]);

    let german = "\u{feff}sep=;\r\nBewohner;;;;\r\n\r\nName;ID;Notes;Doors;Band\r\n\"Resident 1; \"\"room\"\"\n2\";1;x;;A1:00:00:00:01\r\n;;;;\r\n=1+1;61;;2,3\r\n";
    import(&rig, "residents", german).ends(0, &["1 added, 1 changed", "not read: `Notes`"]);
    let resident = |key, column| cell(&rig, "residents", key, column).unwrap();
    assert_eq!(
        ["name", "doors", "position"].map(|it| resident("1", it)),
        ["Resident 1; \"room\"\n2", "", "15, -3"]
    );
    assert_eq!(["name", "doors", "band"].map(|it| resident("61", it)), ["=1+1", "2, 3", ""]);

    import(&rig, "residents", "id,name,doors,band\n2,Renamed\n").ends(0, &["1 changed"]);
    assert_eq!(["name", "doors", "band"].map(|it| resident("2", it)), ["Renamed", "2, 3", "A100000002"]);

    let unicode = "\u{feff}Id\tOn duty\tMinutes (min)\r\n2\tFALSE\t450,0\r\n";
    import(&rig, "nurses", unicode.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .ends(0, &["1 changed"]);
    rig.run("records list care-home.ron nurses").ends(0, &["2        Nurse 2  B100000002  450      no"]);
    assert!(fs::read_to_string(rig.path(SITE)).unwrap().starts_with("// The records of care-home.ron"));
}

#[test]
fn a_bad_file_or_edit_changes_nothing_and_says_why() {
    let rig = copied();
    let many: String = (100..5100).map(|id| format!("{id},x\n")).collect();
    for (table, csv, said) in [
        (
            "tasks",
            "id,priority\n1,2\n2,9\n",
            "line 3: `9` under `priority` is not a whole number from 1 to 5",
        ),
        ("tasks", "id,priority\n1,2\n1,3\n", "line 3: its `id` is on line 2 too"),
        ("tasks", "id,priority\n1,2\n900,3\n", "line 3, record 900: it has no `min_time`"),
        ("tasks", "id,priority\n,2\n", "line 2: it has no `id`"),
        ("tasks", "id,priorty\n1,2\n", "a slip for `priority`"),
        ("tasks", "id,resources\n1,2,4\n", "more cells than there are headings"),
        ("tasks", "id,type\n1,1.2E+11\n", "is not a number"),
        ("tasks", "id,type\n1,\"1,200\"\n", "is not a number"),
        ("tasks", "id;type\n1;1.200\n", "could be two numbers"),
        ("tasks", "id,description\n1,\"Bath\n2,Wash\"\n", "joins the lines below"),
        ("tasks", "id,description\n1,\"Bath\n2,Wash\n", "never closed"),
        ("tasks", "1,2\nid,priority\n2,2\n", "above the headings"),
        ("tasks", "id,TaskId\n1,1\n", "two columns are `id`"),
        ("tasks", "1,2\n", "no row of headings"),
        ("tasks", "id,MinTime (h)\n1,1\n", "the remark in `MinTime (h)` may change its meaning"),
        ("residents", "id,Doors (not allowed)\n1,1\n", "the remark in `Doors (not allowed)`"),
        (
            "tasks",
            "id,min_time\n1,700\n",
            "line 2, record 1: its `min_time`, 700, is more than its `max_time`",
        ),
        ("nurses", "id,band\n1,A100000001\n", "record 1 of `residents` has the `band` A100000001 too"),
        ("places", "id;position\n1;12,5 -3\n", "could be two lists"),
        ("residents", "id,band\n9,A100000001\n", "record 1 has the `band` A100000001 too"),
        ("residents", "id,band\n9,1.23457E+9\n", "a spreadsheet has rewritten"),
        ("residents", &format!("id,name\n{many}"), "at most 5000 rows"),
    ] {
        import(&rig, table, csv).ends(2, &[said]);
    }
    for (edit, said) in [
        ("set care-home.ron nurses handset=9 name=x", "from 1 to 8"),
        ("set care-home.ron nurses handset=1 nam=x", "`nam` is not a column"),
        ("set care-home.ron nurses handset=1 minutes=", "it has no `minutes`"),
        ("set care-home.ron nurse handset=1", "no table `nurse`"),
        ("set care-home.ron tasks id=1 earliest=90 latest=60", "is more than its `latest`"),
        ("set care-home.ron residents id=1 band=B100000001", "record 1 of `nurses` has the `band`"),
        ("remove care-home.ron nurses 1 7", "there is no record 7"),
    ] {
        rig.run(&format!("records {edit}")).ends(2, &[said]);
    }
    assert_eq!(fs::read(rig.path(SITE)).unwrap(), fs::read(sample(SITE)).unwrap());
    rig.edit(SITE, "\"doors\"]", "\"door\"]");
    rig.run("deploy care-home.ron --emulate").ends(2, &["the design has no column `door`"]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn every_node_of_a_split_site_gets_a_changed_record_or_is_named() {
    let design = r#"Design(version: 1, name: "Prices", inputs: ["go"],
        tables: [(name: "prices", columns: [(name: "id", type: "number"), (name: "price", type: "number")])],
        agents: [
            (name: "Till", initial: "On", states: [(name: "On")], transitions: [(from: "On", label: "operator.go / log \"till\", prices[1].price")]),
            (name: "Shelf", initial: "On", states: [(name: "On")], transitions: [(from: "On", label: "operator.go / log \"shelf\", prices[1].price")]),
        ])"#;
    let rig = Rig::new();
    let mut campus = Campus::start(&rig, Path::new(NODE), site_for(["Till", "Shelf"]));
    fs::write(rig.path("shop.ron"), design).unwrap();
    fs::write(rig.path("shop.site.ron"), ron_file::to_text(&campus.site, "").unwrap()).unwrap();
    let set = |price: u32| rig.run(&format!("records set shop.ron prices id=1 price={price}"));
    let all_have = |price: u32| {
        rig.run("send go").ends(0, &[]);
        rig.await_log(&format!("till {price}"));
        rig.await_log(&format!("shelf {price}"));
        let status = rig.await_status(|status| status.nodes.iter().all(|node| node.is_well()));
        assert_eq!(status.site_digest, Site::open(&rig.path("shop.site.ron")).unwrap().digest());
        status.nodes[0].run
    };
    set(1).ends(0, &["Deploy the design"]);
    rig.run("deploy shop.ron").ends(0, &["on the nodes n1 and n2"]);
    let run = all_have(1);
    set(2).ends(0, &[TAKEN]);
    assert_eq!(all_have(2), run);

    campus.nodes.remove("n2");
    set(3).ends(0, &[TAKEN]);
    campus.revive(&rig);
    assert_eq!(all_have(3), run);

    rig.run("records set shop.ron prices id=1 price=4 --node n1").ends(0, &[TAKEN]);
    set(5)
        .ends(3, &["though the others have the new ones", "n2: its table `prices` is not the one", "Deploy"]);
    rig.run("deploy shop.ron").ends(0, &[]);
    assert_eq!(all_have(5), run);
    rig.run("stop").ends(0, &[]);
    set(6).ends(0, &["Deploy the design"]);
}
