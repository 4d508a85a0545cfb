//! A second process beside a node that no service manager watches. If the node dies, it becomes the node,
//! so that a crash leaves no door unlocked.

use std::{
    env,
    fmt::Display,
    fs::File,
    io,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use super::{Node, journal::NODE};
use crate::control::{Access, Home, HomeError, Level};

/// Time for the dead node's ports to come free. It also paces a node that dies at every start.
const TAKE_OVER_AFTER: Duration = Duration::from_secs(1);
/// The last of a node's options.
const OPTION: &str = "--started-for";

/// Why Netwright itself started a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Errand {
    /// It resumes nothing unasked, and exits when there is nothing to run.
    Request,
    /// It takes the run of a node of another version.
    Renewal,
    Standby,
}

pub enum Standby {
    /// Whoever started the node looks after it.
    Unwanted,
    /// As soon as there is a run to take over.
    Wanted,
    Waiting(Child),
}

impl Errand {
    pub(crate) fn arguments(self) -> [&'static str; 2] {
        match self {
            Self::Request => [OPTION, "request"],
            Self::Renewal => [OPTION, "renewal"],
            Self::Standby => [OPTION, "standby"],
        }
    }
}

/// In the standby. Gives the dead node's lock, unless another node has taken its place or its store is gone.
pub fn await_death(home: &Home) -> Result<Option<File>, HomeError> {
    // This is a pipe that only the node holds.
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    let due = Instant::now() + TAKE_OVER_AFTER;
    while Instant::now() < due && home.store().exists() {
        match home.access()? {
            // It is held during the wait, or a client would start a node that resumes nothing.
            Access::Vacant(lock) => {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                return Ok(home.store().exists().then_some(lock));
            }
            // A dying node's socket may take callers a moment longer.
            Access::Running(_) => thread::sleep(Duration::from_millis(1)),
        }
    }
    Ok(None)
}

fn start() -> io::Result<Child> {
    // By the path that it was started with, since an upgrade may have replaced the running file.
    let mut words = env::args_os().take_while(|word| word != OPTION);
    let mut command = Command::new(words.next().unwrap_or_default());
    let mut child = command.args(words).args(Errand::Standby.arguments()).stdin(Stdio::piped()).spawn()?;
    // Open until the process has gone, and not only until a panic has unwound.
    std::mem::forget(child.stdin.take());
    Ok(child)
}

impl Node {
    pub(super) fn keep_standby(&mut self) {
        if let Standby::Waiting(child) = &mut self.standby
            && let Ok(Some(ending)) = child.try_wait()
        {
            // One that was killed is replaced. After one that gave up by itself, so would the next.
            self.standby = match ending.code() {
                None => Standby::Wanted,
                Some(_) => self.do_without(format_args!("its standby ended with {ending}")),
            };
        }
        let is_at_work = || self.deployed().is_some_and(|run| run.is_live() || run.fault.is_some());
        if matches!(self.standby, Standby::Wanted) && is_at_work() {
            self.standby = start().map_or_else(|error| self.do_without(error), Standby::Waiting);
        }
    }

    fn do_without(&mut self, reason: impl Display) -> Standby {
        self.journal.note(
            Level::Alert,
            NODE,
            format!("nothing will restart this node if it crashes: {reason}"),
        );
        Standby::Unwanted
    }

    pub(super) fn dismiss_standby(&mut self) {
        if let Standby::Waiting(child) = &mut self.standby {
            let _ = (child.kill(), child.wait());
        }
    }
}
