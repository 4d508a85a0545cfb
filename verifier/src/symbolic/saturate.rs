//! Firing transitions on whole sets, and saturation: each node is closed under the transitions that
//! reach no higher than its level before anything is built on it.

use netwright_model::id::PlaceId;
use netwright_model::net::Marking;

use super::events::{BundleId, Events, LinkId, NOTHING, RelationId};
use super::forest::{Branch, EMPTY, FULL, Forest, Local, Node};
use super::levels::{DISABLED, Event, Levels, OVERFLOW};
use crate::Undecided;
use crate::race::{Meter, Step};

/// In place of a set to stay within: no such limit.
pub const ANYWHERE: Node = Node::MAX;

pub struct Diagrams<'a, 'm> {
    pub forest: Forest<'a, 'm>,
    pub levels: Levels,
    pub events: Events,
    /// By level. An operation only ever waits for one on a lower level.
    drafts: Vec<Option<Box<Draft>>>,
}

/// A node that is still growing.
#[derive(Default)]
struct Draft {
    /// By local marking: the child, and whether it waits in the queue.
    children: Vec<(Node, bool)>,
    used: Vec<Local>,
    queue: Vec<Local>,
    /// Kept only for retracing.
    log: Option<Vec<Growth>>,
    is_closing: bool,
}

/// How a node came to have more markings.
#[derive(Clone, Copy)]
pub struct Growth {
    pub from: Branch,
    pub to: Local,
    pub rest: LinkId,
    pub added: Node,
    /// If not, it is part of a firing that began on a higher level.
    pub is_new_firing: bool,
}

impl Draft {
    /// Says whether anything was new.
    #[inline]
    fn add(&mut self, forest: &mut Forest, local: Local, more: Node) -> Step<bool> {
        if more == EMPTY {
            return Ok(false);
        }
        if self.children.len() <= local as usize {
            self.children.resize(local as usize + 1, (EMPTY, false));
        }
        let (child, is_queued) = &mut self.children[local as usize];
        let old = *child;
        *child = forest.union(old, more)?;
        if old == EMPTY {
            self.used.push(local);
        }
        if *child != old && !std::mem::replace(is_queued, true) {
            self.queue.push(local);
        }
        Ok(*child != old)
    }
}

impl<'a, 'm> Diagrams<'a, 'm> {
    pub fn new(groups: &[Vec<PlaceId>], meter: &'a Meter<'m>) -> Self {
        let mut levels = Levels::new(groups);
        let (events, drafts) = (Events::new(&mut levels), levels.places.iter().map(|_| None).collect());
        Self { forest: Forest::new(meter), levels, events, drafts }
    }

    pub fn relation<'e>(
        &mut self,
        events: impl IntoIterator<Item = Event<'e>>,
        closes: bool,
    ) -> Step<RelationId> {
        let mut work = 30 * self.levels.top();
        let events = events.into_iter().inspect(|(takes, gives)| work += 150 * (takes.len() + gives.len()));
        let relation = self.events.relation(&mut self.levels, events, closes);
        self.forest.meter.spend(work).map(|()| relation)
    }

    pub fn only(&mut self, marking: &Marking) -> Step<Node> {
        (1..=self.levels.top()).try_fold(FULL, |below, level| {
            self.forest.push(self.levels.local(level, marking), below);
            self.forest.make(level, self.forest.stack.len() - 1)
        })
    }

    /// What one event leads to from the set.
    pub fn fire(&mut self, event: Event, set: Node, within: Node) -> Step<Node> {
        let chain = self.events.chain(&mut self.levels, event, NOTHING);
        self.image(set, chain, within)
    }

    /// All that any number of events lead to from the set, without ever leaving `within`.
    pub fn closure(&mut self, relation: RelationId, set: Node, within: Node) -> Step<Node> {
        self.image(set, self.events.relations[relation as usize].start, within)
    }

    /// What exactly one of the events leads to from the set.
    pub fn step(&mut self, relation: RelationId, set: Node, within: Node) -> Step<Node> {
        let (level, own) = (self.forest.level(set), &self.events.relations[relation as usize]);
        if set == EMPTY || within == EMPTY || level < own.bottom {
            return Ok(EMPTY);
        }
        let (key, bundle) = ([set, within, own.start], own.by_level[level]);
        if let Some(known) = self.forest.recall(key).or((level == 0).then_some(FULL)) {
            return Ok(known);
        }
        let mut draft = self.drafts[level].take().unwrap_or_default();
        for at in self.forest.span(set) {
            let (local, child) = self.forest.branch(at);
            let below = self.step(relation, child, self.narrowed(within, local))?;
            draft.add(&mut self.forest, local, below)?;
            if let Some(bundle) = bundle {
                self.follow_all(&mut draft, (local, child), bundle, within)?;
            }
        }
        let result = self.finish(level, draft)?;
        self.forest.remember(key, result)
    }

    #[inline]
    pub fn narrowed(&self, within: Node, local: Local) -> Node {
        if within == ANYWHERE { ANYWHERE } else { self.forest.child(within, local) }
    }

    #[inline]
    fn follow(&mut self, draft: &mut Draft, from: Branch, (to, rest): (Local, LinkId), within: Node) -> Step {
        self.forest.meter.spend(30)?;
        let within = self.narrowed(within, to);
        if draft.children.get(to as usize).is_some_and(|&(child, _)| child == within) {
            return Ok(());
        }
        let added = self.image(from.1, rest, within)?;
        if to == OVERFLOW && added != EMPTY {
            return Err(self.forest.meter.give_up(Undecided::TokenOverflow));
        }
        if draft.add(&mut self.forest, to, added)?
            && let Some(log) = &mut draft.log
        {
            log.push(Growth { from, to, rest, added, is_new_firing: draft.is_closing });
        }
        Ok(())
    }

    #[inline]
    fn follow_all(&mut self, draft: &mut Draft, from: Branch, bundle: BundleId, within: Node) -> Step {
        let mut moves = self.events.moves_from(&mut self.levels, bundle, from.0);
        moves.try_for_each(|at| self.follow(draft, from, self.events.moves[at], within))
    }

    #[inline]
    fn image(&mut self, set: Node, chain: LinkId, within: Node) -> Step<Node> {
        let link = self.events.link(chain);
        match set {
            _ if set == EMPTY || within == EMPTY => Ok(EMPTY),
            _ if link.level == 0 && (set == FULL || set == within) => Ok(set),
            _ if link.level == 0 && within == ANYWHERE && link.meets_closed_sets() => Ok(set),
            _ if link.level == 0 && link.closure == NOTHING => self.forest.intersection(set, within),
            _ => self
                .forest
                .recall([set, within, chain])
                .map_or_else(|| self.new_image(set, chain, within), Ok),
        }
    }

    fn new_image(&mut self, set: Node, chain: LinkId, within: Node) -> Step<Node> {
        let level = self.forest.level(set);
        let mut draft = self.drafts[level].take().unwrap_or_default();
        self.grow(&mut draft, set, chain, within)?;
        let result = self.finish(level, draft)?;
        self.forest.remember([set, within, chain], result)
    }

    pub fn log_of_image(&mut self, set: Node, chain: LinkId, within: Node) -> Step<Vec<Growth>> {
        let mut draft = Draft { log: Some(Vec::new()), ..Draft::default() };
        self.grow(&mut draft, set, chain, within)?;
        Ok(draft.log.unwrap_or_default())
    }

    #[inline(always)]
    fn grow(&mut self, draft: &mut Draft, set: Node, chain: LinkId, within: Node) -> Step {
        let (level, link) = (self.forest.level(set), self.events.link(chain));
        if (link.level as usize) < level {
            let key = |&(local, child): &Branch| [child, self.narrowed(within, local), chain];
            self.forest.cache.touch(self.forest.branches(set).iter().map(key));
        }
        for at in self.forest.span(set) {
            let (local, child) = self.forest.branch(at);
            if (link.level as usize) < level {
                self.follow(draft, (local, child), (local, chain), within)?;
            } else if let Some(bundle) = link.bundle() {
                self.follow_all(draft, (local, child), bundle, within)?;
            } else if let to = self.levels.apply(link.change, local)
                && to != DISABLED
            {
                self.follow(draft, (local, child), (to, link.next), within)?;
            }
        }
        if let Some(bundle) = self.events.relations[link.closure as usize].by_level[level] {
            draft.is_closing = true;
            // Newest first: following one line of firings to its end leaves fewer half-grown nodes.
            while let Some(local) = draft.queue.pop() {
                draft.children[local as usize].1 = false;
                for at in self.events.moves_from(&mut self.levels, bundle, local) {
                    let child = draft.children[local as usize].0;
                    self.follow(draft, (local, child), self.events.moves[at], within)?;
                }
                self.account_for_levels()?;
            }
        }
        Ok(())
    }

    /// A place that fills without end makes new local markings, but no new nodes.
    #[inline]
    pub fn account_for_levels(&mut self) -> Step {
        if self.levels.bytes < self.forest.bytes_elsewhere {
            return Ok(());
        }
        self.forest.meter.spend(100_000)?;
        self.forest.bytes_elsewhere = self.levels.bytes + (1 << 15);
        self.forest.meter.hold(self.forest.bytes())
    }

    fn finish(&mut self, level: usize, mut draft: Box<Draft>) -> Step<Node> {
        let start = self.forest.stack.len();
        draft.used.sort_unstable();
        draft.queue.clear();
        let branches =
            draft.used.drain(..).map(|local| (local, std::mem::take(&mut draft.children[local as usize]).0));
        self.forest.stack.extend(branches);
        self.drafts[level] = Some(draft);
        self.forest.make(level, start)
    }
}
