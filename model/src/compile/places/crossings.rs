//! The places of what passes between nodes.

use std::collections::BTreeMap;

use super::allocate::Allocator;
use super::{Channel, Places};
use crate::compile::graph::Flag;
use crate::design::{Performative, WhenFull};
use crate::id::{BeliefId, InstanceId, MessageId, PlaceId};
use crate::net::Tokens;
use crate::program::placement::{Crossing, Kind, Owner};
use crate::program::{CrossingId, PlaceKind, Source, VariableId};

/// A link's ends on two nodes. Its slots are the network's.
pub struct Border {
    pub id: CrossingId,
    /// The fields of each kind, while the sender makes the message up.
    pub drafts: BTreeMap<MessageId, Vec<Source>>,
    /// Only a link that loses messages has to know when it is full.
    pub credit: Option<Credit>,
}

/// The sender counts a slot as used until it hears that the message was taken.
#[derive(Clone, Copy)]
pub struct Credit {
    pub slots: Tokens,
    pub free: PlaceId,
    pub used: PlaceId,
    /// On their way back.
    pub receipts: PlaceId,
}

/// Carries a shared belief to a copy on another node, one value at a time.
pub struct Feed {
    pub id: CrossingId,
    pub credit: Credit,
    pub in_transit: PlaceId,
    /// Present for a tracked belief.
    pub value: Option<VariableId>,
}

impl Allocator<'_> {
    fn credit(&mut self, name: &str, from: InstanceId, slots: Tokens) -> Credit {
        self.graph.owner = Owner::Node(self.places.homes.of(from));
        let free = self.graph.place(format!("{name} known free"), PlaceKind::Bookkeeping, slots);
        let used = self.graph.place(format!("{name} unconfirmed"), PlaceKind::Bookkeeping, 0);
        self.graph.owner = Owner::Network;
        let receipts = self.graph.place(format!("{name} receipts in transit"), PlaceKind::Bookkeeping, 0);
        Credit { slots, free, used, receipts }
    }

    pub(super) fn border(&mut self, name: &str, channel: &Channel) -> Border {
        let (link, head) = (&self.design.links[channel.link.index()], &channel.slots[0].contents);
        let credit =
            (link.when_full == WhenFull::Drop).then(|| self.credit(name, channel.from, link.slots.into()));
        let kinds = head.iter().map(|(message, content)| {
            let (drawn, fields) =
                (&self.design.messages[message.index()], &self.resolved.messages[message.index()]);
            let fields = fields.iter().zip(&content.fields).map(|(it, at)| (it.name.clone(), at.tracked()));
            Kind { name: drawn.name.clone(), performative: drawn.performative, fields: fields.collect() }
        });
        let Channel { from, to, .. } = *channel;
        let id = self.places.cross(Crossing { from, to, kinds: kinds.collect(), back: None, copy: None });
        if let Some(back) = self.places.channels.get(&(from, to)).and_then(|it| it.border.as_ref()) {
            self.places.crossings[back.id.index()].back = Some(id);
            self.places.crossings[id.index()].back = Some(back.id);
        }
        self.graph.owner = Owner::Node(self.places.homes.of(from));
        let draft = |&kind| (kind, self.fields(&format!("{name} draft"), PlaceKind::Bookkeeping, kind));
        Border { id, drafts: head.keys().map(draft).collect(), credit }
    }

    /// With the flag that is up while the owner has a value that it has not sent.
    pub(super) fn feed(
        &mut self,
        (from, belief): (InstanceId, BeliefId),
        to: InstanceId,
        copy: Source,
    ) -> Flag {
        let (own, owner) = (self.graph.owner, self.resolved.instance(from));
        let name = &self.design.agents[owner.agent.index()].beliefs[belief.index()].name;
        let title = format!("{}.{name} → {}", owner.name, self.resolved.instance(to).name);
        let credit = self.credit(&title, from, 1);
        let in_transit = self.graph.place(format!("{title} in transit"), PlaceKind::Message, 0);
        let value = copy.tracked().map(|copy| {
            let values = self.graph.values(copy).into_iter().map(|(value, _)| value).collect();
            self.graph.variable(&title, PlaceKind::Message, values, None)
        });
        self.graph.owner = Owner::Node(self.places.homes.of(from));
        let is_unsent = self.graph.flag(&format!("{title} unsent"));
        let copy = if let Source::Open(copy) = copy { Some(copy) } else { None };
        // Its owner may start with what it has learned, of which the copy knows nothing.
        if copy.is_some() {
            self.graph.places[is_unsent.down.index()].initial = 0;
            self.graph.places[is_unsent.up.index()].initial = 1;
        }
        self.graph.owner = own;
        let fields = vec![(name.clone(), value)];
        let kinds = vec![Kind { name: name.clone(), performative: Performative::Inform, fields }];
        let id = self.places.cross(Crossing { from, to, kinds, back: None, copy });
        self.places.feeds.insert((from, belief, to), Feed { id, credit, in_transit, value });
        is_unsent
    }
}

impl Places {
    fn cross(&mut self, crossing: Crossing) -> CrossingId {
        self.crossings.push(crossing);
        CrossingId::from(self.crossings.len() - 1)
    }
}
