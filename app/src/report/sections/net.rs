//! The net, at a size at which it can be read.

use std::collections::BTreeMap;

use netwright_model::design::Design;
use netwright_model::id::{AgentId, InstanceId, TransitionId, with_ids};
use netwright_model::net::Net;
use netwright_model::program::Program;

use super::{amount, figure, grouped, heading, paragraph};
use crate::analysis::Subject;
use crate::diagram::{self, Scene};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};
use crate::report::figure::{fits, is_readable};

/// Places and transitions. No larger net can be read in one picture.
const LARGEST_WHOLE: usize = 120;
/// With its long names, a larger folded net is slow to lay out and then seldom fits a page.
const LARGEST_FOLDED: usize = 12;
/// Of a net that is drawn a few transitions at a time.
const MOST_TRANSITIONS: usize = 40;
const MOST_IN_AN_EXCERPT: usize = 6;
const MOST_ARCS_IN_AN_EXCERPT: usize = 10;
const MOST_FAMILIES: usize = 16;

pub fn section(report: &Report) -> Vec<Block> {
    let mut blocks = vec![heading("The net")];
    blocks.extend(match report.subject {
        Subject::Design { design, program } => by_agent(design, program),
        Subject::Net(net) => plain(net),
    });
    blocks
}

const KEY: &str = "Circles are places, dots their first tokens, and bars transitions.";
const REPEATED: &str = "A place is drawn again wherever it is needed.";

fn by_agent(design: &Design, program: &Program) -> Vec<Block> {
    let mut counts = BTreeMap::<Option<AgentId>, [usize; 2]>::new();
    let owner = |instance: Option<InstanceId>| instance.map(|it| program.agents[it.index()].agent);
    program.places.iter().for_each(|it| counts.entry(owner(it.instance)).or_default()[0] += 1);
    program.firings.iter().for_each(|it| counts.entry(owner(it.instance)).or_default()[1] += 1);
    let agents = with_ids(&design.agents).map(|(id, it)| (Some(id), it.name.as_str(), grouped(it.instances)));
    let rows =
        agents.chain([(None, "Shared, and the node's own", String::new())]).map(|(id, name, instances)| {
            let [places, transitions] = counts.get(&id).copied().unwrap_or_default().map(grouped);
            [name.to_owned(), instances, places, transitions].map(Cell::from).into()
        });
    let mut blocks = vec![
        paragraph(
            "The design is compiled to one Petri net. That net is what was checked, and it is the program \
             that runs.",
        ),
        Block::Table(Table::new(["Agent", "Instances", "Places", "Transitions"], rows).numeric(1..4)),
        paragraph(format!(
            "Below is each agent's part, folded: the net's transitions that carry out one drawn transition \
             are shown as one, with the places of the states, messages and resources that they may change. \
             Beliefs, faults, discarded messages and bookkeeping are left out here, and are in the matrices. {KEY}"
        )),
    ];
    for (id, agent) in with_ids(&design.agents) {
        let net = diagram::folded(design, program, id);
        blocks.extend((!net.transitions.is_empty()).then(|| Block::Subheading(agent.name.clone())));
        let whose = if agent.instances == 1 { agent.name.clone() } else { format!("one {}", agent.name) };
        blocks.extend(match whole(&net, LARGEST_FOLDED, fits) {
            _ if net.transitions.is_empty() => None,
            Some(scene) => figure(scene, format!("The folded net of {whose}.")),
            None => in_rows(&net, MOST_TRANSITIONS, &format!("the folded net of {whose}")),
        });
    }
    blocks
}

fn whole(net: &Net, largest: usize, suits: fn(&Scene) -> bool) -> Option<Scene> {
    (net.places.len() + net.transitions.len() <= largest).then(|| diagram::net(net)).filter(suits)
}

fn in_rows(net: &Net, most: usize, what: &str) -> Option<Block> {
    let is_slim = |id: &TransitionId| {
        let transition = net.transition(*id);
        transition.inputs.len().max(transition.outputs.len()) <= MOST_ARCS_IN_AN_EXCERPT
    };
    let ids: Vec<_> = (0..net.transitions.len()).map(TransitionId::from).filter(is_slim).take(most).collect();
    let part = match ids.len() == net.transitions.len() {
        true => "The transitions".to_owned(),
        false => format!("An excerpt: {} of the {}", ids.len(), amount(net.transitions.len(), "transition")),
    };
    figure(diagram::in_rows(net, &ids), format!("{part} of {what}. {REPEATED}"))
}

fn plain(net: &Net) -> Vec<Block> {
    if let Some(scene) = whole(net, LARGEST_WHOLE, is_readable) {
        return Vec::from_iter(figure(scene, format!("The whole net. {KEY}")));
    }
    if net.transitions.len() <= MOST_TRANSITIONS {
        return Vec::from_iter(in_rows(net, MOST_TRANSITIONS, "the net"));
    }
    let mut blocks = vec![paragraph(
        "The net is too large to read in one picture. The table groups its places and transitions by name, \
         with # for any number. “netwright export” writes the whole net.",
    )];
    blocks.extend(families(net));
    blocks.extend(in_rows(net, MOST_IN_AN_EXCERPT, "the net"));
    blocks
}

fn families(net: &Net) -> Vec<Block> {
    let family = |name: &str| {
        let mut letters: Vec<_> = name.chars().map(|c| if c.is_ascii_digit() { '#' } else { c }).collect();
        letters.dedup_by(|one, other| (*one, *other) == ('#', '#'));
        String::from_iter(letters)
    };
    let mut counts = BTreeMap::<String, [u128; 3]>::new();
    for place in &net.places {
        let [places, tokens, _] = counts.entry(family(place.shown_name())).or_default();
        (*places, *tokens) = (*places + 1, *tokens + u128::from(place.initial));
    }
    net.transitions.iter().for_each(|it| counts.entry(family(it.shown_name())).or_default()[2] += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, [places, _, transitions])| std::cmp::Reverse(places + transitions));
    let others = counts.split_off(counts.len().min(MOST_FAMILIES));
    counts.sort_by_key(|(_, [places, ..])| *places == 0);
    let rest = [0, 1, 2].map(|column| others.iter().map(|(_, counts)| counts[column]).sum());
    counts.extend((!others.is_empty()).then(|| (amount(others.len(), "other name"), rest)));
    let number =
        |count: u128| Cell::toned(if count == 0 { Tone::Faint } else { Tone::Plain }, grouped(count));
    let rows = counts
        .into_iter()
        .map(|(name, counts)| [name.into()].into_iter().chain(counts.map(number)).collect());
    vec![Block::Table(
        Table::new(["Name", "Places", "Tokens at the start", "Transitions"], rows).numeric(1..4),
    )]
}
