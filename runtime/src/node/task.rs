//! What takes the node a while: a deployment, or its exit. The program runs on meanwhile.

use std::time::Instant;

use super::{Node, greeting::Greeting, hardware::Plan, journal::NODE, run::Run, server::Caller};
use crate::{
    bundle::Bundle,
    control::{Level, Unconfirmed, wire::Response},
    driver::zigbee::LONGEST_COMMAND,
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

impl Node {
    /// With no caller the node was told to terminate, and its run resumes at its next start.
    pub(super) fn begin_exit(&mut self, caller: Option<Caller>, now: Instant) {
        let interrupted = match self.task.take() {
            Some(Task::Exiting { mut callers, deadline }) => {
                callers.extend(caller);
                self.task = Some(Task::Exiting { callers, deadline });
                return;
            }
            Some(Task::Opening { caller, .. }) => {
                // The deployment may have borrowed a port that an actuator is behind.
                self.hardware.release();
                Some(caller)
            }
            Some(Task::Retiring { caller, .. }) => Some(caller),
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
