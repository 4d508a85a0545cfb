//! Which cards reach the design: not one that is being enrolled, and none that is revoked or expired.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::{Duration, Instant},
};

use netwright_model::tag::TagId;

use super::{
    Node,
    freshness::Moment,
    journal::NODE,
    lines::{Health, LineId},
    requests::Task,
    store::{Store, StoreError, Update},
};
use crate::{
    control::Level,
    driver::{Event, reader::FoundReader},
    pairing::{Heard, Listening},
    record::Entry,
};

/// An enrolment ends unless it is renewed, so a client that dies does not leave a door deaf.
const LEASE: Duration = Duration::from_secs(2);
/// Two are enough to tell that there are too many.
const MOST_ENROLLED: usize = 2;

#[derive(Default)]
pub struct Cards {
    /// The design knows that these have arrived, so it hears when they leave.
    shown: BTreeSet<(LineId, TagId)>,
    enrolments: BTreeMap<LineId, Enrolment>,
}

struct Enrolment {
    client: u64,
    until: Instant,
    tags: Vec<TagId>,
}

impl Node {
    /// Says whether an event may go on to the design.
    pub(super) fn admits(&mut self, line: LineId, event: &Event, since: Moment, now: Instant) -> bool {
        let tag = match event {
            // A stale card is turned away later, with stale presses.
            Event::Arrived(tag) if !since.is_stale() => tag,
            Event::Left(tag) => return self.cards.shown.remove(&(line, tag.clone())),
            _ => return true,
        };
        let (level, text) =
            if let Some(enrolment) = self.cards.enrolments.get_mut(&line).filter(|it| it.until > now) {
                if !enrolment.tags.contains(tag) && enrolment.tags.len() < MOST_ENROLLED {
                    enrolment.tags.push(tag.clone());
                }
                (Level::Info, format!("the card {tag} is read for enrolment, and opens nothing"))
            } else if let Some(reason) = self.lapse(tag) {
                (Level::Warning, reason)
            } else {
                self.cards.shown.insert((line, tag.clone()));
                return true;
            };
        let slot = self.hardware.slots.iter().find(|slot| slot.line == line);
        self.journal.note(level, slot.map_or(NODE, |slot| &slot.name), text);
        false
    }

    fn lapse(&self, tag: &TagId) -> Option<String> {
        let run = self.run.as_ref()?;
        let (lapse, holder) = (run.lapsed.get(tag)?, run.card(tag).holder);
        let holder = if holder.is_empty() { holder } else { format!(" ({holder})") };
        Some(format!("the card {tag}{holder} is refused: {lapse}"))
    }

    /// `None` unless a reader's line is on the port.
    pub(super) fn listen(
        &mut self,
        port: &Path,
        step: Listening,
        now: Instant,
    ) -> Result<Option<Heard>, String> {
        let Some((line, reader)) = self.hardware.lines.reader(port) else { return Ok(None) };
        let (enrolments, mut tags) = (&mut self.cards.enrolments, Vec::new());
        match step {
            Listening::Look => {}
            Listening::Renew(client) => {
                enrolments.retain(|_, it| it.until > now || it.client == client);
                let until = now + LEASE;
                let enrolment =
                    enrolments.entry(line).or_insert(Enrolment { client, until, tags: Vec::new() });
                if enrolment.client != client {
                    return Err("another card is being enrolled at this reader".to_owned());
                }
                enrolment.until = until;
                tags.clone_from(&enrolment.tags);
            }
            Listening::End(client) => enrolments.retain(|_, it| it.client != client),
        }
        let readiness = match self.hardware.lines.health(line) {
            Some(Health::Up) => Some(Ok(())),
            Some(Health::Down(reason)) => Some(Err(reason.clone())),
            Some(Health::Starting) | None => None,
        };
        Ok(Some(Heard { reader: FoundReader::of(reader, None), readiness, tags }))
    }

    /// Unlike a deployment this needs no device, so a broken stick cannot keep a lost card working.
    pub(super) fn revoke(&mut self, ids: &BTreeSet<TagId>) -> Result<bool, StoreError> {
        if let Some(Task::Opening { bundle, .. }) = &mut self.task {
            bundle.site.revoke(ids);
        }
        if self.run.as_mut().is_some_and(|run| run.revoke(ids)) {
            let named: Vec<_> = ids.iter().map(TagId::to_string).collect();
            self.journal.note(Level::Info, "operator", format!("revokes {}", named.join(", ")));
            self.commit(Entry::default());
        }
        revoke_in(&mut self.store, ids)
    }
}

/// Says whether the deployed site had any of them unrevoked. A rollback must not bring one back either.
pub(super) fn revoke_in(store: &mut Store, ids: &BTreeSet<TagId>) -> Result<bool, StoreError> {
    let [bundle, previous] = [store.run()?.map(|(bundle, _)| bundle), store.last_two()?.map(|[_, it]| it)]
        .map(|bundle| bundle.and_then(|mut bundle| bundle.site.revoke(ids).then_some(bundle)));
    if bundle.is_some() || previous.is_some() {
        store.write(Update { bundle: bundle.as_ref(), previous: previous.as_ref(), ..Update::default() })?;
    }
    Ok(bundle.is_some())
}
