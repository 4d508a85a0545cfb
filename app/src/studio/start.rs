//! The page that the studio opens on: new work, recent files and the samples.

use std::path::Path;

use egui::{Button, CentralPanel, RichText, ScrollArea, Ui, vec2};
use egui_phosphor::regular as icon;

use super::Studio;
use super::command::{Command, Request};
use super::document::Document;
use super::editor::Diagram;
use super::files::Next;
use super::theme;
use super::widgets::{self, Sign, hint, inked, section};
use crate::diagram::Ink;
use crate::samples;

/// Each with its title, its file, and what it shows.
const SAMPLES: &[(&str, &str, &str)] = &[
    ("Door", "door.ron", "A staff card, a lock and a contact. Start here."),
    ("The lost question", "faulty/never-stuck.ron", "A design with a fault, to find and mend."),
    ("Gatekeeper", "gatekeeper.ron", "Goals and plans, a schedule and a porter."),
    ("Airlock", "airlock.ron", "The request protocol."),
    ("Turnstiles", "turnstiles.ron", "The query protocol, with late answers."),
    ("Night watch", "night-watch.ron", "The subscribe protocol, and nested states."),
    ("Lockers", "lockers.ron", "The contract net."),
    ("Smart house", "smart-house.ron", "A Bayesian network, a planner, and policies to evaluate."),
    ("Reservoir", "reservoir.ron", "The improved contract net, against the classical one."),
    ("Neighbourhood", "neighbourhood.ron", "Knowledge graphs, SPARQL and a directory."),
    ("Watched building", "situations.ron", "Events, and the situations that they make."),
    ("The smart house's net", "nets/smart-house-1.pnml", "A plain Petri net."),
    ("Care home", "care-home.ron", "Records, case-based reasoning and shift plans."),
];

const WIDTH: f32 = 880.0;

impl Studio {
    pub(super) fn start_page(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        CentralPanel::default().show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let all = ui.max_rect();
                let page = all.shrink2(vec2(((all.width() - WIDTH) / 2.0).max(12.0), 0.0));
                ui.scope_builder(egui::UiBuilder::new().max_rect(page), |ui| {
                    ui.add_space(18.0);
                    ui.label(RichText::new("Netwright").font(theme::strong(28.0)));
                    ui.weak("Draw agents as state machines. Every edit is verified, and what was verified is what runs.");
                    ui.add_space(18.0);
                    ui.horizontal(|ui| self.beginnings(ui, requests));
                    ui.add_space(14.0);
                    ui.spacing_mut().item_spacing.x = 32.0;
                    ui.columns(2, |columns| {
                        self.samples(&mut columns[0]);
                        self.recent(&mut columns[1]);
                        self.protocols(&mut columns[1]);
                    });
                });
            });
        });
    }

    fn beginnings(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let offers = [
            (icon::FILE_PLUS, Command::New),
            (icon::ARROWS_LEFT_RIGHT, Command::NewProtocol),
            (icon::GRAPH, Command::NewNet),
            (icon::FOLDER_OPEN, Command::Open),
        ];
        for (icon, command) in offers {
            let button =
                Button::new((widgets::icon(icon), command.label())).selected(command == Command::New);
            let button = ui.add(button.min_size(vec2(136.0, 34.0)));
            widgets::name(&button, command.label());
            requests.extend(button.clicked().then_some(command.into()));
        }
        hint(ui, "   or drop a file on this window");
    }

    fn samples(&mut self, ui: &mut Ui) {
        section(ui, "Samples");
        for (title, file, about) in SAMPLES {
            if offer(ui, icon::SHAPES, title, about) {
                let folder = self.folders.own.join("samples");
                match samples::copy_one(Path::new(file), &folder) {
                    Ok(_) => self.switch_to(ui.ctx(), Next::File(folder.join(file))),
                    Err(error) => self.notice = Some((Sign::Bad, error.to_string())),
                }
            }
        }
    }

    fn recent(&mut self, ui: &mut Ui) {
        section(ui, "Recent files");
        if self.settings.recent.is_empty() {
            hint(ui, "Files that you open or save are listed here.");
        }
        for path in self.settings.recent.clone() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if offer(ui, icon::FILE, &name, &path.parent().unwrap_or(&path).to_string_lossy()) {
                self.switch_to(ui.ctx(), Next::File(path.clone()));
            }
        }
    }

    fn protocol(&self, name: &str) -> Result<Document, Box<dyn std::error::Error>> {
        let (design, typed) = self.folders.protocols.open(name)?;
        Ok(as_protocol(Document::of_design(design, typed).map_err(|cause| cause.in_file(Path::new(name)))?))
    }

    fn protocols(&mut self, ui: &mut Ui) {
        section(ui, "Protocol library");
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 6.0;
            for name in self.folders.protocols.names() {
                if ui.button(&name).clicked() {
                    match self.protocol(&name) {
                        Ok(document) => self.switch_to(ui.ctx(), Next::New(document)),
                        Err(error) => self.notice = Some((Sign::Bad, error.to_string())),
                    }
                }
            }
        });
    }
}

/// A design, opened with its agents side by side as roles.
pub fn as_protocol(mut document: Document) -> Document {
    document.editor_mut().into_iter().for_each(|editor| editor.open(Diagram::Roles));
    document
}

fn offer(ui: &mut Ui, icon: &str, title: &str, about: &str) -> bool {
    ui.spacing_mut().item_spacing.x = 6.0;
    let row = widgets::two_lines(
        ui,
        false,
        inked(ui, icon, Ink::Accent).font(theme::icon_font(18.0)),
        title,
        &[RichText::new(about).weak()],
    );
    widgets::name(&row, &format!("Open {title}"));
    row.clicked()
}
