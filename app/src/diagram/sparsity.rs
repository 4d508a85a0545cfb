//! Where a large incidence matrix is not zero, at a glance.

use std::collections::BTreeMap;

use egui::emath::{Align, Rect, pos2, vec2};
use netwright_model::net::Net;
use netwright_verifier::matrix::Matrix;

use super::{Font, Ink, Item, Scene, Shape, Text};

/// Columns and rows. A cell stands for as many entries as it must.
const CELLS: [usize; 2] = [130, 70];
const SIZE: egui::Vec2 = vec2(650.0, 350.0);

pub fn sparsity(net: &Net) -> Scene {
    let counts = [net.places.len().max(1), net.transitions.len().max(1)];
    let [columns, rows] = [0, 1].map(|axis| CELLS[axis].min(counts[axis]));
    let mut signs = BTreeMap::<_, [bool; 2]>::new();
    for (at, transition) in net.transitions.iter().enumerate() {
        for (place, entry) in Matrix::Incidence.sparse_row(transition) {
            let cell = (at * rows / counts[1], place.index() * columns / counts[0]);
            signs.entry(cell).or_default()[usize::from(entry > 0)] = true;
        }
    }
    let (area, size) = (Rect::from_min_size(pos2(0.0, 0.0), SIZE), SIZE / vec2(columns as f32, rows as f32));
    let ink = |signs: [bool; 2]| match signs {
        [true, true] => Ink::Text,
        [true, false] => Ink::Warning,
        [false, _] => Ink::Accent,
    };
    let cell = |((row, column), signs): ((usize, usize), _)| {
        let corner = (vec2(column as f32, row as f32) * size).to_pos2();
        Shape::patch(Rect::from_min_size(corner, size), 0.0, ink(signs))
    };
    let mut shapes =
        vec![Shape::Box { rect: area.expand(2.0), radius: 0.0, fill: None, stroke: Some(Ink::Outline) }];
    shapes.extend(signs.into_iter().map(cell));
    let words =
        |x, y, align, text: &str| Shape::Text(Text::new(pos2(x, y), align, text, Font::Caption, Ink::Faint));
    shapes.extend([
        words(0.0, -13.0, Align::Min, "place 1"),
        words(SIZE.x, -13.0, Align::Max, &counts[0].to_string()),
        words(-9.0, 5.0, Align::Max, "transition 1"),
        words(-9.0, SIZE.y - 5.0, Align::Max, &counts[1].to_string()),
    ]);
    let key = [
        ([true, false], "takes tokens", 0.0),
        ([false, true], "gives tokens", 130.0),
        ([true; 2], "both", 260.0),
    ];
    for (signs, meaning, x) in key {
        let patch = Rect::from_min_size(pos2(x, SIZE.y + 13.0), vec2(10.0, 10.0));
        shapes.extend([
            Shape::patch(patch, 0.0, ink(signs)),
            words(x + 16.0, patch.center().y, Align::Min, meaning),
        ]);
    }
    Scene { items: vec![Item::decoration(shapes)] }
}
