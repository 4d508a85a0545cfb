//! Splits a label into tokens.

use super::syntax::{Name, Span};
use crate::problem::Mistake;

/// Words that cannot name an element.
pub const KEYWORDS: &[&str] = &[
    "acquire", "after", "alert", "always", "and", "else", "false", "from", "in", "index", "late", "log",
    "never", "nobody", "not", "operator", "or", "possible", "release", "self", "send", "sender", "to",
    "true", "when",
];

const SIGNS: &[&str] = &[
    "==", "!=", "<=", ">=", "..", "&&", "||", "(", ")", "[", "]", ",", ";", ":", ".", "=", "<", ">", "+",
    "-", "*", "/", "%", "|", "!", "{", "}",
];

const LONGEST_LABEL: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name(String),
    Number(f64),
    Text(String),
    /// A keyword or a sign.
    Fixed(&'static str),
    End,
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_name(c: char) -> bool {
    // Some systems type an accent as a combining mark after its letter.
    c.is_alphanumeric() || c == '_' || ('\u{300}'..='\u{36f}').contains(&c)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name) && !KEYWORDS.contains(&text)
}

/// The tokens of a text that may be half typed, less its mistakes and [`Token::End`].
pub fn scan(source: &str) -> impl Iterator<Item = (Token, Span)> {
    let mut lexer = Lexer { source, at: 0 };
    std::iter::from_fn(move || {
        loop {
            match lexer.next() {
                Ok((Token::End, _)) => return None,
                Ok(token) => return Some(token),
                Err(mistake) => lexer.at = mistake.span.end,
            }
        }
    })
}

/// Every name outside quotes, even in a text that does not parse.
pub fn names(source: &str) -> Vec<Name> {
    let name = |(token, span)| if let Token::Name(text) = token { Some(Name { text, span }) } else { None };
    scan(source).filter_map(name).collect()
}

/// Always ends with [`Token::End`].
pub fn tokens(source: &str) -> Result<Vec<(Token, Span)>, Mistake> {
    if source.len() > LONGEST_LABEL {
        return Err(Mistake::new(
            &(0..0),
            format!("this text is longer than the limit of {LONGEST_LABEL} bytes"),
        ));
    }
    let mut lexer = Lexer { source, at: 0 };
    let mut tokens = Vec::new();
    while !matches!(tokens.last(), Some((Token::End, _))) {
        tokens.push(lexer.next()?);
    }
    Ok(tokens)
}

struct Lexer<'a> {
    source: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn next(&mut self) -> Result<(Token, Span), Mistake> {
        self.take_while(char::is_whitespace);
        let start = self.at;
        let token = match self.rest().chars().next() {
            None => Token::End,
            Some(c) if starts_name(c) => {
                let word = self.take_while(continues_name);
                let keyword = KEYWORDS.iter().find(|&&keyword| keyword == word);
                keyword.map_or_else(|| Token::Name(word.to_owned()), |keyword| Token::Fixed(keyword))
            }
            Some('0'..='9') => self.number()?,
            Some(quote @ ('"' | '“')) => self.text(quote)?,
            Some(c) => {
                let Some(sign) = SIGNS.iter().find(|&&sign| self.rest().starts_with(sign)) else {
                    return Err(Mistake::new(
                        &(start..start + c.len_utf8()),
                        format!("`{c}` has no meaning here"),
                    ));
                };
                self.at += sign.len();
                Token::Fixed(match *sign {
                    "&&" => "and",
                    "||" => "or",
                    "!" => "not",
                    sign => sign,
                })
            }
        };
        Ok((token, start..self.at))
    }

    fn number(&mut self) -> Result<Token, Mistake> {
        let start = self.at;
        self.take_while(|c| c.is_ascii_digit());
        if self.rest().strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            self.at += 1;
            self.take_while(|c| c.is_ascii_digit());
        }
        let number = self.source[start..self.at].parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Token::Number).ok_or_else(|| Mistake::new(&(start..self.at), "this number is too large"))
    }

    fn text(&mut self, opening: char) -> Result<Token, Mistake> {
        let start = self.at;
        let closing = if opening == '"' { '"' } else { '”' };
        let mut text = String::new();
        let mut chars = self.rest().char_indices().skip(1);
        while let Some((offset, c)) = chars.next() {
            if c == closing {
                self.at += offset + c.len_utf8();
                return Ok(Token::Text(text));
            }
            text.push(if c == '\\' { chars.next().map_or(c, |(_, escaped)| escaped) } else { c });
        }
        Err(Mistake::new(&(start..self.source.len()), "this text has no closing quote"))
    }
}
