//! The first half of a random design: everything but its labels. Each design uses only a few
//! constructs, so that it stays small and they meet often.

use super::Dice;
use super::tree::*;

/// A kind of message that one agent is to send to another, and the kind that answers it.
#[derive(Clone, Copy)]
pub struct Wire {
    pub from: usize,
    pub to: usize,
    pub message: usize,
    pub answer: Option<usize>,
}

pub fn outline(dice: &Dice) -> (Tree, Vec<Wire>) {
    let crowds: [&[usize]; 8] = [&[1, 1], &[1, 1], &[1, 1], &[1, 1], &[2], &[2, 1], &[1, 2], &[1, 1, 1]];
    let shape = if dice.chance(45) { &[1] } else { dice.pick(&crowds) };
    let crowd: usize = shape.iter().sum();
    let mut tree = Tree { has_schedule: dice.chance(12), ..Tree::default() };
    if dice.chance(28) {
        tree.capacities = (0..dice.pick(&[1, 1, 2])).map(|_| dice.pick(&[1, 1, 2])).collect();
    }
    tree.agents = (0..shape.len()).map(|at| agent(dice, shape, at)).collect();
    let count = if crowd == 1 { usize::from(dice.chance(15)) } else { dice.pick(&[0, 1, 1, 1, 1, 2, 2, 2]) };
    let mut wires: Vec<Wire> = Vec::new();
    for _ in 0..count {
        let from = dice.below(shape.len());
        let to = dice.any((0..shape.len()).filter(|&to| to != from || shape[to] > 1)).unwrap_or(from);
        let wire = match wires.first().copied().filter(|_| dice.chance(65)) {
            Some(first) if from != first.from => Wire { from, ..first },
            Some(first) => Wire { message: message(dice, &mut tree, from, 30), answer: None, ..first },
            None if dice.chance(60) => {
                let answer = Some(message(dice, &mut tree, to, 10));
                Wire { from, to, message: message(dice, &mut tree, from, 90), answer }
            }
            None => Wire { from, to, message: message(dice, &mut tree, from, 10), answer: None },
        };
        wires.push(wire);
    }
    for wire in &wires {
        for (from, to) in [(wire.from, wire.to)].into_iter().chain(wire.answer.map(|_| (wire.to, wire.from)))
        {
            if !tree.links.iter().any(|link| (link.from, link.to) == (from, to)) {
                let when_full = dice.pick(&[WhenFull::Forbid, WhenFull::Drop, WhenFull::Replace]);
                tree.links.push(Link { from, to, slots: dice.pick(&[1, 1, 2, 2, 3]), when_full });
            }
        }
    }
    (tree, wires)
}

fn message(dice: &Dice, tree: &mut Tree, from: usize, request_chance: usize) -> usize {
    let types =
        [Type::Bool, Type::Int(0), Type::Peer(from), Type::Number, Type::Number, Type::Number, Type::Tag];
    let fields = (0..dice.pick(&[0, 1, 1, 2])).map(|_| dice.pick(&types)).collect();
    tree.messages.push(Message { is_request: dice.chance(request_chance), fields });
    tree.messages.len() - 1
}

fn agent(dice: &Dice, shape: &[usize], at: usize) -> Agent {
    let crowd: usize = shape.iter().sum();
    let has_goals = dice.chance(if crowd == 1 { 70 } else { 20 / crowd / shape[at] });
    let rare = |percent: usize| dice.chance(percent / crowd / shape[at] / if has_goals { 2 } else { 1 });
    let mut agent = Agent {
        instances: shape[at],
        has_reader: dice.chance(30),
        has_contact: rare(12),
        has_button: dice.chance(15),
        has_gauge: rare(25),
        lock: rare(40).then(|| dice.pick(&["locked", "unlocked", "off", "on"])),
        ..Agent::default()
    };
    agent.heeds_reports = agent.lock.is_some() && rare(40);
    agent.heeds_offline = dice.any(agent.devices()).filter(|_| rare(25));
    let tracked = [Type::Bool, Type::Bool, Type::Int(0), Type::Int(0), Type::Int(1), Type::Mode];
    let mut types = vec![dice.pick(&tracked)];
    types.extend(rare(40).then(|| dice.pick(&tracked)));
    types.extend((crowd > 1 && dice.chance(20)).then(|| Type::Peer(dice.below(shape.len()))));
    if dice.chance(50) {
        types.push(Type::Number);
        types.extend([Type::Tag, Type::List, Type::Table, Type::Record].iter().filter(|_| dice.chance(30)));
    }
    for ty in types {
        let initial = match ty {
            Type::Bool => Some(Expr::Bool(true)),
            Type::Int(_) | Type::Number => Some(Expr::Int(1)),
            Type::Mode => Some(Expr::Word("mid")),
            _ => None,
        };
        let shared = crowd > 1 && dice.chance(25);
        agent.beliefs.push(Belief { ty, initial: initial.filter(|_| dice.chance(45)), shared });
    }

    for machine in 0..1 + usize::from(rare(45)) {
        let size = if has_goals || crowd > 2 { dice.pick(&[1, 1, 2]) } else { dice.pick(&[1, 2, 2, 3]) };
        let initial = states(dice, &mut agent, Region::Machine(machine), None, size);
        agent.machines.push(initial);
    }
    if has_goals {
        goals(dice, &mut agent, if crowd == 1 { dice.pick(&[1, 2, 2, 2, 2, 3, 3]) } else { 1 });
    }
    agent
}

fn goals(dice: &Dice, agent: &mut Agent, count: usize) {
    for at in 0..count {
        let kind = dice.pick(&[GoalKind::Perform, GoalKind::Perform, GoalKind::Achieve, GoalKind::Maintain]);
        agent.goals.push(Goal {
            kind,
            condition: None,
            drop: None,
            initial: dice.chance(if kind == GoalKind::Maintain || at == 0 { 70 } else { 25 }),
            priority: dice.pick(&[0, 0, 1]),
            cost: dice.pick(&[0, 0, 1]),
            inhibits: (0..count).filter(|&other| other != at && dice.chance(25)).collect(),
            settle: (kind != GoalKind::Perform && dice.chance(50)).then_some(1),
            retry: (kind == GoalKind::Maintain && dice.chance(70)).then_some(PAUSE),
        });
    }
    let mut served: Vec<usize> = (0..count).chain((0..count).filter(|_| dice.chance(40))).collect();
    dice.0.borrow_mut().shuffle(&mut served);
    for (plan, goal) in served.into_iter().enumerate() {
        let region = Region::Plan(plan);
        let initial = states(dice, agent, region, None, dice.pick(&[0, 1, 1, 1, 1, 1, 1, 2]));
        let ends: [&[StateKind]; 4] = [
            &[StateKind::Final],
            &[StateKind::Failed, StateKind::Final],
            &[StateKind::Failed],
            &[StateKind::Final, StateKind::Failed],
        ];
        for &kind in if goal > 0 && dice.chance(30) { &[StateKind::Failed] } else { dice.pick(&ends) } {
            agent.states.push(state(region, None, kind));
        }
        agent.plans.push(Plan { goal, context: None, initial });
    }
}

/// Adds sibling states, and gives the position of the first.
fn states(dice: &Dice, agent: &mut Agent, region: Region, parent: Option<usize>, count: usize) -> usize {
    let first = agent.states.len();
    for _ in 0..count {
        let kind = if dice.chance(15) { StateKind::Idle } else { StateKind::Ordinary };
        agent.states.push(state(region, parent, kind));
    }
    for at in first..first + count {
        if agent.outwards(at).len() < 3 && agent.states.len() < 12 && dice.chance(18) {
            agent.states[at].initial = Some(states(dice, agent, region, Some(at), dice.pick(&[1, 2, 2])));
        } else if at > first && dice.chance(4) {
            agent.states[at].kind = StateKind::Final;
        }
    }
    first
}

pub fn state(region: Region, parent: Option<usize>, kind: StateKind) -> State {
    let (entry, exit, defer, ignore) = Default::default();
    State { region, parent, initial: None, kind, entry, exit, defer, ignore, ignores_late: false }
}
