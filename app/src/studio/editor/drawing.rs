//! The canvas of a design, and what clicks on it do.

use std::collections::BTreeSet;

use egui::{Pos2, Response, RichText, Ui};
use egui_phosphor::regular as icon;
use netwright_model::design::{Element, Holder};

use super::edits::{self, Addition};
use super::outline::all;
use super::picture::Picture;
use super::typing::Site;
use super::{Diagram, Editor};
use crate::diagram::{self, Figure, Item, Mark};
use crate::studio::canvas::{Canvas, Emphasis, snapped};
use crate::studio::code::faulty_spans;
use crate::studio::overlay::Overlay;
use crate::studio::widgets::{self, Sign};

impl Editor {
    /// The buttons that choose among the diagrams.
    pub fn diagram_tabs(&mut self, ui: &mut Ui) {
        let mut tabs = vec![
            (Diagram::System, icon::GRAPH, "System", "Back to the system"),
            (Diagram::Roles, icon::ARROWS_LEFT_RIGHT, "Protocol", "Show the agents as a protocol"),
        ];
        if let Some(id) = self.diagram.agent() {
            tabs.push((Diagram::States(id), icon::FLOW_ARROW, "States", "Show its states"));
            tabs.push((Diagram::Goals(id), icon::TARGET, "Goals", "Show its goals, plans and beliefs"));
        }
        let mut tabs: Vec<_> =
            tabs.into_iter().map(|it| (it.0, it.1, it.2.to_owned(), it.3.to_owned())).collect();
        for element in self.forms_at_hand() {
            let (icon, title) =
                self.design.name_of(element).map_or((icon::CHART_LINE, "Evaluation"), |it| (icon::BRAIN, it));
            let icon = if let Element::Table(_) = element { icon::TABLE } else { icon };
            let action = format!("Edit {}", self.design.name_of(element).unwrap_or("the evaluation"));
            tabs.push((Diagram::Form(element), icon, title.chars().take(16).collect(), action));
        }
        for (diagram, icon, title, action) in tabs {
            if let Diagram::States(id) = diagram {
                ui.separator();
                let name = self.design.name_of(Element::Agent(id)).unwrap_or_default();
                ui.label(RichText::new(name.chars().take(24).collect::<String>()).heading());
            }
            let tab = ui.selectable_label(self.diagram == diagram, (widgets::icon(icon), title));
            widgets::name(&tab, &action);
            if tab.on_hover_text(action).clicked() {
                self.open(diagram);
            }
        }
    }

    /// The one that is open, and as many of its agent's reasoners as have room for a tab.
    fn forms_at_hand(&self) -> BTreeSet<Element> {
        let own = self.diagram.agent().and_then(|id| Some((id, self.design.agent(id)?)));
        let beliefs =
            own.into_iter().flat_map(|(id, it)| all(it.beliefs.len(), move |at| Element::Belief(id, at)));
        let open = if let Diagram::Form(element) = self.diagram { Some(element) } else { None };
        beliefs.filter(|&it| edits::has_form(&self.design, it)).take(2).chain(open).collect()
    }

    pub fn has_canvas(&self) -> bool {
        !matches!(self.diagram, Diagram::Form(_))
    }

    /// Returns the canvas's response, for a context menu.
    pub fn drawing(&mut self, ui: &mut Ui, overlay: &Overlay) -> Option<Response> {
        if let Diagram::Form(element) = self.diagram {
            self.form(ui, element, overlay);
            return None;
        }
        let Some(picture) = self.take_picture(ui.ctx(), &overlay.captions) else {
            widgets::placeholder(ui, "Laying out…");
            return None;
        };
        if self.diagram == Diagram::Roles && !self.cameras.contains_key(&self.diagram) {
            self.camera().start_at_left(picture.scene.bounds(), ui.available_size());
        }
        if self.last_drawn.replace(self.diagram) != Some(self.diagram) {
            self.camera().come_back(picture.scene.bounds(), ui.available_size());
        }
        let canvas = self.camera().show(ui, &picture.scene);
        let camera = *self.camera();
        self.camera().was_whole = camera.has_in_view(picture.scene.bounds(), canvas.response.rect.size());
        if let Some(item) = self.to_reveal.take().and_then(|element| picture.scene.find(element)) {
            self.camera().reveal(item.rect, &canvas);
            ui.ctx().request_repaint();
        }
        let selection: BTreeSet<_> = self.selection.iter().collect();
        canvas.paint(ui, &picture.scene, |item| {
            let Some(element) = item.element() else { return Emphasis::default() };
            let mut emphasis =
                overlay.emphasis(ui, &canvas, &self.design, item, selection.contains(&element));
            let label = edits::label_of(&self.design, element).unwrap_or_default();
            emphasis.underlined = faulty_spans(overlay.problems_of(element), label);
            emphasis
        });
        self.bends(&picture.scene)
            .iter()
            .flat_map(|(_, points, _)| points)
            .for_each(|&at| canvas.paint_handle(ui, at));
        self.advise(ui, &canvas, &picture);
        self.follow_drag(ui, &canvas, &picture);
        self.follow_clicks(ui, &canvas, &picture);
        self.explain(&canvas, &picture, overlay);
        if picture.source.design != self.design || picture.source.diagram != self.diagram {
            ui.ctx().request_repaint();
        }
        self.picture = Some(picture);
        self.floating_field(ui, canvas.to_screen, overlay);
        Some(canvas.response)
    }

    fn advise(&self, ui: &Ui, canvas: &Canvas, picture: &Picture) {
        let (first, more) = match self.diagram {
            Diagram::System => ("an agent", "Drag from a rim to link two. Double-click an agent to open it."),
            Diagram::Roles => {
                ("a role, or a state in one", "Drag from a rim to another role's state to send a message.")
            }
            Diagram::States(_) => (
                "a state",
                "Drag from a rim to connect, or to add the next. Drop a state on another to nest it.",
            ),
            Diagram::Goals(_) => {
                ("a goal", "Drag from its rim to add a plan, or to another goal to inhibit it.")
            }
            Diagram::Form(_) => return,
        };
        canvas.advise(ui, picture.scene.items.is_empty(), &format!("Double-click to add {first}"), more);
    }

    /// The findings and the note of what is under the pointer.
    fn explain(&self, canvas: &Canvas, picture: &Picture, overlay: &Overlay) {
        let pointer = canvas.response.hover_pos().filter(|_| self.drag.is_none() && self.typing.is_none());
        let Some(element) = pointer.and_then(|at| canvas.hit(&picture.scene, at)?.element()) else { return };
        let problems = overlay.problems_of(element).iter().map(|it| (Sign::Bad, it.sentence()));
        let findings =
            overlay.findings_of(element).iter().map(|it| (it.standing().into(), it.explanation.clone()));
        let (lines, note): (Vec<_>, _) =
            (problems.chain(findings).collect(), self.design.notes.get(&element));
        if !lines.is_empty() || note.is_some() {
            canvas.response.clone().on_hover_ui_at_pointer(|ui| {
                ui.set_max_width(340.0);
                lines.iter().for_each(|(sign, words)| drop(sign.line(ui, words)));
                note.into_iter().for_each(|note| drop(ui.label(note)));
            });
        }
    }

    fn follow_clicks(&mut self, ui: &Ui, canvas: &Canvas, picture: &Picture) {
        let response = &canvas.response;
        let Some(pointer) = response.interact_pointer_pos() else { return };
        if let Some((arrow, index, _)) = self.bend_at(canvas, &picture.scene, pointer) {
            if canvas.is_double_clicked() {
                edits::bends_of(&mut self.design, arrow).map(|bends| bends.remove(index));
            }
            return;
        }
        let hit = canvas.hit(&picture.scene, pointer).and_then(Item::element);
        let is_selected = hit.is_some_and(|it| self.selection.contains(&it));
        if response.clicked() && ui.input(|input| input.modifiers.shift || input.modifiers.command) {
            let others = self.selection.clone().into_iter().filter(|&it| Some(it) != hit);
            return self.select(others.chain(hit.filter(|_| !is_selected)));
        } else if response.clicked() || (response.secondary_clicked() && !is_selected) {
            self.select(hit);
        }
        match (hit, self.diagram) {
            _ if !canvas.is_double_clicked() => {}
            (Some(it @ Element::Agent(_)), Diagram::System)
            | (Some(it @ Element::Plan(..)), Diagram::Goals(_)) => self.enter(it),
            (Some(it), _) if edits::has_form(&self.design, it) => self.go_to(it),
            (Some(element), _) => self.begin_typing(element, Site::Canvas(None)),
            (None, _) => self.add_at(picture, canvas.to_scene(pointer)),
        }
    }

    /// Adds what the diagram is made of, inside the innermost frame at that point.
    pub(super) fn add_at(&mut self, picture: &Picture, at: Pos2) {
        let frames =
            picture.nodes().filter(|(_, item)| item.figure != Figure::Node && item.rect.contains(at));
        let around = frames.last().and_then(|(element, _)| element.agent().zip(Holder::of(element)));
        let addition = match (around, self.diagram) {
            (Some((agent, holder)), _) => Addition::State(agent, holder),
            (None, Diagram::States(agent)) => Addition::State(agent, Holder::Main),
            (None, Diagram::Goals(agent)) => Addition::Goal(agent),
            (None, Diagram::System | Diagram::Roles) => Addition::Agent,
            (None, Diagram::Form(_)) => return,
        };
        self.add_placed(picture, addition, at);
    }

    pub(super) fn add_placed(&mut self, picture: &Picture, addition: Addition, at: Pos2) {
        let Some(element) = self.add(addition) else { return };
        if !picture.is_placed() {
            self.camera().fitting = true;
        } else {
            self.store(element, diagram::point(snapped(at)));
        }
        self.begin_typing(element, Site::Canvas(None));
    }
}

impl Overlay<'_> {
    /// How an item of a design's diagram stands out. Also gives it its accessible name.
    pub fn emphasis(
        &self,
        ui: &Ui,
        canvas: &Canvas,
        design: &netwright_model::design::Design,
        item: &Item,
        is_selected: bool,
    ) -> Emphasis {
        let Some(element) = item.element() else { return Emphasis::default() };
        let mut marks = self.marks_of(element).to_vec();
        marks.extend(is_selected.then_some(Mark::Selected));
        marks.sort_unstable();
        let state = if marks.contains(&Mark::Lit) { ", active" } else { "" };
        canvas.name(ui, item, || design.describe(element) + state);
        Emphasis { marks, has_note: design.notes.contains_key(&element), ..Emphasis::default() }
    }
}
