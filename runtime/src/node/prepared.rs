//! Deploying to several nodes as one. Each first tries its share and keeps it, and changes nothing.
//! It switches when it is told to, or when it hears that another node has: so all do, or none.

use std::time::{Duration, Instant};

use super::{
    Node,
    courier::connect,
    envelope::{Content, Envelope, echo_topic, presence_topic},
    run::Run,
    server::Caller,
    store::StoreError,
    task::Task,
};
use crate::{
    bundle::{Bundle, JointId},
    control::wire::Response,
    mqtt::{Connection, MqttError, News},
};

const TRY_AGAIN_AFTER: Duration = Duration::from_secs(10);
const ECHO_WITHIN: Duration = Duration::from_secs(5);
/// For this long a share that was kept waits for the word to switch, and no other may take its place.
const RESERVED_FOR: Duration = Duration::from_secs(60);

pub struct Prepared {
    pub bundle: Bundle,
    deployment: JointId,
    connection: Connection,
    echo_topic: String,
    echo_due: Option<Instant>,
    /// What came of the first attempt to reach the broker, and to publish there.
    health: Option<Result<(), String>>,
    next_attempt: Instant,
    kept_at: Option<Instant>,
}

pub fn unreachable(bundle: &Bundle, error: &MqttError) -> String {
    format!("the broker {} cannot be used: {error}", bundle.site.broker.clone().unwrap_or_default())
}

fn deployment_of(bundle: &Bundle) -> Option<JointId> {
    bundle.joint.as_ref().map(|joint| joint.deployment)
}

impl Node {
    /// Listens for the other nodes of a deployment that is being tried, or that the store has kept.
    pub(super) fn await_others(&mut self, bundle: Bundle) -> Result<(), String> {
        let joint = bundle.joint.as_ref().ok_or("this is no share of a split site")?;
        let echo_topic = echo_topic(joint, bundle.program.node_name().unwrap_or_default());
        let connection =
            connect(&bundle, joint, vec![presence_topic(joint), echo_topic.clone()], &self.inputs);
        self.prepared = Some(Prepared {
            deployment: joint.deployment,
            connection: connection.map_err(|error| error.to_string())?,
            echo_topic,
            echo_due: None,
            kept_at: None,
            health: None,
            next_attempt: Instant::now(),
            bundle,
        });
        Ok(())
    }

    /// `None` while the first attempt is under way.
    pub(super) fn broker_readiness(&self, now: Instant) -> Option<Result<(), String>> {
        let Some(prepared) = &self.prepared else { return Some(Err("it was given up".to_owned())) };
        let is_unheard = self.echo_deadline().is_some_and(|due| due <= now);
        let unheard = "the broker does not pass on what this node publishes: let it write to `netwright/#`";
        is_unheard.then(|| Err(unheard.to_owned())).or(prepared.health.clone())
    }

    pub(super) fn echo_deadline(&self) -> Option<Instant> {
        self.prepared.as_ref().filter(|it| it.health.is_none())?.echo_due
    }

    /// Why taking this would leave the nodes of a split site with different designs, or end another's run.
    pub(super) fn conflict_with(&self, bundle: &Bundle) -> Option<String> {
        let is_reserved = |it: &Prepared| it.kept_at.is_some_and(|at| at.elapsed() < RESERVED_FOR);
        if self.prepared.as_ref().is_some_and(is_reserved) {
            return Some("another deployment is under way here: try again in a minute".to_owned());
        }
        let present = &self.deployed()?.bundle;
        let name = &present.program.name;
        match (&present.joint, &bundle.joint) {
            (Some(_), None) => {
                Some(format!("this is one of the nodes that {name} is split over: stop that first"))
            }
            (None, Some(_)) => {
                Some(format!("it runs {name} by itself: stop that first, or rename the site's node"))
            }
            _ => None,
        }
    }

    /// Ends a trial in which the ports have opened, the devices have answered and the broker is there.
    pub(super) fn keep_prepared(&mut self, bundle: &Bundle) -> Result<(), String> {
        let set_aside = self.set_aside_for(bundle).map_err(|error| error.to_string())?;
        Run::after(self.run.as_ref(), bundle.clone(), set_aside).map_err(|error| error.to_string())?;
        self.people.rehearse(bundle.page(), &self.inputs).map_err(|error| error.to_string())?;
        self.store.prepare(Some(bundle)).map_err(|error| error.to_string())?;
        self.prepared.iter_mut().for_each(|prepared| prepared.kept_at = Some(Instant::now()));
        self.hardware.release();
        self.await_request_if_idle();
        Ok(())
    }

    pub(super) fn forget_prepared(&mut self) -> Result<(), StoreError> {
        self.prepared.take().map_or(Ok(()), |_| self.store.prepare(None))
    }

    pub(super) fn abandon(&mut self, deployment: JointId, now: Instant) -> Result<(), StoreError> {
        if let Some(Task::AwaitingRequest(deadline)) = &mut self.task {
            *deadline = now;
        }
        if self.prepared.as_ref().is_some_and(|it| it.deployment == deployment) {
            self.forget_prepared()
        } else {
            Ok(())
        }
    }

    /// The node may have heard of it first from another.
    pub(super) fn commit_to(&mut self, deployment: JointId, caller: Caller) {
        let is_done = self.deployed().is_some_and(|run| deployment_of(&run.bundle) == Some(deployment));
        let prepared = self.prepared.as_ref().filter(|it| it.deployment == deployment);
        match (&mut self.task, prepared) {
            (Some(Task::Retiring { caller: waiting, .. }), _) if is_done => *waiting = caller,
            _ if is_done => self.responder.respond(caller, Response::Done(Vec::new())),
            (Some(Task::Opening { bundle, caller: waiting, is_trial: false, .. }), _)
                if deployment_of(bundle) == Some(deployment) =>
            {
                *waiting = caller;
            }
            (_, Some(prepared)) => self.begin_deployment(Box::new(prepared.bundle.clone()), caller, false),
            (_, None) => self
                .responder
                .respond(caller, Response::Refused("another deployment came between".to_owned())),
        }
    }

    pub(super) fn hear_of_prepared(&mut self, deployment: JointId, news: News, now: Instant) {
        let Some(prepared) = self.prepared.as_mut().filter(|it| it.deployment == deployment) else { return };
        match news {
            News::Up => {
                prepared.connection.publish(&prepared.echo_topic, b"{}".to_vec());
                prepared.echo_due.get_or_insert(now + ECHO_WITHIN);
            }
            News::Message { topic, .. } if topic == prepared.echo_topic => {
                prepared.health.get_or_insert(Ok(()));
            }
            News::Down(error) => {
                _ = prepared.health.get_or_insert(Err(unreachable(&prepared.bundle, &error)))
            }
            News::Message { payload, .. } => {
                let announces = |it: Envelope| matches!(it.content, Content::Presence { deployment: other, .. } if other == deployment);
                if serde_json::from_slice(&payload).is_ok_and(announces)
                    && prepared.next_attempt <= now
                    && matches!(self.task, None | Some(Task::AwaitingRequest(_)))
                {
                    prepared.next_attempt = now + TRY_AGAIN_AFTER;
                    self.commit_to(deployment, Caller::nobody());
                }
            }
        }
    }
}
