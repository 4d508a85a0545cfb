//! `netwright records` where no node answers.

use std::fs;
use std::path::Path;

use crate::{Ran, run, sample};

fn records(verb: &str, design: &Path, rest: &[&str]) -> Ran {
    run("records", Path::new(verb), &[&[design.to_str().unwrap()], rest].concat())
}

#[test]
fn only_an_edit_that_is_taken_makes_a_site_file() {
    let folder = tempfile::tempdir().unwrap();
    let [design, site] = ["care-home.ron", "care-home.site.ron"].map(|it| folder.path().join(it));
    fs::copy(sample("care-home.ron"), &design).unwrap();
    assert_eq!(records("set", &design, &["resources", "id=1", "units=many"]).status, 2);
    assert_eq!(records("import", &design, &["resources", "nowhere.csv"]).status, 2);
    assert!(!site.exists());
    assert_eq!(records("set", &design, &["resources", "id=1", "units=2"]).status, 0);
    assert!(site.exists());
}

#[test]
fn a_cell_that_could_be_misread_or_lost_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [design, site, csv] =
        ["care-home.ron", "care-home.site.ron", "sheet.csv"].map(|it| folder.path().join(it));
    fs::copy(sample("care-home.ron"), &design).unwrap();
    fs::copy(sample("care-home.site.ron"), site).unwrap();
    for (table, sheet, status, said) in [
        ("tasks", "id;min_time\n1;1.000 min", 2, "could be two numbers"),
        ("tasks", "id;type\n1;-1.200", 2, "could be two numbers"),
        ("places", "id;position\n1;1.200 -3", 2, "could be two numbers"),
        ("tasks", "id,,type\n1,5,2", 2, "has no heading"),
        ("tasks", "id,description,type\n1,\"Bath,2", 2, "never closed"),
        ("places", "id;position\n1;0.125 1234.567", 0, "1 changed"),
        ("tasks", "id;type;description\n1;-1.25;Room 1.200", 0, "1 changed"),
    ] {
        fs::write(&csv, sheet).unwrap();
        let ran = records("import", &design, &[table, csv.to_str().unwrap()]);
        let text = ran.stdout + &ran.stderr;
        assert!(ran.status == status && text.contains(said), "{sheet}: {text}");
    }
}

#[cfg(unix)]
#[test]
fn a_node_that_does_not_answer_keeps_no_other_edit_of_the_site_waiting() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["care-home.ron", "care-home.site.ron"] {
        fs::copy(sample(name), folder.path().join(name)).unwrap();
    }
    let node = folder.path().join("nodes/default");
    fs::create_dir_all(&node).unwrap();
    let running = fs::File::create(node.join("lock")).unwrap();
    running.lock().unwrap();
    let socket = std::os::unix::net::UnixListener::bind(node.join("socket")).unwrap();
    let mut edit = std::process::Command::new(env!("CARGO_BIN_EXE_netwright"));
    edit.args(["records", "set", "care-home.ron", "resources", "id=1", "units=7"]);
    let mut edit = edit.current_dir(&folder).env("NETWRIGHT_HOME", folder.path()).spawn().unwrap();
    let _unanswered = socket.accept().unwrap();
    let is_free = fs::File::open(&folder).unwrap().try_lock().is_ok();
    edit.kill().unwrap();
    edit.wait().unwrap();
    assert!(is_free);
}
