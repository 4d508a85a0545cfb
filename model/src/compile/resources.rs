//! Lowers `acquire` and `release`. A blocked `acquire` is not work left to do, so a resource borrows
//! from `quiet` only while it is contested: from any change until nothing can proceed.

use super::Compiler;
use super::graph::{Edge, Point};
use crate::design::Element;
use crate::id::{PlanId, ResourceId, with_ids};
use crate::net::Tokens;
use crate::program::{CheckKind, NoteKind};
use crate::resolve::{RegionId, Trigger};

impl Compiler<'_> {
    fn capacity(&self, id: ResourceId) -> Tokens {
        self.design.resources[id.index()].capacity.into()
    }

    /// Gives back some units, if that many are held.
    fn give_back(
        &mut self,
        (plan, id): (Option<PlanId>, ResourceId),
        units: Tokens,
        from: Point,
        next: Point,
    ) -> &mut Edge {
        let (holding, places) = (&self.own().holdings[&(plan, id)], &self.places.resources[id.index()]);
        let note = self.graph.note(
            NoteKind::Action,
            format!("{} releases {}", self.name(), self.design.resources[id.index()].name),
        );
        let edge = self.graph.edge(from, next).says(note);
        edge.shift_all(holding.held, holding.not_held, units).shift_all(places.taken, places.free, units)
    }

    pub(super) fn release(&mut self, id: ResourceId, region: RegionId, next: Point) -> Point {
        let holder = (self.shape().region(region).plan, id);
        let reason = format!(
            "{} releases {}, which it does not hold",
            self.name(),
            self.design.resources[id.index()].name
        );
        let fault = self.fault(CheckKind::Safe, reason);
        let Some(holding) = self.own().holdings.get(&holder) else { return fault };
        let (contest, capacity) =
            (self.raise(self.places.resources[id.index()].contested, next), self.capacity(id));
        let from = self.graph.before(fault).need_all(holding.not_held, capacity).from;
        self.give_back(holder, 1, from, contest).from
    }

    pub(super) fn release_all(&mut self, plan: PlanId, next: Point) -> Point {
        self.own().holdings.iter().filter(|((holder, _), _)| *holder == Some(plan)).fold(
            next,
            |next, (&holder, holding)| {
                let (contest, capacity) = (
                    self.raise(self.places.resources[holder.1.index()].contested, next),
                    self.capacity(holder.1),
                );
                let from = self.graph.before(next).need_all(holding.not_held, capacity).from;
                for units in 1..=capacity {
                    self.give_back(holder, units, from, contest).need_all(holding.not_held, capacity - units);
                }
                from
            },
        )
    }

    pub(super) fn take_resources(&mut self) {
        for arrow in &self.behaviour().arrows {
            let Trigger::Acquire(id) = arrow.trigger else { continue };
            let plan = self.shape().region(self.shape().state(arrow.from).region).plan;
            let (holding, places) = (&self.own().holdings[&(plan, id)], &self.places.resources[id.index()]);
            let (wanted, step) =
                (self.own().wants[&id].places[&arrow.id], self.take_arrow(arrow, self.review));
            let cause = format!("{} acquires {}", self.name(), self.design.resources[id.index()].name);
            let edge = self.work(wanted, cause, step).need(wanted).need(places.contested.up);
            edge.shift(places.free, places.taken).shift(holding.not_held, holding.held);
        }
    }

    pub(super) fn let_resources_rest(&mut self) {
        let all = self.places;
        for (id, places) in with_ids(&all.resources) {
            if self.graph.places[places.free.index()].owner != self.graph.owner {
                continue;
            }
            self.within(Element::Resource(id), |this| {
                let capacity = this.capacity(id);
                this.rest(places.contested).need_all(places.taken, capacity);
                let wanting = all.instances.iter().filter_map(|own| own.wants.get(&id));
                wanting
                    .fold(this.rest(places.contested).need(places.free), |edge, wants| edge.need(wants.none));
            });
        }
    }
}
