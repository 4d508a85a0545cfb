//! Lowers taking messages. Each link moves its oldest message to the inbox, and one chain for each
//! kind then serves all senders.

use std::collections::HashMap;

use super::Compiler;
use super::graph::Point;
use super::places::Channel;
use super::send::{open_count, tracked};
use super::states::Otherwise;
use crate::design::Element;
use crate::id::{AgentId, MessageId, StateId};
use crate::program::{NoteKind, PlaceKind, Topic, Work};
use crate::resolve::Trigger;
use crate::value::Value;

/// What decides which transitions a message is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Arrival {
    kind: MessageId,
    /// Given only if some transition names it after `from`.
    from: Option<AgentId>,
    late: bool,
}

impl Arrival {
    fn matches(self, trigger: &Trigger) -> bool {
        match *trigger {
            Trigger::Message { kind, from, late } => {
                (kind, late) == (self.kind, self.late) && from.is_none_or(|from| Some(from) == self.from)
            }
            Trigger::AnyLate => self.late,
            _ => false,
        }
    }
}

impl Compiler<'_> {
    pub(super) fn take_messages(&mut self) {
        let mut ends = HashMap::new();
        for (&kind, inbox) in &self.own().inbox {
            ends.insert(
                kind,
                tracked(&inbox.fields)
                    .chain(inbox.sender)
                    .fold(self.review, |next, it| self.graph.clear(it, next)),
            );
        }
        let mut handlers = HashMap::new();
        for channel in self.places.channels_into(self.instance) {
            let sender = self.resolved.instance(channel.from).agent;
            let mut arrivals = Vec::new();
            for &kind in channel.slots[0].contents.keys() {
                let names_sender = |trigger: &Trigger| matches!(*trigger, Trigger::Message { kind: it, from, .. } if (it, from) == (kind, Some(sender)));
                let from = self
                    .behaviour()
                    .arrows
                    .iter()
                    .any(|arrow| names_sender(&arrow.trigger))
                    .then_some(sender);
                for late in [false, true].into_iter().filter(|&late| !late || channel.replies.contains(&kind))
                {
                    let arrival = Arrival { kind, from, late };
                    arrivals.push((
                        arrival,
                        *handlers.entry(arrival).or_insert_with(|| self.handle(arrival, ends[&kind])),
                    ));
                }
            }
            self.within(Element::Link(channel.link), |this| this.take_from(channel, &arrivals));
        }
        for (kind, gate) in &self.own().gates {
            let waiting: Vec<_> = self
                .places
                .channels_into(self.instance)
                .filter_map(|channel| channel.at_head.get(kind))
                .collect();
            self.rest(gate.contested).need(gate.accepting.down);
            waiting
                .into_iter()
                .fold(self.rest(gate.contested).need(gate.accepting.up), |edge, waits| edge.need(waits.down));
        }
    }

    fn ignores(&self, arrival: Arrival) -> impl Fn(StateId) -> bool + use<> {
        let states = self.shape().states.iter();
        let ignoring: Vec<bool> = states
            .map(|state| state.ignore.contains(&arrival.kind) || arrival.late && state.ignores_late)
            .collect();
        move |state| ignoring[state.index()]
    }

    fn handle(&mut self, arrival: Arrival, end: Point) -> Point {
        let message = format!(
            "{}{}",
            if arrival.late { "the late reply " } else { "" },
            self.message_name(arrival.kind)
        );
        let discard = |this: &mut Self, within: &str| {
            let text = format!("{} discards {message}{within}", this.name());
            let topic = Topic::Message(this.message_name(arrival.kind).to_string());
            let note = this.graph.note_on(Some(topic), NoteKind::Discard, text);
            this.graph.before(end).says(note).from
        };
        // The innermost state of the first machine says best where the message is lost.
        let (shape, nowhere) = (self.shape(), discard(self, ""));
        let first = shape
            .states
            .iter()
            .map(|state| state.region)
            .min()
            .filter(|&region| shape.region(region).plan.is_none());
        let blames =
            |state| Some(shape.state(state).region) == first && shape.state(state).inner.states.is_empty();
        let blame = &mut |this: &mut Self, state, _| {
            this.within(Element::State(this.agent(), state), |this| {
                discard(this, &format!(" in {}", this.state_name(state)))
            })
        };
        let unwanted = self.search(&blames, blame, Otherwise { unwanted: nowhere, used_up: nowhere });
        self.offer(None, |trigger| arrival.matches(trigger), self.ignores(arrival), unwanted, end)
    }

    fn take_from(&mut self, channel: &Channel, arrivals: &[(Arrival, Point)]) {
        let (own, head, sender) = (self.own(), &channel.slots[0], &self.resolved.instance(channel.from).name);
        let (node, link) = (self.graph.owner, self.graph.places[head.used.up.index()].owner);
        self.graph.owner = link;
        // Remembers the arrival while the other messages move up.
        let numbers = (0..arrivals.len()).map(|at| Value::number(at as f64)).collect();
        let taken = self.graph.variable(
            &format!("{sender} → {} taken", self.name()),
            PlaceKind::Bookkeeping,
            numbers,
            None,
        );
        let handlers: Vec<_> = (arrivals.iter().zip(self.graph.values(taken)))
            .map(|((arrival, handler), (_, place))| (arrival.kind, arrival.late, place, *handler))
            .collect();
        self.graph.owner = node;
        let handle = match &channel.border {
            Some(border) => self.dispatch(channel, border, handlers.iter().copied()),
            None => self.graph.point(),
        };
        self.graph.owner = link;
        let closed_up = self.close_up(channel, handle);
        let mut remember = HashMap::new();
        for (kind, late, place, handler) in handlers {
            if channel.border.is_none() {
                self.graph.edge(handle, handler).take(place);
            }
            remember.insert((kind, late), self.graph.before(closed_up).give(place).from);
        }
        for (&kind, content) in &head.contents {
            let (inbox, on_time) = (&own.inbox[&kind], remember[&(kind, false)]);
            self.graph.owner = link;
            let mut next = self.read_stamp(channel, on_time, remember.get(&(kind, true)).copied());
            next = match channel.border {
                Some(_) => self.leave_head(channel, kind, next),
                None => self.move_fields(&content.fields, &inbox.fields, next),
            };
            self.graph.owner = node;
            if let Some(place) = inbox.sender.and_then(|variable| self.graph.place_of(variable, sender)) {
                next = self.graph.before(next).give(place).from;
            }
            let cause = format!("{} takes {} from {sender}", self.name(), self.message_name(kind));
            if let Some(border) = &channel.border {
                self.deliver(channel, border, kind, cause, next);
                continue;
            }
            if open_count(&content.fields) > 0 {
                next = self.graph.work(Work::Receive(channel.id, open_count(&content.fields)), next);
            }
            next = self.leave_head(channel, kind, next);
            let edge = self.work(content.kind, cause, next).need(content.kind);
            if let Some(gate) = own.gates.get(&kind) {
                edge.need(gate.accepting.up).need(gate.contested.up);
            }
        }
    }

    fn read_stamp(&mut self, channel: &Channel, on_time: Point, late: Option<Point>) -> Point {
        let Some(stamp) = channel.slots[0].stamp else { return on_time };
        let answering = self.places.channels.get(&(channel.from, channel.to)).and_then(|back| back.answering);
        let newest =
            answering.map_or(on_time, |answering| self.graph.set(answering.variable, answering.up, on_time));
        let from = self.graph.before(on_time).take(stamp.plain).from;
        self.graph.edge(from, newest).take(stamp.newest_request);
        if let Some(late) = late {
            self.graph.edge(from, on_time).take(stamp.reply);
            self.graph.edge(from, late).take(stamp.late_reply);
        }
        from
    }

    /// The first active state that has a transition for a kind, ignores it or defers it decides
    /// whether the kind is accepted now.
    pub(super) fn review_gates(&mut self, next: Point) -> Point {
        let shape = self.shape();
        self.own().gates.iter().fold(next, |next, (&kind, gate)| {
            let close = self.graph.set(gate.accepting.variable, gate.accepting.down, next);
            let contest = self.raise(gate.contested, next);
            let open = self.graph.shift(gate.accepting.down, gate.accepting.up, contest);
            self.graph.edge(open, next).need(gate.accepting.up);
            let takers = self.arrows_by_state(
                |trigger| matches!(trigger, Trigger::Message { kind: it, .. } if *it == kind),
            );
            let defers = |state| shape.state(state).defer.contains(&kind);
            let concerned = |state| {
                defers(state) || takers.contains_key(&state) || shape.state(state).ignore.contains(&kind)
            };
            self.search(
                &concerned,
                &mut |_, state, _| if defers(state) { close } else { open },
                Otherwise { unwanted: open, used_up: open },
            )
        })
    }
}
