//! The report for a review, without its pictures.

use super::content::{Block, KIND_OF_DOCUMENT, content, mark, repetition};
use crate::analysis::{Analysis, Story, Subject};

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

fn row(cells: &[String]) -> String {
    format!("| {} |", cells.iter().map(|cell| plain(cell)).collect::<Vec<_>>().join(" | "))
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

fn story(story: &Story) -> String {
    let steps = story.steps.iter().zip(1..).flat_map(|(step, number): (_, usize)| {
        let indent = " ".repeat(number.to_string().len() + 2);
        let details = step
            .details
            .iter()
            .map(|it| plain(it))
            .chain(step.caveats.iter().map(|it| format!("*{}*", it.text())));
        [format!("{number}. **{}**", plain(&step.title))]
            .into_iter()
            .chain(details.map(move |detail| format!("{indent}- {detail}")))
    });
    lines(steps.chain(repetition(story).map(|text| format!("\n{text}"))))
}

pub fn markdown(subject: &Subject, analysis: &Analysis) -> String {
    let content = content(subject, analysis);
    let blocks = content.blocks.iter().filter_map(|block| {
        Some(match block {
            Block::Heading(text) => format!("## {}", plain(text)),
            Block::Subheading(text) => format!("### {}", plain(text)),
            Block::Paragraph(text) => plain(text),
            Block::Headline(standing, text) => format!("**{} {text}**", mark(*standing)),
            Block::Facts(facts) => {
                lines(facts.iter().map(|(name, fact)| format!("- {name}: {}", plain(fact))))
            }
            Block::Table(table) => {
                let rule = format!("|{}", "---|".repeat(table.head.len()));
                lines([row(&table.head), rule].into_iter().chain(table.rows.iter().map(|cells| row(cells))))
            }
            Block::Story(it) => story(it),
            Block::Picture(..) => return None,
            Block::Bullets(items) | Block::Index(items) => {
                lines(items.iter().map(|item| format!("- {}", plain(item))))
            }
        })
    });
    let title = format!("# {}: {KIND_OF_DOCUMENT}", plain(content.title));
    [title].into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n") + "\n"
}
