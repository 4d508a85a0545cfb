//! The report as one self-contained page.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use netwright_model::design::Design;
use netwright_model::id::with_ids;
use netwright_model::net::Net;
use netwright_verifier::matrix::Matrix;

use super::size;
use crate::analysis::{Analysis, Finding, Standing, Story, Subject};
use crate::diagram;
use crate::export::{self, caption};

const STYLE: &str = include_str!("../../../assets/report.css");
/// Past these sizes a table or a picture says less than a list.
const WIDEST_TABLE: usize = 30;
const LARGEST_PICTURE: usize = 150;
const LARGEST_IN_LANES: usize = 400;

pub fn html(subject: &Subject, analysis: &Analysis) -> String {
    let net = subject.net();
    let name = if net.name.is_empty() { "Untitled" } else { &net.name };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (name) ": verification report" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                p.kicker { "Verification report" }
                h1 { (name) }
                @if let Subject::Design { design, .. } = subject { p { (design.about) } }
                p.headline.(analysis.standing().word()) { (mark(analysis.standing())) " " (analysis.headline()) }
                (facts(subject, analysis))
                (checks(&analysis.findings))
                @if let Subject::Design { design, .. } = subject { (drawings(design)) }
                (net_section(subject))
                @if matches!(subject, Subject::Design { .. }) { (assumptions()) }
            }
        }
    };
    page.into_string()
}

fn mark(standing: Standing) -> &'static str {
    match standing {
        Standing::Holds => "✓",
        Standing::Warning => "!",
        Standing::Unknown => "?",
        Standing::Violated => "✗",
    }
}

fn facts(subject: &Subject, analysis: &Analysis) -> Markup {
    html! {
        dl {
            dt { "Size" } dd { (size(subject, analysis)) }
            dt { "Method" } dd { "Breadth-first search of the markings, " (format!("{:.3} s", analysis.elapsed.as_secs_f64())) }
            @if let Subject::Design { program, .. } = subject { dt { "Digest" } dd { code { (program.digest()) } } }
            dt { "Tool" } dd { "Netwright " (env!("CARGO_PKG_VERSION")) }
        }
    }
}

fn checks(findings: &[Finding]) -> Markup {
    html! {
        h2 { "Checks" }
        table.checks {
            tr { th { "Verdict" } th { "Check" } th { "Claim" } }
            @for finding in findings {
                @let standing = finding.standing();
                tr {
                    td.(standing.word()) { (mark(standing)) " " (standing.word()) }
                    td { code { (finding.id) } }
                    td { (finding.claim) }
                }
            }
        }
        @for finding in findings.iter().filter(|finding| !finding.explanation.is_empty()) {
            section.finding {
                h3 { code { (finding.id) } ": " (finding.explanation) }
                @if let Some(told) = &finding.story { (story(told)) }
            }
        }
    }
}

fn story(story: &Story) -> Markup {
    html! {
        ol {
            @for (at, step) in story.steps.iter().enumerate() {
                li.repeats[story.repeats_from.is_some_and(|from| at >= from)] {
                    strong { (step.title) }
                    @for detail in &step.details { div { (detail) } }
                    @for caveat in &step.caveats { div.caveat { (caveat.text()) } }
                }
            }
        }
        @if let Some(from) = story.repeats_from { p { "From step " (from + 1) " on, this can be repeated for ever." } }
    }
}

fn drawings(design: &Design) -> Markup {
    html! {
        h2 { "The design" }
        figure { (PreEscaped(diagram::system_svg(design))) }
        @for (id, agent) in with_ids(&design.agents) {
            section.agent {
                h3 { (agent.name) }
                p { (agent.about) }
                figure { (PreEscaped(diagram::agent_svg(id, agent))) }
            }
        }
    }
}

fn net_section(subject: &Subject) -> Markup {
    let net = subject.net();
    let largest = if matches!(subject, Subject::Net(_)) { LARGEST_PICTURE } else { LARGEST_IN_LANES };
    let marked = net.places.iter().filter(|place| place.initial > 0);
    html! {
        h2 { "The net" }
        @if net.places.len() + net.transitions.len() <= largest {
            figure { (PreEscaped(export::svg(subject))) }
        } @else {
            p { "The net is too large for one legible picture. Its places and all its arcs are listed below." }
        }
        p { "Initial marking: " (marked.map(|it| weighted(it.initial.into(), &it.id)).collect::<Vec<_>>().join(", ")) }
        @if net.places.len() <= WIDEST_TABLE {
            @for matrix in Matrix::ALL { (dense(net, matrix)) }
        } @else {
            (sparse(net))
        }
        @if net.places.iter().any(|place| place.name != place.id) {
            h3 { "Places" }
            ul.places { @for place in &net.places { li { (caption(&place.id, &place.name)) } } }
        }
    }
}

fn weighted(weight: i128, id: &str) -> String {
    match weight {
        1 => id.to_owned(),
        -1 => format!("−{id}"),
        ..=-2 => format!("−{}·{id}", -weight),
        _ => format!("{weight}·{id}"),
    }
}

fn dense(net: &Net, matrix: Matrix) -> Markup {
    html! {
        h3 { (matrix.symbol()) @if matrix == Matrix::Incidence { " = OUT − IN" } }
        div.scroll {
            table.matrix {
                tr { th {} @for place in &net.places { th { (place.id) } } }
                @for transition in &net.transitions {
                    tr {
                        th { (caption(&transition.id, &transition.name)) }
                        @for entry in matrix.row(net, transition) { td.zero[entry == 0] { (entry) } }
                    }
                }
            }
        }
    }
}

fn sparse(net: &Net) -> Markup {
    html! {
        h3 { "IN, OUT and W = OUT − IN, without their zeros" }
        table.sparse {
            tr { th { "Transition" } @for matrix in Matrix::ALL { th { (matrix.symbol()) } } }
            @for transition in &net.transitions {
                tr {
                    td { (caption(&transition.id, &transition.name)) }
                    @for matrix in Matrix::ALL {
                        td { @for (place, entry) in matrix.sparse_row(transition) { (weighted(entry, &net.place(place).id)) " " } }
                    }
                }
            }
        }
    }
}

fn assumptions() -> Markup {
    html! {
        h2 { "What the proof assumes" }
        ul {
            li { "The node takes one outside input at a time, and only once its agents have settled." }
            li { "A guard on open data may go either way, so a verdict that something never happens holds for any data." }
            li { "A running timer may be the next input at any time, so such a verdict also holds for any durations." }
            li { code { "never-stuck" } " and " code { "possible" } " show that a way exists, not that real data or durations will take it." }
            li { "Every command ends as done or failed. A commanded state is what was asked of a device, not what it did." }
        }
    }
}
