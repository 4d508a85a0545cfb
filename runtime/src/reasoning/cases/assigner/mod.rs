//! Gives tasks to workers by case-based reasoning: retrieve, reuse, revise and retain.

mod stock;
mod urgency;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use netwright_model::design::Feature;
use netwright_model::program::cases::{Assigner as Drawn, column, field};
use netwright_model::program::reasoner::Call;
use netwright_model::value::Value;
use netwright_model::words::counted;
use serde::{Deserialize, Serialize};

use self::stock::Stock;
use super::book::Book;
use super::rows::{self, Key, Row, Seconds};
use super::{percent, publish};
use crate::reasoning::listed;

/// What is expected of a worker of whom no case tells. It counts as one case.
const UNTRIED: f64 = 0.5;
/// How much a full shift counts against a worker.
const BALANCE: f64 = 0.5;

/// A task's features, who had it, and whether that went well.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case(pub Box<[Option<f64>]>, pub Key, pub bool);

#[derive(Clone)]
pub struct Assigner {
    drawn: Arc<Drawn>,
    pub book: Book<Case>,
    pub rota: Rota,
    /// As of the last call.
    stock: Option<Stock>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rota {
    /// Finished tasks stay, since they have taken their workers' time.
    given: BTreeMap<Key, Key>,
    finished: BTreeMap<Key, Finished>,
    /// Each task with a worker who has handed it back.
    refused: BTreeSet<(Key, Key)>,
    /// Each task with the worker whom its record named when a person chose another.
    overruled: BTreeMap<Key, Key>,
    /// Each task with a worker who has been given it in the place of lesser ones.
    insisted: BTreeSet<(Key, Key)>,
    /// Those of which that worker has not yet said what they hand back.
    urgent: BTreeSet<Key>,
    /// Nobody has room for these.
    pub left: BTreeSet<Key>,
    /// Of the site's tables.
    edition: u64,
    is_due: bool,
    pub loads: Vec<Load>,
    pub cases: usize,
}

/// Of a finished task's record.
#[derive(Clone, Serialize, Deserialize)]
struct Finished {
    identity: u32,
    edition: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Load {
    worker: Key,
    pub name: String,
    pub tasks: usize,
    pub taken: Seconds,
    pub length: Seconds,
}

struct Site<'a> {
    tasks: &'a Value,
    workers: &'a Value,
}

fn expected(task: Row) -> Option<Seconds> {
    task.times().map(|[least, most]| (least + most) / 2)
}

/// The cases most like a task with these features: the weighted mean of each feature's likeness.
pub fn retrieve<'a>(drawn: &Drawn, book: &'a Book<Case>, problem: &[Option<f64>]) -> Vec<(f64, &'a Case)> {
    let total: f64 = drawn.features.iter().map(|it| it.weight).sum();
    let shares: Vec<_> = drawn.features.iter().map(|it| (it.weight / total, it.span)).collect();
    book.retrieve(&drawn.memory, |Case(features, ..), floor| {
        let mut pairs = features.iter().zip(problem).zip(&shares);
        pairs.try_fold(1.0, |similarity, (pair, &(share, span))| {
            let difference = match pair {
                (Some(one), Some(other)) if span > 0.0 => ((one - other).abs() / span).min(1.0),
                (one, other) => f64::from(one != other),
            };
            Some(similarity - share * difference).filter(|rest| *rest >= floor)
        })
    })
}

impl Site<'_> {
    fn worker(&self, worker: Key) -> String {
        rows::name(self.workers, "worker", worker)
    }

    /// 0 for one who is not there today.
    fn length(&self, worker: Key) -> Seconds {
        let row =
            rows::find(self.workers, worker).filter(|it| *it.get(column::ON_DUTY) != Value::Bool(false));
        row.and_then(|it| rows::seconds(it.get(column::MINUTES))).unwrap_or(0)
    }

    fn named_for(&self, task: Key) -> Option<Key> {
        rows::key(rows::find(self.tasks, task)?.get(column::WORKER))
    }

    /// The worker whom the task's record names, if they can have it and nobody has chosen another since.
    fn wish(&self, task: Key, rota: &Rota) -> Option<Key> {
        let worker = self.named_for(task).filter(|named| rota.overruled.get(&task) != Some(named))?;
        (self.length(worker) > 0 && !rota.refused.contains(&(task, worker))).then_some(worker)
    }
}

impl Assigner {
    pub fn new(drawn: &Arc<Drawn>, rota: Rota, cases: &Value) -> Self {
        Self { drawn: Arc::clone(drawn), book: Book::new(cases), rota, stock: None }
    }

    pub fn call(
        &mut self,
        call: Call,
        belief: &mut Value,
        arguments: &[Value],
        tables: &[Value],
    ) -> Vec<String> {
        let site = Site {
            tasks: rows::table(tables, self.drawn.tasks),
            workers: rows::table(tables, self.drawn.workers),
        };
        let key = |at: usize| arguments.get(at).and_then(rows::key);
        let (mut reasons, mut kept) = (Vec::new(), None);
        match (call, key(0), key(1)) {
            (Call::Begin, ..) => {
                self.rota = Rota { edition: self.rota.edition, is_due: true, ..Rota::default() }
            }
            (Call::Assign, ..) => {
                let stock = self.stock.take().filter(|it| it.is_of(&site));
                let stock = kept.insert(stock.unwrap_or_else(|| Stock::take(&site, &mut self.rota)));
                if let Some((task, row)) = stock.next().and_then(|it| Some((it, rows::find(site.tasks, it)?)))
                {
                    reasons.push(self.assign(&site, task, row));
                    stock.advance(&site, &mut self.rota, task);
                }
                self.rota.is_due = false;
            }
            (Call::Insist, ..) => reasons = self.insist(&site),
            (Call::Revise, Some(task), Some(worker)) => reasons.push(self.revise(&site, task, worker)),
            (Call::HandBack, Some(worker), _) => {
                reasons.extend(self.hand_back(&site, worker, arguments.get(1).map_or(&[], Value::items)))
            }
            (Call::Retain, Some(task), Some(worker)) => {
                let outcome = arguments.get(2).filter(|it| **it != Value::Missing);
                reasons.extend(
                    outcome.and_then(|it| self.retain(&site, task, worker, *it == Value::Bool(true))),
                );
            }
            (Call::Review, ..) if self.rota.edition != rows::edition(tables) => {
                self.rota.edition = rows::edition(tables);
                reasons = self.follow(&site);
            }
            _ => {}
        }
        let stock = kept.unwrap_or_else(|| Stock::take(&site, &mut self.rota));
        self.rota.is_due |= stock.next().is_some();
        self.rota.cases = self.book.count(&self.drawn.memory);
        let fields = [
            (field::DUE, Value::Bool(self.rota.is_due)),
            (field::OF, stock.of()),
            (field::LEFT, stock.left.clone()),
            (field::URGENT, rows::list(self.rota.urgent.iter().copied())),
        ];
        self.stock = Some(stock);
        publish(belief, fields, &reasons);
        reasons
    }

    fn features(&self, task: Row) -> Box<[Option<f64>]> {
        let feature = |Feature { column, .. }: &Feature| {
            task.get(column).as_number().or_else(|| Some(rows::fingerprint(&task.text(column)?).into()))
        };
        self.drawn.features.iter().map(feature).collect()
    }

    fn assign(&mut self, site: &Site, task: Key, row: Row) -> String {
        match self.choose(site, task, row) {
            Ok((worker, why)) => {
                self.rota.given.insert(task, worker);
                format!("task {task} goes to {}: {why}", site.worker(worker))
            }
            Err(why) => {
                self.rota.left.insert(task);
                format!("task {task} goes to nobody: {why}")
            }
        }
    }

    fn choose(&self, site: &Site, task: Key, row: Row) -> Result<(Key, String), &'static str> {
        let needs = expected(row).ok_or("its least and most time make no sense")?;
        if let Some(worker) = site.wish(task, &self.rota) {
            return Ok((worker, "its record says so".to_owned()));
        }
        let cases = retrieve(&self.drawn, &self.book, &self.features(row));
        let own = |worker| cases.iter().filter(move |(_, Case(_, had, _))| *had == worker);
        let score = |load: &Load| {
            let add = |(good, all), &(alike, Case(.., well)): &(f64, &Case)| {
                (good + alike * f64::from(*well), all + alike)
            };
            let (good, all) = own(load.worker).fold((UNTRIED, 1.0), add);
            good / all - BALANCE * load.taken as f64 / load.length as f64
        };
        let has_room =
            |it: &&Load| it.taken + needs <= it.length && !self.rota.refused.contains(&(task, it.worker));
        let scored = self.rota.loads.iter().rev().filter(has_room).map(|load| (score(load), load));
        let (_, best) =
            scored.max_by(|one, other| one.0.total_cmp(&other.0)).ok_or("no worker has room for it")?;
        let (count, good) = (own(best.worker).count(), own(best.worker).filter(|(_, it)| it.2).count());
        let past = match cases.first() {
            None => "no like case is known".to_owned(),
            Some((closest, _)) => format!(
                "of {} up to {} alike, {count} were theirs and {good} of those went well",
                counted(cases.len(), "case"),
                percent(*closest)
            ),
        };
        Ok((
            best.worker,
            format!(
                "{past}, and {} of their shift is taken",
                percent(best.taken as f64 / best.length as f64)
            ),
        ))
    }

    fn learn(&mut self, site: &Site, task: Key, worker: Key, went_well: bool) -> Option<()> {
        let case = Case(self.features(rows::find(site.tasks, task)?), worker, went_well);
        self.book.retain(case, &self.drawn.memory);
        Some(())
    }

    /// A person's word counts as a case for their choice, and one against the assigner's.
    fn revise(&mut self, site: &Site, task: Key, worker: Key) -> String {
        let name = site.worker(worker);
        if site.length(worker) <= 0 {
            return format!("task {task} cannot go to {name}, who has no shift");
        } else if self.rota.finished.contains_key(&task) || self.learn(site, task, worker, true).is_none() {
            return format!("task {task} is not to be done, so it cannot go to {name}");
        }
        if let Some(other) = self.rota.given.insert(task, worker).filter(|it| *it != worker) {
            self.learn(site, task, other, false);
        }
        self.rota.overruled.remove(&task);
        self.rota.overruled.extend(site.named_for(task).filter(|it| *it != worker).map(|it| (task, it)));
        self.rota.left.remove(&task);
        self.rota.is_due = true;
        format!("task {task} goes to {name} by a person's revision")
    }

    fn hand_back(&mut self, site: &Site, worker: Key, tasks: &[Value]) -> Option<String> {
        let Rota { given, finished, refused, urgent, is_due, .. } = &mut self.rota;
        // An urgent task may have taken what others had booked, so they must all plan again.
        *is_due |= urgent.extract_if(.., |task| given.get(task) == Some(&worker)).count() > 0;
        let is_theirs = |task: &Key| given.get(task) == Some(&worker) && !finished.contains_key(task);
        let tasks: Vec<_> = tasks.iter().filter_map(rows::key).filter(is_theirs).collect();
        for &task in &tasks {
            given.remove(&task);
            refused.insert((task, worker));
        }
        (!tasks.is_empty()).then(|| format!("{} hands back task {}", site.worker(worker), listed(&tasks, "")))
    }

    fn retain(&mut self, site: &Site, task: Key, worker: Key, went_well: bool) -> Option<String> {
        let record = rows::find(site.tasks, task)?;
        self.learn(site, task, worker, went_well)?;
        self.rota.given.insert(task, worker);
        self.rota.left.remove(&task);
        self.rota.finished.insert(task, Finished { identity: record.identity(), edition: record.edition() });
        let how = if went_well { "well" } else { "badly" };
        Some(format!("retains that task {task} went {how} with {}", site.worker(worker)))
    }

    /// Takes in changed records. Whatever found no room is tried again, since there may be some now.
    fn follow(&mut self, site: &Site) -> Vec<String> {
        let mut reasons = self.follow_finished(site);
        let Rota { given, finished, refused, overruled, insisted, urgent, left, is_due, .. } = &mut self.rota;
        overruled.retain(|&task, &mut named| site.named_for(task) == Some(named));
        refused.retain(|(task, _)| given.contains_key(task));
        insisted.retain(|(task, _)| given.contains_key(task));
        given.retain(|&task, &mut worker| {
            finished.contains_key(&task) || rows::find(site.tasks, task).is_some() && site.length(worker) > 0
        });
        urgent.retain(|task| given.contains_key(task));
        (*left, *is_due) = (BTreeSet::new(), true);
        let open = self.rota.given.iter().filter(|(task, _)| !self.rota.finished.contains_key(task));
        let moved = open
            .filter_map(|(&task, &has)| Some((task, site.wish(task, &self.rota).filter(|it| *it != has)?)));
        let moved: Vec<_> = moved.collect();
        reasons.extend(moved.into_iter().map(|(task, worker)| self.revise(site, task, worker)));
        reasons
    }

    /// A finished task's key may have gone to other work. Any other edit must not have it done twice.
    fn follow_finished(&mut self, site: &Site) -> Vec<String> {
        let (Rota { given, finished, .. }, mut reasons) = (&mut self.rota, Vec::new());
        finished.retain(|&task, was| {
            let Some(record) = rows::find(site.tasks, task).filter(|it| it.identity() == was.identity) else {
                given.remove(&task);
                return false;
            };
            if std::mem::replace(&mut was.edition, record.edition()) != was.edition {
                reasons
                    .push(format!("task {task} is over, so its changed record counts from the next shift"));
            }
            true
        });
        reasons
    }
}
