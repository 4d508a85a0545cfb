//! Deliberation: dynamic programming over the facts' values and the energy used.
//!
//! Ways are extended cheapest first, and one is kept only if it uses less energy than every cheaper
//! way to the same situation. The first way to a situation is then the cheapest within the budget.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use netwright_model::expr::Expr;
use netwright_model::program::reasoner::{Move, Planner, field};
use netwright_model::value::Value;

use super::{Record, listed, short};

/// Costs and energies are open data, so only this bounds the trade-offs between them.
const MOST_WAYS: usize = 100_000;

/// A position among all the combinations of the facts' values, the first fact changing fastest.
type Situation = usize;

#[derive(Clone, Copy)]
struct Step {
    made: usize,
    to: Situation,
    cost: f64,
    energy: f64,
}

/// With the whole way's cost and energy.
struct Way {
    last: Step,
    before: Option<usize>,
    length: u32,
}

struct Search<'a> {
    planner: &'a Planner,
    arguments: &'a [Value],
    ways: Vec<Way>,
    /// The cheapest way to each situation that was reached, cheapest first.
    cheapest: Vec<usize>,
}

impl Search<'_> {
    fn eval(&self, expr: &Expr<usize>, facts: &[Value]) -> Value {
        let argument = |slot: usize| self.arguments.get(slot.checked_sub(self.planner.facts.len())?);
        expr.eval(&|&slot| facts.get(slot).or_else(|| argument(slot)).cloned().unwrap_or_default())
    }

    fn holds(&self, condition: &Expr<usize>, facts: &[Value]) -> bool {
        self.eval(condition, facts) == Value::Bool(true)
    }

    fn facts(&self, mut situation: Situation) -> Vec<Value> {
        let values = self.planner.facts.iter().map(|fact| {
            let value = fact.values[situation % fact.values.len()].clone();
            situation /= fact.values.len();
            value
        });
        values.collect()
    }

    /// Or the first fact that has no such value.
    fn situation(&self, values: &[Value]) -> Result<Situation, &str> {
        self.planner.facts.iter().zip(values).rev().try_fold(0, |situation, (fact, value)| {
            let at = fact.values.iter().position(|other| other == value).ok_or(fact.name.as_str())?;
            Ok(situation * fact.values.len() + at)
        })
    }

    fn step(&self, made: usize, it: &Move, facts: &[Value]) -> Option<Step> {
        self.holds(&it.needs, facts).then_some(())?;
        let mut after = facts.to_vec();
        for (fact, value) in &it.does {
            *after.get_mut(*fact)? = self.eval(value, &after).rounded();
        }
        let amount = |expr| self.eval(expr, facts).as_number().filter(|amount| *amount >= 0.0);
        Some(Step {
            made,
            to: self.situation(&after).ok()?,
            cost: amount(&it.cost)?,
            energy: amount(&it.energy)?,
        })
    }

    /// False if it stopped at [`MOST_WAYS`].
    fn explore(&mut self, start: Situation, situations: usize, budget: f64) -> bool {
        // 0.1 and 0.2 fit a budget of 0.3.
        let most = budget * (1.0 + 1e-9);
        let mut known: Vec<Option<(f64, Vec<Step>)>> = vec![None; situations];
        let is_beaten = |known: &Option<(f64, _)>, energy| {
            known.as_ref().is_some_and(|(least, _)| *least <= energy || budget.is_infinite())
        };
        self.ways.push(Way {
            last: Step { made: 0, to: start, cost: 0.0, energy: 0.0 },
            before: None,
            length: 0,
        });
        // Numbers that are not negative are in the order of their bits.
        let (mut waiting, mut is_whole) = (BinaryHeap::from([Reverse((0, 0, 0, 0))]), true);
        while let Some(Reverse((.., at))) = waiting.pop() {
            let Way { last: Step { to, cost, energy, .. }, length, .. } = self.ways[at];
            if is_beaten(&known[to], energy) {
                continue;
            }
            let steps = known[to].take().map(|(_, steps)| steps).unwrap_or_else(|| {
                self.cheapest.push(at);
                let facts = self.facts(to);
                self.planner
                    .moves
                    .iter()
                    .enumerate()
                    .filter_map(|(made, it)| self.step(made, it, &facts))
                    .collect()
            });
            for step in steps.iter().filter(|step| step.to != to) {
                let last = Step { cost: cost + step.cost, energy: energy + step.energy, ..*step };
                if last.energy > most || is_beaten(&known[last.to], last.energy) {
                    continue;
                }
                is_whole &= self.ways.len() < MOST_WAYS;
                if is_whole {
                    waiting.push(Reverse((
                        last.cost.to_bits(),
                        last.energy.to_bits(),
                        length + 1,
                        self.ways.len(),
                    )));
                    self.ways.push(Way { last, before: Some(at), length: length + 1 });
                }
            }
            known[to] = Some((energy, steps));
        }
        is_whole
    }

    fn moves(&self, way: usize) -> Vec<Value> {
        let ways = std::iter::successors(Some(&self.ways[way]), |way| Some(&self.ways[way.before?]));
        let made =
            ways.filter(|way| way.before.is_some()).map(|way| self.planner.moves[way.last.made].name.clone());
        let mut moves: Vec<_> = made.collect();
        moves.reverse();
        moves
    }
}

fn follow(record: &mut Record, moves: &[Value]) {
    record.set(field::NEXT, moves.first().cloned().unwrap_or_else(|| Value::symbol(Planner::NONE)));
    record.set(field::MOVES, Value::List(moves.into()));
}

pub fn advance(record: &mut Record) -> Option<String> {
    let moves = record.get(field::MOVES).clone();
    follow(record, moves.items().get(1..).unwrap_or_default());
    None
}

pub fn deliberate(planner: &Planner, record: &mut Record, arguments: &[Value]) -> Option<String> {
    let mut search = Search { planner, arguments, ways: Vec::new(), cheapest: Vec::new() };
    let now: Vec<_> = planner.facts.iter().map(|fact| search.eval(&fact.now, &[]).rounded()).collect();
    let budget = planner.budget.as_ref().map(|it| search.eval(it, &[]).as_number().unwrap_or(0.0).max(0.0));
    let start = search.situation(&now).map_err(str::to_owned);
    let situations = planner.situations()?;
    let is_whole =
        start.as_ref().is_ok_and(|&it| search.explore(it, situations, budget.unwrap_or(f64::INFINITY)));

    let ends = search.cheapest.iter().map(|&way| (way, search.facts(search.ways[way].last.to)));
    let (mut ends, mut kept, mut dropped) = (ends.collect::<Vec<_>>(), Vec::new(), Vec::new());
    for aim in planner.aims.iter().filter(|aim| search.holds(&aim.wanted, &[])) {
        let reaches = |(_, facts): &(_, Vec<_>)| search.holds(&aim.condition, facts);
        if ends.iter().any(reaches) {
            ends.retain(reaches);
            kept.push(aim.name.clone());
        } else {
            dropped.push(aim.name.clone());
        }
    }
    let best = ends.first().map(|&(way, _)| way);
    let moves = best.map(|way| search.moves(way)).unwrap_or_default();
    let (cost, energy) =
        best.map_or((0.0, 0.0), |way| (search.ways[way].last.cost, search.ways[way].last.energy));
    follow(record, &moves);
    record.set(field::AIMS, Value::List(kept[..].into()));
    record.set(field::DROPPED, Value::List(dropped[..].into()));
    record.set(field::COST, Value::number(cost));
    record.set(field::ENERGY, Value::number(energy));

    if let Err(fact) = start {
        return Some(format!("has no plan, since {fact} is missing or out of its range"));
    }
    let mut why = match &moves[..] {
        [] => format!("needs no move for {}", listed(&kept, "any aim")),
        _ => format!(
            "{} is the cheapest way to {} (cost {}, energy {}{})",
            listed(&moves, ""),
            listed(&kept, ""),
            short(cost),
            short(energy),
            budget.map(|budget| format!(" of {}", short(budget))).unwrap_or_default()
        ),
    };
    if !dropped.is_empty() {
        why += &format!("; gives up {}, as out of reach", listed(&dropped, ""));
    }
    if !is_whole {
        why += &format!("; it looked at only the first {MOST_WAYS} ways, so a better one may exist");
    }
    Some(why)
}
