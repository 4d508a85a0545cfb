//! What a deployment would do to the present run, worked out without doing it.

use std::collections::HashSet;

use netwright_model::{
    device::DeviceState,
    id::{RoleId, with_ids},
    program::Source,
};

use super::{
    Node,
    run::{Run, RunError},
    slot::Slot,
    succession::Bequest,
    time_of_day::TimeOfDay,
};
use crate::{
    bundle::Bundle,
    control::{Changes, Move},
};

impl Node {
    pub(super) fn preview(&self, mut bundle: Bundle) -> Result<Changes, RunError> {
        let revoked = self.still_revoked(&bundle.site);
        let still_revoked = revoked.iter().map(ToString::to_string).collect();
        let Some(run) = &self.run else { return Ok(Changes { still_revoked, ..Changes::default() }) };
        bundle.site.revoke(&revoked);
        bundle.check()?;
        let exchanges = if bundle.emulated || run.bundle.emulated {
            Vec::new()
        } else {
            self.hardware.lines.claims.exchanges(&bundle.site)
        };
        let unlinked = self.store.links().keys().filter(|name| bundle.site.person(name).is_none());
        let unlinked = unlinked.cloned().collect();
        let cards = |next: &Run| {
            let expired =
                next.lapsed_at(run.time_of_day.latest).into_keys().filter(|id| !next.lapsed.contains_key(id));
            let unexpired = expired.map(|id| id.to_string()).collect();
            Changes { still_revoked, unexpired, exchanges, unlinked, ..Changes::default() }
        };
        let set_aside = self.set_aside_for(&bundle)?;
        if run.stopped {
            return Ok(cards(&Run::after(Some(run), bundle, set_aside)?));
        }
        let ends_run = !run.carries_on_with(&bundle);
        let revised = if ends_run { Vec::new() } else { run.revised_by(&bundle) };
        let locations = self.hardware.locations(&bundle)?.unwrap_or_default();
        let (resets, next) = if ends_run {
            let bequest = run.bequest(&bundle, set_aside);
            (resets(run, &bundle, &bequest), Run::afresh(bundle, bequest)?)
        } else {
            (Vec::new(), run.carry_on(bundle, TimeOfDay::as_it_is())?)
        };

        let mut left_out: Vec<&Slot> = self.hardware.slots.iter().collect();
        let mut moves = Vec::new();
        for ((id, role), location) in with_ids::<RoleId, _>(&next.bundle.program.roles).zip(&locations) {
            let is_emulated = next.bundle.emulates(role);
            let kept =
                left_out.extract_if(.., |slot| self.hardware.holds(slot, location, is_emulated)).next();
            // A run that carries on leaves the actuators that it keeps alone, unless new knowledge moves them.
            let is_moved = !revised.is_empty() && next.commanded(id) != run.commanded(id);
            if ends_run || is_moved || kept.is_none_or(|slot| slot.name != role.name) {
                let job = self.hardware.slots.get(id.index()).and_then(|slot| slot.job.as_ref());
                let is_cut_short = !ends_run && job.is_some_and(|job| job.command.is_some());
                let target = if is_cut_short { role.safe } else { next.commanded(id) };
                moves.extend(movement(&role.name, kept, target));
            }
        }
        for slot in left_out {
            moves.extend(movement(&format!("{} (as bound until now)", slot.name), Some(slot), slot.safe));
        }
        Ok(Changes {
            running: run.bundle.program.name.clone(),
            ends_run,
            leaves_real_devices: next.bundle.emulated && !run.bundle.emulated,
            moves,
            resets,
            revised,
            ..cards(&next)
        })
    }
}

fn movement(role: &str, slot: Option<&Slot>, to: Option<DeviceState>) -> Option<Move> {
    let to = to?;
    // One that is on its way elsewhere will move, wherever it is now.
    let heading =
        slot.and_then(|slot| slot.job.as_ref()).map(|job| job.target).filter(|target| *target != to);
    let from = heading.or(slot.and_then(Slot::position)).unwrap_or(DeviceState::Unknown);
    (from != to).then(|| Move { role: role.to_owned(), from, to })
}

/// Every tracked belief, and each open one whose value does not pass to the next run.
fn resets(run: &Run, next: &Bundle, bequest: &Bequest) -> Vec<String> {
    let old = &run.bundle.program;
    let kept: HashSet<&String> = next.program.open_beliefs.iter().map(|belief| &belief.key).collect();
    let is_kept = |source: Source| match source {
        Source::Open(id) => {
            let key = &old.open_beliefs[id.index()].key;
            bequest.is_own && kept.contains(key) && bequest.learned.contains_key(key)
        }
        _ => false,
    };
    let own = with_ids(&old.agents).filter(|(id, _)| old.runs(*id)).map(|(_, agent)| agent);
    let beliefs = own.flat_map(|agent| agent.beliefs.iter().map(move |belief| (agent, belief)));
    beliefs
        .filter(|(_, belief)| !is_kept(belief.source))
        .map(|(agent, belief)| format!("{}.{}", agent.name, belief.name))
        .collect()
}
