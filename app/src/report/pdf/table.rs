//! Sets a table across the page.

use egui::emath::{Align, Rangef};

use super::flow::{DENSE, Flow, Lines, TEXT, bold, inks};
use crate::diagram::Ink;
use crate::diagram::pen::Style;
use crate::report::document::{Cell, Table, Tone};
use crate::report::figure::ROOM;

/// A table with no more rows is kept on one page.
const SHORT: usize = 6;

fn styles(cell: &Cell, size: f32) -> [(Style, &str); 2] {
    let style = match cell.tone {
        Tone::Plain => Style { size, ..TEXT },
        Tone::Faint => Style { size, ink: Ink::Faint, ..TEXT },
        Tone::Strong => bold(size, Ink::Text),
        Tone::Verdict(standing) => bold(size, inks(standing).0),
    };
    [(style, &cell.text), (Style { size: DENSE.size.max(0.9 * size), ink: Ink::Faint, ..TEXT }, &cell.detail)]
}

impl Flow<'_> {
    pub fn table(&mut self, table: &Table) {
        let (size, padding) = if table.is_dense { (DENSE.size, 1.0) } else { (8.8, 2.5) };
        let head: Vec<_> = table.head.iter().map(|text| Cell::toned(Tone::Strong, text)).collect();
        let (inset, first) = (padding + 2.0, self.strips.len());
        let widths = self.column_widths(table, &head, size, inset);
        let set = |this: &mut Self, cells: &[Cell]| {
            let (mut left, mut row) = (inset, Vec::<Lines>::new());
            for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                let align = if table.numeric.contains(&column) { Align::Max } else { Align::Min };
                let parts = styles(cell, size).into_iter().filter(|(_, text)| !text.is_empty());
                let room = width - 2.0 * inset + 0.1;
                row.push(parts.flat_map(|(style, text)| this.cell(left, room, align, style, text)).collect());
                left += width;
            }
            this.space(padding);
            this.row(&row);
            this.keep();
            this.rule(padding, Ink::Rule);
        };
        set(self, &head);
        self.shade(first, Rangef::new(0.0, ROOM.x), Ink::Raised);
        let head = first..self.strips.len();
        for (at, cells) in table.rows.iter().enumerate() {
            if at < 2 || at + 1 == table.rows.len() || table.rows.len() <= SHORT {
                self.keep();
            }
            set(self, cells);
        }
        self.strips[head.end..].iter_mut().for_each(|strip| strip.head = head.clone());
    }

    /// Narrow columns get what they need, and the others share what is left.
    fn column_widths(&self, table: &Table, head: &[Cell], size: f32, inset: f32) -> Vec<f32> {
        let width = |(style, text): (Style, &str)| {
            self.fonts.width(style.face, &self.fonts.spelt_out(style.face, text)) * style.size
        };
        let widest = |column: usize| {
            let cells = table.rows.iter().filter_map(|cells| cells.get(column)).chain(head.get(column));
            cells.flat_map(|cell| styles(cell, size)).map(width).fold(0.0, f32::max) + 2.0 * inset
        };
        let mut widths: Vec<f32> = (0..head.len()).map(widest).collect();
        let mut order: Vec<usize> = (0..widths.len()).collect();
        order.sort_by(|&one, &other| widths[one].total_cmp(&widths[other]));
        let mut left = ROOM.x;
        for (done, &column) in order.iter().enumerate() {
            widths[column] = widths[column].min(left / (order.len() - done) as f32);
            left -= widths[column];
        }
        widths.into_iter().map(|width| width + left / head.len() as f32).collect()
    }
}
