//! Which cards reach the design: not one that is being enrolled, and none that is revoked or expired.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::{Duration, Instant},
};

use netwright_model::{
    site::{Lapse, Site},
    tag::TagId,
};

use super::{
    Node,
    freshness::Moment,
    journal::NODE,
    lines::{Health, LineId},
    store::{Store, StoreError, Update},
    task::Task,
};
use crate::{
    control::{Level, Revocation},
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
        self.record_unheard(tag);
        false
    }

    /// Files the lines just noted under a card that the design does not hear of.
    pub(super) fn record_unheard(&mut self, tag: &TagId) {
        self.journal.record(Entry { card: self.run.as_ref().map(|run| run.card(tag)), ..Entry::default() });
    }

    fn lapse(&self, tag: &TagId) -> Option<String> {
        let run = self.run.as_ref()?;
        // Also one that the site no longer has, which a design that takes any card would let in.
        let revoked = self.store.revoked().contains(tag).then_some(&Lapse::Revoked);
        let (lapse, holder) = (revoked.or(run.lapsed.get(tag))?, run.card(tag).holder);
        let holder = if holder.is_empty() { holder } else { format!(" ({holder})") };
        if matches!(lapse, Lapse::Expired(_)) && run.awaits_clock() {
            return Some(format!(
                "the card {tag}{holder} is refused: it has a last day, and the clock is not set"
            ));
        }
        let advice = "; the clock has gone back since, so if it is right now, deploy again";
        let advice = if run.is_before(*lapse) { advice } else { "" };
        Some(format!("the card {tag}{holder} is refused: {lapse}{advice}"))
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
    pub(super) fn revoke(&mut self, ids: &BTreeSet<TagId>) -> Result<Revocation, StoreError> {
        if let Some(Task::Opening { bundle, .. }) = &mut self.task {
            bundle.revoke(ids);
        }
        let has_changed = self.run.as_mut().is_some_and(|run| run.revoke(ids));
        if has_changed || !ids.is_subset(self.store.revoked()) {
            self.journal.note(Level::Info, "operator", format!("revokes {}", named(ids)));
            self.commit(Entry::default());
        }
        revoke_in(&mut self.store, ids)
    }

    pub(super) fn reinstate(&mut self, ids: &BTreeSet<TagId>) -> Result<bool, StoreError> {
        let had_any = reinstate_in(&mut self.store, ids)?;
        if had_any {
            self.journal.note(Level::Info, "operator", format!("reinstates {}", named(ids)));
        }
        Ok(had_any)
    }

    /// The tags that a site would let in, although they are revoked here.
    pub(super) fn still_revoked(&self, site: &Site) -> BTreeSet<TagId> {
        let working = site.tags().into_iter().filter(|(_, it)| !it.tag.revoked);
        working.map(|(id, _)| id).filter(|id| self.store.revoked().contains(id)).collect()
    }

    /// No site that is deployed lifts a revocation: its file may be older than that, or another door's.
    pub(super) fn uphold_revocations(&mut self, site: &mut Site) {
        let ids = self.still_revoked(site);
        if site.revoke(&ids) {
            let text = format!("revoked until reinstated, whatever the site says: {}", named(&ids));
            self.journal.note(Level::Warning, NODE, text);
        }
    }
}

fn named(ids: &BTreeSet<TagId>) -> String {
    ids.iter().map(TagId::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) fn revoke_in(store: &mut Store, ids: &BTreeSet<TagId>) -> Result<Revocation, StoreError> {
    let (deployed, previous) = (store.run()?.map(|(it, _)| it), store.last_two()?.map(|[_, it]| it));
    let tags = deployed.iter().chain(&previous).flat_map(|it| &it.site.lists).flat_map(|list| &list.tags);
    let known = tags.map(|tag| &tag.id).filter(|id| ids.contains(id)).cloned().collect();
    let bundle = deployed.and_then(|mut bundle| bundle.revoke(ids).then_some(bundle));
    let is_news = bundle.is_some() || !ids.is_subset(store.revoked());
    if is_news {
        let revoked = Some(store.revoked() | ids);
        store.write(Update { bundle: bundle.as_ref(), revoked, ..Update::default() })?;
    }
    Ok(Revocation { is_news, known })
}

/// Says whether any of them was revoked. The deployed site keeps its marks, so they work from the next one on.
pub(super) fn reinstate_in(store: &mut Store, ids: &BTreeSet<TagId>) -> Result<bool, StoreError> {
    let had_any = !ids.is_disjoint(store.revoked());
    if had_any {
        store.write(Update { revoked: Some(store.revoked() - ids), ..Update::default() })?;
    }
    Ok(had_any)
}
