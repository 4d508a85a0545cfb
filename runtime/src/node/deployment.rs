//! Taking a deployment: opening its ports, and then switching to its run or refusing it.

use std::time::Instant;

use super::{
    Node,
    freshness::Moment,
    hardware::{Plan, Purpose},
    journal::NODE,
    run::Run,
    server::Caller,
    set_aside::SetAside,
    store::Update,
    task::Task,
};
use crate::{
    bundle::Bundle,
    control::{Level, wire::Response},
    engine::Event,
    record::Entry,
};

impl Node {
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

    pub(super) fn refuse_deployment(&mut self, reason: String, caller: Caller) {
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
    pub(super) fn take_over(&mut self, bundle: Bundle, plan: Plan) -> Result<(), String> {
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
}
