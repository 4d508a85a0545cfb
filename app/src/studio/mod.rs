//! The studio's window.
//!
//! Nothing here is a flag that could go stale: "saved" compares the design with its file's,
//! "verified" is what the check of this very design found, and "deployed" compares digests.

mod actions;
mod background;
mod canvas;
mod checks;
mod code;
mod command;
mod crib;
mod document;
mod editor;
mod files;
mod history;
mod live;
mod menu_bar;
mod nets;
mod overlay;
mod panels;
mod theme;
mod widgets;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Context, Ui, ViewportBuilder, ViewportCommand};
use netwright_model::design::Design;
use netwright_model::text_file::FileError;
use netwright_runtime::control::{Client, Home, HomeError, NodeName};
use netwright_verifier::Limits;

use checks::Checks;
use command::Command;
use document::Document;
use files::{FileDialog, Leaving};
use live::Live;
use nets::NetViews;
use widgets::Sign;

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

pub struct Studio {
    document: Document,
    checks: Checks,
    nets: NetViews,
    live: Live,
    view: View,
    side: Side,
    file_dialog: Option<FileDialog>,
    /// How the last command went, until it is dismissed.
    notice: Option<(Sign, String)>,
    window_title: String,
    /// Whether unsaved work has been dealt with, so that the window may close.
    may_close: bool,
}

/// The tabs in the middle of the window.
#[derive(Clone, Copy, PartialEq)]
enum View {
    Drawing,
    Net,
    Matrices,
    Reachability,
}

/// The tabs on the right.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Details,
    Trace,
    Run,
    Crib,
}

/// Opens the window, and returns when it is closed.
pub fn run(file: Option<PathBuf>) -> Result<(), StudioError> {
    let limits = Limits { time: Some(CHECK_TIME), ..Limits::default() };
    let studio = Studio::new(file.as_deref(), Client::new(Home::of(NodeName::default())?), limits)?;
    let icon =
        eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png")).unwrap_or_default();
    let viewport = ViewportBuilder::default()
        .with_app_id("netwright")
        .with_icon(icon)
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([960.0, 540.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(
        "Netwright",
        options,
        Box::new(|creation| Ok(Box::new(studio.attach(&creation.egui_ctx)))),
    )
    .map_err(|error| StudioError::Window(error.to_string()))
}

impl Studio {
    /// `node` is the node to watch and to deploy to.
    pub fn new(file: Option<&Path>, node: Client, limits: Limits) -> Result<Self, FileError> {
        let mut studio = Self {
            document: Document::empty(),
            checks: Checks::new(limits),
            nets: NetViews::default(),
            live: Live::new(node),
            view: View::Drawing,
            side: Side::Details,
            file_dialog: None,
            notice: None,
            window_title: String::new(),
            may_close: false,
        };
        if let Some(file) = file {
            studio.replace_document(Document::open(file)?);
        }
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

    fn replace_document(&mut self, document: Document) {
        (self.view, self.side) = match document.editor() {
            Some(_) => (View::Drawing, Side::Details),
            None => (View::Net, Side::Trace),
        };
        (self.document, self.nets, self.notice) = (document, NetViews::default(), None);
        self.checks.forget();
    }

    /// An edit also ends a complaint about the design as it was.
    fn follow_edits(&mut self, ctx: &Context) {
        if self.checks.follow(ctx, &self.document.content) {
            self.notice.take_if(|(sign, _)| *sign == Sign::Bad);
        }
        if let Some(reason) = self.document.editor_mut().and_then(|editor| editor.take_refusal()) {
            self.notice = Some((Sign::Bad, reason));
            ctx.request_repaint();
        }
    }

    fn is_asking(&self) -> bool {
        self.file_dialog.is_some() || self.live.is_asking()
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

impl eframe::App for Studio {
    /// This also runs while the window is hidden, where a request to close can still arrive.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close {
            self.finish_typing();
            if self.document.has_unsaved_work() {
                ctx.send_viewport_cmd(ViewportCommand::CancelClose);
                self.file_dialog = Some(FileDialog::Unsaved(Leaving::Quit));
            }
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.follow_edits(&ctx);
        self.follow_node(&ctx);
        let mut commands = Vec::from_iter(if self.is_asking() { None } else { Command::pressed(&ctx) });
        self.follow_paste(&ctx);
        self.menu_bar(ui, &mut commands);
        self.panels(ui, &mut commands);
        for command in commands {
            self.perform(&ctx, command);
        }
        self.show_file_dialog(&ctx);
        self.show_deployment(&ctx);
        self.document.editor_mut().into_iter().for_each(|editor| editor.end_frame(&ctx));
        self.follow_edits(&ctx);

        self.keep_title(&ctx);
    }
}
