//! Which device has which short address, and the frames from addresses that are still being looked up.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::{Duration, Instant},
};

use netwright_model::site::Ieee;

use crate::driver::{coordinator::Packet, expire, push_bounded};

/// How long a frame is kept while its sender is asked who it is.
const STRANGER_KEPT: Duration = Duration::from_secs(30);
const ASK_STRANGERS_EVERY: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Addresses {
    shorts: BTreeMap<Ieee, u16>,
    owners: BTreeMap<u16, Ieee>,
    from_strangers: VecDeque<(Packet, Instant)>,
    pub ask_strangers_at: Option<Instant>,
}

impl Addresses {
    pub fn short_of(&self, ieee: Ieee) -> Option<u16> {
        self.shorts.get(&ieee).copied()
    }

    pub fn owner_of(&self, short: u16) -> Option<Ieee> {
        self.owners.get(&short).copied()
    }

    pub fn known(&self) -> impl Iterator<Item = Ieee> {
        self.shorts.keys().copied()
    }

    pub fn forget(&mut self, ieee: Ieee) {
        self.shorts.remove(&ieee).and_then(|short| self.owners.remove(&short));
    }

    /// Gives the frames that came from that address, each with when.
    pub fn learn(&mut self, short: u16, ieee: Ieee) -> VecDeque<(Packet, Instant)> {
        self.owner_of(short).into_iter().chain([ieee]).for_each(|old| self.forget(old));
        self.shorts.insert(ieee, short);
        self.owners.insert(short, ieee);
        let (theirs, others) = self.from_strangers.drain(..).partition(|(packet, _)| packet.peer == short);
        self.from_strangers = others;
        theirs
    }

    pub fn keep(&mut self, packet: Packet, now: Instant) {
        self.ask_strangers_at.get_or_insert(now + ASK_STRANGERS_EVERY);
        push_bounded(&mut self.from_strangers, (packet, now));
    }

    /// The strangers to give up, and those to ask again: a sleeping sensor may miss the question who it
    /// is, and its frame may be an opened door.
    pub fn wake(&mut self, now: Instant) -> Option<[BTreeSet<u16>; 2]> {
        expire(&mut self.ask_strangers_at, now).then_some(())?;
        let (old, recent): (VecDeque<_>, _) =
            self.from_strangers.drain(..).partition(|(_, at)| now - *at >= STRANGER_KEPT);
        self.from_strangers = recent;
        self.ask_strangers_at = (!self.from_strangers.is_empty()).then(|| now + ASK_STRANGERS_EVERY);
        Some(
            [&old, &self.from_strangers].map(|frames| frames.iter().map(|(packet, _)| packet.peer).collect()),
        )
    }
}
