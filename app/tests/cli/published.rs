//! Other people's nets against their published answers. `NETWRIGHT_NETS` names a folder with
//! `contest/` and `dialects/`, each holding PNML files and an `answers.tsv`, and `contest/formulas/`
//! with a folder of formula files for some of the nets and an `answers.tsv`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{run, verify};

type Row = HashMap<String, String>;

fn answers(set: &str) -> (PathBuf, Vec<Row>) {
    let folder = PathBuf::from(std::env::var_os("NETWRIGHT_NETS").unwrap()).join(set);
    let mut table = csv::ReaderBuilder::new().delimiter(b'\t').from_path(folder.join("answers.tsv")).unwrap();
    (folder, table.deserialize().map(Result::unwrap).collect())
}

fn verdict(holds: bool) -> &'static str {
    if holds { "holds" } else { "violated" }
}

const COMPLETE: [&str; 3] = ["auto", "explicit", "symbolic"];
const PARTIAL: [&str; 4] = ["structural", "stubborn", "reduced", "random"];

/// Gives how many verdicts there were. `unknown` passes only where the run is not `complete`.
fn compare(folder: &Path, row: &Row, options: &[&str], complete: bool) -> usize {
    let (name, is_finite) = (&row["model"], row["states"] != "+inf");
    let is = |column: &str, word: &str| (row[column] != "?").then(|| row[column] == word);
    let expected = [
        is("one_safe", "true"),
        Some(is_finite),
        is("deadlock", "false"),
        is("quasi_live", "true"),
        is("live", "true"),
    ];
    let checks = ["--check", "state-space,safe,bounded,deadlock-free,no-dead-transitions,live"];
    let (_, report) = verify(&folder.join(format!("{name}.pnml")), &[&checks, options].concat());
    for count in ["places", "transitions"] {
        assert_eq!(report["net"][count].to_string(), row[count], "{name}: {count}");
    }
    if complete || !report["state_space"].is_null() {
        for count in ["states", "edges", "max_tokens_place", "max_tokens_marking"] {
            assert_eq!(
                report["state_space"][count],
                row[count].trim_start_matches('+'),
                "{name} {options:?}: {count}"
            );
        }
    }
    let checks = report["checks"].as_array().unwrap().iter().zip(expected);
    let decided = checks.filter(|(check, _)| complete || check["verdict"] != "unknown");
    let judge = |(check, holds): &(&Value, Option<bool>)| {
        assert!(holds.is_none_or(|it| check["verdict"] == verdict(it)), "{name} {options:?}: {check}");
    };
    decided.inspect(judge).count()
}

fn is_small(row: &Row) -> bool {
    row["states"].parse().is_ok_and(|states: u64| states <= 100_000)
}

#[test]
#[ignore = "needs NETWRIGHT_NETS"]
fn small_contest_nets_give_their_published_answers_with_every_engine() {
    let (folder, mut rows) = answers("contest");
    rows.retain(is_small);
    assert!(rows.len() >= 25);
    for engine in COMPLETE {
        rows.iter().for_each(|row| _ = compare(&folder, row, &["--engine", engine], true));
    }
    for engine in PARTIAL {
        let decided =
            rows.iter().map(|row| compare(&folder, row, &["--engine", engine, "--timeout", "0.3"], false));
        assert!(decided.sum::<usize>() >= rows.len(), "{engine}");
    }
}

/// `NETWRIGHT_PATIENCE` gives each net that many seconds, with each engine.
#[test]
#[ignore = "needs NETWRIGHT_NETS"]
fn large_contest_nets_give_no_wrong_answer() {
    let (folder, mut rows) = answers("contest");
    rows.retain(|row| !is_small(row));
    let patience = std::env::var("NETWRIGHT_PATIENCE").ok();
    let engines = if patience.is_some() { [&COMPLETE[..], &PARTIAL].concat() } else { vec!["auto"] };
    for engine in engines {
        let options = ["--engine", engine, "--timeout", patience.as_deref().unwrap_or("1")];
        let decided: usize = rows.iter().map(|row| compare(&folder, row, &options, false)).sum();
        assert!(decided >= rows.len() / 2, "{engine}");
    }
}

#[test]
#[ignore = "needs NETWRIGHT_NETS"]
fn contest_formulas_give_their_published_answers_with_every_engine() {
    let (folder, rows) = answers("contest/formulas");
    assert!(rows.len() >= 1000);
    for engine in [&COMPLETE[..], &PARTIAL].concat() {
        let (complete, mut decided) = (COMPLETE.contains(&engine), 0);
        for file in
            rows.chunk_by(|one, other| ["model", "examination"].iter().all(|it| one[*it] == other[*it]))
        {
            let (model, examination) = (&file[0]["model"], &file[0]["examination"]);
            let formulas = folder.join(format!("{model}/{examination}.xml"));
            let options = [
                "--formulas",
                formulas.to_str().unwrap(),
                "--engine",
                engine,
                "--timeout",
                if complete { "600" } else { "0.3" },
            ];
            let (_, report) = verify(&folder.join(format!("../{model}.pnml")), &options);
            for row in file.iter().filter(|row| row["answer"] != "?") {
                let check = report["checks"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(|it| it["id"] == *row["formula_id"])
                    .unwrap();
                if complete || check["verdict"] != "unknown" {
                    let is_right = row["answer"]
                        .parse()
                        .map_or(check["value"] == *row["answer"], |it| check["verdict"] == verdict(it));
                    assert!(is_right, "{engine}: {check}");
                    decided += 1;
                }
            }
        }
        assert!(decided >= 50, "{engine}");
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
        let (_, report) =
            verify(&path, &["--memory", "16", "--check", "state-space,safe,bounded,deadlock-free"]);
        let net = netwright_model::pnml::open(&path).unwrap();
        let arcs = net.transitions.iter().map(|it| it.inputs.len() + it.outputs.len()).sum();
        let tokens = net.places.iter().map(|it| it.initial as usize).sum();
        let counts = [net.places.len(), net.transitions.len(), arcs, tokens].map(|it| it.to_string());
        assert_eq!(
            counts,
            ["places", "transitions", "arcs", "initial_tokens"].map(|it| row[it].clone()),
            "{name}"
        );
        let has_time =
            String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains("<value>true</value>");
        assert!(!has_time || report["untimed"] == true, "{name}");
        assert!(name.starts_with("pipe") || report["untimed"].is_null(), "{name}");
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
