//! What waits and who has what, so that giving away one task need not read all the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use netwright_model::value::Value;

use super::{Load, Rota, Site, expected};
use crate::reasoning::cases::rows::{self, Key};

#[derive(Clone)]
pub struct Stock {
    /// The tasks and the workers that it was taken of.
    tables: [Value; 2],
    /// The most important first. Those before `next` wait no longer.
    queue: Arc<[Key]>,
    next: usize,
    /// Each worker's unfinished tasks, as a list.
    of: BTreeMap<Key, Value>,
    pub left: Value,
}

impl Stock {
    /// Also works out the rota's loads.
    pub(super) fn take(site: &Site, rota: &mut Rota) -> Self {
        let idle = |(worker, _)| Load {
            worker,
            name: site.worker(worker),
            tasks: 0,
            taken: 0,
            length: site.length(worker),
        };
        let Rota { given, finished, left, loads, .. } = rota;
        *loads = rows::all(site.workers).map(idle).filter(|it| it.length > 0).collect();
        let mut of: BTreeMap<_, _> = loads.iter().map(|it| (it.worker, Vec::new())).collect();
        for (&task, &worker) in given.iter() {
            add_load(site, loads, task, worker);
            of.entry(worker).and_modify(|own| own.extend((!finished.contains_key(&task)).then_some(task)));
        }
        let waiting =
            rows::all(site.tasks).filter(|(task, _)| !given.contains_key(task) && !left.contains(task));
        let mut waiting: Vec<_> = waiting.map(|(task, row)| (-row.priority(), task)).collect();
        waiting.sort_unstable();
        Self {
            tables: [site.tasks.clone(), site.workers.clone()],
            queue: waiting.into_iter().map(|(_, task)| task).collect(),
            next: 0,
            of: of.into_iter().map(|(worker, own)| (worker, rows::list(own))).collect(),
            left: rows::list(left.iter().copied()),
        }
    }

    /// A table that has changed is another in memory.
    pub(super) fn is_of(&self, site: &Site) -> bool {
        self.tables
            .iter()
            .zip([site.tasks, site.workers])
            .all(|(own, now)| std::ptr::eq(own.rows(), now.rows()))
    }

    pub fn next(&self) -> Option<Key> {
        self.queue.get(self.next).copied()
    }

    /// Follows the rota, in which the next task has just been given away or left.
    pub(super) fn advance(&mut self, site: &Site, rota: &mut Rota, task: Key) {
        self.next += 1;
        let Some(&worker) = rota.given.get(&task) else { return insert(&mut self.left, task) };
        add_load(site, &mut rota.loads, task, worker);
        if !rota.finished.contains_key(&task) {
            self.of.entry(worker).and_modify(|own| insert(own, task));
        }
    }

    pub fn of(&self) -> Value {
        Value::table(self.of.iter().map(|(&worker, own)| (rows::value(worker), own.clone())))
    }
}

fn add_load(site: &Site, loads: &mut [Load], task: Key, worker: Key) {
    if let Ok(at) = loads.binary_search_by_key(&worker, |it| it.worker) {
        loads[at].tasks += 1;
        loads[at].taken += rows::find(site.tasks, task).and_then(expected).unwrap_or(0);
    }
}

/// Keeps the list in order.
fn insert(list: &mut Value, task: Key) {
    let (before, after) =
        list.items().split_at(list.items().partition_point(|it| rows::key(it) < Some(task)));
    *list =
        Value::List(before.iter().cloned().chain([rows::value(task)]).chain(after.iter().cloned()).collect());
}
