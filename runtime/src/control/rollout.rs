//! One deployment to all the nodes of a split site. None changes until each has tried its share.

use std::collections::BTreeSet;

use netwright_model::program::{Input, NodeId, Program, Start};

use super::{
    Changes, Client, ClientError, Condition, Status, Unconfirmed,
    crew::{Crew, all, all_unconfirmed},
    merging,
    whereabouts::Member,
    wire::Request,
};
use crate::bundle::{Bundle, JointId};

pub(super) struct Rollout {
    crew: Crew,
    /// One for each of the crew.
    shares: Vec<Bundle>,
    deployment: JointId,
    /// The nodes of earlier deployments that may run, and have no part in this one.
    leaving: Vec<Client>,
    pub changes: Changes,
}

fn untouched(failures: String) -> ClientError {
    ClientError::Refused(format!("no node was changed, since not all can take the design:{failures}"))
}

fn inputs_on(program: &Program, node: NodeId) -> Vec<String> {
    let own = program.placement.iter().flat_map(|placement| placement.transitions_of(node));
    // Every node has a transition for each input, which does nothing where no agent takes it.
    let has_effect = |id: &_| {
        let transition = program.net.transition(*id);
        transition.inputs != transition.outputs || !program.firing(*id).work.is_empty()
    };
    let taken = own.filter(has_effect).filter_map(|id| match program.firing(id).start {
        Start::Input(Input::Operator(input)) => program.inputs.get(input.index()).cloned(),
        _ => None,
    });
    BTreeSet::from_iter(taken).into_iter().collect()
}

fn is_under_way(status: &Status) -> bool {
    status.condition != Condition::Stopped
}

/// A name stands for one node or for several, and the one and the several would want the same ports.
pub(super) fn refuse_change_of_kind(status: Option<Status>, is_split: bool) -> Result<(), ClientError> {
    let Some(Status { design, nodes, .. }) = status.filter(is_under_way) else { return Ok(()) };
    let (now, next) = if is_split { ("one node", "several") } else { ("several nodes", "one") };
    let lost = nodes.into_iter().find_map(|node| node.host.filter(|_| node.condition.is_none()));
    let advice =
        lost.map(|host| format!("\nIf {host} is gone for good, run `netwright gateway forget {host}`."));
    Err(ClientError::Refused(format!(
        "{design} runs on {now}, and this would run on {next}: stop it first, or use another name with --node{}",
        advice.unwrap_or_default()
    )))
}

/// A node that has yet to switch to the others' deployment would give that up for the next one, which
/// may then fail. If it cannot switch now, the next one is its way back.
pub(super) fn finish_last_rollout(crew: &Crew) {
    let present = crew.each(|_, client| client.deployment());
    let present: Vec<_> = present.into_iter().map(|(_, it)| it.ok()).collect();
    let Some(&Some(Some(last))) = present.first() else { return };
    let is_behind = |at: usize| present[at].is_some_and(|own| own != Some(last));
    crew.each(|at, client| is_behind(at).then(|| client.hand(Request::Commit(last))).transpose());
}

impl Rollout {
    pub fn plan(client: &Client, bundle: &Bundle) -> Result<Self, ClientError> {
        let before = client.home().members()?;
        if before.is_empty() {
            refuse_change_of_kind(client.as_last_deployed()?.status()?, true)?;
        }
        let member = |(at, node): (usize, netwright_model::site::Node)| {
            let host =
                bundle.site.nodes.iter().find(|it| it.name == node.name).and_then(|it| it.host.clone());
            let roles = bundle.program.roles_on(at.into()).into_iter();
            let joined_with = match before.iter().find(|old| (&old.name, &old.host) == (&node.name, &host)) {
                Some(old) => old.joined_with.clone().filter(|digest| *digest == bundle.digest),
                None => (!before.is_empty()).then(|| bundle.digest.clone()),
            };
            Member {
                joined_with,
                name: node.name,
                host,
                roles: roles.map(|id| bundle.program.roles[id.index()].name.clone()).collect(),
                inputs: inputs_on(&bundle.program, at.into()),
            }
        };
        let members: Vec<_> = bundle.program.nodes().into_iter().enumerate().map(member).collect();
        let (crew, deployment) = (Crew::of(client, members)?, JointId::random());
        let mut leaving = client.stragglers()?;
        leaving.extend(Crew::of(client, before)?.members.into_iter().map(|(_, old)| old));
        leaving.retain(|old| !crew.members.iter().any(|(_, new)| new.is_same_node(old)));

        let running = |status: &Option<Status>| {
            status.as_ref().filter(|it| is_under_way(it) && it.digest == bundle.digest)?.nodes.first()?.run
        };
        let runs: Vec<_> =
            all(crew.each(|_, client| client.status())).map_err(untouched)?.iter().map(running).collect();
        let common = runs.first().copied().flatten().filter(|run| runs.iter().all(|it| *it == Some(*run)));
        let try_with = |run| {
            let shares =
                (0..crew.members.len()).map(|node| bundle.share(NodeId::from(node), run, deployment));
            let shares: Vec<_> = shares.collect::<Option<_>>().ok_or(ClientError::Misunderstood)?;
            let changes = all(crew.each(|at, client| client.preview(&shares[at]))).map_err(untouched)?;
            Ok::<_, ClientError>((shares, merging::changes(changes)))
        };
        // If one node cannot carry on, all begin again.
        let (shares, changes) = match common.map(try_with).transpose()? {
            Some(carrying_on) if !carrying_on.1.ends_run => carrying_on,
            _ => try_with(deployment)?,
        };
        let changes = Changes { left_out: leaving.iter().map(Client::title).collect(), ..changes };
        Ok(Self { crew, shares, deployment, leaving, changes })
    }

    pub fn carry_out(self, client: &Client) -> Result<Vec<Unconfirmed>, ClientError> {
        let Self { crew, shares, deployment, leaving, .. } = self;
        let abandon = |failures| {
            // A node that does not hear this never switches either, since no other does.
            crew.each(|_, client| client.tell_if_running(Request::Abandon(deployment)));
            untouched(failures)
        };
        let prepare =
            |at: usize, client: &Client| client.hand(Request::Prepare(Box::new(shares[at].clone())));
        all(crew.each(prepare)).map_err(abandon)?;
        let members: Vec<_> = crew.members.iter().map(|(member, _)| member.clone()).collect();
        let earlier = client.home().members()?;
        // Noted first, so that `stop` reaches every node that may run.
        if earlier.is_empty() {
            client.note_leaving(&client.present_nodes()?, false)?;
        }
        client.note_leaving(&leaving, true)?;
        client.home().set_members(&members)?;
        client.home().set_last_host(None)?;
        let commit = |client: &Client| client.hand(Request::Commit(deployment));
        let Some((first, leader)) = crew.members.first() else { return Ok(Vec::new()) };
        let unconfirmed = match commit(leader) {
            Ok(unconfirmed) => unconfirmed,
            Err(error @ ClientError::Refused(_)) if !leader.has(deployment) => {
                client.home().set_members(&earlier)?;
                return Err(abandon(
                    all(vec![(&first.name[..], Err::<(), _>(error))]).err().unwrap_or_default(),
                ));
            }
            Err(error) => {
                let outcome = "Either all nodes switch, once it runs and the broker joins them, or none does";
                return Err(ClientError::Refused(format!(
                    "{}: {error}\n{outcome}; `status` tells which.",
                    first.name
                )));
            }
        };
        let switched = crew.each(|at, client| if at == 0 { Ok(Vec::new()) } else { commit(client) });
        let switched = all_unconfirmed(unconfirmed, switched);
        let stopped = client.stop_stragglers(switched.clone().unwrap_or_default());
        let behind = "the design runs, but these nodes have yet to switch to it. They have it, and do so once they hear the others";
        switched.map_err(|it| ClientError::Refused(format!("{behind}:{it}")).beside(&stopped))?;
        stopped.map_err(|it| ClientError::Refused(format!("the design runs, but {it}")))
    }
}

impl Client {
    pub(super) fn deployment(&self) -> Result<Option<JointId>, ClientError> {
        Ok(self.present()?.and_then(|bundle| bundle.joint).map(|joint| joint.deployment))
    }

    /// Also if that cannot be found out.
    fn has(&self, deployment: JointId) -> bool {
        self.deployment().map_or(true, |own| own == Some(deployment))
    }
}
