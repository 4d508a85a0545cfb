//! What a verification may use, how far it has come, and why it gives up.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Limits {
    pub time: Option<Duration>,
    pub memory_mb: u64,
    /// Whether that is for all that the process holds, as the system counts it, or for the search alone.
    pub whole_process: bool,
    /// All the cores if absent.
    pub threads: Option<NonZeroUsize>,
    pub engine: Engine,
    /// Set from another thread to cancel.
    pub stop: Arc<AtomicBool>,
    /// Read from another thread.
    pub progress: Arc<Progress>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    /// All the others, taking turns.
    Auto,
    Explicit,
    Symbolic,
    /// Invariants and the state equation: they show that something never happens, or say nothing.
    Structural,
    /// A search that skips needless interleavings. It looks for one kind of marking at a time.
    Stubborn,
    /// Stubborn sets, the state equation and diagrams, on a net that is reduced for one kind of marking.
    Reduced,
    /// Random runs: they show that something happens, or say nothing.
    Random,
}

#[derive(Debug, Default)]
pub struct Progress {
    pub markings: AtomicU64,
    pub diagram_nodes: AtomicU64,
    pub bytes: AtomicU64,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Undecided {
    #[error("the time limit of {} s was reached", .0.as_secs_f64())]
    Time(Duration),
    #[error("the memory limit of {0} MB was reached")]
    Memory(u64),
    #[error("it is still being checked")]
    Running,
    #[error("the search was cancelled")]
    Cancelled,
    #[error("the net is unbounded, and its first {0} markings do not decide this")]
    Unbounded(usize),
    #[error("the net has more markings than the search can number")]
    TooManyMarkings,
    #[error("a place would hold more tokens than can be counted")]
    TokenOverflow,
    #[error("the chosen engine cannot decide this")]
    BeyondEngine,
    #[error("the system refused to start a thread")]
    NoThread,
    #[error("a counterexample did not replay on the net, which is a bug in Netwright")]
    TraceDidNotReplay,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: None,
            memory_mb: 2048,
            whole_process: false,
            threads: None,
            engine: Engine::Auto,
            stop: Arc::default(),
            progress: Arc::default(),
        }
    }
}

impl Engine {
    pub const ALL: [Self; 7] = [
        Self::Auto,
        Self::Explicit,
        Self::Symbolic,
        Self::Structural,
        Self::Stubborn,
        Self::Reduced,
        Self::Random,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Explicit => "explicit",
            Self::Symbolic => "symbolic",
            Self::Structural => "structural",
            Self::Stubborn => "stubborn",
            Self::Reduced => "reduced",
            Self::Random => "random",
        }
    }
}
