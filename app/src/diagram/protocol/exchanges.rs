//! Puts a protocol's messages in order from the top down, so that each can be a level arrow and none
//! crosses another.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use netwright_model::design::Design;

use super::stops::Stop;
use crate::diagram::talk::sendings;

/// Only so many are weighed for each next place, to keep a huge design quick.
const MOST_WEIGHED: usize = 24;

#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub message: &'a str,
    pub from: End,
    pub to: End,
    /// Whether its sender is not level with its taker, and is named instead.
    pub is_detached: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct End {
    pub role: usize,
    /// `None` if no state of the role takes the message.
    pub stop: Option<usize>,
}

/// How far down each role has got: at `2 * n + 1` it is beside stop `n`, and at `2 * n` above it.
#[derive(Clone)]
struct Descent<'a> {
    roles: &'a [Vec<Stop<'a>>],
    levels: Vec<usize>,
}

impl Exchange<'_> {
    /// The roles that its arrow passes on its way.
    pub fn passed(&self) -> Range<usize> {
        let (left, right) = (self.from.role.min(self.to.role), self.from.role.max(self.to.role));
        if self.is_detached { 0..0 } else { left + 1..right }
    }
}

pub fn exchanges<'a>(design: &'a Design, roles: &[Vec<Stop>]) -> Vec<Exchange<'a>> {
    let mut descent = Descent { roles, levels: vec![0; roles.len()] };
    let (mut waiting, mut detached) = (unordered(design, roles), Vec::new());
    let mut ordered: Vec<(Exchange, Vec<usize>)> = Vec::new();
    // Each time, the one that leaves the most others within reach.
    let loses = |descent: &Descent, waiting: &[Exchange], at: usize| {
        let after = descent.after(&waiting[at]);
        waiting.iter().filter(|other| !after.reaches(other)).count()
    };
    while let Some(best) =
        (0..waiting.len().min(MOST_WEIGHED)).min_by_key(|&at| loses(&descent, &waiting, at))
    {
        let next = waiting.remove(best);
        descent = descent.after(&next);
        ordered.push((next, descent.levels.clone()));
        detached.extend(waiting.extract_if(.., |other| !descent.reaches(other)));
    }
    for exchange in detached {
        let (role, level) = (exchange.to.role, descent.span(exchange.to).start);
        let at = ordered.partition_point(|(_, levels)| levels[role] < level);
        let mut levels = at.checked_sub(1).map_or(vec![0; roles.len()], |above| ordered[above].1.clone());
        levels[role] = level;
        ordered.insert(at, (Exchange { is_detached: true, ..exchange }, levels));
    }
    ordered.into_iter().map(|(exchange, _)| exchange).collect()
}

/// In the order of the design's messages. Each state that sends or takes one gets an arrow, but
/// not each pair of them.
fn unordered<'a>(design: &'a Design, roles: &[Vec<Stop>]) -> Vec<Exchange<'a>> {
    let mut ends = HashMap::new();
    for (role, stops) in roles.iter().enumerate() {
        for (at, stop) in stops.iter().enumerate() {
            ends.extend(stop.shown().map(|element| (element, End { role, stop: Some(at) })));
        }
    }
    let mut ways: BTreeMap<_, [BTreeSet<End>; 2]> = BTreeMap::new();
    for sending in sendings(design) {
        let Some(&from) = ends.get(&sending.from).filter(|it| it.role != sending.to.index()) else {
            continue;
        };
        let rank = design.messages.iter().position(|it| it.name == sending.message);
        let [senders, takers] =
            ways.entry((rank, sending.message, from.role, sending.to.index())).or_default();
        senders.insert(from);
        takers.extend(sending.takers.iter().filter_map(|taker| ends.get(taker)));
    }
    let mut all = Vec::new();
    for ((_, message, _, role), [senders, takers]) in ways {
        let count = senders.len().max(takers.len());
        let [senders, takers] = [senders, takers].map(|ends| {
            let last = ends.last().copied().unwrap_or(End { role, stop: None });
            ends.into_iter().chain(std::iter::repeat(last)).take(count)
        });
        all.extend(senders.zip(takers).map(|(from, to)| Exchange { message, from, to, is_detached: false }));
    }
    all
}

impl Descent<'_> {
    fn span(&self, end: End) -> Range<usize> {
        end.stop.map_or(0..usize::MAX, |stop| 2 * stop + 1..2 * self.roles[end.role][stop].end)
    }

    fn reaches(&self, exchange: &Exchange) -> bool {
        [exchange.from, exchange.to].into_iter().all(|end| self.levels[end.role] < self.span(end).end)
    }

    fn after(&self, exchange: &Exchange) -> Self {
        let mut after = self.clone();
        for end in [exchange.from, exchange.to] {
            after.levels[end.role] = self.levels[end.role].max(self.span(end).start);
        }
        exchange.passed().for_each(|role| after.levels[role] = self.levels[role].next_multiple_of(2));
        after
    }
}
