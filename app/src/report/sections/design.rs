//! The designer's own diagrams and notes.

use netwright_model::design::{Design, Element};
use netwright_model::id::with_ids;

use super::{figure, heading, paragraph, remark};
use crate::analysis::Subject;
use crate::diagram::{self, Captions};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table};
use crate::report::figure::fits;

pub fn section(report: &Report) -> Vec<Block> {
    let Subject::Design { design, .. } = report.subject else { return Vec::new() };
    let mut blocks = vec![heading("The design")];
    blocks.extend(design.notes.get(&Element::Design).and_then(|it| remark(it)));
    let caption = "The agents, their devices, and the messages that pass between them.";
    blocks.extend(figure(diagram::system(design, &Captions::new()), caption));
    // This view repeats what the others say, so it is not worth several pages.
    let protocol = Some(design).filter(|it| !it.links.is_empty()).map(|it| diagram::protocol(it)).filter(fits);
    let caption = "The agents as a protocol: which state sends each message, and which takes it.";
    blocks.extend(protocol.and_then(|scene| figure(scene, caption)));
    for (id, agent) in with_ids(&design.agents) {
        blocks.push(Block::Subheading(match agent.instances {
            1 => agent.name.clone(),
            count => format!("{} ({count} instances)", agent.name),
        }));
        blocks.extend(remark(&agent.about));
        if !agent.goals.is_empty() {
            blocks.extend(figure(diagram::goals(id, agent), format!("The goals and plans of {}.", agent.name)));
        }
        blocks.extend(figure(diagram::machine(id, agent), format!("The states of {}.", agent.name)));
    }
    blocks.extend(notes(design));
    blocks
}

fn notes(design: &Design) -> Vec<Block> {
    let notes = design.notes.iter().filter(|(element, _)| **element != Element::Design);
    let rows: Vec<Vec<Cell>> = notes.map(|(&element, note)| vec![design.describe(element).into(), note.into()]).collect();
    match rows.is_empty() {
        true => Vec::new(),
        false => vec![
            Block::Subheading("Notes".to_owned()),
            paragraph("The designer's remarks. They play no part in the proof."),
            Block::Table(Table::new(["On", "Note"], rows)),
        ],
    }
}
