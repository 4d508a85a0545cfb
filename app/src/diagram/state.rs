//! The box of a state, a goal or a plan: a name, with lines of code under it.

use egui::emath::{Align, Rect, Vec2, pos2, vec2};
use netwright_model::design::{Agent, Element, Holder, State, StateKind};
use netwright_model::id::AgentId;

use super::label::{Block, COLUMNS};
use super::{Figure, Font, Ink, Item, Shape, Text};

const TITLE: f32 = 44.0;
const FRAME_TITLE: f32 = 32.0;
const PADDING: f32 = 12.0;
const FRAME_PADDING: f32 = 14.0;
const ROW_GAP: f32 = 6.0;
/// A state that would have more lines than this gets longer ones, or it would be a tower of small print.
const MOST_LINES: f32 = 16.0;
const WIDER_COLUMNS: [usize; 2] = [38, 50];
pub(super) const RADIUS: f32 = 12.0;

pub(super) struct Head<'a> {
    pub element: Element,
    pub name: &'a str,
    pub caption: String,
    pub radius: f32,
    pub has_double_rim: bool,
    /// Each is a picture of this element, or of an internal transition.
    pub rows: Vec<(Element, Block)>,
}

impl<'a> Head<'a> {
    /// `lines` are pairs of a keyword and a text, and are left out where the text is empty.
    pub fn new(element: Element, name: &'a str, caption: &str, lines: &[(&str, &str)]) -> Self {
        let rows = keyed(element, lines, COLUMNS).collect();
        Self { element, name, caption: caption.to_owned(), radius: RADIUS, has_double_rim: false, rows }
    }

    pub fn of_state(
        element: Element,
        state: &'a State,
        internal: &[(Element, &str)],
        is_frame: bool,
    ) -> Self {
        let caption = match state.kind {
            StateKind::Idle => "idle",
            StateKind::Failed => "failed",
            StateKind::Ordinary | StateKind::Final => "",
        };
        let (defer, ignore) = (state.defer.join(", "), state.ignore.join(", "));
        let lines =
            [("entry /", &*state.entry), ("exit /", &state.exit), ("defer", &defer), ("ignore", &ignore)];
        let set = |columns| -> Vec<_> {
            let internal = internal.iter().map(|&(element, label)| (element, Block::label(label, columns)));
            keyed(element, &lines, columns).chain(internal).collect()
        };
        // A frame has the width of its contents to fill.
        let most_lines = if is_frame { MOST_LINES / 2.0 } else { MOST_LINES };
        let mut rows = set(COLUMNS);
        for columns in WIDER_COLUMNS {
            if rows.iter().map(|(_, block)| block.size.y).sum::<f32>() > most_lines * Font::Code.line_height()
            {
                rows = set(columns);
            }
        }
        Self { rows, has_double_rim: state.kind.is_end(), ..Self::new(element, &state.name, caption, &[]) }
    }

    pub fn of_body(id: AgentId, agent: &'a Agent, holder: Holder) -> Self {
        let element = holder.element(id);
        let head = match holder {
            Holder::Plan(plan) => {
                let plan = &agent.plans[plan.index()];
                Self::new(element, &plan.name, &format!("plan for {}", plan.goal), &[("if", &plan.context)])
            }
            _ => Self::new(
                element,
                agent.bodies().find(|it| it.0 == holder).map_or("", |it| it.1),
                "machine",
                &[],
            ),
        };
        Self { radius: 3.0, ..head }
    }

    pub fn size(&self) -> Vec2 {
        let title = Font::Title.width(self.name).max(Font::Caption.width(&self.caption)) + 3.0 * PADDING;
        let (_, rows) = self.flow(0.0);
        let rim = if self.has_double_rim && !self.rows.is_empty() { 4.0 } else { 0.0 };
        vec2(title.max(104.0).max(rows.x), self.title() + rows.y + rim).ceil()
    }

    /// The height of a box's name and caption.
    fn title(&self) -> f32 {
        match (self.caption.is_empty(), self.has_double_rim) {
            (true, _) if !self.rows.is_empty() => FRAME_TITLE,
            (false, true) => TITLE + 6.0,
            _ => TITLE,
        }
    }

    /// The corners of the rows, as many side by side as fit in a width, and the room that they take.
    fn flow(&self, width: f32) -> (Vec<Vec2>, Vec2) {
        let (mut pen, mut all) = (vec2(PADDING, ROW_GAP), Vec2::ZERO);
        let place = |(_, block): &(Element, Block)| {
            if pen.x > PADDING && pen.x + block.size.x + PADDING > width {
                pen = vec2(PADDING, all.y);
            }
            let corner = pen;
            all = all.max(corner + block.size + vec2(PADDING, ROW_GAP));
            pen.x += block.size.x + 2.0 * PADDING;
            corner
        };
        (self.rows.iter().map(place).collect(), all)
    }

    pub fn leaf(&self, rect: Rect) -> Vec<Item> {
        let mut title = pos2(rect.center().x, rect.top() + self.title() / 2.0);
        let mut shapes = vec![Shape::node(rect, self.radius)];
        if !self.caption.is_empty() {
            shapes.push(Shape::centred(title + vec2(0.0, 9.0), &self.caption, Font::Caption, Ink::Faint));
            title.y -= 7.0;
        }
        shapes.push(Shape::centred(title, self.name, Font::Title, Ink::Text));
        shapes.extend((!self.rows.is_empty()).then(|| rule(rect, self.title())));
        self.with_rows(Item::of(self.element, Figure::Node, rect, shapes), self.title())
    }

    /// The box round some contents.
    pub fn frame(&self, contents: Rect) -> Vec<Item> {
        let title = Font::Title.width(self.name) + Font::Caption.width(&self.caption) + 3.0 * PADDING;
        let least = title.max(self.flow(0.0).1.x);
        let mut rect = contents.expand(FRAME_PADDING);
        rect = rect.expand2(vec2((least - rect.width()).max(0.0) / 2.0, 0.0));
        let header = FRAME_TITLE + (self.flow(rect.width()).1.y - ROW_GAP).max(0.0);
        rect.min.y -= header;
        let at = rect.min + vec2(PADDING, FRAME_TITLE / 2.0);
        let caption = pos2(rect.right() - PADDING, at.y);
        let shapes = vec![
            Shape::Box { rect, radius: self.radius, fill: Some(Ink::Panel), stroke: Some(Ink::Outline) },
            Shape::Text(Text::new(at, Align::Min, self.name, Font::Title, Ink::Text)),
            Shape::Text(Text::new(caption, Align::Max, &self.caption, Font::Caption, Ink::Faint)),
            rule(rect, header),
        ];
        self.with_rows(Item::of(self.element, Figure::Frame { header }, rect, shapes), FRAME_TITLE - ROW_GAP)
    }

    fn with_rows(&self, mut own: Item, below: f32) -> Vec<Item> {
        own.shapes.extend(self.has_double_rim.then(|| Shape::inner_rim(own.rect, self.radius)));
        let (rect, is_frame) = (own.rect, own.figure != Figure::Node);
        let (corners, _) = self.flow(if is_frame { rect.width() } else { 0.0 });
        let mut items = vec![own];
        for ((element, block), corner) in self.rows.iter().zip(corners) {
            let corner = rect.min + corner + vec2(0.0, below);
            if *element == self.element {
                items[0].shapes.extend(block.shapes(corner));
            } else {
                let width = if is_frame { block.size.x } else { rect.width() - 2.0 * PADDING };
                let row = Rect::from_min_size(corner, vec2(width, block.size.y)).expand2(vec2(5.0, 3.0));
                items.push(Item::of(*element, Figure::Row, row, block.shapes(corner).collect()));
            }
        }
        items
    }
}

fn keyed(element: Element, lines: &[(&str, &str)], columns: usize) -> impl Iterator<Item = (Element, Block)> {
    let lines = lines.iter().filter(|(_, text)| !text.trim().is_empty());
    lines.map(move |(keyword, text)| (element, Block::keyed(keyword, text, columns)))
}

fn rule(rect: Rect, below_top: f32) -> Shape {
    let points = [rect.left(), rect.right()].map(|x| pos2(x, rect.top() + below_top)).to_vec();
    Shape::Line { points, ink: Ink::Rule, dashed: false }
}

pub(super) fn start_mark(state: Rect) -> Item {
    let tip = state.min + vec2(3.0, 3.0);
    let dot = tip - vec2(20.0, 20.0);
    let mut shapes = Shape::arrow(vec![dot, tip]);
    shapes.push(Shape::dot(dot, 6.0, Ink::Text));
    Item::decoration(shapes)
}
