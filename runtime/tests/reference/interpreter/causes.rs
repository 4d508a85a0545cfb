//! What can begin a step, and the start of a run.

use super::value::Val;
use super::world::{Awaited, Fact, Mind, Stage, Timer, World};
use super::{Debt, Fault, Interpreter, Step};
use crate::designs::tree::*;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Work(Who, Work),
    Input(Who, Input),
    Operator(usize),
    Schedule(bool),
    SiteChanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// A step of deliberation, or a `when` transition.
    React,
    /// A sender and a kind.
    Message(Who, usize),
    Copy(Who, usize),
    Operator(usize),
    /// A resource and the transition that wants it.
    Acquire(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Timer(Timer),
    Arrived(Val),
    Pressed(&'static str),
    /// A device and its reading.
    Measured(&'static str, Val),
    /// A device, and whether it is offline.
    Offline(&'static str, bool),
    Contact(&'static str),
    Reported(&'static str),
    Ended(bool),
    /// The node restarted while a command was under way.
    Interrupted,
    Answer(&'static str),
}

impl Interpreter<'_> {
    /// The node has settled if there is none.
    pub fn work(&self, world: &World) -> Vec<Cause> {
        let of =
            |&who: &Who| self.step(world, who).work().into_iter().map(move |work| Cause::Work(who, work));
        world.minds.keys().flat_map(of).collect()
    }

    /// Whether its actuator is commanded out of its safe state.
    pub fn is_held(&self, world: &World, who: Who) -> bool {
        self.step(world, who).is_held()
    }

    pub fn inputs(&self, world: &World) -> Vec<Cause> {
        let mut causes: Vec<Cause> = (0..INPUTS).map(Cause::Operator).collect();
        causes.extend(self.tree.has_schedule.then_some(Cause::Schedule(!world.is_day)));
        causes.push(Cause::SiteChanged);
        for (&who, mind) in &world.minds {
            let agent = &self.tree.agents[who.agent];
            let mut inputs: Vec<Input> = mind.timers.keys().copied().map(Input::Timer).collect();
            inputs.extend(agent.has_reader.then_some(Input::Arrived(Val::Unknown)));
            inputs.extend(PRESSES.map(Input::Pressed).into_iter().filter(|_| agent.has_button));
            inputs.extend(agent.gauges().into_iter().map(|device| Input::Measured(device, Val::Unknown)));
            inputs.extend(agent.heeds_offline.map(|device| Input::Offline(device, !mind.is_offline)));
            if mind.contact.is_some() {
                inputs.extend(["open", "closed"].map(Input::Contact));
            }
            if mind.reported.is_some() {
                inputs.extend(agent.reports().iter().copied().map(Input::Reported));
            }
            if mind.facts.contains(&Fact::Pending) {
                inputs.extend([Input::Ended(true), Input::Ended(false), Input::Interrupted]);
            }
            inputs.extend(mind.question.iter().flat_map(|(answers, _)| *answers).map(|it| Input::Answer(it)));
            causes.extend(inputs.into_iter().map(|input| Cause::Input(who, input)));
        }
        causes
    }
}

impl Step<'_> {
    fn work(&mut self) -> Vec<Work> {
        if self.deliberation().is_some() || self.winner(None, |it| it == Trigger::When).is_some() {
            return vec![Work::React];
        }
        let mut work = Vec::new();
        for (&sender, letters) in &self.mind().inbox {
            let kind = letters[0].message;
            work.extend((!self.defers(kind)).then_some(Work::Message(sender, kind)));
        }
        work.extend(self.mind().facts.iter().filter_map(|fact| match *fact {
            Fact::Operator(input) => Some(Work::Operator(input)),
            Fact::Stale(owner, belief) => Some(Work::Copy(owner, belief)),
            _ => None,
        }));
        for (resource, &capacity) in self.tree.capacities.iter().enumerate() {
            let taken =
                self.world.minds.values().flat_map(|mind| &mind.held).filter(|unit| unit.0 == resource);
            let is_free = taken.count() < capacity as usize;
            match self.winner(None, |it| it == Trigger::Acquire(resource)) {
                Some(arrow) if is_free => work.push(Work::Acquire(resource, arrow)),
                Some(_) => self.note("blocked acquire"),
                None => {}
            }
        }
        work
    }

    pub(super) fn start(&mut self) -> Result<(), Fault> {
        let instances = self.tree.instances();
        if self.tree.has_schedule && self.world.real.is_none() {
            self.world.to_mut().is_day = self.choose(&[false, true]);
        }
        for &who in &instances {
            self.who = who;
            let mind = self.fresh_mind();
            self.world.to_mut().minds.insert(who, mind.into());
        }
        for &who in &instances {
            self.who = who;
            self.choose_levels(|_| true);
        }
        for who in instances {
            self.who = who;
            for &initial in &self.agent().machines {
                self.enter(None, initial)?;
            }
            self.bind_waits();
        }
        Ok(())
    }

    fn fresh_mind(&mut self) -> Mind {
        let (tree, agent) = (self.tree, self.agent());
        let (me, level) = (self.who, self.safe_level());
        let unread = if self.world.real.is_some() { Val::Missing } else { Val::Unknown };
        let subscriptions = self.interpreter.subscriptions[me.agent].iter().filter(|(owner, _)| *owner != me);
        let copy =
            |&(owner, at): &(Who, usize)| ((owner, at), self.initial(&tree.agents[owner.agent].beliefs[at]));
        let wanted = (0..agent.goals.len()).filter(|&goal| agent.goals[goal].initial);
        Mind {
            readings: agent.gauges().into_iter().map(|device| (device, unread.clone())).collect(),
            level,
            copies: subscriptions.map(copy).collect(),
            beliefs: agent.beliefs.iter().map(|belief| self.initial(belief)).collect(),
            levels: vec![false; agent.levels.len()],
            commanded: agent.lock.unwrap_or_default(),
            reported: agent.heeds_reports.then_some("unknown"),
            contact: agent.has_contact.then_some("unknown"),
            stages: vec![Stage::Idle; agent.goals.len()],
            facts: wanted.map(|goal| Fact::Wanted(goal, None)).collect(),
            ..Mind::default()
        }
    }

    fn safe_level(&self) -> Option<Val> {
        (self.world.real.is_some() && self.agent().lock == Some("on")).then(|| Val::number(SAFE_LEVEL))
    }

    fn is_held(&self) -> bool {
        let mind = self.mind();
        self.agent().lock.is_some_and(|safe| {
            mind.level != self.safe_level() || mind.level.is_none() && mind.commanded != safe
        })
    }

    fn initial(&mut self, belief: &Belief) -> Val {
        match (belief.ty, &belief.initial) {
            (ty, _) if ty.is_open() && self.world.real.is_none() => Val::Unknown,
            (_, Some(value)) => self.eval(value),
            (Type::Number | Type::Tag, _) => Val::Missing,
            (Type::List, _) => Val::List(Vec::new()),
            (Type::Table | Type::Record, _) => Val::Table([].into()),
            (ty, _) => ty.values(self.tree).remove(0),
        }
    }

    pub(super) fn take(&mut self, cause: &Cause) -> Result<(), Fault> {
        match *cause {
            Cause::Work(who, work) => {
                self.who = who;
                return self.do_work(work);
            }
            Cause::Input(who, ref input) => {
                self.who = who;
                return self.take_input(input);
            }
            Cause::Schedule(is_day) => {
                if self.tree.has_schedule && is_day != self.world.is_day {
                    self.note("schedule");
                }
                self.world.to_mut().is_day = is_day;
            }
            Cause::Operator(input) => {
                for who in self.tree.instances() {
                    if self.tree.agents[who.agent]
                        .arrows
                        .iter()
                        .any(|it| it.trigger == Trigger::Operator(input))
                    {
                        self.mind_of(who).facts.insert(Fact::Operator(input));
                    }
                }
            }
            Cause::SiteChanged => {
                for who in self.tree.instances() {
                    self.who = who;
                    self.choose_levels(|part| *part == Expr::Staff);
                }
            }
        }
        Ok(())
    }

    fn do_work(&mut self, work: Work) -> Result<(), Fault> {
        match work {
            Work::React => match self.deliberation() {
                Some(decision) => self.carry_out(decision),
                None => self.offer(None, |it| it == Trigger::When),
            },
            Work::Message(sender, _) => self.receive(sender),
            Work::Copy(owner, belief) => {
                self.note("shared belief");
                let value = self.world.minds[&owner].beliefs[belief].clone();
                self.mind_mut().facts.remove(&Fact::Stale(owner, belief));
                self.mind_mut().copies.insert((owner, belief), value);
                self.choose_levels(|part| *part == Expr::Copy(owner, belief));
                Ok(())
            }
            Work::Operator(input) => {
                self.mind_mut().facts.remove(&Fact::Operator(input));
                self.offer(None, |it| it == Trigger::Operator(input))
            }
            Work::Acquire(resource, arrow) => {
                let plan = self.agent().states[self.agent().arrows[arrow].from].region.plan();
                self.mind_mut().held.push((resource, plan));
                self.mind_mut().held.sort();
                self.follow(arrow)
            }
        }
    }

    fn take_input(&mut self, input: &Input) -> Result<(), Fault> {
        match *input {
            Input::Timer(timer) => {
                self.cancel(timer);
                match timer {
                    Timer::After(state, seconds) => {
                        let arrow = self.winner_in(&[state], |it| it == Trigger::After(seconds));
                        return arrow.map_or(Ok(()), |arrow| self.follow(arrow));
                    }
                    Timer::Question => return self.take_input(&Input::Answer("timeout")),
                    Timer::Settle(goal) | Timer::Retry(goal) => self.end_wait(goal),
                }
            }
            Input::Arrived(ref tag) => {
                self.fields = vec![tag.clone()];
                return self.offer(None, |it| it == Trigger::Arrived);
            }
            Input::Pressed(press) => {
                return self
                    .offer(None, |it| it == Trigger::Pressed(Some(press)) || it == Trigger::Pressed(None));
            }
            Input::Measured(device, ref value) => {
                self.mind_mut().readings.insert(device, value.clone());
                self.choose_levels(|part| *part == Expr::Reading(device));
            }
            Input::Offline(device, is_offline) if self.agent().heeds_offline == Some(device) => {
                self.mind_mut().is_offline = is_offline
            }
            Input::Offline(..) => {}
            Input::Contact(state) => {
                self.note("contact");
                self.mind_mut().contact = Some(state);
            }
            Input::Reported(state) => self.mind_mut().reported = self.mind().reported.and(Some(state)),
            Input::Ended(is_done) => {
                self.paid.push(Debt::Command(self.who));
                self.mind_mut().facts.retain(|fact| !matches!(fact, Fact::Pending | Fact::Orphan));
                return self.deliver(Awaited::Command, Trigger::Ended(is_done));
            }
            Input::Interrupted => {
                self.note("restart");
                self.mind_mut().commanded = self.agent().lock.unwrap();
                self.mind_mut().level = self.safe_level();
                return self.take_input(&Input::Ended(false));
            }
            Input::Answer(answer) => {
                self.withdraw_question();
                return self.deliver(Awaited::Answer, Trigger::Answer(answer));
            }
        }
        Ok(())
    }

    /// Offers a result to the machine or plan that still waits for it, if one does.
    fn deliver(&mut self, awaited: Awaited, trigger: Trigger) -> Result<(), Fault> {
        let Some(&key) = self.mind().waits.keys().find(|key| key.0 == awaited) else {
            self.note("result for nobody");
            return Ok(());
        };
        self.mind_mut().waits.remove(&key);
        self.offer(Some(key.1), |it| it == trigger)
    }
}
