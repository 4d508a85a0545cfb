//! Deploying through a client, and ending the run.

use std::time::Duration;

use super::{
    Changes, Client, ClientError, Unconfirmed,
    client::done,
    local::Reach,
    rollout::{Rollout, finish_last_rollout, refuse_change_of_kind},
    wire::{Request, Response},
};
use crate::bundle::Bundle;

impl Client {
    /// What deploying this would do to the node. One that is not running is started for this,
    /// but resumes nothing.
    pub fn preview(&self, bundle: &Bundle) -> Result<Changes, ClientError> {
        if bundle.needs_several_nodes() {
            return Ok(Rollout::plan(self, bundle)?.changes);
        }
        self.refuse_if_split()?;
        let has_calendar = || bundle.site.calendar_for(&bundle.program).is_ok_and(|it| !it.is_empty());
        self.gateway().filter(|_| has_calendar()).map(|gateway| gateway.check_clock()).transpose()?;
        match self.exchange(Reach::Started, Request::Preview(Box::new(bundle.clone())))? {
            Some(Response::Preview(changes)) => Ok(changes),
            None => Ok(Changes::default()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Returns once the program runs, with any actuator that the old one had to leave unconfirmed.
    pub fn deploy(&self, bundle: Bundle) -> Result<Vec<Unconfirmed>, ClientError> {
        if bundle.needs_several_nodes() {
            self.crew()?.iter().for_each(finish_last_rollout);
            return Rollout::plan(self, &bundle)?.carry_out(self);
        }
        self.refuse_if_split()?;
        let (mut unconfirmed, mut leaving) = (self.stop_stragglers(Vec::new())?, self.present_nodes()?);
        leaving.retain(|node| !node.is_same_node(self));
        self.note_leaving(&leaving, false)?;
        unconfirmed.extend(self.hand(Request::Deploy(Box::new(bundle)))?);
        self.home().set_members(&[])?;
        Ok(unconfirmed)
    }

    fn refuse_if_split(&self) -> Result<(), ClientError> {
        let Some(mut crew) = self.on(None).crew()? else { return Ok(()) };
        // A gateway that is gone can never be stopped, only forgotten.
        let known = self.home().gateways()?;
        crew.members.retain(|(member, _)| member.host.as_ref().is_none_or(|host| known.contains(host)));
        refuse_change_of_kind(crew.next_status(0, Duration::ZERO)?, false)
    }

    /// For a request that may leave the node running.
    pub(super) fn hand(&self, request: Request) -> Result<Vec<Unconfirmed>, ClientError> {
        self.deploying(|| done(self.exchange(Reach::Started, request)?.ok_or(ClientError::Misunderstood)?))
    }

    pub(super) fn tell_if_running(&self, request: Request) -> Result<(), ClientError> {
        self.exchange(Reach::Running, request).map(drop)
    }

    /// Keeps track of where designs run. A gateway is noted first, since a deployment whose answer
    /// is lost may still have started, and revocations must then reach it.
    pub fn deploying<T>(&self, deploy: impl FnOnce() -> Result<T, ClientError>) -> Result<T, ClientError> {
        self.host().map(|host| self.home().note_gateway(host)).transpose()?;
        let outcome = deploy()?;
        self.home().set_last_host(self.host())?;
        Ok(outcome)
    }

    /// Ends the run, and returns once the node has exited; `None` if there was no run. A node that
    /// was killed is started for this, since its actuators may be in any state.
    pub fn stop(&self) -> Result<Option<Vec<Unconfirmed>>, ClientError> {
        if let Some(crew) = self.crew()? {
            let stopped = crew.stop();
            let known = stopped.iter().flatten().flatten().cloned().collect();
            let all = self.stop_stragglers(known);
            return Ok(stopped.map_err(|error| error.beside(&all))?.and(Some(all?)));
        }
        self.exchange(Reach::Started, Request::Stop)?.map(done).transpose()
    }
}
