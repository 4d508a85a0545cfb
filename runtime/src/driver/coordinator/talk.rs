//! Conversations with a stick, written as `async` functions. No executor is involved: the
//! [`Link`](super::Link) polls one whenever the answer that it waits for has come.

use std::{
    future::poll_fn,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll, Waker},
    time::Duration,
};

use super::{Frame, RadioError};
use crate::fields::Fields;
use crate::threads::locked;

pub type Job<T> = Pin<Box<dyn Future<Output = Result<T, RadioError>> + Send>>;

pub enum Ask {
    Call(Frame),
    /// The next notice with this id, of those since the last call.
    Notice(u16, Duration),
    Reset,
    Pause(Duration),
}

pub enum Answer {
    Data(Vec<u8>),
    /// The firmware has no such command.
    Rejected,
    Silence,
}

#[derive(Default)]
struct Mailbox {
    ask: Option<Ask>,
    answer: Option<Answer>,
}

/// Each `purpose` completes "the coordinator would not …".
#[derive(Clone, Default)]
pub struct Talk(Arc<Mutex<Mailbox>>);

pub enum Turn<T> {
    Asks(Ask),
    Ends(Result<T, RadioError>),
}

impl Talk {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        locked(&self.0)
    }

    /// Runs a job that uses this `Talk` until it needs the stick again.
    pub(super) fn resume<T>(&self, job: &mut Job<T>, answer: Option<Answer>) -> Turn<T> {
        self.mailbox().answer = answer;
        match job.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Turn::Ends(result),
            Poll::Pending => Turn::Asks(self.mailbox().ask.take().unwrap_or(Ask::Pause(Duration::ZERO))),
        }
    }

    async fn ask(&self, ask: Ask) -> Answer {
        self.mailbox().ask = Some(ask);
        poll_fn(|_| self.mailbox().answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    /// `None` if the stick rejects the request, or `read` finds a refusal in its reply.
    pub async fn try_call<T>(
        &self,
        purpose: &'static str,
        request: Frame,
        read: impl FnOnce(&mut Fields) -> Option<T>,
    ) -> Result<Option<T>, RadioError> {
        match self.ask(Ask::Call(request)).await {
            Answer::Data(reply) => Ok(read(&mut Fields(&reply))),
            Answer::Rejected => Ok(None),
            Answer::Silence => Err(RadioError::Stalled(purpose)),
        }
    }

    pub async fn call<T>(
        &self,
        purpose: &'static str,
        request: Frame,
        read: impl FnOnce(&mut Fields) -> Option<T>,
    ) -> Result<T, RadioError> {
        self.try_call(purpose, request, read).await?.ok_or(RadioError::Refused(purpose))
    }

    /// Waits for a notice of which `is_it` holds, past a few of which it does not.
    pub async fn expect(
        &self,
        purpose: &'static str,
        (id, patience): (u16, Duration),
        is_it: impl Fn(&mut Fields) -> bool,
    ) -> Result<(), RadioError> {
        for _ in 0..16 {
            let Answer::Data(notice) = self.ask(Ask::Notice(id, patience)).await else { break };
            if is_it(&mut Fields(&notice)) {
                return Ok(());
            }
        }
        Err(RadioError::Stalled(purpose))
    }

    pub async fn reset(&self) {
        self.ask(Ask::Reset).await;
    }

    pub async fn pause(&self, time: Duration) {
        self.ask(Ask::Pause(time)).await;
    }
}
