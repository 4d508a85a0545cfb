//! The label language: the syntax of transitions, actions, types, fields and properties.

mod cursor;
mod declaration;
mod expression;
mod lexer;
mod mention;
pub mod syntax;
mod transition;

pub use lexer::{KEYWORDS, Token, is_name, scan};
pub use mention::{Mention, Role};

use cursor::{Parsed, Parser};
use syntax::{Action, Claim, Label, Name, Term, TermKind, TypeSyntax};

pub fn parse_label(source: &str) -> Parsed<Label> {
    Parser::whole(source, Parser::label)
}

pub fn parse_actions(source: &str) -> Parsed<Vec<Action>> {
    Parser::whole(source, Parser::actions)
}

pub fn parse_value(source: &str) -> Parsed<Term> {
    Parser::whole(source, Parser::term)
}

pub fn parse_type(source: &str) -> Parsed<TypeSyntax> {
    Parser::whole(source, Parser::ty)
}

pub fn parse_fields(source: &str) -> Parsed<Vec<(Name, TypeSyntax)>> {
    Parser::whole(source, Parser::fields)
}

pub fn parse_claim(source: &str) -> Parsed<Claim> {
    Parser::whole(source, Parser::claim)
}

/// Milliseconds, from a text such as `1.5s`.
pub fn parse_duration(source: &str) -> Option<u64> {
    if let TermKind::Millis(millis) = parse_value(source).ok()?.kind { Some(millis) } else { None }
}

pub fn duration_text(millis: u64) -> String {
    let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1_000, "s")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| millis >= *size && millis.is_multiple_of(*size))
        .unwrap_or((1, "ms"));
    format!("{}{unit}", millis / size)
}
