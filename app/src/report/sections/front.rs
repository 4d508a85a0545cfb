//! The first page: the verdict, what was checked, and each check in plain words.

use netwright_verifier::StateSpace;

use super::{amount, in_full, paragraph, remark};
use crate::analysis::{Finding, Standing, Subject, UNTIMED};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};

const SETTLED: &str = "The node has settled once its agents have done all that follows from an input. A claim \
                       about where it settles says nothing about the states that they pass through on the way.";

pub fn section(report: &Report) -> Vec<Block> {
    let Report { subject, analysis, .. } = report;
    let (net, mut blocks) = (subject.net(), Vec::new());
    if let Subject::Design { design, .. } = subject {
        blocks.extend(remark(&design.about));
    }
    let standing = if report.is_partial() { Standing::Warning } else { report.standing() };
    blocks.push(Block::Banner(standing, report.headline()));
    blocks.extend(subject.is_untimed().then(|| paragraph(UNTIMED)));
    let left_out = subject.checks_left_out(analysis);
    if !left_out.is_empty() {
        let ids = in_full(left_out);
        blocks
            .push(paragraph(format!("Not every check was asked for. This report says nothing about {ids}.")));
    }
    let mut facts = vec![
        ("Digest", report.digest.to_string()),
        (
            "Net",
            format!(
                "{} and {}",
                amount(net.places.len(), "place"),
                amount(net.transitions.len(), "transition")
            ),
        ),
    ];
    facts.extend(match &analysis.state_space {
        Some(Ok(StateSpace::Finite(it))) => Some(("Reachable", amount(&it.states, "marking"))),
        Some(Ok(StateSpace::Infinite)) => Some(("Reachable", "infinitely many markings".to_owned())),
        _ => None,
    });
    facts.push(("Checked by", concat!("Netwright ", env!("CARGO_PKG_VERSION")).to_owned()));
    blocks.push(Block::Facts(facts.into_iter().map(|(name, fact)| (name.to_owned(), fact)).collect()));
    let findings = analysis.worst_first();
    if !findings.is_empty() {
        let rows = findings.into_iter().map(|finding| row(subject, finding));
        blocks.push(Block::Table(Table::new(["Verdict", "Check", "What it claims"], rows)));
    }
    if analysis.findings.iter().any(|it| subject.is_judged_when_settled(it)) {
        blocks.push(Block::Aside(SETTLED.to_owned()));
    }
    blocks.push(Block::Contents);
    blocks
}

fn row(subject: &Subject, finding: &Finding) -> Vec<Cell> {
    let (standing, words) = (finding.standing(), subject.in_plain_words(finding));
    let detail = match standing {
        Standing::Holds if subject.is_property(finding) => finding.claim.clone(),
        Standing::Holds => String::new(),
        Standing::Unknown => finding.explanation.clone(),
        Standing::Warning | Standing::Violated => {
            let steps = finding.story.as_ref().map(|it| it.steps.len()).filter(|&count| count > 0);
            let run = steps.map(|count| format!("A run of {} breaks it. ", amount(count, "step")));
            run.unwrap_or_default() + &subject.typeset(&finding.explanation)
        }
    };
    vec![
        Cell::verdict(standing, standing.word()),
        Cell::toned(Tone::Strong, &finding.id),
        Cell::from(words).with_detail(detail),
    ]
}
