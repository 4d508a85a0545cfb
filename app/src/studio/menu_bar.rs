//! The top of the window: menus, how the design stands, and Deploy.

use egui::{Button, MenuBar, Panel, RichText, Ui};

use super::Studio;
use super::command::{Command, Menu};
use super::theme;
use super::widgets::{self, Sign};

impl Studio {
    pub(super) fn menu_bar(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        Panel::top("menu bar").exact_size(38.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                ui.allocate_ui(egui::vec2(250.0, 22.0), |ui| {
                    MenuBar::new().ui(ui, |ui| {
                        ui.spacing_mut().button_padding.x = 8.0;
                        for (menu, title) in Menu::ALL {
                            ui.menu_button(title, |ui| {
                                commands.extend(menu_items(ui, menu, |it| self.can(it)))
                            });
                        }
                    });
                });
                widgets::from_right(ui, |ui| {
                    self.run_buttons(ui, commands);
                    self.standing(ui);
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        ui.add_space(36.0);
                        ui.add(
                            egui::Label::new(RichText::new(self.document.title()).font(theme::strong(13.0)))
                                .truncate(),
                        );
                    });
                });
            });
        });
    }

    fn run_buttons(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if self.document.editor().is_some() {
            let deploy = ui.add_enabled(self.can(Command::DeployEmulated), widgets::primary(ui, "Deploy"));
            egui::Popup::menu(&deploy).show(|ui| {
                commands.extend(
                    [Command::DeployEmulated, Command::DeployOnSite]
                        .into_iter()
                        .filter(|&it| item(ui, it, true)),
                );
            });
        }
        if self.document.editor().is_some()
            && self.live.has_run()
            && ui.add_enabled(self.can(Command::Stop), Button::new(Command::Stop.label())).clicked()
        {
            commands.push(Command::Stop);
        }
    }

    /// Deployed, verified and saved, from the right.
    fn standing(&self, ui: &mut Ui) {
        let saved = match (&self.document.path, self.document.editor()) {
            (_, None) => (Sign::Pending, "Read-only"),
            (Some(_), _) if !self.document.has_unsaved_work() => (Sign::Good, "Saved"),
            _ => (Sign::Pending, "Not saved"),
        };
        let (verified, words) = self.checks.summary();
        let deployed = self.document.editor().map(|_| self.live.summary(self.checks.digest()));
        for (sign, words) in deployed.into_iter().chain([(verified, words.as_str()), saved]) {
            ui.add_space(10.0);
            ui.label(words);
            ui.label(sign.glyph(ui));
        }
    }
}

/// The command that was chosen from a menu.
pub(super) fn menu_items(ui: &mut Ui, menu: Menu, can: impl Fn(Command) -> bool) -> Option<Command> {
    let commands = Command::ALL.iter().copied().filter(|command| command.menu() == menu);
    commands.fold(None, |chosen, command| item(ui, command, can(command)).then_some(command).or(chosen))
}

fn item(ui: &mut Ui, command: Command, enabled: bool) -> bool {
    ui.spacing_mut().button_padding.x = 8.0;
    let keys = command.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
    let response = ui.add_enabled(
        enabled,
        Button::new(command.label()).shortcut_text(keys).wrap_mode(egui::TextWrapMode::Extend),
    );
    widgets::name(&response, command.label());
    response.clicked()
}
