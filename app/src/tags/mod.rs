//! Keeping a site's tags. The studio and the command line both use this. Every call blocks.
//!
//! Each edit reads the site's file, changes it, and saves it with its comments, or else leaves it as
//! it was. A revocation reaches the user's nodes at once, and they keep it until the tag is
//! reinstated. All that could let somebody in waits for the next deployment.

mod dates;
mod edit;
mod heading;
mod sheet;
mod telling;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

pub use dates::{BadDate, DateOrder, Expiry};
pub use edit::Details;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use netwright_model::site::{Enrolled, Host, Reader, Site, Unreadable};
use netwright_model::tag::TagId;
use netwright_model::text_file::FileError;
use netwright_model::words::bullets;
use netwright_runtime::control::Client;
use netwright_runtime::pairing::{self, PairingError};
pub(crate) use sheet::id_in;

use crate::site_file;
use crate::spreadsheet::{self, BadLine, BadSheet, quoted};

#[derive(Debug, thiserror::Error)]
pub enum TagError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Reader(#[from] PairingError),
    #[error("{0}")]
    Unreadable(Unreadable),
    #[error("{0} needs a group{known}", known = choice(.1))]
    NoGroup(TagId, Vec<String>),
    #[error("{0} is in the site already{holder}", holder = held_by(.1))]
    Taken(TagId, String),
    #[error(
        "{0} is revoked. If it is to work again, reinstate it in the studio or with `netwright tags reinstate`"
    )]
    Revoked(TagId),
    #[error("the site has no reader{}{}", .0.as_ref().map(|role| format!(" `{role}`")).unwrap_or_default(), choice(.1))]
    NoReader(Option<String>, Vec<String>),
    #[error("say which reader is meant{}", choice(.0))]
    WhichReader(Vec<String>),
    #[error("it is not known which node has `{0}`: deploy the site first, or enrol in the studio")]
    WhichNode(String),
    #[error(transparent)]
    Sheet(#[from] BadSheet),
    /// With what the nodes made of the revocation all the same.
    #[error("{0}\nThe site's file does not have the revocation: do this again once it is mended.{unknown}{nodes}", unknown = .1.doubts("on no node"), nodes = .1.on_nodes())]
    NotInFile(Box<TagError>, Box<Outcome>),
}

fn choice(names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!("; the site has {}", names.join(", ")) }
}

fn held_by(holder: &str) -> String {
    if holder.is_empty() { String::new() } else { format!(", held by {}", holder.escape_debug()) }
}

/// What an edit did. It displays as a few lines for the user.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub added: usize,
    pub changed: usize,
    pub unchanged: usize,
    /// Those that the edit names and that are revoked now, whether or not they were before.
    pub revoked: BTreeSet<TagId>,
    /// Those whose revocation the edit lifts, whether or not the file had it.
    pub reinstated: BTreeSet<TagId>,
    /// Those that the edit names, but that neither the site nor a node has. They may be mistyped.
    pub unknown: BTreeSet<TagId>,
    pub new_groups: Vec<String>,
    /// The site needed a time zone for its first expiry date, and was given this machine's.
    pub time_zone: Option<String>,
    pub ignored_columns: Vec<String>,
    /// The nodes that have just stopped taking a tag, or lifted its revocation, each with its gateway.
    pub told: Vec<String>,
    /// The site's gateways, which are told even if nothing was deployed to them from this machine.
    pub hosts: Vec<Host>,
    /// Why a node could not be told, so that a tag is there as it was.
    pub untold: Vec<String>,
    /// Whether something has changed that only a deployment takes to a node.
    pub needs_deploying: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Import {
    /// For the rows that name none.
    pub groups: Vec<String>,
    /// Needed only if the file has dates such as 03/04/2027, and none that settles the matter.
    pub dates: Option<DateOrder>,
}

/// Adds a tag, or gives the same holder's tag more groups or another expiry date.
pub fn add(site: &Path, id: &TagId, details: &Details) -> Result<Outcome, TagError> {
    edit(site, |editor| editor.add(id, details))
}

/// Adds a tag, unless the site has it already.
pub fn add_new(site: &Path, id: &TagId, details: &Details) -> Result<Outcome, TagError> {
    edit(site, |editor| editor.add_new(id, details))
}

/// Puts `new` in the place of a tag, unless that is no longer as it was `seen`. This can reinstate it.
pub fn replace(site: &Path, seen: &Enrolled, new: Enrolled, node: &Client) -> Result<Outcome, TagError> {
    Ok(replace_seen(site, seen, Some(new))?.tell(node))
}

/// Removes a tag, unless it is no longer as it was `seen`. That lifts no node's revocation of it.
pub fn remove(site: &Path, seen: &Enrolled) -> Result<Outcome, TagError> {
    replace_seen(site, seen, None)
}

fn replace_seen(site: &Path, seen: &Enrolled, new: Option<Enrolled>) -> Result<Outcome, TagError> {
    edit(site, |editor| match editor.has(seen) {
        true => editor.replace(&seen.tag, new),
        false => Err(site_file::overtaken(site).into()),
    })
}

/// The tags stay in the site, marked. `node` and the user's other nodes refuse them from now on,
/// whether they are running or resume later, and even if the site lacks them or cannot be edited.
pub fn revoke(site: &Path, ids: &[TagId], node: &Client) -> Result<Outcome, TagError> {
    set_revoked(site, ids, true).map(|outcome| outcome.tell(node)).map_err(|error| {
        let hosts = Site::open(site).as_ref().map(hosts_of).unwrap_or_default();
        let revoked = BTreeSet::from_iter(ids.iter().cloned());
        let outcome = Outcome { unknown: revoked.clone(), revoked, hosts, ..Outcome::default() };
        let mut outcome = outcome.tell(node);
        // Only the nodes can say that an id is mistyped, and only if all of them have answered.
        if outcome.told.is_empty() || !outcome.untold.is_empty() {
            outcome.unknown.clear();
        }
        TagError::NotInFile(Box::new(error), Box::new(outcome))
    })
}

/// Lifts revocations in the site and on the user's nodes. The tags work from the next deployment on.
pub fn reinstate(site: &Path, ids: &[TagId], node: &Client) -> Result<Outcome, TagError> {
    Ok(set_revoked(site, ids, false)?.tell(node))
}

fn set_revoked(site: &Path, ids: &[TagId], revoked: bool) -> Result<Outcome, TagError> {
    let ids = BTreeSet::from_iter(ids);
    edit(site, |editor| ids.iter().try_for_each(|id| editor.set_revoked(id, revoked)))
}

/// Merges a spreadsheet's CSV into the site, or if any line is bad, nothing of it. It removes no
/// tag and lifts no revocation, and an empty cell leaves what the site has.
pub fn import(site: &Path, csv: &Path, options: &Import, node: &Client) -> Result<Outcome, TagError> {
    let text = spreadsheet::open(csv)?;
    let outcome = edit(site, |editor| {
        let sheet = sheet::read(&text, editor.readers(), options.dates, editor.today());
        let mut lines = sheet.problems;
        for row in &sheet.rows {
            let problem = editor.merge(row, &options.groups).err();
            lines.extend(problem.map(|error| BadLine { line: row.line, problem: error.to_string() }));
        }
        editor.outcome.ignored_columns = sheet.ignored;
        lines.sort_by_key(|it| it.line);
        if lines.is_empty() { Ok(()) } else { Err(BadSheet { path: csv.to_owned(), lines }.into()) }
    })?;
    Ok(outcome.tell(node))
}

/// "Show a card now": the next tag at the reader in a role, or at the site's only one. See
/// [`pairing::await_tag`] for `keeps_waiting`. Nothing is saved, and that showing opens nothing.
pub fn await_card(
    site: &Site,
    role: Option<&str>,
    node: &Client,
    keeps_waiting: impl FnMut() -> bool,
) -> Result<Option<TagId>, TagError> {
    let (_, port, reader) = reader(site, role)?;
    Ok(pairing::await_tag(port, reader, site.pins(port), &node.on(site.host.as_ref()), keeps_waiting)?)
}

fn reader<'a>(site: &'a Site, role: Option<&str>) -> Result<(&'a str, &'a Path, Reader), TagError> {
    let names = || site.readers().map(|(name, ..)| name.to_owned()).collect();
    let meant: Vec<_> = site.readers().filter(|(name, ..)| role.is_none_or(|role| role == *name)).collect();
    match meant[..] {
        [only] => Ok(only),
        [] => Err(TagError::NoReader(role.map(str::to_owned), names())),
        _ => Err(TagError::WhichReader(names())),
    }
}

/// Waits for a card and adds it. A card that the site has already is refused, since at a door in
/// use it may be a passer-by's. `None` if the wait was called off.
pub fn enrol(
    site: &Path,
    role: Option<&str>,
    details: &Details,
    node: &Client,
    keeps_waiting: impl FnMut() -> bool,
) -> Result<Option<(TagId, Outcome)>, TagError> {
    let mut seen = Site::open(site)?;
    if seen.nodes.iter().any(|node| node.host.is_some()) {
        let (role, ..) = reader(&seen, role)?;
        let holder = node.member_with(role).map_err(PairingError::from)?;
        seen.host = holder.ok_or_else(|| TagError::WhichNode(role.to_owned()))?.host().cloned();
    }
    let Some(id) = await_card(&seen, role, node, keeps_waiting)? else { return Ok(None) };
    let outcome = add_new(site, &id, details)?;
    Ok(Some((id, outcome)))
}

/// The name of this machine's time zone.
pub fn local_zone() -> String {
    TimeZone::system().iana_name().unwrap_or("UTC").to_owned()
}

/// The date by which the site's tags expire.
pub fn today(site: &Site) -> Date {
    let zone = site.time_zone.as_ref().and_then(|name| TimeZone::get(name.trim()).ok());
    zone.unwrap_or_else(TimeZone::system).to_datetime(jiff::Timestamp::now()).date()
}

fn edit(
    path: &Path,
    change: impl FnOnce(&mut edit::Editor) -> Result<(), TagError>,
) -> Result<Outcome, TagError> {
    site_file::edit(path, |site| {
        let mut editor = edit::Editor::new(site);
        change(&mut editor)?;
        editor.outcome.hosts = hosts_of(site);
        Ok(editor.finish())
    })
}

fn hosts_of(site: &Site) -> Vec<Host> {
    site.nodes.iter().map(|it| &it.host).chain([&site.host]).flatten().cloned().collect()
}

impl Outcome {
    /// A line for each id that may be mistyped.
    fn doubts(&self, lacking: &str) -> String {
        self.unknown.iter().map(|id| format!("\n{id} is {lacking}: check the id.")).collect()
    }

    /// The nodes that were told and those that could not be, each on a new line.
    fn on_nodes(&self) -> String {
        let (done, undone) = match self.reinstated.is_empty() {
            true => ("refuses what is revoked from now on", "A revoked tag may still work"),
            false => ("has lifted the revocation", "A reinstated tag may stay revoked"),
        };
        let told = self.told.iter().map(|name| format!("\nThe node {name} {done}."));
        let untold = format!("\n{undone}, since a node could not be told:{}", bullets(&self.untold));
        told.chain((!self.untold.is_empty()).then_some(untold)).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} added, {} changed, {} unchanged.", self.added, self.changed, self.unchanged)?;
        if !self.revoked.is_empty() {
            write!(f, " {} revoked.", self.revoked.len())?;
        }
        if !self.reinstated.is_empty() {
            write!(f, " {} reinstated.", self.reinstated.len())?;
        }
        let lacking =
            if self.reinstated.is_empty() { "neither in the site nor on a node" } else { "not in the site" };
        f.write_str(&self.doubts(lacking))?;
        if !self.new_groups.is_empty() {
            write!(
                f,
                "\nNew groups: {}. A group opens nothing until a design uses it.",
                quoted(&self.new_groups)
            )?;
        }
        if !self.ignored_columns.is_empty() {
            write!(f, "\nThese columns were not read: {}.", quoted(&self.ignored_columns))?;
        }
        if let Some(zone) = &self.time_zone {
            write!(f, "\nTags expire at midnight in {zone}, which is now the site's `time_zone`.")?;
        }
        f.write_str(&self.on_nodes())?;
        if !self.untold.is_empty() {
            write!(f, "\nThe site's file is saved. Do this again once the node can be reached.")?;
        }
        if self.needs_deploying {
            write!(f, "\nDeploy the design to take this to a node. No agent is restarted for it.")?;
        }
        Ok(())
    }
}
