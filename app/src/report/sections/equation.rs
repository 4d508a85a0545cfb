//! The state equation M = M0 + σW, worked out for each counterexample, or else for a short run.

use std::collections::BTreeMap;

use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Marking, Net};
use netwright_verifier::matrix::Matrix;
use netwright_verifier::{Evidence, Verdict};

use super::{amount, heading, paragraph, place_caption, signed, sum};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};

const MOST_RUNS: usize = 4;
const ENOUGH_CHANGED: usize = 6;
/// Of a larger net, only the places that change are listed.
const MOST_IN_FULL: usize = 12;
const MOST_ROWS: usize = 20;
const MOST_TERMS: usize = 24;

pub fn section(report: &Report) -> Vec<Block> {
    let net = report.subject.net();
    let mut blocks = vec![
        heading("The state equation M = M0 + σW"),
        paragraph(
            "M0 is the initial marking, and σ counts how often a run fires each transition. Every run ends in \
             M0 + σW, so a marking for which no σ exists cannot be reached. The reverse does not hold: the \
             equation can refute, but never confirm.",
        ),
    ];
    let mut runs: Vec<(&str, &[TransitionId])> = Vec::new();
    for finding in report.analysis.worst_first() {
        if let Verdict::Violated(Evidence::Trace(found)) = &finding.verdict
            && !found.trace.is_empty()
            && !runs.iter().any(|(_, trace)| *trace == found.trace)
        {
            runs.push((&finding.id, &found.trace));
        }
    }
    for (id, trace) in runs.iter().take(MOST_RUNS) {
        blocks.extend(worked(net, format!("The run that breaks {id}"), trace));
    }
    match runs.len() {
        0 => blocks.extend(worked(net, "A short run, as an example".to_owned(), &example(net))),
        1..=MOST_RUNS => {}
        count => blocks.push(Block::Aside(format!("These are the first {MOST_RUNS} of {count} runs."))),
    }
    blocks
}

/// A run that comes back to no marking, cut where it has changed enough places to be worth showing.
fn example(net: &Net) -> Vec<TransitionId> {
    let (mut seen, mut trace) = (vec![net.initial_marking()], Vec::new());
    let changed =
        |now: &Marking| net.places.iter().zip(&now.0).filter(|(it, now)| it.initial != **now).count();
    while let Some(now) = seen.last().filter(|now| trace.len() < MOST_TERMS && changed(now) < ENOUGH_CHANGED)
    {
        let after = |id| {
            let mut next = now.clone();
            (next.fire(net.transition(id)).is_ok() && !seen.contains(&next)).then_some((id, next))
        };
        let Some((id, next)) = net.enabled(now).find_map(after) else { break };
        trace.push(id);
        seen.push(next);
    }
    trace
}

fn worked(net: &Net, title: String, trace: &[TransitionId]) -> Vec<Block> {
    let (mut counts, mut change) = (BTreeMap::<TransitionId, i128>::new(), BTreeMap::<PlaceId, i128>::new());
    trace.iter().for_each(|&id| *counts.entry(id).or_default() += 1);
    for (&id, count) in &counts {
        for (place, entry) in Matrix::Incidence.sparse_row(net.transition(id)) {
            *change.entry(place).or_default() += count * entry;
        }
    }
    let all = (0..net.places.len()).map(|at| (at, change.get(&at.into()).copied().unwrap_or(0)));
    let listed: Vec<_> = all.filter(|(_, change)| *change != 0 || net.places.len() <= MOST_IN_FULL).collect();
    let rows = listed.iter().take(MOST_ROWS).map(|&(at, change)| {
        let (initial, tone) =
            (i128::from(net.places[at].initial), if change == 0 { Tone::Faint } else { Tone::Plain });
        let change_text = format!("{}{}", if change > 0 { "+" } else { "" }, signed(change));
        [place_caption(net, at), signed(initial), change_text, signed(initial + change)]
            .map(|it| Cell::toned(tone, it))
            .into()
    });
    let sigma = sum(counts.iter().map(|(&id, &count)| (net.transition(id).id.as_str(), count)), MOST_TERMS);
    let mut blocks = vec![Block::Subheading(title), paragraph(format!("σ = {sigma}"))];
    if !listed.is_empty() {
        blocks
            .push(Block::Table(Table::new(["Place", "M0", "σW", "M = M0 + σW"], rows).numeric(1..4).dense()));
    }
    let rest = [
        (listed.len().saturating_sub(MOST_ROWS), "Not listed, though changed"),
        (net.places.len() - listed.len(), "Unchanged"),
    ];
    let rest = rest
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{what}: {}.", amount(count, "place")));
    blocks.extend(Some(rest.collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty()).map(Block::Aside));
    blocks
}
