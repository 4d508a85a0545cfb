//! Random runs, each with a bias of its own. They find deep markings that no search gets to.

use fastrand::Rng;
use netwright_model::id::TransitionId;
use netwright_model::net::{Marking, Net};

use super::watch::Watch;
use crate::Counterexample;
use crate::matrix::Columns;
use crate::question::{Answer, Question, Temporal};
use crate::race::{MILLISECOND, Meter, Step};

const WORK_IN_ALL: u64 = 3000 * MILLISECOND;
const WORK_TO_SHORTEN: u64 = 100 * MILLISECOND;
const LONGEST_RUN: usize = 1 << 20;

pub struct Walker<'a> {
    net: &'a Net,
    columns: Columns,
    random: Rng,
    runs: usize,
    pub marking: Marking,
    pub trace: Vec<TransitionId>,
    enabled: Vec<TransitionId>,
    /// By transition: its position in `enabled`, and how many of its inputs lack tokens.
    position: Vec<usize>,
    lacking: Vec<u32>,
    crowded_places: usize,
    /// A step takes the best of this many enabled transitions, drawn at random.
    draws: usize,
    rank: Vec<u64>,
    /// Whether a transition that has just fired drops to the lowest rank, or fires on if it can.
    tires: bool,
    persists: bool,
    length: usize,
}

/// Looks for every open goal at once.
pub fn run(net: &Net, meter: &Meter) -> Step {
    let (mut walker, start) = (Walker::new(net), net.initial_marking());
    let is_of_use = |(_, it)| {
        matches!(it, Question::Reach { .. } | Question::Temporal(Temporal::Live | Temporal::Reversible))
    };
    while meter.spent() < WORK_IN_ALL && meter.questions().any(is_of_use) {
        let mut watch = Watch::new(net, meter);
        walker.restart(&start, meter)?;
        loop {
            let mut hits = Vec::new();
            let tokens = |place| walker.marking.tokens(place);
            watch.look(&tokens, walker.crowded_places > 0, &walker.enabled, |at| {
                hits.extend(meter.is_open(at).then_some(at))
            });
            for &at in &hits {
                let trace = match meter.question(at) {
                    Question::Reach { goal, traced: true } if meter.is_open(at) => {
                        shorten(net, &start, &walker.trace, |it| goal.is_met(net, it), |_| true, meter)?
                    }
                    _ => Vec::new(),
                };
                meter.answer(at, Answer::trace(trace));
            }
            if walker.trace.len().is_power_of_two() {
                watch = Watch::new(net, meter);
            }
            meter.spend(watch.work + walker.enabled.len())?;
            if !walker.step(meter)? {
                break;
            }
        }
        if walker.enabled.is_empty() && !walker.trace.is_empty() {
            answer_with_dead_end(net, &start, &walker.trace, meter)?;
        }
    }
    Ok(())
}

/// After a dead end nothing fires again, and there is no way back.
fn answer_with_dead_end(net: &Net, start: &Marking, trace: &[TransitionId], meter: &Meter) -> Step {
    for (at, question) in meter.questions() {
        if let Question::Temporal(claim @ (Temporal::Live | Temporal::Reversible)) = question {
            let trace = shorten(net, start, trace, |it| net.enabled(it).next().is_none(), |_| true, meter)?;
            let way = matches!(claim, Temporal::Live).then_some(0);
            meter.answer(at, Answer::Found(Counterexample { trace, repeats_from: None, way }));
        }
    }
    Ok(())
}

/// Leaves out stretches of a trace, and whatever then cannot fire, while it still stays `inside` and
/// ends at a goal.
pub fn shorten(
    net: &Net,
    start: &Marking,
    trace: &[TransitionId],
    is_goal: impl Fn(&Marking) -> bool,
    inside: impl Fn(&Marking) -> bool,
    meter: &Meter,
) -> Step<Vec<TransitionId>> {
    let mut trace = trace.to_vec();
    let finish = |mut marking: Marking, rest: &[TransitionId]| {
        let mut fired = Vec::new();
        for &id in rest {
            if marking.enables(net.transition(id)) {
                (marking.fire(net.transition(id)).is_ok() && inside(&marking)).then(|| fired.push(id))?;
            }
        }
        is_goal(&marking).then_some(fired)
    };
    meter.within(WORK_TO_SHORTEN, || {
        let mut stretch = trace.len();
        while stretch > 0 {
            let (mut at, mut marking, before) = (0, start.clone(), trace.len());
            while at < trace.len() {
                let end = trace.len().min(at + stretch);
                meter.spend(20 * (trace.len() - at) + 2 * net.places.len())?;
                if let Some(rest) = finish(marking.clone(), &trace[end..]) {
                    trace.splice(at.., rest);
                } else {
                    let _ = trace[at..end].iter().try_for_each(|&id| marking.fire(net.transition(id)));
                    at = end;
                }
            }
            stretch = if stretch == 1 && trace.len() < before { trace.len().min(16) } else { stretch / 2 };
        }
        Ok(())
    })?;
    Ok(trace)
}

impl<'a> Walker<'a> {
    pub fn new(net: &'a Net) -> Self {
        Self {
            net,
            columns: Columns::new(net),
            random: Rng::with_seed(0),
            runs: 0,
            marking: Marking(Vec::new()),
            trace: Vec::new(),
            enabled: Vec::new(),
            position: vec![0; net.transitions.len()],
            lacking: Vec::new(),
            crowded_places: 0,
            draws: 1,
            rank: Vec::new(),
            tires: false,
            persists: false,
            length: 0,
        }
    }

    pub fn restart(&mut self, start: &Marking, meter: &Meter) -> Step {
        self.runs += 1;
        // As much work goes into runs of each length as into those of half that length.
        self.length =
            (256_usize << (self.runs.trailing_zeros() + self.runs.ilog2() / 4).min(20)).min(LONGEST_RUN);
        self.draws = [1, 2, 8, 64][self.random.usize(..4)];
        (self.tires, self.persists) = (self.random.u8(..3) == 0, self.random.u8(..4) == 0);
        // Some runs prefer what drains the net, and some what fills it.
        let leaning = self.random.i128(-1..=1);
        let rank = |effect: &Vec<(_, i128)>| {
            let gain = effect.iter().map(|(_, change)| change).sum::<i128>().signum();
            ((gain * leaning + 2) as u64) << 32 | u64::from(self.random.u32(..))
        };
        self.rank = self.columns.effects.iter().map(rank).collect();
        self.marking = start.clone();
        self.trace.clear();
        self.crowded_places = start.0.iter().filter(|&&tokens| tokens > 1).count();
        let lacking = self
            .net
            .transitions
            .iter()
            .map(|it| it.inputs.iter().filter(|arc| start.tokens(arc.place) < arc.weight));
        self.lacking = lacking.map(|arcs| arcs.count() as u32).collect();
        self.enabled = self.net.enabled(start).collect();
        self.enabled.iter().enumerate().for_each(|(at, id)| self.position[id.index()] = at);
        meter.spend(500 + 50 * self.rank.len() + 2 * start.0.len())
    }

    /// Makes the run this long, and free of bias.
    pub fn go_on_for(&mut self, firings: usize) {
        (self.length, self.draws, self.persists) = (firings.min(LONGEST_RUN), 1, false);
    }

    /// False at the end of the run.
    pub fn step(&mut self, meter: &Meter) -> Step<bool> {
        if self.enabled.is_empty() || self.trace.len() >= self.length {
            return Ok(false);
        }
        let again = self
            .trace
            .last()
            .filter(|it| self.persists && self.lacking[it.index()] == 0 && self.random.u8(..) > 0);
        let draws = self.draws.min(2 * self.enabled.len());
        let drawn = (0..draws).map(|_| self.enabled[self.random.usize(..self.enabled.len())]);
        let Some(id) = again.copied().or_else(|| drawn.max_by_key(|id| self.rank[id.index()])) else {
            return Ok(false);
        };
        if self.tires {
            self.rank[id.index()] = (LONGEST_RUN - self.trace.len()) as u64;
        }
        meter.spend(4 * draws)?;
        self.fire(id, meter)
    }

    pub fn enabled(&self) -> &[TransitionId] {
        &self.enabled
    }

    /// Fires an enabled transition, unless a place would overflow.
    pub fn fire(&mut self, id: TransitionId, meter: &Meter) -> Step<bool> {
        let effect = &self.columns.effects[id.index()];
        if effect
            .iter()
            .any(|&(place, change)| i128::from(self.marking.tokens(place)) + change > u64::MAX.into())
        {
            return Ok(false);
        }
        let mut work = 50;
        for &(place, change) in effect {
            let old = self.marking.tokens(place);
            let new = old.wrapping_add(change as u64);
            self.marking.0[place.index()] = new;
            self.crowded_places = self.crowded_places + usize::from(new > 1) - usize::from(old > 1);
            let readers = &self.columns.readers[place.index()];
            work += 5 + 3 * readers.len();
            for &(reader, _) in readers.iter().filter(|&&(_, weight)| (old < weight) != (new < weight)) {
                let lacking = &mut self.lacking[reader.index()];
                *lacking = if new > old { *lacking - 1 } else { *lacking + 1 };
                if *lacking == 0 {
                    self.position[reader.index()] = self.enabled.len();
                    self.enabled.push(reader);
                } else if *lacking == 1 && new < old {
                    let at = self.position[reader.index()];
                    self.enabled.swap_remove(at);
                    self.enabled.get(at).inspect(|moved| self.position[moved.index()] = at);
                }
            }
        }
        self.trace.push(id);
        meter.spend(work).map(|()| true)
    }
}
