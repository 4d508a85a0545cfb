//! A driver that holds one conversation with a stick, such as probing it or forming its network.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    time::Instant,
};

use super::{
    Firmware, RadioError, Talk,
    link::{Link, LinkEvent},
    talk::Job,
};
use crate::driver::{Driver, Event, Order, Signal};

type Start<T> = Box<dyn FnOnce(Firmware, Talk) -> Job<T> + Send>;

/// It reports `Up` when the conversation has ended well, or else `Down`. It never starts it twice.
pub struct Errand<T> {
    link: Link<T>,
    start: Option<Start<T>>,
    result: Sender<Result<T, RadioError>>,
    end: Option<Event>,
}

impl<T: Send + 'static> Errand<T> {
    /// The result is sent before the report.
    pub fn new<F>(
        job: impl FnOnce(Firmware, Talk) -> F + Send + 'static,
    ) -> (Self, Receiver<Result<T, RadioError>>)
    where
        F: Future<Output = Result<T, RadioError>> + Send + 'static,
    {
        let (result, receiver) = mpsc::channel();
        let start: Start<T> = Box::new(|firmware, talk| Box::pin(job(firmware, talk)));
        (Self { link: Link::default(), start: Some(start), result, end: None }, receiver)
    }

    fn advance(&mut self, now: Instant) {
        while let Some(event) = self.link.poll_event() {
            match event {
                LinkEvent::Ready(firmware) => self
                    .start
                    .take()
                    .into_iter()
                    .for_each(|start| self.link.run(|talk| start(firmware, talk), now)),
                LinkEvent::Gone => self.link.fail(RadioError::Refused("finish without restarting")),
                LinkEvent::Notice(_) => {}
                LinkEvent::Done(outcome) => self.finish(Ok(outcome)),
                LinkEvent::Failed(error) => self.finish(Err(error)),
            }
        }
    }

    fn finish(&mut self, result: Result<T, RadioError>) {
        self.end = Some(result.as_ref().map_or_else(|error| Event::Down(error.to_string()), |_| Event::Up));
        let _ = self.result.send(result);
    }
}

impl<T: Send + 'static> Driver for Errand<T> {
    fn opened(&mut self, now: Instant) {
        self.link.opened(now);
    }

    fn closed(&mut self) {
        self.link.closed();
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.link.receive(bytes, now);
        self.advance(now);
    }

    fn order(&mut self, _: Order, _: Instant) {}

    fn wake(&mut self, now: Instant) {
        self.link.wake(now);
        self.advance(now);
    }

    fn deadline(&self) -> Option<Instant> {
        self.link.deadline()
    }

    fn poll_signal(&mut self) -> Option<Signal> {
        self.link.poll_signal()
    }

    fn poll_event(&mut self) -> Option<Event> {
        self.end.take()
    }
}
