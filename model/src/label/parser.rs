//! Parses everything in a label but its expressions.

use super::lexer::{self, Token};
use super::syntax::{Action, Claim, ClaimForm, Label, Name, Span, Term, Trigger, TypeSyntax};
use crate::problem::Mistake;
use crate::program::LogLevel;

type Parsed<T> = Result<T, Mistake>;

const UNITS: &[(&str, f64)] = &[("ms", 1.0), ("s", 1e3), ("min", 60e3), ("h", 3600e3), ("d", 86_400e3)];
const LONGEST_DAYS: f64 = 3650.0;

pub fn parse_label(source: &str) -> Parsed<Label> {
    Parser::whole(source, Parser::label)
}

pub fn parse_value(source: &str) -> Parsed<Term> {
    Parser::whole(source, Parser::term)
}

pub fn parse_type(source: &str) -> Parsed<TypeSyntax> {
    Parser::whole(source, Parser::ty)
}

pub fn parse_claim(source: &str) -> Parsed<Claim> {
    Parser::whole(source, Parser::claim)
}

pub fn parse_fields(source: &str) -> Parsed<Vec<(Name, TypeSyntax)>> {
    Parser::whole(source, |parser| {
        let mut fields = Vec::new();
        while *parser.peek() != Token::End {
            let name = parser.name("a field's name")?;
            parser.expect(":", "`:` and the field's type")?;
            fields.push((name, parser.ty()?));
            if !parser.eat(",") {
                break;
            }
        }
        Ok(fields)
    })
}

pub struct Parser {
    tokens: Vec<(Token, Span)>,
    at: usize,
    pub nesting: usize,
    /// In `when C / actions`, a slash outside brackets ends the condition.
    pub slash_divides: bool,
}

impl Parser {
    fn whole<T>(source: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Self { tokens: lexer::tokens(source)?, at: 0, nesting: 0, slash_divides: true };
        let parsed = parse(&mut parser)?;
        if *parser.peek() == Token::End { Ok(parsed) } else { Err(parser.expected("nothing more")) }
    }

    pub fn peek(&self) -> &Token {
        &self.tokens[self.at].0
    }

    pub fn span(&self) -> Span {
        self.tokens[self.at].1.clone()
    }

    /// From `start` to the end of the last token taken.
    pub fn span_from(&self, start: usize) -> Span {
        start..self.tokens[self.at.saturating_sub(1)].1.end
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    pub fn is_at(&self, fixed: &str) -> bool {
        matches!(self.peek(), Token::Fixed(found) if *found == fixed)
    }

    /// Takes a keyword, a sign, or a word that is special only here.
    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.is_at(word) || matches!(self.peek(), Token::Name(name) if name == word);
        if found {
            self.advance();
        }
        found
    }

    pub fn expected(&self, what: &str) -> Mistake {
        let message = match self.peek() {
            Token::End => format!("expected {what} at the end"),
            Token::Fixed(word) if word.starts_with(char::is_alphabetic) => {
                format!("expected {what}, not the keyword `{word}`")
            }
            _ => format!("expected {what} here"),
        };
        Mistake::new(&self.span(), message)
    }

    pub fn expect(&mut self, word: &str, what: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(what)) }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        let text = match self.peek() {
            Token::Name(name) => name.clone(),
            _ => return Err(self.expected(what)),
        };
        let name = Name { text, span: self.span() };
        self.advance();
        Ok(name)
    }

    /// A name, or a keyword that stands for an agent.
    pub fn value_name(&mut self, what: &str) -> Parsed<Name> {
        let span = self.span();
        match ["sender", "nobody"].into_iter().find(|word| self.eat(word)) {
            Some(word) => Ok(Name { text: word.to_owned(), span }),
            None => self.name(what),
        }
    }

    /// Items between commas, up to and including `closing`.
    pub fn list<T>(&mut self, closing: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            items.push(item(self)?);
            if !self.eat(",") && !self.is_at(closing) {
                return Err(self.expected(&format!("`,` or `{closing}`")));
            }
        }
        Ok(items)
    }

    fn arguments<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat("(") { self.list(")", item) } else { Ok(Vec::new()) }
    }

    /// Refuses a word that is followed by another, where only a keyword could be.
    fn refuse_slip(&self, word: &Name, keywords: &[&'static str]) -> Parsed<()> {
        let slip = Mistake::new(&word.span, format!("`{}` is not a keyword", word.text))
            .near(&word.text, keywords.iter().copied());
        if slip.suggestion.is_some() && !matches!(self.peek(), Token::Fixed(_) | Token::End) {
            Err(slip)
        } else {
            Ok(())
        }
    }

    fn label(&mut self) -> Parsed<Label> {
        let trigger = self.trigger()?;
        let mut guard = None;
        if self.eat("[") {
            guard = Some(self.term()?);
            self.expect("]", "`]` to close the guard")?;
        }
        let mut actions = Vec::new();
        if *self.peek() != Token::End {
            self.expect("/", "`[guard]` or `/ actions`")?;
        }
        while *self.peek() != Token::End {
            actions.push(self.action()?);
            if *self.peek() != Token::End {
                self.expect(";", "`;` between actions")?;
            }
        }
        Ok(Label { trigger, guard, actions })
    }

    fn trigger(&mut self) -> Parsed<Trigger> {
        if self.eat("after") {
            return Ok(Trigger::After { millis: self.duration()? });
        }
        if self.eat("when") {
            self.slash_divides = false;
            let condition = self.term();
            self.slash_divides = true;
            return condition.map(Trigger::When);
        }
        if self.eat("acquire") {
            return self.name("a resource").map(Trigger::Acquire);
        }
        let first =
            self.name("a trigger (a message, `device.event`, `after 5s`, `when …` or `acquire …`)")?;
        self.refuse_slip(&first, &["after", "when", "acquire"])?;
        let event = if self.eat(".") { Some(self.name("the device's event")?) } else { None };
        let fields = self.arguments(|parser| parser.name("a name for the field"))?;
        Ok(match event {
            Some(event) => Trigger::Device { device: first, event, fields },
            None => {
                let from = if self.eat("from") { Some(self.name("an agent")?) } else { None };
                Trigger::Message { message: first, fields, from }
            }
        })
    }

    fn duration(&mut self) -> Parsed<u64> {
        let start = self.span().start;
        let &Token::Number(count) = self.peek() else {
            return Err(self.expected("a duration such as `5s`"));
        };
        self.advance();
        let Some((_, unit)) = UNITS.iter().find(|(name, _)| self.eat(name)) else {
            return Err(self.expected("a unit (`ms`, `s`, `min`, `h` or `d`)"));
        };
        if count * unit > LONGEST_DAYS * 86_400e3 {
            return Err(Mistake::new(
                &self.span_from(start),
                format!("a timer runs for at most {LONGEST_DAYS} days"),
            ));
        }
        Ok((count * unit).round() as u64)
    }

    fn action(&mut self) -> Parsed<Action> {
        if self.eat("send") {
            let message = self.name("a message")?;
            let fields = self.arguments(Self::term)?;
            self.expect("to", "`to` and an agent")?;
            return Ok(Action::Send { message, fields, to: self.value_name("an agent")? });
        }
        if self.eat("release") {
            return self.name("a resource").map(Action::Release);
        }
        for (word, level) in [("log", LogLevel::Info), ("alert", LogLevel::Alert)] {
            if self.eat(word) {
                let mut parts = vec![self.term()?];
                while self.eat(",") {
                    parts.push(self.term()?);
                }
                return Ok(Action::Log(level, parts));
            }
        }
        let first =
            self.name("an action (`send`, `belief = …`, `device.command`, `release`, `log` or `alert`)")?;
        self.refuse_slip(&first, &["send", "release", "log", "alert"])?;
        if self.eat(".") {
            let command = self.name("a command")?;
            if self.eat("(") {
                self.expect(")", "`)`")?;
            }
            return Ok(Action::Command { device: first, command });
        }
        self.expect("=", "`=` and a value, or `.` and a command,")?;
        Ok(Action::Assign { belief: first, value: self.term()? })
    }

    fn ty(&mut self) -> Parsed<TypeSyntax> {
        let start = self.span().start;
        if matches!(self.peek(), Token::Number(_) | Token::Fixed("-")) {
            let min = self.signed_number()?;
            self.expect("..", "`..` and the largest value")?;
            return Ok(TypeSyntax::Range { min, max: self.signed_number()?, span: self.span_from(start) });
        }
        let mut names =
            vec![self.name("a type (`bool`, `0..3`, `low | high`, an agent, `number`, `text` or `tag`)")?];
        while self.eat("|") {
            names.push(self.name("another value")?);
        }
        Ok(TypeSyntax::Names(names))
    }

    fn signed_number(&mut self) -> Parsed<f64> {
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let &Token::Number(number) = self.peek() else {
            return Err(self.expected("a number"));
        };
        self.advance();
        Ok(sign * number)
    }

    fn claim(&mut self) -> Parsed<Claim> {
        let forms =
            [("always", ClaimForm::Always), ("never", ClaimForm::Never), ("possible", ClaimForm::Possible)];
        let Some((_, form)) = forms.into_iter().find(|(word, _)| self.eat(word)) else {
            let mistake = self.expected("`always`, `never` or `possible`");
            return Err(match self.peek() {
                Token::Name(word) => mistake.near(word, forms.map(|(word, _)| word)),
                _ => mistake,
            });
        };
        let condition = self.term()?;
        let every_step = self.eat("at");
        if every_step {
            self.expect("every", "`at every step`")?;
            self.expect("step", "`at every step`")?;
        }
        Ok(Claim { form, condition, every_step })
    }
}
