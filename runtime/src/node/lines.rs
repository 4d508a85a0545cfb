//! The node's open ports. One that a new site shares with the old stays open through the change.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, mpsc::Sender},
    time::Instant,
};

use netwright_model::site::{Broker, Ieee, Mapping, Reader, Site};

use super::{
    Input,
    claims::Claims,
    freshness::Moment,
    line::Line,
    port::{Occupant, Occupants, Port, Protocol, target},
    slot::Slot,
    subscribers::Subscribers,
};
use crate::{
    driver::{Event, Failure, Order},
    pairing::{Keeper, Roster, Step},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineId(u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Starting,
    Up,
    Down(String),
}

struct Open {
    port: Port,
    /// The port with the pins that a deployment on its way is trying.
    trial: Option<Port>,
    occupant: Occupant,
    /// The one that it had open when it last came up.
    device: Option<PathBuf>,
    /// Whether the deployed site has it.
    is_adopted: bool,
    health: Health,
    /// `None` while a deployment on its way has the device as another kind.
    line: Option<Line>,
    keeper: Keeper,
}

impl Open {
    /// The device that it has open, or else would open.
    fn device(&self) -> Option<PathBuf> {
        self.line.as_ref()?;
        let open = self.device.clone().filter(|_| self.health == Health::Up);
        open.or_else(|| self.occupant.device(&self.port.path))
    }

    fn tune(&self) {
        let port = self.trial.as_ref().unwrap_or(&self.port);
        self.line.iter().for_each(|line| line.use_port(port.clone(), self.occupant.usb.clone()));
    }

    fn start(&mut self, id: LineId, inputs: Sender<Input>) -> Result<(), String> {
        let (port, report) = (&self.port, move |batch| drop(inputs.send(Input::Device(id, batch))));
        let line = Line::for_occupant(port.clone(), port.protocol.driver(), self.occupant.clone(), report);
        self.line = Some(line.map_err(|error| format!("{}: {error}", port.path.display()))?);
        Ok(())
    }
}

pub struct Lines {
    open: BTreeMap<LineId, Open>,
    pub subscribers: Subscribers,
    pub claims: Claims,
    /// Whether the store has yet to get their occupants.
    are_unsaved: bool,
    started: u64,
    inputs: Sender<Input>,
}

impl Lines {
    pub fn new(inputs: Sender<Input>, claims: Claims) -> Self {
        Self {
            open: BTreeMap::new(),
            subscribers: Subscribers::default(),
            claims,
            are_unsaved: true,
            started: 0,
            inputs,
        }
    }

    pub fn occupants_of(&self, slots: &[Slot]) -> Occupants {
        let occupant = |slot: &Slot| {
            Some((slot.port.as_ref()?.path.clone(), self.open.get(&slot.line)?.occupant.clone()))
        };
        slots.iter().filter_map(occupant).collect()
    }

    /// `None` if they have not changed since they were last taken.
    pub fn take_occupants(&mut self) -> Option<Occupants> {
        std::mem::take(&mut self.are_unsaved).then(|| self.claims.occupants.clone())
    }

    fn on(&self, device: &Path) -> Option<LineId> {
        self.open.iter().find(|(_, open)| open.device().as_deref() == Some(device)).map(|(id, _)| *id)
    }

    /// The line that the deployed site has under this path, or else the one on the device there.
    pub fn find(&self, path: &Path) -> Option<LineId> {
        let named = self.open.iter().find(|(_, open)| open.is_adopted && open.port.path == path);
        named.map(|(id, _)| *id).or_else(|| self.on(&target(path)))
    }

    /// Starts a line for the occupant, or gives its line another try if that is down or is to have
    /// other pins. One of another kind is set aside if it `yields`. `close_unless` undoes all this.
    pub fn request(
        &mut self,
        port: &Port,
        occupant: Occupant,
        yields: impl Fn(LineId, &Port, &Health) -> bool,
    ) -> Result<LineId, String> {
        let found = occupant.device(&port.path).map_or_else(|| self.find_gone(&occupant), |it| self.on(&it));
        if let Some((id, open)) = found.and_then(|id| Some((id, self.open.get_mut(&id)?))) {
            let (old, new) = (open.port.protocol.noun(), port.protocol.noun());
            if old == new {
                let pins = open.trial.as_ref().unwrap_or(&open.port).pins;
                if matches!(open.health, Health::Down(_)) || pins != port.pins {
                    open.trial = Some(Port { pins: port.pins, ..open.port.clone() });
                    open.health = Health::Starting;
                    open.tune();
                }
                return Ok(id);
            }
            if !yields(id, &open.port, &open.health) {
                return Err(format!(
                    "{} cannot be both the {old} and the {new}: if the running design has it as the \
                     other, stop the node first",
                    port.path.display()
                ));
            }
            (open.line, open.health) = (None, Health::Down(format!("it is being tried as the {new}")));
        }
        let (trial, device, is_adopted, line, keeper) = Default::default();
        let (id, port, health) = (LineId(self.started), port.clone(), Health::Starting);
        let mut open = Open { port, trial, occupant, device, is_adopted, health, line, keeper };
        open.start(id, self.inputs.clone())?;
        self.open.insert(id, open);
        self.started += 1;
        Ok(id)
    }

    /// The same for a device behind the broker. Its line starts with [`Lines::connect`].
    pub fn request_topics(&mut self, broker: &Broker, mapping: &Arc<Mapping>) -> LineId {
        self.started += 1;
        self.subscribers.request(broker, mapping, LineId(self.started - 1))
    }

    pub fn connect(&mut self) -> Result<(), String> {
        self.subscribers
            .connect(&self.inputs)
            .map_err(|error| format!("the broker cannot be called: {error}"))
    }

    /// The line that waits for a USB device to come back.
    fn find_gone(&self, occupant: &Occupant) -> Option<LineId> {
        self.open.iter().find(|(_, open)| open.occupant.usb == occupant.usb).map(|(id, _)| *id)
    }

    /// Takes up a new site's speeds, pins and paths.
    pub fn adopt(&mut self, slots: &[Slot], site: &Site) {
        for (id, open) in &mut self.open {
            let slot = slots.iter().find(|slot| slot.line == *id);
            open.is_adopted = slot.is_some();
            if let Some(port) = slot.and_then(|slot| slot.port.clone()) {
                let old = std::mem::replace(&mut open.port, port);
                if open.trial.take().unwrap_or(old) != open.port {
                    open.tune();
                }
            }
        }
        (self.claims, self.are_unsaved) = (Claims::new(site, self.occupants_of(slots)), true);
    }

    pub fn ids(&self) -> impl Iterator<Item = LineId> {
        self.open.keys().copied().chain(self.subscribers.ids())
    }

    pub fn path(&self, id: LineId) -> String {
        let port = self.open.get(&id).map(|open| open.port.path.display().to_string());
        port.or_else(|| Some(format!("broker {}", self.subscribers.broker(id)?))).unwrap_or_default()
    }

    pub fn health(&self, id: LineId) -> Option<&Health> {
        self.open.get(&id).map(|open| &open.health).or_else(|| self.subscribers.health(id))
    }

    /// Gives the health that it had, if that was different.
    pub fn set_health(&mut self, id: LineId, health: Health) -> Option<Health> {
        let Some(open) = self.open.get_mut(&id) else { return self.subscribers.set_health(id, &health) };
        (open.health != health).then(|| std::mem::replace(&mut open.health, health))
    }

    pub fn order(&self, id: LineId, order: Order) {
        match (self.open.get(&id).map(|open| &open.line), order) {
            (Some(Some(line)), order) => line.order(order),
            (Some(None), Order::Command { ticket, .. }) => {
                let end = (Event::Ended(ticket, Err(Failure::Unreachable)), Moment::now());
                let _ = self.inputs.send(Input::Device(id, vec![end]));
            }
            _ => {}
        }
    }

    /// Whether a deployment on its way has the line's device as another kind.
    pub fn is_lent(&self, id: LineId) -> bool {
        self.open.get(&id).is_some_and(|open| open.line.is_none())
    }

    /// Gives the device that has joined, if the event tells of one.
    pub fn note(&mut self, id: LineId, event: &Event, now: Instant) -> Option<Ieee> {
        let open = self.open.get_mut(&id)?;
        if let Event::Occupied(occupant, device) = event {
            (open.occupant, open.device) = (occupant.clone(), Some(device.clone()));
            if open.is_adopted {
                let old = self.claims.occupants.insert(open.port.path.clone(), occupant.clone());
                self.are_unsaved |= old.as_ref() != Some(occupant);
            }
        }
        open.keeper.follow(event, now)
    }

    /// `None` unless a coordinator's line is on the port.
    pub fn pair(&self, port: &Path, step: Step, now: Instant) -> Option<Roster> {
        let id = self.find(port)?;
        let open = self.open.get(&id).filter(|open| open.port.protocol == Protocol::Coordinator)?;
        step.order().into_iter().for_each(|order| self.order(id, order));
        Some(open.keeper.roster(now))
    }

    /// `None` unless a reader's line is on the port.
    pub fn reader(&self, port: &Path) -> Option<(LineId, Reader)> {
        let id = self.find(port)?;
        if let Protocol::Reader(reader) = self.open.get(&id)?.port.protocol {
            Some((id, reader))
        } else {
            None
        }
    }

    /// The lines that stay are as they were before any request that was not adopted.
    pub fn close_unless(&mut self, is_needed: impl Fn(LineId) -> bool) {
        self.open.retain(|id, _| is_needed(*id));
        self.subscribers.close_unless(is_needed);
        for (id, open) in &mut self.open {
            if open.trial.take().is_some_and(|trial| trial != open.port) {
                open.tune();
            }
            if open.line.is_none() {
                open.health =
                    open.start(*id, self.inputs.clone()).map_or_else(Health::Down, |()| Health::Starting);
            }
        }
    }
}
