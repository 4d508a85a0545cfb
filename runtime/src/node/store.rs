//! What a node keeps on disk. Each write is one transaction, and is synced before it returns.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use netwright_model::tag::TagId;
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    clock::Stamp,
    disk::Disk,
    journal::{LINES_KEPT, Unsaved, keep_alerts},
    links::Links,
    port::Occupants,
    set_aside::SetAside,
    shelves::Shelves,
    time_of_day::TimeOfDay,
};
use crate::{
    bundle::Bundle,
    control::{Home, LogLine, Unconfirmed},
    engine::{Learned, Snapshot},
    record::{self, Archive, Head, RecordError, Recorded},
};

/// Values are JSON.
const RUN: TableDefinition<&str, &[u8]> = TableDefinition::new("run");
const LOG: TableDefinition<u64, &[u8]> = TableDefinition::new("log");
/// The text of the record's open page, in the pieces in which it was written. The first is its head.
const PAGE: TableDefinition<u64, &[u8]> = TableDefinition::new("page");
const PREVIOUS: &str = "previous";
const PREPARED: &str = "prepared";
const SET_ASIDE: &str = "set aside";
const BUNDLE: &str = "bundle";
const PROGRESS: &str = "progress";
const ALERTS: &str = "alerts";
const REVOKED: &str = "revoked";
const LINKS: &str = "links";
const OCCUPANTS: &str = "occupants";
const CACHE_BYTES: usize = 256 << 10;
const PAGE_BYTES: usize = 256 << 10;
/// A page that the archive still does not take at this size is given up.
const MOST_PAGE_BYTES: usize = 16 * PAGE_BYTES;

/// How far the run has come.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub snapshot: Snapshot,
    pub stamp: Stamp,
    #[serde(flatten)]
    pub time_of_day: TimeOfDay,
    pub fault: Option<String>,
    pub stopped: bool,
    pub unconfirmed: Vec<Unconfirmed>,
    pub learned_elsewhere: Learned,
}

/// One transaction.
#[derive(Default)]
pub struct Update<'a> {
    pub bundle: Option<&'a Bundle>,
    /// The bundle to roll back to.
    pub previous: Option<&'a Bundle>,
    /// If so, a bundle that was kept for later is dropped.
    pub is_deployment: bool,
    pub set_aside: Option<SetAside>,
    /// In place of all the revoked tags.
    pub revoked: Option<BTreeSet<TagId>>,
    /// In place of all the persons' links.
    pub links: Option<Links>,
    /// Opens a new page, in place of one that has been sealed.
    pub head: Option<Head>,
    pub progress: Option<Progress>,
    pub occupants: Option<Occupants>,
    pub unsaved: Unsaved,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "the node's store, {}: {cause}. Its actuators may be in any state; if the file is damaged, move it away and deploy again",
        path.display()
    )]
    Database { path: PathBuf, cause: Cause },
    #[error(transparent)]
    Record(#[from] RecordError),
}

pub type Cause = Box<dyn std::error::Error + Send + Sync>;

pub struct Store {
    database: Database,
    path: PathBuf,
    archive: Archive,
    /// `None` until something is deployed.
    page: Option<OpenPage>,
    revoked: BTreeSet<TagId>,
    shelves: Shelves,
    links: Links,
    sync_micros: Arc<AtomicU64>,
}

#[derive(Clone, Copy)]
struct OpenPage {
    number: u64,
    pieces: u64,
    /// Those of its entries.
    bytes: usize,
    full_at: usize,
}

impl OpenPage {
    /// A page holds at least as much as its head, however large the program.
    fn new(number: u64, head: &[u8]) -> Self {
        Self { number, pieces: 1, bytes: 0, full_at: PAGE_BYTES.max(head.len()) }
    }

    fn add(&mut self, piece: &[u8]) {
        self.pieces += 1;
        self.bytes += piece.len();
    }
}

impl Store {
    /// Only for the holder of the node's lock.
    pub fn open(home: &Home) -> Result<Self, StoreError> {
        let (path, sync_micros) = (home.store(), Arc::default());
        let mut store = in_store(&home.store(), || {
            let disk = Disk::open(&path, Arc::clone(&sync_micros))?;
            let database = Database::builder().set_cache_size(CACHE_BYTES).create_with_backend(disk)?;
            if database.begin_read()?.list_tables()?.next().is_none() {
                let transaction = database.begin_write()?;
                drop((
                    transaction.open_table(RUN)?,
                    transaction.open_table(LOG)?,
                    transaction.open_table(PAGE)?,
                ));
                transaction.commit()?;
            }
            let mut page: Option<OpenPage> = None;
            for piece in database.begin_read()?.open_table(PAGE)?.iter()? {
                let piece = piece?.1;
                match &mut page {
                    Some(page) => page.add(piece.value()),
                    None => {
                        let head: Head = serde_json::from_slice(piece.value())?;
                        page = Some(OpenPage::new(head.number, piece.value()));
                    }
                }
            }
            let shelves = Shelves::read(&database.begin_read()?)?;
            Ok(Self {
                database,
                path,
                archive: home.archive(),
                page,
                revoked: BTreeSet::new(),
                shelves,
                links: Links::new(),
                sync_micros,
            })
        })?;
        store.revoked = store.get(REVOKED)?.unwrap_or_default();
        store.links = store.get(LINKS)?.unwrap_or_default();
        Ok(store)
    }

    /// Only persons of the deployed site have one.
    pub fn links(&self) -> &Links {
        &self.links
    }

    /// The tags that open nothing here, whatever a site says of them, until they are reinstated.
    pub fn revoked(&self) -> &BTreeSet<TagId> {
        &self.revoked
    }

    /// How long the disk has taken to sync the store, in all.
    pub fn sync_micros(&self) -> u64 {
        self.sync_micros.load(Relaxed)
    }

    /// The bundle that is deployed, and the last one before it that had another program.
    pub fn last_two(&self) -> Result<Option<[Bundle; 2]>, StoreError> {
        Ok(self.get(BUNDLE)?.zip(self.get(PREVIOUS)?).map(Into::into))
    }

    pub fn run(&self) -> Result<Option<(Bundle, Progress)>, StoreError> {
        let mut progress = self.get(PROGRESS)?;
        progress.iter_mut().for_each(|progress| self.shelves.put_into(progress));
        Ok(self.get(BUNDLE)?.zip(progress))
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, StoreError> {
        in_store(&self.path, || {
            let table = self.database.begin_read()?.open_table(RUN)?;
            Ok(table.get(key)?.map(|json| serde_json::from_slice(json.value())).transpose()?)
        })
    }

    /// A share of a split site that waits for the other nodes.
    pub fn prepared(&self) -> Result<Option<Bundle>, StoreError> {
        self.get(PREPARED)
    }

    pub fn prepare(&mut self, bundle: Option<&Bundle>) -> Result<(), StoreError> {
        in_store(&self.path, || {
            let transaction = self.database.begin_write()?;
            match bundle {
                Some(bundle) => {
                    drop(transaction.open_table(RUN)?.insert(PREPARED, &serde_json::to_vec(bundle)?[..])?)
                }
                None => drop(transaction.open_table(RUN)?.remove(PREPARED)?),
            }
            Ok(transaction.commit()?)
        })
    }

    pub fn set_aside(&self) -> Result<Option<SetAside>, StoreError> {
        self.get(SET_ASIDE)
    }

    pub fn occupants(&self) -> Result<Occupants, StoreError> {
        Ok(self.get(OCCUPANTS)?.unwrap_or_default())
    }

    pub fn alerts(&self) -> Result<Vec<LogLine>, StoreError> {
        Ok(self.get(ALERTS)?.unwrap_or_default())
    }

    pub fn log(&self) -> Result<Vec<LogLine>, StoreError> {
        in_store(&self.path, || {
            let table = self.database.begin_read()?.open_table(LOG)?;
            table.iter()?.map(|entry| Ok(serde_json::from_slice(entry?.1.value())?)).collect()
        })
    }

    /// The text of the record's open page.
    pub fn page(&self) -> Result<Option<String>, StoreError> {
        in_store(&self.path, || {
            let mut text = Vec::with_capacity(self.page.map_or(0, |page| page.bytes) + PAGE_BYTES / 8);
            for piece in self.database.begin_read()?.open_table(PAGE)?.iter()? {
                text.extend_from_slice(piece?.1.value());
            }
            Ok(Some(String::from_utf8(text)?).filter(|text| !text.is_empty()))
        })
    }

    pub fn is_page_full(&self) -> bool {
        self.page.is_some_and(|page| page.bytes >= page.full_at)
    }

    /// Copies the open page to the archive, and numbers the head of the one to follow it.
    fn seal(&mut self, next: &mut Head) -> Result<(), StoreError> {
        let Some((page, text)) = self.page.zip(self.page()?) else {
            // The archive outlasts a store that was moved away.
            next.number = self.archive.last_number()? + 1;
            return Ok(());
        };
        next.number = page.number + 1;
        let head =
            in_store(&self.path, || Ok(serde_json::from_str(text.lines().next().unwrap_or_default())?))?;
        Ok(self.archive.add_page(&head, text.as_bytes())?)
    }

    /// If the archive does not take the open page, it stays open for a while longer.
    pub fn turn_page(&mut self, mut head: Head) -> Result<(), StoreError> {
        let sealed = self.seal(&mut head);
        self.page.iter_mut().for_each(|page| page.full_at = page.bytes + PAGE_BYTES);
        if sealed.is_ok() || self.page.is_some_and(|page| page.bytes > MOST_PAGE_BYTES) {
            self.write(Update { head: Some(head), ..Update::default() })?;
        }
        sealed
    }

    /// Writes a deployment. The run is unchanged if this fails.
    pub fn deploy(&mut self, bundle: &Bundle, mut update: Update) -> Result<(), StoreError> {
        update.head.iter_mut().try_for_each(|head| self.seal(head))?;
        let design = Recorded { program: Arc::clone(&bundle.program), drawing: bundle.drawing.clone() };
        self.archive.add_design(&bundle.digest, &design)?;
        let marked = bundle.site.lists.iter().flat_map(|list| &list.tags).filter(|tag| tag.revoked);
        let revoked = marked.map(|tag| &tag.id).chain(&self.revoked).cloned().collect();
        // A later person of the same name must not come into an earlier one's link.
        let mut links = self.links.clone();
        links.retain(|name, _| bundle.site.person(name).is_some());
        let (bundle, revoked, links) = (Some(bundle), Some(revoked), Some(links));
        self.write(Update { bundle, revoked, links, is_deployment: true, ..update })
    }

    /// Writes all that is given, or nothing.
    pub fn write(&mut self, update: Update) -> Result<(), StoreError> {
        let Update {
            bundle,
            previous,
            is_deployment,
            set_aside,
            revoked,
            links,
            head,
            mut progress,
            occupants,
            unsaved: Unsaved { lines, entries, has_alert },
        } = update;
        let (mut page, shelves) = (self.page, progress.as_mut().map(Shelves::take_from));
        in_store(&self.path, || {
            let transaction = self.database.begin_write()?;
            if head.is_some() {
                transaction.delete_table(PAGE)?;
            }
            {
                let (mut run, mut pieces) = (transaction.open_table(RUN)?, transaction.open_table(PAGE)?);
                put(&mut run, BUNDLE, bundle)?;
                put(&mut run, PREVIOUS, previous)?;
                put(&mut run, SET_ASIDE, set_aside.as_ref())?;
                put(&mut run, REVOKED, revoked.as_ref())?;
                put(&mut run, LINKS, links.as_ref())?;
                put(&mut run, OCCUPANTS, occupants.as_ref())?;
                put(&mut run, PROGRESS, progress.as_ref())?;
                if is_deployment {
                    run.remove(PREPARED)?;
                }
                if let Some(head) = head {
                    let mut text = Vec::new();
                    record::append(&mut text, &head);
                    pieces.insert(0, &text[..])?;
                    page = Some(OpenPage::new(head.number, &text));
                }
                if let Some(page) = page.as_mut().filter(|_| !entries.is_empty()) {
                    pieces.insert(page.pieces, &entries[..])?;
                    page.add(&entries);
                }
                if has_alert {
                    let mut alerts = self.alerts()?;
                    keep_alerts(&mut alerts, &lines);
                    put(&mut run, ALERTS, Some(&alerts))?;
                }
            }
            shelves.iter().try_for_each(|shelves| shelves.write(&self.shelves, &transaction))?;
            if let Some(last) = lines.last() {
                let mut log = transaction.open_table(LOG)?;
                for line in &lines[lines.len().saturating_sub(LINES_KEPT)..] {
                    log.insert(line.number, &serde_json::to_vec(line)?[..])?;
                }
                log.retain_in(..=last.number.saturating_sub(LINES_KEPT as u64), |_, _| false)?;
            }
            Ok(transaction.commit()?)
        })?;
        self.page = page;
        if let Some(shelves) = shelves {
            self.shelves = shelves;
        }
        if let Some(revoked) = revoked {
            self.revoked = revoked;
        }
        if let Some(links) = links {
            self.links = links;
        }
        Ok(())
    }
}

/// Without a value, the key keeps the one that it has.
fn put(
    run: &mut redb::Table<&'static str, &'static [u8]>,
    key: &str,
    value: Option<&impl Serialize>,
) -> Result<(), Cause> {
    if let Some(value) = value {
        run.insert(key, &serde_json::to_vec(value)?[..])?;
    }
    Ok(())
}

fn in_store<T>(path: &Path, act: impl FnOnce() -> Result<T, Cause>) -> Result<T, StoreError> {
    // The database panics on some kinds of damage.
    let outcome = catch_unwind(AssertUnwindSafe(act)).unwrap_or_else(|_| Err("it cannot be read".into()));
    outcome.map_err(|cause| StoreError::Database { path: path.to_owned(), cause })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        control::{Level, NodeName},
        node::journal::Journal,
    };

    #[test]
    fn the_log_keeps_its_latest_lines_and_its_alerts_across_a_reopening() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::under(folder.path(), NodeName::default()).unwrap();
        home.create().unwrap();
        for round in 0..3 {
            let mut store = Store::open(&home).unwrap();
            let mut journal = Journal::new(store.log().unwrap(), store.alerts().unwrap());
            journal.note(Level::Alert, "test", round.to_string());
            (0..600).for_each(|line| journal.note(Level::Info, "test", format!("{round}\n{line}")));
            store.write(Update { unsaved: journal.take_unsaved(), ..Update::default() }).unwrap();
        }
        let log = Store::open(&home).unwrap().log().unwrap();
        assert_eq!((log.len(), &log[0].text[..], log[LINES_KEPT - 1].number), (LINES_KEPT, "1 201", 1803));
        let alerts = Store::open(&home).unwrap().alerts().unwrap();
        assert_eq!(alerts.iter().map(|alert| &alert.text).collect::<Vec<_>>(), ["0", "1", "2"]);
    }
}
