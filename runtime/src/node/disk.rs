//! The store's file, with a count of the time that the disk takes to sync it.

use std::{
    fs::File,
    io,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Instant,
};

use redb::{BackendError, StorageBackend, backends::FileBackend};

/// It takes no lock: the node's folder has one.
#[derive(Debug)]
pub struct Disk {
    file: FileBackend,
    sync_micros: Arc<AtomicU64>,
}

impl Disk {
    pub fn open(path: &Path, sync_micros: Arc<AtomicU64>) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        Ok(Self { file: FileBackend::new(file), sync_micros })
    }
}

impl StorageBackend for Disk {
    fn len(&self) -> Result<u64, BackendError> {
        self.file.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.file.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.file.set_len(len)
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.file.write(offset, data)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        let began = Instant::now();
        self.file.sync_data()?;
        self.sync_micros.fetch_add(began.elapsed().as_micros() as u64, Relaxed);
        Ok(())
    }
}
