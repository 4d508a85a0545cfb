//! The id of an RFID tag.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A tag's id bytes. It is written as hex digits, in either case, with or without separators.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TagId(Vec<u8>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a tag id: write its bytes as pairs of hex digits, such as 1F00644BB6")]
pub struct BadTagId(String);

impl TagId {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// Reads pairs of hex digits, which colons, dashes or spaces may separate.
pub fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let text = text.trim();
    let text = text.strip_prefix("0x").unwrap_or(text);
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
    let bytes: Vec<u8> = text
        .split(|c: char| c == ':' || c == '-' || c.is_whitespace())
        .flat_map(|group| group.as_bytes().chunks(2))
        .map(|pair| Some(digit(pair[0])? << 4 | digit(*pair.get(1)?)?))
        .collect::<Option<_>>()?;
    (!bytes.is_empty()).then_some(bytes)
}

impl FromStr for TagId {
    type Err = BadTagId;

    fn from_str(text: &str) -> Result<Self, BadTagId> {
        hex_bytes(text).map(Self).ok_or_else(|| BadTagId(text.to_owned()))
    }
}

impl TryFrom<String> for TagId {
    type Error = BadTagId;

    fn try_from(text: String) -> Result<Self, BadTagId> {
        text.parse()
    }
}

impl From<TagId> for String {
    fn from(tag: TagId) -> Self {
        tag.to_string()
    }
}

impl fmt::Display for TagId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02X}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_gives_the_same_id() {
        for text in ["1F00644BB6", "1f00644bb6", "1f:00:64:4b:b6", " 1F 00 64 4B B6 ", "0x1F00644BB6"] {
            assert_eq!(text.parse::<TagId>().unwrap().to_string(), "1F00644BB6");
        }
    }

    #[test]
    fn half_bytes_and_other_letters_are_refused() {
        for text in ["", "1F0", "1:F", "zz", "é0"] {
            assert!(text.parse::<TagId>().is_err(), "{text}");
        }
    }
}
