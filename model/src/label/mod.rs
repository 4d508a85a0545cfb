//! The label language: the syntax of transitions, actions, types, fields and properties.

mod cursor;
mod declaration;
mod expression;
mod lexer;
mod mention;
pub mod syntax;
mod transition;

pub use lexer::{KEYWORDS, is_name};
pub use mention::{Mention, Role};

use cursor::{Parsed, Parser};
use syntax::{Action, Claim, Label, Name, Term, TypeSyntax};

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
