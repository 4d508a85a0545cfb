//! One method's view of the race: it counts its work and memory here, and hands in its answers.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{MutexGuard, PoisonError};

use netwright_model::id::TransitionId;
use netwright_model::net::Net;

use super::{Board, Heat, MILLISECOND, Race, lock};
use crate::question::{Answer, Question};
use crate::{Bound, Counterexample, Engine, StateSpace, Undecided};

/// The work in hand must stop. The meter knows why.
#[derive(Debug)]
pub struct Halt;

pub type Step<T = ()> = Result<T, Halt>;

const WORK_BETWEEN_LOOKS: u64 = MILLISECOND / 4;

pub struct Meter<'a> {
    race: &'a Race<'a>,
    heat: &'a Heat,
    lane: usize,
    method: Engine,
    share: u64,
    spent: Cell<u64>,
    next_look: Cell<u64>,
    allowance: Cell<u64>,
    budget_ends: Cell<u64>,
    /// The work in hand is of use only while one of these questions is open.
    focus: RefCell<Vec<usize>>,
    open: Vec<Cell<bool>>,
    is_unbounded: Cell<bool>,
    needs_finite: Cell<bool>,
    failed: Cell<bool>,
}

impl<'a> Meter<'a> {
    pub(super) fn enter(race: &'a Race<'a>, heat: &'a Heat, lane: usize, method: Engine, share: u64) -> Self {
        let meter = Self {
            race,
            heat,
            lane,
            method,
            share,
            spent: Cell::new(0),
            next_look: Cell::new(0),
            allowance: Cell::new(0),
            budget_ends: Cell::new(u64::MAX),
            focus: RefCell::new((0..race.questions.len()).collect()),
            open: vec![Cell::new(true); race.questions.len()],
            is_unbounded: Cell::new(false),
            needs_finite: Cell::new(false),
            failed: Cell::new(false),
        };
        meter.take_turn(lock(&race.board), 0);
        meter
    }

    fn take_turn(&self, board: MutexGuard<Board>, past_allowance: u64) {
        let must_wait =
            |board: &mut Board| board.allowance == past_allowance || board.running >= self.heat.threads;
        let mut board = self.heat.turn.wait_while(board, must_wait).unwrap_or_else(PoisonError::into_inner);
        board.running += 1;
        self.allowance.set(board.allowance);
        self.is_unbounded.set(self.is_unbounded.get() || board.is_unbounded);
        for (open, answer) in self.open.iter().zip(&board.answers) {
            open.set(open.get() && answer.is_none());
        }
    }

    fn next_round(&self) {
        let mut board = lock(&self.race.board);
        board.running -= 1;
        board.waiting += 1;
        board.end_round_if_all_wait();
        self.heat.turn.notify_all();
        self.take_turn(board, self.allowance.get());
    }

    #[inline]
    pub fn spend(&self, work: usize) -> Step {
        self.spent.set(self.spent.get() + work as u64);
        if self.spent.get() < self.next_look.get() { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&self) -> Step {
        self.next_look.set(0);
        loop {
            if self.heat.evicted[self.lane].load(Relaxed) {
                return Err(self.give_up(Undecided::Memory(self.race.limits.memory_mb)));
            }
            if let Some(reason) = self.race.interruption() {
                return Err(self.give_up(reason));
            }
            let focus = self.focus.borrow();
            let is_moot = !focus.is_empty() && !focus.iter().any(|&question| self.is_open(question));
            if is_moot || self.failed.get() || self.needs_finite.get() && self.is_unbounded() {
                return Err(Halt);
            }
            let round_ends = self.allowance.get() / 100 * self.share;
            if self.spent.get() >= round_ends {
                self.next_round();
            } else if self.spent.get() >= self.budget_ends.get() {
                return Err(Halt);
            } else {
                self.next_look
                    .set(round_ends.min(self.budget_ends.get()).min(self.spent.get() + WORK_BETWEEN_LOOKS));
                return Ok(());
            }
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Gives nothing if the budget runs out first.
    pub fn within<T>(&self, budget: u64, work: impl FnOnce() -> Step<T>) -> Step<Option<T>> {
        let outer = self.budget_ends.get();
        self.budget_ends.set(outer.min(self.spent.get().saturating_add(budget)));
        self.next_look.set(self.next_look.get().min(self.budget_ends.get()));
        let result = work();
        self.budget_ends.set(outer);
        self.resume(result)
    }

    /// Drops the work as soon as all these questions have been answered, by whatever method.
    pub fn for_sake_of(&self, questions: &[usize], work: impl FnOnce() -> Step) -> Step {
        if !questions.iter().any(|&question| self.is_open(question)) {
            return Ok(());
        }
        let outer = self.focus.replace(questions.to_vec());
        let result = work();
        self.focus.replace(outer);
        self.resume(result).map(drop)
    }

    fn resume<T>(&self, result: Step<T>) -> Step<Option<T>> {
        result.map(Some).or_else(|Halt| self.look().map(|()| None))
    }

    /// Ends this lane for good.
    pub fn give_up(&self, reason: Undecided) -> Halt {
        if !self.failed.replace(true) {
            lock(&self.race.board).reasons.push(reason);
        }
        self.next_look.set(0);
        Halt
    }

    pub fn memory_limit(&self) -> usize {
        usize::try_from(self.race.limits.memory_mb).unwrap_or(usize::MAX).saturating_mul(1 << 20)
    }

    /// Says how much memory the lane has or is about to take. If the lanes together pass the limit,
    /// the largest gives up.
    pub fn hold(&self, bytes: usize) -> Step {
        self.heat.held[self.lane].store(bytes, Relaxed);
        loop {
            let held = self.heat.held.iter().map(|it| it.load(Relaxed));
            let total = held.clone().fold(0, usize::saturating_add);
            if total <= self.memory_limit() {
                self.race.limits.progress.bytes.store(total as u64, Relaxed);
                return Ok(());
            }
            let largest =
                held.enumerate().max_by_key(|&(_, bytes)| bytes).map_or(self.lane, |(lane, _)| lane);
            self.heat.evicted[largest].store(true, Relaxed);
            if largest != self.lane {
                self.next_round();
            }
            self.look()?;
        }
    }

    pub fn held(&self) -> usize {
        self.heat.held[self.lane].load(Relaxed)
    }

    pub fn show_markings(&self, markings: u64) {
        let mut board = lock(&self.race.board);
        board.markings = board.markings.max(markings);
        self.race.limits.progress.markings.store(board.markings, Relaxed);
    }

    pub fn show_nodes(&self, nodes: usize) {
        self.race.limits.progress.diagram_nodes.fetch_max(nodes as u64, Relaxed);
    }

    pub fn is_open(&self, question: usize) -> bool {
        self.open[question].get()
    }

    pub fn question(&self, at: usize) -> Question<'a> {
        self.race.questions[at]
    }

    /// The open questions, with their positions.
    pub fn questions(&self) -> impl Iterator<Item = (usize, Question<'a>)> {
        self.race.questions.iter().copied().enumerate().filter(|&(at, _)| self.is_open(at))
    }

    pub fn answer(&self, question: usize, answer: Answer) {
        if self.open[question].replace(false) {
            // The work in hand may have lost its purpose.
            self.next_look.set(0);
            lock(&self.race.board).pending.push((self.lane, self.method, question, answer));
        }
    }

    /// Works out the trace only if it is wanted.
    pub fn answer_reached(&self, question: usize, trace: impl FnOnce() -> Vec<TransitionId>) {
        let is_wanted =
            self.is_open(question) && matches!(self.question(question), Question::Reach { traced: true, .. });
        self.answer(question, Answer::trace(if is_wanted { trace() } else { Vec::new() }));
    }

    /// Answers what follows from a trace whose end can be repeated to pile up tokens.
    pub fn answer_with_pump(&self, net: &Net, pump: &Counterexample) {
        let stem = &pump.trace[..pump.repeats_from.unwrap_or(0)];
        let (Ok(start), Ok(end)) = (net.replay(stem), net.replay(&pump.trace)) else { return };
        for (at, question) in self.questions() {
            match question {
                Question::Bounded => self.answer(at, Answer::Found(pump.clone())),
                Question::Count => self.answer(at, Answer::Space(StateSpace::Infinite)),
                Question::Most(places) if places.iter().any(|&it| end.tokens(it) > start.tokens(it)) => {
                    self.answer(at, Answer::Most(Bound::Infinite));
                }
                _ => {}
            }
        }
        self.is_unbounded.set(true);
        lock(&self.race.board).pump_pending = true;
    }

    pub fn is_unbounded(&self) -> bool {
        self.is_unbounded.get()
    }

    /// From now on the lane ends if the net turns out to be unbounded.
    pub fn need_finite(&self) {
        self.needs_finite.set(true);
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.heat.held[self.lane].store(0, Relaxed);
        let mut board = lock(&self.race.board);
        board.running -= 1;
        board.lanes -= 1;
        board.end_round_if_all_wait();
        self.heat.turn.notify_all();
    }
}
