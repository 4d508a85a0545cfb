//! Finding a place in the node's record, and reading the entries around it as frames.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use netwright_model::design::Design;
use netwright_model::program::{BeliefMap, OpenId, Program, Source};
use netwright_runtime::control::{AgentStatus, BeliefStatus};
use netwright_runtime::record::{Entry, Page, Record, RecordError, Recorded};
use netwright_verifier::Counterexample;

use super::frames::{Event, Frame, Run, plain_step};
use crate::analysis::Story;
use crate::record::Told;
use crate::studio::live::clock;

/// So many entries are shown on each side of the one that was found.
const AROUND: usize = 25;

/// A page's number, and a position among its entries.
pub type Spot = (u64, usize);

pub enum Query {
    Latest,
    /// The first entry from one millisecond to another, or else the last entry before them.
    Time([u64; 2]),
    /// The last entry before a spot that holds these words.
    Before(Spot, String),
    /// The first entry from a spot on.
    From(Spot),
}

pub struct Excerpt {
    pub page: Page,
    pub design: Arc<Recorded>,
    pub entries: Range<usize>,
    pub found: usize,
    /// False if nothing happened at the time that was asked for.
    pub is_exact: bool,
}

impl Query {
    /// `None` if there is no such entry, or the search was cancelled.
    pub fn run(
        &self,
        record: &mut Record,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<Excerpt>, RecordError> {
        let pages = 0..=record.last();
        let up_to = |number| pages.clone().rev().filter(|&at| record.number(at) <= number).collect();
        let (order, is_backwards): (Vec<_>, _) = match *self {
            Self::Latest => (up_to(u64::MAX), true),
            Self::Before((number, _), _) => (up_to(number), true),
            Self::Time([first, last]) => (record.between(first, last), false),
            Self::From((number, _)) => {
                (pages.clone().filter(|&at| record.number(at) >= number).collect(), false)
            }
        };
        let fits = |told: Told, spot: Spot| match self {
            Self::Latest => true,
            Self::Before(end, words) => spot < *end && told.holds(words),
            Self::Time([first, last]) => (*first..=*last).contains(&told.entry.unix_millis),
            Self::From(start) => spot >= *start,
        };
        let found = search(record, order.into_iter().take_while(|_| !is_cancelled()), is_backwards, fits)?;
        let (Self::Time([first, _]), None) = (self, &found) else { return Ok(found) };
        let earlier = (0..=record.page_at(*first)).rev();
        let found = search(record, earlier, true, |told, _| told.entry.unix_millis < *first)?;
        Ok(found.map(|excerpt| Excerpt { is_exact: false, ..excerpt }))
    }
}

/// A page that cannot be read is passed over, and is the error if nothing is found on the others.
fn search(
    record: &mut Record,
    pages: impl Iterator<Item = usize>,
    is_backwards: bool,
    fits: impl Fn(Told, Spot) -> bool,
) -> Result<Option<Excerpt>, RecordError> {
    let mut outcome = Ok(None);
    for at in pages {
        let Ok((page, design)) = record.read(at).map_err(|error| outcome = Err(error)) else { continue };
        let (head, program, mut entries) = (&page.head, &*design.program, page.entries.iter().enumerate());
        let is_it = |&(at, entry): &(usize, &Entry)| fits(Told { entry, head, program }, (head.number, at));
        if let Some((found, _)) = if is_backwards { entries.rfind(is_it) } else { entries.find(is_it) } {
            let entries = found.saturating_sub(AROUND)..page.entries.len().min(found + AROUND + 1);
            return Ok(Some(Excerpt { page, design, entries, found, is_exact: true }));
        }
    }
    outcome
}

impl Excerpt {
    pub fn spot(&self, entry: usize) -> Spot {
        (self.page.head.number, entry)
    }

    pub fn told(&self, entry: usize) -> Told<'_> {
        Told { entry: &self.page.entries[entry], head: &self.page.head, program: &self.design.program }
    }

    /// For the design that ran. Each frame's moment is the position of its entry.
    pub fn run(&self, design: &Design) -> Run {
        let (program, head, mut run) = (&*self.design.program, &self.page.head, Run::default());
        let (mut marking, mut beliefs) = (head.marking.clone(), HashMap::new());
        beliefs.extend(head.beliefs.iter().map(|(id, value)| (*id, value)));
        for (at, entry) in self.page.entries[..self.entries.end].iter().enumerate() {
            let (before, told) = (marking.clone(), self.told(at));
            // The page was replayed when it was read.
            let _ = entry.fired.iter().try_for_each(|&id| marking.fire(program.net.transition(id)));
            beliefs.extend(entry.beliefs.iter().map(|(id, value)| (*id, value)));
            if !self.entries.contains(&at) {
                continue;
            }
            let trace = Counterexample { trace: entry.fired.clone(), ..Counterexample::default() };
            let mut steps = Story::going_on(program, before.clone(), &trace).steps;
            let mut reached = if steps.is_empty() { marking.clone() } else { before.clone() };
            let mut sentences = told.sentences().into_iter();
            match steps.first_mut() {
                Some(first) if entry.card.is_some() || entry.reading.is_some() => first.title = told.cause(),
                Some(_) => {}
                None => steps.push(plain_step(&sentences.next().unwrap_or_default())),
            }
            let mut last_marking = before;
            for step in steps {
                step.advance(&mut reached, &program.net);
                let mut frame =
                    Frame { time: clock(entry.unix_millis), moment: at, ..Frame::new(step, reached.clone()) };
                // The data was real, and so were the durations.
                frame.step.caveats.clear();
                frame.chart_notes(design, program);
                frame.chart_entries(program, Some(&last_marking));
                last_marking = frame.marking.clone();
                run.frames.push(frame);
            }
            let Some(last) = run.frames.last_mut() else { continue };
            last.step.details.extend(told.lines().into_iter().filter(|line| *line != last.step.title));
            last.reported = open_beliefs(program, &beliefs);
            for line in &entry.lines {
                let agent = program.agents.iter().position(|agent| agent.name == line.source);
                last.events
                    .extend(agent.map(|agent| (agent.into(), Event::Remark, format!("“{}”", line.text))));
            }
        }
        run
    }
}

fn open_beliefs(program: &Program, values: &HashMap<OpenId, &String>) -> Vec<AgentStatus> {
    let belief = |belief: &BeliefMap| {
        let Source::Open(id) = belief.source else { return None };
        Some(BeliefStatus {
            name: belief.name.clone(),
            value: values.get(&id)?.to_string(),
            tracked: false,
            summary: None,
        })
    };
    let agents = program.agents.iter().map(|agent| AgentStatus {
        name: agent.name.clone(),
        state: None,
        beliefs: agent.beliefs.iter().filter_map(belief).collect(),
    });
    agents.collect()
}
