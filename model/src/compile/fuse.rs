//! Makes the net small: drops edges that can never fire, and joins consecutive ones wherever that
//! does not multiply them. Steps never overlap, so joining two edges changes no behaviour.

use super::graph::{Draft, Edge, Graph, add_arc};
use crate::id::PlaceId;
use crate::net::Arc;
use crate::program::{PlaceKind, Start};

/// A joined edge stays small enough to read, and cheap for the verifier to test.
const MOST_ARCS: usize = 24;
const MOST_PAIRS: usize = 2_500;

pub fn simplify(graph: &mut Graph) {
    drop_unreachable(graph);
    join_all(graph);
    // The start is left once, from the initial marking.
    let initial = |place: PlaceId| graph.places[place.index()].initial;
    graph.edges.retain(|edge| {
        initial(edge.from) == 0 || edge.takes.iter().all(|arc| initial(arc.place) >= arc.weight)
    });
    drop_unreachable(graph);
}

/// Keeps the edges all of whose input places can get a token.
fn drop_unreachable(graph: &mut Graph) {
    let mut waiting = vec![Vec::new(); graph.places.len()];
    let mut missing: Vec<usize> = graph.edges.iter().map(|edge| edge.takes.len() + 1).collect();
    for (index, edge) in graph.edges.iter().enumerate() {
        for place in edge.takes.iter().map(|arc| arc.place).chain([edge.from]) {
            waiting[place.index()].push(index);
        }
    }
    let mut marked: Vec<usize> =
        (0..graph.places.len()).filter(|&place| graph.places[place].initial > 0).collect();
    while let Some(place) = marked.pop() {
        for index in std::mem::take(&mut waiting[place]) {
            missing[index] -= 1;
            if missing[index] == 0 {
                let edge = &graph.edges[index];
                marked.extend(edge.gives.iter().map(|arc| arc.place.index()).chain([edge.to.index()]));
            }
        }
    }
    let mut missing = missing.into_iter();
    graph.edges.retain(|_| missing.next() == Some(0));
}

fn join_all(graph: &mut Graph) {
    let places = &graph.places;
    let mut edges: Vec<Option<Edge>> = std::mem::take(&mut graph.edges).into_iter().map(Some).collect();
    let (mut into, mut out_of) = (vec![Vec::new(); places.len()], vec![Vec::new(); places.len()]);
    for (index, edge) in edges.iter().flatten().enumerate() {
        into[edge.to.index()].push(index);
        out_of[edge.from.index()].push(index);
    }
    let mut points: Vec<usize> =
        (0..places.len()).filter(|&at| places[at].origin.kind == PlaceKind::Chain).collect();
    // Joins that shrink the net go first, since one that merely does not grow it can block them.
    for slack in [0, 0, 1] {
        points.retain(|&point| {
            let live =
                |indices: &[usize]| indices.iter().filter_map(|&at| edges[at].as_ref()).collect::<Vec<_>>();
            let Some(joined) = join_at(places, &live(&into[point]), &live(&out_of[point]), slack) else {
                return true;
            };
            for index in
                std::mem::take(&mut into[point]).into_iter().chain(std::mem::take(&mut out_of[point]))
            {
                edges[index] = None;
            }
            for edge in joined {
                into[edge.to.index()].push(edges.len());
                out_of[edge.from.index()].push(edges.len());
                edges.push(Some(edge));
            }
            false
        });
    }
    graph.edges = edges.into_iter().flatten().collect();
}

/// The edges that replace a point and those around it, unless there would be more of them.
fn join_at(places: &[Draft], firsts: &[&Edge], seconds: &[&Edge], slack: usize) -> Option<Vec<Edge>> {
    let needs_its_own_transition = |edge: &&Edge| edge.start != Start::Continue || edge.reads_marking;
    if firsts.len() * seconds.len() > MOST_PAIRS.max(firsts.len() + seconds.len())
        || seconds.iter().any(needs_its_own_transition)
        || seconds.first().is_some_and(|second| firsts.iter().any(|first| first.owner != second.owner))
    {
        return None;
    }
    let mut joined = Vec::new();
    for (first, second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
        let Some(edge) = join(places, first, second) else { continue };
        if edge.takes.len() + edge.gives.len() > MOST_ARCS
            || joined.len() + 1 >= firsts.len() + seconds.len() + slack
        {
            return None;
        }
        joined.push(edge);
    }
    Some(joined)
}

/// `None` if `second` can never follow `first`.
fn join(places: &[Draft], first: &Edge, second: &Edge) -> Option<Edge> {
    let (mut takes, mut between) = (first.takes.clone(), first.gives.clone());
    for arc in &second.takes {
        let lacking = arc.weight.saturating_sub(weight(&first.gives, arc));
        add_arc(&mut takes, arc.place, lacking);
        add_arc(&mut between, arc.place, lacking);
    }
    if has_two_values(places, &takes) || has_two_values(places, &between) {
        return None;
    }
    let mut gives = second.gives.clone();
    for arc in &between {
        add_arc(&mut gives, arc.place, arc.weight - weight(&second.takes, arc));
    }
    Some(Edge {
        from: first.from,
        to: second.to,
        element: first.element,
        instance: first.instance,
        owner: first.owner,
        start: first.start,
        takes,
        gives,
        work: [first.work.as_slice(), &second.work].concat(),
        reads_marking: first.reads_marking,
        notes: [first.notes.as_slice(), &second.notes].concat(),
    })
}

fn weight(arcs: &[Arc], like: &Arc) -> u64 {
    arcs.iter().find(|arc| arc.place == like.place).map_or(0, |arc| arc.weight)
}

/// A variable's places are consecutive, so two of them are neighbours among sorted arcs.
fn has_two_values(places: &[Draft], arcs: &[Arc]) -> bool {
    let variable = |arc: &Arc| places[arc.place.index()].variable;
    arcs.iter().any(|arc| arc.weight > 1 && variable(arc).is_some())
        || arcs
            .windows(2)
            .any(|pair| variable(&pair[0]).is_some() && variable(&pair[0]) == variable(&pair[1]))
}
