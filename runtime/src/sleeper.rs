//! Sleeping until a port has bytes, another thread has news, or a deadline comes.

use std::{io, time::Instant};

use mio::{Events, Poll, Token, Waker};

use crate::os::{self, Watchable};

pub(crate) struct Sleeper {
    poll: Poll,
    events: Events,
}

impl Sleeper {
    pub fn new() -> io::Result<(Self, Waker)> {
        let poll = Poll::new()?;
        let waker = Waker::new(poll.registry(), Token(0))?;
        Ok((Self { poll, events: Events::with_capacity(2) }, waker))
    }

    /// Only new bytes end a sleep, so read all that there are before the next. Closing the port
    /// ends the watch.
    pub fn watch(&self, port: &impl Watchable) -> io::Result<()> {
        os::watch(self.poll.registry(), port, Token(1))
    }

    /// May return early.
    pub fn sleep(&mut self, deadline: Option<Instant>) {
        let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        // With a valid poller, the only error is a signal's interruption.
        let _ = self.poll.poll(&mut self.events, timeout);
    }
}
