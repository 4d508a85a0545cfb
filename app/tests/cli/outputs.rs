//! Reports and exports.

use std::path::Path;

use crate::{altered, run, sample, verify};

fn written(command: &str, file: &Path, ending: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join(format!("out.{ending}"));
    let status = run(command, file, &["-o", out.to_str().unwrap()]).status;
    (status, String::from_utf8_lossy(&std::fs::read(out).unwrap()).into_owned())
}

#[test]
fn a_report_has_the_verdicts_the_story_the_drawings_and_the_matrices() {
    let (status, page) = written("report", &sample("faulty/safe.ron"), "html");
    assert_eq!(status, 1);
    for part in [
        "1 of 6 checks is violated",
        "Reader sends shown to Porter",
        "<svg",
        "<h3>W = OUT − IN</h3>",
        "Place invariants, all the minimal ones",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("src=") && !page.contains("href="), "the page stands alone");
}

#[test]
fn the_other_reports_give_the_same_verdicts() {
    let design = sample("faulty/never-stuck.ron");
    let (status, markdown) = written("report", &design, "md");
    assert!(
        status == 1
            && markdown.contains("| ✗ violated | never-stuck |")
            && markdown.contains("4. **Database takes question")
    );
    let (_, junit) = written("report", &design, "xml");
    for part in [
        r#"tests="6" failures="1" errors="0""#,
        r#"name="never-stuck"><failure message="Decision can be left"#,
        "<system-out>Warning: ",
    ] {
        assert!(junit.contains(part), "{junit}");
    }
    let (_, pdf) = written("report", &design, "pdf");
    assert!(
        pdf.starts_with("%PDF")
            && pdf.contains("/ToUnicode")
            && !pdf.contains("/Subtype/Image")
            && !pdf.contains("/Subtype /Image")
    );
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
    let place = "<place id=\"=1+1\"><name><text>&lt;script&gt;\"\\N</text></name></place><place id=\"P1\"/>";
    let net = altered(&folder, "nets/smart-house-1.pnml", "<place id=\"P1\"/>", place);
    for (command, ending, part) in [
        ("report", "html", "&lt;script&gt;"),
        ("report", "md", r"\<script\>"),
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
