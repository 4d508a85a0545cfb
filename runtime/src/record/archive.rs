//! The record's full pages and the designs that they replay on, as gzip files within a size cap.
//!
//! They are kept out of the store so that it stays small: after a crash it is read from end to end.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use netwright_model::{program::Digest, text_file};
use serde::{Deserialize, Serialize};

use super::{Head, Page, RecordError, Recorded, Sealed};

/// The caps that can be set, in megabytes.
pub const KEPT_MB: RangeInclusive<u64> = 1..=1024;
const USUAL_MB: u64 = 64;
const BLOCK: u64 = 4096;
/// The folder is listed once for so many pages that give way.
const OLDEST_LISTED: usize = 128;
const CAP: &str = "megabytes";
const PAGE: &str = ".jsonl.gz";
const DESIGN: &str = ".design.gz";

/// What a page's file name says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Label {
    pub number: u64,
    pub unix_millis: u64,
    design: String,
}

pub struct Archive {
    folder: PathBuf,
    /// Counted when the first page is added.
    shelf: Option<Shelf>,
}

/// What is known of the pages. It has no list of them all, which would grow with the record.
#[derive(Default)]
struct Shelf {
    bytes: u64,
    /// For each design.
    last_pages: BTreeMap<String, Label>,
    /// The next to give way, or none if they have yet to be looked up.
    oldest: BTreeSet<Label>,
}

impl Shelf {
    fn add(&mut self, label: Label, size: u64) {
        self.bytes += size;
        if self.last_pages.get(&label.design).is_none_or(|last| *last < label) {
            self.last_pages.insert(label.design.clone(), label);
        }
    }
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

impl Sealed for Archive {
    fn labels(&self) -> Result<Vec<Label>, RecordError> {
        Ok(self.oldest(usize::MAX)?.into_iter().collect())
    }

    fn page(&self, label: &Label) -> Result<Page, RecordError> {
        self.unpack(&label.name(), Page::parse)
    }

    fn design(&self, digest: &Digest) -> Result<Recorded, RecordError> {
        self.unpack(&format!("{}{DESIGN}", digest.short()), |json| Ok(serde_json::from_slice(json)?))
    }
}

impl Archive {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, shelf: None }
    }

    fn trouble(&self) -> impl FnOnce(io::Error) -> RecordError + use<> {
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

    fn visit_names(&self, mut visit: impl FnMut(String)) -> Result<(), RecordError> {
        let mut list = || match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            files => {
                files?.try_for_each(|file| file.map(|it| visit(it.file_name().to_string_lossy().into())))
            }
        };
        list().map_err(self.trouble())
    }

    fn visit_labels(&self, mut visit: impl FnMut(Label)) -> Result<(), RecordError> {
        self.visit_names(|name| Label::parse(&name).into_iter().for_each(&mut visit))
    }

    /// The first so many.
    fn oldest(&self, count: usize) -> Result<BTreeSet<Label>, RecordError> {
        let mut labels = BTreeSet::new();
        self.visit_labels(|label| {
            labels.insert(label);
            if labels.len() > count {
                labels.pop_last();
            }
        })?;
        Ok(labels)
    }

    pub(crate) fn last_number(&self) -> Result<u64, RecordError> {
        let mut last = 0;
        self.visit_labels(|label| last = last.max(label.number))?;
        Ok(last)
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
        let (shelf, replaced) = (self.shelf.take(), self.size(&label.name()));
        self.pack(&label.name(), text)?;
        let cap = self.cap()?.saturating_mul(1_000_000);
        let mut shelf = match shelf {
            Some(mut shelf) => {
                shelf.add(label.clone(), self.size(&label.name()));
                Shelf { bytes: shelf.bytes.saturating_sub(replaced), ..shelf }
            }
            None => self.take_stock()?,
        };
        let design_size = |design: &String| self.size(&format!("{design}{DESIGN}"));
        while shelf.bytes + shelf.last_pages.keys().map(design_size).sum::<u64>() > cap {
            if shelf.oldest.is_empty() {
                shelf.oldest = self.oldest(OLDEST_LISTED)?;
            }
            let is_older = shelf.oldest.first().is_some_and(|oldest| *oldest < label);
            let Some(oldest) = is_older.then(|| shelf.oldest.pop_first()).flatten() else { break };
            shelf.bytes = shelf.bytes.saturating_sub(self.size(&oldest.name()));
            self.remove(&oldest.name())?;
            if shelf.last_pages.get(&oldest.design) == Some(&oldest) {
                shelf.last_pages.remove(&oldest.design);
                self.remove(&format!("{}{DESIGN}", oldest.design))?;
            }
        }
        self.shelf = Some(shelf);
        Ok(())
    }

    /// Also clears away what a crash left: half-written files, and designs of which no page is kept.
    fn take_stock(&self) -> Result<Shelf, RecordError> {
        let (mut shelf, mut others) = (Shelf::default(), Vec::new());
        self.visit_names(|name| match Label::parse(&name) {
            Some(label) => shelf.add(label, self.size(&name)),
            None => others.push(name),
        })?;
        let is_unused = |design: &str| !shelf.last_pages.contains_key(design);
        for name in others {
            if name.strip_suffix(DESIGN).map_or(name.starts_with('.') && name.contains(".gz."), is_unused) {
                self.remove(&name)?;
            }
        }
        Ok(shelf)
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
                // As after a crash, a page is replaced by a longer self.
                archive.add_page(&head, &noise[..50_000]).unwrap();
                archive.add_page(&head, &noise).unwrap();
                let mut used = 0;
                archive.visit_names(|name| used += archive.size(&name)).unwrap();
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
