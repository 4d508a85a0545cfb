//! Sleeping until a port has bytes, another thread has news, or a deadline comes.

use std::{io, os::fd::AsRawFd, time::Instant};

use mio::{Events, Interest, Poll, Token, Waker, unix::SourceFd};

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
    pub fn watch(&self, port: &impl AsRawFd) -> io::Result<()> {
        self.poll.registry().register(&mut SourceFd(&port.as_raw_fd()), Token(1), Interest::READABLE)
    }

    /// May return early.
    pub fn sleep(&mut self, deadline: Option<Instant>) {
        let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        // With a valid poller, the only error is a signal's interruption.
        let _ = self.poll.poll(&mut self.events, timeout);
    }
}
