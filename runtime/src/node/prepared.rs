//! Deploying to several nodes as one. Each first tries its share and keeps it, and changes nothing.
//! It switches when it is told to, or when it hears that another node has: so all do, or none.

use std::time::{Duration, Instant};

use super::{
    Node,
    courier::connect,
    envelope::{Content, Envelope, presence_topic},
    requests::Task,
    run::Run,
    server::Caller,
    store::StoreError,
};
use crate::{
    bundle::{Bundle, JointId},
    control::wire::Response,
    mqtt::{Connection, MqttError, News},
};

const TRY_AGAIN_AFTER: Duration = Duration::from_secs(10);

pub struct Prepared {
    pub bundle: Bundle,
    deployment: JointId,
    _connection: Connection,
    /// What came of the first attempt to reach the broker.
    health: Option<Result<(), String>>,
    next_attempt: Instant,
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
        let connection = connect(&bundle, joint, vec![presence_topic(joint)], &self.inputs);
        self.prepared = Some(Prepared {
            deployment: joint.deployment,
            _connection: connection.map_err(|error| error.to_string())?,
            health: None,
            next_attempt: Instant::now(),
            bundle,
        });
        Ok(())
    }

    /// `None` while the first attempt is under way.
    pub(super) fn broker_readiness(&self) -> Option<Result<(), String>> {
        self.prepared.as_ref().map_or(Some(Err("it was given up".to_owned())), |it| it.health.clone())
    }

    /// Ends a trial in which the ports have opened, the devices have answered and the broker is there.
    pub(super) fn keep_prepared(&mut self, bundle: &Bundle) -> Result<(), String> {
        Run::after(self.run.as_ref(), bundle.clone()).map_err(|error| error.to_string())?;
        self.people.rehearse(bundle.page(), &self.inputs).map_err(|error| error.to_string())?;
        self.store.prepare(Some(bundle)).map_err(|error| error.to_string())?;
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
            News::Up => _ = prepared.health.get_or_insert(Ok(())),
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
