//! Puts the records of a split site's nodes together as one path of the net that was verified.

use std::collections::{HashMap, VecDeque};

use netwright_model::{
    id::{PlaceId, RoleId, TransitionId, with_ids},
    net::Marking,
    program::{
        NodeId, Program,
        placement::{Owner, Placement},
    },
};

use super::Entry;

/// Takes the nodes' entries by their times, as far as the net lets it: clocks differ, and a message is
/// never taken before it is sent. It fills in what the network did.
pub struct Braid<'a> {
    program: &'a Program,
    pub marking: Marking,
    /// The network's transitions, by the point that they go on from.
    network: HashMap<PlaceId, Vec<TransitionId>>,
    strands: Vec<Strand>,
}

struct Strand {
    entries: VecDeque<Entry>,
    /// How many of the first entry's transitions have been fired.
    fired: usize,
    /// What the node's transitions and roles are in the whole program.
    transitions: Vec<TransitionId>,
    roles: Vec<RoleId>,
}

impl Strand {
    /// `None` at the end of an entry, and for a transition that the node does not have.
    fn next(&self) -> Option<TransitionId> {
        self.transitions.get(self.entries.front()?.fired.get(self.fired)?.index()).copied()
    }

    fn is_at_end_of_entry(&self) -> bool {
        self.entries.front().is_some_and(|entry| self.fired == entry.fired.len())
    }
}

impl<'a> Braid<'a> {
    /// `records` has each node's entries, from the start of the run.
    pub fn new(program: &'a Program, placement: &Placement, records: Vec<Vec<Entry>>) -> Self {
        let mut network = HashMap::<_, Vec<_>>::new();
        for (id, _) in with_ids(&placement.transitions).filter(|(_, owner)| **owner == Owner::Network) {
            network.entry(program.firing(id).from).or_default().push(id);
        }
        let strand = |(node, entries): (usize, Vec<Entry>)| Strand {
            entries: entries.into(),
            fired: 0,
            transitions: placement.transitions_of(NodeId::from(node)),
            roles: program.roles_on(NodeId::from(node)),
        };
        let strands = records.into_iter().enumerate().map(strand).collect();
        Self { program, marking: program.net.initial_marking(), network, strands }
    }

    /// How many of each node's entries have not been used.
    pub fn left(&self) -> Vec<usize> {
        self.strands.iter().map(|strand| strand.entries.len()).collect()
    }

    fn is_enabled(&self, id: TransitionId) -> bool {
        self.marking.enables(self.program.net.transition(id))
    }
}

/// A node's entry comes in several pieces only at the start, when all nodes begin before any settles.
impl Iterator for Braid<'_> {
    type Item = (NodeId, Entry);

    fn next(&mut self) -> Option<Self::Item> {
        let can_go = |it: &Strand| it.is_at_end_of_entry() || it.next().is_some_and(|id| self.is_enabled(id));
        let ready = with_ids::<NodeId, _>(&self.strands).filter(|(_, strand)| can_go(strand));
        let (node, _) = ready.min_by_key(|(_, strand)| strand.entries.front().map(|it| it.unix_millis))?;
        let mut fired = Vec::new();
        while let Some(own) = self.strands[node.index()].next().filter(|&id| self.is_enabled(id)) {
            self.strands[node.index()].fired += 1;
            let mut next = Some(own);
            while let Some(id) = next {
                self.marking.fire(self.program.net.transition(id)).ok()?;
                fired.push(id);
                let ways = self.network.get(&self.program.firing(id).to).into_iter().flatten();
                next = ways.copied().find(|&id| self.is_enabled(id));
            }
        }
        let strand = &mut self.strands[node.index()];
        if !strand.is_at_end_of_entry() {
            return Some((
                node,
                Entry { fired, unix_millis: strand.entries.front()?.unix_millis, ..Entry::default() },
            ));
        }
        strand.fired = 0;
        let entry = strand.entries.pop_front()?;
        let reading = entry
            .reading
            .and_then(|(role, quantity, amount)| Some((*strand.roles.get(role.index())?, quantity, amount)));
        Some((node, Entry { fired, reading, ..entry }))
    }
}
