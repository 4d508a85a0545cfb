//! Lowers sending. The oldest message of a link borrows a token from `quiet`, unless it can be
//! deferred; then it contests its receiver's gate for that kind. One between nodes borrows nothing.

use super::Compiler;
use super::graph::Point;
use super::places::{Channel, Slot, Stamp};
use super::values::Target;
use crate::design::{Element, WhenFull};
use crate::expr::{Expr, Op};
use crate::id::{MessageId, PlaceId};
use crate::program::{CheckKind, NoteKind, Source, VariableId, Work};
use crate::resolve::Send;

/// A message on its way into a link.
pub struct Parcel<'p> {
    pub message: MessageId,
    pub fields: &'p [Expr<Source>],
    pub is_reply: bool,
}

pub fn tracked(fields: &[Source]) -> impl Iterator<Item = VariableId> {
    fields.iter().filter_map(Source::tracked)
}

pub fn open_count(fields: &[Source]) -> usize {
    fields.len() - tracked(fields).count()
}

impl<'a> Compiler<'a> {
    pub(super) fn message_name(&self, message: MessageId) -> &'a str {
        &self.design.messages[message.index()].name
    }

    pub(super) fn send(&mut self, send: &Send, next: Point) -> Point {
        let fields: Vec<_> = send.fields.iter().map(|field| self.locate(field)).collect();
        let parcel = Parcel { message: send.message, fields: &fields, is_reply: send.is_reply };
        send.to.iter().rev().fold(next, |next, to| {
            let sent = self.unfold(&self.locate(to), &mut |this, receiver| {
                let channel = this
                    .resolved
                    .instance_named
                    .get(receiver)
                    .and_then(|&to| this.places.channels.get(&(to, this.instance)));
                match channel.filter(|channel| {
                    channel.slots[0].contents.contains_key(&send.message) && !this.graph.is_full()
                }) {
                    Some(channel) => this.push(channel, &parcel, next),
                    None => this.fault(
                        CheckKind::Safe,
                        format!("{} sends {} to nobody", this.name(), this.message_name(send.message)),
                    ),
                }
            });
            let (Some((list, text)), Expr::Const(name)) = (&send.among, to) else { return sent };
            let is_listed = self.locate(&Expr::apply(Op::In, vec![to.clone(), list.clone()]));
            self.branch(&is_listed, true, &format!("{name} in {text}"), sent, next)
        })
    }

    fn push(&mut self, channel: &Channel, parcel: &Parcel, next: Point) -> Point {
        let sent = match &channel.border {
            Some(border) => self.post_letter(channel, border, parcel, next),
            None => self.push_nearby(channel, parcel, next),
        };
        let (to, name) = (&self.resolved.instance(channel.to).name, self.message_name(parcel.message));
        let text = format!("{} sends {name} to {to}", self.name());
        self.graph.say(NoteKind::Send { message: parcel.message, to: channel.to }, text, sent)
    }

    fn push_nearby(&mut self, channel: &Channel, parcel: &Parcel, next: Point) -> Point {
        let open = parcel
            .fields
            .iter()
            .zip(&channel.slots[0].contents[&parcel.message].fields)
            .filter(|(_, it)| it.tracked().is_none());
        let open: Vec<_> = open.map(|(value, _)| value.clone()).collect();
        let queued = if open.is_empty() { next } else { self.graph.work(Work::Send(channel.id, open), next) };
        let sent = self.enqueue(channel, parcel, queued, next);
        if self.is_request(parcel) { self.outdate_replies(channel, sent) } else { sent }
    }

    fn link_name(&self, channel: &Channel) -> String {
        format!("The link from {} to {}", self.name(), self.resolved.instance(channel.to).name)
    }

    pub(super) fn lose_newest(&mut self, channel: &Channel, parcel: &Parcel, next: Point) -> Point {
        let text =
            format!("{} is full, and loses {}", self.link_name(channel), self.message_name(parcel.message));
        self.graph.say(NoteKind::Dropped, text, next)
    }

    /// Goes on at `queued` once the message is in the first free slot, and at `lost` if there is none for it.
    pub(super) fn enqueue(
        &mut self,
        channel: &Channel,
        parcel: &Parcel,
        queued: Point,
        lost: Point,
    ) -> Point {
        let writes: Vec<Point> =
            (0..channel.slots.len()).map(|at| self.write(channel, at, parcel, queued)).collect();
        let link = self.link_name(channel);
        let mut otherwise = self.within(Element::Link(channel.link), |this| {
            match this.design.links[channel.link.index()].when_full {
                // Between nodes it is the sender that loses a message, before the network is full.
                WhenFull::Drop if channel.border.is_none() => this.lose_newest(channel, parcel, lost),
                WhenFull::Forbid | WhenFull::Drop => this.fault(CheckKind::Safe, format!("{link} overflows")),
                WhenFull::Replace => this.lose_oldest(channel, &link, writes[writes.len() - 1]),
            }
        });
        for (slot, &write) in channel.slots.iter().zip(&writes).rev() {
            otherwise = self
                .graph
                .switch(slot.used.variable, |place| if place == slot.used.down { write } else { otherwise });
        }
        otherwise
    }

    pub(super) fn is_request(&self, parcel: &Parcel) -> bool {
        !parcel.is_reply && self.design.messages[parcel.message.index()].performative.is_request()
    }

    pub(super) fn store_fields(&mut self, parcel: &Parcel, fields: &[Source], mut next: Point) -> Point {
        let declared = &self.resolved.messages[parcel.message.index()];
        for ((value, field), source) in parcel.fields.iter().zip(declared).zip(fields).rev() {
            if let Some(variable) = source.tracked() {
                let name = format!("{}.{}", self.message_name(parcel.message), field.name);
                next = self.store(&Target { variable, ty: &field.ty, name, is_belief: false }, value, next);
            }
        }
        next
    }

    /// Fills a free slot.
    fn write(&mut self, channel: &Channel, at: usize, parcel: &Parcel, mut next: Point) -> Point {
        let slot = &channel.slots[at];
        let content = &slot.contents[&parcel.message];
        next = self.store_fields(parcel, &content.fields, next);
        if let Some(stamp) = slot.stamp {
            let plain = if self.is_request(parcel) { stamp.newest_request } else { stamp.plain };
            let [plain, reply, late] =
                [plain, stamp.reply, stamp.late_reply].map(|place| self.graph.before(next).give(place).from);
            next = match channel.answering.filter(|_| parcel.is_reply) {
                Some(answering) => self
                    .graph
                    .switch(answering.variable, |place| if place == answering.up { reply } else { late }),
                None => plain,
            };
        }
        if at == 0 {
            next = self.reach_head(channel, parcel.message, next);
        }
        self.graph.before(next).shift(slot.used.down, slot.used.up).give(content.kind).from
    }

    /// A new request makes late every reply to an earlier one, whether it has been sent yet or not.
    pub(super) fn outdate_replies(&mut self, channel: &Channel, next: Point) -> Point {
        let Some(back) = self.places.channels.get(&(channel.from, channel.to)) else { return next };
        let Some(answering) = back.answering else { return next };
        let next = self.graph.set(answering.variable, answering.down, next);
        let next = self.restamp(&back.slots, |stamp| (stamp.reply, stamp.late_reply), next);
        self.restamp(&channel.slots, |stamp| (stamp.newest_request, stamp.plain), next)
    }

    fn restamp(
        &mut self,
        slots: &[Slot],
        change: impl Fn(Stamp) -> (PlaceId, PlaceId),
        next: Point,
    ) -> Point {
        slots.iter().filter_map(|slot| Some((slot.used, slot.stamp?))).fold(next, |next, (used, stamp)| {
            let (old, new) = change(stamp);
            let from =
                self.graph.change(stamp.variable, next, |place| if place == old { new } else { place });
            self.graph.edge(from, next).need(used.down).from
        })
    }

    fn reach_head(&mut self, channel: &Channel, message: MessageId, next: Point) -> Point {
        if channel.border.is_some() {
            return next;
        }
        let Some(waits) = channel.at_head.get(&message) else {
            return self.graph.before(next).take(self.places.quiet).from;
        };
        let next = self.raise(self.places.of(channel.to).gates[&message].contested, next);
        self.graph.shift(waits.down, waits.up, next)
    }

    /// Takes the kind of the oldest message, and gives back what it borrowed.
    pub(super) fn leave_head(&mut self, channel: &Channel, message: MessageId, next: Point) -> Point {
        let edge = self.graph.before(next).take(channel.slots[0].contents[&message].kind);
        match channel.at_head.get(&message) {
            Some(waits) => edge.shift(waits.up, waits.down).from,
            None if channel.border.is_some() => edge.from,
            None => edge.give(self.places.quiet).from,
        }
    }

    fn lose_oldest(&mut self, channel: &Channel, link: &str, next: Point) -> Point {
        let (head, from, closed_up) = (&channel.slots[0], self.graph.point(), self.close_up(channel, next));
        let emptied = head.stamp.map_or(closed_up, |stamp| self.graph.clear(stamp.variable, closed_up));
        for (&message, content) in &head.contents {
            let mut next =
                tracked(&content.fields).fold(emptied, |next, field| self.graph.clear(field, next));
            if open_count(&content.fields) > 0 {
                next = self.graph.work(Work::Lose(channel.id, open_count(&content.fields)), next);
            }
            next = self.leave_head(channel, message, next);
            let note = self.graph.note(
                NoteKind::Dropped,
                format!("{link} is full, and loses its oldest message, {}", self.message_name(message)),
            );
            self.graph.edge(from, next).need(content.kind).says(note);
        }
        from
    }

    pub(super) fn move_fields(&mut self, source: &[Source], target: &[Source], next: Point) -> Point {
        tracked(source)
            .zip(tracked(target))
            .fold(next, |next, (old, new)| self.graph.transfer(old, new, next))
    }

    /// Moves each message up one slot, into the first slot, whose content has just been taken.
    pub(super) fn close_up(&mut self, channel: &Channel, next: Point) -> Point {
        let mut from_behind = next;
        for (at, slot) in channel.slots.iter().enumerate().rev() {
            let emptied = self.graph.before(next).shift(slot.used.up, slot.used.down);
            let from = emptied.from;
            if let Some(behind) = channel.slots.get(at + 1) {
                emptied.need(behind.used.down);
                let stamped = behind.stamp.zip(slot.stamp).map_or(from_behind, |(old, new)| {
                    self.graph.transfer(old.variable, new.variable, from_behind)
                });
                for ((&message, old), new) in behind.contents.iter().zip(slot.contents.values()) {
                    let mut moved = self.move_fields(&old.fields, &new.fields, stamped);
                    if at == 0 {
                        moved = self.reach_head(channel, message, moved);
                    }
                    self.graph.edge(from, moved).shift(old.kind, new.kind);
                }
            }
            from_behind = from;
        }
        from_behind
    }
}
