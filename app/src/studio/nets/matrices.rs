//! IN, OUT and W, the invariants, and the state equation of a trace.

use std::collections::BTreeMap;
use std::time::Duration;

use egui::Ui;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::Net;
use netwright_verifier::Limits;
use netwright_verifier::matrix::Matrix;

use super::table::Table;
use crate::analysis::{Invariants, Subject};
use crate::studio::background::Background;
use crate::studio::widgets::{self, placeholder};

const MOST_INVARIANTS: usize = 100;
const TIME_FOR_INVARIANTS: Duration = Duration::from_secs(20);

/// Each sentence, with the invariants that it introduces.
type Told = [(String, Vec<String>); 2];

#[derive(Default)]
pub struct Matrices {
    view: Option<View>,

    invariants: Option<Background<Told>>,
}

#[derive(Clone, Copy, PartialEq)]
enum View {
    Matrix(Matrix),
    Invariants,
    Equation,
}

fn place_name(net: &Net, id: PlaceId) -> &str {
    net.place(id).shown_name()
}

/// Several transitions of a generated net can have one name, so each is numbered.
fn transition_name(net: &Net, id: TransitionId) -> String {
    format!("{}.  {}", id.0 + 1, net.transition(id).shown_name())
}

impl Matrices {
    pub fn forget(&mut self) {
        self.invariants = None;
    }

    fn invariants(&mut self, ui: &mut Ui, subject: &Subject) {
        let job = self.invariants.get_or_insert_with(|| {
            let subject = subject.clone();
            Background::start(ui.ctx(), move |reporter| {
                let limits = Limits {
                    time: Some(TIME_FOR_INVARIANTS),
                    stop: reporter.stop.clone(),
                    ..Limits::default()
                };
                // They are told by id, and a designer knows only the names.
                let mut net = subject.net().clone();
                let as_term =
                    |name: &str| if name.contains(' ') { format!("[{name}]") } else { name.to_owned() };
                net.places.iter_mut().for_each(|it| it.id = as_term(it.shown_name()));
                net.transitions.iter_mut().for_each(|it| it.id = as_term(it.shown_name()));
                let mut told = Invariants::of(&net, &limits).told();
                told.iter_mut().for_each(|(_, lines)| lines.sort_by_key(String::len));
                reporter.report(told);
            })
        });
        let Some(told) = job.poll() else { return placeholder(ui, "Solving…") };
        widgets::page(ui, |ui| {
            for (sentence, lines) in told {
                ui.add_space(6.0);
                ui.label(&*sentence);
                lines
                    .iter()
                    .take(MOST_INVARIANTS)
                    .for_each(|line| drop(ui.label(egui::RichText::new(line).monospace().size(11.5))));
                if lines.len() > MOST_INVARIANTS {
                    widgets::hint(
                        ui,
                        &format!(
                            "And {} more, which `netwright verify --invariants` lists.",
                            lines.len() - MOST_INVARIANTS
                        ),
                    );
                }
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, subject: &Subject, trace: Option<&[TransitionId]>) {
        let (view, net) = (self.view.get_or_insert(View::Matrix(Matrix::Incidence)), subject.net());
        widgets::toolbar(ui, |ui| {
            for matrix in Matrix::ALL {
                ui.selectable_value(view, View::Matrix(matrix), matrix.symbol());
            }
            ui.selectable_value(view, View::Invariants, "Invariants");
            ui.selectable_value(view, View::Equation, "M0 + σW");
            let words = match view {
                View::Matrix(Matrix::In) => "The tokens that each transition takes from each place.",
                View::Matrix(Matrix::Out) => "The tokens that each transition gives to each place.",
                View::Matrix(Matrix::Incidence) => "W = OUT − IN: how each transition changes each place.",
                View::Invariants => "What no firing changes, and which firings change nothing.",
                View::Equation => "σ counts how often the trace fires each transition.",
            };
            ui.add(egui::Label::new(egui::RichText::new(words).weak()).truncate());
        });
        match (*view, trace) {
            (View::Matrix(matrix), _) => {
                let entries = |row: usize| {
                    matrix
                        .sparse_row(&net.transitions[row])
                        .into_iter()
                        .map(|(at, it)| (at.index(), it))
                        .collect()
                };
                let rows = (0..net.transitions.len()).map(|row| transition_name(net, row.into())).collect();
                let columns = (0..net.places.len()).map(|column| place_name(net, column.into())).collect();
                Table { rows, columns, entries: &entries }.show(ui);
            }
            (View::Invariants, _) => self.invariants(ui, subject),
            (View::Equation, Some(trace)) => equation(ui, net, trace),
            (View::Equation, None) => {
                placeholder(ui, "Click a violated check, or play a run, to see its state equation.")
            }
        }
    }
}

/// M0, a multiple of W's row for each transition that fired, and their sum. Places that take no part are left out.
fn equation(ui: &mut Ui, net: &Net, trace: &[TransitionId]) {
    let mut counts = BTreeMap::<TransitionId, i128>::new();
    trace.iter().for_each(|&id| *counts.entry(id).or_default() += 1);
    let initial = net
        .places
        .iter()
        .enumerate()
        .filter(|(_, it)| it.initial > 0)
        .map(|(at, it)| (at.into(), it.initial.into()));
    let mut rows: Vec<(String, Vec<(PlaceId, i128)>)> = vec![("M0".to_owned(), initial.collect())];
    for (id, count) in counts {
        let changes = Matrix::Incidence
            .sparse_row(net.transition(id))
            .into_iter()
            .map(|(place, it)| (place, it * count));
        rows.push((format!("+ {count} × {}", net.transition(id).shown_name()), changes.collect()));
    }
    let mut sum = BTreeMap::<PlaceId, i128>::new();
    rows.iter()
        .flat_map(|(_, entries)| entries)
        .for_each(|(place, entry)| *sum.entry(*place).or_default() += entry);
    let places: Vec<_> = sum.keys().copied().collect();
    rows.push(("= M".to_owned(), sum.into_iter().collect()));
    let entries = |row: usize| {
        rows[row].1.iter().map(|(place, it)| (places.partition_point(|at| at < place), *it)).collect()
    };
    let columns = places.iter().map(|&place| place_name(net, place)).collect();
    Table { rows: rows.iter().map(|(name, _)| name.clone()).collect(), columns, entries: &entries }.show(ui);
}
