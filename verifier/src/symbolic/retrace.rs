//! How saturation came by one marking. Each node on its way is built once more, this time with a log,
//! and the first entry that brought the marking leads to one that was there earlier.

use super::events::{LinkId, RelationId};
use super::forest::{EMPTY, FULL, Local, Node};
use super::saturate::Diagrams;
use crate::Undecided;
use crate::race::Step;

/// A marking as the local marking of each level, from level 0 up.
pub type Locals = Vec<Local>;

impl Diagrams<'_, '_> {
    pub fn has(&self, mut set: Node, locals: &[Local]) -> bool {
        while set > FULL {
            set = self.forest.child(set, locals[self.forest.level(set)]);
        }
        set != EMPTY
    }

    /// For a marking in the set's closure: shows each marking on a way from it back to the set.
    pub fn retrace(
        &mut self,
        relation: RelationId,
        (set, within): (Node, Node),
        mut marking: Locals,
        visit: &mut impl FnMut(&Self, &Locals) -> Step,
    ) -> Step {
        self.undo((set, self.events.relations[relation as usize].start, within), &mut marking, visit)
    }

    /// Takes a marking of the image back to one of the set.
    fn undo(
        &mut self,
        (set, chain, within): (Node, LinkId, Node),
        marking: &mut Locals,
        visit: &mut impl FnMut(&Self, &Locals) -> Step,
    ) -> Step {
        if self.events.link(chain).level == 0 && self.has(set, marking) {
            return Ok(());
        }
        let (level, mut log) = (self.forest.level(set), self.log_of_image(set, chain, within)?);
        loop {
            self.forest.meter.spend(10 * log.len())?;
            let first = log.iter().position(|it| it.to == marking[level] && self.has(it.added, marking));
            let first = first.ok_or_else(|| self.forest.meter.give_up(Undecided::TraceDidNotReplay))?;
            let entry = log[first];
            log.truncate(first);
            self.undo((entry.from.1, entry.rest, self.narrowed(within, entry.to)), marking, visit)?;
            marking[level] = entry.from.0;
            if !entry.is_new_firing {
                return Ok(());
            }
            visit(self, marking)?;
        }
    }
}
