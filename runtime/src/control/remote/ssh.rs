//! Running a script on a gateway with the user's `ssh`, and telling why that failed.

use std::{
    io::{self, BufRead, BufReader},
    path::PathBuf,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

use netwright_model::{site::Host, words};

use super::GatewayError;
use crate::{os, threads};

/// All else is as the user has configured it.
const OPTIONS: [&str; 8] = [
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=10",
    "Compression=yes",
    // What suits the user's own logins to the host would fail here, or lend the gateway too much.
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
];
/// Any other status is the script's.
const SSH_FAILED: i32 = 255;
const ENDS_WITHIN: Duration = Duration::from_secs(2);
const LINES_KEPT: usize = 256;
const LINES_TOLD: usize = 3;

/// The program.
#[derive(Clone, Debug)]
pub struct Ssh(pub PathBuf);

/// Dropping it ends `ssh`.
#[derive(Debug)]
pub struct Running {
    child: Child,
    complaints: Receiver<String>,
}

pub struct Ending {
    /// `None` if it has not exited by itself.
    pub status: Option<i32>,
    /// The last lines on standard error.
    pub said: String,
}

impl Default for Ssh {
    fn default() -> Self {
        Self("ssh".into())
    }
}

impl Ssh {
    /// The script is one line with no single quote, backslash or `!`, so every login shell passes it on.
    pub fn run(&self, host: &Host, script: &str) -> Result<(Running, ChildStdin, ChildStdout), GatewayError> {
        let mut command = Command::new(&self.0);
        command
            .arg("-T")
            .args(OPTIONS.into_iter().flat_map(|option| ["-o", option]))
            .args(["--", host.as_str(), &format!("sh -c '{script}'")])
            // A jump host's ssh does not inherit the options, and would ask on the terminal.
            .envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        // An interrupted command still needs it, to close a network or give a reader back.
        os::in_own_group(&mut command);
        let mut start = || {
            let mut child =
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
            let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
            let (sender, complaints) = mpsc::sync_channel(LINES_KEPT);
            let running = Running { child, complaints };
            let ((input, output), errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
            threads::spawn("ssh", move || {
                for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
                    let _ = sender.try_send(printable(&line));
                }
            })?;
            Ok((running, input, output))
        };
        start().map_err(|error| GatewayError::NoSsh(Arc::new(error)))
    }
}

/// What a gateway says must not steer the terminal.
pub fn printable(line: &[u8]) -> String {
    words::printable(&String::from_utf8_lossy(line)).trim().chars().take(300).collect()
}

impl Running {
    /// Gives it a moment to exit, and to say why.
    pub fn end(mut self) -> Ending {
        let deadline = Instant::now() + ENDS_WITHIN;
        let next = || self.complaints.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        let lines: Vec<_> = std::iter::from_fn(next).take(LINES_KEPT).filter(|it| !it.is_empty()).collect();
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        let status = self.child.try_wait().ok().flatten().and_then(|status| status.code());
        Ending { status, said: lines[lines.len().saturating_sub(LINES_TOLD)..].join(" ") }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Ending {
    /// `None` if the script was run.
    pub fn failure_of_ssh(&self, host: &Host) -> Option<GatewayError> {
        let (host, said) = (host.clone(), self.said.clone());
        let is_denial = said.contains("Permission denied (") || said.contains("authentication failures");
        match self.status {
            Some(SSH_FAILED) if said.contains("Host key verification failed") => {
                Some(GatewayError::Untrusted(host))
            }
            Some(SSH_FAILED) if is_denial => Some(GatewayError::Denied { host, said }),
            Some(SSH_FAILED) | None if said.is_empty() => {
                Some(GatewayError::Unreachable { host, said: "it does not answer".to_owned() })
            }
            Some(SSH_FAILED) | None => Some(GatewayError::Unreachable { host, said }),
            Some(_) => None,
        }
    }
}
