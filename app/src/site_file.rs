//! Editing a site's file. Each edit is made to the file as it is at that moment, and keeps its comments.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use netwright_model::ron_file;
use netwright_model::site::{
    Binding, Broker, Device, Holiday, Host, Hours, InDoubt, Node, PageSettings, Person, PortSettings,
    Schedule, Site, Tag, TagList,
};
use netwright_model::text_file::{self, Cause, FileError};
use netwright_runtime::os::lock_folder;

/// A new value for one part of a site. `None` takes the part out.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Host(Option<Host>),
    Broker(Option<Broker>),
    Coordinator(Option<PathBuf>),
    Nodes(Vec<Node>),
    Role(String, Option<Device>),
    List(String, Option<Vec<Tag>>),
    Schedule(String, Option<Vec<Hours>>),
    InDoubt(String, Option<InDoubt>),
    TimeZone(Option<String>),
    Holidays(Vec<Holiday>),
    Page(Option<PageSettings>),
    /// By the name that they have had.
    Person(String, Option<Person>),
}

impl Change {
    /// In a split site, a host, a coordinator and a page are those of the node with this name.
    pub fn on_node(self, nodes: &[Node], name: &str) -> Self {
        let mut nodes = nodes.to_vec();
        match (nodes.iter_mut().find(|node| node.name == name), self) {
            (Some(node), Self::Host(host)) => node.host = host,
            (Some(node), Self::Coordinator(port)) => node.coordinator = port,
            (Some(node), Self::Page(page)) => node.page = page,
            (_, other) => return other,
        }
        Self::Nodes(nodes)
    }

    /// The same part, as the site has it.
    fn found_in(&self, site: &Site) -> Self {
        match self {
            Self::Host(_) => Self::Host(site.host.clone()),
            Self::Broker(_) => Self::Broker(site.broker.clone()),
            Self::Coordinator(_) => Self::Coordinator(site.coordinator.clone()),
            Self::Nodes(_) => Self::Nodes(site.nodes.clone()),
            Self::Role(name, _) => Self::Role(name.clone(), device(site, name).cloned()),
            Self::List(name, _) => {
                let list = site.lists.iter().find(|it| it.name == *name);
                Self::List(name.clone(), list.map(|it| it.tags.clone()))
            }
            Self::Schedule(name, _) => Self::Schedule(name.clone(), hours(site, name).map(<[_]>::to_vec)),
            Self::InDoubt(name, _) => Self::InDoubt(name.clone(), site.in_doubt(name)),
            Self::TimeZone(_) => Self::TimeZone(site.time_zone.clone()),
            Self::Holidays(_) => Self::Holidays(site.holidays.clone()),
            Self::Page(_) => Self::Page(site.page.clone()),
            Self::Person(name, _) => Self::Person(name.clone(), site.person(name).cloned()),
        }
    }

    fn apply(self, site: &mut Site) {
        match self {
            Self::Host(host) => site.host = host,
            Self::Broker(broker) => site.broker = broker,
            Self::Coordinator(port) => site.coordinator = port,
            Self::Nodes(nodes) => site.nodes = nodes,
            Self::Role(name, device) => {
                let new = device.map(|device| Binding { name: name.clone(), device });
                put(&mut site.roles, |it| it.name == name, new);
            }
            Self::List(name, tags) => {
                let new = tags.map(|tags| TagList { name: name.clone(), tags });
                put(&mut site.lists, |it| it.name == name, new);
            }
            Self::Schedule(name, hours) => {
                let new =
                    hours.map(|hours| Schedule { name: name.clone(), hours, in_doubt: site.in_doubt(&name) });
                put(&mut site.schedules, |it| it.name == name, new);
            }
            Self::InDoubt(name, state) => {
                site.schedules.iter_mut().filter(|it| it.name == name).for_each(|it| it.in_doubt = state)
            }
            Self::TimeZone(zone) => site.time_zone = zone,
            Self::Holidays(holidays) => site.holidays = holidays,
            Self::Page(page) => site.page = page,
            Self::Person(name, person) => put(&mut site.persons, |it| it.name == name, person),
        }
    }
}

/// In place of the first that is meant, or else at the end.
fn put<T>(items: &mut Vec<T>, is_meant: impl Fn(&T) -> bool, new: Option<T>) {
    let place = items.iter().position(is_meant).map_or(items.len()..items.len(), |at| at..at + 1);
    items.splice(place, new);
}

pub fn device<'a>(site: &'a Site, role: &str) -> Option<&'a Device> {
    site.roles.iter().find(|it| it.name == role).map(|it| &it.device)
}

pub fn hours<'a>(site: &'a Site, schedule: &str) -> Option<&'a [Hours]> {
    site.schedules.iter().find(|it| it.name == schedule).map(|it| &it.hours[..])
}

/// Writes a file for the site, unless there is one.
pub fn create(path: &Path, site: &Site) -> Result<(), FileError> {
    let create = || match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        file => Ok(file?.write_all(ron_file::to_text(site, "")?.as_bytes())?),
    };
    create().map_err(|cause: Cause| cause.in_file(path))
}

/// Makes all of the changes, or none if one is to a part that is no longer as it was `seen`.
pub fn change(path: &Path, seen: &Site, changes: Vec<Change>) -> Result<(), FileError> {
    edit(path, |site| {
        if changes.iter().any(|it| ![it, &it.found_in(seen)].contains(&&it.found_in(site))) {
            return Err(overtaken(path));
        }
        let mut changed = site.clone();
        changes.into_iter().for_each(|change| change.apply(&mut changed));
        move_port_settings(site, &mut changed);
        Ok((changed, ()))
    })
}

/// Modem lines suit a device, so they go where its role or the coordinator goes, or else with it.
fn move_port_settings(before: &Site, site: &mut Site) {
    let [old, new] = [before, &*site].map(|site| site.ports_in_use().collect::<Vec<_>>());
    let moved = |settings: &PortSettings| {
        let user = old.iter().find(|(_, port)| *port == settings.path);
        let next = user.and_then(|(user, _)| new.iter().find(|(it, _)| it == user));
        let (_, path) = next.or_else(|| new.iter().find(|(_, port)| *port == settings.path))?;
        Some(PortSettings { path: path.to_path_buf(), ..settings.clone() })
    };
    // Two nodes may have ports of one name.
    if old != new && site.nodes.is_empty() && before.nodes.is_empty() {
        let kept: Vec<_> = before.ports.iter().filter_map(moved).collect();
        site.ports.clear();
        for settings in kept {
            put(&mut site.ports, |it| it.path == settings.path, Some(settings.clone()));
        }
    }
}

pub(crate) fn overtaken(path: &Path) -> FileError {
    Cause::Malformed("it has changed on disk meanwhile, and was left as it is".to_owned()).in_file(path)
}

/// Saves the site that `change` makes of the file's, or else leaves the file as it was.
pub(crate) fn edit<T, E: From<FileError>>(
    path: &Path,
    change: impl FnOnce(&Site) -> Result<(Site, T), E>,
) -> Result<T, E> {
    Lock::take(path)?.edit(change)
}

/// Of two edits at once, the later would undo the earlier. Saving replaces the file, so its folder is locked.
pub(crate) struct Lock<'a> {
    path: &'a Path,
    _folder: File,
}

impl<'a> Lock<'a> {
    pub fn take(path: &'a Path) -> Result<Self, FileError> {
        let lock = path.canonicalize().and_then(|file| lock_folder(&file.with_file_name("")));
        Ok(Self { path, _folder: lock.map_err(|error| Cause::Io(error).in_file(path))? })
    }

    pub fn edit<T, E: From<FileError>>(
        &self,
        change: impl FnOnce(&Site) -> Result<(Site, T), E>,
    ) -> Result<T, E> {
        let path = self.path;
        let (before, text) = ron_file::read::<Site>(path)?;
        let (after, outcome) = change(&before)?;
        if after != before {
            let changed = ron_file::to_text(&after, &text).map_err(|cause| cause.in_file(path))?;
            if changed.len() as u64 > ron_file::LIMIT_MB << 20 {
                return Err(Cause::TooLarge(ron_file::LIMIT_MB).in_file(path).into());
            }
            // A text editor takes no lock.
            if text_file::read(path, ron_file::LIMIT_MB).ok() != Some(text) {
                return Err(overtaken(path).into());
            }
            text_file::write(path, changed)?;
        }
        Ok(outcome)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ports_settings_move_and_go_with_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("door.site.ron");
        let text = r#"Site(version: 1, coordinator: "/dev/a", roles: [(name: "in", device: Pn532(port: "/dev/b"))],
            ports: [(path: "/dev/a", rts_cts: true), (path: "/dev/b", dtr: false)])"#;
        std::fs::write(&path, text).unwrap();
        let changes = vec![Change::Coordinator(Some("/dev/c".into())), Change::Role("in".into(), None)];
        change(&path, &Site::open(&path).unwrap(), changes).unwrap();
        let moved = PortSettings { path: "/dev/c".into(), dtr: None, rts_cts: Some(true) };
        assert_eq!(Site::open(&path).unwrap().ports, [moved]);
    }

    #[test]
    fn a_change_keeps_what_others_have_changed_and_never_overwrites_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("door.site.ron");
        let text = "Site(\n    version: 1,\n    time_zone: \"UTC\", // by hand\n)\n";
        std::fs::write(&path, text).unwrap();
        let seen = Site::default();
        create(&path, &seen).unwrap();
        let bind = Change::Role("lock".into(), Some(Device::Emulated));
        assert!(
            change(&path, &seen, vec![bind.clone(), Change::TimeZone(Some("Asia/Tokyo".into()))]).is_err()
        );
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        change(&path, &seen, vec![bind]).unwrap();
        assert!(Site::open(&path).unwrap().emulates("lock"));
        assert!(std::fs::read_to_string(&path).unwrap().contains("time_zone: \"UTC\", // by hand"));
    }
}
