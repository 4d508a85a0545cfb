//! Sentences for the window, in which what stands between backticks is set as code.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Color32, FontId, FontSelection, RichText, Ui};

pub fn with_code(ui: &Ui, texts: impl IntoIterator<Item = RichText>) -> LayoutJob {
    let mut job = LayoutJob::default();
    for text in texts {
        let mut whole = LayoutJob::default();
        text.append_to(&mut whole, ui.style(), FontSelection::Default, Align::BOTTOM);
        let Some(prose) = whole.sections.pop().map(|section| section.format) else { continue };
        let code = TextFormat { font_id: FontId::monospace(prose.font_id.size - 0.5), ..prose.clone() };
        // The backticks stay, unseen, for screen readers.
        let unseen =
            TextFormat { font_id: FontId::monospace(2.0), color: Color32::TRANSPARENT, ..prose.clone() };
        let mut rest = whole.text.as_str();
        while let [before, quoted, after] = rest.splitn(3, '`').collect::<Vec<_>>()[..] {
            for (part, format) in [(before, &prose), ("`", &unseen), (quoted, &code), ("`", &unseen)] {
                job.append(part, 0.0, format.clone());
            }
            rest = after;
        }
        job.append(rest, 0.0, prose);
    }
    job
}
