//! An analysis for people and for scripts.

mod content;
mod html;
mod json;
mod junit;
mod markdown;
mod pdf;
mod text;

use netwright_verifier::StateSpace;

pub use html::html;
pub use json::json;
pub use text::text;

use crate::analysis::{Analysis, Subject};
use crate::output::OutputError;

pub type Render = fn(&Subject, &Analysis) -> Result<Vec<u8>, OutputError>;

pub const FORMATS: &[(&str, Render)] = &[
    ("html", |subject, analysis| Ok(html(subject, analysis).into())),
    ("pdf", pdf::pdf),
    ("md", |subject, analysis| Ok(markdown::markdown(subject, analysis).into())),
    ("json", |subject, analysis| Ok(json(subject, analysis).into())),
    ("xml", |subject, analysis| Ok(junit::junit(subject, analysis).into())),
];

pub fn counted(count: u64, noun: &str) -> String {
    with_noun(count.to_string(), noun)
}

fn with_noun(count: String, noun: &str) -> String {
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// The size of the net and of its state space.
pub fn size(subject: &Subject, analysis: &Analysis) -> String {
    let net = subject.net();
    let space = match &analysis.state_space {
        Some(Ok(StateSpace::Finite(counts))) => {
            format!(
                "{}, {}",
                with_noun(counts.states.to_string(), "marking"),
                with_noun(counts.edges.to_string(), "edge")
            )
        }
        Some(Ok(StateSpace::Infinite)) => "infinitely many markings".to_owned(),
        Some(Err(reason)) => {
            format!("at least {} ({reason})", counted(analysis.markings_visited.max(1), "marking"))
        }
        None => "markings not counted".to_owned(),
    };
    format!(
        "{}, {}; {space}",
        counted(net.places.len() as u64, "place"),
        counted(net.transitions.len() as u64, "transition")
    )
}
