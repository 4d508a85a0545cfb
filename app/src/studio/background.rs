//! Work done off the window's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;

use egui::Context;

/// A job and the last thing that it reported. Dropping it cancels the job, so what a stale job
/// finds can reach nobody.
pub struct Background<T> {
    stop: Arc<AtomicBool>,
    reports: Receiver<T>,
    latest: Option<T>,
    ended: bool,
}

/// The job's end of a [`Background`].
pub struct Reporter<T> {
    pub stop: Arc<AtomicBool>,
    reports: Sender<T>,
    // Dropped after `reports`, so that the woken window sees that the job has ended.
    window: Waker,
}

struct Waker(Context);

impl<T: Send + 'static> Background<T> {
    pub fn start(ctx: &Context, job: impl FnOnce(&Reporter<T>) + Send + 'static) -> Self {
        let (sender, reports) = mpsc::channel();
        let stop = Arc::new(AtomicBool::new(false));
        let reporter = Reporter { stop: stop.clone(), reports: sender, window: Waker(ctx.clone()) };
        // A job that gets no thread is seen to have ended.
        let _ = netwright_runtime::threads::spawn("background", move || job(&reporter));
        Self { stop, reports, latest: None, ended: false }
    }

    /// A job with one result.
    pub fn compute(ctx: &Context, job: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start(ctx, |reporter| reporter.report(job()))
    }

    /// What an earlier job last reported stays until this one reports.
    pub fn after(mut self, mut earlier: Self) -> Self {
        self.latest = earlier.take();
        self
    }

    /// Takes in what was reported since the last call.
    pub fn poll(&mut self) -> Option<&mut T> {
        loop {
            match self.reports.try_recv() {
                Ok(report) => self.latest = Some(report),
                Err(error) => {
                    self.ended = error == TryRecvError::Disconnected;
                    return self.latest.as_mut();
                }
            }
        }
    }

    /// Holds up the window until the next report, but no longer than this.
    pub fn wait(&mut self, patience: Duration) {
        self.latest = self.reports.recv_timeout(patience).ok().or(self.latest.take());
    }

    pub fn take(&mut self) -> Option<T> {
        self.poll();
        self.latest.take()
    }

    pub fn latest(&self) -> Option<&T> {
        self.latest.as_ref()
    }

    /// Asks the job to end early, and goes on listening to it.
    pub fn cancel(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }
}

/// The result of a job whose input keeps changing. One job runs at a time, and the last result stays meanwhile.
pub struct Following<K, T> {
    input: Option<K>,
    job: Option<Background<T>>,
    result: Option<T>,
}

impl<K, T> Default for Following<K, T> {
    fn default() -> Self {
        Self { input: None, job: None, result: None }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + 'static> Following<K, T> {
    /// `prepare` is given the last result, and makes the job.
    pub fn follow<Job: FnOnce(K) -> T + Send + 'static>(
        &mut self,
        ctx: &Context,
        input: K,
        prepare: impl FnOnce(Option<&T>) -> Job,
    ) -> Option<&T> {
        self.result = self.job.as_mut().and_then(Background::take).or(self.result.take());
        self.job.take_if(|job| job.has_ended());
        if self.job.is_none() && self.input.as_ref() != Some(&input) {
            self.input = Some(input.clone());
            let job = prepare(self.result.as_ref());
            self.job = Some(Background::compute(ctx, move || job(input)));
        }
        self.last()
    }

    pub fn last(&self) -> Option<&T> {
        self.result.as_ref()
    }
}

impl<T> Reporter<T> {
    pub fn report(&self, report: T) {
        if self.reports.send(report).is_ok() {
            self.window.0.request_repaint();
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

impl Drop for Waker {
    fn drop(&mut self) {
        self.0.request_repaint();
    }
}
