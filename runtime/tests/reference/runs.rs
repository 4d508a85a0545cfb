//! Runs the engine on random real data. Each run must be a path of the net, and must do to the data,
//! the timers, the questions and the commands what the interpreter does.

use std::collections::BTreeMap;
use std::sync::Arc;

use netwright_model::device::{Amount, DeviceKind, DeviceState};
use netwright_model::id::{RoleId, with_ids};

use netwright_model::program::{Program, Source};
use netwright_model::tag::TagId;
use netwright_runtime::engine::{CommandId, Effect, Engine, Event, Learned, SiteData};

use crate::coverage::Tally;
use crate::designs::Dice;
use crate::designs::tree::{INPUTS, Tree};
use crate::interpreter::value::Val;
use crate::interpreter::world::{Fact, Real, World};
use crate::interpreter::{Cause, Input, Interpreter};
use crate::journal::Journal;
use crate::shadow::{GivenUp, Shadow};
use crate::view;

const EVENTS: usize = 40;

enum Stop {
    /// At a fault that the design has, or where the interpreter cannot follow.
    Early(&'static str),
    Wrong(String),
}

impl From<GivenUp> for Stop {
    fn from(_: GivenUp) -> Self {
        Self::Early("run given up")
    }
}

struct Run<'a> {
    tree: &'a Tree,
    program: &'a Arc<Program>,
    dice: &'a Dice,
    shadow: Shadow<'a>,
    engine: Engine,
    site: Site,
    now: u64,
    journal: Journal,
    /// What each actuator was last told.
    told: BTreeMap<RoleId, DeviceState>,
    /// The commands and questions that have been open.
    commands: Vec<CommandId>,
    questions: Vec<u64>,
    story: Vec<String>,
}

struct Site {
    staff: Vec<u8>,
    is_day: bool,
}

impl Site {
    fn random(dice: &Dice) -> Self {
        Self { staff: (1..=3).filter(|_| dice.chance(50)).collect(), is_day: dice.chance(50) }
    }

    fn data(&self, tree: &Tree) -> SiteData {
        let staff = self.staff.iter().map(|&byte| TagId::from_bytes(&[byte])).collect();
        SiteData {
            tables: Vec::new(),
            lists: vec![staff],
            schedules: tree.has_schedule.then_some(self.is_day).into_iter().collect(),
            unix_millis: 0,
        }
    }

    fn staff(&self) -> Vec<Val> {
        self.staff.iter().copied().map(Val::Tag).collect()
    }
}

pub fn run(tree: &Tree, program: &Arc<Program>, seed: u64, tally: &mut Tally) -> Result<(), String> {
    let (dice, interpreter) = (Dice(fastrand::Rng::with_seed(seed).into()), Interpreter::new(tree));
    let site = Site::random(&dice);
    let real = Real { staff: site.staff(), ..Real::default() };
    let Ok(shadow) = Shadow::start(&interpreter, real, site.is_day) else { return Ok(()) };
    let mut engine = Engine::unstarted(program.clone(), site.data(tree), &Learned::new(), 0).unwrap();
    let is_shuffled = dice.chance(40);
    if is_shuffled {
        engine.shuffle(seed);
    }
    engine.begin();
    let (now, told, commands, questions, story) = Default::default();
    let journal = Journal::new(program.net.initial_marking(), is_shuffled);
    let mut run = Run {
        tree,
        program,
        dice: &dice,
        shadow,
        engine,
        site,
        now,
        journal,
        told,
        commands,
        questions,
        story,
    };
    let end = run.check().and_then(|()| (0..EVENTS).try_for_each(|_| run.happen()));
    tally.add("runs", 1);
    tally.add("events", run.story.len());
    tally.count_design(interpreter.seen.borrow().constructs.iter().copied());
    match end {
        Ok(()) => tally.add("whole run", 1),
        Err(Stop::Early(why)) => tally.add(why, 1),
        Err(Stop::Wrong(what)) => return Err(format!("{what}\nafter {:?}", run.story)),
    }
    Ok(())
}

impl Run<'_> {
    fn happen(&mut self) -> Result<(), Stop> {
        let dice = self.dice;
        let (is_restart, then) = (dice.chance(8), self.now);
        self.now += if dice.chance(50) { dice.pick(&[0, 400, 1000, 1000, 2000, 3000, 30_000]) } else { 0 };
        self.shadow.set_clock(self.now);
        if is_restart {
            self.site.is_day = dice.chance(50);
            self.story.push(format!("{}: restart, day is {}", self.now, self.site.is_day));
            self.shadow.restart(self.site.is_day, then, self.now)?;
            self.journal = Journal::new(self.engine.marking().clone(), false);
            let saved = serde_json::to_string(&self.engine.snapshot()).unwrap();
            let (site, snapshot) = (self.site.data(self.tree), serde_json::from_str(&saved).unwrap());
            self.engine = Engine::resume(self.program.clone(), site, snapshot, self.now).unwrap();
            self.told.clear();
            return self.check();
        }
        self.story.push(format!("{}: timers", self.now));
        self.shadow.fire_timers()?;
        self.engine.advance(self.now);
        self.check()?;
        // An `after 0s` that has just been started would fire before the event, and might outdate it.
        if self.engine.next_deadline() == Some(self.now) && dice.chance(50) {
            return Ok(());
        }
        let is_racing = self.engine.next_deadline() == Some(self.now);
        self.shadow.fire_timers()?;
        if dice.chance(8) {
            self.site.staff = Site::random(dice).staff;
            self.story.push(format!("staff is {:?}", self.site.staff));
            let staff = self.site.staff();
            self.shadow.change(|world| world.real.as_mut().unwrap().staff.clone_from(&staff));
            self.shadow.take(&Cause::SiteChanged)?;
            self.engine.set_lists(self.site.data(self.tree).lists, self.now).unwrap();
        } else {
            let mut events = self.events();
            events.retain(|(event, _)| {
                !is_racing || !matches!(event, Event::Ended { .. } | Event::Answered { .. })
            });
            let (event, cause) = dice.pick(&events);
            self.story.push(format!("{event:?}"));
            cause.iter().try_for_each(|cause| self.shadow.take(cause))?;
            self.engine.handle(event, self.now);
        }
        self.check()
    }

    /// Each with what it means to the interpreter. The end of an old command or question means nothing.
    fn events(&mut self) -> Vec<(Event, Option<Cause>)> {
        let (dice, instances) = (self.dice, self.tree.instances());
        let mut events: Vec<_> =
            (0..INPUTS).map(|at| (Event::Operator(at.into()), Some(Cause::Operator(at)))).collect();
        if self.tree.has_schedule {
            let is_on = dice.chance(50);
            events.push((Event::Schedules(vec![is_on]), Some(Cause::Schedule(is_on))));
        }
        let (is_done, byte) = (dice.chance(50), dice.pick(&[1, 2, 3]));
        let (mut old_commands, mut old_questions) = (self.commands.clone(), self.questions.clone());
        for (id, role) in with_ids::<RoleId, _>(&self.program.roles) {
            let input = |input| Some(Cause::Input(instances[role.instance.index()], input));
            let devices = self.tree.agents[instances[role.instance.index()].agent].devices();
            let device = devices.into_iter().find(|name| role.name.starts_with(name)).unwrap();
            events.extend(dice.any(role.kind.reports().iter().copied()).map(|state| {
                let meaning = if role.kind == DeviceKind::Contact { Input::Contact } else { Input::Reported };
                (Event::Reported(id, state), input(meaning(state.word())))
            }));
            let momentary = role.kind.events().iter().copied().filter(|event| event.word() != "left");
            events.extend(dice.any(momentary).map(|event| match event.has_tag() {
                true => {
                    (Event::TagShown(id, TagId::from_bytes(&[byte])), input(Input::Arrived(Val::Tag(byte))))
                }
                false => (Event::Pressed(id, event), input(Input::Pressed(event.word()))),
            }));
            for &quantity in role.kind.readings() {
                let number = dice.pick(&[f64::NAN, -1.0, 0.0, 1.0, 1.5, 2.0, 100.0, 101.0]);
                let meaning = Input::Measured(device, Val::number(number));
                events.push((Event::Measured(id, quantity, Amount::new(number)), input(meaning)));
            }
            let is_offline = dice.chance(50);
            let offline = (Event::Offline(id, is_offline), input(Input::Offline(device, is_offline)));
            events.extend(dice.chance(40).then_some(offline));
            if let Some(command) = self.engine.pending(id) {
                self.commands.push(command);
                old_commands.retain(|&old| old != command);
                events.push((Event::Ended { command, done: is_done }, input(Input::Ended(is_done))));
            }
        }
        for asked in self.engine.questions() {
            let question = &self.program.questions[asked.question.index()];
            let who = instances[question.instance.index()];
            let answer = dice.below(question.answers.len());
            let word = ["yes", "no", "admit", "refuse", "wait"]
                .into_iter()
                .find(|it| *it == question.answers[answer]);
            self.questions.push(asked.number);
            old_questions.retain(|&old| old != asked.number);
            let cause = Cause::Input(who, Input::Answer(word.unwrap()));
            events.push((Event::Answered { number: asked.number, answer }, Some(cause)));
        }
        events.extend(old_commands.pop().map(|command| (Event::Ended { command, done: is_done }, None)));
        events.extend(old_questions.pop().map(|number| (Event::Answered { number, answer: 0 }, None)));
        events
    }

    fn check(&mut self) -> Result<(), Stop> {
        self.journal.replay(&mut self.engine).map_err(Stop::Wrong)?;
        if let Some(reason) = self.engine.fault() {
            let is_meant = self.shadow.may_fault && self.program.fault(self.engine.marking()).is_some();
            return Err(if is_meant {
                Stop::Early("run faulted")
            } else {
                Stop::Wrong(format!("a fault: {reason}"))
            });
        }
        let mut log = Vec::new();
        for effect in self.engine.take_effects() {
            match effect {
                Effect::Command { role, state, .. } | Effect::Restore { role, state } => {
                    _ = self.told.insert(role, state)
                }
                Effect::Log { text, .. } | Effect::Fault(text) => log.push(text),
            }
        }
        if !self.engine.is_settled() {
            return Err(Stop::Wrong("work is left".to_owned()));
        }
        let shown = self.engine_view(&log);
        let (worlds, others): (Vec<World>, Vec<World>) =
            self.shadow.worlds.drain().partition(|world| world_view(self.tree, world) == shown);
        if worlds.is_empty() {
            let meant: Vec<String> =
                others.iter().take(4).map(|world| world_view(self.tree, world)).collect();
            return Err(Stop::Wrong(format!(
                "the engine is at\n{shown}\nand the interpreter at\n{}",
                meant.join("\n")
            )));
        }
        (self.shadow.worlds, self.shadow.may_fault) = (worlds.into_iter().collect(), false);
        self.shadow.change(|world| world.real.as_mut().unwrap().log.clear());
        Ok(())
    }

    fn engine_view(&self, log: &[String]) -> String {
        let Self { engine, program, .. } = self;
        let sources = program.agents.iter().flat_map(|agent| &agent.beliefs).map(|belief| &belief.source);
        let open: Vec<String> = sources
            .filter(|it| matches!(it, Source::Open(_)))
            .map(|it| engine.read(it).to_string())
            .collect();
        let roles = with_ids::<RoleId, _>(&program.roles).filter(|(id, _)| engine.pending(*id).is_some());
        let pending: Vec<usize> = roles.map(|(_, role)| role.instance.index()).collect();
        let mut questions = Vec::new();
        for asked in engine.questions() {
            let question = &program.questions[asked.question.index()];
            questions.push((question.instance.index(), question.answers.join(" "), asked.text.clone()));
        }
        let orders = with_ids::<RoleId, _>(&program.roles).filter_map(|(id, _)| {
            Some((engine.commanded(id)?.to_string(), self.told.get(&id).map(DeviceState::to_string)))
        });
        let rest = (orders.collect::<Vec<_>>(), open, pending, questions, engine.next_deadline(), log);
        format!("{}{rest:?}", view::of_marking(program, engine.marking()))
    }
}

fn world_view(tree: &Tree, world: &World) -> String {
    let (mut open, mut pending, mut questions, mut orders) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, (who, mind)) in world.minds.iter().enumerate() {
        let beliefs = mind.beliefs.iter().zip(&tree.agents[who.agent].beliefs);
        open.extend(beliefs.filter(|(_, belief)| belief.ty.is_open()).map(|(value, _)| value.text(tree)));
        let commanded =
            mind.level.as_ref().map_or(mind.commanded.to_owned(), |level| format!("at {}", level.text(tree)));
        let told = if mind.facts.contains(&Fact::Void) { "unknown".to_owned() } else { commanded.clone() };
        orders.extend(tree.agents[who.agent].lock.map(|_| (commanded, Some(told))));
        pending.extend(mind.facts.contains(&Fact::Pending).then_some(at));
        questions
            .extend(mind.question.iter().map(|(answers, shown)| (at, answers.join(" "), shown.text(tree))));
    }
    let deadline = world.minds.values().flat_map(|mind| mind.timers.values()).min();
    let rest = (orders, open, pending, questions, deadline, &world.real.as_ref().unwrap().log);
    format!("{}{rest:?}", view::of_world(tree, world))
}
