//! Deployment: verify a design, bundle it with its site, and hand it to a node.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use netwright_model::program::Program;
use netwright_model::site::{Site, SiteProblem};
use netwright_model::text_file::FileError;
use netwright_runtime::bundle::{Bundle, CheckVerdict, Verdict, bullets, site_problems};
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
    pub limits: Limits,
}

#[derive(Debug)]
pub struct Deployed {
    pub analysis: Analysis,
    pub status: Status,
    /// Actuators that the previous deployment had and this one has not.
    pub unconfirmed: Vec<Unconfirmed>,
}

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
    deploy_checked(program, subject.analyse(&options.limits), options, node, confirm)
}

/// The same, for a program of which `analysis` holds every check.
pub(crate) fn deploy_checked(
    program: &Arc<Program>,
    analysis: Analysis,
    options: &Options,
    node: &Client,
    confirm: impl FnOnce(&Changes) -> bool,
) -> Result<Deployed, DeployError> {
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
    };
    if node.preview(&bundle)?.is_some_and(|changes| !changes.lines().is_empty() && !confirm(&changes)) {
        return Err(DeployError::Cancelled);
    }
    let unconfirmed = node.deploy(bundle)?;
    Ok(Deployed { analysis, status: await_devices(node)?, unconfirmed })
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
pub fn site_path(options: &Options) -> Option<PathBuf> {
    let is_there = |path: &PathBuf| path.symlink_metadata().is_ok();
    options.site_path.clone().or_else(|| usual_site_path(options).filter(is_there))
}

fn usual_site_path(options: &Options) -> Option<PathBuf> {
    options.design_path.as_deref().map(Site::path_beside)
}

/// The site that a deployment would use.
pub fn site_for(program: &Program, options: &Options) -> Result<Site, DeployError> {
    let needs_nothing = program.roles.is_empty() && program.lists.is_empty() && program.schedules.is_empty();
    match site_path(options) {
        Some(path) => read_site(&path, program, options.emulate),
        None if options.emulate || needs_nothing => Ok(Site::invented_for(program)),
        None => Err(DeployError::NoSite(usual_site_path(options))),
    }
}

fn read_site(path: &Path, program: &Program, emulate: bool) -> Result<Site, DeployError> {
    let site = Site::open(path)?;
    let problems = site_problems(&site, program, emulate);
    if problems.is_empty() { Ok(site) } else { Err(DeployError::Site { path: path.to_owned(), problems }) }
}

/// Whether a role's device has answered, and done as it was told.
pub fn has_answered(role: &RoleStatus) -> bool {
    role.online && !role.pending && (role.reported.is_some() || role.kind.reports().is_empty())
}

fn await_devices(node: &Client) -> Result<Status, ClientError> {
    let deadline = Instant::now() + DEVICES_ANSWER_WITHIN;
    let mut status = node.status()?;
    while let Some(seen) = &status
        && seen.condition == Condition::Running
        && !seen.roles.iter().all(has_answered)
        && let Some(patience) = deadline.checked_duration_since(Instant::now())
    {
        status = node.next_status(Some(seen), patience)?;
    }
    status
        .filter(|status| status.pid.is_some())
        .ok_or_else(|| ClientError::NotRunning(node.home().name().clone()))
}
