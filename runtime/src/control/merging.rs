//! What the nodes of a split site say, put together as one node would say it.

use netwright_model::site::Node;

use super::{
    Changes, Client, ClientError, Condition, LogLine, Memories, NodeStatus, QuestionStatus, Status,
    whereabouts::Member,
};
use crate::node::NODE;

pub(super) type Sighting<'a> = (&'a str, Result<Option<Status>, ClientError>);

/// By their times. Lines are numbered by their times too, so that later ones have higher numbers.
pub(super) fn lines<'a>(logs: impl IntoIterator<Item = (&'a str, Vec<LogLine>)>) -> Vec<LogLine> {
    let named = |(name, lines): (&'a str, Vec<LogLine>)| {
        lines.into_iter().map(move |line| match line.source == NODE {
            true => LogLine { source: name.to_owned(), ..line },
            false => line,
        })
    };
    let (mut lines, mut last): (Vec<_>, _) = (logs.into_iter().flat_map(named).collect(), 0);
    lines.sort_by_key(|line| line.unix_millis);
    for line in &mut lines {
        last = line.unix_millis.saturating_mul(1000).max(last + 1);
        line.number = last;
    }
    lines
}

fn condition(nodes: &[NodeStatus]) -> Condition {
    let fault = |node: &NodeStatus| match &node.condition {
        Some(Condition::Faulted { reason }) => {
            Some(Condition::Faulted { reason: format!("{}: {reason}", node.name) })
        }
        _ => None,
    };
    let is_shared = |it: &Condition| nodes.iter().all(|node| node.condition.as_ref() == Some(it));
    let shared = [Condition::Running, Condition::Stopping, Condition::Stopped].into_iter().find(is_shared);
    nodes.iter().find_map(fault).or(shared).unwrap_or(Condition::NotRunning)
}

/// An error only if no node has answered.
pub(super) fn status(
    name: &str,
    members: &[(Member, Client)],
    sightings: Vec<Sighting>,
) -> Result<Option<Status>, ClientError> {
    let shares = sightings.iter().filter_map(|(_, it)| it.as_ref().ok()?.as_ref());
    // The first that runs, since the first node is the first to switch.
    let Some(base) = shares.filter(|it| !it.nodes.is_empty()).min_by_key(|it| it.pid.is_none()).cloned()
    else {
        let errors = sightings.into_iter().filter_map(|(_, it)| it.err());
        return errors.min_by_key(|error| !error.is_denial()).map_or(Ok(None), Err);
    };
    let run = base.nodes[0].run;
    let mut whole = Status { node: name.to_owned(), host: None, revision: 0, nodes: Vec::new(), ..base };
    (whole.active, whole.questions, whole.unconfirmed, whole.messages) = Default::default();
    (whole.tasks, whole.page) = Default::default();
    let (mut logs, mut alerts) = (Vec::new(), Vec::new());
    for (at, ((name, sighting), (member, _))) in sightings.into_iter().zip(members).enumerate() {
        let absent = |trouble: String| NodeStatus {
            name: name.to_owned(),
            trouble: Some(trouble),
            ..NodeStatus::default()
        };
        let node = match sighting {
            Err(error) => absent(error.to_string()),
            Ok(Some(mut own))
                if own.nodes.first().is_some_and(|it| it.run == run) && own.digest == whole.digest =>
            {
                logs.push((name, std::mem::take(&mut own.log)));
                alerts.push((name, std::mem::take(&mut own.alerts)));
                take_in(&mut whole, own, at)
            }
            Ok(_) => absent("it does not have the others' run; deploy again unless it soon does".to_owned()),
        };
        whole.nodes.push(NodeStatus { host: member.host.clone(), ..node });
    }
    whole.active.sort();
    whole.active.dedup();
    whole.messages.sort_by_key(|sent| sent.number);
    Ok(Some(Status { condition: condition(&whole.nodes), log: lines(logs), alerts: lines(alerts), ..whole }))
}

fn take_in(whole: &mut Status, mut own: Status, at: usize) -> NodeStatus {
    fn copy<T: Clone>(all: &mut [T], own: &[T], positions: impl Iterator<Item = usize>) {
        for at in positions {
            all.get_mut(at).zip(own.get(at)).into_iter().for_each(|(old, new)| *old = new.clone());
        }
    }
    let node = own.nodes.remove(0);
    copy(&mut whole.agents, &own.agents, node.agents.iter().map(|id| id.index()));
    copy(&mut whole.roles, &own.roles, node.roles.iter().map(|id| id.index()));
    // Another node's places are empty. Beside nodes that run, the states of one that is down are not active.
    if own.pid.is_some() || whole.pid.is_none() {
        whole.marking.0.iter_mut().zip(own.marking.0).for_each(|(all, own)| *all = own.max(*all));
        whole.active.extend(own.active);
    }
    let renumber =
        |it: QuestionStatus| QuestionStatus { number: it.number * Node::MOST as u64 + at as u64, ..it };
    whole.questions.extend(own.questions.into_iter().map(renumber));
    whole.tasks.extend(own.tasks);
    whole.starts_at_boot &= own.starts_at_boot;
    whole.persons.iter_mut().zip(own.persons).for_each(|(all, own)| all.has_link |= own.has_link);
    let (page, trouble) = own.page.map(|page| (page.address, page.trouble)).unzip();
    let node = NodeStatus { page, trouble: node.trouble.or(trouble.flatten()), ..node };
    whole.unconfirmed.extend(own.unconfirmed);
    whole.messages.extend(own.messages);
    whole.revision = whole.revision.wrapping_add(own.revision);
    whole.uptime_seconds = whole.uptime_seconds.max(own.uptime_seconds);
    if own.site_digest != whole.site_digest || own.knowledge_digest != whole.knowledge_digest {
        return NodeStatus {
            trouble: Some("it does not have the same deployment as the others".to_owned()),
            ..node
        };
    }
    node
}

pub(super) fn memories(all: impl Iterator<Item = Memories>) -> Option<Memories> {
    all.reduce(|mut all, own| {
        all.methods.iter_mut().zip(own.methods).for_each(|(all, own)| all.extend(own));
        all.held.extend(own.held);
        all.reasons.extend(own.reasons);
        all
    })
}

pub(super) fn changes(all: Vec<Changes>) -> Changes {
    let mut whole = all.into_iter().fold(Changes::default(), |mut all, own| {
        all.running = if all.ends_run { all.running } else { own.running };
        all.ends_run |= own.ends_run;
        all.moves.extend(own.moves);
        all.resets.extend(own.resets);
        all.revised.extend(own.revised);
        all.still_revoked.extend(own.still_revoked);
        all.unexpired.extend(own.unexpired);
        all.exchanges.extend(own.exchanges);
        all.unlinked.extend(own.unlinked);
        all
    });
    for tags in [&mut whole.still_revoked, &mut whole.unexpired, &mut whole.unlinked] {
        tags.sort();
        tags.dedup();
    }
    whole
}
