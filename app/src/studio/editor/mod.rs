//! A design being drawn: its history, what is selected, and the views that change it.

mod drawing;
mod edits;
mod history;
mod inspector;
mod outline;
mod typing;

use std::collections::BTreeMap;

use egui::{Context, Id};
use netwright_model::design::{Design, Element};
use netwright_model::id::AgentId;
use netwright_model::problem::Problem;

pub use edits::without_layout;

use super::canvas::Camera;
use super::command::Command;
use crate::diagram::{self, Captions, Figure, Mark, Scene};
use drawing::Drag;
use edits::Addition;
use history::History;
use typing::{Site, Typing};

pub struct Editor {
    pub design: Design,
    history: History,
    diagram: Diagram,
    selection: Option<Element>,
    /// Something that was selected from a list, and is yet to be scrolled into view.
    to_reveal: Option<Element>,
    cameras: BTreeMap<Diagram, Camera>,
    picture: Option<Picture>,
    drag: Option<Drag>,
    typing: Option<Typing>,
    /// The text field that had the keyboard in the last frame.
    field: Option<Id>,
    /// Why the last name that was typed was not taken.
    refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Diagram {
    System,
    Machine(AgentId),
}

/// A scene, and everything that it was made from.
struct Picture {
    design: Design,
    diagram: Diagram,
    captions: Captions,
    scene: Scene,
}

/// What checking and running have to say about the elements of a design.
#[derive(Default)]
pub struct Overlay<'a> {
    pub problems: &'a [Problem],
    pub marks: Vec<(Element, Mark)>,
    pub captions: Captions,
}

impl Overlay<'_> {
    fn problems_of(&self, element: Element) -> Vec<&Problem> {
        self.problems.iter().filter(|problem| problem.element == element).collect()
    }

    /// An agent carries the faults of everything in it.
    fn marks_of(&self, element: Element) -> impl Iterator<Item = Mark> {
        let problems = self.problems.iter().map(|problem| (problem.element, Mark::Error));
        problems.chain(self.marks.iter().copied()).filter_map(move |(marked, mark)| {
            let inherits = mark <= Mark::Error && marked.agent().map(Element::Agent) == Some(element);
            (marked == element || inherits).then_some(mark)
        })
    }
}

impl Editor {
    pub fn new(design: Design) -> Self {
        Self {
            history: History::new(design.clone()),
            design,
            diagram: Diagram::System,
            selection: None,
            to_reveal: None,
            cameras: BTreeMap::new(),
            picture: None,
            drag: None,
            typing: None,
            field: None,
            refusal: None,
        }
    }

    pub fn selection(&self) -> Option<Element> {
        self.selection
    }

    pub fn camera(&mut self) -> &mut Camera {
        self.cameras.entry(self.diagram).or_default()
    }

    /// Selects an element, and shows the diagram that it is on.
    pub fn go_to(&mut self, element: Element) {
        self.select(Some(element));
        self.show(element);
    }

    /// Brings an element into view. For an agent, that is its states.
    pub fn show(&mut self, element: Element) {
        self.to_reveal = Some(element);
        self.diagram = match element {
            Element::Agent(agent) | Element::State(agent, _) | Element::Arrow(agent, _) => {
                Diagram::Machine(agent)
            }
            Element::Design | Element::Link(_) | Element::Resource(_) => Diagram::System,
            _ => self.diagram,
        };
    }

    pub fn shows_system(&self) -> bool {
        self.diagram == Diagram::System
    }

    pub fn can(&self, command: Command) -> bool {
        match (command, self.selection) {
            (Command::Undo, _) => self.history.can_undo(&self.design),
            (Command::Redo, _) => self.history.can_redo(),
            (Command::Straighten, selection) => matches!(selection, Some(Element::Arrow(..))),
            (Command::Retype, Some(Element::Link(_))) => false,
            // A stray key among an agent's states must not take the whole agent.
            (Command::Delete, Some(Element::Agent(_))) => self.shows_system(),
            (Command::Delete | Command::Retype, selection) => {
                selection.is_some_and(|it| it != Element::Design)
            }
            _ => true,
        }
    }

    /// Does one of the commands of the Edit menu.
    pub fn perform(&mut self, command: Command) {
        match (command, self.selection) {
            (Command::Undo, _) => self.travel(History::undo),
            (Command::Redo, _) => self.travel(History::redo),
            (Command::Retype, Some(element)) => self.retype(element),
            (Command::Straighten, Some(arrow)) => self.forget_layout(arrow),
            (Command::Delete, Some(element)) => self.delete(element),
            (Command::Arrange, _) => {
                let items = self.picture.take().into_iter().flat_map(|picture| picture.scene.items);
                items.filter_map(|item| item.element()).for_each(|element| self.forget_layout(element));
                self.camera().fitting = true;
            }
            _ => {}
        }
    }

    /// Closes the undo step unless a drag, or typing in one field, is still going on.
    pub fn end_frame(&mut self, ctx: &Context) {
        self.settle_typing(ctx);
        self.keep_positions();
        let field = ctx.memory(|memory| memory.focused()).filter(|_| ctx.text_edit_focused());
        let same_field = field.is_some() && self.field.is_none_or(|last| Some(last) == field);
        let just_added = self.field.is_none() && self.typing.is_some();
        if !(same_field || just_added || ctx.dragged_id().is_some()) {
            self.history.end_gesture(&self.design);
        }
        self.field = field;
    }

    pub fn take_refusal(&mut self) -> Option<String> {
        self.refusal.take()
    }

    pub fn select(&mut self, selection: Option<Element>) {
        if selection != self.selection {
            self.finish_typing();
            self.selection = selection;
        }
    }

    fn add(&mut self, addition: Addition) -> Option<Element> {
        self.finish_typing();
        self.history.end_gesture(&self.design);
        let element = edits::add(&mut self.design, addition)?;
        self.select(Some(element));
        self.begin_typing(element, Site::Inspector);
        Some(element)
    }

    fn delete(&mut self, element: Element) {
        self.finish_typing();
        self.pin_picture();
        edits::delete(&mut self.design, element);
        if let Element::Agent(_) = element {
            // The agents after it have new ids.
            self.cameras.retain(|diagram, _| *diagram == Diagram::System);
            self.diagram = Diagram::System;
        }
        (self.selection, self.picture, self.drag) = (None, None, None);
    }

    fn travel(&mut self, step: fn(&mut History, &mut Design)) {
        step(&mut self.history, &mut self.design);
        (self.selection, self.picture, self.drag) = (None, None, None);
        if matches!(self.diagram, Diagram::Machine(agent) if self.design.agent(agent).is_none()) {
            self.diagram = Diagram::System;
        }
    }

    fn forget_layout(&mut self, element: Element) {
        if let Some(layout) = edits::layout_of(&mut self.design, element) {
            *layout = None;
        }
    }

    /// After an edit, boxes that were placed automatically stay where the designer saw them.
    fn keep_positions(&mut self) {
        if self.picture.as_ref().is_some_and(|picture| picture.design != self.design) {
            self.pin_picture();
        }
    }

    fn pin_picture(&mut self) {
        let items = self.picture.iter().flat_map(|picture| &picture.scene.items);
        for item in items.filter(|item| item.figure == Figure::Node) {
            if let Some(layout) =
                item.element().and_then(|element| edits::layout_of(&mut self.design, element))
            {
                layout.get_or_insert(diagram::point(item.rect.center()));
            }
        }
    }

    /// The picture of the design as it is now; the caller puts it back.
    fn take_picture(&mut self, captions: &Captions) -> Picture {
        self.keep_positions();
        let is_current = |old: &Picture| {
            old.diagram == self.diagram && old.captions == *captions && old.design == self.design
        };
        self.picture.take().filter(is_current).unwrap_or_else(|| {
            let scene = match self.diagram {
                Diagram::System => diagram::system(&self.design, captions),
                Diagram::Machine(id) => {
                    self.design.agent(id).map(|it| diagram::machine(id, it)).unwrap_or_default()
                }
            };
            Picture { design: self.design.clone(), diagram: self.diagram, captions: captions.clone(), scene }
        })
    }
}
