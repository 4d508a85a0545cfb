//! Lays out a diagram that has no flow, such as a state machine, by simulated annealing. What it
//! lowers is what a reader would mind: overlaps, crossings, long arrows, and a shape unlike a screen's.

use std::collections::BTreeMap;

use egui::emath::{Pos2, Rect, Vec2, vec2};
use fastrand::Rng;

use super::arrange::{Edge, Flow, Node, arrange};
use super::geometry::{between, clip, crosses, sight};
use super::route::{LOOP_LENGTH, SPACING};

/// Past this many boxes and arrows together, annealing takes longer than a person will wait.
const MOST: usize = 160;
/// The best of several starts is kept.
const MOST_ATTEMPTS: usize = 6;
/// A sweep picks up each box once. There are so many for each box, up to a limit.
const SWEEPS: usize = 22;
const MOST_SWEEPS: usize = 260;
/// How many places are tried for a box that is picked up.
const TRIALS: usize = 6;
const HOTTEST: f32 = 260.0;
const COLDEST: f32 = 1.0;
const GRID: f32 = 10.0;
/// Kept free round a box.
const MARGIN: f32 = 23.0;
/// The width of a canvas, over its height.
const ASPECT: f32 = 1.25;

const OVERLAP: f32 = 500.0;
const THROUGH: f32 = 320.0;
const CROSSING: f32 = 260.0;
const SLANT: f32 = 14.0;

pub(super) struct Body {
    pub node: Node,
    /// What arrows that end in it must keep clear of, measured from its centre.
    pub parts: Vec<Rect>,
}

pub(super) struct Tie {
    pub edge: Edge,
    /// The boxes that the arrow joins, each measured from the centre of the body that is or holds it.
    pub ends: [Rect; 2],
}

/// The arrows between two boxes, whose labels lie side by side; or one loop.
struct Bundle {
    bodies: [usize; 2],
    ends: [Rect; 2],
    labels: Vec<Vec2>,
}

/// The room that a body or a bundle takes.
#[derive(Clone, Copy)]
struct Print {
    rect: Rect,
    line: Option<[Pos2; 2]>,
    bounds: Rect,
    /// A bundle of several arrows counts for more.
    weight: f32,
    /// What is wrong with it whatever lies near.
    cost: f32,
}

struct Layout<'a> {
    bodies: &'a [Body],
    bundles: &'a [Bundle],
    /// For each body, its own print and those of its bundles.
    owned: &'a [Vec<usize>],
    first: Option<usize>,
    centres: Vec<Pos2>,
    /// Which side of its body each one's first loop is on.
    turns: Vec<usize>,
    /// Of the bodies, and then of the bundles.
    prints: Vec<Print>,
    /// From near 0 to 1. At first things may pass through each other, so that the whole can untangle.
    hardness: f32,
}

impl Tie {
    /// Between whole bodies.
    pub fn plain(edge: Edge, bodies: &[Body]) -> Self {
        let ends = [edge.from, edge.to].map(|it| Rect::from_center_size(Pos2::ZERO, bodies[it].node.size));
        Self { edge, ends }
    }
}

/// The centres of the bodies. Stored ones are kept, and `first` tends to the top left.
pub(super) fn settle(bodies: &[Body], ties: &[Tie], first: Option<usize>) -> Vec<Pos2> {
    let size = bodies.len() + ties.len();
    if bodies.len() < 2 || size > MOST || bodies.iter().any(|body| body.node.stored.is_some()) {
        let mut nodes: Vec<_> = bodies.iter().map(|body| body.node).collect();
        let edges: Vec<_> = ties.iter().map(|tie| tie.edge).collect();
        // A loop and its label need room on whichever side they end up.
        for edge in edges.iter().filter(|edge| edge.from == edge.to) {
            let room = bodies[edge.from].node.size + vec2(2.0 * edge.label.x + 40.0, 0.0);
            nodes[edge.from].size = nodes[edge.from].size.max(room).max(edge.label);
        }
        return arrange(&nodes, &edges, Flow::Down).centres;
    }
    let bundles = bundles(ties);
    let mut owned: Vec<_> = (0..bodies.len()).map(|body| vec![body]).collect();
    for (print, bundle) in (bodies.len()..).zip(&bundles) {
        bundle.bodies.iter().for_each(|&body| owned[body].push(print));
    }
    owned.iter_mut().for_each(Vec::dedup);
    let attempt = |seed| {
        let (centres, turns) = (vec![Pos2::ZERO; bodies.len()], vec![0; bodies.len()]);
        let mut layout = Layout {
            bodies,
            bundles: &bundles,
            owned: &owned,
            first,
            centres,
            turns,
            prints: Vec::new(),
            hardness: 0.0,
        };
        let cost = layout.anneal(&mut Rng::with_seed(seed));
        (cost, layout.centres)
    };
    let attempts = (0..bodies.len().min(MOST_ATTEMPTS).min(2 * MOST / size) as u64).map(attempt);
    attempts.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centres)| centres).unwrap_or_default()
}

fn bundles(ties: &[Tie]) -> Vec<Bundle> {
    let mut all = BTreeMap::new();
    for (at, Tie { edge, ends }) in ties.iter().enumerate() {
        let (bodies, ends) = match edge.from <= edge.to {
            true => ([edge.from, edge.to], *ends),
            false => ([edge.to, edge.from], [ends[1], ends[0]]),
        };
        let corners = ends.map(|end| [end.min.x.to_bits(), end.min.y.to_bits()]);
        let key = (bodies, corners, (edge.from == edge.to).then_some(at));
        all.entry(key).or_insert(Bundle { bodies, ends, labels: Vec::new() }).labels.push(edge.label);
    }
    all.into_values().collect()
}

impl Layout<'_> {
    /// Returns the cost that it ends with.
    fn anneal(&mut self, rng: &mut Rng) -> f32 {
        let (count, all) = (self.bodies.len(), Vec::from_iter(0..self.bodies.len() + self.bundles.len()));
        let side = 260.0 * (count as f32).sqrt();
        self.centres.fill_with(|| snapped(Pos2::new(rng.f32(), rng.f32()) * side));
        let sweeps = (SWEEPS * count).min(MOST_SWEEPS);
        for sweep in 0..sweeps {
            let heat = HOTTEST * (COLDEST / HOTTEST).powf(sweep as f32 / sweeps as f32);
            self.hardness = (1.6 * (sweep + 1) as f32 / sweeps as f32).min(1.0).powi(2).max(0.05);
            self.prints = all.iter().map(|&at| self.print(at)).collect();
            for body in 0..count {
                let mut cost = self.cost(&self.owned[body], f32::INFINITY);
                for _ in 0..TRIALS {
                    let (centre, turn) = self.proposal(body, heat, rng);
                    cost = self.attempt(&[(body, centre, turn)], &self.owned[body], cost, heat, rng);
                }
                // Changing places, or moving together, gets past what one box alone cannot.
                let (other, moves) = self.joint_proposal(body, heat, rng);
                let mut prints = [&self.owned[body][..], &self.owned[other]].concat();
                prints.sort_unstable();
                prints.dedup();
                self.attempt(&moves, &prints, self.cost(&prints, f32::INFINITY), heat, rng);
            }
            let mut cost = self.cost(&all, f32::INFINITY);
            for _ in 0..count.min(TRIALS) {
                let moves = self.crowd_proposal(heat, rng);
                cost = self.attempt(&moves, &all, cost, heat, rng);
            }
        }
        self.cost(&all, f32::INFINITY)
    }

    fn neighbour(&self, body: usize, rng: &mut Rng) -> usize {
        match rng.choice(&self.owned[body][1..]) {
            Some(print) => self.bundles[print - self.bodies.len()].bodies.iter().sum::<usize>() - body,
            None => rng.usize(..self.bodies.len()),
        }
    }

    fn proposal(&self, body: usize, heat: f32, rng: &mut Rng) -> (Pos2, usize) {
        let (mut centre, other) = (self.centres[body], self.neighbour(body, rng));
        let axis = rng.usize(..2);
        match rng.u8(..8) {
            _ if other == body => return (centre, rng.usize(..4)),
            0 => centre[axis] = self.centres[other][axis],
            1 | 2 => {
                let apart = (self.bodies[body].node.size + self.bodies[other].node.size) / 2.0;
                centre = self.centres[other]
                    + Vec2::angled(rng.u8(..8) as f32 * std::f32::consts::FRAC_PI_4)
                        * (apart + vec2(80.0, 60.0) + vec2(260.0, 160.0) * rng.f32());
            }
            3..6 => centre[axis] += nudge(heat, rng)[axis],
            _ => centre += nudge(heat, rng),
        }
        (snapped(centre), self.turns[body])
    }

    fn joint_proposal(&self, body: usize, heat: f32, rng: &mut Rng) -> (usize, [(usize, Pos2, usize); 2]) {
        let swaps = rng.f32() * 40.0 < heat;
        let other = if swaps { rng.usize(..self.bodies.len()) } else { self.neighbour(body, rng) };
        let (own, others, by) = (self.centres[body], self.centres[other], nudge(heat, rng));
        let [own, others] = if swaps { [others, own] } else { [own + by, others + by].map(snapped) };
        (other, [(body, own, self.turns[body]), (other, others, self.turns[other])])
    }

    /// Shifts all that lies beyond one body, which closes the gaps between clusters.
    fn crowd_proposal(&self, heat: f32, rng: &mut Rng) -> Vec<(usize, Pos2, usize)> {
        let (axis, from, by) =
            (rng.usize(..2), self.centres[rng.usize(..self.bodies.len())], nudge(heat, rng));
        let beyond = (0..self.bodies.len()).filter(|&body| self.centres[body][axis] >= from[axis]);
        beyond.map(|body| (body, snapped(self.centres[body] + by), self.turns[body])).collect()
    }

    /// Keeps some moves unless they cost too much more, and returns the cost of `prints` afterwards.
    fn attempt(
        &mut self,
        moves: &[(usize, Pos2, usize)],
        prints: &[usize],
        cost: f32,
        heat: f32,
        rng: &mut Rng,
    ) -> f32 {
        let places: Vec<_> =
            moves.iter().map(|&(body, ..)| (body, self.centres[body], self.turns[body])).collect();
        let before: Vec<_> = prints.iter().map(|&at| self.prints[at]).collect();
        self.place(moves);
        prints.iter().for_each(|&at| self.prints[at] = self.print(at));
        let limit = cost - heat * (1.0 - rng.f32()).ln();
        let after = self.cost(prints, limit);
        if after <= limit {
            return after;
        }
        self.place(&places);
        prints.iter().zip(before).for_each(|(&at, print)| self.prints[at] = print);
        cost
    }

    fn place(&mut self, moves: &[(usize, Pos2, usize)]) {
        moves
            .iter()
            .for_each(|&(body, centre, turn)| (self.centres[body], self.turns[body]) = (centre, turn));
    }

    fn print(&self, at: usize) -> Print {
        let solid = |rect| Print { rect, line: None, bounds: rect, weight: 1.0, cost: 0.0 };
        let outline = |body: usize| Rect::from_center_size(self.centres[body], self.bodies[body].node.size);
        let Some(bundle) = at.checked_sub(self.bodies.len()).map(|it| &self.bundles[it]) else {
            return solid(outline(at).expand(MARGIN));
        };
        let [from, to] = bundle.bodies;
        if from == to {
            let side = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT][(self.turns[from] + at) % 4];
            let away = (outline(from).size() + bundle.labels[0]) / 2.0 + Vec2::splat(LOOP_LENGTH);
            let label = Rect::from_center_size(self.centres[from] + side * away, bundle.labels[0]);
            return solid(label.expand(4.0));
        }
        let ends = [0, 1].map(|end| bundle.ends[end].translate(self.centres[bundle.bodies[end]].to_vec2()));
        let whole = sight(ends);
        let (line, [left, right]) = (between(whole, ends), between(whole, [outline(from), outline(to)]));
        let across = (whole[1] - whole[0]).normalized().rot90().abs();
        let breadth = |label: &Vec2| label.dot(across).max(SPACING) + SPACING;
        let (sum, most) = bundle
            .labels
            .iter()
            .fold((0.0, Vec2::splat(SPACING)), |(sum, most), label| (sum + breadth(label), most.max(*label)));
        let spread = (sum - breadth(&most)).max(0.0);
        let rect = match bundle.labels[..] {
            [label] if label == Vec2::ZERO => Rect::NOTHING,
            _ => Rect::from_center_size(left.lerp(right, 0.5), most + across * spread).expand(4.0),
        };

        let hits = |body: usize, end: Rect| {
            let parts = self.bodies[body].parts.iter().map(|it| it.translate(self.centres[body].to_vec2()));
            parts
                .filter(|part| {
                    !part.intersects(end.shrink(8.0))
                        && (clip(line, part.expand(6.0)).is_some() || part.intersects(rect))
                })
                .count()
        };
        let (length, weight) = (line[0].distance(line[1]), (bundle.labels.len() as f32).sqrt());
        let cost = 0.16 * length * weight
            // Arrows that fan out widely over a short way look like hairpins.
            + 0.8 * (0.7 * spread - length).max(0.0)
            + if across.min_elem() > 0.01 { SLANT } else { 0.0 }
            + THROUGH * self.hardness * (hits(from, ends[0]) + hits(to, ends[1])) as f32;
        Print {
            rect,
            line: Some(line),
            bounds: rect.union(Rect::from_two_pos(line[0], line[1])).expand(8.0),
            weight,
            cost,
        }
    }

    /// All of the cost that depends on some prints, counted no further than `limit`.
    fn cost(&self, prints: &[usize], limit: f32) -> f32 {
        let bounds = self.prints.iter().fold(Rect::NOTHING, |all, print| all.union(print.rect));
        let extent =
            0.5 * (bounds.width() / ASPECT).max(bounds.height()) + 0.06 * (bounds.width() + bounds.height());
        let start = self.first.map_or(Vec2::ZERO, |first| self.prints[first].rect.min - bounds.min);
        let mut total = extent + 0.12 * start.x + 0.3 * start.y;
        for (done, &at) in prints.iter().enumerate() {
            let print = &self.prints[at];
            total += print.cost;
            for (index, other) in self.prints.iter().enumerate() {
                if print.bounds.intersects(other.bounds) && !prints[..=done].contains(&index) {
                    total += self.clash(at, index);
                }
            }
            if total > limit {
                break;
            }
        }
        total
    }

    fn clash(&self, first: usize, second: usize) -> f32 {
        let (one, other) = (&self.prints[first], &self.prints[second]);
        let depth = one.rect.intersect(other.rect).size().min_elem();
        let mut cost = if depth > 0.0 { self.hardness * (OVERLAP + 5.0 * depth) + depth } else { 0.0 };
        for (at, print, past, rect) in [(first, one, second, other.rect), (second, other, first, one.rect)] {
            if let Some(line) = print.line
                && !self.bundles[at - self.bodies.len()].bodies.contains(&past)
                && let Some((enters, leaves)) = clip(line, rect)
            {
                cost += THROUGH * self.hardness.sqrt() + 0.3 * (leaves - enters) * line[0].distance(line[1]);
            }
        }
        let is_crossed = one.line.zip(other.line).is_some_and(|(a, b)| crosses(&a, &b));
        cost + if is_crossed { CROSSING * one.weight * other.weight } else { 0.0 }
    }
}

fn nudge(heat: f32, rng: &mut Rng) -> Vec2 {
    let reach = (40.0 + 2.0 * heat) * rng.f32();
    vec2(rng.f32() - 0.5, rng.f32() - 0.5).normalized() * (GRID + reach)
}

fn snapped(at: Pos2) -> Pos2 {
    (at / GRID).round() * GRID
}
