//! The screen's dialogs. One that edits the site stays open until it is saved, so a refusal loses nothing typed.

use egui::{Context, ScrollArea, Ui};

use super::binding::BindingForm;
use super::bridge::BrokerForm;
use super::enrolling::{CardWait, SheetImport};
use super::network::{FormingOrder, Removal};
use super::person_form::PersonForm;
use super::person_link::PersonLink;
use super::records::{RecordForm, RecordImport};
use super::store::{Done, Saved};
use super::tag_form::TagForm;
use super::{Hardware, Wish, tag_list};
use crate::site_file;
use crate::studio::widgets::{self, Answer, Sign};

pub enum Dialog {
    Forming(FormingOrder),
    Removal(Removal),
    Binding(BindingForm),
    Broker(BrokerForm),
    Card(CardWait),
    Tag(TagForm),
    Import(SheetImport),
    Record(Box<RecordForm>),
    Records(Box<RecordImport>),
    Person(PersonForm),
    Link(PersonLink),
}

#[derive(Default)]
pub enum Progress {
    #[default]
    Open,
    Saving,
    Refused(String),
}

impl Progress {
    /// A form's last refusal, and its buttons. A choice that the form itself refuses stays here too.
    pub fn buttons(
        &mut self,
        ui: &mut Ui,
        choices: impl FnOnce(&mut Ui) -> Option<Result<Wish, String>>,
    ) -> Answer<Wish> {
        match self {
            Self::Open => {}
            Self::Saving => {
                Sign::Pending.line(ui, "Saving…");
                return Answer::Waiting;
            }
            Self::Refused(reason) => {
                ScrollArea::vertical().max_height(160.0).show(ui, |ui| Sign::Bad.line(ui, reason));
            }
        }
        widgets::buttons(ui, |ui| choices(ui)?.map_err(|reason| *self = Self::Refused(reason)).ok())
    }
}

impl Hardware {
    /// Whether an edit of the site or a revocation is under way.
    pub fn is_working(&self) -> bool {
        self.store.is_editing() || matches!(&self.dialog, Some((Dialog::Link(link), _)) if link.is_revoking())
    }

    /// Whether a dialog says that its work has failed.
    pub fn has_refusal(&self) -> bool {
        match &self.dialog {
            Some((Dialog::Link(link), _)) => link.has_failed(),
            dialog => matches!(dialog, Some((_, Progress::Refused(_)))),
        }
    }

    pub fn show_dialog(&mut self, ctx: &Context) {
        let wanted = self.wanted_groups();
        let (Some((dialog, progress)), Some(loaded)) = (&mut self.dialog, self.store.loaded()) else {
            return;
        };
        let groups: Vec<_> = tag_list::group_names(&loaded.site, &wanted).collect();
        let answer = match dialog {
            Dialog::Forming(order) => order.show(ctx),
            Dialog::Removal(removal) => removal.show(ctx),
            Dialog::Binding(form) => {
                form.show(ctx, progress, |role| site_file::device(&loaded.site, role).cloned())
            }
            Dialog::Broker(form) => form.show(ctx, progress),
            Dialog::Record(form) => form.show(ctx, progress),
            Dialog::Records(import) => import.show(ctx, progress),
            Dialog::Card(wait) => wait.show(ctx),
            Dialog::Tag(form) => form.show(ctx, progress, &groups, &self.node),
            Dialog::Import(import) => import.show(ctx, progress, &groups, &self.node),
            Dialog::Person(form) => {
                form.show(ctx, progress, &loaded.site, self.store.program().map(|it| &**it))
            }
            Dialog::Link(link) => link.show(ctx),
        };
        match answer {
            Answer::Waiting => {}
            Answer::Cancelled => self.dialog = None,
            Answer::Chose(wish) => {
                match wish {
                    Wish::Change(_) | Wish::Tags(_) | Wish::Records(_) | Wish::RemovePerson(_) => {
                        *progress = Progress::Saving
                    }
                    _ => self.dialog = None,
                }
                self.grant(ctx, wish);
            }
        }
    }

    /// Tells a dialog that waits how its edit went, which is the last one. Returns what is left to say.
    pub(super) fn conclude(&mut self, saved: Saved, is_last: bool) -> Done {
        let waiting = self.dialog.take_if(|(_, progress)| is_last && matches!(progress, Progress::Saving));
        match (saved, waiting) {
            (Ok(done), _) => done,
            (Err(reason), Some((dialog, _))) => {
                self.dialog = Some((dialog, Progress::Refused(reason)));
                Done::Site(None)
            }
            (Err(reason), None) => Done::Site(Some((Sign::Bad, format!("Not saved: {reason}")))),
        }
    }
}
