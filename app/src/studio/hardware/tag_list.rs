//! The site's tags, and its groups.

use std::sync::{Arc, Weak};

use egui::{Button, Frame, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icon;
use netwright_model::site::{Enrolled, Site};
use netwright_model::words::{counted, printable};

use super::store::Loaded;
use super::tag_form::TagForm;
use super::{Dialog, Wish, new_name};
use crate::site_file::Change;
use crate::studio::widgets::{self, Sign, hint};
use crate::studio::{field, theme};

const ROW_HEIGHT: f32 = 38.0;

#[derive(Default)]
pub struct TagList {
    search: String,
    /// Positions among the tags of this reading.
    found: Vec<usize>,
    searched: Weak<Loaded>,
}

impl TagList {
    /// `wanted` are the design's groups.
    pub fn show(&mut self, ui: &mut Ui, loaded: &Arc<Loaded>, wanted: &[String]) -> Option<Wish> {
        let frame = Frame::NONE.inner_margin(8).show(ui, |ui| {
            let wish = buttons(ui, &loaded.site, wanted);
            if loaded.tags.is_empty() {
                hint(ui, "The site has no tags yet.");
                return wish;
            }
            let example = format!("Find by holder, id or group ({} in all)", loaded.tags.len());
            let is_typed = field::line(ui, "Find a tag", &example, &mut self.search).changed();
            if is_typed || self.searched.as_ptr() != Arc::as_ptr(loaded) {
                self.find(loaded);
            }
            if self.found.is_empty() {
                hint(ui, "No tag has those words.");
            }
            let opened = self.rows(ui, loaded).map(|tag| Wish::Ask(Dialog::Tag(TagForm::of(tag))));
            wish.or(opened)
        });
        frame.inner
    }

    fn find(&mut self, loaded: &Arc<Loaded>) {
        let words = self.search.trim().to_lowercase();
        let fits = |it: &Enrolled| {
            words.is_empty()
                || format!("{} {}", it.tag.holder, remarks(it, loaded)).to_lowercase().contains(&words)
        };
        self.found = (0..loaded.tags.len()).filter(|&at| fits(&loaded.tags[at])).collect();
        self.searched = Arc::downgrade(loaded);
    }

    /// Only those in view are laid out.
    fn rows<'a>(&self, ui: &mut Ui, loaded: &'a Loaded) -> Option<&'a Enrolled> {
        let mut opened = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, self.found.len(), |ui, rows| {
            for enrolled in self.found.iter().take(rows.end).skip(rows.start).map(|&at| &loaded.tags[at]) {
                let tag = &enrolled.tag;
                let sign = if tag.lapse(loaded.today).is_some() { Sign::Bad } else { Sign::Good };
                let holder = if tag.holder.is_empty() { "No holder" } else { &tag.holder };
                let row =
                    ui.add(widgets::row(false, 0.0, "").min_size([ui.available_width(), ROW_HEIGHT].into()));
                let mut inside =
                    ui.new_child(egui::UiBuilder::new().max_rect(row.rect.shrink2([6.0, 3.0].into())));
                inside.spacing_mut().interact_size.y = 0.0;
                inside.horizontal_top(|ui| {
                    ui.label(sign.glyph(ui));
                    ui.vertical(|ui| {
                        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                        ui.label(printable(holder));
                        ui.label(RichText::new(remarks(enrolled, loaded)).small().weak());
                    });
                });
                widgets::name(&row, &format!("Tag {}", tag.id));
                opened = opened.or(row.clicked().then_some(enrolled));
            }
        });
        opened
    }
}

fn remarks(Enrolled { tag, groups }: &Enrolled, loaded: &Loaded) -> String {
    let standing = tag.standing(loaded.today);
    let parts: Vec<_> =
        [Some(tag.id.to_string()), standing, Some(groups.join(", "))].into_iter().flatten().collect();
    parts.join(" · ")
}

fn buttons(ui: &mut Ui, site: &Site, wanted: &[String]) -> Option<Wish> {
    let (readers, mut wish): (Vec<_>, _) = (site.readers().map(|(role, ..)| role).collect(), None);
    ui.horizontal_wrapped(|ui| {
        let words = "Show a card now";
        let show = if readers.is_empty() { Button::new(words) } else { widgets::primary(ui, words) };
        let show = ui.add_enabled(!readers.is_empty(), show);
        if let [only] = readers[..] {
            wish = show.clicked().then(|| Wish::AwaitCard(only.to_owned()));
        } else {
            egui::Popup::menu(&show).show(|ui| {
                let chosen = readers.iter().filter(|role| ui.button(format!("at {role}")).clicked()).last();
                wish = chosen.map(|role| Wish::AwaitCard((*role).to_owned()));
            });
        }
        if ui.button("Add by id…").clicked() {
            wish = Some(Wish::Ask(Dialog::Tag(TagForm::new(None, wanted))));
        }
        if ui.button("Import a CSV…").clicked() {
            wish = Some(Wish::Command(crate::studio::command::Command::ImportTags));
        }
    });
    if readers.is_empty() {
        hint(ui, "To show a card, first bind a real reader under Roles.");
    }
    wish
}

/// The design's groups, and then the site's others.
pub fn group_names<'a>(site: &'a Site, wanted: &'a [String]) -> impl Iterator<Item = &'a str> {
    let others = site.lists.iter().map(|list| &list.name).filter(|name| !wanted.contains(name));
    wanted.iter().chain(others).map(String::as_str)
}

pub fn groups(ui: &mut Ui, site: &Site, wanted: &[String]) -> Option<Change> {
    hint(ui, "A design knows each group as a list. Open a tag to change its groups.");
    let (list, mut change) = (|name: &str| site.lists.iter().find(|list| list.name == name), None);
    for (at, name) in group_names(site, wanted).enumerate() {
        ui.horizontal(|ui| {
            ui.label(RichText::new(name).font(theme::strong(13.0)));
            let Some(count) = list(name).map(|list| list.tags.len()) else {
                ui.label(Sign::Doubtful.glyph(ui));
                if ui.add(Button::new(format!("Add {name} to the site"))).clicked() {
                    change = Some(Change::List(name.to_owned(), Some(Vec::new())));
                }
                return;
            };
            ui.weak(counted(count, "tag"));
            if at >= wanted.len() {
                ui.weak("not in this design");
                let action = format!("Remove the group {name}, once it has no tags");
                if widgets::from_right(ui, |ui| widgets::icon_button(ui, icon::TRASH, &action, count == 0)) {
                    change = Some(Change::List(name.to_owned(), None));
                }
            }
        });
    }
    let read = |text: &str| new_name(text, |name| list(name).is_some());
    let added = field::value(ui, "New group", "a new group's name", "", read);
    change.or(added.map(|name| Change::List(name, Some(Vec::new()))))
}
