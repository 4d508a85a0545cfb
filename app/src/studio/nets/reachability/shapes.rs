//! How the graph's markings and steps are painted.

use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, FontId, Pos2, Shape, Stroke, Ui, Vec2};
use egui_graphs::{
    DisplayEdge, DisplayNode, DrawContext, EdgeProps, Graph, Layout, LayoutState, Node, NodeProps,
};
use petgraph::stable_graph::{DefaultIx, IndexType};
use petgraph::{Directed, EdgeType};
use serde::{Deserialize, Serialize};

use crate::diagram::Ink;
use crate::studio::theme::on_ground;

pub const RADIUS: f32 = 17.0;

/// A node holds whether its successors have yet to be looked for.
pub type View = Graph<bool, Curve, Directed, DefaultIx, Disc, Curve>;
type Marking = Node<bool, Curve, Directed, DefaultIx, Disc>;

/// A marking, with its number inside.
#[derive(Clone)]
pub struct Disc(NodeProps<bool>);

/// All the steps between two markings.
#[derive(Clone, Copy)]
pub struct Curve {
    /// Its control points, each measured from the nearer end.
    pub pulls: [Vec2; 2],
    /// Whether it is the way by which its end was first reached. The others are fainter.
    pub is_first: bool,
    pub is_two_way: bool,
}

fn colour(draw: &DrawContext, ink: Ink) -> Color32 {
    on_ground(ink, draw.ctx.global_style().visuals.dark_mode)
}

impl Curve {
    pub fn between(&self, from: Pos2, to: Pos2) -> CubicBezierShape {
        let [out, back] = self.pulls;
        let points =
            [from + out.normalized() * RADIUS, from + out, to + back, to + back.normalized() * RADIUS];
        CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE)
    }
}

impl From<EdgeProps<Self>> for Curve {
    fn from(edge: EdgeProps<Self>) -> Self {
        edge.payload
    }
}

impl DisplayEdge<bool, Self, Directed, DefaultIx, Disc> for Curve {
    fn shapes(&mut self, from: &Marking, to: &Marking, draw: &DrawContext) -> Vec<Shape> {
        let (width, ink) = match (from.selected() || to.selected(), self.is_first) {
            (true, _) => (1.8, colour(draw, Ink::Accent)),
            (false, true) => (1.2, colour(draw, Ink::Wire)),
            (false, false) => {
                (1.0, colour(draw, Ink::Outline).lerp_to_gamma(colour(draw, Ink::Canvas), 0.25))
            }
        };
        let mut line = self.between(from.location(), to.location());
        (line.points, line.stroke) =
            (line.points.map(|at| draw.meta.canvas_to_screen_pos(at)), Stroke::new(width, ink).into());
        let head = |tip: Pos2, pull: Vec2| {
            let back = pull.normalized() * draw.meta.canvas_to_screen_size(8.0);
            let corners = vec![tip, tip + back + back.rot90() * 0.42, tip + back - back.rot90() * 0.42];
            Shape::convex_polygon(corners, ink, Stroke::NONE)
        };
        let mut shapes = vec![head(line.points[3], self.pulls[1])];
        shapes.extend(self.is_two_way.then(|| head(line.points[0], self.pulls[0])));
        shapes.push(line.into());
        shapes
    }

    fn update(&mut self, _: &EdgeProps<Self>) {}

    fn is_inside(&self, _: &Marking, _: &Marking, _: Pos2) -> bool {
        false
    }

    fn extra_bounds(&self, from: &Marking, to: &Marking) -> Option<(Pos2, Pos2)> {
        let middle = self.between(from.location(), to.location()).sample(0.5);
        Some((middle, middle))
    }
}

impl From<NodeProps<bool>> for Disc {
    fn from(node: NodeProps<bool>) -> Self {
        Self(node)
    }
}

impl DisplayNode<bool, Curve, Directed, DefaultIx> for Disc {
    fn closest_boundary_point(&self, direction: Vec2) -> Pos2 {
        self.0.location() + direction.normalized() * RADIUS
    }

    fn shapes(&mut self, draw: &DrawContext) -> Vec<Shape> {
        let (centre, radius) =
            (draw.meta.canvas_to_screen_pos(self.0.location()), draw.meta.canvas_to_screen_size(RADIUS));
        let (fill, edge) =
            if self.0.selected { (Ink::AccentWash, Ink::Accent) } else { (Ink::Surface, Ink::Wire) };
        let mut shapes = vec![
            Shape::circle_filled(centre, radius, colour(draw, fill)),
            Shape::circle_stroke(centre, radius, (1.2, colour(draw, edge))),
        ];
        if self.0.payload {
            let (badge, accent) = (centre + Vec2::DOWN * radius, colour(draw, Ink::Accent));
            shapes.push(Shape::circle_filled(badge, 0.36 * radius, accent));
            shapes.extend([Vec2::X, Vec2::Y].map(|axis| axis * 0.22 * radius).map(|arm| {
                Shape::line_segment([badge - arm, badge + arm], (0.1 * radius, colour(draw, Ink::Panel)))
            }));
        }
        let font = FontId::proportional((radius * 2.2 / self.0.label.len().max(3) as f32).min(40.0).round());
        // Read first, since the context is locked while its fonts are in use.
        let ink = colour(draw, Ink::Text);
        if font.size >= 5.0 {
            shapes.push(draw.ctx.fonts_mut(|fonts| {
                Shape::text(fonts, centre, Align2::CENTER_CENTER, &self.0.label, font, ink)
            }));
        }
        shapes
    }

    fn update(&mut self, node: &NodeProps<bool>) {
        self.0 = node.clone();
    }

    fn is_inside(&self, at: Pos2) -> bool {
        at.distance(self.0.location()) <= RADIUS
    }
}

/// A layout that leaves nodes where they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AsPlaced;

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
