//! When a search gives up, and why.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct Limits {
    pub time: Option<Duration>,
    pub memory_mb: u64,
    /// Set from another thread to cancel.
    pub stop: Arc<AtomicBool>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Undecided {
    #[error("the time limit of {} s was reached", .0.as_secs_f64())]
    Time(Duration),
    #[error("the memory limit of {0} MB was reached")]
    Memory(u64),
    #[error("the search was cancelled")]
    Cancelled,
    #[error("the net is unbounded, and its first {0} markings do not decide this")]
    Unbounded(usize),
    #[error("the net has more markings than the search can number")]
    TooManyMarkings,
    #[error("a place would hold more tokens than can be counted")]
    TokenOverflow,
    #[error("a counterexample did not replay on the net, which is a bug in Netwright")]
    TraceDidNotReplay,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: None, memory_mb: 2048, stop: Arc::default() }
    }
}

impl Limits {
    pub(crate) fn check(&self, started: Instant, bytes: usize) -> Result<(), Undecided> {
        match self.time {
            _ if self.stop.load(Ordering::Relaxed) => Err(Undecided::Cancelled),
            Some(time) if started.elapsed() >= time => Err(Undecided::Time(time)),
            _ if bytes as u64 >> 20 >= self.memory_mb => Err(Undecided::Memory(self.memory_mb)),
            _ => Ok(()),
        }
    }
}
