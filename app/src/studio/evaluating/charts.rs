//! A run's curves and histogram, and the choice of what they show.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Checkbox, PopupCloseBehavior, ScrollArea, Ui};

use crate::diagram::Scene;
use crate::evaluation::charts::MOST_SERIES;
use crate::evaluation::{Evaluated, Metric};
use crate::studio::canvas::Canvas;
use crate::studio::tabular::cells;
use crate::studio::widgets::{self, hint, page, placeholder};

#[derive(Default)]
pub struct Charts {
    choice: Choice,
    drawn: Option<(Choice, [Scene; 2])>,
    /// Those that something was measured for.
    metrics: Vec<Metric>,
}

#[derive(Clone, Default, PartialEq)]
struct Choice {
    metric: Option<Metric>,
    case: Option<usize>,
    candidates: Vec<usize>,
}

impl Charts {
    /// Keeps as much of the choice as a new run allows.
    pub fn suit(&mut self, evaluated: &Evaluated) {
        let (metrics, Choice { metric, case, .. }) = (evaluated.metrics(), &self.choice);
        let choice = Choice {
            metric: metric.filter(|it| metrics.contains(it)).or(metrics.first().copied()),
            case: case.filter(|&it| it < evaluated.cases.len()),
            candidates: evaluated.featured(),
        };
        *self = Self { choice, drawn: None, metrics };
    }

    pub fn case(&self) -> Option<usize> {
        self.choice.case
    }

    pub fn show(&mut self, ui: &mut Ui, evaluated: &Evaluated) {
        widgets::toolbar(ui, |ui| self.choose(ui, evaluated));
        let Choice { metric: Some(metric), case, candidates } = &self.choice else {
            return placeholder(ui, "Nothing was measured, since every candidate has a conflict.");
        };
        self.drawn.take_if(|(choice, _)| *choice != self.choice);
        let (_, scenes) = self.drawn.get_or_insert_with(|| {
            let charts = [Evaluated::curves, Evaluated::histogram];
            (self.choice.clone(), charts.map(|chart| chart(evaluated, *metric, *case, candidates)))
        });
        let height = (ui.available_height() / 2.0 - 24.0).max(240.0);
        let series: Vec<_> = candidates.iter().map(|&at| evaluated.candidates[at].name.as_str()).collect();
        page(ui, |ui| {
            for (scene, kind) in scenes.iter().zip(["Curves", "Histogram"]) {
                Canvas::picture(
                    ui,
                    scene,
                    &format!("{kind}: {}, for {}", metric.title(), series.join("; ")),
                    height,
                );
            }
            hint(ui, "Each vertical stroke is a 95% confidence interval.");
        });
    }

    fn choose(&mut self, ui: &mut Ui, evaluated: &Evaluated) {
        let Choice { metric, case, candidates } = &mut self.choice;
        let cases = evaluated.cases.iter().enumerate().map(|(at, name)| (Some(at), name.clone()));
        let cases = [(None, "All days".to_owned())].into_iter().chain(cases);
        cells(ui, &[1.0, 1.0], 130.0, |ui, column| {
            ui.add_space(3.0);
            match column {
                0 => widgets::pick(
                    ui,
                    "Metric",
                    metric,
                    self.metrics.iter().map(|&it| (Some(it), it.title().to_owned())),
                ),
                1 => widgets::pick(ui, "Case", case, cases.clone()),
                _ => {
                    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                    let menu = MenuButton::new(format!("Candidates ({})…", candidates.len())).config(config);
                    widgets::name(&menu.ui(ui, |ui| tick(ui, evaluated, candidates)).0, "Candidates");
                }
            }
        });
    }
}

fn tick(ui: &mut Ui, evaluated: &Evaluated, chosen: &mut Vec<usize>) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.weak(format!("At most {MOST_SERIES} at a time"));
    ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
        for (at, candidate) in evaluated.candidates.iter().enumerate().filter(|(_, it)| it.outcome.is_ok()) {
            let mut is_on = chosen.contains(&at);
            let tick = ui
                .add_enabled(is_on || chosen.len() < MOST_SERIES, Checkbox::new(&mut is_on, &candidate.name));
            widgets::name(&tick, &format!("Chart {}", candidate.name));
            if tick.changed() {
                chosen.retain(|&other| other != at);
                chosen.extend(is_on.then_some(at));
            }
        }
    });
}
