//! Works out which instances can send what to which, so that only those links get places.

use std::collections::{BTreeMap, BTreeSet};

use crate::compile::graph::LIMIT;
use crate::expr::Expr;
use crate::id::{InstanceId, MessageId, with_ids};
use crate::resolve::{Action, Arrow, Ref, Resolved, Send, Trigger};

/// By receiver and sender: each kind that is sent, and whether as a reply.
pub type Traffic = BTreeMap<(InstanceId, InstanceId), BTreeSet<(MessageId, bool)>>;

pub fn traffic(resolved: &Resolved) -> Traffic {
    let mut traffic = Traffic::new();
    // A message to `sender` goes wherever the message that it answers can come from.
    loop {
        let mut grew = false;
        for (from, instance) in with_ids(&resolved.instances) {
            for (_, arrow, action) in instance.behaviour.actions() {
                let Action::Send(send) = action else { continue };
                if traffic.len() > LIMIT / 4 {
                    return traffic;
                }
                for to in receivers(resolved, &traffic, from, arrow, send) {
                    grew |= traffic.entry((to, from)).or_default().insert((send.message, send.is_reply));
                }
            }
        }
        if !grew {
            return traffic;
        }
    }
}

pub fn senders(traffic: &Traffic, to: InstanceId, message: MessageId) -> impl Iterator<Item = InstanceId> {
    let incoming = traffic.range((to, InstanceId(0))..=(to, InstanceId(u32::MAX)));
    incoming
        .filter(move |(_, kinds)| kinds.iter().any(|(kind, _)| *kind == message))
        .map(|((_, from), _)| *from)
}

fn receivers(
    resolved: &Resolved,
    traffic: &Traffic,
    from: InstanceId,
    arrow: Option<&Arrow>,
    send: &Send,
) -> Vec<InstanceId> {
    let mut all = Vec::new();
    for to in send.to.iter().filter(|_| !arrow.is_some_and(|arrow| arrow.guard.expr.is(false))) {
        match (to, arrow.map(|arrow| &arrow.trigger)) {
            (Expr::Const(name), _) => all.extend(resolved.instance_named.get(name)),
            (Expr::Read(Ref::Sender(_)), Some(&Trigger::Message { kind, .. })) => {
                all.extend(
                    senders(traffic, from, kind)
                        .filter(|&sender| send.agents.contains(&resolved.instance(sender).agent)),
                );
            }
            _ => all.extend(send.agents.iter().flat_map(|&agent| resolved.instances_of(agent))),
        }
    }
    all
}
