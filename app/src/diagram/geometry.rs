//! How lines and boxes meet.

use egui::emath::{Pos2, Rect, Vec2, vec2};

/// Where a line from the centre of the box towards a point crosses its edge.
pub fn rim(rect: Rect, towards: Pos2) -> Pos2 {
    let direction = towards - rect.center();
    let scale = (rect.size().max(vec2(1.0, 1.0)) / 2.0 / direction.abs()).min_elem();
    if scale.is_finite() { rect.center() + direction * scale } else { rect.center() }
}

/// What an arrow from a point aims at: the centre of a box, or for a large one the nearest point
/// well inside it.
pub(super) fn aim(rect: Rect, from: Pos2) -> Pos2 {
    Rect::from_center_size(rect.center(), (rect.size() - vec2(130.0, 60.0)).max(Vec2::ZERO)).clamp(from)
}

/// The straight way from inside one box to inside another.
pub(super) fn sight([from, to]: [Rect; 2]) -> [Pos2; 2] {
    let start = aim(from, aim(to, from.center()));
    [start, aim(to, start)]
}

/// The part of a stretch of line that has left one box and not yet entered another.
pub(super) fn between(line: [Pos2; 2], [from, to]: [Rect; 2]) -> [Pos2; 2] {
    let (leaves, enters) = (clip(line, from).map_or(0.0, |it| it.1), clip(line, to).map_or(1.0, |it| it.0));
    [leaves, enters].map(|part| line[0].lerp(line[1], part))
}

/// The part of a stretch of line that lies in a box, as fractions of its length.
pub(super) fn clip([start, end]: [Pos2; 2], rect: Rect) -> Option<(f32, f32)> {
    let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
    for (start, end, least, most) in
        [(start.x, end.x, rect.min.x, rect.max.x), (start.y, end.y, rect.min.y, rect.max.y)]
    {
        if (start < least && end < least) || (start > most && end > most) {
            return None;
        } else if start != end {
            let (first, second) = ((least - start) / (end - start), (most - start) / (end - start));
            (enters, leaves) = (enters.max(first.min(second)), leaves.min(first.max(second)));
        }
    }
    (enters <= leaves).then_some((enters, leaves))
}

pub(super) fn passes(line: &[Pos2], rect: Rect) -> bool {
    line.windows(2).any(|ends| clip([ends[0], ends[1]], rect).is_some())
}

pub fn crosses(first: &[Pos2], second: &[Pos2]) -> bool {
    let splits = |line: &[Pos2], ends: &[Pos2]| {
        let (from, to) = (line[0], line[1]);
        let is_left = |at: Pos2| (to.x - from.x) * (at.y - from.y) < (to.y - from.y) * (at.x - from.x);
        is_left(ends[0]) != is_left(ends[1])
    };
    first.windows(2).any(|a| second.windows(2).any(|b| splits(a, b) && splits(b, a)))
}
