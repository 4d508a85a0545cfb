//! The node's open ports. One that a new site shares with the old stays open through the change.

use std::{collections::BTreeMap, path::Path, sync::mpsc::Sender, time::Instant};

use netwright_model::site::{Ieee, Reader};

use super::{
    Input,
    line::Line,
    port::{Occupants, Port, Protocol},
};
use crate::{
    driver::{Event, Order},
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
    health: Health,
    line: Line,
    keeper: Keeper,
}

pub struct Lines {
    open: BTreeMap<LineId, Open>,
    /// By the paths of the open ports.
    occupants: Occupants,
    /// Whether the store has yet to get them.
    are_unsaved: bool,
    started: u64,
    inputs: Sender<Input>,
}

impl Lines {
    pub fn new(inputs: Sender<Input>, occupants: Occupants) -> Self {
        Self { open: BTreeMap::new(), occupants, are_unsaved: true, started: 0, inputs }
    }

    pub fn occupants(&self) -> &Occupants {
        &self.occupants
    }

    /// `None` if they have not changed since they were last taken.
    pub fn take_occupants(&mut self) -> Option<Occupants> {
        std::mem::take(&mut self.are_unsaved).then(|| self.occupants.clone())
    }

    pub fn find(&self, port: &Port) -> Option<LineId> {
        self.open.iter().find(|(_, open)| open.port.is_same_device(port)).map(|(id, _)| *id)
    }

    /// Starts the port's line, or gives one that is down another try.
    pub fn request(&mut self, port: &Port) -> Result<LineId, String> {
        let path = port.path.display();
        if let Some((id, open)) = self.find(port).and_then(|id| Some((id, self.open.get_mut(&id)?))) {
            let (old, new) = (open.port.protocol.noun(), port.protocol.noun());
            if old != new {
                return Err(format!(
                    "{path} cannot be both the {old} and the {new}: if the running design has it as the \
                     other, stop the node first"
                ));
            }
            if matches!(open.health, Health::Down(_)) {
                (open.health, open.port.pins) = (Health::Starting, port.pins);
                open.line.use_port(open.port.clone());
            }
            return Ok(id);
        }
        let (id, inputs) = (LineId(self.started), self.inputs.clone());
        let report = move |batch| drop(inputs.send(Input::Device(id, batch)));
        let occupant = self.occupants.get(&port.path).cloned().unwrap_or_default();
        let line = Line::for_occupant(port.clone(), port.protocol.driver(), occupant, report)
            .map_err(|error| format!("{path}: {error}"))?;
        self.open.insert(
            id,
            Open { port: port.clone(), health: Health::Starting, line, keeper: Keeper::default() },
        );
        self.started += 1;
        Ok(id)
    }

    /// Takes up a new site's speed, pins and path for a port.
    pub fn retune(&mut self, id: LineId, port: &Port) {
        if let Some(open) = self.open.get_mut(&id).filter(|open| open.port != *port) {
            let occupant = self.occupants.remove(&std::mem::replace(&mut open.port, port.clone()).path);
            self.occupants.extend(occupant.map(|occupant| (port.path.clone(), occupant)));
            self.are_unsaved = true;
            open.line.use_port(port.clone());
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = LineId> {
        self.open.keys().copied()
    }

    pub fn path(&self, id: LineId) -> String {
        self.open.get(&id).map(|open| open.port.path.display().to_string()).unwrap_or_default()
    }

    pub fn health(&self, id: LineId) -> Option<&Health> {
        self.open.get(&id).map(|open| &open.health)
    }

    /// Gives the health that it had, if that was different.
    pub fn set_health(&mut self, id: LineId, health: Health) -> Option<Health> {
        let open = self.open.get_mut(&id).filter(|open| open.health != health)?;
        Some(std::mem::replace(&mut open.health, health))
    }

    pub fn order(&self, id: LineId, order: Order) {
        if let Some(open) = self.open.get(&id) {
            open.line.order(order);
        }
    }

    /// Gives the device that has joined, if the event tells of one.
    pub fn note(&mut self, id: LineId, event: &Event, now: Instant) -> Option<Ieee> {
        let open = self.open.get_mut(&id)?;
        if let Event::Occupied(occupant) = event {
            let old = self.occupants.insert(open.port.path.clone(), occupant.clone());
            self.are_unsaved |= old.as_ref() != Some(occupant);
        }
        open.keeper.follow(event, now)
    }

    /// `None` unless a coordinator's line is on the port.
    pub fn pair(&self, port: &Path, step: Step, now: Instant) -> Option<Roster> {
        let open = self.open.get(&self.find(&Port::of_coordinator(port))?)?;
        let open = Some(open).filter(|open| open.port.protocol == Protocol::Coordinator)?;
        step.order().into_iter().for_each(|order| open.line.order(order));
        Some(open.keeper.roster(now))
    }

    /// `None` unless a reader's line is on the port.
    pub fn reader(&self, port: &Path) -> Option<(LineId, Reader)> {
        let id = self.find(&Port::of_coordinator(port))?;
        if let Protocol::Reader(reader) = self.open.get(&id)?.port.protocol {
            Some((id, reader))
        } else {
            None
        }
    }

    pub fn close_unless(&mut self, is_needed: impl Fn(LineId) -> bool) {
        for (_, open) in self.open.extract_if(.., |id, _| !is_needed(*id)) {
            self.are_unsaved |= self.occupants.remove(&open.port.path).is_some();
        }
    }
}
