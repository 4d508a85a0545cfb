//! Whom a question, an alert or a list of tasks is for.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::resolve::NOBODY;
use crate::value::Value;

/// `nurse` for all nurses, `nurse[Nurse 3]` for one, and `nurse[]` where the selector was missing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Addressee {
    /// One of a design's `people`.
    pub kind: String,
    pub selector: Option<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{0}` is not a kind of person such as `porter`, or one with a selector such as `occupant[2]`")]
pub struct BadAddressee(String);

impl Addressee {
    /// The selector that a value makes. One that names nobody is empty.
    pub fn selector_of(value: &Value) -> String {
        let names_nobody = *value == Value::Missing || *value == Value::symbol(NOBODY);
        if names_nobody { String::new() } else { value.to_string() }
    }

    pub fn is_missing(&self) -> bool {
        self.selector.as_deref() == Some("")
    }

    /// Whether what is addressed so is for a person who is `other`.
    pub fn reaches(&self, other: &Self) -> bool {
        self.kind == other.kind
            && !self.is_missing()
            && (self.selector.is_none() || self.selector == other.selector)
    }
}

impl FromStr for Addressee {
    type Err = BadAddressee;

    fn from_str(text: &str) -> Result<Self, BadAddressee> {
        let bad = || BadAddressee(text.to_owned());
        let (kind, selector) = match text.split_once('[') {
            Some((kind, rest)) => (kind, Some(rest.strip_suffix(']').ok_or_else(bad)?)),
            None => (text, None),
        };
        let addressee = || Self { kind: kind.to_owned(), selector: selector.map(str::to_owned) };
        crate::label::is_name(kind).then(addressee).ok_or_else(bad)
    }
}

impl TryFrom<String> for Addressee {
    type Error = BadAddressee;

    fn try_from(text: String) -> Result<Self, BadAddressee> {
        text.parse()
    }
}

impl From<Addressee> for String {
    fn from(addressee: Addressee) -> Self {
        addressee.to_string()
    }
}

impl fmt::Display for Addressee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        self.selector.iter().try_for_each(|selector| write!(f, "[{selector}]"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selector_reaches_only_its_own_person_and_a_missing_one_nobody() {
        let all = ["nurse", "nurse[1]", "nurse[11]", "nurse[Home[1]]", "nurse[]", "porter[1]"];
        let reached = |to: &str| -> Vec<_> {
            let to: Addressee = to.parse().unwrap();
            all.into_iter().filter(|other| to.reaches(&other.parse().unwrap())).collect()
        };
        assert_eq!(reached("nurse"), all[..5]);
        assert_eq!(reached("nurse[1]"), ["nurse[1]"]);
        assert_eq!(reached("nurse[Home[1]]"), ["nurse[Home[1]]"]);
        assert!(reached("nurse[]").is_empty() && reached("nurse[2]").is_empty());
        all.iter().for_each(|text| assert_eq!(text.parse::<Addressee>().unwrap().to_string(), *text));
        ["", "[1]", "nurse[1", "a b"].iter().for_each(|text| assert!(text.parse::<Addressee>().is_err()));
    }
}
