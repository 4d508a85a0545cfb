//! Lowers what passes between nodes. A delivery, a receipt and a publication are inputs.
//!
//! A node's own transitions never depend on the network's places alone: wherever one takes a token from
//! there, a field of the input says the same. So the node fires them without those places.

use super::Compiler;
use super::graph::Point;
use super::places::{Border, Channel, Credit, Feed};
use super::send::{Parcel, open_count, tracked};
use crate::design::Element;
use crate::expr::Expr;
use crate::id::{BeliefId, InstanceId, MessageId, PlaceId};
use crate::program::placement::{Crossing, Owner};
use crate::program::{CrossingId, Input, NoteKind, Outcome, Outcomes, Source, Start, VariableId, Work};
use crate::value::Value;

impl Compiler<'_> {
    /// What `lower` adds is the network's, and has one way in and, but for faults, one way out.
    pub(super) fn on_the_network(
        &mut self,
        next: Point,
        lower: impl FnOnce(&mut Self, Point) -> Point,
    ) -> Point {
        let exit = self.graph.before(next).from;
        let own = std::mem::replace(&mut self.graph.owner, Owner::Network);
        let entry = lower(self, exit);
        self.graph.owner = own;
        entry
    }

    /// An input that comes in the end, as long as these places stay marked.
    fn owed_input(&mut self, input: Input, cause: String, needs: Vec<PlaceId>, work: Work, next: Point) {
        let edge = self.input(input, NoteKind::Cause, cause, next).does(work);
        needs.iter().fold(edge, |edge, &place| edge.need(place));
        self.owed.push((input, needs));
    }

    fn kind_at(channel: &Channel, message: MessageId) -> usize {
        channel.slots[0].contents.range(..message).count()
    }

    pub(super) fn post_letter(
        &mut self,
        channel: &Channel,
        border: &Border,
        parcel: &Parcel,
        next: Point,
    ) -> Point {
        let draft = &border.drafts[&parcel.message];
        let read =
            |(value, at): (&Expr<Source>, &Source)| at.tracked().map_or(value.clone(), |_| Expr::Read(*at));
        let fields: Vec<_> = parcel.fields.iter().zip(draft).map(read).collect();
        let mut sent = tracked(draft).fold(next, |next, field| self.graph.clear(field, next));
        sent = self.on_the_network(sent, |this, exit| {
            this.enqueue(channel, &Parcel { fields: &fields, ..*parcel }, exit, exit)
        });
        let (kind, is_reply) = (Self::kind_at(channel, parcel.message), parcel.is_reply);
        sent = self.graph.work(Work::Post { crossing: border.id, kind, is_reply, fields }, sent);
        sent = self.store_fields(parcel, draft, sent);
        if let Some(credit) = border.credit {
            let lost =
                self.within(Element::Link(channel.link), |this| this.lose_newest(channel, parcel, next));
            sent = self.graph.shift(credit.free, credit.used, sent);
            self.graph.edge(sent, lost).need_all(credit.used, credit.slots);
        }
        if self.is_request(parcel) {
            sent = self.on_the_network(sent, |this, exit| this.outdate_replies(channel, exit));
            sent = self.graph.work(Work::CountRequest(border.id), sent);
        }
        sent
    }

    /// Goes on where `next` says for the value that the input has in a field.
    fn by_field(&mut self, field: usize, ways: Vec<(Value, PlaceId, Point)>) -> Point {
        let values = ways.iter().map(|(value, ..)| value.clone()).collect();
        let choice = self.choice(&Expr::Read(Source::Field(field)), Outcomes::Among(values));
        let from = self.graph.point();
        for (at, (_, place, next)) in ways.into_iter().enumerate() {
            self.graph.edge(from, next).starts(Start::Chosen(choice, Outcome::Nth(at))).take(place);
        }
        from
    }

    fn unpack(&mut self, field: usize, carried: VariableId, own: VariableId, next: Point) -> Point {
        let pairs = self.graph.values(carried).into_iter().zip(self.graph.values(own));
        let ways = pairs.map(|((value, old), (_, new))| (value, old, self.graph.before(next).give(new).from));
        let ways = ways.collect();
        self.by_field(field, ways)
    }

    /// `handlers` are by kind and lateness, each with the network's place that remembers it.
    pub(super) fn dispatch(
        &mut self,
        channel: &Channel,
        border: &Border,
        handlers: impl Iterator<Item = (MessageId, bool, PlaceId, Point)>,
    ) -> Point {
        let way = |(kind, is_late, place, handler)| {
            (Value::number(Crossing::arrival(Self::kind_at(channel, kind), is_late)), place, handler)
        };
        self.by_field(self.places.crossings[border.id.index()].arrival_field(), handlers.map(way).collect())
    }

    /// A message that is deferred stays in transit. `next` is where the network takes it out of its slot.
    pub(super) fn deliver(
        &mut self,
        channel: &Channel,
        border: &Border,
        kind: MessageId,
        cause: String,
        mut next: Point,
    ) {
        let (content, own) = (&channel.slots[0].contents[&kind], self.own());
        let fields = tracked(&content.fields).zip(tracked(&own.inbox[&kind].fields));
        for ((carried, inbox), field) in fields.zip(open_count(&content.fields)..) {
            next = self.unpack(field, carried, inbox, next);
        }
        next = border.credit.map_or(next, |credit| self.graph.before(next).give(credit.receipts).from);
        let needs = [content.kind].into_iter().chain(own.gates.get(&kind).map(|gate| gate.accepting.up));
        let input = Input::Delivery(border.id, Self::kind_at(channel, kind));
        self.owed_input(input, cause, needs.collect(), Work::Collect(border.id), next);
    }

    fn take_receipts(&mut self, id: CrossingId, credit: Credit) {
        let receiver = &self.resolved.instance(self.places.crossings[id.index()].to).name;
        let cause = format!("{} hears that {receiver} has taken what it sent", self.name());
        let step =
            self.graph.before(self.places.ready).take(credit.receipts).shift(credit.used, credit.free).from;
        self.owed_input(Input::Receipt(id), cause, vec![credit.receipts], Work::CountReceipt(id), step);
    }

    /// The inputs of an instance that sends to other nodes.
    pub(super) fn take_turns_to_send(&mut self) {
        let (places, instance) = (self.places, self.instance);
        for channel in places.channels.values().filter(|channel| channel.from == instance) {
            if let Some(&Border { id, credit: Some(credit), .. }) = channel.border.as_ref() {
                self.within(Element::Link(channel.link), |this| this.take_receipts(id, credit));
            }
        }
        for (&(owner, belief, to), feed) in places.feeds.iter().filter(|((owner, ..), _)| *owner == instance)
        {
            let (original, is_unsent) =
                (self.own().beliefs[belief.index()], places.of(to).copies[&(owner, belief)].1);
            let mut step = places.ready;
            if let Some((original, carried)) = original.tracked().zip(feed.value) {
                step = self.graph.point();
                for ((_, held), (_, sent)) in
                    self.graph.values(original).into_iter().zip(self.graph.values(carried))
                {
                    self.graph.edge(step, places.ready).need(held).give(sent);
                }
            }
            let edge = self.graph.before(step).shift(is_unsent.up, is_unsent.down).give(feed.in_transit);
            let step = edge.shift(feed.credit.free, feed.credit.used).from;
            let (name, to) = (self.belief_name((owner, belief)), &self.resolved.instance(to).name);
            let post = Work::Post {
                crossing: feed.id,
                kind: 0,
                is_reply: false,
                fields: vec![Expr::Read(original)],
            };
            let needs = vec![is_unsent.up, feed.credit.free];
            self.owed_input(
                Input::Publication(feed.id),
                format!("News of {name} leaves for {to}"),
                needs,
                post,
                step,
            );
            self.take_receipts(feed.id, feed.credit);
        }
    }

    pub(super) fn take_feed(
        &mut self,
        belief: (InstanceId, BeliefId),
        copy: Source,
        feed: &Feed,
        cause: String,
    ) {
        let step = match feed.value {
            None => self.assign(copy, belief, &Expr::Read(Source::Field(0)), self.review),
            Some(carried) => {
                let values = self.graph.values(carried);
                let assign = |(value, place): (Value, _)| {
                    let next = self.assign(copy, belief, &Expr::Const(value.clone()), self.review);
                    (value, place, next)
                };
                let ways = values.into_iter().map(assign).collect();
                self.by_field(0, ways)
            }
        };
        let step = self.graph.shift(feed.in_transit, feed.credit.receipts, step);
        self.owed_input(
            Input::Delivery(feed.id, 0),
            cause,
            vec![feed.in_transit],
            Work::Collect(feed.id),
            step,
        );
    }
}
