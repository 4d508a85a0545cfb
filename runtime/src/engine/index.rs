//! Finds the few transitions that could fire next, so that a step's cost does not grow with the net.

use std::collections::HashMap;

use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::program::{Input, Program, Start};

pub struct Index {
    pub by_input: HashMap<Input, Vec<TransitionId>>,
    /// By the place that shows their work.
    pub by_cue: Vec<Vec<TransitionId>>,
    /// By the place in a chain that they continue from.
    pub by_point: Vec<Vec<TransitionId>>,
    /// Where the control token is in the initial marking.
    pub start: PlaceId,
}

impl Index {
    /// `None` if the program is damaged.
    pub fn new(program: &Program) -> Option<Self> {
        program.is_consistent().then_some(())?;
        let places = &program.net.places;
        let mut index = Self {
            by_input: HashMap::new(),
            by_cue: vec![Vec::new(); places.len()],
            by_point: vec![Vec::new(); places.len()],
            start: program
                .firings
                .iter()
                .map(|firing| firing.from)
                .find(|from| places[from.index()].initial > 0)?,
        };
        for (id, firing) in with_ids(&program.firings) {
            let candidates = match firing.start {
                Start::Input(input) => index.by_input.entry(input).or_default(),
                Start::Work(cue) => &mut index.by_cue[cue.index()],
                Start::Continue | Start::Chosen(..) => &mut index.by_point[firing.from.index()],
            };
            candidates.push(id);
        }
        Some(index)
    }
}
