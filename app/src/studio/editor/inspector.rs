//! The panel in which the selected element is edited.

use egui::{DragValue, Id, TextEdit, Ui};
use netwright_model::design::{Arrow, Device, Element, Link, Performative, StateKind};
use netwright_model::device::DeviceKind;
use netwright_model::id::{AgentId, ArrowId, StateId, with_ids};
use netwright_model::problem::Problem;

use super::edits::{self, Addition};
use super::outline::all;
use super::typing::Site;
use super::{Diagram, Editor, Overlay};
use crate::studio::widgets::{self, Sign, choice, hint, section};

impl Editor {
    /// With nothing selected, it shows the design or the agent whose diagram is in view.
    pub fn inspector(&mut self, ui: &mut Ui, overlay: &Overlay) {
        let element =
            self.selection.filter(|&it| edits::exists(&self.design, it)).unwrap_or(match self.diagram {
                Diagram::System => Element::Design,
                Diagram::Machine(agent) => Element::Agent(agent),
            });
        let mut deleting = false;
        ui.horizontal(|ui| {
            ui.heading(kind(element));
            widgets::from_right(ui, |ui| {
                deleting = element != Element::Design && ui.button("Delete").clicked();
                if let Some(owner) = element.agent().map(Element::Agent).filter(|&owner| owner != element) {
                    let name = self.design.name_of(owner).unwrap_or_default();
                    if ui.add(egui::Button::new(format!("‹ {name}")).truncate()).clicked() {
                        self.select(Some(owner));
                    }
                }
            });
        });
        if !matches!(element, Element::Link(_)) {
            let title = if matches!(element, Element::Arrow(..)) { "Label" } else { "Name" };
            section(ui, title);
            widgets::name(&self.typing_field(ui, element, Site::Inspector, overlay), title);
        }
        // Below the fields, problems would be far from a label; above, they would move it as it is typed.
        let problems = overlay.problems_of(element);
        let list_problems =
            |ui: &mut Ui| problems.iter().for_each(|it| drop(Sign::Bad.line(ui, &it.sentence())));
        let is_arrow = matches!(element, Element::Arrow(..));
        if is_arrow {
            list_problems(ui);
        }
        ui.push_id(element, |ui| self.details(ui, element, &problems, overlay));
        if !is_arrow {
            ui.add_space(4.0);
            list_problems(ui);
        }
        if deleting {
            self.delete(element);
        }
    }

    fn details(
        &mut self,
        ui: &mut Ui,
        element: Element,
        problems: &[&Problem],
        overlay: &Overlay,
    ) -> Option<()> {
        let code = |ui: &mut Ui, title: &str, text: &mut String, example: &str, help: &str| {
            section(ui, title);
            widgets::name(
                &widgets::code_field(ui, Id::new((element, title)), text, example, problems),
                title,
            );
            hint(ui, help);
        };
        let design = &mut self.design;
        match element {
            Element::Design => about(ui, &mut design.about),
            Element::Constant(_)
            | Element::Schedule(_)
            | Element::Input(_)
            | Element::Person(_)
            | Element::Goal(..)
            | Element::Plan(..)
            | Element::Machine(..) => {}
            Element::List(_) => {
                drop(hint(ui, "The site file supplies its tags. A guard asks `card in list`."))
            }
            Element::Message(id) => {
                let message = design.messages.get_mut(id.index())?;
                let acts = Performative::ALL.iter().map(|&act| (act, act.word().to_owned()));
                choice(ui, "Performative", &mut message.performative, acts);
                code(ui, "Fields", &mut message.fields, "e.g. card: tag, urgent: bool", TYPES);
            }
            Element::Resource(id) => {
                amount(ui, "Capacity", &mut design.resources.get_mut(id.index())?.capacity)
            }
            Element::Property(id) => {
                let help = "`always P`, `never P` or `possible P`. P names states as Agent.State and beliefs as Agent.belief.";
                code(
                    ui,
                    "Claim",
                    &mut design.properties.get_mut(id.index())?.claim,
                    "e.g. never Door.Alarm",
                    help,
                );
            }
            Element::Belief(agent, id) => {
                let belief = edits::agent_mut(design, agent)?.beliefs.get_mut(id.index())?;
                code(ui, "Type", &mut belief.ty, "e.g. 0..3", TYPES);
                let help = "If empty: the type's first value, or no value for an open belief.";
                code(ui, "Initial value", &mut belief.initial, "", help);
            }
            Element::Device(agent, id) => {
                device(ui, edits::agent_mut(design, agent)?.devices.get_mut(id.index())?)
            }
            Element::Link(id) => {
                let agents: Vec<_> = design.agents.iter().map(|agent| agent.name.clone()).collect();
                link(ui, design.links.get_mut(id.index())?, &agents);
            }
            Element::Agent(id) => self.agent(ui, id, overlay)?,
            Element::State(agent, id) => self.state(ui, agent, id, overlay)?,
            Element::Arrow(agent, id) => {
                let states: Vec<_> =
                    design.agent(agent)?.states.iter().map(|state| state.name.clone()).collect();
                let arrow = edits::arrow_mut(design, agent, id)?;
                ends(ui, arrow, &states);
                let from = arrow.from.clone();
                self.transitions_from(ui, agent, &from, overlay)?;
            }
        }
        Some(())
    }

    fn agent(&mut self, ui: &mut Ui, id: AgentId, overlay: &Overlay) -> Option<()> {
        let agent = edits::agent_mut(&mut self.design, id)?;
        about(ui, &mut agent.about);
        choice(ui, "Initial state", &mut agent.initial, agent.states.iter().map(|state| named(&state.name)));
        let devices = all(agent.devices.len(), |device| Element::Device(id, device));
        let beliefs = all(agent.beliefs.len(), |belief| Element::Belief(id, belief));
        self.list(ui, ("Devices", "Add device"), Addition::Device(id), &devices, overlay);
        self.list(ui, ("Beliefs", "Add belief"), Addition::Belief(id), &beliefs, overlay);
        ui.add_space(6.0);
        if self.diagram == Diagram::System && ui.button("Open its states").clicked() {
            self.go_to(Element::Agent(id));
        }
        Some(())
    }

    fn state(&mut self, ui: &mut Ui, owner: AgentId, id: StateId, overlay: &Overlay) -> Option<()> {
        let agent = edits::agent_mut(&mut self.design, owner)?;
        let state = agent.states.get_mut(id.index())?;
        let kinds = [
            (StateKind::Ordinary, "Ordinary: must keep a way out"),
            (StateKind::Idle, "Idle: may rest here for ever"),
            (StateKind::Final, "Final: has finished"),
        ];
        choice(ui, "Kind", &mut state.kind, kinds.map(|(kind, words)| (kind, words.to_owned())));
        let name = state.name.clone();
        if ui.radio(agent.initial == name, "The agent starts here").clicked() {
            agent.initial.clone_from(&name);
        }
        self.transitions_from(ui, owner, &name, overlay)?;
        if ui.button("Add internal transition").clicked() {
            self.finish_typing();
            let from = self.design.name_of(Element::State(owner, id))?.to_owned();
            let arrow = edits::add_arrow(&mut self.design, owner, from, None)?;
            self.select(Some(arrow));
            self.begin_typing(arrow, Site::Inspector);
        }
        Some(())
    }

    /// The transitions out of a state, in the order that decides between them.
    fn transitions_from(
        &mut self,
        ui: &mut Ui,
        agent: AgentId,
        state: &str,
        overlay: &Overlay,
    ) -> Option<()> {
        section(ui, &format!("Transitions from {state}"));
        let arrows =
            with_ids::<ArrowId, _>(&self.design.agent(agent)?.transitions).filter(|(_, it)| it.from == state);
        let rows: Vec<_> = arrows.map(|(id, arrow)| (id, arrow.label.clone())).collect();
        let mut swap = None;
        for (rank, (id, label)) in rows.iter().enumerate() {
            ui.horizontal(|ui| {
                widgets::from_right(ui, |ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    let number = rank + 1;
                    for (symbol, way, other) in
                        [("↓", "later", rank + 1), ("↑", "earlier", rank.wrapping_sub(1))]
                    {
                        if widgets::icon_button(
                            ui,
                            symbol,
                            &format!("Try transition {number} {way}"),
                            other < rows.len(),
                        ) {
                            swap = Some((*id, rows[other].0));
                        }
                    }
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        self.entry(ui, Element::Arrow(agent, *id), &format!("{number}. {label}"), overlay);
                    });
                });
            });
        }
        hint(
            ui,
            if rows.is_empty() {
                "Drag from the state's rim to draw one."
            } else {
                "For one trigger, the first whose guard holds is taken."
            },
        );
        if let Some((first, second)) = swap {
            self.finish_typing();
            edits::agent_mut(&mut self.design, agent)?.transitions.swap(first.index(), second.index());
            let [first, second] = [first, second].map(|id| Some(Element::Arrow(agent, id)));
            if self.selection == first || self.selection == second {
                self.selection = if self.selection == first { second } else { first };
            }
        }
        Some(())
    }
}

const TYPES: &str =
    "Tracked, verified exactly: bool, 0..3, low|high.\nOpen, known only while running: number, text, tag.";

fn kind(element: Element) -> &'static str {
    match element {
        Element::Design => "Design",
        Element::Message(_) => "Message",
        Element::List(_) => "List",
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
    }
}

fn named(name: &impl ToString) -> (String, String) {
    (name.to_string(), name.to_string())
}

fn about(ui: &mut Ui, text: &mut String) {
    section(ui, "About");
    widgets::name(
        &ui.add(TextEdit::multiline(text).desired_rows(2).desired_width(f32::INFINITY).margin(5)),
        "About",
    );
}

fn amount(ui: &mut Ui, title: &str, value: &mut u32) {
    section(ui, title);
    widgets::name(
        &ui.add(DragValue::new(value).range(1..=u32::MAX).clamp_existing_to_range(false).speed(0.05)),
        title,
    );
}

fn device(ui: &mut Ui, device: &mut Device) {
    let before = device.kind;
    choice(ui, "Kind", &mut device.kind, DeviceKind::ALL.map(|kind| (kind, kind.noun().to_owned())));
    if device.kind != before {
        device.safe = None;
    }
    if device.kind.is_actuator() {
        let states = device.kind.commands().iter().map(|&(_, state)| (Some(state), state.to_string()));
        choice(ui, "Safe state", &mut device.safe, states);
        hint(ui, "Where it goes when the node starts, stops or meets a fault.");
    } else if device.safe.is_some() && ui.button("Clear its safe state").clicked() {
        device.safe = None;
    }
}

fn link(ui: &mut Ui, link: &mut Link, agents: &[String]) {
    choice(ui, "From", &mut link.from, agents.iter().map(named));
    choice(ui, "To", &mut link.to, agents.iter().map(named));
    amount(ui, "Slots", &mut link.slots);
    hint(ui, "How many messages can wait in the link. One more is a fault.");
}

fn ends(ui: &mut Ui, arrow: &mut Arrow, states: &[String]) {
    let before = (arrow.from.clone(), arrow.to.clone());
    choice(ui, "From", &mut arrow.from, states.iter().map(named));
    let targets = states.iter().map(|state| (Some(state.clone()), state.clone()));
    choice(ui, "To", &mut arrow.to, targets.chain([(None, "Internal: stays in its state".to_owned())]));
    if before != (arrow.from.clone(), arrow.to.clone()) {
        arrow.bend = None;
    }
}
