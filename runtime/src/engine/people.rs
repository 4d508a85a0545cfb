//! What a run has for people: questions, alerts and lists of tasks.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use netwright_model::addressee::Addressee;
use netwright_model::expr::Expr;
use netwright_model::id::InstanceId;
use netwright_model::program::{Addressing, LogLevel, Program, QuestionId, Source};
use netwright_model::value::Value;
use netwright_model::words::counted;
use serde::{Deserialize, Serialize};

use super::run::Run;
use super::tables::Tables;
use super::{Asked, Effect, Engine, Millis};

/// For each addressee, so that a flood for one pushes out nobody else's.
const ALERTS_KEPT_EACH: usize = 20;
const ALERTS_KEPT: usize = 1000;
/// The field of a record that is a task's title.
const TITLE: &str = "name";

/// The alerts and tasks of a run. Its questions are kept by their places in the program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    /// Oldest first.
    pub alerts: VecDeque<Told>,
    /// No list is empty.
    pub tasks: BTreeMap<Addressee, Assigned>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Told {
    /// From the same count as the questions'.
    pub number: u64,
    pub to: Addressee,
    pub at: Millis,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assigned {
    /// From the same count as the questions'.
    pub number: u64,
    list: Value,
}

/// An item of a list of tasks, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub title: String,
    /// A record's other fields, each with its name.
    pub details: Vec<(String, String)>,
}

impl Assigned {
    pub fn tasks(&self) -> Vec<Task> {
        self.list.items().iter().map(Task::of).collect()
    }
}

impl Task {
    fn of(item: &Value) -> Self {
        let Value::Table(rows) = item else { return Self { title: item.to_string(), details: Vec::new() } };
        let known = rows.iter().filter(|(key, value)| *key != Value::Missing && *value != Value::Missing);
        let mut details: Vec<_> = known.map(|(key, value)| (key.to_string(), value.to_string())).collect();
        let title = details.iter().position(|(name, _)| name == TITLE).map(|at| details.remove(at).1);
        Self { title: title.unwrap_or_default(), details }
    }
}

impl std::fmt::Display for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let details = self.details.iter().map(|(name, value)| format!("{name}: {value}"));
        let title = Some(self.title.clone()).filter(|title| !title.is_empty());
        f.write_str(&title.into_iter().chain(details).collect::<Vec<_>>().join(", "))
    }
}

impl Asked {
    pub fn addressee(&self, program: &Program) -> Option<Addressee> {
        let kind = program.questions.get(self.question.index())?.person.clone();
        Some(Addressee { kind, selector: self.selector.clone() })
    }
}

impl Run {
    pub fn ask(
        &mut self,
        tables: &Tables,
        question: QuestionId,
        selector: Option<&Expr<Source>>,
        parts: &[Expr<Source>],
    ) {
        let drawn = &tables.program.questions[question.index()];
        let (to, text) = (self.select_person(tables, &drawn.person, selector), self.sentence(tables, parts));
        if to.is_missing() {
            self.say(drawn.instance, LogLevel::Alert, format!("asks {}: {text}", named(&to)));
        }
        self.asked[question.index()] =
            Some(Asked { number: self.issue(), question, selector: to.selector, text });
    }

    pub fn tell(&mut self, tables: &Tables, whom: &Addressing, parts: &[Expr<Source>]) {
        let to = self.select_person(tables, &whom.kind, whom.selector.as_ref());
        let (text, number) = (self.sentence(tables, parts), self.issue());
        self.say(whom.by, LogLevel::Alert, format!("tells {}: {text}", named(&to)));
        let alerts = &mut Arc::make_mut(&mut self.board).alerts;
        let theirs = alerts.iter().enumerate().filter(|(_, told)| told.to == to);
        let oldest = theirs.map(|(at, _)| at).nth_back(ALERTS_KEPT_EACH - 1);
        if let Some(at) = oldest.or((alerts.len() >= ALERTS_KEPT).then_some(0)) {
            alerts.remove(at);
        }
        alerts.push_back(Told { number, to, at: self.now, text });
    }

    pub fn assign(&mut self, tables: &Tables, whom: &Addressing, list: &Expr<Source>) {
        let to = self.select_person(tables, &whom.kind, whom.selector.as_ref());
        let list = self.eval(tables, list);
        if list == Value::Missing {
            let text = format!("leaves the tasks of {} as they are: the list is missing", named(&to));
            return self.say(whom.by, LogLevel::Alert, text);
        }
        let (count, before) = (list.items().len(), self.board.tasks.get(&to).map(|it| it.list.items()));
        if list.items() == before.unwrap_or_default() && !to.is_missing() {
            return;
        }
        let level = if to.is_missing() { LogLevel::Alert } else { LogLevel::Info };

        self.say(whom.by, level, format!("assigns {} to {}", counted(count, "task"), named(&to)));
        let assigned = Assigned { number: self.issue(), list };
        let tasks = &mut Arc::make_mut(&mut self.board).tasks;
        _ = if count == 0 { tasks.remove(&to) } else { tasks.insert(to, assigned) };
    }

    fn select_person(&mut self, tables: &Tables, kind: &str, selector: Option<&Expr<Source>>) -> Addressee {
        let selector = selector.map(|selector| Addressee::selector_of(&self.eval(tables, selector)));
        Addressee { kind: kind.to_owned(), selector }
    }

    fn say(&mut self, instance: InstanceId, level: LogLevel, text: String) {
        self.effects.push(Effect::Log { instance, level, text });
    }
}

fn named(to: &Addressee) -> String {
    if to.is_missing() { format!("no {} (the selector is missing)", to.kind) } else { to.to_string() }
}

impl Engine {
    pub fn board(&self) -> &Arc<Board> {
        &self.run.board
    }

    /// The last number that a command, a question, an alert or a list of tasks got.
    pub fn issued(&self) -> u64 {
        self.run.issued
    }
}
