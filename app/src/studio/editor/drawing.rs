//! The canvas of a design, and the gestures that draw on it.

use egui::{
    Align2, CursorIcon, FontId, PointerButton, Pos2, Sense, Stroke, Ui, Vec2, WidgetInfo, WidgetType, vec2,
};
use netwright_model::design::Element;

use super::edits::{self, Addition};
use super::typing::Site;
use super::{Diagram, Editor, Overlay};
use crate::diagram::{self, Figure, Ink, Item, Mark, Scene};
use crate::studio::canvas::{Canvas, Emphasis};
use crate::studio::theme::colour;
use crate::studio::widgets::faulty_spans;

/// The band round a box's edge from which a drag connects, in points on the screen.
const RIM_INSIDE: f32 = 6.0;
const RIM_OUTSIDE: f32 = 9.0;
const GRID: f32 = 10.0;

#[derive(Clone, Copy)]
pub enum Drag {
    Pan,
    /// The stored position or bend follows the pointer, at this distance from it.
    Move(Element, Vec2),
    Connect(Element),
}

impl Editor {
    /// Returns the canvas's response, for a context menu.
    pub fn drawing(&mut self, ui: &mut Ui, overlay: &Overlay) -> egui::Response {
        let picture = self.take_picture(&overlay.captions);
        let canvas = self.camera().show(ui, &picture.scene);
        if let Some(item) = self.to_reveal.take().and_then(|element| picture.scene.find(element)) {
            self.camera().reveal(item.rect, &canvas);
        }
        canvas.paint(ui, &picture.scene, |item| self.emphasise(ui, &canvas, item, overlay));
        self.advise(ui, &canvas, picture.scene.items.is_empty());
        self.follow_drag(ui, &canvas, &picture.scene);
        self.follow_clicks(&canvas, &picture.scene);
        self.breadcrumb(ui, canvas.response.rect);
        if picture.design != self.design || picture.diagram != self.diagram {
            ui.ctx().request_repaint();
        }
        self.picture = Some(picture);
        self.floating_field(ui, canvas.to_screen, overlay);
        canvas.response
    }

    /// Also gives the item its accessible name.
    fn emphasise(&self, ui: &Ui, canvas: &Canvas, item: &Item, overlay: &Overlay) -> Emphasis {
        let Some(element) = item.element() else { return Emphasis::default() };
        let mut marks: Vec<_> = overlay.marks_of(element).collect();
        marks.extend((self.selection == Some(element)).then_some(Mark::Selected));
        marks.sort_unstable();
        if item.figure != Figure::Wire {
            let widget =
                ui.interact(canvas.to_screen * item.rect, canvas.response.id.with(element), Sense::hover());
            let state = if marks.contains(&Mark::Lit) { ", active" } else { "" };
            widget.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Other, true, self.design.describe(element) + state)
            });
        }
        let label = edits::label_of(&self.design, element).unwrap_or_default();
        Emphasis { marks, underlined: faulty_spans(overlay.problems_of(element), label), tokens: None }
    }

    fn advise(&self, ui: &Ui, canvas: &Canvas, is_empty: bool) {
        let (noun, join) = match self.diagram {
            Diagram::System => ("an agent", "link two. Double-click an agent to open it"),
            Diagram::Machine(_) => ("a state", "draw a transition. Drag a label to bend it"),
        };
        let (view, faint) = (canvas.response.rect, colour(ui, Ink::Faint));
        let (at, size, words) = match is_empty {
            true => (view.center(), 15.0, format!("Double-click to add {noun}")),
            false => (
                view.center_bottom() - vec2(0.0, 12.0),
                11.5,
                format!("Double-click to add {noun}. Drag from a rim to {join}."),
            ),
        };
        canvas.painter.text(at, Align2::CENTER_CENTER, words, FontId::proportional(size), faint);
    }

    fn follow_clicks(&mut self, canvas: &Canvas, scene: &Scene) {
        let response = &canvas.response;
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let hit = canvas.hit(scene, pointer).and_then(Item::element);
        if response.clicked() || response.secondary_clicked() {
            self.select(hit);
        }
        // A double click soon after another click counts as a triple one.
        if !(response.double_clicked() || response.triple_clicked()) {
            return;
        }
        match hit {
            Some(agent @ Element::Agent(_)) => self.go_to(agent),
            Some(element) => self.begin_typing(element, Site::Canvas(None)),
            None => {
                let addition = match self.diagram {
                    Diagram::System => Addition::Agent,
                    Diagram::Machine(agent) => Addition::State(agent),
                };
                if let Some(element) = self.add(addition) {
                    self.place(element, canvas.to_scene(pointer));
                    self.begin_typing(element, Site::Canvas(None));
                }
            }
        }
    }

    fn follow_drag(&mut self, ui: &Ui, canvas: &Canvas, scene: &Scene) {
        let response = &canvas.response;
        if response.drag_started_by(PointerButton::Primary)
            && let Some(origin) = ui.input(|input| input.pointer.press_origin())
        {
            self.drag = Some(self.begin_drag(canvas, scene, origin));
        }
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        match (self.drag, pointer) {
            (Some(Drag::Pan), _) => self.camera().pan(response.drag_delta()),
            (Some(Drag::Move(element, offset)), Some(pointer)) => {
                self.place(element, canvas.to_scene(pointer) + offset)
            }
            (Some(Drag::Connect(from)), Some(pointer)) => self.connect(ui, canvas, scene, from, pointer),
            (None, Some(pointer)) => offer_handles(ui, canvas, scene, pointer),
            (_, None) => {}
        }
        if !response.dragged() {
            self.drag = None;
        }
    }

    fn begin_drag(&mut self, canvas: &Canvas, scene: &Scene, origin: Pos2) -> Drag {
        if let Some((_, from)) =
            connectable(canvas, scene, origin).filter(|(item, _)| on_rim(canvas, item, origin))
        {
            return Drag::Connect(from);
        }
        let at = canvas.to_scene(origin);
        let grabbed = canvas.hit(scene, origin).and_then(|item| match item.figure {
            Figure::Row => {
                scene.items.iter().rfind(|node| node.figure == Figure::Node && node.rect.contains(at))
            }
            _ => scene.find(item.element()?),
        });
        let Some((item, element)) = grabbed.and_then(|item| Some((item, item.element()?))) else {
            return Drag::Pan;
        };
        self.select(Some(element));
        let measured_from =
            if let Figure::Label { origin } = item.figure { origin.to_vec2() } else { Vec2::ZERO };
        Drag::Move(element, item.rect.center() - at - measured_from)
    }

    fn place(&mut self, element: Element, at: Pos2) {
        self.camera().fitting = false;
        if let Some(layout) = edits::layout_of(&mut self.design, element) {
            *layout = Some(diagram::point((at / GRID).round() * GRID));
        }
    }

    fn connect(&mut self, ui: &Ui, canvas: &Canvas, scene: &Scene, from: Element, pointer: Pos2) {
        let (target, stroke) =
            (connectable(canvas, scene, pointer), Stroke::new(1.8, colour(ui, Ink::Accent)));
        if let Some(source) = scene.find(from) {
            canvas
                .painter
                .line_segment([diagram::rim(canvas.to_screen * source.rect, pointer), pointer], stroke);
            canvas.painter.circle_filled(pointer, 3.5, stroke.color);
        }
        let Some((item, to)) = target else { return };
        canvas.painter.rect_stroke(
            (canvas.to_screen * item.rect).expand(3.0),
            12.0,
            stroke,
            egui::StrokeKind::Outside,
        );
        if canvas.response.drag_stopped()
            && let Some(drawn) = edits::connect(&mut self.design, from, to)
        {
            self.camera().fitting = false;
            self.select(Some(drawn));
            self.begin_typing(drawn, Site::Canvas(None));
        }
    }
}

/// The agent or state that the pointer is on or next to.
fn connectable<'a>(canvas: &Canvas, scene: &'a Scene, pointer: Pos2) -> Option<(&'a Item, Element)> {
    scene.items.iter().rev().find_map(|item| {
        let element =
            item.element().filter(|element| matches!(element, Element::Agent(_) | Element::State(..)))?;
        (canvas.to_screen * item.rect).expand(RIM_OUTSIDE).contains(pointer).then_some((item, element))
    })
}

fn on_rim(canvas: &Canvas, item: &Item, pointer: Pos2) -> bool {
    let rect = canvas.to_screen * item.rect;
    !rect.shrink(RIM_INSIDE.min(rect.height() / 5.0)).contains(pointer)
}

fn offer_handles(ui: &Ui, canvas: &Canvas, scene: &Scene, pointer: Pos2) {
    let Some((item, _)) = connectable(canvas, scene, pointer) else { return };
    let rect = canvas.to_screen * item.rect;
    for handle in [rect.center_top(), rect.right_center(), rect.center_bottom(), rect.left_center()] {
        canvas.painter.circle(handle, 4.0, colour(ui, Ink::Surface), (1.5, colour(ui, Ink::Accent)));
    }
    ui.ctx().set_cursor_icon(if on_rim(canvas, item, pointer) {
        CursorIcon::Crosshair
    } else {
        CursorIcon::Move
    });
}
