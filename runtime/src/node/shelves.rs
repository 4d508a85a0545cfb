//! Where the store keeps memories of cases: page by page, so that a write takes only those that changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use netwright_model::value::Value;
use redb::{ReadTransaction, ReadableTable, TableDefinition, TableError, WriteTransaction};

use super::store::{Cause, Progress};
use crate::engine::{Learned, holds_cases};

/// By whether the memory is of a run with other devices, by its key, and by the page's number.
const CASES: TableDefinition<(bool, &str, u64), &str> = TableDefinition::new("cases");

/// Each memory is a table of its pages' texts, by their numbers.
#[derive(Default)]
pub struct Shelves(BTreeMap<(bool, String), Value>);

fn learned(progress: &mut Progress) -> [(bool, &mut Learned); 2] {
    [(false, &mut progress.snapshot.learned), (true, &mut progress.learned_elsewhere)]
}

fn number(page: &Value) -> u64 {
    page.as_number().unwrap_or(0.0) as u64
}

impl Shelves {
    pub fn read(transaction: &ReadTransaction) -> Result<Self, Cause> {
        let table = match transaction.open_table(CASES) {
            Err(TableError::TableDoesNotExist(_)) => return Ok(Self::default()),
            table => table?,
        };
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for entry in table.iter()? {
            let (place, text) = entry?;
            let (is_elsewhere, key, page) = place.value();
            let page = (Value::number(page as f64), Value::Text(text.value().into()));
            all.entry((is_elsewhere, key.to_owned())).or_default().push(page);
        }
        Ok(Self(all.into_iter().map(|(key, pages)| (key, Value::table(pages))).collect()))
    }

    pub fn take_from(progress: &mut Progress) -> Self {
        let memories = learned(progress).into_iter().flat_map(|(is_elsewhere, learned)| {
            learned
                .extract_if(.., |key, _| holds_cases(key))
                .map(move |(key, pages)| ((is_elsewhere, key), pages))
        });
        Self(memories.collect())
    }

    pub fn put_into(&self, progress: &mut Progress) {
        for (is_elsewhere, learned) in learned(progress) {
            let own = self.0.iter().filter(|((shelf, _), _)| *shelf == is_elsewhere);
            learned.extend(own.map(|((_, key), pages)| (key.clone(), pages.clone())));
        }
    }

    /// Writes how these differ from those that are `stored`.
    pub fn write(&self, stored: &Self, transaction: &WriteTransaction) -> Result<(), Cause> {
        let gone = stored.0.keys().filter(|shelf| !self.0.contains_key(shelf));
        for shelf @ (is_elsewhere, key) in self.0.keys().chain(gone) {
            let [old, new] = [stored, self].map(|it| it.0.get(shelf).unwrap_or(&Value::Missing));
            if std::ptr::eq(old.rows(), new.rows()) || old.rows().is_empty() && new.rows().is_empty() {
                continue;
            }
            let mut table = transaction.open_table(CASES)?;
            for (page, _) in old.rows().iter().filter(|(page, _)| *new.lookup(page) == Value::Missing) {
                table.remove((*is_elsewhere, &key[..], number(page)))?;
            }
            for (page, text) in new.rows() {
                match (old.lookup(page), text) {
                    (Value::Text(old), Value::Text(new)) if Arc::ptr_eq(old, new) || old == new => {}
                    (_, Value::Text(new)) => {
                        drop(table.insert((*is_elsewhere, &key[..], number(page)), &**new)?)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use redb::{Database, ReadableDatabase, backends::InMemoryBackend};

    use super::*;

    #[test]
    fn pages_that_change_come_and_go_are_read_back_as_they_last_were() {
        let database = Database::builder().create_with_backend(InMemoryBackend::new()).unwrap();
        let mut stored = Shelves::read(&database.begin_read().unwrap()).unwrap();
        type Pages<'a> = &'a [(u8, &'a str)];
        let saves: [&[(bool, Pages)]; 4] = [
            &[(false, &[(0, "a"), (1, "b")])],
            &[(false, &[(1, "bc"), (2, "d")]), (true, &[(0, "x")])],
            &[(true, &[(1, "bc"), (2, "d")])],
            &[],
        ];
        for save in saves {
            let page =
                |&(number, text): &(u8, &str)| (Value::number(number.into()), Value::Text(text.into()));
            let shelves = save
                .iter()
                .map(|(side, pages)| ((*side, "key".to_owned()), Value::table(pages.iter().map(page))));
            let (shelves, transaction) = (Shelves(shelves.collect()), database.begin_write().unwrap());
            shelves.write(&stored, &transaction).unwrap();
            transaction.commit().unwrap();
            assert_eq!(Shelves::read(&database.begin_read().unwrap()).unwrap().0, shelves.0);
            stored = shelves;
        }
    }
}
