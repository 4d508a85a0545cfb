//! Driving the engine a step at a time, as a simulator does. A node uses none of this.

use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::program::{Input, Start};

use super::Engine;
use super::tables::Shown;

impl Engine {
    /// Orders ready work by chance, from a seed, instead of by who has waited longest.
    pub fn shuffle(&mut self, seed: u64) {
        self.run.agenda.shuffle = Some(fastrand::Rng::with_seed(seed));
    }

    /// While stepping, an input takes only its own step, and leaves the work that follows to
    /// [`Self::take_step`]. Whatever is left is done before the next input.
    pub fn set_stepping(&mut self, is_stepping: bool) {
        self.run.is_stepping = is_stepping;
    }

    pub fn is_settled(&self) -> bool {
        self.run.is_settled(&self.tables)
    }

    /// Does all work that is left.
    pub fn settle(&mut self) {
        self.run.settle(&self.tables);
        self.run.release(&self.tables);
    }

    /// The first transition of each step that an agent could take now.
    pub fn enabled_steps(&self) -> Vec<TransitionId> {
        let roles = with_ids::<PlaceId, _>(&self.tables.places)
            .filter(|_| self.run.marking.is_marked(self.program().ready));
        let cues = roles
            .filter(|(place, role)| role.shows == Some(Shown::Work) && self.run.marking.is_marked(*place));
        cues.filter_map(|(_, role)| self.run.select(&self.tables, &role.next)).collect()
    }

    /// Takes one of the [`Self::enabled_steps`]; false if it is not one.
    pub fn take_step(&mut self, first: TransitionId) -> bool {
        let is_enabled = self.enabled_steps().contains(&first);
        if is_enabled {
            self.run.step(&self.tables, first);
            self.settle_if_idle();
        }
        is_enabled
    }

    /// Ends the contests that are all that is left, which is no step of any agent.
    pub(super) fn settle_if_idle(&mut self) {
        if self.run.is_stepping && self.enabled_steps().is_empty() {
            self.settle();
            self.carry_mail();
        }
    }

    /// Fires the next transition of a trace, whatever the data and the clock say; false if it is not
    /// enabled. Call [`Self::finish_step`] before going on in any other way.
    pub fn force(&mut self, id: TransitionId) -> bool {
        let Self { tables, run } = self;
        if !tables
            .program
            .net
            .transitions
            .get(id.index())
            .is_some_and(|transition| run.marking.enables(transition))
        {
            return false;
        }
        match tables.program.firing(id).start {
            Start::Input(Input::Timer(timer)) => {
                run.now = run.now.max(run.timers.deadline(timer).unwrap_or(0));
                run.timers.cancel(timer);
            }
            Start::Input(Input::Done(role) | Input::Failed(role) | Input::Interrupted(role)) => {
                run.pending.iter_mut().skip(role.index()).take(1).for_each(|pending| *pending = None);
            }
            Start::Input(_) => run.fields.clear(),
            _ => {}
        }
        run.fire(tables, id);
        run.release(tables);
        true
    }

    /// Lets the data decide the rest of a step that [`Self::force`] began.
    pub fn finish_step(&mut self) {
        let Self { tables, run } = self;
        let mut points = tables.program.firings.iter().flat_map(|firing| [firing.from, firing.to]);
        if let Some(at) = points.find(|&point| run.marking.is_marked(point)).filter(|_| run.fault.is_none()) {
            run.continue_from(tables, at);
        }
        self.settle_if_idle();
    }
}
