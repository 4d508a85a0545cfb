//! Turns drivers' events into the program's inputs, and lines of the log.

use std::{path::Path, time::Instant};

use netwright_model::{id::with_ids, site::Function};

use super::{
    hardware::Hardware,
    journal::Journal,
    lines::{Health, LineId},
    port::target,
    slot::Slot,
};
use crate::{
    control::Level,
    driver::{Event, Fact, Failure, Ticket},
    engine::Event as News,
};

impl Hardware {
    /// What is already known of the devices, for a program that has just been bound.
    pub fn known_states(&mut self) -> Vec<News> {
        self.slots.iter_mut().for_each(|slot| slot.told_offline = None);
        let mut news = self.changes_of_reach();
        news.extend(with_ids(&self.slots).flat_map(|(role, slot)| slot.facts(role)));
        news
    }

    /// Of a sleeper that has not been heard yet, the program believes what it did before.
    fn changes_of_reach(&mut self) -> Vec<News> {
        let change = |(index, slot): (usize, &mut Slot)| {
            let is_offline = match (self.lines.health(slot.line)?, slot.online) {
                (Health::Starting, _) => return None,
                (Health::Down(_), _) => true,
                (Health::Up, Some(online)) => !online,
                (Health::Up, None) if !slot.location.is_bare_port() => slot.told_offline.and(Some(false))?,
                (Health::Up, None) => false,
            };
            (slot.told_offline.replace(is_offline) != Some(is_offline))
                .then_some(News::Offline(index.into(), is_offline))
        };
        self.slots.iter_mut().enumerate().filter_map(change).collect()
    }

    pub fn follow(&mut self, line: LineId, event: Event, journal: &mut Journal, now: Instant) -> Vec<News> {
        if let Some(ieee) = self.lines.note(line, &event, now) {
            journal.note(Level::Info, &self.lines.path(line), format!("{ieee} has joined"));
        }
        let changes_reach =
            matches!(event, Event::Up | Event::Down(_) | Event::Online(..) | Event::Sole(Fact::Online(_)));
        let news = self.news_of(line, event, journal, now);
        if changes_reach { self.changes_of_reach() } else { news.into_iter().collect() }
    }

    fn news_of(&mut self, line: LineId, event: Event, journal: &mut Journal, now: Instant) -> Option<News> {
        let at = |function: Option<Function>| move |slot: &Slot| slot.is_at(line, function);
        match event {
            Event::Up => {
                if let Some(Health::Down(_)) = self.lines.set_health(line, Health::Up) {
                    journal.note(Level::Info, &self.lines.path(line), "working again");
                }
            }
            Event::Down(reason) => {
                let was_up = self.lines.set_health(line, Health::Down(reason.clone()))? == Health::Up;
                if was_up && self.slots.iter().any(|slot| slot.line == line) {
                    journal.note_trouble(&self.lines.path(line), &reason);
                } else {
                    journal.note(Level::Warning, &self.lines.path(line), reason);
                }
            }
            Event::Warning(text) => journal.note(Level::Warning, &self.lines.path(line), text),
            Event::Joining(seconds @ 1..) => {
                journal.note(Level::Info, &self.lines.path(line), format!("devices may join for {seconds} s"))
            }
            Event::Coordinator(coordinator) => {
                journal.note(Level::Info, &self.lines.path(line), coordinator.to_string())
            }
            Event::Occupied(occupant, device) => {
                let path = self.lines.path(line);
                if occupant.usb.is_some() && target(Path::new(&path)) != device {
                    journal.note(Level::Warning, &path, format!("its device is now at {}", device.display()));
                }
            }
            Event::Joining(_) | Event::Interviewed(_) => {}
            Event::Arrived(tag) => return Some(News::TagShown(self.find(at(None))?.0?, tag)),
            Event::Left(tag) => return Some(News::TagLeft(self.find(at(None))?.0?, tag)),
            Event::Asleep(it) => return self.learn(at(Some(it)), Fact::VouchedFor, journal),
            Event::Pressed(it, press) => return self.learn(at(Some(it)), Fact::Press(press), journal),
            Event::Online(it, online) => return self.learn(at(Some(it)), Fact::Online(online), journal),
            Event::Reported(it, state) => return self.learn(at(Some(it)), Fact::State(state), journal),
            Event::Measured(it, quantity, amount) => {
                return self.learn(at(Some(it)), Fact::Reading(quantity, amount), journal);
            }
            Event::Sole(fact) => return self.learn(at(None), fact, journal),
            Event::Ended(ticket, result) => return self.ended(ticket, result, journal, now),
        }
        None
    }

    fn learn(&mut self, is_it: impl Fn(&Slot) -> bool, fact: Fact, journal: &mut Journal) -> Option<News> {
        let (role, slot) = self.find(is_it)?;
        match fact {
            Fact::VouchedFor => slot.is_vouched_for = true,
            Fact::Press(press) => return Some(News::Pressed(role?, press)),
            Fact::Online(online) => {
                slot.online = Some(online);
                match (online, role) {
                    (true, _) => journal.note(Level::Info, &slot.name, "online"),
                    (false, Some(_)) => journal.note_trouble(&slot.name, "offline"),
                    (false, None) => journal.note(Level::Warning, &slot.name, "offline"),
                }
            }
            Fact::State(state) => {
                if slot.reported.replace(state) != Some(state) {
                    journal.note(Level::Info, &slot.name, format!("reports {state}"));
                    return Some(News::Reported(role?, state));
                }
            }
            Fact::Reading(quantity, amount) => {
                if slot.readings.insert(quantity, amount) != Some(amount) && slot.heeded.contains(&quantity) {
                    return Some(News::Measured(role?, quantity, amount));
                }
            }
        }
        None
    }

    fn ended(
        &mut self,
        ticket: Ticket,
        result: Result<(), Failure>,
        journal: &mut Journal,
        now: Instant,
    ) -> Option<News> {
        let (_, slot) = self.find(|slot| slot.job.as_ref().is_some_and(|job| job.ticket == ticket))?;
        let mut job = slot.job.take()?;
        let news = job.command.map(|command| News::Ended { command, done: result.is_ok() });
        match (result, job.command) {
            (Ok(()), None) if job.failures > 0 => {
                journal.note(Level::Info, &slot.name, format!("{} at last", job.target))
            }
            (Ok(()), _) => {}
            (Err(failure), Some(_)) if slot.safe != Some(job.target) => {
                journal.note(Level::Warning, &slot.name, format!("not {}: {failure}", job.target))
            }
            // Also the program's command for a safe state, or one lost frame would leave a door unlocked.
            (Err(failure), _) => {
                if job.failures == 0 {
                    journal.note_trouble(&slot.name, &format!("not {}: {failure}; trying again", job.target));
                }
                job.command = None;
                job.retry_later(now);
                slot.job = Some(job);
            }
        }
        news
    }
}
