//! The words that could come next in a text that is being typed.

use std::ops::Range;

use crate::design::{Agent, Belief, Design, Device, Element, PartKind, Policy, Reasoner};
use crate::experiment::{Chance, Given};
use crate::resolve::{self, Type};

/// What a text is meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Label,
    Actions,
    Value,
    Type,
    Claim,
    /// A condition of a scenario.
    Expectation,
    /// A value that may read a planner's facts or the world's variables.
    Situation,
    /// Assignments to those.
    Changes,
    /// What the world can feed.
    Feed,
    /// A value that reads only constants.
    Constant,
    /// A condition on an event's value.
    Filter,
    /// `prefix:name` or `<iri>`, for which nothing is offered.
    Iri,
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
    owner: Element,
    agent: Option<&'a Agent>,
    words: Vec<(String, &'static str)>,
}

/// `cursor` is a position in bytes of one of `owner`'s texts, which need not parse.
pub fn complete(design: &Design, owner: Element, syntax: Syntax, text: &str, cursor: usize) -> Completions {
    // In a label, a bracket more often begins a guard than an instance's number.
    let has_numbers = matches!(syntax, Syntax::Claim | Syntax::Expectation);
    let in_word = |c: char| c.is_alphanumeric() || "_.".contains(c) || has_numbers && "[]".contains(c);
    let Some((head, tail)) = text.split_at_checked(cursor) else { return Completions::default() };
    let before = head.trim_end_matches(in_word);
    let span = before.len()..text.len() - tail.trim_start_matches(in_word).len();
    let mut scope =
        Scope { design, owner, agent: owner.agent().and_then(|id| design.agent(id)), words: Vec::new() };
    match (syntax, before.split_once('/')) {
        _ if before.matches('"').count() % 2 == 1 => {}
        (Syntax::Label, Some((_, actions))) => scope.actions(actions),
        (Syntax::Label, None) => scope.trigger(before),
        (Syntax::Actions, _) => scope.actions(before),
        (Syntax::Value, _) => scope.value(before),
        (Syntax::Type, _) => {
            scope.offer("type", ["bool", "0..3", "number", "text", "tag", "iri", "list of ", "table of "]);
            scope.offer("type", design.policies.first().map(|_| Policy::TYPE));
            scope.agents();
        }
        (Syntax::Changes, _) if !before.rsplit(';').next().unwrap_or_default().contains('=') => {
            scope.locals(" = ")
        }
        (Syntax::Situation | Syntax::Changes, _) => scope.situation(before),
        (Syntax::Feed, _) => scope.feed(),
        (Syntax::Constant | Syntax::Filter, _) => {
            scope.offer("the event's", (syntax == Syntax::Filter).then_some("value"));
            scope.offer("constant", design.constants.iter().map(|it| &it.name));
        }
        (Syntax::Iri, _) => {}
        (Syntax::Claim, _) => scope.claim(before),
        (Syntax::Expectation, _) => {
            scope.compared(before);
            scope.seen_from_outside();
            scope.fields(|agent, belief| Some(outside_name(agent, &belief.name)));
            scope.offer("word", ["and ", "or ", "not "]);
        }
    }
    let (typed, whole) = (head[span.start..].to_lowercase(), &text[span.clone()]);
    let mut words = scope.words;
    if let Some((number, _)) = typed.split_once('[').and_then(|(_, rest)| rest.split_once(']')) {
        words.iter_mut().for_each(|(word, _)| *word = word.replace("[1]", &format!("[{number}]")));
    }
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
                self.offer("command", agent.clone().flat_map(|it| &it.devices).flat_map(Device::commands));
                for Belief { name, reasoner, .. } in agent.flat_map(|it| &it.beliefs) {
                    let calls = reasoner.iter().flat_map(crate::resolve::calls);
                    self.offer("call", calls.map(|(word, _)| format!("{name}.{word}")));
                    self.offer("belief", reasoner.is_none().then(|| format!("{name} = ")));
                }
                self.offer(
                    "action",
                    ["broadcast ", "ask ", "tell ", "assign ", "post ", "drop ", "release "],
                );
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
            ["ask" | "tell" | "assign"] => self.offer("person", &self.design.people),
            _ => {
                self.arguments(action);
                self.value(action)
            }
        }
    }

    /// The names that a call on a reasoner takes, where one can stand.
    fn arguments(&mut self, action: &str) {
        let Some((agent, (callee, _))) = self.agent.zip(action.trim_start().split_once('.')) else { return };
        let reasoner = agent.beliefs.iter().find(|it| it.name == callee).and_then(|it| it.reasoner.as_ref());
        match (reasoner, action.trim_end().chars().next_back()) {
            _ if action.matches('(').count() != action.matches(')').count() + 1 => {}
            (Some(Reasoner::Network(it)), Some('(' | ',')) => {
                self.offer("variable", it.variables.iter().map(|it| format!("{}: ", it.name)))
            }
            (Some(Reasoner::Recogniser(_)), Some(',')) => self.offer("argument", ["value: ", "ago: "]),
            (Some(Reasoner::Tender(it)), Some(',')) => {
                self.offer("criterion", it.criteria.iter().map(|it| format!("{}: ", it.name)))
            }
            _ => {}
        }
    }

    /// The fields of the reasoners that `path` gives a way to.
    fn fields(&mut self, path: impl Fn(&Agent, &Belief) -> Option<String>) {
        let design = self.design;
        let has_any =
            |agent: &Agent| agent.beliefs.iter().any(|it| it.reasoner.is_some() && path(agent, it).is_some());
        if !design.agents.iter().any(has_any) {
            return;
        }
        let (resolved, _) = resolve::conditions(design, &[]);
        for (agent, typed) in design.agents.iter().zip(&resolved.agents) {
            for (belief, ty) in
                agent.beliefs.iter().zip(&typed.beliefs).filter(|(it, _)| it.reasoner.is_some())
            {
                let Some(path) = path(agent, belief) else { continue };
                match &belief.reasoner {
                    Some(Reasoner::Graph(graph)) => {
                        let bracket = |takes: &str| if takes.trim().is_empty() { "" } else { "(" };
                        let queries = graph.queries.iter();
                        self.offer(
                            "query",
                            queries.map(|it| format!("{path}.{}{}", it.name, bracket(&it.takes))),
                        )
                    }
                    Some(Reasoner::Recogniser(it)) => {
                        self.offer("situation", it.situations.iter().map(|it| format!("{path}.{}", it.name)))
                    }
                    _ => {}
                }
                self.fields_of(&path, ty);
            }
        }
    }

    fn fields_of(&mut self, path: &str, ty: &Type) {
        let Type::Record(fields) = ty else { return };
        self.offer("field", fields.iter().map(|(name, _)| format!("{path}.{name}")));
        fields.iter().for_each(|(name, ty)| self.fields_of(&format!("{path}.{name}"), ty));
    }

    fn locals(&mut self, ending: &str) {
        let (kind, noun) = match self.owner {
            Element::Evaluation => (PartKind::WorldVariable, "world"),
            _ => (PartKind::Fact, "fact"),
        };
        self.offer(
            noun,
            self.design.part_names(self.owner, kind).iter().map(|name| format!("{name}{ending}")),
        );
    }

    fn situation(&mut self, before: &str) {
        self.locals("");
        if self.owner != Element::Evaluation {
            return self.value(before);
        }
        self.offer("given", Given::ALL.map(|(word, _)| word));
        self.offer("given", Chance::ALL.map(|(word, _)| word));
        self.compared(before);
        self.seen_from_outside();
        self.fields(|agent, belief| Some(outside_name(agent, &belief.name)));
        self.offer("constant", self.design.constants.iter().map(|it| &it.name));
        self.offer("word", ["and ", "or ", "not ", "if(", "true", "false"]);
    }

    fn feed(&mut self) {
        let devices = self.design.agents.iter().flat_map(|it| &it.devices);
        self.offer("device", devices.clone().filter(|it| !it.kind.is_actuator()).map(|it| &it.name));
        self.offer("input", self.design.inputs.iter().map(|it| format!("operator.{it}")));
        self.offer("device", devices.map(|it| format!("{}.offline", it.name)));
    }

    fn value(&mut self, before: &str) {
        let design = self.design;
        self.compared(before);
        if let Some(agent) = self.agent {
            self.offer("belief", agent.beliefs.iter().map(|it| &it.name));
            self.fields(|whose, belief| (whose.name == agent.name).then(|| belief.name.clone()));
            self.offer("behaviour", agent.behaviours.iter().map(|it| &it.name));
            self.offer("device", agent.devices.iter().flat_map(Device::ways_to_read));
            self.offer("state", agent.states.iter().map(|it| &it.name));
            self.offer("goal", agent.goals.iter().map(|it| &it.name));
        }
        for other in &design.agents {
            let shared = other.beliefs.iter().filter(|it| it.shared);
            self.offer("shared belief", shared.map(|it| format!("{}.{}", other.name, it.name)));
            self.offer("behaviour", other.behaviours.iter().map(|it| outside_name(other, &it.name)));
        }
        self.fields(|agent, belief| belief.shared.then(|| outside_name(agent, &belief.name)));
        self.offer("list", &design.lists);
        self.offer("table", design.tables.iter().map(|it| &it.name));
        self.offer("schedule", &design.schedules);
        self.offer("constant", design.constants.iter().map(|it| &it.name));
        self.offer("word", ["and ", "or ", "not ", "in ", "if(", "true", "false", "sender", "self", "index"]);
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
                for reasoner in agent.beliefs.iter().filter_map(|it| it.reasoner.as_ref()) {
                    match reasoner {
                        Reasoner::Network(network) => {
                            let choices = network.variables.iter().filter(|it| it.values.contains('|'));
                            self.offer("value", choices.flat_map(|it| it.values.split('|')).map(str::trim))
                        }
                        Reasoner::Planner(planner) => {
                            self.offer("move", planner.moves.iter().map(|it| &it.name))
                        }
                        _ => {}
                    }
                }
            }
            self.offer("policy", self.design.policies.iter().map(|it| &it.name));
        }
    }

    fn claim(&mut self, before: &str) {
        if before.trim().is_empty() {
            self.offer("form", ["always ", "never ", "possible ", "always possible ", "every "]);
        }
        self.compared(before);
        self.seen_from_outside();
        self.offer("word", ["and ", "or ", "not ", "leads to ", "at every step"]);
    }

    fn seen_from_outside(&mut self) {
        for agent in &self.design.agents {
            let part = |name: &String| outside_name(agent, name);
            self.offer("state", agent.states.iter().map(|it| part(&it.name)));
            self.offer("belief", agent.beliefs.iter().map(|it| part(&it.name)));
            self.offer("behaviour", agent.behaviours.iter().map(|it| part(&it.name)));
            self.offer("goal", agent.goals.iter().map(|it| part(&it.name)));
            let numbered = |it: &Device| Device { name: first_instance(agent, &it.name), ..it.clone() };
            self.offer("device", agent.devices.iter().flat_map(|it| numbered(it).ways_to_read()));
        }
        self.offer("schedule", &self.design.schedules);
    }
}

fn outside_name(agent: &Agent, part: &str) -> String {
    format!("{}.{part}", first_instance(agent, &agent.name))
}

/// Of the agent, or of one of its devices.
fn first_instance(agent: &Agent, name: &str) -> String {
    if agent.instances == 1 { name.to_owned() } else { format!("{name}[1]") }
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
            let found = complete(&design, Element::Agent(3.into()), syntax, text, text.len());
            assert_eq!(found.words.iter().map(|(word, _)| word).collect::<Vec<_>>(), expected, "{text}");
        }
        assert_eq!(complete(&design, Element::Design, Syntax::Label, "a shown b", 4).span, 2..7);
    }

    #[test]
    fn instances_and_their_devices_are_offered_with_the_number_that_was_typed() {
        let text = r#"Design(version: 1, agents: [(name: "Door", instances: 2, states: [(name: "Shut")],
            devices: [(name: "lock", kind: Lock)])])"#;
        let (design, _) = Design::parse(text).unwrap();
        for (text, expected) in [
            ("never rep", "lock[1].reported"),
            ("never lock[2].r", "lock[2].reported"),
            ("Door[2].", "Door[2].Shut"),
        ] {
            let found = complete(&design, Element::Design, Syntax::Claim, text, text.len());
            assert_eq!(found.words.iter().map(|(word, _)| word).collect::<Vec<_>>(), [expected]);
        }
    }

    #[test]
    fn reasoners_and_the_world_offer_their_parts() {
        let (design, _) = Design::parse(include_str!("../../samples/smart-house.ron")).unwrap();
        let belief =
            |name| design.elements().into_iter().find(|&it| design.name_of(it) == Some(name)).unwrap();
        let (room, plan) = (belief("room"), belief("plan"));
        let cases: [(_, _, _, &[&str]); 10] = [
            (room, Syntax::Value, "room.ac", &["room.activity"]),
            (room, Syntax::Value, "room.chance.m", &["room.chance.moving"]),
            (
                room,
                Syntax::Actions,
                "room.observe(moving: true, hea",
                &["heat: ", "room.heat", "room.chance.heat"],
            ),
            (plan, Syntax::Situation, "not over", &["overhead"]),
            (plan, Syntax::Value, "not over", &[]),
            (plan, Syntax::Changes, "desk = true; ra", &["raised = "]),
            (plan, Syntax::Value, "if", &["if("]),
            (Element::Evaluation, Syntax::Situation, "1 + sunl", &["sunlight"]),
            (Element::Evaluation, Syntax::Situation, "Action.plan.n", &["Action.plan.next"]),
            (Element::Evaluation, Syntax::Feed, "ther", &["thermal", "thermal.offline"]),
        ];
        for (owner, syntax, text, expected) in cases {
            let found = complete(&design, owner, syntax, text, text.len());
            assert_eq!(found.words.iter().map(|(word, _)| word).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
