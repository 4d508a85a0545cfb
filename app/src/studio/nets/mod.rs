//! The tabs that show a net: its picture, its matrices and its reachability graph.

mod editor;
mod edits;
mod matrices;
mod reachability;
mod table;

use std::collections::HashMap;

pub use editor::NetEditor;
pub use edits::forget_layout;
use egui::Ui;
use netwright_model::design::Element;
use netwright_model::id::TransitionId;
use netwright_model::net::{Marking, Net};
use netwright_model::program::Program;
use netwright_model::words::counted;
use reachability::Reachability;

use super::background::Background;
use super::canvas::{Camera, Canvas, Emphasis};
use super::widgets::placeholder;
use crate::analysis::Subject;
use crate::diagram::{self, Item, Look, Mark, Scene};

/// What each tab has worked out about one net. Nothing is worked out until its tab is opened.
#[derive(Default)]
pub struct NetViews {
    subject: Option<Subject>,
    pub camera: Camera,
    bookkeeping: bool,
    scene: Option<Background<Scene>>,
    /// Whether the scene has yet to be seen.
    is_fresh: bool,
    /// The selection that the view has already been moved to.
    revealed: Option<Element>,
    matrices: matrices::Matrices,
    reachability: Option<Reachability>,
}

pub enum Clicked {
    Fire(TransitionId),
    Select(Element),
    Open(Element),
}

impl NetViews {
    fn follow(&mut self, subject: &Subject) {
        if !self.subject.as_ref().is_some_and(|last| std::ptr::eq(last.net(), subject.net())) {
            (self.subject, self.scene, self.reachability) = (Some(subject.clone()), None, None);
            self.matrices.forget();
        }
    }

    pub fn options(&mut self, ui: &mut Ui, subject: &Subject) {
        ui.weak(size(subject.net()));
        ui.add_space(10.0);
        if ui.checkbox(&mut self.bookkeeping, "Show bookkeeping").changed() {
            self.scene = None;
        }
    }

    /// A design's net, with the tokens of `marking` if there is one, and what stands for `selected` marked.
    pub fn picture(
        &mut self,
        ui: &mut Ui,
        subject: &Subject,
        marking: Option<&Marking>,
        selected: Option<Element>,
        may_fire: bool,
    ) -> Option<Clicked> {
        self.follow(subject);
        let Subject::Design { program, .. } = subject else { return None };
        let job = self.scene.get_or_insert_with(|| {
            (self.is_fresh, self.revealed) = (true, None);
            let (program, bookkeeping) = (program.clone(), self.bookkeeping);
            Background::compute(ui.ctx(), move || diagram::program(&program, bookkeeping))
        });
        let Some(scene) = job.poll() else {
            placeholder(ui, "Laying out the net…");
            return None;
        };
        if std::mem::take(&mut self.is_fresh) {
            self.camera.start_reading(scene.bounds(), ui.available_size());
        }
        let canvas = self.camera.show(ui, scene);
        self.camera.follow_drag(&canvas);
        let is_selected = |item: &Item| {
            selected.is_some_and(|it| {
                !matches!(it, Element::Agent(_) | Element::Design) && origins(program, item).contains(&it)
            })
        };
        if std::mem::replace(&mut self.revealed, selected) != selected {
            scene.items.iter().find(|item| is_selected(item)).into_iter().for_each(|item| {
                self.camera.reveal(item.rect.translate(egui::vec2(-item.rect.center().x, 0.0)), &canvas)
            });
            ui.ctx().request_repaint();
        }
        let enabled =
            marking.filter(|_| may_fire).into_iter().flat_map(|marking| program.net.enabled(marking));
        let enabled: HashMap<_, _> = enabled.map(|id| (Look::of(program, id), id)).collect();
        let stands_for = |id| match self.bookkeeping {
            true => Some(id)
                .filter(|&id| may_fire && marking.is_some_and(|it| it.enables(program.net.transition(id)))),
            false => enabled.get(&Look::of(program, id)).copied(),
        };
        canvas.paint(ui, scene, |item| {
            emphasis(ui, &canvas, &program.net, item, marking, is_selected(item), |id| {
                stands_for(id).is_some()
            })
        });
        canvas.advise(
            ui,
            false,
            "A place is drawn again wherever it is needed",
            "Double-click to go to the drawing.",
        );
        let item = canvas
            .hit(scene, canvas.response.interact_pointer_pos().filter(|_| canvas.response.clicked())?)?;
        if let Some(diagram::Subject::Transition(id)) = item.subject
            && let Some(id) = stands_for(id)
        {
            return Some(Clicked::Fire(id));
        }
        let origins = origins(program, item);
        let element = *origins.iter().find(|it| matches!(it, Element::Arrow(..))).or(origins.first())?;
        self.revealed = Some(element);
        Some(if canvas.is_double_clicked() { Clicked::Open(element) } else { Clicked::Select(element) })
    }

    pub fn matrices(&mut self, ui: &mut Ui, subject: &Subject, trace: Option<&[TransitionId]>) {
        self.follow(subject);
        self.matrices.show(ui, subject, trace);
    }

    pub fn reachability(&mut self, ui: &mut Ui, subject: &Subject) {
        self.follow(subject);
        self.reachability.get_or_insert_with(|| Reachability::new(ui, subject)).show(ui, subject);
    }
}

/// The drawn elements that a place or a transition stands for.
fn origins(program: &Program, item: &Item) -> Vec<Element> {
    match item.subject {
        Some(diagram::Subject::Place(id)) => vec![program.places[id.index()].element],
        Some(diagram::Subject::Transition(id)) => {
            program.firing(id).notes.iter().map(|note| program.notes[note.index()].element).collect()
        }
        _ => Vec::new(),
    }
}

/// How an item of a net's picture stands out. Also gives it its accessible name.
fn emphasis(
    ui: &Ui,
    canvas: &Canvas,
    net: &Net,
    item: &Item,
    marking: Option<&Marking>,
    is_selected: bool,
    is_enabled: impl Fn(TransitionId) -> bool,
) -> Emphasis {
    let (mut tokens, mut is_lit) = (None, false);
    let chosen = if is_selected { ", selected" } else { "" };
    match item.subject {
        Some(diagram::Subject::Place(id)) => {
            tokens = marking.and_then(|marking| marking.0.get(id.index()).copied());
            is_lit = tokens.is_some_and(|tokens| tokens > 0);
            let (place, state) = (net.place(id), if is_lit { ", marked" } else { "" });
            canvas.name(ui, item, || format!("place {}{state}{chosen}", place.shown_name()));
        }
        Some(diagram::Subject::Transition(id)) => {
            is_lit = is_enabled(id);
            let (transition, state) = (net.transition(id), if is_lit { ", enabled" } else { "" });
            canvas.name(ui, item, || format!("transition {}{state}{chosen}", transition.shown_name()));
        }
        _ => {}
    }
    let marks =
        is_selected.then_some(Mark::Selected).into_iter().chain(is_lit.then_some(Mark::Lit)).collect();
    Emphasis { marks, tokens, ..Emphasis::default() }
}

pub fn size(net: &Net) -> String {
    format!("{}, {}", counted(net.places.len(), "place"), counted(net.transitions.len(), "transition"))
}

pub fn program(subject: &Subject) -> Option<&Program> {
    match subject {
        Subject::Design { program, .. } => Some(program),
        Subject::Net(_) => None,
    }
}
