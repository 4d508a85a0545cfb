//! One line on a terminal that shows how far a verification has come.

use std::io::{IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use netwright_verifier::Limits;

const PAUSE: Duration = Duration::from_millis(500);
const ERASE_LINE: &str = "\r\x1b[K";

pub fn showing_progress<T>(limits: &Limits, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (started, progress, (working, done)) = (Instant::now(), &limits.progress, channel::<()>());
    let show = move || {
        while done.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
            let _ = write!(
                std::io::stderr(),
                "{ERASE_LINE}{} s, {} markings visited, {} diagram nodes, {} MB",
                started.elapsed().as_secs(),
                progress.markings.load(Relaxed),
                progress.diagram_nodes.load(Relaxed),
                progress.bytes.load(Relaxed) >> 20,
            );
        }
        let _ = write!(std::io::stderr(), "{ERASE_LINE}");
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
