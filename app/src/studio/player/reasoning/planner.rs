//! A planner's moves and aims.

use egui::Ui;
use netwright_model::program::reasoner::{Planner, field};

use super::shown::Shown;
use crate::studio::tabular::heading;
use crate::studio::widgets::{Sign, hint};

pub fn show(ui: &mut Ui, planner: &Planner, belief: Shown) {
    let [Some(cost), Some(energy)] = [field::COST, field::ENERGY].map(|it| belief.get(it).number()) else {
        return drop(hint(ui, "It has not deliberated yet."));
    };
    let [moves, kept, dropped] = [field::MOVES, field::AIMS, field::DROPPED].map(|it| belief.get(it).items());
    heading(ui, "Moves left");
    ui.monospace(if moves.is_empty() { Planner::NONE.to_owned() } else { moves.join(" → ") });
    hint(ui, &format!("The whole plan costs {}, and uses {} of energy.", cost as f32, energy as f32));
    heading(ui, "Aims");
    for aim in planner.aims.iter().map(|aim| aim.name.to_string()) {
        let (sign, fate) = match aim.as_str() {
            aim if kept.contains(&aim) => (Sign::Good, "kept"),
            aim if dropped.contains(&aim) => (Sign::Bad, "out of reach"),
            _ => (Sign::Pending, "not wanted now"),
        };
        sign.line(ui, &format!("{aim}: {fate}"));
    }
}
