//! Opening, saving and exporting, with the questions that keep work from being lost.

mod exporting;

use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};

use netwright_model::scenario::Scenario;

use self::exporting::Exporting;
use super::closing::Finishing;
use super::document::{Beside, Document};
use super::editor::TurtlePlace;
use super::live::Target;
use super::memory::Orphan;
use super::notices::Concern;
use super::path_dialog::PathDialog;
use super::player::Source;
use super::widgets::{self, Answer, Sign};
use super::{Studio, field};
use crate::export::Part;

/// Something that puts the open document away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaving {
    /// For the one that waits in `Studio::next_document`.
    Switch,
    Open,
    Quit,
}

/// What takes the open document's place.
pub enum Next {
    /// It is read only then, since the open document may first be saved in it.
    File(PathBuf),
    New(Document),
    /// The node's record is replayed on it.
    Recorded(Document),
}

/// What a save was asked for before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sequel {
    Leave(Leaving),
    Deploy(Target),
}

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    Save(Option<Sequel>),
    Report,
    Export,
    Scenario,
    Record,
    Tags,
    Records,
    Turtle(TurtlePlace),
}

impl Purpose {
    pub fn only_reads(self) -> bool {
        matches!(self, Self::Open | Self::Tags | Self::Records | Self::Turtle(_))
    }
}

pub enum FileDialog {
    Unsaved(Leaving),
    UnsavedRun(Leaving),
    Recover(Orphan),
    Finishing(Finishing),
    /// Asks what to export.
    Part,
    /// With what is to be exported, if that was chosen.
    Path(PathDialog, Option<Part>),
    Exporting(Exporting),
    Replace {
        purpose: Purpose,
        part: Option<Part>,
        path: PathBuf,
        reason: &'static str,
    },
}

impl Studio {
    pub(super) fn switch_to(&mut self, ctx: &Context, next: Next) {
        self.next_document = Some(next);
        self.leave(ctx, Leaving::Switch);
    }

    fn take_next_document(&mut self, ctx: &Context) {
        match self.next_document.take() {
            None => {}
            Some(Next::File(path)) => match Document::open(&path) {
                Ok(document) => self.replace_document(ctx, document),
                Err(error) => self.notice = Some((Sign::Bad, error.to_string())),
            },
            Some(Next::New(document)) => self.replace_document(ctx, document),
            Some(Next::Recorded(document)) => {
                self.replace_document(ctx, document);
                self.play(Source::Record);
            }
        }
    }

    fn replace_document(&mut self, ctx: &Context, document: Document) {
        field::forget_drafts(ctx);
        self.begin_with(document);
    }

    pub(super) fn leave(&mut self, ctx: &Context, leaving: Leaving) {
        if self.player.has_unsaved_runs() {
            self.file_dialog = Some(FileDialog::UnsavedRun(leaving));
        } else if self.document.has_unsaved_work() {
            self.file_dialog = Some(FileDialog::Unsaved(leaving));
        } else {
            self.leave_regardless(ctx, leaving);
        }
    }

    fn leave_regardless(&mut self, ctx: &Context, leaving: Leaving) {
        match leaving {
            Leaving::Switch => self.take_next_document(ctx),
            Leaving::Open => self.ask_for_path(ctx, Purpose::Open),
            Leaving::Quit => {
                self.may_close = true;
                self.keep_unsaved_work();
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn save(&mut self, ctx: &Context, then: Option<Sequel>) {
        match self.document.path.clone() {
            Some(path) => self.use_path(ctx, Purpose::Save(then), None, path, false),
            None => self.ask_for_path(ctx, Purpose::Save(then)),
        }
    }

    pub(super) fn ask_for_path(&mut self, ctx: &Context, purpose: Purpose) {
        let current = self.document.likely_path();
        let suggestion = match purpose {
            Purpose::Open | Purpose::Tags | Purpose::Records | Purpose::Turtle(_) => {
                current.with_file_name("")
            }
            Purpose::Save(_) => current,
            Purpose::Report => current.with_extension("html"),
            Purpose::Export => current.with_extension("svg"),
            Purpose::Record => current.with_file_name("record.csv"),
            Purpose::Scenario => (self.player.scenario_path().and_then(|it| std::path::absolute(it).ok()))
                .unwrap_or_else(|| Scenario::folder_beside(&current).join("scenario.ron")),
        };
        self.file_dialog = Some(FileDialog::Path(PathDialog::new(ctx, purpose, &suggestion, None), None));
    }

    /// Asks before replacing anything but the document's own file, as it was last read or written.
    fn use_path(
        &mut self,
        ctx: &Context,
        purpose: Purpose,
        part: Option<Part>,
        path: PathBuf,
        may_replace: bool,
    ) {
        let is_own = matches!(purpose, Purpose::Save(_)) && self.document.is_at(&path);
        let is_opened = || self.player.scenario_path().and_then(Path::file_name) == path.file_name();
        let reason = match purpose {
            _ if is_own => self.document.reason_to_ask(),
            Purpose::Scenario if is_opened() && self.player.has_scenario_changed() => {
                Some("has changed since it was opened, and those changes would be lost")
            }
            _ => Some("already exists"),
        };
        if let Some(reason) = reason.filter(|_| !purpose.only_reads() && path.is_file() && !may_replace) {
            self.file_dialog = Some(FileDialog::Replace { purpose, part, path, reason });
            return;
        }
        let outcome = match purpose {
            Purpose::Open => {
                Document::open(&path).map(|document| self.replace_document(ctx, document)).map_err(Into::into)
            }
            Purpose::Records => {
                path.metadata().map(|_| self.hardware.import_records(path.clone())).map_err(Into::into)
            }
            Purpose::Tags => path.metadata().map(|_| self.hardware.import(path.clone())).map_err(Into::into),
            Purpose::Turtle(place) => self
                .document
                .editor_mut()
                .map_or(Ok(()), |it| it.load_turtle(place, &path))
                .map_err(Into::into),
            Purpose::Save(then) => self.save_to(ctx, &path, then),
            Purpose::Report | Purpose::Export => self.start_export(ctx, purpose, part.clone(), &path),
            Purpose::Record => {
                self.record.export(ctx, path.clone());
                Ok(())
            }
            Purpose::Scenario if self.document.is_at(&path) => Err("that is the design's own file".into()),
            Purpose::Scenario => self.player.save_scenario(&path).map(|()| {
                self.scenarios.look_at_files();
                self.show_scenarios();
            }),
        };
        if let Err(error) = outcome {
            let dialog = PathDialog::new(ctx, purpose, &path, Some(error.to_string()));
            self.file_dialog = Some(FileDialog::Path(dialog, part));
        }
    }

    /// A save that ends in a warning has no sequel, so that the warning is read.
    fn save_to(
        &mut self,
        ctx: &Context,
        path: &Path,
        then: Option<Sequel>,
    ) -> Result<(), Box<dyn std::error::Error>> {
        if let Some(reason) = self.document.hindrance().filter(|_| self.document.is_at(path)) {
            let undone =
                if matches!(then, Some(Sequel::Deploy(_))) { "Not saved or deployed" } else { "Not saved" };
            self.notice = Some((Sign::Bad, format!("{undone}: {reason}")));
            return Ok(());
        }
        let (beside, names) = (self.document.save(path)?, Concern::Names(path.to_owned()));
        (self.disk_news, self.notice) = (None, None);
        self.settings.note_recent(path);
        self.scenarios.look_at_files();
        self.keep_unsaved_work();
        match beside {
            Beside::Behind(words) => self.warnings.raise(names, words),
            Beside::LeftWith(left) => {
                let words = format!("Saved. The site and the scenarios stay with {}.", left.display());
                self.notice = Some((Sign::Doubtful, words));
            }
            Beside::InStep(words) => {
                self.warnings.put_right(&names);
                self.notice = words.map(|words| (Sign::Good, words));
                match then {
                    Some(Sequel::Leave(leaving)) => self.leave_regardless(ctx, leaving),
                    Some(Sequel::Deploy(target)) => self.request_deployment(target),
                    None => {}
                }
            }
        }
        Ok(())
    }

    pub(super) fn keep_unsaved_work(&self) {
        self.recovery.keep(self.document.snapshot(self.player.unsaved_runs()).filter(|_| !self.may_close));
    }

    fn offer_recovery(&mut self, ctx: &Context, orphan: Orphan) {
        let name = orphan
            .rescue
            .path
            .as_ref()
            .map_or("a design that had no file yet".to_owned(), |it| it.display().to_string());
        let words = format!(
            "Netwright ended before the changes to {name} were saved. Cancel keeps them for another time."
        );
        match ask(ctx, "Recover unsaved work?", &words, &["Recover", "Delete it"]) {
            Answer::Waiting => self.file_dialog = Some(FileDialog::Recover(orphan)),
            Answer::Cancelled => {}
            Answer::Chose(0) => match Document::recover(&orphan.rescue) {
                Ok(document) => {
                    self.replace_document(ctx, document);
                    if !orphan.rescue.runs.is_empty() {
                        self.player.shelve(orphan.rescue.runs.clone());
                        self.show_scenarios();
                    }
                    self.recovery.adopt(orphan);
                    self.keep_unsaved_work();
                }
                Err(error) => self.notice = Some((Sign::Bad, format!("Not recovered: {error}"))),
            },
            Answer::Chose(_) => {
                orphan.remove();
                self.file_dialog = Orphan::find(&self.folders.own).map(FileDialog::Recover);
            }
        }
    }

    pub(super) fn show_file_dialog(&mut self, ctx: &Context) {
        match self.file_dialog.take() {
            None => {}
            Some(FileDialog::Recover(orphan)) => self.offer_recovery(ctx, orphan),
            Some(FileDialog::Finishing(finishing)) => self.finish_and_quit(ctx, finishing),
            Some(FileDialog::Unsaved(leaving)) => {
                let words = format!("{} has changes that are not saved.", self.document.title());
                match ask(ctx, "Save the changes?", &words, &["Save", "Discard changes"]) {
                    Answer::Waiting => self.file_dialog = Some(FileDialog::Unsaved(leaving)),
                    Answer::Cancelled => {}
                    Answer::Chose(0) => self.save(ctx, Some(Sequel::Leave(leaving))),
                    Answer::Chose(_) => self.leave_regardless(ctx, leaving),
                }
            }
            Some(FileDialog::UnsavedRun(leaving)) => {
                let words = "A simulation has expectations that are in no scenario's file.";
                match ask(ctx, "Discard the expectations?", words, &["Show them", "Discard them"]) {
                    Answer::Waiting => self.file_dialog = Some(FileDialog::UnsavedRun(leaving)),
                    Answer::Cancelled => {}
                    Answer::Chose(0) => self.show_scenarios(),
                    Answer::Chose(_) => {
                        self.player.discard_runs();
                        self.leave(ctx, leaving);
                    }
                }
            }
            Some(FileDialog::Replace { purpose, part, path, reason }) => {
                match ask(
                    ctx,
                    "Replace the file?",
                    &format!("{} {reason}.", path.display()),
                    &["Choose another name", "Replace"],
                ) {
                    Answer::Waiting => {
                        self.file_dialog = Some(FileDialog::Replace { purpose, part, path, reason })
                    }
                    Answer::Cancelled => {}
                    Answer::Chose(0) if part.is_some() => {
                        self.file_dialog = Some(FileDialog::Path(
                            PathDialog::new(ctx, purpose, &path, None).exporting(part.as_ref()),
                            part,
                        ))
                    }
                    Answer::Chose(0) => self.ask_for_path(ctx, purpose),
                    Answer::Chose(_) => self.use_path(ctx, purpose, part, path, true),
                }
            }
            Some(FileDialog::Part) => self.choose_part(ctx),
            Some(FileDialog::Exporting(exporting)) => self.follow_export(ctx, exporting),
            Some(FileDialog::Path(mut dialog, part)) => match dialog.show(ctx, self.design().is_none()) {
                Answer::Waiting => self.file_dialog = Some(FileDialog::Path(dialog, part)),
                Answer::Cancelled => {}
                Answer::Chose(path) => self.use_path(ctx, dialog.purpose, part, path, false),
            },
        }
    }
}

/// The first choice is the safe one, and Enter takes it.
fn ask(ctx: &Context, title: &str, words: &str, choices: &[&str]) -> Answer<usize> {
    widgets::dialog(ctx, title, |ui| {
        ui.label(words);
        widgets::buttons(ui, |ui| {
            let button =
                |index, text| if index == 0 { widgets::primary(ui, text) } else { egui::Button::new(text) };
            let buttons: Vec<_> =
                choices.iter().enumerate().map(|(index, text)| button(index, *text)).collect();
            let buttons: Vec<_> = buttons.into_iter().map(|button| ui.add(button)).collect();
            if ui.memory(|memory| memory.focused().is_none()) && !ui.is_sizing_pass() {
                buttons.first()?.request_focus();
            }
            buttons.iter().position(|button| button.clicked())
        })
    })
}
