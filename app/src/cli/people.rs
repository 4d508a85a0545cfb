//! `netwright people`: a site's page and persons, and their links on a node.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use netwright_model::addressee::Addressee;
use netwright_model::site::{PageSettings, Person, Site};
use netwright_model::words::bullets;
use netwright_runtime::control::{ClientError, Status};

use super::columns::lined_up;
use super::node::{Name, Named};
use super::{Ending, say};
use crate::analysis::Standing;
use crate::people;
use crate::site_file::{self, Change};

/// Black on white, whatever the terminal's own colours.
const QR_COLOURS: &str = "\x1b[38;5;16;48;5;231m";
const OWN_COLOURS: &str = "\x1b[0m";

#[derive(Subcommand)]
pub enum People {
    /// List the deployed site's persons, and whether each has a link
    List {
        /// Print a JSON list
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        node: Named,
    },
    /// Print a person's link, which is made if they have none. Whoever has it can answer as them
    Link {
        /// The person's name in the site
        name: String,
        /// Also draw it as a QR code
        #[arg(long)]
        qr: bool,
        #[command(flatten)]
        node: Named,
    },
    /// End a person's link at once, and for good
    Revoke {
        /// The person's name in the site
        name: String,
        #[command(flatten)]
        node: Named,
    },
    /// Add a person to a site's file, or change what they are
    Add {
        /// A site's file
        site: PathBuf,
        /// The person's name in the site
        name: String,
        /// As the design addresses them, such as `porter` or `occupant[2]`
        #[arg(required = true)]
        is: Vec<Addressee>,
    },
    /// Revoke a person's link, and take them out of a site's file
    Remove {
        /// A site's file
        site: PathBuf,
        /// The person's name in the site
        name: String,
        #[command(flatten)]
        node: Name,
    },
    /// Turn the page on in a site's file. What is not given stays as it is
    Page {
        /// A site's file
        site: PathBuf,
        /// Anything but loopback needs a certificate and a key [at first: 127.0.0.1:8470]
        #[arg(long, value_name = "ADDRESS:PORT")]
        listen: Option<SocketAddr>,
        /// What the links begin with, such as https://gateway.example:8470
        #[arg(long)]
        url: Option<String>,
        /// The full path of a PEM file on the node's machine
        #[arg(long, value_name = "FILE")]
        certificate: Option<PathBuf>,
        /// The same, for the certificate's private key
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
        /// Which of a split site's nodes serves it
        #[arg(long, value_name = "NAME")]
        node: Option<String>,
        /// Turn it off instead
        #[arg(long, conflicts_with_all = ["listen", "url", "certificate", "key"])]
        off: bool,
    },
}

impl People {
    pub fn run(self) -> Ending {
        match self {
            Self::List { json, node } => {
                let node = node.client()?;
                let status = node.status()?.ok_or_else(|| ClientError::NothingDeployed(node.title()))?;
                say(if json { serde_json::to_string(&status.persons)? } else { list(&status) });
            }
            Self::Link { name, qr, node } => {
                let link = node.client()?.link(&name)?;
                if qr {
                    draw(&people::qr_code(&link)?);
                }
                say(link.0);
            }
            Self::Revoke { name, node } => say(match node.placed()? {
                Some(only) => people::revoke(&name, &[only])?,
                None => people::revoke_everywhere(&name, &node.client()?, Vec::new())?,
            }),
            Self::Remove { site, name, node } => {
                let seen = Site::open(&site)?;
                say(people::remove(&site, &seen, &name, &node.on(None)?)?)
            }
            Self::Add { site, name, is } => {
                let seen = Site::open(&site)?;
                return save(
                    &site,
                    &seen,
                    people::put(&seen, Some(&name), Person { name: name.clone(), is })?,
                );
            }
            Self::Page { site, listen, url, certificate, key, node, off } => {
                let seen = Site::open(&site)?;
                let old = page_of(&seen, node.as_deref())?.cloned().unwrap_or_default();
                let page = (!off).then(|| PageSettings {
                    listen: listen.unwrap_or(old.listen),
                    url: url.or(old.url),
                    certificate: certificate.or(old.certificate),
                    key: key.or(old.key),
                });
                let problems = page.as_ref().map(PageSettings::problems).unwrap_or_default();
                if !problems.is_empty() {
                    return Err(format!("the site is left as it is:{}", bullets(&problems)).into());
                }
                return save(
                    &site,
                    &seen,
                    Change::Page(page).on_node(&seen.nodes, &node.unwrap_or_default()),
                );
            }
        }
        Ok(Standing::Holds)
    }
}

fn page_of<'a>(site: &'a Site, node: Option<&str>) -> Result<Option<&'a PageSettings>, String> {
    let names: Vec<_> = site.nodes.iter().map(|it| &it.name[..]).collect();
    match site.nodes.iter().find(|it| Some(&it.name[..]) == node) {
        Some(node) => Ok(node.page.as_ref()),
        None if !names.is_empty() => {
            Err(format!("each node has a page of its own: name one of {} with --node", names.join(", ")))
        }
        None if node.is_some() => Err("the site has no `nodes`: leave out --node".to_owned()),
        None => Ok(site.page.as_ref()),
    }
}

fn save(path: &Path, seen: &Site, change: Change) -> Ending {
    site_file::change(path, seen, vec![change])?;
    say("Saved. It takes effect at the next deployment.");
    Ok(Standing::Holds)
}

fn list(status: &Status) -> String {
    let page = match &status.page {
        Some(page) => format!("The page is at {}", page.address),
        None if status.nodes.len() > 1 => "Each node has a page and links of its own.".to_owned(),
        None => "The page is off.".to_owned(),
    };
    let rows = status.persons.iter().map(|it| {
        let link = if it.has_link { "has a link" } else { "no link" };
        vec![it.person.name.clone(), link.to_owned(), it.person.what()]
    });
    let rows = lined_up(&rows.collect::<Vec<_>>());
    let none = status.persons.is_empty().then(|| "The site has no persons.".to_owned());
    [page].into_iter().chain(rows).chain(none).collect::<Vec<_>>().join("\n")
}

/// Two rows to a line, so that the modules are square.
fn draw(rows: &[Vec<bool>]) {
    for pair in rows.chunks(2) {
        let half = |row: usize, x: usize| usize::from(pair.get(row).is_some_and(|row| row[x]));
        let line: String =
            (0..rows.len()).map(|x| [' ', '▀', '▄', '█'][half(0, x) + 2 * half(1, x)]).collect();
        say(format!("{QR_COLOURS}{line}{OWN_COLOURS}"));
    }
}
