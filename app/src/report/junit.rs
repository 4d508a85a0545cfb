//! The report for a CI server: one test case for each check. An undecided check is an error, and a
//! warning passes.

use maud::{PreEscaped, html};

use super::text::story;
use crate::analysis::{Analysis, Finding, Standing, Subject};

/// XML has no way to write these characters, even escaped.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

fn told(finding: &Finding) -> String {
    let lines = [finding.explanation.clone()].into_iter().chain(finding.story.iter().flat_map(story));
    lines.map(|line| printable(&line)).collect::<Vec<_>>().join("\n")
}

pub fn junit(subject: &Subject, analysis: &Analysis) -> String {
    let (name, findings) = (printable(&subject.net().name), &analysis.findings);
    let count = |standing| findings.iter().filter(|finding| finding.standing() == standing).count();
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites {
            testsuite name=(name) tests=(findings.len()) failures=(count(Standing::Violated)) errors=(count(Standing::Unknown))
                time=(format!("{:.3}", analysis.elapsed.as_secs_f64())) {
                @for finding in findings {
                    "\n"
                    testcase classname=(name) name=(printable(&finding.id)) {
                        @match finding.standing() {
                            Standing::Holds => {}
                            Standing::Warning => system-out { "Warning: " (told(finding)) },
                            Standing::Unknown => error message=(printable(&finding.explanation)) {},
                            Standing::Violated => failure message=(printable(&finding.explanation)) { (told(finding)) },
                        }
                    }
                }
            }
        }
    };
    document.into_string() + "\n"
}
