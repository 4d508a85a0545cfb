//! `netwright deploy`, and the commands that act on a node.

use std::path::PathBuf;

use clap::Args;
use netwright_model::site::Host;
use netwright_model::words::{counted, printable};
use netwright_runtime::control::{
    self, Changes, Client, ClientError, Condition, HomeError, NodeName, Operation, ServiceAction, Stimulus,
    Unconfirmed,
};

use super::verify::LimitOptions;
use super::{Ending, progress, say, status};
use crate::analysis::{Standing, Subject};
use crate::deploy::{self, DeployError, Deployed};
use crate::report;

#[derive(Args)]
pub struct Name {
    /// The node to act on
    #[arg(long, value_name = "NAME", default_value_t, global = true)]
    node: NodeName,
}

#[derive(Args)]
pub struct Named {
    #[command(flatten)]
    name: Name,
    /// The node's gateway, as ssh names it [default: where the node was last deployed]
    #[arg(long, global = true)]
    host: Option<Host>,
    /// Act on this machine's node, and not on a gateway's
    #[arg(long, conflicts_with = "host", global = true)]
    local: bool,
}

#[derive(Args)]
#[command(mut_arg("host", |host| {
    host.help("The node's gateway, as ssh names it [default: the site's; this machine if it has none, or with --emulate]")
}))]
pub struct Deploy {
    /// A design (.ron)
    file: PathBuf,
    /// The site's ports, addresses and tags [default: DESIGN.site.ron beside the design]
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Use emulated hardware; the site's devices are not read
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
    /// One of the design's `inputs`
    input: String,
    #[command(flatten)]
    named: Named,
}

#[derive(Args)]
pub struct Answer {
    /// The question's number
    number: u64,
    /// One of the answers that `status` lists for it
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

impl Name {
    pub fn on(&self, host: Option<&Host>) -> Result<Client, HomeError> {
        Client::open(self.node.clone(), host)
    }
}

impl Named {
    /// `None` unless the options say where the node is.
    pub fn placed(&self) -> Result<Option<Client>, HomeError> {
        (self.local || self.host.is_some()).then(|| self.name.on(self.host.as_ref())).transpose()
    }

    pub fn client(&self) -> Result<Client, HomeError> {
        self.placed()?.map_or_else(|| self.name.on(None)?.as_last_deployed(), Ok)
    }

    pub fn logs(self) -> Ending {
        let node = self.client()?;
        let lines = node.log()?;
        if lines.is_empty() {
            return Err(ClientError::NothingDeployed(node.title()).into());
        }
        lines.iter().map(status::log_line).for_each(say);
        Ok(Standing::Holds)
    }

    pub fn rollback(self) -> Ending {
        let node = self.client()?;
        let confirm = |changes: &Changes| {
            tell(changes);
            true
        };
        let (status, unconfirmed) = progress::doing("Rolling back", || deploy::roll_back(&node, confirm))?;
        Ok(announce(&status, &unconfirmed))
    }

    pub fn stop(self) -> Ending {
        let node = self.client()?;
        let place = node.host().map(|host| format!(" on {host}")).unwrap_or_default();
        let stopped = progress::doing("Stopping", || node.stop())?;
        let status = stopped.as_ref().and_then(|_| node.status().ok().flatten());
        let waiting: usize = status.iter().flat_map(|it| &it.nodes).map(|node| node.waiting).sum();
        if waiting > 0 {
            eprintln!("warning: the run has ended with {} in transit", counted(waiting, "message"));
        }
        match stopped {
            None => say(format!("The node {} has nothing to stop.", node.title())),
            Some(unconfirmed) if unconfirmed.is_empty() => {
                say(format!("Stopped{place}. Every actuator is in its safe state."))
            }
            Some(unconfirmed) => {
                say(format!("Stopped{place}."));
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
        let subject = progress::doing("Reading", || Subject::open_on_site(&self.file, self.site.as_deref()))?;
        let Self { file, site: site_path, emulate, allow_unknown, allow_silent, limits, named } = self;
        let options = deploy::Options {
            design_path: Some(file),
            site_path,
            emulate,
            allow_unknown,
            allow_silent,
            limits: limits.limits(),
        };
        let is_split = matches!(&subject, Subject::Design { program, .. } if program.placement.is_some());
        let node = match named.placed()? {
            Some(_) if is_split && !emulate => {
                return Err(
                    "each of the site's `nodes` has its own `host`: leave out --host and --local".into()
                );
            }
            Some(node) => node,
            None => named.name.on(deploy::host(&options)?.as_ref())?,
        };
        let earlier = node.as_last_deployed().ok().filter(|it| it.host() != node.host());
        let confirm = |changes: &Changes| {
            if !changes.leaves_real_devices {
                tell(changes);
            }
            !changes.leaves_real_devices
        };
        let work = || deploy::deploy(&subject, &options, &node, confirm);
        match progress::searching("Deploying", &options.limits, work) {
            Ok(Deployed { analysis, status, unconfirmed }) => {
                say(analysis.headline());
                earlier.as_ref().and_then(left_behind).into_iter().for_each(say);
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

/// About the node that the name stood for until now.
fn left_behind(node: &Client) -> Option<String> {
    let option = match node.host() {
        Some(host) => format!("--host {host}"),
        None => node
            .status()
            .ok()?
            .filter(|it| it.condition != Condition::Stopped)
            .map(|_| "--local".to_owned())?,
    };
    let place = node.host().map_or("this machine", Host::as_str);
    Some(format!("The node of this name on {place} is left as it is. Commands now reach it with {option}."))
}

fn tell(changes: &Changes) {
    progress::aside(|| changes.lines().iter().map(|line| printable(line)).for_each(say));
}

fn announce(status: &control::Status, unconfirmed: &[Unconfirmed]) -> Standing {
    say(status::headline(status));
    status.boot_advice().into_iter().for_each(say);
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
        let node = self.named.client()?;
        let status = node.status()?.ok_or_else(|| ClientError::NothingDeployed(node.title()))?;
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
        say(printable(&format!("The operator {}", self.named.client()?.operate(answer)?)));
        Ok(Standing::Holds)
    }
}

impl Service {
    pub fn run(self) -> Ending {
        say(self.named.client()?.service(self.action)?.trim_end());
        Ok(Standing::Holds)
    }
}

pub fn serve(options: netwright_runtime::node::Options) -> Ending {
    netwright_runtime::node::run(options)?;
    Ok(Standing::Holds)
}
