//! The panel in which the selected element is edited.

use egui::Ui;
use netwright_model::design::{Belief, Element};
use netwright_model::id::{AgentId, with_ids};

use super::edits::{self, Addition};
use super::outline::all;
use super::typing::Site;
use super::{Diagram, Editor, details, forms};
use crate::studio::code::Code;
use crate::studio::command::Command;
use crate::studio::overlay::Overlay;
use crate::studio::widgets::{self, Sign, hint, section};

impl Editor {
    /// With nothing selected, it shows the element whose diagram or form is in view.
    pub fn inspector(&mut self, ui: &mut Ui, overlay: &Overlay) {
        if self.selection.len() > 1 {
            return self.several(ui);
        }
        let whole = match self.diagram {
            Diagram::Form(element) => element,
            diagram => diagram.agent().map_or(Element::Design, Element::Agent),
        };
        let element = self.selected().filter(|&it| edits::exists(&self.design, it)).unwrap_or(whole);
        let deleting = self.heading(ui, element);
        let is_arrow = matches!(element, Element::Arrow(..));
        if !matches!(element, Element::Link(_) | Element::Evaluation) {
            let title = if is_arrow { "Label" } else { "Name" };
            section(ui, title);
            widgets::name(&self.typing_field(ui, element, Site::Inspector, overlay), title);
        }
        // Above the fields, problems would move them as they are typed.
        let problems = overlay.problems_of(element);
        if is_arrow {
            self.problems(ui, element, overlay);
        }
        ui.push_id(element, |ui| {
            let code = Code { design: self.history.present(), element, problems };
            let had_form = edits::has_form(&self.design, element);
            details::fields(ui, &mut self.design, element, code);
            if !had_form && edits::has_form(&self.design, element) {
                self.show(element);
            }
            if !is_arrow {
                self.problems(ui, element, overlay);
            }
            self.parts(ui, element, overlay);
            self.note(ui, element);
        });
        if deleting {
            self.delete(&[element]);
        }
    }

    /// Each with the buttons that would mend it.
    fn problems(&mut self, ui: &mut Ui, element: Element, overlay: &Overlay) {
        for &problem in overlay.problems_of(element) {
            Sign::Bad.line(ui, &problem.sentence());
            for repair in overlay.repairs.iter().filter(|repair| repair.problem == *problem) {
                if widgets::wide_button(ui, &repair.title) {
                    self.amend(|design| repair.apply(design));
                }
            }
        }
    }

    fn several(&mut self, ui: &mut Ui) {
        ui.heading(format!("{} selected", self.selection.len()));
        let commands = [
            Command::AlignRow,
            Command::AlignColumn,
            Command::Distribute,
            Command::Duplicate,
            Command::Delete,
        ];
        for command in commands {
            if ui.add_enabled(self.can(command), egui::Button::new(command.label())).clicked() {
                self.perform(ui.ctx(), command);
            }
        }
    }

    /// True if Delete was pressed.
    fn heading(&mut self, ui: &mut Ui, element: Element) -> bool {
        let row = ui.horizontal(|ui| {
            ui.heading(kind(element));
            widgets::from_right(ui, |ui| {
                let deleting = element != Element::Design && ui.button("Delete").clicked();
                if let Some(owner) = element.agent().map(Element::Agent).filter(|&owner| owner != element) {
                    let name = self.design.name_of(owner).unwrap_or_default();
                    if ui.add(egui::Button::new(format!("‹ {name}")).truncate()).clicked() {
                        self.select([owner]);
                    }
                }
                deleting
            })
        });
        row.inner
    }

    fn note(&mut self, ui: &mut Ui, element: Element) {
        let mut note = self.design.notes.remove(&element).unwrap_or_default();
        widgets::prose(ui, "Note", &mut note);
        self.design.notes.extend((!note.is_empty()).then_some((element, note)));
    }

    /// The lists of what belongs to an element.
    fn parts(&mut self, ui: &mut Ui, element: Element, overlay: &Overlay) -> Option<()> {
        if let Element::Constant(_) = element {
            section(ui, "Constants; each may use those before it");
            let constants = all(self.design.constants.len(), Element::Constant);
            self.ordered(ui, "Put constant", &constants, overlay);
        }
        if let Element::Policy(_) = element {
            section(ui, "Policies");
            self.ordered(ui, "Put policy", &all(self.design.policies.len(), Element::Policy), overlay);
        }
        let id = element.agent()?;
        let agent = self.design.agent(id)?;
        let behaviours = all(agent.behaviours.len(), |it| Element::Behaviour(id, it));
        match element {
            Element::Behaviour(..) => self.behaviours(ui, id, &behaviours, overlay),
            Element::Belief(_, belief) => {
                let Belief { name, reasoner, .. } = agent.beliefs.get(belief.index())?;
                let is_hidden = reasoner.is_some() && self.diagram != Diagram::Form(element);
                let opens = is_hidden && ui.button("Open its editor").clicked();
                forms::usage(ui, name, reasoner.as_ref()?);
                if opens {
                    self.enter(element);
                }
            }
            Element::Agent(_) => {
                let machines = all(agent.machines.len(), |it| Element::Machine(id, it));
                let goals = all(agent.goals.len(), |it| Element::Goal(id, it));
                let lists = [
                    ("Devices", Addition::Device(id), all(agent.devices.len(), |it| Element::Device(id, it))),
                    ("Beliefs", Addition::Belief(id), all(agent.beliefs.len(), |it| Element::Belief(id, it))),
                ];
                for (title, addition, elements) in lists {
                    self.list(ui, title, addition, &elements, overlay);
                }
                self.behaviours(ui, id, &behaviours, overlay);
                self.adder(ui, "Goals", Addition::Goal(id));
                self.ordered(ui, "Try goal", &goals, overlay);
                self.adder(ui, "Further machines", Addition::Machine(id));
                self.ordered(ui, "Try machine", &machines, overlay);
                if self.diagram == Diagram::System && ui.button("Open its states").clicked() {
                    self.enter(element);
                }
            }
            Element::Goal(_, goal) => {
                let name = &agent.goals.get(goal.index())?.name;
                let plans = with_ids(&agent.plans).filter(|(_, plan)| plan.goal == *name);
                let plans: Vec<_> = plans.map(|(plan, _)| Element::Plan(id, plan)).collect();
                self.adder(ui, "Plans, in the order tried", Addition::Plan(id, goal));
                self.ordered(ui, "Try plan", &plans, overlay);
            }
            Element::Plan(..)
                if self.diagram != Diagram::States(id) && ui.button("Open its states").clicked() =>
            {
                self.enter(element);
            }
            Element::Arrow(_, arrow) => {
                let from = agent.transitions.get(arrow.index())?.from.clone();
                self.transitions_from(ui, id, &from, overlay);
            }
            Element::State(..) => {
                let name = self.design.name_of(element)?.to_owned();
                self.transitions_from(ui, id, &name, overlay);
                if ui.button("Add internal transition").clicked() {
                    self.finish_typing();
                    let from = self.design.name_of(element)?.to_owned();
                    let arrow = edits::add_arrow(&mut self.design, id, from, None)?;
                    self.select([arrow]);
                    self.begin_typing(arrow, Site::Inspector);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn behaviours(&mut self, ui: &mut Ui, agent: AgentId, all: &[Element], overlay: &Overlay) {
        let title = if all.len() > 1 { "Behaviours; the first is the default" } else { "Behaviours" };
        self.adder(ui, title, Addition::Behaviour(agent));
        self.ordered(ui, "Put behaviour", all, overlay);
    }

    fn transitions_from(&mut self, ui: &mut Ui, agent: AgentId, state: &str, overlay: &Overlay) {
        section(ui, &format!("Transitions from {state}"));
        let arrows = self.design.agent(agent).into_iter().flat_map(|agent| with_ids(&agent.transitions));
        let arrows: Vec<_> =
            arrows.filter(|(_, it)| it.from == state).map(|(id, _)| Element::Arrow(agent, id)).collect();
        self.ordered(ui, "Try transition", &arrows, overlay);
        match arrows.len() {
            0 => drop(hint(ui, "Drag from the state's rim to draw one.")),
            1 => {}
            _ => drop(hint(ui, "For one trigger, the first whose guard holds is taken.")),
        }
    }

    /// Elements whose order decides between them, with buttons that change it.
    fn ordered(&mut self, ui: &mut Ui, action: &str, elements: &[Element], overlay: &Overlay) {
        let mut swap = None;
        for (rank, &element) in elements.iter().enumerate() {
            let text =
                self.design.name_of(element).or(edits::label_of(&self.design, element)).unwrap_or_default();
            let (number, text) = (rank + 1, format!("{}. {text}", rank + 1));
            ui.horizontal(|ui| {
                widgets::from_right(ui, |ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    for (symbol, way, other) in
                        [("↓", "later", rank + 1), ("↑", "earlier", rank.wrapping_sub(1))]
                    {
                        if widgets::icon_button(
                            ui,
                            symbol,
                            &format!("{action} {number} {way}"),
                            other < elements.len(),
                        ) {
                            swap = Some((element, elements[other]));
                        }
                    }
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        self.entry(ui, element, &text, overlay)
                    });
                });
            });
        }
        if let Some((first, second)) = swap {
            self.finish_typing();
            self.pin_picture();
            self.design.swap(first, second);
            for selected in self.selection.iter_mut().filter(|it| [first, second].contains(it)) {
                *selected = if *selected == first { second } else { first };
            }
        }
    }
}

fn kind(element: Element) -> &'static str {
    match element {
        Element::Design => "Design",
        Element::Message(_) => "Message",
        Element::List(_) => "List",
        Element::Table(_) => "Table",
        Element::Constant(_) => "Constant",
        Element::Schedule(_) => "Schedule",
        Element::Input(_) => "Input",
        Element::Person(_) => "Person",
        Element::Goal(..) => "Goal",
        Element::Plan(..) => "Plan",
        Element::Machine(..) => "Machine",
        Element::Resource(_) => "Resource",
        Element::Agent(_) => "Agent",
        Element::Device(..) => "Device",
        Element::Belief(..) => "Belief",
        Element::State(..) => "State",
        Element::Arrow(..) => "Transition",
        Element::Link(_) => "Link",
        Element::Property(_) => "Property",
        Element::Behaviour(..) => "Behaviour",
        Element::Policy(_) => "Policy",
        Element::Evaluation => "Evaluation",
    }
}
