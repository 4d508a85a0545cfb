//! Exporting a report, a diagram or a matrix. The work is done off the window's thread.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, ScrollArea};
use netwright_verifier::matrix::Matrix;

use super::{FileDialog, Purpose};
use crate::analysis::Subject;
use crate::export::{Diagram, Part};
use crate::output::{self, Rendered};
use crate::report::{self, Report};
use crate::studio::Studio;
use crate::studio::background::Background;
use crate::studio::document::Content;
use crate::studio::path_dialog::PathDialog;
use crate::studio::widgets::{self, Answer, Sign};

const UNFINISHED: &str = "the checks have not finished";

/// Nothing is written until the job has ended, so cancelling it leaves no file.
pub struct Exporting {
    purpose: Purpose,
    part: Option<Part>,
    path: PathBuf,
    job: Background<Result<Rendered, String>>,
}

impl Studio {
    /// What was checked has no layout.
    fn subject_as_drawn(&self) -> Option<Subject> {
        Some(match (self.checks.subject()?, &self.document.content) {
            (Subject::Design { program, .. }, Content::Design(editor)) => {
                Subject::Design { design: Arc::new(editor.design.clone()), program: program.clone() }
            }
            (_, Content::Net(editor)) => Subject::Net(Arc::new(editor.net.clone())),
            (subject, _) => subject.clone(),
        })
    }

    /// Each with its title and the end of a file name for it.
    fn parts(&self) -> Vec<(Part, String, String)> {
        let Some(subject) = self.checks.subject() else { return Vec::new() };
        let exists = |diagram: &Diagram| match diagram {
            Diagram::Chart(id) => self.checks.analysis().is_some_and(|it| it.story_of(id).is_some()),
            _ => true,
        };
        let diagrams = Diagram::all(subject).into_iter().filter(exists).map(|it| {
            let (title, name) = (it.title(subject), it.name(subject).replace(':', "-"));
            (Part::Diagram(it), title, format!("{name}.svg"))
        });
        let matrices = Matrix::ALL.map(|it| {
            (Part::Matrix(it), format!("The matrix {}", it.symbol()), format!("{}.csv", it.symbol()))
        });
        diagrams.chain(matrices).collect()
    }

    pub(super) fn choose_part(&mut self, ctx: &Context) {
        let parts = self.parts();
        let answer = widgets::dialog(ctx, "Export a diagram or a matrix", |ui| {
            widgets::hint(
                ui,
                "A diagram is written as SVG or PNG, by the file's ending. A matrix is written as CSV.",
            );
            let list = ScrollArea::vertical().max_height(380.0).auto_shrink([false, true]).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                let rows: Vec<_> =
                    parts.iter().map(|(_, title, _)| ui.selectable_label(false, title)).collect();
                rows.iter().position(|row| row.clicked())
            });
            widgets::buttons(ui, |_| list.inner)
        });
        match answer {
            Answer::Waiting => self.file_dialog = Some(FileDialog::Part),
            Answer::Cancelled => {}
            Answer::Chose(at) => {
                let (part, _, ending) = &parts[at];
                let own = self.document.likely_path();
                let stem = own.file_stem().unwrap_or_default().to_string_lossy();
                let dialog = PathDialog::new(
                    ctx,
                    Purpose::Export,
                    &own.with_file_name(format!("{stem}-{ending}")),
                    None,
                );
                self.file_dialog = Some(FileDialog::Path(dialog.exporting(Some(part)), Some(part.clone())));
            }
        }
    }

    /// Without a part, an export is of the net.
    pub(super) fn start_export(
        &mut self,
        ctx: &Context,
        purpose: Purpose,
        part: Option<Part>,
        path: &Path,
    ) -> Result<(), Box<dyn Error>> {
        let (subject, analysis) =
            (self.subject_as_drawn().ok_or(UNFINISHED)?, self.checks.analysis().cloned());
        let file = self.document.path.clone();
        let own = file.as_deref().unwrap_or(Path::new(""));
        let job = if purpose == Purpose::Report {
            let (render, analysis) =
                (output::choose(path, own, report::FORMATS)?, analysis.ok_or(UNFINISHED)?);
            let shown = self.evaluated().filter(|(_, is_current)| *is_current).map(|(it, _)| it.clone());
            Background::compute(ctx, move || {
                let report = match (Report::new(&subject, &analysis), shown) {
                    (report, Some(shown)) => Report { evaluation: Some(Ok(shown)), ..report },
                    (report, None) => report.with_evaluation(file.as_deref(), None, &Default::default()),
                };
                let report = report.with_scenarios(file.as_deref(), None);
                report.and_then(|report| Ok(render(&report)?)).map_err(|error| error.to_string())
            })
        } else {
            let part = part.clone().unwrap_or(Part::Diagram(Diagram::Net));
            let format = output::choose(path, own, part.formats())?;
            Background::compute(ctx, move || {
                part.render(format, &subject, analysis.as_ref()).map_err(|it| it.to_string())
            })
        };
        self.file_dialog =
            Some(FileDialog::Exporting(Exporting { purpose, part, path: path.to_owned(), job }));
        Ok(())
    }

    pub(super) fn follow_export(&mut self, ctx: &Context, mut exporting: Exporting) {
        let ended = exporting
            .job
            .take()
            .or_else(|| exporting.job.has_ended().then(|| Err("the export broke off".to_owned())));
        let Some(rendered) = ended else {
            let answer = widgets::dialog(ctx, "Exporting…", |ui| {
                ui.label(exporting.path.to_string_lossy());
                widgets::buttons(ui, |_| None::<()>)
            });
            self.file_dialog = matches!(answer, Answer::Waiting).then_some(FileDialog::Exporting(exporting));
            return;
        };
        let Exporting { purpose, part, path, .. } = exporting;
        let done = format!("Exported to {}.", path.display());
        match rendered.and_then(|it| it.write(&path).map_err(|error| error.to_string())) {
            Ok(None) => self.notice = Some((Sign::Good, done)),
            Ok(Some(warning)) => self.notice = Some((Sign::Doubtful, format!("{done} {warning}"))),
            Err(error) => {
                let dialog = PathDialog::new(ctx, purpose, &path, Some(error)).exporting(part.as_ref());
                self.file_dialog = Some(FileDialog::Path(dialog, part));
            }
        }
        ctx.request_repaint();
    }
}
