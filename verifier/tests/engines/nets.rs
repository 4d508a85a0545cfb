//! Seeded random nets, and formulas about them.

use fastrand::Rng;
use netwright_model::formula::{Ctl, Debt, Fairness, Formula, Predicate, Way};
use netwright_model::id::TransitionId;
use netwright_model::net::{Arc, Net, Place, Tokens, Transition};

type Arcs<'a> = &'a [(usize, Tokens)];

pub fn net(initial: &[Tokens], transitions: &[(Arcs, Arcs)]) -> Net {
    let arcs = |arcs: Arcs| arcs.iter().map(|&(place, weight)| Arc { place: place.into(), weight }).collect();
    let transition = |(inputs, outputs): &(Arcs, Arcs)| Transition {
        inputs: arcs(inputs),
        outputs: arcs(outputs),
        ..Transition::default()
    };
    Net {
        name: String::new(),
        places: initial.iter().map(|&initial| Place { initial, ..Place::default() }).collect(),
        transitions: transitions.iter().map(transition).collect(),
    }
}

pub fn random_net(random: &mut Rng) -> Net {
    if random.bool() { any_arcs(random) } else { machines(random) }
}

/// Tokens that move about in a few machines, which sometimes move together. Such nets have
/// invariants, places to pool, and steps that are independent.
pub fn machines(random: &mut Rng) -> Net {
    let (count, size) = (random.usize(1..4), random.usize(2..5));
    let initial: Vec<_> = (0..count * size)
        .map(|at| if at % size == 0 { random.u64(2..6) / 2 } else { (random.u8(..12) == 0).into() })
        .collect();
    let mut sides: Vec<(Vec<_>, Vec<_>)> = Vec::new();
    for at in 0..count * size + random.usize(..4) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for machine in 0..count {
            let is_own = machine == at / size % count;
            if is_own || random.u8(..5) == 0 {
                let from = if is_own { at % size } else { random.usize(..size) };
                let to = if random.u8(..3) == 0 { random.usize(..size) } else { (from + 1) % size };
                inputs.push((machine * size + from, 1));
                outputs.extend((random.u8(..25) > 0).then_some((machine * size + to, 1)));
            }
        }
        sides.push((inputs, outputs));
    }
    random.shuffle(&mut sides);
    net(&initial, &sides.iter().map(|(inputs, outputs)| (&inputs[..], &outputs[..])).collect::<Vec<_>>())
}

/// With weights, self-loops, and transitions that lack inputs or outputs.
fn any_arcs(random: &mut Rng) -> Net {
    // Some nets span several words, and some count in huge units.
    let (places, gap) = (random.usize(..6), [1, 1, 23][random.usize(..3)]);
    let unit = [1, 1, 1, 1 << 40][random.usize(..4)];
    let initial: Vec<_> = (0..places * gap).map(|_| random.u64(..4) / random.u64(1..3) * unit).collect();
    let mut arcs = || {
        (0..places)
            .map(|at| (at * gap, [0, 0, 0, 0, 0, 0, 1, 1, 2][random.usize(..9)] * unit))
            .filter(|&(_, weight)| weight > 0)
            .collect()
    };
    let sides: Vec<(Vec<_>, Vec<_>)> = (0..places + 1).map(|_| (arcs(), arcs())).collect();
    let sides = sides.iter().filter(|(inputs, outputs)| inputs.len() >= outputs.len() || random.u8(..8) == 0);
    net(&initial, &sides.map(|(inputs, outputs)| (&inputs[..], &outputs[..])).collect::<Vec<_>>())
}

fn random_predicate(random: &mut Rng, net: &Net) -> Predicate {
    let arcs: Vec<_> = net.transitions.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs)).collect();
    match (random.u8(..9), random.choice(arcs)) {
        (_, None) => Predicate::TRUE,
        (0, _) => random_predicate(random, net).negated(),
        (1, _) => random_predicate(random, net).and(random_predicate(random, net).negated()),
        (2, Some(arc)) => {
            let other = random.usize(..net.places.len()).into();
            Predicate::SumAtLeast(
                vec![(arc.place, random.i32(-2..3)), (other, random.i32(-1..2))],
                random.i64(-1..4),
            )
        }
        (3, _) => Predicate::Any(vec![random_predicate(random, net), random_predicate(random, net)]),
        (_, Some(arc)) => Predicate::AtLeast(arc.place, arc.weight),
    }
}

fn random_ctl(random: &mut Rng, net: &Net, depth: u32) -> Ctl {
    if depth == 0 {
        return Ctl::Now(random_predicate(random, net));
    }
    let [one, other] = [depth - 1, random.u32(..depth)].map(|depth| random_ctl(random, net, depth));
    match random.u8(..6) {
        0 => Ctl::Not(one.into()),
        1 => Ctl::All(vec![one, other]),
        2 => Ctl::Any(vec![one, other]),
        3 => Ctl::SomeNext(one.into()),
        4 => Ctl::SomeUntil([one, other].into()),
        _ => Ctl::EveryUntil([other, one].into()),
    }
}

/// A claim that only a loop can refute, with many small demands on that loop.
pub fn random_leads_to(random: &mut Rng, net: &Net) -> Formula {
    let group = |random: &mut Rng| {
        (0..random.usize(1..3)).map(|_| random.usize(..net.transitions.len()).into()).collect()
    };
    let debt = |random: &mut Rng| Debt { owed: random_predicate(random, net), paid_by: group(random) };
    let debts = (0..random.usize(..4)).map(|_| debt(random)).collect();
    let turns = (0..random.usize(..5)).map(|_| group(random)).collect();
    let to = random_predicate(random, net).and(random_predicate(random, net));
    Formula::LeadsTo(
        vec![Way { from: Predicate::TRUE, to }],
        Fairness { may_rest: Predicate::FALSE, debts, turns },
    )
}

/// One of each kind. The first `LOCAL` can be decided a marking at a time.
pub fn random_formulas(random: &mut Rng, net: &Net) -> Vec<Formula> {
    let mut group = || (0..net.transitions.len()).filter(|_| random.u8(..3) == 0).map(Into::into).collect();
    let [banned, first, second, paid_by, turn, other_turn]: [Vec<TransitionId>; 6] =
        [(); 6].map(|()| group());
    let summed = (0..net.places.len().min(3)).map(|_| random.usize(..net.places.len()).into()).collect();
    let ctl = random_ctl(random, net, 3);
    // Ways that are always open come first, so that the real ones fall in a second batch.
    let mut ways = vec![Way { from: Predicate::TRUE, to: Predicate::TRUE }; random.usize(..8) / 7 * 63];
    let mut predicate = || random_predicate(random, net);
    ways.extend([(); 2].map(|()| Way { from: predicate(), to: predicate() }));
    let fairness = Fairness {
        may_rest: predicate().and(predicate().negated()),
        debts: vec![Debt { owed: predicate(), paid_by }],
        turns: vec![turn, other_turn],
    };
    vec![
        Formula::Never(predicate().and(predicate().negated())),
        Formula::Possible(vec![predicate(), predicate()]),
        Formula::NeverFires(banned),
        Formula::Fires(vec![first, second]),
        Formula::Safe,
        Formula::Bounded,
        Formula::Bound(summed),
        Formula::DeadlockFree,
        Formula::AlwaysPossible(ways),
        Formula::NoLoopWithin(predicate()),
        Formula::LeadsTo(vec![Way { from: predicate(), to: predicate() }], fairness),
        Formula::Live,
        Formula::Reversible,
        Formula::Ctl(ctl),
    ]
}

pub const LOCAL: usize = 8;
