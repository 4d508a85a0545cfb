//! The list of a design's parts.

use egui::{Atom, Atoms, Ui};
use egui_phosphor::regular as icon;
use netwright_model::design::{Design, Element};

use super::edits::Addition;
use super::{Diagram, Editor};
use crate::diagram::{Ink, Mark};
use crate::studio::overlay::Overlay;
use crate::studio::theme::colour;
use crate::studio::widgets::{self, Sign};

/// A longer type would leave a row no room for its name.
const LONGEST_SORT: usize = 20;

impl Editor {
    /// True if a diagram was asked for.
    pub fn outline(&mut self, ui: &mut Ui, overlay: &Overlay) -> bool {
        widgets::compact(ui);
        self.entry(ui, Element::Design, "System", overlay);
        let design = &self.design;
        let sections = [
            ("Agents", Addition::Agent, all(design.agents.len(), Element::Agent)),
            ("Messages", Addition::Message, all(design.messages.len(), Element::Message)),
            ("Properties", Addition::Property, all(design.properties.len(), Element::Property)),
            ("Lists of tags", Addition::List, all(design.lists.len(), Element::List)),
            ("Tables of records", Addition::Table, all(design.tables.len(), Element::Table)),
            ("Constants", Addition::Constant, all(design.constants.len(), Element::Constant)),
            ("Resources", Addition::Resource, all(design.resources.len(), Element::Resource)),
            ("Schedules", Addition::Schedule, all(design.schedules.len(), Element::Schedule)),
            ("Operator's inputs", Addition::Input, all(design.inputs.len(), Element::Input)),
            ("People", Addition::Person, all(design.people.len(), Element::Person)),
            ("Policies", Addition::Policy, all(design.policies.len(), Element::Policy)),
        ];
        for (title, addition, elements) in sections {
            self.list(ui, title, addition, &elements, overlay);
        }
        if self.design.evaluation.is_some() {
            widgets::section(ui, "Evaluation");
            self.entry(ui, Element::Evaluation, "Simulated days", overlay);
        } else {
            self.adder(ui, "Evaluation", Addition::Evaluation);
        }
        let is_diagram =
            |it| matches!(it, Element::Design | Element::Agent(_)) || self.diagram == Diagram::Form(it);
        self.to_reveal.is_some_and(is_diagram)
    }

    /// A titled list of named elements, with a button that adds one.
    pub(super) fn list(
        &mut self,
        ui: &mut Ui,
        title: &str,
        addition: Addition,
        elements: &[Element],
        overlay: &Overlay,
    ) {
        self.adder(ui, title, addition);
        for &element in elements {
            let name = self.design.name_of(element).unwrap_or_default().to_owned();
            self.entry(ui, element, &name, overlay);
        }
    }

    pub(super) fn adder(&mut self, ui: &mut Ui, title: &str, addition: Addition) {
        if widgets::growing_section(ui, title, &format!("Add {}", addition.noun().to_lowercase())) {
            self.add(addition);
            self.diagram = match addition {
                Addition::Agent if self.diagram == Diagram::Roles => Diagram::Roles,
                Addition::Agent | Addition::Resource => Diagram::System,
                Addition::Goal(agent) | Addition::Plan(agent, _) => Diagram::Goals(agent),
                Addition::Machine(agent) => Diagram::States(agent),
                Addition::Evaluation => return self.show(Element::Evaluation),
                _ => return,
            };
            self.camera().fitting = true;
        }
    }

    pub(super) fn entry(&mut self, ui: &mut Ui, element: Element, text: &str, overlay: &Overlay) {
        let is_current = match element {
            Element::Design => self.diagram.agent().is_none() && self.has_canvas(),
            Element::Evaluation | Element::Table(_) => self.diagram == Diagram::Form(element),
            Element::Agent(agent) => self.diagram.agent() == Some(agent),
            _ => self.selected() == Some(element),
        };
        let row = widgets::row(is_current, ui.available_width(), text).truncate();
        let caption =
            overlay.captions.get(&element).map(|caption| widgets::inked(ui, caption, Ink::Good).small());
        let caption =
            caption.or_else(|| Some(widgets::inked(ui, sort(&self.design, element)?, Ink::Faint).small()));
        let fault = overlay.marks_of(element).iter().rev().find_map(|mark| match mark {
            // A cross at the end of a row would look like a button that deletes it.
            Mark::Error => Some(widgets::icon(icon::WARNING_CIRCLE).color(colour(ui, Ink::Error))),
            Mark::Warning => Some(Sign::Doubtful.glyph(ui)),
            Mark::Selected | Mark::Lit => None,
        });
        let notes: Vec<Atom> = caption.into_iter().chain(fault).map(Atom::from).collect();
        let response = ui.add(row.right_text(Atoms::from(notes)));
        widgets::name(&response, text);
        if response.clicked() {
            self.go_to(element);
        }
    }
}

/// What kind of device or belief it is, in a word or two.
fn sort(design: &Design, element: Element) -> Option<String> {
    let agent = design.agent(element.agent()?)?;
    match element {
        Element::Device(_, id) => Some(agent.devices.get(id.index())?.kind.noun().to_owned()),
        Element::Belief(_, id) => {
            let belief = agent.beliefs.get(id.index())?;
            let kind = belief.reasoner.as_ref().map_or(belief.ty.as_str(), |it| it.noun());
            let kind = if kind.len() > LONGEST_SORT { "…" } else { kind };
            Some(if belief.shared { format!("shared {kind}") } else { kind.to_owned() })
        }
        _ => None,
    }
}

pub(super) fn all<I: From<usize>>(count: usize, element: impl Fn(I) -> Element) -> Vec<Element> {
    (0..count).map(I::from).map(element).collect()
}
