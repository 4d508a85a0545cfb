//! Fits a picture to paper, in points, without making its words too small to read.

use egui::emath::{Rangef, Rect, Vec2, pos2, vec2};

use crate::diagram::{self, Item, Scene};

/// What an A4 page has room for, beside a heading and a caption.
pub const ROOM: Vec2 = vec2(499.0, 620.0);
const LARGEST_SCALE: f32 = 0.59;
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

/// As it was drawn if it fits a page, and otherwise with its separate parts set in rows.
pub fn narrowed(scene: Scene) -> Scene {
    if fits(&scene) { scene } else { diagram::reflow(scene, ROOM.x / LARGEST_SCALE) }
}

/// Whether it can be read on one page, or else on two.
pub fn is_readable(scene: &Scene) -> bool {
    parts(scene).iter().filter(|part| part.remark.is_some()).count() <= 3
        && scale_for(scene.window().size()) > LEAST_SCALE / 2.0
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
    if whole >= LEAST_SCALE {
        vec![Part { window, scale: whole, remark: None }]
    } else {
        tiles(scene, window)
    }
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
    let overview =
        |remark: &str| Part { window, scale: scale_for(window.size()), remark: Some(remark.to_owned()) };
    if counts.x * counts.y > MOST_TILES as f32 {
        return vec![overview(
            "This is too large to read on paper. “netwright export” writes it in full, as SVG.",
        )];
    }
    let step = (window.size() - Vec2::splat(OVERLAP)) / counts;
    let cells = (0..counts.y as u8).flat_map(|row| (0..counts.x as u8).map(move |column| (row, column)));
    let tile = |(row, column): (u8, u8)| {
        let corner = pos2(f32::from(column) * step.x, f32::from(row) * step.y) + window.min.to_vec2();
        let window = Rect::from_min_size(corner, step + Vec2::splat(OVERLAP));
        let remark =
            format!("Enlarged: row {} of {}, column {} of {}.", row + 1, counts.y, column + 1, counts.x);
        scene.within(window).next().map(|_| Part {
            window,
            scale: scale_for(window.size()),
            remark: Some(remark),
        })
    };
    [overview("The whole; its parts follow, enlarged.")].into_iter().chain(cells.filter_map(tile)).collect()
}

#[cfg(test)]
mod tests {
    use netwright_model::design::{Agent, Arrow, Design, Point, State};

    use super::*;

    fn is_all_legible(scene: &Scene) -> bool {
        let parts = parts(scene);
        let legible = || parts.iter().filter(|it| it.scale >= LEAST_SCALE).map(|it| it.window);
        let is_seen = |at| legible().any(|window| window.contains(at));
        scene.items.iter().all(|item| is_seen(item.bounds().min) && is_seen(item.bounds().max))
            && parts.iter().all(|it| (it.window.size() * it.scale - ROOM).max_elem() < 0.1)
    }

    #[test]
    fn plans_that_are_too_wide_together_are_set_in_rows() {
        let (design, _) = Design::parse(include_str!("../../../samples/gatekeeper.ron")).unwrap();
        let drawn = diagram::machine(0.into(), &design.agents[0]);
        let scene = narrowed(drawn.clone());
        assert!(
            !fits(&drawn) && is_all_legible(&scene) && parts(&scene).iter().all(|it| it.remark.is_none())
        );
    }

    #[test]
    fn one_wide_machine_is_shown_whole_and_then_in_tiles() {
        let state = |at: u8| State {
            name: format!("S{at}"),
            at: Some(Point(300.0 * f32::from(at), 0.0)),
            ..State::default()
        };
        let arrow =
            |at: u8| Arrow { from: format!("S{at}"), to: Some(format!("S{}", at + 1)), ..Arrow::default() };
        let agent = Agent {
            states: (0..9).map(state).collect(),
            transitions: (0..8).map(arrow).collect(),
            ..Agent::default()
        };
        let scene = narrowed(diagram::machine(0.into(), &agent));
        assert!(is_all_legible(&scene) && parts(&scene).len() == 4);
    }
}
