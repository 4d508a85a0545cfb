//! `netwright gateway`: the machines that nodes run on.

use std::path::PathBuf;

use clap::Subcommand;
use netwright_model::site::Host;
use netwright_runtime::control::{Client, NODE_VERSION, NodeName};

use super::{Ending, say};
use crate::analysis::Standing;

#[derive(Subcommand)]
pub enum Gateway {
    /// Copy netwright-node to ~/.local/bin on a gateway, and restart the nodes that run an older one
    Install {
        /// As ssh names it
        host: Host,
        /// A node that was built for the gateway [default: this machine's]
        #[arg(long, value_name = "PROGRAM")]
        from: Option<PathBuf>,
    },
    /// List the gateways that were deployed to from here. A revocation goes to all of them
    List,
    /// Take a gateway off that list. Nothing on it changes
    Forget {
        /// As `list` prints it
        host: Host,
    },
}

impl Gateway {
    pub fn run(self) -> Ending {
        let client = Client::open(NodeName::default(), None)?;
        match self {
            Self::Install { host, from } => {
                let renewed = client.install(&host, from.as_deref())?;
                say(format!("{host} has netwright-node {NODE_VERSION}."));
                renewed.iter().for_each(|node| say(format!("The node `{node}` was restarted with it.")));
            }
            Self::List => client.home().gateways()?.iter().for_each(say),
            Self::Forget { host } if client.home().forget_gateway(&host)? => {
                say(format!("{host} is forgotten. A revocation reaches it only if the site names it."));
            }
            Self::Forget { host } => return Err(format!("{host} is not in `netwright gateway list`").into()),
        }
        Ok(Standing::Holds)
    }
}
