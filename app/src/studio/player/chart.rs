//! The message sequence chart: a line for each instance, and a row for each thing that happened.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    FontId, Painter, Pos2, Rangef, Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType,
    pos2, vec2,
};
use netwright_model::id::InstanceId;

use super::Player;
use super::frames::Event;
use crate::analysis::Subject;
use crate::diagram::Ink;
use crate::studio::nets::program;
use crate::studio::theme::{self, colour};
use crate::studio::widgets::placeholder;

const ROW: f32 = 25.0;
const HEADER: f32 = 28.0;
const LEAST_COLUMN: f32 = 62.0;
/// In a narrower column the name is set smaller.
const WIDE_COLUMN: f32 = 72.0;

struct Chart<'a> {
    ui: &'a Ui,
    painter: &'a Painter,
    area: Rect,
    column: f32,
}

impl Player {
    pub fn chart(&mut self, ui: &mut Ui, subject: &Subject) {
        let (Some(program), Some(run)) = (program(subject), &self.run) else {
            return placeholder(ui, "The messages of a run are charted here.");
        };
        let events =
            run.frames.iter().enumerate().flat_map(|(at, frame)| frame.events.iter().map(move |it| (at, it)));
        let (rows, position): (Vec<_>, _) = (events.collect(), self.position());
        let names: Vec<_> = program.agents.iter().map(|agent| agent.name.as_str()).collect();
        let column = ((ui.available_width() - 4.0) / names.len().max(1) as f32).max(LEAST_COLUMN);
        let has_moved = ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or_default(ui.id()), (position, rows.len()))
        }) != (position, rows.len());
        let shown =
            ScrollArea::both().auto_shrink(false).animated(false).show_viewport(ui, |ui, viewport| {
                let size = vec2(
                    column * names.len() as f32,
                    (HEADER + ROW * (rows.len() as f32 + 0.5)).max(viewport.height()),
                );
                let (area, response) = ui.allocate_exact_size(size, Sense::click());
                let band = |row: usize| {
                    Rect::from_min_size(
                        area.min + vec2(0.0, HEADER + 4.0 + ROW * row as f32),
                        vec2(size.x, ROW),
                    )
                };
                let [first, after] =
                    [position, position + 1].map(|frame| rows.partition_point(|(at, _)| *at < frame));
                let current = Rect::from_min_max(band(first).min, band(after).right_top());
                if has_moved {
                    // Among many instances, the one that acts may be far to the side.
                    let across = match rows[first..after].first() {
                        Some((_, (instance, ..))) => {
                            let middle = area.left() + (instance.index() as f32 + 0.5) * column;
                            Rangef::point(middle).expand(2.0 * column).intersection(area.x_range())
                        }
                        None => viewport.translate(area.min.to_vec2()).x_range(),
                    };
                    let down = current.expand(HEADER + 8.0).y_range();
                    ui.scroll_to_rect(Rect::from_x_y_ranges(across, down), None);
                }
                let chart = Chart { ui, painter: ui.painter(), area, column };
                chart.painter.rect_filled(current, 0.0, colour(ui, Ink::AccentWash));
                for at in 0..names.len() {
                    chart.painter.vline(chart.x(at.into()), area.y_range(), (1.0, colour(ui, Ink::Rule)));
                }
                let skipped = ((viewport.top() - HEADER) / ROW).max(0.0) as usize;
                for (row, (at, (instance, event, words))) in
                    rows.iter().enumerate().skip(skipped).take((viewport.height() / ROW) as usize + 2)
                {
                    let mut painter = chart.painter.clone();
                    painter.set_opacity(if *at > position { 0.35 } else { 1.0 });
                    Chart { painter: &painter, ..chart }.event(
                        band(row).center().y,
                        *instance,
                        *event,
                        words,
                        if *at == position { Ink::AccentWash } else { Ink::Panel },
                    );
                    let told = match event {
                        Event::Send(to) => {
                            format!("{words} from {} to {}", names[instance.index()], names[to.index()])
                        }
                        _ => format!("{}: {words}", names[instance.index()]),
                    };
                    let widget = ui.interact(band(row), response.id.with(row), Sense::hover());
                    widget.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, &told));
                    widget.on_hover_text_at_pointer(told);
                }
                chart.header(area.top() + viewport.top(), &names);
                let pointer = response.interact_pointer_pos().filter(|_| response.clicked())?;
                rows.get(((pointer.y - band(0).top()) / ROW) as usize).map(|(at, _)| *at)
            });
        shown.inner.into_iter().for_each(|frame| self.seek(frame));
    }
}

impl Chart<'_> {
    fn x(&self, instance: InstanceId) -> f32 {
        (self.area.left() + (instance.index() as f32 + 0.5) * self.column).round()
    }

    fn header(&self, top: f32, names: &[&str]) {
        let rect = Rect::from_x_y_ranges(self.area.x_range(), top..=top + HEADER);
        self.painter.rect_filled(rect.with_min_y(top - ROW), 0.0, colour(self.ui, Ink::Panel));
        self.painter.hline(rect.x_range(), rect.bottom(), (1.0, colour(self.ui, Ink::Rule)));
        for (at, name) in names.iter().enumerate() {
            self.words(
                pos2(self.x(at.into()), rect.center().y),
                name,
                theme::strong(if self.column < WIDE_COLUMN { 10.5 } else { 12.0 }),
                self.column - 2.0,
                Ink::Text,
                None,
            );
        }
    }

    /// Centred if there is room, and on a ground if one is given, with its rim.
    fn words(&self, centre: Pos2, text: &str, font: FontId, room: f32, ink: Ink, ground: Option<(Ink, Ink)>) {
        let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour(self.ui, ink));
        job.wrap = TextWrapping::truncate_at_width(room);
        let galley = self.painter.layout_job(job);
        let mut rect = Rect::from_center_size(centre, galley.size());
        let (left, right) = (self.area.left() + 8.0 - rect.left(), self.area.right() - 8.0 - rect.right());
        rect = rect.translate(vec2(left.max(0.0) + right.min(0.0), 0.0));
        if let Some((fill, rim)) = ground {
            self.painter.rect(
                rect.expand2(vec2(5.0, 2.0)),
                6.0,
                colour(self.ui, fill),
                (1.0, colour(self.ui, rim)),
                StrokeKind::Inside,
            );
        }
        self.painter.galley(rect.min, galley, colour(self.ui, ink));
    }

    /// `band` is the ground of its row, with which plain words hide the lines behind them.
    fn event(&self, y: f32, instance: InstanceId, event: Event, words: &str, band: Ink) {
        let (at, room, font) =
            (pos2(self.x(instance), y), self.area.width() - 16.0, FontId::proportional(11.5));
        let (words, ink, ground) = match event {
            Event::Send(to) => {
                let stroke = Stroke::new(1.4, colour(self.ui, Ink::Message));
                let (start, tip) = (at + vec2(0.0, 7.0), pos2(self.x(to), y + 7.0));
                let back = vec2(8.0 * (start.x - tip.x).signum(), 0.0);
                let (middle, font) = (start.lerp(tip, 0.5) - vec2(0.0, 9.0), FontId::monospace(11.5));
                self.words(middle, words, font, room, Ink::Message, Some((band, band)));
                self.painter.line_segment([start, tip], stroke);
                let head = vec![tip, tip + back + vec2(0.0, 3.5), tip + back - vec2(0.0, 3.5)];
                self.painter.add(egui::Shape::convex_polygon(head, stroke.color, Stroke::NONE));
                return;
            }
            Event::Input => (format!("→ {}", words.replace('`', "")), Ink::Trigger, (Ink::Label, Ink::Label)),
            Event::Enter => (words.to_owned(), Ink::Text, (Ink::Surface, Ink::Outline)),
            Event::Remark => (words.to_owned(), Ink::Faint, (band, band)),
            Event::Trouble => (format!("✗ {words}"), Ink::Error, (Ink::ErrorWash, Ink::ErrorWash)),
        };
        self.words(at, &words, font, room, ink, Some(ground));
    }
}
