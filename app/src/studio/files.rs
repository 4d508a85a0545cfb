//! Opening, saving and exporting, with the questions that keep work from being lost.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Key, TextEdit, ViewportCommand};

use super::Studio;
use super::document::Document;
use super::widgets::{self, Answer, Sign};
use crate::analysis::Subject;

/// Something that puts the open document away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaving {
    New,
    Open,
    Quit,
}

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    /// And afterwards, perhaps, leave.
    Save(Option<Leaving>),
    Report,
}

pub enum FileDialog {
    Unsaved(Leaving),
    Path { purpose: Purpose, text: String, error: Option<String> },
    Replace { purpose: Purpose, path: PathBuf, reason: &'static str },
}

const PATH_FIELD: &str = "path field";

impl Purpose {
    /// The dialog's title, its button, and the kinds of file; the first is the usual one.
    fn wording(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Open => ("Open a design or a PNML net", "Open", &["ron", "pnml"]),
            Self::Save(_) => ("Save the design as", "Save", &["ron"]),
            Self::Report => ("Export an HTML report", "Export", &["html"]),
        }
    }
}

impl Studio {
    pub(super) fn leave(&mut self, ctx: &Context, leaving: Leaving) {
        if self.document.has_unsaved_work() {
            self.file_dialog = Some(FileDialog::Unsaved(leaving));
        } else {
            self.leave_regardless(ctx, leaving);
        }
    }

    fn leave_regardless(&mut self, ctx: &Context, leaving: Leaving) {
        match leaving {
            Leaving::New => self.replace_document(Document::empty()),
            Leaving::Open => self.ask_for_path(ctx, Purpose::Open),
            Leaving::Quit => {
                self.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn save(&mut self, ctx: &Context, then: Option<Leaving>) {
        match self.document.path.clone() {
            Some(path) => self.use_path(ctx, Purpose::Save(then), path, false),
            None => self.ask_for_path(ctx, Purpose::Save(then)),
        }
    }

    pub(super) fn ask_for_path(&mut self, ctx: &Context, purpose: Purpose) {
        let current = self.document.path.clone().unwrap_or_else(|| PathBuf::from("design.ron"));
        let current = std::path::absolute(&current).unwrap_or(current);
        let suggestion = match purpose {
            Purpose::Open => current.with_file_name(""),
            Purpose::Save(_) => current,
            Purpose::Report => current.with_extension("html"),
        };
        let text = suggestion.display().to_string();
        widgets::start_typing(ctx, Id::new(PATH_FIELD), &text);
        self.file_dialog = Some(FileDialog::Path { purpose, text, error: None });
    }

    /// Asks before replacing anything but the document's own file, as it was last read or written.
    fn use_path(&mut self, ctx: &Context, purpose: Purpose, path: PathBuf, may_replace: bool) {
        let is_own = matches!(purpose, Purpose::Save(_)) && self.document.is_at(&path);
        let would_replace =
            purpose != Purpose::Open && path.is_file() && (!is_own || self.document.changed_on_disk());
        if would_replace && !may_replace {
            let reason =
                if is_own { "was changed by another program since it was opened" } else { "already exists" };
            self.file_dialog = Some(FileDialog::Replace { purpose, path, reason });
            return;
        }
        let outcome = match purpose {
            Purpose::Open => {
                Document::open(&path).map(|document| self.replace_document(document)).map_err(Into::into)
            }
            Purpose::Save(_) if Subject::is_net_file(&path) => {
                Err("a design is saved as .ron, not as a net".into())
            }
            Purpose::Save(_) => self.document.save(&path).map_err(Into::into),
            Purpose::Report => self.export_report(&path),
        };
        match (outcome, purpose) {
            (Ok(()), Purpose::Save(Some(leaving))) => self.leave_regardless(ctx, leaving),
            (Ok(()), _) => {}
            (Err(error), _) => {
                let text = path.display().to_string();
                self.file_dialog = Some(FileDialog::Path { purpose, text, error: Some(error.to_string()) });
            }
        }
    }

    pub(super) fn show_file_dialog(&mut self, ctx: &Context) {
        match self.file_dialog.take() {
            None => {}
            Some(FileDialog::Unsaved(leaving)) => {
                let words = format!("{} has changes that are not saved.", self.document.title());
                match ask(ctx, "Save the changes?", &words, &["Save", "Discard changes"]) {
                    Answer::Waiting => self.file_dialog = Some(FileDialog::Unsaved(leaving)),
                    Answer::Cancelled => {}
                    Answer::Chose(0) => self.save(ctx, Some(leaving)),
                    Answer::Chose(_) => self.leave_regardless(ctx, leaving),
                }
            }
            Some(FileDialog::Replace { purpose, path, reason }) => {
                match ask(
                    ctx,
                    "Replace the file?",
                    &format!("{} {reason}.", path.display()),
                    &["Choose another name", "Replace"],
                ) {
                    Answer::Waiting => self.file_dialog = Some(FileDialog::Replace { purpose, path, reason }),
                    Answer::Cancelled => {}
                    Answer::Chose(0) => self.ask_for_path(ctx, purpose),
                    Answer::Chose(_) => self.use_path(ctx, purpose, path, true),
                }
            }
            Some(FileDialog::Path { purpose, mut text, error }) => {
                match ask_path(ctx, purpose, &mut text, error.as_deref()) {
                    Answer::Waiting => self.file_dialog = Some(FileDialog::Path { purpose, text, error }),
                    Answer::Cancelled => {}
                    Answer::Chose(path) => self.use_path(ctx, purpose, path, false),
                }
            }
        }
    }
}

/// The first choice is the safe one.
fn ask(ctx: &Context, title: &str, words: &str, choices: &[&str]) -> Answer<usize> {
    widgets::dialog(ctx, title, |ui| {
        ui.label(words);
        widgets::buttons(ui, |ui| {
            let button =
                |index, text| if index == 0 { widgets::primary(ui, text) } else { egui::Button::new(text) };
            let buttons: Vec<_> =
                choices.iter().enumerate().map(|(index, text)| button(index, *text)).collect();
            let clicks: Vec<_> = buttons.into_iter().map(|button| ui.add(button).clicked()).collect();
            clicks.into_iter().position(|clicked| clicked)
        })
    })
}

/// A desktop without a file chooser answers as if Cancel had been pressed, so a path can always be typed.
fn ask_path(ctx: &Context, purpose: Purpose, text: &mut String, error: Option<&str>) -> Answer<PathBuf> {
    let (title, verb, extensions) = purpose.wording();
    let typed = |text: &str| {
        let text = text.trim();
        let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        in_home.unwrap_or_else(|| PathBuf::from(text))
    };
    widgets::dialog(ctx, title, |ui| {
        let field =
            ui.add(TextEdit::singleline(text).id(Id::new(PATH_FIELD)).desired_width(f32::INFINITY).margin(6));
        widgets::name(&field, "Path");
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) && !entered {
            field.request_focus();
        }
        if let Some(error) = error {
            Sign::Bad.line(ui, error);
        }
        let mut path = widgets::buttons(ui, |ui| {
            let accepted = ui.add(widgets::primary(ui, verb)).clicked() || entered;
            let browsed = ui.button("Browse…").clicked().then(|| browse(purpose, &typed(text)));
            browsed.unwrap_or((accepted && !text.trim().is_empty()).then(|| typed(text)))
        });
        if let Answer::Chose(path) = &mut path
            && purpose != Purpose::Open
            && path.extension().is_none()
            && !path.is_dir()
        {
            path.set_extension(extensions[0]);
        }
        path
    })
}

fn browse(purpose: Purpose, near: &Path) -> Option<PathBuf> {
    let (title, _, extensions) = purpose.wording();
    let folder = near.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
    let dialog = rfd::FileDialog::new()
        .set_title(title)
        .set_directory(folder)
        .add_filter(extensions.join(", "), extensions);
    match purpose {
        Purpose::Open => dialog.pick_file(),
        _ => dialog.set_file_name(near.file_name().unwrap_or_default().to_string_lossy()).save_file(),
    }
}
