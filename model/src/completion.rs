//! The words that could come next in a text that is being typed.

use std::ops::Range;

use crate::design::{Agent, Belief, Design, Device};
use crate::id::AgentId;

/// What a text is meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Label,
    Actions,
    Value,
    Type,
    Claim,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// The bytes that a word would replace.
    pub span: Range<usize>,
    /// Each with what it is, such as "belief".
    pub words: Vec<(String, &'static str)>,
}

struct Scope<'a> {
    design: &'a Design,
    agent: Option<&'a Agent>,
    words: Vec<(String, &'static str)>,
}

/// `cursor` is a position in bytes. The text need not parse.
pub fn complete(
    design: &Design,
    agent: Option<AgentId>,
    syntax: Syntax,
    text: &str,
    cursor: usize,
) -> Completions {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let Some((head, tail)) = text.split_at_checked(cursor) else { return Completions::default() };
    let before = head.trim_end_matches(in_word);
    let span = before.len()..text.len() - tail.trim_start_matches(in_word).len();
    let mut scope = Scope { design, agent: agent.and_then(|id| design.agent(id)), words: Vec::new() };
    match (syntax, before.split_once('/')) {
        _ if before.matches('"').count() % 2 == 1 => {}
        (Syntax::Label, Some((_, actions))) => scope.actions(actions),
        (Syntax::Label, None) => scope.trigger(before),
        (Syntax::Actions, _) => scope.actions(before),
        (Syntax::Value, _) => scope.value(before),
        (Syntax::Type, _) => {
            scope.offer("type", ["bool", "0..3", "number", "text", "tag", "list of ", "table of "]);
            scope.agents();
        }
        (Syntax::Claim, _) => scope.claim(before),
    }
    let (typed, whole) = (head[span.start..].to_lowercase(), &text[span.clone()]);
    let mut words = scope.words;
    let fits = |word: &str| word.starts_with(&typed) || word.split('.').any(|part| part.starts_with(&typed));
    words.retain(|(word, _)| word != whole && fits(&word.to_lowercase()));
    words.sort_by_key(|(word, _)| !word.to_lowercase().starts_with(&typed));
    Completions { span, words }
}

impl Scope<'_> {
    fn offer<S: ToString>(&mut self, kind: &'static str, words: impl IntoIterator<Item = S>) {
        for word in words.into_iter().map(|word| word.to_string()) {
            if self.words.iter().rev().take(50).all(|(other, _)| *other != word) {
                self.words.push((word, kind));
            }
        }
    }

    fn agents(&mut self) {
        self.offer("agent", self.design.agents.iter().map(|it| &it.name));
    }

    fn messages(&mut self) {
        self.offer("message", self.design.messages.iter().map(|it| &it.name));
    }

    fn resources(&mut self) {
        self.offer("resource", self.design.resources.iter().map(|it| &it.name));
    }

    fn trigger(&mut self, before: &str) {
        let (design, agent) = (self.design, self.agent.into_iter());
        match before.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {
                self.messages();
                self.offer("device", agent.clone().flat_map(|it| &it.devices).flat_map(Device::triggers));
                self.offer("trigger", ["after ", "when ", "acquire ", "late "]);
                for goal in agent.flat_map(|it| &it.goals) {
                    self.offer("goal", ["done", "failed"].map(|end| format!("{}.{end}", goal.name)));
                }
                self.offer("input", design.inputs.iter().map(|it| format!("operator.{it}")));
                for person in &design.people {
                    self.offer("answer", ["yes", "no", "timeout"].map(|it| format!("{person}.{it}")));
                }
            }
            ["late"] => self.messages(),
            ["acquire"] => self.resources(),
            ["after"] => self.offer("constant", design.constants.iter().map(|it| &it.name)),
            [.., "from"] => self.agents(),
            ["when", ..] => self.value(before),
            _ if before.matches('[').count() > before.matches(']').count() => self.value(before),
            _ => {}
        }
    }

    fn actions(&mut self, before: &str) {
        let (action, agent) = (before.rsplit(';').next().unwrap_or_default(), self.agent.into_iter());
        match action.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {
                self.offer("action", ["send ", "reply ", "log ", "alert "]);
                for device in agent.clone().flat_map(|it| &it.devices) {
                    let commands = device.kind.commands().iter();
                    self.offer("command", commands.map(|(command, _)| format!("{}.{command}", device.name)));
                    self.offer(
                        "command",
                        device.kind.dial().map(|it| format!("{}.{}(", device.name, it.word)),
                    );
                }
                for Belief { name, reasoner, .. } in agent.flat_map(|it| &it.beliefs) {
                    let calls = reasoner.iter().flat_map(crate::resolve::calls);
                    self.offer("call", calls.map(|(word, _)| format!("{name}.{word}")));
                    self.offer("belief", reasoner.is_none().then(|| format!("{name} = ")));
                }
                self.offer("action", ["broadcast ", "ask ", "post ", "drop ", "release "]);
            }
            ["send" | "reply" | "broadcast"] => self.messages(),
            ["send" | "reply" | "broadcast", .., "to"] => {
                self.agents();
                self.offer("agent", ["sender"]);
            }
            ["send" | "broadcast", ..] if action.matches('(').count() == action.matches(')').count() => {
                self.offer("word", ["to "]);
            }
            ["post" | "drop"] => self.offer("goal", agent.flat_map(|it| &it.goals).map(|it| &it.name)),
            ["release"] => self.resources(),
            ["ask"] => self.offer("person", &self.design.people),
            _ => self.value(action),
        }
    }

    fn value(&mut self, before: &str) {
        let design = self.design;
        self.compared(before);
        if let Some(agent) = self.agent {
            self.offer("belief", agent.beliefs.iter().map(|it| &it.name));
            self.offer("behaviour", agent.behaviours.iter().map(|it| &it.name));
            self.offer("device", agent.devices.iter().flat_map(Device::ways_to_read));
            self.offer("state", agent.states.iter().map(|it| &it.name));
            self.offer("goal", agent.goals.iter().map(|it| &it.name));
        }
        for other in &design.agents {
            let shared = other.beliefs.iter().filter(|it| it.shared);
            self.offer("shared belief", shared.map(|it| format!("{}.{}", other.name, it.name)));
        }
        self.offer("list", &design.lists);
        self.offer("schedule", &design.schedules);
        self.offer("constant", design.constants.iter().map(|it| &it.name));
        self.offer("word", ["and ", "or ", "not ", "in ", "true", "false", "sender", "self", "index"]);
    }

    /// The members of enumerations, where one is likely.
    fn compared(&mut self, before: &str) {
        if before.trim_end().ends_with('=') {
            for agent in self.agent.map_or(&self.design.agents[..], std::slice::from_ref) {
                for kind in agent.devices.iter().map(|it| it.kind) {
                    self.offer("value", kind.reports().iter().copied().chain(kind.commanded_states()));
                }
                let choices = agent.beliefs.iter().filter(|it| it.ty.contains('|'));
                self.offer("value", choices.flat_map(|it| it.ty.split('|')).map(str::trim));
            }
        }
    }

    fn claim(&mut self, before: &str) {
        if before.trim().is_empty() {
            self.offer("form", ["always ", "never ", "possible ", "always possible ", "every "]);
        }
        self.compared(before);
        for agent in &self.design.agents {
            let part = |name: &String| match agent.instances {
                1 => format!("{}.{name}", agent.name),
                _ => format!("{}[1].{name}", agent.name),
            };
            self.offer("state", agent.states.iter().map(|it| part(&it.name)));
            self.offer("belief", agent.beliefs.iter().map(|it| part(&it.name)));
            self.offer("goal", agent.goals.iter().map(|it| part(&it.name)));
            self.offer("device", agent.devices.iter().flat_map(Device::ways_to_read));
        }
        self.offer("schedule", &self.design.schedules);
        self.offer("word", ["and ", "or ", "not ", "leads to ", "at every step"]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_place_in_a_label_gets_its_own_words() {
        let (design, _) = Design::parse(include_str!("../../samples/door.ron")).unwrap();
        let cases: [(_, _, &[&str]); 8] = [
            (Syntax::Label, "lock.", &["lock.done", "lock.failed"]),
            (Syntax::Label, "admit [tri", &["tries"]),
            (Syntax::Label, "when contact == o", &["open", "or ", "lock.offline", "contact.offline"]),
            (Syntax::Label, "admit / log \"é\"; unl", &["lock.unlock"]),
            (Syntax::Label, "admit / log \"unl", &[]),
            (Syntax::Actions, "send yes to De", &["Decision"]),
            (Syntax::Actions, "send is", &["is_staff"]),
            (Syntax::Claim, "never ala", &["Door.Alarm"]),
        ];
        for (syntax, text, expected) in cases {
            let found = complete(&design, Some(AgentId(3)), syntax, text, text.len());
            assert_eq!(found.words.iter().map(|(word, _)| word).collect::<Vec<_>>(), expected, "{text}");
        }
        assert_eq!(complete(&design, None, Syntax::Label, "a shown b", 4).span, 2..7);
    }
}
