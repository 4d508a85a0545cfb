//! What there is to see, and one person's share of it.

use std::{collections::HashMap, sync::Arc};

use netwright_model::{addressee::Addressee, site::Person};
use serde::Serialize;

use super::{Refusal, Token};
use crate::{
    engine::{Board, Millis, Task},
    node::Clock,
};

const ALERTS_SHOWN_FOR: Millis = 24 * 60 * 60 * 1000;

/// All that a run has for people, and who may see it.
#[derive(PartialEq)]
pub struct Notices {
    pub design: String,
    pub has_halted: bool,
    pub clock: Clock,
    pub links: HashMap<Token, Person>,
    /// Oldest first.
    pub questions: Vec<Posed>,
    pub board: Arc<Board>,
}

#[derive(PartialEq, Serialize)]
pub struct Posed {
    pub number: u64,
    #[serde(skip)]
    pub to: Addressee,
    pub text: String,
    pub answers: Vec<String>,
}

#[derive(Serialize)]
pub struct Inbox<'a> {
    design: &'a str,
    person: &'a str,
    has_halted: bool,
    questions: Vec<&'a Posed>,
    /// Newest first.
    alerts: Vec<Alert<'a>>,
    tasks: Vec<Task>,
}

#[derive(Serialize)]
struct Alert<'a> {
    number: u64,
    /// On the run's clock.
    at: Millis,
    text: &'a str,
}

impl Notices {
    fn holder(&self, token: Token) -> Result<&Person, Refusal> {
        self.links.get(&token).ok_or(Refusal::Link)
    }

    pub fn inbox(&self, token: Token) -> Result<Inbox<'_>, Refusal> {
        let (person, since) = (self.holder(token)?, self.clock.now().saturating_sub(ALERTS_SHOWN_FOR));
        let alerts = self.board.alerts.iter().rev().filter(|told| told.at >= since && person.gets(&told.to));
        let lists = self.board.tasks.iter().filter(|(to, _)| person.gets(to));
        Ok(Inbox {
            design: &self.design,
            person: &person.name,
            has_halted: self.has_halted,
            questions: self.questions.iter().filter(|question| person.gets(&question.to)).collect(),
            alerts: alerts.map(|told| Alert { number: told.number, at: told.at, text: &told.text }).collect(),
            tasks: lists.flat_map(|(_, list)| list.tasks()).collect(),
        })
    }

    /// Who gives this answer, if they may. Another's question is refused just as a closed one is.
    pub fn answerer(&self, token: Token, number: u64, answer: &str) -> Result<&Person, Refusal> {
        let person = self.holder(token)?;
        let own = self.questions.iter().find(|it| it.number == number && person.gets(&it.to));
        let is_offered = own.ok_or(Refusal::NotOpen)?.answers.iter().any(|word| word == answer);
        is_offered.then_some(person).ok_or(Refusal::Senseless)
    }
}
