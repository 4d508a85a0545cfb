//! Finds where things are in a RON text, which the parser does not say.

use super::tree::{Item, Node, Shape};

/// The first bracket that is nested too deeply. The text need not be well formed.
pub fn deeper_than(limit: usize, source: &str) -> Option<usize> {
    let (mut scanner, mut depth) = (Scanner { source, at: 0 }, 0_usize);
    loop {
        scanner.skip_blanks();
        let start = scanner.at;
        match scanner.rest().chars().next()? {
            '(' | '[' | '{' if depth == limit => return Some(start),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => scanner.skip_word(),
        }
        if scanner.at == start {
            scanner.skip_char();
        }
    }
}

/// The text has already been parsed, so it is well formed and its nesting is within the limit.
pub fn scan(source: &str) -> Node<'_> {
    let mut scanner = Scanner { source, at: 0 };
    scanner.skip_blanks();
    while scanner.eat("#") {
        scanner.skip_past("]");
        scanner.skip_blanks();
    }
    scanner.node()
}

struct Scanner<'a> {
    source: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn skip_char(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    fn skip_past(&mut self, end: &str) {
        self.at += self.rest().find(end).map_or(self.rest().len(), |offset| offset + end.len());
    }

    fn skip_blanks(&mut self) {
        let mut comments = 0;
        while !self.rest().is_empty() {
            if self.eat("/*") {
                comments += 1;
            } else if comments > 0 && self.eat("*/") {
                comments -= 1;
            } else if comments == 0 && self.eat("//") {
                self.skip_past("\n");
            } else if comments > 0 || self.rest().starts_with(char::is_whitespace) {
                self.skip_char();
            } else {
                break;
            }
        }
    }

    /// A name, a number or a string, if one starts here.
    fn skip_word(&mut self) {
        let rest = self.rest();
        let word = &rest
            [..rest.find(|c: char| c.is_whitespace() || "()[]{},:/\"'".contains(c)).unwrap_or(rest.len())];
        self.at += word.len();
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) else { return };
        if let Some((_, hashes)) = word.split_once('r') {
            return self.skip_past(&format!("\"{hashes}"));
        }
        while !self.rest().is_empty() && !self.eat(quote) {
            self.eat("\\");
            self.skip_char();
        }
    }

    fn node(&mut self) -> Node<'a> {
        let start = self.at;
        self.skip_word();
        let word_end = self.at;
        self.skip_blanks();
        let brackets = [("(", ")", Shape::Tuple), ("[", "]", Shape::List), ("{", "}", Shape::Map)];
        let Some((_, closing, mut shape)) = brackets.into_iter().find(|(opening, ..)| self.eat(opening))
        else {
            self.at = word_end;
            let span = start..word_end;
            return Node {
                text: &self.source[span.clone()],
                inside: span.clone(),
                span,
                shape: Shape::Scalar,
                items: Vec::new(),
            };
        };
        let (inside_start, mut items) = (self.at, Vec::<Item>::new());
        self.skip_blanks();
        while !self.rest().starts_with(closing) && items.last().is_none_or(|item| item.comma.is_some()) {
            items.push(self.item());
        }
        let inside = inside_start..self.at;
        self.eat(closing);
        if shape == Shape::Tuple && items.iter().any(|item| item.key.is_some()) {
            shape = Shape::Struct;
        }
        Node { text: &self.source[start..self.at], span: start..self.at, shape, inside, items }
    }

    fn item(&mut self) -> Item<'a> {
        let (start, mut key, mut value) = (self.at, None, self.node());
        self.skip_blanks();
        if self.eat(":") {
            self.skip_blanks();
            (key, value) = (Some(value.text), self.node());
            self.skip_blanks();
        }
        let comma = self.eat(",").then(|| self.at - 1);
        self.skip_blanks();
        Item { key, start, value, comma }
    }
}
