//! Editors that need more room than the inspector has. They take the canvas's place.

mod cases;
mod chances;
mod columns;
mod evaluation;
mod graph;
mod network;
mod planner;
mod recogniser;
mod table;
mod tender;
mod trial;

use egui::{Id, Ui};
use netwright_model::completion::Syntax;
use netwright_model::design::{Belief, Design, Element, PartKind, Reasoner};
use netwright_model::id::AgentId;

pub use columns::example as example_table;
pub use evaluation::example as example_evaluation;
pub use graph::TurtlePlace;

use super::edits::free_name;
use super::typing::{Site, Typing};
use super::{Editor, edits};
use crate::studio::code::Code;
use crate::studio::overlay::Overlay;
use crate::studio::widgets::{self, hint};

/// A kind of reasoner: its words in the list of kinds, and a small one that works.
type Kind = (&'static str, fn(&Design, AgentId) -> Reasoner);

const KINDS: [Kind; 8] = [
    ("Bayesian network: weighs evidence", network::example),
    ("Planner: finds the cheapest moves", planner::example),
    ("Tender: chooses among bidders", tender::example),
    ("Knowledge graph: answers queries", graph::example),
    ("Recogniser: finds situations in events", recogniser::example),
    ("Assigner: gives tasks to workers", cases::example_assigner),
    ("Shift planner: orders a worker's tasks", cases::example_shift),
    ("Locator: knows who is where", cases::example_locator),
];

/// What the forms keep from frame to frame. None of it is part of the design.
#[derive(Default)]
pub struct Scratch {
    network: network::Scratch,
    graph: graph::Scratch,
}

/// What the fields of one element share.
struct Form<'a> {
    code: Code<'a>,
    typing: &'a mut Option<Typing>,
    /// The name that is to be typed next, and whether its field has the keyboard already.
    to_name: Option<(Site, bool)>,
}

/// The list of kinds of belief.
pub fn belief_kind(ui: &mut Ui, belief: &mut Belief, design: &Design, agent: AgentId) {
    let examples = KINDS.map(|(_, example)| example(design, agent));
    let present =
        belief.reasoner.as_ref().and_then(|own| examples.iter().position(|it| it.noun() == own.noun()));
    let (mut chosen, kinds) = (present, KINDS.iter().enumerate().map(|(at, it)| (Some(at), it.0.to_owned())));
    widgets::choice(ui, "Kind", &mut chosen, [(None, "Plain value".to_owned())].into_iter().chain(kinds));
    if chosen != present {
        belief.reasoner = chosen.and_then(|at| examples.into_iter().nth(at));
        (belief.ty, belief.initial) = (if chosen.is_some() { "" } else { "bool" }.to_owned(), String::new());
    }
}

/// How labels use a reasoner.
pub fn usage(ui: &mut Ui, name: &str, reasoner: &Reasoner) {
    let entries = match reasoner {
        Reasoner::Network(it) => network::usage(it),
        Reasoner::Planner(_) => planner::usage(),
        Reasoner::Tender(it) => tender::usage(it),
        Reasoner::Graph(it) => graph::usage(it),
        Reasoner::Recogniser(it) => recogniser::usage(it),
        Reasoner::Assigner(_) | Reasoner::Shift(_) | Reasoner::Locator(_) => cases::usage(reasoner),
    };
    widgets::section(ui, "In labels");
    for (ending, meaning) in entries.into_iter().chain([("why".to_owned(), "Its last reason, in words.")]) {
        crate::studio::crib::entry(ui, &format!("{name}.{ending}"), meaning, crate::diagram::Ink::Action);
    }
}

impl Editor {
    pub(super) fn form(&mut self, ui: &mut Ui, element: Element, overlay: &Overlay) {
        (self.picture, self.to_reveal) = (None, None);
        self.finish_naming_on_press(ui);
        let code = Code { design: self.history.present(), element, problems: overlay.problems_of(element) };
        let mut form = Form { code, typing: &mut self.typing, to_name: None };
        let (design, scratch) = (&mut self.design, &mut self.scratch);
        ui.push_id(element, |ui| match edits::reasoner_mut(design, element) {
            Some(Reasoner::Network(it)) => network::show(ui, &mut form, it, &mut scratch.network),
            Some(Reasoner::Planner(it)) => widgets::page(ui, |ui| planner::show(ui, &mut form, it)),
            Some(Reasoner::Tender(it)) => widgets::page(ui, |ui| tender::show(ui, &mut form, it)),
            Some(Reasoner::Graph(it)) => graph::show(ui, &mut form, it, &mut scratch.graph),
            Some(Reasoner::Recogniser(it)) => widgets::page(ui, |ui| recogniser::show(ui, &mut form, it)),
            Some(Reasoner::Assigner(it)) => widgets::page(ui, |ui| cases::assigner(ui, &form, it)),
            Some(Reasoner::Shift(it)) => widgets::page(ui, |ui| cases::shift(ui, &form, it)),
            Some(Reasoner::Locator(it)) => widgets::page(ui, |ui| cases::locator(ui, &form, it)),
            None => widgets::page(ui, |ui| match element {
                Element::Table(id) => design
                    .tables
                    .get_mut(id.index())
                    .into_iter()
                    .for_each(|it| columns::show(ui, &mut form, it)),
                _ => design.evaluation.iter_mut().for_each(|it| evaluation::show(ui, &mut form, it)),
            }),
        });
        if let Some((site, has_keyboard)) = form.to_name {
            self.begin_typing(element, site);
            self.typing.iter_mut().for_each(|typing| typing.begun = has_keyboard);
        }
    }
}

impl Form<'_> {
    /// A part's name, which changes only once it is finished.
    fn name(&mut self, ui: &mut Ui, title: &str, kind: PartKind, at: usize, name: &str) {
        let site = Site::Part(kind, at);
        let id = site.field(self.code.element);
        let typing = Typing::in_field(self.typing, ui, id);
        let is_typing = typing.is_some();
        let response = Typing::name_field(typing, ui, id, name);
        widgets::name(&response, title);
        if response.has_focus() && !is_typing {
            self.to_name = Some((site, true));
        }
    }

    fn text(&self, ui: &mut Ui, title: &str, text: &mut String, syntax: Syntax, example: &str) {
        widgets::name(
            &self.code.field(ui, Id::new((self.code.element, title)), text, syntax, example),
            title,
        );
    }

    /// A field with its title on the left, and what it means below.
    fn line(&self, ui: &mut Ui, [title, example, meaning]: [&str; 3], text: &mut String, syntax: Syntax) {
        setting(ui, title, |ui| {
            self.text(ui, title, text, syntax, example);
            (!meaning.is_empty()).then(|| hint(ui, meaning));
        });
    }
}

fn setting(ui: &mut Ui, title: &str, mut field: impl FnMut(&mut Ui)) {
    crate::studio::tabular::cells(ui, &[1.0, 4.6], 0.0, |ui, column| {
        ui.spacing_mut().item_spacing.y = 2.0;
        match column {
            0 => {
                ui.add_space(4.0);
                ui.label(title);
            }
            1 => field(ui),
            _ => {}
        }
    });
}

/// A number with its title on the left, and what it means on the right.
fn number(ui: &mut Ui, title: &str, meaning: &str, field: egui::DragValue) {
    let mut field = Some(field.clamp_existing_to_range(false));
    setting(ui, title, |ui| {
        ui.horizontal(|ui| {
            field
                .take()
                .into_iter()
                .for_each(|field| widgets::name(&ui.add_sized([56.0, 22.0], field), title));
            hint(ui, meaning);
        });
    });
}

fn title(ui: &mut Ui, title: &str, about: &str) {
    if ui.min_rect().height() > 0.0 {
        ui.add_space(12.0);
    }
    ui.heading(title);
    hint(ui, about);
}
