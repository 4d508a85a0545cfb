//! Each planner's shift as a timeline, and each assigner's workers with their loads.

use egui::{Align2, FontId, Rect, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2};
use netwright_model::words::counted;
use netwright_runtime::reasoning::cases::assigner::Rota;
use netwright_runtime::reasoning::cases::shift::{Outcome, Shift, Slot, hours_and_minutes};

use super::title;
use crate::diagram::Ink;
use crate::studio::tabular::{Bar, cells, heading};
use crate::studio::theme::colour;
use crate::studio::widgets::{hint, inked};

const NAMES: f32 = 108.0;
const LANE: f32 = 22.0;
const MOST_TICKS: i64 = 8;
const QUARTER: i64 = 900;
const MOST_LISTED: usize = 100;
const LEGEND: [(Option<Outcome>, &str, Ink); 5] = [
    (None, "planned", Ink::Accent),
    (Some(Outcome::Done), "done", Ink::Good),
    (Some(Outcome::Late), "late", Ink::Warning),
    (Some(Outcome::Failed), "failed", Ink::Error),
    (Some(Outcome::Incident), "incident", Ink::Guard),
];

pub struct Lane<'a> {
    pub name: &'a str,
    pub shift: &'a Shift,
    pub why: Option<String>,
}

/// Each slot with the word and the ink for how it stands.
fn slots(shift: &Shift) -> impl Iterator<Item = (&Slot, &'static str, Ink)> {
    let past = shift.past.iter().map(|(slot, outcome)| (slot, Some(*outcome)));
    past.chain(shift.plan.iter().map(|slot| (slot, None))).filter_map(|(slot, outcome)| {
        LEGEND.iter().find(|it| it.0 == outcome).map(|&(_, word, ink)| (slot, word, ink))
    })
}

/// `now` is in seconds on the minds' clock, and `chosen` is a position among the lanes.
pub fn show(ui: &mut Ui, lanes: &[Lane], now: i64, chosen: &mut usize) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.horizontal_wrapped(|ui| {
        title(ui, "Shifts");
        LEGEND.iter().for_each(|(_, word, ink)| _ = ui.label(inked(ui, format!("● {word}"), *ink).small()));
    });
    let lanes: Vec<_> = lanes.iter().filter(|it| it.shift.length > 0).collect();
    let ends =
        lanes.iter().flat_map(|it| slots(it.shift).map(|(slot, ..)| slot.end).chain([it.shift.length]));
    let Some(end) = ends.max() else { return drop(hint(ui, "No shift has begun yet.")) };
    let (scale, _) = ui.allocate_exact_size(vec2(ui.available_width(), 15.0), Sense::hover());
    let x = |time: i64| {
        scale.left() + NAMES + (scale.width() - NAMES).max(0.0) * time.clamp(0, end) as f32 / end as f32
    };
    let step = ((end - 1) / MOST_TICKS / QUARTER + 1).cast_unsigned().next_power_of_two() as usize
        * QUARTER as usize;
    let (small, ticks) = (FontId::proportional(11.0), (0..end).step_by(step));
    for tick in ticks.clone() {
        let (at, words) = (egui::pos2(x(tick), scale.center().y), format!("+{}", hours_and_minutes(tick)));
        ui.painter_at(scale).text(at, Align2::LEFT_CENTER, words, small.clone(), colour(ui, Ink::Faint));
    }
    *chosen = (*chosen).min(lanes.len() - 1);
    for (at, Lane { name, shift, .. }) in lanes.iter().enumerate() {
        let (row, lane) = ui.allocate_exact_size(vec2(scale.width(), LANE), Sense::click());
        lane.widget_info(|| {
            WidgetInfo::selected(WidgetType::Button, true, *chosen == at, format!("Shift of {name}"))
        });
        lane.clicked().then(|| *chosen = at);
        let (painter, names) = (ui.painter_at(row), row.with_max_x(x(0) - 2.0));
        let span = |from, until| Rect::from_x_y_ranges(x(from)..=x(until).max(x(from) + 3.0), row.y_range());
        (*chosen == at).then(|| painter.rect_filled(names, 3.0, colour(ui, Ink::AccentWash)));
        let place = row.left_center() + vec2(3.0, 0.0);
        ui.painter_at(names).text(
            place,
            Align2::LEFT_CENTER,
            name,
            FontId::proportional(12.0),
            colour(ui, Ink::Text),
        );
        painter.rect_filled(span(0, shift.length), 2.0, colour(ui, Ink::Canvas));
        ticks.clone().for_each(|tick| {
            _ = painter.vline(x(tick), row.y_range(), Stroke::new(1.0, colour(ui, Ink::Rule)))
        });
        let mut hovered = None;
        for (slot, word, ink) in slots(shift) {
            let (bar, ink) = (span(slot.start, slot.end).shrink2(vec2(0.0, 2.0)), colour(ui, ink));
            painter.rect(bar, 2.0, ink.gamma_multiply(0.3), Stroke::new(1.0, ink), StrokeKind::Inside);
            let first_word = slot.title.split(' ').next().unwrap_or_default();
            let mut captions = [usize::MAX, 4, 3, 1].into_iter().map(|letters| {
                let caption = first_word.chars().take(letters).collect();
                painter.layout_no_wrap(caption, FontId::proportional(9.5), colour(ui, Ink::Text))
            });
            if let Some(words) = captions.find(|it| it.size().x + 2.0 < bar.width()) {
                painter.galley(bar.center() - words.size() / 2.0, words, colour(ui, Ink::Text));
            }
            hovered = hovered
                .or(lane.hover_pos().filter(|it| bar.contains(*it)).map(|_| format!("{slot}: {word}")));
        }
        if shift.is_open {
            painter.vline(x(now - shift.began), row.y_range(), Stroke::new(1.5, colour(ui, Ink::Text)));
        }
        hovered.map(|words| lane.on_hover_text_at_pointer(words));
    }
    details(ui, lanes[*chosen]);
}

fn details(ui: &mut Ui, Lane { name, shift, why }: &Lane) {
    ui.add_space(4.0);
    why.iter().for_each(|why| _ = ui.label(inked(ui, format!("{name}: {why}"), Ink::Guard)));
    for (_, title) in shift.left.iter().take(MOST_LISTED) {
        ui.label(inked(ui, format!("Left out: {title}"), Ink::Warning));
    }
    let header =
        egui::CollapsingHeader::new(format!("Its tasks, and {} in memory", counted(shift.cases, "shift")));
    header.id_salt("tasks of the shift").show(ui, |ui| {
        for (slot, word, ink) in slots(shift) {
            ui.label(
                inked(ui, format!("{slot}: {word}"), if ink == Ink::Accent { Ink::Text } else { ink })
                    .size(12.0),
            );
        }
    });
}

pub fn rota(ui: &mut Ui, rota: &Rota) {
    ui.spacing_mut().item_spacing.y = 3.0;
    heading(ui, &format!("{} in memory", counted(rota.cases, "case")));
    for pair in rota.loads[..rota.loads.len().min(MOST_LISTED)].chunks(2) {
        cells(ui, &[1.0, 1.0], 0.0, |ui, at| {
            let Some(load) = pair.get(at) else { return };
            let figures =
                format!("{}, {} of {} min", counted(load.tasks, "task"), load.taken / 60, load.length / 60);
            let share = load.taken as f64 / load.length as f64;
            Bar { name: &load.name, words: [&load.name, &figures], share, is_marked: false }
                .show(ui, Sense::hover());
        });
    }
    if !rota.left.is_empty() {
        let tasks: Vec<_> = rota.left.iter().take(MOST_LISTED).map(i64::to_string).collect();
        let words = format!("Nobody has room for {}: {}", counted(rota.left.len(), "task"), tasks.join(", "));
        ui.label(inked(ui, words, Ink::Warning));
    }
}
