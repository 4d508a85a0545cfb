//! Improves an order by trial, on the same net with fewer tokens. What suits few tokens mostly suits
//! many, and costs next to nothing to find out.

use fastrand::Rng;
use netwright_model::net::{Net, Tokens};

use super::order::Order;
use super::saturate::{ANYWHERE, Diagrams};
use crate::race::{MILLISECOND, Meter, Step};

const FEWEST_TOKENS: Tokens = 2;
/// Tokens are added whenever a trial takes less than this.
const WORK_FOR_A_TRIAL: u64 = MILLISECOND / 3;
const WORK_IN_ALL: u64 = 2500 * MILLISECOND;
/// For each level: how many changes in a row may fail to help.
const PATIENCE: usize = 15;

fn most_tokens(net: &Net) -> Tokens {
    net.places.iter().map(|place| place.initial).max().unwrap_or(0)
}

pub fn is_possible(net: &Net) -> bool {
    most_tokens(net) >= 4 * FEWEST_TOKENS
}

/// The work of saturation with at most `tokens` in a place at the start, unless it passes the budget.
fn trial(net: &Net, order: &Order, tokens: Tokens, budget: u64, meter: &Meter) -> Step<Option<u64>> {
    let (mut start, most) = (net.initial_marking(), u128::from(most_tokens(net)));
    for count in start.0.iter_mut().filter(|count| **count > tokens) {
        *count =
            (u128::from(*count) * u128::from(tokens)).div_ceil(most).max(u128::from(tokens) / 2) as Tokens;
    }
    let mut diagrams = Diagrams::new(order, meter);
    let relation =
        diagrams.relation(net.transitions.iter().map(|it| (&it.inputs[..], &it.outputs[..])), true)?;
    let (start, before) = (diagrams.only(&start)?, meter.spent());
    Ok(meter.within(budget, || diagrams.closure(relation, start, ANYWHERE))?.map(|_| meter.spent() - before))
}

fn changed(order: &Order, random: &mut Rng) -> Order {
    let (mut order, ends) = (order.clone(), [(); 2].map(|()| random.usize(..order.len())));
    let stretch = &mut order[ends[0].min(ends[1])..=ends[0].max(ends[1])];
    match random.u8(..8) {
        0..3 => stretch.rotate_left(1),
        3..6 => stretch.rotate_right(1),
        6 => stretch.rotate_left(random.usize(..stretch.len())),
        _ => stretch.reverse(),
    }
    order
}

pub fn improve(net: &Net, mut order: Order, meter: &Meter) -> Step<Order> {
    let (mut tokens, mut random) = (FEWEST_TOKENS, Rng::with_seed(0));
    meter.within(WORK_IN_ALL, || {
        while tokens < most_tokens(net) / 2 {
            let Some(mut least) = trial(net, &order, tokens, WORK_IN_ALL, meter)? else { break };
            let mut failures = 0;
            while least > WORK_FOR_A_TRIAL {
                if failures == PATIENCE * order.len() {
                    return Ok(());
                }
                let other = if failures == 0 {
                    order.iter().rev().cloned().collect()
                } else {
                    changed(&order, &mut random)
                };
                failures += 1;
                if let Some(work) = trial(net, &other, tokens, least, meter)? {
                    failures = if work < least - least / 50 { 0 } else { failures };
                    (order, least) = (other, work);
                }
            }
            tokens += 1 + tokens / 4;
        }
        Ok(())
    })?;
    Ok(order)
}
