//! Lays out the graph: a row for each distance from the first marking, each marking as nearly under
//! those that lead to it as there is room for.

use std::collections::BTreeSet;

use egui::{Pos2, Vec2, pos2, vec2};

use super::shapes::{Curve, RADIUS, View};
use crate::diagram::crosses;

/// The room that the first markings should fill.
const SCREEN: Vec2 = vec2(760.0, 520.0);
const LEAST_PITCH: Vec2 = vec2(2.0 * RADIUS + 5.0, 2.0 * RADIUS + 26.0);
const MOST_PITCH: Vec2 = vec2(64.0, 130.0);
/// With more edges than this, none looks for a way round the markings.
const MOST_TO_AVOID: usize = 300;

pub struct Spot {
    pub depth: usize,
    pub is_open: bool,
}

/// Every marking but the first is one deeper than an earlier one that has an edge to it.
pub fn view(spots: &[Spot], edges: &[(usize, usize)]) -> View {
    let (centres, mut view) = (centres(spots, edges), View::new());
    for (at, (spot, &centre)) in spots.iter().zip(&centres).enumerate() {
        view.add_node_with_label_and_location(spot.is_open, format!("M{at}"), centre);
    }
    for (from, to, curve) in curves(&centres, edges) {
        view.add_edge((from as u32).into(), (to as u32).into(), curve);
    }
    view
}

fn centres(spots: &[Spot], edges: &[(usize, usize)]) -> Vec<Pos2> {
    let mut rows = vec![Vec::new(); spots.iter().map(|spot| spot.depth + 1).max().unwrap_or(0)];
    spots.iter().enumerate().for_each(|(at, spot)| rows[spot.depth].push(at));
    let mut parents = vec![BTreeSet::new(); spots.len()];
    for &(from, to) in edges.iter().filter(|(from, to)| spots[*from].depth + 1 == spots[*to].depth) {
        parents[to].insert(from);
    }
    let widest = rows.iter().map(Vec::len).max().unwrap_or(0) as f32;
    // A long, thin graph is folded into strips that run down and up in turn.
    let thin = widest * MOST_PITCH.x;
    let strips =
        (rows.len() as f32 * LEAST_PITCH.y * SCREEN.x / SCREEN.y / (thin + MOST_PITCH.x)).sqrt() as usize;
    let is_folded = strips > 1 && rows.len() as f32 * LEAST_PITCH.y > 1.3 * SCREEN.y;
    let (width, length) = match is_folded {
        true => (thin, rows.len().div_ceil(strips)),
        false => (SCREEN.x.max(widest * LEAST_PITCH.x), rows.len()),
    };
    let height =
        (width * SCREEN.y / SCREEN.x / length as f32).clamp(LEAST_PITCH.y, MOST_PITCH.y.max(width / 8.0));
    let mut centres = vec![Pos2::ZERO; spots.len()];
    for row in rows {
        let wish = |at: usize| {
            parents[at].iter().map(|&it| centres[it].x).sum::<f32>() / parents[at].len().max(1) as f32
        };
        let mut row: Vec<_> = row.into_iter().map(|at| (wish(at), at)).collect();
        row.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (wishes, pitch): (Vec<_>, _) =
            (row.iter().map(|it| it.0).collect(), (width / row.len() as f32).min(MOST_PITCH.x));
        for ((_, at), x) in row.into_iter().zip(spaced(&wishes, pitch, width)) {
            centres[at].x = x;
        }
    }
    for (centre, spot) in centres.iter_mut().zip(spots) {
        let (strip, row) = (spot.depth / length, spot.depth % length);
        let (x, row) = if strip % 2 == 0 { (centre.x, row) } else { (-centre.x, length - 1 - row) };
        *centre = pos2(x + strip as f32 * (width + MOST_PITCH.x), row as f32 * height);
    }
    centres
}

/// The places nearest to some wishes that lie `pitch` apart, within a width round zero.
fn spaced(wishes: &[f32], pitch: f32, width: f32) -> Vec<f32> {
    // Runs of neighbours that touch: where each would have the row begin, and how many it holds.
    let mut runs: Vec<(f32, usize)> = Vec::new();
    for (at, wish) in wishes.iter().enumerate() {
        let mut run = (wish - at as f32 * pitch, 1);
        while let Some((start, count)) = runs.pop_if(|last| last.0 > run.0) {
            run = ((start * count as f32 + run.0 * run.1 as f32) / (count + run.1) as f32, count + run.1);
        }
        runs.push(run);
    }
    let (first, slack) = ((pitch - width) / 2.0, (width - wishes.len() as f32 * pitch).max(0.0));
    let starts = runs
        .into_iter()
        .flat_map(|(start, count)| std::iter::repeat_n(start.clamp(first, first + slack), count));
    starts.enumerate().map(|(at, start)| start + at as f32 * pitch).collect()
}

/// One curve stands for all the edges between two markings; the panel below lists them.
fn curves(centres: &[Pos2], edges: &[(usize, usize)]) -> Vec<(usize, usize, Curve)> {
    let (all, mut drawn, mut reached) = (BTreeSet::from_iter(edges), BTreeSet::new(), BTreeSet::from([0]));
    let distinct = edges.iter().filter(|(from, to)| drawn.insert((*from.min(to), *from.max(to))));
    let mut distinct: Vec<_> = distinct.map(|&(from, to)| (from, to, reached.insert(to))).collect();
    distinct.sort_by_key(|(.., is_first)| !is_first);
    let (mut curves, mut strong) = (Vec::new(), Vec::<Vec<Pos2>>::new());
    for &(from, to, is_first) in &distinct {
        let is_two_way = from != to && all.contains(&(to, from));
        let cost = |curve: &Curve| {
            let line = points(curve, centres[from], centres[to], 8);
            // Only a faint edge that goes back or along a row is worth a detour round the strong ones.
            let crossed = strong
                .iter()
                .filter(|it| !is_first && centres[to].y <= centres[from].y && crosses(it, &line));
            (hits(curve, centres, from, to), crossed.count().min(2))
        };
        let mut ways =
            ways(centres[to] - centres[from]).into_iter().map(|pulls| Curve { pulls, is_first, is_two_way });
        let Some(curve) = (if distinct.len() > MOST_TO_AVOID { ways.next() } else { ways.min_by_key(cost) })
        else {
            continue;
        };
        strong.extend(is_first.then(|| points(&curve, centres[from], centres[to], 8)));
        curves.push((from, to, curve));
    }
    // The faint ones go behind.
    curves.reverse();
    curves
}

fn points(curve: &Curve, from: Pos2, to: Pos2, steps: usize) -> Vec<Pos2> {
    let line = curve.between(from, to);
    (0..=steps).map(|step| line.sample(step as f32 / steps as f32)).collect()
}

/// Pulls for a curve across a span, the best first.
fn ways(span: Vec2) -> Vec<[Vec2; 2]> {
    if span == Vec2::ZERO {
        let loops = [1.0, -1.0].map(|side| [vec2(side * 14.0, -42.0), vec2(side * 40.0, -22.0)]);
        return loops.to_vec();
    }
    if span.y == 0.0 {
        let (out, rise) = (span.x * 0.18, 30.0 + 1.6 * span.x.abs().sqrt());
        return [rise, -rise].map(|rise| [vec2(out, rise), vec2(-out, rise)]).to_vec();
    }
    let level = |share: f32| [1.0, -1.0].map(|sign| sign * vec2(span.x * share, span.y * 0.5));
    let bowed = |bow: f32| [1.0, -1.0].map(|sign| sign * span / 3.0 + span.normalized().rot90() * bow);
    let bows = [0.0, 30.0, -30.0, 55.0, -55.0, 85.0, -85.0, 120.0, -120.0, 170.0, -170.0];
    [0.3, 0.15, 0.05].map(level).into_iter().chain(bows.map(bowed)).collect()
}

/// How many other markings a curve runs through.
fn hits(curve: &Curve, centres: &[Pos2], from: usize, to: usize) -> usize {
    let points = points(curve, centres[from], centres[to], 40);
    let near = egui::Rect::from_points(&points).expand(RADIUS + 3.0);
    let others =
        centres.iter().enumerate().filter(|&(at, centre)| at != from && at != to && near.contains(*centre));
    others.filter(|(_, centre)| points.iter().any(|point| point.distance(**centre) < RADIUS + 3.0)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markings_keep_apart_and_edges_go_round_them() {
        // A wide row under one marking, with edges along it, and a chain below with an edge back up.
        let depths = [0].into_iter().chain([1; 20]).chain(2..6);
        let spots: Vec<_> = depths.map(|depth| Spot { depth, is_open: false }).collect();
        let mut edges: Vec<_> = (1..=20).map(|to| (0, to)).collect();
        edges.extend([(3, 9), (9, 3), (4, 5), (10, 21), (21, 22), (22, 23), (23, 24), (24, 21), (24, 24)]);
        let centres = centres(&spots, &edges);
        for (at, centre) in centres.iter().enumerate() {
            assert!(centres[..at].iter().all(|other| other.distance(*centre) > 2.0 * RADIUS));
        }
        let curves = curves(&centres, &edges);
        assert_eq!(curves.len(), edges.len() - 1);
        for (from, to, curve) in curves {
            assert_eq!(
                (hits(&curve, &centres, from, to), curve.is_two_way),
                (0, from == 3),
                "{from} to {to}"
            );
        }
    }

    #[test]
    fn a_long_chain_is_folded_to_suit_a_screen() {
        let spots: Vec<_> = (0..40).map(|depth| Spot { depth, is_open: false }).collect();
        let centres = centres(&spots, &(1..40).map(|to| (to - 1, to)).collect::<Vec<_>>());
        assert!((SCREEN / egui::Rect::from_points(&centres).size()).min_elem() > 0.9);
        assert!(centres.windows(2).all(|pair| (2.0 * RADIUS..150.0).contains(&pair[0].distance(pair[1]))));
    }
}
