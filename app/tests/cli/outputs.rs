//! Exports, and what they share with reports.

use std::path::Path;

use netwright::analysis::Subject;
use netwright_model::net::Arc;

use crate::{Ran, altered, run, sample, verify};

pub fn bytes(command: &str, file: &Path, ending: &str, options: &[&str]) -> (Ran, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join(format!("out.{ending}"));
    let ran = run(command, file, &[&["-o", out.to_str().unwrap()], options].concat());
    (ran, std::fs::read(out).unwrap_or_default())
}

pub fn written(command: &str, file: &Path, ending: &str) -> (i32, String) {
    let (ran, bytes) = bytes(command, file, ending, &[]);
    (ran.status, String::from_utf8_lossy(&bytes).into_owned())
}

fn exported(file: &Path, ending: &str, options: &[&str]) -> String {
    let (ran, bytes) = bytes("export", file, ending, options);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn an_exported_net_has_the_designs_state_space() {
    let folder = tempfile::tempdir().unwrap();
    let net = folder.path().join("door.pnml");
    assert_eq!(run("export", &sample("door.ron"), &["-o", net.to_str().unwrap()]).status, 0);
    let [of_design, of_net] =
        [sample("door.ron"), net].map(|file| verify(&file, &["--check", "state-space"]).1);
    assert!(of_design["state_space"].is_object());
    assert_eq!((&of_net["net"], &of_net["state_space"]), (&of_design["net"], &of_design["state_space"]));
}

#[test]
fn the_csv_is_the_papers_incidence_matrix() {
    let expected = "W,P0,P1,P2,P3,P4,P5,P6,P7,P8\nT1,-1,1,-1,1,0,0,0,0,0\nT2,0,0,-1,0,1,0,-1,1,0\n\
                    T3,0,0,0,0,-1,1,0,-1,1\nT4,1,-1,1,-1,0,0,0,0,0\nT5,0,0,1,0,0,-1,1,0,-1\n";
    assert_eq!(written("export", &sample("nets/smart-house-1.pnml"), "csv"), (0, expected.to_owned()));
}

#[test]
fn a_name_stays_text_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let place = "<place id=\"=1+1\"><name><text>&lt;script&gt;\"\\N</text></name>\
                 <initialMarking><text>2</text></initialMarking></place><place id=\"P1\"/>";
    let net = folder.path().join("net.pnml");
    std::fs::write(&net, format!("<pnml><net>{place}</net></pnml>")).unwrap();
    for (command, ending, part) in [
        ("report", "html", "&lt;script&gt;"),
        ("report", "md", r"\<script\>"),
        ("report", "xml", "&lt;script&gt;"),
        ("export", "svg", "&lt;script&gt;"),
        ("export", "pnml", "&lt;script&gt;"),
        ("export", "dot", r#"xlabel="<script>\"\\N""#),
        ("export", "csv", r#","'=1+1 <script>""\N","#),
    ] {
        let (_, text) = written(command, &net, ending);
        assert!(
            text.contains(part) && (part.contains("<script>") || !text.contains("<script>")),
            "{ending}: {text}"
        );
    }
}

#[test]
fn an_unknown_format_or_the_input_itself_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let net = altered(&folder, "nets/smart-house-1.pnml", "", "");
    let (before, other) = (std::fs::read(&net).unwrap(), folder.path().join("out.docx"));
    for (command, out, says) in [("report", &other, "must end in .html"), ("export", &net, "is the input")] {
        let ran = run(command, &net, &["-o", out.to_str().unwrap()]);
        assert!(ran.status == 2 && ran.stderr.contains(says), "{}", ran.stderr);
    }
    assert!(!other.exists() && std::fs::read(&net).unwrap() == before);
}

#[test]
fn each_matrix_is_a_csv_and_w_is_out_less_in() {
    let [takes, gives, change] = ["IN", "out", "W"].map(|name| {
        let text = exported(&sample("faulty/safe.ron"), "csv", &["--matrix", name]);
        assert!(text.starts_with(&format!("\u{feff}{},p0 ", name.to_uppercase())));
        let rows = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
        rows.flat_map(|row| row.iter().skip(1).map(|it| it.parse().unwrap()).collect::<Vec<i64>>())
            .collect::<Vec<_>>()
    });
    assert!(
        takes.iter().zip(&gives).any(|(takes, gives)| *takes > 0 && takes == gives),
        "W forgets a self-loop"
    );
    assert_eq!(gives.iter().zip(takes).map(|(gives, takes)| gives - takes).collect::<Vec<_>>(), change);
}

#[test]
fn a_spreadsheet_finds_no_formula_and_the_right_letters() {
    let folder = tempfile::tempdir().unwrap();
    let places = "<place id='a;=1'/><place id='@Дверь'/><place id=\"P1\"/>";
    let text =
        exported(&altered(&folder, "nets/smart-house-1.pnml", "<place id=\"P1\"/>", places), "csv", &[]);
    assert!(
        text.starts_with("\u{feff}\"W\",\"P0\",\"a;=1\",\"'@Дверь\",") && text.contains("\"T1\",-1,0,0,1,"),
        "{text}"
    );
}

#[test]
fn an_exported_net_has_a_position_of_its_own_for_each_node() {
    for name in ["door.ron", "faulty/in-range.ron"] {
        let net = netwright_model::pnml::parse(&exported(&sample(name), "pnml", &[])).unwrap();
        let all = net.places.iter().map(|it| it.at).chain(net.transitions.iter().map(|it| it.at));
        let distinct: std::collections::BTreeSet<_> = all.map(|at| format!("{:?}", at.unwrap())).collect();
        assert_eq!(distinct.len(), net.places.len() + net.transitions.len(), "{name}");
    }
}

#[test]
fn every_kind_of_diagram_is_an_svg_and_a_png_of_the_same_shape() {
    for (file, name, word) in [
        ("faulty/never-stuck.ron", "system", ">entrance<"),
        ("faulty/never-stuck.ron", "protocol", ">question<"),
        ("faulty/never-stuck.ron", "agents", ">BackingUp<"),
        ("faulty/never-stuck.ron", "states:Decision", ">Asking<"),
        ("faulty/never-stuck.ron", "net:Decision", ">entrance.arrived<"),
        ("faulty/never-stuck.ron", "chart:never-stuck", ">BackingUp<"),
        ("gatekeeper.ron", "goals:Keeper", "maintain"),
        ("nets/smart-house-2.pnml", "net", ">P4<"),
        ("nets/smart-house-2.pnml", "chart:safe", ">1 → 2<"),
    ] {
        let svg = exported(&sample(file), "svg", &["--diagram", name]);
        assert!(svg.contains(word), "{name}: {svg}");
        let png = bytes("export", &sample(file), "png", &["--diagram", name]).1;
        let image = image::load_from_memory(&png).unwrap().into_luma8();
        let width: f32 = svg.split(" width=\"").nth(1).unwrap().split('"').next().unwrap().parse().unwrap();
        assert!((image.width() as f32 - 2.0 * width).abs() < 1.5, "{name}");
        assert!(image.pixels().filter(|it| it.0[0] < 80).count() > 100, "{name} has dark words");
    }
}

#[test]
fn a_diagram_that_does_not_exist_is_refused_with_the_reason() {
    for (ending, options, says) in [
        (
            "svg",
            ["--diagram", "states:Nobody"],
            "its diagrams are net, system, protocol, agents, states:Decision",
        ),
        ("svg", ["--diagram", "chart:safe"], "`safe` has no run to chart"),
        ("pnml", ["--diagram", "system"], "must end in .svg, .png"),
        ("svg", ["--matrix", "IN"], "must end in .csv"),
    ] {
        let (ran, bytes) = bytes("export", &sample("faulty/never-stuck.ron"), ending, &options);
        assert!(ran.status == 2 && ran.stderr.contains(says) && bytes.is_empty(), "{}", ran.stderr);
    }
}

#[test]
fn a_folded_transition_has_the_states_and_messages_of_its_whole_chain() {
    let Subject::Design { design, program } = Subject::open(&sample("door.ron")).unwrap() else { panic!() };
    let net = netwright::diagram::folded(&design, &program, 2.into());
    let side =
        |arcs: &[Arc]| arcs.iter().map(|it| net.place(it.place).name.as_str()).collect::<Vec<_>>().join(", ");
    let told: Vec<_> = net
        .transitions
        .iter()
        .map(|it| format!("{} | {} | {}", side(&it.inputs), it.name, side(&it.outputs)))
        .collect();
    assert_eq!(
        told,
        [
            "is_staff (Decision → Database), Ready | is_staff(card) [card in staff] | Ready, yes (Database → Decision)",
            "is_staff (Decision → Database), Ready | is_staff(card) | Ready, no (Database → Decision)",
        ]
    );
}

#[test]
fn a_report_replaces_neither_its_formulas_nor_its_site() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("input.xml");
    for (file, option, text) in [
        ("nets/smart-house-1.pnml", "--formulas", "<property-set/>".to_owned()),
        ("door.ron", "--site", std::fs::read_to_string(sample("door.site.ron")).unwrap()),
    ] {
        std::fs::write(&input, &text).unwrap();
        let path = input.to_str().unwrap();
        let ran = run("report", &sample(file), &[option, path, "-o", path]);
        assert!(ran.status == 2 && ran.stderr.contains("is the input"), "{}", ran.stderr);
        assert_eq!(std::fs::read_to_string(&input).unwrap(), text);
    }
}
