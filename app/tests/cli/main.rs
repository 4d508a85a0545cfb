//! The commands that need no node, through the real binary.
#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers may panic")]

mod bundled;
mod evaluate;
mod outputs;
mod progress;
mod protocols;
mod published;
mod readers;
mod records;
mod reports;
mod samples;
mod simulate;
mod verify;
mod wording;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(name)
}

fn run(command: &str, file: &Path, options: &[&str]) -> Ran {
    let home = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_netwright"))
        .arg(command)
        .arg(file)
        .args(options)
        .env("NETWRIGHT_HOME", home.path())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn verify(file: &Path, options: &[&str]) -> (i32, Value) {
    let ran = run("verify", file, &[&["--json"], options].concat());
    (ran.status, serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr)))
}

fn with_verdict<'a>(report: &'a Value, verdict: &str) -> Vec<&'a str> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks.filter(|check| check["verdict"] == verdict).map(|check| check["id"].as_str().unwrap()).collect()
}

/// The violated checks that are not mere warnings.
fn errors(report: &Value) -> Vec<&str> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks
        .filter(|check| check["verdict"] == "violated" && check["warning"] != true)
        .map(|check| check["id"].as_str().unwrap())
        .collect()
}

/// A copy of a sample in which the first `old` has become `new`.
fn altered(folder: &tempfile::TempDir, name: &str, old: &str, new: &str) -> PathBuf {
    let text = std::fs::read_to_string(sample(name)).unwrap();
    assert!(text.contains(old), "{name} has no {old}");
    let path = folder.path().join(Path::new(name).file_name().unwrap());
    std::fs::write(&path, text.replacen(old, new, 1)).unwrap();
    path
}
