//! The graph of a Bayesian network.

use egui::emath::{Rect, Vec2, vec2};
use netwright_model::design::{Network, RandomVariable};

use super::arrange::{Edge, Flow, Node, arrange};
use super::geometry::rim;
use super::{Font, Ink, Item, Scene, Shape};

/// A variable's last value is a faint node of its own.
pub fn network(network: &Network) -> Scene {
    let mut names: Vec<_> = network.variables.iter().map(|it| it.name.clone()).collect();
    let mut edges = Vec::new();
    for (to, variable) in network.variables.iter().enumerate() {
        for (name, is_last) in variable.given.iter().map(|given| RandomVariable::parent(given)) {
            let name = if is_last { format!("last {name}") } else { name.to_owned() };
            names.extend((is_last && !names.contains(&name)).then(|| name.clone()));
            let from = names.iter().position(|other| *other == name).filter(|&from| from != to);
            edges.extend(from.map(|from| Edge { from, to, label: Vec2::ZERO }));
        }
    }
    let node = |name: &String| Node { size: vec2(Font::Caption.width(name) + 20.0, 24.0), stored: None };
    let nodes: Vec<_> = names.iter().map(node).collect();
    let arranged = arrange(&nodes, &edges, Flow::Right);
    let boxes: Vec<_> =
        nodes.iter().zip(arranged.centres).map(|(node, at)| Rect::from_center_size(at, node.size)).collect();
    let arrows = edges.iter().zip(arranged.waypoints).map(|(edge, between)| {
        let (from, to) = (boxes[edge.from], boxes[edge.to]);
        // Between neighbouring layers there is one point, and no node to go round.
        let between = if between.len() > 1 { between } else { Vec::new() };
        let start = rim(from, between.first().copied().unwrap_or(to.center()));
        let end = rim(to, between.last().copied().unwrap_or(from.center()));
        Shape::arrow([vec![start], between, vec![end]].concat())
    });
    let ovals = names.iter().zip(&boxes).enumerate().map(|(at, (name, &rect))| {
        let (shape, ink) = match at < network.variables.len() {
            true => (Shape::node(rect, 12.0), Ink::Text),
            false => (Shape::patch(rect, 12.0, Ink::Label), Ink::Faint),
        };
        vec![shape, Shape::centred(rect.center(), name, Font::Caption, ink)]
    });
    Scene { items: arrows.chain(ovals).map(Item::decoration).collect() }
}
