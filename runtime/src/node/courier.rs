//! Carries a run's messages to other nodes and back.
//!
//! The broker keeps nothing. A message leaves once it is on disk, and is repeated until the other node
//! says that its step is on disk too.

use std::{
    collections::BTreeMap,
    io,
    sync::mpsc::Sender,
    time::{Duration, Instant},
};

use netwright_model::{
    id::{InstanceId, with_ids},
    program::CrossingId,
};

use super::{
    Input, Node,
    envelope::{Content, Envelope, mail_topic, presence_topic},
    journal::NODE,
    run::{Run, State},
};
use crate::{
    bundle::{Bundle, Joint, JointId},
    control::Level,
    driver::earliest,
    engine::Mailbag,
    mqtt::{Connection, News},
    record::Entry,
};

const REPEAT_AFTER: Duration = Duration::from_secs(1);
const ANNOUNCE_EVERY: Duration = Duration::from_secs(3);
const SILENT_AFTER: Duration = Duration::from_secs(10);
/// While inputs keep coming, their messages share a write for this long.
const GATHER_FOR: Duration = Duration::from_millis(2);

pub struct Courier {
    deployment: JointId,
    connection: Connection,
    /// Why the broker cannot be reached, and at first `None`.
    health: Option<Result<(), String>>,
    /// One for each crossing.
    told: Vec<Told>,
    due_since: Option<Instant>,
    next_announcement: Instant,
    /// Each other node, with when it will count as silent unless it does already.
    peers: BTreeMap<String, Option<Instant>>,
}

/// How much of a mailbag the other end has been told.
#[derive(Clone, Default)]
struct Told {
    sent: u64,
    taken: u64,
    /// When to begin again after the last confirmed message.
    repeat_at: Option<Instant>,
}

/// Its news comes as inputs, marked with the deployment.
pub fn connect(
    bundle: &Bundle,
    joint: &Joint,
    topics: Vec<String>,
    inputs: &Sender<Input>,
) -> io::Result<Connection> {
    let (inputs, deployment) = (inputs.clone(), joint.deployment);
    let broker = bundle.site.broker.clone().unwrap_or_default();
    Connection::open(broker, topics, move |news| drop(inputs.send(Input::Broker(deployment, news))))
}

impl Run {
    /// Present while the agents of a split site's node are running.
    fn mailing(&self) -> Option<(&Bundle, &Joint, &[Mailbag])> {
        let State::Live(engine) = &self.state else { return None };
        Some((&self.bundle, self.bundle.joint.as_ref()?, engine.mail()))
    }
}

impl Courier {
    fn start(bundle: &Bundle, joint: &Joint, inputs: &Sender<Input>, now: Instant) -> io::Result<Self> {
        let own = bundle.program.node_name().unwrap_or_default();
        let peers = bundle.program.placement.iter().flat_map(|it| &it.nodes).filter(|name| *name != own);
        Ok(Self {
            deployment: joint.deployment,
            connection: connect(bundle, joint, vec![mail_topic(joint, own), presence_topic(joint)], inputs)?,
            health: None,
            told: vec![Told::default(); bundle.program.crossings().len()],
            due_since: None,
            next_announcement: now,
            peers: peers.map(|name| (name.clone(), Some(now + SILENT_AFTER))).collect(),
        })
    }

    fn is_up(&self) -> bool {
        self.health == Some(Ok(()))
    }

    /// Why its messages may be waiting.
    pub fn trouble(&self) -> Option<String> {
        let silent = self.peers.iter().filter(|(_, heard)| heard.is_none()).map(|(name, _)| name);
        let silent = crate::reasoning::listed(silent, "");
        match &self.health {
            Some(Err(reason)) => Some(reason.clone()),
            _ => (!silent.is_empty()).then(|| format!("it does not hear from {silent}")),
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        let repeats = self.told.iter().map(|told| told.repeat_at);
        earliest(repeats.chain([self.due_since, Some(self.next_announcement)])).filter(|_| self.is_up())
    }

    fn has_news(&mut self, mail: &[Mailbag], now: Instant) -> bool {
        let mut has_news = false;
        for (told, bag) in self.told.iter_mut().zip(mail) {
            if told.repeat_at.take_if(|at| *at <= now || bag.unconfirmed.is_empty()).is_some() {
                told.sent = 0;
            }
            has_news |= told.sent.max(bag.confirmed()) < bag.sent || told.taken < bag.taken;
        }
        has_news
    }

    fn send(&mut self, (bundle, joint, mail): (&Bundle, &Joint, &[Mailbag]), now: Instant) {
        let Some(placement) = &bundle.program.placement else { return };
        let publish = |to: InstanceId, envelope: Envelope| {
            self.connection
                .publish(&mail_topic(joint, placement.name_of(placement.home(to))), envelope.to_json())
        };
        for (((id, crossing), told), bag) in
            with_ids::<CrossingId, _>(&placement.crossings).zip(&mut self.told).zip(mail)
        {
            // First, so that a reply finds the link of its request free.
            if std::mem::replace(&mut told.taken, bag.taken) < bag.taken {
                publish(crossing.from, Envelope::receipt(bundle, joint, id, bag.taken));
            }
        }
        for (((id, crossing), told), bag) in
            with_ids::<CrossingId, _>(&placement.crossings).zip(&mut self.told).zip(mail)
        {
            let earlier = std::mem::replace(&mut told.sent, bag.sent);
            for letter in bag.unconfirmed.iter().filter(|letter| letter.number > earlier) {
                publish(crossing.to, Envelope::message(bundle, joint, id, letter));
                told.repeat_at.get_or_insert(now + REPEAT_AFTER);
            }
        }
    }

    /// Everything is said again, since the broker may have lost any of it.
    fn start_over(&mut self) {
        self.told.fill(Told::default());
    }
}

impl Node {
    /// Keeps a courier for as long as the run needs one, and lets out what is due.
    pub(super) fn send_mail(&mut self, is_idle: bool, now: Instant) {
        let Some((bundle, joint, mail)) = self.run.as_ref().and_then(Run::mailing) else {
            self.courier = None;
            return;
        };
        let courier = match self.courier.take().filter(|it| it.deployment == joint.deployment) {
            Some(courier) => self.courier.insert(courier),
            None => match Courier::start(bundle, joint, &self.inputs, now) {
                Ok(courier) => self.courier.insert(courier),
                Err(error) => return self.fault(format!("the system refused the node a thread: {error}")),
            },
        };
        if !courier.is_up() {
            return;
        }
        if courier.next_announcement <= now {
            courier.next_announcement = now + ANNOUNCE_EVERY;
            courier
                .connection
                .publish(&presence_topic(joint), Envelope::presence(bundle, joint, false).to_json());
            for (name, heard) in &mut courier.peers {
                if heard.take_if(|at| *at <= now).is_some() {
                    self.journal.note(Level::Warning, NODE, format!("{name} is silent; messages to it wait"));
                }
            }
        }
        courier.due_since = courier.has_news(mail, now).then(|| courier.due_since.unwrap_or(now));
        if courier.due_since.take_if(|since| is_idle || *since + GATHER_FOR <= now).is_some() {
            self.flush();
            // A write that fails halts the run.
            if let Some((courier, mailing)) =
                self.courier.as_mut().zip(self.run.as_ref().and_then(Run::mailing))
            {
                courier.send(mailing, now);
            }
        }
    }

    pub(super) fn hear_broker(&mut self, deployment: JointId, news: News, now: Instant) {
        let Some(courier) = self.courier.as_mut().filter(|it| it.deployment == deployment) else {
            return self.hear_of_prepared(deployment, news, now);
        };
        let Some((bundle, joint, _)) = self.run.as_ref().and_then(Run::mailing) else { return };
        let health = match news {
            News::Message { payload, .. } => return self.open_envelope(&payload, now),
            News::Up => {
                courier.start_over();
                courier.peers.values_mut().flatten().for_each(|silent_at| *silent_at = now + SILENT_AFTER);
                courier
                    .connection
                    .publish(&presence_topic(joint), Envelope::presence(bundle, joint, true).to_json());
                Ok(())
            }
            News::Down(error) => Err(super::prepared::unreachable(bundle, &error)),
        };
        match (courier.health.replace(health.clone()), health) {
            (Some(Err(_)), Ok(())) => self.journal.note(Level::Info, NODE, "the broker is back"),
            (Some(Ok(())) | None, Err(reason)) => self.journal.note(Level::Warning, NODE, reason),
            _ => {}
        }
    }

    fn open_envelope(&mut self, payload: &[u8], now: Instant) {
        let Some((courier, run)) = self.courier.as_mut().zip(self.run.as_mut()) else { return };
        let State::Live(engine) = &mut run.state else { return };
        let envelope = serde_json::from_slice::<Envelope>(payload).ok().filter(|it| it.is_for(&run.bundle));
        let is_understood = envelope.is_some_and(|envelope| match envelope.content {
            Content::Message { .. } => envelope.letter(&run.bundle).is_some_and(|(link, letter)| {
                // A repeated message shows that its receipt was lost.
                if letter.number <= engine.mail()[link.index()].taken {
                    courier.told[link.index()].taken = 0;
                }
                engine.receive(link, letter, run.clock.now()).is_ok()
            }),
            Content::Receipt { link, taken } => (engine.confirm(link, taken, run.clock.now()), true).1,
            Content::Presence { has_reconnected, .. } => {
                if let Some(silent_at) = courier.peers.get_mut(&envelope.sender) {
                    if silent_at.replace(now + SILENT_AFTER).is_none() {
                        self.journal.note(Level::Info, NODE, format!("{} is heard again", envelope.sender));
                    }
                    if has_reconnected {
                        courier.start_over();
                    }
                }
                true
            }
        });
        if !is_understood {
            self.journal.note(
                Level::Warning,
                NODE,
                "a message from the broker is no part of this run, and is passed over",
            );
        }
        if engine.has_fired() {
            self.commit(Entry::default());
        }
    }
}
