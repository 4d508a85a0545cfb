//! The reachability graph, explored as far as it is asked for. For a design, a node is a marking between steps.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use egui::epaint::ClippedShape;
use egui::{Align2, FontId, Pos2, Rect, ScrollArea, Sense, Shape, Stroke, Ui, Vec2, pos2};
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

/// So many markings are explored at a time.
const BATCH: usize = 40;
/// Past this many edges the picture says nothing, and is slow to draw.
const MOST_EDGES: usize = 4000;
/// A step with more outcomes than this is cut short.
const MOST_OUTCOMES: usize = 300;
const RADIUS: f32 = 16.0;

type View = Graph<(), (), Directed, DefaultIx, Disc>;

pub struct Reachability {
    search: Option<Background<Explored>>,
    shown: Option<(Explored, View)>,
    /// The view asks for another frame whenever it is shown, so an idle window repeats these shapes instead.
    still: Option<(Look, Vec<ClippedShape>)>,
}

/// Where the shapes are, whether they are dark, and the pixels to a point.
type Look = (Rect, bool, f32);

#[derive(Clone)]
struct Explored {
    /// Each marking with its distance from the first; each edge with the transition that begins it.
    graph: StableGraph<(Marking, usize), TransitionId>,
    known: HashMap<Marking, NodeIndex>,
    /// The markings whose successors have not been looked for.
    frontier: BTreeSet<NodeIndex>,
    is_cut: bool,
}

impl Reachability {
    pub fn new(ui: &Ui, subject: &Subject) -> Self {
        let (initial, mut graph) = (subject.net().initial_marking(), StableGraph::new());
        let first = graph.add_node((initial.clone(), 0));
        let explored = Explored {
            graph,
            known: HashMap::from([(initial, first)]),
            frontier: BTreeSet::from([first]),
            is_cut: false,
        };
        Self { search: Some(explored.search(ui, subject, None)), shown: None, still: None }
    }

    pub fn show(&mut self, ui: &mut Ui, subject: &Subject) {
        let mut fit = false;
        if let Some(explored) = self.search.as_mut().and_then(Background::take) {
            let view = explored.view();
            (self.shown, self.search, fit) = (Some((explored, view)), None, true);
        }
        let Some((explored, view)) = &mut self.shown else { return placeholder(ui, "Exploring…") };
        let chosen = view.selected_nodes().first().copied().unwrap_or_default();
        widgets::toolbar(ui, |ui| {
            let (markings, edges) = (explored.graph.node_count(), explored.graph.edge_count());
            let extent = if explored.frontier.is_empty() && !explored.is_cut { "All" } else { "The first" };
            ui.weak(format!(
                "{extent} {markings} markings{}, {edges} edges",
                program(subject).map_or("", |_| " between steps")
            ));
            widgets::from_right(ui, |ui| {
                fit |= widgets::icon_button(ui, egui_phosphor::regular::CORNERS_OUT, "Fit the graph", true);
                let offers = [
                    ("Explore more".to_owned(), None),
                    (format!("Expand M{}", chosen.index()), Some(chosen)),
                ];
                for (words, from) in offers.into_iter().filter(|(_, from)| {
                    from.map_or(!explored.frontier.is_empty(), |it| explored.frontier.contains(&it))
                }) {
                    let button =
                        ui.add_enabled(self.search.is_none() && edges < MOST_EDGES, egui::Button::new(words));
                    if button
                        .on_disabled_hover_text(format!("The picture stops at {MOST_EDGES} edges"))
                        .clicked()
                    {
                        self.search = Some(explored.clone().search(ui, subject, from));
                    }
                }
            });
        });
        egui::Panel::bottom("marking").exact_size(96.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| explored.describe(ui, subject, chosen));
        });
        let look = (ui.available_rect_before_wrap(), ui.visuals().dark_mode, ui.pixels_per_point());
        ui.painter().rect_filled(look.0, 0.0, colour(ui, Ink::Canvas));
        let is_stirred = fit
            || ui.input(|input| !input.events.is_empty() || input.pointer.any_down() || input.is_scrolling());
        match &self.still {
            Some((seen, shapes)) if *seen == look && !is_stirred => {
                // The pointer must find the same widget here in the next frame.
                let (_, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
                painter.extend(shapes.iter().map(|clipped| clipped.shape.clone()));
            }
            _ => {
                let painted = |ui: &Ui, from| {
                    ui.graphics_mut(|all| {
                        all.entry(ui.layer_id()).all_entries().skip(from).cloned().collect::<Vec<_>>()
                    })
                };
                let before = ui.graphics_mut(|all| all.entry(ui.layer_id()).all_entries().len());
                draw(ui, view, fit);
                self.still = Some((look, painted(ui, before)));
            }
        }
    }
}

fn draw(ui: &mut Ui, view: &mut View, fit: bool) {
    let [wire, accent] = [Ink::Outline, Ink::Accent].map(|ink| colour(ui, ink));
    // Lines shrink with the picture, so a large one needs thicker lines.
    let width = if view.node_count() < 60 { 1.1 } else { 2.0 };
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

impl Explored {
    /// Expands one marking, or else the oldest until another batch is known.
    fn search(mut self, ui: &Ui, subject: &Subject, from: Option<NodeIndex>) -> Background<Self> {
        let (subject, enough) = (subject.clone(), self.known.len() + BATCH);
        Background::compute(ui.ctx(), move || {
            from.into_iter().for_each(|from| self.expand(&subject, from));
            while let Some(&next) = self.frontier.first().filter(|_| {
                from.is_none() && self.known.len() < enough && self.graph.edge_count() < MOST_EDGES
            }) {
                self.expand(&subject, next);
            }
            self
        })
    }

    fn expand(&mut self, subject: &Subject, from: NodeIndex) {
        self.frontier.remove(&from);
        let (marking, depth) = self.graph[from].clone();
        for first in subject.net().enabled(&marking) {
            let reached = step(subject, &marking, first);
            self.is_cut |= reached.is_empty() || reached.len() > MOST_OUTCOMES;
            if self.graph.edge_count() >= MOST_EDGES {
                return self.is_cut = true;
            }
            for next in reached {
                let to = *self.known.entry(next).or_insert_with_key(|next| {
                    let node = self.graph.add_node((next.clone(), depth + 1));
                    self.frontier.insert(node);
                    node
                });
                self.graph.add_edge(from, to, first);
            }
        }
    }
}

/// Where firing `first` leads: for a design, to the end of its step, by each open choice.
fn step(subject: &Subject, marking: &Marking, first: TransitionId) -> Vec<Marking> {
    let net = subject.net();
    let (mut ends, mut under_way) = (Vec::new(), vec![(marking.clone(), first)]);
    let mut seen = std::collections::HashSet::new();
    while let Some((mut marking, id)) = under_way.pop().filter(|_| ends.len() <= MOST_OUTCOMES) {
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
        let mut rows = BTreeMap::<usize, Vec<NodeIndex>>::new();
        self.graph.node_indices().for_each(|node| rows.entry(self.graph[node].1).or_default().push(node));
        let widest = rows.values().map(Vec::len).max().unwrap_or(1) as f32;
        let row_height = (widest * 45.0 / rows.len() as f32).max(70.0);
        for node in self.graph.node_indices() {
            let (depth, more) = (self.graph[node].1, if self.frontier.contains(&node) { "+" } else { "" });
            let row = &rows[&depth];
            // Odd rows keep their middle free, so that an edge seldom runs through a node.
            let shift = (depth % 2 * (row.len() % 2)) as f32;
            let column = row.partition_point(|&it| it < node) as f32 - (row.len() as f32 - shift) / 2.0;
            view.add_node_with_label_and_location(
                (),
                format!("M{}{more}", node.index()),
                pos2(column * 70.0, depth as f32 * row_height),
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
        let font = FontId::proportional((radius * 0.62).min(40.0).round());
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
