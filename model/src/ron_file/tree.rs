//! RON text as nested items that remember where they stand, and its standard formatting.

use std::ops::Range;

pub const INDENT: &str = "    ";

pub struct Node<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub shape: Shape,
    /// The text between the brackets.
    pub inside: Range<usize>,
    pub items: Vec<Item<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Scalar,
    Tuple,
    Struct,
    List,
    Map,
}

pub struct Item<'a> {
    /// A field's name or a map's key, as written.
    pub key: Option<&'a str>,
    pub start: usize,
    pub value: Node<'a>,
    pub comma: Option<usize>,
}

impl Node<'_> {
    /// The name, if any, and the opening bracket.
    pub fn opening(&self) -> &str {
        self.text.get(..self.inside.start.saturating_sub(self.span.start)).unwrap_or_default()
    }

    pub fn closing(&self) -> &str {
        self.text.get(self.inside.end.saturating_sub(self.span.start)..).unwrap_or_default()
    }

    /// One element a line, so that a change to one element changes one line.
    pub fn is_tall(&self) -> bool {
        match self.shape {
            Shape::Scalar => false,
            Shape::Map => !self.items.is_empty(),
            Shape::List => self.items.iter().any(|item| item.value.shape != Shape::Scalar),
            Shape::Tuple | Shape::Struct => self.items.iter().any(|item| item.value.is_tall()),
        }
    }

    pub fn pretty(&self, indent: &str) -> String {
        if self.items.is_empty() {
            return self.text.to_owned();
        }
        let inside = if self.is_tall() {
            let deeper = format!("{indent}{INDENT}");
            let lines = self.items.iter().map(|item| format!("{deeper}{},\n", item.pretty(&deeper)));
            format!("\n{}{indent}", lines.collect::<String>())
        } else {
            self.items.iter().map(|item| item.pretty(indent)).collect::<Vec<_>>().join(", ")
        };
        format!("{}{inside}{}", self.opening(), self.closing())
    }
}

impl Item<'_> {
    pub fn pretty(&self, indent: &str) -> String {
        let key = self.key.map(|key| format!("{key}: ")).unwrap_or_default();
        key + &self.value.pretty(indent)
    }
}
