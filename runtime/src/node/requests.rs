//! What clients ask of the node. A slow request becomes a task.

use std::time::Instant;

use super::{Node, describe::look_up, freshness::is_stale, journal::LINES_KEPT, server::Caller};
use crate::control::{
    Level, Operation, Stimulus,
    wire::{Kept, Request, Response},
};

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
}
