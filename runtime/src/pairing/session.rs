//! A coordinator that is open for pairing, here or in the node that holds its port.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use netwright_model::site::Ieee;

use super::{
    Keeper, PairingError, RadioError, Roster, Stage, Step,
    remote::{Courier, Errand, Held},
};
use crate::{
    control::Client,
    node::{line::Line, port::Port},
    threads::locked,
};

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// The driver gives a stick up sooner than either.
const START_WITHIN: Duration = Duration::from_secs(180);
const PERMIT_WITHIN: Duration = Duration::from_secs(30);
const TOLD_WITHIN: Duration = Duration::from_secs(5);

/// It can be shared between threads. Dropping it closes the network to joining, if it was the one to
/// open it, and lets go of the port.
pub struct Session {
    port: PathBuf,
    node: Client,
    holder: Holder,
    has_permitted: AtomicBool,
}

enum Holder {
    Here(Line, Arc<Mutex<Keeper>>),
    Node,
    Remote { held: Held, is_through_node: bool },
}

impl Session {
    /// Starts the coordinator on the network that it holds, and begins to list that network's devices.
    /// A blank stick is refused; see [`form`](super::form).
    ///
    /// If `node` runs and holds the port, all goes through it, and its design carries on undisturbed.
    /// Otherwise the session holds the port, so drop it before deploying.
    pub fn open(port: &Path, node: &Client) -> Result<Self, PairingError> {
        let held_by =
            |holder, port| Self { port, node: node.clone(), holder, has_permitted: AtomicBool::new(false) };
        if let Some(courier) = Courier::to(node)? {
            let (held, is_through_node) = courier.open(Errand::OpenSession(port.to_owned()))?;
            return Ok(held_by(Holder::Remote { held, is_through_node }, port.to_owned()));
        }
        let port = std::path::absolute(port)?;
        let holder = if node.pair(&port, Step::Look)?.is_some() {
            Holder::Node
        } else {
            let keeper = Arc::new(Mutex::new(Keeper::default()));
            let shared = Arc::clone(&keeper);
            let follow = move |event| _ = locked(&shared).follow(&event, Instant::now());
            Holder::Here(Line::start(Port::of_coordinator(&port), follow)?, keeper)
        };
        let session = held_by(holder, port);
        session.running_until(START_WITHIN, "start", |roster| roster.coordinator.is_some())?;
        session.take(Step::Survey)?;
        Ok(session)
    }

    pub fn is_through_node(&self) -> bool {
        matches!(self.holder, Holder::Node | Holder::Remote { is_through_node: true, .. })
    }

    /// Lets devices join for so many seconds, at most [`LONGEST_JOINING`](super::LONGEST_JOINING); 0
    /// closes the network. Returns once the coordinator has agreed.
    pub fn permit_joining(&self, seconds: u8) -> Result<Roster, PairingError> {
        let before = self.take(Step::PermitJoining(seconds))?.permits;
        self.running_until(PERMIT_WITHIN, "let devices join", |roster| roster.permits != before)
    }

    /// Tells a device to leave the network. It is [`Stage::Leaving`] until it has, or for at most
    /// [`LEAVE_WITHIN`](super::LEAVE_WITHIN). It is refused for a device that a design on any of
    /// the user's nodes has, unless that was stopped.
    pub fn remove(&self, device: Ieee) -> Result<Roster, PairingError> {
        for node in self.node.with_siblings()? {
            if node.uses(device)? {
                return Err(PairingError::InUse { device, node: node.title() });
            }
        }
        self.take(Step::Remove(device))?;
        let is_told = |roster: &Roster| matches!(roster.stage_of(device), Some(Stage::Leaving | Stage::Left));
        self.until(TOLD_WITHIN, is_told)
    }

    /// What is known now.
    pub fn roster(&self) -> Result<Roster, PairingError> {
        self.take(Step::Look)
    }

    /// Waits until the roster differs from `seen`, or for `patience`, and gives it then.
    pub fn next_roster(&self, seen: &Roster, patience: Duration) -> Result<Roster, PairingError> {
        self.until(patience, |roster| roster != seen)
    }

    /// Gives the roster from just before the step.
    pub(super) fn take(&self, step: Step) -> Result<Roster, PairingError> {
        if let Step::PermitJoining(seconds) = step {
            self.has_permitted.store(seconds > 0, Relaxed);
        }
        match &self.holder {
            Holder::Remote { held, .. } => held.run(|number| Errand::Take(number, step)),
            Holder::Node => self.node.pair(&self.port, step)?.ok_or(PairingError::Released),
            Holder::Here(line, keeper) => {
                let roster = locked(keeper).roster(Instant::now());
                step.order().into_iter().for_each(|order| line.order(order));
                Ok(roster)
            }
        }
    }

    fn until(&self, patience: Duration, is_enough: impl Fn(&Roster) -> bool) -> Result<Roster, PairingError> {
        let began = Instant::now();
        loop {
            let roster = self.roster()?;
            if is_enough(&roster) || began.elapsed() >= patience {
                return Ok(roster);
            }
            thread::sleep(LOOK_EVERY);
        }
    }

    fn running_until(
        &self,
        patience: Duration,
        purpose: &'static str,
        is_enough: impl Fn(&Roster) -> bool,
    ) -> Result<Roster, PairingError> {
        let roster = self.until(patience, |roster| is_enough(roster) || roster.trouble.is_some())?;
        match roster.trouble.clone() {
            Some(reason) => Err(PairingError::Port { port: self.port.clone(), reason }),
            None if is_enough(&roster) => Ok(roster),
            None => Err(RadioError::Stalled(purpose).into()),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.has_permitted.load(Relaxed) {
            let _ = self.permit_joining(0);
        }
    }
}
