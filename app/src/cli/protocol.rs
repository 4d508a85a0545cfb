//! `netwright protocol`.

use std::path::PathBuf;

use clap::Subcommand;
use netwright_model::design::Design;
use netwright_model::protocol::{self, Library};
use netwright_model::words::printable;
use netwright_runtime::control::protocol_library;

use super::verify::LimitOptions;
use super::{Ending, progress, say};
use crate::analysis::{Standing, Subject};
use crate::report;

#[derive(Subcommand)]
pub enum Protocol {
    /// List the library's protocols and their roles
    List,
    /// Print a protocol as a design, to read, change or verify
    Show {
        /// The protocol's name in the library
        name: String,
    },
    /// Verify a design, and keep it in the library as a protocol whose roles are its agents
    Add {
        /// The protocol's name in the library
        name: String,
        /// A design (.ron)
        file: PathBuf,
        /// Replace one of your own that has this name
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        limits: LimitOptions,
    },
    /// Give agents of a design the states and messages of a protocol's roles
    Apply {
        /// The protocol's name in the library
        name: String,
        /// The design to change
        file: PathBuf,
        /// An agent for each role, such as `Initiator=Door`
        #[arg(value_name = "ROLE=AGENT", required = true, value_parser = casting)]
        cast: Vec<(String, String)>,
    },
}

fn casting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(role, agent)| (role.trim().to_owned(), agent.trim().to_owned()))
        .ok_or("expected ROLE=AGENT")
}

impl Protocol {
    pub fn run(self) -> Ending {
        let library: Library = protocol_library()?;
        match self {
            Self::List => {
                for name in library.names() {
                    let line = library.get(&name).map(|protocol| {
                        let roles: Vec<_> = protocol.agents.iter().map(|role| role.name.as_str()).collect();
                        format!("{name} ({}): {}", roles.join(", "), protocol.about)
                    });
                    say(printable(&line.unwrap_or_else(|error| format!("{name} cannot be read: {error}"))));
                }
            }
            Self::Show { name } => {
                let (protocol, typed) = library.open(&name)?;
                say(protocol.to_text(&typed)?.trim_end());
            }
            Self::Add { name, file, replace, limits } => {
                let ((design, typed), subject) = (Design::open(&file)?, Subject::open(&file)?);
                let limits = limits.limits();
                let analysis = progress::searching("Verifying", &limits, || subject.analyse(&limits));
                if analysis.standing() > Standing::Warning {
                    say(format!("{}\nNot added.", report::text(&subject, &analysis)));
                    return Ok(analysis.standing());
                }
                say(format!(
                    "{} Saved as {}",
                    analysis.headline(),
                    library.add(&name, &design, &typed, replace)?.display()
                ));
            }
            Self::Apply { name, file, cast } => {
                let (design, typed) = Design::open(&file)?;
                protocol::apply(&design, &library.get(&name)?, &cast)?.save(&file, &typed)?;
                say(format!(
                    "Applied {name} to {}. The comments in `netwright protocol show {name}` say what to adapt; then verify it.",
                    file.display()
                ));
            }
        }
        Ok(Standing::Holds)
    }
}
