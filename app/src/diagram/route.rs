//! Leads arrows between boxes. An arrow curves through its label, so one point fixes both; where
//! the designer has not chosen that point, the least crowded one nearby is taken.

use std::collections::BTreeMap;

use egui::emath::{Pos2, Rect, Vec2};
use netwright_model::design::Point;

use super::geometry::{aim, between, crosses, passes, rim, sight};
use super::position;

const SAMPLES: usize = 24;
pub(super) const LOOP_LENGTH: f32 = 38.0;
/// The least distance between the labels of arrows that join the same two boxes.
pub(super) const SPACING: f32 = 14.0;
/// For all arrows together: the more there are, the less care each gets.
const MOST_TRIES: usize = 12_000;
/// The same for tries times the things that each is weighed against.
const MOST_WEIGHINGS: usize = 200 * MOST_TRIES;
/// With more arrows than this, each simply goes straight.
const MOST_TO_WEIGH: usize = 600;
/// An arrow that chose early chooses again once it knows of the later ones.
const ROUNDS: usize = 3;

pub(super) struct Request {
    pub from: usize,
    pub to: usize,
    pub label: Vec2,
    pub bend: Option<Vec2>,
    /// If there are any, the line follows these and leaves its label free.
    pub via: Vec<Vec2>,
}

impl Request {
    pub fn new(from: usize, to: usize, label: Vec2) -> Self {
        Self { from, to, label, bend: None, via: Vec::new() }
    }

    /// With the label and the bend points where a design has them.
    pub fn placed(self, bend: Option<Point>, via: &[Point]) -> Self {
        let offset = |stored| position(stored).map(Pos2::to_vec2);
        Self { bend: offset(bend), via: via.iter().filter_map(|&it| offset(Some(it))).collect(), ..self }
    }

    /// The box that the arrow leaves and comes back into, if one end is or holds the other.
    fn outer(&self, boxes: &[Rect]) -> Option<Rect> {
        let (from, to) = (boxes[self.from], boxes[self.to]);
        [(from, to), (to, from)]
            .into_iter()
            .find(|(outer, inner)| outer.contains_rect(*inner))
            .map(|(outer, _)| outer)
    }
}

#[derive(Clone)]
pub(super) struct Route {
    pub points: Vec<Pos2>,
    pub label: Rect,
    /// The midpoint of the two boxes, from which a bend is measured.
    pub origin: Pos2,
    /// Of the line and the label together.
    bounds: Rect,
    /// A few of the points: enough to tell whether two routes cross.
    outline: [Pos2; 7],
}

/// What arrows are led among.
pub(super) struct Ground<'a> {
    /// These may go on past those that the requests name, with other things to keep clear of.
    pub boxes: &'a [Rect],
    /// Arrows that are drawn already.
    pub lines: &'a [&'a [Pos2]],
    /// Whether each arrow simply goes straight.
    pub is_hasty: bool,
}

impl<'a> Ground<'a> {
    pub fn new(boxes: &'a [Rect], lines: &'a [&'a [Pos2]]) -> Self {
        Self { boxes, lines, is_hasty: false }
    }
}

/// One route for each request.
pub(super) fn route(ground: &Ground, requests: &[Request]) -> Vec<Route> {
    let (boxes, is_hasty) = (ground.boxes, ground.is_hasty || requests.len() > MOST_TO_WEIGH);
    let fanned = fan_out(boxes, requests);
    let stored = |request: &Request| request.bend.or(request.via.first().copied());
    let first = |(request, &fanned): (&Request, &f32)| {
        let is_plain = is_hasty && request.outer(boxes).is_none();
        let bend = stored(request).or_else(|| is_plain.then(|| axes(boxes, request).1 * fanned));
        bend.map(|bend| through(boxes, request, bend))
    };
    let mut routes: Vec<_> = requests.iter().zip(&fanned).map(first).collect();
    // Loops and long arrows have the most freedom, so they choose last.
    let mut free: Vec<_> = (0..requests.len()).filter(|&index| routes[index].is_none()).collect();
    free.sort_by_key(|&at| {
        (requests[at].from == requests[at].to, axes(boxes, &requests[at]).0.length() as u32)
    });
    let obstacles = boxes.len() + ground.lines.len() + requests.len();
    let all_tries = MOST_TRIES.min(MOST_WEIGHINGS / obstacles.max(1));
    let tries = if is_hasty { 1 } else { (all_tries / free.len().max(1)).max(1) };
    let outlines = ground.lines.iter().map(|line| outline(line));
    let lines: Vec<_> = outlines.map(|line| (Rect::from_points(&line), line)).collect();
    for _ in 0..ROUNDS {
        let mut has_changed = false;
        for &index in &free {
            let (request, old) = (&requests[index], routes[index].take());
            let mut best: Option<(f32, Route)> = None;
            for (detour, bend) in candidates(boxes, request, fanned[index]).into_iter().take(tries) {
                let least = best.as_ref().map_or(f32::INFINITY, |(least, _)| *least);
                if least <= detour {
                    break;
                }
                let route = through(boxes, request, bend.round());
                let cost = if is_hasty {
                    0.0
                } else {
                    detour + crowding(&route, request, boxes, &lines, &routes, least - detour)
                };
                if best.is_none() || cost < least {
                    best = Some((cost, route));
                }
            }
            routes[index] = best.map(|(_, route)| route);
            has_changed |= old.map(|it| it.label) != routes[index].as_ref().map(|it| it.label);
        }
        if !has_changed || is_hasty {
            break;
        }
    }
    routes.into_iter().flatten().collect()
}

/// The direction from one box to the other and the one across it, the same for opposite arrows.
fn axes(boxes: &[Rect], request: &Request) -> (Vec2, Vec2) {
    let [start, end] = sight([boxes[request.from.min(request.to)], boxes[request.from.max(request.to)]]);
    let span = end - start;
    (span, if span == Vec2::ZERO { Vec2::Y } else { span.normalized().rot90() })
}

/// How far to the side each arrow must go for those between the same boxes to lie side by side.
fn fan_out(boxes: &[Rect], requests: &[Request]) -> Vec<f32> {
    let mut bundles: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, request) in requests.iter().enumerate() {
        bundles.entry((request.from.min(request.to), request.from.max(request.to))).or_default().push(index);
    }
    let breadth = |index: usize| {
        let request = &requests[index];
        request.label.dot(axes(boxes, request).1.abs()).max(SPACING) + SPACING
    };
    let mut offsets = vec![0.0; requests.len()];
    for bundle in bundles.values() {
        let mut edge = -bundle.iter().map(|&index| breadth(index)).sum::<f32>() / 2.0;
        for &index in bundle {
            offsets[index] = edge + breadth(index) / 2.0;
            edge += breadth(index);
        }
    }
    offsets
}

/// Bends to try, each with how far it strays from the ideal, nearest first.
fn candidates(boxes: &[Rect], request: &Request, fanned: f32) -> Vec<(f32, Vec2)> {
    let mut all = Vec::new();
    if let Some(outer) = request.outer(boxes) {
        let clear = (outer.size() + request.label) / 2.0;
        let centre = outer.center() - boxes[request.from].center().lerp(boxes[request.to].center(), 0.5);
        let sides = [(0., -1.), (1., 0.), (0., 1.), (-1., 0.), (1., -1.), (1., 1.), (-1., 1.), (-1., -1.)];
        for ring in 0..4 {
            for (rank, side) in sides.map(Vec2::from).into_iter().enumerate() {
                let length = LOOP_LENGTH / side.length() + ring as f32 * (request.label.y + SPACING);
                all.push((ring as f32 * 80.0 + rank as f32, centre + side * (clear + Vec2::splat(length))));
            }
        }
    } else {
        let (span, across) = axes(boxes, request);
        let (from, to) = (boxes[request.from], boxes[request.to]);
        // The label belongs outside the frames that the arrow leaves and enters.
        let shell = |own: Rect, other: Rect| {
            let frames = boxes.iter().filter(|it| it.contains_rect(own) && !it.contains_rect(other));
            frames.fold(own, |all, frame| all.union(*frame))
        };
        let [start, end] = between(sight([from, to]), [shell(from, to), shell(to, from)]);
        let middle = start.lerp(end, 0.5) - from.center().lerp(to.center(), 0.5);
        // A long arrow may have to go a long way round.
        let stride = (span.length() / 700.0).max(1.0);
        for step in -14..=14 {
            let aside = (step * (10 + i32::abs(step))) as f32;
            for slide in [0.0_f32, -0.1, 0.1, -0.2, 0.2, -0.32, 0.32] {
                let along = (end - start) * slide;
                all.push((
                    aside.abs() + slide.abs() * 150.0,
                    middle + across * (fanned + aside * stride) + along,
                ));
            }
        }
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all
}

/// How badly a route collides with the boxes and with the routes chosen so far, counted no
/// further than `limit`.
fn crowding(
    route: &Route,
    request: &Request,
    boxes: &[Rect],
    lines: &[(Rect, [Pos2; 7])],
    others: &[Option<Route>],
    limit: f32,
) -> f32 {
    let (label, reach) = (route.label.expand(4.0), route.bounds.expand(20.0));
    let cost = |collides: bool, price: f32| if collides { price } else { 0.0 };
    let ends = [request.from, request.to].map(|end| boxes[end]);
    let with_boxes = boxes.iter().filter(|rect| rect.intersects(reach)).map(|rect| {
        let is_entered = ends.iter().any(|end| rect.contains_rect(*end));
        // The margin leaves room for a head and a stretch of line.
        cost(rect.expand(if ends.contains(rect) { 14.0 } else { 4.0 }).intersects(label), 2000.0)
            + cost(!is_entered && route.passes(rect.expand(6.0)), 900.0)
    });
    let with_lines = lines
        .iter()
        .filter(|(bounds, _)| bounds.intersects(reach))
        .map(|(_, line)| cost(crosses(&route.outline, line), 150.0) + cost(passes(line, label), 600.0));
    let with_routes = others.iter().flatten().filter(|other| other.bounds.intersects(reach)).map(|other| {
        let meets = |tip: Pos2| other.tips().iter().any(|it| it.distance(tip) < 11.0);
        cost(other.label.intersects(label), 2000.0)
            + cost(route.passes(other.label.expand(4.0)) || other.passes(label), 600.0)
            + cost(crosses(&route.outline, &other.outline), 150.0)
            + cost(route.tips().into_iter().any(meets), 70.0)
    });
    let mut total = 0.0;
    for collision in with_boxes.chain(with_routes).chain(with_lines) {
        total += collision;
        if total >= limit {
            break;
        }
    }
    total
}

impl Route {
    fn passes(&self, rect: Rect) -> bool {
        self.bounds.intersects(rect) && passes(&self.points, rect)
    }

    fn tips(&self) -> [Pos2; 2] {
        [self.outline[0], self.outline[6]]
    }
}

fn outline(points: &[Pos2]) -> [Pos2; 7] {
    std::array::from_fn(|sixth| points[sixth * (points.len() - 1) / 6])
}

fn through(boxes: &[Rect], request: &Request, bend: Vec2) -> Route {
    let (from, to) = (boxes[request.from], boxes[request.to]);
    let origin = from.center().lerp(to.center(), 0.5);
    let label = Rect::from_center_size(origin + bend, request.label);
    let points = match request.outer(boxes) {
        _ if !request.via.is_empty() => {
            by_way_of(from, request.via.iter().map(|&it| origin + it).collect(), to)
        }
        Some(_) if request.from == request.to => self_loop(from, label),
        Some(outer) => {
            let side = (label.center() - outer.center()).normalized().rot90() * 16.0;
            by_way_of(from, vec![label.center() + side, label.center() - side], to)
        }
        None => arc(from, to, label.center()),
    };
    Route {
        bounds: Rect::from_points(&points).union(label),
        outline: outline(&points),
        points,
        label,
        origin,
    }
}

/// Straight stretches, with rounded corners. One that can reach a box squarely does.
fn by_way_of(from: Rect, mut corners: Vec<Pos2>, to: Rect) -> Vec<Pos2> {
    let touch = |rect: Rect, at: Pos2| if rect.contains(at) { rim(rect, at) } else { rect.clamp(at) };
    let (start, end) = (touch(from, corners[0]), touch(to, corners[corners.len() - 1]));
    corners.insert(0, start);
    corners.push(end);
    let round = |three: &[Pos2]| {
        let corner = three[1];
        let [before, after] =
            [three[0], three[2]].map(|it| corner.lerp(it, (14.0 / corner.distance(it)).min(0.5)));
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|t| before.lerp(corner, t).lerp(corner.lerp(after, t), t))
    };
    [start].into_iter().chain(corners.windows(3).flat_map(round)).chain([end]).collect()
}

/// The part that lies outside both boxes of a parabola through `middle`.
fn arc(from: Rect, to: Rect, middle: Pos2) -> Vec<Pos2> {
    let (first, last) = (aim(from, middle), aim(to, middle));
    // How far along it `middle` lies. Halfway would make the line swerve for a label near one end.
    let (before, after) = (first.distance(middle), last.distance(middle));
    let half = (before / (before + after).max(1.0)).clamp(0.15, 0.85);
    let control = first.lerp(last, 0.5) + (middle - first.lerp(last, half)) / (2.0 * half * (1.0 - half));
    let at = |t: f32| first.lerp(control, t).lerp(control.lerp(last, t), t);
    let leaves = |rect: Rect, mut inside: f32| {
        let mut outside = if rect.contains(middle) { 1.0 - inside } else { half };
        for _ in 0..14 {
            let middle = (inside + outside) / 2.0;
            *(if rect.expand(1.0).contains(at(middle)) { &mut inside } else { &mut outside }) = middle;
        }
        outside
    };
    let (start, end) = (leaves(from, 0.0), leaves(to, 1.0));
    sample(|t| at(start + (end - start) * t))
}

/// A loop that reaches from the box nearly to its label, so that all of it shows.
fn self_loop(rect: Rect, label: Rect) -> Vec<Pos2> {
    let root = rim(rect, label.center());
    let out = if root == rect.center() { Vec2::UP } else { (root - rect.center()).normalized() };
    let length = (rim(label, rect.center()) - root).dot(out).max(LOOP_LENGTH / 2.0) - 2.0;
    let side = out.rot90() * 11.0;
    let (start, end) = (rim(rect, root + side), rim(rect, root - side));
    let far = root + out * length * 4.0 / 3.0;
    let (first, second) = (far + side * 2.6, far - side * 2.6);
    sample(|t| {
        let middle = first.lerp(second, t);
        start.lerp(first, t).lerp(middle, t).lerp(middle.lerp(second.lerp(end, t), t), t)
    })
}

fn sample(curve: impl Fn(f32) -> Pos2) -> Vec<Pos2> {
    (0..=SAMPLES).map(|step| curve(step as f32 / SAMPLES as f32)).collect()
}
