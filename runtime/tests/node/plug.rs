//! A device that outlives being unplugged, on a cable that can be noisy.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use netwright_runtime::emulator::{Emulator, Pty};

/// Its path is a link, as in /dev/serial/by-id, to a pseudo-terminal that is new each time.
pub struct Plug<E> {
    cable: Arc<Mutex<Cable<E>>>,
    pty: Option<Pty<End<E>>>,
    link: PathBuf,
}

pub struct Cable<E> {
    pub device: E,
    /// Bytes to send to the host before the device's own.
    pub extra: Vec<u8>,
    /// If present, it damages one byte in a hundred.
    pub noise: Option<fastrand::Rng>,
    /// When bytes last left for the host.
    pub sent_at: Option<Instant>,
    /// When bytes first came from the host, since this was cleared.
    pub heard_at: Option<Instant>,
    turns: u64,
}

/// A device that says only what is put on its cable.
pub struct Mute;

struct End<E>(Arc<Mutex<Cable<E>>>);

impl Emulator for Mute {
    fn receive(&mut self, _: &[u8], _: Instant) {}

    fn transmit(&mut self, _: Instant) -> Vec<u8> {
        Vec::new()
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }
}

impl<E> End<E> {
    fn cable(&self) -> MutexGuard<'_, Cable<E>> {
        self.0.lock().unwrap()
    }
}

impl<E: Emulator> Emulator for End<E> {
    fn receive(&mut self, bytes: &[u8], now: Instant) {
        let mut cable = self.cable();
        cable.heard_at.get_or_insert(now);
        cable.device.receive(bytes, now);
    }

    fn transmit(&mut self, now: Instant) -> Vec<u8> {
        let cable = &mut *self.cable();
        let mut bytes = [std::mem::take(&mut cable.extra), cable.device.transmit(now)].concat();
        if let Some(random) = &mut cable.noise {
            bytes.iter_mut().for_each(|byte| *byte ^= if random.u8(..100) == 0 { random.u8(1..) } else { 0 });
        }
        cable.sent_at = (!bytes.is_empty()).then(Instant::now).or(cable.sent_at);
        cable.turns += 1;
        bytes
    }

    fn deadline(&self) -> Option<Instant> {
        self.cable().device.deadline()
    }
}

impl<E: Emulator> Plug<E> {
    pub fn new(device: E, link: PathBuf) -> Self {
        let cable = Cable { device, extra: Vec::new(), noise: None, sent_at: None, heard_at: None, turns: 0 };
        let mut plug = Self { cable: Arc::new(Mutex::new(cable)), pty: None, link };
        plug.plug_in();
        plug
    }

    pub fn path(&self) -> &Path {
        &self.link
    }

    pub fn is_plugged_in(&self) -> bool {
        self.pty.is_some()
    }

    pub fn plug_in(&mut self) {
        let pty = Pty::start(End(Arc::clone(&self.cable))).unwrap();
        symlink(pty.path(), &self.link).unwrap();
        self.pty = Some(pty);
    }

    pub fn unplug(&mut self) {
        std::fs::remove_file(&self.link).unwrap();
        self.pty = None;
    }

    pub fn cable<T>(&self, act: impl FnOnce(&mut Cable<E>) -> T) -> T {
        match &self.pty {
            Some(pty) => pty.with(|end, _| act(&mut end.cable())),
            None => act(&mut self.cable.lock().unwrap()),
        }
    }

    pub fn with<T>(&self, act: impl FnOnce(&mut E, Instant) -> T) -> T {
        self.cable(|cable| act(&mut cable.device, Instant::now()))
    }

    pub fn wait_for<T>(&self, patience: Duration, mut look: impl FnMut(&mut E) -> Option<T>) -> Option<T> {
        self.pty.as_ref()?.wait_for(patience, |end| look(&mut end.cable().device))
    }

    /// Lost if the device is unplugged.
    pub fn send(&self, bytes: &[u8]) {
        if self.is_plugged_in() {
            self.cable(|cable| cable.extra.extend(bytes));
        }
    }

    /// Returns once all that was due either way has been passed on.
    pub fn settle(&self) {
        let Some(pty) = &self.pty else { return };
        let turns = self.cable(|cable| cable.turns);
        pty.wait_for(super::PATIENCE, |end| (end.cable().turns > turns).then_some(())).unwrap();
    }
}
