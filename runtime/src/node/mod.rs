//! The node: the process that runs one deployed program against its devices.
//!
//! One thread owns the program and takes inputs in order of arrival. Each port, the socket and the
//! signals have threads that only feed it, and all of them sleep while nothing happens.

mod cards;
mod claims;
mod clock;
mod courier;
mod deployment;
mod describe;
mod disk;
mod emulation;
mod envelope;
mod freshness;
mod greeting;
mod hardware;
mod hearing;
mod journal;
pub(crate) mod line;
mod lines;
mod links;
mod minds;
mod people;
mod pins;
pub(crate) mod port;
mod prepared;
mod preview;
mod records;
mod requests;
mod run;
mod saving;
mod server;
mod set_aside;
mod shelves;
mod slot;
mod standby;
mod steps;
mod store;
mod subscribers;
mod succession;
mod task;
mod time_of_day;
pub(crate) mod usb;
mod watchdog;

use std::{
    io,
    sync::mpsc::{self, Receiver, Sender},
    time::{Duration, Instant},
};

use claims::Claims;
pub(crate) use clock::Clock;
pub(crate) use describe::recall;
pub(crate) use freshness::Moment;
use hardware::{Hardware, Purpose};
use journal::Journal;
pub(crate) use journal::{NODE, unix_millis};
use lines::LineId;
use netwright_model::id::RoleId;
use requests::Watcher;
use run::Run;
use server::{Caller, Responder};
pub(crate) use standby::Errand;
use standby::Standby;
use store::Store;
pub use store::StoreError;
use task::Task;
use watchdog::Watchdog;

use crate::{
    bundle::JointId,
    control::{Access, Home, HomeError, Level, NodeName, Unconfirmed, wire::Request},
    driver::{self, earliest},
    engine, mqtt,
    os::{self, NeedsUnix},
    record::Entry,
};

/// A node that was started for a deployment, or to be stopped, exits if that request never comes.
const REQUEST_WITHIN: Duration = Duration::from_secs(60);

/// Runs a node in the foreground. It resumes its deployed design, or waits for one.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The node's name
    #[arg(long, value_name = "NAME", default_value_t, global = true)]
    pub node: NodeName,
    /// Leave the terminal's session, and keep a standby
    #[arg(long, hide = true)]
    started_for: Option<Errand>,
}

#[derive(Debug, thiserror::Error)]
pub enum NodeError {
    #[error(transparent)]
    Home(#[from] HomeError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    NeedsUnix(#[from] NeedsUnix),
    #[error("the node `{0}` is already running")]
    AlreadyRunning(NodeName),
    #[error("the system refused the node a resource: {0}")]
    System(#[from] io::Error),
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Unconfirmed(Vec<Unconfirmed>),
}

enum Input {
    Device(LineId, line::Batch),
    Request(Request, Caller),
    Broker(JointId, mqtt::News),
    Reply(crate::page::Reply),
    Terminate,
}

struct Node {
    home: Home,
    /// Whether it was started for a request.
    detached: bool,
    standby: Standby,
    store: Store,
    journal: Journal,
    hardware: Hardware,
    cards: cards::Cards,
    inputs: Sender<Input>,
    courier: Option<courier::Courier>,
    prepared: Option<prepared::Prepared>,
    people: people::People,
    /// The latest run, which may have ended.
    run: Option<Run>,
    task: Option<Task>,
    revision: u64,
    watchers: Vec<Watcher>,
    responder: Responder,
    saved_at: Instant,
    /// What the disk took to sync before the latest command.
    sync_micros: u64,
    /// When the node last took up its work.
    awake: Moment,
    /// Actuators whose orders were held back, because they came too late.
    withheld: Vec<RoleId>,
}

/// Returns when the node is stopped or told to terminate.
pub fn run(options: Options) -> Result<(), NodeError> {
    os::require_unix()?;
    let (home, is_standby) = (Home::of(options.node)?, options.started_for == Some(Errand::Standby));
    let _lock = if is_standby {
        let Some(lock) = standby::await_death(&home)? else { return Ok(()) };
        lock
    } else {
        home.create()?;
        let Access::Vacant(lock) = home.access()? else {
            return Err(NodeError::AlreadyRunning(home.name().clone()));
        };
        lock
    };
    if options.started_for.is_some() {
        os::leave_session()?;
    }
    let (sender, inputs) = mpsc::channel();
    server::forward_signals(sender.clone())?;
    let store = Store::open(&home)?;
    let run = store.run()?.map(|(bundle, progress)| Run::dormant(bundle, progress));
    if is_standby && run.as_ref().is_none_or(|run| run.stopped) {
        return Ok(());
    }
    let mut occupants = store.occupants()?;
    if run.as_ref().is_some_and(|run| run.stopped) {
        // The next run may have another stick. Its readers must still not change places unasked.
        occupants.values_mut().for_each(|occupant| occupant.coordinator = None);
    }
    let claims = run.as_ref().map(|run| Claims::new(&run.bundle.site, occupants)).unwrap_or_default();
    let mut node = Node {
        detached: options.started_for == Some(Errand::Request),
        standby: options.started_for.map_or(Standby::Unwanted, |_| Standby::Wanted),
        journal: Journal::new(store.log()?, store.alerts()?),
        hardware: Hardware::new(sender.clone(), claims),
        cards: cards::Cards::default(),
        inputs: sender.clone(),
        courier: None,
        prepared: None,
        people: people::People::new(run.as_ref()),
        run,
        task: None,
        // Unlike any revision that a client saw before a restart.
        revision: unix_millis() * 1000,
        watchers: Vec::new(),
        responder: Responder::new(),
        saved_at: Instant::now(),
        sync_micros: 0,
        awake: Moment::now(),
        withheld: Vec::new(),
        store,
        home,
    };
    server::forward_requests(node.home.listen()?, sender)?;
    if is_standby {
        node.journal.note(
            Level::Alert,
            NODE,
            "the node crashed or was killed, and its standby has taken over",
        );
    }
    node.take_up_run();
    if let Some(bundle) = node.store.prepared()? {
        node.await_others(bundle).map_err(io::Error::other)?;
    }
    node.keep_page(Instant::now());
    node.update_page();
    let unconfirmed = node.serve(&inputs);
    node.dismiss_standby();
    if unconfirmed.is_empty() { Ok(()) } else { Err(NodeError::Unconfirmed(unconfirmed)) }
}

impl Node {
    /// The run, unless it was stopped.
    fn deployed(&self) -> Option<&Run> {
        self.run.as_ref().filter(|run| !run.stopped)
    }

    /// A node that a client started, and that runs nothing, exits unless it soon hears more.
    fn await_request_if_idle(&mut self) {
        let is_idle = self.deployed().is_none_or(|run| !run.is_live() && run.fault.is_none());
        self.task =
            (self.detached && is_idle).then(|| Task::AwaitingRequest(Instant::now() + REQUEST_WITHIN));
    }

    /// A node that a client started moves nothing until it hears what the client wants.
    fn take_up_run(&mut self) {
        let Some(run) = self.run.as_mut().filter(|run| !run.stopped || !run.unconfirmed.is_empty()) else {
            return self.await_request_if_idle();
        };
        let purpose = if run.stopped { Purpose::Starting } else { Purpose::Resuming };
        let bound =
            self.hardware.plan(&run.bundle, purpose).map(|plan| drop(self.hardware.adopt(plan, false)));
        if self.detached && run.fault.is_none() || run.stopped {
            return self.await_request_if_idle();
        }
        self.journal.note(Level::Info, NODE, format!("resuming {}", run.bundle.program.name));
        match run
            .fault
            .clone()
            .map_or(bound, Err)
            .and_then(|()| run.resume().map_err(|error| error.to_string()))
        {
            Ok(()) => {
                self.awake = Moment::now();
                self.commit(Entry::default());
            }
            Err(reason) => self.fault(reason),
        }
    }

    /// Gives the actuators that were left without confirming their safe states.
    fn serve(&mut self, inputs: &Receiver<Input>) -> Vec<Unconfirmed> {
        let mut watchdog = Watchdog::announce();
        self.send_mail(true, Instant::now());
        loop {
            self.keep_standby();
            let deadline = earliest([self.deadline(), watchdog.as_ref().map(|watchdog| watchdog.due)]);
            let wait = deadline.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            let input = inputs.recv_timeout(wait).ok();
            let now = Instant::now();
            watchdog.iter_mut().for_each(|watchdog| watchdog.feed(now));
            // Before an order is repeated, which a timer may be about to supersede.
            self.catch_up();
            self.hardware.wake(now);
            let is_idle = input.is_none();
            match input {
                Some(Input::Device(line, batch)) => {
                    batch.into_iter().for_each(|(event, since)| self.hear(line, event, since, now))
                }
                Some(Input::Request(request, caller)) => self.answer(request, caller, now),
                Some(Input::Broker(deployment, news)) => self.hear_broker(deployment, news, now),
                Some(Input::Reply(reply)) => self.take_reply(reply),
                Some(Input::Terminate) => self.begin_exit(None, now),
                None => {}
            }
            if let Some(unconfirmed) = self.pursue_task(now) {
                return unconfirmed;
            }
            self.send_mail(is_idle, now);
            self.keep_page(now);
            self.save_if_due(now);
            self.answer_watchers(now);
            // Last, since any of the above may write.
            self.update_page();
        }
    }

    fn hear(&mut self, line: LineId, event: driver::Event, since: Moment, now: Instant) {
        if self.admits(line, &event, since, now) {
            self.revision += 1;
            for news in self.hardware.follow(line, event, &mut self.journal, now) {
                self.tell_unless_stale(news, since);
            }
        }
        self.journal.end_entry();
    }

    fn deadline(&self) -> Option<Instant> {
        let own = [
            self.hardware.deadline(),
            self.run.as_ref().and_then(Run::deadline),
            self.task_deadline(),
            self.saving_deadline(),
            self.courier.as_ref().and_then(courier::Courier::deadline),
            self.people.deadline(),
        ];
        earliest(own.into_iter().chain(self.watchers.iter().map(|watcher| watcher.deadline)))
    }

    /// A state holds however late it is heard of. A card or a press counts only while it is fresh.
    fn tell_unless_stale(&mut self, news: engine::Event, since: Moment) {
        let (role, what) = match &news {
            engine::Event::TagShown(role, tag) if since.is_stale() => (role, format!("the card {tag}")),
            engine::Event::Pressed(role, _) if since.is_stale() => (role, "a press".to_owned()),
            _ => return self.tell(news),
        };
        let source = self.hardware.slots.get(role.index()).map_or(NODE, |slot| &slot.name);
        self.journal.note(
            Level::Warning,
            source,
            format!("{what} is ignored: it came while the node stood still"),
        );
        if let engine::Event::TagShown(_, tag) = &news {
            self.record_unheard(tag);
        }
    }

    fn tell(&mut self, news: engine::Event) {
        let Some(run) = &mut self.run else { return };
        let input = run.entry_for(&news);
        if run.take(news) {
            self.commit(input);
        }
    }
}
