//! The scenarios' results, and what they covered.

use netwright_model::design::Element;
use netwright_model::id::with_ids;

use super::{grouped, heading, paragraph};
use crate::analysis::{Standing, Subject};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};

const MOST_MISSED: usize = 40;

pub fn section(report: &Report) -> Vec<Block> {
    let (Subject::Design { design, .. }, scenarios) = (report.subject, &report.scenarios) else {
        return Vec::new();
    };
    let mut blocks = vec![heading("Scenarios")];
    let Some(headline) = scenarios.headline() else {
        blocks
            .push(paragraph("The design has no scenarios, so it was not run with real data and durations."));
        return blocks;
    };
    blocks.push(paragraph(format!(
        "A scenario runs the same net with given data and durations, in virtual time, on simulated devices. {headline}"
    )));
    let rows = scenarios.runs.iter().map(|run| {
        let story = match run.standing {
            Standing::Holds => Cell::from(&run.about),
            _ => Cell::from(report.subject.typeset(&run.problem)).with_detail(&run.about),
        };
        let time = format!("{:#}", jiff::SignedDuration::from_millis(run.virtual_millis.cast_signed()));
        let counts = [grouped(run.expectations_met), time].map(Cell::from);
        [Cell::verdict(run.standing, run.word()), Cell::toned(Tone::Strong, &run.name), story]
            .into_iter()
            .chain(counts)
            .collect()
    });
    let head = ["Result", "Scenario", "What it shows", "Expectations", "Time"];
    blocks.push(Block::Table(Table::new(head, rows).numeric(3..5)));

    let kinds: [fn(&Element) -> bool; 3] = [
        |it| matches!(it, Element::State(..)),
        |it| matches!(it, Element::Arrow(..)),
        |it| matches!(it, Element::Plan(..)),
    ];
    let kinds = &kinds[..if design.agents.iter().all(|it| it.plans.is_empty()) { 2 } else { 3 }];
    let rows = with_ids(&design.agents).map(|(id, agent)| {
        let share = |is_kind: &fn(&Element) -> bool| {
            let parts = || scenarios.parts.iter().filter(|(it, _)| it.agent() == Some(id) && is_kind(it));
            Cell::from(format!(
                "{} of {}",
                parts().filter(|(_, is_reached)| *is_reached).count(),
                parts().count()
            ))
        };
        [Cell::from(&agent.name)].into_iter().chain(kinds.iter().map(share)).collect()
    });
    let head = &["Agent", "States entered", "Transitions taken", "Plans begun"][..=kinds.len()];
    blocks.push(Block::Subheading("What the scenarios that passed have covered".to_owned()));
    blocks.push(Block::Table(Table::new(head.iter().copied(), rows).numeric(1..4)));
    let mut missed = scenarios.missed(design);
    let more = missed.drain(missed.len().min(MOST_MISSED)..).count();
    missed.extend((more > 0).then(|| format!("{more} more, which the JSON report lists")));
    if missed.is_empty() {
        blocks.push(paragraph("They reach every part of the drawing."));
    } else {
        blocks.push(Block::Subheading("What they have not reached".to_owned()));
        blocks.push(Block::Bullets(missed.iter().map(|it| report.subject.typeset(it)).collect()));
    }
    blocks
}
