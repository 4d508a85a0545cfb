//! The report for a terminal.

use netwright_model::words::printable;

use super::size;
use crate::analysis::{Analysis, Invariants, Story, Subject};

pub fn text(subject: &Subject, analysis: &Analysis) -> String {
    let name = &subject.net().name;
    let mut lines =
        vec![format!("{name}{}{}", if name.is_empty() { "" } else { ": " }, size(subject, analysis))];
    if !analysis.findings.is_empty() {
        lines.push(String::new());
        let width = analysis.findings.iter().map(|finding| finding.id.chars().count()).max().unwrap_or(0);
        let rows = analysis
            .findings
            .iter()
            .map(|it| format!("  {:8}  {:width$}  {}", it.standing().word(), it.id, it.claim));
        lines.extend(rows);
        for finding in analysis.findings.iter().filter(|finding| !finding.explanation.is_empty()) {
            lines.extend([String::new(), format!("{}: {}", finding.id, finding.explanation)]);
            lines.extend(finding.story.iter().flat_map(story));
        }
        lines.extend([String::new(), analysis.headline()]);
    }
    for (sentence, invariants) in analysis.invariants.iter().flat_map(Invariants::told) {
        lines.extend([String::new(), sentence]);
        lines.extend(invariants.iter().map(|invariant| format!("  {invariant}")));
    }
    // Names from a file must not steer the terminal.
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

pub fn story(story: &Story) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, step) in story.steps.iter().enumerate() {
        if story.repeats_from == Some(at) {
            lines.push("  Then, again and again:".to_owned());
        }
        lines.push(format!("  {:>3}. {}", at + 1, step.title));
        lines.extend(step.details.iter().map(|detail| format!("         {detail}")));
        lines.extend(step.caveats.iter().map(|caveat| format!("         ({})", caveat.text())));
    }
    lines
}
