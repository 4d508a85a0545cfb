//! One method's view of the race: it counts its work and memory here, and hands in its answers.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{MutexGuard, PoisonError};

use netwright_model::id::TransitionId;
use netwright_model::net::Net;

use super::{Board, Heat, MILLISECOND, News, Race, lock};
use crate::question::{Answer, Question};
use crate::{Bound, Counterexample, Engine, StateSpace, Undecided};

/// The work in hand must stop. The meter knows why.
#[derive(Debug)]
pub struct Halt;

pub type Step<T = ()> = Result<T, Halt>;

/// When a lane ends for what another has found.
#[derive(Clone, Copy)]
pub enum Quits {
    Never,
    /// Unless the net is known to be bounded, a search may yet show that it is not.
    IfVast {
        is_bounded: bool,
    },
    /// If the net is unbounded, or another diagram was complete in half the time.
    IfOvertaken,
}

const WORK_BETWEEN_LOOKS: u64 = MILLISECOND / 4;
const WORK_BETWEEN_WEIGHINGS: u64 = MILLISECOND;

pub struct Meter<'a> {
    race: &'a Race<'a>,
    heat: &'a Heat,
    lane: usize,
    method: Engine,
    share: u64,
    spent: Cell<u64>,
    next_look: Cell<u64>,
    next_weighing: Cell<u64>,
    most_held: Cell<usize>,
    allowance: Cell<u64>,
    budget_ends: Cell<u64>,
    /// The work in hand is of use only while one of these questions is open.
    focus: RefCell<Vec<usize>>,
    open: Vec<Cell<bool>>,
    news: Cell<News>,
    quits: Cell<Quits>,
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
            // A job that is over at once needs no weighing, but many lanes' first tables add up.
            next_weighing: Cell::new(if lane == 0 { WORK_BETWEEN_WEIGHINGS } else { 0 }),
            most_held: Cell::new(0),
            allowance: Cell::new(0),
            budget_ends: Cell::new(u64::MAX),
            focus: RefCell::new((0..race.questions.len()).collect()),
            open: vec![Cell::new(true); race.questions.len()],
            news: Cell::default(),
            quits: Cell::new(Quits::Never),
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
        self.news.set(board.news);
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
        self.race.show_new_answers();
    }

    #[inline]
    pub fn spend(&self, work: usize) -> Step {
        self.spent.set(self.spent.get() + work as u64);
        if self.spent.get() < self.next_look.get() { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&self) -> Step {
        self.next_look.set(0);
        if self.race.limits.whole_process && self.spent.get() >= self.next_weighing.get() {
            self.next_weighing.set(self.spent.get() + WORK_BETWEEN_WEIGHINGS);
            self.heat.memory.weigh_process();
            self.hold(self.held())?;
        }
        loop {
            if self.heat.memory.is_evicted(self.lane) {
                return Err(self.give_up(Undecided::Memory(self.race.limits.memory_mb)));
            }
            if let Some(reason) = self.race.interruption() {
                return Err(self.give_up(reason));
            }
            let focus = self.focus.borrow();
            let is_moot = !focus.is_empty() && !focus.iter().any(|&question| self.is_open(question));
            if is_moot || self.failed.get() || self.must_quit() {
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

    /// Tries each question with the least budget, and again with more whenever that ran out, so that
    /// a hard one holds up no easy one.
    pub fn in_turn(
        &self,
        mut open: Vec<(usize, Question<'a>)>,
        budgets: RangeInclusive<u64>,
        mut attempt: impl FnMut(usize, Question<'a>) -> Step<Option<Answer>>,
    ) -> Step {
        let (mut budget, most) = budgets.into_inner();
        while !open.is_empty() {
            let mut unfinished = Vec::new();
            for (position, &(at, question)) in open.iter().enumerate().filter(|(_, it)| self.is_open(it.0)) {
                let mut others = open[position + 1..].iter().chain(&unfinished);
                let budget = if others.any(|&(other, _)| self.is_open(other)) { budget } else { most };
                self.for_sake_of(&[at], || {
                    match self.within(budget, || attempt(at, question))? {
                        Some(answer) => answer.into_iter().for_each(|answer| self.answer(at, answer)),
                        None => unfinished.extend((budget < most).then_some((at, question))),
                    }
                    Ok(())
                })?;
            }
            (open, budget) = (unfinished, budget.saturating_mul(4).min(most));
        }
        Ok(())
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
        self.heat.memory.limit
    }

    /// What this lane may hold before some lane must give up.
    pub fn memory_for_lane(&self) -> usize {
        self.memory_limit().saturating_sub(self.heat.memory.total().saturating_sub(self.held()))
    }

    /// Says how much memory the lane has or is about to take, and waits until there is room for it.
    pub fn hold(&self, bytes: usize) -> Step {
        // Fresh memory takes the system time to supply.
        self.spent.set(
            self.spent.get() + bytes.saturating_sub(self.most_held.get()).min(self.memory_limit()) as u64 / 2,
        );
        self.most_held.set(self.most_held.get().max(bytes));
        while let Some(evicted) = self.heat.memory.hold(self.lane, bytes) {
            if evicted != self.lane {
                self.next_round();
            }
            self.look()?;
        }
        self.race.limits.progress.bytes.store(self.heat.memory.total() as u64, Relaxed);
        Ok(())
    }

    pub fn held(&self) -> usize {
        self.heat.memory.held(self.lane)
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
        self.news.set(News { is_unbounded: true, ..self.news.get() });
        lock(&self.race.board).pending_news.is_unbounded = true;
    }

    pub fn is_unbounded(&self) -> bool {
        self.news.get().is_unbounded
    }

    /// Tells the others that this lane has a diagram of all the markings.
    pub fn announce_diagram(&self) {
        lock(&self.race.board).pending_news.explored_at.get_or_insert(self.allowance.get());
    }

    pub fn is_vast(&self) -> bool {
        self.news.get().is_vast
    }

    pub fn announce_vast(&self) {
        lock(&self.race.board).pending_news.is_vast = true;
    }

    pub fn set_quits(&self, quits: Quits) {
        self.quits.set(quits);
    }

    fn must_quit(&self) -> bool {
        let News { is_unbounded, explored_at, is_vast } = self.news.get();
        match self.quits.get() {
            Quits::Never => false,
            Quits::IfVast { is_bounded } => is_vast && (is_bounded || explored_at.is_some()),
            Quits::IfOvertaken => is_unbounded || explored_at.is_some_and(|at| self.allowance.get() > 2 * at),
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.heat.memory.release(self.lane);
        let mut board = lock(&self.race.board);
        board.running -= 1;
        board.lanes -= 1;
        board.end_round_if_all_wait();
        self.heat.turn.notify_all();
    }
}
