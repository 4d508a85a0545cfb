//! The studio's window.
//!
//! Nothing here is a flag that could go stale: "saved" compares the design with its file's,
//! "verified" is what the check of this very design found, and "deployed" compares digests.

mod actions;
mod background;
pub(crate) mod canvas;
mod checks;
mod closing;
mod code;
mod command;
mod crib;
mod dock;
mod document;
mod editor;
mod evaluating;
mod field;
mod files;
mod graph_view;
mod hardware;
mod history;
mod live;
mod memory;
mod menu_bar;
mod nets;
mod notices;
mod overlay;
mod palette;
mod panels;
mod path_dialog;
mod player;
mod protocols;
mod renaming;
mod scenarios;
mod source;
mod start;
mod tabular;
mod theme;
mod watch;
mod widgets;
mod wording;

use std::path::{Path, PathBuf};
use std::time::Duration;

use checks::Checks;
use dock::Screen;
use document::{Content, Document};
use egui::{Context, Ui, ViewportBuilder, ViewportCommand};
use evaluating::Evaluating;
use files::{FileDialog, Next};
use hardware::Hardware;
use live::Live;
use memory::{Orphan, Recovery, Settings};
use nets::NetViews;
use netwright_model::design::Design;
use netwright_model::net::Net;
use netwright_model::protocol::Library;
use netwright_model::site::Node;
use netwright_model::text_file::FileError;
use netwright_runtime::control::{Client, Home, HomeError, NodeName, protocol_library};
use netwright_verifier::Limits;
use notices::Warnings;
use palette::Palette;
use player::{Browser, Player};
use protocols::ProtocolDialog;
use scenarios::SavedScenarios;
use watch::Watch;
use widgets::Sign;

/// How long after a key or a click unsaved work and the settings are written down.
const KEEPING_DELAY: f64 = 0.5;
/// After this long a check is `unknown`, so that the designer is not left waiting.
const CHECK_TIME: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum StudioError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Home(#[from] HomeError),
    #[error("the window could not be opened: {0}")]
    Window(String),
}

/// Where the studio keeps things of the user's.
pub struct Folders {
    /// For recent files, the arrangement of the panels, and unsaved work.
    pub own: PathBuf,
    pub protocols: Library,
}

pub struct Studio {
    document: Document,
    /// It takes the open one's place once unsaved work has been dealt with.
    next_document: Option<Next>,
    checks: Checks,
    nets: NetViews,
    player: Player,
    scenarios: SavedScenarios,
    evaluating: Evaluating,
    record: Browser,
    live: Live,
    hardware: Hardware,
    screen: Screen,
    is_at_start: bool,
    folders: Folders,
    settings: Settings,
    /// The settings as they were last written.
    stored: Option<Settings>,
    recovery: Recovery,
    /// When to write down the settings and unsaved work, on the window's clock.
    keeping_due: Option<f64>,
    watch: Watch,
    /// What has become of the file on disk, until the designer says what to do about it.
    disk_news: Option<&'static str>,
    file_dialog: Option<FileDialog>,
    protocol_dialog: Option<ProtocolDialog>,
    palette: Option<Palette>,
    /// How the last command went, until it is dismissed.
    notice: Option<(Sign, String)>,
    warnings: Warnings,
    window_title: String,
    /// The window system's request, until a frame takes it as **Quit**.
    is_asked_to_close: bool,
    /// Whether unsaved work has been dealt with, so that the window may close.
    may_close: bool,
}

/// Opens the window, and returns when it is closed.
pub fn run(file: Option<PathBuf>) -> Result<(), StudioError> {
    let limits = Limits { time: Some(CHECK_TIME), ..Limits::default() };
    let protocols = protocol_library()?;
    let folders = Folders { own: protocols.folder.with_file_name("studio"), protocols };
    let persistence_path = Some(folders.own.join("window.ron"));
    let studio = Studio::new(file.as_deref(), Client::new(Home::of(NodeName::default())?), limits, folders)?;
    let icon =
        eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png")).unwrap_or_default();
    let viewport = ViewportBuilder::default()
        .with_app_id("netwright")
        .with_icon(icon)
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([960.0, 540.0]);
    let options = eframe::NativeOptions { viewport, persistence_path, ..Default::default() };
    eframe::run_native(
        "Netwright",
        options,
        Box::new(|creation| Ok(Box::new(studio.attach(&creation.egui_ctx)))),
    )
    .map_err(|error| StudioError::Window(error.to_string()))
}

impl Studio {
    /// `node` is the node to watch and to deploy to.
    pub fn new(
        file: Option<&Path>,
        node: Client,
        limits: Limits,
        folders: Folders,
    ) -> Result<Self, FileError> {
        let document = file.map_or_else(|| Ok(Document::empty()), Document::open)?;
        let mut studio = Self {
            document: Document::empty(),
            next_document: None,
            checks: Checks::new(limits),
            nets: NetViews::default(),
            player: Player::default(),
            scenarios: SavedScenarios::default(),
            evaluating: Evaluating::default(),
            hardware: Hardware::new(node.clone()),
            record: Browser::new(node.clone()),
            live: Live::new(node),
            screen: Screen::Design,
            is_at_start: false,
            settings: Settings::load(&folders.own),
            stored: None,
            recovery: Recovery::start(&folders.own),
            keeping_due: Some(0.0),
            watch: Watch::default(),
            disk_news: None,
            file_dialog: Orphan::find(&folders.own).map(FileDialog::Recover),
            folders,
            protocol_dialog: None,
            palette: None,
            notice: None,
            warnings: Warnings::default(),
            window_title: String::new(),
            is_asked_to_close: false,
            may_close: false,
        };
        studio.begin_with(document);
        studio.is_at_start = file.is_none();
        Ok(studio)
    }

    /// Readies a context, before its first frame.
    pub fn attach(self, ctx: &Context) -> Self {
        theme::install(ctx);
        self
    }

    /// The design on screen, unless a plain net is open.
    pub fn design(&self) -> Option<&Design> {
        self.document.editor().map(|editor| &editor.design)
    }

    /// The plain net on screen, unless a design is open.
    pub fn net(&self) -> Option<&Net> {
        if let Content::Net(editor) = &self.document.content { Some(&editor.net) } else { None }
    }

    /// What the last evaluation found, and whether it ran the very design that is on screen.
    pub fn evaluated(&self) -> Option<(&crate::evaluation::Evaluated, bool)> {
        self.evaluating.last(self.design()?)
    }

    /// Whether the last edit has yet to get its verdicts.
    pub fn is_checking(&self) -> bool {
        self.checks.is_busy()
    }

    /// Whether the simulation in view has yet to take its scenario's steps.
    pub fn is_simulating(&self) -> bool {
        self.screen == Screen::Play && self.player.is_replaying()
    }

    fn begin_with(&mut self, document: Document) {
        self.settings.dock.suit(document.editor().is_some());
        document.path.iter().for_each(|path| self.settings.note_recent(path));
        (self.document, self.nets, self.player) = (document, NetViews::default(), Player::default());
        (self.screen, self.is_at_start, self.disk_news, self.notice) = (Screen::Design, false, None, None);
        (self.watch, self.evaluating, self.scenarios) = Default::default();
        self.checks.forget();
    }

    /// Writes down what should outlast a crash, soon after anything that may have changed it.
    fn keep(&mut self, ctx: &Context) {
        let may_change = |event: &egui::Event| {
            !matches!(
                event,
                egui::Event::PointerMoved(_)
                    | egui::Event::MouseMoved(_)
                    | egui::Event::MouseWheel { .. }
                    | egui::Event::PointerGone
            )
        };
        let (now, has_acted) = ctx.input(|input| (input.time, input.events.iter().any(may_change)));
        match self.keeping_due.or(has_acted.then_some(now + KEEPING_DELAY)) {
            Some(due) if now < due || has_acted => {
                self.keeping_due = Some(due);
                ctx.request_repaint_after_secs((due - now).max(0.0) as f32);
            }
            Some(_) => {
                self.keeping_due = None;
                self.keep_unsaved_work();
                if self.stored.as_ref() != Some(&self.settings) {
                    self.settings.store(&self.folders.own);
                    self.stored = Some(self.settings.clone());
                }
            }
            None => {}
        }
    }

    /// An edit also ends what was said of the design as it was, unless that is a warning. True if an edit was refused.
    fn follow_edits(&mut self, ctx: &Context) -> bool {
        if self.checks.follow(ctx, &self.document.content, nodes(&self.document, &self.hardware)) {
            self.notice.take_if(|(sign, _)| *sign != Sign::Doubtful);
        }
        let refusal = match &mut self.document.content {
            Content::Design(editor) => editor.take_refusal(),
            Content::Net(editor) => editor.refusal.take(),
        };
        let Some(reason) = refusal else { return false };
        self.notice = Some((Sign::Bad, reason));
        ctx.request_repaint();
        true
    }

    fn is_asking(&self) -> bool {
        self.file_dialog.is_some()
            || self.protocol_dialog.is_some()
            || self.palette.is_some()
            || self.live.is_asking()
            || self.hardware.is_asking()
    }

    fn keep_title(&mut self, ctx: &Context) {
        let title = format!(
            "{}{} – Netwright",
            self.document.title(),
            if self.document.has_unsaved_work() { " *" } else { "" }
        );
        if title != self.window_title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.window_title = title;
        }
    }
}

/// Where the design's agents run, or why that is not known.
fn nodes<'a>(document: &'a Document, hardware: &'a Hardware) -> Result<&'a [Node], &'a str> {
    match (document.own_nodes(), hardware.store.reading()) {
        (Some(own), _) => Ok(own),
        (_, None) => Ok(&[]),
        (_, Some(Ok(loaded))) => Ok(&loaded.site.nodes),
        (_, Some(Err(reason))) => Err(reason),
    }
}

impl eframe::App for Studio {
    /// This also runs while the window is hidden, where a request to close can still arrive.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.follow_close_request(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.follow_edits(&ctx);
        let files_changed = self.watch.has_news(&ctx, self.document.path.as_deref());
        if files_changed {
            (self.disk_news, self.keeping_due) = (self.document.look_at_disk(), Some(0.0));
            self.player.read_files_again();
            self.scenarios.look_at_files();
        }
        self.follow_site(&ctx, files_changed);
        self.follow_node(&ctx);
        let mut requests = Vec::from_iter(self.follow_input(&ctx));
        requests.extend(self.show_palette(&ctx));
        self.menu_bar(ui, &mut requests);
        self.panels(ui, &mut requests);
        for request in requests {
            self.grant(&ctx, request);
        }
        if let Some(place) = self.document.editor_mut().and_then(editor::Editor::take_turtle_wanted) {
            self.ask_for_path(&ctx, files::Purpose::Turtle(place));
        }
        self.show_file_dialog(&ctx);
        self.show_protocol_dialog(&ctx);
        self.hardware.show_dialog(&ctx);
        self.show_deployment(&ctx);
        match &mut self.document.content {
            Content::Design(editor) => editor.end_frame(&ctx),
            Content::Net(editor) => editor.end_frame(&ctx),
        }
        self.follow_edits(&ctx);
        self.keep_title(&ctx);
        self.keep(&ctx);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.settings.store(&self.folders.own);
        self.keep_unsaved_work();
        self.hardware.part();
    }
}
