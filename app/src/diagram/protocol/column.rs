//! Stacks one role's stops from the top down, stretching each to the arrows that touch it.

use egui::emath::{Rangef, Rect, pos2};

use super::stops::Stop;
use crate::diagram::agents::HEADER;
use crate::diagram::{Figure, Item};

/// Between a box and the one that it lies in.
const INSET: f32 = 12.0;
const GAP: f32 = 18.0;
/// The least that an arrow keeps from the top and the bottom of a box.
const CLEAR: f32 = 14.0;
/// A role that would be higher than this, with room beside it, goes on in further stacks.
const MOST_HEIGHT: f32 = 800.0;

pub struct Column<'a> {
    stops: &'a [Stop<'a>],
    left: f32,
    width: f32,
    /// How far the stack in hand lies to the right of the first.
    aside: f32,
    /// Of the stops placed so far.
    boxes: Vec<Rect>,
    /// The stops that can still grow, outermost first.
    open: Vec<usize>,
    /// The lowest level in use.
    floor: f32,
    /// Whether no arrow touches the last stop yet, so that it can still sink.
    is_loose: bool,
}

impl<'a> Column<'a> {
    pub fn new(stops: &'a [Stop<'a>], left: f32, title: f32) -> Self {
        let widths = stops.iter().map(|stop| stop.size().x + 2.0 * INSET * (stop.depth + 1) as f32);
        let width = widths.fold(title.max(110.0) + 2.0 * INSET, f32::max).ceil();
        let (boxes, open) = Default::default();
        Self { stops, left, width, aside: 0.0, boxes, open, floor: HEADER, is_loose: false }
    }

    pub fn span(&self) -> Rangef {
        Rangef::new(self.left, self.left + self.aside + self.width)
    }

    /// The highest level at which an arrow can touch a stop, or else the role itself.
    pub fn reach(&mut self, stop: Option<usize>) -> f32 {
        let Some(stop) = stop else { return HEADER + CLEAR };
        while self.boxes.len() <= stop {
            self.place_next();
        }
        self.boxes[stop].top() + CLEAR
    }

    /// Returns the sides of what is touched.
    pub fn touch(&mut self, stop: Option<usize>, level: f32) -> Rangef {
        let Some(stop) = stop else { return self.span() };
        let is_last = stop + 1 == self.boxes.len() && self.stops[stop].end == stop + 1;
        let rect = &mut self.boxes[stop];
        let short = (level + CLEAR - rect.bottom()).max(0.0);
        rect.max.y += short;
        if is_last && std::mem::take(&mut self.is_loose) {
            rect.min.y += short;
        }
        rect.x_range()
    }

    /// The highest level at which an arrow can pass between two stops.
    pub fn gap(&mut self) -> f32 {
        self.close();
        self.floor + CLEAR
    }

    pub fn pass(&mut self, level: f32) {
        self.floor = level;
    }

    /// Places the stops that are left, and returns the lowest level.
    pub fn finish(&mut self, has_room_beside: bool) -> f32 {
        let rest: f32 = self.stops[self.boxes.len()..].iter().map(|stop| stop.size().y + GAP).sum();
        let folds = has_room_beside && self.floor + rest > MOST_HEIGHT;
        // Stacks of this height make the role about the shape of a screen.
        let fold = (0.65 * (self.floor + rest) * self.width).sqrt();
        while let Some(next) = self.stops.get(self.boxes.len()) {
            self.close();
            if folds && next.depth == 0 && self.floor > fold {
                (self.aside, self.floor) = (self.aside + self.width - INSET, HEADER);
            }
            self.place_next();
        }
        self.close();
        self.boxes.iter().map(Rect::bottom).fold(self.floor, f32::max)
    }

    fn place_next(&mut self) {
        self.close();
        let (at, stop) = (self.boxes.len(), &self.stops[self.boxes.len()]);
        let is_first = self.floor == HEADER || self.open.last().is_some_and(|&outer| outer + 1 == at);
        let top = self.floor + if is_first { 4.0 } else { GAP };
        let (inset, left) = (INSET * (stop.depth + 1) as f32, self.left + self.aside);
        self.floor = top + stop.size().y;
        self.boxes.push(Rect::from_x_y_ranges(left + inset..=left + self.width - inset, top..=self.floor));
        self.open.push(at);
        self.is_loose = true;
    }

    /// Fixes the bottoms of the stops that do not hold the next one.
    fn close(&mut self) {
        let next = self.boxes.len();
        while let Some(stop) = self.open.pop_if(|stop| self.stops[*stop].end <= next) {
            let padding = if self.stops[stop].end > stop + 1 { INSET } else { 0.0 };
            self.floor = self.boxes[stop].bottom().max(self.floor + padding);
            self.boxes[stop].max.y = self.floor;
        }
    }

    pub fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (at, (stop, rect)) in self.stops.iter().zip(&self.boxes).enumerate() {
            items.extend(stop.items(*rect, stop.end > at + 1));
            if let Some((above, arrow)) = stop.reached_by.filter(|it| self.boxes[it.0].left() == rect.left())
            {
                let start = pos2(rect.center().x, self.boxes[above].bottom());
                items.push(Item::wire(arrow, vec![start, rect.center_top()]));
            }
        }
        items.sort_by_key(|item| item.figure == Figure::Row);
        items
    }
}
