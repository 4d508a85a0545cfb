//! Parses expressions, by precedence climbing.

use super::cursor::{Parsed, Parser};
use super::lexer::Token;
use super::syntax::{Binder, Term, TermKind};
use crate::expr::Op;
use crate::problem::Mistake;
use crate::value::Value;

/// Keeps every walk over an expression within a small stack. In JSON an operation takes three levels, of the
/// 128 that a node reads.
const DEEPEST: usize = 32;

const UNITS: &[(&str, f64)] = &[("ms", 1.0), ("s", 1e3), ("min", 60e3), ("h", 3600e3), ("d", 86_400e3)];
const LONGEST_DAYS: f64 = 3650.0;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 8;
const INFIX: &[(&str, Op, u8)] = &[
    ("or", Op::Or, 1),
    ("and", Op::And, 2),
    ("==", Op::Equal, COMPARISON),
    ("!=", Op::Differs, COMPARISON),
    ("<", Op::Less, COMPARISON),
    ("<=", Op::AtMost, COMPARISON),
    (">", Op::Greater, COMPARISON),
    (">=", Op::AtLeast, COMPARISON),
    ("in", Op::In, COMPARISON),
    ("not", Op::In, COMPARISON),
    ("else", Op::Else, 5),
    ("+", Op::Add, 6),
    ("-", Op::Subtract, 6),
    ("*", Op::Multiply, 7),
    ("/", Op::Divide, 7),
    ("%", Op::Remainder, 7),
];

fn depth(term: &Term) -> usize {
    match &term.kind {
        TermKind::Literal(_) | TermKind::Millis(_) | TermKind::Name(_) => 0,
        TermKind::Member(inner, _) | TermKind::Quantified(_, _, inner) => 1 + depth(inner),
        TermKind::Record(fields) => 1 + fields.iter().map(|(_, value)| depth(value)).max().unwrap_or(0),
        TermKind::Apply(_, operands) => 1 + operands.iter().map(depth).max().unwrap_or(0),
        TermKind::Method(whole, _, operands) => {
            1 + operands.iter().chain([&**whole]).map(depth).max().unwrap_or(0)
        }
        // `clamp` becomes two operations.
        TermKind::Call(_, operands) => 2 + operands.iter().map(depth).max().unwrap_or(0),
    }
}

impl Parser {
    pub fn term(&mut self) -> Parsed<Term> {
        self.above(0)
    }

    /// A term that a slash ends, as the slash before a label's actions does.
    pub fn term_before_actions(&mut self) -> Parsed<Term> {
        self.slash_divides = false;
        let term = self.term();
        self.slash_divides = true;
        term
    }

    /// A term without comparisons, which may stand at either end of a range.
    pub fn sum(&mut self) -> Parsed<Term> {
        self.above(COMPARISON)
    }

    fn too_deep(&self) -> Mistake {
        Mistake::new(&self.span(), format!("an expression may be at most {DEEPEST} operations deep"))
    }

    fn finish(&self, start: usize, kind: TermKind) -> Parsed<Term> {
        let term = Term { kind, span: self.span_from(start) };
        if depth(&term) > DEEPEST { Err(self.too_deep()) } else { Ok(term) }
    }

    /// A term whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: u8) -> Parsed<Term> {
        self.nesting += 1;
        if self.nesting > DEEPEST {
            return Err(self.too_deep());
        }
        let start = self.span().start;
        let mut left = self.operand()?;
        let mut compared = false;
        loop {
            if self.is_at("=") {
                let mistake = Mistake::new(&self.span(), "`=` assigns; it does not compare");
                return Err(Mistake { suggestion: Some("==".to_owned()), ..mistake });
            }
            let infix =
                INFIX.iter().find(|(sign, ..)| self.is_at(sign) && (self.slash_divides || *sign != "/"));
            let Some(&(sign, op, level)) = infix.filter(|(.., level)| *level > floor) else { break };
            if compared && level == COMPARISON {
                return Err(Mistake::new(&self.span(), "join two comparisons with `and`"));
            }
            compared = level == COMPARISON;
            self.advance();
            if sign == "not" {
                self.expect("in", "`in` after `not`")?;
            }
            let right = self.above(level)?;
            left = self.finish(start, TermKind::Apply(op, vec![left, right]))?;
            if sign == "not" {
                left = self.finish(start, TermKind::Apply(Op::Not, vec![left]))?;
            }
        }
        self.nesting -= 1;
        Ok(left)
    }

    pub fn bracketed(&mut self) -> Parsed<Term> {
        let outside = std::mem::replace(&mut self.slash_divides, true);
        let term = self.term();
        self.slash_divides = outside;
        term
    }

    fn literal(&mut self, value: Value) -> TermKind {
        self.advance();
        TermKind::Literal(value)
    }

    fn number(&mut self, count: f64) -> Parsed<TermKind> {
        let start = self.span().start;
        self.advance();
        match UNITS.iter().find(|(name, _)| self.eat(name)) {
            None => Ok(TermKind::Literal(Value::number(count))),
            Some((_, unit)) if count * unit <= LONGEST_DAYS * 86_400e3 => {
                Ok(TermKind::Millis((count * unit).round() as u64))
            }
            Some(_) => Err(Mistake::new(
                &self.span_from(start),
                format!("a timer runs for at most {LONGEST_DAYS} days"),
            )),
        }
    }

    /// `d in Door:`, after `word`.
    pub fn binder(&mut self, word: &str) -> Parsed<Option<Binder>> {
        if !self.eat_before_name(word) {
            return Ok(None);
        }
        let variable = self.name("a name")?;
        self.expect("in", "`in` and an agent")?;
        let agent = self.name("an agent")?;
        self.expect(":", "`:` and a condition")?;
        Ok(Some(Binder { variable, agent }))
    }

    fn pair<K>(&mut self, key: impl Fn(&mut Self) -> Parsed<K>) -> Parsed<(K, Term)> {
        let key = key(self)?;
        self.expect(":", "`:` and a value")?;
        Ok((key, self.bracketed()?))
    }

    /// A value with any `.field` and `[item]` after it. A bracket after a space is a guard's.
    pub fn operand(&mut self) -> Parsed<Term> {
        let start = self.span().start;
        let kind = self.atom()?;
        let mut term = self.finish(start, kind)?;
        loop {
            let kind = if self.eat(".") {
                let part = self.name("a name after the dot")?;
                match self.is_at("(") {
                    true => TermKind::Method(Box::new(term), part, self.call_arguments()?),
                    false => TermKind::Member(Box::new(term), part),
                }
            } else if self.is_attached()
                && matches!(
                    term.kind,
                    TermKind::Name(_)
                        | TermKind::Member(..)
                        | TermKind::Call(..)
                        | TermKind::Method(..)
                        | TermKind::Apply(Op::Item, _)
                )
                && self.eat("[")
            {
                let key = self.bracketed()?;
                self.expect("]", "`]`")?;
                TermKind::Apply(Op::Item, vec![term, key])
            } else {
                return Ok(term);
            };
            term = self.finish(start, kind)?;
        }
    }

    fn atom(&mut self) -> Parsed<TermKind> {
        for (word, op) in [("every", Op::And), ("some", Op::Or)] {
            if let Some(binder) = self.binder(word)? {
                return Ok(TermKind::Quantified(op, binder, Box::new(self.term()?)));
            }
        }
        Ok(match self.peek().clone() {
            Token::Number(number) => self.number(number)?,
            Token::Text(text) => self.literal(Value::Text(text.into())),
            Token::Fixed(word @ ("true" | "false")) => self.literal(Value::Bool(word == "true")),
            _ if self.eat("not") => TermKind::Apply(Op::Not, vec![self.above(NOT)?]),
            _ if self.eat("-") => TermKind::Apply(Op::Negate, vec![self.above(NEGATION)?]),
            _ if self.eat("[") => TermKind::Apply(Op::List, self.list("]", Self::bracketed)?),
            _ if self.eat("{") => {
                let rows = self.list("}", |parser| parser.pair(Self::bracketed))?;
                TermKind::Apply(Op::Table, rows.into_iter().flat_map(<[Term; 2]>::from).collect())
            }
            _ if *self.ahead(2) == Token::Fixed(":") && self.eat("(") => TermKind::Record(
                self.list(")", |parser| parser.pair(|parser| parser.name("a field's name")))?,
            ),
            _ if self.eat("(") => {
                let inner = self.bracketed()?;
                self.expect(")", "`)`")?;
                inner.kind
            }
            _ => {
                let name = self.value_name("a value")?;
                if self.eat("(") {
                    TermKind::Call(name, self.list(")", Self::bracketed)?)
                } else {
                    TermKind::Name(name)
                }
            }
        })
    }
}
