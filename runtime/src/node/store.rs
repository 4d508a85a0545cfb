//! What a node keeps on disk. Each write is one transaction, and is synced before it returns.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::journal::{LINES_KEPT, keep_alerts};
use crate::{
    bundle::Bundle,
    control::{Level, LogLine, Unconfirmed},
    engine::{Learned, Snapshot},
};

/// Values are JSON.
const RUN: TableDefinition<&str, &[u8]> = TableDefinition::new("run");
const LOG: TableDefinition<u64, &[u8]> = TableDefinition::new("log");
const BUNDLE: &str = "bundle";
const PROGRESS: &str = "progress";
const ALERTS: &str = "alerts";
const CACHE_BYTES: usize = 1 << 20;

/// How far the run has come.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub snapshot: Snapshot,
    pub fault: Option<String>,
    pub stopped: bool,
    pub unconfirmed: Vec<Unconfirmed>,
    pub learned_elsewhere: Learned,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the node's store, {}: {cause}. Its actuators may be in any state; if the file is damaged, move it away and deploy again",
    path.display()
)]
pub struct StoreError {
    path: PathBuf,
    cause: Cause,
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub struct Store {
    database: Database,
    path: PathBuf,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let open = || {
            let database = Database::builder().set_cache_size(CACHE_BYTES).create(path)?;
            if database.begin_read()?.list_tables()?.next().is_none() {
                let transaction = database.begin_write()?;
                drop((transaction.open_table(RUN)?, transaction.open_table(LOG)?));
                transaction.commit()?;
            }
            Ok(Self { database, path: path.to_owned() })
        };
        in_store(path, open)
    }

    pub fn run(&self) -> Result<Option<(Bundle, Progress)>, StoreError> {
        Ok(self.get(BUNDLE)?.zip(self.get(PROGRESS)?))
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, StoreError> {
        in_store(&self.path, || {
            let table = self.database.begin_read()?.open_table(RUN)?;
            Ok(table.get(key)?.map(|json| serde_json::from_slice(json.value())).transpose()?)
        })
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

    /// Writes all that is given, or nothing.
    pub fn write(
        &self,
        bundle: Option<&Bundle>,
        progress: Option<&Progress>,
        lines: &[LogLine],
    ) -> Result<(), StoreError> {
        in_store(&self.path, || {
            let transaction = self.database.begin_write()?;
            {
                let (mut run, mut log) = (transaction.open_table(RUN)?, transaction.open_table(LOG)?);
                if let Some(bundle) = bundle {
                    run.insert(BUNDLE, &serde_json::to_vec(bundle)?[..])?;
                }
                if let Some(progress) = progress {
                    run.insert(PROGRESS, &serde_json::to_vec(progress)?[..])?;
                }
                if lines.iter().any(|line| line.level == Level::Alert) {
                    let mut alerts = self.alerts()?;
                    keep_alerts(&mut alerts, lines);
                    run.insert(ALERTS, &serde_json::to_vec(&alerts)?[..])?;
                }
                for line in lines {
                    log.insert(line.number, &serde_json::to_vec(line)?[..])?;
                }
                if let Some(last_dropped) =
                    lines.last().and_then(|line| line.number.checked_sub(LINES_KEPT as u64))
                {
                    log.retain_in(..=last_dropped, |_, _| false)?;
                }
            }
            Ok(transaction.commit()?)
        })
    }
}

fn in_store<T>(path: &Path, act: impl FnOnce() -> Result<T, Cause>) -> Result<T, StoreError> {
    // The database panics on some kinds of damage.
    let outcome = catch_unwind(AssertUnwindSafe(act)).unwrap_or_else(|_| Err("it cannot be read".into()));
    outcome.map_err(|cause| StoreError { path: path.to_owned(), cause })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::journal::Journal;

    #[test]
    fn the_log_keeps_its_latest_lines_and_its_alerts_across_a_reopening() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store");
        for round in 0..3 {
            let store = Store::open(&path).unwrap();
            let mut journal = Journal::new(store.log().unwrap(), store.alerts().unwrap());
            journal.note(Level::Alert, "test", round.to_string());
            (0..600).for_each(|line| journal.note(Level::Info, "test", format!("{round}\n{line}")));
            store.write(None, None, &journal.take_unsaved()).unwrap();
        }
        let log = Store::open(&path).unwrap().log().unwrap();
        assert_eq!((log.len(), &log[0].text[..], log[LINES_KEPT - 1].number), (LINES_KEPT, "1 201", 1803));
        let alerts = Store::open(&path).unwrap().alerts().unwrap();
        assert_eq!(alerts.iter().map(|alert| &alert.text).collect::<Vec<_>>(), ["0", "1", "2"]);
    }
}
