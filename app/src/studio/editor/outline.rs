//! The list of a design's parts, and the way back from an agent.

use egui::{Atom, Atoms, Ui};
use netwright_model::design::Element;

use super::edits::Addition;
use super::{Diagram, Editor, Overlay};
use crate::diagram::{Ink, Mark};
use crate::studio::widgets::{self, Sign};

impl Editor {
    /// True if a diagram was asked for.
    pub fn outline(&mut self, ui: &mut Ui, overlay: &Overlay) -> bool {
        widgets::compact(ui);
        self.entry(ui, Element::Design, "System", overlay);
        let design = &self.design;
        let sections = [
            ("Agents", "Add agent", Addition::Agent, all(design.agents.len(), Element::Agent)),
            ("Messages", "Add message", Addition::Message, all(design.messages.len(), Element::Message)),
            (
                "Properties",
                "Add property",
                Addition::Property,
                all(design.properties.len(), Element::Property),
            ),
            ("Lists", "Add list", Addition::List, all(design.lists.len(), Element::List)),
            ("Resources", "Add resource", Addition::Resource, all(design.resources.len(), Element::Resource)),
        ];
        for (title, action, addition, elements) in sections {
            self.list(ui, (title, action), addition, &elements, overlay);
        }
        matches!(self.to_reveal, Some(Element::Design | Element::Agent(_)))
    }

    /// A titled list of named elements, with a button that adds one.
    pub(super) fn list(
        &mut self,
        ui: &mut Ui,
        (title, action): (&str, &str),
        addition: Addition,
        elements: &[Element],
        overlay: &Overlay,
    ) {
        if widgets::growing_section(ui, title, action) {
            self.add(addition);
            if matches!(addition, Addition::Agent | Addition::Resource) {
                self.diagram = Diagram::System;
                self.camera().fitting = true;
            }
        }
        for &element in elements {
            let name = self.design.name_of(element).unwrap_or_default().to_owned();
            self.entry(ui, element, &name, overlay);
        }
    }

    pub(super) fn entry(&mut self, ui: &mut Ui, element: Element, text: &str, overlay: &Overlay) {
        let is_current = match (element, self.diagram) {
            (Element::Design, diagram) => diagram == Diagram::System,
            (Element::Agent(agent), diagram) => diagram == Diagram::Machine(agent),
            _ => self.selection == Some(element),
        };
        let row = widgets::row(is_current, ui.available_width(), text).truncate();
        let caption =
            overlay.captions.get(&element).map(|caption| widgets::inked(ui, caption, Ink::Good).small());
        let fault = overlay.marks_of(element).any(|mark| mark == Mark::Error).then(|| Sign::Bad.glyph(ui));
        let notes: Vec<Atom> = caption.into_iter().chain(fault).map(Atom::from).collect();
        let row = row.right_text(Atoms::from(notes));
        let response = ui.add(row);
        widgets::name(&response, text);
        if response.clicked() {
            self.go_to(element);
        }
    }

    /// Says whose states are in view, in the corner of the canvas.
    pub(super) fn breadcrumb(&mut self, ui: &mut Ui, canvas: egui::Rect) {
        let Diagram::Machine(agent) = self.diagram else { return };
        let corner = egui::UiBuilder::new().max_rect(canvas.shrink(6.0));
        ui.new_child(corner).horizontal(|ui| {
            if widgets::icon_button(ui, "‹ System", "Back to the system", true) {
                self.go_to(Element::Design);
            }
            ui.heading(self.design.name_of(Element::Agent(agent)).unwrap_or_default());
        });
    }
}

pub(super) fn all<I: From<usize>>(count: usize, element: impl Fn(I) -> Element) -> Vec<Element> {
    (0..count).map(I::from).map(element).collect()
}
