//! All the agents' diagrams, with their active states lit.

use egui::{PointerButton, Ui};
use netwright_model::design::{Design, Element};

use super::Player;
use crate::analysis::Subject;
use crate::diagram::{self, Item, Mark, Scene};
use crate::studio::background::Background;
use crate::studio::command::Request;
use crate::studio::nets::program;
use crate::studio::overlay::Overlay;
use crate::studio::widgets::placeholder;

/// If all agents together would be drawn smaller than this, the view follows the one that acts.
const LEAST_ZOOM_FOR_ALL: f32 = 0.62;

#[derive(Default)]
pub struct Picture {
    scene: Option<(Design, Background<Scene>)>,
    /// `None` until there is a scene to decide it by.
    follows: Option<bool>,
}

impl Player {
    pub fn framing(&mut self, ui: &mut Ui) {
        for (follows, title) in [(false, "All agents"), (true, "The one that acts")] {
            if ui.selectable_value(&mut self.picture.follows, Some(follows), title).clicked() {
                self.camera.fitting = true;
            }
        }
    }

    pub fn agents(&mut self, ui: &mut Ui, design: &Design, subject: &Subject, requests: &mut Vec<Request>) {
        let (mut overlay, mut acting) = (Overlay::default(), None);
        if let Some((program, frame)) = program(subject).zip(self.frame()) {
            overlay.light(program, &frame.step.marking);
            let taken = frame.step.element.filter(|it| matches!(it, Element::Arrow(..)));
            taken.into_iter().for_each(|arrow| overlay.mark(arrow, Mark::Lit));
            acting =
                frame.step.instance.map(|instance| Element::Agent(program.agents[instance.index()].agent));
        }
        self.picture.scene.take_if(|(drawn, _)| drawn != design);
        let (_, job) = self.picture.scene.get_or_insert_with(|| {
            let own = design.clone();
            (design.clone(), Background::compute(ui.ctx(), move || diagram::agents(&own)))
        });
        let Some(scene) = job.poll() else { return placeholder(ui, "Laying out…") };
        if scene.items.is_empty() {
            return placeholder(ui, "There are no agents yet. Draw some on the Design screen.");
        }
        let is_small = || (ui.available_size() / scene.bounds().size()).min_elem() < LEAST_ZOOM_FOR_ALL;
        let follows = *self.picture.follows.get_or_insert_with(is_small);
        self.camera.focus =
            acting.filter(|_| follows).and_then(|agent| scene.find(agent)).map(|item| item.rect);
        let canvas = self.camera.show(ui, scene);
        if canvas.response.dragged_by(PointerButton::Primary) {
            self.camera.pan(canvas.response.drag_delta());
        }
        canvas.paint(ui, scene, |item| overlay.emphasis(ui, &canvas, design, item, false));
        let pointer = canvas.response.interact_pointer_pos().filter(|_| canvas.is_double_clicked());
        requests
            .extend(pointer.and_then(|at| canvas.hit(scene, at)).and_then(Item::element).map(Request::GoTo));
    }
}
