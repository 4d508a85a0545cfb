//! What the studio keeps between one opening and the next: its settings, and unsaved work.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::SystemTime;

use netwright_model::text_file;
use serde::{Deserialize, Serialize};

use super::dock::Dock;
use super::document::{Rescue, Snapshot};

const MOST_RECENT: usize = 8;

/// These are conveniences, so a file of them that cannot be read or written is done without.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The latest first.
    pub recent: Vec<PathBuf>,
    pub dock: Dock,
}

/// Keeps a copy of unsaved work on disk. A copy whose lock is free was left by a window that crashed.
pub struct Recovery {
    /// `None` removes the copy.
    orders: Option<Sender<Option<Snapshot>>>,
    writer: Option<JoinHandle<()>>,
    /// The name of this window's copy.
    copy: PathBuf,
}

/// Work that a crashed window left behind. No other window is offered it meanwhile.
pub struct Orphan {
    pub rescue: Rescue,
    file: PathBuf,
    _lock: File,
}

impl Settings {
    pub fn load(folder: &Path) -> Self {
        let read = fs::read(folder.join("settings.json")).ok();
        let settings: Self = read.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        if settings.dock.is_whole() { settings } else { Self { dock: Dock::default(), ..settings } }
    }

    pub fn store(&self, folder: &Path) {
        let _ = fs::create_dir_all(folder);
        let _ = serde_json::to_vec(self).map(|bytes| text_file::write(&folder.join("settings.json"), bytes));
    }

    pub fn note_recent(&mut self, path: &Path) {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }
}

fn lock(copy: &Path) -> Option<File> {
    let file = File::options().create(true).append(true).open(copy.with_extension("lock")).ok()?;
    file.try_lock().ok().map(|()| file)
}

fn remove(copy: &Path) {
    let _ = (fs::remove_file(copy), fs::remove_file(copy.with_extension("lock")));
}

impl Recovery {
    pub fn start(folder: &Path) -> Self {
        let (folder, (orders, received)) = (folder.join("unsaved"), mpsc::channel::<Option<Snapshot>>());
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let copy = folder.join(format!("{}-{now}.json", std::process::id()));
        let own = copy.clone();
        let write = move || {
            let mut held = None;
            while let Ok(order) = received.recv() {
                match received.try_iter().last().unwrap_or(order) {
                    Some(snapshot) => {
                        held = held.or_else(|| fs::create_dir_all(&folder).ok().and_then(|()| lock(&copy)));
                        let bytes = snapshot.rescue().and_then(|rescue| serde_json::to_vec(&rescue).ok());
                        let _ = bytes.map(|bytes| text_file::write(&copy, bytes));
                    }
                    None => {
                        remove(&copy);
                        held = None;
                    }
                }
            }
        };
        Self { orders: Some(orders), writer: Some(std::thread::spawn(write)), copy: own }
    }

    /// Makes recovered work this window's copy, so that it is on disk at every moment.
    pub fn adopt(&self, orphan: Orphan) {
        if fs::rename(&orphan.file, &self.copy).is_ok() {
            orphan.remove();
        }
    }

    pub fn keep(&self, snapshot: Option<Snapshot>) {
        if let Some(orders) = &self.orders {
            let _ = orders.send(snapshot);
        }
    }
}

impl Drop for Recovery {
    /// The last order is carried out before the process ends.
    fn drop(&mut self) {
        self.orders = None;
        let _ = self.writer.take().map(JoinHandle::join);
    }
}

impl Orphan {
    pub fn find(folder: &Path) -> Option<Self> {
        let files = fs::read_dir(folder.join("unsaved")).ok()?.filter_map(|entry| Some(entry.ok()?.path()));
        files.filter(|file| file.extension().is_some_and(|it| it == "json")).find_map(|file| {
            let _lock = lock(&file)?;
            Some(Self { rescue: serde_json::from_slice(&fs::read(&file).ok()?).ok()?, file, _lock })
        })
    }

    pub fn remove(self) {
        remove(&self.file);
    }
}
