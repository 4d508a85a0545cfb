//! Looking into a knowledge graph: its triples as a picture or a table, and the answer to any query.

use std::collections::BTreeMap;

use egui::{Id, Label, RichText, ScrollArea, TextStyle, Ui};
use netwright_model::rdf;
use netwright_model::words::counted;
use netwright_runtime::engine::Millis;
use netwright_runtime::reasoning::graph::{Graph, Table};

use super::background::Following;
use super::canvas::Canvas;
use super::tabular::{cells, heading};
use super::widgets::{Sign, hint};
use super::{field, source};
use crate::diagram::{self, Scene};

const MOST_ROWS: usize = 200;

/// A graph as the input of a job.
#[derive(Clone)]
struct Version(Graph);

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }
}

#[derive(Default)]
pub struct Triples {
    wants_table: bool,
    filter: String,
    found: Following<(Version, String), Found>,
}

struct Found {
    of_all: usize,
    table: Table,
    scene: Option<Scene>,
}

/// Keeps the triples that have each word of the filter somewhere.
fn find((Version(graph), filter): (Version, String)) -> Found {
    let (all, filter) = (graph.triples(), filter.to_lowercase());
    let fits = |triple: &[String; 3]| {
        filter.split_whitespace().all(|word| triple.iter().any(|term| term.to_lowercase().contains(word)))
    };
    let (of_all, rows): (_, Vec<_>) = (all.len(), all.into_iter().filter(fits).map(Vec::from).collect());
    let columns = ["Subject", "Predicate", "Object"].map(str::to_owned).into();
    Found { of_all, scene: diagram::triples(&rows), table: Table { columns, rows } }
}

impl Triples {
    pub fn show(&mut self, ui: &mut Ui, graph: &Graph) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.wants_table, false, "Picture");
            ui.selectable_value(&mut self.wants_table, true, "Table");
            field::line(ui, "Filter the triples", "Only triples with these words", &mut self.filter);
        });
        let input = (Version(graph.clone()), self.filter.clone());
        let Some(Found { of_all, table, scene }) = self.found.follow(ui.ctx(), input, |_| find) else {
            return drop(hint(ui, "Laying out…"));
        };
        let shown =
            if table.rows.len() < *of_all { format!("{} of ", table.rows.len()) } else { String::new() };
        let advice =
            if scene.is_some() || self.wants_table { "" } else { " A picture needs fewer: filter them." };
        hint(ui, &format!("{shown}{}.{advice}", counted(*of_all, "triple")));
        match scene.as_ref().filter(|_| !self.wants_table) {
            Some(scene) => Canvas::picture(ui, scene, "The picture of the graph", f32::INFINITY),
            None => rows(ui, table, 300.0),
        }
    }
}

fn rows(ui: &mut Ui, Table { columns, rows }: &Table, most_height: f32) {
    if rows.is_empty() || columns.is_empty() {
        return;
    }
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 0.0);
        let (shares, height) = (vec![1.0; columns.len()], ui.text_style_height(&TextStyle::Monospace));
        cells(ui, &shares, 0.0, |ui, at| columns.get(at).into_iter().for_each(|title| heading(ui, title)));
        let scrolled = ScrollArea::vertical().max_height(most_height).min_scrolled_height(most_height);
        scrolled.show_rows(ui, height, rows.len(), |ui, visible| {
            for row in rows.get(visible).unwrap_or_default() {
                cells(ui, &shares, 0.0, |ui, at| {
                    row.get(at).map(|term| ui.add(Label::new(RichText::new(term).monospace()).truncate()));
                });
            }
        });
    });
}

/// The answers to the queries in some fields, each worked out again whenever it or the graph changes.
#[derive(Default)]
pub struct Trials {
    answers: BTreeMap<Option<usize>, Following<Question, Answer>>,
    /// The query that belongs to no design.
    pub free: String,
}

/// A query, with the time for `?now`.
type Question = (Version, String, Millis);
/// In a sentence, and with the solutions.
type Answer = Result<(String, Table), String>;

fn answer((Version(graph), text, now): Question) -> Answer {
    let query = rdf::query(&text, graph.prefixes()).map_err(|mistake| mistake.message)?;
    let most = if rdf::is_ask(&query) { 1 } else { MOST_ROWS + 1 };
    let mut table = graph.try_out(&query, most, now).map_err(|error| format!("it has no answer: {error}"))?;
    let sentence = match table.rows.len() {
        count if rdf::is_ask(&query) => format!("The answer is {}.", count > 0),
        count if count > MOST_ROWS => format!("The first {MOST_ROWS} solutions."),
        count => format!("{}.", counted(count, "solution")),
    };
    table.rows.truncate(MOST_ROWS);
    table.columns.iter_mut().for_each(|name| name.insert(0, '?'));
    Ok((sentence, table))
}

impl Trials {
    /// `field` tells a drawn query's from the others.
    pub fn show(&mut self, ui: &mut Ui, field: Option<usize>, graph: &Graph, text: &str, now: Millis) {
        let input = (Version(graph.clone()), text.to_owned(), now);
        match self.answers.entry(field).or_default().follow(ui.ctx(), input, |_| answer) {
            None => drop(hint(ui, "Solving…")),
            Some(Err(reason)) => drop(Sign::Bad.line(ui, reason)),
            Some(Ok((sentence, table))) => {
                Sign::Good.line(ui, sentence);
                ui.push_id(("solutions", field), |ui| rows(ui, table, 130.0));
            }
        }
    }

    pub fn show_free(&mut self, ui: &mut Ui, graph: &Graph, now: Millis) {
        source::field(ui, Id::new((ui.id(), "free query")), "Query to try", &mut self.free, &[]);
        if self.free.trim().is_empty() {
            hint(ui, "Type any ASK or SELECT, such as SELECT * { ?s ?p ?o }. It is answered as you type.");
        } else {
            self.show(ui, None, graph, &self.free.clone(), now);
        }
    }
}
