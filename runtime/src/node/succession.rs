//! How one run leads to the next: it carries on, or a new one starts with what it has learned.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;
use netwright_model::{program::Program, value::Value};

use super::run::{Clock, Run, RunError, State};
use crate::{
    bundle::{BadBundle, Bundle},
    engine::{Engine, Learned, SiteData, Snapshot},
};

/// What a run that ends leaves to the next.
#[derive(Default)]
pub struct Bequest {
    pub learned: Learned,
    elsewhere: Learned,
    /// How many commands and questions have been numbered.
    issued: u64,
    /// Whether `learned` comes from that run, and not from an earlier one with other devices.
    pub is_own: bool,
}

fn site_data(bundle: &Bundle) -> Result<SiteData, BadBundle> {
    SiteData::of(&bundle.site, &bundle.program, Timestamp::now()).map_err(BadBundle::Site)
}

impl Run {
    pub fn resume(&mut self) -> Result<(), RunError> {
        self.bundle.check()?;
        *self = self.carry_on(self.bundle.clone())?;
        Ok(())
    }

    /// A run never passes between emulated devices and real ones: an emulated card must not open a
    /// real door unless the site says so.
    pub fn carries_on_with(&self, bundle: &Bundle) -> bool {
        !self.stopped
            && self.fault.is_none()
            && (&bundle.digest, bundle.emulated) == (&self.bundle.digest, self.bundle.emulated)
            && bundle.emulated_roles() == self.bundle.emulated_roles()
    }

    /// The run that deploying a bundle leads to. The previous run is left as it is.
    pub fn after(previous: Option<&Self>, bundle: Bundle) -> Result<Self, RunError> {
        match previous {
            Some(run) if run.carries_on_with(&bundle) => run.carry_on(bundle),
            Some(run) => {
                let bequest = run.bequest(&bundle);
                Self::afresh(bundle, bequest)
            }
            None => Self::afresh(bundle, Bequest::default()),
        }
    }

    pub fn carry_on(&self, bundle: Bundle) -> Result<Self, RunError> {
        let (program, site) = (Arc::clone(&bundle.program), site_data(&bundle)?);
        let clock = if self.is_live() { self.clock } else { Clock::start() };
        let engine = match &self.state {
            State::Live(engine) => {
                let mut engine = Engine::clone(engine);
                engine.set_lists(site.lists, clock.now())?;
                engine
            }
            State::Still(snapshot) => Engine::resume(program, site, Snapshot::clone(snapshot), clock.now())?,
        };
        Self::live(bundle, engine, clock, self.learned_elsewhere.clone())
    }

    pub fn afresh(bundle: Bundle, bequest: Bequest) -> Result<Self, RunError> {
        let (program, site, clock) = (Arc::clone(&bundle.program), site_data(&bundle)?, Clock::start());
        let mut engine = Engine::unstarted(program, site, &bequest.learned, clock.now())?;
        engine.number_after(bequest.issued);
        engine.begin();
        Self::live(bundle, engine, clock, bequest.elsewhere)
    }

    /// Values that name an instance which the next program lacks are left out: it was verified
    /// without any such value.
    pub fn bequest(&self, next: &Bundle) -> Bequest {
        let names = |program: &Program| -> HashSet<Value> {
            program.agents.iter().map(|agent| Value::symbol(&agent.name)).collect()
        };
        let (gone, snapshot) = (&names(&self.bundle.program) - &names(&next.program), self.snapshot());
        let issued = snapshot.issued;
        let [own, other] = [snapshot.learned, self.learned_elsewhere.clone()].map(|mut learned| {
            learned.retain(|_, value| {
                !value.parts().any(|(part, _)| matches!(part, Value::Symbol(_)) && gone.contains(part))
            });
            learned
        });
        let is_own = self.bundle.is_all_real() == next.is_all_real();
        let (learned, elsewhere) = if is_own { (own, other) } else { (other, own) };
        Bequest { learned, elsewhere, issued, is_own }
    }
}
