//! Asking the record why, and exporting it.

use std::fs;

use crate::rig::*;

#[test]
fn the_record_says_which_card_opened_the_door_also_after_an_update_and_a_stop() {
    let rig = Rig::new();
    rig.run("record").ends(2, &["nothing has been deployed"]);
    rig.edit("door.site.ron", &format!("\"{STAFF}\""), &format!("\"{STAFF}\", holder: \"Card 1\""));
    rig.deploy();
    rig.unlock();
    let lines = rig.await_log("told to be unlocked").log;
    let opened = lines.iter().find(|line| line.text == "told to be unlocked").unwrap().unix_millis;
    rig.edit("door.ron", "after 5s", "after 1h");
    rig.edit("door.site.ron", "Card 1", "Card 2");
    rig.run("deploy door.ron").ends(0, &[]);
    rig.run("stop").ends(0, &[]);

    let time = |millis| netwright::record::local(millis).strftime("%FT%T").to_string();
    let why = format!("A tag is shown at entrance: card {STAFF} (Card 1)");
    rig.run(&format!("record --from {} --to {}", time(opened), time(opened + 1000)))
        .ends(0, &[&why, "told to be unlocked"]);
    assert!(!rig.run("record --find 1f00644").ends(0, &[&why]).text.contains("stopped"));
    for id in ["1f:00:64:4b:b6", "1F-00-64", "#1F00644BB6"] {
        assert!(!rig.run(&format!("record --find {id}")).ends(0, &[&why]).text.contains("stopped"));
    }
    assert_eq!(rig.run("record --at 2001-01-01").ends(0, &[]).text, "");
    rig.run("record --at noon").ends(2, &["not a time such as 03:12"]);
    rig.run("record --keep 0").ends(2, &["1..=1024"]);
    rig.run("record --keep 5").ends(0, &["5 MB"]);
    assert_eq!(rig.client.home().archive().cap().unwrap(), 5);

    let pages = fs::read_dir(rig.in_home("record")).unwrap().map(|file| file.unwrap().path());
    pages
        .filter(|path| path.to_str().unwrap().ends_with(".jsonl.gz"))
        .for_each(|page| fs::write(page, "?").unwrap());
    rig.run("record").ends(3, &["node: stopped", "a page is left out"]);
}

#[test]
fn what_people_typed_stays_text_in_the_exported_record() {
    let rig = Rig::new();
    let tags = format!(r#"(id: "{STAFF}", holder: "=1+1, \"Zoë\""), (id: "0500207B32", holder: "007")"#);
    rig.edit("door.site.ron", &format!("(id: \"{STAFF}\")"), &tags);
    rig.edit("door.ron", "name: \"Door\",\n    about", "name: \"@Door\",\n    about");
    rig.deploy();
    rig.unlock();
    rig.present(STRANGER_FRAME);
    rig.await_log("Staff card 0500207B32");
    rig.run("record -o door.ron").ends(2, &["must end in .csv"]);
    rig.run("record --find shown -o door.csv").ends(0, &[]);

    let mut csv = csv::Reader::from_path(rig.path("door.csv")).unwrap();
    let names = csv.headers().unwrap().clone();
    let rows: Vec<_> = csv.records().map(Result::unwrap).collect();
    let column = |name| -> Vec<_> {
        rows.iter().map(|row| &row[names.iter().position(|it| it == name).unwrap()]).collect()
    };
    assert_eq!(column("design"), ["'@Door"; 2]);
    assert_eq!(column("card"), ["#1F00644BB6", "#0500207B32"]);
    assert_eq!(column("holder"), ["'=1+1, \"Zoë\"", "'007"]);
    assert_eq!(column("beliefs")[1], "Decision.asked = 0500207B32");
    assert!(
        column("states")[0].contains("Unlocking") && column("log")[0].contains("lock: told to be unlocked")
    );
}
