//! The secret in a person's link.

use std::fmt;

use serde::{Deserialize, Serialize};

/// 128 bits from the system's generator. It has no `Display`, so that it cannot slip into a message.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Token(u128);

impl Token {
    pub fn new() -> Result<Self, getrandom::Error> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map(|()| Self(u128::from_be_bytes(bytes)))
    }

    pub fn read(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().map(Self)
    }

    /// After `#`, which a browser sends to no server or proxy as part of an address.
    pub fn link(self, page: &str) -> String {
        format!("{page}#{:032x}", self.0)
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(…)")
    }
}
