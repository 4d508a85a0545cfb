//! A design's violated check, in the designer's words.

use netwright_model::design::{Design, Element};
use netwright_model::id::TransitionId;
use netwright_model::net::Marking;
use netwright_model::program::{Check, CheckKind, NoteKind, Program, Start};
use netwright_model::words::joined;
use netwright_verifier::{Counterexample, Evidence};

use super::Story;
use super::cause::last_loss;
use super::paraphrase::{is_at_every_step, outcome_of};

/// Past this many, a sentence counts the rest.
const MOST_LISTED: usize = 6;

pub struct Violation<'a> {
    pub design: &'a Design,
    pub program: &'a Program,
    pub check: &'a Check,
}

pub struct Explained {
    pub sentence: String,
    pub elements: Vec<Element>,
    pub story: Option<Story>,
}

pub fn listed(items: Vec<String>) -> String {
    joined(items, MOST_LISTED, "and")
}

/// Transitions between the same states differ only in their labels.
pub(super) fn told_apart(design: &Design, element: Element) -> String {
    let described = design.describe(element);
    let Element::Arrow(agent, id) = element else { return described };
    let arrows = &design.agents[agent.index()].transitions;
    let own = &arrows[id.index()];
    match arrows.iter().filter(|it| (&it.from, &it.to) == (&own.from, &own.to)).count() {
        1 => described,
        _ => format!("{described} on `{}`", own.label.split(" /").next().unwrap_or_default().trim()),
    }
}

impl Violation<'_> {
    pub fn explain(&self, evidence: &Evidence) -> Explained {
        match evidence {
            Evidence::Unreached(positions) => self.unreached(positions),
            Evidence::Trace(found) => {
                let story = Story::of_program(self.program, found);
                let (sentence, element) = self.trace(found, &story);
                Explained { sentence, elements: element.into_iter().collect(), story: Some(story) }
            }
        }
    }

    fn unreached(&self, positions: &[usize]) -> Explained {
        let subjects = positions.iter().filter_map(|&at| self.check.subjects.get(at));
        let mut elements: Vec<_> = subjects.clone().map(|(element, _)| *element).collect();
        elements.dedup();
        let bindings: Vec<_> =
            subjects.map(|(_, bindings)| bindings.clone()).filter(|it| !it.is_empty()).collect();
        let arrives = if is_at_every_step(self.check) { "gets" } else { "settles" };
        let sentence = match self.check.kind {
            CheckKind::NoDeadParts => format!(
                "No run reaches {}.",
                listed(elements.iter().map(|&it| told_apart(self.design, it)).collect())
            ),
            _ if bindings.is_empty() => format!("No run {arrives} there."),
            _ => format!("No run {arrives} there for {}.", listed(bindings)),
        };
        Explained { sentence, elements, story: None }
    }

    fn trace(&self, found: &Counterexample, story: &Story) -> (String, Option<Element>) {
        let subject = self.check.subjects.get(found.way.unwrap_or(0));
        let (element, whose) = subject.map_or((None, ""), |(element, words)| (Some(*element), words));
        let for_whom = if whose.is_empty() { String::new() } else { format!(" for {whose}") };
        let end = &story.end;
        let (arrive, arriving) =
            if is_at_every_step(self.check) { ("get", "getting to") } else { ("settle", "settling with") };
        let outcome = format!("{arriving} `{}`", outcome_of(self.check));
        let repeated = story.repeats_from.and_then(|from| story.steps.get(from..)).unwrap_or_default();
        let sentence = match self.check.kind {
            CheckKind::Safe | CheckKind::InRange => {
                return self
                    .program
                    .fault(end)
                    .map(|fault| (format!("{}.", fault.reason), Some(fault.element)))
                    .unwrap_or_default();
            }
            CheckKind::MessagesHandled | CheckKind::NoDeadParts => {
                let mut notes = found.trace.iter().rev().flat_map(|&id| self.program.notes_of(id));
                let discard = notes.find(|note| note.kind == NoteKind::Discard);
                return discard
                    .map(|note| (format!("{}.", note.text), Some(note.element)))
                    .unwrap_or_default();
            }
            CheckKind::NoBusyLoop => {
                let mut busy: Vec<_> = repeated.iter().filter_map(|step| step.instance).collect();
                busy.sort();
                busy.dedup();
                let names = listed(
                    busy.into_iter()
                        .map(|instance| self.program.agents[instance.index()].name.clone())
                        .collect(),
                );
                return (
                    format!("{names} can go on for ever, so that the node takes no more input."),
                    repeated.iter().find_map(|step| step.element),
                );
            }
            CheckKind::NeverStuck => {
                let cause = last_loss(self.program, &found.trace);
                let cause = cause.map(|it| format!(": {}", it.text)).unwrap_or_default();
                format!(
                    "{whose} can be left in {} with no way out{cause}.",
                    element.and_then(|state| self.design.name_of(state)).unwrap_or_default()
                )
            }
            CheckKind::Always => format!("The condition is false {}.", self.ending(story)),
            CheckKind::Never | CheckKind::Possible => {
                format!("The condition is true {}.", self.ending(story))
            }
            CheckKind::AlwaysPossible => {
                format!("After this run there is no way to {arrive} there any more{for_whom}.")
            }
            CheckKind::LeadsTo if !repeated.is_empty() => {
                format!("The end of this run can repeat for ever without {outcome}{for_whom}.")
            }
            CheckKind::LeadsTo if self.program.fault(end).is_some() => {
                format!("This run ends in a fault without {outcome}{for_whom}.")
            }
            CheckKind::LeadsTo => format!(
                "After this run nothing more has to happen. It can stay for ever with {}, without {outcome}{for_whom}.",
                self.states(end, story)
            ),
        };
        (sentence, element)
    }

    /// States do not show a device's, so the last input is named too.
    fn ending(&self, story: &Story) -> String {
        let is_input = |&id: &TransitionId| matches!(self.program.firing(id).start, Start::Input(_));
        let input = story.steps.iter().rfind(|step| step.transitions.iter().any(is_input));
        let input = input.map(|step| format!(". Its last input: {}", step.title)).unwrap_or_default();
        format!("at the end of this run, with {}{input}", self.states(&story.end, story))
    }

    /// Where the instances that took part are.
    fn states(&self, end: &Marking, story: &Story) -> String {
        let took_part = |at: usize| {
            story.steps.len() == 1 || story.steps.iter().any(|step| step.instance == Some(at.into()))
        };
        let agents = self.program.agents.iter().enumerate().filter(|(at, _)| took_part(*at));
        let places = agents.map(|(_, agent)| {
            (&agent.name, agent.active_states(end).map(|(_, name)| name).collect::<Vec<_>>().join(", "))
        });
        listed(
            places
                .map(
                    |(name, states)| {
                        if states.is_empty() { format!("{name} idle") } else { format!("{name} in {states}") }
                    },
                )
                .collect(),
        )
    }
}
