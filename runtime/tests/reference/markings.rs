//! Explores a compiled net from one step to the next, by the plain firing rule.

use std::collections::{BTreeMap, BTreeSet};

use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{Program, Start};

use crate::compare::Sight;
use crate::view;

struct Walker<'a> {
    program: &'a Program,
    /// The transitions that take the control token from each place.
    leaving: BTreeMap<PlaceId, Vec<TransitionId>>,
}

impl Walker<'_> {
    fn enabled(&self, marking: &Marking, control: PlaceId) -> Vec<TransitionId> {
        let leaving = self.leaving.get(&control).into_iter().flatten().copied();
        leaving.filter(|&id| marking.enables(self.program.net.transition(id))).collect()
    }

    /// The markings in which a step can end without a fault.
    fn ends(&self, marking: &Marking, first: &[TransitionId]) -> Result<Vec<Marking>, String> {
        let (mut ends, mut passed) = (Vec::new(), BTreeSet::new());
        let mut left: Vec<_> = first.iter().map(|&id| (marking.clone(), id)).collect();
        while let Some((mut marking, id)) = left.pop() {
            marking.fire(self.program.net.transition(id)).unwrap();
            let control = self.program.firing(id).to;
            if control == self.program.ready {
                ends.push(marking);
                continue;
            }
            match self.enabled(&marking, control)[..] {
                [] if self.program.fault(&marking).is_none() => return Err("a step cannot go on".to_owned()),
                [only] => left.push((marking, only)),
                ref ways if passed.insert(key(&marking)) => {
                    left.extend(ways.iter().map(|&id| (marking.clone(), id)))
                }
                _ => {}
            }
        }
        Ok(ends)
    }
}

fn key(marking: &Marking) -> Vec<u8> {
    marking.0.iter().map(|&tokens| u8::try_from(tokens).unwrap()).collect()
}

/// What the net shows between steps, and in how many markings.
pub fn sight(program: &Program, most: usize) -> Result<(Sight, usize), String> {
    let mut walker = Walker { program, leaving: BTreeMap::new() };
    for (id, firing) in with_ids(&program.firings) {
        walker.leaving.entry(firing.from).or_default().push(id);
    }
    let initial = program.net.initial_marking();
    let (mut sight, mut views, mut left) = (Sight::default(), BTreeMap::new(), Vec::new());
    let mut meet = |marking: Marking, left: &mut Vec<(Marking, String)>| {
        let view = views.entry(key(&marking)).or_insert_with(|| {
            let view = view::of_marking(program, &marking);
            left.push((marking, view.clone()));
            view
        });
        view.clone()
    };
    for marking in walker.ends(&initial, &program.net.enabled(&initial).collect::<Vec<_>>())? {
        sight.starts.insert(meet(marking, &mut left));
    }
    let mut count = 0;
    while let Some((marking, view)) = left.pop() {
        count += 1;
        if count > most {
            return Err(format!("the net has more than {most} markings between steps"));
        }
        let enabled = walker.enabled(&marking, program.ready);
        let is_input = |id: &TransitionId| matches!(program.firing(*id).start, Start::Input(_));
        let is_settled = marking.tokens(program.quiet) == initial.tokens(program.quiet);
        if enabled.iter().any(|id| is_input(id) != is_settled) || !is_settled && enabled.is_empty() {
            return Err(format!("`quiet` does not tell whether there is work left in {view}"));
        }
        for end in walker.ends(&marking, &enabled)? {
            sight.add_move(&view, &meet(end, &mut left));
        }
        sight.settled.extend(is_settled.then_some(view));
    }
    Ok((sight, count))
}
