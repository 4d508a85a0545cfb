//! Changing one of the site's tables on a node. Unlike a deployment this needs no device and no verifying.

use super::{
    Node,
    requests::Task,
    run::State,
    store::{Store, StoreError, Update},
};
use crate::{
    bundle::{Bundle, bullets},
    control::{Amended, Amendment, Level},
    record::Entry,
};

impl Amendment {
    /// The bundle with the new records. Only a site that had the old ones is the one that is meant.
    fn applied_to(&self, bundle: &Bundle) -> Result<Bundle, Amended> {
        if bundle.program.name != self.design {
            return Err(Amended::OtherDesign);
        }
        let held = bundle.site.records(&self.after.name).filter(|it| **it != self.after);
        let is_empty =
            |it: &netwright_model::site::Records| it.rows.is_empty() && self.before.rows.is_empty();
        if held.is_some_and(|it| *it != self.before && !is_empty(it)) {
            return Err(Amended::Refused(format!(
                "its table `{}` is not the one that the file had",
                self.after.name
            )));
        }
        let mut amended = bundle.clone();
        amended.sites_mut().for_each(|site| site.set_records(self.after.clone()));
        let unfit = |problems: Vec<_>| {
            Amended::Refused(format!("they do not fit the design that it runs:{}", bullets(&problems)))
        };
        amended.site.tables_for(&bundle.program).map_err(unfit)?;
        Ok(amended)
    }
}

impl Node {
    pub(super) fn amend(&mut self, amendment: &Amendment) -> Result<Amended, StoreError> {
        // Or the deployment that is under way would undo it.
        if let Some(Task::Opening { bundle, .. }) = &mut self.task
            && let Ok(amended) = amendment.applied_to(bundle)
        {
            **bundle = amended;
        }
        self.flush();
        let amended = amend_in(&mut self.store, amendment)?;
        if let Some(run) = self.run.as_mut().filter(|_| amended == Amended::Taken) {
            run.bundle.sites_mut().for_each(|site| site.set_records(amendment.after.clone()));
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
    let Some((bundle, _)) = store.run()?.filter(|(_, progress)| !progress.stopped) else {
        return Ok(Amended::OtherDesign);
    };
    match amendment.applied_to(&bundle) {
        Ok(bundle) => store.write(Update { bundle: Some(&bundle), ..Update::default() })?,
        Err(amended) => return Ok(amended),
    }
    Ok(Amended::Taken)
}
