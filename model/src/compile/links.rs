//! Lowers sending and taking messages. A link that holds any borrows one token from `quiet`.

use super::Compiler;
use super::graph::Point;
use super::places::{Content, LinkPlaces};
use super::values::Target;
use crate::design::Element;
use crate::expr::Expr;
use crate::id::{AgentId, LinkId, MessageId};
use crate::program::{CheckKind, NoteKind, Source, Work};
use crate::resolve::{Ref, Trigger};
use crate::value::Value;

impl<'a> Compiler<'a> {
    fn agent_name(&self, agent: AgentId) -> &'a str {
        &self.design.agents[agent.index()].name
    }

    fn has_open_fields(&self, message: MessageId) -> bool {
        self.resolved.messages[message.index()].iter().any(|field| field.ty.is_open())
    }

    pub(super) fn send(
        &mut self,
        message: MessageId,
        fields: &[Expr<Ref>],
        to: &Expr<Ref>,
        links: &[LinkId],
        next: Point,
    ) -> Point {
        let fields: Vec<_> = fields.iter().map(|field| self.locate(field)).collect();
        self.unfold(&self.locate(to), &mut |this, receiver| match links
            .iter()
            .find(|link| *receiver == Value::symbol(this.agent_name(this.places.links[link].to)))
        {
            Some(&link) => this.push(link, message, &fields, next),
            None => {
                let reason = format!(
                    "{} sends {} to nobody",
                    this.drawn().name,
                    this.design.messages[message.index()].name
                );
                this.fault(CheckKind::Safe, reason)
            }
        })
    }

    fn push(&mut self, id: LinkId, message: MessageId, fields: &[Expr<Source>], mut next: Point) -> Point {
        let link = &self.places.links[&id];
        let (name, declared) =
            (&self.design.messages[message.index()].name, &self.resolved.messages[message.index()]);
        let (from, to) = (self.agent_name(link.from), self.agent_name(link.to));
        if self.has_open_fields(message) {
            let open = fields
                .iter()
                .zip(declared)
                .filter(|(_, field)| field.ty.is_open())
                .map(|(value, _)| value.clone());
            next = self.graph.before(next).does(Work::Send(id, open.collect())).from;
        }
        let reason = format!("The link from {from} to {to} overflows");
        let mut otherwise = self.within(Element::Link(id), |this| this.fault(CheckKind::Safe, reason));
        for (index, (used, content)) in link.slots.iter().enumerate().rev() {
            let mut fill = next;
            for ((value, field), source) in fields.iter().zip(declared).zip(&content.fields[&message]).rev() {
                if let Some(variable) = source.tracked() {
                    let name = format!("{name}.{}", field.name);
                    fill =
                        self.store(&Target { variable, ty: &field.ty, name, is_belief: false }, value, fill);
                }
            }
            let write = self.graph.before(fill).shift(used.down, used.up).give(content.kinds[&message]);
            if index == 0 {
                write.take(self.places.quiet);
            }
            let slot = write.from;
            otherwise = self.graph.edge(slot, otherwise).need(used.up).from;
        }
        self.graph.say(NoteKind::Action, format!("{from} sends {name} to {to}"), otherwise)
    }

    /// Each link moves its oldest message to the inbox; one chain for each kind then serves them all.
    pub(super) fn take_messages(&mut self) {
        let own = self.own();
        let handle = self.graph.point();
        let forget_sender = self.graph.clear(own.sender, self.review);
        for (&message, &kind) in &own.inbox.kinds {
            let end =
                own.inbox.tracked(message).fold(forget_sender, |next, field| self.graph.clear(field, next));
            let step = self.dispatch_message(message, end);
            self.graph.edge(handle, step).take(kind);
        }
        let agent = self.agent;
        for (&id, link) in self.places.links.iter().filter(|(_, link)| link.to == agent) {
            let (used, head) = &link.slots[0];
            let shifted = self.within(Element::Link(id), |this| this.close_up(link, handle));
            let sender = self.agent_name(link.from);
            let Some(sender_place) = self.graph.place_of(own.sender, &Value::symbol(sender)) else {
                continue;
            };
            for (&message, &kind) in &head.kinds {
                let moved = self.move_fields(message, head, &own.inbox, shifted);
                let text = format!(
                    "{} takes {} from {sender}",
                    self.drawn().name,
                    self.design.messages[message.index()].name
                );
                let (note, has_open_fields) =
                    (self.graph.note(NoteKind::Cause, text), self.has_open_fields(message));
                let edge = self.work(used.up, moved).need(used.up).shift(kind, own.inbox.kinds[&message]);
                edge.give(sender_place).says(note);
                if has_open_fields {
                    edge.does(Work::Receive(id));
                }
            }
        }
    }

    /// A transition with `from` is no transition for the message of another sender.
    fn dispatch_message(&mut self, message: MessageId, end: Point) -> Point {
        let name = &self.design.messages[message.index()].name;
        let named: Vec<AgentId> = (self.arrows().iter())
            .filter_map(|arrow| match arrow.trigger {
                Trigger::Message(kind, from) if kind == message => from,
                _ => None,
            })
            .collect();
        let others = self.dispatch(name, |trigger| trigger == Trigger::Message(message, None), end);
        if named.is_empty() {
            return others;
        }
        self.unfold(&Expr::Read(Source::Tracked(self.own().sender)), &mut |this, sender| match named
            .iter()
            .find(|&&agent| *sender == Value::symbol(this.agent_name(agent)))
        {
            Some(&agent) => {
                let triggers = [Trigger::Message(message, None), Trigger::Message(message, Some(agent))];
                this.dispatch(name, |trigger| triggers.contains(&trigger), end)
            }
            None => others,
        })
    }

    fn move_fields(&mut self, message: MessageId, source: &Content, target: &Content, next: Point) -> Point {
        source
            .tracked(message)
            .zip(target.tracked(message))
            .fold(next, |next, (old, new)| self.graph.transfer(old, new, next))
    }

    /// Moves each message up one slot, into the first slot, whose content has just been taken.
    fn close_up(&mut self, link: &LinkPlaces, next: Point) -> Point {
        let mut from_behind = None;
        for (index, (used, content)) in link.slots.iter().enumerate().rev() {
            let emptied = self.graph.before(next).shift(used.up, used.down);
            if index == 0 {
                emptied.give(self.places.quiet);
            }
            let from = emptied.from;
            if let Some((behind, behind_content)) = link.slots.get(index + 1) {
                emptied.need(behind.down);
                for (&message, &kind) in &behind_content.kinds {
                    let moved =
                        self.move_fields(message, behind_content, content, from_behind.unwrap_or(next));
                    self.graph.edge(from, moved).shift(kind, content.kinds[&message]);
                }
            }
            from_behind = Some(from);
        }
        from_behind.unwrap_or(next)
    }
}
