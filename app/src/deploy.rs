//! Deployment: verify a design, bundle it with its site, and hand it to a node.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use netwright_model::design::Typed;
use netwright_model::program::Program;
use netwright_model::site::{Host, Site, SiteProblem, TagList};
use netwright_model::text_file::FileError;
use netwright_model::words::bullets;
use netwright_runtime::bundle::{Bundle, CheckVerdict, Verdict, site_problems};
use netwright_runtime::control::{Changes, Client, ClientError, Condition, RoleStatus, Status, Unconfirmed};
use netwright_verifier::{Limits, Verdict as Found};

use crate::analysis::{Analysis, Finding, Standing, Subject};

/// How long to wait for the devices' first answers. A sleeping sensor may take far longer.
const DEVICES_ANSWER_WITHIN: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct Options {
    /// The design's file, beside which its site is looked for. An unsaved design has none.
    pub design_path: Option<PathBuf>,
    /// A site to use in place of that one.
    pub site_path: Option<PathBuf>,
    pub emulate: bool,
    /// The designer's word that checks may stay undecided.
    pub allow_unknown: bool,
    /// And that a device which the node does not have yet need not answer.
    pub allow_silent: bool,
    pub limits: Limits,
}

#[derive(Debug)]
pub struct Deployed {
    pub analysis: Analysis,
    pub status: Status,
    /// Actuators that the previous deployment had and this one has not.
    pub unconfirmed: Vec<Unconfirmed>,
}

/// The node's status, and the actuators that it let go before they had confirmed their safe states.
pub type HandedOver = Result<(Status, Vec<Unconfirmed>), DeployError>;

#[derive(Debug, thiserror::Error)]
pub enum DeployError {
    #[error("only a design can be deployed: a plain net has no agents or devices")]
    NotADesign,
    #[error("there is no site file{}: write one, name one with --site, or use emulated hardware with --emulate",
        .0.as_ref().map(|path| format!(" at {}", path.display())).unwrap_or_default())]
    NoSite(Option<PathBuf>),
    #[error(transparent)]
    SiteFile(#[from] FileError),
    #[error("{} does not fit the design:{}", path.display(), bullets(problems))]
    Site { path: PathBuf, problems: Vec<SiteProblem> },
    #[error("{} A design with a violated check cannot be deployed.", .0.headline())]
    Violated(Box<Analysis>),
    #[error("{}", .0.headline())]
    Undecided(Box<Analysis>),
    #[error("the node has run no other design to go back to")]
    NothingEarlier,
    #[error(
        "the design before this one, {0}, ran with other hardware, emulated or real, or on several nodes: deploy it yourself"
    )]
    EarlierElsewhere(String),
    #[error("this is one node of a split site, whose nodes go back together: leave out --node")]
    OneOfSeveral,
    #[error("the site has been given another host meanwhile")]
    OtherHost,
    #[error("the deployment was cancelled")]
    Cancelled,
    #[error(transparent)]
    Node(#[from] ClientError),
}

/// Returns once the node runs the design. It blocks, so the studio calls it off its UI thread.
///
/// If a run would be replaced or an actuator moved, `confirm` is first told how, and may cancel.
pub fn deploy(
    subject: &Subject,
    options: &Options,
    node: &Client,
    confirm: impl FnOnce(&Changes) -> bool,
) -> Result<Deployed, DeployError> {
    let Subject::Design { program, .. } = subject else { return Err(DeployError::NotADesign) };
    // Verifying may take long, so the site is tried first. It is read again afterwards, for what was revoked meanwhile.
    site_for(program, options)?;
    deploy_checked(subject, subject.analyse(&options.limits), options, node, confirm)
}

/// The same, for a design of which `analysis` holds every check.
pub(crate) fn deploy_checked(
    subject: &Subject,
    analysis: Analysis,
    options: &Options,
    node: &Client,
    confirm: impl FnOnce(&Changes) -> bool,
) -> Result<Deployed, DeployError> {
    let Subject::Design { design, program } = subject else { return Err(DeployError::NotADesign) };
    match analysis.standing() {
        Standing::Violated => return Err(DeployError::Violated(Box::new(analysis))),
        Standing::Unknown if !options.allow_unknown => {
            return Err(DeployError::Undecided(Box::new(analysis)));
        }
        Standing::Holds | Standing::Warning | Standing::Unknown => {}
    }
    let bundle = Bundle {
        program: Arc::clone(program),
        digest: program.digest(),
        verdicts: analysis.findings.iter().map(verdict).collect(),
        site: site_for(program, options)?,
        emulated: options.emulate,
        allow_silent: options.allow_silent,
        // Without it the record can still be read as a list.
        drawing: design.to_text(&Typed::default()).unwrap_or_default(),
        joint: None,
    };
    let (status, unconfirmed) = hand_over(bundle, Vec::new(), node, confirm)?;
    Ok(Deployed { analysis, status, unconfirmed })
}

/// Deploys the design that the node had before its present one, as it was verified then.
pub fn roll_back(node: &Client, confirm: impl FnOnce(&Changes) -> bool) -> HandedOver {
    let [present, earlier] = node.last_two()?.ok_or(DeployError::NothingEarlier)?;
    if present.joint.is_some() {
        return Err(DeployError::OneOfSeveral);
    }
    if earlier.joint.is_some() || present.emulated != earlier.emulated {
        return Err(DeployError::EarlierElsewhere(earlier.program.name.clone()));
    }
    let (site, revived) = site_for_rollback(present.site, &earlier);
    hand_over(Bundle { site, allow_silent: true, ..earlier }, revived, node, confirm)
}

/// A card that was revoked since must not come back, so the site is today's. Only what that lacks is
/// taken from the earlier one, and is named. Such a list has only today's tags, as they are today.
fn site_for_rollback(mut site: Site, earlier: &Bundle) -> (Site, Vec<String>) {
    let (program, then, mut revived) = (&earlier.program, &earlier.site, Vec::new());
    let kept = site.tags();
    for list in then.lists.iter().filter(|list| program.lists.contains(&list.name)) {
        if site.lists.iter().all(|today| today.name != list.name) {
            revived.push(format!("the list `{}`", list.name));
            let tags = list.tags.iter().filter_map(|then| Some(kept.get(&then.id)?.tag.clone())).collect();
            site.lists.push(TagList { name: list.name.clone(), tags });
        }
    }
    for schedule in then.schedules.iter().filter(|schedule| program.schedules.contains(&schedule.name)) {
        if site.schedules.iter().all(|today| today.name != schedule.name) {
            revived.push(format!("the schedule `{}`", schedule.name));
            site.schedules.push(schedule.clone());
        }
    }
    for table in then.tables.iter().filter(|table| program.tables.iter().any(|it| it.name == table.name)) {
        if site.records(&table.name).is_none() {
            revived.push(format!("the table `{}`", table.name));
            site.tables.push(table.clone());
        }
    }
    site.time_zone = site.time_zone.or(then.time_zone.clone());
    if !site_problems(&site, program, earlier.emulated).is_empty() {
        revived.push("the devices".to_owned());
        (site.coordinator, site.roles) = (then.coordinator.clone(), then.roles.clone());
        (site.ports, site.nodes) = (then.ports.clone(), then.nodes.clone());
        site.broker = site.broker.or(then.broker.clone());
    }
    (site, revived)
}

fn hand_over(
    bundle: Bundle,
    revived: Vec<String>,
    node: &Client,
    confirm: impl FnOnce(&Changes) -> bool,
) -> HandedOver {
    let changes = Changes { revived, ..node.preview(&bundle)? };
    if !changes.lines().is_empty() && !confirm(&changes) {
        return Err(DeployError::Cancelled);
    }
    let unconfirmed = node.deploy(bundle)?;
    Ok((await_devices(node)?, unconfirmed))
}

fn verdict(finding: &Finding) -> CheckVerdict {
    let verdict = match &finding.verdict {
        Found::Holds => Verdict::Holds,
        Found::Unknown(limit) => Verdict::Unknown { limit: limit.to_string() },
        Found::Violated(_) => Verdict::Violated,
    };
    CheckVerdict { id: finding.id.clone(), verdict }
}

/// The site file that a deployment would read, if there is one.
fn site_path(options: &Options) -> Option<PathBuf> {
    Site::find(options.site_path.as_deref(), options.design_path.as_deref())
}

/// The gateway that a deployment goes to. Emulators run on this machine, whatever the site says.
pub fn host(options: &Options) -> Result<Option<Host>, FileError> {
    let path = site_path(options).filter(|_| !options.emulate);
    Ok(path.map(|path| Site::open(&path)).transpose()?.and_then(|site| site.host))
}

/// The site that a deployment would use.
pub fn site_for(program: &Program, options: &Options) -> Result<Site, DeployError> {
    let needs_nothing = program.roles.is_empty()
        && program.lists.is_empty()
        && program.schedules.is_empty()
        && program.tables.is_empty();
    match site_path(options) {
        Some(path) => read_site(&path, program, options.emulate),
        None if options.emulate || needs_nothing => Ok(Site::invented_for(program)),
        None => Err(DeployError::NoSite(options.design_path.as_deref().map(Site::path_beside))),
    }
}

/// The lists, schedules and tables for a simulation: those of an emulated deployment.
pub fn site_to_simulate(
    program: &Program,
    design: Option<&Path>,
    site: Option<&Path>,
) -> Result<Site, DeployError> {
    Site::find(site, design)
        .map_or_else(|| Ok(Site::invented_for(program)), |path| read_site(&path, program, true))
}

fn read_site(path: &Path, program: &Program, emulate: bool) -> Result<Site, DeployError> {
    let site = Site::open(path)?;
    let mut problems = site_problems(&site, program, emulate);
    problems.extend(site.undecided_schedules(program).into_iter().filter(|_| !emulate));
    if problems.is_empty() { Ok(site) } else { Err(DeployError::Site { path: path.to_owned(), problems }) }
}

fn await_devices(node: &Client) -> Result<Status, ClientError> {
    let deadline = Instant::now() + DEVICES_ANSWER_WITHIN;
    let mut status = node.status()?;
    while let Some(seen) = &status
        && seen.condition == Condition::Running
        && !seen.roles.iter().all(RoleStatus::has_answered)
        && let Some(patience) = deadline.checked_duration_since(Instant::now())
    {
        status = node.next_status(Some(seen), patience)?;
    }
    status
        .filter(|status| status.pid.is_some())
        .ok_or_else(|| ClientError::NotRunning(node.home().name().clone()))
}
