//! What clients ask of the node. Slow requests become a task, and the program runs on meanwhile.

use std::time::Instant;

use super::{
    Node,
    describe::look_up,
    freshness::{Moment, is_stale},
    greeting::Greeting,
    hardware::{Plan, Purpose},
    journal::{LINES_KEPT, NODE},
    run::Run,
    server::Caller,
    set_aside::SetAside,
    store::Update,
};
use crate::{
    bundle::Bundle,
    control::{
        Level, Operation, Stimulus, Unconfirmed,
        wire::{Kept, Request, Response},
    },
    driver::zigbee::LONGEST_COMMAND,
    engine::Event,
    record::Entry,
};

pub enum Task {
    AwaitingRequest(Instant),
    /// A deployment's ports are being opened. Each comes up or fails within its driver's limits.
    Opening {
        bundle: Box<Bundle>,
        plan: Box<Plan>,
        caller: Caller,
        greeting: Option<Greeting>,
        /// If so, the bundle is only kept for later.
        is_trial: bool,
    },
    /// It runs; the actuators that it left out are going to their safe states.
    Retiring {
        caller: Caller,
        deadline: Instant,
    },
    /// All actuators are going to their safe states. The run ends if a client asked for this.
    Exiting {
        callers: Vec<Caller>,
        deadline: Instant,
    },
    /// The deployment that the node was started for has failed.
    GivingUp,
}

/// A client that waits for the status to change.
pub struct Watcher {
    caller: Caller,
    seen: u64,
    pub deadline: Option<Instant>,
}

impl Node {
    pub(super) fn answer(&mut self, request: Request, caller: Caller, now: Instant) {
        if let Request::Deploy(bundle) | Request::Prepare(bundle) | Request::Preview(bundle) = &request
            && let Some(reason) = self.conflict_with(bundle)
        {
            return self.responder.respond(caller, Response::Refused(reason));
        }
        let response = match request {
            Request::Status { seen, patience } => {
                return self.watchers.push(Watcher { caller, seen, deadline: now.checked_add(patience) });
            }
            Request::Stop => {
                // A write that fails here fails again for the stop, which says so.
                let _ = self.forget_prepared();
                return self.begin_exit(Some(caller), now);
            }
            Request::Deploy(bundle) => return self.begin_deployment(bundle, caller, false),
            Request::Prepare(bundle) => return self.begin_deployment(bundle, caller, true),
            Request::Commit(deployment) => return self.commit_to(deployment, caller),
            Request::Abandon(deployment) => self
                .abandon(deployment, now)
                .map(|()| Response::Done(Vec::new()))
                .map_err(|error| error.to_string()),
            Request::ShutDown => {
                self.begin_exit(None, now);
                Ok(Response::Done(Vec::new()))
            }
            Request::Version => Ok(Response::Version(crate::control::NODE_VERSION.to_owned())),
            // Lines that could not be written are still in memory.
            Request::Recall(Kept::Log) => Ok(Response::Log(self.journal.latest(LINES_KEPT))),
            Request::Recall(wanted) => {
                self.flush();
                look_up(&self.store, wanted).map_err(|error| error.to_string())
            }
            Request::Memories(known) => (self.run.as_ref().and_then(|run| run.memories(known.as_ref())))
                .map(|memories| Response::Memories(Box::new(memories)))
                .ok_or_else(|| "the node's agents are not running".to_owned()),
            Request::Preview(bundle) => {
                self.preview(*bundle).map(Response::Preview).map_err(|error| error.to_string())
            }
            Request::Operate { unix_millis, .. } if is_stale(unix_millis) => {
                Err("the node stood still, and this reached it too late: give it again".to_owned())
            }
            Request::Operate { operation, .. } => self.operate(&operation).map(Response::Noted),
            // Asked many times a second, and so not worth a write to the disk.
            Request::Pair(port, step) => {
                let roster = self.hardware.lines.pair(&port, step, now).map(Box::new);
                return self.responder.respond(caller, Response::Roster(roster));
            }
            Request::Listen(port, step) => {
                let heard = self.listen(&port, step, now);
                return self.responder.respond(caller, heard.map_or_else(Response::Refused, Response::Heard));
            }
            Request::Revoke(ids) => {
                self.revoke(&ids).map(Response::Revoked).map_err(|error| error.to_string())
            }
            Request::Reinstate(ids) => {
                self.reinstate(&ids).map(Response::Reinstated).map_err(|error| error.to_string())
            }
            Request::Amend(amendment) => {
                self.amend(&amendment).map(Response::Amended).map_err(|error| error.to_string())
            }
            Request::Link(request) => self.attend_link(&request).map_err(|error| error.to_string()),
            Request::Stimulate { role, stimulus } => {
                self.stimulate(&role, &stimulus).map(|()| Response::Done(Vec::new()))
            }
        };
        self.flush();
        // So a link that a caller has revoked no longer works when they hear so.
        self.update_page();
        self.responder.respond(caller, response.unwrap_or_else(Response::Refused));
    }

    pub(super) fn answer_watchers(&mut self, now: Instant) {
        let is_overdue = |watcher: &Watcher| watcher.deadline.is_some_and(|at| at <= now);
        if self.watchers.iter().any(is_overdue) {
            self.flush();
        }
        if self.journal.has_unsaved() {
            return;
        }
        // A client that has seen no run takes an idle node for no change.
        let revision = if self.run.is_some() { self.revision } else { 0 };
        let is_due = |watcher: &mut Watcher| watcher.seen != revision || is_overdue(watcher);
        for watcher in self.watchers.extract_if(.., is_due).collect::<Vec<_>>() {
            let status = self.status().map(Box::new);
            self.responder.respond(watcher.caller, Response::Status(status));
        }
    }

    fn operate(&mut self, operation: &Operation) -> Result<String, String> {
        let (event, told) = self.run.as_ref().ok_or("the node runs no design")?.event_for(operation)?;
        self.journal.note(Level::Info, "operator", &told);
        self.tell(event);
        Ok(told)
    }

    fn stimulate(&mut self, role: &str, stimulus: &Stimulus) -> Result<(), String> {
        self.revision += 1;
        self.hardware.stimulate(role, stimulus)
    }

    pub(super) fn begin_deployment(&mut self, mut bundle: Box<Bundle>, caller: Caller, is_trial: bool) {
        if !matches!(self.task, None | Some(Task::AwaitingRequest(_))) {
            let reason = "the node is in the middle of another deployment, or is stopping".to_owned();
            return self.responder.respond(caller, Response::Refused(reason));
        }
        self.uphold_revocations(&mut bundle.site);
        let purpose =
            if self.run.as_ref().is_some_and(Run::is_live) { Purpose::Updating } else { Purpose::Starting };
        let mut checked = bundle.check().map_err(|error| error.to_string());
        if is_trial {
            checked = checked.and_then(|()| self.await_others(Bundle::clone(&bundle)));
        }
        match checked.and_then(|()| self.hardware.plan(&bundle, purpose)) {
            Ok(plan) => {
                if !bundle.allow_silent {
                    self.hardware.greet(&plan, &bundle.program.roles);
                }
                self.task =
                    Some(Task::Opening { bundle, plan: Box::new(plan), caller, greeting: None, is_trial });
            }
            Err(reason) => self.refuse_deployment(reason, caller),
        }
    }

    fn refuse_deployment(&mut self, reason: String, caller: Caller) {
        self.hardware.release();
        self.journal.note(Level::Warning, NODE, format!("a deployment failed: {reason}"));
        self.keep_page(Instant::now());
        self.flush();
        let response = match self.deployed() {
            Some(run) => Response::Refused(format!(
                "{reason}\n{} is still deployed, unchanged.",
                run.bundle.program.name
            )),
            None if self.detached => {
                self.home.stop_listening();
                self.task = Some(Task::GivingUp);
                Response::RefusedAndExiting(reason)
            }
            None => Response::Refused(reason),
        };
        self.responder.respond(caller, response);
        if self.detached && self.deployed().is_some_and(|run| !run.is_live() && run.fault.is_none()) {
            self.begin_exit(None, Instant::now());
        }
    }

    /// The page comes first, since a port that is taken or a bad key refuses the deployment.
    fn take_over(&mut self, bundle: Bundle, plan: Plan) -> Result<(), String> {
        self.people.open(bundle.page(), &self.inputs).map_err(|error| error.to_string())?;
        self.switch_to(bundle, plan).inspect_err(|_| self.people.close())
    }

    /// Nothing has changed if this fails.
    fn switch_to(&mut self, bundle: Bundle, plan: Plan) -> Result<(), String> {
        self.flush();
        let carries_on = self.run.as_ref().is_some_and(|run| run.carries_on_with(&bundle));
        let set_aside = self.set_aside_for(&bundle).map_err(|error| error.to_string())?;
        let mut next = Run::after(self.run.as_ref(), bundle, set_aside).map_err(|error| error.to_string())?;
        // Before the write, so that no crash leaves the new site with an old device's state.
        let rebound = self.run.as_ref().filter(|_| carries_on).map(|run| run.rebound(&next.bundle));
        for role in rebound.unwrap_or_default() {
            self.hardware.replacement(&plan, role).into_iter().for_each(|news| _ = next.take(news));
        }
        let verb = match &self.run {
            Some(run) if carries_on && run.is_live() && run.knowledge != next.knowledge => "updated",
            Some(run) if carries_on && run.is_live() => "updated the site of",
            _ if carries_on => "resuming",
            _ => "started",
        };
        let (mut journal, name) = (self.journal.clone(), &next.bundle.program.name);
        journal.note(Level::Info, NODE, format!("{verb} {name} ({})", next.bundle.digest.short()));
        // First, so that no entry is older than its page.
        let head = (!carries_on).then(|| next.first_head());
        let orders = next.drain(&mut journal, Entry::default());
        let update = Update {
            previous: (self.run.as_ref())
                .filter(|old| (&old.bundle.digest, &old.knowledge) != (&next.bundle.digest, &next.knowledge))
                .map(|run| &run.bundle),
            set_aside: self.run.as_ref().and_then(|run| SetAside::between(run, &next)),
            head,
            progress: Some(next.progress()),
            occupants: Some(self.hardware.lines.occupants_of(&plan.slots)),
            unsaved: journal.take_unsaved(),
            ..Update::default()
        };
        self.store.deploy(&next.bundle, update).map_err(|error| error.to_string())?;

        (self.journal, self.prepared) = (journal, None);
        let program = &next.bundle.program;
        let moved = self.hardware.adopt(plan, carries_on);
        for (role, cut_short) in moved.iter().filter(|_| carries_on) {
            // A command that was cut short is not carried over to another device.
            let target =
                if cut_short.is_some() { program.roles[role.index()].safe } else { next.commanded(*role) };
            target.into_iter().for_each(|target| self.hardware.order(*role, target, None));
        }
        self.run = Some(next);
        self.awake = Moment::now();
        self.withheld.retain(|_| carries_on);
        self.enact(orders);
        let cut_short = moved.into_iter().filter_map(|(_, command)| command.map(Event::CutShort));
        cut_short.chain(self.hardware.known_states()).for_each(|news| self.tell(news));
        Ok(())
    }

    /// With no caller the node was told to terminate, and its run resumes at its next start.
    pub(super) fn begin_exit(&mut self, caller: Option<Caller>, now: Instant) {
        let interrupted = match self.task.take() {
            Some(Task::Exiting { mut callers, deadline }) => {
                callers.extend(caller);
                self.task = Some(Task::Exiting { callers, deadline });
                return;
            }
            Some(Task::Opening { caller, .. } | Task::Retiring { caller, .. }) => Some(caller),
            Some(Task::AwaitingRequest(_) | Task::GivingUp) | None => None,
        };
        if let Some(caller) = interrupted {
            self.responder.respond(caller, Response::Refused("the node was stopped".to_owned()));
        }
        self.revision += 1;
        self.run.iter_mut().for_each(Run::halt);
        self.hardware.make_safe();
        self.task =
            Some(Task::Exiting { callers: caller.into_iter().collect(), deadline: now + LONGEST_COMMAND });
    }

    pub(super) fn task_deadline(&self) -> Option<Instant> {
        match self.task.as_ref()? {
            Task::AwaitingRequest(deadline)
            | Task::Retiring { deadline, .. }
            | Task::Exiting { deadline, .. } => Some(*deadline),
            Task::Opening { greeting, is_trial, .. } => {
                let echo = self.echo_deadline().filter(|_| *is_trial);
                echo.or(greeting.as_ref().map(|greeting| greeting.deadline))
            }
            Task::GivingUp => None,
        }
    }

    /// Takes the task as far as it can go. `Some` when the node is to exit.
    pub(super) fn pursue_task(&mut self, now: Instant) -> Option<Vec<Unconfirmed>> {
        let is_overdue = self.task_deadline().is_some_and(|deadline| deadline <= now);
        match self.task.take()? {
            Task::Opening { bundle, plan, caller, mut greeting, is_trial } => {
                let readiness = match self.hardware.readiness(&plan) {
                    Some(Ok(())) => {
                        let run = self.run.as_ref().filter(|run| run.carries_on_with(&bundle));
                        let misled = run.map(|run| run.misled_by(&bundle)).unwrap_or_default();
                        let missing = self.hardware.missing(&plan, &misled);
                        greeting.get_or_insert(Greeting::begin(now)).outcome(&missing, now)
                    }
                    ports => {
                        greeting = None;
                        ports
                    }
                };
                let broker = if is_trial { self.broker_readiness(now) } else { Some(Ok(())) };
                let Some((devices, broker)) = readiness.zip(broker) else {
                    self.task = Some(Task::Opening { bundle, plan, caller, greeting, is_trial });
                    return None;
                };
                let finish = |()| {
                    if is_trial { self.keep_prepared(&bundle) } else { self.take_over(*bundle, *plan) }
                };
                match devices.and(broker).and_then(finish) {
                    Ok(()) if is_trial => self.responder.respond(caller, Response::Done(Vec::new())),
                    Ok(()) => self.task = Some(Task::Retiring { caller, deadline: now + LONGEST_COMMAND }),
                    Err(reason) => self.refuse_deployment(reason, caller),
                }
                return self.pursue_task(now);
            }
            Task::Retiring { caller, .. } if is_overdue || !self.hardware.is_retiring() => {
                let unconfirmed = self.hardware.release();
                self.alert(&unconfirmed);
                self.flush();
                self.responder.respond(caller, Response::Done(unconfirmed));
            }
            Task::Exiting { callers, .. } if is_overdue || !self.hardware.is_busy() => {
                return Some(self.exit(callers));
            }
            Task::AwaitingRequest(_) if is_overdue => {
                self.begin_exit(None, now);
                return self.pursue_task(now);
            }
            Task::GivingUp => return Some(Vec::new()),
            task => self.task = Some(task),
        }
        None
    }

    fn exit(&mut self, callers: Vec<Caller>) -> Vec<Unconfirmed> {
        let mut unconfirmed = self.hardware.unconfirmed();
        // A run whose devices could not even be bound has told its actuators nothing.
        let unbound = self
            .deployed()
            .into_iter()
            .flat_map(|run| &run.bundle.program.roles)
            .skip(self.hardware.slots.len());
        unconfirmed.extend(
            unbound.filter_map(|role| Some(Unconfirmed { role: role.name.clone(), safe: role.safe? })),
        );
        self.alert(&unconfirmed);
        if let Some(run) = self.run.as_mut().filter(|run| !run.stopped || !self.hardware.slots.is_empty()) {
            run.unconfirmed.clone_from(&unconfirmed);
        }
        if let Some(run) = self.run.as_mut().filter(|run| !run.stopped) {
            // Only now: had the node died on the way here, its next start would have seen to the actuators.
            run.stopped = !callers.is_empty();
            self.journal.note(Level::Info, NODE, if run.stopped { "stopped" } else { "shut down" });
        }
        let saved = self.save();
        self.home.stop_listening();
        for caller in callers {
            let response = match &saved {
                Ok(()) => Response::Done(unconfirmed.clone()),
                Err(error) => Response::RefusedAndExiting(format!(
                    "the node has exited, but could not record that its run ended: {error}"
                )),
            };
            self.responder.respond(caller, response);
        }
        unconfirmed
    }

    fn alert(&mut self, unconfirmed: &[Unconfirmed]) {
        unconfirmed.iter().for_each(|actuator| self.journal.note(Level::Alert, NODE, actuator.to_string()));
    }
}
