//! Parses expressions, by precedence climbing.

use super::lexer::Token;
use super::parser::Parser;
use super::syntax::{Term, TermKind};
use crate::expr::Op;
use crate::problem::Mistake;
use crate::value::Value;

/// Keeps every walk over an expression, and its JSON form, within a small stack.
const DEEPEST: usize = 40;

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
        TermKind::Literal(_) | TermKind::Path(_) => 0,
        TermKind::Apply(_, operands) => 1 + operands.iter().map(depth).max().unwrap_or(0),
        // `clamp` becomes two operations.
        TermKind::Call(_, operands) => 2 + operands.iter().map(depth).max().unwrap_or(0),
    }
}

impl Parser {
    pub fn term(&mut self) -> Result<Term, Mistake> {
        self.above(0)
    }

    fn too_deep(&self) -> Mistake {
        Mistake::new(&self.span(), format!("an expression may be at most {DEEPEST} operations deep"))
    }

    fn finish(&self, start: usize, kind: TermKind) -> Result<Term, Mistake> {
        let term = Term { kind, span: self.span_from(start) };
        if depth(&term) > DEEPEST { Err(self.too_deep()) } else { Ok(term) }
    }

    /// A term whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: u8) -> Result<Term, Mistake> {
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

    fn bracketed(&mut self) -> Result<Term, Mistake> {
        let outside = std::mem::replace(&mut self.slash_divides, true);
        let term = self.term();
        self.slash_divides = outside;
        term
    }

    fn literal(&mut self, value: Value) -> TermKind {
        self.advance();
        TermKind::Literal(value)
    }

    fn operand(&mut self) -> Result<Term, Mistake> {
        let start = self.span().start;
        let kind = match self.peek().clone() {
            Token::Number(number) => self.literal(Value::number(number)),
            Token::Text(text) => self.literal(Value::Text(text.into())),
            Token::Fixed(word @ ("true" | "false")) => self.literal(Value::Bool(word == "true")),
            _ if self.eat("not") => TermKind::Apply(Op::Not, vec![self.above(NOT)?]),
            _ if self.eat("-") => TermKind::Apply(Op::Negate, vec![self.above(NEGATION)?]),
            _ if self.eat("[") => TermKind::Apply(Op::List, self.list("]", Self::bracketed)?),
            _ if self.eat("(") => {
                let inner = self.bracketed()?;
                self.expect(")", "`)`")?;
                inner.kind
            }
            _ => {
                let first = self.value_name("a value")?;
                if self.eat("(") {
                    TermKind::Call(first, self.list(")", Self::bracketed)?)
                } else {
                    let mut path = vec![first];
                    while self.eat(".") {
                        path.push(self.name("a name after the dot")?);
                    }
                    TermKind::Path(path)
                }
            }
        };
        self.finish(start, kind)
    }
}
