//! A site's persons, and their links as QR codes, for the studio and the command line.

use std::error::Error;
use std::path::Path;

use netwright_model::site::{Person, Site};
use netwright_runtime::control::{Client, Link};
use qrcode::{Color, QrCode, types::QrError};

use crate::site_file::{self, Change};

/// The blank border that scanners need, in modules.
const QUIET_ZONE: usize = 4;

/// Row by row, with the border. True is dark.
pub fn qr_code(Link(link): &Link) -> Result<Vec<Vec<bool>>, QrError> {
    let code = QrCode::new(link)?;
    let inside = |at: usize| at.checked_sub(QUIET_ZONE).filter(|at| *at < code.width());
    let is_dark = |x, y| inside(x).zip(inside(y)).is_some_and(|at| code[at] == Color::Dark);
    let side = 0..code.width() + 2 * QUIET_ZONE;
    Ok(side.clone().map(|y| side.clone().map(|x| is_dark(x, y)).collect()).collect())
}

/// What became of a revocation, in words.
pub fn revoke(name: &str, node: &Client) -> Result<String, Box<dyn Error>> {
    Ok(match node.revoke_link(name)? {
        true => format!("The link of {name} is revoked."),
        false => format!("{name} has no link on the node {}.", node.title()),
    })
}

/// Takes a person out of the site's file. Their link ends first, and does not wait for a deployment.
pub fn remove(path: &Path, seen: &Site, name: &str, node: &Client) -> Result<String, Box<dyn Error>> {
    seen.person(name).ok_or_else(|| format!("the site has no person `{name}`"))?;
    let deployed = node.status()?.map(|status| status.persons).unwrap_or_default();
    let has_link = deployed.iter().any(|it| it.person.name == name && it.has_link);
    let revoked = has_link.then(|| revoke(name, node)).transpose()?;
    site_file::change(path, seen, vec![Change::Person(name.to_owned(), None)])?;
    Ok([format!("{name} is removed.")].into_iter().chain(revoked).collect::<Vec<_>>().join(" "))
}

/// The change that puts a person in place of the one named `old`, or else adds them.
pub fn put(site: &Site, old: Option<&str>, person: Person) -> Result<Change, String> {
    person.problem().map_or(Ok(()), |problem| Err(problem.to_string()))?;
    if old != Some(&person.name) && site.person(&person.name).is_some() {
        return Err(format!("the site has a person `{}` already", person.name));
    }
    Ok(Change::Person(old.unwrap_or(&person.name).to_owned(), Some(person)))
}
