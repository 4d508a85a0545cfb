//! What the screen's panels and dialogs ask for, and granting it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;
use netwright_model::program::Program;
use netwright_model::site::Ieee;
use netwright_model::tag::TagId;
use netwright_runtime::pairing::Forming;

use super::Hardware;
use super::dialogs::{Dialog, Progress};
use super::enrolling::CardWait;
use super::person_link::{Issuers, PersonLink};
use super::store::Done;
use super::tag_form::TagForm;
use crate::records::RecordError;
use crate::site_file::Change;
use crate::studio::command::{Command, Request};
use crate::studio::widgets::Sign;
use crate::tags::{Outcome, TagError};

type TagEdit = Box<dyn FnOnce(&Path) -> Result<Outcome, TagError> + Send>;
pub type RecordEdit = Box<dyn FnOnce() -> Result<crate::records::Outcome, RecordError> + Send>;

/// What a panel or a dialog of this screen asks for.
pub enum Wish {
    Change(Vec<Change>),
    Tags(TagEdit),
    Records(RecordEdit),
    ReadAgain,
    /// The stick on this port becomes the coordinator.
    Adopt(PathBuf),
    Form(PathBuf, Forming),
    /// The device is told to leave the network.
    Unpair(Ieee),
    /// At the reader in this role.
    AwaitCard(String),
    Describe(TagId),
    /// Each with a person's name.
    ShowLink(String, Issuers),
    RemovePerson(String),
    Ask(Dialog),
    Command(Command),
}

impl Wish {
    pub fn tags(edit: impl FnOnce(&Path) -> Result<Outcome, TagError> + Send + 'static) -> Self {
        Self::Tags(Box::new(edit))
    }
}

impl Hardware {
    fn change(&mut self, changes: Vec<Change>) {
        let Some(loaded) = self.store.loaded().cloned() else { return };
        let name = loaded.shares.get(self.focus).and_then(|(share, _)| share.node_name()).unwrap_or_default();
        self.store.change(changes.into_iter().map(|change| change.on_node(&loaded.site.nodes, name)));
    }

    pub(super) fn grant(&mut self, ctx: &Context, wish: Wish) -> Option<Request> {
        ctx.request_repaint();
        match wish {
            Wish::Change(changes) => self.change(changes),
            Wish::Tags(edit) => self.store.change_tags(edit),
            Wish::Records(edit) => self.store.change_records(edit),
            Wish::ReadAgain => self.store.read_again(),
            Wish::Adopt(port) => {
                self.network.connect(port.clone(), None);
                self.change(vec![Change::Coordinator(Some(port))]);
            }
            Wish::Form(port, forming) => self.network.connect(port, Some(forming)),
            Wish::Unpair(device) => self.network.remove(device),
            Wish::AwaitCard(role) => {
                let has_it = |(share, _): &(Arc<Program>, _)| share.roles.iter().any(|it| it.name == role);
                let (node, site) =
                    self.node_at(self.store.loaded()?.shares.iter().position(has_it).unwrap_or(0))?;
                let wait = CardWait::start(ctx, role, site.clone(), node);
                self.dialog = Some((Dialog::Card(wait), Progress::default()));
            }
            Wish::Describe(id) => {
                let known = self.store.loaded()?.tags.iter().find(|it| it.tag.id == id);
                let form = known.map_or_else(|| TagForm::new(Some(&id), &self.wanted_groups()), TagForm::of);
                self.dialog = Some((Dialog::Tag(form), Progress::default()));
            }
            Wish::ShowLink(name, nodes) => {
                self.dialog = Some((Dialog::Link(PersonLink::ask(ctx, name, nodes)), Progress::default()))
            }
            Wish::RemovePerson(name) => {
                let node = self.deployed.clone();
                self.store.edit(move |path, seen| {
                    Ok(Done::Site(Some((Sign::Good, crate::people::remove(path, seen, &name, &node)?))))
                })
            }
            Wish::Ask(dialog) => self.dialog = Some((dialog, Progress::default())),
            Wish::Command(command) => return Some(command.into()),
        }
        None
    }
}
