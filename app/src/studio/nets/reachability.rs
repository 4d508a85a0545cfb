//! The first markings of the reachability graph. For a design, a node is a marking between steps.

use std::collections::HashMap;

use egui::{Align2, FontId, Pos2, ScrollArea, Shape, Stroke, Ui, Vec2, pos2};
use egui_graphs::{
    DisplayNode, DrawContext, Graph, GraphView, Layout, LayoutState, NodeProps, SettingsInteraction,
    SettingsNavigation, SettingsStyle,
};
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::PlaceKind;
use petgraph::stable_graph::{DefaultIx, IndexType, NodeIndex, StableGraph};
use petgraph::visit::EdgeRef;
use petgraph::{Directed, EdgeType};
use serde::{Deserialize, Serialize};

use super::program;
use crate::analysis::Subject;
use crate::diagram::{Ink, shown_name};
use crate::studio::background::Background;
use crate::studio::theme::{colour, on_ground};
use crate::studio::widgets::{self, placeholder};

const MOST_MARKINGS: usize = 300;
/// A dense graph is cut short too, since every edge is drawn in every frame.
const MOST_EDGES: usize = 1500;
const RADIUS: f32 = 16.0;

type View = Graph<(), (), Directed, DefaultIx, Disc>;

pub struct Reachability {
    search: Background<Explored>,
    view: Option<View>,
}

struct Explored {
    /// Each marking with its distance from the first; each edge with the transition that begins it.
    graph: StableGraph<(Marking, usize), TransitionId>,
    is_whole: bool,
}

impl Reachability {
    pub fn explore(ui: &Ui, subject: Subject) -> Self {
        Self { search: Background::compute(ui.ctx(), move || explore(&subject)), view: None }
    }

    pub fn show(&mut self, ui: &mut Ui, subject: &Subject) {
        let Some(explored) = self.search.poll() else { return placeholder(ui, "Exploring…") };
        let mut fit = self.view.is_none();
        let view = self.view.get_or_insert_with(|| explored.view());
        widgets::toolbar(ui, |ui| {
            let (markings, edges) = (explored.graph.node_count(), explored.graph.edge_count());
            let (extent, kind) = (
                if explored.is_whole { "All" } else { "The first" },
                program(subject).map_or("", |_| " between steps"),
            );
            ui.weak(format!("{extent} {markings} markings{kind}, {edges} edges"));
            fit |= widgets::from_right(ui, |ui| ui.button("Fit").clicked());
        });
        let chosen = view.selected_nodes().first().copied().unwrap_or_default();
        egui::Panel::bottom("marking").exact_size(96.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| explored.describe(ui, subject, chosen));
        });
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 0.0, colour(ui, Ink::Canvas));
        let [wire, accent] = [Ink::Outline, Ink::Accent].map(|ink| colour(ui, ink));
        // Lines shrink with the picture, so a large one needs thicker lines.
        let width = if view.node_count() < 50 { 0.9 } else { 2.0 };
        let style = SettingsStyle::new().with_edge_stroke_hook(move |selected, _, _, _| {
            Stroke::new(width, if selected { accent } else { wire })
        });
        let navigation =
            SettingsNavigation::new().with_fit_to_screen_enabled(fit).with_zoom_and_pan_enabled(true);
        GraphView::<AsPlaced, AsPlaced>::new()
            .with_interactions(
                &SettingsInteraction::new().with_dragging_enabled(true).with_node_selection_enabled(true),
            )
            .with_navigations(&navigation)
            .with_styles(&style)
            .show(ui, view);
    }
}

fn explore(subject: &Subject) -> Explored {
    let mut graph = StableGraph::new();
    let initial = subject.net().initial_marking();
    let mut known = HashMap::from([(initial.clone(), graph.add_node((initial, 0)))]);
    let mut is_whole = true;
    for from in (0..).map(NodeIndex::new) {
        let Some((marking, depth)) = graph.node_weight(from).cloned() else { break };
        for first in subject.net().enabled(&marking) {
            let reached = step(subject, &marking, first);
            is_whole &= !reached.is_empty();
            for next in reached {
                if graph.edge_count() >= MOST_EDGES
                    || (known.len() >= MOST_MARKINGS && !known.contains_key(&next))
                {
                    return Explored { graph, is_whole: false };
                }
                let to =
                    *known.entry(next).or_insert_with_key(|next| graph.add_node((next.clone(), depth + 1)));
                graph.add_edge(from, to, first);
            }
        }
    }
    Explored { graph, is_whole }
}

/// Where firing `first` leads: for a design, to the end of its step, by each open choice.
fn step(subject: &Subject, marking: &Marking, first: TransitionId) -> Vec<Marking> {
    let net = subject.net();
    let (mut ends, mut under_way) = (Vec::new(), vec![(marking.clone(), first)]);
    let mut seen = std::collections::HashSet::new();
    while let Some((mut marking, id)) = under_way.pop().filter(|_| ends.len() <= MOST_MARKINGS) {
        if marking.fire(net.transition(id)).is_err() || !seen.insert(marking.clone()) {
            continue;
        }
        match program(subject) {
            Some(program) if !marking.is_marked(program.ready) && program.fault(&marking).is_none() => {
                under_way.extend(net.enabled(&marking).map(|next| (marking.clone(), next)));
            }
            _ => ends.push(marking),
        }
    }
    ends
}

impl Explored {
    /// One row for each distance from the first marking.
    fn view(&self) -> View {
        let mut view = View::new();
        let depths: Vec<_> = self.graph.node_weights().map(|(_, depth)| *depth).collect();
        let widest = depths.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(1) as f32;
        let row_height = (widest * 45.0 / (depths.last().unwrap_or(&0) + 1) as f32).max(90.0);
        for (number, &depth) in depths.iter().enumerate() {
            let row = depths.partition_point(|&it| it < depth)..depths.partition_point(|&it| it <= depth);
            // Odd rows keep their middle free, so that an edge seldom runs through a node.
            let shift = (depth % 2 * (row.len() % 2)) as f32;
            let column = (number - row.start) as f32 - (row.len() as f32 - shift) / 2.0;
            view.add_node_with_label_and_location(
                (),
                format!("M{number}"),
                pos2(column * 56.0, depth as f32 * row_height),
            );
        }
        for (from, to) in self.graph.edge_indices().filter_map(|edge| self.graph.edge_endpoints(edge)) {
            // One line stands for parallel edges; the panel below lists them all.
            if view.edges_connecting(from, to).next().is_none() {
                let edge = view.add_edge_with_label(from, to, (), String::new());
                if let Some(look) = view.edge_mut(edge).map(|edge| edge.display_mut()) {
                    (look.tip_size, look.loop_size) = (10.0, 2.2);
                }
            }
        }
        view
    }

    fn describe(&self, ui: &mut Ui, subject: &Subject, node: NodeIndex) {
        let (net, Some((marking, _))) = (subject.net(), self.graph.node_weight(node)) else { return };
        let is_drawn = |id: PlaceId| {
            program(subject).is_none_or(|it| it.places[id.index()].kind != PlaceKind::Bookkeeping)
        };
        let marked = with_ids(&net.places).filter(|&(id, _)| marking.is_marked(id) && is_drawn(id));
        let tokens =
            marked.map(|(id, place)| match (marking.tokens(id), shown_name(&place.name, &place.id)) {
                (1, name) => name.to_owned(),
                (count, name) => format!("{name} × {count}"),
            });
        ui.add_space(4.0);
        ui.label(format!("M{}: {}", node.index(), tokens.collect::<Vec<_>>().join(", ")));
        let ways = self.graph.edges(node).map(|edge| {
            let transition = net.transition(*edge.weight());
            format!("{} → M{}", shown_name(&transition.name, &transition.id), edge.target().index())
        });
        widgets::hint(ui, &ways.collect::<Vec<_>>().join("   ·   "));
    }
}

/// A layout that leaves nodes where they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct AsPlaced;

impl LayoutState for AsPlaced {}

impl Layout<Self> for AsPlaced {
    fn from_state(state: Self) -> impl Layout<Self> {
        state
    }

    fn next<N, E, Ty, Ix, Dn, De>(&mut self, _: &mut Graph<N, E, Ty, Ix, Dn, De>, _: &Ui)
    where
        N: Clone,
        E: Clone,
        Ty: EdgeType,
        Ix: IndexType,
        Dn: DisplayNode<N, E, Ty, Ix>,
        De: egui_graphs::DisplayEdge<N, E, Ty, Ix, Dn>,
    {
    }

    fn state(&self) -> Self {
        Self
    }
}

/// A marking, with its number inside.
#[derive(Clone)]
struct Disc(NodeProps<()>);

impl From<NodeProps<()>> for Disc {
    fn from(node: NodeProps<()>) -> Self {
        Self(node)
    }
}

impl DisplayNode<(), (), Directed, DefaultIx> for Disc {
    fn closest_boundary_point(&self, direction: Vec2) -> Pos2 {
        self.0.location() + direction.normalized() * RADIUS
    }

    fn shapes(&mut self, draw: &DrawContext) -> Vec<Shape> {
        // Read first, since the context is locked while its fonts are in use.
        let dark = draw.ctx.global_style().visuals.dark_mode;
        let colour = |ink| on_ground(ink, dark);
        let (centre, radius) =
            (draw.meta.canvas_to_screen_pos(self.0.location()), draw.meta.canvas_to_screen_size(RADIUS));
        let (fill, edge) =
            if self.0.selected { (Ink::AccentWash, Ink::Accent) } else { (Ink::Surface, Ink::Wire) };
        let mut shapes = vec![
            Shape::circle_filled(centre, radius, colour(fill)),
            Shape::circle_stroke(centre, radius, (1.2, colour(edge))),
        ];
        let font = FontId::proportional((radius * 0.65).min(40.0).round());
        if font.size >= 5.0 {
            shapes.push(draw.ctx.fonts_mut(|fonts| {
                Shape::text(fonts, centre, Align2::CENTER_CENTER, &self.0.label, font, colour(Ink::Text))
            }));
        }
        shapes
    }

    fn update(&mut self, node: &NodeProps<()>) {
        self.0 = node.clone();
    }

    fn is_inside(&self, at: Pos2) -> bool {
        at.distance(self.0.location()) <= RADIUS
    }
}
