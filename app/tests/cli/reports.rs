//! What each format of the report says.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use netwright::analysis::Subject;
use netwright::report::{FORMATS, Report};
use netwright_verifier::Limits;
use serde_json::{Value, json};

use crate::outputs::{bytes, written};
use crate::{altered, run, sample, verify};

#[track_caller]
pub fn in_order(text: &str, parts: &[&str]) {
    parts
        .iter()
        .fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part} in {rest}")).1);
}

/// The door with one change, beside its site and its scenarios.
fn door(folder: &tempfile::TempDir, old: &str, new: &str) -> PathBuf {
    fs::create_dir(folder.path().join("door.scenarios")).unwrap();
    for name in ["door.site.ron", "door.scenarios/staff-card.ron", "door.scenarios/stranger.ron"] {
        fs::copy(sample(name), folder.path().join(name)).unwrap();
    }
    altered(folder, "door.ron", old, new)
}

fn rendered(report: &Report, ending: &str) -> Vec<u8> {
    FORMATS.iter().find(|(it, _)| *it == ending).unwrap().1(report).unwrap().bytes
}

#[test]
fn a_passing_design_has_every_section_in_order() {
    let (status, text) = written("report", &sample("door.ron"), "md");
    let digest = verify(&sample("door.ron"), &[]).1["digest"].as_str().unwrap().to_owned();
    assert_eq!(status, 0);
    in_order(
        &text,
        &[
            "# Door: Verification report",
            "**✓ All ",
            " checks hold. All ",
            " scenarios pass.**",
            &digest,
            "The node never settles at a point where contact is open and (Door is in Locked or Door is in Retrying).",
            "## 1. The design",
            "The states of Door.",
            "as a protocol",
            "## 2. The net",
            "The folded net of Decision.",
            "| Transition | IN | OUT | W |",
            "Decision is always in exactly one of Waiting or Asking.",
            "Door.tries always has exactly one value: 0, 1 or 2, between steps and short of a fault.",
            "| Place | M0 | σW | M = M0 + σW |",
            "## 6. How each verdict was reached",
            "Method: explicit",
            "| ✓ passed | held-open |",
            "| Decision | 2 of 2 | 3 of 3 |",
            "- state Retrying of Door",
            "## 8. What the proof assumes",
            "| Open choices |",
            "| Untimed timers |",
            "| Commanded state |",
            "| Fairness |",
        ],
    );
}

#[test]
fn a_violation_is_a_numbered_story_with_a_chart_in_a_page_that_stands_alone() {
    let (status, page) = written("report", &sample("faulty/never-stuck.ron"), "html");
    assert_eq!(status, 1);
    in_order(
        &page,
        &[
            "1 of 6 checks is violated",
            "<h3>never-stuck is violated</h3>",
            "timer race: real durations may rule this out",
            "<li value=\"4\"><strong>Database takes question",
            "<title>The run that breaks never-stuck",
            ">question</text>",
        ],
    );
    assert!(["src=", "url(", "@import", "<script"].iter().all(|it| !page.contains(it)));
    for link in page.split("href=\"").skip(1) {
        let target = link.strip_prefix('#').unwrap().split('"').next().unwrap();
        assert!(page.contains(&format!("id=\"{target}\"")), "{target}");
    }
}

#[test]
fn a_small_net_has_its_matrices_in_full_and_the_papers_state_equation() {
    let (_, text) = written("report", &sample("nets/smart-house-2.pnml"), "md");
    in_order(
        &text,
        &[
            "P4 can hold 2 tokens.",
            "1. **T1**",
            "2. **T2**",
            "### IN",
            "### OUT",
            "### W = OUT − IN",
            "σ = T1 +\u{a0}T2",
            "| P4 | 0 | +2 | 2 |",
        ],
    );
}

#[test]
fn a_failing_scenario_shows_in_every_format_and_covers_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let design = door(&folder, "\"after 5s / lock.lock", "\"after 9s / lock.lock");
    fs::write(folder.path().join("door.scenarios/typo.ron"), "Scenario(version: 1, steps: [Shoe])").unwrap();
    let (status, text) = written("report", &design, "json");
    let report: Value = serde_json::from_str(&text).unwrap();
    let results: Vec<_> = report["scenarios"].as_array().unwrap().iter().map(|it| &it["result"]).collect();
    assert_eq!(
        (status, &report["verdict"], json!(results)),
        (1, &json!("violated"), json!(["failed", "passed", "not run"]))
    );
    assert!(
        report["scenarios"][2]["problem"].as_str().unwrap().starts_with("door.scenarios/typo.ron: line 1")
    );
    let missed = report["coverage"]["missed"].as_array().unwrap();
    assert!(
        missed.contains(&json!("state Unlocked of Door"))
            && !missed.contains(&json!("state Asking of Decision"))
    );
    assert_eq!(report["checks"], verify(&design, &[]).1["checks"]);
    in_order(
        &written("report", &design, "xml").1,
        &[
            r#"name="Door" tests="#,
            r#"failures="0" errors="0""#,
            r#"name="Door scenarios" tests="3" failures="1" errors="1""#,
            r#"name="staff-card"><failure message="Step "#,
        ],
    );
    in_order(
        &written("report", &design, "md").1,
        &["**✗ All ", " checks hold. 1 of 3 scenarios fails.", "| ✗ failed | staff-card |"],
    );
}

#[test]
fn a_scenario_covers_nothing_that_comes_after_its_last_expectation() {
    let folder = tempfile::tempdir().unwrap();
    let design = door(&folder, "", "");
    let steps =
        r#"Scenario(version: 1, steps: [Show("entrance", "1F00644BB6"), Within("1h", "Door.Unlocked")])"#;
    fs::write(folder.path().join("door.scenarios/staff-card.ron"), steps).unwrap();
    let text = written("report", &design, "json").1;
    assert!(
        text.contains("transition Unlocked → Locked of Door") && !text.contains("state Unlocked of Door"),
        "{text}"
    );
}

#[test]
fn junit_has_failures_and_warnings_and_the_pdf_is_vector_text() {
    let design = sample("faulty/never-stuck.ron");
    in_order(
        &written("report", &design, "xml").1,
        &[
            r#"tests="6" failures="1" errors="0""#,
            r#"name="never-stuck"><failure message="Decision can be left"#,
            "<system-out>Warning: ",
        ],
    );
    let pdf = written("report", &design, "pdf").1.replace(' ', "");
    assert!(
        pdf.starts_with("%PDF")
            && pdf.contains("/ToUnicode")
            && pdf.contains("/Outlines")
            && !pdf.contains("/Subtype/Image")
    );
}

#[test]
fn a_site_that_was_asked_for_and_cannot_be_read_is_bad_input() {
    let (ran, bytes) = bytes("report", &sample("door.ron"), "json", &["--site", "nowhere.ron"]);
    assert!(ran.status == 2 && ran.stderr.contains("nowhere.ron") && bytes.is_empty(), "{}", ran.stderr);
}

#[test]
fn a_report_on_some_checks_names_the_others() {
    let (_, text) = bytes("report", &sample("faulty/never-stuck.ron"), "md", &["--check", "safe"]);
    in_order(
        &String::from_utf8(text).unwrap(),
        &["The check holds.", "says nothing about never-stuck, in-range"],
    );
}

fn reported(file: &Path, ending: &str, options: &[&str]) -> (i32, String) {
    let (ran, bytes) = bytes("report", file, ending, options);
    (ran.status, String::from_utf8(bytes).unwrap())
}

#[test]
fn no_format_says_that_all_holds_when_checks_were_left_out() {
    let design = sample("faulty/never-stuck.ron");
    for (options, left_out) in [(&["--check", "safe"][..], 5), (&["--invariants"], 6)] {
        let report: Value = serde_json::from_str(&reported(&design, "json", options).1).unwrap();
        assert_eq!(report["verdict"], "partial");
        assert_eq!(report["checks_left_out"].as_array().unwrap().len(), left_out);
        let count = format!(r#"skipped="{left_out}""#);
        in_order(&reported(&design, "xml", options).1, &[&count, r#"name="never-stuck"><skipped"#]);
        assert!(!reported(&design, "md", options).1.contains("**✓"));
    }
}

#[test]
fn a_count_or_invariants_that_were_asked_for_and_not_found_are_undecided_in_every_format() {
    let design = sample("door.ron");
    for (asked, id) in [("--check=state-space", "state-space"), ("--invariants", "place-invariants")] {
        let options = [asked, "--timeout", "1e-9"];
        let (status, text) = reported(&design, "json", &options);
        let report: Value = serde_json::from_str(&text).unwrap();
        assert_eq!((status, &report["verdict"]), (3, &json!("unknown")));
        assert!(report["unfinished"][id].as_str().unwrap().contains("time limit"));
        assert!(reported(&design, "xml", &options).1.contains(&format!(r#"name="{id}"><error"#)));
        assert!(reported(&design, "md", &options).1.contains(&format!("{id} is undecided")));
    }
}

#[test]
fn the_checks_left_out_and_the_assumptions_are_listed_whole() {
    let text = reported(&sample("door.ron"), "md", &["--check", "state-space"]).1;
    let mut lists = text.lines().filter(|it| it.contains("says nothing about") || it.contains("Here: "));
    assert!(lists.clone().count() > 1 && lists.all(|it| !it.contains(" more.")), "{text}");
}

/// A design with its site and one scenario.
fn with_scenario(folder: &tempfile::TempDir, design: &str, site: &str, steps: &str) -> PathBuf {
    fs::create_dir_all(folder.path().join("it.scenarios")).unwrap();
    let scenario = format!("Scenario(version: 1, steps: [{steps}])");
    for (name, text) in [("it.ron", design), ("it.site.ron", site), ("it.scenarios/only.ron", &scenario)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder.path().join("it.ron")
}

#[test]
fn a_failed_scenario_puts_no_site_data_in_a_report() {
    let design = r#"Design(version: 1, inputs: ["go"], people: ["porter"],
        tables: [(name: "guests", columns: [(name: "id", type: "number"), (name: "name", type: "text", rule: Unique)])],
        agents: [(name: "Desk", initial: "On", states: [(name: "On")],
            transitions: [(from: "On", label: "operator.go / tell porter guests[1].name")])])"#;
    let site = r#"Site(version: 1, tables: [(name: "guests", columns: ["id", "name"], rows: [["1", "Ada Quill"]])])"#;
    let folder = tempfile::tempdir().unwrap();
    for steps in [r#"Send("go"), Told("porter", [])"#, r#"Put("guests", {"id": "2", "name": "Ada Quill"})"#] {
        let design = with_scenario(&folder, design, site, steps);
        assert!(run("simulate", &design, &[]).stdout.contains("Ada Quill"));
        for ending in ["json", "xml", "md", "html"] {
            let (status, text) = written("report", &design, ending);
            assert!(status == 1 && text.contains("simulate” says more") && !text.contains("Quill"), "{text}");
        }
    }
}

#[test]
fn a_report_runs_scenarios_on_one_node_as_simulate_does() {
    let design = r#"Design(version: 1, inputs: ["go"], messages: [(name: "ping")], links: [(from: "A", to: "B")],
        agents: [
            (name: "A", initial: "On", states: [(name: "On")],
                transitions: [(from: "On", label: "operator.go / send ping to B")]),
            (name: "B", initial: "On", states: [(name: "On")], transitions: [(from: "On", label: "ping")]),
        ])"#;
    let site = r#"Site(version: 1, broker: (host: "localhost", plain: true),
        nodes: [(name: "a", agents: ["A"]), (name: "b", agents: ["B"])])"#;
    let folder = tempfile::tempdir().unwrap();
    let design = with_scenario(
        &folder,
        design,
        site,
        r#"Send("go"), Take("A takes go"), Take("B takes ping from A"), Expect("A.On")"#,
    );
    let simulated = run("simulate", &design, &[]);
    assert_eq!(simulated.status, 0, "{}{}", simulated.stdout, simulated.stderr);
    let report: Value = serde_json::from_str(&written("report", &design, "json").1).unwrap();
    assert_eq!(report["scenarios"][0]["result"], "passed", "{}", report["scenarios"]);
}

#[test]
fn a_designers_words_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let words = r"<img src=x> & [a](http://b) | *c*\n# d \u{1b}";
    let fields = format!(r#"name: "{words}", about: "{words}", notes: {{"agent Decision": "{words}"}},"#);
    let design = altered(&folder, "faulty/never-stuck.ron", r#"name: "The lost question","#, &fields);
    for (ending, escaped, count) in [
        ("html", "&lt;img src=x&gt; &amp; ", 5),
        ("md", r"\<img src=x\> \& \[a\](http\://b) \| \*c\* \# d", 3),
        ("xml", "&lt;img src=x&gt; &amp; [a](http://b) | *c* # d  \"", 7),
    ] {
        let text = written("report", &design, ending).1;
        assert!(
            text.matches(escaped).count() == count && !text.contains("<img src=x>") && !text.contains('\x1b'),
            "{text}"
        );
    }
    let report: Value = serde_json::from_str(&written("report", &design, "json").1).unwrap();
    assert_eq!(report["name"], "<img src=x> & [a](http://b) | *c*\n# d \x1b");
}

#[test]
fn accents_greek_and_cyrillic_show_everywhere_and_other_scripts_are_never_lost_unseen() {
    let folder = tempfile::tempdir().unwrap();
    let named = |name: &str| {
        let path = folder.path().join("named.ron");
        let text = fs::read_to_string(sample("faulty/never-stuck.ron")).unwrap();
        fs::write(&path, text.replace("Database", name).replace("The lost question", "Cafe\u{301}")).unwrap();
        path
    };
    let (name, design) = ("ŁódźViệtΠύληЇжак", named("ŁódźViệtΠύληЇжак"));
    for (command, endings) in
        [("report", &["html", "md", "json", "xml"][..]), ("export", &["svg", "dot", "pnml", "csv"])]
    {
        endings
            .iter()
            .for_each(|ending| assert!(written(command, &design, ending).1.contains(name), "{ending}"));
    }
    let warnings = |design: &Path| {
        [bytes("report", design, "pdf", &[]), bytes("export", design, "png", &["--diagram", "agents"])]
            .map(|it| it.0.stderr)
    };
    assert_eq!(warnings(&design), ["", ""]);
    assert!(warnings(&named("数据")).iter().all(|it| it.contains("fonts lack U+636E and U+6570")));
}

#[test]
fn a_timed_net_is_said_to_be_checked_untimed() {
    let folder = tempfile::tempdir().unwrap();
    let net = folder.path().join("timed.pnml");
    fs::write(&net, "<pnml><net><transition id='slow'><delay/></transition></net></pnml>").unwrap();
    assert_eq!(verify(&net, &[]).1["untimed"], true);
    assert!(verify(&sample("nets/smart-house-1.pnml"), &[]).1["untimed"].is_null());
    let texts = ["html", "md", "xml"].map(|ending| written("report", &net, ending).1);
    assert!(
        texts
            .iter()
            .chain([&run("verify", &net, &[]).stdout])
            .all(|it| it.contains("checked as its untimed net"))
    );
}

#[test]
fn a_net_of_two_thousand_places_makes_a_short_report_that_says_what_it_leaves_out() {
    let folder = tempfile::tempdir().unwrap();
    let link = |at: usize| {
        let token = if at == 0 { "<initialMarking>1</initialMarking>" } else { "" };
        let next = (at + 1).min(1999);
        format!(
            "<place id='p{at}'>{token}</place><transition id='t{at}'/><arc source='p{at}' target='t{at}'/><arc source='t{at}' target='p{next}'/>"
        )
    };
    let path = folder.path().join("chain.pnml");
    fs::write(&path, format!("<pnml><net>{}</net></pnml>", (0..2000).map(link).collect::<String>())).unwrap();
    let text = written("report", &path, "md").1;
    assert!(text.lines().count() < 400, "{text}");
    in_order(
        &text,
        &[
            "| p\\# | 2,000 | 1 | 0 |",
            "the first 24 of 2,000 rows",
            "1989 more together always hold 1 token.",
        ],
    );
}

/// With `NETWRIGHT_UPDATE_SAMPLE` set, this writes the sample anew. Otherwise it shows as well that a
/// report does not change from one run to the next.
#[test]
fn the_sample_report_is_current() {
    let subject = Subject::open(&sample("faulty/never-stuck.ron")).unwrap();
    let mut analysis = subject.analyse(&Limits::default());
    let path = |ending| sample("../docs/sample-report").with_extension(ending);
    let is_updating = std::env::var_os("NETWRIGHT_UPDATE_SAMPLE").is_some();
    if !is_updating {
        let page = fs::read_to_string(path("html")).unwrap();
        let time = page.split_once("Time for all the checks</dt><dd>").unwrap().1.split_once(" s").unwrap().0;
        analysis.elapsed = Duration::from_secs_f64(time.parse().unwrap());
    }
    for ending in ["html", "pdf"] {
        let fresh = rendered(&Report::new(&subject, &analysis), ending);
        if is_updating {
            fs::write(path(ending), &fresh).unwrap();
        }
        let advice = "run this test with NETWRIGHT_UPDATE_SAMPLE=1, and look at the result";
        assert!(fs::read(path(ending)).unwrap() == fresh, "the {ending} sample is stale: {advice}");
    }
}
