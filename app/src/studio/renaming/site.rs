//! What a row of renamings comes to for the names in a site.

use netwright_model::design::{Element, PartKind};
use netwright_model::site::Site;
use serde::{Deserialize, Serialize};

use super::{Renaming, is};

/// The names that a site has yet to change. They all change at once, so two may swap.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NewNames(Vec<NewName>);

/// The site has a new name for something else.
#[derive(Debug, thiserror::Error)]
#[error(
    "it has both `{old}` and `{new}`, and the design's `{old}` is now `{new}`. \
     Choose another name, or undo the renaming and take `{new}` out of the site first"
)]
pub struct Clash {
    old: String,
    new: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct NewName {
    kind: Kind,
    in_site: String,
    in_design: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    Role,
    Agent,
    List,
    Table,
    /// Of the table that has this name in the design.
    Column(String),
    Person,
    Schedule,
}

/// A kind's names in a site. One list serves reading and changing, so that no name is found but left unchanged.
macro_rules! names {
    ($kind:expr, $site:ident, $iter:ident $(, $mut:tt)?) => {
        match $kind {
            Kind::Role => Vec::from_iter($site.roles.$iter().map(|it| &$($mut)? it.name)),
            Kind::Agent => $site.nodes.$iter().flat_map(|it| it.agents.$iter()).collect(),
            Kind::List => $site.lists.$iter().map(|it| &$($mut)? it.name).collect(),
            Kind::Table => $site.tables.$iter().map(|it| &$($mut)? it.name).collect(),
            Kind::Column(table) => {
                $site.tables.$iter().filter(|it| it.name == *table).flat_map(|it| it.columns.$iter()).collect()
            }
            Kind::Person => $site.persons.$iter().flat_map(|it| it.is.$iter()).map(|it| &$($mut)? it.kind).collect(),
            Kind::Schedule => $site.schedules.$iter().map(|it| &$($mut)? it.name).collect(),
        }
    };
}

impl Kind {
    fn of(renaming: &Renaming) -> Option<Self> {
        Some(match renaming.element {
            Element::Device(..) => Self::Role,
            Element::Agent(_) => Self::Agent,
            Element::List(_) => Self::List,
            Element::Table(_) => match &renaming.part {
                Some((PartKind::Column, table)) => Self::Column(table.clone()),
                _ => Self::Table,
            },
            Element::Person(_) => Self::Person,
            Element::Schedule(_) => Self::Schedule,
            _ => return None,
        })
    }

    fn has(&self, site: &Site, wanted: &str) -> bool {
        names!(self, site, iter).iter().any(|name| is(name, wanted))
    }
}

impl NewNames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, renaming: &Renaming) {
        let (Some(kind), Renaming { old, new, .. }) = (Kind::of(renaming), renaming) else { return };
        if kind == Kind::Table {
            let columns =
                self.0.iter_mut().filter(|it| matches!(&it.kind, Kind::Column(table) if table == old));
            columns.for_each(|it| it.kind = Kind::Column(new.clone()));
        }
        // Whatever had the new name has been deleted since.
        self.0.retain(|it| it.kind != kind || it.in_design != *new);
        // The site's name may stand for another element than the one that has it in the design by now.
        let is_spoken_for = self.0.iter().any(|it| it.kind == kind && it.in_site == *old);
        match self.0.iter_mut().find(|it| it.kind == kind && it.in_design == *old) {
            Some(earlier) => new.clone_into(&mut earlier.in_design),
            None if is_spoken_for => {}
            None => self.0.push(NewName { kind, in_site: old.clone(), in_design: new.clone() }),
        }
        self.0.retain(|it| it.in_site != it.in_design);
    }

    pub fn given_to(&self, site: &Site) -> Result<Site, Clash> {
        // A column is found by its table's new name.
        let (columns, others) = self.0.iter().cloned().partition(|it| matches!(it.kind, Kind::Column(_)));
        Self(columns).at_once(&Self(others).at_once(site)?)
    }

    fn at_once(&self, site: &Site) -> Result<Site, Clash> {
        let due: Vec<_> = self.0.iter().filter(|it| it.kind.has(site, &it.in_site)).collect();
        let is_given_up = |name: &NewName| {
            due.iter().any(|other| other.kind == name.kind && other.in_site == name.in_design)
        };
        if let Some(it) = due.iter().find(|it| !is_given_up(it) && it.kind.has(site, &it.in_design)) {
            return Err(Clash { old: it.in_site.clone(), new: it.in_design.clone() });
        }
        let mut renamed = site.clone();
        for NewName { kind, in_site, in_design } in due {
            for (before, name) in
                names!(kind, site, iter).into_iter().zip(names!(kind, renamed, iter_mut, mut))
            {
                if is(before, in_site) {
                    name.replace_range(..in_site.len(), in_design);
                }
            }
        }
        Ok(renamed)
    }

    /// Whether the site has any of the old names.
    pub fn concern(&self, site: &Site) -> bool {
        self.0.iter().any(|it| it.kind.has(site, &it.in_site))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lists' names afterwards, unless one clashes.
    fn renamed(lists: &[&str], renamings: &[(&str, &str)]) -> Option<String> {
        let lists: Vec<_> = lists.iter().map(|name| format!("(name: {name:?}, tags: [])")).collect();
        let site =
            netwright_model::ron_file::parse(&format!("Site(version: 1, lists: [{}])", lists.join(",")));
        let mut names = NewNames::default();
        for &(old, new) in renamings {
            let (element, old, new) = (Element::List(0.into()), old.to_owned(), new.to_owned());
            names.add(&Renaming { element, owner: String::new(), old, new, part: None });
        }
        Some(names.given_to(&site.unwrap()).ok()?.lists.into_iter().map(|it| it.name).collect())
    }

    #[test]
    fn names_clash_only_if_they_do_so_in_the_end() {
        for (renamings, after) in [
            (&[("a", "t"), ("b", "a"), ("t", "b")][..], Some("bac")),
            (&[("a", "b"), ("c", "d")], None),
            (&[("a", "b"), ("c", "a")], None),
            (&[("a", "b"), ("b", "d")], Some("dbc")),
            (&[("a", "b"), ("b", "a")], Some("abc")),
            (&[("a", "d"), ("c", "d")], Some("abd")),
            (&[("a", "d"), ("a", "e")], Some("dbc")),
        ] {
            assert_eq!(renamed(&["a", "b", "c"], renamings).as_deref(), after, "{renamings:?}");
        }
    }
}
