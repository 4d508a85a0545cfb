//! How one run leads to the next: it carries on, or a new one starts with what it has learned.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;
use netwright_model::{
    device::DeviceKind,
    id::{PlaceId, RoleId, TransitionId, with_ids},
    program::{Firing, Input, Program, Role, Start},
    site::{Device, InDoubt},
    value::Value,
};

use super::{
    clock::{Clock, Outage, Stamp},
    run::{Run, RunError, State},
    time_of_day::{TimeOfDay, agrees_with_hardware_clock},
};
use crate::{
    bundle::{BadBundle, Bundle},
    control::Level,
    engine::{Engine, Learned, SiteData, Snapshot, Unfit},
};

const CLOCK_DOUBTED: &str = "the clock may be wrong since the reboot, so schedules are as their `in_doubt` says and tags with a last day are refused: set it, or deploy again if it is right";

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

/// The schedules and the lists, as far as the time of day says that they admit anybody.
fn site_data(bundle: &Bundle, time_of_day: &TimeOfDay) -> Result<SiteData, BadBundle> {
    let at = |time| SiteData::of(&bundle.site, &bundle.program, time).map_err(BadBundle::Site);
    let mut data = SiteData { lists: at(time_of_day.for_tags())?.lists, ..at(Timestamp::now())? };
    if time_of_day.is_doubted() {
        for (is_on, name) in data.schedules.iter_mut().zip(&bundle.program.schedules) {
            *is_on = bundle.site.in_doubt(name).map_or(*is_on, |state| state == InDoubt::On);
        }
    }
    Ok(data)
}

impl Run {
    pub fn resume(&mut self) -> Result<(), RunError> {
        self.resume_at(&self.clock.stamp(), agrees_with_hardware_clock())
    }

    fn resume_at(&mut self, now: &Stamp, has_hardware_clock: bool) -> Result<(), RunError> {
        self.bundle.check()?;
        let State::Still(_, then) = &self.state else { return Ok(()) };
        *self =
            self.carry_on(self.bundle.clone(), self.time_of_day.resumed(then, now, has_hardware_clock))?;
        if self.awaits_clock() {
            self.remarks.push((Level::Alert, CLOCK_DOUBTED.to_owned()));
        }
        Ok(())
    }

    /// A run never passes between emulated devices and real ones: an emulated card must not open a
    /// real door unless the site says so.
    pub fn carries_on_with(&self, bundle: &Bundle) -> bool {
        !self.stopped
            && self.fault.is_none()
            && (&bundle.digest, bundle.emulated) == (&self.bundle.digest, self.bundle.emulated)
            && bundle.joint_run() == self.bundle.joint_run()
            && bundle.emulated_roles() == self.bundle.emulated_roles()
            && (!bundle.allow_silent || self.misled_by(bundle).is_empty())
    }

    /// The run that deploying a bundle leads to. The previous run is left as it is.
    pub fn after(previous: Option<&Self>, bundle: Bundle, set_aside: Learned) -> Result<Self, RunError> {
        match previous {
            Some(run) if run.carries_on_with(&bundle) => run.carry_on(bundle, TimeOfDay::as_it_is()),
            _ if bundle.joint.as_ref().is_some_and(|joint| joint.run != joint.deployment) => {
                Err(RunError::Behind)
            }
            Some(run) => {
                let bequest = run.bequest(&bundle, set_aside);
                Self::afresh(bundle, bequest)
            }
            None => Self::afresh(bundle, Bequest::default()),
        }
    }

    pub fn carry_on(&self, bundle: Bundle, time_of_day: TimeOfDay) -> Result<Self, RunError> {
        let site = site_data(&bundle, &time_of_day)?;
        let (engine, clock, remark) = match &self.state {
            State::Live(engine) => {
                let mut engine = Engine::clone(engine);
                engine.set_lists(site.lists, self.clock.now())?;
                engine.set_tables(site.tables, self.clock.now());
                engine.revise(Arc::clone(&bundle.program), self.clock.now())?;
                (engine, self.clock, None)
            }
            State::Still(snapshot, then) => {
                let (engine, remark) = resume(&bundle.program, site, snapshot, then, &self.clock.stamp())?;
                let clock = Clock::starting_at(engine.now());
                (engine, clock, remark)
            }
        };
        let mut run = Self::live(bundle, engine, clock, self.learned_elsewhere.clone(), time_of_day)?;
        let revised = Some(self.revised_by(&run.bundle).join(", ")).filter(|it| !it.is_empty());
        let revised =
            revised.map(|it| format!("took new triples or rules, without restarting any agent: {it}"));
        run.remarks.extend(remark.into_iter().chain(revised).map(|text| (Level::Info, text)));
        Ok(run)
    }

    pub fn afresh(bundle: Bundle, bequest: Bequest) -> Result<Self, RunError> {
        let (program, now, clock) =
            (Arc::clone(&bundle.program), TimeOfDay::as_it_is(), Clock::starting_at(0));
        let mut engine =
            Engine::unstarted(program, site_data(&bundle, &now)?, &bequest.learned, clock.now())?;
        engine.number_after(bequest.issued);
        engine.begin();
        Self::live(bundle, engine, clock, bequest.elsewhere, now)
    }

    /// The roles to which a bundle with the same program gives other devices.
    pub fn rebound(&self, next: &Bundle) -> Vec<RoleId> {
        fn device<'a>(bundle: &'a Bundle, role: &Role) -> Option<&'a Device> {
            let binding = bundle.site.roles.iter().find(|binding| binding.name == role.name);
            binding.filter(|_| !bundle.emulated).map(|binding| &binding.device)
        }
        let roles = with_ids(&self.bundle.program.roles).filter(|(_, it)| it.kind != DeviceKind::TagReader);
        roles.filter(|(_, role)| device(&self.bundle, role) != device(next, role)).map(|(id, _)| id).collect()
    }

    /// Those of them whose old device's state is believed. A net has no step back to `unknown`, so
    /// the run can carry on only once the new device has told its own.
    pub fn misled_by(&self, next: &Bundle) -> Vec<RoleId> {
        let (mut rebound, program) = (self.rebound(next), &self.bundle.program);
        if rebound.is_empty() {
            return rebound;
        }
        let marking = self.marking();
        let believed = |(id, firing): (TransitionId, &Firing)| {
            let Start::Input(Input::Reported(role, _)) = firing.start else { return None };
            let outputs = &program.net.transition(id).outputs;
            let is_its_state = |(_, place): &(Value, PlaceId)| outputs.iter().any(|arc| arc.place == *place);
            let mut states = program.variables.iter().flat_map(|it| &it.values).filter(|it| is_its_state(it));
            (rebound.contains(&role) && states.any(|(_, place)| marking.is_marked(*place))).then_some(role)
        };
        let misled: HashSet<_> = with_ids(&program.firings).filter_map(believed).collect();
        rebound.retain(|role| misled.contains(role));
        rebound
    }

    /// Values that name an instance which the next program lacks are left out: it was verified
    /// without any such value.
    pub fn bequest(&self, next: &Bundle, set_aside: Learned) -> Bequest {
        let (is_lost, snapshot) = (self.loses_to(next), self.snapshot());
        let issued = snapshot.issued;
        let [own, other] = [snapshot.learned, self.learned_elsewhere.clone()].map(|mut learned| {
            learned.retain(|_, value| !is_lost(value));
            learned
        });
        let is_own = self.bundle.is_all_real() == next.is_all_real();
        let (learned, elsewhere) = if is_own { (own, other) } else { (other, own) };
        Bequest { learned: learned.into_iter().chain(set_aside).collect(), elsewhere, issued, is_own }
    }

    /// Tells whether a value names an instance that the next program lacks.
    pub(super) fn loses_to(&self, next: &Bundle) -> impl Fn(&Value) -> bool + use<> {
        let names = |program: &Program| -> HashSet<Value> {
            program.agents.iter().map(|agent| Value::symbol(&agent.name)).collect()
        };
        let gone = &names(&self.bundle.program) - &names(&next.program);
        move |value| value.parts().any(|(part, _)| matches!(part, Value::Symbol(_)) && gone.contains(part))
    }
}

/// With a line for the log, if the outage had to be assumed. It is then long enough that no actuator
/// is taken out of its safe state again for a time that may have passed.
fn resume(
    program: &Arc<Program>,
    site: SiteData,
    snapshot: &Snapshot,
    then: &Stamp,
    now: &Stamp,
) -> Result<(Engine, Option<String>), Unfit> {
    let at = |time| Engine::resume(Arc::clone(program), site.clone(), snapshot.clone(), time);
    let engine = match then.outage_until(now) {
        Outage::Measured(time) => return Ok((at(then.run.saturating_add(time))?, None)),
        Outage::AtLeast(time) => at(then.run.saturating_add(time))?,
    };
    let engine = engine.end_of_holds().map_or(Ok(engine), at)?;
    let minutes = (engine.now() - then.run) / 60_000;
    let remark =
        format!("no clock can be trusted for how long the node was down: timers count {minutes} min");
    Ok((engine, Some(remark)))
}

#[cfg(test)]
mod tests;
