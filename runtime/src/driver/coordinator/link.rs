//! The line to a stick of either make. It finds out which, and then runs one job at a time.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{
    Firmware, Frame, RadioError,
    detect::Detector,
    talk::{Answer, Ask, Job, Talk, Turn},
};
use crate::driver::{Signal, earliest, expire, push_bounded};

const RESTART_WITHIN: Duration = Duration::from_secs(30);

/// One protocol's framing.
pub trait Wire: Send {
    fn receive(&mut self, bytes: &[u8], now: Instant);
    /// Gives how long the reply may take.
    fn request(&mut self, request: &Frame, now: Instant) -> Duration;
    fn reset(&mut self, now: Instant);
    fn wake(&mut self, now: Instant);
    fn deadline(&self) -> Option<Instant>;
    fn take_output(&mut self) -> Vec<u8>;
    fn poll_heard(&mut self) -> Option<Heard>;
}

pub enum Heard {
    /// To the latest request.
    Answer(Answer),
    Notice(Frame),
    /// The stick has restarted or is being restarted, and has forgotten its settings.
    Gone,
    Ready(Firmware),
    Failed(RadioError),
}

pub enum LinkEvent<T> {
    /// The stick restarted unasked, and its job was dropped.
    Gone,
    Ready(Firmware),
    Notice(Frame),
    Done(T),
    /// The link is closed.
    Failed(RadioError),
}

pub struct Link<T> {
    detector: Option<Detector>,
    wire: Option<Box<dyn Wire>>,
    /// Present until a stick that was found or restarted takes requests.
    ready_by: Option<Instant>,
    talk: Talk,
    job: Option<(Job<T>, Awaited)>,
    answer_by: Option<Instant>,
    /// Those since the job's last call.
    notices: VecDeque<Frame>,
    signals: VecDeque<Signal>,
    events: VecDeque<LinkEvent<T>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaited {
    Reply,
    Notice(u16),
    Restart,
    Time,
}

impl<T> Default for Link<T> {
    fn default() -> Self {
        let (detector, wire, ready_by, talk, job, answer_by, notices, signals, events) = Default::default();
        Self { detector, wire, ready_by, talk, job, answer_by, notices, signals, events }
    }
}

impl<T> Link<T> {
    pub fn opened(&mut self, now: Instant) {
        *self = Self { detector: Some(Detector::new(now)), ..Self::default() };
        self.wake(now);
    }

    pub fn closed(&mut self) {
        *self = Self { events: std::mem::take(&mut self.events), ..Self::default() };
    }

    pub fn fail(&mut self, error: RadioError) {
        self.closed();
        self.events.push_back(LinkEvent::Failed(error));
    }

    pub fn is_free(&self) -> bool {
        self.wire.is_some() && self.ready_by.is_none() && self.job.is_none()
    }

    /// Only while the link is free.
    pub fn run<F>(&mut self, job: impl FnOnce(Talk) -> F, now: Instant)
    where
        F: Future<Output = Result<T, RadioError>> + Send + 'static,
    {
        self.resume(Box::pin(job(self.talk.clone())), None, now);
    }

    fn resume(&mut self, mut job: Job<T>, answer: Option<Answer>, now: Instant) {
        let Some(wire) = &mut self.wire else { return };
        self.answer_by = None;
        let (awaited, patience) = match self.talk.resume(&mut job, answer) {
            Turn::Ends(Ok(outcome)) => return self.events.push_back(LinkEvent::Done(outcome)),
            Turn::Ends(Err(error)) => return self.fail(error),
            Turn::Asks(Ask::Call(request)) => {
                self.notices.clear();
                (Awaited::Reply, Some(wire.request(&request, now)))
            }
            Turn::Asks(Ask::Reset) => {
                wire.reset(now);
                self.ready_by = Some(now + RESTART_WITHIN);
                (Awaited::Restart, None)
            }
            Turn::Asks(Ask::Pause(time)) => (Awaited::Time, Some(time)),
            Turn::Asks(Ask::Notice(id, patience)) => {
                let early = self.notices.iter().position(|notice| notice.id == id);
                if let Some(notice) = early.and_then(|at| self.notices.remove(at)) {
                    return self.resume(job, Some(Answer::Data(notice.data)), now);
                }
                (Awaited::Notice(id), Some(patience))
            }
        };
        (self.job, self.answer_by) = (Some((job, awaited)), patience.map(|patience| now + patience));
    }

    fn awaits(&self, wanted: Awaited) -> bool {
        self.job.as_ref().is_some_and(|(_, awaited)| *awaited == wanted)
    }

    fn answer(&mut self, answer: Answer, now: Instant) {
        if let Some((job, _)) = self.job.take() {
            self.resume(job, Some(answer), now);
        }
    }

    fn listen(&mut self, now: Instant) {
        while let Some(heard) = self.wire.as_mut().and_then(|wire| wire.poll_heard()) {
            match heard {
                Heard::Answer(answer) if self.awaits(Awaited::Reply) => self.answer(answer, now),
                Heard::Answer(_) => {}
                Heard::Notice(notice) => {
                    self.events.push_back(LinkEvent::Notice(notice.clone()));
                    if self.awaits(Awaited::Notice(notice.id)) {
                        self.answer(Answer::Data(notice.data), now);
                    } else {
                        push_bounded(&mut self.notices, notice);
                    }
                }
                Heard::Gone if self.ready_by.is_some() => {}
                Heard::Gone => {
                    (self.job, self.answer_by, self.ready_by) = (None, None, Some(now + RESTART_WITHIN));
                    self.events.push_back(LinkEvent::Gone);
                }
                Heard::Ready(firmware) => {
                    self.ready_by = None;
                    if self.awaits(Awaited::Restart) {
                        self.answer(Answer::Data(Vec::new()), now);
                    } else {
                        self.events.push_back(LinkEvent::Ready(firmware));
                    }
                }
                Heard::Failed(error) => self.fail(error),
            }
        }
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        if let Some(wire) = &mut self.wire {
            wire.receive(bytes, now);
        } else if let Some(wire) = self.detector.as_mut().and_then(|detector| detector.receive(bytes, now)) {
            (self.detector, self.wire, self.ready_by) = (None, Some(wire), Some(now + RESTART_WITHIN));
        }
        self.listen(now);
    }

    pub fn wake(&mut self, now: Instant) {
        if let Some(detector) = self.detector.as_mut().filter(|detector| detector.deadline <= now) {
            match detector.next_round(now) {
                Ok(signals) => self.signals.extend(signals),
                Err(error) => self.fail(error),
            }
        }
        self.wire.iter_mut().for_each(|wire| wire.wake(now));
        self.listen(now);
        if expire(&mut self.ready_by, now) {
            self.fail(RadioError::Stalled("restart"));
        }
        if expire(&mut self.answer_by, now) {
            self.answer(Answer::Silence, now);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        let round = self.detector.as_ref().map(|detector| detector.deadline);
        earliest([round, self.ready_by, self.answer_by, self.wire.as_ref().and_then(|wire| wire.deadline())])
    }

    pub fn poll_signal(&mut self) -> Option<Signal> {
        let output = self.wire.as_mut().map(|wire| wire.take_output());
        self.signals.extend(output.filter(|bytes| !bytes.is_empty()).map(Signal::Bytes));
        self.signals.pop_front()
    }

    pub fn poll_event(&mut self) -> Option<LinkEvent<T>> {
        self.events.pop_front()
    }
}
