//! The node: the process that runs one deployed program against its devices.
//!
//! One thread owns the program and takes inputs in order of arrival. Each port, the socket and the
//! signals have threads that only feed it, and all of them sleep while nothing happens.

mod describe;
mod emulation;
mod hardware;
mod journal;
mod line;
mod lines;
mod preview;
mod requests;
mod run;
mod server;
mod slot;
mod store;

use std::{
    io,
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

pub(crate) use describe::{saved_log, saved_status};
use hardware::Hardware;
use journal::{Journal, NODE, unix_millis};
use lines::LineId;
use requests::{Task, Watcher};
use run::Run;
use server::{Caller, Responder};
use store::Store;
pub use store::StoreError;

use crate::{
    control::{Access, Home, HomeError, Level, NodeName, Unconfirmed, wire::Request},
    driver::{self, earliest},
    engine,
};

/// A node that was started for a deployment, or to be stopped, exits if that request never comes.
const REQUEST_WITHIN: Duration = Duration::from_secs(60);

/// Runs a node in the foreground. It resumes its deployed design, or waits for one.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The node's name
    #[arg(long, value_name = "NAME", default_value_t)]
    pub node: NodeName,
    /// Leave the terminal's session, resume nothing unasked, and exit when there is nothing to run
    #[arg(long, hide = true)]
    pub detached: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum NodeError {
    #[error(transparent)]
    Home(#[from] HomeError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the node `{0}` is already running")]
    AlreadyRunning(NodeName),
    #[error("the system refused the node a resource: {0}")]
    System(#[from] io::Error),
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Unconfirmed(Vec<Unconfirmed>),
}

enum Input {
    Device(LineId, driver::Event),
    Request(Request, Caller),
    Terminate,
}

struct Node {
    home: Home,
    detached: bool,
    store: Store,
    journal: Journal,
    hardware: Hardware,
    /// The latest run, which may have ended.
    run: Option<Run>,
    task: Option<Task>,
    revision: u64,
    watchers: Vec<Watcher>,
    responder: Responder,
}

/// Returns when the node is stopped or told to terminate.
pub fn run(options: Options) -> Result<(), NodeError> {
    if options.detached {
        rustix::process::setsid().map_err(io::Error::from)?;
    }
    let home = Home::of(options.node)?;
    home.create()?;
    let Access::Vacant(_lock) = home.access()? else {
        return Err(NodeError::AlreadyRunning(home.name().clone()));
    };
    let (sender, inputs) = mpsc::channel();
    server::forward_signals(sender.clone())?;
    let store = Store::open(&home.store())?;
    let mut node = Node {
        detached: options.detached,
        journal: Journal::new(store.log()?, store.alerts()?),
        hardware: Hardware::new(sender.clone()),
        run: store.run()?.map(|(bundle, progress)| Run::dormant(bundle, progress)),
        task: None,
        // Unlike any revision that a client saw before a restart.
        revision: unix_millis() * 1000,
        watchers: Vec::new(),
        responder: Responder::default(),
        store,
        home,
    };
    server::forward_requests(node.home.listen()?, sender)?;
    node.take_up_run();
    let unconfirmed = node.serve(&inputs);
    if unconfirmed.is_empty() { Ok(()) } else { Err(NodeError::Unconfirmed(unconfirmed)) }
}

impl Node {
    /// The run, unless it was stopped.
    fn deployed(&self) -> Option<&Run> {
        self.run.as_ref().filter(|run| !run.stopped)
    }

    /// A node that a client started moves nothing until it hears what the client wants.
    fn take_up_run(&mut self) {
        let awaiting = Task::AwaitingRequest(Instant::now() + REQUEST_WITHIN);
        let Some(run) = self.run.as_mut().filter(|run| !run.stopped || !run.unconfirmed.is_empty()) else {
            self.task = self.detached.then_some(awaiting);
            return;
        };
        let bound = self.hardware.plan(&run.bundle).map(|plan| drop(self.hardware.adopt(plan, false)));
        if self.detached && run.fault.is_none() || run.stopped {
            self.task = self.detached.then_some(awaiting);
            return;
        }
        self.journal.note(Level::Info, NODE, format!("resuming {}", run.bundle.program.name));
        match run
            .fault
            .clone()
            .map_or(bound, Err)
            .and_then(|()| run.resume().map_err(|error| error.to_string()))
        {
            Ok(()) => self.commit(),
            Err(reason) => self.fault(reason),
        }
    }

    /// Gives the actuators that were left without confirming their safe states.
    fn serve(&mut self, inputs: &Receiver<Input>) -> Vec<Unconfirmed> {
        loop {
            let wait =
                self.deadline().map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            let input = inputs.recv_timeout(wait).ok();
            let now = Instant::now();
            self.hardware.wake(now);
            if self.run.as_mut().is_some_and(Run::wake) {
                self.commit();
            }
            match input {
                Some(Input::Device(line, event)) => {
                    self.revision += 1;
                    if let Some(news) = self.hardware.follow(line, event, &mut self.journal, now) {
                        self.tell(news);
                    }
                }
                Some(Input::Request(request, caller)) => self.answer(request, caller, now),
                Some(Input::Terminate) => self.begin_exit(None, now),
                None => {}
            }
            let exit = self.pursue_task(now);
            self.save_log();
            if let Some(unconfirmed) = exit {
                return unconfirmed;
            }
            self.answer_watchers(now);
        }
    }

    fn deadline(&self) -> Option<Instant> {
        let own = [self.hardware.deadline(), self.run.as_ref().and_then(Run::deadline), self.task_deadline()];
        earliest(own.into_iter().chain(self.watchers.iter().map(|watcher| watcher.deadline)))
    }

    fn tell(&mut self, news: engine::Event) {
        if self.run.as_mut().is_some_and(|run| run.take(news)) {
            self.commit();
        }
    }

    /// Writes the run's progress, and only then lets its effects leave.
    fn commit(&mut self) {
        let Some(run) = &mut self.run else { return };
        self.revision += 1;
        let orders = run.drain(&mut self.journal);
        if let Some(reason) = run.fault.clone() {
            return self.fault(reason);
        }
        match self.save() {
            Ok(()) => orders
                .into_iter()
                .for_each(|(role, target, command)| self.hardware.order(role, target, command)),
            Err(error) => self.fault(error.to_string()),
        }
    }

    /// Halts the agents and holds the actuators in their safe states, even if nothing can be saved.
    fn fault(&mut self, reason: String) {
        self.journal.note(Level::Alert, NODE, format!("fault: {reason}"));
        if let Some(run) = &mut self.run {
            run.halt();
            run.fault = Some(reason);
        }
        let _ = self.save();
        self.hardware.make_safe();
    }

    fn save(&mut self) -> Result<(), StoreError> {
        self.store.write(None, self.run.as_ref().map(Run::progress).as_ref(), &self.journal.take_unsaved())
    }

    /// A line that cannot be written stays in memory; the run's next step will meet the same error.
    fn save_log(&mut self) {
        let lines = self.journal.take_unsaved();
        if !lines.is_empty() {
            self.revision += 1;
            let _ = self.store.write(None, None, &lines);
        }
    }
}
