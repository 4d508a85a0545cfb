//! Finding a place for a task that is left, at the cost of less important ones.
//!
//! The assigner takes no task away. Only a worker's planner knows which is under way, so it hands back
//! what gives way.

use std::collections::BTreeMap;

use super::{Assigner, Load, Rota, Site, expected};
use crate::reasoning::cases::rows::{self, Key, Seconds};

impl Assigner {
    /// Each worker is tried once for each task, so the handing back and forth ends.
    pub(super) fn insist(&mut self, site: &Site) -> Vec<String> {
        let Rota { given, finished, insisted, urgent, left, loads, .. } = &mut self.rota;
        // The time of each worker's unfinished tasks, by priority.
        let mut open = BTreeMap::<(Key, i64), Seconds>::new();
        for (&task, &worker) in given.iter().filter(|(task, _)| !finished.contains_key(task)) {
            if let Some(row) = rows::find(site.tasks, task) {
                *open.entry((worker, row.priority())).or_default() += expected(row).unwrap_or(0);
            }
        }
        let Some(least) = open.keys().map(|&(_, priority)| priority).min() else { return Vec::new() };
        let mut waiting: Vec<_> =
            left.iter().filter_map(|&task| Some((task, rows::find(site.tasks, task)?))).collect();
        waiting.retain(|(_, row)| row.priority() > least);
        waiting.sort_by_key(|(task, row)| (-row.priority(), *task));
        let place = |(task, row): (Key, rows::Row)| {
            let needs = expected(row)?;
            let room = |load: &Load| {
                let lesser = open.range((load.worker, 0)..(load.worker, row.priority()));
                load.length - load.taken + lesser.map(|(_, time)| time).sum::<Seconds>()
            };
            let untried = loads.iter_mut().rev().filter(|it| !insisted.contains(&(task, it.worker)));
            let load = untried.filter(|it| room(it) >= needs).max_by_key(|it| room(it))?;
            load.taken += needs;
            given.insert(task, load.worker);
            insisted.insert((task, load.worker));
            urgent.insert(task);
            left.remove(&task);
            Some(format!("task {task} goes to {}: less important work is to give way", load.name))
        };
        waiting.into_iter().filter_map(place).collect()
    }
}
