//! A site's tags. Its lists are their groups, so a tag has one entry in each of its lists.
//!
//! Revocation and expiry belong to the tag: where its entries disagree, the strictest holds in all.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{ReaderKind, Site};
use crate::design::is_default;
use crate::tag::TagId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TagList {
    pub name: String,
    pub tags: Vec<Tag>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tag {
    pub id: TagId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub holder: String,
    /// The last day on which it works, in the site's time zone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires: Option<Date>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revoked: bool,
}

/// All that a site says of one tag.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Enrolled {
    #[serde(flatten)]
    pub tag: Tag,
    pub groups: Vec<String>,
}

/// Why a tag opens nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lapse {
    Revoked,
    /// With its last day.
    Expired(Date),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub tag: TagId,
    readers: Vec<ReaderKind>,
}

impl Tag {
    pub fn new(id: TagId) -> Self {
        Self { id, holder: String::new(), expires: None, revoked: false }
    }

    pub fn lapse(&self, today: Date) -> Option<Lapse> {
        let expiry = self.expires.filter(|last| *last < today).map(Lapse::Expired);
        self.revoked.then_some(Lapse::Revoked).or(expiry)
    }

    /// In words: why it opens nothing, or else its last day.
    pub fn standing(&self, today: Date) -> Option<String> {
        let until = || self.expires.map(|last| format!("until {last}"));
        self.lapse(today).map(|lapse| lapse.to_string()).or_else(until)
    }
}

impl fmt::Display for Lapse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Revoked => f.write_str("revoked"),
            Self::Expired(last) => write!(f, "expired after {last}"),
        }
    }
}

impl Unreadable {
    /// `None` if one of the readers can read the tag.
    pub fn by(readers: &[ReaderKind], tag: &TagId) -> Option<Self> {
        (!readers.iter().any(|kind| kind.reads(tag)))
            .then(|| Self { tag: tag.clone(), readers: readers.to_vec() })
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids: Vec<_> = self.readers.iter().map(|kind| kind.describe_ids()).collect();
        write!(f, "no reader can read {}: {}, not all zero", self.tag, ids.join("; "))
    }
}

impl Site {
    pub(super) fn entries(&self) -> impl Iterator<Item = &Tag> {
        self.lists.iter().flat_map(|list| &list.tags)
    }

    /// Each tag once, by its id.
    pub fn tags(&self) -> BTreeMap<TagId, Enrolled> {
        let mut all = BTreeMap::new();
        for (list, entry) in self.lists.iter().flat_map(|list| list.tags.iter().map(move |tag| (list, tag))) {
            let Enrolled { tag, groups } = all
                .entry(entry.id.clone())
                .or_insert_with(|| Enrolled { tag: entry.clone(), groups: Vec::new() });
            if tag.holder.is_empty() {
                tag.holder.clone_from(&entry.holder);
            }
            tag.expires = tag.expires.into_iter().chain(entry.expires).min();
            tag.revoked |= entry.revoked;
            if !groups.contains(&list.name) {
                groups.push(list.name.clone());
            }
        }
        all
    }

    /// The tags that open nothing on this day.
    pub fn lapsed(&self, today: Date) -> BTreeMap<TagId, Lapse> {
        self.entries().filter_map(|tag| Some((tag.id.clone(), tag.lapse(today)?))).collect()
    }

    /// Says whether that changed anything.
    pub fn revoke(&mut self, ids: &BTreeSet<TagId>) -> bool {
        let mut has_changed = false;
        for tag in self.lists.iter_mut().flat_map(|list| &mut list.tags).filter(|tag| ids.contains(&tag.id)) {
            has_changed |= !std::mem::replace(&mut tag.revoked, true);
        }
        has_changed
    }
}
