//! What a diagram's levels mean. Each stands for some places, and numbers their markings as they turn up.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};
use hashbrown::HashTable;
use netwright_model::id::PlaceId;
use netwright_model::net::{Arc, Marking, Tokens};

use super::forest::Local;
use crate::matrix::merge;

/// Where a change leads when it lacks tokens, or gives more than can be counted.
pub const DISABLED: Local = Local::MAX;
pub const OVERFLOW: Local = Local::MAX - 1;
const UNKNOWN: Local = Local::MAX - 2;

/// The places that hold tokens, in order.
type Tokenised = [(PlaceId, Tokens)];
/// For some places of one level, in order: the tokens taken, and then the tokens given.
type Arcs = Vec<(PlaceId, Tokens, Tokens)>;
pub type ChangeId = u32;
pub type Footprint = Vec<(usize, ChangeId)>;
/// What a transition takes and gives. Swapping the two runs it backwards.
pub type Event<'a> = (&'a [Arc], &'a [Arc]);

struct Change {
    level: usize,
    arcs: Arcs,
    /// By local marking, as far as it has been asked.
    leads_to: Vec<Local>,
}

#[derive(Default)]
struct Level {
    /// The markings one after another, and where each ends.
    entries: Vec<(PlaceId, Tokens)>,
    ends: Vec<usize>,
    /// With each number its marking's hash, so that growing reads no marking.
    numbers: HashTable<(u32, Local)>,
}

fn hash(marking: &Tokenised) -> u32 {
    FixedState::default().hash_one(marking) as u32
}

fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Level {
    fn marking(&self, local: Local) -> &Tokenised {
        let start = local.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.entries[start..self.ends[local as usize]]
    }

    fn find(&self, marking: &Tokenised) -> Option<Local> {
        self.numbers.find(widened(hash(marking)), |&(_, local)| self.marking(local) == marking).map(|it| it.1)
    }
}

pub struct Levels {
    /// Level 0 has no places.
    pub places: Vec<Vec<PlaceId>>,
    pub level_of: Vec<usize>,
    levels: Vec<Level>,
    changes: Vec<Change>,
    change_numbers: HashMap<Arcs, ChangeId>,
    pub bytes: usize,
}

impl Levels {
    /// The groups hold each place once, from the bottom level up.
    pub fn new(groups: &[Vec<PlaceId>]) -> Self {
        let mut places = [&[Vec::new()], groups].concat();
        let mut level_of = vec![0; groups.iter().map(Vec::len).sum()];
        for (level, group) in places.iter_mut().enumerate() {
            group.sort_unstable();
            group.iter().for_each(|place| level_of[place.index()] = level);
        }
        let levels = places.iter().map(|_| Level::default()).collect();
        Self { places, level_of, levels, changes: Vec::new(), change_numbers: HashMap::new(), bytes: 0 }
    }

    pub fn top(&self) -> usize {
        self.places.len() - 1
    }

    /// How many local markings the level has met.
    pub fn markings(&self, level: usize) -> usize {
        self.levels[level].ends.len()
    }

    pub fn changes(&self) -> usize {
        self.changes.len()
    }

    pub fn marking(&self, level: usize, local: Local) -> &[(PlaceId, Tokens)] {
        self.levels[level].marking(local)
    }

    pub fn tokens(&self, local: Local, place: PlaceId) -> Tokens {
        let marking = self.marking(self.level_of[place.index()], local);
        marking.iter().find(|entry| entry.0 == place).map_or(0, |entry| entry.1)
    }

    /// The level's part of a whole marking.
    pub fn local(&mut self, level: usize, marking: &Marking) -> Local {
        self.number(level, &self.part(level, marking))
    }

    pub fn known_local(&self, level: usize, marking: &Marking) -> Option<Local> {
        self.levels[level].find(&self.part(level, marking))
    }

    fn part(&self, level: usize, marking: &Marking) -> Vec<(PlaceId, Tokens)> {
        self.places[level]
            .iter()
            .map(|&place| (place, marking.tokens(place)))
            .filter(|entry| entry.1 > 0)
            .collect()
    }

    fn number(&mut self, level: usize, marking: &[(PlaceId, Tokens)]) -> Local {
        let level = &mut self.levels[level];
        level.find(marking).unwrap_or_else(|| {
            let (hash, local) = (hash(marking), level.ends.len() as Local);
            // A draft has a place for it too, and the table may be about to double.
            self.bytes += 56 + size_of_val(marking);
            level.entries.extend(marking);
            level.ends.push(level.entries.len());
            level.numbers.insert_unique(widened(hash), (hash, local), |it| widened(it.0));
            local
        })
    }

    /// What an event does to each level that it touches, from the bottom up.
    pub fn footprint(&mut self, (takes, gives): Event) -> Footprint {
        let side = |arcs: &[Arc]| arcs.iter().map(|arc| (arc.place, arc.weight)).collect::<Vec<_>>();
        let (takes, gives) = (side(takes), side(gives));
        let mut arcs: Arcs = merge(&takes, &gives)
            .map(|(place, taken, given)| (place, *taken.unwrap_or(&0), *given.unwrap_or(&0)))
            .collect();
        arcs.sort_by_key(|arc| self.level_of[arc.0.index()]);
        let by_level =
            arcs.chunk_by(|one, other| self.level_of[one.0.index()] == self.level_of[other.0.index()]);
        let by_level: Vec<_> =
            by_level.map(|arcs| (self.level_of[arcs[0].0.index()], arcs.to_vec())).collect();
        by_level.into_iter().map(|(level, arcs)| (level, self.change(level, arcs))).collect()
    }

    fn change(&mut self, level: usize, arcs: Arcs) -> ChangeId {
        *self.change_numbers.entry(arcs).or_insert_with_key(|arcs| {
            self.changes.push(Change { level, arcs: arcs.clone(), leads_to: Vec::new() });
            self.changes.len() as ChangeId - 1
        })
    }

    #[inline]
    pub fn apply(&mut self, change: ChangeId, local: Local) -> Local {
        match self.changes[change as usize].leads_to.get(local as usize) {
            Some(&known) if known != UNKNOWN => known,
            _ => self.learn(change, local),
        }
    }

    #[cold]
    fn learn(&mut self, change: ChangeId, local: Local) -> Local {
        let next = self.work_out(change, local);
        let known = &mut self.changes[change as usize].leads_to;
        let missing = (local as usize + 1).saturating_sub(known.len());
        self.bytes += missing * size_of::<Local>();
        known.resize(known.len() + missing, UNKNOWN);
        known[local as usize] = next;
        next
    }

    /// The same as `apply`, for a caller that will not ask again.
    pub fn work_out(&mut self, change: ChangeId, local: Local) -> Local {
        let Change { level, arcs, .. } = &self.changes[change as usize];
        let before = self.marking(*level, local);
        let has = |place, taken| before.iter().any(|entry| entry.0 == place && entry.1 >= taken);
        if arcs.iter().any(|&(place, taken, _)| taken > 0 && !has(place, taken)) {
            return DISABLED;
        }
        let mut marking = before.to_vec();
        for &(place, taken, given) in arcs {
            let at = marking.binary_search_by_key(&place, |entry| entry.0).unwrap_or_else(|at| {
                marking.insert(at, (place, 0));
                at
            });
            let Some(tokens) = (marking[at].1 - taken).checked_add(given) else { return OVERFLOW };
            marking[at].1 = tokens;
        }
        marking.retain(|entry| entry.1 > 0);
        self.number(*level, &marking)
    }
}
