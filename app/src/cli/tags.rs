//! `netwright tags`: the tags in a site's file.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, Subcommand};
use netwright_model::site::{Enrolled, Site};
use netwright_model::tag::TagId;

use super::columns::lined_up;
use super::node::Name;
use super::{Ending, say};
use crate::analysis::Standing;
use crate::tags::{self, DateOrder, Details, Expiry, Import, Outcome};

#[derive(Subcommand)]
pub enum Tags {
    /// List the tags, with their holders, groups and expiry dates
    List {
        /// A site's file
        site: PathBuf,
        /// Print a JSON list
        #[arg(long)]
        json: bool,
    },
    /// Add a tag, or give one more groups or another expiry date
    Add {
        /// A site's file
        site: PathBuf,
        /// In hex digits
        id: TagId,
        #[command(flatten)]
        about: About,
    },
    /// Revoke tags, in the file and at once on your nodes
    Revoke {
        /// A site's file
        site: PathBuf,
        /// In hex digits
        #[arg(required = true)]
        ids: Vec<TagId>,
        #[command(flatten)]
        node: Name,
    },
    /// Lift revocations, in the file and on your nodes. The tags work from the next deployment on
    Reinstate {
        /// A site's file
        site: PathBuf,
        /// In hex digits
        #[arg(required = true)]
        ids: Vec<TagId>,
        #[command(flatten)]
        node: Name,
    },
    /// Import a CSV with the headings id, holder, groups, expires and revoked; only id is needed
    Import {
        /// A site's file
        site: PathBuf,
        /// In UTF-8, with commas, semicolons or tabs
        csv: PathBuf,
        /// For the rows that name no group
        #[arg(long = "group", value_name = "NAME", value_delimiter = ',')]
        groups: Vec<String>,
        /// How to read a date such as 03/04/2027
        #[arg(long, value_enum)]
        dates: Option<DateOrder>,
        #[command(flatten)]
        node: Name,
    },
    /// Add the next card that is shown to a reader. That showing opens nothing
    #[command(alias = "enroll", mut_arg("groups", |groups| groups.required(true)))]
    Enrol {
        /// A site's file
        site: PathBuf,
        /// The reader's role, if the site has several
        #[arg(long, value_name = "ROLE")]
        reader: Option<String>,
        /// How long to wait for the card
        #[arg(long, default_value_t = 30)]
        seconds: u16,
        #[command(flatten)]
        about: About,
        #[command(flatten)]
        node: Name,
    },
}

#[derive(Args)]
pub struct About {
    /// Who has it
    #[arg(long, value_name = "NAME")]
    holder: Option<String>,
    /// One of the site's lists; may be repeated
    #[arg(long = "group", value_name = "NAME", value_delimiter = ',')]
    groups: Vec<String>,
    /// The last day on which it works, or `never`
    #[arg(long, value_name = "DATE")]
    expires: Option<Expiry>,
}

impl From<About> for Details {
    fn from(About { holder, groups, expires }: About) -> Self {
        Self { holder: holder.unwrap_or_default(), groups, expires }
    }
}

impl Tags {
    pub fn run(self) -> Ending {
        match self {
            Self::List { site, json } => list(&Site::open(&site)?, json),
            Self::Add { site, id, about } => tell(&tags::add(&site, &id, &about.into())?),
            Self::Revoke { site, ids, node } => tell(&tags::revoke(&site, &ids, &node.on(None)?)?),
            Self::Reinstate { site, ids, node } => tell(&tags::reinstate(&site, &ids, &node.on(None)?)?),
            Self::Import { site, csv, groups, dates, node } => {
                tell(&tags::import(&site, &csv, &Import { groups, dates }, &node.on(None)?)?)
            }
            Self::Enrol { site, reader, seconds, about, node } => {
                let mut asked_at = None;
                let keeps_waiting = || {
                    let asked_at = asked_at.get_or_insert_with(|| {
                        say("Show a card now.");
                        Instant::now()
                    });
                    asked_at.elapsed() < Duration::from_secs(seconds.into())
                };
                let enrolled =
                    tags::enrol(&site, reader.as_deref(), &about.into(), &node.on(None)?, keeps_waiting)?;
                let Some((id, outcome)) = enrolled else {
                    say(format!("No card was shown in {seconds} s."));
                    return Ok(Standing::Unknown);
                };
                say(format!("Read {id}."));
                tell(&outcome)
            }
        }
    }
}

fn tell(outcome: &Outcome) -> Ending {
    say(outcome);
    Ok(if outcome.untold.is_empty() && outcome.unknown.is_empty() {
        Standing::Holds
    } else {
        Standing::Unknown
    })
}

fn list(site: &Site, json: bool) -> Ending {
    let (all, today): (Vec<_>, _) = (site.tags().into_values().collect(), tags::today(site));
    let cells = |Enrolled { tag, groups }: &Enrolled| {
        vec![
            tag.id.to_string(),
            tag.holder.clone(),
            groups.join(", "),
            tag.standing(today).unwrap_or_default(),
        ]
    };
    let rows: Vec<_> = all.iter().map(cells).collect();
    if json {
        say(serde_json::to_string(&all)?);
    } else if rows.is_empty() {
        say("The site has no tags.");
    } else {
        lined_up(&rows).iter().for_each(say);
    }
    Ok(Standing::Holds)
}
