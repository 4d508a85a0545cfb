//! A story as the rows of a sequence chart.

use std::collections::BTreeSet;

use netwright_model::design::Design;
use netwright_model::id::{InstanceId, PlaceId};
use netwright_model::net::{Marking, Net};
use netwright_model::program::{NoteKind, Program, Start};
use netwright_verifier::matrix::Matrix;

use super::{Story, StoryStep, Subject, names};
use crate::diagram::sequence::{Chart, Line, Row, Tone};

const AGENTS_ABREAST: usize = 6;
const PLACES_ABREAST: usize = 9;

impl Story {
    /// The parties are a design's instances, or a plain net's places.
    pub fn chart(&self, subject: &Subject) -> Chart {
        let mut chart = match subject {
            Subject::Design { program, .. } => {
                let parties = program.agents.iter().map(|it| it.name.clone()).collect();
                Chart { parties, abreast: AGENTS_ABREAST, rows: Vec::new() }
            }
            Subject::Net(net) => {
                Chart { parties: names::of_places(net), abreast: PLACES_ABREAST, rows: Vec::new() }
            }
        };
        let cast: BTreeSet<_> = self.steps.iter().filter_map(|step| step.instance).collect();
        let mut marking = subject.net().initial_marking();
        for (at, step) in self.steps.iter().enumerate() {
            let before = (at > 0).then(|| marking.clone());
            step.advance(&mut marking, subject.net());
            let mut rows = match subject {
                Subject::Design { design, program } => {
                    let mut rows = happenings(design, program, step);
                    rows.extend(entries(program, &cast, before.as_ref(), &marking));
                    let remark = step.instance.filter(|_| rows.is_empty());
                    rows.extend(remark.map(|it| marked(it, Tone::Remark, &step.title)));
                    rows
                }
                Subject::Net(net) => firing(net, step, &marking),
            };
            rows.iter_mut().flat_map(|row| &mut row.marks).for_each(|mark| mark.2 = subject.typeset(&mark.2));
            let repeats = self.repeats_from.is_some_and(|from| at >= from);
            chart.rows.extend(rows.into_iter().map(|row| Row { step: at + 1, repeats, ..row }));
        }
        chart
    }
}

fn marked(instance: InstanceId, tone: Tone, text: &str) -> Row {
    Row { marks: vec![(instance.index(), tone, text.to_owned())], ..Row::default() }
}

fn happenings(design: &Design, program: &Program, step: &StoryStep) -> Vec<Row> {
    let firings = || step.transitions.iter().map(|&id| program.firing(id));
    let input = step.instance.filter(|_| firings().any(|it| matches!(it.start, Start::Input(_))));
    let notes = firings().flat_map(|it| &it.notes).map(|id| &program.notes[id.index()]);
    let rows = notes.filter_map(|note| {
        let instance = note.instance.or(step.instance)?;
        match note.kind {
            NoteKind::Send { message, to } => {
                let name = design.messages[message.index()].name.clone();
                let line = Some(Line::Message { from: instance.index(), to: to.index(), name });
                Some(Row { line, ..Row::default() })
            }
            NoteKind::Discard | NoteKind::Dropped | NoteKind::Fault if !note.text.is_empty() => {
                Some(marked(instance, Tone::Trouble, &note.text))
            }
            _ => None,
        }
    });
    input.map(|it| marked(it, Tone::Input, &step.title)).into_iter().chain(rows).collect()
}

/// The states that a step enters. At the start, only those of the instances that will take part.
fn entries(
    program: &Program,
    cast: &BTreeSet<InstanceId>,
    before: Option<&Marking>,
    after: &Marking,
) -> Vec<Row> {
    let is_new = |place| after.is_marked(place) && !before.is_some_and(|it| it.is_marked(place));
    let takes_part = |at: usize| before.is_some() || cast.is_empty() || cast.contains(&at.into());
    let entered =
        program.agents.iter().enumerate().filter(|(at, _)| takes_part(*at)).filter_map(|(at, map)| {
            let names: Vec<_> =
                map.states.iter().filter(|it| is_new(it.place)).map(|it| it.name.as_str()).collect();
            (!names.is_empty()).then(|| (at, Tone::State, names.join(", ")))
        });
    let marks: Vec<_> = entered.collect();
    marks.chunks(AGENTS_ABREAST).map(|marks| Row { marks: marks.to_vec(), ..Row::default() }).collect()
}

fn firing(net: &Net, step: &StoryStep, after: &Marking) -> Vec<Row> {
    let mark = |(place, change): (PlaceId, i128)| {
        let now = after.tokens(place);
        (
            place.index(),
            if change > 0 { Tone::Input } else { Tone::State },
            format!("{} → {now}", i128::from(now) - change),
        )
    };
    let changes = step.transitions.iter().flat_map(|&id| Matrix::Incidence.sparse_row(net.transition(id)));
    let mut marks: Vec<_> = changes.map(mark).collect();
    let name = match marks.drain(marks.len().min(PLACES_ABREAST)..).count() {
        0 => step.title.clone(),
        more => format!("{} (and {more} more places)", step.title),
    };
    Vec::from_iter((!marks.is_empty()).then(|| Row {
        line: Some(Line::Firing(name)),
        marks,
        ..Row::default()
    }))
}
