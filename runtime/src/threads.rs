//! Threads that nobody waits for. Dropping a handle detaches its thread, which can crash glibc if
//! the thread ends at that moment, so the handles are kept here and joined once their work is done.

use std::{
    io,
    sync::{Mutex, MutexGuard, PoisonError},
    thread::{Builder, JoinHandle},
};

static UNJOINED: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut unjoined = locked(&UNJOINED);
    unjoined.extract_if(.., |thread| thread.is_finished()).for_each(|thread| drop(thread.join()));
    unjoined.push(Builder::new().name(name.to_owned()).spawn(work)?);
    Ok(())
}

/// A thread that has panicked does not take the others with it.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
