//! Links, replies, and what becomes of a message.

use super::world::{Fact, Letter};
use super::{Fault, Step};
use crate::designs::tree::*;

impl Letter {
    fn is_late(&self) -> bool {
        self.is_reply && !self.is_current
    }

    fn matches(&self, sender: Who, trigger: Trigger) -> bool {
        match trigger {
            Trigger::Message(kind, from) => {
                !self.is_late() && kind == self.message && from.is_none_or(|agent| agent == sender.agent)
            }
            Trigger::Late(kind) => self.is_late() && kind.is_none_or(|kind| kind == self.message),
            _ => false,
        }
    }

    fn is_ignored_in(&self, state: &State) -> bool {
        state.ignore.contains(&self.message) || self.is_late() && state.ignores_late
    }
}

impl Step<'_> {
    pub(super) fn send(&mut self, post: &Post, to: Who, is_reply: bool) -> Result<(), Fault> {
        let (tree, me) = (self.tree, self.who);
        let message = &tree.messages[post.message];
        let link = tree.links.iter().find(|link| (link.from, link.to) == (me.agent, to.agent)).unwrap();
        if to == me {
            self.note("send to self");
        }
        let is_request = message.is_request && !is_reply;
        if is_request {
            self.outdate_requests(to);
        }
        let waiting = self.world.minds[&to].inbox.get(&me).map_or(0, Vec::len);
        if waiting > 0 && link.slots > 1 {
            self.note("several slots");
        }
        if waiting == link.slots as usize {
            match link.when_full {
                WhenFull::Forbid => {
                    self.note("full Forbid link");
                    return Err(Fault::Unsafe);
                }
                WhenFull::Drop => {
                    self.note("full Drop link");
                    return Ok(());
                }
                WhenFull::Replace => {
                    self.note("full Replace link");
                    self.mind_of(to).inbox.get_mut(&me).unwrap().remove(0);
                }
            }
        }
        let mut fields = Vec::new();
        for (&ty, value) in message.fields.iter().zip(&post.fields) {
            self.note(if ty.is_open() { "open field" } else { "tracked field" });
            fields.push(self.stored(ty, value)?);
        }
        let is_current = is_request || is_reply && self.mind().facts.contains(&Fact::TookNewest(to));
        let letter = Letter { message: post.message, fields, is_reply, is_current };
        self.mind_of(to).inbox.entry(me).or_default().push(letter);
        Ok(())
    }

    /// A new request to an instance makes all earlier ones old, wherever they or their replies are.
    fn outdate_requests(&mut self, to: Who) {
        let me = self.who;
        self.mind_of(to).facts.remove(&Fact::TookNewest(me));
        for (sender, receiver, is_reply) in [(me, to, false), (to, me, true)] {
            let letters = self.mind_of(receiver).inbox.get_mut(&sender).into_iter().flatten();
            letters.filter(|it| it.is_reply == is_reply).for_each(|it| it.is_current = false);
        }
    }

    pub(super) fn defers(&self, kind: usize) -> bool {
        let is_for =
            |trigger| matches!(trigger, Trigger::Message(it, _) | Trigger::Late(Some(it)) if it == kind);
        for at in self.active(None) {
            let state = &self.agent().states[at];
            if self.has_arrow(&[at], is_for) || state.ignore.contains(&kind) {
                return false;
            }
            if state.defer.contains(&kind) {
                self.note("defer");
                return true;
            }
        }
        false
    }

    pub(super) fn receive(&mut self, sender: Who) -> Result<(), Fault> {
        let mind = self.mind_mut();
        let letter = mind.inbox.get_mut(&sender).unwrap().remove(0);
        mind.inbox.retain(|_, letters| !letters.is_empty());
        if letter.is_current && !letter.is_reply {
            mind.facts.insert(Fact::TookNewest(sender));
        }
        let (states, is_for) = (self.active(None), |it| letter.matches(sender, it));
        if self.has_arrow(&states, is_for) {
            if letter.is_reply && letter.is_current {
                self.note("reply");
            }
        } else if states.iter().any(|&at| letter.is_ignored_in(&self.agent().states[at])) {
            self.note("ignore");
        } else {
            self.interpreter.seen.borrow_mut().has_discarded = true;
        }
        (self.sender, self.fields) = (Some(sender), letter.fields.clone());
        self.offer(None, is_for)
    }
}
