//! Events, situations and plans on one axis of time, and what made the chosen situation.

use std::collections::BTreeMap;

use egui::{
    Align2, FontId, Rangef, Rect, Response, Sense, Shape, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2,
};

use super::episodes::{Episode, Episodes, Group, Mark, Span, Time};
use super::title;
use crate::diagram::Ink;
use crate::studio::live::clock;
use crate::studio::player::frames::elapsed;
use crate::studio::tabular::heading;
use crate::studio::theme::colour;
use crate::studio::widgets::{self, hint, inked};

const NAMES: f32 = 140.0;
const LANE: f32 = 17.0;
const MOST_TICKS: Time = 6;
const SECOND: Time = 1000;
const RANGES: [(Option<Time>, &str); 4] = [
    (None, "All"),
    (Some(3600 * SECOND), "1 h"),
    (Some(600 * SECOND), "10 min"),
    (Some(60 * SECOND), "1 min"),
];
/// In seconds.
const STEPS: [Time; 15] = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200, DAY];
const DAY: Time = 86_400;

#[derive(Clone, Copy)]
pub enum Clock {
    Simulated,
    OfDay,
}

#[derive(Default)]
pub struct Timeline {
    /// How far back it reaches; absent for all that is remembered.
    range: Option<Time>,
    /// A situation's title and beginning. Until one is chosen, the latest is.
    chosen: Option<(String, u64)>,
}

struct Axis {
    times: [Time; 2],
    across: Rangef,
    ticks: Vec<Time>,
    clock: Clock,
}

impl Axis {
    fn new(ui: &Ui, [first, now]: [Time; 2], clock: Clock) -> Self {
        let first = first.min(now - 5 * SECOND);
        let least = (now - first) / MOST_TICKS / SECOND + 1;
        let step = STEPS.into_iter().find(|step| *step >= least).unwrap_or((least / DAY + 1) * DAY) * SECOND;
        let ticks =
            (first.div_euclid(step)..=now / step).map(|it| it * step).filter(|it| *it >= first.max(0));
        let all = ui.available_rect_before_wrap();
        let across = Rangef::new(all.left() + NAMES + 8.0, all.right() - 8.0);
        Self { times: [first, now], across, ticks: ticks.collect(), clock }
    }

    fn x(&self, time: Time) -> f32 {
        let [first, now] = self.times;
        self.across.min + self.across.span() * (time.clamp(first, now) - first) as f32 / (now - first) as f32
    }

    fn shows(&self, time: Time) -> bool {
        time >= self.times[0]
    }

    fn words(&self, time: Time) -> String {
        let millis = time.max(0).cast_unsigned();
        match self.clock {
            Clock::Simulated => elapsed(millis),
            Clock::OfDay if self.times[1] - time < DAY * SECOND => clock(millis),
            Clock::OfDay => crate::record::local(millis).strftime("%d %b %H:%M").to_string(),
        }
    }

    fn scale(&self, ui: &mut Ui) {
        let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), LANE), Sense::hover());
        for &tick in &self.ticks {
            let words = ui.painter().layout_no_wrap(
                self.words(tick),
                FontId::proportional(11.0),
                colour(ui, Ink::Faint),
            );
            let left = (self.x(tick) - words.size().x / 2.0).min(row.right() - words.size().x);
            ui.painter().galley(pos2(left, row.top() + 2.0), words, colour(ui, Ink::Faint));
        }
    }

    /// Returns the height of its middle.
    fn lane(&self, ui: &mut Ui, name: &str, ink: Ink) -> f32 {
        let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), LANE), Sense::hover());
        let names = row.with_max_x(row.left() + NAMES);
        let (at, font) = (row.left_center() + vec2(8.0, 0.0), FontId::proportional(12.0));
        if ui.painter_at(names).text(at, Align2::LEFT_CENTER, name, font, colour(ui, ink)).right()
            > names.right()
        {
            response.on_hover_text(name);
        }
        ui.painter().rect_filled(
            row.with_min_x(names.right()).shrink2(vec2(0.0, 0.5)),
            2.0,
            colour(ui, Ink::Canvas),
        );
        for &tick in &self.ticks {
            ui.painter().vline(self.x(tick), row.y_range(), Stroke::new(1.0, colour(ui, Ink::Rule)));
        }
        row.center().y
    }

    /// A synthetic event is a diamond, and a cause of the chosen situation has a ring.
    fn mark(&self, ui: &Ui, y: f32, mark: &Mark, is_cause: bool) {
        let (at, ink) =
            (pos2(self.x(mark.at), y), colour(ui, if is_cause { Ink::Accent } else { Ink::Wire }));
        if mark.is_synthetic {
            let corners = [(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)].map(|(x, y)| at + vec2(x, y));
            ui.painter().add(Shape::convex_polygon(corners.into(), colour(ui, Ink::Guard), Stroke::NONE));
        } else {
            ui.painter().circle_filled(at, 3.0, ink);
        }
        if is_cause {
            ui.painter().circle_stroke(at, 6.5, Stroke::new(1.5, ink));
        }
        let (rect, id) =
            (Rect::from_center_size(at, vec2(8.0, LANE)), ui.id().with((&mark.words, mark.at, y.to_bits())));
        if ui.rect_contains_pointer(rect) {
            ui.interact(rect, id, Sense::hover()).on_hover_text(format!(
                "{}: {}",
                self.words(mark.at),
                mark.words
            ));
        }
    }

    fn during(&self, span: Span) -> String {
        let end = span.end.map_or("until now".to_owned(), |end| format!("to {}", self.words(end)));
        format!("from {} {end}", self.words(span.start))
    }

    /// `None` if it is out of view.
    fn bar(&self, ui: &Ui, y: f32, span: Span, name: &str, ink: Ink, is_chosen: bool) -> Option<Response> {
        let end = Some(span.end.unwrap_or(Time::MAX)).filter(|end| self.shows(*end))?;
        let left = self.x(span.start) - 1.0;
        let rect = Rect::from_x_y_ranges(left..=self.x(end).max(left + 6.0), y - 6.0..=y + 6.0);
        let edge = Stroke::new(if is_chosen { 2.0 } else { 0.0 }, colour(ui, Ink::Accent));
        let fill = colour(ui, ink).gamma_multiply(if is_chosen { 1.0 } else { 0.6 });
        ui.painter().rect(rect, 3.0, fill, edge, egui::StrokeKind::Outside);
        let response = ui.interact(rect, ui.id().with((name, span.start, y.to_bits())), Sense::click());
        let words = format!("{name}, {}", self.during(span));
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &words));
        Some(response.on_hover_text(words))
    }
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, episodes: &Episodes, clock: Clock) {
        ui.horizontal(|ui| {
            title(ui, "Events, situations and plans");
            widgets::from_right(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                RANGES
                    .into_iter()
                    .for_each(|(range, words)| drop(ui.selectable_value(&mut self.range, range, words)));
            });
        });
        let marks = episodes.groups.iter().flat_map(|it| it.events.values().flatten()).map(|it| it.at);
        let Some(first) = marks.chain(episodes.all().map(|(_, it)| it.span.start)).min() else {
            return drop(hint(ui, "No recogniser has been told of an event yet."));
        };
        let axis = Axis::new(ui, [self.range.map_or(first, |it| episodes.now - it), episodes.now], clock);
        let is_chosen =
            |it: &Episode| self.chosen.as_ref().is_some_and(|own| (&own.0, own.1) == (&it.title, it.began));
        let chosen = episodes.all().max_by_key(|(_, it)| (is_chosen(it), it.span.start));
        ui.scope(|ui| {
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 0.0);
            axis.scale(ui);
            episodes.groups.iter().for_each(|group| self.group(ui, &axis, group, chosen));
        });
        match chosen {
            Some((_, episode)) => explain(ui, &axis, episode, episodes.watched_from),
            None => drop(hint(ui, "No situation has begun yet.")),
        }
    }

    fn group(&mut self, ui: &mut Ui, axis: &Axis, group: &Group, chosen: Option<(&Group, &Episode)>) {
        heading(ui, &group.title);
        let own = chosen.filter(|(whose, _)| whose.title == group.title).map(|(_, it)| it);
        let causes = own.map_or(&[][..], |it| &it.causes);
        let mut lanes: Vec<_> = group.events.iter().collect();
        lanes.sort_by_key(|(_, marks)| marks.iter().any(|it| it.is_synthetic));
        let mut heights = BTreeMap::new();
        for (kind, marks) in lanes {
            let is_rule = marks.iter().any(|it| it.is_synthetic);
            let y = *heights.entry(kind).or_insert(axis.lane(
                ui,
                kind,
                if is_rule { Ink::Guard } else { Ink::Text },
            ));
            let (theirs, others): (Vec<_>, Vec<_>) = marks.iter().partition(|it| causes.contains(it));
            let all = others.into_iter().map(|it| (it, false)).chain(theirs.into_iter().map(|it| (it, true)));
            all.filter(|(it, _)| axis.shows(it.at)).for_each(|(it, is_cause)| axis.mark(ui, y, it, is_cause));
        }
        for (lane, episodes) in &group.situations {
            let y = axis.lane(ui, lane, Ink::Warning);
            for episode in episodes {
                let is_chosen = own.is_some_and(|it| std::ptr::eq(it, episode));
                for cause in causes.iter().filter(|it| is_chosen && axis.shows(it.at)) {
                    let from = pos2(axis.x(cause.at), heights.get(&cause.kind).map_or(y, |it| it + 6.5));
                    let line = vec![from, pos2(from.x, y), pos2(axis.x(episode.span.start), y)];
                    ui.painter().line(line, Stroke::new(1.0, colour(ui, Ink::Accent)));
                }
                if axis
                    .bar(ui, y, episode.span, &episode.title, Ink::Warning, is_chosen)
                    .is_some_and(|it| it.clicked())
                {
                    self.chosen = Some((episode.title.clone(), episode.began));
                    ui.ctx().request_repaint();
                }
            }
        }
        for (plan, spans) in &group.plans {
            let (y, name) =
                (axis.lane(ui, &format!("plan {plan}"), Ink::Good), format!("{}.{plan}", group.title));
            for &span in spans {
                let is_started = chosen.is_some_and(|(_, it)| it.plans.contains(&(name.clone(), span.start)));
                axis.bar(ui, y, span, &format!("the plan {name}"), Ink::Good, is_started);
            }
        }
    }
}

fn explain(ui: &mut Ui, axis: &Axis, episode: &Episode, watched_from: Time) {
    ui.separator();
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 0.0);
    title(ui, &format!("{}, {}", episode.title, axis.during(episode.span)));
    for cause in &episode.causes {
        ui.label(inked(ui, format!("Made by {} ({})", cause.words, axis.words(cause.at)), Ink::Trigger));
    }
    for (plan, start) in &episode.plans {
        let by = if matches!(axis.clock, Clock::OfDay) && *start == watched_from { "by " } else { "" };
        ui.label(inked(ui, format!("Started the plan {plan} ({by}{})", axis.words(*start)), Ink::Good));
    }
    hint(ui, "Click another situation's bar to see what made it.");
}
