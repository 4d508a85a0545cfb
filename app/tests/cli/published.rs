//! Other people's nets against their published answers. `NETWRIGHT_NETS` names a folder with
//! `contest/` and `dialects/`, each holding PNML files and an `answers.tsv`.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::{run, verify};

fn answers(set: &str) -> (PathBuf, Vec<HashMap<String, String>>) {
    let folder = PathBuf::from(std::env::var_os("NETWRIGHT_NETS").unwrap()).join(set);
    let mut table = csv::ReaderBuilder::new().delimiter(b'\t').from_path(folder.join("answers.tsv")).unwrap();
    (folder, table.deserialize().map(Result::unwrap).collect())
}

fn verdict(holds: bool) -> &'static str {
    if holds { "holds" } else { "violated" }
}

#[test]
#[ignore = "needs NETWRIGHT_NETS"]
fn contest_nets_of_up_to_a_million_states_give_their_published_answers() {
    let (folder, mut rows) = answers("contest");
    rows.retain(|row| {
        row["states"] == "+inf" || row["states"].parse().is_ok_and(|states: u64| states <= 1_000_000)
    });
    assert!(rows.len() >= 30);
    for row in rows {
        let (name, is_finite) = (&row["model"], row["states"] != "+inf");
        // No search can show that an infinite net never deadlocks.
        let deadlock = if is_finite || row["deadlock"] == "true" { ",deadlock-free" } else { "" };
        let (_, report) = verify(
            &folder.join(format!("{name}.pnml")),
            &["--check", &format!("state-space,safe,bounded{deadlock}")],
        );
        for count in ["places", "transitions"] {
            assert_eq!(report["net"][count].to_string(), row[count], "{name}: {count}");
        }
        for count in ["states", "edges", "max_tokens_place", "max_tokens_marking"] {
            assert_eq!(report["state_space"][count], row[count].trim_start_matches('+'), "{name}: {count}");
        }
        let expected = [row["one_safe"] == "true", is_finite, row["deadlock"] == "false"];
        for (check, holds) in report["checks"].as_array().unwrap().iter().zip(expected) {
            assert_eq!(check["verdict"], verdict(holds), "{name}: {}", check["id"]);
        }
    }
}

#[test]
#[ignore = "needs NETWRIGHT_NETS"]
fn other_editors_files_give_their_known_counts() {
    let (folder, rows) = answers("dialects");
    assert!(rows.len() >= 10);
    for row in rows {
        let (name, path) = (&row["file"], folder.join(&row["file"]));
        if name.contains("inhibitor") {
            assert!(run("verify", &path, &[]).stderr.contains("inhibitor arcs"));
            continue;
        }
        let (_, report) = verify(&path, &["--memory", "16"]);
        assert_eq!(report["net"]["places"].to_string(), row["places"], "{name}");
        if !row["states"].starts_with('>') {
            assert_eq!(
                [&report["state_space"]["states"], &report["state_space"]["edges"]],
                [&row["states"], &row["edges"]],
                "{name}"
            );
            assert_eq!(report["checks"][2]["verdict"], verdict(row["dead_markings"] == "0"), "{name}");
        }
    }
}
