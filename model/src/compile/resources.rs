//! Lowers `acquire` and `release`. A blocked `acquire` is not work left to do, so a resource borrows
//! from `quiet` only while it is contested: from any change until nothing can proceed.

use super::Compiler;
use super::graph::Point;
use crate::design::Element;
use crate::id::{ResourceId, with_ids};
use crate::program::{CheckKind, NoteKind, Start};
use crate::resolve::Trigger;

impl Compiler<'_> {
    pub(super) fn contest(&mut self, resource: ResourceId, next: Point) -> Point {
        let contested = self.places.resources[resource.index()].contested;
        let from = self.graph.before(next).need(contested.up).from;
        self.graph.edge(from, next).shift(contested.down, contested.up).take(self.places.quiet).from
    }

    pub(super) fn release(&mut self, id: ResourceId, next: Point) -> Point {
        let (resource, places) = (&self.design.resources[id.index()], &self.places.resources[id.index()]);
        let text = format!("{} releases {}", self.drawn().name, resource.name);
        let fault = self.fault(CheckKind::Safe, format!("{text}, which it does not hold"));
        let Some(claim) = self.own().claims.get(&id) else { return fault };
        let (contest, note) = (self.contest(id, next), self.graph.note(NoteKind::Action, text));
        let from = self
            .graph
            .before(contest)
            .shift(claim.held, claim.not_held)
            .shift(places.taken, places.free)
            .says(note)
            .from;
        self.graph.edge(from, fault).need_all(claim.not_held, resource.capacity.into()).from
    }

    pub(super) fn take_resources(&mut self) {
        for arrow in self.arrows() {
            let Trigger::Acquire(id) = arrow.trigger else { continue };
            let (claim, places) = (&self.own().claims[&id], &self.places.resources[id.index()]);
            let step = self.take_arrow(arrow, self.review);
            let text = format!("{} acquires {}", self.drawn().name, self.design.resources[id.index()].name);
            let note = self.graph.note(NoteKind::Cause, text);
            let edge = self
                .work(places.contested.up, step)
                .need(places.contested.up)
                .need(claim.waiting.arrows[&arrow.id]);
            edge.shift(places.free, places.taken).shift(claim.not_held, claim.held).says(note);
        }
    }

    pub(super) fn let_resources_rest(&mut self) {
        let all = self.places;
        for (id, places) in with_ids(&all.resources) {
            self.graph.element = Element::Resource(id);
            let capacity = self.design.resources[id.index()].capacity.into();
            for none_is_free in [true, false] {
                let edge = self.graph.edge(all.ready, all.ready).starts(Start::Work(places.contested.up));
                edge.shift(places.contested.up, places.contested.down).give(all.quiet);
                if none_is_free {
                    edge.need_all(places.taken, capacity);
                } else {
                    edge.need(places.free);
                    for claim in all.agents.iter().filter_map(|agent| agent.claims.get(&id)) {
                        edge.need(claim.waiting.none);
                    }
                }
            }
        }
        self.graph.element = Element::Design;
    }
}
