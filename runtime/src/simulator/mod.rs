//! The node's engine in virtual time, with imaginary devices. A run is repeatable from its seed,
//! can be stepped both ways, and can be saved as a scenario.

mod day;
mod devices;
mod expect;
mod people;
mod steps;
mod world;

use std::sync::Arc;

pub use day::{Tally, Trial};
use expect::Record;
pub use expect::{Failure, Outcome, ScenarioError, run_scenario};
use netwright_model::design::Design;
use netwright_model::id::TransitionId;
use netwright_model::program::Program;
use netwright_model::scenario::{Lasting, Scenario, Step};
use netwright_model::site::Site;
pub use world::{Happening, StepError, World};

use crate::engine::Millis;

pub struct Simulator {
    /// The world at the start and after each move, with the step that a scenario would have for it.
    history: Vec<Moment>,
    present: Moment,
    scenario: Scenario,
    is_stepping: bool,
}

struct Moment {
    world: World,
    /// Absent at the start, and for a step of a counterexample.
    step: Option<Step>,
    happenings: Vec<Happening>,
    /// Why a scenario's step failed.
    complaint: Option<String>,
}

impl Moment {
    fn new(mut world: World, step: Option<Step>) -> Self {
        Self { happenings: world.take_happenings(), world, step, complaint: None }
    }
}

impl Simulator {
    /// Starts a run at the scenario's time and with its seed; its steps are not taken.
    pub fn new(program: Arc<Program>, site: &Site, scenario: &Scenario) -> Result<Self, StepError> {
        let mut world = World::unstarted(program, site, scenario)?;
        world.begin();
        Ok(Self::at(world, scenario))
    }

    /// Takes a scenario's steps as [`run_scenario`] does, a move for each, but goes on past those that fail.
    pub fn playing(
        design: &Design,
        program: Arc<Program>,
        site: &Site,
        scenario: &Scenario,
    ) -> Result<Self, StepError> {
        let conditions = expect::conditions(design, &program, &scenario.steps);
        let (mut world, mut record) = (World::unstarted(program, site, scenario)?, Record::keeping_all());
        world.begin();
        record.follow(&mut world);
        let mut simulator = Self::at(world, scenario);
        simulator.present.happenings = record.last.drain(..).collect();
        for (at, (step, condition)) in scenario.steps.iter().zip(conditions).enumerate() {
            let (mut world, next) = (simulator.world().clone(), scenario.steps.get(at + 1));
            let complaint = match condition {
                Ok(condition) => expect::judge(&mut world, &mut record, step, next, &condition)
                    .unwrap_or_else(|error| Some(error.to_string())),
                Err(problem) => Some(problem.sentence()),
            };
            record.follow(&mut world);
            simulator.push(world, Some(step.clone()));
            (simulator.present.happenings, simulator.present.complaint) =
                (record.last.drain(..).collect(), complaint);
        }
        Ok(simulator)
    }

    fn at(world: World, scenario: &Scenario) -> Self {
        let mut scenario = scenario.clone();
        scenario.steps.clear();
        Self { history: Vec::new(), present: Moment::new(world, None), scenario, is_stepping: false }
    }

    /// Follows a counterexample to its end, a move for each of its steps, whatever the data and the
    /// timers would have done. The run can go on from there, or from any step before.
    pub fn following(program: Arc<Program>, site: &Site, trace: &[TransitionId]) -> Result<Self, StepError> {
        trace
            .iter()
            .all(|id| id.index() < program.firings.len())
            .then_some(())
            .ok_or(StepError::NotATrace)?;
        let mut simulator = Self::at(
            World::unstarted(Arc::clone(&program), site, &Scenario::default())?,
            &Scenario::default(),
        );
        for (at, step) in program.steps(trace).into_iter().enumerate() {
            let mut world = simulator.present.world.clone();
            world.force(&trace[step.transitions])?;
            if at == 0 { simulator.present = Moment::new(world, None) } else { simulator.push(world, None) }
        }
        if trace.is_empty() {
            simulator.present.world.begin();
        }
        Ok(simulator)
    }

    fn push(&mut self, world: World, step: Option<Step>) {
        self.history.push(std::mem::replace(&mut self.present, Moment::new(world, step)));
    }

    pub fn world(&self) -> &World {
        &self.present.world
    }

    /// The world after each move, oldest first, with what happened in that move.
    pub fn moments(&self) -> impl DoubleEndedIterator<Item = (&World, &[Happening])> {
        self.history.iter().chain([&self.present]).map(|moment| (&moment.world, moment.happenings.as_slice()))
    }

    /// While stepping, an input takes only its own step, and the agents' steps that follow are taken
    /// one by one with [`Step::Take`] or [`Self::step`].
    pub fn set_stepping(&mut self, is_stepping: bool) {
        self.is_stepping = is_stepping;
    }

    /// Makes a move: an input, a wait, or one of [`World::choices`]. Nothing changes if it fails.
    pub fn apply(&mut self, step: Step) -> Result<(), StepError> {
        let mut world = self.present.world.clone();
        world.apply(&step, self.is_stepping)?;
        self.push(world, Some(step));
        Ok(())
    }

    /// Takes the first of the agents' steps, or else waits for the next thing that time brings.
    /// False if nothing will happen without an input.
    pub fn step(&mut self) -> Result<bool, StepError> {
        let world = self.world();
        let wait =
            || world.next_event().map(|at: Millis| Step::Wait(Lasting(at.saturating_sub(world.now()))));
        let step = world.choices().into_iter().next().map(|(_, cause)| Step::Take(cause)).or_else(wait);
        step.map_or(Ok(false), |step| self.apply(step).map(|()| true))
    }

    /// Undoes the last move; false at the start.
    pub fn back(&mut self) -> bool {
        self.history.pop().map(|earlier| self.present = earlier).is_some()
    }

    /// Each move's step, with the reason if it failed. `None` for a run that followed a counterexample,
    /// which inputs alone may not repeat.
    pub fn moves(&self) -> Option<Vec<(&Step, Option<&str>)>> {
        let moments = self.history.iter().chain([&self.present]).skip(1);
        let moves = moments.map(|moment| Some((moment.step.as_ref()?, moment.complaint.as_deref())));
        moves.collect::<Option<_>>().filter(|_| !self.world().was_forced())
    }

    /// Just the moves so far.
    pub fn script(&self) -> Option<Scenario> {
        let mut scenario = self.scenario.clone();
        scenario.steps = self.moves()?.into_iter().map(|(step, _)| step.clone()).collect();
        Some(scenario)
    }

    /// The same, but a run that expects nothing gets the expectation that the agents end in the states
    /// that they are in now.
    pub fn scenario(&self) -> Option<Scenario> {
        let (mut scenario, engine) = (self.script()?, self.world().engine());
        let lacks_any = engine.is_settled() && !scenario.steps.iter().any(Step::is_expectation);
        for agent in engine.program().agents.iter().filter(|_| lacks_any) {
            let states = agent
                .active_states(engine.marking())
                .map(|(_, state)| Step::Expect(format!("{}.{state}", agent.name)));
            scenario.steps.extend(states);
        }
        Some(scenario)
    }
}
