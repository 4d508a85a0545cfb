//! Parses types, fields and claims.

use super::cursor::{Parsed, Parser};
use super::lexer::Token;
use super::syntax::{Claim, ClaimForm, Name, TypeSyntax};
use crate::problem::Mistake;

/// Keeps the JSON form of any value within a small stack.
const DEEPEST_TYPE: usize = 8;

impl Parser {
    pub fn fields(&mut self) -> Parsed<Vec<(Name, TypeSyntax)>> {
        let mut fields = Vec::new();
        while *self.peek() != Token::End && !self.is_at(")") {
            let name = self.name("a field's name")?;
            self.expect(":", "`:` and the field's type")?;
            fields.push((name, self.ty()?));
            if !self.eat(",") {
                break;
            }
        }
        Ok(fields)
    }

    pub fn ty(&mut self) -> Parsed<TypeSyntax> {
        self.nesting += 1;
        if self.nesting > DEEPEST_TYPE {
            return Err(Mistake::new(
                &self.span(),
                format!("a type may be at most {DEEPEST_TYPE} levels deep"),
            ));
        }
        let is_range = match (self.peek(), self.ahead(1)) {
            (Token::Name(_), next) => matches!(next, Token::Fixed(".." | "(" | "+" | "-" | "*")),
            (first, _) => matches!(first, Token::Number(_) | Token::Fixed("-")),
        };
        let ty = if self.eat_before_name("list") {
            self.expect("of", "`of` and a type")?;
            TypeSyntax::List(Box::new(self.ty()?))
        } else if self.eat_before_name("table") {
            self.expect("of", "`of` and the type of its keys")?;
            let key = self.ty()?;
            self.expect("to", "`to` and the type of its values")?;
            TypeSyntax::Table(Box::new(key), Box::new(self.ty()?))
        } else if self.eat("(") {
            let fields = self.fields()?;
            self.expect(")", "`,` or `)`")?;
            TypeSyntax::Record(fields)
        } else if is_range {
            let min = self.sum()?;
            self.expect("..", "`..` and the largest value")?;
            TypeSyntax::Range(min, self.sum()?)
        } else {
            let what =
                "a type (`bool`, `0..3`, `low | high`, an agent, `number`, `text`, `tag`, `list of …`)";
            TypeSyntax::Names(self.separated("|", |parser| parser.name(what))?)
        };
        self.nesting -= 1;
        Ok(ty)
    }

    pub fn claim(&mut self) -> Parsed<Claim> {
        let mut for_every = Vec::new();
        while let Some(binder) = self.binder("every")? {
            for_every.push(binder);
        }
        let (first, first_span) = (self.peek().clone(), self.span());
        let forms =
            [("always", ClaimForm::Always), ("never", ClaimForm::Never), ("possible", ClaimForm::Possible)];
        let form = match forms.into_iter().find(|(word, _)| self.eat(word)) {
            Some((_, ClaimForm::Always)) if self.eat("possible") => ClaimForm::AlwaysPossible,
            found => found.map_or(ClaimForm::LeadsTo, |(_, form)| form),
        };
        let condition = self.term()?;
        let mut outcome = None;
        if form == ClaimForm::LeadsTo {
            if !self.eat("leads") {
                let mistake = Mistake::new(
                    &first_span,
                    "a claim starts with `always`, `never` or `possible`, or reads `P leads to Q`",
                );
                return Err(if let Token::Name(word) = first {
                    mistake.near(&word, forms.map(|(word, _)| word))
                } else {
                    mistake
                });
            }
            self.expect("to", "`to`")?;
            outcome = Some(self.term()?);
        }
        let every_step = self.eat("at");
        if every_step {
            self.expect("every", "`at every step`")?;
            self.expect("step", "`at every step`")?;
        }
        Ok(Claim { for_every, form, condition, outcome, every_step })
    }
}
