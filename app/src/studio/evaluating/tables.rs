//! A run's rankings, figures and discarded candidates.

use egui::{Button, Frame, RichText, Ui};
use netwright_model::design::Design;

use super::{Change, Run};
use crate::diagram::Ink;
use crate::evaluation::sheets::Sheet;
use crate::evaluation::{Evaluated, Ranking};
use crate::studio::editor::Editor;
use crate::studio::tabular::{cells, heading};
use crate::studio::theme::colour;
use crate::studio::widgets::{self, hint, inked};

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Tab {
    #[default]
    Rankings,
    Figures,
    Discarded,
}

impl Tab {
    pub fn choose(&mut self, ui: &mut Ui, evaluated: &Evaluated) {
        let discarded = evaluated.candidates.iter().filter(|it| it.outcome.is_err()).count();
        ui.selectable_value(self, Self::Rankings, "Rankings");
        ui.selectable_value(self, Self::Figures, "Figures");
        widgets::name(
            &ui.selectable_value(self, Self::Discarded, format!("Discarded ({discarded})")),
            "Discarded",
        );
    }

    pub(super) fn show(
        self,
        ui: &mut Ui,
        run: &Run,
        change: Change,
        case: Option<usize>,
        editor: &mut Editor,
    ) {
        let evaluated = &run.evaluated;
        hint(ui, &evaluated.summary());
        match self {
            Self::Rankings if !evaluated.rankings.is_empty() => {
                evaluated.rankings.iter().for_each(|it| ranking(ui, evaluated, it, change, editor))
            }
            Self::Rankings | Self::Figures => {
                let figures = evaluated.figures(0..evaluated.candidates.len(), case);
                sheet(ui, &figures, &[1.9, 1.0], 0.0, |_, _| {});
                if evaluated.rankings.is_empty() {
                    hint(ui, "Nothing is ranked, since the design has no policy.");
                }
            }
            Self::Discarded => match evaluated.discarded() {
                Some(discarded) => sheet(ui, &discarded, &[1.3, 1.0, 2.0], 0.0, |_, _| {}),
                None => drop(ui.label("No candidate had a conflict.")),
            },
        }
    }
}

/// The ranking with what the design adopts now, if that was a candidate.
fn up_to_date(evaluated: &Evaluated, ranking: &Ranking, design: &Design) -> Option<Ranking> {
    let combination = design.adopted(&ranking.policy);
    let adopted = evaluated.candidates.iter().position(|it| it.combination.as_ref() == Some(&combination))?;
    Some(Ranking { adopted, misfit: design.misfit(&ranking.policy, &combination), ..ranking.clone() })
}

fn ranking(ui: &mut Ui, evaluated: &Evaluated, ranking: &Ranking, change: Change, editor: &mut Editor) {
    let may_adopt = change != Change::Other;
    let now = up_to_date(evaluated, ranking, &editor.design).filter(|_| may_adopt);
    let mut table = evaluated.ranking(now.as_ref().unwrap_or(ranking));
    if now.is_none() {
        table.remark.clear();
    }
    sheet(ui, &table, &[1.9, 1.0, 1.0, 1.25], 70.0, |ui, at| {
        let (candidate, policy) = (&evaluated.candidates[at], &ranking.policy.name);
        if now.as_ref().is_some_and(|now| now.adopted == at) {
            return drop(ui.label(inked(ui, "✓ adopted", Ink::Good).size(12.0)));
        }
        ui.spacing_mut().button_padding.y = 0.0;
        let button = ui.add_enabled(may_adopt, Button::new(RichText::new("Adopt").size(12.0)).small());
        widgets::name(&button, &format!("Adopt {} under {policy}", candidate.name));
        if let Some(combination) = candidate.combination.as_ref().filter(|_| button.clicked()) {
            editor.amend(|design| design.adopt(policy, combination));
        }
    });
}

/// The last of `shares` goes for the remaining columns too. `ending` fills the `spare` width of a candidate's row.
fn sheet(ui: &mut Ui, sheet: &Sheet, shares: &[f32], spare: f32, mut ending: impl FnMut(&mut Ui, usize)) {
    let shares: Vec<_> = (0..sheet.head.len()).map(|at| shares[at.min(shares.len() - 1)]).collect();
    ui.add_space(8.0);
    ui.heading(&sheet.title);
    if !sheet.remark.is_empty() {
        hint(ui, &sheet.remark);
    }
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, 16.0);
        let band = Frame::NONE.inner_margin(egui::Margin::symmetric(5, 3)).corner_radius(3);
        band.show(ui, |ui| {
            cells(ui, &shares, spare, |ui, at| sheet.head.get(at).into_iter().for_each(|it| heading(ui, it)))
        });
        for (rank, (candidate, row)) in sheet.rows.iter().enumerate() {
            band.fill(colour(ui, if rank % 2 == 0 { Ink::Canvas } else { Ink::Panel })).show(ui, |ui| {
                cells(ui, &shares, spare, |ui, at| match row.get(at) {
                    Some(words) => drop(ui.label(RichText::new(words).size(12.5))),
                    None => ending(ui, *candidate),
                })
            });
        }
    });
}
