//! Steps through a label's tokens.

use super::lexer::{self, Token};
use super::syntax::{Name, Span};
use crate::problem::Mistake;

pub type Parsed<T> = Result<T, Mistake>;

pub struct Parser {
    tokens: Vec<(Token, Span)>,
    at: usize,
    pub nesting: usize,
    /// In `when C / actions`, a slash outside brackets ends the condition.
    pub slash_divides: bool,
}

impl Parser {
    pub fn whole<T>(source: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Self { tokens: lexer::tokens(source)?, at: 0, nesting: 0, slash_divides: true };
        let parsed = parse(&mut parser)?;
        if *parser.peek() == Token::End { Ok(parsed) } else { Err(parser.expected("nothing more")) }
    }

    pub fn peek(&self) -> &Token {
        &self.tokens[self.at].0
    }

    pub fn ahead(&self, count: usize) -> &Token {
        self.tokens.get(self.at + count).map_or(&Token::End, |(token, _)| token)
    }

    /// Whether the next token follows the last without a space.
    pub fn is_attached(&self) -> bool {
        self.span_from(0).end == self.span().start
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

    /// A name, or a keyword that stands for a value.
    pub fn value_name(&mut self, what: &str) -> Parsed<Name> {
        let span = self.span();
        match ["sender", "nobody", "self", "index"].into_iter().find(|word| self.eat(word)) {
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

    /// Takes a word that is special only when a name follows it.
    pub fn eat_before_name(&mut self, word: &str) -> bool {
        matches!(self.ahead(1), Token::Name(_)) && self.eat(word)
    }

    /// One item, and another after each `separator`.
    pub fn separated<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
