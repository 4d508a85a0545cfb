//! Lowers sending. The oldest message of a link borrows a token from `quiet`, unless it can be
//! deferred; then it contests its receiver's gate for that kind.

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
struct Parcel<'p> {
    message: MessageId,
    fields: &'p [Expr<Source>],
    is_reply: bool,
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
        let (from, to, name) =
            (self.name(), &self.resolved.instance(channel.to).name, self.message_name(parcel.message));
        let open = parcel
            .fields
            .iter()
            .zip(&channel.slots[0].contents[&parcel.message].fields)
            .filter(|(_, it)| it.tracked().is_none());
        let open: Vec<_> = open.map(|(value, _)| value.clone()).collect();
        let queued = if open.is_empty() { next } else { self.graph.work(Work::Send(channel.id, open), next) };
        let writes: Vec<Point> =
            (0..channel.slots.len()).map(|at| self.write(channel, at, parcel, queued)).collect();
        let full = format!("The link from {from} to {to}");
        let mut otherwise = self.within(Element::Link(channel.link), |this| {
            match this.design.links[channel.link.index()].when_full {
                WhenFull::Forbid => this.fault(CheckKind::Safe, format!("{full} overflows")),
                WhenFull::Drop => {
                    this.graph.say(NoteKind::Dropped, format!("{full} is full, and loses {name}"), next)
                }
                WhenFull::Replace => this.lose_oldest(channel, &full, writes[writes.len() - 1]),
            }
        });
        for (slot, &write) in channel.slots.iter().zip(&writes).rev() {
            otherwise = self
                .graph
                .switch(slot.used.variable, |place| if place == slot.used.down { write } else { otherwise });
        }
        if self.is_request(parcel) {
            otherwise = self.outdate_replies(channel, otherwise);
        }
        self.graph.say(
            NoteKind::Send { message: parcel.message, to: channel.to },
            format!("{from} sends {name} to {to}"),
            otherwise,
        )
    }

    fn is_request(&self, parcel: &Parcel) -> bool {
        !parcel.is_reply && self.design.messages[parcel.message.index()].performative.is_request()
    }

    /// Fills a free slot.
    fn write(&mut self, channel: &Channel, at: usize, parcel: &Parcel, mut next: Point) -> Point {
        let (slot, declared) = (&channel.slots[at], &self.resolved.messages[parcel.message.index()]);
        let content = &slot.contents[&parcel.message];
        for ((value, field), source) in parcel.fields.iter().zip(declared).zip(&content.fields).rev() {
            if let Some(variable) = source.tracked() {
                let name = format!("{}.{}", self.message_name(parcel.message), field.name);
                next = self.store(&Target { variable, ty: &field.ty, name, is_belief: false }, value, next);
            }
        }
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
    fn outdate_replies(&mut self, channel: &Channel, next: Point) -> Point {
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
