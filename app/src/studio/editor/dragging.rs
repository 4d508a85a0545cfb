//! What a drag on a design's canvas does.

use std::collections::BTreeSet;

use egui::{Key, PointerButton, Pos2, Rect, Ui, Vec2};
use netwright_model::design::{Element, Holder, StateKind};
use netwright_model::id::{AgentId, StateId};

use super::Editor;
use super::edits::{self, Addition};
use super::picture::Picture;
use super::typing::Site;
use crate::diagram::{self, Figure, Item, Scene};
use crate::studio::canvas::{Canvas, snapped};

/// How near another box's centre line a box must come to line up with it.
const PULL: f32 = 7.0;

pub enum Drag {
    Pan,
    /// From this point of the scene, adding to these.
    Select(Pos2, Vec<Element>),
    Move(Box<Move>),
    /// The stored offset follows the pointer, at this distance from it.
    Label(Element, Vec2),
    Bend(Element, usize, Vec2),
    Connect(Element),
}

/// Everything is as it was when the drag began, since frames stretch to follow what is in them.
pub struct Move {
    origin: Pos2,
    grabbed: (Element, Rect),
    starts: Vec<(Element, Pos2)>,
    /// The boxes that stay, from the back to the front.
    others: Vec<(Element, Rect)>,
}

impl Editor {
    pub(super) fn follow_drag(&mut self, ui: &Ui, canvas: &Canvas, picture: &Picture) {
        let response = &canvas.response;
        if response.drag_started_by(PointerButton::Primary)
            && let Some(origin) = ui.input(|input| input.pointer.press_origin())
        {
            self.drag = Some(self.begin_drag(ui, canvas, picture, origin));
        }
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let (at, drag) = (canvas.to_scene(pointer), self.drag.take());
        match &drag {
            Some(Drag::Pan) => self.camera().pan(response.drag_delta()),
            Some(Drag::Select(origin, before)) => {
                let area = Rect::from_two_pos(*origin, at);
                canvas.paint_band(ui, area);
                let inside = picture
                    .nodes()
                    .filter(|(it, item)| area.contains_rect(item.rect) && !before.contains(it));
                self.select(before.iter().copied().chain(inside.map(|(element, _)| element)));
            }
            Some(Drag::Move(moving)) => self.carry(ui, canvas, moving, at),
            Some(Drag::Label(element, offset)) => self.store(*element, diagram::point(snapped(at + *offset))),
            Some(Drag::Bend(arrow, index, offset)) => {
                self.camera().fitting = false;
                let bend = edits::bends_of(&mut self.design, *arrow).and_then(|bends| bends.get_mut(*index));
                bend.into_iter().for_each(|bend| *bend = diagram::point(snapped(at) + *offset));
            }
            Some(Drag::Connect(from)) => self.connect(ui, canvas, picture, *from, pointer),
            None => connectable(canvas, &picture.scene, pointer)
                .into_iter()
                .for_each(|(item, _)| canvas.offer_handles(ui, item, pointer)),
        }
        if drag.is_some() && !response.dragged() {
            // A picture that was patched during the drag is now drawn anew.
            ui.ctx().request_repaint();
        }
        self.drag = drag.filter(|_| response.dragged());
    }

    fn begin_drag(&mut self, ui: &Ui, canvas: &Canvas, picture: &Picture, origin: Pos2) -> Drag {
        let (scene, at) = (&picture.scene, canvas.to_scene(origin));
        if ui.input(|input| input.key_down(Key::Space)) {
            return Drag::Pan;
        }
        if let Some((arrow, index, from)) = self.bend_at(canvas, scene, origin) {
            return Drag::Bend(arrow, index, -from.to_vec2());
        }
        if let Some((_, from)) =
            connectable(canvas, scene, origin).filter(|(item, _)| canvas.is_on_rim(item, origin))
        {
            return Drag::Connect(from);
        }
        let grabbed = canvas.hit(scene, origin).and_then(|item| match item.figure {
            Figure::Row => picture.nodes().filter(|(_, node)| node.rect.contains(at)).last(),
            _ => Some((item.element()?, item)),
        });
        // Where nothing can be moved, all of a state serves as its rim.
        if let Some((from @ Element::State(..), _)) = grabbed.filter(|_| !picture.is_placed()) {
            return Drag::Connect(from);
        }
        let Some((element, item)) = grabbed.filter(|_| picture.is_placed()) else {
            let keeps = ui.input(|input| input.modifiers.shift);
            return Drag::Select(at, if keeps { self.selection.clone() } else { Vec::new() });
        };
        if let Some(&Item { figure: Figure::Label { origin: from }, rect, .. }) = scene.find(element) {
            self.select([element]);
            self.store(element, diagram::point(rect.center() - from.to_vec2()));
            return match self.add_bend(element, item, from, at) {
                Some(index) => Drag::Bend(element, index, -from.to_vec2()),
                None => Drag::Label(element, rect.center() - at - from.to_vec2()),
            };
        }
        if !self.selection.contains(&element) {
            self.select([element]);
        }
        let starts = self.positions(picture, &self.selection.clone());
        let moving: BTreeSet<_> =
            starts.iter().map(|(it, _)| *it).chain(self.selection.iter().copied()).collect();
        let others = picture
            .nodes()
            .filter(|(it, _)| !moving.contains(it))
            .map(|(it, item)| (it, item.rect))
            .collect();
        Drag::Move(Box::new(Move { origin: at, grabbed: (element, item.rect), starts, others }))
    }

    /// Each bend point of the selected arrow in the scene, and the point that they are measured from.
    pub(super) fn bends(&self, scene: &Scene) -> Option<(Element, Vec<Pos2>, Pos2)> {
        let arrow = self.selected()?;
        let via = match arrow {
            Element::Arrow(agent, id) => &self.design.agent(agent)?.transitions.get(id.index())?.via,
            Element::Link(id) => &self.design.links.get(id.index())?.via,
            _ => return None,
        };
        let Figure::Label { origin } = scene.find(arrow)?.figure else { return None };
        Some((arrow, via.iter().map(|it| origin + Vec2::new(it.0, it.1)).collect(), origin))
    }

    pub(super) fn bend_at(
        &self,
        canvas: &Canvas,
        scene: &Scene,
        pointer: Pos2,
    ) -> Option<(Element, usize, Pos2)> {
        let (arrow, points, origin) = self.bends(scene)?;
        Some((arrow, points.iter().position(|&it| canvas.is_on_handle(it, pointer))?, origin))
    }

    /// Puts a bend point where an arrow's line was grabbed, in order among the others.
    fn add_bend(&mut self, arrow: Element, grabbed: &Item, origin: Pos2, at: Pos2) -> Option<usize> {
        let points = grabbed.line()?;
        let stretch = |to: Pos2| {
            let distance =
                |index: &usize| crate::studio::canvas::distance(to, points[*index - 1], points[*index]);
            (1..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let bends = edits::bends_of(&mut self.design, arrow)?;
        let index = bends.iter().filter(|it| stretch(origin + Vec2::new(it.0, it.1)) < stretch(at)).count();
        bends.insert(index, diagram::point(at - origin.to_vec2()));
        Some(index)
    }

    fn carry(&mut self, ui: &Ui, canvas: &Canvas, moving: &Move, at: Pos2) {
        let (grabbed, rect) = moving.grabbed;
        let free = rect.center() + (at - moving.origin);
        let mut centre = snapped(free);
        for axis in 0..2 {
            let centres = moving.others.iter().map(|(_, other)| other.center());
            if let Some(guide) = centres
                .filter(|it| (it[axis] - free[axis]).abs() < PULL)
                .min_by(|a, b| a.distance(free).total_cmp(&b.distance(free)))
            {
                centre[axis] = guide[axis];
            }
        }
        self.move_from(&moving.starts, centre - rect.center());
        let Element::State(id, state) = grabbed else { return };
        let Some(nesting) = self.design.agent(id).map(|agent| agent.nesting()) else { return };
        // A state stays in its frame for as long as it touches it, so that a frame can be stretched.
        let old = nesting.holder(state);
        let is_over = |&&(other, frame): &&(Element, Rect)| {
            let touches =
                other == old.element(id) && frame.intersects(rect.translate(centre - rect.center()));
            other.agent() == Some(id) && (frame.contains(at) || touches)
        };
        let target = moving.others.iter().rfind(is_over);
        let holder = target.and_then(|(other, _)| Holder::of(*other)).unwrap_or(Holder::Main);
        if holder == old {
            return;
        }
        let name = |holder: Holder| self.design.name_of(holder.element(id)).unwrap_or_default();
        let words = if holder == Holder::Main {
            format!("Out of {}", name(old))
        } else {
            format!("Into {}", name(holder))
        };
        target
            .filter(|_| holder != Holder::Main)
            .into_iter()
            .for_each(|(_, frame)| canvas.paint_target(ui, *frame));
        canvas.paint_tip(ui, rect.translate(centre - rect.center()).center_bottom(), &words);
        if canvas.response.drag_stopped()
            && let Some(agent) = edits::agent_mut(&mut self.design, id)
        {
            for &element in &self.selection {
                if let Element::State(owner, state) = element
                    && (owner, nesting.holder(state)) == (id, old)
                {
                    agent.nest(state, holder);
                }
            }
        }
    }

    fn connect(&mut self, ui: &Ui, canvas: &Canvas, picture: &Picture, from: Element, pointer: Pos2) {
        let target = connectable(canvas, &picture.scene, pointer);
        picture.scene.find(from).into_iter().for_each(|source| canvas.paint_lead(ui, source.rect, pointer));
        target.iter().for_each(|(item, _)| canvas.paint_target(ui, item.rect));
        match (target, from) {
            _ if !canvas.response.drag_stopped() => {}
            (Some((_, to)), _) => self.join(from, to),
            (None, Element::Goal(agent, goal)) => {
                self.add_placed(picture, Addition::Plan(agent, goal), canvas.to_scene(pointer))
            }
            (None, Element::State(agent, state)) if picture.is_placed() => {
                self.add_successor(agent, state, canvas.to_scene(pointer));
            }
            (None, _) => {}
        }
    }

    /// A state in the same frame, and the transition to it. Its name is typed, and then the label.
    fn add_successor(&mut self, id: AgentId, from: StateId, at: Pos2) -> Option<()> {
        let holder = self.design.agent(id)?.nesting().holder(from);
        let added = self.add(Addition::State(id, holder))?;
        self.store(added, diagram::point(snapped(at)));
        let arrow = edits::connect(&mut self.design, Element::State(id, from), added)?;
        let states = &mut edits::agent_mut(&mut self.design, id)?.states;
        // Nothing follows an end, so the end moves on.
        if matches!(states.get(from.index())?.kind, StateKind::Final | StateKind::Failed) {
            states.last_mut()?.kind = std::mem::take(&mut states.get_mut(from.index())?.kind);
        }
        self.camera().fitting = false;
        self.begin_typing(added, Site::Canvas(None));
        self.typing.as_mut()?.next = Some(arrow);
        Some(())
    }

    pub(super) fn join(&mut self, from: Element, to: Element) {
        if let Some(drawn) = edits::connect(&mut self.design, from, to) {
            self.camera().fitting = false;
            self.select([drawn]);
            match drawn {
                Element::Arrow(..) => self.begin_typing(drawn, Site::Canvas(None)),
                Element::Message(_) => self.begin_typing(drawn, Site::Inspector),
                _ => {}
            }
        }
    }
}

/// The frontmost box that the pointer is on or next to, of those that arrows can join.
fn connectable<'a>(canvas: &Canvas, scene: &'a Scene, pointer: Pos2) -> Option<(&'a Item, Element)> {
    let joins = |item: &Item| match item.element()? {
        it @ Element::State(..) => Some(it),
        it @ (Element::Agent(_) | Element::Goal(..) | Element::Plan(..)) if item.figure == Figure::Node => {
            Some(it)
        }
        _ => None,
    };
    scene
        .items
        .iter()
        .rev()
        .filter(|item| canvas.is_near(item, pointer))
        .find_map(|item| Some((item, joins(item)?)))
}
