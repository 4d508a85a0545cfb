//! Runs an emulator behind a pseudo-terminal, whose path opens like any serial port.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, MutexGuard},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use mio::Waker;

use super::Emulator;
use crate::{os, sleeper::Sleeper, threads::locked};

/// Dropping it is like unplugging the device.
pub struct Pty<E> {
    path: PathBuf,
    shared: Arc<Shared<E>>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
    /// The master reads only errors while no slave is open.
    _slave: File,
}

struct Shared<E> {
    state: Mutex<State<E>>,
    changed: Condvar,
}

struct State<E> {
    emulator: E,
    plugged_in: bool,
}

impl<E> Shared<E> {
    fn lock(&self) -> MutexGuard<'_, State<E>> {
        locked(&self.state)
    }
}

impl<E: Emulator> Pty<E> {
    pub fn start(emulator: E) -> io::Result<Self> {
        let (master, slave, path) = os::open_pseudo_terminal()?;
        let (sleeper, waker) = Sleeper::new()?;
        sleeper.watch(&master)?;
        let state = Mutex::new(State { emulator, plugged_in: true });
        let shared = Arc::new(Shared { state, changed: Condvar::new() });
        let thread = thread::Builder::new().name("emulator".to_owned()).spawn({
            let shared = Arc::clone(&shared);
            move || serve(master, sleeper, &shared)
        })?;
        Ok(Self { path, shared, waker, thread: Some(thread), _slave: slave })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Acts on the emulator, which is given the time.
    pub fn with<T>(&self, act: impl FnOnce(&mut E, Instant) -> T) -> T {
        let result = act(&mut self.shared.lock().emulator, Instant::now());
        let _ = self.waker.wake();
        result
    }

    /// Looks at the emulator after each change until `look` finds something, or the time is up.
    pub fn wait_for<T>(&self, patience: Duration, mut look: impl FnMut(&mut E) -> Option<T>) -> Option<T> {
        let mut found = None;
        let still_looking = |state: &mut State<E>| {
            found = look(&mut state.emulator);
            found.is_none()
        };
        drop(self.shared.changed.wait_timeout_while(self.shared.lock(), patience, still_looking));
        found
    }
}

impl<E> Drop for Pty<E> {
    fn drop(&mut self) {
        self.shared.lock().plugged_in = false;
        let _ = self.waker.wake();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn serve<E: Emulator>(mut master: File, mut sleeper: Sleeper, shared: &Shared<E>) {
    let mut buffer = [0; 512];
    loop {
        let mut state = shared.lock();
        if !state.plugged_in {
            return;
        }
        while let Ok(count @ 1..) = master.read(&mut buffer) {
            state.emulator.receive(&buffer[..count], Instant::now());
        }
        // As on a wire, what nobody reads is lost.
        let _ = master.write_all(&state.emulator.transmit(Instant::now()));
        let deadline = state.emulator.deadline();
        drop(state);
        shared.changed.notify_all();
        sleeper.sleep(deadline);
    }
}
