//! Parses triggers, guards and actions.

use super::cursor::{Parsed, Parser};
use super::lexer::Token;
use super::syntax::{Action, Label, Name, Sending, Term, TermKind, Trigger};
use crate::problem::Mistake;
use crate::program::LogLevel;

const ACTIONS: &[&str] =
    &["send", "reply", "broadcast", "ask", "tell", "assign", "post", "drop", "release", "log", "alert"];

impl Parser {
    fn arguments<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat("(") { self.list(")", item) } else { Ok(Vec::new()) }
    }

    /// Refuses a word that is followed by another, where only a keyword could be.
    fn refuse_slip(&self, keywords: &[&'static str]) -> Parsed<()> {
        let Token::Name(word) = self.peek() else { return Ok(()) };
        let slip = Mistake::new(&self.span(), format!("`{word}` is not a keyword"))
            .near(word, keywords.iter().copied());
        let stands_alone = matches!(self.ahead(1), Token::Fixed(_) | Token::End);
        if slip.suggestion.is_some() && !stands_alone { Err(slip) } else { Ok(()) }
    }

    pub fn label(&mut self) -> Parsed<Label> {
        let trigger = self.trigger()?;
        let mut guard = None;
        if self.eat("[") {
            guard = Some(self.term()?);
            self.expect("]", "`]` to close the guard")?;
        }
        if *self.peek() != Token::End {
            self.expect("/", "`[guard]` or `/ actions`")?;
        }
        Ok(Label { trigger, guard, actions: self.actions()? })
    }

    fn trigger(&mut self) -> Parsed<Trigger> {
        if self.eat("after") {
            return self.term_before_actions().map(Trigger::After);
        }
        if self.eat("when") {
            return self.term_before_actions().map(Trigger::When);
        }
        if self.eat("acquire") {
            return self.name("a resource").map(Trigger::Acquire);
        }
        if self.eat("operator") {
            self.expect(".", "`.` and an input")?;
            return self.name("an input").map(Trigger::Operator);
        }
        let late = self.eat("late");
        if late && !matches!(self.peek(), Token::Name(_)) {
            return Ok(Trigger::Late);
        }
        self.refuse_slip(&["after", "when", "acquire", "late"])?;
        let first =
            self.name("a trigger (a message, `device.event`, `after 5s`, `when …` or `acquire …`)")?;
        let event = if !late && self.eat(".") { Some(self.name("an event")?) } else { None };
        let fields = self.arguments(|parser| parser.name("a name for the field"))?;
        Ok(match event {
            Some(event) => Trigger::Event { source: first, event, fields },
            None => {
                let from = if self.eat("from") { Some(self.name("an agent")?) } else { None };
                Trigger::Message { message: first, fields, from, late }
            }
        })
    }

    pub fn actions(&mut self) -> Parsed<Vec<Action>> {
        let mut actions = Vec::new();
        while *self.peek() != Token::End {
            actions.push(self.action()?);
            if *self.peek() != Token::End {
                self.expect(";", "`;` between actions")?;
            }
        }
        Ok(actions)
    }

    fn action(&mut self) -> Parsed<Action> {
        if self.eat("send") {
            self.sending(Sending::Send)
        } else if self.eat_before_name("reply") {
            self.sending(Sending::Reply)
        } else if self.eat_before_name("broadcast") {
            self.sending(Sending::Broadcast)
        } else if self.eat_before_name("ask") {
            self.asking()
        } else if self.eat_before_name("tell") {
            let (person, selector) = self.addressee()?;
            Ok(Action::Tell { person, selector, parts: self.separated(",", Self::term)? })
        } else if self.eat_before_name("assign") {
            let (person, selector) = self.addressee()?;
            Ok(Action::Tasks { person, selector, list: self.term()? })
        } else if self.eat_before_name("post") {
            self.name("a goal").map(Action::Post)
        } else if self.eat_before_name("drop") {
            self.name("a goal").map(Action::Drop)
        } else if self.eat("release") {
            self.name("a resource").map(Action::Release)
        } else if self.eat("log") {
            Ok(Action::Log(LogLevel::Info, self.separated(",", Self::term)?))
        } else if self.eat("alert") {
            Ok(Action::Log(LogLevel::Alert, self.separated(",", Self::term)?))
        } else {
            self.assignment_or_command()
        }
    }

    fn sending(&mut self, how: Sending) -> Parsed<Action> {
        let message = self.name("a message")?;
        let fields = self.arguments(Self::term)?;
        let to = match self.eat("to") {
            true => Some(self.term()?),
            false if how == Sending::Reply => None,
            false => return Err(self.expected("`to` and an agent")),
        };
        Ok(Action::Send { how, message, fields, to })
    }

    /// After a space, `[` starts a list instead of a selector.
    fn addressee(&mut self) -> Parsed<(Name, Option<Term>)> {
        let person = self.name("a person")?;
        if !(self.is_attached() && self.eat("[")) {
            return Ok((person, None));
        }
        let selector = self.term()?;
        self.expect("]", "`]` to close the selector")?;
        Ok((person, Some(selector)))
    }

    fn asking(&mut self) -> Parsed<Action> {
        let (person, selector) = self.addressee()?;
        let parts = self.separated(",", Self::term)?;
        let answers: Vec<Name> = if self.eat("among") {
            self.separated("|", |parser| parser.name("an answer"))?
        } else {
            Vec::new()
        };
        self.expect("within", "`within` and a time-out")?;
        Ok(Action::Ask { person, selector, parts, answers, within: self.term()? })
    }

    fn assignment_or_command(&mut self) -> Parsed<Action> {
        self.refuse_slip(ACTIONS)?;
        if !matches!(self.peek(), Token::Name(_)) {
            return Err(self
                .expected("an action (`send`, `belief = …`, `device.command`, `post`, `release`, `log` …)"));
        }
        let target = self.operand()?;
        if self.eat("=") {
            return Ok(Action::Assign { target, value: self.term()? });
        }
        let (device, command, arguments) = match target.kind {
            TermKind::Member(device, command) => (device, command, Vec::new()),
            TermKind::Method(device, command, arguments) => (device, command, arguments),
            _ => return Err(self.expected("`=` and a value, or `.` and a command,")),
        };
        let Term { kind: TermKind::Name(device), .. } = *device else {
            return Err(self.expected("`=` and a value"));
        };
        Ok(Action::Command { device, command, arguments })
    }

    /// Values, and then `name: value` pairs, which make one record.
    pub fn call_arguments(&mut self) -> Parsed<Vec<Term>> {
        let (mut arguments, mut pairs) = (Vec::new(), Vec::<(Name, Term)>::new());
        let argument = |parser: &mut Self| {
            let name = (*parser.ahead(1) == Token::Fixed(":")).then(|| parser.name("a name")).transpose()?;
            name.iter().for_each(|_| parser.advance());
            Ok((name, parser.bracketed()?))
        };
        for (name, value) in self.arguments(argument)? {
            match name {
                Some(name) => pairs.push((name, value)),
                None if pairs.is_empty() => arguments.push(value),
                None => return Err(Mistake::new(&value.span, "this needs a name, as those before it have")),
            }
        }
        let span =
            pairs.first().zip(pairs.last()).map(|((first, _), (_, last))| first.span.start..last.span.end);
        arguments.extend(span.map(|span| Term { kind: TermKind::Record(pairs), span }));
        Ok(arguments)
    }
}
