//! Chooses the levels of a diagram and their order, on which its size depends above all else.
//!
//! Places that a transition or an invariant ties together should lie close, and transitions should
//! reach up as little as they can.

use std::collections::BinaryHeap;

use fastrand::Rng;
use netwright_model::id::PlaceId;
use netwright_model::net::Net;

use crate::race::{MILLISECOND, Meter, Step};
use crate::structural::Facts;

/// Groups of places, from the bottom level up.
pub type Order = Vec<Vec<PlaceId>>;

const WORK_FOR_ORDER: u64 = 200 * MILLISECOND;
const STARTS: usize = 14;
const LARGEST_CLOSE_TIE: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// Whether places that share one token share a level.
    pub grouped: bool,
    /// If not, places that are often only read go low, and the rest stay in the net's own order.
    pub arranged: bool,
    pub upside_down: bool,
}

/// Sets of units that should lie close, each with how much that matters.
struct Ties {
    ties: Vec<(Vec<usize>, u64)>,
    of_unit: Vec<Vec<usize>>,
}

/// The hint's groups, without places that are unknown or named twice, and then all other places.
pub fn from_hint(net: &Net, hint: &[Vec<PlaceId>]) -> Order {
    let mut free = vec![true; net.places.len()];
    let singles: Order = (0..free.len()).map(|place| vec![place.into()]).collect();
    let mut is_free = |place: &PlaceId| free.get_mut(place.index()).is_some_and(std::mem::take);
    let groups = hint
        .iter()
        .chain(&singles)
        .map(|group| group.iter().copied().filter(&mut is_free).collect::<Vec<_>>());
    groups.filter(|group| !group.is_empty()).collect()
}

pub fn choose(net: &Net, facts: &Facts, style: Style, meter: &Meter) -> Step<Order> {
    let sets = match style.grouped {
        true => facts.exclusive_sets(&mut vec![true; net.places.len()], |left, all| {
            (left * 1000 / all * 1000 + left.min(999)) as i64
        }),
        false => Vec::new(),
    };
    let mut units = from_hint(net, &sets);
    units.sort();
    let mut unit_of = vec![0; net.places.len()];
    units.iter().enumerate().for_each(|(at, unit)| unit.iter().for_each(|place| unit_of[place.index()] = at));
    let touched = net
        .transitions
        .iter()
        .map(|it| it.inputs.iter().chain(&it.outputs).map(|arc| unit_of[arc.place.index()]).collect());
    let touched: Vec<Vec<usize>> = touched.collect();
    // A barrier among n parts makes n² invariants, which would drown the ties that matter.
    let mut is_covered = vec![false; net.places.len()];
    let invariants = facts.supports.iter().filter(|support| {
        support.iter().filter(|place| !std::mem::replace(&mut is_covered[place.index()], true)).count() > 0
    });
    let invariants = invariants.map(|it| (it.iter().map(|place| unit_of[place.index()]).collect(), 1));
    let ties = Ties::new(units.len(), touched.iter().map(|it| (it.clone(), 1)).chain(invariants));
    let mut best =
        if style.arranged { ties.arrange(meter)? } else { most_read_first(net, &unit_of, units.len()) };
    let position = positions(&best);
    let reach = |units: &Vec<usize>| {
        let (low, high) = extent(units.iter().map(|&unit| position[unit]));
        if units.is_empty() { 0 } else { (low + high + 1) as i64 - best.len() as i64 }
    };
    if (touched.iter().map(reach).sum::<i64>() > 0) != style.upside_down {
        best.reverse();
    }
    Ok(best.into_iter().map(|unit| std::mem::take(&mut units[unit])).collect())
}

fn most_read_first(net: &Net, unit_of: &[usize], units: usize) -> Vec<usize> {
    let mut reads = vec![0; units];
    for transition in &net.transitions {
        let read = transition.inputs.iter().filter(|arc| transition.outputs.binary_search(arc).is_ok());
        read.for_each(|arc| reads[unit_of[arc.place.index()]] += 1);
    }
    let mut order: Vec<_> = (0..units).collect();
    order.sort_by_key(|&unit| std::cmp::Reverse(reads[unit]));
    order
}

fn positions(order: &[usize]) -> Vec<usize> {
    let mut position = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &unit)| position[unit] = at);
    position
}

fn extent(positions: impl Iterator<Item = usize>) -> (usize, usize) {
    positions.fold((usize::MAX, 0), |(low, high), at| (low.min(at), high.max(at)))
}

impl Ties {
    fn new(units: usize, all: impl Iterator<Item = (Vec<usize>, u64)>) -> Self {
        let mut merged = std::collections::BTreeMap::new();
        for (mut tie, weight) in all {
            tie.sort_unstable();
            tie.dedup();
            if tie.len() > 1 && weight > 0 {
                merged.entry(tie).and_modify(|most: &mut u64| *most = weight.max(*most)).or_insert(weight);
            }
        }
        let mut ties = Self { ties: merged.into_iter().collect(), of_unit: vec![Vec::new(); units] };
        ties.ties
            .iter()
            .enumerate()
            .for_each(|(at, (tie, _))| tie.iter().for_each(|&unit| ties.of_unit[unit].push(at)));
        ties
    }

    fn size(&self) -> usize {
        self.of_unit.iter().map(|ties| 1 + ties.len()).sum()
    }

    fn cost(&self, order: &[usize]) -> u64 {
        let position = positions(order);
        let spans =
            self.ties.iter().map(|(tie, weight)| (extent(tie.iter().map(|&unit| position[unit])), weight));
        spans.map(|((low, high), weight)| (high - low) as u64 * weight).sum()
    }

    /// The best of several starts: the order given, and walks outward from one unit.
    fn arrange(&self, meter: &Meter) -> Step<Vec<usize>> {
        let given: Vec<usize> = (0..self.of_unit.len()).collect();
        let (mut best, mut random) = ((self.cost(&given), given.clone()), Rng::with_seed(0));
        meter.within(WORK_FOR_ORDER, || {
            for start in 0..STARTS.min(given.len()) {
                let first = random.usize(..given.len());
                let mut order = match start {
                    1 => given.clone(),
                    _ if start % 4 == 0 => self.by_closeness(first, meter)?,
                    _ => self.pull_together(self.outward(first, start % 2 == 0), meter)?,
                };
                let mut cost = self.cost(&order);
                loop {
                    if cost < best.0 {
                        best = (cost, order.clone());
                    }
                    self.sift(&mut order, meter)?;
                    let before = std::mem::replace(&mut cost, self.cost(&order));
                    if cost >= before - before / 200 {
                        break;
                    }
                }
            }
            Ok(())
        })?;
        Ok(best.1)
    }

    /// Next comes the unit that is most closely tied to those before it. A large tie, such as that
    /// of a broadcast, says little about who belongs beside whom.
    fn by_closeness(&self, first: usize, meter: &Meter) -> Step<Vec<usize>> {
        let (mut order, mut closeness) = (Vec::new(), vec![Some(0); self.of_unit.len()]);
        let mut queue: BinaryHeap<_> =
            (0..closeness.len()).map(|unit| (usize::from(unit == first), 0, unit)).collect();
        while let Some((.., unit)) = queue.pop() {
            if closeness[unit].take().is_none() {
                continue;
            }
            order.push(unit);
            let ties = self.of_unit[unit].iter().map(|&tie| &self.ties[tie].0);
            for tie in ties.filter(|tie| tie.len() <= LARGEST_CLOSE_TIE) {
                meter.spend(40 * tie.len())?;
                for &other in tie {
                    if let Some(closeness) = &mut closeness[other] {
                        *closeness += (LARGEST_CLOSE_TIE / tie.len()).pow(2);
                        queue.push((*closeness, order.len(), other));
                    }
                }
            }
        }
        Ok(order)
    }

    /// Breadth first or depth first.
    fn outward(&self, first: usize, is_deep: bool) -> Vec<usize> {
        let (mut order, mut is_placed, mut is_used) =
            (Vec::new(), vec![false; self.of_unit.len()], vec![false; self.ties.len()]);
        for root in [first].into_iter().chain(0..self.of_unit.len()) {
            let mut queue = std::collections::VecDeque::from([root]);
            while let Some(unit) = if is_deep { queue.pop_back() } else { queue.pop_front() } {
                if !std::mem::replace(&mut is_placed[unit], true) {
                    order.push(unit);
                    let fresh =
                        self.of_unit[unit].iter().filter(|&&tie| !std::mem::replace(&mut is_used[tie], true));
                    queue.extend(fresh.flat_map(|&tie| &self.ties[tie].0));
                }
            }
        }
        order
    }

    /// Moves every unit, again and again, to the middle of its ties.
    fn pull_together(&self, mut order: Vec<usize>, meter: &Meter) -> Step<Vec<usize>> {
        for _ in 0..40 {
            meter.spend(4 * self.size() + 30 * order.len())?;
            let position = positions(&order);
            let middle = |(tie, _): &(Vec<usize>, u64)| {
                tie.iter().map(|&unit| position[unit] as f64).sum::<f64>() / tie.len() as f64
            };
            let middles: Vec<f64> = self.ties.iter().map(middle).collect();
            let pull = |(unit, ties): (usize, &Vec<usize>)| {
                let pulls = ties
                    .iter()
                    .map(|&tie| (middles[tie], self.ties[tie].1 as f64 / self.ties[tie].0.len() as f64));
                let (sum, weight) = pulls.fold((position[unit] as f64 * 0.01, 0.01), |all, (at, weight)| {
                    (all.0 + at * weight, all.1 + weight)
                });
                sum / weight
            };
            let pulls: Vec<f64> = self.of_unit.iter().enumerate().map(pull).collect();
            order.sort_by(|&one, &other| pulls[one].total_cmp(&pulls[other]));
        }
        Ok(order)
    }

    /// Takes each unit out in turn, and puts it back where it costs least.
    fn sift(&self, order: &mut Vec<usize>, meter: &Meter) -> Step {
        let mut position = positions(order);
        // How the weight of the ties that cross a gap changes from the gap before; gap 0 lies below all.
        let mut steps = vec![0_i64; order.len() + 1];
        let cross = |steps: &mut [i64], (low, high): (usize, usize), weight: i64| {
            steps[low + 1] += weight;
            steps[high + 1] -= weight;
        };
        let reach =
            |tie: usize, position: &[usize]| extent(self.ties[tie].0.iter().map(|&unit| position[unit]));
        (0..self.ties.len())
            .for_each(|tie| cross(&mut steps, reach(tie, &position), self.ties[tie].1 as i64));
        for (unit, ties) in self.of_unit.iter().enumerate() {
            meter
                .spend(5 * order.len() + ties.iter().map(|&tie| 6 * self.ties[tie].0.len()).sum::<usize>())?;
            let from = position[unit];
            ties.iter().for_each(|&tie| cross(&mut steps, reach(tie, &position), -(self.ties[tie].1 as i64)));
            steps.remove(from + 1);
            order.remove(from);
            order[from..].iter().for_each(|&other| position[other] -= 1);
            // The unit's own ties shorten as it nears them, and lengthen once it has passed them.
            let (mut bends, mut slope) = (vec![0_i64; steps.len() + 1], 0);
            for (tie, weight) in ties.iter().map(|&tie| &self.ties[tie]) {
                let (low, high) =
                    extent(tie.iter().filter(|&&other| other != unit).map(|&other| position[other]));
                slope -= *weight as i64;
                bends[low] += *weight as i64;
                bends[high + 1] += *weight as i64;
            }
            let (mut crossing, mut own, mut best) = (0, 0, (i64::MAX, 0, 0));
            for gap in 0..steps.len() {
                crossing += steps[gap];
                best = best.min((crossing + own, gap.abs_diff(from), gap));
                slope += bends[gap];
                own += slope;
            }
            let to = best.2;
            order[to..].iter().for_each(|&other| position[other] += 1);
            order.insert(to, unit);
            position[unit] = to;
            steps.insert(to + 1, 0);
            ties.iter().for_each(|&tie| cross(&mut steps, reach(tie, &position), self.ties[tie].1 as i64));
        }
        Ok(())
    }
}
