//! Trying a network out on evidence, with the code that a node runs.

use std::collections::BTreeMap;

use egui::{Button, Sense, Ui};
use netwright_model::design::{self, Belief, Design};
use netwright_model::program::reasoner::{Call, Method, Network, field};
use netwright_model::value::Value;
use netwright_runtime::reasoning::{Reasoner, Record};

use crate::studio::tabular::{self, heading};
use crate::studio::widgets::{Sign, hint};

/// By the variable's name.
type Evidence = BTreeMap<String, Value>;

#[derive(Default)]
pub struct Trial {
    /// What was compiled last, and what came of it.
    compiled: Option<(Design, Option<(Network, Reasoner)>)>,
    earlier: Vec<Evidence>,
    evidence: Evidence,
    /// The belief after all the evidence, unless that has changed since.
    belief: Option<Outcome>,
}

struct Outcome {
    chances: Record,
    /// Whether the tables give the last evidence any chance.
    is_possible: bool,
}

fn compile(design: &Design) -> Option<(Network, Reasoner)> {
    let program = netwright_model::compile(design).ok()?;
    let method = program.open_beliefs.into_iter().find_map(|it| it.reasoner)?.method;
    let reasoner = Reasoner::new(&method)?;
    if let Method::Network(network) = method { Some((network, reasoner)) } else { None }
}

fn observe<'a>(network: &Network, reasoner: &Reasoner, steps: impl Iterator<Item = &'a Evidence>) -> Outcome {
    let (mut belief, mut outcome) =
        (Value::Missing, Outcome { chances: Record::default(), is_possible: true });
    for evidence in steps {
        let seen = network.variables.iter().map(|it| evidence.get(&it.name).cloned().unwrap_or_default());
        reasoner.call(Call::Observe, &mut belief, &seen.collect::<Vec<_>>());
        let chances = Record::of(Record::of(&belief).get(field::CHANCE));
        let is_taken =
            |(name, value)| chances.get(name).lookup(value).as_number().is_some_and(|it| it > 0.999);
        let is_possible = evidence.iter().map(|(name, value)| (name.as_str(), value)).all(is_taken);
        outcome = Outcome { chances, is_possible };
    }
    outcome
}

impl Trial {
    pub fn show(&mut self, ui: &mut Ui, design: &Design, drawn: &design::Network) {
        super::title(ui, "Try it", "Click a value to say that it was seen, and again to take that back.");
        let reasoner = Some(design::Reasoner::Network(drawn.clone()));
        let alone =
            design.with_only(vec![Belief { name: "_belief".to_owned(), reasoner, ..Belief::default() }]);
        if self.compiled.as_ref().is_none_or(|(last, _)| *last != alone) {
            let compiled = compile(&alone);
            (self.compiled, self.belief) = (Some((alone, compiled)), None);
        }
        let Some((_, Some((network, reasoner)))) = &self.compiled else {
            return drop(Sign::Pending.line(ui, "This works once the network's problems are mended."));
        };
        self.evidence.retain(|name, value| {
            network.variables.iter().any(|it| it.name == *name && it.values.contains(value))
        });
        let steps = self.earlier.iter().chain([&self.evidence]);
        let outcome = self.belief.get_or_insert_with(|| observe(network, reasoner, steps));
        let before = (self.earlier.len(), self.evidence.clone());
        ui.spacing_mut().item_spacing.y = 2.0;
        for variable in &network.variables {
            ui.add_space(3.0);
            heading(ui, &variable.name);
            for value in &variable.values {
                let chance = outcome.chances.get(&variable.name).lookup(value).as_number().unwrap_or(0.0);
                let is_seen = self.evidence.get(&variable.name) == Some(value);
                if tabular::chance(ui, &variable.name, &value.to_string(), chance, is_seen, Sense::click())
                    .clicked()
                {
                    self.evidence.remove(&variable.name);
                    self.evidence.extend((!is_seen).then(|| (variable.name.clone(), value.clone())));
                }
            }
        }
        ui.add_space(6.0);
        if !outcome.is_possible {
            Sign::Doubtful
                .line(ui, "The tables give this evidence no chance, so the belief stays as it was.");
        }
        let remembers = !network.remembered().is_empty();
        ui.horizontal_wrapped(|ui| {
            if remembers && ui.button("Next observation").clicked() {
                self.earlier.push(std::mem::take(&mut self.evidence));
            }
            let has_begun = !self.earlier.is_empty() || !self.evidence.is_empty();
            if ui.add_enabled(has_begun, Button::new("Start again")).clicked() {
                (self.earlier, self.evidence) = Default::default();
            }
        });
        if remembers {
            hint(ui, &format!("This is observation {}.", self.earlier.len() + 1));
        }
        if before != (self.earlier.len(), self.evidence.clone()) {
            self.belief = None;
            ui.ctx().request_repaint();
        }
    }
}
