//! The roles that are bound to topics. Each is a line of its own, and those that one deployment adds
//! share a connection, so trying a new site never disturbs the roles that are in use.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::Instant,
};

use netwright_model::{
    device::DeviceState,
    site::{Broker, Mapping},
};

use super::{
    Input,
    freshness::Moment,
    lines::{Health, LineId},
};
use crate::{
    driver::{
        Ticket, earliest,
        mqtt::{Follower, Message},
    },
    mqtt::{Connection, News},
    threads,
};

enum Instruction {
    News(News),
    Command { line: LineId, target: DeviceState, ticket: Ticket, ordered: Instant },
    Close(LineId),
}

struct Subscriber {
    line: LineId,
    broker: Broker,
    mapping: Arc<Mapping>,
    health: Health,
    /// The first line on its connection, and the way there. `None` until that is started.
    hub: Option<(LineId, Sender<Instruction>)>,
}

#[derive(Default)]
pub struct Subscribers(BTreeMap<LineId, Subscriber>);

impl Subscriber {
    fn instruct(&self, instruction: Instruction) {
        self.hub.as_ref().map(|(_, hub)| hub.send(instruction));
    }

    fn hub(&self) -> Option<LineId> {
        self.hub.as_ref().map(|(first, _)| *first)
    }
}

impl Drop for Subscriber {
    fn drop(&mut self) {
        self.instruct(Instruction::Close(self.line));
    }
}

impl Subscribers {
    /// The line that has this very mapping, or else a new one under `unused`. Follow it with `connect`.
    pub fn request(&mut self, broker: &Broker, mapping: &Arc<Mapping>, unused: LineId) -> LineId {
        let known = self.0.values().find(|it| it.broker == *broker && it.mapping == *mapping);
        let (line, broker, mapping) =
            (known.map_or(unused, |it| it.line), broker.clone(), Arc::clone(mapping));
        self.0.entry(line).or_insert_with(|| Subscriber {
            line,
            broker,
            mapping,
            health: Health::Starting,
            hub: None,
        });
        line
    }

    /// Starts the lines that were requested since the last call, which are of one site.
    pub fn connect(&mut self, inputs: &Sender<Input>) -> io::Result<()> {
        let new: Vec<_> = self.0.values_mut().filter(|it| it.hub.is_none()).collect();
        let Some((first, broker)) = new.first().map(|it| (it.line, it.broker.clone())) else { return Ok(()) };
        let topics: BTreeSet<_> = new.iter().flat_map(|it| it.mapping.subscriptions()).cloned().collect();
        let (hub, instructions) = mpsc::channel();
        let news = hub.clone();
        let connection = Connection::open(broker, topics.into_iter().collect(), move |it| {
            drop(news.send(Instruction::News(it)))
        })?;
        let followers = new.iter().map(|it| (it.line, Follower::new(Arc::clone(&it.mapping)))).collect();
        let worker = Hub { connection, followers, inputs: inputs.clone() };
        threads::spawn("topics", move || worker.run(&instructions))?;
        new.into_iter().for_each(|it| it.hub = Some((first, hub.clone())));
        Ok(())
    }

    pub fn ids(&self) -> impl Iterator<Item = LineId> {
        self.0.keys().copied()
    }

    pub fn broker(&self, line: LineId) -> Option<&Broker> {
        self.0.get(&line).map(|it| &it.broker)
    }

    pub fn health(&self, line: LineId) -> Option<&Health> {
        self.0.get(&line).map(|it| &it.health)
    }

    /// Of all on the line's connection, so that the log tells of that once. Gives any other that it had.
    pub fn set_health(&mut self, line: LineId, health: &Health) -> Option<Health> {
        let (hub, before) =
            self.0.get(&line).filter(|it| it.health != *health).map(|it| (it.hub(), it.health.clone()))?;
        self.0.values_mut().filter(|it| it.hub() == hub).for_each(|it| it.health = health.clone());
        Some(before)
    }

    pub fn command(&self, line: LineId, target: DeviceState, ticket: Ticket) {
        let command = Instruction::Command { line, target, ticket, ordered: Instant::now() };
        self.0.get(&line).into_iter().zip([command]).for_each(|(it, command)| it.instruct(command));
    }

    pub fn close_unless(&mut self, is_needed: impl Fn(LineId) -> bool) {
        self.0.retain(|line, _| is_needed(*line));
    }
}

/// One connection and its roles, on a thread of their own.
struct Hub {
    connection: Connection,
    followers: BTreeMap<LineId, Follower>,
    inputs: Sender<Input>,
}

impl Hub {
    fn run(mut self, instructions: &Receiver<Instruction>) {
        // What comes just after the process has stood still may have waited in the socket all that time.
        let (mut awake, mut stall) = (Moment::now(), None);
        while !self.followers.is_empty() {
            let deadline = earliest(self.followers.values().map(Follower::deadline));
            let deadline = deadline.map_or(awake.next_look(), |at| at.min(awake.next_look()));
            let instruction = instructions.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let (now, before) = (Instant::now(), std::mem::replace(&mut awake, Moment::now()));
            if before.is_stale() {
                stall = Some((before, awake.next_look()));
            }
            match instruction {
                Ok(instruction) => self.take(instruction, now),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.pass_on(stall.filter(|(_, until)| now < *until).map_or(before, |(since, _)| since), now);
        }
    }

    fn take(&mut self, instruction: Instruction, now: Instant) {
        let all = self.followers.values_mut();
        match instruction {
            Instruction::News(News::Up) => all.for_each(|it| it.connected(now)),
            Instruction::News(News::Down(error)) => all.for_each(|it| it.disconnected(error.to_string())),
            Instruction::News(News::Message { topic, payload, is_retained }) => {
                let message = Message::new(&topic, &payload, is_retained);
                all.for_each(|it| it.hear(&message, now));
            }
            Instruction::Command { line, target, ticket, ordered } => {
                self.followers
                    .get_mut(&line)
                    .into_iter()
                    .for_each(|it| it.order(target, ticket, ordered, now));
            }
            Instruction::Close(line) => drop(self.followers.remove(&line)),
        }
    }

    fn pass_on(&mut self, since: Moment, now: Instant) {
        for (line, follower) in &mut self.followers {
            if follower.deadline().is_some_and(|deadline| deadline <= now) {
                follower.wake(now);
            }
            for (topic, payload) in follower.outbox.drain(..) {
                // One that does not leave is not confirmed, and fails.
                self.connection.publish(&topic, payload.into_bytes());
            }
            let batch: Vec<_> = follower.events.drain(..).map(|event| (event, since)).collect();
            if !batch.is_empty() {
                let _ = self.inputs.send(Input::Device(*line, batch));
            }
        }
    }
}
