//! The three columns: the outline with the checks, the view, and the tabs on the right.

use egui::{Button, CentralPanel, Frame, Panel, ScrollArea, Ui};
use netwright_model::design::Element;
use netwright_model::net::Marking;

use super::checks::{Checks, Pick};
use super::command::{Command, Menu};
use super::live::Live;
use super::menu_bar::menu_items;
use super::nets::program;
use super::overlay::Overlay;
use super::theme::colour;
use super::widgets::{self, placeholder};
use super::{Side, Studio, View, crib};

use crate::diagram::{Ink, Mark};

impl Studio {
    pub(super) fn panels(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let selected = self.document.editor().and_then(|editor| editor.selected());
        let plain = Frame::NONE.fill(colour(ui, Ink::Panel));
        Panel::left("outline")
            .frame(plain)
            .default_size(232.0)
            .size_range(180.0..=420.0)
            .show(ui, |ui| self.left(ui));
        Panel::right("side")
            .frame(plain)
            .default_size(300.0)
            .size_range(280.0..=520.0)
            .show(ui, |ui| self.right(ui));
        CentralPanel::default().frame(plain).show(ui, |ui| self.middle(ui, commands));

        // While a trace or a run is being watched, opening another diagram must not hide it.
        let Some(editor) = self.document.editor_mut() else { return };
        let is_diagram = |element| matches!(element, Element::Design | Element::Agent(_));
        let chosen = editor.selected().filter(|&it| Some(it) != selected);
        if editor.wants_inspector() || chosen.is_some_and(|it| !is_diagram(it) && self.side != Side::Crib) {
            self.side = Side::Details;
            ui.ctx().request_repaint();
        }
    }

    fn left(&mut self, ui: &mut Ui) {
        let is_design = self.document.editor().is_some();
        let mut pick = None;
        let list =
            |ui: &mut Ui| pick = self.checks.list(ui, self.document.editor().map(|editor| &editor.design));
        if is_design {
            Panel::bottom("checks")
                .resizable(true)
                .default_size(232.0)
                .size_range(90.0..=480.0)
                .show(ui, list);
        } else {
            padded(ui, list);
        }
        let overlay = overlay(&self.checks, &self.live, self.side);
        if let Some(editor) = self.document.editor_mut()
            && ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| padded(ui, |ui| editor.outline(ui, &overlay)))
                .inner
        {
            self.view = View::Drawing;
        }
        match pick {
            Some(Pick::Problem(element)) => self.go_to(element),
            Some(Pick::Finding(element)) => {
                self.side = Side::Trace;
                if let Some(editor) = self.document.editor_mut() {
                    editor.select([]);
                    element.into_iter().for_each(|element| editor.show(element));
                }
                // A property is on no diagram, so its trace's last step is shown instead.
                if matches!(element, Some(Element::Property(_))) {
                    self.follow_trace();
                }
            }
            None => {}
        }
    }

    fn right(&mut self, ui: &mut Ui) {
        let tabs =
            [(Side::Details, "Details"), (Side::Trace, "Trace"), (Side::Run, "Node"), (Side::Crib, "Labels")];
        let is_design = self.document.editor().is_some();
        widgets::toolbar(ui, |ui| {
            for (side, title) in tabs.into_iter().filter(|(side, _)| is_design || *side == Side::Trace) {
                ui.selectable_value(&mut self.side, side, title);
            }
        });
        let scrolled = ScrollArea::vertical().id_salt(self.side as u8).auto_shrink(false);
        match self.side {
            Side::Details => {
                let overlay = overlay(&self.checks, &self.live, self.side);
                if let Some(editor) = self.document.editor_mut() {
                    scrolled.show(ui, |ui| padded(ui, |ui| editor.inspector(ui, &overlay)));
                }
            }
            Side::Trace => {
                if padded(ui, |ui| self.checks.trace(ui)) {
                    self.follow_trace();
                }
            }
            Side::Run => padded(ui, |ui| self.live.panel(ui, self.checks.digest())),
            Side::Crib => drop(scrolled.show(ui, |ui| padded(ui, crib::show))),
        }
    }

    fn middle(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        widgets::toolbar(ui, |ui| self.view_tabs(ui, commands));
        self.notice(ui);
        ui.push_id(self.view as u8, |ui| match (self.view, self.checks.subject().cloned()) {
            (View::Drawing, _) => self.drawing(ui, commands),
            (_, None) if self.checks.is_busy() => placeholder(ui, "Compiling…"),
            (_, None) => placeholder(ui, "The net is generated once the design's problems are mended."),
            (View::Matrices, Some(subject)) => self.nets.matrices(ui, &subject),
            (View::Reachability, Some(subject)) => self.nets.reachability(ui, &subject),
            (View::Net, Some(subject)) => {
                if let Some(element) =
                    self.nets.picture(ui, &subject, marking(&self.checks, &self.live, self.side))
                {
                    self.go_to(element);
                }
            }
        });
    }

    fn view_tabs(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let drawing = self.document.editor().map(|_| (View::Drawing, "Drawing"));
        let others =
            [(View::Net, "Petri net"), (View::Matrices, "Matrices"), (View::Reachability, "Reachability")];
        for (view, title) in drawing.into_iter().chain(others) {
            ui.selectable_value(&mut self.view, view, title);
        }
        if self.can(Command::Fit) {
            widgets::from_right(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let zooming = [("Fit", Command::Fit), ("+", Command::ZoomIn), ("−", Command::ZoomOut)];
                let pressed = zooming
                    .into_iter()
                    .filter(|(symbol, command)| widgets::icon_button(ui, symbol, command.label(), true));
                commands.extend(pressed.map(|(_, command)| command));
            });
        }
    }

    fn drawing(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let overlay = overlay(&self.checks, &self.live, self.side);
        if let Some(editor) = self.document.editor_mut() {
            ui.push_id("diagrams", |ui| ui.horizontal(|ui| editor.diagram_tabs(ui)));
            if let Some(canvas) = editor.drawing(ui, &overlay) {
                canvas.context_menu(|ui| commands.extend(menu_items(ui, Menu::Edit, |it| editor.can(it))));
            }
        }
    }

    /// It floats, so that the diagram under the pointer does not move.
    fn notice(&mut self, ui: &Ui) {
        let Some((sign, words)) = self.notice.clone() else { return };
        let view = ui.available_rect_before_wrap();
        let area = egui::Area::new("notice".into()).pivot(egui::Align2::CENTER_BOTTOM);
        area.fixed_pos(view.center_bottom() - egui::vec2(0.0, 30.0)).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
                ui.set_width(view.width().min(560.0) - 40.0);
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
                    if ui.add(Button::new("Dismiss").small()).clicked() {
                        self.notice = None;
                    }
                    ui.vertical(|ui| sign.line(ui, &words));
                });
            });
        });
    }
}

fn padded<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    Frame::NONE.inner_margin(8).show(ui, contents).inner
}

/// The marking to show: the trace's while that is in view, or else the node's if it runs this design.
fn marking<'a>(checks: &'a Checks, live: &'a Live, side: Side) -> Option<&'a Marking> {
    let traced = checks.step().filter(|_| side == Side::Trace).map(|step| &step.marking);
    traced.or_else(|| live.running(checks.digest()).map(|status| &status.marking))
}

fn overlay<'a>(checks: &'a Checks, live: &Live, side: Side) -> Overlay<'a> {
    let mut overlay = Overlay::new(checks.problems(), checks.findings());
    let (Some(program), Some(marking)) = (checks.subject().and_then(program), marking(checks, live, side))
    else {
        return overlay;
    };
    for element in program.active_states(marking) {
        overlay.mark(element, Mark::Lit);
        if let Element::State(agent, state) = element {
            overlay.captions.insert(
                Element::Agent(agent),
                program.agents[agent.index()].states[state.index()].name.clone(),
            );
        }
    }
    match checks.step().filter(|_| side == Side::Trace) {
        Some(step) => {
            let acting =
                step.element.into_iter().flat_map(|it| [Some(it), it.agent().map(Element::Agent)]).flatten();
            acting.filter(|it| !matches!(it, Element::State(..))).for_each(|it| overlay.mark(it, Mark::Lit));
        }
        None => overlay.captions.extend(live.device_captions(program)),
    }
    overlay
}
