//! Changes to tags, and how they are written into a site's lists.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use netwright_model::site::{Enrolled, ReaderKind, Site, Tag, TagList, Unreadable};
use netwright_model::tag::TagId;

use super::sheet::Row;
use super::{Expiry, Outcome, TagError};

/// What is said of a tag. Whatever is left empty stays as the site has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub holder: String,
    /// The site's lists, in any case. A new tag needs at least one.
    pub groups: Vec<String>,
    pub expires: Option<Expiry>,
}

pub struct Editor<'a> {
    site: &'a Site,
    readers: Vec<ReaderKind>,
    before: BTreeMap<TagId, Enrolled>,
    /// In the order in which new entries are written.
    edited: Vec<Enrolled>,
    pub outcome: Outcome,
}

impl<'a> Editor<'a> {
    pub fn new(site: &'a Site) -> Self {
        let (edited, outcome) = Default::default();
        Self { site, readers: site.reader_kinds(), before: site.tags(), edited, outcome }
    }

    pub fn readers(&self) -> &[ReaderKind] {
        &self.readers
    }

    pub fn today(&self) -> Date {
        super::today(self.site)
    }

    pub fn add(&mut self, id: &TagId, details: &Details) -> Result<(), TagError> {
        let holder = details.holder.trim();
        match self.before.get(id).map(|it| &it.tag) {
            Some(tag) if tag.revoked => Err(TagError::Revoked(id.clone())),
            Some(tag) if !holder.is_empty() && !tag.holder.is_empty() && tag.holder != holder => {
                Err(TagError::Taken(id.clone(), tag.holder.clone()))
            }
            _ => self.apply(self.present(id), details),
        }
    }

    pub fn add_new(&mut self, id: &TagId, details: &Details) -> Result<(), TagError> {
        match self.before.get(id).filter(|it| !it.tag.revoked) {
            Some(known) => Err(TagError::Taken(id.clone(), known.tag.holder.clone())),
            None => self.add(id, details),
        }
    }

    /// The nodes are to hear of it even if the site lacks the tag, since theirs may be an older one.
    pub fn set_revoked(&mut self, id: &TagId, revoked: bool) -> Result<(), TagError> {
        let outcome = &mut self.outcome;
        if revoked { &mut outcome.revoked } else { &mut outcome.reinstated }.insert(id.clone());
        let Some(mut known) = self.before.get(id).cloned() else {
            outcome.unknown.insert(id.clone());
            return Ok(());
        };
        outcome.needs_deploying |= !revoked;
        known.tag.revoked = revoked;
        self.apply(known, &Details::default())
    }

    pub fn has(&self, enrolled: &Enrolled) -> bool {
        self.before.get(&enrolled.tag.id) == Some(enrolled)
    }

    pub fn replace(&mut self, old: &Tag, new: Option<Enrolled>) -> Result<(), TagError> {
        if let Some(Enrolled { tag, groups }) = new {
            self.outcome.reinstated.extend((old.revoked && !tag.revoked).then(|| tag.id.clone()));
            return self
                .apply(Enrolled { tag, groups: Vec::new() }, &Details { groups, ..Details::default() });
        }
        self.count(&Tag::new(old.id.clone()), &[]);
        self.edited.push(Enrolled { tag: Tag::new(old.id.clone()), groups: Vec::new() });
        Ok(())
    }

    /// The groups that a row names replace the tag's. Without any, it joins the `usual` ones.
    pub fn merge(&mut self, row: &Row, usual: &[String]) -> Result<(), TagError> {
        let mut enrolled = self.present(&row.id);
        enrolled.tag.revoked |= row.revoked;
        if row.details.groups.is_empty() {
            return self.apply(enrolled, &Details { groups: usual.to_vec(), ..row.details.clone() });
        }
        enrolled.groups.clear();
        self.apply(enrolled, &row.details)
    }

    fn present(&self, id: &TagId) -> Enrolled {
        self.before
            .get(id)
            .cloned()
            .unwrap_or_else(|| Enrolled { tag: Tag::new(id.clone()), groups: Vec::new() })
    }

    fn apply(
        &mut self,
        Enrolled { mut tag, mut groups }: Enrolled,
        details: &Details,
    ) -> Result<(), TagError> {
        let known = self.before.contains_key(&tag.id);
        if let Some(problem) = Unreadable::by(&self.readers, &tag.id).filter(|_| !known) {
            return Err(TagError::Unreadable(problem));
        }
        if !details.holder.trim().is_empty() {
            details.holder.trim().clone_into(&mut tag.holder);
        }
        tag.expires = details.expires.map_or(tag.expires, Expiry::last_day);
        for name in details.groups.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            let name = self.group(name);
            if !groups.contains(&name) {
                groups.push(name);
            }
        }
        if groups.is_empty() {
            return Err(TagError::NoGroup(
                tag.id,
                self.site.lists.iter().map(|it| it.name.clone()).collect(),
            ));
        }
        self.count(&tag, &groups);
        self.edited.push(Enrolled { tag, groups });
        Ok(())
    }

    /// The site's spelling of a group.
    fn group(&mut self, name: &str) -> String {
        let known = || self.site.lists.iter().map(|list| &list.name).chain(&self.outcome.new_groups);
        let found =
            known().find(|it| *it == name).or_else(|| known().find(|it| it.eq_ignore_ascii_case(name)));
        found.cloned().unwrap_or_else(|| {
            self.outcome.new_groups.push(name.to_owned());
            name.to_owned()
        })
    }

    fn count(&mut self, tag: &Tag, groups: &[String]) {
        let is_same =
            |old: &Enrolled| old.tag == *tag && BTreeSet::from_iter(&old.groups) == groups.iter().collect();
        let (outcome, old) = (&mut self.outcome, self.before.get(&tag.id));
        match old {
            None => outcome.added += 1,
            Some(old) if is_same(old) => outcome.unchanged += 1,
            Some(_) => outcome.changed += 1,
        }
        outcome.needs_deploying |= old.is_none_or(|old| !tag.revoked && !is_same(old));
        outcome.revoked.extend(tag.revoked.then(|| tag.id.clone()));
    }

    pub fn finish(mut self) -> (Site, Outcome) {
        let mut site = self.site.clone();
        let new = |name: &String| TagList { name: name.clone(), tags: Vec::new() };
        site.lists.extend(self.outcome.new_groups.iter().map(new));
        let edited: BTreeMap<_, _> = self.edited.iter().map(|it| (&it.tag.id, it)).collect();
        for list in &mut site.lists {
            list.tags.retain_mut(|entry| {
                let Some((edited, old)) = edited.get(&entry.id).zip(self.before.get(&entry.id)) else {
                    return true;
                };
                update(entry, old, edited);
                edited.groups.contains(&list.name)
            });
            let there: BTreeSet<_> = list.tags.iter().map(|tag| tag.id.clone()).collect();
            let joining =
                self.edited.iter().filter(|it| it.groups.contains(&list.name) && !there.contains(&it.tag.id));
            list.tags.extend(joining.map(|it| it.tag.clone()));
        }
        if site.time_zone.is_none() && self.edited.iter().any(|it| it.tag.expires.is_some()) {
            site.time_zone = Some(super::local_zone());
            self.outcome.time_zone.clone_from(&site.time_zone);
        }
        (site, self.outcome)
    }
}

/// Changes in one of a tag's entries only what the edit changes, since the entries may differ.
fn update(entry: &mut Tag, old: &Enrolled, new: &Enrolled) {
    // An entry that goes may be the only one with the holder or the last day.
    let loses_entry = old.groups.iter().any(|group| !new.groups.contains(group));
    if new.tag.holder != old.tag.holder || loses_entry && entry.holder.is_empty() {
        entry.holder.clone_from(&new.tag.holder);
    }
    if new.tag.expires != old.tag.expires || loses_entry {
        entry.expires = new.tag.expires;
    }
    entry.revoked = new.tag.revoked;
}
