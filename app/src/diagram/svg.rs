//! Writes a scene as SVG, on a light ground, for a file of its own or for a page.

use egui::emath::{Align, Pos2, Rect};
use maud::{Markup, html};
use netwright_model::words::printable;

use super::pen::{DASHES, LINE_WIDTH};
use super::{Font, Ink, Scene, Shape, Text};

const SANS: &str = "Inter, 'Segoe UI', 'Helvetica Neue', Arial, sans-serif";
const MONO: &str = "Hack, 'DejaVu Sans Mono', Menlo, Consolas, monospace";

/// For a file of its own. `title` is read out in place of the picture.
pub fn svg(scene: &Scene, title: &str) -> String {
    let ground = Shape::patch(scene.window(), 8.0, Ink::Canvas);
    picture([&ground].into_iter().chain(scene.within(Rect::EVERYTHING)), scene.window(), title)
}

/// What is seen through a window, for a page, with no ground.
pub fn svg_within(scene: &Scene, window: Rect, title: &str) -> String {
    picture(scene.within(window), window, title)
}

fn picture<'a>(shapes: impl Iterator<Item = &'a Shape>, window: Rect, title: &str) -> String {
    let [x, y, width, height] = [window.left(), window.top(), window.width(), window.height()].map(number);
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox={ (x) " " (y) " " (width) " " (height) }
            width=(width) height=(height) font-family=(SANS) stroke-width=(LINE_WIDTH) {
            title { (printable(title)) }
            @for shape in shapes { (element(shape)) "\n" }
        }
    };
    picture.into_string()
}

fn element(shape: &Shape) -> Markup {
    match shape {
        Shape::Box { rect, radius, fill, stroke } => html! {
            rect x=(number(rect.left())) y=(number(rect.top())) width=(number(rect.width()))
                height=(number(rect.height())) rx=(number(*radius)) fill=(colour(*fill)) stroke=(colour(*stroke)) {}
        },
        Shape::Line { points, ink, dashed } => html! {
            polyline points=(list(points)) fill="none" stroke=(colour(Some(*ink)))
                stroke-dasharray=[dashed.then(|| format!("{} {}", DASHES[0], DASHES[1]))] {}
        },
        Shape::Arrowhead { points, ink } => {
            html! { polygon points=(list(points)) fill=(colour(Some(*ink))) {} }
        }
        Shape::Text(text) => words(text),
        Shape::Tokens { centre, count } => {
            Shape::tokens(*centre, *count).as_ref().map(element).unwrap_or_default()
        }
    }
}

fn words(text: &Text) -> Markup {
    let anchor = match text.align {
        Align::Min => "start",
        Align::Center => "middle",
        Align::Max => "end",
    };
    // Not every renderer knows `dominant-baseline`.
    let baseline = text.at.y + 0.35 * text.font.size();
    html! {
        text x=(number(text.at.x)) y=(number(baseline)) text-anchor=(anchor) font-size=(text.font.size())
            font-family=[(text.font == Font::Code).then_some(MONO)]
            font-weight=[(text.font == Font::Title).then_some(600)] fill=(colour(Some(text.ink))) {
            (printable(&text.text))
        }
    }
}

fn colour(ink: Option<Ink>) -> String {
    ink.map(|ink| ink.rgb(false)).map_or("none".to_owned(), |[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"))
}

fn number(value: f32) -> f32 {
    (value * 10.0).round() / 10.0
}

fn list(points: &[Pos2]) -> String {
    points
        .iter()
        .map(|point| format!("{},{}", number(point.x), number(point.y)))
        .collect::<Vec<_>>()
        .join(" ")
}
