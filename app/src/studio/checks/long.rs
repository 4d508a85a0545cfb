//! Showing what is easily decided while a long check goes on.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use netwright_verifier::Limits;

use crate::analysis::{Analysis, Standing, Subject};

/// The verifier answers only at its end, so a check that has run this long gets a glance beside it.
const PATIENCE: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_secs(2);
/// The glance may use one part in so many of the check's memory.
const MEMORY_SHARE: u64 = 8;

/// The whole analysis, which is never begun again. If it is slow, `show` first gets part of its verdicts.
pub fn analyse(subject: &Subject, limits: &Limits, show: impl FnOnce(Analysis) + Send) -> Analysis {
    let (running, ended) = mpsc::channel::<()>();
    let stop = Arc::new(AtomicBool::new(false));
    let small = Limits {
        time: Some(GLANCE),
        memory_mb: limits.memory_mb / MEMORY_SHARE,
        threads: Some(NonZeroUsize::MIN),
        stop: stop.clone(),
        progress: Arc::default(),
        ..limits.clone()
    };
    let glance = move || {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            let mut so_far = subject.analyse(&small);
            let open = so_far.findings.iter_mut().filter(|it| it.standing() == Standing::Unknown);
            open.for_each(|it| it.explanation = "Still being checked.".to_owned());
            show(so_far);
        }
    };
    std::thread::scope(|scope| {
        let glancing = std::thread::Builder::new().spawn_scoped(scope, glance);
        let analysis = subject.analyse(limits);
        stop.store(true, Ordering::Relaxed);
        drop(running);
        drop(glancing.map(|thread| thread.join()));
        analysis
    })
}
