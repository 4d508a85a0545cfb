//! One page of the record. As text it is a line of JSON for its head, and one for each entry.

use std::io;

use netwright_model::{
    device::{Amount, Quantity},
    id::{RoleId, TransitionId},
    net::{Marking, Net},
    program::{Digest, OpenId},
    tag::TagId,
};
use serde::{Deserialize, Serialize};

use crate::control::Level;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub head: Head,
    pub entries: Vec<Entry>,
}

/// How things stood before a page's first entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub number: u64,
    pub unix_millis: u64,
    pub digest: Digest,
    /// The roles that emulators filled.
    pub emulated: Vec<String>,
    pub marking: Marking,
    /// Open beliefs, as they are shown. A run's first page leaves them to its first entry.
    pub beliefs: Vec<(OpenId, String)>,
}

/// An input and all that followed from it, or only lines of the log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub unix_millis: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fired: Vec<TransitionId>,
    /// The card that was shown, if that was the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<Card>,
    /// The number that a device reported, if that was the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<(RoleId, Quantity, Option<Amount>)>,
    /// The open beliefs that changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub beliefs: Vec<(OpenId, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: TagId,
    /// As the site named them then.
    pub holder: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub level: Level,
    pub source: String,
    pub text: String,
}

/// Adds a head or an entry to a page's text.
pub(crate) fn append(text: &mut Vec<u8>, item: &impl Serialize) {
    // Neither holds a map, and memory takes any write.
    let _ = serde_json::to_writer(&mut *text, item);
    text.push(b'\n');
}

impl Page {
    pub(super) fn parse(text: &[u8]) -> io::Result<Self> {
        let mut json = serde_json::Deserializer::from_slice(text);
        Ok(Self { head: Head::deserialize(&mut json)?, entries: json.into_iter().collect::<Result<_, _>>()? })
    }

    /// The marking after the last entry; `None` if the page is no path of this net.
    pub fn replay(&self, net: &Net) -> Option<Marking> {
        let mut marking = Some(self.head.marking.clone()).filter(|it| it.0.len() == net.places.len())?;
        for id in self.entries.iter().flat_map(|entry| &entry.fired) {
            marking.fire(net.transitions.get(id.index())?).ok()?;
        }
        Some(marking)
    }
}
