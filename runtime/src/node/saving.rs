//! When the run is written, and so when its effects may leave.
//!
//! Nothing outside learns of a step before it is on disk. A step that sends a command or raises an
//! alert is written at once. Others share a write, or a busy site would do nothing but sync.

use std::time::{Duration, Instant};

use super::{
    Node,
    freshness::Moment,
    journal::NODE,
    run::Run,
    steps::Orders,
    store::{StoreError, Update},
};
use crate::{control::Level, driver::earliest, engine::Event, record::Entry};

/// The longest that a step waits for its write. A gateway's memory card wears with each.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// The same while a live view or a page waits to show the step.
const SHOW_EVERY: Duration = Duration::from_millis(250);

impl Node {
    /// Takes what the agents have just done, and lets its commands leave once it is written.
    pub(super) fn commit(&mut self, input: Entry) {
        let Some(run) = &mut self.run else { return };
        let orders = run.drain(&mut self.journal, input);
        self.enact(orders);
    }

    pub(super) fn enact(&mut self, orders: Orders) {
        self.revision += 1;
        if let Some(reason) = self.run.as_ref().filter(|run| run.is_live()).and_then(|run| run.fault.clone())
        {
            return self.fault(reason);
        }
        if orders.is_empty() {
            return;
        }
        let synced = self.store.sync_micros();
        self.flush();
        self.sync_micros = self.store.sync_micros() - synced;
        let Some(run) = self.run.as_ref().filter(|run| run.is_live()) else { return };
        let is_late = self.awake.is_stale();
        for (role, target, command) in orders {
            if is_late && !run.is_safe(role, target) {
                self.withheld.push(role);
            } else {
                self.hardware.order(role, target, command);
            }
        }
    }

    /// Fires the timers that are due. If the node has stood still, it first does as after a restart:
    /// a command that would leave a safe state is too late, and must not be tried again either.
    pub(super) fn catch_up(&mut self) {
        let has_stalled = std::mem::replace(&mut self.awake, Moment::now()).is_stale();
        let withheld = std::mem::take(&mut self.withheld);
        let ventures = self.run.iter().filter(|_| has_stalled).flat_map(Run::ventures);
        for (command, role, safe) in ventures.collect::<Vec<_>>() {
            self.journal.note(Level::Warning, NODE, "a command is given up: the node stood still");
            self.hardware.order(role, safe, None);
            self.tell(Event::CutShort(command));
        }
        if self.run.as_mut().is_some_and(Run::wake) {
            self.commit(Entry::default());
        }
        let restore = |role| {
            let run = self.run.as_ref().filter(|run| run.pending(role).is_none())?;
            Some((role, run.commanded(role)?, None))
        };
        let orders: Orders = withheld.into_iter().filter_map(restore).collect();
        if !orders.is_empty() {
            self.enact(orders);
        }
    }

    fn next_save(&self) -> Instant {
        let is_watched = !self.watchers.is_empty() || self.people.has_page();
        self.saved_at + if is_watched { SHOW_EVERY } else { SAVE_EVERY }
    }

    /// When to write next, or to look whether the node has stood still.
    pub(super) fn saving_deadline(&self) -> Option<Instant> {
        let is_venturing =
            !self.withheld.is_empty() || self.run.iter().flat_map(Run::ventures).next().is_some();
        earliest([
            self.journal.has_unsaved().then(|| self.next_save()),
            is_venturing.then(|| self.awake.next_look()),
        ])
    }

    /// Halts the agents and holds the actuators in their safe states, even if nothing can be saved.
    pub(super) fn fault(&mut self, reason: String) {
        self.journal.note(Level::Alert, NODE, format!("fault: {reason}"));
        if let Some(run) = &mut self.run {
            run.halt();
            run.fault = Some(reason);
        }
        let _ = self.save();
        self.hardware.make_safe();
    }

    pub(super) fn save(&mut self) -> Result<(), StoreError> {
        let (progress, unsaved) = (self.run.as_ref().map(Run::progress), self.journal.take_unsaved());
        let occupants = self.hardware.lines.take_occupants();
        let saved = self.store.write(Update { progress, occupants, unsaved, ..Update::default() });
        self.saved_at = Instant::now();
        saved
    }

    /// Writes whatever is not written yet.
    pub(super) fn flush(&mut self) {
        if self.journal.has_unsaved()
            && let Err(error) = self.save()
            && self.run.as_ref().is_some_and(Run::is_live)
        {
            self.fault(error.to_string());
        }
    }

    pub(super) fn save_if_due(&mut self, now: Instant) {
        self.journal.end_entry();
        self.revision += u64::from(self.journal.has_unsaved());
        if self.next_save() <= now || self.journal.is_urgent() {
            self.flush();
        }
        if !self.journal.has_unsaved()
            && self.store.is_page_full()
            && let Some(run) = &self.run
            && let Err(error) = self.store.turn_page(run.head())
        {
            self.journal.note(Level::Alert, NODE, error.to_string());
        }
    }
}
