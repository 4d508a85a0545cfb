//! The commands that select, place and join boxes, which also make the canvas usable by keyboard.

use egui::{Pos2, Rect, Vec2};
use netwright_model::design::{Element, Point};

use super::picture::Picture;
use super::{Editor, edits};
use crate::diagram::{self, Figure};
use crate::studio::canvas::GRID;
use crate::studio::command::Command;

impl Editor {
    pub(super) fn selected_boxes(&self) -> Vec<(Element, Pos2)> {
        self.picture.as_ref().map(|picture| self.selected_on(picture)).unwrap_or_default()
    }

    pub(super) fn arrange(&mut self, command: Command) {
        let Some(picture) = self.picture.take() else { return };
        let boxes = self.selected_on(&picture);
        let first = boxes.first().map_or(Pos2::ZERO, |(_, centre)| *centre);
        let all: Vec<_> = boxes.iter().map(|(element, _)| *element).collect();
        match command {
            Command::Arrange => {
                let items = picture.scene.items.iter().filter_map(|item| Some((item.element()?, item)));
                let placed = items.filter(|&(element, item)| picture.places(element, item));
                placed.for_each(|(element, _)| edits::forget_layout(&mut self.design, element));
                self.camera().fitting = true;
                return;
            }
            Command::SelectAll => {
                let is_lane = |it: &Element| matches!(it, Element::Agent(_)) && !picture.is_placed();
                self.select(picture.nodes().map(|(element, _)| element).filter(|it| !is_lane(it)));
            }
            Command::SelectNext | Command::SelectAlso => {
                self.select_next(&picture, command == Command::SelectAlso)
            }
            Command::Add => {
                let below = picture.nodes().map(|(_, item)| item.rect).reduce(Rect::union);
                self.add_at(&picture, below.map_or(Pos2::ZERO, |it| it.center_bottom() + Vec2::DOWN * 90.0));
                self.camera().fitting = true;
            }
            Command::Connect => {
                all.first().zip(all.last()).into_iter().for_each(|(&from, &to)| self.join(from, to))
            }
            Command::Left => self.shift(&picture, &all, Vec2::LEFT * GRID),
            Command::Right => self.shift(&picture, &all, Vec2::RIGHT * GRID),
            Command::Up => self.shift(&picture, &all, Vec2::UP * GRID),
            Command::Down => self.shift(&picture, &all, Vec2::DOWN * GRID),
            Command::AlignRow | Command::AlignColumn => {
                let axis = if command == Command::AlignRow { Vec2::Y } else { Vec2::X };
                boxes
                    .iter()
                    .for_each(|&(element, centre)| self.shift(&picture, &[element], (first - centre) * axis));
            }
            Command::Distribute => self.distribute(&picture, boxes),
            _ => {}
        }
        self.picture = Some(picture);
    }

    fn selected_on(&self, picture: &Picture) -> Vec<(Element, Pos2)> {
        let centres: std::collections::BTreeMap<_, _> =
            picture.nodes().map(|(it, item)| (it, item.rect.center())).collect();
        self.selection.iter().filter_map(|it| Some((*it, *centres.get(it)?))).collect()
    }

    /// With `also`, the first of the selection stays selected.
    fn select_next(&mut self, picture: &Picture, also: bool) {
        let mut all: Vec<_> = picture
            .scene
            .items
            .iter()
            .filter(|it| it.figure != Figure::Wire)
            .filter_map(|it| it.element())
            .collect();
        all.sort();
        let at = self.selection.last().and_then(|last| all.iter().position(|it| it == last));
        let Some(&next) = all.get(at.map_or(0, |at| (at + 1) % all.len())) else { return };
        self.select(
            self.selection.first().copied().filter(|&first| also && first != next).into_iter().chain([next]),
        );
        self.to_reveal = Some(next);
    }

    /// Spaces the centres evenly, along the axis on which they spread most.
    fn distribute(&mut self, picture: &Picture, mut boxes: Vec<(Element, Pos2)>) {
        let spread = Rect::from_points(&boxes.iter().map(|(_, centre)| *centre).collect::<Vec<_>>());
        let axis = if spread.width() >= spread.height() { Vec2::X } else { Vec2::Y };
        boxes.sort_by(|a, b| a.1.to_vec2().dot(axis).total_cmp(&b.1.to_vec2().dot(axis)));
        for (rank, &(element, centre)) in boxes.iter().enumerate() {
            let goal = spread.min + spread.size() * rank as f32 / (boxes.len() - 1) as f32;
            self.shift(picture, &[element], (goal - centre) * axis);
        }
    }

    fn shift(&mut self, picture: &Picture, elements: &[Element], by: Vec2) {
        let starts = self.positions(picture, elements);
        self.move_from(&starts, by);
    }

    /// The stored positions that must change for these to move: their own, and those of their contents.
    pub(super) fn positions(&mut self, picture: &Picture, elements: &[Element]) -> Vec<(Element, Pos2)> {
        picture.pin(&mut self.design);
        let holders: Vec<_> = picture
            .nodes()
            .filter(|(it, item)| item.figure != Figure::Node && elements.contains(it))
            .map(|(it, _)| it)
            .collect();
        let mut moving = self.design.with_contents(&holders);
        moving.extend(elements);
        let placed = picture
            .nodes()
            .filter(|&(element, item)| moving.contains(&element) && picture.places(element, item));
        placed
            .filter_map(|(element, _)| {
                Some((element, diagram::position(*edits::layout_of(&mut self.design, element)?)?))
            })
            .collect()
    }

    pub(super) fn move_from(&mut self, starts: &[(Element, Pos2)], by: Vec2) {
        starts.iter().for_each(|&(element, start)| self.store(element, diagram::point(start + by)));
    }

    pub(super) fn store(&mut self, element: Element, at: Point) {
        self.camera().fitting = false;
        if let Some(layout) = edits::layout_of(&mut self.design, element) {
            *layout = Some(at);
        }
    }
}
