//! What a terminal shows while a command is busy.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use netwright_runtime::emulator::{Emulator, Pty};

use crate::{run, sample};

struct Terminal(Vec<u8>);

impl Emulator for Terminal {
    fn receive(&mut self, bytes: &[u8], _: Instant) {
        self.0.extend(bytes);
    }

    fn transmit(&mut self, _: Instant) -> Vec<u8> {
        Vec::new()
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }
}

#[test]
fn a_long_evaluation_shows_a_terminal_its_progress_and_a_pipe_none() {
    let (terminal, design) = (Pty::start(Terminal(Vec::new())).unwrap(), sample("smart-house.ron"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_netwright"));
    command.arg("evaluate").arg(&design).args(["--days", "5000"]).stdout(Stdio::null());
    let mut child =
        command.stderr(File::options().write(true).open(terminal.path()).unwrap()).spawn().unwrap();
    let shown = terminal.wait_for(Duration::from_secs(60), |Terminal(bytes)| {
        let text = String::from_utf8_lossy(bytes);
        (text.contains("Evaluating… ") && text.ends_with('%')).then_some(())
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(shown.is_some());
    assert_eq!(run("verify", &design, &[]).stderr, "");
}
