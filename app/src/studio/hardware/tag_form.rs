//! One tag: its holder, groups and expiry date, and revoking it.

use egui::{Button, Context, Ui};
use netwright_model::site::{Enrolled, Tag};
use netwright_model::tag::TagId;
use netwright_runtime::control::Client;

use super::{Progress, Wish};
use crate::studio::field;
use crate::studio::widgets::{self, Answer, Sign, hint};
use crate::tags::{self, Details, Expiry};

#[derive(Default)]
pub struct TagForm {
    /// As the site had it when the form opened; `None` for a new tag.
    seen: Option<Enrolled>,
    id: String,
    holder: String,
    groups: Vec<String>,
    expires: String,
    is_removing: bool,
}

impl TagForm {
    /// A design's only group is chosen already. Of several, none is guessed.
    pub fn new(id: Option<&TagId>, wanted: &[String]) -> Self {
        let groups = if wanted.len() == 1 { wanted.to_vec() } else { Vec::new() };
        Self { id: id.map(ToString::to_string).unwrap_or_default(), groups, ..Self::default() }
    }

    pub fn of(enrolled: &Enrolled) -> Self {
        Self {
            seen: Some(enrolled.clone()),
            id: enrolled.tag.id.to_string(),
            holder: enrolled.tag.holder.clone(),
            groups: enrolled.groups.clone(),
            expires: enrolled.tag.expires.map(|last| last.to_string()).unwrap_or_default(),
            is_removing: false,
        }
    }

    pub fn show(
        &mut self,
        ctx: &Context,
        progress: &mut Progress,
        groups: &[&str],
        node: &Client,
    ) -> Answer<Wish> {
        let Some(seen) = self.seen.clone() else {
            return widgets::dialog(ctx, "A new tag", |ui| {
                field::titled(ui, "Id", "in hex digits, not the number printed on the card", &mut self.id);
                self.fields(ui, groups);
                progress.buttons(ui, |ui| {
                    ui.add(widgets::primary(ui, "Enrol")).clicked().then(|| self.enrolment())
                })
            });
        };
        if self.is_removing {
            return removal(ctx, progress, seen);
        }
        widgets::dialog(ctx, &format!("{} is in the site", self.id), |ui| {
            if seen.tag.revoked {
                Sign::Bad.line(ui, "It is revoked, and opens nothing.");
            }
            self.fields(ui, groups);
            hint(ui, "Revoking reaches your nodes at once. Any other change waits for Deploy.");
            progress.buttons(ui, |ui| self.choices(ui, seen, node))
        })
    }

    fn fields(&mut self, ui: &mut Ui, groups: &[&str]) {
        field::titled(ui, "Holder", "who has it", &mut self.holder);
        widgets::toggles(ui, "Groups", &mut self.groups, groups.iter().copied());
        field::titled(ui, "Last day", "never, or a date such as 2027-06-30", &mut self.expires);
    }

    fn choices(&mut self, ui: &mut Ui, seen: Enrolled, node: &Client) -> Option<Result<Wish, String>> {
        let is_revoked = seen.tag.revoked;
        let saves = ui.add(widgets::primary(ui, "Save the tag")).clicked();
        let turns = ui.add(Button::new(if is_revoked { "Reinstate" } else { "Revoke" })).clicked();
        self.is_removing = ui.button("Remove…").clicked();
        if turns && !is_revoked {
            let node = node.clone();
            return Some(Ok(Wish::tags(move |site| tags::revoke(site, &[seen.tag.id], &node))));
        }
        (saves || turns).then(|| {
            let Details { holder, groups, expires } = self.details()?;
            let (expires, revoked) = (expires.and_then(Expiry::last_day), is_revoked && !turns);
            let new = Enrolled { tag: Tag { holder, expires, revoked, ..seen.tag.clone() }, groups };
            let node = node.clone();
            Ok(Wish::tags(move |site| tags::replace(site, &seen, new, &node)))
        })
    }

    fn details(&self) -> Result<Details, String> {
        let typed = Some(self.expires.trim()).filter(|text| !text.is_empty());
        let expires = typed.map(str::parse::<Expiry>).transpose().map_err(|error| error.to_string())?;
        Ok(Details { holder: self.holder.trim().to_owned(), groups: self.groups.clone(), expires })
    }

    fn enrolment(&self) -> Result<Wish, String> {
        let id = self.id.trim().parse::<TagId>().map_err(|error| error.to_string())?;
        let details = self.details()?;
        Ok(Wish::tags(move |site| tags::add_new(site, &id, &details)))
    }
}

fn removal(ctx: &Context, progress: &mut Progress, seen: Enrolled) -> Answer<Wish> {
    widgets::dialog(ctx, &format!("Remove {} from the site?", seen.tag.id), |ui| {
        ui.label(if seen.tag.revoked {
            "The nodes that know it is revoked go on refusing it. To any other it is a stranger's tag."
        } else {
            "From the next deployment on it is a stranger's tag, and not a revoked one. Revoke a lost card instead."
        });
        progress.buttons(ui, |ui| {
            let is_sure = ui.add(widgets::primary(ui, "Remove the tag")).clicked();
            is_sure.then(|| Ok(Wish::tags(move |site| tags::remove(site, &seen))))
        })
    })
}
