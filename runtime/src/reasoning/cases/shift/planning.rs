//! From the site's records and the retrieved cases to a plan for the rest of a shift.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use netwright_model::design;
use netwright_model::program::cases::column;
use netwright_model::value::Value;
use netwright_model::words::counted;

use super::bookings::{blocked, others_use, units};
use super::experience::{self, Advice, Case, Description, Token};
use super::search::{Job, Problem};
use super::{EVER, MOST_WISHES, Planner, Slot, hours_and_minutes};
use crate::reasoning::cases::percent;
use crate::reasoning::cases::rows::{self, Key, Row, Seconds};
use crate::reasoning::listed;

/// The most by which an overdue task is expected to run on from now.
const LONGEST_OVERRUN: Seconds = 30 * 60;
/// Of the urgent tasks' priorities only so many count, the highest. Each multiplies the tasks' worth.
const MOST_RANKS: usize = 8;

/// A task that is still to be planned.
struct Open<'a> {
    /// Without its times yet.
    slot: Slot,
    row: Row<'a>,
}

/// The order in which `start` has the tasks, where it knows them, and else as `guess` times them.
fn order_by(
    open: &[Open],
    guess: &[Option<Seconds>],
    start: impl Fn(Token) -> Option<Seconds>,
) -> Vec<usize> {
    let mut order: Vec<_> = (0..open.len()).collect();
    order.sort_by_cached_key(|&at| start(open[at].slot.token).or(guess[at]).unwrap_or(EVER));
    order
}

impl Planner {
    /// Tasks of one type for one user are the same from day to day, whatever their keys.
    fn open_tasks<'a>(&self, keys: &BTreeSet<Key>, tables: &'a [Value]) -> Vec<Open<'a>> {
        let (tasks, users) = (rows::table(tables, self.drawn.tasks), rows::table(tables, self.drawn.users));
        let kept = || self.shift.past.iter().map(|(slot, _)| slot).chain(&self.shift.plan);
        let mut taken: BTreeSet<_> = kept().map(|slot| slot.token).collect();
        let mut found: Vec<_> = keys.iter().filter_map(|&key| Some((key, rows::find(tasks, key)?))).collect();
        found.sort_by_key(|(key, row)| (-row.priority(), rows::seconds(row.get(column::EARLIEST)), *key));
        let open = found.into_iter().take(design::Shift::MOST_TASKS).map(|(key, row)| {
            let user = rows::key(row.get(column::USER));
            let kind = row.text(column::TYPE).unwrap_or_else(|| format!("task {key}"));
            let (task, identity) = (Some(key), Some(row.identity()));
            let known = self
                .shift
                .plan
                .iter()
                .find(|it| (it.task, it.identity) == (task, identity))
                .map(|it| it.token);
            let mut tokens =
                (0..).map(|nth| rows::fingerprint(&format!("{kind} {} {nth}", row.get(column::USER))));
            let what = row.text(column::DESCRIPTION).unwrap_or_else(|| format!("Task {key}"));
            // A number that is no key is a resource that nobody has.
            let needs = row.get(column::RESOURCES).items().iter().map(|it| rows::key(it).unwrap_or(Key::MIN));
            let mut resources: Vec<_> = needs.collect();
            resources.sort_unstable();
            let slot = Slot {
                task,
                identity,
                token: known.or_else(|| tokens.find(|token| taken.insert(*token))).unwrap_or_default(),
                title: user
                    .map_or(what.clone(), |user| format!("{what} for {}", rows::name(users, "user", user))),
                priority: row.priority(),
                latest: rows::seconds(row.get(column::LATEST)).unwrap_or(EVER).min(self.shift.length),
                position: user
                    .and_then(|user| rows::find(users, user))
                    .map(Row::position)
                    .unwrap_or_default(),
                resources,
                ..Slot::default()
            };
            Open { slot, row }
        });
        open.collect()
    }

    /// Of the whole shift, so that a plan for its rest finds the same cases.
    fn describe(&self, open: &[Open], resources: &Value) -> Description {
        let past = self.shift.past.iter().map(|(slot, _)| slot).filter(|slot| slot.task.is_some());
        let tokens = past.chain(open.iter().map(|it| &it.slot)).flat_map(|slot| {
            let supply = |&it: &Key| rows::fingerprint(&format!("resource {it} {}", units(resources, it)));
            slot.resources.iter().map(supply).chain([slot.token])
        });
        (tokens.collect(), self.shift.length - self.shift.joined.unwrap_or(0)).into()
    }

    /// The task that the worker is at keeps its start, and lasts until they say that it is finished.
    /// One that is overdue is expected to be so for as long again, so that others are left out while
    /// somebody else can still do them.
    fn under_way(&self, keys: &BTreeSet<Key>, now: Seconds, tasks: &Value) -> Option<Slot> {
        let slot = self.shift.plan.first().filter(|it| self.shift.holds && it.start < now)?;
        let record = rows::find(tasks, slot.task.filter(|task| keys.contains(task))?)?;
        let end = slot.end.max(now + (now - slot.due).clamp(0, LONGEST_OVERRUN));
        (slot.identity == Some(record.identity())).then(|| Slot { end, ..slot.clone() })
    }

    /// By a task's priority. An urgent task, and any that is as important, outweighs all lesser ones together.
    fn worth(&self, open: &[Open]) -> impl Fn(i64) -> i64 + use<> {
        let is_urgent = |it: &&Open| it.slot.task.is_some_and(|task| self.shift.urgent.contains(&task));
        let ranks: BTreeSet<_> = open.iter().filter(is_urgent).map(|it| it.slot.priority).collect();
        let worth = |bonuses: &BTreeMap<i64, i64>, priority| {
            priority + bonuses.range(..=priority).next_back().map_or(0, |(_, bonus)| *bonus)
        };
        let mut bonuses = BTreeMap::new();
        for &rank in ranks.iter().skip(ranks.len().saturating_sub(MOST_RANKS)) {
            let lesser = open.iter().map(|it| it.slot.priority).filter(|it| *it < rank);
            bonuses.insert(rank, lesser.map(|it| worth(&bonuses, it)).sum());
        }
        move |priority| worth(&bonuses, priority)
    }

    fn problem(
        &self,
        open: &[Open],
        last: Option<&Slot>,
        free: Seconds,
        job: impl Fn(&Open) -> Job,
    ) -> Problem {
        let walk = |from: &[f64], to: &Open| {
            let minutes = rows::distance(from, &to.slot.position).unwrap_or(0.0) / self.drawn.pace;
            (minutes * 60.0).ceil().min(EVER as f64) as Seconds
        };
        let places =
            open.iter().map(|it| &it.slot.position[..]).chain([last.map_or(&[][..], |it| &it.position)]);
        let walks = places.map(|from| open.iter().map(|to| walk(from, to)).collect()).collect();
        Problem { tasks: open.iter().map(job).collect(), walks, free, wishes: Vec::new() }
    }

    /// Today's revisions, and those of the closest case where they do not go against them.
    fn wishes(&self, cases: &[(f64, &Case)]) -> Vec<(Token, Token)> {
        let own = &self.shift.wishes;
        let is_new = |&&(first, then): &&(Token, Token)| {
            !own.contains(&(first, then)) && !own.contains(&(then, first))
        };
        let learned = cases.first().into_iter().flat_map(|(_, case)| &case.wishes).filter(is_new);
        own.iter().chain(learned).copied().take(MOST_WISHES).collect()
    }

    /// The best order to start from, and where it comes from.
    fn reuse(
        &self,
        problem: &Problem,
        open: &[Open],
        cases: &[(f64, &Case)],
        advice: &BTreeMap<Token, Advice>,
    ) -> (Vec<usize>, String) {
        let fresh =
            problem.first_guesses().into_iter().min_by_key(|order| problem.cost(order)).unwrap_or_default();
        let mut guess = vec![None; open.len()];
        problem.time(&fresh, &mut guess);
        let (plan, mut seeds) = (&self.shift.plan, Vec::new());
        if !plan.is_empty() {
            let start = |token| plan.iter().find(|it| it.token == token).map(|it| it.start);
            seeds.push((order_by(open, &guess, start), "its last plan".to_owned()));
        }
        for (similarity, case) in cases {
            let start = |token| case.done.iter().find(|it| it.0 == token).map(|it| it.1);
            seeds.push((
                order_by(open, &guess, start),
                format!("a shift that was {} alike", percent(*similarity)),
            ));
        }
        if cases.len() > 1 {
            let start = |token| advice.get(&token)?.start.get();
            seeds.push((order_by(open, &guess, start), "the like shifts combined".to_owned()));
        }
        seeds.push((fresh, "a first guess".to_owned()));
        seeds.into_iter().min_by_key(|(order, _)| problem.cost(order)).unwrap_or_default()
    }

    /// Gives its reason, unless the plan is as it was.
    pub(super) fn plan(
        &mut self,
        tasks: &Value,
        bookings: &Value,
        now: Seconds,
        tables: &[Value],
    ) -> Option<String> {
        let mut keys: BTreeSet<_> = tasks.items().iter().filter_map(rows::key).collect();
        let over = self.shift.past.iter().filter_map(|(slot, _)| slot.identity.and(slot.task));
        over.for_each(|task| _ = keys.remove(&task));
        let insisted = std::mem::take(&mut self.shift.insisted);
        self.shift.urgent = &(&self.shift.urgent | &insisted) & &keys;
        let (resources, mut open) =
            (rows::table(tables, self.drawn.resources), self.open_tasks(&keys, tables));
        let description = self.describe(&open, resources);
        let cases = description.retrieve(&self.book, &self.drawn.memory);
        let advice = experience::advice(&cases);

        let under_way = self.under_way(&keys, now, rows::table(tables, self.drawn.tasks));
        open.retain(|it| under_way.as_ref().is_none_or(|slot| slot.task != it.slot.task));
        let before = || self.shift.past.iter().map(|(slot, _)| slot).chain(&under_way);
        let free = before().map(|slot| slot.end).fold(now, Seconds::max);
        let (others, worth) = (others_use(bookings, self.shift.began, 0), self.worth(&open));
        let mut problem = self.problem(&open, before().last(), free, |Open { slot, row }| {
            let learned = advice.get(&slot.token).and_then(|it| it.takes.get());
            let takes =
                |[least, most]: [Seconds; 2]| learned.unwrap_or((least + most) / 2).clamp(least, most);
            let is_insisted = slot.task.is_some_and(|task| insisted.contains(&task));
            let firm = is_insisted.then(|| others_use(bookings, self.shift.began, slot.priority));
            Job {
                priority: slot.priority,
                worth: worth(slot.priority),
                takes: row.times().map_or(EVER, takes),
                earliest: rows::seconds(row.get(column::EARLIEST)).unwrap_or(0),
                latest: slot.latest,
                blocked: blocked(&slot.resources, resources, firm.as_ref().unwrap_or(&others)),
            }
        });
        let (wishes, at) = (self.wishes(&cases), |token| open.iter().position(|it| it.slot.token == token));
        problem.wishes = wishes.iter().filter_map(|&(first, then)| at(first).zip(at(then))).collect();

        let (seed, source) = self.reuse(&problem, &open, &cases, &advice);
        let mut chance = Rng::with_seed(self.shift.number << 16 | self.shift.past.len() as u64);
        let (order, mut starts) =
            (problem.improve(seed, self.drawn.effort, &mut chance), vec![None; open.len()]);
        let cost = problem.time(&order, &mut starts);
        let timed = order.iter().filter_map(|&at| {
            let (start, takes, Open { slot, row }) = (starts[at]?, problem.tasks[at].takes, &open[at]);
            let due = slot.latest.min(start + row.times().map_or(takes, |[_, most]| most));
            Some(Slot { start, end: start + takes, takes, due, ..slot.clone() })
        });
        let plan: Vec<_> = under_way.into_iter().chain(timed).collect();
        plan.iter().filter_map(|slot| slot.task).for_each(|task| _ = keys.remove(&task));
        let title = |key| open.iter().find(|it| it.slot.task == Some(key)).map(|it| it.slot.title.clone());
        let left: Vec<_> =
            keys.iter().map(|&key| (key, title(key).unwrap_or_else(|| format!("Task {key}")))).collect();

        let end = hours_and_minutes(plan.last().map_or(free, |slot| slot.end));
        let (count, known) = (counted(plan.len(), "task"), counted(cases.len(), "like shift"));
        let mut why = format!("plans {count}, to end at +{end}. It knows {known}, and started from {source}");
        if !left.is_empty() {
            why += &format!(". No time or resource is left for {}", listed(left.iter().map(|it| &it.1), ""));
        }
        if cost.wishes_broken > 0 {
            why += &format!(
                ". It found no way to follow {} and lose no task",
                counted(cost.wishes_broken, "revision")
            );
        }
        let shift = &mut self.shift;
        let is_new = (&plan, &left) != (&shift.plan, &shift.left);
        (shift.plan, shift.left, shift.wishes, shift.problem, shift.holds) =
            (plan, left, wishes, Some(description), true);
        is_new.then_some(why)
    }
}
