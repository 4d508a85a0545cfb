//! The editor of a knowledge graph.

use std::path::Path;
use std::sync::Arc;

use egui::{Id, Ui};
use netwright_model::completion::Syntax;
use netwright_model::design::{Design, Element, Graph, Observation, PartKind, Query, Reasoner};
use netwright_model::id::AgentId;
use netwright_model::program::knowledge;
use netwright_model::rdf;
use netwright_model::text_file::{self, FileError};
use netwright_runtime::reasoning::graph::{self, Ontology};

use super::table::{Cell, Table, add_button, remove_button};
use super::{Editor, Form, edits, title};
use crate::studio::background::Following;
use crate::studio::graph_view::{Trials, Triples};
use crate::studio::source;
use crate::studio::tabular::{card, cells, heading};
use crate::studio::widgets::{self, Sign, page};

const LARGEST_FILE_MB: u64 = 8;

const OBSERVATIONS: Table<Observation> = Table {
    title: "Observations",
    about: "An action of this name adds a sosa:Observation, with its feature of interest, its result and the time.",
    noun: "observation",
    is_ordered: false,
    columns: &[
        ("Name", 1.0, Cell::Name(PartKind::Observation, |it| &it.name)),
        ("Class", 2.2, Cell::Code(|it| &mut it.class, Syntax::Iri, "none")),
        ("Property", 1.5, Cell::Code(|it| &mut it.property, Syntax::Iri, "none")),
        ("Feature", 0.8, Cell::Code(|it| &mut it.of, Syntax::Type, "iri")),
        ("Result", 0.8, Cell::Code(|it| &mut it.result, Syntax::Type, "number")),
    ],
};

/// One of a graph's Turtle texts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurtlePlace {
    belief: Element,
    /// Absent for what every instance knows.
    instance: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Triples,
    Observations,
    Queries,
}

#[derive(Default)]
pub struct Scratch {
    /// The belief that the rest is about.
    belief: Option<Element>,
    tab: Tab,
    instance: usize,
    /// Of the instance's texts. `None` while they have a mistake.
    loaded: Following<Vec<String>, Option<graph::Graph>>,
    triples: Triples,
    trials: Trials,
    wanted: Option<TurtlePlace>,
}

pub fn example(_: &Design, _: AgentId) -> Reasoner {
    let turtle = "@prefix : <https://example.org/site#> .\n\n:hall a :Room ; :leadsTo :office .\n:office a :Room ; :seats 4 .";
    Reasoner::Graph(Graph {
        turtle: turtle.to_owned(),
        observations: vec![Observation {
            property: ":temperature".to_owned(),
            ..observation("warmth".to_owned())
        }],
        queries: vec![Query {
            name: "is_room".to_owned(),
            takes: "place: iri".to_owned(),
            gives: String::new(),
            sparql: "ASK { ?place a :Room }".to_owned(),
        }],
        ..Graph::default()
    })
}

fn observation(name: String) -> Observation {
    Observation { name, of: "iri".to_owned(), result: "number".to_owned(), ..Observation::default() }
}

pub fn usage(graph: &Graph) -> Vec<(String, &'static str)> {
    let observe =
        |it: &Observation| (format!("{}(feature, result)", it.name), "An action: adds an observation.");
    let ask = |it: &Query| match it.takes.trim() {
        "" => (it.name.clone(), "The query's answer."),
        _ => (format!("{}(…)", it.name), "The query's answer for these values."),
    };
    graph.observations.iter().map(observe).chain(graph.queries.iter().map(ask)).collect()
}

fn set_turtle(graph: &mut Graph, instance: Option<usize>, text: String) {
    let Some(at) = instance else { return graph.turtle = text };
    graph.own.resize(graph.own.len().max(at + 1), String::new());
    graph.own[at] = text;
    while graph.own.pop_if(|last| last.is_empty()).is_some() {}
}

impl Editor {
    /// The text for which the designer has asked to load a file.
    pub fn take_turtle_wanted(&mut self) -> Option<TurtlePlace> {
        self.scratch.graph.wanted.take()
    }

    pub fn load_turtle(&mut self, place: TurtlePlace, path: &Path) -> Result<(), FileError> {
        let text = text_file::read(path, LARGEST_FILE_MB).map_err(|cause| cause.in_file(path))?;
        self.amend(|design| {
            if let Some(Reasoner::Graph(graph)) = edits::reasoner_mut(design, place.belief) {
                set_turtle(graph, place.instance, text);
            }
        });
        Ok(())
    }
}

/// With the code that a node runs, and no observations.
fn load(documents: Vec<String>) -> Option<graph::Graph> {
    let mut prefixes = rdf::usual_prefixes();
    rdf::turtle(documents.first()?, &mut prefixes).ok()?;
    let ontology = Ontology::new(&knowledge::Graph { prefixes, documents, ..Default::default() })?;
    Some(graph::Graph::new(&Arc::new(ontology), &[]))
}

pub fn show(ui: &mut Ui, form: &mut Form, drawn: &mut Graph, scratch: &mut Scratch) {
    let belief = form.code.element;
    if scratch.belief != Some(belief) {
        *scratch = Scratch { belief: Some(belief), ..Scratch::default() };
    }
    let Some(agent) = belief.agent().and_then(|id| form.code.design.agent(id)) else { return };
    // Texts for instances that are gone stay within reach, to be emptied.
    let count = drawn.own.len().max(agent.instances as usize).max(1);
    let instance = |at: usize| format!("{}[{}]", agent.name, at + 1);
    scratch.instance = scratch.instance.min(count - 1);
    widgets::toolbar(ui, |ui| {
        for (tab, title) in
            [(Tab::Triples, "Triples"), (Tab::Observations, "Observations"), (Tab::Queries, "Queries")]
        {
            ui.selectable_value(&mut scratch.tab, tab, title);
        }
        if count > 1 && scratch.tab != Tab::Observations {
            ui.add_space(12.0);
            ui.weak("as known by");
            ui.allocate_ui(egui::vec2(160.0, 22.0), |ui| {
                widgets::pick(ui, "Instance", &mut scratch.instance, (0..count).map(|at| (at, instance(at))))
            });
        }
    });
    let documents = [&drawn.turtle].into_iter().chain(drawn.own.get(scratch.instance)).cloned().collect();
    let loaded = scratch.loaded.follow(ui.ctx(), documents, |_| load).cloned();
    let wait = |ui: &mut Ui| {
        let words = if loaded.is_some() { "This works once the Turtle is mended." } else { "Laying out…" };
        Sign::Pending.line(ui, words);
    };
    let graph = loaded.as_ref().and_then(Option::as_ref);
    page(ui, |ui| match scratch.tab {
        Tab::Triples => {
            scratch.turtle(ui, form, drawn, None, "Turtle");
            if count > 1 || !drawn.own.is_empty() {
                let name = format!("Turtle of {} alone", instance(scratch.instance));
                scratch.turtle(ui, form, drawn, Some(scratch.instance), &name);
            }
            title(ui, "The graph", "As it is at the start. Play shows it with its observations.");
            match graph {
                Some(graph) => scratch.triples.show(ui, graph),
                None => wait(ui),
            }
        }
        Tab::Observations => {
            form.table(ui, OBSERVATIONS, &mut drawn.observations, observation);
            let meaning = "How long an observation stays once a newer one is about the same feature. The latest always stays.";
            form.line(ui, ["Keep", "e.g. 1d", meaning], &mut drawn.keep, Syntax::Constant);
        }
        Tab::Queries => {
            queries(ui, form, &mut drawn.queries, graph.map(|it| (it, &mut scratch.trials)));
            title(ui, "Try a query", "It is no part of the design.");
            match graph {
                Some(graph) => scratch.trials.show_free(ui, graph, 0),
                None => wait(ui),
            }
        }
    });
}

impl Scratch {
    fn turtle(&mut self, ui: &mut Ui, form: &Form, drawn: &mut Graph, instance: Option<usize>, name: &str) {
        let belief = form.code.element;
        ui.horizontal(|ui| {
            ui.heading(name);
            let button = widgets::from_right(ui, |ui| ui.small_button("Load a file…"));
            widgets::name(&button, &format!("Load {name}"));
            self.wanted = self.wanted.or(button.clicked().then_some(TurtlePlace { belief, instance }));
        });
        let mut text =
            instance.map_or(Some(&drawn.turtle), |at| drawn.own.get(at)).cloned().unwrap_or_default();
        let field =
            source::field(ui, Id::new((belief, "turtle", instance)), name, &mut text, form.code.problems);
        if field.is_some_and(|it| it.changed()) {
            set_turtle(drawn, instance, text);
        }
    }
}

fn queries(
    ui: &mut Ui,
    form: &mut Form,
    queries: &mut Vec<Query>,
    mut trials: Option<(&graph::Graph, &mut Trials)>,
) {
    title(
        ui,
        "Queries",
        "Each is tried on the triples as you type, with no observations, and with what it takes left free.",
    );
    let mut removed = None;
    for (at, query) in queries.iter_mut().enumerate() {
        let (own, shares) = (format!("query {}", at + 1), [1.0, 1.6, 1.4]);
        ui.push_id(at, |ui| {
            card(ui, |ui| {
                let titles = ["Name", "Takes", "Gives"];
                cells(ui, &shares, 22.0, |ui, column| {
                    titles.get(column).into_iter().for_each(|it| heading(ui, it))
                });
                cells(ui, &shares, 22.0, |ui, column| match column {
                    0 => form.name(ui, &format!("Name, {own}"), PartKind::Query, at, &query.name),
                    1 => form.text(
                        ui,
                        &format!("Takes, {own}"),
                        &mut query.takes,
                        Syntax::Type,
                        "nothing; or card: tag",
                    ),
                    2 => form.text(
                        ui,
                        &format!("Gives, {own}"),
                        &mut query.gives,
                        Syntax::Type,
                        "bool, for an ASK",
                    ),
                    _ => removed = removed.or(remove_button(ui, &own).then_some(at)),
                });
                let name = format!("SPARQL, {own}");
                source::field(ui, Id::new((form.code.element, &name)), &name, &mut query.sparql, &[]);
                if let Some((graph, trials)) = &mut trials {
                    trials.show(ui, Some(at), graph, &query.sparql, 0);
                }
            })
        });
    }
    removed.map(|at| queries.remove(at));
    if add_button(ui, "query") {
        let name =
            form.name_new("query", PartKind::Query, &queries.iter().map(|it| &it.name).collect::<Vec<_>>());
        queries.push(Query { name, sparql: "ASK { ?s ?p ?o }".to_owned(), ..Query::default() });
    }
}
