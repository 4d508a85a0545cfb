//! All the agents' diagrams, with their active states lit.

use egui::{Ui, Vec2};
use netwright_model::design::{Design, Element};

use super::{Player, reasoning};
use crate::analysis::Subject;
use crate::diagram::{self, Item, Mark, Scene};
use crate::studio::background::Background;
use crate::studio::canvas::zoom_to_fit;
use crate::studio::command::Request;
use crate::studio::nets::program;
use crate::studio::overlay::Overlay;
use crate::studio::widgets::{page, placeholder};

/// The framing to begin with is the first that is drawn at least this large.
const LEAST_ZOOM_FOR_ALL: f32 = 0.72;
const LEAST_ZOOM_FOR_ONE: f32 = 0.66;

#[derive(Default)]
pub struct Picture {
    scenes: Option<(Design, Background<Scenes>)>,
    /// `None` until there are scenes to decide it by.
    framing: Option<Framing>,
    /// The agent that acted last.
    acting: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    All,
    Acting,
    Protocol,
    /// No drawing, but what the reasoners hold.
    Reasoning,
}

struct Scenes {
    all: Scene,
    each: Vec<Scene>,
    protocol: Scene,
}

impl Scenes {
    fn new(design: &Design) -> Self {
        let each = diagram::agents(design);
        Self { all: diagram::together(&each), each, protocol: diagram::protocol(design) }
    }

    fn best_for(&self, view: Vec2) -> Framing {
        let zoom = |scene: &Scene| zoom_to_fit(scene.bounds(), view);
        let alone = self.each.iter().map(zoom).fold(f32::INFINITY, f32::min);
        if zoom(&self.all) >= LEAST_ZOOM_FOR_ALL {
            Framing::All
        } else if alone >= LEAST_ZOOM_FOR_ONE.min(zoom(&self.protocol)) {
            Framing::Acting
        } else {
            Framing::Protocol
        }
    }
}

impl Player {
    pub(super) fn show_reasoning(&mut self) {
        self.picture.framing = Some(Framing::Reasoning);
    }

    pub fn framing(&mut self, ui: &mut Ui, design: &Design) {
        for (framing, title) in [
            (Framing::All, "All agents"),
            (Framing::Acting, "The one that acts"),
            (Framing::Protocol, "As a protocol"),
        ] {
            if ui.selectable_value(&mut self.picture.framing, Some(framing), title).clicked() {
                self.camera.fitting = true;
            }
        }
        if reasoning::has_any(design) {
            ui.selectable_value(&mut self.picture.framing, Some(Framing::Reasoning), "Reasoning");
        } else {
            self.picture.framing.take_if(|it| *it == Framing::Reasoning);
        }
    }

    pub fn agents(&mut self, ui: &mut Ui, design: &Design, subject: &Subject, requests: &mut Vec<Request>) {
        if let (Some(Framing::Reasoning), Subject::Design { design, program }) =
            (self.picture.framing, subject)
        {
            return page(ui, |ui| self.reasoning(ui, design, program));
        }
        let (mut overlay, mut acting) = (Overlay::default(), self.picture.acting);
        if let Some((program, frame)) = program(subject).zip(self.frame()) {
            overlay.light(program, &frame.marking);
            let taken = frame.step.element.filter(|it| matches!(it, Element::Arrow(..)));
            taken.into_iter().for_each(|arrow| overlay.mark(arrow, Mark::Lit));
            acting = frame.step.instance.map_or(acting, |it| program.agents[it.index()].agent.index());
        }
        self.picture.scenes.take_if(|(drawn, _)| drawn != design);
        let (_, job) = self.picture.scenes.get_or_insert_with(|| {
            let own = design.clone();
            (design.clone(), Background::compute(ui.ctx(), move || Scenes::new(&own)))
        });
        let Some(scenes) = job.poll() else { return placeholder(ui, "Laying out…") };
        let Some(alone) = scenes.each.get(acting).or(scenes.each.first()) else {
            return placeholder(ui, "There are no agents yet. Draw some on the Design screen.");
        };
        let has_changed = std::mem::replace(&mut self.picture.acting, acting) != acting;
        let scene = match *self.picture.framing.get_or_insert_with(|| scenes.best_for(ui.available_size())) {
            Framing::All | Framing::Reasoning => &scenes.all,
            Framing::Protocol => &scenes.protocol,
            Framing::Acting => {
                self.camera.fitting |= has_changed;
                alone
            }
        };
        let canvas = self.camera.show(ui, scene);
        self.camera.follow_drag(&canvas);
        canvas.paint(ui, scene, |item| overlay.emphasis(ui, &canvas, design, item, false));
        let pointer = canvas.response.interact_pointer_pos().filter(|_| canvas.is_double_clicked());
        requests
            .extend(pointer.and_then(|at| canvas.hit(scene, at)).and_then(Item::element).map(Request::GoTo));
    }
}
