//! Transitions as chains of changes to levels, from the highest level that each touches down.
//!
//! Equal tails are one chain, so the cache serves all the transitions that end alike.

use std::collections::BTreeMap;

use foldhash::HashMap;
use netwright_model::net::{Arc, Tokens};

use super::forest::{Local, Operation};
use super::levels::{Arcs, ChangeId, DISABLED, Levels};

/// Doubles as the name of an operation in the cache.
pub type LinkId = u32;
pub type RelationId = u32;

/// The relation of no transitions.
pub const NOTHING: RelationId = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Link {
    /// Zero at the end of a chain.
    pub level: u32,
    pub change: ChangeId,
    pub next: LinkId,
    /// Results are closed under this relation.
    pub closure: RelationId,
}

/// What a transition takes and gives. Swapping the two runs it backwards.
pub type Event<'a> = (&'a [Arc], &'a [Arc]);

/// Some events, by the highest level that each touches.
pub struct Relation {
    /// The end of a chain whose input is not closed yet.
    pub start: LinkId,
    pub by_level: Vec<Vec<LinkId>>,
    /// The lowest level that has events.
    pub bottom: usize,
    /// By level and local marking: a range in `Events::moves`.
    known: Vec<Vec<Option<(u32, u32)>>>,
}

pub struct Events {
    links: Vec<Link>,
    numbers: HashMap<Link, LinkId>,
    pub relations: Vec<Relation>,
    /// Where an event takes a local marking, and the rest of its chain.
    pub moves: Vec<(Local, LinkId)>,
}

impl Events {
    pub fn new(levels: &mut Levels) -> Self {
        let links = vec![Link::end(NOTHING); Operation::FIRST_FREE as usize];
        let mut events =
            Self { links, numbers: HashMap::default(), relations: Vec::new(), moves: Vec::new() };
        events.relation(levels, [], false);
        events
    }

    #[inline]
    pub fn link(&self, id: LinkId) -> Link {
        self.links[id as usize]
    }

    fn number(&mut self, link: Link) -> LinkId {
        *self.numbers.entry(link).or_insert_with(|| {
            self.links.push(link);
            self.links.len() as LinkId - 1
        })
    }

    pub fn chain(&mut self, levels: &mut Levels, (takes, gives): Event, closure: RelationId) -> LinkId {
        let mut weights: BTreeMap<_, [Tokens; 2]> = BTreeMap::new();
        for (side, arcs) in [takes, gives].into_iter().enumerate() {
            arcs.iter().for_each(|it| {
                weights.entry((levels.level_of[it.place.index()], it.place)).or_default()[side] = it.weight
            });
        }
        let weights: Vec<_> = weights.into_iter().collect();
        let mut next = self.number(Link::end(closure));
        for together in weights.chunk_by(|one, other| one.0.0 == other.0.0) {
            let level = together[0].0.0;
            let arcs: Arcs =
                together.iter().map(|&((_, place), [taken, given])| (place, taken, given)).collect();
            next =
                self.number(Link { level: level as u32, change: levels.change(level, arcs), next, closure });
        }
        next
    }

    /// A relation is for taking single steps, or else for closing sets under it.
    pub fn relation<'a>(
        &mut self,
        levels: &mut Levels,
        events: impl IntoIterator<Item = Event<'a>>,
        closes: bool,
    ) -> RelationId {
        let id = self.relations.len() as RelationId;
        let closure = if closes { id } else { NOTHING };
        let mut by_level = vec![Vec::new(); levels.top() + 1];
        for event in events.into_iter().filter(|(takes, gives)| !closes || takes != gives) {
            let chain = self.chain(levels, event, closure);
            by_level[self.link(chain).level as usize].push(chain);
        }
        for chains in &mut by_level {
            chains.sort_unstable();
            chains.dedup();
        }
        levels.bytes += by_level.iter().map(|chains| 64 + 100 * chains.len()).sum::<usize>();
        self.links.push(Link { change: Link::UNCLOSED, ..Link::end(closure) });
        self.relations.push(Relation {
            start: self.links.len() as LinkId - 1,
            bottom: by_level.iter().position(|chains| !chains.is_empty()).unwrap_or(usize::MAX),
            known: vec![Vec::new(); by_level.len()],
            by_level,
        });
        id
    }

    /// The positions in `moves` of the events that start at this level and that it enables.
    #[inline]
    pub fn moves_from(
        &mut self,
        levels: &mut Levels,
        relation: RelationId,
        level: usize,
        local: Local,
    ) -> std::ops::Range<usize> {
        let known = self.relations[relation as usize].known[level].get(local as usize).copied().flatten();
        let (start, end) = known.unwrap_or_else(|| self.find_moves(levels, relation, level, local));
        start as usize..end as usize
    }

    #[cold]
    fn find_moves(
        &mut self,
        levels: &mut Levels,
        relation: RelationId,
        level: usize,
        local: Local,
    ) -> (u32, u32) {
        let (Relation { by_level, known, .. }, start) =
            (&mut self.relations[relation as usize], self.moves.len());
        let links = by_level[level].iter().map(|&chain| self.links[chain as usize]);
        self.moves.extend(
            links.map(|it| (levels.work_out(it.change, local), it.next)).filter(|it| it.0 != DISABLED),
        );
        let known = &mut known[level];
        levels.bytes += 24 + size_of_val(&self.moves[start..]);
        known.resize(known.len().max(local as usize + 1), None);
        *known[local as usize].insert((start as u32, self.moves.len() as u32))
    }
}

impl Link {
    const UNCLOSED: ChangeId = ChangeId::MAX;

    fn end(closure: RelationId) -> Self {
        Self { level: 0, change: 0, next: 0, closure }
    }

    /// Whether an end of a chain meets only sets that are closed already.
    pub fn meets_closed_sets(self) -> bool {
        self.change != Self::UNCLOSED
    }
}
