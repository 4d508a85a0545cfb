use fastrand::Rng;
use netwright_model::design::{Aim, Fact, Move, Planner, Reasoner};

use super::{belief, number, send};
use crate::run::start;
use crate::sketch::sketch;

const TOP: i32 = 2;

/// Needs one fact not to have some value, and then adds to one or two facts.
struct Action {
    unless: (usize, i32),
    adds: Vec<(usize, i32)>,
    cost: f64,
    /// With so much more for each unit of the first fact.
    energy: (f64, f64),
}

struct Problem {
    start: Vec<i32>,
    actions: Vec<Action>,
    /// Whether it is wanted, and a fact's value.
    aims: Vec<(bool, usize, i32)>,
    budget: Option<f64>,
}

/// The facts after some moves, with their cost and energy.
type End = (Vec<i32>, f64, f64);

impl Problem {
    fn random(chance: &mut Rng) -> Self {
        let facts = chance.usize(1..=2);
        let action = |chance: &mut Rng| Action {
            unless: (chance.usize(..facts), chance.i32(0..=TOP + 2)),
            adds: (0..chance.usize(1..=2))
                .map(|_| (chance.usize(..facts), [-1, 1, 1, 2][chance.usize(..4)]))
                .collect(),
            cost: f64::from(chance.u8(0..12)) / 2.0,
            energy: (f64::from(chance.u8(0..12)) / 4.0, f64::from(chance.u8(0..2))),
        };
        Self {
            start: (0..facts).map(|_| chance.i32(0..TOP)).collect(),
            actions: (0..chance.usize(2..=7)).map(|_| action(chance)).collect(),
            aims: (0..3).map(|_| (chance.f64() < 0.8, chance.usize(..facts), chance.i32(0..=TOP))).collect(),
            budget: Some(f64::from(chance.u8(0..24)) / 4.0).filter(|_| chance.f64() < 0.85),
        }
    }

    fn drawn(&self) -> Reasoner {
        let fact = |(at, now): (usize, &i32)| Fact {
            name: format!("f{at}"),
            values: format!("0..{TOP}"),
            now: now.to_string(),
        };
        let action = |(at, it): (usize, &Action)| Move {
            name: format!("m{at}"),
            needs: format!("f{} != {}", it.unless.0, it.unless.1),
            does: it.adds.iter().map(|(fact, by)| format!("f{fact} = f{fact} + {by};")).collect(),
            cost: it.cost.to_string(),
            energy: format!("{} + {} * f0", it.energy.0, it.energy.1),
        };
        let aim = |(at, (wanted, fact, value)): (usize, &(bool, usize, i32))| Aim {
            name: format!("a{at}"),
            wanted: wanted.to_string(),
            condition: format!("f{fact} == {value}"),
        };
        Reasoner::Planner(Planner {
            facts: self.start.iter().enumerate().map(fact).collect(),
            moves: self.actions.iter().enumerate().map(action).collect(),
            aims: self.aims.iter().enumerate().map(aim).collect(),
            budget: self.budget.map(|_| "allowed".to_owned()).unwrap_or_default(),
        })
    }

    fn after(&self, (facts, cost, energy): &End, action: &Action) -> Option<End> {
        let (mut next, energy) =
            (facts.clone(), energy + action.energy.0 + action.energy.1 * f64::from(facts[0]));
        action.adds.iter().for_each(|&(fact, by)| next[fact] += by);
        let is_allowed =
            facts[action.unless.0] != action.unless.1 && self.budget.is_none_or(|most| energy <= most);
        (is_allowed && next.iter().all(|it| (0..=TOP).contains(it))).then_some((
            next,
            cost + action.cost,
            energy,
        ))
    }

    /// Of every sequence that visits nothing twice.
    fn ends(&self, path: &mut Vec<End>, all: &mut Vec<End>) {
        let last = path.last().unwrap().clone();
        for next in self.actions.iter().filter_map(|action| self.after(&last, action)) {
            if path.iter().all(|(facts, ..)| *facts != next.0) {
                path.push(next);
                self.ends(path, all);
                path.pop();
            }
        }
        all.push(last);
    }

    /// The aims that are kept, and the least cost of them.
    fn best(&self) -> (Vec<String>, f64) {
        let mut all = Vec::new();
        self.ends(&mut vec![(self.start.clone(), 0.0, 0.0)], &mut all);
        let merit = |(facts, cost, _): &End| (self.met(facts), -cost);
        let (met, cost) = all.iter().map(merit).max_by(|one, other| one.partial_cmp(other).unwrap()).unwrap();
        ((0..met.len()).filter(|&at| met[at]).map(|at| format!("a{at}")).collect(), -cost)
    }

    fn met(&self, facts: &[i32]) -> Vec<bool> {
        self.aims.iter().map(|&(wanted, fact, value)| wanted && facts[fact] == value).collect()
    }
}

#[test]
fn plans_are_as_good_as_the_best_of_all_sequences() {
    let (mut long, mut held_back) = (0, 0);
    for seed in 0..1500 {
        let problem = Problem::random(&mut Rng::with_seed(seed));
        let allowed = problem.budget.unwrap_or(0.0);
        let mut design = sketch(&format!(
            "agent A\nbelief plan\nbelief allowed: number = {allowed}\nentry S: plan.deliberate"
        ));
        design.agents[0].beliefs[0].reasoner = Some(problem.drawn());
        let (plan, (aims, cost)) = (belief(&start(&design)), problem.best());
        let words = |field| plan.get(field).items().iter().map(ToString::to_string).collect::<Vec<_>>();
        assert_eq!((words("aims"), number(plan.get("cost"))), (aims.clone(), cost), "seed {seed}");

        let follow = |end, name: &String| {
            problem.after(&end, &problem.actions[name[1..].parse::<usize>().unwrap()]).unwrap()
        };
        let (facts, spent, energy) = words("moves").iter().fold((problem.start.clone(), 0.0, 0.0), follow);
        assert_eq!((spent, energy), (cost, number(plan.get("energy"))), "seed {seed}");
        assert_eq!(problem.met(&facts).iter().filter(|met| **met).count(), aims.len(), "seed {seed}");
        long += usize::from(words("moves").len() > 1);
        let free = Problem { budget: None, ..problem }.best();
        held_back += usize::from(free.0 == aims && free.1 < cost);
    }
    assert!(
        long > 100 && held_back > 20,
        "{long} plans of several moves, {held_back} made dearer by the budget"
    );
}

#[test]
fn a_plan_is_explained_and_walked_through_and_missing_data_spends_nothing() {
    let mut engine = start(&sketch(
        r#"input think
        input fill
        input step
        agent A
            reasoner plan: Planner(facts: [(name: "warmth", values: "0..3", now: "found")], moves: [(name: "heat", does: "warmth = warmth + 1", energy: "2")], aims: [(name: "hot", condition: "warmth == 3"), (name: "warm", condition: "warmth >= 2")], budget: "stored")
            belief stored: number
            belief found: number
            S: operator.think / plan.deliberate; found = 0
            S: operator.fill / stored = 5
            S: operator.step / log plan.next; plan.advance"#,
    ));
    assert_eq!(
        send(&mut engine, "think"),
        ["plan: has no plan, since warmth is missing or out of its range"]
    );
    assert_eq!(
        send(&mut engine, "think"),
        ["plan: needs no move for any aim; gives up hot and warm, as out of reach"]
    );
    send(&mut engine, "fill");
    assert_eq!(
        send(&mut engine, "think"),
        [
            "plan: heat and heat is the cheapest way to warm (cost 2, energy 4 of 5); gives up hot, as out of reach"
        ]
    );
    assert_eq!([(); 4].map(|()| send(&mut engine, "step").concat()), ["heat", "heat", "none", "none"]);
}

#[test]
fn endless_trade_offs_end_at_the_limit_with_a_plan_that_fits() {
    // Each stage has a cheap way and a frugal way, and no two mixtures are alike.
    let engine = start(&sketch(
        r#"agent A
            reasoner plan: Planner(facts: [(name: "at", values: "0..900", now: "0")], moves: [(name: "cheap", does: "at = at + 1", cost: "0", energy: "1 + 1 / (at + 1)"), (name: "frugal", does: "at = at + 1", cost: "1 + 1 / (at + 1)")], aims: [(name: "far", condition: "at == 900"), (name: "near", condition: "at == 3")], budget: "400")
            entry S: plan.deliberate"#,
    ));
    let plan = belief(&engine);
    assert!(plan.get("why").to_string().contains("only the first 100000 ways"), "{}", plan.get("why"));
    assert_eq!(plan.get("moves").to_string(), "[cheap, cheap, cheap]");
}
