//! The design file: what a design means first, and its layout in a section of its own.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Agent, Constant, Design, Element, Evaluation, Link, Message, Point, Policy, Property, Resource,
    is_default,
};
use crate::ron_file::{self, Format};
use crate::text_file::{Cause, FileError};

/// The text that a design was read from. Saving keeps its comments and spacing.
#[derive(Clone, Debug, Default)]
pub struct Typed(Arc<str>);

impl Design {
    pub fn open(path: &Path) -> Result<(Self, Typed), FileError> {
        let (file, text): (File, _) = ron_file::read(path)?;
        Ok((file.into(), Typed(text.into())))
    }

    pub fn parse(text: &str) -> Result<(Self, Typed), Cause> {
        Ok((ron_file::parse::<File>(text)?.into(), Typed(text.into())))
    }

    /// Saves atomically. A design that came from no file passes `Typed::default()`.
    pub fn save(&self, path: &Path, typed: &Typed) -> Result<(), FileError> {
        ron_file::write(path, &File::from(self.clone()), &typed.0)
    }

    pub fn to_text(&self, typed: &Typed) -> Result<String, Cause> {
        ron_file::to_text(&File::from(self.clone()), &typed.0)
    }

    /// The same design with no positions and no notes: two that agree in this have the same verdicts.
    pub fn bare(&self) -> Self {
        let mut design = Self { notes: BTreeMap::new(), ..self.clone() };
        design.take_layout(&Self::default());
        design
    }

    /// Gives each element the position of the one at its index in another design. Unlike
    /// `positions`, this is quick enough for every frame of a drag.
    pub fn take_layout(&mut self, other: &Self) {
        fn pairs<'a, T>(
            own: &'a mut [T],
            others: &'a [T],
        ) -> impl Iterator<Item = (&'a mut T, Option<&'a T>)> {
            own.iter_mut().enumerate().map(|(at, it)| (it, others.get(at)))
        }
        let nobody = Agent::default();
        for (agent, other) in pairs(&mut self.agents, &other.agents) {
            let other = other.unwrap_or(&nobody);
            agent.at = other.at;
            pairs(&mut agent.devices, &other.devices).for_each(|(it, to)| it.at = to.and_then(|to| to.at));
            pairs(&mut agent.states, &other.states).for_each(|(it, to)| it.at = to.and_then(|to| to.at));
            pairs(&mut agent.goals, &other.goals).for_each(|(it, to)| it.at = to.and_then(|to| to.at));
            pairs(&mut agent.plans, &other.plans).for_each(|(it, to)| it.at = to.and_then(|to| to.at));
            for (arrow, to) in pairs(&mut agent.transitions, &other.transitions) {
                (arrow.bend, arrow.via) = to.map(|to| (to.bend, to.via.clone())).unwrap_or_default();
            }
        }
        pairs(&mut self.resources, &other.resources).for_each(|(it, to)| it.at = to.and_then(|to| to.at));
        for (link, to) in pairs(&mut self.links, &other.links) {
            (link.bend, link.via) = to.map(|to| (to.bend, to.via.clone())).unwrap_or_default();
        }
    }

    /// Every stored position, under a key made of names so that it survives reordering by hand.
    fn positions(&mut self) -> Vec<Stored<'_>> {
        let mut all: Vec<Stored> = Vec::new();
        for Agent { name, at, states, devices, goals, plans, transitions, .. } in &mut self.agents {
            all.push((name.clone(), at, None));
            all.extend(devices.iter_mut().map(|it| (format!("device {}", it.name), &mut it.at, None)));
            all.extend(states.iter_mut().map(|it| (format!("{name}.{}", it.name), &mut it.at, None)));
            all.extend(goals.iter_mut().map(|it| (format!("{name}.{}", it.name), &mut it.at, None)));
            all.extend(plans.iter_mut().map(|it| (format!("{name}.{}", it.name), &mut it.at, None)));
            all.extend(transitions.iter_mut().map(|arrow| {
                let key = format!("{name}.{} -> {}", arrow.from, arrow.to.as_deref().unwrap_or_default());
                (key, &mut arrow.bend, Some(&mut arrow.via))
            }));
        }
        all.extend(self.resources.iter_mut().map(|it| (format!("resource {}", it.name), &mut it.at, None)));
        all.extend(self.links.iter_mut().map(|link| {
            let key = format!("link {} -> {}", link.from, link.to);
            (key, &mut link.bend, Some(&mut link.via))
        }));
        number_repeats(all.iter_mut().map(|(key, ..)| key));
        all
    }

    fn note_keys(&self) -> Vec<(String, Element)> {
        let mut all: Vec<_> = self.elements().into_iter().map(|it| (self.describe(it), it)).collect();
        number_repeats(all.iter_mut().map(|(key, _)| key));
        all
    }

    /// A note whose element was renamed by hand becomes part of the design's own.
    fn attach_notes(&mut self, mut notes: BTreeMap<String, String>) {
        let keys = if notes.is_empty() { Vec::new() } else { self.note_keys() };
        self.notes =
            keys.into_iter().filter_map(|(key, element)| Some((element, notes.remove(&key)?))).collect();
        for (key, note) in notes {
            let own = self.notes.entry(Element::Design).or_default();
            *own = format!("{own}\n{key}: {note}").trim_start().to_owned();
        }
    }
}

/// A key, a position, and for an arrow its bend points.
type Stored<'a> = (String, &'a mut Option<Point>, Option<&'a mut Vec<Point>>);

fn number_repeats<'a>(keys: impl Iterator<Item = &'a mut String>) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for key in keys {
        let count = seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            *key = format!("{key} #{count}");
        }
    }
}

fn via_key(arrow: &str, index: usize) -> String {
    format!("{arrow} via {}", index + 1)
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Design", deny_unknown_fields)]
struct File {
    version: u32,
    #[serde(default)]
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    about: String,
    #[serde(default, skip_serializing_if = "is_default")]
    constants: Vec<Constant>,
    #[serde(default, skip_serializing_if = "is_default")]
    messages: Vec<Message>,
    #[serde(default, skip_serializing_if = "is_default")]
    lists: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    tables: Vec<super::Table>,
    #[serde(default, skip_serializing_if = "is_default")]
    schedules: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    inputs: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    people: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    resources: Vec<Resource>,
    #[serde(default)]
    agents: Vec<Agent>,
    #[serde(default, skip_serializing_if = "is_default")]
    links: Vec<Link>,
    #[serde(default, skip_serializing_if = "is_default")]
    properties: Vec<Property>,
    #[serde(default, skip_serializing_if = "is_default")]
    policies: Vec<Policy>,
    #[serde(default, skip_serializing_if = "is_default")]
    evaluation: Option<Evaluation>,
    #[serde(default, skip_serializing_if = "is_default")]
    notes: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    layout: BTreeMap<String, (f32, f32)>,
}

impl Format for File {
    const NAME: &'static str = "Design";
    const VERSION: u32 = 1;
}

/// Moves what a [`Design`] and a [`File`] have in common from one into the other.
macro_rules! carried {
    ($from:ident, $($own:tt)*) => {
        Self {
            name: $from.name,
            about: $from.about,
            constants: $from.constants,
            messages: $from.messages,
            lists: $from.lists,
            tables: $from.tables,
            schedules: $from.schedules,
            inputs: $from.inputs,
            people: $from.people,
            resources: $from.resources,
            agents: $from.agents,
            links: $from.links,
            properties: $from.properties,
            policies: $from.policies,
            evaluation: $from.evaluation,
            $($own)*
        }
    };
}

impl From<File> for Design {
    fn from(file: File) -> Self {
        let mut design = carried!(file, notes: BTreeMap::new());
        design.attach_notes(file.notes);
        let stored = |key: &str| file.layout.get(key).and_then(|&(x, y)| Point::on_canvas(x, y));
        for (key, position, via) in design.positions() {
            *position = stored(&key);
            if let Some(via) = via {
                via.extend((0..).map_while(|index| stored(&via_key(&key, index))));
            }
        }
        design
    }
}

impl From<Design> for File {
    fn from(mut design: Design) -> Self {
        let mut layout = BTreeMap::new();
        for (key, at, via) in design.positions() {
            let via = via.into_iter().flatten().enumerate();
            layout.extend(via.map(|(index, Point(x, y))| (via_key(&key, index), (*x, *y))));
            layout.extend(at.map(|Point(x, y)| (key, (x, y))));
        }
        let keys = design.note_keys().into_iter();
        let notes = keys.filter_map(|(key, element)| Some((key, design.notes.remove(&element)?))).collect();
        carried!(design, version: Self::VERSION, notes, layout)
    }
}

impl Point {
    /// `None` for a position so far out that it cannot be drawn; the element is then laid out anew.
    pub(crate) fn on_canvas(x: f32, y: f32) -> Option<Self> {
        (x.abs() < 1e7 && y.abs() < 1e7).then_some(Self(x, y))
    }
}
