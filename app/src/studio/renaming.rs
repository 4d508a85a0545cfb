//! Carries new names into the files beside a design: its site and its scenarios.

mod backlog;
mod site;

pub use backlog::Backlog;
use netwright_model::design::{Design, Element, PartKind};
use netwright_model::label::{Mention, Role};
use netwright_model::scenario::Step;
use serde::{Deserialize, Serialize};

pub const SITE_IS_BEHIND: &str =
    "The site still has names that you have changed in the design. Saving gives it the new ones.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Renaming {
    pub element: Element,
    /// The name that the element's agent had at the time.
    pub owner: String,
    pub old: String,
    pub new: String,
    /// If what was renamed is a part of the element: its kind, and the element's name.
    #[serde(default)]
    pub part: Option<(PartKind, String)>,
}

/// The renamings that take back those that have been undone, and then the new ones.
pub fn between(before: &[Renaming], now: &[Renaming]) -> Vec<Renaming> {
    let common = before.iter().zip(now).take_while(|(a, b)| a == b).count();
    let undone = before[common..].iter().rev().map(|it| Renaming {
        old: it.new.clone(),
        new: it.old.clone(),
        ..it.clone()
    });
    undone.chain(now[common..].iter().cloned()).collect()
}

/// An instance's device is `lock[2]`.
fn is(name: &str, wanted: &str) -> bool {
    name.split('[').next() == Some(wanted)
}

impl Renaming {
    fn in_name(&self, name: &mut String) {
        if is(name, &self.old) {
            name.replace_range(..self.old.len(), &self.new);
        }
    }

    fn in_step(&self, step: &mut Step, design: &Design) {
        match (step, self.element) {
            (Step::Put(name, cells), _) if self.part.is_some() => {
                let is_its_table = matches!(&self.part, Some((PartKind::Column, table)) if table == name);
                if is_its_table && let Some(cell) = cells.remove(&self.old) {
                    cells.insert(self.new.clone(), cell);
                }
            }
            (Step::Show(name, _) | Step::Report(name, _) | Step::End(name, _), Element::Device(..))
            | (Step::Silence(name) | Step::Mend(name) | Step::Remove(name, _), Element::Device(..))
            | (Step::Measure(name, ..) | Step::Blank(name, _) | Step::Press(name, _), Element::Device(..))
            | (Step::ShowOneOf(name, ..), Element::Device(..))
            | (Step::ShowOneOf(_, name, _), Element::List(_))
            | (Step::Put(name, _), Element::Table(_))
            | (Step::Send(name), Element::Input(_)) => self.in_name(name),
            (
                Step::Answer(whom, _) | Step::Asked(whom, _) | Step::Told(whom, _) | Step::Tasks(whom, _),
                element,
            ) => {
                let is_kind =
                    |before: &str, after: &str| before.is_empty() && !after.contains('.') || after.is_empty();
                match element {
                    Element::Person(_) => self.in_words(whom, is_kind),
                    Element::Agent(_) => self.in_words(whom, |before, after| !is_kind(before, after)),
                    _ => {}
                }
            }
            (Step::Take(cause), _) => self.in_cause(cause, design),
            // A reasoner logs its reasons after its own name, and they name its parts.
            (Step::Logged(line), Element::Belief(..)) if self.part.is_some() => self.in_logged(line, design),
            (Step::Logged(line), Element::Belief(..))
                if design.agents.iter().flat_map(|it| &it.beliefs).any(|it| it.reasoner.is_some()) =>
            {
                self.in_words(line, |before, after| before.is_empty() && after.starts_with(": "))
            }
            (Step::Logged(line), Element::Agent(_)) => self.in_logged(line, design),
            (Step::Expect(condition) | Step::Within(_, condition) | Step::For(_, condition), _) => {
                self.in_condition(condition, false, design)
            }
            _ => {}
        }
    }

    /// Renames each whole word that `refers` picks by the text before and after it.
    fn in_words(&self, text: &mut String, refers: impl Fn(&str, &str) -> bool) {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let whole = text.clone();
        for (at, old) in whole.rmatch_indices(&self.old) {
            let (before, after) = (&whole[..at], &whole[at + old.len()..]);
            if !before.ends_with(in_word) && !after.starts_with(in_word) && refers(before, after) {
                text.replace_range(at..at + old.len(), &self.new);
            }
        }
    }

    /// A cause is an instance and what it does: "Door[2] takes admit from Decision", "Door finds that `tries > 2`".
    fn in_cause(&self, cause: &mut String, design: &Design) {
        let is_own = cause.split(' ').next().is_some_and(|actor| is(actor, &self.owner));
        if let Some((head, guard)) = cause.strip_suffix('`').and_then(|it| it.split_once('`')) {
            let (mut head, mut guard) = (head.to_owned(), guard.to_owned());
            self.in_cause(&mut head, design);
            self.in_condition(&mut guard, is_own, design);
            return *cause = format!("{head}`{guard}`");
        }
        self.in_words(cause, |before, after| {
            let lead = before.split_whitespace().next_back().unwrap_or_default();
            match self.element {
                _ if self.part.is_some() => false,
                Element::Agent(_) => before.is_empty() || ["from", "of"].contains(&lead),
                Element::Message(_) => lead == "takes" && !after.is_empty(),
                Element::Input(_) => lead == "takes" && after.is_empty(),
                Element::Resource(_) => lead == "acquires",
                Element::Belief(..) => lead.strip_suffix('.').is_some_and(|whose| is(whose, &self.owner)),
                Element::Plan(..) => is_own && before.ends_with("the plan "),
                Element::Goal(..) => is_own && ["up", "done", "sets", "to", "for", "that"].contains(&lead),
                _ => false,
            }
        });
    }

    /// An agent's name gets into the log as a value. Words that a label has between quotes stay as they are.
    fn in_logged(&self, line: &mut String, design: &Design) {
        let actions = design.agents.iter().flat_map(|agent| {
            let labels = agent.transitions.iter().map(|arrow| &arrow.label);
            labels.chain(agent.states.iter().flat_map(|state| [&state.entry, &state.exit]))
        });
        let quoted: Vec<_> = actions.flat_map(|text| text.split('"').skip(1).step_by(2)).collect();
        let whole = line.clone();
        self.in_words(line, |before, after| {
            let covers = |words: &&str| {
                let mut found = whole.match_indices(words).map(|(at, _)| at..at + words.len());
                words.contains(&whole) || found.any(|span| span.contains(&before.len()))
            };
            after.starts_with('[') || !quoted.iter().any(covers)
        });
    }

    /// `is_own` if the condition is one of the element's agent, whose parts it names bare.
    fn in_condition(&self, text: &mut String, is_own: bool, design: &Design) {
        let Self { owner, old, new, .. } = self;
        if let Some((kind, belief)) = &self.part {
            return kind.follow(design, [owner, belief], [old, new], text, is_own);
        }
        let refers = |mention: &Mention| match (&mention.role, self.element) {
            (_, Element::Arrow(..) | Element::Design | Element::Message(_) | Element::Property(_)) => false,
            (_, Element::Resource(_) | Element::Input(_)) | (Role::PartOf(_), Element::Agent(_)) => false,
            (Role::PartOf(whole), _) => *whole == *owner || is_own && whole == "self",
            (Role::Value, element) => {
                is_own
                    || element.agent().is_none()
                    || matches!(element, Element::Agent(_) | Element::Device(..))
            }
            _ => false,
        };
        Mention::replace(text, Mention::in_value(text), old, new, refers);
    }
}
