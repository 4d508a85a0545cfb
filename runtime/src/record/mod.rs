//! What happened on a node: each input with the transitions that it fired, and every line logged.
//!
//! The record is a row of pages. A page begins with a marking, so it replays by itself and the
//! oldest can be dropped. The open page is in the node's store, and is written in one transaction
//! with the run. Full pages go to the archive.

mod archive;
mod braid;
mod page;

use std::{io, path::PathBuf, sync::Arc};

pub(crate) use archive::Label;
pub use archive::{Archive, KEPT_MB};
pub use braid::Braid;
use netwright_model::program::{Digest, Program};
pub(crate) use page::append;
pub use page::{Card, Entry, Head, Page, Remark};
use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("the node's record, {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("page {0} of the node's record is no path of its net")]
    NoPath(u64),
    #[error("the open page of the node's record: {0}")]
    OpenPage(io::Error),
    /// From the gateway, or about the way there.
    #[error("{0}")]
    Remote(String),
}

/// A design that once ran.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recorded {
    pub program: Arc<Program>,
    /// The text of its file.
    pub drawing: String,
}

/// A node's full pages, and the designs that they replay on.
pub(crate) trait Sealed: Send {
    /// Oldest first.
    fn labels(&self) -> Result<Vec<Label>, RecordError>;
    fn page(&self, label: &Label) -> Result<Page, RecordError>;
    fn design(&self, digest: &Digest) -> Result<Recorded, RecordError>;
}

/// The pages that a node had when it was asked, oldest first.
pub struct Record {
    archive: Box<dyn Sealed>,
    sealed: Vec<Label>,
    open: Page,
    latest_design: Option<(Digest, Arc<Recorded>)>,
}

impl Record {
    pub(crate) fn new(archive: Box<dyn Sealed>, open: &str) -> Result<Self, RecordError> {
        let open = Page::parse(open.as_bytes()).map_err(RecordError::OpenPage)?;
        let mut sealed = archive.labels()?;
        // The open page may have been sealed since, or just before a crash.
        sealed.retain(|label| label.number < open.head.number);
        Ok(Self { archive, sealed, open, latest_design: None })
    }

    /// The position of the newest page.
    pub fn last(&self) -> usize {
        self.sealed.len()
    }

    /// The number in a page's head, which stays the same when older pages are dropped.
    pub fn number(&self, page: usize) -> u64 {
        self.sealed.get(page).map_or(self.open.head.number, |label| label.number)
    }

    fn start(&self, page: usize) -> u64 {
        self.sealed.get(page).map_or(self.open.head.unix_millis, |label| label.unix_millis)
    }

    /// The pages that may hold entries from `from` to `to`.
    pub fn between(&self, from: u64, to: u64) -> Vec<usize> {
        let may_hold = |&page: &usize| {
            let (start, end) = (self.start(page), self.start(page + 1));
            // If the clock was set back, the page may hold any time.
            page == self.last() || end < start || (start <= to && from <= end)
        };
        (0..=self.last()).filter(may_hold).collect()
    }

    /// The page that was open at a time, or else the oldest.
    pub fn page_at(&self, unix_millis: u64) -> usize {
        (0..=self.last()).rfind(|&page| self.start(page) <= unix_millis).unwrap_or(0)
    }

    /// A page, which has been replayed on the net of the design that is given with it.
    pub fn read(&mut self, page: usize) -> Result<(Page, Arc<Recorded>), RecordError> {
        let page = match self.sealed.get(page) {
            Some(label) => self.archive.page(label)?,
            None => self.open.clone(),
        };
        let design = match &self.latest_design {
            Some((digest, design)) if *digest == page.head.digest => Arc::clone(design),
            _ => Arc::new(self.archive.design(&page.head.digest)?),
        };
        self.latest_design = Some((page.head.digest.clone(), Arc::clone(&design)));
        page.replay(&design.program.net).ok_or(RecordError::NoPath(page.head.number))?;
        Ok((page, design))
    }
}
