//! Keeps the hardware screen on the open design's site file, and says where its edits go.

use egui::{Context, Panel, Ui};
use netwright_model::site::Site;

use super::bridge::Bridge;
use super::nodes;
use super::store::Done;
use crate::analysis::{Subject, listed};
use crate::studio::Studio;
use crate::studio::command::{Command, Request};
use crate::studio::dock::Screen;
use crate::studio::notices::Concern;
use crate::studio::renaming::SITE_IS_BEHIND;
use crate::studio::widgets::{self, Sign, hint, page};
use crate::tags::Outcome;

impl Studio {
    /// Keeps the site in step with its file and with the design, and sends edits on their way.
    pub(in crate::studio) fn follow_site(&mut self, ctx: &Context, files_changed: bool) {
        let hardware = &mut self.hardware;
        let path = self.document.path.as_deref().filter(|_| self.document.editor().is_some());
        let path = path.map(Site::path_beside);
        if path.as_deref() != hardware.store.path() {
            hardware.network.disconnect();
            hardware.dialog = None;
        }
        let program = match self.checks.subject() {
            Some(Subject::Design { program, .. }) => Some(program),
            _ => None,
        };
        hardware.store.aim_at(path, program);
        if files_changed {
            hardware.store.read_again();
        }
        if self.screen == Screen::Hardware {
            hardware.instances =
                self.document.editor().map(|it| nodes::instances(&it.design)).unwrap_or_default();
        }
        if hardware
            .store
            .loaded()
            .is_some_and(|it| (1..=hardware.focus).contains(&it.shares.len()) || it.site.nodes.is_empty())
        {
            hardware.focus = 0;
        }
        if let Some((node, _)) =
            hardware.node_at(hardware.focus).filter(|(it, _)| it.title() != hardware.node.title())
        {
            hardware.node = node;
            hardware.ports.forget();
            hardware.network.forget();
            hardware.bridge = Bridge::default();
        }
        hardware.ports.follow();
        hardware.bridge.follow();
        hardware.network.follow(ctx, &hardware.node);
        let is_last = !hardware.store.has_edits();
        if let Some(saved) = hardware.store.advance(ctx) {
            match hardware.conclude(saved, is_last) {
                // The next edit's outcome would take its place before it is read.
                Done::Site(Some((Sign::Bad, words))) if !is_last => {
                    self.warnings.raise(Concern::Edit(words.clone()), words)
                }
                Done::Site(notice) => {
                    self.notice = notice.or(self.notice.take().filter(|(sign, _)| *sign == Sign::Doubtful))
                }
                Done::Tags(outcome) => self.tell_of_tags(&outcome),
            }
        }
    }

    fn tell_of_tags(&mut self, outcome: &Outcome) {
        let ids = &outcome.revoked | &outcome.reinstated;
        self.notice = outcome.untold.is_empty().then(|| (Sign::Good, outcome.to_string()));
        if outcome.untold.is_empty() {
            return self.warnings.put_right(&Concern::Tags(ids));
        }
        let named = listed(ids.iter().map(ToString::to_string).collect());
        let advice = match outcome.reinstated.is_empty() {
            true => format!("To tell the nodes again, open and save {named} under Tags."),
            false => format!("To tell the nodes again, revoke and reinstate {named} under Tags."),
        };
        self.warnings.raise(Concern::Tags(ids), format!("{outcome}\n{advice}"));
    }

    /// Says where edits go. False if they can go nowhere.
    pub(in crate::studio) fn site_bar(&self, ui: &mut Ui, requests: &mut Vec<Request>) -> bool {
        let store = &self.hardware.store;
        // What was added under a new name would be in the way of what has the old one.
        let is_behind = store.loaded().is_some_and(|it| self.document.is_ahead_of(&it.site));
        if let (Some(path), Some(_), false) = (store.path(), store.loaded(), is_behind) {
            Panel::bottom("site").exact_size(26.0).show(ui, |ui| {
                let words = format!("Each change is saved at once, in {}", path.display());
                ui.horizontal_centered(|ui| {
                    ui.add(egui::Label::new(egui::RichText::new(words).weak()).truncate())
                });
            });
            return true;
        }
        egui::CentralPanel::default().show(ui, |ui| {
            page(ui, |ui| match (store.path(), store.reading()) {
                (None, _) => {
                    ui.label(
                        "Save the design first. Its devices and tags are kept in a site file beside it.",
                    );
                    requests.extend(widgets::command_button(ui, Command::Save, true));
                }
                _ if is_behind => {
                    ui.label(SITE_IS_BEHIND);
                    requests.extend(widgets::command_button(ui, Command::Save, true));
                }
                (_, Some(Err(error))) => {
                    Sign::Bad.line(ui, error);
                    hint(
                        ui,
                        "The site file is left as it is. This screen returns once the file can be read.",
                    );
                }
                _ => drop(hint(ui, "Reading the site file…")),
            });
        });
        false
    }
}
