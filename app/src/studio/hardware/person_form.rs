//! One person: their name, and what they are to a design.

use egui::{Context, TextEdit};
use netwright_model::program::Program;
use netwright_model::site::{Person, Site};

use super::people::sentence;
use super::{Progress, Wish};
use crate::people;
use crate::studio::field;
use crate::studio::widgets::{self, Answer, Sign, hint, section};

#[derive(Default)]
pub struct PersonForm {
    /// Their name when the form opened; `None` for a new person.
    old: Option<String>,
    name: String,
    /// One on each line.
    is: String,
    is_removing: bool,
}

impl PersonForm {
    pub fn of(Person { name, is }: &Person) -> Self {
        let is = is.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        Self { old: Some(name.clone()), name: name.clone(), is, is_removing: false }
    }

    pub fn show(
        &mut self,
        ctx: &Context,
        progress: &mut Progress,
        site: &Site,
        program: Option<&Program>,
    ) -> Answer<Wish> {
        if let Some(old) = self.old.as_ref().filter(|_| self.is_removing) {
            return widgets::dialog(ctx, &format!("Remove {old} from the site?"), |ui| {
                ui.label("Their link ends at once, and for good.");
                progress.buttons(ui, |ui| {
                    let is_sure = ui.add(widgets::primary(ui, "Remove the person")).clicked();
                    is_sure.then(|| Ok(Wish::RemovePerson(old.clone())))
                })
            });
        }
        widgets::dialog(ctx, if self.old.is_some() { "A person of the site" } else { "A new person" }, |ui| {
            field::titled(ui, "Name", "as the page and the record name them", &mut self.name);
            if self.old.as_ref().is_some_and(|old| old != self.name.trim()) {
                Sign::Doubtful.line(ui, "Under another name they need a new link.");
            }
            section(ui, "What they are, one on each line");
            let lines = TextEdit::multiline(&mut self.is).hint_text("such as porter, or occupant[2]");
            widgets::name(
                &ui.add(lines.desired_rows(2).desired_width(f32::INFINITY).margin(4)),
                "What they are",
            );
            if let Some(kinds) = program.map(Program::people) {
                let known = kinds.iter().copied().collect::<Vec<_>>().join(", ");
                hint(
                    ui,
                    &format!("This design addresses: {}.", if known.is_empty() { "nobody" } else { &known }),
                );
            }
            progress.buttons(ui, |ui| {
                let saves = ui.add(widgets::primary(ui, "Save the person")).clicked();
                self.is_removing = self.old.is_some() && ui.button("Remove…").clicked();
                saves.then(|| self.change(site).map_err(|reason| sentence(&reason)))
            })
        })
    }

    fn change(&self, site: &Site) -> Result<Wish, String> {
        let lines = self.is.lines().map(str::trim).filter(|line| !line.is_empty());
        let is = lines.map(str::parse).collect::<Result<_, _>>().map_err(|error| sentence(&error))?;
        let person = Person { name: self.name.trim().to_owned(), is };
        Ok(Wish::Change(vec![people::put(site, self.old.as_deref(), person)?]))
    }
}
