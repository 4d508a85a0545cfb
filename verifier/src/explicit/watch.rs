//! What is looked for in each marking, and what is added up over all of them.

use netwright_model::formula::Predicate;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Net, Tokens};

use crate::question::{Answer, Goal, Question};
use crate::race::Meter;
use crate::{Bound, Counts, StateSpace};

/// The open goals, by the positions of their questions.
#[derive(Default)]
pub struct Watch<'a> {
    meets: Vec<(usize, &'a Predicate)>,
    /// By transition; empty if there are none at all.
    enables: Vec<Vec<usize>>,
    dead: Vec<usize>,
    crowded: Vec<usize>,
    /// Of looking at one marking.
    pub work: usize,
}

#[derive(Clone, Default)]
pub struct Tally<'a> {
    pub states: u64,
    pub edges: u64,
    max_tokens_place: Tokens,
    pub max_tokens_marking: u128,
    sums: Vec<(usize, &'a [PlaceId], u128)>,
}

/// Roughly, since an evaluation mostly stops early.
fn work_of(predicate: &Predicate) -> usize {
    match predicate {
        Predicate::AtLeast(..) => 4,
        Predicate::SumAtLeast(terms, _) => 4 + 2 * terms.len(),
        Predicate::Not(inner) => 2 + work_of(inner),
        Predicate::All(parts) | Predicate::Any(parts) => 2 + parts.iter().map(work_of).sum::<usize>() * 3 / 4,
    }
}

impl<'a> Watch<'a> {
    pub fn new(net: &Net, meter: &Meter<'a>) -> Self {
        let mut watch = Self::default();
        for (at, question) in meter.questions() {
            let Question::Reach { goal, .. } = question else { continue };
            match goal {
                Goal::Meets(predicate) => watch.meets.push((at, predicate)),
                Goal::Enables(group) => {
                    watch.enables.resize(net.transitions.len(), Vec::new());
                    group.iter().for_each(|id| watch.enables[id.index()].push(at));
                }
                Goal::Dead => watch.dead.push(at),
                Goal::Crowded => watch.crowded.push(at),
            }
        }
        watch.work = watch.meets.iter().map(|(_, predicate)| work_of(predicate)).sum();
        watch
    }

    /// Calls `hit` with each goal that the marking meets, perhaps more than once.
    #[inline]
    pub fn look(
        &self,
        tokens: &impl Fn(PlaceId) -> Tokens,
        is_crowded: bool,
        enabled: &[TransitionId],
        mut hit: impl FnMut(usize),
    ) {
        self.meets.iter().filter(|(_, predicate)| predicate.holds(tokens)).for_each(|&(at, _)| hit(at));
        if !self.enables.is_empty() {
            enabled.iter().flat_map(|id| &self.enables[id.index()]).for_each(|&at| hit(at));
        }
        if enabled.is_empty() {
            self.dead.iter().for_each(|&at| hit(at));
        }
        if is_crowded {
            self.crowded.iter().for_each(|&at| hit(at));
        }
    }
}

impl<'a> Tally<'a> {
    pub fn new(meter: &Meter<'a>) -> Self {
        let sum =
            |(at, question)| if let Question::Most(places) = question { Some((at, places, 0)) } else { None };
        Self { sums: meter.questions().filter_map(sum).collect(), ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, tokens: &impl Fn(PlaceId) -> Tokens, (most, total): (Tokens, u128), edges: usize) {
        self.states += 1;
        self.edges += edges as u64;
        self.max_tokens_place = self.max_tokens_place.max(most);
        self.max_tokens_marking = self.max_tokens_marking.max(total);
        for (_, places, most) in &mut self.sums {
            *most = places.iter().map(|&place| u128::from(tokens(place))).sum::<u128>().max(*most);
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.states += other.states;
        self.edges += other.edges;
        self.max_tokens_place = self.max_tokens_place.max(other.max_tokens_place);
        self.max_tokens_marking = self.max_tokens_marking.max(other.max_tokens_marking);
        self.sums.iter_mut().zip(&other.sums).for_each(|(own, other)| own.2 = own.2.max(other.2));
    }

    /// Answers all that follows from having looked at every reachable marking.
    pub fn conclude(&self, meter: &Meter) {
        self.sums.iter().for_each(|&(at, _, most)| meter.answer(at, Answer::Most(Bound::Tokens(most))));
        let counts = Counts {
            states: self.states.into(),
            edges: self.edges.into(),
            max_tokens_place: self.max_tokens_place,
            max_tokens_marking: self.max_tokens_marking,
        };
        for (at, question) in meter.questions() {
            match question {
                Question::Reach { .. } | Question::Bounded => meter.answer(at, Answer::NoneExists),
                Question::Count => meter.answer(at, Answer::Space(StateSpace::Finite(counts.clone()))),
                Question::Most(_) | Question::Temporal(_) => {}
            }
        }
    }
}
