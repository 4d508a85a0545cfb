//! Shows any scene through a camera, and says what lies under the pointer.

mod aids;
mod paint;

use egui::emath::TSTransform;
use egui::{Painter, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2, WidgetInfo, WidgetType};

pub use paint::Emphasis;

use super::theme::colour;
use crate::diagram::{Figure, Ink, Item, Scene, Shape};

pub const GRID: f32 = 10.0;
const LEAST_ZOOM: f32 = 0.02;
/// Further out than this, a scene is drawn with less detail.
const LEAST_LEGIBLE_ZOOM: f32 = 0.25;
const LEAST_ZOOM_TO_OPEN: f32 = 0.55;
const READING_ZOOM: f32 = 0.75;
const MOST_ZOOM: f32 = 4.0;
const MOST_ZOOM_TO_FIT: f32 = 1.15;
const FIT_MARGIN: f32 = 14.0;
/// The height of the strip along the bottom that says what to do.
const ADVICE: f32 = 22.0;
/// How near a line the pointer must be, in points on the screen.
const REACH: f32 = 6.0;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    centre: Pos2,
    zoom: f32,
    /// Until the designer takes over, the whole scene is kept in view.
    pub fitting: bool,
    pub was_whole: bool,
}

/// A scene's place on the screen during one frame.
pub struct Canvas {
    pub response: Response,
    pub painter: Painter,
    pub to_screen: TSTransform,
}

impl Default for Camera {
    fn default() -> Self {
        Self { fitting: true, ..Self::fixed(Pos2::ZERO, 1.0) }
    }
}

impl Camera {
    fn fixed(centre: Pos2, zoom: f32) -> Self {
        Self { centre, zoom, fitting: false, was_whole: false }
    }

    #[cfg(test)]
    pub fn fixed_zoom(&self) -> Option<f32> {
        (!self.fitting).then_some(self.zoom)
    }

    pub fn zoom_by(&mut self, factor: f32) {
        (self.zoom, self.fitting) = ((self.zoom * factor).clamp(LEAST_ZOOM, MOST_ZOOM), false);
    }

    /// `by` is in points on the screen.
    pub fn pan(&mut self, by: Vec2) {
        if by != Vec2::ZERO {
            (self.centre, self.fitting) = (self.centre - by / self.zoom, false);
        }
    }

    /// For a scene in which nothing can be moved.
    pub fn follow_drag(&mut self, canvas: &Canvas) {
        if canvas.response.dragged_by(PointerButton::Primary) {
            self.pan(canvas.response.drag_delta());
        }
    }

    /// Keeps `bounds` in view, centring it if it is not.
    pub fn reveal(&mut self, bounds: Rect, canvas: &Canvas) {
        if !canvas.response.rect.contains_rect(canvas.to_screen * bounds) {
            (self.centre, self.fitting) = (bounds.center(), false);
        }
        if !canvas.is_legible() {
            *self = Self::fixed(bounds.center(), zoom_to_fit(bounds, canvas.response.rect.size()));
        }
    }

    pub fn has_in_view(&self, bounds: Rect, view: Vec2) -> bool {
        Rect::from_center_size(self.centre, view / self.zoom).contains_rect(bounds)
    }

    /// What was seen whole is seen whole again, though it has grown while another scene was in view.
    pub fn come_back(&mut self, bounds: Rect, view: Vec2) {
        self.fitting |= self.was_whole && !self.has_in_view(bounds, view);
    }

    /// Shows the top of something tall, across the view's whole width.
    pub fn start_reading(&mut self, bounds: Rect, view: Vec2) {
        if bounds.is_finite() {
            let zoom = zoom_to_fit(bounds, Vec2::new(view.x, f32::INFINITY));
            let centre = bounds.center_top() + Vec2::DOWN * (view.y / 2.0 - FIT_MARGIN) / zoom;
            *self = Self::fixed(centre, zoom);
        }
    }

    /// Shows the left of something that is too wide to be read as a whole.
    pub fn start_at_left(&mut self, bounds: Rect, view: Vec2) {
        if bounds.is_finite() && zoom_to_fit(bounds, Vec2::new(view.x, f32::INFINITY)) < LEAST_ZOOM_TO_OPEN {
            let room = (view / 2.0 - Vec2::splat(FIT_MARGIN)) / READING_ZOOM;
            *self = Self::fixed(bounds.min + room, READING_ZOOM);
        }
    }

    /// Takes the rest of `ui`. The wheel pans, or zooms with Ctrl held; what a drag with the first
    /// button does is up to the caller.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) -> Canvas {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Canvas"));
        let view = response.rect;
        if self.fitting
            && let Some(bounds) = Some(scene.bounds()).filter(Rect::is_finite)
        {
            self.zoom = zoom_to_fit(bounds, view.size());
            self.centre = bounds.center() + Vec2::DOWN * ADVICE / 2.0 / self.zoom;
        }
        if let Some(pointer) = response.hover_pos() {
            let (factor, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
            if factor != 1.0 {
                let under_pointer = self.transform(view).inverse() * pointer;
                self.zoom_by(factor);
                self.pan(pointer - self.transform(view) * under_pointer);
            }
            self.pan(scroll);
        }
        if response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary) {
            self.pan(response.drag_delta());
        }
        painter.rect_filled(view, 0.0, colour(ui, Ink::Canvas));
        Canvas { to_screen: self.transform(view), response, painter }
    }

    fn transform(&self, view: Rect) -> TSTransform {
        TSTransform::new(view.center().to_vec2() - self.centre.to_vec2() * self.zoom, self.zoom)
    }
}

pub fn zoom_to_fit(bounds: Rect, view: Vec2) -> f32 {
    let room =
        (view - Vec2::splat(2.0 * FIT_MARGIN) - Vec2::Y * ADVICE) / bounds.size().max(Vec2::splat(1.0));
    room.min_elem().clamp(LEAST_ZOOM, MOST_ZOOM_TO_FIT)
}

impl Canvas {
    /// Shows a scene that is only looked at, as wide as `ui` and at most so high.
    pub fn picture(ui: &mut Ui, scene: &Scene, name: &str, most_height: f32) {
        let Some(bounds) = Some(scene.bounds().expand(4.0)).filter(Rect::is_finite) else { return };
        let zoom = (Vec2::new(ui.available_width(), most_height) / bounds.size())
            .min_elem()
            .clamp(LEAST_ZOOM, MOST_ZOOM_TO_FIT);
        let (response, painter) =
            ui.allocate_painter(Vec2::new(ui.available_width(), bounds.height() * zoom), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, name));
        let to_screen = Camera::fixed(bounds.center(), zoom).transform(response.rect);
        Self { response, painter, to_screen }.paint(ui, scene, |_| Emphasis::default());
    }

    fn is_legible(&self) -> bool {
        self.to_screen.scaling >= LEAST_LEGIBLE_ZOOM
    }

    pub fn to_scene(&self, on_screen: Pos2) -> Pos2 {
        self.to_screen.inverse() * on_screen
    }

    /// The frontmost item with a subject at a point on the screen.
    pub fn hit<'a>(&self, scene: &'a Scene, on_screen: Pos2) -> Option<&'a Item> {
        let (at, reach) = (self.to_scene(on_screen), REACH / self.to_screen.scaling);
        let on_line = |shape: &Shape| match shape {
            Shape::Line { points, .. } => {
                points.windows(2).any(|ends| distance(at, ends[0], ends[1]) <= reach)
            }
            _ => false,
        };
        scene.items.iter().rev().find(|item| match item.figure {
            Figure::Decoration => false,
            Figure::Wire => item.rect.expand(reach).contains(at) && item.shapes.iter().any(on_line),
            Figure::Frame { header } => {
                item.rect.contains(at)
                    && (at.y < item.rect.top() + header || !item.rect.shrink(reach).contains(at))
            }
            Figure::Node | Figure::Label { .. } | Figure::Row => item.rect.contains(at),
        })
    }
}

pub fn snapped(at: Pos2) -> Pos2 {
    (at / GRID).round() * GRID
}

/// From a point to a stretch of line.
pub fn distance(point: Pos2, start: Pos2, end: Pos2) -> f32 {
    let along = (point - start).dot(end - start) / start.distance_sq(end).max(f32::EPSILON);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}
