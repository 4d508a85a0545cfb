//! Messages between nodes. Each has a number in its link, so that it takes effect once and in order,
//! however often it is sent. In a whole program they arrive at once.

use std::collections::VecDeque;

use netwright_model::expr::Expr;
use netwright_model::program::placement::Crossing;
use netwright_model::program::{CrossingId, Input, Source};
use netwright_model::value::Value;
use serde::{Deserialize, Serialize};

use super::run::Run;
use super::tables::Tables;
use super::{Engine, Millis};

/// A verified link never holds more than its slots. This stops one that was deployed with that left undecided.
const MOST_UNCONFIRMED: usize = 1000;
/// Only in a whole program can two agents keep each other busy, and they must not keep the simulator so.
const MOST_ROUNDS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    /// From 1 in each link.
    pub number: u64,
    /// A position among the crossing's kinds.
    pub kind: usize,
    pub fields: Vec<Value>,
    /// For a request, its number among the link's requests.
    pub reply_with: Option<u64>,
    /// For a reply, that number of the request that it answers, or 0.
    pub in_reply_to: Option<u64>,
}

/// What a node knows of one crossing, at whichever end it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mailbag {
    pub sent: u64,
    /// The last ones sent, until the other node says that it has taken them.
    pub unconfirmed: VecDeque<Letter>,
    requests: u64,
    /// How many confirmations the net has had as inputs.
    receipts: u64,
    pub taken: u64,
    last_request_taken: u64,
    /// The next ones to take. Their sender still has them.
    #[serde(skip)]
    arrived: VecDeque<Letter>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("it does not fit the link that it names")]
pub struct Misfit;

impl Mailbag {
    pub fn confirmed(&self) -> u64 {
        self.sent.saturating_sub(self.unconfirmed.len() as u64)
    }

    fn waiting(&mut self, tables: &Tables) -> &mut VecDeque<Letter> {
        if tables.program.node_name().is_some() { &mut self.arrived } else { &mut self.unconfirmed }
    }
}

impl Run {
    pub fn post(
        &mut self,
        tables: &Tables,
        id: CrossingId,
        kind: usize,
        is_reply: bool,
        fields: &[Expr<Source>],
    ) {
        let crossing = &tables.program.crossings()[id.index()];
        let fields = fields.iter().map(|field| self.eval(tables, field)).collect();
        let answered = crossing.back.map_or(0, |back| self.mail[back.index()].last_request_taken);
        let (bag, is_request) = (&mut self.mail[id.index()], crossing.kinds[kind].performative.is_request());
        bag.sent += 1;
        bag.unconfirmed.push_back(Letter {
            number: bag.sent,
            kind,
            fields,
            reply_with: (is_request && !is_reply).then_some(bag.requests),
            in_reply_to: is_reply.then_some(answered),
        });
        if bag.unconfirmed.len() > MOST_UNCONFIRMED {
            let [from, to] = [crossing.from, crossing.to].map(|it| &tables.program.agents[it.index()].name);
            self.fail(&format!("The link from {from} to {to} overflows"));
        }
    }

    pub fn collect(&mut self, tables: &Tables, id: CrossingId) {
        let crossing = &tables.program.crossings()[id.index()];
        let newest = crossing.back.map_or(0, |back| self.mail[back.index()].requests);
        let bag = &mut self.mail[id.index()];
        let Some(letter) = bag.waiting(tables).pop_front() else { return };
        bag.taken += 1;
        bag.last_request_taken = letter.reply_with.unwrap_or(bag.last_request_taken);
        let declared = crossing.kinds.get(letter.kind).into_iter().flat_map(|kind| &kind.fields);
        let mut fields: Vec<_> =
            declared.map(|(_, variable)| variable.is_some()).zip(letter.fields).collect();
        fields.sort_by_key(|(is_tracked, _)| *is_tracked);
        self.fields = fields.into_iter().map(|(_, value)| value).collect();
        self.fields.resize(crossing.arrival_field(), Value::Missing);
        let is_late = letter.in_reply_to.is_some_and(|request| request == 0 || request != newest);
        self.fields.push(Value::number(Crossing::arrival(letter.kind, is_late)));
    }

    pub fn count_request(&mut self, id: CrossingId) {
        self.mail[id.index()].requests += 1;
    }

    pub fn count_receipt(&mut self, id: CrossingId) {
        self.mail[id.index()].receipts += 1;
    }

    /// What the crossing has for the net now, receipts first.
    fn next_mail(&mut self, tables: &Tables, id: CrossingId) -> Option<Input> {
        let bag = &mut self.mail[id.index()];
        let receipt = (bag.receipts < bag.confirmed()).then_some(Input::Receipt(id));
        let delivery = bag.waiting(tables).front().map(|letter| Input::Delivery(id, letter.kind));
        let mut inputs = [receipt, delivery, Some(Input::Publication(id))].into_iter().flatten();
        inputs.find(|input| self.can_take(tables, input))
    }
}

impl Engine {
    /// One for each of the program's crossings. Store the [`Self::snapshot`] before telling another node of them.
    pub fn mail(&self) -> &[Mailbag] {
        &self.run.mail
    }

    /// Takes a message from another node. One that is not the next of its link is passed over, and comes again.
    pub fn receive(&mut self, id: CrossingId, letter: Letter, now: Millis) -> Result<(), Misfit> {
        let program = self.program();
        let crossing = program.crossings().get(id.index()).filter(|it| program.runs(it.to)).ok_or(Misfit)?;
        let declared = &crossing.kinds.get(letter.kind).ok_or(Misfit)?.fields;
        let fits = declared.iter().zip(&letter.fields).all(|((_, variable), value)| {
            variable.is_none_or(|it| program.variables[it.index()].values.iter().any(|(own, _)| own == value))
        });
        (fits && declared.len() == letter.fields.len()).then_some(()).ok_or(Misfit)?;
        let bag = &mut self.run.mail[id.index()];
        if letter.number == bag.taken + bag.arrived.len() as u64 + 1 && bag.arrived.len() < MOST_UNCONFIRMED {
            bag.arrived.push_back(letter);
            self.advance(now);
            self.carry_mail();
        }
        Ok(())
    }

    /// The other node has taken so many of the link's messages in all.
    pub fn confirm(&mut self, id: CrossingId, taken: u64, now: Millis) {
        let Some(bag) = self.run.mail.get_mut(id.index()) else { return };
        if bag.unconfirmed.front().is_some_and(|letter| letter.number <= taken) {
            bag.unconfirmed.retain(|letter| letter.number > taken);
            self.advance(now);
            self.carry_mail();
        }
    }

    /// Takes each input that the crossings have, in turns.
    pub(super) fn carry_mail(&mut self) {
        let Self { tables, run } = self;
        for _ in 0..MOST_ROUNDS {
            let mut has_moved = false;
            for &id in &tables.crossings {
                if run.fault.is_none()
                    && run.is_settled(tables)
                    && let Some(input) = run.next_mail(tables, id)
                {
                    run.take(tables, input);
                    run.release(tables);
                    has_moved = true;
                }
            }
            if !has_moved {
                return;
            }
        }
    }
}
