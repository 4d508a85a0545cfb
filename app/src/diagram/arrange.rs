//! Finds positions for nodes that have none.

use std::collections::VecDeque;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use egui::emath::{Pos2, Rect, Vec2, pos2, vec2};

/// Past this many nodes and edges together, dagre takes longer than a person will wait.
const MOST_FOR_DAGRE: usize = 400;
const MOST_TO_PACK: usize = 40;
const GAP: f32 = 36.0;
const PACKED_GAP: f32 = 18.0;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub size: Vec2,
    pub stored: Option<Pos2>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// The room that its label needs.
    pub label: Vec2,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Down,
    Right,
}

pub(super) struct Arrangement {
    pub centres: Vec<Pos2>,
    /// For each edge, the points that lead it round other nodes; often none.
    pub waypoints: Vec<Vec<Pos2>>,
}

/// Stored positions are kept as they are.
pub(super) fn arrange(nodes: &[Node], edges: &[Edge], flow: Flow) -> Arrangement {
    let straight = |centres| Arrangement { centres, waypoints: vec![Vec::new(); edges.len()] };
    if nodes.is_empty() || nodes.iter().any(|node| node.stored.is_some()) {
        straight(fill_in(nodes, edges))
    } else if nodes.len() + edges.len() <= MOST_FOR_DAGRE {
        with_dagre(nodes, edges, flow)
    } else {
        straight(in_layers(nodes, edges, flow))
    }
}

/// Places nodes that nothing joins: each as high and then as far left as it fits, in the width
/// that suits a screen best.
pub(super) fn pack(nodes: &[Node]) -> Vec<Pos2> {
    if nodes.len() > MOST_TO_PACK || nodes.iter().any(|node| node.stored.is_some()) {
        return arrange(nodes, &[], Flow::Down).centres;
    }
    let within = |width: f32| {
        let mut boxes: Vec<Rect> = Vec::new();
        for node in nodes {
            let corners = boxes.iter().flat_map(|it| {
                [
                    pos2(it.right() + PACKED_GAP, it.top()),
                    pos2(it.left(), it.bottom() + PACKED_GAP),
                    pos2(0.0, it.bottom() + PACKED_GAP),
                ]
            });
            let free = corners.map(|corner| Rect::from_min_size(corner, node.size)).filter(|rect| {
                (rect.left() == 0.0 || rect.right() <= width)
                    && !boxes.iter().any(|it| it.expand(PACKED_GAP - 1.0).intersects(*rect))
            });
            let best = free.min_by(|a, b| a.top().total_cmp(&b.top()).then(a.left().total_cmp(&b.left())));
            boxes.push(best.unwrap_or(Rect::from_min_size(Pos2::ZERO, node.size)));
        }
        boxes
    };
    let total: f32 = nodes.iter().map(|node| node.size.x + PACKED_GAP).sum();
    let extent =
        |boxes: &Vec<Rect>| boxes.iter().map(|it| it.right().max(1.25 * it.bottom())).fold(0.0, f32::max);
    let tries = (1..=24).map(|share| within(total * share as f32 / 24.0));
    let best = tries.min_by(|a, b| extent(a).total_cmp(&extent(b))).unwrap_or_default();
    best.iter().map(|rect| rect.center().round()).collect()
}

fn with_dagre(nodes: &[Node], edges: &[Edge], flow: Flow) -> Arrangement {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
    for (index, node) in nodes.iter().enumerate() {
        let (width, height) = (node.size.x.into(), node.size.y.into());
        graph.set_node(index.to_string(), Some(NodeLabel { width, height, ..Default::default() }));
    }
    for (index, edge) in edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to) {
        let (width, height) = (edge.label.x.into(), edge.label.y.into());
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..Default::default() };
        graph.set_edge(edge.from.to_string(), edge.to.to_string(), Some(label), Some(&index.to_string()));
    }
    let (rankdir, nodesep, ranksep) = match flow {
        Flow::Down => (RankDir::TB, 48.0, 72.0),
        Flow::Right => (RankDir::LR, 20.0, 56.0),
    };
    dagre::layout(&mut graph, Some(LayoutOptions { rankdir, nodesep, ranksep, ..Default::default() }));

    let centre = |index: usize| {
        let node = graph.node(&index.to_string())?;
        Some(pos2(node.x? as f32, node.y? as f32).round())
    };
    let waypoints = |(index, edge): (usize, &Edge)| {
        let label = graph.edge(&edge.from.to_string(), &edge.to.to_string(), Some(&index.to_string()));
        match label.map(|label| label.points.as_slice()) {
            Some([_, between @ .., _]) => between.iter().map(|p| pos2(p.x as f32, p.y as f32)).collect(),
            _ => Vec::new(),
        }
    };
    Arrangement {
        centres: (0..nodes.len()).map(|index| centre(index).unwrap_or_default()).collect(),
        waypoints: edges.iter().enumerate().map(waypoints).collect(),
    }
}

/// Breadth-first layers, in linear time. A crowded layer is folded, to keep the picture squarish.
fn in_layers(nodes: &[Node], edges: &[Edge], flow: Flow) -> Vec<Pos2> {
    let mut successors = vec![Vec::new(); nodes.len()];
    edges.iter().for_each(|edge| successors[edge.from].push(edge.to));
    let mut layers: Vec<Vec<usize>> = Vec::new();
    let mut seen = vec![false; nodes.len()];
    for root in 0..nodes.len() {
        let mut queue = VecDeque::from([(root, 0)]);
        while let Some((node, depth)) = queue.pop_front() {
            if !std::mem::replace(&mut seen[node], true) {
                layers.resize(layers.len().max(depth + 1), Vec::new());
                layers[depth].push(node);
                queue.extend(successors[node].iter().map(|&next| (next, depth + 1)));
            }
        }
    }

    let turn = |v: Vec2| if flow == Flow::Right { v } else { v.yx() };
    let label = turn(edges.iter().fold(Vec2::ZERO, |most, edge| most.max(edge.label)));
    let mut centres = vec![Pos2::ZERO; nodes.len()];
    let mut along = 0.0;
    for row in layers.iter().flat_map(|layer| layer.chunks(2 * nodes.len().isqrt())) {
        let cell = row.iter().fold(Vec2::ZERO, |most, &node| most.max(turn(nodes[node].size)));
        for (index, &node) in row.iter().enumerate() {
            let across = (index as f32 - row.len() as f32 / 2.0) * (cell.y.max(label.y) + GAP / 2.0);
            centres[node] = turn(vec2(along + cell.x / 2.0, across)).to_pos2().round();
        }
        along += cell.x + label.x + 2.0 * GAP;
    }
    centres
}

/// Puts each node without a position in free space near a neighbour, or else below the others.
fn fill_in(nodes: &[Node], edges: &[Edge]) -> Vec<Pos2> {
    let mut boxes: Vec<_> =
        nodes.iter().map(|node| node.stored.map(|at| Rect::from_center_size(at, node.size))).collect();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.stored.is_none()) {
        let neighbour = edges.iter().find_map(|edge| match (edge.from == index, edge.to == index) {
            (true, false) => boxes[edge.to],
            (false, true) => boxes[edge.from],
            _ => None,
        });
        let is_free = |rect: &Rect| !boxes.iter().flatten().any(|other| other.expand(GAP).intersects(*rect));
        let beside = neighbour.and_then(|near| {
            let step = (near.size() + node.size) / 2.0 + Vec2::splat(1.5 * GAP);
            [
                (0.0, 1.0),
                (0.0, -1.0),
                (1.0, 0.0),
                (-1.0, 0.0),
                (1.0, 1.0),
                (-1.0, 1.0),
                (1.0, -1.0),
                (-1.0, -1.0),
            ]
            .map(|side| Rect::from_center_size((near.center() + step * Vec2::from(side)).round(), node.size))
            .into_iter()
            .find(is_free)
        });
        boxes[index] = beside.or_else(|| {
            let all = boxes.iter().flatten().fold(Rect::NOTHING, |all, rect| all.union(*rect));
            let below = all.center_bottom() + vec2(0.0, 2.0 * GAP + node.size.y / 2.0);
            Some(Rect::from_center_size(below.round(), node.size))
        });
    }
    nodes
        .iter()
        .zip(boxes)
        .filter_map(|(node, rect)| node.stored.or(rect.map(|rect| rect.center())))
        .collect()
}
