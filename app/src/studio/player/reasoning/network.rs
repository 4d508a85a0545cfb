//! A network's chances, as bars.

use egui::{Sense, Ui};
use netwright_model::program::reasoner::{Network, field};

use super::shown::{Shown, find};
use crate::studio::tabular::{self, heading};
use crate::studio::widgets::hint;

pub fn show(ui: &mut Ui, network: &Network, belief: Shown) {
    let all = belief.get(field::CHANCE).rows();
    if all.is_empty() {
        return drop(hint(ui, "It has observed nothing yet."));
    }
    for variable in &network.variables {
        heading(ui, &variable.name);
        let chances = find(&all, &variable.name).rows();
        for value in variable.values.iter().map(ToString::to_string) {
            let chance = find(&chances, &value).number().unwrap_or(0.0);
            tabular::chance(ui, &variable.name, &value, chance, false, Sense::hover());
        }
    }
}
