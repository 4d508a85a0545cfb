//! Replays what the engine fired on the net, by the plain firing rule.

use std::collections::BTreeMap;

use netwright_model::id::PlaceId;
use netwright_model::net::Marking;
use netwright_model::program::Start;
use netwright_runtime::engine::Engine;

pub struct Journal {
    marking: Marking,
    /// A shuffled engine owes no order of work.
    is_shuffled: bool,
    steps: usize,
    /// The step in which each piece of work was last served.
    served: BTreeMap<PlaceId, usize>,
}

impl Journal {
    pub fn new(marking: Marking, is_shuffled: bool) -> Self {
        Self { marking, is_shuffled, steps: 0, served: BTreeMap::new() }
    }

    pub fn replay(&mut self, engine: &mut Engine) -> Result<(), String> {
        let (fired, program) = (engine.take_fired(), engine.program());
        for id in fired {
            let mut rivals = program.net.enabled(&self.marking).map(|id| program.firing(id).start);
            match program.firing(id).start {
                Start::Input(_) if !rivals.all(|it| matches!(it, Start::Input(_))) => {
                    return Err("an input was taken while work was left".to_owned());
                }
                Start::Work(cue) if !self.is_shuffled => {
                    if rivals.any(
                        |it| matches!(it, Start::Work(it) if self.served.get(&it) < self.served.get(&cue)),
                    ) {
                        return Err("work that was served longer ago was passed over".to_owned());
                    }
                    self.steps += 1;
                    self.served.insert(cue, self.steps);
                }
                _ => {}
            }
            drop(rivals);
            self.marking
                .fire(program.net.transition(id))
                .map_err(|why| format!("the journal does not replay: {why}"))?;
        }
        if self.marking != *engine.marking() {
            return Err("the journal does not end in the engine's marking".to_owned());
        }
        Ok(())
    }
}
