//! Rows of cells, lined up for a terminal.

use netwright_model::words::printable;

/// One long cell does not push the other rows' cells out of view.
const WIDEST: usize = 80;

/// A line for each row.
pub fn lined_up(rows: &[Vec<impl AsRef<str>>]) -> Vec<String> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.as_ref().chars().count().clamp(*width, WIDEST);
        }
    }
    let lines = rows.iter().map(|row| {
        let cells = widths.iter().zip(row);
        let cells = cells.map(|(&width, cell)| format!("{:width$}  ", printable(cell.as_ref())));
        cells.collect::<String>().trim_end().to_owned()
    });
    lines.collect()
}
