//! A node's status: from the node while it runs, and otherwise from its store.

use netwright_model::{
    id::with_ids,
    program::{AgentMap, BeliefMap, Program, Role, Source},
};

use super::{
    Node, StoreError, courier::Courier, lines::Health, links::Links, run::Run, store::Store, task::Task,
};
use crate::{
    control::{
        AgentStatus, BeliefStatus, Condition, Home, LogLine, NodeStatus, PageStatus, PersonStatus,
        QuestionStatus, RoleStatus, Status, is_service,
        wire::{Kept, Request, Response},
    },
    engine::{Asked, Snapshot},
};

const LINES_SHOWN: usize = 100;

impl Node {
    pub(super) fn status(&self) -> Option<Status> {
        let run = self.run.as_ref()?;
        let mut status = describe(
            &self.home,
            run,
            self.store.links(),
            self.journal.latest(LINES_SHOWN),
            self.journal.alerts.clone(),
        );
        (status.revision, status.pid) = (self.revision, Some(std::process::id()));
        if run.stopped {
            return Some(widen(status, run, None));
        }
        (status.sync_micros, status.all_sync_micros) = (self.sync_micros, self.store.sync_micros());
        status.uptime_seconds = run.uptime().as_secs();
        status.condition = match (&self.task, run.fault.clone()) {
            (Some(Task::Exiting { .. }), _) => Condition::Stopping,
            (_, Some(reason)) => Condition::Faulted { reason },
            (_, None) if !run.is_live() => Condition::NotRunning,
            (_, None) => Condition::Running,
        };
        status.page.iter_mut().for_each(|page| page.trouble = self.people.trouble());
        let hardware = &self.hardware;
        for (role, (id, slot)) in status.roles.iter_mut().zip(with_ids(&hardware.slots)) {
            role.device = Some(slot.location.to_string());
            role.online = hardware.is_online(slot);
            if let Some(Health::Down(reason)) = hardware.lines.health(slot.line) {
                role.trouble = Some(reason.clone());
            }
            (role.commanded, role.reported, role.pending) =
                (run.commanded(id), slot.reported, slot.job.is_some());
            let emulated =
                hardware.emulation.as_ref().filter(|_| role.emulated).zip(slot.location.function());
            role.readings =
                slot.readings.iter().filter_map(|(quantity, amount)| Some((*quantity, (*amount)?))).collect();
            role.silenced = emulated.is_some_and(|(emulation, it)| emulation.is_silenced(it.address));
        }
        Some(widen(status, run, self.courier.as_ref().and_then(Courier::trouble)))
    }
}

/// Answers for a node that is not running. Only for the holder of its lock.
pub(crate) fn recall(home: &Home, request: &Request) -> Result<Response, StoreError> {
    let mut store = Store::open(home)?;
    match request {
        Request::Revoke(ids) => super::cards::revoke_in(&mut store, ids).map(Response::Revoked),
        Request::Reinstate(ids) => super::cards::reinstate_in(&mut store, ids).map(Response::Reinstated),
        Request::Amend(amendment) => super::records::amend_in(&mut store, amendment).map(Response::Amended),
        Request::Link(request) => super::links::attend_in(&mut store, request),
        Request::Recall(wanted) => look_up(&store, *wanted),
        _ => {
            let mut log = store.log()?;
            log.drain(..log.len().saturating_sub(LINES_SHOWN));
            let (alerts, run) = (store.alerts()?, store.run()?);
            let run = run.map(|(bundle, progress)| Run::dormant(bundle, progress));
            Ok(Response::Status(
                run.map(|run| Box::new(widen(describe(home, &run, store.links(), log, alerts), &run, None))),
            ))
        }
    }
}

pub(super) fn look_up(store: &Store, wanted: Kept) -> Result<Response, StoreError> {
    Ok(match wanted {
        Kept::Log => Response::Log(store.log()?),
        Kept::OpenPage => Response::OpenPage(store.page()?),
        Kept::LastTwo => Response::LastTwo(store.last_two()?.map(Box::new)),
        Kept::Present => Response::Present(store.run()?.map(|(bundle, _)| Box::new(bundle))),
        Kept::Devices => {
            let run = store.run()?.filter(|(bundle, progress)| !progress.stopped && !bundle.emulated);
            let locations = run.and_then(|(bundle, _)| bundle.site.locations(&bundle.program).ok());
            let functions = locations.iter().flatten().filter_map(|location| location.function());
            Response::Devices(functions.map(|function| function.address.ieee).collect())
        }
    })
}

/// The status of a run that no process is running.
fn describe(home: &Home, run: &Run, links: &Links, log: Vec<LogLine>, alerts: Vec<LogLine>) -> Status {
    let (bundle, program, snapshot) = (&run.bundle, &run.bundle.program, run.snapshot());
    let lists = bundle.site.lists_for(program).ok().filter(|_| bundle.emulated).unwrap_or_default();
    let bands = bundle.emulated.then(|| bundle.site.some_bands(program));
    Status {
        node: home.name().to_string(),
        host: None,
        revision: 0,
        pid: None,
        starts_at_boot: is_service(home),
        condition: if run.stopped { Condition::Stopped } else { Condition::NotRunning },
        design: program.name.clone(),
        digest: bundle.digest.clone(),
        site_digest: bundle.whole_site().digest(),
        knowledge_digest: run.knowledge.clone(),
        inputs: program.inputs.clone(),
        messages: run.messages.iter().copied().collect(),
        questions: snapshot
            .asked
            .iter()
            .flatten()
            .filter(|_| run.is_live())
            .filter_map(|asked| describe_question(asked, program))
            .collect(),
        tasks: snapshot.board.tasks.iter().map(|(to, list)| (to.clone(), list.tasks())).collect(),
        page: bundle.page().map(|page| PageStatus { address: page.address(), trouble: None }),
        persons: (bundle.site.persons.iter())
            .map(|person| PersonStatus { person: person.clone(), has_link: links.contains_key(&person.name) })
            .collect(),
        unconfirmed: run.unconfirmed.clone(),
        alerts,
        verdicts: bundle.verdicts.clone(),
        emulated: bundle.emulated,
        uptime_seconds: 0,
        sync_micros: 0,
        all_sync_micros: 0,
        agents: program.agents.iter().map(|agent| describe_agent(agent, program, &snapshot)).collect(),
        active: program.active_states(&snapshot.marking),
        marking: snapshot.marking,
        roles: program.roles.iter().map(|role| unbound(role, bundle.emulates(role))).collect(),
        lists: lists.into_iter().cloned().chain(bands.into_iter().flatten()).collect(),
        log,
        nodes: Vec::new(),
    }
}

/// A node of a split site lists all of the design's agents and roles, and says which are its own.
fn widen(mut status: Status, run: &Run, trouble: Option<String>) -> Status {
    let (share, whole) = (&run.bundle.program, run.bundle.verified());
    let Some((placement, node)) = share.placement.as_ref().and_then(|it| Some((it, it.share?))) else {
        return status;
    };
    let (roles, mut agents) = (whole.roles_on(node), Vec::new());
    let own = std::mem::replace(
        &mut status.roles,
        whole.roles.iter().map(|it| unbound(it, run.bundle.emulates(it))).collect(),
    );
    roles.iter().zip(own).for_each(|(id, own)| status.roles[id.index()] = own);
    for (agent, (id, &home)) in status.agents.iter_mut().zip(with_ids(&placement.homes)) {
        match home == node {
            true => agents.push(id),
            false => {
                (agent.state, agent.beliefs) = (Some(format!("(on {})", placement.name_of(home))), Vec::new())
            }
        }
    }
    status.nodes.push(NodeStatus {
        name: placement.name_of(node).to_owned(),
        host: None,
        condition: Some(status.condition.clone()),
        run: run.bundle.joint_run(),
        agents,
        roles,
        waiting: run.snapshot().mail.iter().map(|bag| bag.unconfirmed.len()).sum(),
        page: None,
        trouble,
    });
    status
}

fn describe_agent(agent: &AgentMap, program: &Program, snapshot: &Snapshot) -> AgentStatus {
    let belief = |belief: &BeliefMap| {
        let value = match belief.source {
            Source::Tracked(variable) => Some(program.value(variable, &snapshot.marking)),
            Source::Open(id) => snapshot.learned.get(&program.open_beliefs[id.index()].key).cloned(),
            _ => None,
        };
        let tracked = matches!(belief.source, Source::Tracked(_));
        let value = value.unwrap_or_default();
        let mind = program.knowledge().find(|(id, _)| belief.source == Source::Open(*id));
        let summary = mind.and_then(|(_, it)| super::minds::summary(&it.method, &value));
        BeliefStatus { name: belief.name.clone(), value: value.to_string(), tracked, summary }
    };
    let states: Vec<_> = agent.active_states(&snapshot.marking).map(|(_, name)| name).collect();
    AgentStatus {
        name: agent.name.clone(),
        state: (!states.is_empty()).then(|| states.join(", ")),
        beliefs: agent.beliefs.iter().chain(&agent.goals).map(belief).collect(),
    }
}

fn describe_question(asked: &Asked, program: &Program) -> Option<QuestionStatus> {
    let question = program.questions.get(asked.question.index())?;
    Some(QuestionStatus {
        number: asked.number,
        agent: program.agents.get(question.instance.index())?.name.clone(),
        person: asked.addressee(program)?.to_string(),
        text: asked.text.clone(),
        answers: question.answers.clone(),
    })
}

fn unbound(role: &Role, emulated: bool) -> RoleStatus {
    RoleStatus {
        name: role.name.clone(),
        kind: role.kind,
        emulated,
        device: None,
        online: false,
        trouble: None,
        commanded: None,
        reported: None,
        readings: Vec::new(),
        pending: false,
        silenced: false,
    }
}
