//! The reachability graph, explored as far as it is asked for. For a design, a node is a marking between steps.

mod rows;
mod shapes;

use std::collections::{BTreeSet, HashMap};

use egui::epaint::ClippedShape;
use egui::{Rect, ScrollArea, Sense, Ui};
use egui_graphs::{GraphView, SettingsInteraction, SettingsNavigation};
use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{PlaceKind, Program};
use petgraph::stable_graph::{NodeIndex, StableGraph};
use petgraph::visit::EdgeRef;
use rows::Spot;
use shapes::{AsPlaced, View};

use super::program;
use crate::analysis::Subject;
use crate::diagram::Ink;
use crate::studio::background::Background;
use crate::studio::theme::colour;
use crate::studio::widgets::{self, placeholder};

/// So many markings are explored at a time.
const BATCH: usize = 40;
/// Past this many edges the picture says nothing, and is slow to draw.
const MOST_EDGES: usize = 4000;
/// A step with more outcomes than this is cut short.
const MOST_OUTCOMES: usize = 300;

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
    let navigation = SettingsNavigation::new()
        .with_fit_to_screen_enabled(fit)
        .with_fit_to_screen_padding(0.08)
        .with_zoom_and_pan_enabled(true);
    GraphView::<AsPlaced, AsPlaced>::new()
        .with_interactions(
            &SettingsInteraction::new().with_dragging_enabled(true).with_node_selection_enabled(true),
        )
        .with_navigations(&navigation)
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
        let onward = program(subject).map(onward).unwrap_or_default();
        for first in subject.net().enabled(&marking) {
            let reached = step(subject, &onward, &marking, first);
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

/// For each point within a step, the transitions that go on from it.
type Onward = HashMap<PlaceId, Vec<TransitionId>>;

fn onward(program: &Program) -> Onward {
    let mut onward = Onward::new();
    for (id, transition) in with_ids(&program.net.transitions) {
        let points =
            transition.inputs.iter().filter(|arc| program.places[arc.place.index()].kind == PlaceKind::Chain);
        points.for_each(|arc| onward.entry(arc.place).or_default().push(id));
    }
    onward
}

/// Where firing `first` leads: for a design, to the end of its step, by each open choice.
fn step(subject: &Subject, onward: &Onward, marking: &Marking, first: TransitionId) -> Vec<Marking> {
    let net = subject.net();
    let (mut ends, mut under_way) = (Vec::new(), vec![(marking.clone(), first)]);
    let mut seen = std::collections::HashSet::new();
    // A step may pass thousands of markings, each of which differs from its first in a few places.
    let changes = |now: &Marking| -> Vec<_> {
        now.0.iter().copied().enumerate().filter(|&(place, tokens)| marking.0[place] != tokens).collect()
    };
    while let Some((mut marking, id)) = under_way.pop().filter(|_| ends.len() <= MOST_OUTCOMES) {
        if marking.fire(net.transition(id)).is_err() || !seen.insert(changes(&marking)) {
            continue;
        }
        match program(subject) {
            Some(program) if !marking.is_marked(program.ready) && program.fault(&marking).is_none() => {
                let next =
                    net.transition(id).outputs.iter().filter_map(|arc| onward.get(&arc.place)).flatten();
                let enabled = next.filter(|&&next| marking.enables(net.transition(next)));
                under_way.extend(enabled.map(|&next| (marking.clone(), next)));
            }
            _ => ends.push(marking),
        }
    }
    ends
}

impl Explored {
    fn view(&self) -> View {
        let spot =
            |node: NodeIndex| Spot { depth: self.graph[node].1, is_open: self.frontier.contains(&node) };
        let edges = self.graph.edge_indices().filter_map(|edge| self.graph.edge_endpoints(edge));
        let edges: Vec<_> = edges.map(|(from, to)| (from.index(), to.index())).collect();
        rows::view(&self.graph.node_indices().map(spot).collect::<Vec<_>>(), &edges)
    }

    fn describe(&self, ui: &mut Ui, subject: &Subject, node: NodeIndex) {
        let (net, Some((marking, _))) = (subject.net(), self.graph.node_weight(node)) else { return };
        let is_drawn = |id: PlaceId| {
            program(subject).is_none_or(|it| it.places[id.index()].kind != PlaceKind::Bookkeeping)
        };
        let marked = with_ids(&net.places).filter(|&(id, _)| marking.is_marked(id) && is_drawn(id));
        let tokens = marked.map(|(id, place)| match (marking.tokens(id), place.shown_name()) {
            (1, name) => name.to_owned(),
            (count, name) => format!("{name} × {count}"),
        });
        ui.add_space(4.0);
        ui.label(format!("M{}: {}", node.index(), tokens.collect::<Vec<_>>().join(", ")));
        let ways = self.graph.edges(node).map(|edge| {
            let transition = net.transition(*edge.weight());
            format!("{} → M{}", transition.shown_name(), edge.target().index())
        });
        widgets::hint(ui, &ways.collect::<Vec<_>>().join("   ·   "));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use netwright_model::design::Design;

    use super::*;

    #[test]
    fn steps_lead_to_every_marking_between_steps_and_to_no_other() {
        let (design, _) = Design::parse(include_str!("../../../../samples/turnstiles.ron")).unwrap();
        let subject = Subject::compile(design).unwrap();
        let (net, program) = (subject.net(), program(&subject).unwrap());
        let reach = |next: &dyn Fn(&Marking, TransitionId) -> Vec<Marking>| {
            let (mut seen, mut waiting) = (HashSet::new(), vec![net.initial_marking()]);
            while let Some(marking) = waiting.pop() {
                let reached = net.enabled(&marking).flat_map(|id| next(&marking, id));
                waiting.extend(reached.filter(|it| seen.insert(it.clone())));
            }
            seen
        };
        let mut between = reach(&|marking, id| {
            let mut marking = marking.clone();
            marking.fire(net.transition(id)).unwrap();
            vec![marking]
        });
        let (all, onward) = (between.len(), onward(program));
        between.retain(|it| it.is_marked(program.ready));
        assert!(between.len() < all && between == reach(&|marking, id| step(&subject, &onward, marking, id)));
    }
}
