//! Changing one of the site's tables on a node. Unlike a deployment this needs no device and no verifying.

use netwright_model::site::Records;
use netwright_model::words::bullets;

use super::{
    Node,
    run::State,
    store::{Store, StoreError, Update},
    task::Task,
};
use crate::{
    bundle::Bundle,
    control::{Amended, Amendment, Level},
    record::Entry,
};

impl Amendment {
    /// Changes nothing unless it is taken. Only a site that had the old records is the one that is meant.
    fn apply(&self, bundle: &mut Bundle) -> Amended {
        if bundle.program.name != self.design {
            return Amended::OtherDesign;
        }
        let held = bundle.site.records(&self.after.name).filter(|it| **it != self.after);
        let is_empty = |it: &Records| it.rows.is_empty() && self.before.rows.is_empty();
        if held.is_some_and(|it| *it != self.before && !is_empty(it)) {
            return Amended::Refused(format!(
                "its table `{}` is not the one that the file had",
                self.after.name
            ));
        }
        let mut site = bundle.site.clone();
        site.set_records(self.after.clone());
        if let Err(problems) = site.tables_for(&bundle.program) {
            return Amended::Refused(format!(
                "they do not fit the design that it runs:{}",
                bullets(&problems)
            ));
        }
        bundle.set_records(&self.after);
        Amended::Taken
    }
}

impl Node {
    pub(super) fn amend(&mut self, amendment: &Amendment) -> Result<Amended, StoreError> {
        // Or a deployment that is under way would undo it.
        if let Some(Task::Opening { bundle, .. }) = &mut self.task {
            amendment.apply(bundle);
        }
        if let Some(prepared) = &mut self.prepared {
            amendment.apply(&mut prepared.bundle);
        }
        self.flush();
        let amended = amend_in(&mut self.store, amendment)?;
        if let Some(run) = self.run.as_mut().filter(|_| amended == Amended::Taken) {
            run.bundle.set_records(&amendment.after);
            if let (State::Live(engine), Ok(tables)) =
                (&mut run.state, run.bundle.site.tables_for(&run.bundle.program))
            {
                engine.set_tables(tables, run.clock.now());
            }
            self.journal.note(
                Level::Info,
                "operator",
                format!("changes the records of {}", amendment.after.name),
            );
            self.commit(Entry::default());
        }
        Ok(amended)
    }
}

pub(super) fn amend_in(store: &mut Store, amendment: &Amendment) -> Result<Amended, StoreError> {
    if let Some(mut prepared) = store.prepared()?
        && amendment.apply(&mut prepared) == Amended::Taken
    {
        store.prepare(Some(&prepared))?;
    }
    let Some((mut bundle, _)) = store.run()?.filter(|(_, progress)| !progress.stopped) else {
        return Ok(Amended::OtherDesign);
    };
    let amended = amendment.apply(&mut bundle);
    if amended == Amended::Taken {
        store.write(Update { bundle: Some(&bundle), ..Update::default() })?;
    }
    Ok(amended)
}
