//! A document for a review, without its pictures.

use super::document::{Block, Cell, Document, KIND_OF_DOCUMENT, Step, Table, mark};

/// Text that no Markdown reader takes for anything else.
fn plain(text: &str) -> String {
    let mut escaped = String::new();
    let text = text.trim();
    // At the start of a line more can be markup than within it.
    let start = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let opens_a_block = at == start && "-+=.)".contains(c) && !rest.starts_with(char::is_alphanumeric);
        if "\\`*_[]<>|&~#$@".contains(c) || opens_a_block || c == ':' && rest.starts_with('/') {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let cell = |cell: &Cell| match cell.detail.trim() {
        "" => plain(&cell.text),
        detail => format!("{} — {}", plain(&cell.text), plain(detail)),
    };
    let rule = (0..table.head.len()).map(|at| if table.numeric.contains(&at) { "--:|" } else { "---|" });
    let head =
        [row(table.head.iter().map(|it| plain(it)).collect()), format!("|{}", rule.collect::<String>())];
    lines(head.into_iter().chain(table.rows.iter().map(|cells| row(cells.iter().map(cell).collect()))))
}

fn step(step: &Step) -> String {
    let indent = " ".repeat(step.number.to_string().len() + 2);
    let details = step.details.iter().map(|it| plain(it));
    let details = details.chain(step.caveats.iter().map(|it| format!("*{}*", plain(it))));
    let title = format!("{}. **{}**", step.number, plain(&step.title));
    lines([title].into_iter().chain(details.map(|detail| format!("{indent}- {detail}"))))
}

pub fn markdown(document: &Document) -> String {
    let blocks = document.numbered().filter_map(|(number, block)| {
        Some(match block {
            Block::Heading(text) => format!("## {number}. {}", plain(text)),
            Block::Subheading(text) => format!("### {}", plain(text)),
            Block::Paragraph(text) | Block::Aside(text) => plain(text),
            Block::Banner(standing, text) => format!("**{} {}**", mark(*standing), plain(text)),
            Block::Facts(facts) => {
                lines(facts.iter().map(|(name, fact)| format!("- {}: {}", plain(name), plain(fact))))
            }
            Block::Table(it) => table(it),
            Block::Figure(_, caption) => {
                format!("*Figure {number}, in the HTML and PDF reports. {}*", plain(caption))
            }
            Block::Steps(steps) => lines(steps.iter().map(step)),
            Block::Bullets(items) | Block::Index(items) => {
                lines(items.iter().map(|item| format!("- {}", plain(item))))
            }
            Block::Contents => return None,
        })
    });
    let title = format!("# {}: {KIND_OF_DOCUMENT}", plain(&document.title));
    [title].into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n") + "\n"
}
