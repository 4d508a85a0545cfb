//! The report for a CI server: a test case for each check, and one for each scenario. What is undecided
//! is an error, a warning passes, and a check that was left out is skipped.

use maud::{Markup, PreEscaped, html};
use netwright_model::words::printable;

use super::Report;
use super::text::story;
use crate::analysis::{Standing, UNTIMED};

struct Case<'a> {
    name: &'a str,
    /// `None` if it was not run.
    standing: Option<Standing>,
    message: String,
    story: Vec<String>,
}

pub fn junit(report: &Report) -> String {
    let name = printable(&report.subject.net().name);
    let checks = report.analysis.findings.iter().map(|it| Case {
        name: &it.id,
        standing: Some(it.standing()),
        message: it.explanation.clone(),
        story: it.story.iter().flat_map(story).collect(),
    });
    let unfinished = report.analysis.unfinished().into_iter().map(|(name, reason)| Case {
        name,
        standing: Some(Standing::Unknown),
        message: format!("Undecided: {reason}."),
        story: Vec::new(),
    });
    let left_out = report.subject.checks_left_out(report.analysis);
    let skipped = left_out.iter().map(|name| Case {
        name,
        standing: None,
        message: "It was not asked for.".to_owned(),
        story: Vec::new(),
    });
    let checks = checks.chain(unfinished).chain(skipped);
    let runs = report.scenarios.runs.iter();
    let runs = runs.map(|it| Case {
        name: &it.name,
        standing: Some(it.standing),
        message: it.problem.clone(),
        story: Vec::new(),
    });
    let (checks, runs): (Vec<_>, Vec<_>) = (checks.collect(), runs.collect());
    let properties = html! {
        properties {
            property name="digest" value=(report.digest) {}
            @if report.subject.is_untimed() { property name="untimed" value=(UNTIMED) {} }
        }
    };
    let time = format!("{:.3}", report.analysis.elapsed.as_secs_f64());
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites {
            (suite(&name, &checks, Some(time), &properties))
            @if !runs.is_empty() { (suite(&format!("{name} scenarios"), &runs, None, &properties)) }
        }
    };
    document.into_string() + "\n"
}

fn suite(name: &str, cases: &[Case], time: Option<String>, properties: &Markup) -> Markup {
    let count = |standing| cases.iter().filter(|case| case.standing == standing).count();
    let told = |case: &Case| {
        case.story.iter().fold(printable(&case.message), |all, line| all + "\n" + &printable(line))
    };
    html! {
        "\n"
        testsuite name=(name) tests=(cases.len()) failures=(count(Some(Standing::Violated))) errors=(count(Some(Standing::Unknown))) skipped=(count(None)) time=[time] {
            (properties)
            @for case in cases {
                "\n"
                testcase classname=(name) name=(printable(case.name)) {
                    @match case.standing {
                        None => skipped message=(case.message) {},
                        Some(Standing::Holds) => {}
                        Some(Standing::Warning) => system-out { "Warning: " (told(case)) },
                        Some(Standing::Unknown) => error message=(printable(&case.message)) {},
                        Some(Standing::Violated) => failure message=(printable(&case.message)) { (told(case)) },
                    }
                }
            }
        }
    }
}
