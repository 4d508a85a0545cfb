//! Joins roles to devices: drivers' events become the program's inputs, and its effects orders.

use std::{sync::mpsc::Sender, time::Instant};

use netwright_model::{
    device::DeviceState,
    id::RoleId,
    site::{Location, Reader, Site},
    words::bullets,
};

use super::{
    Input,
    claims::Claims,
    emulation::Emulation,
    lines::{Health, LineId, Lines},
    port::{Port, Protocol},
    slot::Slot,
};
use crate::{
    bundle::{BadBundle, Bundle},
    control::{Stimulus, Unconfirmed},
    driver::{Order, Ticket, earliest, expire},
    engine::CommandId,
};

/// The devices of a deployment that is on its way. Their ports are opened beside those in use.
pub struct Plan {
    pub(super) slots: Vec<Slot>,
    /// Present if the deployment needs emulators other than the running ones.
    emulation: Option<Emulation>,
    emulated: bool,
    site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A run goes on with the devices that it had, and with no others.
    Resuming,
    /// In place of a run whose agents are running.
    Updating,
    /// In place of any other, or of none.
    Starting,
}

pub struct Hardware {
    /// Declared before the emulators, so that the ports close first.
    pub lines: Lines,
    /// One for each role of the running program.
    pub slots: Vec<Slot>,
    /// Actuators that the last deployment left out, on their way to their safe states.
    retired: Vec<Slot>,
    /// Devices that a deployment on its way would add. They are followed, but not commanded.
    pub(super) newcomers: Vec<Slot>,
    pub emulation: Option<Emulation>,
    spare_emulation: Option<Emulation>,
    tickets: u64,
}

impl Hardware {
    pub fn new(inputs: Sender<Input>, claims: Claims) -> Self {
        let (slots, retired) = (Vec::new(), Vec::new());
        Self {
            lines: Lines::new(inputs, claims),
            slots,
            retired,
            newcomers: Vec::new(),
            emulation: None,
            spare_emulation: None,
            tickets: 0,
        }
    }

    /// Where a bundle's roles would be; `None` if on emulators that do not exist yet.
    pub fn locations(&self, bundle: &Bundle) -> Result<Option<Vec<Location>>, BadBundle> {
        let roles = bundle.emulated_roles();
        let running =
            self.emulation.as_ref().filter(|it| it.fits(&roles, &bundle.site)).map(Emulation::locations);
        running.or(roles.is_empty().then(Vec::new)).map(|emulated| mix(bundle, emulated)).transpose()
    }

    /// Starts opening a bundle's ports. Follow it with `adopt`, or else `release`.
    pub fn plan(&mut self, bundle: &Bundle, purpose: Purpose) -> Result<Plan, String> {
        let (locations, emulation) = match self.locations(bundle).map_err(|error| error.to_string())? {
            Some(locations) => (locations, None),
            None => {
                let emulation = Emulation::start(&bundle.emulated_roles(), &bundle.site)
                    .map_err(|error| format!("the emulators could not start: {error}"))?;
                (mix(bundle, emulation.locations()).map_err(|error| error.to_string())?, Some(emulation))
            }
        };
        let mut slots: Vec<Slot> = Vec::new();
        for (role, location) in bundle.program.roles.iter().zip(locations) {
            let port = Port::of(&location).map(|port| port.in_site(&bundle.site));
            let line = match (&location, &port) {
                (Location::Topics { broker, mapping }, _) => self.lines.request_topics(broker, mapping),
                (_, port) => self.request_port(
                    port.as_ref().ok_or("a device has no port")?,
                    &bundle.site,
                    purpose,
                    &slots,
                )?,
            };
            let slot = Slot { is_emulated: bundle.emulates(role), ..Slot::new(role, location, port, line) };
            if let Some(other) = slots.iter().find(|other| other.clashes_with(&slot)) {
                return Err(format!("`{}` and `{}` are bound to the same device", other.name, role.name));
            }
            slots.push(slot);
        }
        self.lines.connect()?;
        Ok(Plan {
            slots,
            emulation,
            emulated: !bundle.emulated_roles().is_empty(),
            site: bundle.site.clone(),
        })
    }

    /// `planned` are the slots that the plan has so far.
    fn request_port(
        &mut self,
        port: &Port,
        site: &Site,
        purpose: Purpose,
        planned: &[Slot],
    ) -> Result<LineId, String> {
        let occupant = self.lines.claims.occupant(&port.path, site);
        let occupant = if purpose == Purpose::Resuming { occupant } else { occupant.or_successor() };
        let is_corrected = self.lines.claims.is_corrected(&port.path, site);
        let yields = |id, old: &Port, health: &Health| {
            // Such a reader is never asked anything, so its line is up on any device.
            let is_unproven = is_corrected && matches!(old.protocol, Protocol::Reader(Reader::Em4100 { .. }));
            planned.iter().all(|slot| slot.line != id)
                && (purpose != Purpose::Updating || *health != Health::Up || is_unproven)
        };
        self.lines.request(port, occupant, yields)
    }

    /// `None` while a port of the plan is still starting.
    pub fn readiness(&self, plan: &Plan) -> Option<Result<(), String>> {
        let (mut failures, mut is_starting) = (Vec::new(), false);
        for id in self.lines.ids().filter(|id| plan.slots.iter().any(|slot| slot.line == *id)) {
            match self.lines.health(id) {
                Some(Health::Down(reason)) => failures.push(format!("{}: {reason}", self.lines.path(id))),
                health => is_starting |= health != Some(&Health::Up),
            }
        }
        failures.dedup();
        match &failures[..] {
            _ if is_starting => None,
            [] => Some(Ok(())),
            [only] => Some(Err(only.clone())),
            _ => Some(Err(format!("these ports cannot be used:{}", bullets(&failures)))),
        }
    }

    /// Whether a slot's device is the one at `location`.
    pub fn holds(&self, slot: &Slot, location: &Location, is_emulated: bool) -> bool {
        let Some(port) = location.port() else { return slot.location == *location };
        let are_real = !slot.is_emulated && !is_emulated && location.function().is_some();
        slot.location.function() == location.function()
            && (are_real || self.lines.find(port) == Some(slot.line))
    }

    /// Switches to the plan's devices, and sends those left out to their safe states.
    ///
    /// If the run `carries_on`, a role that keeps its device keeps its order too. The result lists
    /// the other roles, each with the command that was cut short, if there was one.
    pub fn adopt(&mut self, plan: Plan, carries_on: bool) -> Vec<(RoleId, Option<CommandId>)> {
        let mut before = std::mem::replace(&mut self.slots, plan.slots);
        before.append(&mut self.newcomers);
        self.lines.adopt(&self.slots, &plan.site);
        let mut moved = Vec::new();
        for (index, slot) in self.slots.iter_mut().enumerate() {
            let kept = before.iter().position(|old| old.has_the_device_of(slot));
            if let Some(old) = kept.map(|kept| &before[kept]) {
                (slot.online, slot.reported, slot.readings) =
                    (old.online, old.reported, old.readings.clone());
            }
            let job = before.get_mut(index).and_then(|old| old.job.take()).filter(|_| carries_on);
            if carries_on && kept == Some(index) {
                slot.job = job;
            } else {
                moved.push((RoleId::from(index), job.and_then(|job| job.command)));
            }
        }
        // An actuator that is taken over in another role obeys that role alone.
        let is_kept = |old: &Slot| self.slots.iter().any(|new| new.clashes_with(old));
        self.retired = before.into_iter().filter(|old| old.safe.is_some() && !is_kept(old)).collect();
        if plan.emulation.is_some() || !plan.emulated {
            self.spare_emulation = std::mem::replace(&mut self.emulation, plan.emulation);
        }
        self.watch();
        make_safe(&mut self.retired, &mut self.tickets, &self.lines);
        moved
    }

    /// Lets go of all that the running program does not use. Gives the retired actuators that had
    /// not confirmed their safe states.
    pub fn release(&mut self) -> Vec<Unconfirmed> {
        let unconfirmed = self.retired.drain(..).filter_map(|slot| slot.unconfirmed()).collect();
        self.newcomers.clear();
        // An order went down with the line that was lent. It fails now, so that it can be tried again.
        self.slots
            .iter()
            .filter(|slot| self.lines.is_lent(slot.line))
            .for_each(|slot| slot.send(&self.lines));
        self.lines.close_unless(|id| self.slots.iter().any(|slot| slot.line == id));
        self.spare_emulation = None;
        self.watch();
        unconfirmed
    }

    pub(super) fn watch(&self) {
        for id in self.lines.ids() {
            let on_line =
                self.slots.iter().chain(&self.retired).chain(&self.newcomers).filter(|slot| slot.line == id);
            let devices = on_line.filter_map(|slot| slot.location.function());
            self.lines.order(id, Order::Watch(devices.collect()));
        }
    }

    /// Without a `command`, the order is repeated until it is confirmed or superseded.
    pub fn order(&mut self, role: RoleId, target: DeviceState, command: Option<CommandId>) {
        if let Some(slot) = self.slots.get_mut(role.index()) {
            slot.begin(target, command, next_ticket(&mut self.tickets), &self.lines);
        }
    }

    pub fn make_safe(&mut self) {
        make_safe(&mut self.slots, &mut self.tickets, &self.lines);
    }

    pub fn is_retiring(&self) -> bool {
        self.retired.iter().any(Slot::is_worth_awaiting)
    }

    pub fn is_busy(&self) -> bool {
        self.is_retiring() || self.slots.iter().any(Slot::is_worth_awaiting)
    }

    pub fn unconfirmed(&self) -> Vec<Unconfirmed> {
        self.slots.iter().chain(&self.retired).filter_map(Slot::unconfirmed).collect()
    }

    pub fn stimulate(&self, role: &str, stimulus: &Stimulus) -> Result<(), String> {
        self.emulation.as_ref().ok_or("the node runs no emulated devices")?.stimulate(role, stimulus)?;
        // So that nobody has to wait minutes to see what the design makes of it.
        let silenced = self.slots.iter().find(|slot| slot.name == role && *stimulus == Stimulus::Silence);
        if let Some((line, function)) = silenced.and_then(|slot| Some((slot.line, slot.location.function()?)))
        {
            self.lines.order(line, Order::Check(function));
        }
        Ok(())
    }

    pub fn is_online(&self, slot: &Slot) -> bool {
        self.lines.health(slot.line) == Some(&Health::Up)
            && slot.online.unwrap_or(slot.location.is_bare_port())
    }

    /// The slot of which `is_it` holds, and its role if the running program has it.
    pub(super) fn find(&mut self, is_it: impl Fn(&Slot) -> bool) -> Option<(Option<RoleId>, &mut Slot)> {
        let current = self.slots.iter_mut().enumerate().map(|(index, slot)| (Some(index.into()), slot));
        current
            .chain(self.retired.iter_mut().chain(&mut self.newcomers).map(|slot| (None, slot)))
            .find(|(_, slot)| is_it(slot))
    }

    pub fn wake(&mut self, now: Instant) {
        for slot in self.slots.iter_mut().chain(&mut self.retired) {
            if slot.job.as_mut().is_some_and(|job| expire(&mut job.retry_at, now)) {
                slot.send(&self.lines);
            }
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest(self.slots.iter().chain(&self.retired).map(|slot| slot.job.as_ref()?.retry_at))
    }
}

/// Each role's location: the emulators' in their order, and the site's for the rest.
fn mix(bundle: &Bundle, emulated: Vec<Location>) -> Result<Vec<Location>, BadBundle> {
    let real = if bundle.emulated { Ok(Vec::new()) } else { bundle.site.locations(&bundle.program) };
    let mut sources = [real.map_err(BadBundle::Site)?.into_iter(), emulated.into_iter()];
    let roles = bundle.program.roles.iter();
    Ok(roles.filter_map(|role| sources[usize::from(bundle.emulates(role))].next()).collect())
}

fn next_ticket(count: &mut u64) -> Ticket {
    *count += 1;
    Ticket(*count)
}

fn make_safe(slots: &mut [Slot], tickets: &mut u64, lines: &Lines) {
    for slot in slots {
        if let Some(safe) = slot.safe {
            slot.begin(safe, None, next_ticket(tickets), lines);
        }
    }
}
