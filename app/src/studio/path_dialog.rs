//! Asking for a path: typed, or picked in the desktop's own file chooser.

use std::path::{Path, PathBuf};

use egui::{Button, Context, Id, Key, TextEdit, Ui};

use super::background::Background;
use super::files::Purpose;
use super::widgets::{self, Answer, Sign, hint};
use crate::export::{Diagram, Part};

const FIELD: &str = "path field";

/// The dialog's title, its button, and the kinds of file; the first is the usual one.
type Wording = (&'static str, &'static str, &'static [&'static str]);

pub struct PathDialog {
    pub purpose: Purpose,
    /// In place of the purpose's.
    wording: Option<Wording>,
    text: String,
    /// Where a bare name is meant to be.
    folder: PathBuf,
    error: Option<String>,
    /// The chooser is another program's window, and this one must go on being drawn meanwhile.
    chooser: Option<Background<Option<PathBuf>>>,
}

impl Purpose {
    fn wording(self, is_net: bool) -> Wording {
        match self {
            Self::Open => ("Open a design or a PNML net", "Open", &["ron", "pnml"]),
            Self::Save(_) if is_net => ("Save the net as", "Save", &["pnml"]),
            Self::Export => (
                "Export the net as PNML, SVG, PNG, DOT or CSV",
                "Export",
                &["pnml", "svg", "png", "dot", "csv"],
            ),
            Self::Tags => ("Import tags from a spreadsheet's CSV", "Next", &["csv"]),
            Self::Records => ("Import records from a spreadsheet's CSV", "Next", &["csv"]),
            Self::Turtle(_) => ("Replace the triples with a Turtle file's", "Load", &["ttl"]),
            Self::Record => ("Export the node's record as CSV", "Export", &["csv"]),
            Self::Scenario => ("Save the run as a scenario", "Save", &["ron"]),
            Self::Save(_) => ("Save the design as", "Save", &["ron"]),
            Self::Report => (
                "Export a report as HTML, PDF, Markdown, JSON or JUnit XML",
                "Export",
                &["html", "pdf", "md", "json", "xml"],
            ),
        }
    }
}

impl PathDialog {
    pub fn new(ctx: &Context, purpose: Purpose, suggestion: &Path, error: Option<String>) -> Self {
        let text = suggestion.display().to_string();
        let folder = suggestion.parent().filter(|_| !suggestion.is_dir()).unwrap_or(suggestion).to_owned();
        ctx.memory_mut(|memory| memory.stop_text_input());
        widgets::type_at(ctx, Id::new(FIELD), 0..text.chars().count());
        Self { purpose, wording: None, text, folder, error, chooser: None }
    }

    /// Offers only the formats of what is to be exported.
    pub fn exporting(self, part: Option<&Part>) -> Self {
        let wording: Option<Wording> = match part {
            None | Some(Part::Diagram(Diagram::Net)) => None,
            Some(Part::Diagram(_)) => Some(("Export the diagram as SVG or PNG", "Export", &["svg", "png"])),
            Some(Part::Matrix(_)) => Some(("Export the matrix as CSV", "Export", &["csv"])),
        };
        Self { wording, ..self }
    }

    pub fn show(&mut self, ctx: &Context, is_net: bool) -> Answer<PathBuf> {
        let wording @ (title, verb, extensions) = self.wording.unwrap_or(self.purpose.wording(is_net));
        let mut answer = widgets::dialog(ctx, title, |ui| {
            let entered = self.field(ui);
            if let Some(picked) = self.follow_chooser(ui) {
                return Answer::Chose(picked);
            }
            widgets::buttons(ui, |ui| {
                let accepted = ui.add(widgets::primary(ui, verb)).clicked() || entered;
                let is_open = self.chooser.as_ref().is_some_and(|it| !it.has_ended());
                if ui.add_enabled(!is_open, Button::new("Browse…")).clicked() {
                    let (purpose, near) = (self.purpose, self.typed());
                    self.chooser = Some(Background::compute(ctx, move || browse(purpose, wording, &near)));
                }
                (accepted && !self.text.trim().is_empty()).then(|| self.typed())
            })
        });
        if let Answer::Chose(path) = &mut answer
            && !self.purpose.only_reads()
            && path.extension().is_none()
            && !path.is_dir()
        {
            path.set_extension(extensions[0]);
        }
        answer
    }

    /// True if Enter was pressed in it.
    fn field(&mut self, ui: &mut Ui) -> bool {
        widgets::focus_if_wanted(ui, Id::new(FIELD));
        let edit = TextEdit::singleline(&mut self.text).id(Id::new(FIELD));
        let field = ui.add(edit.desired_width(f32::INFINITY).margin(6));
        widgets::name(&field, "Path");
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) && !entered && !ui.is_sizing_pass() {
            field.request_focus();
        }
        if self.typed() != Path::new(self.text.trim()) {
            hint(ui, &self.typed().to_string_lossy());
        }
        self.error.iter().for_each(|error| drop(Sign::Bad.line(ui, error)));
        entered
    }

    /// A desktop without a chooser answers as if Cancel had been pressed.
    fn follow_chooser(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let words = match self.chooser.as_mut()?.poll() {
            Some(Some(path)) => return Some(path.clone()),
            Some(None) => {
                "Nothing was chosen. If no window appeared, this desktop has no file chooser: type the path."
            }
            None => "Choose in the other window, or type the path here.",
        };
        hint(ui, words);
        None
    }

    fn typed(&self) -> PathBuf {
        let text = self.text.trim();
        let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        in_home.unwrap_or_else(|| self.folder.join(text))
    }
}

fn browse(purpose: Purpose, (title, _, extensions): Wording, near: &Path) -> Option<PathBuf> {
    let folder = near.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
    let dialog = rfd::FileDialog::new()
        .set_title(title)
        .set_directory(folder)
        .add_filter(extensions.join(", "), extensions);
    match purpose {
        _ if purpose.only_reads() => dialog.pick_file(),
        _ => dialog.set_file_name(near.file_name().unwrap_or_default().to_string_lossy()).save_file(),
    }
}

#[cfg(test)]
mod tests {
    use netwright_verifier::matrix::Matrix;

    use super::*;

    #[test]
    fn an_export_offers_and_names_just_the_formats_of_its_part() {
        let chart = Diagram::Chart("safe".to_owned());
        for part in [Part::Diagram(Diagram::Net), Part::Diagram(chart), Part::Matrix(Matrix::Incidence)] {
            let dialog = PathDialog::new(&Context::default(), Purpose::Export, Path::new("out"), None);
            let (title, _, offered) =
                dialog.exporting(Some(&part)).wording.unwrap_or(Purpose::Export.wording(false));
            assert_eq!(offered.len(), part.formats().len(), "{title}");
            for (ending, _) in part.formats() {
                assert!(offered.contains(ending) && title.contains(&ending.to_uppercase()), "{title}");
            }
        }
    }
}
