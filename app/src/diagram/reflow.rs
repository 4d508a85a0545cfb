//! Sets the separate parts of a wide picture, such as an agent's plans, in rows that fit a page.

use egui::emath::{Rect, pos2};

use super::Scene;

const GAP: f32 = 20.0;

/// Whatever touches stays together, so no part looks any different.
pub fn reflow(mut scene: Scene, width: f32) -> Scene {
    let mut parts: Vec<(Rect, Vec<usize>)> = Vec::new();
    for (at, item) in scene.items.iter().enumerate().filter(|(_, item)| item.bounds().is_finite()) {
        // What follows a frame mostly lies in it, and then can touch nothing new.
        if let Some((_, items)) = parts.last_mut().filter(|(rect, _)| rect.contains_rect(item.bounds())) {
            items.push(at);
            continue;
        }
        let mut part = (item.bounds(), vec![at]);
        while let Some(touched) = parts.iter().position(|(rect, _)| rect.expand(GAP / 4.0).intersects(part.0))
        {
            let (rect, mut items) = parts.swap_remove(touched);
            items.append(&mut part.1);
            part = (rect.union(part.0), items);
        }
        parts.push(part);
    }
    parts.sort_by_key(|(_, items)| items.iter().min().copied());
    let (mut corner, mut bottom) = (pos2(0.0, 0.0), 0.0_f32);
    for (rect, items) in parts {
        if corner.x > 0.0 && corner.x + rect.width() > width {
            corner = pos2(0.0, bottom + GAP);
        }
        items.into_iter().for_each(|at| scene.items[at].translate(corner - rect.min));
        (corner.x, bottom) = (corner.x + rect.width() + GAP, bottom.max(corner.y + rect.height()));
    }
    scene
}
