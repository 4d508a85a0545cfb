//! What a scenario expects a person to have.

use std::collections::BTreeMap;

use netwright_model::addressee::Addressee;
use netwright_model::scenario::Step;

use super::StepError;
use crate::engine::Engine;
use crate::names;

/// For each person, the number of the last alert that a scenario has expected.
#[derive(Default)]
pub struct Expected(BTreeMap<Addressee, u64>);

impl Expected {
    /// A complaint, unless the person has just what the step lists.
    pub fn judge(&mut self, engine: &Engine, step: &Step) -> Result<Option<String>, StepError> {
        let Some((name, wanted)) = step.expected_of_person() else { return Ok(None) };
        let (person, board) = (names::addressee(engine.program(), name)?, engine.board());
        // `nurse[]` stands for what reaches nobody.
        let is_theirs = |to: &Addressee| *to == person || !person.is_missing() && to.reaches(&person);
        let (noun, found): (_, Vec<String>) = match step {
            Step::Asked(..) => {
                let mut open: Vec<_> = engine.questions().collect();
                open.retain(|asked| asked.addressee(engine.program()).is_some_and(|to| is_theirs(&to)));
                open.sort_by_key(|asked| asked.number);
                ("open questions", open.into_iter().map(|asked| asked.text.clone()).collect())
            }
            Step::Told(..) => {
                let newest = board.alerts.back().map_or(0, |told| told.number);
                let seen = self.0.insert(person.clone(), newest).unwrap_or(0);
                let new = board.alerts.iter().filter(|told| told.number > seen && is_theirs(&told.to));
                ("new alerts", new.map(|told| told.text.clone()).collect())
            }
            _ => {
                let lists = board.tasks.iter().filter(|(to, _)| is_theirs(to));
                ("tasks", lists.flat_map(|(_, list)| list.tasks()).map(|task| task.to_string()).collect())
            }
        };
        let is_met =
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(text, part)| text.contains(part));
        Ok((!is_met).then(|| format!("the {noun} of {person} are {found:?}")))
    }
}
