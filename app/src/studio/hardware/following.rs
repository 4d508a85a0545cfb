//! Keeps the hardware screen on the open design's site file, and says where its edits go.

use egui::{Context, Panel, Ui};
use netwright_model::site::Site;

use super::bridge::Bridge;
use super::nodes;
use crate::analysis::Subject;
use crate::studio::Studio;
use crate::studio::command::{Command, Request};
use crate::studio::dock::Screen;
use crate::studio::widgets::{self, Sign, hint, page};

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
            let notice = hardware.conclude(saved, is_last);
            // A revocation that reached no node must be read before anything takes its place.
            self.notice = notice.or(self.notice.take().filter(|(sign, _)| *sign == Sign::Doubtful));
        }
    }

    /// Says where edits go. False if they can go nowhere.
    pub(in crate::studio) fn site_bar(&self, ui: &mut Ui, requests: &mut Vec<Request>) -> bool {
        let store = &self.hardware.store;
        if let (Some(path), Some(_)) = (store.path(), store.loaded()) {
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
