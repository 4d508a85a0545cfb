//! The diagram in view, and the positions that it gives to what had none.

use egui::{Context, Vec2};
use netwright_model::design::{Design, Element};
use netwright_model::id::AgentId;

use super::{Editor, edits};
use crate::diagram::{self, Captions, Figure, Item, Lane, Scene};
use crate::studio::background::Background;

/// With more boxes and arrows than this to place, the window does not wait for the layout.
const MOST_TO_WAIT_FOR: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Diagram {
    System,
    /// Every agent's states, as the roles of a protocol.
    Roles,
    States(AgentId),
    Goals(AgentId),
}

/// Everything that a scene is made from.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub design: Design,
    pub diagram: Diagram,
    captions: Captions,
}

pub struct Picture {
    pub source: Source,
    pub scene: Scene,
    pub lanes: Vec<Lane>,
    /// Whether the lanes were held still for a drag.
    is_held: bool,
}

impl Diagram {
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Self::States(agent) | Self::Goals(agent) => Some(agent),
            Self::System | Self::Roles => None,
        }
    }
}

impl Source {
    fn draw(self, steady: &[Lane]) -> Picture {
        let design = &self.design;
        let of_agent =
            |id, draw: fn(AgentId, &_) -> Scene| design.agent(id).map(|it| draw(id, it)).unwrap_or_default();
        let (scene, lanes) = match self.diagram {
            Diagram::System => (diagram::system(design, &self.captions), Vec::new()),
            Diagram::Roles => diagram::roles(design, steady),
            Diagram::States(id) => (of_agent(id, diagram::machine), Vec::new()),
            Diagram::Goals(id) => (of_agent(id, diagram::goals), Vec::new()),
        };
        Picture { source: self, scene, lanes, is_held: !steady.is_empty() }
    }

    fn is_slow(&self) -> bool {
        let agents = self.design.agents.iter();
        let unplaced =
            |agent: &netwright_model::design::Agent| match agent.states.iter().any(|it| it.at.is_some()) {
                true => 0,
                false => agent.states.len() + agent.transitions.len(),
            };
        let work = match self.diagram {
            Diagram::System => 3 * agents.filter(|it| it.at.is_none()).count(),
            Diagram::Roles => agents.map(unplaced).sum(),
            Diagram::States(id) => self.design.agent(id).map_or(0, unplaced),
            Diagram::Goals(id) => {
                self.design.agent(id).map_or(0, |it| 2 * it.plans.iter().filter(|it| it.at.is_none()).count())
            }
        };
        work > MOST_TO_WAIT_FOR
    }
}

impl Picture {
    /// From stored positions to those in the scene.
    pub fn offset(&self, element: Element) -> Vec2 {
        element.agent().and_then(|agent| self.lanes.get(agent.index())).map_or(Vec2::ZERO, |lane| lane.offset)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Element, &Item)> {
        let boxes =
            self.scene.items.iter().filter(|item| matches!(item.figure, Figure::Node | Figure::Frame { .. }));
        boxes.filter_map(|item| Some((item.element()?, item)))
    }

    /// Whether the element's stored position is its place on this diagram.
    pub fn places(element: Element, item: &Item) -> bool {
        matches!(element, Element::State(..)) || !matches!(item.figure, Figure::Frame { .. })
    }

    /// Gives each box that has no position the one that it is seen at.
    pub fn pin(&self, design: &mut Design) {
        for (element, item) in self.nodes().filter(|&(element, item)| Self::places(element, item)) {
            if let Some(layout) = edits::layout_of(design, element) {
                layout.get_or_insert(diagram::point(item.rect.center() - self.offset(element)));
            }
        }
    }
}

impl Editor {
    /// After an edit, boxes that were placed automatically stay where the designer saw them.
    pub(super) fn keep_positions(&mut self) {
        if self.picture.as_ref().is_some_and(|picture| picture.source.design != self.design) {
            self.pin_picture();
        }
    }

    pub(super) fn pin_picture(&mut self) {
        self.picture.iter().for_each(|picture| picture.pin(&mut self.design));
    }

    /// The picture of the design as it is now, unless that is being laid out; the caller puts it back.
    pub(super) fn take_picture(&mut self, ctx: &Context, captions: &Captions) -> Option<Picture> {
        self.keep_positions();
        let captions = if self.diagram == Diagram::System { captions.clone() } else { Captions::new() };
        let is_current = |old: &Source| {
            old.diagram == self.diagram && old.captions == captions && old.design == self.design
        };
        let steady = match self.picture.take() {
            Some(old) if is_current(&old.source) && (self.drag.is_some() || !old.is_held) => {
                return Some(old);
            }
            Some(old) if self.drag.is_some() => old.lanes,
            _ => Vec::new(),
        };
        if let Some((source, mut job)) = self.layout.take().filter(|(source, _)| is_current(source)) {
            let done = job.take();
            self.layout = done.is_none().then_some((source, job));
            return done;
        }
        let source = Source { design: self.design.clone(), diagram: self.diagram, captions };
        if source.is_slow() {
            self.layout = Some((source.clone(), Background::compute(ctx, move || source.draw(&[]))));
            return None;
        }
        Some(source.draw(&steady))
    }
}
