//! Counts, lists and hints, as every message words them.

use std::fmt::Display;

/// The name of what has been given none.
pub const UNTITLED: &str = "Untitled";

/// As in "1 case" and "2 cases".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// As in "a, b and c". Of more than `most` items, the last counts the rest.
pub fn joined(items: impl IntoIterator<Item = impl Display>, most: usize, conjunction: &str) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > most {
        let more = items.drain(most.saturating_sub(1)..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {conjunction} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// One indented line for each item.
pub fn bullets(items: &[impl Display]) -> String {
    items.iter().map(|item| format!("\n  - {item}")).collect()
}

/// The end of a sentence about an unknown name; empty if no known one is near it.
pub fn did_you_mean(near: Option<&str>) -> String {
    near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// With a space for each character that would break the line, steer a terminal, or make XML ill-formed.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_counts_its_rest() {
        let first = |count| joined(1..=count, 3, "or");
        assert_eq!([0, 1, 2, 3, 4].map(first), ["", "1", "1 or 2", "1, 2 or 3", "1, 2 or 2 more"]);
    }
}
