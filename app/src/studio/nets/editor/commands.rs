//! The commands of the Edit and Draw menus on a plain net, which also make it usable by keyboard.

use std::collections::HashSet;

use egui::{Context, Id, Pos2, Rect, Vec2, ViewportCommand};
use netwright_model::id::with_ids;
use netwright_model::net::{Place, Transition};
use netwright_model::pnml;

use super::{NAME_FIELD, NetEditor, edits, nodes};
use crate::diagram::{self, Subject};
use crate::studio::canvas::{GRID, snapped};
use crate::studio::command::Command;
use crate::studio::widgets;

/// Between what is there and what is added to its right.
const GAP: f32 = 100.0;

impl NetEditor {
    pub fn can(&self, command: Command) -> bool {
        let selected = self.selected_nodes().count();
        match command {
            Command::Undo => self.history.can_undo(&self.net),
            Command::Redo => self.history.can_redo(),
            Command::Delete => !self.selection.is_empty(),
            Command::Retype => self.selection.len() == 1 && selected == 1,
            Command::Connect => selected == 2,
            Command::AlignRow | Command::AlignColumn => selected > 1,
            Command::Cut | Command::Copy | Command::Duplicate => selected > 0,
            Command::Left | Command::Right | Command::Up | Command::Down => selected > 0,
            Command::Enter | Command::Straighten | Command::Distribute => false,
            _ => true,
        }
    }

    pub fn perform(&mut self, ctx: &Context, command: Command) {
        match command {
            Command::Undo | Command::Redo | Command::Delete | Command::Arrange => self.rebuild(command),
            Command::Copy => ctx.copy_text(self.copied()),
            Command::Cut => {
                ctx.copy_text(self.copied());
                self.selection = self.selected_nodes().collect();
                self.rebuild(Command::Delete);
            }
            Command::Paste => ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Duplicate => {
                let text = self.copied();
                self.paste(&text);
            }
            Command::Retype => self.retype(ctx),
            Command::SelectAll => self.selection = self.named_nodes().map(|(node, _)| node).collect(),
            Command::SelectNext | Command::SelectAlso => self.select_next(command == Command::SelectAlso),
            Command::Add | Command::AddTransition => {
                self.selection = vec![self.add(command == Command::Add, self.free_corner())];
                self.camera.fitting = true;
            }
            Command::Connect => {
                if let [(from, start), (to, end)] = self.starts()[..] {
                    edits::connect(&mut self.net, from, to, diagram::point(snapped(start.lerp(end, 0.5))));
                    self.selection = vec![to];
                }
            }
            _ => self.shift(command),
        }
    }

    /// Does a command after which nodes may have new ids.
    fn rebuild(&mut self, command: Command) {
        match command {
            Command::Undo => self.history.undo(&mut self.net),
            Command::Redo => self.history.redo(&mut self.net),
            Command::Arrange => {
                edits::forget_layout(&mut self.net);
                self.camera.fitting = true;
            }
            _ => {
                self.pin();
                edits::remove(&mut self.net, self.selection.iter().copied());
            }
        }
        (self.selection, self.picture, self.drag) = (Vec::new(), None, None);
    }

    fn shift(&mut self, command: Command) {
        let starts = self.starts();
        for &(node, at) in &starts {
            let by = match command {
                Command::AlignRow => (starts[0].1 - at) * Vec2::Y,
                Command::AlignColumn => (starts[0].1 - at) * Vec2::X,
                Command::Left => Vec2::LEFT * GRID,
                Command::Right => Vec2::RIGHT * GRID,
                Command::Up => Vec2::UP * GRID,
                _ => Vec2::DOWN * GRID,
            };
            self.place(node, at + by);
        }
    }

    fn selected_nodes(&self) -> impl Iterator<Item = Subject> {
        self.selection.iter().copied().filter(|it| !matches!(it, Subject::Arc(..)))
    }

    /// Every place and transition, with words to find it by.
    pub fn named_nodes(&self) -> impl Iterator<Item = (Subject, String)> {
        let place = |(id, it): (_, &Place)| (Subject::Place(id), format!("place {}", it.shown_name()));
        let transition =
            |(id, it): (_, &Transition)| (Subject::Transition(id), format!("transition {}", it.shown_name()));
        with_ids(&self.net.places).map(place).chain(with_ids(&self.net.transitions).map(transition))
    }

    pub fn go_to(&mut self, node: Subject) {
        (self.selection, self.to_reveal) = (vec![node], Some(node));
    }

    /// With `also`, the first of the selection stays selected, and only nodes can join it.
    fn select_next(&mut self, also: bool) {
        let mut all: Vec<_> = self.named_nodes().map(|(node, _)| node).collect();
        for (id, transition) in with_ids(&self.net.transitions).filter(|_| !also) {
            let mut places: Vec<_> =
                transition.inputs.iter().chain(&transition.outputs).map(|it| it.place).collect();
            places.sort_unstable();
            places.dedup();
            all.extend(places.into_iter().map(|place| Subject::Arc(place, id)));
        }
        let at = self.selection.last().and_then(|last| all.iter().position(|it| it == last));
        let Some(&next) = all.get(at.map_or(0, |at| (at + 1) % all.len())) else { return };
        let first = self.selection.first().copied().filter(|&first| also && first != next);
        self.go_to(next);
        self.selection.splice(..0, first);
    }

    pub(super) fn retype(&mut self, ctx: &Context) {
        let name = match self.selection[..] {
            [Subject::Place(id)] => &self.net.place(id).name,
            [Subject::Transition(id)] => &self.net.transition(id).name,
            _ => "",
        };
        widgets::type_at(ctx, Id::new(NAME_FIELD), 0..name.chars().count());
        self.wants_inspector = true;
    }

    fn free_corner(&self) -> Pos2 {
        let centres = self.picture.iter().flat_map(|(_, scene)| nodes(scene)).map(|(_, it)| it.rect.center());
        let taken = Rect::from_points(&centres.collect::<Vec<_>>());
        if taken.is_finite() { snapped(taken.right_top() + Vec2::RIGHT * GAP) } else { Pos2::ZERO }
    }

    /// The selected nodes and the arcs between them, as PNML, which other windows and tools can read.
    fn copied(&self) -> String {
        let mut copy = self.net.clone();
        for (node, item) in self.picture.iter().flat_map(|(_, scene)| nodes(scene)) {
            edits::position_of(&mut copy, node)
                .into_iter()
                .for_each(|at| *at = Some(diagram::point(item.rect.center())));
        }
        let chosen: HashSet<_> = self.selection.iter().collect();
        edits::remove(
            &mut copy,
            self.named_nodes().map(|(node, _)| node).filter(|node| !chosen.contains(node)),
        );
        pnml::to_text(&copy)
    }

    /// Puts what was copied to the right of everything else.
    pub fn paste(&mut self, text: &str) {
        let Ok(copy) = pnml::parse(text) else {
            return self.refusal = Some("The clipboard holds no part of a net.".to_owned());
        };
        self.pin();
        let corner = self.free_corner();
        self.selection = edits::append(&mut self.net, copy, corner);
        self.camera.fitting = true;
    }
}
