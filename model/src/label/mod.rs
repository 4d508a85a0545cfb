//! The label language: the syntax of transitions, types, fields and properties.

mod expression;
mod lexer;
mod mention;
mod parser;
pub mod syntax;

pub use lexer::{KEYWORDS, is_name};
pub use mention::{Mention, Role};
pub use parser::{parse_claim, parse_fields, parse_label, parse_type, parse_value};
