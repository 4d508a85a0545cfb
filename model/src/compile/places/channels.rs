//! The places of the links between instances.

use std::collections::{BTreeMap, BTreeSet};

use super::Border;
use super::allocate::Allocator;
use crate::compile::graph::Flag;
use crate::design::Element;
use crate::id::{InstanceId, LinkId, MessageId, PlaceId};
use crate::program::placement::Owner;
use crate::program::{ChannelId, PlaceKind, Source, VariableId};
use crate::value::Value;

pub struct Channel {
    pub id: ChannelId,
    pub link: LinkId,
    pub from: InstanceId,
    pub to: InstanceId,
    /// The oldest message first, with no gaps.
    pub slots: Vec<Slot>,
    /// The kinds that are sent as replies.
    pub replies: BTreeSet<MessageId>,
    /// Present if there are any: up while the last request that `from` took is the newest that `to`
    /// has sent it.
    pub answering: Option<Flag>,
    /// For each kind that the receiver can defer: up while it is the oldest message.
    pub at_head: BTreeMap<MessageId, Flag>,
    /// Present if its ends are on two nodes.
    pub border: Option<Border>,
}

pub struct Slot {
    pub used: Flag,
    /// These hold tokens only while the slot is used.
    pub contents: BTreeMap<MessageId, Content>,
    pub stamp: Option<Stamp>,
}

pub struct Content {
    pub kind: PlaceId,
    /// For each field: its variable if it is tracked, or its position among the open ones.
    pub fields: Vec<Source>,
}

/// What a message is to the requests and replies between its two ends.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub variable: VariableId,
    pub plain: PlaceId,
    pub newest_request: PlaceId,
    pub reply: PlaceId,
    pub late_reply: PlaceId,
}

impl Allocator<'_> {
    pub(super) fn channel(&mut self, id: ChannelId, (to, from): (InstanceId, InstanceId)) -> Channel {
        let (sender, receiver) = (self.resolved.instance(from), self.resolved.instance(to));
        let link = self.resolved.links[&(sender.agent, receiver.agent)];
        let name = format!("{} → {}", sender.name, receiver.name);
        // Between one instance and many, the places go with the many.
        let home = if receiver.suffix.is_empty() && !sender.suffix.is_empty() { from } else { to };
        (self.graph.element, self.graph.instance) = (Element::Link(link), Some(home));
        let crosses = self.places.homes.are_apart(from, to);
        self.graph.owner = if crosses { Owner::Network } else { Owner::Node(self.places.homes.of(to)) };

        let replies_on = |ends| -> BTreeSet<MessageId> {
            self.traffic
                .get(&ends)
                .into_iter()
                .flatten()
                .filter(|(_, is_reply)| *is_reply)
                .map(|(kind, _)| *kind)
                .collect()
        };
        let (replies, kinds) =
            (replies_on((to, from)), self.traffic[&(to, from)].iter().map(|(kind, _)| *kind).collect());
        let is_stamped = !replies.is_empty() || !replies_on((from, to)).is_empty();
        let count = self.design.links[link.index()].slots;
        let slot = |number| {
            self.slot(&if count > 1 { format!("{name} #{number}") } else { name.clone() }, &kinds, is_stamped)
        };
        let slots = (1..=count).map(slot).collect();
        let deferred = self
            .resolved
            .agent_of(to)
            .shape
            .states
            .iter()
            .flat_map(|state| &state.defer)
            .collect::<BTreeSet<_>>();
        let at_head = kinds.iter().filter(|kind| !crosses && deferred.contains(kind));
        let channel = Channel {
            at_head: at_head
                .map(|&kind| {
                    (
                        kind,
                        self.graph.flag(&format!("{name} {} waits", self.design.messages[kind.index()].name)),
                    )
                })
                .collect(),
            answering: (!replies.is_empty()).then(|| self.graph.flag(&format!("{name} answers the newest"))),
            id,
            link,
            from,
            to,
            slots,
            replies,
            border: None,
        };
        Channel { border: crosses.then(|| self.border(&name, &channel)), ..channel }
    }

    fn slot(&mut self, name: &str, kinds: &BTreeSet<MessageId>, is_stamped: bool) -> Slot {
        let used = self.graph.flag(&format!("{name} used"));
        let names =
            kinds.iter().map(|kind| Value::symbol(&self.design.messages[kind.index()].name)).collect();
        let variable = self.graph.variable(name, PlaceKind::Message, names, None);
        let content = |(at, &message)| {
            (
                message,
                Content {
                    kind: self.graph.nth(variable, at),
                    fields: self.fields(name, PlaceKind::Message, message),
                },
            )
        };
        let contents = kinds.iter().enumerate().map(content).collect();
        let stamp = is_stamped.then(|| {
            let words = ["plain", "newest request", "reply", "late reply"].map(Value::symbol);
            let variable =
                self.graph.variable(&format!("{name} stamp"), PlaceKind::Bookkeeping, words.to_vec(), None);
            let [plain, newest_request, reply, late_reply] =
                [0, 1, 2, 3].map(|at| self.graph.nth(variable, at));
            Stamp { variable, plain, newest_request, reply, late_reply }
        });
        Slot { used, contents, stamp }
    }

    pub(super) fn fields(&mut self, name: &str, kind: PlaceKind, message: MessageId) -> Vec<Source> {
        let mut open = 0..;
        let fields = self.resolved.messages[message.index()].iter().map(|field| {
            match field.ty.is_open() || self.graph.is_full() {
                true => Source::Field(open.next().unwrap_or_default()),
                false => {
                    let name =
                        format!("{name} {}.{}", self.design.messages[message.index()].name, field.name);
                    Source::Tracked(self.graph.variable(&name, kind, field.ty.values(self.resolved), None))
                }
            }
        });
        fields.collect()
    }
}
