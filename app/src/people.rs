//! A site's persons, and their links as QR codes, for the studio and the command line.

use std::error::Error;
use std::path::Path;

use netwright_model::site::{Person, Site};
use netwright_runtime::control::{Client, ClientError, Link, Status};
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

/// What became of a revocation on each node, in words. One that cannot be told keeps it from no other.
pub fn revoke(name: &str, nodes: &[Client]) -> Result<String, String> {
    let revoke = |node: &Client| match (node.revoke_link(name), node.title()) {
        (Ok(true), title) => Ok(format!("The link of {name} on the node {title} is revoked.")),
        (Ok(false), title) => Ok(format!("{name} has no link on the node {title}.")),
        (Err(error), title) => Err(format!("no link was revoked on the node {title}: {error}")),
    };
    let outcomes: Vec<_> = nodes.iter().map(revoke).collect();
    let has_failed = outcomes.iter().any(Result::is_err);
    let lines: Vec<_> = outcomes.into_iter().map(|(Ok(line) | Err(line))| line).collect();
    if has_failed { Err(lines.join("\n")) } else { Ok(lines.join("\n")) }
}

/// The nodes whose site has the person, or may have: of `named`, and of all that the name of `node` stands
/// for or has stood for. A link works again on any that is deployed to again.
fn holders(name: &str, node: &Client, mut named: Vec<Client>) -> Result<Vec<Client>, ClientError> {
    for other in node.present_and_former_nodes()? {
        if !named.iter().any(|it| it.is_same_node(&other)) {
            named.push(other);
        }
    }
    let has = |status: Status| status.persons.iter().any(|it| it.person.name == name);
    named.retain(|node| node.status().map_or(true, |status| status.is_some_and(has)));
    Ok(named)
}

/// On `named`, and wherever else the link could work.
pub fn revoke_everywhere(name: &str, node: &Client, named: Vec<Client>) -> Result<String, String> {
    let nodes = holders(name, node, named).map_err(|error| error.to_string())?;
    // If none has the person, the node says what is wrong.
    revoke(name, if nodes.is_empty() { std::slice::from_ref(node) } else { &nodes })
}

/// Takes a person out of the site's file. Their link ends first, and does not wait for a deployment.
pub fn remove(path: &Path, seen: &Site, name: &str, node: &Client) -> Result<String, Box<dyn Error>> {
    seen.person(name).ok_or_else(|| format!("the site has no person `{name}`"))?;
    let of_site = seen.nodes.is_empty().then(|| node.on(seen.host.as_ref()));
    let nodes = holders(name, node, Vec::from_iter(of_site))?;
    let revoked = (!nodes.is_empty()).then(|| revoke(name, &nodes)).transpose()?;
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
