//! The editor of a Bayesian network.

use egui::{DragValue, Panel, RichText, Ui};
use netwright_model::completion::Syntax;
use netwright_model::design::{Design, Network, PartKind, RandomVariable, Reasoner, Row};
use netwright_model::id::AgentId;

use super::chances::{self, Typed};
use super::table::{add_button, chips, remove_button};
use super::trial::Trial;
use super::{Form, edits, number, title};
use crate::diagram::{self, Scene};
use crate::studio::canvas::Canvas;
use crate::studio::tabular::{card, cells, heading};
use crate::studio::widgets::{self, page};

#[derive(Default)]
pub struct Scratch {
    typed: Typed,
    trial: Trial,
    graph: Option<(Families, Scene)>,
}

/// Each variable's name, with its parents.
type Families = Vec<(String, Vec<String>)>;

fn variable(name: &str, given: &[&str], rows: &[(&str, [f64; 2])]) -> RandomVariable {
    RandomVariable {
        name: name.to_owned(),
        values: "bool".to_owned(),
        given: given.iter().map(|&it| it.to_owned()).collect(),
        rows: rows
            .iter()
            .map(|&(given, chances)| Row { given: given.to_owned(), chances: chances.into() })
            .collect(),
    }
}

pub fn example(_: &Design, _: AgentId) -> Reasoner {
    let variables = vec![
        variable("present", &[], &[("", [0.7, 0.3])]),
        variable("movement", &["present"], &[("false", [0.95, 0.05]), ("true", [0.2, 0.8])]),
    ];
    Reasoner::Network(Network { variables, ..Network::default() })
}

pub fn usage(network: &Network) -> Vec<(String, &'static str)> {
    let [first, last] =
        [network.variables.first(), network.variables.last()].map(|it| it.map_or("x", |it| &it.name));
    vec![
        (
            format!("observe({last}: …)"),
            "An action: takes evidence, for any of the variables or as a record.",
        ),
        (format!("learn({last}: …)"), "The same, and moves the tables towards what was seen."),
        (first.to_owned(), "Its likeliest value."),
        (format!("chance.{first}[…]"), "The chance of one value."),
    ]
}

pub fn show(ui: &mut Ui, form: &mut Form, network: &mut Network, scratch: &mut Scratch) {
    let design = form.code.design;
    let side = Panel::right(ui.id().with("trial")).resizable(false).frame(egui::Frame::NONE);
    side.exact_size((ui.available_width() * 0.38).floor()).show(ui, |ui| {
        page(ui, |ui| {
            scratch.graph(ui, network);
            scratch.trial.show(ui, design, network);
        })
    });
    let before = network.clone();
    page(ui, |ui| {
        title(ui, "Variables", "Each has a row of chances for every combination of its parents' values.");
        variables(ui, form, network);
        ui.add_space(8.0);
        let meaning = "How many cases a row counts for, against those that are learned.";
        number(ui, "Experience", meaning, DragValue::new(&mut network.experience).range(0.01..=1e9));
    });
    let is_before = |it: &Reasoner| matches!(it, Reasoner::Network(it) if *it == before);
    let goes_on = !edits::reasoner(design, form.code.element).is_some_and(is_before);
    scratch.typed.follow(design, &before, network, goes_on);
}

impl Scratch {
    fn graph(&mut self, ui: &mut Ui, network: &Network) {
        let shape: Vec<_> = network.variables.iter().map(|it| (it.name.clone(), it.given.clone())).collect();
        self.graph.take_if(|(drawn, _)| *drawn != shape);
        let (_, scene) = self.graph.get_or_insert_with(|| (shape, diagram::network(network)));
        Canvas::picture(ui, scene, "The network's graph", 220.0);
    }
}

fn variables(ui: &mut Ui, form: &mut Form, network: &mut Network) {
    let grids = form.code.design.grids(network);
    let names: Vec<_> = network.variables.iter().map(|it| it.name.clone()).collect();
    let mut removed = None;
    for (at, (variable, grid)) in network.variables.iter_mut().zip(grids).enumerate() {
        let own = format!("variable {}", at + 1);
        ui.push_id(at, |ui| {
            card(ui, |ui| {
                cells(ui, &[1.0, 2.0], 22.0, |ui, column| match column {
                    0 => form.name(ui, &format!("Name, {own}"), PartKind::Variable, at, &variable.name),
                    1 => {
                        let example = "bool, 0..3, low | high";
                        form.text(ui, &format!("Values, {own}"), &mut variable.values, Syntax::Type, example)
                    }
                    _ => removed = removed.or(remove_button(ui, &own).then_some(at)),
                });
                parents(ui, variable, &names);
                chances::show(ui, variable, grid.as_ref());
            })
        });
    }
    if let Some(at) = removed {
        let gone = network.variables.remove(at).name;
        for variable in &mut network.variables {
            variable.given.retain(|given| RandomVariable::parent(given).0 != gone);
        }
    }
    if add_button(ui, "variable") {
        let name = form.name_new("variable", PartKind::Variable, &names.iter().collect::<Vec<_>>());
        network.variables.push(variable(&name, &[], &[("", [0.5, 0.5])]));
    }
}

fn parents(ui: &mut Ui, variable: &mut RandomVariable, names: &[String]) {
    let RandomVariable { name, given, .. } = variable;
    ui.horizontal_wrapped(|ui| {
        heading(ui, "Given");
        chips(ui, given, |parent| format!("Remove the parent {parent} from {name}"));
        let menu = ui.menu_button(RichText::new("+ parent").size(12.0), |ui| {
            let present = names.iter().filter(|other| *other != name).cloned();
            let all = present.chain(names.iter().map(|other| format!("last {other}")));
            let free: Vec<_> = all.filter(|it| !given.contains(it)).collect();
            egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                given.extend(free.into_iter().filter(|parent| ui.button(parent).clicked()));
            });
            ui.label(RichText::new("“last”: at the observation before").small().weak());
        });
        widgets::name(&menu.response, &format!("Add a parent to {name}"));
    });
}
