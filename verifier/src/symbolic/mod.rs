//! Answers questions on the set of all reachable markings, held as a decision diagram.

mod cache;
mod events;
mod forest;
mod levels;
mod loops;
mod measure;
pub mod order;
mod paths;
pub mod rehearse;
mod retrace;
mod saturate;
mod seeds;
mod select;
mod shadow;
mod temporal;

use std::cell::OnceCell;

use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Arc, Net};

use crate::matrix::Columns;
use crate::question::{Answer, Goal, Question, Temporal};
use crate::race::{MILLISECOND, Meter, Quits, Step};
use crate::reduction::Pools;
use crate::{Bound, StateSpace};
use events::RelationId;
use forest::{EMPTY, Node};
use levels::Footprint;
use measure::Measure;
use saturate::{ANYWHERE, Diagrams};

const WORK_BEFORE_SEEDS: u64 = 100 * MILLISECOND;
const LEAST_WORK_FOR_A_QUESTION: u64 = 300 * MILLISECOND;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Motion {
    Forward,
    Backward,
    /// Keeps the markings that enable the transition.
    Stay,
}

struct Space<'a, 'm> {
    meter: &'a Meter<'m>,
    pools: &'a Pools<'a>,
    net: &'a Net,
    diagrams: Diagrams<'a, 'm>,
    reachable: Node,
    /// By transition, once known.
    can_fire: Option<Vec<bool>>,
    all: Vec<TransitionId>,
    /// By transition.
    footprints: Vec<Footprint>,
    columns: OnceCell<Columns>,
    relations: foldhash::HashMap<(Motion, bool, Vec<TransitionId>), RelationId>,
}

/// Whether pooling places keeps the answer, given that no place is pooled that a predicate reads.
pub fn survives_pooling(question: &Question) -> bool {
    !matches!(question, Question::Temporal(_) | Question::Reach { goal: Goal::Dead, .. })
}

/// Cheap questions go first.
fn cost(question: &Question) -> u8 {
    match question {
        Question::Bounded => 0,
        Question::Reach { traced: false, .. } | Question::Most(_) => 1,
        Question::Reach { .. } => 2,
        Question::Count => 3,
        Question::Temporal(Temporal::LeadsTo(..) | Temporal::Ctl(_)) => 5,
        Question::Temporal(_) => 4,
    }
}

/// The levels group the pooled net's places, from the bottom up.
pub fn run(pools: &Pools, levels: &[Vec<PlaceId>], is_hinted: bool, meter: &Meter) -> Step {
    let is_whole = pools.members.len() == pools.whole.places.len();
    let mut questions: Vec<_> =
        meter.questions().filter(|(_, it)| is_whole || survives_pooling(it)).collect();
    questions.sort_by_key(|(_, question)| cost(question));
    meter.set_quits(Quits::IfOvertaken);
    meter.for_sake_of(&questions.iter().map(|(at, _)| *at).collect::<Vec<_>>(), || {
        let mut space = Space::explore(pools, levels, is_hinted, meter)?;
        meter.set_quits(Quits::Never);
        space.diagrams.forest.announce_if_vast()?;
        if is_whole {
            meter.announce_diagram();
        }
        let mut ways_kept = vec![0; questions.iter().map(|(at, _)| at + 1).max().unwrap_or(0)];
        let budgets = meter.spent().max(LEAST_WORK_FOR_A_QUESTION)..=u64::MAX;
        meter.in_turn(questions, budgets, |at, question| {
            space.tidy(&mut [])?;
            space.answer(question, &mut ways_kept[at]).map(Some)
        })
    })
}

/// Builds the diagram for one goal alone.
pub fn find(net: &Net, levels: &[Vec<PlaceId>], goal: Goal, meter: &Meter) -> Step<Answer> {
    Space::explore(&Pools::none(net), levels, false, meter)?
        .answer(Question::Reach { goal, traced: true }, &mut 0)
}

impl<'a, 'm> Space<'a, 'm> {
    fn explore(
        pools: &'a Pools<'a>,
        levels: &[Vec<PlaceId>],
        is_hinted: bool,
        meter: &'a Meter<'m>,
    ) -> Step<Self> {
        let (net, mut diagrams) = (&*pools.net, Diagrams::new(levels, meter));
        let footprints =
            net.transitions.iter().map(|it| diagrams.levels.footprint((&it.inputs, &it.outputs))).collect();
        let all = (0..net.transitions.len()).map(TransitionId::from).collect();
        let mut space = Self {
            meter,
            pools,
            net,
            diagrams,
            reachable: EMPTY,
            can_fire: None,
            all,
            footprints,
            columns: OnceCell::new(),
            relations: Default::default(),
        };
        let mut start = space.diagrams.only(&net.initial_marking())?;
        if is_hinted
            && meter.within(WORK_BEFORE_SEEDS, || space.closure(Motion::Forward, start, ANYWHERE))?.is_none()
            && let Some(seed) = seeds::find(net, levels, meter)?
        {
            let seed = space.diagrams.only(&seed)?;
            start = space.diagrams.forest.union(start, seed)?;
        }
        space.reachable = space.closure(Motion::Forward, start, ANYWHERE)?;
        Ok(space)
    }

    /// When memory runs short, frees all but the reachable set and these, which get new numbers.
    fn tidy(&mut self, sets: &mut [&mut Node]) -> Step {
        if !self.diagrams.forest.is_worth_tidying() {
            return Ok(());
        }
        let mut sets: Vec<_> = sets.iter_mut().map(|set| &mut **set).chain([&mut self.reachable]).collect();
        self.diagrams.forest.keep_only(&mut sets)
    }

    fn relation(&mut self, motion: Motion, closes: bool, transitions: &[TransitionId]) -> Step<RelationId> {
        let key = (motion, closes, transitions.to_vec());
        self.meter.spend(2 * transitions.len())?;
        if let Some(&known) = self.relations.get(&key) {
            return Ok(known);
        }
        let events = transitions.iter().map(|&id| self.net.transition(id)).map(|it| match motion {
            Motion::Forward => (&it.inputs[..], &it.outputs[..]),
            Motion::Backward => (&it.outputs[..], &it.inputs[..]),
            Motion::Stay => (&it.inputs[..], &it.inputs[..]),
        });
        let relation = self.diagrams.relation(events, closes)?;
        Ok(*self.relations.entry(key).or_insert(relation))
    }

    fn closure(&mut self, motion: Motion, set: Node, within: Node) -> Step<Node> {
        let relation = self.relation(motion, true, &self.all.clone())?;
        self.diagrams.closure(relation, set, within)
    }

    fn step(&mut self, motion: Motion, transitions: &[TransitionId], set: Node, within: Node) -> Step<Node> {
        let relation = self.relation(motion, false, transitions)?;
        self.diagrams.step(relation, set, within)
    }

    fn enabling(&mut self, transitions: &[TransitionId], set: Node) -> Step<Node> {
        self.step(Motion::Stay, transitions, set, ANYWHERE)
    }

    fn dead(&mut self, set: Node) -> Step<Node> {
        let alive = self.enabling(&self.all.clone(), set)?;
        self.diagrams.forest.difference(set, alive)
    }

    /// For each of the transitions, whether some marking of the set enables it.
    fn enabled_in(&mut self, transitions: &[TransitionId], set: Node) -> Step<Vec<bool>> {
        self.diagrams.which_are_held(set, transitions.iter().map(|&id| &self.net.transition(id).inputs[..]))
    }

    /// `ways_kept` is how many ways of a `leads to` earlier attempts have shown to hold.
    fn answer(&mut self, question: Question, ways_kept: &mut usize) -> Step<Answer> {
        Ok(match question {
            Question::Bounded => Answer::NoneExists,
            Question::Count => Answer::Space(StateSpace::Finite(
                Measure::new(&mut self.diagrams, self.pools, self.reachable)?.counts()?,
            )),
            Question::Most(places) => {
                // All of a pool's tokens can lie in whichever of its places is named most often.
                let (mut named, mut factors) =
                    (vec![0; self.pools.whole.places.len()], vec![0; self.net.places.len()]);
                for &place in places {
                    named[place.index()] += 1;
                    let factor = &mut factors[self.pools.pool_of(place).index()];
                    *factor = named[place.index()].max(*factor);
                }
                let measure = Measure::new(&mut self.diagrams, self.pools, self.reachable)?;
                Answer::Most(Bound::Tokens(measure.most(|pool| factors[pool.index()])?))
            }
            Question::Reach { goal, traced } => match self.find(goal, traced)? {
                None => Answer::NoneExists,
                Some(_) if !traced => Answer::trace(Vec::new()),
                Some(set) => Answer::trace(self.whole_trace(goal, set)?),
            },
            Question::Temporal(claim) => Answer::of(self.counterexample(claim, ways_kept)?),
        })
    }

    /// The reachable markings that meet the goal, if any do. Unless `exact`, perhaps others too.
    fn find(&mut self, goal: Goal, exact: bool) -> Step<Option<Node>> {
        let set = match goal {
            Goal::Meets(predicate) => {
                self.diagrams.select(self.reachable, &self.pools.translate(predicate))?
            }
            Goal::Dead => self.dead(self.reachable)?,
            Goal::Enables(group) => {
                if self.can_fire.is_none() {
                    self.can_fire = Some(self.enabled_in(&self.all.clone(), self.reachable)?);
                }
                let live = group.iter().filter(|id| self.can_fire.as_ref().is_some_and(|it| it[id.index()]));
                match &live.copied().collect::<Vec<_>>()[..] {
                    [] => EMPTY,
                    live if exact => self.enabling(live, self.reachable)?,
                    _ => self.reachable,
                }
            }
            Goal::Crowded => {
                let pairs: Vec<_> =
                    (0..self.net.places.len()).map(|it| [Arc { place: it.into(), weight: 2 }]).collect();
                let relation = self.diagrams.relation(pairs.iter().map(|it| (&it[..], &it[..])), false)?;
                self.diagrams.step(relation, self.reachable, ANYWHERE)?
            }
        };
        Ok((set != EMPTY).then_some(set))
    }

    /// A trace to the set, with the moves put back that make the whole net meet the goal.
    fn whole_trace(&mut self, goal: Goal, set: Node) -> Step<Vec<TransitionId>> {
        let (trace, end) = self.known_path(&self.net.initial_marking(), set, self.reachable)?;
        if self.pools.members.len() == self.pools.whole.places.len() {
            return Ok(trace);
        }
        let wanted = match goal {
            Goal::Enables(group) => {
                let enabled = group.iter().find(|&&id| end.enables(self.net.transition(id)));
                enabled.map(|&id| self.pools.whole.transition(id).inputs.clone())
            }
            Goal::Crowded => {
                let crowded = end.0.iter().position(|&tokens| tokens > 1);
                crowded.map(|pool| vec![Arc { place: self.pools.members[pool][0], weight: 2 }])
            }
            Goal::Meets(_) | Goal::Dead => None,
        };
        self.pools.restore(&trace, &wanted.unwrap_or_default(), self.meter)
    }
}
