//! Each violation as a numbered story, with its sequence chart.

use std::ops::Range;

use super::{amount, figure, heading, paragraph};
use crate::analysis::{Standing, Story, Subject};
use crate::diagram;
use crate::report::Report;
use crate::report::document::{Block, Step};

/// Of a longer story, the middle is left out.
const MOST_STEPS: usize = 60;

const MOST_FIRINGS_CHARTED: usize = 8;
const MOST_ROWS_CHARTED: usize = 100;
/// A plain net's run with more firings is set in columns.
const MOST_IN_ONE_COLUMN: usize = 12;

pub fn section(report: &Report) -> Vec<Block> {
    let mut findings = report.analysis.worst_first();
    findings.retain(|it| matches!(it.standing(), Standing::Violated | Standing::Warning));
    let mut blocks = Vec::from_iter((!findings.is_empty()).then(|| heading("What goes wrong")));
    for (at, finding) in findings.iter().enumerate() {
        let grade = if finding.standing() == Standing::Warning { "gives a warning" } else { "is violated" };
        blocks.push(Block::Subheading(format!("{} {grade}", finding.id)));
        let claim = report.subject.in_plain_words(finding);
        blocks.push(paragraph(format!("The claim: {claim}")));
        blocks.extend(
            report
                .subject
                .is_property(finding)
                .then(|| Block::Aside(format!("As written: {}", finding.claim))),
        );
        blocks.push(Block::Banner(finding.standing(), report.subject.typeset(&finding.explanation)));
        let Some(story) = &finding.story else { continue };
        match findings[..at].iter().find(|earlier| earlier.story == finding.story) {
            _ if story.steps.is_empty() => blocks.push(paragraph("This is so from the start.")),
            Some(earlier) => blocks.push(paragraph(format!("The run is the one told under {}.", earlier.id))),
            None => blocks.extend(told(report.subject, &finding.id, story)),
        }
    }
    blocks
}

fn told(subject: &Subject, id: &str, story: &Story) -> Vec<Block> {
    let (count, is_plain) = (story.steps.len(), matches!(subject, Subject::Net(_)));
    let steps = |range: Range<usize>| match is_plain && count > MOST_IN_ONE_COLUMN {
        true => Block::Index(range.map(|at| format!("Step {}: {}", at + 1, story.steps[at].title)).collect()),
        false => Block::Steps(range.map(|at| step(subject, story, at)).collect()),
    };

    let mut blocks = match count.checked_sub(MOST_STEPS) {
        None | Some(0) => vec![steps(0..count)],
        Some(left_out) => vec![
            steps(0..MOST_STEPS / 2),
            Block::Aside(format!(
                "Left out here: {}. The JSON report has the whole run.",
                amount(left_out, "step")
            )),
            steps(count - MOST_STEPS / 2..count),
        ],
    };
    let repetition = |from| paragraph(format!("From step {} on, this can be repeated for ever.", from + 1));
    blocks.extend(story.repeats_from.map(repetition));
    let mut chart = story.chart(subject);
    let cut =
        chart.rows.len().saturating_sub(if is_plain { MOST_FIRINGS_CHARTED } else { MOST_ROWS_CHARTED });
    chart.rows.drain(..cut);
    let part = if cut == 0 { "The run" } else { "The end of the run" };
    let key = match is_plain {
        true => "Each line is a place, with its tokens before and after a firing.",
        false => "Time runs downwards, and the steps are numbered as above.",
    };
    blocks.extend(figure(diagram::sequence::sequence(&chart), format!("{part} that breaks {id}. {key}")));
    blocks
}

fn step(subject: &Subject, story: &Story, at: usize) -> Step {
    let step = &story.steps[at];
    Step {
        number: at + 1,
        title: subject.typeset(&step.title),
        details: step.details.iter().map(|it| subject.typeset(it)).collect(),
        caveats: step.caveats.iter().map(|it| it.text().to_owned()).collect(),
        repeats: story.repeats_from.is_some_and(|from| at >= from),
    }
}
