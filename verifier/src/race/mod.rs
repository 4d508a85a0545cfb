//! Runs several methods on the same questions, within one set of limits.
//!
//! Methods go in rounds, each a fixed amount of counted work, and learn of each other's answers only
//! between rounds. So who answers first, and with which trace, depends neither on the number of
//! threads nor on how busy the machine is.

mod memory;
mod meter;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use memory::Memory;
pub use meter::{Meter, Quits, Step};

use crate::question::{Answer, Question};
use crate::{Engine, Limits, Undecided};

/// Work is counted in units of roughly a nanosecond.
pub const MILLISECOND: u64 = 1_000_000;
/// Operations on a diagram recurse once for each level. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

const MOST_THREADS: usize = 64;
const TIME_BETWEEN_SHOWINGS: Duration = Duration::from_millis(500);

pub struct Lane<'a> {
    method: Engine,
    /// How much of a round's work this lane gets, in hundredths.
    share: u64,
    run: Box<dyn FnOnce(&Meter) -> Step + Send + 'a>,
}

type Show<'a> = dyn Fn(Results) + Sync + 'a;

pub struct Race<'a> {
    pub questions: &'a [Question<'a>],
    pub limits: &'a Limits,
    started: Instant,
    board: Mutex<Board>,
    show: &'a Show<'a>,
    /// When answers were last shown, and how many.
    shown: Mutex<(Instant, Option<usize>)>,
}

#[derive(Default)]
struct Board {
    answers: Vec<Option<Answer>>,
    methods: Vec<Engine>,
    /// Answers of this round: the lane, its method, the question and the answer.
    pending: Vec<(usize, Engine, usize, Answer)>,
    /// As it stands, and as it stood when the last round ended.
    pending_news: News,
    news: News,
    reasons: Vec<Undecided>,
    markings: u64,
    /// The work that a lane with a full share may have done when this round ends.
    allowance: u64,
    lanes: usize,
    waiting: usize,
    running: usize,
}

/// What one lane has found out that makes others pointless.
#[derive(Clone, Copy, Default)]
struct News {
    is_unbounded: bool,
    /// The allowance of the round in which a diagram of all the markings was first complete.
    explored_at: Option<u64>,
    /// There are far too many markings to visit.
    is_vast: bool,
}

/// What the lanes that run side by side share.
struct Heat {
    threads: usize,
    turn: Condvar,
    memory: Memory,
}

pub struct Results {
    pub answers: Vec<Option<Answer>>,
    /// Why any are missing.
    pub reason: Undecided,
    pub markings: u64,
    pub methods: Vec<Engine>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Lane<'a> {
    pub fn new(method: Engine, share: u64, run: impl FnOnce(&Meter) -> Step + Send + 'a) -> Self {
        Self { method, share, run: Box::new(run) }
    }
}

impl Heat {
    fn new(shares: impl IntoIterator<Item = u64>, threads: usize, limits: &Limits) -> Self {
        Self { threads, turn: Condvar::new(), memory: Memory::new(shares, limits.memory_mb) }
    }
}

impl Board {
    fn begin(&mut self, lanes: usize) {
        (self.lanes, self.allowance) = (lanes, MILLISECOND);
    }

    fn end_round_if_all_wait(&mut self) {
        if self.waiting < self.lanes {
            return;
        }
        self.pending.sort_by_key(|&(lane, ..)| lane);
        for (_, method, question, answer) in self.pending.drain(..) {
            if self.answers[question].is_none() {
                self.answers[question] = Some(answer);
                if let Err(at) = self.methods.binary_search(&method) {
                    self.methods.insert(at, method);
                }
            }
        }
        self.news = self.pending_news;
        self.allowance += (self.allowance / 8).clamp(MILLISECOND, 30 * MILLISECOND);
        self.waiting = 0;
    }
}

impl<'a> Race<'a> {
    pub fn new(questions: &'a [Question<'a>], limits: &'a Limits, show: &'a Show) -> Self {
        let board = Board { answers: vec![None; questions.len()], ..Board::default() };
        Self {
            questions,
            limits,
            started: Instant::now(),
            board: Mutex::new(board),
            show,
            shown: Mutex::new((Instant::now(), None)),
        }
    }

    pub fn threads(&self) -> usize {
        self.limits
            .threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from)
            .min(MOST_THREADS)
    }

    pub fn open(&self) -> Vec<Question<'a>> {
        let board = lock(&self.board);
        self.questions.iter().zip(&board.answers).filter(|(_, it)| it.is_none()).map(|(it, _)| *it).collect()
    }

    /// Runs one method on this thread.
    pub fn alone<T>(&self, method: Engine, run: impl FnOnce(&Meter) -> Step<T>) -> Option<T> {
        lock(&self.board).begin(1);
        let heat = Heat::new([100], 1, self.limits);
        let meter = Meter::enter(self, &heat, 0, method, 100);
        meter.spend(0).and_then(|()| run(&meter)).ok()
    }

    /// Of two answers in one round, the earlier lane's counts.
    pub fn side_by_side(&self, lanes: Vec<Lane>) {
        lock(&self.board).begin(lanes.len());
        let heat = &Heat::new(lanes.iter().map(|lane| lane.share), self.threads(), self.limits);
        std::thread::scope(|scope| {
            let mut threads = Vec::new();
            for (at, Lane { method, share, run }) in lanes.into_iter().enumerate() {
                let enter = move || Meter::enter(self, heat, at, method, share);
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                let started = thread.spawn_scoped(scope, move || {
                    let meter = enter();
                    let _ = meter.spend(0).and_then(|()| run(&meter));
                });
                match started {
                    Ok(thread) => threads.push(thread),
                    Err(_) => _ = enter().give_up(Undecided::NoThread),
                }
            }
            join(threads);
        });
    }

    fn interruption(&self) -> Option<Undecided> {
        match self.limits.time {
            _ if self.limits.stop.load(Relaxed) => Some(Undecided::Cancelled),
            Some(time) if self.started.elapsed() >= time => Some(Undecided::Time(time)),
            _ => None,
        }
    }

    fn show_new_answers(&self) {
        let Ok(mut shown) = self.shown.try_lock() else { return };
        if shown.0.elapsed() >= TIME_BETWEEN_SHOWINGS {
            let answered = Some(lock(&self.board).answers.iter().flatten().count());
            if answered > shown.1 {
                (self.show)(Results { reason: Undecided::Running, ..self.results() });
            }
            *shown = (Instant::now(), answered);
        }
    }

    pub fn results(&self) -> Results {
        let board = lock(&self.board);
        let rank = |reason: &Undecided| match reason {
            Undecided::TraceDidNotReplay => 0,
            Undecided::Cancelled => 1,
            Undecided::Time(_) => 2,
            Undecided::Unbounded(_) => 3,
            Undecided::Memory(_) => 4,
            Undecided::TokenOverflow => 5,
            _ => 6,
        };
        Results {
            answers: board.answers.clone(),
            reason: board.reasons.iter().copied().min_by_key(rank).unwrap_or(Undecided::BeyondEngine),
            markings: board.markings,
            methods: board.methods.clone(),
        }
    }
}

/// A dropped handle detaches its thread, which can crash glibc if the thread ends at that moment.
pub fn join(threads: Vec<std::thread::ScopedJoinHandle<'_, ()>>) {
    for thread in threads {
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}
