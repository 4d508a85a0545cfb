//! Leads arrows between boxes. An arrow curves through its label, so one point fixes both; where
//! the designer has not chosen that point, the least crowded one nearby is taken.

use std::collections::BTreeMap;

use egui::emath::{Pos2, Rect, Vec2, vec2};

const SAMPLES: usize = 24;
const LOOP_LENGTH: f32 = 38.0;
/// The least distance between the labels of arrows that join the same two boxes.
const SPACING: f32 = 14.0;
/// For all arrows together. A large diagram is routed with less care, so that dragging stays smooth.
const MOST_TRIES: usize = 1500;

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
}

/// One route for each request. `boxes` may go on past those that the requests name, with other
/// things to keep clear of.
pub(super) fn route(boxes: &[Rect], requests: &[Request]) -> Vec<Route> {
    let mut routes: Vec<_> = requests
        .iter()
        .map(|request| {
            request.bend.or(request.via.first().copied()).map(|bend| through(boxes, request, bend))
        })
        .collect();
    let fanned = fan_out(boxes, requests);
    // Loops have the most freedom, so they choose last.
    let mut free: Vec<_> = (0..requests.len()).filter(|&index| routes[index].is_none()).collect();
    free.sort_by_key(|&index| requests[index].from == requests[index].to);
    let tries = (MOST_TRIES / free.len().max(1)).max(1);
    for index in free {
        let request = &requests[index];
        if tries == 1 && request.outer(boxes).is_none() {
            routes[index] = Some(through(boxes, request, axes(boxes, request).1 * fanned[index]));
            continue;
        }
        let mut best: Option<(f32, Route)> = None;
        for (detour, bend) in candidates(boxes, request, fanned[index]).into_iter().take(tries) {
            let least = best.as_ref().map_or(f32::INFINITY, |(least, _)| *least);
            if least <= detour {
                break;
            }
            let route = through(boxes, request, bend.round());
            let cost = detour + crowding(&route, request, boxes, &routes, least - detour);
            if best.is_none() || cost < least {
                best = Some((cost, route));
            }
        }
        routes[index] = best.map(|(_, route)| route);
    }
    routes.into_iter().flatten().collect()
}

/// The direction from one box to the other and the one across it, the same for opposite arrows.
fn axes(boxes: &[Rect], request: &Request) -> (Vec2, Vec2) {
    let span = boxes[request.from.max(request.to)].center() - boxes[request.from.min(request.to)].center();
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
        let middle =
            rim(from, to.center()).lerp(rim(to, from.center()), 0.5) - from.center().lerp(to.center(), 0.5);
        for step in -14..=14 {
            let aside = (step * (10 + i32::abs(step))) as f32;
            for slide in [0.0_f32, -0.12, 0.12] {
                all.push((
                    aside.abs() + slide.abs() * 150.0,
                    middle + across * (fanned + aside) + span * slide,
                ));
            }
        }
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all
}

/// How badly a route collides with the boxes and with the routes chosen so far, counted no
/// further than `limit`.
fn crowding(route: &Route, request: &Request, boxes: &[Rect], others: &[Option<Route>], limit: f32) -> f32 {
    let (label, reach) = (route.label.expand(4.0), route.bounds.expand(20.0));
    let cost = |collides: bool, price: f32| if collides { price } else { 0.0 };
    let with_boxes =
        boxes.iter().enumerate().filter(|(_, rect)| rect.intersects(reach)).map(|(index, rect)| {
            let is_end = index == request.from || index == request.to;
            // The margin leaves room for a head and a stretch of line.
            cost(rect.expand(if is_end { 14.0 } else { 6.0 }).intersects(label), 2000.0)
                + cost(!is_end && route.passes(rect.expand(8.0)), 900.0)
        });
    let with_routes = others.iter().flatten().filter(|other| other.bounds.intersects(reach)).map(|other| {
        cost(other.label.intersects(label), 2000.0)
            + cost(route.passes(other.label) || other.passes(label), 400.0)
            + cost(crosses(&route.outline(), &other.outline()), 60.0)
    });
    let mut total = 0.0;
    for collision in with_boxes.chain(with_routes) {
        total += collision;
        if total >= limit {
            break;
        }
    }
    total
}

impl Route {
    fn passes(&self, rect: Rect) -> bool {
        let touches = |pair: &[Pos2]| rect.intersects(Rect::from_two_pos(pair[0], pair[1]));
        self.bounds.intersects(rect) && self.points.windows(2).any(touches)
    }

    /// A few of the points: enough to tell whether two routes cross.
    fn outline(&self) -> [Pos2; 5] {
        std::array::from_fn(|quarter| self.points[quarter * (self.points.len() - 1) / 4])
    }
}

fn crosses(first: &[Pos2], second: &[Pos2]) -> bool {
    let splits = |line: &[Pos2], ends: &[Pos2]| {
        let normal = (line[1] - line[0]).rot90();
        normal.dot(ends[0] - line[0]) * normal.dot(ends[1] - line[0]) < 0.0
    };
    first.windows(2).any(|a| second.windows(2).any(|b| splits(a, b) && splits(b, a)))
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
    Route { bounds: Rect::from_points(&points).union(label), points, label, origin }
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

/// The part that lies outside both boxes of a parabola through `middle`. It aims at their centres,
/// or for a large box at the nearest point well inside it.
fn arc(from: Rect, to: Rect, middle: Pos2) -> Vec<Pos2> {
    let aim = |rect: Rect| {
        Rect::from_center_size(rect.center(), (rect.size() - vec2(130.0, 60.0)).max(Vec2::ZERO)).clamp(middle)
    };
    let (first, last) = (aim(from), aim(to));
    let control = middle + (middle - first.lerp(last, 0.5));
    let at = |t: f32| first.lerp(control, t).lerp(control.lerp(last, t), t);
    let leaves = |rect: Rect, mut inside: f32| {
        let mut outside = if rect.contains(at(0.5)) { 1.0 - inside } else { 0.5 };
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

/// Where a line from the centre of the box towards a point crosses its edge.
pub fn rim(rect: Rect, towards: Pos2) -> Pos2 {
    let direction = towards - rect.center();
    let scale = (rect.size().max(vec2(1.0, 1.0)) / 2.0 / direction.abs()).min_elem();
    if scale.is_finite() { rect.center() + direction * scale } else { rect.center() }
}
