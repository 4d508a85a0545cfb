//! The second half of a random design: one agent's transitions, actions and conditions.

use super::expressions::Scope;
use super::outline::{Wire, state};
use super::tree::*;
use super::{Dice, Levels};

const ANSWERS: [&[&str]; 2] = [&["yes", "no"], &["admit", "refuse", "wait"]];

struct Filler<'a> {
    dice: &'a Dice,
    scope: Scope<'a>,
    wires: &'a [Wire],
    levels: Levels,
    me: Agent,
}

pub fn fill(dice: &Dice, tree: &Tree, wires: &[Wire], agent: usize, levels: Levels) -> Agent {
    let scope = Scope { dice, tree, agent, fields: &[], senders: &[], is_guard: false, is_watched: false };
    let mut filler = Filler { dice, scope, wires, levels, me: tree.agents[agent].clone() };
    filler.skeleton();
    filler.messages();
    filler.goals();
    filler.commands_and_questions();
    filler.thresholds();
    filler.resources();
    filler.decorate();
    dice.0.borrow_mut().shuffle(&mut filler.me.arrows);
    filler.me
}

impl Filler<'_> {
    /// A state that transitions may leave.
    fn source(&self, fits: impl Fn(&State) -> bool) -> Option<usize> {
        let states = &self.me.states;
        self.dice.any((0..states.len()).filter(|&at| !states[at].kind.is_end() && fits(&states[at])))
    }

    fn any_source(&self) -> usize {
        self.source(|_| true).unwrap()
    }

    fn target(&self, from: usize) -> usize {
        let states = &self.me.states;
        self.dice.any((0..states.len()).filter(|&at| states[at].region == states[from].region)).unwrap()
    }

    fn add_beside(&mut self, sibling: usize) -> usize {
        let State { region, parent, .. } = self.me.states[sibling];
        self.me.states.push(state(region, parent, StateKind::Ordinary));
        self.me.states.len() - 1
    }

    fn outside_trigger(&self) -> Trigger {
        match self.dice.below(10) {
            0..=3 if self.me.has_reader => Trigger::Arrived,
            2..=6 if self.me.has_button => {
                Trigger::Pressed(self.dice.any(PRESSES).filter(|_| self.dice.chance(60)))
            }
            0..=5 => Trigger::Operator(self.dice.below(INPUTS)),
            _ => Trigger::After(self.dice.pick(&[0, 1, 1, PAUSE])),
        }
    }

    /// A condition whose open part, if it has one, is a level.
    fn level_condition(&mut self) -> Expr {
        let (dice, scope) = (self.dice, Scope { is_guard: true, is_watched: true, ..self.scope });
        if self.levels == Levels::Any {
            return scope.condition(40);
        }
        let threshold = dice.any(self.me.gauges()).map(|device| scope.compared(Expr::Reading(device)));
        let other = || scope.open_condition().filter(|_| dice.chance(35));
        let atom = threshold.filter(|_| dice.chance(70)).or_else(other);
        let Some(level) = atom.and_then(|atom| self.new_level(atom)) else { return scope.condition(0) };
        if dice.chance(30) { scope.condition(0).binary(dice.pick(&["and", "or"]), level) } else { level }
    }

    fn new_level(&mut self, atom: Expr) -> Option<Expr> {
        let is_alike = |level: &Expr| *level == atom || *level == Expr::Not(atom.clone().into());
        (!self.me.levels.iter().any(is_alike)).then(|| {
            self.me.levels.push(self.scope.maybe_negated(atom));
            Expr::Level(self.me.levels.len() - 1)
        })
    }

    /// A way there and a way back, as a thermostat has. Whether both can be open shows as a busy loop.
    fn thresholds(&mut self) {
        let Some(device) = self.dice.any(self.me.gauges()).filter(|_| self.dice.chance(60)) else { return };
        let here = self.any_source();
        let there = self.add_beside(here);
        for (from, to) in [(here, there), (there, here)] {
            let guard = self.new_level(self.scope.compared(Expr::Reading(device)));
            let trigger = if guard.is_some() { Trigger::When } else { self.outside_trigger() };
            self.me.arrows.push(Arrow { from, to: Some(to), trigger, guard, actions: Vec::new() });
        }
    }

    /// Adds a transition with a random guard and actions, and gives its position.
    fn arrow(&mut self, from: usize, to: Option<usize>, trigger: Trigger, guard_chance: usize) -> usize {
        let (dice, tree, agent) = (self.dice, self.scope.tree, self.scope.agent);
        let (kind, only) = match trigger {
            Trigger::Message(kind, only) => (Some(kind), only),
            Trigger::Late(kind) => (kind, None),
            _ => (None, None),
        };
        let fields: &[Type] = match kind {
            Some(kind) => &tree.messages[kind].fields,
            None if trigger == Trigger::Arrived => &[Type::Tag],
            None => &[],
        };
        let asking: Vec<&Wire> =
            self.wires.iter().filter(|wire| wire.to == agent && Some(wire.message) == kind).collect();
        let answering =
            self.wires.iter().filter(|wire| wire.from == agent && kind.is_some() && wire.answer == kind);
        let mut senders: Vec<usize> =
            asking.iter().map(|wire| wire.from).chain(answering.map(|it| it.to)).collect();
        senders.retain(|&sender| only.is_none_or(|only| only == sender));
        let is_guarded = dice.chance(guard_chance);
        let is_level = trigger == Trigger::When || is_guarded && matches!(trigger, Trigger::Acquire(_));
        let level = is_level.then(|| self.level_condition());
        let scope = Scope { fields, senders: &senders, ..self.scope };
        let guard = level.or_else(|| is_guarded.then(|| Scope { is_guard: true, ..scope }.condition(40)));
        let mut actions: Vec<Action> = (0..dice.pick(&[0, 0, 1, 1, 2])).map(|_| scope.assignment()).collect();
        actions.extend((0..fields.len()).filter(|_| dice.chance(80)).map(|at| Action::Log(Expr::Field(at))));
        if let Some(answer) = asking.first().and_then(|wire| wire.answer).filter(|_| dice.chance(75)) {
            let send = if dice.chance(90) { Action::Reply } else { Action::Send };
            actions.push(send(scope.post(answer), Expr::Sender));
        }
        self.me.arrows.push(Arrow { from, to, trigger, guard, actions });
        self.me.arrows.len() - 1
    }

    fn random_arrow(&mut self, from: usize, trigger: Trigger) -> usize {
        let to = self.dice.chance(60).then(|| self.target(from));
        self.arrow(from, to, trigger, 30)
    }

    /// A ring through each group of siblings, so that most states can be reached and left.
    fn skeleton(&mut self) {
        let (dice, states) = (self.dice, self.me.states.clone());
        let is_driven = self.wires.iter().any(|wire| wire.to == self.scope.agent);
        for (at, state) in states.iter().enumerate().filter(|(_, state)| !state.kind.is_end()) {
            let is_sibling =
                |&other: &usize| (states[other].region, states[other].parent) == (state.region, state.parent);
            let next = (at + 1..states.len()).chain(0..=at).find(is_sibling).unwrap();
            if dice.chance(if next != at {
                93
            } else if is_driven {
                40
            } else {
                80
            }) {
                let trigger =
                    if next > at && dice.chance(18) { Trigger::When } else { self.outside_trigger() };
                self.arrow(at, Some(next), trigger, 15);
            }
        }
        for _ in 0..dice.below(3) {
            let rival =
                dice.any(self.me.arrows.iter().map(|it| (it.from, it.trigger))).filter(|_| dice.chance(50));
            let (from, trigger) = rival.unwrap_or((self.any_source(), self.outside_trigger()));
            let from = if dice.chance(50) { from } else { self.any_source() };
            let to = self.target(from);
            if (trigger == Trigger::When || dice.chance(15)) && (to > from || dice.chance(25)) {
                self.arrow(from, Some(to), Trigger::When, 0);
            } else if trigger != Trigger::When {
                self.random_arrow(from, trigger);
            }
        }
    }

    /// Puts an action on a transition or a state, and gives a state in which its step may end.
    fn place(&mut self, action: Action, fits: impl Fn(Region) -> bool) -> usize {
        let (dice, me) = (self.dice, &mut self.me);
        let arrow = dice.any((0..me.arrows.len()).filter(|&at| fits(me.states[me.arrows[at].from].region)));
        let state = dice.any((0..me.states.len()).filter(|&at| fits(me.states[at].region))).unwrap();
        let (actions, end) = match arrow.filter(|_| dice.chance(65)) {
            Some(at) => {
                let arrow = &mut me.arrows[at];
                (&mut arrow.actions, arrow.to.unwrap_or(arrow.from))
            }
            None if dice.chance(75) || me.states[state].kind.is_end() => (&mut me.states[state].entry, state),
            None => (&mut me.states[state].exit, state),
        };
        actions.insert(dice.below(actions.len() + 1), action);
        end
    }

    /// Adds transitions for some of the triggers, mostly at a state where their cause was issued.
    fn await_at(&mut self, state: usize, triggers: &[Trigger]) {
        for &trigger in triggers {
            let is_here = !self.me.states[state].kind.is_end() && self.dice.chance(80);
            let from = if is_here { self.dice.pick(&self.me.outwards(state)) } else { self.any_source() };
            if self.dice.chance(if matches!(trigger, Trigger::Goal(_, false)) { 35 } else { 70 }) {
                self.random_arrow(from, trigger);
            }
        }
    }

    fn receiver(&self, agent: usize) -> Expr {
        if agent == self.scope.agent && self.dice.chance(40) {
            return Expr::This;
        }
        let peer = self.scope.named(|ty| ty == Type::Peer(agent)).filter(|it| matches!(it, Expr::Belief(_)));
        peer.filter(|_| self.dice.chance(60)).unwrap_or(self.scope.instance(agent))
    }

    fn messages(&mut self) {
        let (dice, scope, agent) = (self.dice, self.scope, self.scope.agent);
        for wire in self.wires.iter().filter(|wire| wire.to == agent) {
            for _ in 0..dice.pick(&[1, 1, 2]) {
                let has_rival =
                    self.wires.iter().any(|it| it.message == wire.message && it.from != wire.from);
                let trigger = Trigger::Message(
                    wire.message,
                    dice.chance(if has_rival { 70 } else { 20 }).then_some(wire.from),
                );
                self.random_arrow(self.any_source(), trigger);
            }
            if let Some(answer) = wire.answer.filter(|_| wire.from != agent) {
                let is_answered = self
                    .me
                    .arrows
                    .iter()
                    .flat_map(|it| &it.actions)
                    .any(|it| matches!(it, Action::Reply(..)));
                if !is_answered || dice.chance(30) {
                    self.place(Action::Reply(scope.post(answer), self.receiver(wire.from)), |_| true);
                }
            }
        }
        for wire in self.wires.iter().filter(|wire| wire.from == agent) {
            for _ in 0..dice.pick(&[1, 2, 2, 3]) {
                let post = scope.post(wire.message);
                let is_to_all = scope.tree.agents[wire.to].instances > 1 && dice.chance(60);
                let action = if is_to_all {
                    Action::Broadcast(post, wire.to)
                } else {
                    Action::Send(post, self.receiver(wire.to))
                };
                let state = self.place(action, |_| true);
                if let Some(answer) = wire.answer.filter(|_| dice.chance(70)) {
                    let late = Trigger::Late(dice.chance(60).then_some(answer));
                    self.await_at(state, &[Trigger::Message(answer, None), late]);
                }
            }
        }
        for wire in self.wires {
            if wire.to == agent {
                self.hold_back(wire.message);
            }
            if let Some(answer) = wire.answer.filter(|_| wire.from == agent) {
                self.hold_back(answer);
                self.me.states.iter_mut().for_each(|state| state.ignores_late = dice.chance(30));
            }
        }
    }

    fn hold_back(&mut self, kind: usize) {
        let (defers, ignores) = self.dice.pick(&[(0, 0), (0, 100), (50, 0), (50, 100), (30, 30)]);
        for (at, state) in self.me.states.iter_mut().enumerate() {
            let takes = |it: &Arrow| {
                it.from == at
                    && matches!(it.trigger, Trigger::Message(taken, _) | Trigger::Late(Some(taken)) if taken == kind)
            };
            if self.me.arrows.iter().any(takes) || state.defer.contains(&kind) || state.ignore.contains(&kind)
            {
                continue;
            }
            if self.dice.chance(defers) {
                state.defer.push(kind);
            } else if self.dice.chance(ignores) {
                state.ignore.push(kind);
            }
        }
    }

    fn goals(&mut self) {
        let dice = self.dice;
        let served: Vec<usize> = self.me.plans.iter().map(|plan| plan.goal).collect();
        for goal in 0..self.me.goals.len() {
            let Goal { kind, initial, .. } = self.me.goals[goal];
            self.me.goals[goal].condition = (kind != GoalKind::Perform).then(|| self.level_condition());
            self.me.goals[goal].drop = dice.chance(20).then(|| self.level_condition());
            for _ in 0..if initial { dice.pick(&[0, 1, 1]) } else { dice.pick(&[1, 2, 2]) } {
                // Posting only later goals rules recursion out.
                let parent = dice.any((0..served.len()).filter(|&plan| served[plan] < goal));
                let state = match parent.filter(|_| dice.chance(65)) {
                    Some(plan) if dice.chance(75) => {
                        let first = self.me.plans[plan].initial;
                        self.me.states[first].entry.push(Action::Post(goal));
                        first
                    }
                    Some(plan) => self.place(Action::Post(goal), |region| region == Region::Plan(plan)),
                    None => self.place(Action::Post(goal), |region| matches!(region, Region::Machine(_))),
                };
                let done = (kind != GoalKind::Maintain).then_some(Trigger::Goal(goal, true));
                self.await_at(
                    state,
                    &done.into_iter().chain([Trigger::Goal(goal, false)]).collect::<Vec<_>>(),
                );
            }
            if dice.chance(25) {
                self.place(Action::Drop(goal), |_| true);
            }
        }
        if !served.is_empty() {
            // Conditions come and go.
            let (from, trigger) = (self.me.machines[0], Trigger::Operator(dice.below(INPUTS)));
            self.me.arrows.push(Arrow {
                from,
                to: None,
                trigger,
                guard: None,
                actions: vec![self.scope.cycle(0)],
            });
        }
        for plan in &mut self.me.plans {
            plan.context = dice.chance(35).then(|| Scope { is_guard: true, ..self.scope }.condition(30));
        }
    }

    fn resources(&mut self) {
        let dice = self.dice;
        for resource in 0..self.scope.tree.capacities.len() {
            for _ in 0..dice.pick(&[1, 1, 2]) {
                let in_plan = self.source(|state| matches!(state.region, Region::Plan(_)));
                let from = in_plan.filter(|_| dice.chance(60)).unwrap_or(self.any_source());
                let region = self.me.states[from].region;
                if dice.chance(if matches!(region, Region::Plan(_)) { 60 } else { 15 }) {
                    self.random_arrow(from, Trigger::Acquire(resource));
                    if dice.chance(30) {
                        self.place(Action::Release(resource), |_| true);
                    }
                    continue;
                }
                // A state with no other way in gives back what entering it took.
                let holding = self.add_beside(from);
                self.me.states[holding].exit.push(Action::Release(resource));
                self.arrow(from, Some(holding), Trigger::Acquire(resource), 40);
                let back = self.source(|it| it.region == region && it.exit.is_empty()).unwrap_or(from);
                self.arrow(holding, Some(back), self.outside_trigger(), 10);
            }
        }
    }

    fn commands_and_questions(&mut self) {
        let dice = self.dice;
        if self.me.lock.is_some() {
            let mut commands: Vec<_> = self.me.orders().iter().copied().map(Action::Command).collect();
            if self.me.dims() {
                commands.truncate(dice.pick(&[1, 1, 2]));
                commands.push(Action::Dim(self.scope.value(Type::Number)));
            }
            for command in commands {
                let ends = [Trigger::Ended(true), Trigger::Ended(false)];
                if dice.chance(30) {
                    let from = self.any_source();
                    let waiting = self.add_beside(from);
                    self.me.states[waiting].entry.push(command);
                    self.arrow(from, Some(waiting), self.outside_trigger(), 10);
                    ends.into_iter().for_each(|end| _ = self.arrow(waiting, Some(from), end, 10));
                    continue;
                }
                let end = self.place(command, |_| true);
                self.await_at(end, &ends);
            }
        }
        let questions =
            if dice.chance(35 / self.scope.tree.instances().len()) { dice.pick(&[1, 2]) } else { 0 };
        for _ in 0..questions {
            let answers = dice.pick(&ANSWERS);
            let ask = Action::Ask(answers, self.scope.value(Type::Number), dice.pick(&[1, PAUSE]));
            let end = self.place(ask, |_| true);
            self.await_at(end, &[answers[0], answers[1], "timeout"].map(Trigger::Answer));
        }
    }

    fn decorate(&mut self) {
        for state in &mut self.me.states {
            state.entry.extend(self.dice.chance(20).then(|| self.scope.assignment()));
            if !state.kind.is_end() {
                state.exit.extend(self.dice.chance(20).then(|| self.scope.assignment()));
            }
        }
    }
}
