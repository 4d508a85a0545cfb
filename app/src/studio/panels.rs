//! What goes into each panel.

use egui::{CentralPanel, Frame, Panel, Response, Ui};
use egui_phosphor::regular as icon;
use netwright_model::design::Element;
use netwright_model::net::Marking;

use super::checks::Checks;
use super::command::{Command, Request};
use super::dock::{Pane, Screen};
use super::document::Content;
use super::live::Live;
use super::menu_bar::menu_items;
use super::nets::{Clicked, program, size};
use super::overlay::Overlay;
use super::player::{Source, Stage};
use super::theme::colour;
use super::widgets::{self, Sign, page, placeholder};
use super::{Studio, crib};
use crate::analysis::{Story, Subject};
use crate::diagram::Ink;

const CONTEXT_MENU: [Command; 10] = [
    Command::Retype,
    Command::Cut,
    Command::Copy,
    Command::Paste,
    Command::Duplicate,
    Command::Delete,
    Command::Straighten,
    Command::AlignRow,
    Command::AlignColumn,
    Command::Arrange,
];

impl Studio {
    pub(super) fn panels(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        self.stale_banner(ui, requests);
        self.notice = self.record.poll_export().or(self.notice.take());
        self.show_notices(ui);
        self.evaluating.follow(self.hardware.store.digest());
        if self.is_at_start {
            return self.start_page(ui, requests);
        }
        let stage = Stage {
            checks: &self.checks,
            path: self.document.path.as_deref(),
            status: self.live.running(self.checks.digest()),
            node: self.live.client(),
        };
        requests
            .extend(self.player.follow(ui.ctx(), &stage, self.screen == Screen::Play).map(Request::Complain));
        self.scenarios.follow(ui.ctx(), &self.checks, stage.path, self.screen == Screen::Play);
        if self.screen == Screen::Play {
            if self.player.source() == Source::Record {
                self.player.follow_record(ui.ctx(), &mut self.record, self.checks.digest());
            }
            Panel::bottom("timeline").exact_size(40.0).show(ui, |ui| self.player.timeline(ui, requests));
        }
        if let (Screen::Evaluate, Some(editor)) = (self.screen, self.document.editor_mut()) {
            return self.evaluating.show(ui, editor, &self.checks, requests);
        }
        if self.screen == Screen::Hardware && !self.site_bar(ui, requests) {
            return;
        }
        let (selected, reads) = (self.selected(), self.settings.dock.shows(Screen::Design, Pane::Finding));
        let (mut dock, screen) = (self.settings.dock.clone(), self.screen);
        let mut wanted = None;
        CentralPanel::default().frame(Frame::NONE.fill(colour(ui, Ink::Panel))).show(ui, |ui| {
            dock.show(ui, screen, |ui, pane| wanted = wanted.or(self.pane(ui, pane, reads, requests)));
        });
        self.settings.dock = dock;
        // While a finding or the crib is being read, opening another diagram must not hide it.
        let is_diagram = |element| matches!(element, Element::Design | Element::Agent(_));
        let chosen = self.selected().filter(|&it| Some(it) != selected && !is_diagram(it));
        let is_typing = match &mut self.document.content {
            Content::Design(editor) => editor.wants_inspector(),
            Content::Net(editor) => std::mem::take(&mut editor.wants_inspector),
        };
        let wants_details = is_typing || (chosen.is_some() && reads && screen == Screen::Design);
        for pane in wanted.into_iter().chain(wants_details.then_some(Pane::Details)) {
            self.bring_forward(pane);
            ui.ctx().request_repaint();
        }
    }

    fn selected(&self) -> Option<Element> {
        self.document.editor()?.selected()
    }

    /// Returns another panel, if that should now come forward.
    fn pane(&mut self, ui: &mut Ui, pane: Pane, reads: bool, requests: &mut Vec<Request>) -> Option<Pane> {
        let (checks, live, mut wanted) = (&self.checks, &self.live, None);
        match (pane, &mut self.document.content) {
            (Pane::Outline, Content::Design(editor)) => {
                page(ui, |ui| {
                    wanted = editor.outline(ui, &overlay(checks, live, reads)).then_some(Pane::Drawing)
                });
            }
            (Pane::Drawing, Content::Design(editor)) => {
                widgets::toolbar(ui, |ui| {
                    editor.diagram_tabs(ui);
                    if editor.has_canvas() {
                        zoom_buttons(ui, true, requests);
                    }
                });
                let canvas = editor.drawing(ui, &overlay(checks, live, reads));
                context_menu(canvas, |it| editor.can(it), requests);
            }
            (Pane::Details, Content::Design(editor)) => page(ui, |ui| {
                editor.inspector(ui, &overlay(checks, live, reads));
                findings_on(ui, checks, editor.selected(), requests);
            }),
            (Pane::Details, Content::Net(editor)) => page(ui, |ui| editor.inspector(ui)),
            (Pane::Checks, _) => page(ui, |ui| {
                // It comes late, so it pushes the checks down only if it has bad news.
                let is_last = checks.problems().is_empty().then(|| self.scenarios.have_passed());
                if is_last == Some(false) {
                    requests.extend(self.scenarios.summary(ui));
                }
                checks.list(ui, self.document.editor().map(|it| &it.design), requests);
                if is_last == Some(true) {
                    requests.extend(self.scenarios.summary(ui));
                }
            }),
            (Pane::Finding, _) => page(ui, |ui| checks.finding(ui, requests)),
            _ if self.screen == Screen::Hardware => {
                requests.extend(self.hardware.pane(ui, pane, checks, live.running(checks.digest())))
            }
            (Pane::Crib, _) => page(ui, crib::show),
            (Pane::Controls, _) if self.player.source() == Source::Record => {
                self.player.record(ui, &mut self.record, requests)
            }
            (Pane::Controls, _) => page(ui, |ui| self.controls(ui)),
            (Pane::Net, Content::Net(editor)) if self.screen == Screen::Design => {
                widgets::toolbar(ui, |ui| {
                    ui.weak(size(&editor.net));
                    zoom_buttons(ui, true, requests);
                });
                let canvas = editor.drawing(ui, marking(checks, live, reads));
                context_menu(canvas, |it| editor.can(it), requests);
            }
            _ => match checks.subject().cloned() {
                Some(subject) => self.compiled_pane(ui, pane, &subject, reads, requests),
                None if checks.is_busy() => placeholder(ui, "Compiling…"),
                None => placeholder(
                    ui,
                    "This needs the design's net. Mend the problems under Checks, and it is made.",
                ),
            },
        }
        wanted
    }

    fn compiled_pane(
        &mut self,
        ui: &mut Ui,
        pane: Pane,
        subject: &Subject,
        reads: bool,
        requests: &mut Vec<Request>,
    ) {
        let is_playing = self.screen == Screen::Play;
        match (pane, &mut self.document.content) {
            (Pane::Net, content) => {
                let played = self.player.marking().filter(|_| is_playing);
                let marking = played.or_else(|| marking(&self.checks, &self.live, reads));
                let may_fire = is_playing && !self.player.source().is_fact();
                let clicked = match content {
                    Content::Net(editor) => editor.game(ui, marking),
                    Content::Design(editor) => {
                        widgets::toolbar(ui, |ui| {
                            self.nets.options(ui, subject);
                            zoom_buttons(ui, false, requests);
                        });
                        self.nets.picture(ui, subject, marking, editor.selected(), may_fire)
                    }
                };
                match (clicked, content) {
                    (Some(Clicked::Fire(id)), _) => self.player.fire(subject, id),
                    (Some(Clicked::Select(element)), Content::Design(editor)) => editor.go_to(element),
                    (Some(Clicked::Open(element)), _) => requests.push(Request::GoTo(element)),
                    _ => {}
                }
            }
            (Pane::Matrices, _) => {
                let read = story(&self.checks)
                    .map(|story| story.steps.iter().flat_map(|it| &it.transitions).copied().collect());
                let trace = if is_playing { self.player.trace() } else { read };
                self.nets.matrices(ui, subject, trace.as_deref());
            }
            (Pane::Reachability, _) => self.nets.reachability(ui, subject),
            (Pane::Agents, Content::Design(editor)) => {
                widgets::toolbar(ui, |ui| {
                    self.player.framing(ui, &editor.design);
                    zoom_buttons(ui, false, requests);
                });
                self.player.agents(ui, &editor.design, subject, requests);
            }
            (Pane::Beliefs, _) => page(ui, |ui| self.player.beliefs(ui, subject)),
            (Pane::Sequence, _) => self.player.chart(ui, subject),
            (Pane::Scenarios, _) => page(ui, |ui| self.player.scenarios(ui, &self.scenarios, requests)),
            (Pane::Steps, _) => page(ui, |ui| self.player.steps(ui)),
            _ => {}
        }
    }

    fn controls(&mut self, ui: &mut Ui) {
        self.player.sources(ui, self.design().is_some());
        match self.player.source() {
            Source::Node => {
                let shown = self.live.panel(ui, self.checks.digests());
                shown.into_iter().for_each(|(role, words)| self.player.chart_event(&role, &words));
            }
            _ => self.player.controls(ui),
        }
    }

    fn stale_banner(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let Some(news) = self.disk_news else { return };
        Panel::top("stale").exact_size(34.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                ui.label(Sign::Doubtful.glyph(ui));
                ui.label(format!("{} {news}.", self.document.title()));
                requests.extend(widgets::command_button(ui, Command::Reload, true));
                if ui.button("Keep what is on screen").clicked() {
                    self.document.keep_over_file();
                    self.disk_news = None;
                }
                widgets::hint(ui, "Reloading can be undone.");
            });
        });
    }
}

fn context_menu(canvas: Option<Response>, can: impl Fn(Command) -> bool, requests: &mut Vec<Request>) {
    canvas.map(|it| it.context_menu(|ui| requests.extend(menu_items(ui, CONTEXT_MENU, can))));
}

fn zoom_buttons(ui: &mut Ui, can_arrange: bool, requests: &mut Vec<Request>) {
    widgets::from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let zooming = [
            (icon::CORNERS_OUT, Command::Fit),
            (icon::MAGNIFYING_GLASS_PLUS, Command::ZoomIn),
            (icon::MAGNIFYING_GLASS_MINUS, Command::ZoomOut),
        ];
        for (icon, command) in
            zooming.into_iter().chain(can_arrange.then_some((icon::MAGIC_WAND, Command::Arrange)))
        {
            requests.extend(widgets::icon_button(ui, icon, command.label(), true).then_some(command.into()));
        }
    });
}

/// The findings that are marked on the selected element.
fn findings_on(ui: &mut Ui, checks: &Checks, selected: Option<Element>, requests: &mut Vec<Request>) {
    let own = checks
        .findings()
        .iter()
        .enumerate()
        .filter(|(_, it)| selected.is_some_and(|own| it.elements.contains(&own)));
    for (index, finding) in own {
        let row = widgets::two_lines(
            ui,
            false,
            Sign::from(finding.standing()).glyph(ui),
            &finding.explanation,
            &[],
        );
        requests.extend(row.clicked().then_some(Request::Read(index)));
    }
}

fn story(checks: &Checks) -> Option<&Story> {
    checks.reading()?.story.as_ref()
}

/// While designing: the end of the finding that is being read, or else the node's if it runs this design.
fn marking<'a>(checks: &'a Checks, live: &'a Live, reads: bool) -> Option<&'a Marking> {
    let read = story(checks).filter(|it| reads && !it.steps.is_empty()).map(|story| &story.end);
    read.or_else(|| live.running(checks.digest()).map(|status| &status.marking))
}

fn overlay<'a>(checks: &'a Checks, live: &Live, reads: bool) -> Overlay<'a> {
    let mut overlay = Overlay::new(checks.problems(), checks.findings());
    overlay.add_problems(checks.evaluation_problems());
    overlay.repairs = checks.repairs();
    if let (Some(program), Some(marking)) = (checks.subject().and_then(program), marking(checks, live, reads))
    {
        overlay.light(program, marking);
        if !reads || story(checks).is_none() {
            overlay.captions.extend(live.device_captions(program));
        }
    }
    overlay
}
