//! The diagram in view, and the positions that it gives to what had none.

use egui::{Context, Rect};
use netwright_model::design::{Design, Element};
use netwright_model::id::AgentId;

use super::{Editor, edits};
use crate::diagram::{self, Captions, Figure, Item, Scene};
use crate::studio::background::Background;

/// With more boxes and arrows than this to place, the window does not wait for the layout.
const MOST_TO_WAIT_FOR: usize = 24;
/// With more states and transitions than this, a drag redraws only what it moves.
const MOST_TO_REDRAW: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Diagram {
    System,
    /// Every agent's states, as the roles of a protocol.
    Roles,
    States(AgentId),
    Goals(AgentId),
    /// No drawing, but the editor of a reasoner or of the evaluation.
    Form(Element),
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
    /// Whether it has been patched during a drag, and must be drawn anew afterwards.
    is_patched: bool,
}

impl Diagram {
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Self::States(agent) | Self::Goals(agent) => Some(agent),
            Self::System | Self::Roles => None,
            Self::Form(element) => element.agent(),
        }
    }
}

impl Source {
    fn draw(self) -> Picture {
        let design = &self.design;
        let of_agent =
            |id, draw: fn(AgentId, &_) -> Scene| design.agent(id).map(|it| draw(id, it)).unwrap_or_default();
        let scene = match self.diagram {
            Diagram::System => diagram::system(design, &self.captions),
            Diagram::Roles => diagram::protocol(design),
            Diagram::States(id) => of_agent(id, diagram::machine),
            Diagram::Goals(id) => of_agent(id, diagram::goals),
            Diagram::Form(_) => Scene::default(),
        };
        Picture { source: self, scene, is_patched: false }
    }

    fn is_slow(&self) -> bool {
        let agents = self.design.agents.iter();
        let unplaced =
            |agent: &netwright_model::design::Agent| match agent.states.iter().any(|it| it.at.is_some()) {
                true => 0,
                false => agent.states.len() + agent.transitions.len(),
            };
        let work = match self.diagram {
            Diagram::System if agents.clone().any(|it| it.at.is_some()) => 0,
            Diagram::System => {
                agents.map(|it| 1 + 2 * it.devices.len()).sum::<usize>() + self.design.links.len()
            }
            Diagram::Form(_) => 0,
            Diagram::Roles => agents.map(|it| it.transitions.len() / 10).sum(),
            Diagram::States(id) => self.design.agent(id).map_or(0, unplaced),
            Diagram::Goals(id) => {
                self.design.agent(id).map_or(0, |it| 2 * it.plans.iter().filter(|it| it.at.is_none()).count())
            }
        };
        work > MOST_TO_WAIT_FOR
    }
}

impl Picture {
    /// Whether it is drawn from stored positions, so that its boxes can be moved.
    pub fn is_placed(&self) -> bool {
        self.source.diagram != Diagram::Roles
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Element, &Item)> {
        let boxes =
            self.scene.items.iter().filter(|item| matches!(item.figure, Figure::Node | Figure::Frame { .. }));
        boxes.filter_map(|item| Some((item.element()?, item)))
    }

    /// Whether the element's stored position is its place on this diagram.
    pub fn places(&self, element: Element, item: &Item) -> bool {
        self.is_placed()
            && (matches!(element, Element::State(..)) || !matches!(item.figure, Figure::Frame { .. }))
    }

    /// Takes on the design's positions, if this is a large machine.
    fn catch_up(&mut self, design: &Design) -> Option<()> {
        let Diagram::States(id) = self.source.diagram else { return None };
        let agent = design.agent(id).filter(|it| it.states.len() + it.transitions.len() > MOST_TO_REDRAW)?;
        let drawn = edits::agent_mut(&mut self.source.design, id)?;
        if drawn.states.iter().any(|state| state.at.is_none()) {
            return None;
        }
        diagram::carry(&mut self.scene, id, drawn, agent);
        self.is_patched = true;
        Some(())
    }

    /// Gives each box that has no position the one that it is seen at.
    pub fn pin(&self, design: &mut Design) {
        for (element, item) in self.nodes().filter(|&(element, item)| self.places(element, item)) {
            if let Some(layout) = edits::layout_of(design, element) {
                layout.get_or_insert(diagram::point(item.rect.center()));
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

    /// The room that a diagram takes, unless that is known only after a slow layout.
    pub(super) fn bounds_of(&self, diagram: Diagram) -> Option<Rect> {
        let source = Source { design: self.design.clone(), diagram, captions: Captions::new() };
        match &self.picture {
            Some(shown) if shown.source.diagram == diagram && shown.source.design == source.design => {
                Some(shown.scene.bounds())
            }
            _ => (!source.is_slow()).then(|| source.draw().scene.bounds()),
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
        match self.picture.take() {
            Some(old) if is_current(&old.source) && (self.drag.is_some() || !old.is_patched) => {
                return Some(old);
            }
            // Only the captions have changed, so the layout need not be found again.
            Some(mut old)
                if old.source.diagram == Diagram::System
                    && self.diagram == Diagram::System
                    && old.source.design == self.design =>
            {
                let mut placed = self.design.clone();
                old.pin(&mut placed);
                (old.scene, old.source.captions) = (diagram::system(&placed, &captions), captions);
                return Some(old);
            }
            Some(mut old) if self.drag.is_some() && old.source.diagram == self.diagram => {
                old.catch_up(&self.design);
                if is_current(&old.source) {
                    return Some(old);
                }
            }
            _ => {}
        }
        if let Some((source, mut job)) = self.layout.take().filter(|(source, _)| is_current(source)) {
            let done = job.take();
            self.layout = done.is_none().then_some((source, job));
            return done;
        }
        let source = Source { design: self.design.clone(), diagram: self.diagram, captions };
        if source.is_slow() {
            self.layout = Some((source.clone(), Background::compute(ctx, move || source.draw())));
            return None;
        }
        Some(source.draw())
    }
}
