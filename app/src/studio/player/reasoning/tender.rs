//! A tender's bidders, with their records and scores.

use egui::{RichText, Sense, Ui};
use netwright_model::program::reasoner::{Tender, field};

use super::shown::{Shown, find};
use crate::diagram::Ink;
use crate::studio::tabular::{Bar, cells, heading};
use crate::studio::widgets::inked;

const SHARES: [f32; 5] = [1.3, 1.0, 1.0, 1.0, 1.1];

pub fn show(ui: &mut Ui, tender: &Tender, belief: Shown) {
    let start = Some(tender.screening.start);
    let columns = [(field::CAPACITY, start), (field::COOPERATION, start), (field::SCORE, None)]
        .map(|(name, default)| (name, belief.get(name).rows(), default));
    let [invited, rejected, declined] =
        [field::INVITED, field::REJECTED, field::DECLINED].map(|it| belief.get(it).items());
    let (winner, has_begun) = (belief.get(field::WINNER).0, !belief.get(field::INVITED).0.is_empty());
    let titles = ["Bidder", "Capacity", "Cooperation", "Score", "Last round"];
    cells(ui, &SHARES, 0.0, |ui, at| titles.get(at).into_iter().for_each(|title| heading(ui, title)));
    for bidder in tender.bidders.iter().map(ToString::to_string) {
        let (fate, ink) = match bidder.as_str() {
            it if it == winner => ("won", Ink::Good),
            it if declined.contains(&it) => ("no usable bid", Ink::Warning),
            it if rejected.contains(&it) => ("outbid", Ink::Text),
            it if invited.contains(&it) => ("invited", Ink::Text),
            _ => (if has_begun { "left out" } else { "–" }, Ink::Faint),
        };
        cells(ui, &SHARES, 0.0, |ui, at| match at {
            0 => drop(ui.label(RichText::new(&bidder).size(12.0))),
            1..=3 => {
                let (name, rows, default) = &columns[at - 1];
                let share = find(rows, &bidder).number().or(*default);
                let (name, figure) =
                    (format!("{bidder} {name}"), share.map_or("–".to_owned(), |it| format!("{it:.2}")));
                Bar {
                    name: &name,
                    words: ["", &figure],
                    share: share.unwrap_or(0.0),
                    is_marked: bidder == winner,
                }
                .show(ui, Sense::hover());
            }
            4 => drop(ui.label(inked(ui, fate, ink).size(12.0))),
            _ => {}
        });
    }
}
