//! The designer's own diagrams and notes.

use std::collections::BTreeSet;

use netwright_model::design::{Design, Element, Reasoner};
use netwright_model::id::with_ids;

use super::{figure, heading, paragraph, remark};
use crate::analysis::Subject;
use crate::diagram::{self, Captions};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table};
use crate::report::figure::{fits, narrowed};

const MOST_PROTOCOLS: usize = 6;

pub fn section(report: &Report) -> Vec<Block> {
    let Subject::Design { design, .. } = report.subject else { return Vec::new() };
    let mut blocks = vec![heading("The design")];
    blocks.extend(design.notes.get(&Element::Design).and_then(|it| remark(it)));
    let caption = "The agents, their devices, and the messages that pass between them.";
    blocks.extend(figure(diagram::system(design, &Captions::new()), caption));

    for (id, agent) in with_ids(&design.agents) {
        blocks.push(Block::Subheading(match agent.instances {
            1 => agent.name.clone(),
            count => format!("{} ({count} instances)", agent.name),
        }));
        blocks.extend(remark(&agent.about));
        for belief in &agent.beliefs {
            if let Some(Reasoner::Network(network)) = &belief.reasoner {
                let caption = format!("The Bayesian network {} of {}.", belief.name, agent.name);
                blocks.extend(figure(diagram::network(network), caption));
            }
        }
        if !agent.goals.is_empty() {
            blocks
                .extend(figure(diagram::goals(id, agent), format!("The goals and plans of {}.", agent.name)));
        }
        blocks
            .extend(figure(narrowed(diagram::machine(id, agent)), format!("The states of {}.", agent.name)));
    }
    let protocols = protocols(design);
    blocks.extend((!protocols.is_empty()).then(|| Block::Subheading("Messages".to_owned())));
    blocks.extend(protocols.into_iter().chain(notes(design)));
    blocks
}

/// All the agents at once if that can be read, and otherwise two at a time.
fn protocols(design: &Design) -> Vec<Block> {
    let position = |name: &String| design.agents.iter().position(|agent| agent.name == *name);
    let ends = design.links.iter().filter_map(|link| Some((position(&link.from)?, position(&link.to)?)));
    let pairs: BTreeSet<_> =
        ends.filter(|(from, to)| from != to).map(|(a, b)| [a.min(b), a.max(b)]).collect();
    let whole = Some(design).filter(|_| !pairs.is_empty()).map(diagram::protocol).filter(fits);
    let caption =
        |who: &str| format!("{who} as a protocol: which state sends each message, and which takes it.");
    if let Some(scene) = whole {
        return Vec::from_iter(figure(scene, caption("The agents")));
    }
    let of_pair = |pair: &[usize; 2]| {
        let two =
            Design { agents: pair.iter().map(|&at| design.agents[at].clone()).collect(), ..design.clone() };
        let names = format!("{} and {}", two.agents[0].name, two.agents[1].name);
        // This view repeats what the agents' own diagrams say, so it is not worth cutting up.
        figure(Some(diagram::protocol(&two)).filter(fits)?, caption(&names))
    };
    pairs.iter().filter_map(of_pair).take(MOST_PROTOCOLS).collect()
}

fn notes(design: &Design) -> Vec<Block> {
    let notes = design.notes.iter().filter(|(element, _)| **element != Element::Design);
    let rows: Vec<Vec<Cell>> =
        notes.map(|(&element, note)| vec![design.describe(element).into(), note.into()]).collect();
    match rows.is_empty() {
        true => Vec::new(),
        false => vec![
            Block::Subheading("Notes".to_owned()),
            paragraph("The designer's remarks. They play no part in the proof."),
            Block::Table(Table::new(["On", "Note"], rows)),
        ],
    }
}
