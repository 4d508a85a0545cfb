//! Transitions as chains of changes to levels, from the highest level that each touches down.
//!
//! Equal tails are one chain, so the cache serves all the transitions that end alike. Chains that
//! have done the same so far go on together, as a bundle.

use std::rc::Rc;

use foldhash::HashMap;

use super::forest::{Local, Operation};
use super::levels::{ChangeId, DISABLED, Event, Levels};

/// Doubles as the name of an operation in the cache.
pub type LinkId = u32;
pub type RelationId = u32;
pub type BundleId = u32;

/// The relation of no transitions.
pub const NOTHING: RelationId = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Link {
    /// Zero at the end of a chain.
    pub level: u32,
    pub change: ChangeId,
    /// For a bundle, its number.
    pub next: LinkId,
    /// Results are closed under this relation.
    pub closure: RelationId,
}

/// Some events, by the highest level that each touches.
pub struct Relation {
    /// The end of a chain whose input is not closed yet.
    pub start: LinkId,
    pub by_level: Vec<Option<BundleId>>,
    /// The lowest level that has events.
    pub bottom: usize,
}

/// Chains of which any one may be followed. It acts on the highest level that they touch.
struct Bundle {
    chains: Rc<[LinkId]>,
    /// By local marking: a range in `Events::moves`.
    known: Vec<(u32, u32)>,
}

/// Tests on many levels could split a bundle in exponentially many ways. Past this, chains go alone.
const BUNDLES_FOR_A_CHAIN: usize = 32;
const UNKNOWN: (u32, u32) = (u32::MAX, 0);

pub struct Events {
    links: Vec<Link>,
    numbers: HashMap<Link, LinkId>,
    bundles: Vec<Bundle>,
    bundle_numbers: HashMap<Rc<[LinkId]>, BundleId>,
    room_in_bundles: usize,
    pub relations: Vec<Relation>,
    /// Where an event takes a local marking, and the rest of its chain.
    pub moves: Vec<(Local, LinkId)>,
}

impl Events {
    pub fn new(levels: &mut Levels) -> Self {
        let links = vec![Link::end(NOTHING); Operation::FIRST_FREE as usize];
        let mut events = Self {
            links,
            numbers: HashMap::default(),
            bundles: Vec::new(),
            bundle_numbers: HashMap::default(),
            room_in_bundles: 0,
            relations: Vec::new(),
            moves: Vec::new(),
        };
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

    pub fn chain(&mut self, levels: &mut Levels, event: Event, closure: RelationId) -> LinkId {
        let end = self.number(Link::end(closure));
        let footprint = levels.footprint(event).into_iter();
        footprint.fold(end, |next, (level, change)| {
            self.number(Link { level: level as u32, change, next, closure })
        })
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
        levels.bytes += 8 * by_level.len();
        let bundle = |mut chains: Vec<LinkId>| {
            chains.sort_unstable();
            chains.dedup();
            self.room_in_bundles += BUNDLES_FOR_A_CHAIN * chains.len();
            (!chains.is_empty()).then(|| self.bundle(levels, chains))
        };
        let by_level: Vec<_> = by_level.into_iter().map(bundle).collect();
        self.links.push(Link { change: Link::UNCLOSED, ..Link::end(closure) });
        self.relations.push(Relation {
            start: self.links.len() as LinkId - 1,
            bottom: by_level.iter().position(Option::is_some).unwrap_or(usize::MAX),
            by_level,
        });
        id
    }

    /// One link for several chains, which are in order.
    fn together(&mut self, levels: &mut Levels, chains: Vec<LinkId>) -> Option<LinkId> {
        let highest = chains.iter().map(|&chain| self.link(chain)).max_by_key(|link| link.level)?;
        if chains.len() == 1 {
            return None;
        }
        if !self.bundle_numbers.contains_key(&chains[..]) {
            self.room_in_bundles = self.room_in_bundles.checked_sub(chains.len())?;
        }
        let next = self.bundle(levels, chains);
        Some(self.number(Link { change: Link::BUNDLE, next, ..highest }))
    }

    fn bundle(&mut self, levels: &mut Levels, chains: Vec<LinkId>) -> BundleId {
        *self.bundle_numbers.entry(chains.into()).or_insert_with_key(|chains| {
            levels.bytes += 200 + size_of_val(&chains[..]);
            self.bundles.push(Bundle { chains: chains.clone(), known: Vec::new() });
            self.bundles.len() as BundleId - 1
        })
    }

    /// The positions in `moves` of what the bundle does with a local marking.
    #[inline]
    pub fn moves_from(
        &mut self,
        levels: &mut Levels,
        bundle: BundleId,
        local: Local,
    ) -> std::ops::Range<usize> {
        let (start, end) = match self.bundles[bundle as usize].known.get(local as usize) {
            Some(&known) if known != UNKNOWN => known,
            _ => self.find_moves(levels, bundle, local),
        };
        start as usize..end as usize
    }

    #[cold]
    fn find_moves(&mut self, levels: &mut Levels, bundle: BundleId, local: Local) -> (u32, u32) {
        let links = self.bundles[bundle as usize].chains.iter().map(|&chain| (chain, self.link(chain)));
        let level = links.clone().map(|(_, link)| link.level).max();
        let follow = |(chain, link): (LinkId, Link)| match Some(link.level) == level {
            true => (levels.work_out(link.change, local), link.next),
            false => (local, chain),
        };
        let mut moves: Vec<_> = links.map(follow).filter(|it| it.0 != DISABLED).collect();
        moves.sort_unstable();
        moves.dedup();
        let start = self.moves.len();
        for alike in moves.chunk_by(|one, other| one.0 == other.0) {
            match self.together(levels, alike.iter().map(|it| it.1).collect()) {
                Some(rest) => self.moves.push((alike[0].0, rest)),
                None => self.moves.extend(alike),
            }
        }
        let known = &mut self.bundles[bundle as usize].known;
        let missing = (local as usize + 1).saturating_sub(known.len());
        levels.bytes += size_of_val(&self.moves[start..]) + missing * size_of_val(&UNKNOWN);
        known.resize(known.len() + missing, UNKNOWN);
        known[local as usize] = (start as u32, self.moves.len() as u32);
        known[local as usize]
    }
}

impl Link {
    const UNCLOSED: ChangeId = ChangeId::MAX;
    const BUNDLE: ChangeId = ChangeId::MAX - 1;

    fn end(closure: RelationId) -> Self {
        Self { level: 0, change: 0, next: 0, closure }
    }

    pub fn bundle(self) -> Option<BundleId> {
        (self.change == Self::BUNDLE).then_some(self.next)
    }

    /// Whether an end of a chain meets only sets that are closed already.
    pub fn meets_closed_sets(self) -> bool {
        self.change != Self::UNCLOSED
    }
}
