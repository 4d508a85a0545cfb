//! Reaches a node on this machine: through its socket, in its store, or by starting it.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    Access, ClientError, Condition, Home, HomeError, Launcher, NODE_VERSION, ServiceAction,
    home::{HOME_VARIABLE, in_file},
    service,
    wire::{self, Request, Response},
};
use crate::{
    node::{self, Errand},
    os::{self, UnixStream},
    threads,
};

/// Longer than a coordinator's slowest start and an actuator's slowest confirmation together.
const ANSWER_WITHIN: Duration = Duration::from_secs(180);
/// A status waits for no device.
const STATUS_WITHIN: Duration = Duration::from_secs(30);
const START_WITHIN: Duration = Duration::from_secs(60);
const DYING_TAKES: Duration = Duration::from_secs(5);
const LOOK_FOR_NODE_EVERY: Duration = Duration::from_millis(250);

/// Who may answer a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reach {
    /// The node, or its store if no node runs.
    Kept,
    Running,
    /// The node, which is started if need be.
    Started,
}

#[derive(Clone, Debug)]
pub(super) struct Local {
    pub home: Home,
    /// The `netwright` program, if that is not the running one.
    pub netwright: Option<PathBuf>,
}

impl Local {
    /// `None` if there is nobody to ask, or no need to.
    pub fn exchange(&self, reach: Reach, request: &Request) -> Result<Option<Response>, ClientError> {
        match (request, reach) {
            (&Request::Status { seen, patience }, _) => self.await_change(seen, patience),
            (Request::Stop, _) => self.stop(),
            (Request::Preview(_), _) if !self.home.store().exists() => Ok(None),
            (_, Reach::Kept) => self.read(request),
            (_, Reach::Running) => self.home.connect().map(|stream| self.ask(&stream, request)).transpose(),
            (_, Reach::Started) => {
                // An older engine may not be the one that the program was verified for.
                if request.brings_program() {
                    self.renew()?;
                }
                self.ask(&self.connect_or_start()?, request).map(Some)
            }
        }
    }

    fn await_change(&self, seen: u64, patience: Duration) -> Result<Option<Response>, ClientError> {
        let began = Instant::now();
        // With no process there is nobody to tell of a change, so its start has to be looked for.
        while seen == 0 && began.elapsed() < patience && self.home.connect().is_none() {
            thread::sleep(LOOK_FOR_NODE_EVERY.min(patience));
        }
        self.read(&Request::Status { seen, patience: patience.saturating_sub(began.elapsed()) })
    }

    fn read(&self, request: &Request) -> Result<Option<Response>, ClientError> {
        if !self.has_node()? {
            return Ok(None);
        }
        let attempt = || match self.home.access()? {
            Access::Running(stream) => self.ask(&stream, request),
            Access::Vacant(_lock) => Ok(node::recall(&self.home, request)?),
        };
        let mut lost_at = None;
        loop {
            match attempt() {
                // The node exited under the question. Its socket may take callers a moment longer.
                Err(ClientError::Lost(error))
                    if error.kind() != ErrorKind::WouldBlock
                        && lost_at.get_or_insert_with(Instant::now).elapsed() < DYING_TAKES =>
                {
                    thread::sleep(Duration::from_millis(5));
                }
                answer => return answer.map(Some),
            }
        }
    }

    fn has_node(&self) -> Result<bool, HomeError> {
        let exists = |path: PathBuf| path.try_exists().map_err(in_file(&path));
        Ok(exists(self.home.store())? || exists(self.home.socket())?)
    }

    fn has_run_to_end(&self) -> Result<bool, ClientError> {
        let Some(Response::Status(Some(it))) = self.await_change(0, Duration::ZERO)? else {
            return Ok(false);
        };
        Ok(it.condition != Condition::Stopped || !it.unconfirmed.is_empty())
    }

    fn stop(&self) -> Result<Option<Response>, ClientError> {
        // One that runs is not asked, since a node of another version may give a status that makes no sense here.
        if self.home.connect().is_none() && !self.has_run_to_end()? {
            return Ok(None);
        }
        let response = self.ask(&self.connect_or_start()?, &Request::Stop)?;
        self.await_exit();
        Ok(Some(response))
    }

    /// Returns once a running node has put its actuators in their safe states and exited. Its run
    /// resumes at its next start.
    pub fn shut_down(&self) -> Result<(), ClientError> {
        // A standby that is taking over holds the lock before it listens.
        let Access::Running(stream) = self.home.access()? else { return Ok(()) };
        self.ask(&stream, &Request::ShutDown)?;
        let deadline = Instant::now() + START_WITHIN;
        while matches!(self.home.access()?, Access::Running(_)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Whether a node runs that was built from other sources.
    pub fn is_outdated(&self) -> Result<bool, ClientError> {
        match self.exchange(Reach::Running, &Request::Version)? {
            Some(Response::Version(version)) => Ok(version != NODE_VERSION),
            Some(_) => Err(ClientError::Misunderstood),
            None => Ok(false),
        }
    }

    /// Hands an outdated node's run to the present program, and says whether there was such a node.
    pub fn renew(&self) -> Result<bool, ClientError> {
        if !self.is_outdated()? {
            return Ok(false);
        }
        if service::is_installed(&self.home) {
            // Its unit may name the old program.
            ServiceAction::Install.perform(self, &self.launcher()?)?;
        } else {
            self.shut_down()?;
            self.start(Errand::Renewal)?;
        }
        Ok(true)
    }

    fn ask(&self, stream: &UnixStream, request: &Request) -> Result<Response, ClientError> {
        let limit = match request {
            Request::Status { patience, .. } => STATUS_WITHIN.saturating_add(*patience),
            _ => ANSWER_WITHIN,
        };
        stream.set_write_timeout(Some(limit))?;
        stream.set_read_timeout(Some(limit))?;
        wire::send(stream, request)?;
        match wire::receive(stream) {
            Ok(Response::Refused(reason)) => Err(ClientError::Refused(reason)),
            Ok(Response::RefusedAndExiting(reason)) => {
                self.await_exit();
                Err(ClientError::Refused(reason))
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(ClientError::Misunderstood),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                Err(io::Error::new(error.kind(), format!("it was silent for {} s", limit.as_secs())).into())
            }
            response => Ok(response?),
        }
    }

    /// A node stops listening before its last answer, and lets go of its ports before its lock.
    fn await_exit(&self) {
        let _ = self.home.access();
    }

    fn connect_or_start(&self) -> Result<UnixStream, ClientError> {
        os::require_unix()?;
        self.home.create()?;
        match self.home.access()? {
            Access::Running(stream) => return Ok(stream),
            Access::Vacant(lock) => drop(lock),
        }
        if service::is_installed(&self.home) {
            service::start(&self.home)?;
            return self.home.connect().ok_or_else(|| ClientError::NotRunning(self.home.name().clone()));
        }
        self.start(Errand::Request)
    }

    fn start(&self, errand: Errand) -> Result<UnixStream, ClientError> {
        let said_before = fs::metadata(self.home.errors()).map_or(0, |file| file.len() as usize);
        let child = self.command().and_then(|mut node| node.args(errand.arguments()).spawn());
        let mut child = child.map_err(|error| ClientError::Start(error.to_string()))?;
        let deadline = Instant::now() + START_WITHIN;
        let connection = loop {
            // It also exits when another has just started, which serves as well.
            let has_exited = !matches!(child.try_wait(), Ok(None));
            match self.home.connect() {
                None if !has_exited && Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                connection => break connection,
            }
        };
        // Without this a studio that outlives the node would keep it as a zombie.
        let _ = threads::spawn("reaper", move || drop(child.wait()));
        connection.ok_or_else(|| {
            let said = fs::read(self.home.errors()).unwrap_or_default();
            let said = String::from_utf8_lossy(said.get(said_before..).unwrap_or_default());
            ClientError::Start(said.trim().trim_start_matches("error: ").to_owned())
        })
    }

    /// What runs the node.
    pub fn launcher(&self) -> io::Result<Launcher> {
        self.netwright.clone().map_or_else(std::env::current_exe, std::path::absolute).map(Launcher::beside)
    }

    fn command(&self) -> io::Result<Command> {
        let Launcher { program, arguments } = self.launcher()?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .args(["--node", &self.home.name().to_string()])
            .env(HOME_VARIABLE, self.home.root())
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            // Why the last node crashed is still wanted after the next has started.
            .stderr(File::options().append(true).create(true).open(self.home.errors())?);
        Ok(command)
    }
}
