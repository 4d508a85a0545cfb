//! What each command does, and when it is on offer.

use egui::{Context, Event, Theme};
use netwright_model::design::Element;

use super::canvas::Camera;
use super::command::{Command, Menu, Request};
use super::dock::{Dock, Pane, Screen};
use super::document::{Content, Document};
use super::files::{FileDialog, Leaving, Next, Purpose};
use super::hardware::Way;
use super::live::Target;
use super::palette::Palette;
use super::player::Source;
use super::protocols::ProtocolDialog;
use super::widgets::Sign;
use super::{Studio, field, start};

const ZOOM_STEP: f32 = 1.25;

impl Studio {
    fn shows(&self, pane: Pane) -> bool {
        self.settings.dock.shows(self.screen, pane)
    }

    pub(super) fn can(&self, command: Command) -> bool {
        let (is_design, is_playing) = (self.design().is_some(), self.screen == Screen::Play);
        match command {
            Command::New | Command::NewProtocol | Command::NewNet | Command::Open | Command::Quit => true,
            Command::Palette | Command::SwitchTheme | Command::ShowDesign => true,
            Command::Stop => self.live.has_run() && !self.live.is_busy(),
            Command::RollBack => self.live.has_record() && !self.live.is_busy(),
            Command::ExportRecord => self.live.has_record(),
            _ if self.is_at_start => false,
            Command::PlayRecord | Command::ShowEvaluation | Command::ShowScenarios => is_design,
            Command::Evaluate => self.design().is_some_and(|it| self.evaluating.can_start(it, &self.checks)),
            Command::CancelEvaluation => self.evaluating.is_busy(),
            Command::ApplyProtocol | Command::SaveProtocol => is_design,
            Command::ShowSystem | Command::ShowCrib | Command::ShowHardware => is_design,
            Command::ImportTags => self.hardware.can_edit(),
            Command::ImportRecords => {
                self.hardware.can_edit()
                    && self.hardware.store.program().is_some_and(|it| !it.tables.is_empty())
            }
            Command::Undo if self.screen == Screen::Hardware => self.hardware.store.can_step(Way::Back),
            Command::Redo if self.screen == Screen::Hardware => self.hardware.store.can_step(Way::Forward),
            _ if matches!(command.menu(), Menu::Edit | Menu::Draw) => {
                let is_seen = |pane| {
                    matches!(self.screen, Screen::Design | Screen::Evaluate)
                        && (self.shows(pane) || matches!(command, Command::Undo | Command::Redo))
                };
                match &self.document.content {
                    Content::Design(editor) => is_seen(Pane::Drawing) && editor.can(command),
                    Content::Net(editor) => is_seen(Pane::Net) && editor.can(command),
                }
            }
            Command::Reload => self.document.path.is_some(),
            Command::ExportReport => self.checks.analysis().is_some(),
            Command::ExportNet | Command::ExportDiagram | Command::Simulate => {
                self.checks.subject().is_some()
            }
            Command::Fit | Command::ZoomIn | Command::ZoomOut => {
                [Pane::Drawing, Pane::Net, Pane::Agents].iter().any(|&it| self.shows(it))
            }
            Command::CancelCheck => self.checks.is_busy(),
            Command::CheckLonger => self.checks.was_cut_short(),
            Command::PlayCounterexample => self.checks.reading().is_some_and(|it| it.story.is_some()),
            Command::PreviousStep | Command::NextStep | Command::PlayOrPause | Command::SaveScenario => {
                is_playing && self.player.can(command)
            }
            Command::DeployEmulated | Command::DeployOnSite | Command::DeploySilent => {
                is_design && !self.live.is_busy()
            }
            _ => true,
        }
    }

    pub(super) fn grant(&mut self, ctx: &Context, request: Request) {
        ctx.request_repaint();
        match request {
            Request::Do(command) => self.perform(ctx, command),
            Request::GoTo(element) => self.go_to(element),
            Request::GoToNode(node) => {
                if let Content::Net(editor) = &mut self.document.content {
                    editor.go_to(node);
                    self.bring_forward(Pane::Net);
                }
            }
            Request::Open(path) => {
                self.finish_typing();
                self.switch_to(ctx, Next::File(path));
            }
            Request::OpenRecorded(recorded) => match Document::of_record(&recorded) {
                Ok(document) => self.switch_to(ctx, Next::Recorded(document)),
                Err(error) => self.notice = Some((Sign::Bad, error.to_string())),
            },
            Request::Complain(words) => self.notice = Some((Sign::Bad, words)),
            Request::Mend(remedy) => {
                self.document
                    .editor_mut()
                    .into_iter()
                    .for_each(|editor| editor.amend(|design| remedy.apply(design)));
                self.bring_forward(Pane::Details);
            }
            Request::Read(index) => {
                self.checks.read(ctx, index);
                self.bring_forward(Pane::Finding);
                let Some(finding) = self.checks.reading() else { return };
                // A property is on no diagram, so the last step of its run is shown instead.
                let drawn =
                    finding.elements.first().copied().filter(|it| !matches!(it, Element::Property(_)));
                let last = || finding.story.as_ref()?.steps.last()?.element;
                if let Some(editor) = self.document.editor_mut() {
                    editor.select([]);
                    drawn.or_else(last).into_iter().for_each(|element| editor.show(element));
                }
            }
        }
    }

    fn perform(&mut self, ctx: &Context, command: Command) {
        if command.ends_typing() {
            self.finish_typing();
            // The command was meant for the design with what has just been typed.
            if self.follow_edits(ctx) {
                return;
            }
        }
        if !self.can(command) {
            return;
        }
        // Good news needs no dismissing.
        self.notice.take_if(|(sign, _)| *sign == Sign::Good);
        match command {
            Command::Start => self.is_at_start = true,
            Command::New => self.switch_to(ctx, Next::New(Document::empty())),
            Command::NewNet => self.switch_to(ctx, Next::New(Document::empty_net())),
            Command::NewProtocol => self.switch_to(ctx, Next::New(start::as_protocol(Document::empty()))),
            Command::Open => self.leave(ctx, Leaving::Open),
            Command::Quit => self.quit(ctx),
            Command::Reload => {
                self.notice = self.document.reload().err().map(|error| (Sign::Bad, error.to_string()));
                self.disk_news = None;
            }
            Command::Save => self.save(ctx, None),
            Command::SaveAs => self.ask_for_path(ctx, Purpose::Save(None)),
            Command::ExportReport => self.ask_for_path(ctx, Purpose::Report),
            Command::ExportNet => self.ask_for_path(ctx, Purpose::Export),
            Command::ExportDiagram => self.file_dialog = Some(FileDialog::Part),
            Command::ExportRecord => self.ask_for_path(ctx, Purpose::Record),
            Command::ShowScenarios => self.show_scenarios(),
            Command::SaveScenario if self.document.path.is_none() => {
                self.notice =
                    Some((Sign::Bad, "Save the design first. Its scenarios are kept beside it.".to_owned()))
            }
            Command::SaveScenario => self.ask_for_path(ctx, Purpose::Scenario),
            Command::ApplyProtocol => self.protocol_dialog = Some(ProtocolDialog::Apply(Box::default())),
            Command::SaveProtocol => {
                self.protocol_dialog = self.design().map(|it| ProtocolDialog::saving(ctx, it))
            }
            Command::Palette | Command::Find => self.palette = Some(Palette::new(command == Command::Find)),
            Command::ShowDesign => (self.screen, self.is_at_start) = (Screen::Design, false),
            Command::ShowPlayer => self.screen = Screen::Play,
            Command::ShowHardware => self.screen = Screen::Hardware,
            Command::ShowEvaluation => self.screen = Screen::Evaluate,
            Command::Evaluate => self.evaluate(ctx),
            Command::CancelEvaluation => self.evaluating.cancel(),
            Command::ImportTags => self.ask_for_path(ctx, Purpose::Tags),
            Command::ImportRecords => self.ask_for_path(ctx, Purpose::Records),
            Command::Fit => self.camera().fitting = true,
            Command::ZoomIn => self.camera().zoom_by(ZOOM_STEP),
            Command::ZoomOut => self.camera().zoom_by(1.0 / ZOOM_STEP),
            Command::ShowSystem => self.go_to(Element::Design),
            Command::ShowCrib => self.bring_forward(Pane::Crib),
            Command::SwitchTheme => ctx.set_theme(Theme::from_dark_mode(ctx.theme() == Theme::Light)),
            Command::ResetPanels => {
                self.settings.dock = Dock::default();
                self.settings.dock.suit(self.document.editor().is_some());
            }
            Command::CancelCheck => self.checks.cancel(),
            Command::CheckLonger => self.checks.start_without_time_limit(ctx),
            Command::PlayCounterexample => self.play(Source::Counterexample),
            Command::Simulate => {
                self.play(if self.design().is_some() { Source::Simulation } else { Source::Game })
            }
            Command::PreviousStep | Command::NextStep | Command::PlayOrPause => self.player.perform(command),
            Command::DeployOnSite => self.request_deployment(Target::Site),
            Command::DeploySilent => self.request_deployment(Target::SilentSite),
            Command::DeployEmulated => self.request_deployment(Target::Emulators),
            Command::PlayRecord => {
                self.record.show_latest(ctx);
                self.play(Source::Record);
            }
            Command::RollBack => self.live.roll_back(ctx),
            Command::Stop => self.live.stop(ctx),
            Command::Undo if self.screen == Screen::Hardware => self.hardware.store.step(Way::Back),
            Command::Redo if self.screen == Screen::Hardware => self.hardware.store.step(Way::Forward),
            _ => match &mut self.document.content {
                Content::Design(editor) => editor.perform(ctx, command),
                Content::Net(editor) => editor.perform(ctx, command),
            },
        }
    }

    fn evaluate(&mut self, ctx: &Context) {
        if let Some(editor) = self.document.editor() {
            self.evaluating.start(ctx, &editor.design, self.document.path.as_deref(), self.checks.limits());
            self.screen = Screen::Evaluate;
        }
    }

    pub(super) fn show_scenarios(&mut self) {
        (self.screen, self.is_at_start) = (Screen::Play, false);
        self.settings.dock.bring_forward(Screen::Play, Pane::Scenarios);
    }

    pub(super) fn play(&mut self, source: Source) {
        self.screen = Screen::Play;
        self.player.restart(source);
    }

    /// Takes what was pasted onto the canvas, and returns what a shortcut, a dropped file or the window system asks for.
    pub(super) fn follow_input(&mut self, ctx: &Context) -> Option<Request> {
        let request = if std::mem::take(&mut self.is_asked_to_close) {
            Command::Quit.into()
        } else if self.is_asking() {
            return None;
        } else {
            self.follow_paste(ctx);
            let dropped = ctx.input(|input| input.raw.dropped_files.first().map(|it| it.path().to_owned()));
            dropped.map(Request::Open).or_else(|| Command::pressed(ctx).map(Request::Do))?
        };
        if !matches!(request, Request::Do(command) if !command.ends_typing()) {
            field::end_draft(ctx);
        }
        Some(request)
    }

    fn follow_paste(&mut self, ctx: &Context) {
        let pasted = |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
        let text = ctx.input(|input| input.events.iter().find_map(pasted));
        match (
            text.filter(|_| !ctx.text_edit_focused() && self.can(Command::Paste)),
            &mut self.document.content,
        ) {
            (Some(text), Content::Design(editor)) => editor.paste(&text),
            (Some(text), Content::Net(editor)) => editor.paste(&text),
            (None, _) => {}
        }
    }

    pub(super) fn finish_typing(&mut self) {
        self.document.editor_mut().into_iter().for_each(|editor| editor.finish_typing());
    }

    /// Shows a panel of the design screen.
    pub(super) fn bring_forward(&mut self, pane: Pane) {
        self.screen = Screen::Design;
        self.settings.dock.bring_forward(Screen::Design, pane);
    }

    /// Selects an element, and shows it with its details.
    fn go_to(&mut self, element: Element) {
        if let Some(editor) = self.document.editor_mut() {
            editor.go_to(element);
            self.bring_forward(Pane::Drawing);
            self.bring_forward(Pane::Details);
        }
    }

    fn camera(&mut self) -> &mut Camera {
        let (shows_agents, shows_drawing) = (self.shows(Pane::Agents), self.shows(Pane::Drawing));
        match &mut self.document.content {
            Content::Net(editor) => &mut editor.camera,
            Content::Design(_) if shows_agents => &mut self.player.camera,
            Content::Design(editor) if shows_drawing => editor.camera(),
            Content::Design(_) => &mut self.nets.camera,
        }
    }
}
