//! Carries new names into the files beside a design: its site and its scenarios.

use std::error::Error;
use std::path::Path;

use netwright_model::design::Element;
use netwright_model::label::{Mention, Role};
use netwright_model::ron_file::{self, Format};
use netwright_model::scenario::{Scenario, Step};
use netwright_model::site::Site;

#[derive(Clone, Debug, PartialEq)]
pub struct Renaming {
    pub element: Element,
    /// The name that the element's agent had at the time.
    pub owner: String,
    pub old: String,
    pub new: String,
}

/// Takes back the renamings that have been undone since the last save, and makes the new ones.
/// Returns what to tell the designer.
pub fn follow(design: &Path, before: &[Renaming], now: &[Renaming]) -> Result<Option<String>, String> {
    let common = before.iter().zip(now).take_while(|(a, b)| a == b).count();
    let undone = before[common..].iter().rev().map(|it| Renaming {
        old: it.new.clone(),
        new: it.old.clone(),
        ..it.clone()
    });
    let changes: Vec<_> = undone.chain(now[common..].iter().cloned()).collect();
    if changes.is_empty() {
        return Ok(None);
    }
    let site = Some(Site::path_beside(design)).filter(|path| path.exists());
    let site =
        site.map(|path| (rewrite(&path, |site| changes.iter().try_for_each(|it| it.in_site(site))), path));
    let in_scenario = |scenario: &mut Scenario| {
        scenario.steps.iter_mut().for_each(|step| changes.iter().for_each(|it| it.in_step(step)));
        Ok(())
    };
    let scenarios = Scenario::all_beside(design)
        .unwrap_or_default()
        .into_iter()
        .map(|path| (rewrite(&path, in_scenario), path));
    let (mut changed, mut failures) = (Vec::new(), Vec::new());
    for (outcome, path) in site.into_iter().chain(scenarios) {
        let name = path.file_name().unwrap_or_default().display().to_string();
        match outcome {
            Ok(has_changed) => changed.extend(has_changed.then_some(name)),
            Err(error) => failures.push(format!("{name} still has the old names: {error}.")),
        }
    }
    match failures.is_empty() {
        true => {
            Ok((!changed.is_empty()).then(|| format!("The new names are in {} too.", changed.join(", "))))
        }
        false => Err(format!("The design is saved, but {}", failures.join(" "))),
    }
}

/// Keeps the file's comments. True if anything changed.
fn rewrite<T: Format + Clone + PartialEq>(
    path: &Path,
    change: impl FnOnce(&mut T) -> Result<(), String>,
) -> Result<bool, Box<dyn Error>> {
    let (read, text) = ron_file::read::<T>(path)?;
    let mut changed = read.clone();
    change(&mut changed)?;
    if changed != read {
        ron_file::write(path, &changed, &text)?;
    }
    Ok(changed != read)
}

/// An instance's device is `lock[2]`.
fn is(name: &str, wanted: &str) -> bool {
    name.split('[').next() == Some(wanted)
}

impl Renaming {
    fn in_name(&self, name: &mut String) {
        if is(name, &self.old) {
            name.replace_range(..self.old.len(), &self.new);
        }
    }

    fn in_site(&self, site: &mut Site) -> Result<(), String> {
        let names: Vec<_> = match self.element {
            Element::Device(..) => site.roles.iter_mut().map(|it| &mut it.name).collect(),
            Element::List(_) => site.lists.iter_mut().map(|it| &mut it.name).collect(),
            Element::Schedule(_) => site.schedules.iter_mut().map(|it| &mut it.name).collect(),
            _ => Vec::new(),
        };
        let Self { old, new, .. } = self;
        if names.iter().any(|name| is(name, old)) && names.iter().any(|name| is(name, new)) {
            return Err(format!("it has both `{old}` and `{new}`, and the design now uses `{new}`"));
        }
        names.into_iter().for_each(|name| self.in_name(name));
        Ok(())
    }

    fn in_step(&self, step: &mut Step) {
        match (step, self.element) {
            (Step::Show(name, _) | Step::Report(name, _) | Step::End(name, _), Element::Device(..))
            | (Step::Silence(name) | Step::Mend(name), Element::Device(..))
            | (Step::Send(name), Element::Input(_))
            | (Step::Answer(name, _), Element::Person(_)) => self.in_name(name),
            (Step::Expect(condition) | Step::Within(_, condition) | Step::For(_, condition), _) => {
                self.in_condition(condition)
            }
            _ => {}
        }
    }

    fn in_condition(&self, text: &mut String) {
        let refers = |mention: &Mention| match (&mention.role, self.element) {
            (_, Element::Arrow(..) | Element::Design | Element::Message(_) | Element::Property(_)) => false,
            (_, Element::Resource(_) | Element::Input(_)) | (Role::PartOf(_), Element::Agent(_)) => false,
            (Role::PartOf(whole), _) => *whole == self.owner,
            (Role::Value, element) => {
                element.agent().is_none() || matches!(element, Element::Agent(_) | Element::Device(..))
            }
            _ => false,
        };
        let mut mentions = Mention::in_value(text);
        mentions.retain(|it| it.name.text == self.old && refers(it));
        mentions.sort_by_key(|it| std::cmp::Reverse(it.name.span.start));
        mentions.into_iter().for_each(|it| text.replace_range(it.name.span, &self.new));
    }
}
