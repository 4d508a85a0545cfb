//! A picture as a list of items, each made of a few plain shapes.

use egui::emath::{Align, Pos2, Rect, Vec2, pos2, vec2};
use netwright_model::design::{Element, Point};
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::Tokens;

use super::Ink;

/// Items are listed from the back to the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub subject: Option<Subject>,
    pub figure: Figure,
    /// A node's box, or the box of a label.
    pub rect: Rect,
    pub shapes: Vec<Shape>,
}

/// What an item is a picture of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Element(Element),
    Place(PlaceId),
    Transition(TransitionId),
    /// The arcs, either way, between a place and a transition.
    Arc(PlaceId, TransitionId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Node,
    /// A box round other items. Below its header it is their background.
    Frame {
        header: f32,
    },
    /// The line of an arrow.
    Wire,
    /// The words on an arrow. A stored bend is measured from `origin`.
    Label {
        origin: Pos2,
    },
    /// Words inside a node.
    Row,
    Decoration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A circle is a square whose radius is half its side.
    Box {
        rect: Rect,
        radius: f32,
        fill: Option<Ink>,
        stroke: Option<Ink>,
    },
    Line {
        points: Vec<Pos2>,
        ink: Ink,
        dashed: bool,
    },
    Arrowhead {
        points: [Pos2; 3],
        ink: Ink,
    },
    Text(Text),
    /// What a place holds; see [`Shape::tokens`].
    Tokens {
        centre: Pos2,
        count: Tokens,
    },
}

/// One line of text in one colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// Halfway up the line, at the side that `align` names.
    pub at: Pos2,
    pub align: Align,
    pub text: String,
    pub font: Font,
    pub ink: Ink,
    /// Where in its label the text starts, in bytes, so that a mistake can be underlined.
    pub offset: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    Title,
    Caption,
    Code,
}

impl Font {
    pub fn size(self) -> f32 {
        match self {
            Self::Title => 15.0,
            Self::Caption | Self::Code => 12.0,
        }
    }

    pub fn line_height(self) -> f32 {
        self.size() + 3.0
    }

    /// Exact for code, and a little generous otherwise: a reader of the SVG may have other fonts.
    pub fn width(self, text: &str) -> f32 {
        let ems = |c: char| match c {
            '\u{2e80}'.. => 1.0,
            _ if self == Self::Code => 0.602,
            'i' | 'j' | 'l' | 'f' | 'r' | 't' | 'I' | ' ' | '.' | ',' | ':' => 0.38,
            'm' | 'w' | 'M' | 'W' => 0.98,
            'Ж' | 'М' | 'Ф' | 'Ш' | 'Щ' | 'Ы' | 'Ю' | 'Љ' | 'Њ' | 'Μ' | 'Æ' | 'Œ' => 1.05,
            'ж' | 'м' | 'ф' | 'ш' | 'щ' | 'ы' | 'ю' | 'љ' | 'њ' | 'ω' | 'æ' | 'œ' => 0.88,
            _ if c.is_uppercase() => 0.74,
            _ => 0.63,
        };
        text.chars().map(ems).sum::<f32>() * self.size()
    }
}

impl Text {
    pub(super) fn new(at: Pos2, align: Align, text: &str, font: Font, ink: Ink) -> Self {
        Self { at, align, text: text.to_owned(), font, ink, offset: None }
    }
}

impl Shape {
    pub(super) fn inked_arrow(points: Vec<Pos2>, colour: Ink, is_dashed: bool) -> Vec<Self> {
        let mut shapes = Self::arrow(points);
        for shape in &mut shapes {
            match shape {
                Self::Line { ink, dashed, .. } => (*ink, *dashed) = (colour, is_dashed),
                Self::Arrowhead { ink, .. } => *ink = colour,
                _ => {}
            }
        }
        shapes
    }

    pub(super) fn node(rect: Rect, radius: f32) -> Self {
        Self::Box { rect, radius, fill: Some(Ink::Surface), stroke: Some(Ink::Outline) }
    }

    /// What makes the rim of a final state double.
    pub(super) fn inner_rim(rect: Rect, radius: f32) -> Self {
        Self::Box { rect: rect.shrink(3.0), radius: radius - 3.0, fill: None, stroke: Some(Ink::Outline) }
    }

    pub(super) fn patch(rect: Rect, radius: f32, ink: Ink) -> Self {
        Self::Box { rect, radius, fill: Some(ink), stroke: None }
    }

    pub(super) fn dot(centre: Pos2, radius: f32, ink: Ink) -> Self {
        Self::patch(Rect::from_center_size(centre, Vec2::splat(2.0 * radius)), radius, ink)
    }

    pub(super) fn centred(at: Pos2, text: &str, font: Font, ink: Ink) -> Self {
        Self::Text(Text::new(at, Align::Center, text, font, ink))
    }

    /// How a count of tokens looks.
    pub fn tokens(centre: Pos2, count: Tokens) -> Option<Self> {
        match count {
            0 => None,
            1 => Some(Self::dot(centre, 5.0, Ink::Text)),
            _ => Some(Self::centred(centre, &count.to_string(), Font::Caption, Ink::Text)),
        }
    }

    /// A head whose tip is at `tip`, on a line that comes from `from`.
    pub(super) fn arrowhead(from: Pos2, tip: Pos2) -> Self {
        let along = (tip - from).normalized();
        let (base, side) = (tip - along * 10.0, along.rot90() * 4.2);
        Self::Arrowhead { points: [tip, base + side, base - side], ink: Ink::Wire }
    }

    /// A line with a head at its end.
    pub(super) fn arrow(points: Vec<Pos2>) -> Vec<Self> {
        let head = points.last().and_then(|&tip| {
            let from = points.iter().rev().find(|point| point.distance(tip) > 8.0).or(points.first())?;
            Some(Self::arrowhead(*from, tip))
        });
        [Self::Line { points, ink: Ink::Wire, dashed: false }].into_iter().chain(head).collect()
    }

    pub fn bounds(&self) -> Rect {
        match self {
            Self::Box { rect, .. } => *rect,
            Self::Tokens { centre, .. } => Rect::from_pos(*centre),
            Self::Line { points, .. } => Rect::from_points(points),
            Self::Arrowhead { points, .. } => Rect::from_points(points),
            Self::Text(text) => {
                let size = vec2(text.font.width(&text.text), text.font.line_height());
                Rect::from_min_size(text.at - size * vec2(text.align.to_factor(), 0.5), size)
            }
        }
    }

    fn translate(&mut self, by: Vec2) {
        match self {
            Self::Box { rect, .. } => *rect = rect.translate(by),
            Self::Line { points, .. } => points.iter_mut().for_each(|point| *point += by),
            Self::Arrowhead { points, .. } => points.iter_mut().for_each(|point| *point += by),
            Self::Text(Text { at, .. }) | Self::Tokens { centre: at, .. } => *at += by,
        }
    }
}

impl Item {
    pub(super) fn of(element: Element, figure: Figure, rect: Rect, shapes: Vec<Shape>) -> Self {
        Self { subject: Some(Subject::Element(element)), figure, rect, shapes }
    }

    pub(super) fn decoration(shapes: Vec<Shape>) -> Self {
        Self { subject: None, figure: Figure::Decoration, rect: bounds(&shapes), shapes }
    }

    pub(super) fn wire(element: Element, points: Vec<Pos2>) -> Self {
        Self::of(element, Figure::Wire, Rect::from_points(&points), Shape::arrow(points))
    }

    pub fn element(&self) -> Option<Element> {
        match self.subject {
            Some(Subject::Element(element)) => Some(element),
            _ => None,
        }
    }

    pub(super) fn translate(&mut self, by: Vec2) {
        self.rect = self.rect.translate(by);
        if let Figure::Label { origin } = &mut self.figure {
            *origin += by;
        }
        self.shapes.iter_mut().for_each(|shape| shape.translate(by));
    }

    /// The points of an arrow's line.
    pub fn line(&self) -> Option<&[Pos2]> {
        match (self.figure, self.shapes.first()) {
            (Figure::Wire, Some(Shape::Line { points, .. })) => Some(points),
            _ => None,
        }
    }

    pub fn bounds(&self) -> Rect {
        bounds(&self.shapes)
    }
}

impl Scene {
    /// [`Rect::NOTHING`] if the scene is empty.
    pub fn bounds(&self) -> Rect {
        bounds(self.items.iter().flat_map(|item| &item.shapes))
    }

    /// What a file of its own shows: all of it, with a margin.
    pub fn window(&self) -> Rect {
        Some(self.bounds()).filter(Rect::is_finite).unwrap_or(Rect::ZERO).expand(16.0)
    }

    /// The shapes that can be seen through a window, from the back to the front.
    pub fn within(&self, window: Rect) -> impl Iterator<Item = &Shape> {
        self.items.iter().flat_map(|item| &item.shapes).filter(move |shape| shape.bounds().intersects(window))
    }

    /// For a white ground, in place of the canvas.
    pub fn on_paper(mut self) -> Self {
        for shape in self.items.iter_mut().flat_map(|item| &mut item.shapes) {
            if let Shape::Box { fill: Some(ink @ Ink::Canvas), .. } = shape {
                *ink = Ink::Panel;
            }
        }
        self
    }

    /// The frontmost item that shows the element: for an arrow, its label.
    pub fn find(&self, element: Element) -> Option<&Item> {
        self.items.iter().rfind(|item| item.element() == Some(element))
    }

    pub(super) fn translate(&mut self, by: Vec2) {
        self.items.iter_mut().for_each(|item| item.translate(by));
    }
}

fn bounds<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Rect {
    shapes.into_iter().fold(Rect::NOTHING, |all, shape| all.union(shape.bounds()))
}

/// A stored point, unless a file gave one that cannot be drawn.
pub fn position(stored: Option<Point>) -> Option<Pos2> {
    const FARTHEST: f32 = 1e6;
    stored.filter(|Point(x, y)| x.abs() <= FARTHEST && y.abs() <= FARTHEST).map(|Point(x, y)| pos2(x, y))
}

/// The point to store for a position. Whole numbers keep the file tidy.
pub fn point(at: Pos2) -> Point {
    Point(at.x.round(), at.y.round())
}
