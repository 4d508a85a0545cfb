//! The tabs that show a net: its picture, its matrices and its reachability graph.

mod matrices;
mod reachability;

use egui::{PointerButton, Ui};
use netwright_model::design::Element;
use netwright_model::net::Marking;
use netwright_verifier::matrix::Matrix;

use super::background::Background;
use super::canvas::{Camera, Emphasis};
use super::widgets::{self, placeholder};
use crate::analysis::Subject;
use crate::diagram::{self, Mark, Scene};
use reachability::Reachability;

/// What each tab has worked out about one net. Nothing is worked out until its tab is opened.
#[derive(Default)]
pub struct NetViews {
    subject: Option<Subject>,
    pub camera: Camera,
    bookkeeping: bool,
    scene: Option<Background<Scene>>,
    /// Whether the scene has yet to be seen.
    is_fresh: bool,
    matrix: Option<Matrix>,
    reachability: Option<Reachability>,
}

impl NetViews {
    fn follow(&mut self, subject: &Subject) {
        if !self.subject.as_ref().is_some_and(|last| std::ptr::eq(last.net(), subject.net())) {
            (self.subject, self.scene, self.reachability) = (Some(subject.clone()), None, None);
        }
    }

    /// Tokens are those of `marking`, if a trace or the node gives one. Returns the drawn element
    /// whose place was double-clicked.
    pub fn picture(&mut self, ui: &mut Ui, subject: &Subject, marking: Option<&Marking>) -> Option<Element> {
        self.follow(subject);
        widgets::toolbar(ui, |ui| {
            let net = subject.net();
            ui.weak(format!("{} places, {} transitions", net.places.len(), net.transitions.len()));
            if program(subject).is_some() {
                ui.add_space(10.0);
                if ui.checkbox(&mut self.bookkeeping, "Show bookkeeping").changed() {
                    self.scene = None;
                }
                widgets::hint(ui, "A place is drawn again wherever it is needed.");
            }
        });
        let job = self.scene.get_or_insert_with(|| {
            self.is_fresh = true;
            let (subject, bookkeeping) = (subject.clone(), self.bookkeeping);
            Background::compute(ui.ctx(), move || match &subject {
                Subject::Design { program, .. } => diagram::program(program, bookkeeping),
                Subject::Net(net) => diagram::net(net),
            })
        });
        let Some(scene) = job.poll() else {
            placeholder(ui, "Laying out the net…");
            return None;
        };
        if std::mem::take(&mut self.is_fresh) {
            self.camera = Camera::default();
            if program(subject).is_some() {
                self.camera.start_reading(scene.bounds(), ui.available_size());
            }
        }
        let canvas = self.camera.show(ui, scene);
        if canvas.response.dragged_by(PointerButton::Primary) {
            self.camera.pan(canvas.response.drag_delta());
        }
        canvas.paint(ui, scene, |item| match (item.subject, marking) {
            (Some(diagram::Subject::Place(place)), Some(marking)) => Emphasis {
                marks: Vec::from_iter(marking.is_marked(place).then_some(Mark::Lit)),
                tokens: Some(marking.tokens(place)),
                ..Emphasis::default()
            },
            _ => Emphasis::default(),
        });
        let pointer = canvas.response.interact_pointer_pos().filter(|_| canvas.response.double_clicked())?;
        let diagram::Subject::Place(place) = canvas.hit(scene, pointer)?.subject? else { return None };
        Some(program(subject)?.places[place.index()].element)
    }

    pub fn matrices(&mut self, ui: &mut Ui, subject: &Subject) {
        matrices::show(ui, self.matrix.get_or_insert(Matrix::Incidence), subject.net());
    }

    pub fn reachability(&mut self, ui: &mut Ui, subject: &Subject) {
        self.follow(subject);
        self.reachability.get_or_insert_with(|| Reachability::explore(ui, subject.clone())).show(ui, subject);
    }
}

pub fn program(subject: &Subject) -> Option<&netwright_model::program::Program> {
    match subject {
        Subject::Design { program, .. } => Some(program),
        Subject::Net(_) => None,
    }
}
