//! The design file: what a design means first, and its layout in a section of its own.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Agent, Constant, Design, Link, Message, Point, Property, Resource, is_default};
use crate::ron_file::{self, Format};
use crate::text_file::{Cause, FileError};

/// The text that a design was read from. Saving keeps its comments and spacing.
#[derive(Clone, Debug, Default)]
pub struct Typed(String);

impl Design {
    pub fn open(path: &Path) -> Result<(Self, Typed), FileError> {
        let (file, text): (File, _) = ron_file::read(path)?;
        Ok((file.into(), Typed(text)))
    }

    pub fn parse(text: &str) -> Result<(Self, Typed), Cause> {
        Ok((ron_file::parse::<File>(text)?.into(), Typed(text.to_owned())))
    }

    /// Saves atomically. A design that came from no file passes `Typed::default()`.
    pub fn save(&self, path: &Path, typed: &Typed) -> Result<(), FileError> {
        ron_file::write(path, &File::from(self.clone()), &typed.0)
    }

    pub fn to_text(&self, typed: &Typed) -> Result<String, Cause> {
        ron_file::to_text(&File::from(self.clone()), &typed.0)
    }

    /// Every stored position, under a key made of names so that it survives reordering by hand.
    fn positions(&mut self) -> Vec<(String, &mut Option<Point>)> {
        let mut all = Vec::new();
        for Agent { name, at, states, devices, goals, plans, transitions, .. } in &mut self.agents {
            all.push((name.clone(), at));
            all.extend(devices.iter_mut().map(|device| (format!("device {}", device.name), &mut device.at)));
            all.extend(states.iter_mut().map(|state| (format!("{name}.{}", state.name), &mut state.at)));
            all.extend(goals.iter_mut().map(|goal| (format!("{name}.{}", goal.name), &mut goal.at)));
            all.extend(plans.iter_mut().map(|plan| (format!("{name}.{}", plan.name), &mut plan.at)));
            all.extend(transitions.iter_mut().map(|arrow| {
                (
                    format!("{name}.{} -> {}", arrow.from, arrow.to.as_deref().unwrap_or_default()),
                    &mut arrow.bend,
                )
            }));
        }
        all.extend(self.resources.iter_mut().map(|it| (format!("resource {}", it.name), &mut it.at)));
        let mut seen: HashMap<String, usize> = HashMap::new();
        for (key, _) in &mut all {
            let count = seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                *key = format!("{key} #{count}");
            }
        }
        all
    }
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
    layout: BTreeMap<String, (f32, f32)>,
}

impl Format for File {
    const NAME: &'static str = "Design";
    const VERSION: u32 = 1;
}

impl From<File> for Design {
    fn from(file: File) -> Self {
        let File {
            version: _,
            name,
            about,
            constants,
            messages,
            lists,
            schedules,
            inputs,
            people,
            resources,
            agents,
            links,
            properties,
            layout,
        } = file;
        let mut design = Self {
            name,
            about,
            constants,
            messages,
            lists,
            schedules,
            inputs,
            people,
            resources,
            agents,
            links,
            properties,
        };
        for (key, position) in design.positions() {
            *position = layout.get(&key).and_then(|&(x, y)| Point::on_canvas(x, y));
        }
        design
    }
}

impl From<Design> for File {
    fn from(mut design: Design) -> Self {
        let layout = design
            .positions()
            .into_iter()
            .filter_map(|(key, at)| at.map(|Point(x, y)| (key, (x, y))))
            .collect();
        let Design {
            name,
            about,
            constants,
            messages,
            lists,
            schedules,
            inputs,
            people,
            resources,
            agents,
            links,
            properties,
        } = design;
        Self {
            version: Self::VERSION,
            name,
            about,
            constants,
            messages,
            lists,
            schedules,
            inputs,
            people,
            resources,
            agents,
            links,
            properties,
            layout,
        }
    }
}

impl Point {
    /// `None` for a position so far out that it cannot be drawn; the element is then laid out anew.
    pub(crate) fn on_canvas(x: f32, y: f32) -> Option<Self> {
        (x.abs() < 1e7 && y.abs() < 1e7).then_some(Self(x, y))
    }
}
