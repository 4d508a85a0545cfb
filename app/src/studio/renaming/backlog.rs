//! The renamings that the files beside a design have yet to take, and writing them there.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use netwright_model::design::Design;
use netwright_model::ron_file;
use netwright_model::scenario::Scenario;
use netwright_model::site::Site;
use serde::{Deserialize, Serialize};

use super::Renaming;
use super::site::NewNames;
use crate::site_file;

/// What a file could not take at one save, it is offered again at the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Backlog {
    site: NewNames,
    /// By their files' names.
    scenarios: BTreeMap<String, Vec<Renaming>>,
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

impl Backlog {
    pub fn is_site_behind(&self) -> bool {
        !self.site.is_empty()
    }

    /// What the site has to take after these further changes.
    pub fn for_site(&self, changes: &[Renaming]) -> NewNames {
        let mut names = self.site.clone();
        changes.iter().for_each(|it| names.add(it));
        names
    }

    /// Why the site could not take these changes. A design that was saved with them might admit another list's cards.
    pub fn hindrance(&self, file: &Path, changes: &[Renaming]) -> Option<String> {
        let names = self.for_site(changes);
        let path = Site::find(None, Some(file)).filter(|_| !names.is_empty())?;
        let attempt = || Ok::<_, Box<dyn Error>>(names.given_to(&Site::open(&path)?)?);
        attempt().err().map(|error| format!("{} cannot take the new names: {error}.", name_of(&path)))
    }

    /// Returns what to tell the designer.
    pub fn follow(
        &mut self,
        file: &Path,
        design: &Design,
        changes: &[Renaming],
    ) -> Result<Option<String>, String> {
        let (mut changed, mut failures) = (Vec::new(), Vec::new());
        let names = self.for_site(changes);
        let mut earlier = std::mem::take(self).scenarios;
        if let Some(path) = Site::find(None, Some(file)).filter(|_| !names.is_empty()) {
            let name = name_of(&path);
            match in_site(&path, &names) {
                Ok(has_changed) => changed.extend(has_changed.then_some(name)),
                Err(error) => {
                    failures.push(format!("{name} still has the old names: {error}."));
                    self.site = names;
                }
            }
        }
        for path in Scenario::all_beside(file).unwrap_or_default() {
            let name = name_of(&path);
            let due = [&earlier.remove(&name).unwrap_or_default(), changes].concat();
            match in_scenario(&path, design, &due) {
                Ok(has_changed) => changed.extend(has_changed.then_some(name)),
                Err(error) => {
                    failures.push(format!("{name} still has the old names: {error}."));
                    self.scenarios.insert(name, due);
                }
            }
        }
        match failures.is_empty() {
            true => {
                Ok((!changed.is_empty()).then(|| format!("The new names are in {} too.", changed.join(", "))))
            }
            false => Err(format!("{} is saved, but {}", name_of(file), failures.join("\n"))),
        }
    }
}

/// True if anything changed. It takes its turn among the site's other edits, one of which may revoke a tag.
fn in_site(path: &Path, names: &NewNames) -> Result<bool, Box<dyn Error>> {
    site_file::edit(path, |read| {
        let site = names.given_to(read)?;
        let has_changed = site != *read;
        Ok((site, has_changed))
    })
}

/// True if anything changed.
fn in_scenario(path: &Path, design: &Design, changes: &[Renaming]) -> Result<bool, Box<dyn Error>> {
    if changes.is_empty() {
        return Ok(false);
    }
    let (read, text) = ron_file::read::<Scenario>(path)?;
    let mut scenario = read.clone();
    scenario.steps.iter_mut().for_each(|step| changes.iter().for_each(|it| it.in_step(step, design)));
    if scenario != read {
        ron_file::write(path, &scenario, &text)?;
    }
    Ok(scenario != read)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use netwright_model::design::Element;

    use super::*;

    #[test]
    fn a_renaming_waits_for_an_edit_of_the_site_and_keeps_it() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("door.ron");
        let path = Site::path_beside(&file);
        std::fs::write(&path, r#"Site(version: 1, lists: [(name: "staff", tags: [(id: "01")])])"#).unwrap();
        let (old, new) = ("staff".to_owned(), "crew".to_owned());
        let renaming =
            Renaming { element: Element::List(0.into()), owner: String::new(), old, new, part: None };
        let lock = site_file::Lock::take(&path).unwrap();
        let renamer =
            std::thread::spawn(move || Backlog::default().follow(&file, &Design::default(), &[renaming]));
        let revoke = |site: &Site| {
            let mut site = site.clone();
            site.lists[0].tags[0].revoked = true;
            std::thread::sleep(Duration::from_millis(200));
            assert!(!renamer.is_finished());
            Ok::<_, Box<dyn Error>>((site, ()))
        };
        lock.edit(revoke).unwrap();
        drop(lock);
        renamer.join().unwrap().unwrap();
        let list = &Site::open(&path).unwrap().lists[0];
        assert_eq!((&list.name[..], list.tags[0].revoked), ("crew", true));
    }
}
