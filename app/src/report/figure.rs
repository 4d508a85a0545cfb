//! Fits a picture to paper, in points, without making its words too small to read.

use egui::emath::{Rangef, Rect, Vec2, pos2, vec2};

use crate::diagram::{Item, Scene};

/// What an A4 page has room for, beside a heading and a caption.
pub const ROOM: Vec2 = vec2(499.0, 620.0);
const LARGEST_SCALE: f32 = 0.68;
/// Words of 12 units become 6 points.
pub const LEAST_SCALE: f32 = 0.5;
/// A taller picture is cut at its gaps, so that it can go on over a page's end.
const TALLEST_WHOLE: f32 = 330.0;
/// Wider than the gap between an arrow and its node.
const NARROWEST_GAP: f32 = 12.0;
const MARGIN: f32 = 5.0;
const OVERLAP: f32 = 120.0;
const MOST_TILES: usize = 12;

pub struct Part {
    /// What is seen of the scene.
    pub window: Rect,
    pub scale: f32,
    /// Said under a part that is not simply the next strip of the picture.
    pub remark: Option<String>,
}

fn scale_for(size: Vec2) -> f32 {
    LARGEST_SCALE.min((ROOM / size).min_elem())
}

/// Whether it can be read on one page.
pub fn fits(scene: &Scene) -> bool {
    scale_for(scene.bounds().expand(MARGIN).size()) >= LEAST_SCALE
}

/// Whether it can be read on one page, or else on two.
pub fn is_readable(scene: &Scene) -> bool {
    parts(scene).iter().filter(|part| part.remark.is_some()).count() <= 3 && scale_for(scene.window().size()) > LEAST_SCALE / 2.0
}

pub fn parts(scene: &Scene) -> Vec<Part> {
    let window = scene.bounds().expand(MARGIN);
    if !window.is_finite() {
        return Vec::new();
    }
    let (across, whole) = (scale_for(vec2(window.width(), 1.0)), scale_for(window.size()));
    if across * window.height() > TALLEST_WHOLE {
        let strips = strips(scene, window);
        let scale = strips.iter().map(|it| scale_for(it.size())).fold(across, f32::min);
        if scale >= LEAST_SCALE {
            return strips.into_iter().map(|window| Part { window, scale, remark: None }).collect();
        }
    }
    if whole >= LEAST_SCALE { vec![Part { window, scale: whole, remark: None }] } else { tiles(scene, window) }
}

fn strips(scene: &Scene, window: Rect) -> Vec<Rect> {
    let mut spans: Vec<Rangef> =
        scene.items.iter().map(Item::bounds).filter(Rect::is_finite).map(|it| it.y_range()).collect();
    spans.sort_by(|one, other| one.min.total_cmp(&other.min));
    spans.dedup_by(|next, strip| {
        let touches = next.min <= strip.max + NARROWEST_GAP;
        strip.max = if touches { strip.max.max(next.max) } else { strip.max };
        touches
    });
    spans.into_iter().map(|span| Rect::from_x_y_ranges(window.x_range(), span.expand(MARGIN))).collect()
}

/// The whole picture, small, and then its parts at a size that can be read.
fn tiles(scene: &Scene, window: Rect) -> Vec<Part> {
    let counts = (window.size() - Vec2::splat(OVERLAP)) / (ROOM / LEAST_SCALE - Vec2::splat(OVERLAP));
    let counts = counts.ceil().max(Vec2::splat(1.0));
    let overview = |remark: &str| Part { window, scale: scale_for(window.size()), remark: Some(remark.to_owned()) };
    if counts.x * counts.y > MOST_TILES as f32 {
        return vec![overview("This is too large to read on paper. “netwright export” writes it in full, as SVG.")];
    }
    let step = (window.size() - Vec2::splat(OVERLAP)) / counts;
    let cells = (0..counts.y as u8).flat_map(|row| (0..counts.x as u8).map(move |column| (row, column)));
    let tile = |(row, column): (u8, u8)| {
        let corner = pos2(f32::from(column) * step.x, f32::from(row) * step.y) + window.min.to_vec2();
        let window = Rect::from_min_size(corner, step + Vec2::splat(OVERLAP));
        let remark = format!("Enlarged: row {} of {}, column {} of {}.", row + 1, counts.y, column + 1, counts.x);
        scene.within(window).next().map(|_| Part { window, scale: scale_for(window.size()), remark: Some(remark) })
    };
    [overview("The whole; its parts follow, enlarged.")].into_iter().chain(cells.filter_map(tile)).collect()
}
