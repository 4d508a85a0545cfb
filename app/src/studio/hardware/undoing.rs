//! Taking back the changes that this window has made to a site's set-up.
//!
//! A step is taken back only while the site is just as that step left it, and no step has to do with
//! tags, so undoing never loses what somebody else has written, nor lifts a revocation.

use std::error::Error;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use netwright_model::site::Site;
use netwright_model::text_file::FileError;

use crate::site_file;

/// Shared with the edits, which run in their order off the window's thread.
#[derive(Clone, Default)]
pub struct Undoing(Arc<Mutex<Steps>>);

#[derive(Clone, Copy)]
pub enum Way {
    Back,
    Forward,
}

#[derive(Default)]
struct Steps {
    back: Vec<Step>,
    forward: Vec<Step>,
}

struct Step {
    from: Site,
    to: Site,
}

impl Steps {
    /// Those that lead this way, and those that lead the other.
    fn facing(&mut self, way: Way) -> [&mut Vec<Step>; 2] {
        match way {
            Way::Back => [&mut self.back, &mut self.forward],
            Way::Forward => [&mut self.forward, &mut self.back],
        }
    }
}

impl Undoing {
    fn steps(&self) -> MutexGuard<'_, Steps> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn can_go(&self, way: Way) -> bool {
        !self.steps().facing(way)[0].is_empty()
    }

    /// Makes a change, as one step.
    pub fn note(&self, path: &Path, change: impl FnOnce() -> Result<(), FileError>) -> Result<(), FileError> {
        let before = Site::open(path)?;
        change()?;
        // Another program may have revoked a tag between the two readings.
        let after = Site::open(path).ok().filter(|after| *after != before && after.tags() == before.tags());
        if let Some(after) = after {
            let mut steps = self.steps();
            steps.back.push(Step { from: after, to: before });
            steps.forward.clear();
        }
        Ok(())
    }

    pub fn go(&self, path: &Path, way: Way) -> Result<(), Box<dyn Error>> {
        let Some(step) = self.steps().facing(way)[0].pop() else { return Ok(()) };
        let outcome = site_file::edit(path, |site| match *site == step.from {
            true => Ok((step.to.clone(), ())),
            false => Err("the site has changed in other ways since that step".into()),
        });
        let mut steps = self.steps();
        let [ahead, behind] = steps.facing(way);
        match outcome {
            Ok(()) => behind.push(Step { from: step.to, to: step.from }),
            Err(_) => ahead.push(step),
        }
        outcome
    }
}
