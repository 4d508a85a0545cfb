//! `netwright deploy`, and the commands that act on a node.

use std::path::PathBuf;

use clap::Args;
use netwright_runtime::control::{
    self, Changes, Client, Condition, Home, HomeError, NodeName, Operation, ServiceAction, Stimulus,
    Unconfirmed,
};

use super::verify::LimitOptions;
use super::{Ending, say, status};
use crate::analysis::{Standing, Subject};
use crate::deploy::{self, DeployError, Deployed};
use crate::report;

#[derive(Args)]
pub struct Named {
    /// The node to act on
    #[arg(long, value_name = "NAME", default_value_t, global = true)]
    node: NodeName,
}

#[derive(Args)]
pub struct Deploy {
    /// A design (.ron)
    file: PathBuf,
    /// The site's ports, addresses and tags [default: DESIGN.site.ron beside the design]
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Use emulated hardware; only the site's lists, tables and schedules are read
    #[arg(long)]
    emulate: bool,
    /// Deploy even if a check is undecided
    #[arg(long)]
    allow_unknown: bool,
    /// Deploy even if a new device does not answer
    #[arg(long)]
    allow_silent: bool,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    named: Named,
}

#[derive(Args)]
pub struct Status {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    named: Named,
}

#[derive(Args)]
pub struct Act {
    /// The role that the device fills
    role: String,
    #[command(subcommand)]
    stimulus: Stimulus,
    #[command(flatten)]
    named: Named,
}

#[derive(Args)]
pub struct Send {
    input: String,
    #[command(flatten)]
    named: Named,
}

#[derive(Args)]
pub struct Answer {
    /// The question's number
    number: u64,
    answer: String,
    #[command(flatten)]
    named: Named,
}

#[derive(Args)]
pub struct Service {
    #[command(subcommand)]
    action: ServiceAction,
    #[command(flatten)]
    named: Named,
}

impl Named {
    pub fn client(&self) -> Result<Client, HomeError> {
        Ok(Client::new(Home::of(self.node.clone())?))
    }

    pub fn nothing_deployed(&self) -> String {
        format!("nothing has been deployed to the node `{}`", self.node)
    }

    pub fn logs(self) -> Ending {
        let lines = self.client()?.log()?;
        if lines.is_empty() {
            return Err(self.nothing_deployed().into());
        }
        lines.iter().map(status::log_line).for_each(say);
        Ok(Standing::Holds)
    }

    pub fn rollback(self) -> Ending {
        let (status, unconfirmed) = deploy::roll_back(&self.client()?, |changes| {
            tell(changes);
            true
        })?;
        Ok(announce(&status, &unconfirmed))
    }

    pub fn stop(self) -> Ending {
        match self.client()?.stop()? {
            None => say(format!("The node `{}` has nothing to stop.", self.node)),
            Some(unconfirmed) if unconfirmed.is_empty() => {
                say("Stopped. Every actuator is in its safe state.")
            }
            Some(unconfirmed) => {
                say("Stopped.");
                warn(&unconfirmed, "go and see to it, or run `stop` again");
                return Ok(Standing::Unknown);
            }
        }
        Ok(Standing::Holds)
    }
}

fn warn(unconfirmed: &[Unconfirmed], advice: &str) {
    unconfirmed.iter().for_each(|actuator| eprintln!("warning: {actuator}: {advice}"));
}

impl Deploy {
    pub fn run(self) -> Ending {
        let subject = Subject::open(&self.file)?;
        let Self { file, site: site_path, emulate, allow_unknown, allow_silent, limits, named } = self;
        let options = deploy::Options {
            design_path: Some(file),
            site_path,
            emulate,
            allow_unknown,
            allow_silent,
            limits: limits.limits(),
        };
        let outcome = deploy::deploy(&subject, &options, &named.client()?, |changes| {
            if !changes.leaves_real_devices {
                tell(changes);
            }
            !changes.leaves_real_devices
        });
        match outcome {
            Ok(Deployed { analysis, status, unconfirmed }) => {
                say(analysis.headline());
                Ok(announce(&status, &unconfirmed))
            }
            Err(DeployError::Violated(analysis)) => {
                say(format!("{}\nNot deployed.", report::text(&subject, &analysis)));
                Ok(Standing::Violated)
            }
            Err(DeployError::Undecided(analysis)) => {
                let advice = "Not deployed. Raise the limit, or deploy it undecided with --allow-unknown.";
                say(format!("{}\n{advice}", report::text(&subject, &analysis)));
                Ok(Standing::Unknown)
            }
            Err(DeployError::Cancelled) => {
                Err("this node drives real devices; stop it first, or emulate on another with --node NAME"
                    .into())
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn tell(changes: &Changes) {
    changes.lines().iter().map(|line| status::plain(line)).for_each(say);
}

fn announce(status: &control::Status, unconfirmed: &[Unconfirmed]) -> Standing {
    say(status::headline(status));
    warn(unconfirmed, "the node no longer drives it, so go and see to it");
    for role in status.roles.iter().filter(|role| !role.has_answered()) {
        let device = role.device.as_deref().unwrap_or_default();
        eprintln!("warning: {} ({device}) has not answered yet; the node keeps trying", role.name);
    }
    standing(&status.condition)
}

fn standing(condition: &Condition) -> Standing {
    match condition {
        Condition::Running => Standing::Holds,
        Condition::Faulted { .. } => Standing::Violated,
        Condition::Stopping | Condition::NotRunning | Condition::Stopped => Standing::Unknown,
    }
}

impl Status {
    pub fn run(self) -> Ending {
        let status = self.named.client()?.status()?.ok_or_else(|| self.named.nothing_deployed())?;
        say(if self.json { serde_json::to_string(&status)? } else { status::text(&status) });
        Ok(standing(&status.condition))
    }
}

impl Act {
    pub fn run(self) -> Ending {
        self.named.client()?.stimulate(&self.role, self.stimulus)?;
        Ok(Standing::Holds)
    }
}

impl Send {
    pub fn run(self) -> Ending {
        self.named.client()?.operate(Operation::Send { input: self.input })?;
        Ok(Standing::Holds)
    }
}

impl Answer {
    pub fn run(self) -> Ending {
        let answer = Operation::Answer { number: self.number, answer: self.answer };
        say(status::plain(&format!("The operator {}", self.named.client()?.operate(answer)?)));
        Ok(Standing::Holds)
    }
}

impl Service {
    pub fn run(self) -> Ending {
        let client = self.named.client()?;
        say(self.action.perform(&client, &client.launcher()?)?.trim_end());
        Ok(Standing::Holds)
    }
}

pub fn serve(options: netwright_runtime::node::Options) -> Ending {
    netwright_runtime::node::run(options)?;
    Ok(Standing::Holds)
}
