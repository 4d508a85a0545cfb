//! The record's full pages and the designs that they replay on, as gzip files within a size cap.
//!
//! They are kept out of the store so that it stays small: after a crash it is read from end to end.

use std::{
    collections::{HashSet, VecDeque},
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use netwright_model::{program::Digest, text_file};

use super::{Head, Page, RecordError, Recorded};

/// The caps that can be set, in megabytes.
pub const KEPT_MB: RangeInclusive<u64> = 1..=1024;
const USUAL_MB: u64 = 64;
const BLOCK: u64 = 4096;
const CAP: &str = "megabytes";
const PAGE: &str = ".jsonl.gz";
const DESIGN: &str = ".design.gz";

/// What a page's file name says.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label {
    pub number: u64,
    pub unix_millis: u64,
    design: String,
}

pub struct Archive {
    folder: PathBuf,
    /// The pages with their sizes, oldest first. Listed when the first is added.
    shelf: Option<VecDeque<(Label, u64)>>,
}

impl Label {
    fn parse(name: &str) -> Option<Self> {
        let mut parts = name.strip_suffix(PAGE)?.splitn(3, '-');
        let (number, unix_millis) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Self { number, unix_millis, design: parts.next()?.to_owned() })
    }

    fn name(&self) -> String {
        format!("{:08}-{}-{}{PAGE}", self.number, self.unix_millis, self.design)
    }
}

fn in_file(path: &Path) -> impl FnOnce(io::Error) -> RecordError + use<> {
    let path = path.to_owned();
    |cause| RecordError::File { path, cause }
}

impl Archive {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, shelf: None }
    }

    pub(super) fn trouble(&self) -> impl FnOnce(io::Error) -> RecordError + use<> {
        in_file(&self.folder)
    }

    /// The cap, in megabytes.
    pub fn cap(&self) -> Result<u64, RecordError> {
        let path = self.folder.join(CAP);
        let read = || match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(USUAL_MB),
            text => text?.trim().parse().map_err(io::Error::other),
        };
        read().map_err(in_file(&path))
    }

    /// It takes effect when the node next adds a page.
    pub fn set_cap(&self, megabytes: u64) -> Result<(), RecordError> {
        self.write(CAP, || Ok(format!("{megabytes}\n").into_bytes()))
    }

    fn names(&self) -> Result<Vec<String>, RecordError> {
        let list = || match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            files => files?.map(|file| Ok(file?.file_name().to_string_lossy().into_owned())).collect(),
        };
        list().map_err(self.trouble())
    }

    pub(super) fn labels(&self) -> Result<Vec<Label>, RecordError> {
        let mut labels: Vec<_> = self.names()?.iter().filter_map(|name| Label::parse(name)).collect();
        labels.sort();
        Ok(labels)
    }

    pub(crate) fn last_number(&self) -> Result<u64, RecordError> {
        Ok(self.labels()?.last().map_or(0, |label| label.number))
    }

    pub(super) fn page(&self, label: &Label) -> Result<Page, RecordError> {
        self.unpack(&label.name(), Page::parse)
    }

    pub(super) fn design(&self, digest: &Digest) -> Result<Recorded, RecordError> {
        self.unpack(&format!("{}{DESIGN}", digest.short()), |json| Ok(serde_json::from_slice(json)?))
    }

    fn unpack<T>(&self, name: &str, parse: impl FnOnce(&[u8]) -> io::Result<T>) -> Result<T, RecordError> {
        let (path, mut text) = (self.folder.join(name), Vec::new());
        let read = File::open(&path).and_then(|file| GzDecoder::new(file).read_to_end(&mut text));
        read.and_then(|_| parse(&text)).map_err(in_file(&path))
    }

    fn pack(&self, name: &str, text: &[u8]) -> Result<(), RecordError> {
        self.write(name, || {
            let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
            packer.write_all(text)?;
            packer.finish()
        })
    }

    fn write(&self, name: &str, bytes: impl FnOnce() -> io::Result<Vec<u8>>) -> Result<(), RecordError> {
        let write = || {
            fs::create_dir_all(&self.folder)?;
            text_file::write(&self.folder.join(name), bytes()?).map_err(io::Error::other)
        };
        write().map_err(self.trouble())
    }

    pub(crate) fn add_design(&self, digest: &Digest, design: &Recorded) -> Result<(), RecordError> {
        let json = serde_json::to_vec(design).map_err(io::Error::from).map_err(self.trouble())?;
        self.pack(&format!("{}{DESIGN}", digest.short()), &json)
    }

    /// Adds a page, or replaces it with a longer self, and drops the oldest that no longer fit.
    pub(crate) fn add_page(&mut self, head: &Head, text: &[u8]) -> Result<(), RecordError> {
        let design = head.digest.short().to_owned();
        let label = Label { number: head.number, unix_millis: head.unix_millis, design };
        self.pack(&label.name(), text)?;
        let cap = self.cap()?.saturating_mul(1_000_000);
        let mut shelf = match self.shelf.take() {
            Some(shelf) => shelf,
            None => self.take_stock()?,
        };
        shelf.retain(|(other, _)| *other != label);
        let size = self.size(&label.name());
        shelf.push_back((label, size));

        let designs: HashSet<_> = shelf.iter().map(|(label, _)| &label.design).collect();
        let mut total: u64 = designs.iter().map(|design| self.size(&format!("{design}{DESIGN}"))).sum();
        total += shelf.iter().map(|(_, size)| size).sum::<u64>();
        while total > cap
            && shelf.len() > 1
            && let Some((oldest, size)) = shelf.pop_front()
        {
            self.remove(&oldest.name())?;
            total -= size;
            if shelf.iter().all(|(label, _)| label.design != oldest.design) {
                let design = format!("{}{DESIGN}", oldest.design);
                total = total.saturating_sub(self.size(&design));
                self.remove(&design)?;
            }
        }
        self.shelf = Some(shelf);
        Ok(())
    }

    /// Also clears away what a crash left: half-written files, and designs of which no page is kept.
    fn take_stock(&self) -> Result<VecDeque<(Label, u64)>, RecordError> {
        let labels = self.labels()?;
        let is_unused = |design: &str| labels.iter().all(|label| label.design != design);
        for name in self.names()? {
            if name.strip_suffix(DESIGN).map_or(name.starts_with('.') && name.contains(".gz."), is_unused) {
                self.remove(&name)?;
            }
        }
        Ok(labels.iter().map(|label| (label.clone(), self.size(&label.name()))).collect())
    }

    /// In whole blocks, as a disk holds it.
    fn size(&self, name: &str) -> u64 {
        self.folder.join(name).metadata().map_or(0, |file| file.len().next_multiple_of(BLOCK))
    }

    fn remove(&self, name: &str) -> Result<(), RecordError> {
        let path = self.folder.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(in_file(&path)(error)),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use netwright_model::{design::Design, net::Marking};

    use super::*;

    #[test]
    fn the_oldest_pages_and_their_designs_give_way_to_the_cap() {
        let folder = tempfile::tempdir().unwrap();
        let (mut design, _) = Design::parse(include_str!("../../../samples/door.ron")).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut digests = Vec::new();
        for run in 0..3 {
            // A node that has just started knows nothing of what is there.
            let mut archive = Archive::new(folder.path().to_owned());
            archive.set_cap(1).unwrap();
            design.name = format!("Door {run}");
            let program = std::sync::Arc::new(netwright_model::compile(&design).unwrap());
            let digest = program.digest();
            archive.add_design(&digest, &Recorded { program, drawing: String::new() }).unwrap();
            for number in run * 6..run * 6 + 6 {
                let (emulated, beliefs, marking) = (Vec::new(), Vec::new(), Marking(Vec::new()));
                let head =
                    Head { number, unix_millis: 0, digest: digest.clone(), emulated, marking, beliefs };
                let noise: Vec<u8> = (0..100_000).map(|_| random.u8(..)).collect();
                archive.add_page(&head, &noise).unwrap();
                let used: u64 = archive.names().unwrap().iter().map(|name| archive.size(name)).sum();
                assert!(used <= 1_000_000 + BLOCK, "{used}");
            }
            digests.push(digest);
        }
        let archive = Archive::new(folder.path().to_owned());
        let kept: Vec<_> = archive.labels().unwrap().iter().map(|label| label.number).collect();
        assert!(kept.len() >= 8 && kept.iter().rev().copied().eq((0..18).rev().take(kept.len())), "{kept:?}");
        assert_eq!(
            digests.iter().map(|it| archive.design(it).is_ok()).collect::<Vec<_>>(),
            [false, true, true]
        );
    }
}
