//! The page's settings, and the site's persons.

use std::path::PathBuf;

use egui::{RichText, Ui};
use egui_phosphor::regular as icon;
use netwright_model::site::{PageSettings, Person, Site};
use netwright_runtime::control::Status;

use super::person_form::PersonForm;
use super::person_link::Issuers;
use super::{Dialog, Wish};
use crate::site_file::Change;
use crate::studio::widgets::{self, Sign, hint, section};
use crate::studio::{field, theme};

#[derive(Default)]
pub struct People {
    /// What the page had when it was turned off.
    shelved: PageSettings,
}

impl People {
    /// `status` is that of a node which runs the design on screen.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        site: &Site,
        status: Option<&Status>,
        nodes: &Issuers,
    ) -> Option<Wish> {
        let (mut is_on, mut page) = (site.page.is_some(), None);
        if ui.checkbox(&mut is_on, "Serve a page for people's phones").changed() {
            self.shelved = site.page.clone().unwrap_or(self.shelved.clone());
            page = Some(is_on.then(|| self.shelved.clone()));
        }
        match &site.page {
            Some(present) => page = page.or(settings(ui, present).map(Some)),
            None => drop(hint(ui, "It is off, so only the operator sees questions, tasks and alerts.")),
        }
        site.people_problems().iter().for_each(|problem| _ = Sign::Bad.line(ui, &sentence(problem)));
        match status.and_then(|status| status.page.as_ref()).map(|it| (&it.trouble, &it.address)) {
            Some((Some(trouble), _)) => _ = Sign::Bad.line(ui, &sentence(trouble)),
            Some((None, address)) => _ = Sign::Running.line(ui, &format!("The node serves it at {address}")),
            None => {}
        }
        let adds = widgets::growing_section(ui, "Persons", "Add a person");
        let mut wish = adds.then(|| Wish::Ask(Dialog::Person(PersonForm::default())));
        if site.persons.is_empty() {
            hint(ui, "The site has no persons yet. Each gets a link of their own.");
        }
        for (at, person) in site.persons.iter().enumerate() {
            wish = ui.push_id(at, |ui| row(ui, person, status, nodes)).inner.or(wish);
        }
        page.map(|page| Wish::Change(vec![Change::Page(page)])).or(wish)
    }
}

pub fn sentence(words: &impl ToString) -> String {
    let words = words.to_string().replace('`', "");
    let mut letters = words.trim_end_matches(['.']).chars();
    let end = if words.ends_with('?') { "" } else { "." };
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>() + end
}

fn settings(ui: &mut Ui, page: &PageSettings) -> Option<PageSettings> {
    let mut new = page.clone();
    section(ui, "Listens on");
    let read = |text: &str| text.parse().map_err(|_| "Write an address and a port, such as 0.0.0.0:8470.");
    new.listen = field::value(ui, "Listens on", "", &page.listen.to_string(), read).unwrap_or(page.listen);
    hint(ui, "Phones need an address other than 127.0.0.1, and that needs a certificate.");
    section(ui, "URL that links begin with");
    let read = |text: &str| Ok::<_, String>(Some(text.to_owned()).filter(|text| !text.is_empty()));
    let typed = field::value(
        ui,
        "URL",
        "such as https://gateway.example:8470",
        page.url.as_deref().unwrap_or_default(),
        read,
    );
    new.url = typed.unwrap_or(new.url);
    section(ui, "Certificate and key, as PEM files on the node");
    for (name, path) in [("certificate", &mut new.certificate), ("key", &mut new.key)] {
        let present = path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
        let read = |text: &str| match PathBuf::from(text) {
            _ if text.is_empty() => Ok(None),
            path if path.has_root() => Ok(Some(path)),
            _ => Err("Give the file's full path."),
        };
        if let Some(typed) =
            field::value(ui, &format!("Path of the {name}"), &format!("the {name}'s path"), &present, read)
        {
            *path = typed;
        }
    }
    (new != *page).then_some(new)
}

fn row(ui: &mut Ui, person: &Person, status: Option<&Status>, nodes: &Issuers) -> Option<Wish> {
    let deployed = status.map(|status| status.persons.iter().find(|it| it.person.name == person.name));
    let standing = match deployed {
        None => "",
        Some(None) => " · not deployed",
        Some(Some(it)) if it.person != *person => " · change not deployed",
        Some(Some(it)) if it.has_link => " · has a link",
        Some(Some(_)) => " · no link",
    };
    let buttons = |ui: &mut Ui| {
        let edits = widgets::icon_button(ui, icon::PENCIL_SIMPLE, &format!("Edit {}", person.name), true);
        let links = widgets::icon_button(ui, icon::QR_CODE, &format!("Link of {}", person.name), true);
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.add(egui::Label::new(RichText::new(&person.name).font(theme::strong(13.0))).truncate());
            hint(ui, &(person.what() + standing));
        });
        let form = edits.then(|| Wish::Ask(Dialog::Person(PersonForm::of(person))));
        form.or(links.then(|| Wish::ShowLink(person.name.clone(), nodes.clone())))
    };
    ui.horizontal(|ui| widgets::from_right(ui, buttons)).inner
}
