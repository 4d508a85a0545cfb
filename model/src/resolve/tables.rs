//! Checks the tables that a design wants of its site.

use super::reasoners::Checking;
use super::{Resolver, Type};
use crate::design::{self, Element};
use crate::id::with_ids;
use crate::label::parse_type;
use crate::problem::Mistake;
use crate::program::table::{CellKind, Column, Table};

fn cell_kind(ty: &Type) -> Option<CellKind> {
    Some(match ty {
        Type::Bool => CellKind::Truth,
        Type::Number => CellKind::Number,
        Type::Int(min, max) => CellKind::Range(*min, *max),
        Type::Text => CellKind::Text,
        Type::Tag => CellKind::Tag,
        Type::Symbols(members) => CellKind::Among(members.clone()),
        Type::List(item) if !matches!(**item, Type::List(_)) => CellKind::List(Box::new(cell_kind(item)?)),
        _ => return None,
    })
}

impl Resolver<'_> {
    pub(super) fn tables(&mut self) {
        let mut problems = Vec::new();
        for (id, drawn) in with_ids(&self.design.tables) {
            let table =
                self.table(&mut Checking { element: Element::Table(id), problems: &mut problems }, drawn);
            self.resolved.tables.push(table);
        }
        self.problems.append(&mut problems);
    }

    fn table(&self, check: &mut Checking, drawn: &design::Table) -> (Table, Type) {
        check.names("columns", drawn.columns.iter().map(|it| &it.name), &[]);
        if !(1..=Table::MOST_COLUMNS).contains(&drawn.columns.len()) {
            check.refuse(format!("a table has from 1 to {} columns", Table::MOST_COLUMNS));
        }
        let (mut columns, mut fields) = (Vec::new(), Vec::new());
        for (at, it) in drawn.columns.iter().enumerate() {
            let typed = self.column_type(&it.ty, at == 0);
            let (ty, kind) = check.keep(&it.ty, typed).unwrap_or((Type::Any, CellKind::Text));
            let (name, heading, unit) = (it.name.clone(), it.heading.clone(), it.unit.trim().to_owned());
            fields.push((name.clone(), ty));
            columns.push(Column { name, kind, rule: it.rule, heading, unit });
        }
        let key = fields.first().map_or(Type::Any, |(_, ty)| ty.clone());
        (
            Table { name: drawn.name.clone(), columns },
            Type::Table(Box::new(key), Box::new(Type::record(fields))),
        )
    }

    fn column_type(&self, text: &str, is_key: bool) -> Result<(Type, CellKind), Mistake> {
        let ty = self.ty(&parse_type(text)?)?;
        let problem = match cell_kind(&ty) {
            Some(CellKind::Number) if is_key => return Ok((ty, CellKind::Whole)),
            Some(CellKind::List(_)) if is_key => "the first column is the key, which cannot be a list",
            Some(kind) => return Ok((ty, kind)),
            None => {
                "a column holds `bool`, `number`, a range, `text`, `tag`, `low | high`, or a list of one of those"
            }
        };
        Err(Mistake::new(&(0..text.len()), problem))
    }
}
