//! What a program wants of one of the site's tables, and reading a cell as that.

use serde::{Deserialize, Serialize};

use crate::design::CellRule;
use crate::value::Value;

/// Whole numbers up to here are exact.
const LARGEST: f64 = 1e15;

/// The first column is the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: CellKind,
    pub rule: CellRule,
    pub heading: String,
    pub unit: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CellKind {
    Truth,
    Number,
    /// A key's number.
    Whole,
    Range(i32, i32),
    Text,
    Tag,
    Among(Vec<String>),
    List(Box<CellKind>),
}

impl Table {
    pub const MOST_ROWS: usize = 5000;
    pub const MOST_COLUMNS: usize = 32;
    pub const LONGEST_CELL: usize = 1000;

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}

impl Column {
    /// An empty cell is missing, or an empty list.
    pub fn read(&self, cell: &str) -> Result<Value, String> {
        if cell.chars().count() > Table::LONGEST_CELL {
            return Err(format!("`{}` has more than {} characters", self.name, Table::LONGEST_CELL));
        }
        let cell = cell.trim();
        let bare =
            cell.strip_suffix(&self.unit).filter(|rest| !rest.is_empty() && self.kind != CellKind::Text);
        self.kind.read(bare.unwrap_or(cell).trim_end()).ok_or_else(|| {
            format!("`{}` under `{}` is not {}", cell.escape_debug(), self.name, self.describe())
        })
    }

    pub fn describe(&self) -> String {
        let unit = if self.unit.is_empty() { String::new() } else { format!(", in {}", self.unit) };
        self.kind.describe() + &unit
    }
}

impl CellKind {
    fn read(&self, text: &str) -> Option<Value> {
        let whole = || number(text).filter(|it| it.fract() == 0.0);
        match self {
            Self::List(item) => {
                let is_words = matches!(**item, Self::Text | Self::Tag);
                let items = text.split(|c| matches!(c, ',' | ';' | '|' | '\n') || c == ' ' && !is_words);
                let items = items.map(str::trim).filter(|it| !it.is_empty()).map(|it| item.read(it));
                items.collect::<Option<_>>().map(Value::List)
            }
            _ if text.is_empty() => Some(Value::Missing),
            Self::Truth => match &text.to_lowercase()[..] {
                "yes" | "y" | "true" | "1" => Some(Value::Bool(true)),
                "no" | "n" | "false" | "0" => Some(Value::Bool(false)),
                _ => None,
            },
            Self::Number => number(text).map(Value::number),
            Self::Whole => whole().map(Value::number),
            Self::Range(min, max) => {
                whole().filter(|it| (f64::from(*min)..=f64::from(*max)).contains(it)).map(Value::number)
            }
            Self::Text => Some(Value::Text(text.into())),
            Self::Tag => text.parse().ok().map(Value::Tag),
            Self::Among(members) => {
                let alike = || members.iter().find(|it| it.to_lowercase() == text.to_lowercase());
                members.iter().find(|it| *it == text).or_else(alike).map(|it| Value::symbol(it))
            }
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Truth => "yes or no".to_owned(),
            Self::Number => "a number such as 1200 or 2.5".to_owned(),
            Self::Whole => "a whole number".to_owned(),
            Self::Range(min, max) => format!("a whole number from {min} to {max}"),
            Self::Text => "text".to_owned(),
            Self::Tag => "a tag's id, such as 1F00644BB6".to_owned(),
            Self::Among(members) => format!("one of {}", members.join(", ")),
            Self::List(item) => format!("a list between commas, each {}", item.describe()),
        }
    }
}

/// With a decimal point or comma. `1,200` could mean either of two numbers, and one with an exponent
/// has been rounded by a spreadsheet, so neither is read.
fn number(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,".contains(&byte));
    let is_grouped = text.split_once(',').is_some_and(|(_, rest)| rest.len() == 3);
    text.replace(',', ".").parse().ok().filter(|it: &f64| is_plain && !is_grouped && it.abs() < LARGEST)
}

/// A value as a cell, from which it is read again.
pub fn cell_text(value: &Value) -> String {
    match value {
        Value::Missing => String::new(),
        Value::Bool(truth) => if *truth { "yes" } else { "no" }.to_owned(),
        Value::List(items) => items.iter().map(cell_text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
