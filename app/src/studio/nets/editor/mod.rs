//! A plain net being drawn, on the same canvas as a design.

mod bends;
mod commands;

use egui::{Context, Id, Key, PointerButton, Pos2, Rect, Response, TextEdit, Ui, Vec2};
use netwright_model::net::{Marking, Net, Tokens};

use super::{Clicked, edits, emphasis};
use crate::diagram::{self, Figure, Item, Scene, Subject};
use crate::studio::background::Background;
use crate::studio::canvas::{Camera, Canvas, snapped};
use crate::studio::history::History;
use crate::studio::widgets::{self, amount, hint, section};

const NAME_FIELD: &str = "name in the net";

pub struct NetEditor {
    pub net: Net,
    pub camera: Camera,
    /// Why the last thing that was asked for was not done.
    pub refusal: Option<String>,
    /// Whether a name is about to be typed there.
    pub wants_inspector: bool,
    history: History<Net>,
    /// Something that was selected by a key, and is yet to be scrolled into view.
    to_reveal: Option<Subject>,
    /// In the order in which they were chosen.
    selection: Vec<Subject>,
    /// A scene, and the net that it shows.
    picture: Option<(Net, Scene)>,
    /// The net in the picture with the positions that it is seen at, if it has none of its own.
    laid_out: Option<Net>,
    layout: Option<Background<(Net, Net)>>,
    drag: Option<Drag>,
}

enum Drag {
    Pan,
    Select(Pos2),
    /// Where the pointer and each selected node began.
    Move(Pos2, Vec<(Subject, Pos2)>),
    Connect(Subject, Rect),
    Bend(bends::BendAt),
}

fn nodes(scene: &Scene) -> impl DoubleEndedIterator<Item = (Subject, &Item)> {
    scene
        .items
        .iter()
        .filter(|item| item.figure == Figure::Node)
        .filter_map(|item| Some((item.subject?, item)))
}

impl NetEditor {
    pub fn new(net: Net) -> Self {
        let history = History::new(net.clone(), ());
        Self {
            net,
            history,
            camera: Camera::default(),
            refusal: None,
            wants_inspector: false,
            to_reveal: None,
            selection: Vec::new(),
            picture: None,
            laid_out: None,
            layout: None,
            drag: None,
        }
    }

    pub fn replace(&mut self, net: Net) {
        self.history.end_gesture(&self.net);
        (self.net, self.selection, self.picture) = (net, Vec::new(), None);
    }

    pub fn end_frame(&mut self, ctx: &Context) {
        if self.picture.as_ref().is_some_and(|(drawn, _)| *drawn != self.net) {
            self.pin();
        }
        if !ctx.text_edit_focused() && ctx.dragged_id().is_none() {
            self.history.end_gesture(&self.net);
        }
    }

    /// Before an edit, every node gets the position that it is seen at.
    fn pin(&mut self) {
        let is_needed = self.picture.is_some() && !diagram::is_placed(&self.net);
        let Some(seen) = self.laid_out.as_ref().filter(|_| is_needed) else { return };
        self.net.places.iter_mut().zip(&seen.places).for_each(|(place, seen)| place.at = seen.at);
        for (transition, seen) in self.net.transitions.iter_mut().zip(&seen.transitions) {
            (transition.at, transition.bends) = (seen.at, seen.bends.clone());
            edits::tidy_bends(transition);
        }
    }

    fn starts(&mut self) -> Vec<(Subject, Pos2)> {
        self.pin();
        let start = |&it: &Subject| Some((it, diagram::position(*edits::position_of(&mut self.net, it)?)?));
        self.selection.iter().filter_map(start).collect()
    }

    fn place(&mut self, subject: Subject, at: Pos2) {
        self.camera.fitting = false;
        edits::place(&mut self.net, subject, at);
    }

    /// Brings the picture up to date, and paints it unless it is being laid out.
    fn paint(&mut self, ui: &mut Ui, marking: Option<&Marking>, is_game: bool) -> Option<Canvas> {
        self.picture.take_if(|(drawn, _)| *drawn != self.net);
        if self.picture.is_none() {
            let net = self.net.clone();
            let lay_out =
                |net: Net| Background::compute(ui.ctx(), move || (net.clone(), diagram::placed(net)));
            if diagram::is_placed(&net) {
                (self.picture, self.laid_out, self.layout) =
                    (Some((net, diagram::net(&self.net))), None, None);
            } else if let Some((drawn, placed)) = self.layout.get_or_insert_with(|| lay_out(net)).take() {
                self.picture = (drawn == self.net).then(|| (drawn, diagram::net(&placed)));
                (self.laid_out, self.layout) = (Some(placed), None);
                ui.ctx().request_repaint();
            }
        }
        let Some((net, scene)) = &self.picture else {
            widgets::placeholder(ui, "Laying out the net…");
            return None;
        };
        let marking = marking.filter(|it| it.0.len() == net.places.len());
        let is_enabled = |id| is_game && marking.is_some_and(|it| it.enables(net.transition(id)));
        let canvas = self.camera.show(ui, scene);
        canvas.paint(ui, scene, |item| {
            let is_selected = !is_game && item.subject.is_some_and(|it| self.selection.contains(&it));
            emphasis(ui, &canvas, net, item, marking, is_selected, is_enabled)
        });
        Some(canvas)
    }

    pub fn game(&mut self, ui: &mut Ui, marking: Option<&Marking>) -> Option<Clicked> {
        let canvas = self.paint(ui, marking, true)?;
        self.camera.follow_drag(&canvas);
        let (net, scene) = self.picture.as_ref()?;
        let pointer = canvas.response.interact_pointer_pos().filter(|_| canvas.response.clicked())?;
        let Subject::Transition(id) = canvas.hit(scene, pointer)?.subject? else { return None };
        marking?.enables(net.transition(id)).then_some(Clicked::Fire(id))
    }

    /// Returns the canvas's response, for a context menu.
    pub fn drawing(&mut self, ui: &mut Ui, marking: Option<&Marking>) -> Option<Response> {
        let canvas = self.paint(ui, marking, false)?;
        let (drawn, scene) = self.picture.as_ref()?;
        let wanted = self.to_reveal.take();
        if let Some((_, item)) = nodes(scene).find(|(it, _)| Some(*it) == wanted) {
            self.camera.reveal(item.rect, &canvas);
            ui.ctx().request_repaint();
        }
        let more = "With Shift, a transition. Drag from a rim to draw an arc.";
        canvas.advise(
            ui,
            drawn.places.is_empty() && drawn.transitions.is_empty(),
            "Double-click to add a place",
            more,
        );
        self.paint_bends(ui, &canvas);
        self.follow_pointer(ui, &canvas);
        Some(canvas.response)
    }

    fn follow_pointer(&mut self, ui: &Ui, canvas: &Canvas) -> Option<()> {
        let (response, (_, scene)) = (&canvas.response, self.picture.as_ref()?);
        let pointer = response.interact_pointer_pos().or(response.hover_pos())?;
        let near = |at| nodes(scene).rfind(|(_, item)| canvas.is_near(item, at));
        let (at, shift) = (canvas.to_scene(pointer), ui.input(|input| input.modifiers.shift));
        let (target, hit) = (
            near(pointer).map(|(it, item)| (it, item.rect)),
            canvas.hit(scene, pointer).and_then(|it| it.subject),
        );
        if let Some(origin) = ui
            .input(|input| input.pointer.press_origin())
            .filter(|_| response.drag_started_by(PointerButton::Primary))
        {
            let (bend, grabbed) =
                (self.bend_at(canvas, origin), canvas.hit(scene, origin).and_then(|it| it.subject));
            self.drag = Some(match near(origin) {
                _ if ui.input(|input| input.key_down(Key::Space)) => Drag::Pan,
                Some((from, item)) if canvas.is_on_rim(item, origin) => Drag::Connect(from, item.rect),
                Some((grabbed, _)) => {
                    self.selection = if self.selection.contains(&grabbed) {
                        self.selection.clone()
                    } else {
                        vec![grabbed]
                    };
                    Drag::Move(canvas.to_scene(origin), self.starts())
                }
                None => {
                    let origin = canvas.to_scene(origin);
                    bend.or_else(|| self.add_bend(grabbed?, origin)).map_or(Drag::Select(origin), Drag::Bend)
                }
            });
        } else if let (None, Some((_, item))) = (&self.drag, near(pointer)) {
            canvas.offer_handles(ui, item, pointer);
        }
        self.follow_drag(ui, canvas, pointer, target);
        let bend = self.bend_at(canvas, pointer);
        match hit {
            _ if bend.is_some() => {
                let unwanted = bend.filter(|_| canvas.is_double_clicked());
                unwanted
                    .into_iter()
                    .for_each(|(id, index)| _ = self.net.transitions[id.index()].bends.remove(index));
            }
            Some(subject) if canvas.is_double_clicked() => {
                self.selection = vec![subject];
                self.retype(ui.ctx());
            }
            None if canvas.is_double_clicked() => self.selection = vec![self.add(!shift, at)],
            _ if response.clicked() && shift => {
                self.selection.extend(hit.filter(|it| !self.selection.contains(it)))
            }
            _ if response.clicked() => self.selection = Vec::from_iter(hit),
            Some(subject) if response.secondary_clicked() && !self.selection.contains(&subject) => {
                self.selection = vec![subject]
            }
            _ => {}
        }
        if self.picture.as_ref().is_some_and(|(drawn, _)| *drawn != self.net) {
            ui.ctx().request_repaint();
        }
        Some(())
    }

    fn add(&mut self, is_place: bool, at: Pos2) -> Subject {
        self.pin();
        self.camera.fitting = false;
        edits::add(&mut self.net, is_place, diagram::point(snapped(at)))
    }

    fn follow_drag(&mut self, ui: &Ui, canvas: &Canvas, pointer: Pos2, target: Option<(Subject, Rect)>) {
        let (drag, at) = (self.drag.take(), canvas.to_scene(pointer));
        match &drag {
            Some(Drag::Pan) => self.camera.pan(canvas.response.drag_delta()),
            Some(Drag::Select(origin)) => {
                let area = Rect::from_two_pos(*origin, at);
                canvas.paint_band(ui, area);
                let all = self.picture.iter().flat_map(|(_, scene)| nodes(scene));
                self.selection =
                    all.filter(|(_, item)| area.contains_rect(item.rect)).map(|(it, _)| it).collect();
            }
            Some(Drag::Move(origin, starts)) => {
                let by =
                    starts.first().map_or(Vec2::ZERO, |&(_, start)| snapped(start + (at - *origin)) - start);
                starts.iter().for_each(|&(subject, start)| self.place(subject, start + by));
            }
            &Some(Drag::Bend((id, index))) => {
                self.camera.fitting = false;
                let bend = self.net.transitions.get_mut(id.index()).and_then(|it| it.bends.get_mut(index));
                bend.into_iter().for_each(|bend| bend.at = diagram::point(snapped(at)));
            }
            Some(Drag::Connect(from, rect)) if canvas.response.drag_stopped() => {
                self.pin();
                let to =
                    target.map_or_else(|| self.add(matches!(from, Subject::Transition(_)), at), |(to, _)| to);
                edits::connect(
                    &mut self.net,
                    *from,
                    to,
                    diagram::point(snapped(rect.center().lerp(at, 0.5))),
                );
                (self.selection, self.camera.fitting) = (vec![to], false);
            }
            Some(Drag::Connect(_, rect)) => {
                canvas.paint_lead(ui, *rect, pointer);
                target.iter().for_each(|(_, rect)| canvas.paint_target(ui, *rect));
            }
            None => {}
        }
        self.drag = drag.filter(|_| canvas.response.dragged());
    }

    pub fn inspector(&mut self, ui: &mut Ui) {
        let name = |ui: &mut Ui, kind: &str, text: &mut String| {
            ui.heading(kind);
            section(ui, "Name");
            widgets::focus_if_wanted(ui, Id::new(NAME_FIELD));
            widgets::name(
                &ui.add(
                    TextEdit::singleline(text).id(Id::new(NAME_FIELD)).desired_width(f32::INFINITY).margin(5),
                ),
                "Name",
            );
        };
        let net = &mut self.net;
        match self.selection[..] {
            [] => name(ui, "Net", &mut net.name),
            [Subject::Place(id)] => {
                name(ui, "Place", &mut net.places[id.index()].name);
                amount(ui, "Tokens at the start", &mut net.places[id.index()].initial, 0..=Tokens::MAX);
            }
            [Subject::Transition(id)] => name(ui, "Transition", &mut net.transitions[id.index()].name),
            [Subject::Arc(place, id)] => {
                let transition = &mut net.transitions[id.index()];
                ui.heading("Arc");
                hint(ui, &format!("Between {} and {}.", net.places[place.index()].name, transition.name));
                for (title, arcs) in
                    [("Tokens taken", &mut transition.inputs), ("Tokens given", &mut transition.outputs)]
                {
                    let mut weight = edits::weight(arcs, place);
                    amount(ui, title, &mut weight, 0..=Tokens::MAX);
                    edits::set_weight(arcs, place, weight);
                }
                edits::tidy_bends(transition);
            }
            _ => drop(ui.heading(format!("{} selected", self.selection.len()))),
        }
    }
}
