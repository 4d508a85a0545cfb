//! The top of the window: menus, the screens, how the design stands, and Deploy.

use egui::{Button, MenuBar, Panel, RichText, Ui};
use egui_phosphor::regular as icon;

use super::command::{Command, Menu, Request};
use super::dock::Screen;
use super::widgets::{self, Sign};
use super::{Studio, theme};

/// In a narrower window the screens' names would run into how the design stands.
const WIDTH_FOR_NAMES: f32 = 1240.0;

impl Studio {
    pub(super) fn menu_bar(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        Panel::top("menu bar").exact_size(38.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                ui.allocate_ui(egui::vec2(256.0, 22.0), |ui| {
                    MenuBar::new().ui(ui, |ui| {
                        ui.spacing_mut().button_padding.x = 8.0;
                        for (menu, title) in Menu::ALL {
                            let commands =
                                Command::ALL.iter().copied().filter(|command| command.menu() == menu);
                            ui.menu_button(title, |ui| {
                                requests.extend(menu_items(ui, commands, |it| self.can(it)))
                            });
                        }
                    });
                });
                if self.is_at_start {
                    if self.document.has_unsaved_work() || self.document.path.is_some() {
                        let back = ui.button(format!("‹ Back to {}", self.document.title()));
                        requests.extend(back.clicked().then_some(Command::ShowDesign.into()));
                    }
                    // The node outlives the window that deployed to it.
                    if let Some((sign, words)) = self.live.condition() {
                        widgets::from_right(ui, |ui| {
                            requests.extend(widgets::command_button(
                                ui,
                                Command::Stop,
                                self.can(Command::Stop),
                            ));
                            ui.add(egui::Label::new(words).truncate());
                            ui.label(sign.glyph(ui));
                        });
                    }
                    return;
                }
                for (screen, icon, command) in [
                    (Screen::Design, icon::PENCIL_SIMPLE, Command::ShowDesign),
                    (Screen::Play, icon::PLAY, Command::ShowPlayer),
                    (Screen::Hardware, icon::PLUGS, Command::ShowHardware),
                    (Screen::Evaluate, icon::CHART_LINE, Command::ShowEvaluation),
                ] {
                    if !self.can(command) {
                        continue;
                    }
                    let mut atoms = egui::Atoms::new(widgets::icon(icon));
                    if ui.ctx().content_rect().width() >= WIDTH_FOR_NAMES {
                        atoms.push_right(command.label());
                    }
                    let tab = ui.add(Button::new(atoms).selected(self.screen == screen));
                    widgets::name(&tab, &format!("{} screen", command.label()));
                    requests.extend(tab.clicked().then_some(command.into()));
                }
                widgets::from_right(ui, |ui| {
                    self.run_buttons(ui, requests);
                    self.standing(ui);
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        ui.add_space(16.0);
                        ui.add(
                            egui::Label::new(RichText::new(self.document.title()).font(theme::strong(13.0)))
                                .truncate(),
                        );
                    });
                });
            });
        });
    }

    fn run_buttons(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        if self.design().is_some() {
            let deploy = ui.add_enabled(self.can(Command::DeployOnSite), widgets::primary(ui, "Deploy"));
            requests.extend(deploy.clicked().then_some(Command::DeployOnSite.into()));
            if self.live.has_run() {
                requests.extend(widgets::command_button(ui, Command::Stop, self.can(Command::Stop)));
            }
        }
    }

    /// Deployed, verified and saved, from the right.
    fn standing(&self, ui: &mut Ui) {
        let is_saved =
            self.document.path.is_some() && self.disk_news.is_none() && !self.document.has_unsaved_work();
        let saved = if is_saved { (Sign::Good, "Saved") } else { (Sign::Pending, "Not saved") };
        let (verified, words) = self.checks.summary();
        let deployed = self.design().map(|_| self.live.summary(self.checks.digests()));
        for (sign, words) in deployed.into_iter().chain([(verified, words.as_str()), saved]) {
            ui.add_space(10.0);
            ui.label(words);
            ui.label(sign.glyph(ui));
        }
    }
}

/// What was chosen from a menu of these commands.
pub(super) fn menu_items(
    ui: &mut Ui,
    commands: impl IntoIterator<Item = Command>,
    can: impl Fn(Command) -> bool,
) -> Option<Request> {
    ui.spacing_mut().button_padding.x = 8.0;
    ui.spacing_mut().item_spacing.y = 2.0;
    let mut chosen = None;
    for command in commands {
        let keys = command.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        let button = Button::new(command.label()).shortcut_text(keys).wrap_mode(egui::TextWrapMode::Extend);
        let response = ui.add_enabled(can(command), button);
        widgets::name(&response, command.label());
        chosen = chosen.or(response.clicked().then_some(command.into()));
    }
    chosen
}
