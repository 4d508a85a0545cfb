//! Running a node as a systemd service, which starts it at boot and again whenever it exits or hangs.
//!
//! The unit stays in the node's folder, and systemd links to it. Root gets a system service; anybody
//! else gets a user service that lingers.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use netwright_model::text_file::{self, FileError};
use serde::{Deserialize, Serialize};

use super::{ClientError, Home, Launcher, NodeName, home::HOME_VARIABLE, local::Local};
use crate::os::is_root;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, clap::Subcommand)]
pub enum ServiceAction {
    /// Start the node now, at every boot, and whenever it crashes. A running node hands over
    Install,
    /// Shut the node down, and remove its service. Its run resumes at the next deployment
    Remove,
    /// Print the unit, and change nothing
    Show,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error("systemd cannot use {}: the path must be UTF-8, with no quote, backslash, `$` or line break", .0.display())]
    Path(PathBuf),
    #[error("`{command}` failed: {said}")]
    Refused { command: String, said: String },
    #[error("the node `{0}` is not installed as a service")]
    NotInstalled(NodeName),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    System(#[from] io::Error),
}

impl ServiceAction {
    /// For a node that `launcher` is to run. Gives what to tell the user.
    pub fn perform_for(self, home: Home, launcher: &Launcher) -> Result<String, ClientError> {
        self.perform(&Local { home, netwright: None }, launcher)
    }

    pub(super) fn perform(self, node: &Local, launcher: &Launcher) -> Result<String, ClientError> {
        let (home, name) = (&node.home, unit_name(&node.home));
        let unit = || unit(home, launcher);
        match self {
            Self::Show => Ok(unit()?),
            Self::Install => {
                home.create()?;
                let was_installed = is_installed(home);
                enable(home, &unit()?)?;
                if !was_installed {
                    node.shut_down()?;
                }
                systemctl(&["restart", &name])?;
                Ok(format!("The node `{}` runs as {name}, and starts at boot.", home.name()))
            }
            Self::Remove if !is_installed(home) => {
                Err(ServiceError::NotInstalled(home.name().clone()).into())
            }
            Self::Remove => {
                systemctl(&["stop", &name])?;
                systemctl(&["disable", &name])?;
                fs::remove_file(unit_path(home)).map_err(ServiceError::from)?;
                Ok(format!("{name} is removed, and the node is shut down. Deploy again to resume its run."))
            }
        }
    }
}

fn unit_name(home: &Home) -> String {
    format!("netwright-{}.service", home.name())
}

fn unit_path(home: &Home) -> PathBuf {
    home.folder().join(unit_name(home))
}

pub(crate) fn is_installed(home: &Home) -> bool {
    unit_path(home).exists()
}

/// Returns once the node listens.
pub(super) fn start(home: &Home) -> Result<(), ServiceError> {
    systemctl(&["start", &unit_name(home)])
}

fn enable(home: &Home, unit: &str) -> Result<(), ServiceError> {
    let (path, was_installed) = (unit_path(home), is_installed(home));
    if !is_root() {
        // Or the node would end with the user's last session.
        run("loginctl", &["enable-linger"])?;
    }
    text_file::write(&path, unit)?;
    let enabled = systemctl(&["enable", &path.to_string_lossy()]);
    if enabled.is_err() && !was_installed {
        fs::remove_file(&path)?;
    }
    enabled
}

fn unit(home: &Home, Launcher { program, arguments }: &Launcher) -> Result<String, ServiceError> {
    let quotable = |path: &Path| {
        let text =
            path.to_str().filter(|text| !text.contains(|c: char| c.is_control() || "\"'\\$".contains(c)));
        text.map(|text| text.replace('%', "%%")).ok_or_else(|| ServiceError::Path(path.to_owned()))
    };
    let (name, root, program) = (home.name(), quotable(home.root())?, quotable(program)?);
    let arguments = [*arguments, &["--node"]].concat().join(" ");
    let target = if is_root() { "multi-user.target" } else { "default.target" };
    Ok(format!(
        r#"[Unit]
Description=Netwright node {name}
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart="{program}" {arguments} {name}
Environment="{HOME_VARIABLE}={root}"
Restart=always
RestartSec=1
WatchdogSec=60
WatchdogSignal=SIGKILL
TimeoutStopSec=30
NoNewPrivileges=yes
UMask=0077

[Install]
WantedBy={target}
"#
    ))
}

fn systemctl(arguments: &[&str]) -> Result<(), ServiceError> {
    run("systemctl", &[&[if is_root() { "--system" } else { "--user" }], arguments].concat())
}

fn run(program: &str, arguments: &[&str]) -> Result<(), ServiceError> {
    let said = match Command::new(program).args(arguments).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => format!("{error}; does this machine run systemd?"),
    };
    Err(ServiceError::Refused { command: format!("{program} {}", arguments.join(" ")), said })
}
