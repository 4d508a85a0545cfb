//! What a run's agents have done, for the log, the record and the actuators.

use netwright_model::{
    device::DeviceState,
    id::{RoleId, with_ids},
    net::Marking,
    program::{LogLevel, NoteKind, OpenId},
    tag::TagId,
    value::Value,
};

use super::{
    journal::{Journal, NODE, plain, unix_millis},
    run::{Run, State},
};
use crate::{
    control::{Level, Sent},
    engine::{CommandId, Effect, Event},
    record::{Card, Entry, Head},
};

const MESSAGES_KEPT: usize = 200;

/// An order without a command only restores what was commanded.
pub type Orders = Vec<(RoleId, DeviceState, Option<CommandId>)>;

fn shown(value: &Value) -> String {
    plain(&value.to_string())
}

impl Run {
    /// Logs and records what the agents did, notes a fault, and gives the orders for actuators.
    pub fn drain(&mut self, journal: &mut Journal, input: Entry) -> Orders {
        let State::Live(engine) = &mut self.state else { return Vec::new() };
        self.remarks.drain(..).for_each(|(level, remark)| journal.note(level, NODE, remark));
        let (program, fired) = (&self.bundle.program, engine.take_fired());
        for &id in &fired {
            let source =
                program.firing(id).instance.map_or(NODE, |agent| &program.agents[agent.index()].name);
            for note in program.notes_of(id) {
                match (note.kind, note.instance) {
                    (NoteKind::Discard | NoteKind::Dropped, _) => {
                        journal.note(Level::Info, source, &note.text)
                    }
                    (NoteKind::Send { message, to }, Some(from)) => {
                        // Several nodes' messages are put in order by their numbers.
                        let least = if self.bundle.joint.is_some() { unix_millis() * 1000 } else { 1 };
                        let number = self.messages.back().map_or(0, |last| last.number + 1).max(least);
                        self.messages.push_back(Sent { number, from, to, message });
                        self.messages.drain(..self.messages.len().saturating_sub(MESSAGES_KEPT));
                    }
                    _ => {}
                }
            }
        }
        let mut orders = Vec::new();
        for effect in engine.take_effects() {
            match effect {
                Effect::Command { id, role, state } => {
                    journal.note(
                        Level::Info,
                        &program.roles[role.index()].name,
                        format!("told to be {state}"),
                    );
                    orders.push((role, state, Some(id)));
                }
                Effect::Restore { role, state } => {
                    let role_name = &program.roles[role.index()].name;
                    if Some(state) != program.roles[role.index()].safe {
                        journal.note(
                            Level::Info,
                            role_name,
                            format!("told again to be {state}, as before the restart"),
                        );
                    }
                    orders.push((role, state, None));
                }
                Effect::Log { instance, level, text } => {
                    let level = if level == LogLevel::Alert { Level::Alert } else { Level::Info };
                    journal.note(level, &program.agents[instance.index()].name, text);
                }
                Effect::Fault(reason) => self.fault = Some(reason),
            }
        }
        let mut beliefs = Vec::new();
        self.recorded.resize(engine.open_beliefs().len(), None);
        for ((id, value), recorded) in with_ids::<OpenId, _>(engine.open_beliefs()).zip(&mut self.recorded) {
            if recorded.as_ref() != Some(value) && program.keeps(id) {
                beliefs.push((id, shown(value)));
                *recorded = Some(value.clone());
            }
        }
        journal.record(Entry { fired, beliefs, ..input });
        orders
    }

    /// An entry with what the net does not know of an input.
    pub fn entry_for(&self, event: &Event) -> Entry {
        match *event {
            Event::TagShown(_, ref tag) => Entry { card: Some(self.card(tag)), ..Entry::default() },
            Event::Measured(role, quantity, amount) => {
                Entry { reading: Some((role, quantity, amount)), ..Entry::default() }
            }
            _ => Entry::default(),
        }
    }

    pub fn card(&self, id: &TagId) -> Card {
        let mut tags = self.bundle.site.lists.iter().flat_map(|list| &list.tags);
        let named = tags.find(|tag| tag.id == *id && !tag.holder.is_empty());
        Card { id: id.clone(), holder: named.map(|tag| plain(&tag.holder)).unwrap_or_default() }
    }

    /// For a page that goes on from here. The store numbers it.
    pub fn head(&self) -> Head {
        let snapshot = self.snapshot();
        let beliefs = with_ids(&self.bundle.program.open_beliefs)
            .filter_map(|(id, belief)| Some((id, shown(snapshot.learned.get(&belief.key)?))));
        Head { beliefs: beliefs.collect(), ..self.head_at(snapshot.marking) }
    }

    /// For the page that a run begins on.
    pub fn first_head(&self) -> Head {
        self.head_at(self.bundle.program.net.initial_marking())
    }

    fn head_at(&self, marking: Marking) -> Head {
        Head {
            number: 0,
            unix_millis: unix_millis(),
            digest: self.bundle.digest.clone(),
            emulated: self.bundle.emulated_roles().iter().map(|role| role.name.clone()).collect(),
            marking,
            beliefs: Vec::new(),
        }
    }
}
