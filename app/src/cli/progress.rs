//! One line on a terminal that says what a command is busy with, once it has kept its user waiting.

use std::io::{IsTerminal, Write};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use netwright_verifier::Limits;

use crate::evaluation::Options;

/// A command that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(50);
const PULSE: Duration = Duration::from_millis(250);
const ERASE_LINE: &str = "\r\x1b[K";

/// The waits for a command's several stages add up.
static BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn doing<T>(what: &str, work: impl FnOnce() -> T) -> T {
    showing(what, String::new, work)
}

pub fn searching<T>(what: &str, limits: &Limits, work: impl FnOnce() -> T) -> T {
    let counts = || {
        format!(
            ", {} markings visited, {} diagram nodes, {} MB",
            limits.progress.markings.load(Relaxed),
            limits.progress.diagram_nodes.load(Relaxed),
            limits.progress.bytes.load(Relaxed) >> 20,
        )
    };
    showing(what, counts, work)
}

pub fn evaluating<T>(options: &Options, work: impl FnOnce() -> T) -> T {
    let (done, total) = (&options.progress.done, &options.progress.total);
    showing("Evaluating", || format!(", {}%", 100 * done.load(Relaxed) / total.load(Relaxed).max(1)), work)
}

/// Lets work print whole lines while its progress is shown.
pub fn aside(print: impl FnOnce()) {
    let mut stderr = std::io::stderr().lock();
    if stderr.is_terminal() {
        let _ = stderr.write_all(ERASE_LINE.as_bytes());
    }
    print();
}

fn showing<T>(what: &str, details: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (began, (working, done)) = (*BEGAN, channel::<()>());
    let show = move || {
        let (mut pause, mut is_shown) = (PATIENCE.saturating_sub(began.elapsed()), false);
        while done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let line = format!("{ERASE_LINE}{what}… {} s{}", began.elapsed().as_secs(), details());
            (pause, is_shown) = (PULSE, std::io::stderr().write_all(line.as_bytes()).is_ok());
        }
        if is_shown {
            aside(|| ());
        }
    };
    std::thread::scope(|scope| {
        let shower = std::thread::Builder::new().spawn_scoped(scope, show);
        let result = {
            let _working = working;
            work()
        };
        drop(shower.map(std::thread::ScopedJoinHandle::join));
        result
    })
}
