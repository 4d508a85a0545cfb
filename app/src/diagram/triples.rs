//! A small knowledge graph. A thing's classes and literals are listed in its box, and arrows lead to other things.

use egui::emath::{Align, Rect, Vec2, vec2};

use super::arrange::{Arrangement, Edge, Flow, Node, arrange};
use super::geometry::rim;
use super::{Font, Ink, Item, Scene, Shape, Text, shortened};

const MOST_TRIPLES: usize = 80;
const MOST_THINGS: usize = 24;
const LONGEST_LINE: usize = 45;
const PADDING: Vec2 = vec2(8.0, 5.0);
/// Any wider, and a panel would show it too small to read.
const WIDEST: f32 = 900.0;

/// Whether a term in the words of Turtle is an IRI or a blank node. A time has colons too.
fn is_thing(term: &str) -> bool {
    term.starts_with('<')
        || term.contains(':') && term.starts_with(|c: char| c.is_alphabetic() || ":_".contains(c))
}

/// `None` if the picture would be too crowded to read.
pub fn triples(triples: &[Vec<String>]) -> Option<Scene> {
    (triples.len() <= MOST_TRIPLES).then_some(())?;
    let (mut things, mut edges, mut labels) = (Vec::<(&str, Vec<String>)>::new(), Vec::new(), Vec::new());
    for triple in triples {
        let [subject, predicate, object] = &triple[..] else { continue };
        let mut position = |name| {
            things.iter().position(|(other, _)| *other == name).unwrap_or_else(|| {
                things.push((name, vec![shortened(name, LONGEST_LINE)]));
                things.len() - 1
            })
        };
        let (from, is_class) = (position(subject.as_str()), predicate == "rdf:type");
        if is_thing(object) && !is_class && object != subject {
            let words = shortened(predicate, LONGEST_LINE);
            let label = vec2(Font::Code.width(&words) + 6.0, Font::Code.line_height());
            edges.push(Edge { from, to: position(object.as_str()), label });
            labels.push(words);
        } else {
            let line = format!("{} {object}", if is_class { "a" } else { predicate });
            things[from].1.push(shortened(&line, LONGEST_LINE));
        }
    }
    (things.len() <= MOST_THINGS).then_some(())?;
    let node = |(_, lines): &(&str, Vec<String>)| {
        let width = lines.iter().map(|line| Font::Code.width(line)).fold(0.0, f32::max);
        Node {
            size: vec2(width, lines.len() as f32 * Font::Code.line_height()) + 2.0 * PADDING,
            stored: None,
        }
    };
    let nodes: Vec<_> = things.iter().map(node).collect();
    let (boxes, waypoints) = [Flow::Right, Flow::Down].into_iter().find_map(|flow| {
        let Arrangement { centres, waypoints } = arrange(&nodes, &edges, flow);
        let boxes: Vec<_> =
            nodes.iter().zip(centres).map(|(it, at)| Rect::from_center_size(at, it.size)).collect();
        let width = boxes.iter().fold(Rect::NOTHING, |all, it| all.union(*it)).width();
        (width <= WIDEST).then_some((boxes, waypoints))
    })?;
    let (mut items, mut words) = (Vec::new(), Vec::new());
    for ((edge, between), label) in edges.iter().zip(waypoints).zip(&labels) {
        // The layout has left room for the label at the middle one.
        let (first, middle, last) = (*between.first()?, between[between.len() / 2], *between.last()?);
        let ends = [rim(boxes[edge.from], first), rim(boxes[edge.to], last)];
        items.push(Item::decoration(Shape::arrow([&ends[..1], &between, &ends[1..]].concat())));
        let patch = Shape::patch(Rect::from_center_size(middle, edge.label), 4.0, Ink::Label);
        words.push(Item::decoration(vec![patch, Shape::centred(middle, label, Font::Code, Ink::Trigger)]));
    }
    items.extend(words);
    for ((_, lines), &rect) in things.iter().zip(&boxes) {
        let words = lines.iter().enumerate().map(|(row, line)| {
            let at = rect.min + PADDING + vec2(0.0, (row as f32 + 0.5) * Font::Code.line_height());
            Shape::Text(Text::new(
                at,
                Align::Min,
                line,
                Font::Code,
                if row == 0 { Ink::Text } else { Ink::Faint },
            ))
        });
        items.push(Item::decoration([Shape::node(rect, 6.0)].into_iter().chain(words).collect()));
    }
    Some(Scene { items })
}
