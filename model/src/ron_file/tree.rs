//! RON text as nested items that remember where they stand, and its standard formatting.

use std::ops::Range;

use ron2::ast::{Expr, StructBody, StructField, TupleElement};
use ron2::error::Span;

use crate::text_file::Cause;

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

pub fn parse(source: &str) -> Result<Node<'_>, Cause> {
    let document = ron2::ast::parse_document(source).map_err(|error| Cause::Malformed(error.to_string()))?;
    let value = document.value.ok_or_else(|| Cause::Malformed("the file is empty".to_owned()))?;
    Ok(node(source, &value))
}

pub fn version(source: &str) -> Option<u32> {
    parse(source).ok()?.items.iter().find(|item| item.key == Some("version"))?.value.text.parse().ok()
}

fn range(span: &Span) -> Range<usize> {
    span.start_offset..span.end_offset
}

fn node<'a>(source: &'a str, expr: &Expr) -> Node<'a> {
    let text = |span: &Span| source.get(range(span)).unwrap_or_default();
    let item = |key: Option<&Span>, value: &Expr, comma: &Option<Span>| Item {
        key: key.map(text),
        start: key.unwrap_or(value.span()).start_offset,
        value: node(source, value),
        comma: comma.as_ref().map(|comma| comma.start_offset),
    };
    let fields =
        |all: &[StructField]| all.iter().map(|it| item(Some(&it.name.span), &it.value, &it.comma)).collect();
    let elements = |all: &[TupleElement]| all.iter().map(|it| item(None, &it.expr, &it.comma)).collect();
    let between = |open: &Span, close: &Span| open.end_offset..close.start_offset;
    let scalar = || (Shape::Scalar, range(expr.span()), Vec::new());
    let (shape, inside, items) = match expr {
        Expr::Seq(list) => {
            let items = list.items.iter().map(|it| item(None, &it.expr, &it.comma));
            (Shape::List, between(&list.open_bracket, &list.close_bracket), items.collect())
        }
        Expr::Map(map) => {
            let items = map.entries.iter().map(|it| item(Some(it.key.span()), &it.value, &it.comma));
            (Shape::Map, between(&map.open_brace, &map.close_brace), items.collect())
        }
        Expr::Tuple(it) => (Shape::Tuple, between(&it.open_paren, &it.close_paren), elements(&it.elements)),
        Expr::AnonStruct(it) => (Shape::Struct, between(&it.open_paren, &it.close_paren), fields(&it.fields)),
        Expr::Struct(named) => match &named.body {
            Some(StructBody::Fields(it)) => {
                (Shape::Struct, between(&it.open_brace, &it.close_brace), fields(&it.fields))
            }
            Some(StructBody::Tuple(it)) => {
                (Shape::Tuple, between(&it.open_paren, &it.close_paren), elements(&it.elements))
            }
            None => scalar(),
        },
        _ => scalar(),
    };
    Node { text: text(expr.span()), span: range(expr.span()), shape, inside, items }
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
