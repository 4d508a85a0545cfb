//! A design being drawn: its history, what is selected, and the views that change it.

mod arranging;
mod clipboard;
mod details;
mod dragging;
mod drawing;
mod edits;
mod forms;
mod inspector;
mod outline;
mod picture;
mod policies;
mod typing;

use std::collections::BTreeMap;

use dragging::Drag;
use edits::Addition;
pub use edits::free_name;
use egui::{Context, Id, Pos2, Rect, Vec2, ViewportCommand};
pub use forms::TurtlePlace;
use netwright_model::design::{Design, Element, Typed};
pub use picture::Diagram;
use picture::{Picture, Source};
use typing::{Site, Typing};

use super::background::Background;
use super::canvas::Camera;
use super::command::Command;
use super::history::History;
use super::renaming::Renaming;
use crate::diagram;

pub struct Editor {
    pub design: Design,
    history: History<Design, Origin>,
    diagram: Diagram,
    /// In the order in which they were chosen.
    selection: Vec<Element>,
    /// Something that was selected from a list, and is yet to be scrolled into view.
    to_reveal: Option<Element>,
    cameras: BTreeMap<Diagram, Camera>,
    last_drawn: Option<Diagram>,
    picture: Option<Picture>,
    layout: Option<(Source, Background<Picture>)>,
    drag: Option<Drag>,
    typing: Option<Typing>,
    /// The text field that had the keyboard in the last frame.
    field: Option<Id>,
    /// Why the last thing that was asked for was not done.
    refusal: Option<String>,
    scratch: forms::Scratch,
}

/// How a step of the history stands to the files. Going back to it brings back its comments too.
#[derive(Clone)]
struct Origin {
    /// The file's text when the step was made or last saved.
    typed: Typed,
    renamings: Vec<Renaming>,
}

impl Editor {
    pub fn new(design: Design, typed: Typed) -> Self {
        Self {
            history: History::new(design.clone(), Origin { typed, renamings: Vec::new() }),
            design,
            diagram: Diagram::System,
            selection: Vec::new(),
            to_reveal: None,
            cameras: BTreeMap::new(),
            last_drawn: None,
            picture: None,
            layout: None,
            drag: None,
            typing: None,
            field: None,
            refusal: None,
            scratch: forms::Scratch::default(),
        }
    }

    /// The selected element, if there is just one.
    pub fn selected(&self) -> Option<Element> {
        if let [only] = self.selection[..] { Some(only) } else { None }
    }

    /// Those that have not been undone, oldest first.
    pub fn renamings(&self) -> &[Renaming] {
        &self.history.extra.renamings
    }

    /// The text whose comments a save keeps.
    pub fn typed(&self) -> &Typed {
        &self.history.extra.typed
    }

    pub fn note_saved(&mut self, typed: Typed) {
        self.history.annotate(&self.design, |origin| origin.typed = typed);
    }

    /// Takes a design that was read, as one step of undo. No undoing drops the comments of its text.
    pub fn take_on(&mut self, design: Design, typed: &Typed, renamings: Vec<Renaming>) {
        self.replace(design);
        self.history.annotate(&self.design, |origin| *origin = Origin { typed: typed.clone(), renamings });
        self.history.annotate_others(|origin| origin.typed = typed.clone());
    }

    pub fn camera(&mut self) -> &mut Camera {
        self.cameras.entry(self.diagram).or_default()
    }

    /// Selects an element, and shows the diagram that it is on.
    pub fn go_to(&mut self, element: Element) {
        self.select([element]);
        self.show(element);
    }

    /// Brings an element into view. For an agent, that is its states.
    pub fn show(&mut self, element: Element) {
        self.to_reveal = Some(element);
        self.diagram = match (element, self.diagram) {
            _ if edits::has_form(&self.design, element) => Diagram::Form(element),
            (Element::Behaviour(agent, _), diagram) if diagram.agent() == Some(agent) => diagram,
            (Element::State(..) | Element::Arrow(..), Diagram::Roles) => Diagram::Roles,
            (Element::Goal(agent, _), _) => Diagram::Goals(agent),
            (Element::Plan(agent, _), Diagram::Goals(_)) => Diagram::Goals(agent),
            (Element::Design | Element::Link(_) | Element::Resource(_), _) => Diagram::System,
            (Element::Device(..) | Element::Belief(..), diagram) => diagram,
            (_, diagram) => element.agent().map_or(diagram, Diagram::States),
        };
    }

    /// Shows the states of an agent or a plan, or an element's form.
    fn enter(&mut self, element: Element) {
        self.go_to(element);
        if self.diagram != Diagram::Form(element) {
            self.diagram = element.agent().map_or(self.diagram, Diagram::States);
        }
    }

    pub fn add_evaluation(&mut self) {
        self.add(Addition::Evaluation);
    }

    pub fn open(&mut self, diagram: Diagram) {
        self.select([]);
        self.diagram = diagram;
    }

    /// Makes one step of undo out of a change that was worked out elsewhere.
    pub fn replace(&mut self, design: Design) {
        self.finish_typing();
        self.history.end_gesture(&self.design);
        self.design = design;
        self.start_afresh();
    }

    /// Makes a change that leaves every element where it is in its list.
    pub fn amend(&mut self, change: impl FnOnce(&mut Design)) {
        self.finish_typing();
        change(&mut self.design);
    }

    /// What Delete would take. A stray key among an agent's states must not take the whole agent.
    fn removable(&self) -> Vec<Element> {
        let is_spared =
            |it: &Element| *it == Element::Design || Some(*it) == self.diagram.agent().map(Element::Agent);
        self.selection.iter().copied().filter(|it| !is_spared(it)).collect()
    }

    pub fn can(&self, command: Command) -> bool {
        let boxes = || self.selected_boxes().len();
        let movable = || if self.diagram == Diagram::Roles { 0 } else { boxes() };
        match command {
            Command::Undo => self.history.can_undo(&self.design),
            Command::Redo => self.history.can_redo(),
            Command::Straighten => {
                self.selection.iter().any(|it| matches!(it, Element::Arrow(..) | Element::Link(_)))
            }
            Command::Retype => self
                .selected()
                .is_some_and(|it| !matches!(it, Element::Link(_) | Element::Design | Element::Evaluation)),
            Command::Delete => !self.removable().is_empty(),
            Command::Cut | Command::Copy | Command::Duplicate => {
                self.removable().into_iter().any(clipboard::can_copy)
            }
            Command::Enter => self.selected().is_some_and(|it| {
                matches!(it, Element::Agent(_) | Element::Plan(..)) || edits::has_form(&self.design, it)
            }),
            Command::Add
            | Command::Arrange
            | Command::SelectAll
            | Command::SelectNext
            | Command::SelectAlso => self.has_canvas(),
            Command::AddTransition => false,
            Command::Connect => matches!(boxes(), 1 | 2),
            Command::Left | Command::Right | Command::Up | Command::Down => movable() > 0,
            Command::AlignRow | Command::AlignColumn => movable() > 1,
            Command::Distribute => movable() > 2,
            _ => true,
        }
    }

    /// Does one of the commands of the Edit and Draw menus.
    pub fn perform(&mut self, ctx: &Context, command: Command) {
        match command {
            Command::Undo | Command::Redo => {
                let step = if command == Command::Undo { History::undo } else { History::redo };
                step(&mut self.history, &mut self.design);
                self.start_afresh();
            }
            Command::Retype => self.selected().into_iter().for_each(|element| self.retype(element)),
            Command::Straighten => {
                let arrows =
                    self.selection.iter().filter(|it| matches!(it, Element::Arrow(..) | Element::Link(_)));
                arrows.for_each(|&arrow| edits::forget_layout(&mut self.design, arrow));
            }
            Command::Delete => self.delete(&self.removable()),
            Command::Copy => self.copied().into_iter().for_each(|text| ctx.copy_text(text)),
            Command::Cut => {
                let Some(text) = self.copied() else { return };
                ctx.copy_text(text);
                self.delete(&clipboard::chosen(&self.removable()));
            }
            Command::Enter => self.selected().into_iter().for_each(|element| self.enter(element)),
            Command::Paste => ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Duplicate => self.copied().into_iter().for_each(|text| self.paste(&text)),
            _ => self.arrange(command),
        }
    }

    fn copied(&self) -> Option<String> {
        let mut design = self.design.clone();
        self.picture.iter().for_each(|picture| picture.pin(&mut design));
        clipboard::copy(&design, &self.removable())
    }

    /// Puts what was copied to the right of everything else.
    pub fn paste(&mut self, text: &str) {
        let host = self.diagram.agent().or(self.selection.first().and_then(|it| it.agent()));
        let copied = match clipboard::Copied::parse(text) {
            Ok(copied) => copied,
            Err(reason) => return self.refusal = Some(reason.to_owned()),
        };
        let onto = host.filter(|_| copied.needs_host()).map_or(Diagram::System, Diagram::States);
        let taken = self.bounds_of(onto).filter(Rect::is_finite);
        let corner = taken.map_or(Pos2::ZERO, |it| it.right_top() + Vec2::new(160.0, 50.0));
        match clipboard::paste(&mut self.design, copied, host, diagram::point(corner)) {
            Ok(added) => {
                match added.first() {
                    Some(Element::Agent(_)) if self.diagram != Diagram::Roles => {
                        self.diagram = Diagram::System
                    }
                    Some(Element::Agent(_)) | None => {}
                    Some(&part) => self.show(part),
                }
                self.select(added);
                self.camera().fitting = true;
            }
            Err(reason) => self.refusal = Some(reason.to_owned()),
        }
    }

    /// Closes the undo step unless a drag, or typing in one field, is still going on.
    pub fn end_frame(&mut self, ctx: &Context) {
        self.settle_typing(ctx);
        self.leave_lost_form();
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

    pub fn select(&mut self, selection: impl IntoIterator<Item = Element>) {
        let selection: Vec<_> = selection.into_iter().collect();
        if selection != self.selection {
            self.finish_typing();
            self.selection = selection;
        }
    }

    fn add(&mut self, addition: Addition) -> Option<Element> {
        self.finish_typing();
        self.history.end_gesture(&self.design);
        let element = edits::add(&mut self.design, addition)?;
        self.select([element]);
        self.begin_typing(element, Site::Inspector);
        Some(element)
    }

    fn delete(&mut self, elements: &[Element]) {
        self.finish_typing();
        self.pin_picture();
        self.design.remove(elements);
        if let Diagram::Form(Element::Belief(agent, _)) = self.diagram
            && elements.iter().any(|it| matches!(it, Element::Belief(..)))
        {
            // The beliefs after it have new ids.
            self.diagram = Diagram::States(agent);
        }
        if elements.iter().any(|it| matches!(it, Element::Agent(_))) {
            // The agents after it have new ids.
            self.cameras.retain(|diagram, _| diagram.agent().is_none());
            self.diagram = self.diagram.agent().map_or(self.diagram, |_| Diagram::System);
        }
        self.start_afresh();
    }

    fn leave_lost_form(&mut self) {
        if let Diagram::Form(element) = self.diagram
            && !edits::has_form(&self.design, element)
        {
            self.diagram = element.agent().map_or(Diagram::System, Diagram::States);
        }
    }

    /// Forgets everything that points into the design, whose elements may have new ids.
    fn start_afresh(&mut self) {
        (self.selection, self.picture, self.drag) = (Vec::new(), None, None);
        if self.diagram.agent().is_some_and(|agent| self.design.agent(agent).is_none()) {
            self.diagram = Diagram::System;
        }
    }
}
