//! A label's parts and words, by the compiler's lexer. Unlike the compiler, a picture must make do with
//! half-typed labels.

use std::ops::Range;

use netwright_model::label::{Token, scan};

use super::Ink;

/// The trigger, the guard and each action.
pub(super) fn of_label(label: &str) -> Vec<(Range<usize>, Ink)> {
    parts(label, Ink::Trigger)
}

/// Each of a state's entry or exit actions.
pub(super) fn of_actions(actions: &str) -> Vec<(Range<usize>, Ink)> {
    parts(actions, Ink::Action)
}

/// The trigger with the guard.
pub(super) fn before_actions(label: &str) -> &str {
    let actions = of_label(label).into_iter().find(|(_, ink)| *ink == Ink::Action);
    label[..actions.map_or(label.len(), |(part, _)| part.start)].trim()
}

fn parts(text: &str, mut ink: Ink) -> Vec<(Range<usize>, Ink)> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let has_term = matches!(scan(text).next(), Some((Token::Fixed("when" | "after"), _)));
    let mut previous = (Token::End, 0..0);
    for (token, span) in scan(text) {
        // In a trigger's term, a bracket may begin an index or a list.
        let continues_term = has_term
            && match previous.0 {
                Token::Name(_) | Token::Fixed(")" | "]") => previous.1.end == span.start,
                Token::Fixed(word) => ["in", "==", "!="].contains(&word),
                _ => false,
            };
        let cut = match token {
            Token::Fixed("[") if depth == 0 && ink == Ink::Trigger && !continues_term => {
                Some((span.start, Ink::Guard))
            }
            Token::Fixed("/") if depth == 0 && ink != Ink::Action => Some((span.start, Ink::Action)),
            Token::Fixed(";") => Some((span.end, Ink::Action)),
            _ => None,
        };
        match token {
            Token::Fixed("[" | "(" | "{") => depth += 1,
            Token::Fixed("]" | ")" | "}") => depth = depth.saturating_sub(1),
            _ => {}
        }
        if let Some((end, next)) = cut {
            parts.push((start..end, ink));
            (start, ink) = (end, next);
        }
        previous = (token, span);
    }
    parts.push((start..text.len(), ink));
    parts
}

/// The names and keywords outside quotes.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut end_of_number = None;
    scan(text).filter_map(move |(token, span)| {
        let is_word = match token {
            // The unit of `5s` names nothing.
            Token::Name(_) => end_of_number != Some(span.start),
            Token::Fixed(_) => text[span.clone()].starts_with(char::is_alphabetic),
            Token::Number(_) => {
                end_of_number = Some(span.end);
                false
            }
            Token::Text(_) | Token::End => false,
        };
        is_word.then(|| &text[span])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagram::talk::sent_by;

    #[test]
    fn a_label_is_parted_as_the_compiler_parts_it() {
        for parts in [
            &["go", r#"[name == "a\"] / b"]"#, r#"/ log "c\"; d";"#, "x = 1"][..],
            &["go", "[name == “a] / b”]", "/ log “c; d”"],
            &["when Saw[2].busy and n in [1, 2]", "[a / 2 > 1]", "/ x = a / 2"],
            &["go", "/ log \"half; typed"],
        ] {
            let label = parts.join(" ");
            let found: Vec<_> = of_label(&label).into_iter().map(|(part, _)| label[part].trim()).collect();
            assert_eq!(found, parts);
        }
        assert_eq!(before_actions("go [a / 2 > 1]/ x = 1"), "go [a / 2 > 1]");
    }

    #[test]
    fn quoted_text_has_no_words_and_sends_nothing() {
        let label = r#"after 5s / log "6\" pipe"; send café to Hub; log “then; send tea to Hub”"#
            .replace('é', "e\u{301}");
        assert_eq!(
            words(&label).collect::<Vec<_>>(),
            ["after", "log", "send", "cafe\u{301}", "to", "Hub", "log"]
        );
        assert_eq!(sent_by(&label), "cafe\u{301}");
    }
}
