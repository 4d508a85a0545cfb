//! The list of a design's parts, and the path to the diagram in view.

use egui::Ui;
use netwright_model::design::Element;

use super::edits::Addition;
use super::{Diagram, Editor, Overlay};
use crate::diagram::Mark;
use crate::studio::widgets::{self, Sign};

impl Editor {
    /// True if a diagram was asked for.
    pub fn outline(&mut self, ui: &mut Ui, overlay: &Overlay) -> bool {
        ui.spacing_mut().item_spacing.y = 0.0;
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
        let mut row = widgets::row(is_current, ui.available_width(), text).truncate();
        if overlay.marks_of(element).any(|mark| mark == Mark::Error) {
            row = row.right_text(Sign::Bad.glyph(ui));
        } else if let Some(caption) = overlay.captions.get(&element) {
            row = row.right_text(widgets::inked(ui, caption, crate::diagram::Ink::Good).small());
        }
        let response = ui.add(row);
        widgets::name(&response, text);
        if response.clicked() {
            self.go_to(element);
        }
    }

    /// The name of the diagram in view.
    pub fn diagram_title(&self) -> String {
        match self.diagram {
            Diagram::System => "The system".to_owned(),
            Diagram::Machine(agent) => {
                format!("States of {}", self.design.name_of(Element::Agent(agent)).unwrap_or_default())
            }
        }
    }
}

pub(super) fn all<I: From<usize>>(count: usize, element: impl Fn(I) -> Element) -> Vec<Element> {
    (0..count).map(I::from).map(element).collect()
}
