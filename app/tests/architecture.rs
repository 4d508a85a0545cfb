//! The rules in docs/architecture.md that the compiler does not keep by itself.
#![cfg(test)]

use std::path::{Path, PathBuf};
use std::process::Command;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Without the tests.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        Vec::new()
    } else if path.is_dir() {
        path.read_dir().unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|ending| ending == "rs") {
        let text = std::fs::read_to_string(path).unwrap();
        vec![(path.to_owned(), text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())]
    } else {
        Vec::new()
    }
}

/// The files below `folder` that hold `words`.
fn holding(folder: &str, words: &str) -> Vec<PathBuf> {
    let all = sources(&root().join(folder));
    assert!(!all.is_empty(), "{folder} has no sources");
    all.into_iter().filter(|(_, text)| text.contains(words)).map(|(path, _)| path).collect()
}

#[track_caller]
fn never(folder: &str, words: &str) {
    assert_eq!(holding(folder, words), Vec::<PathBuf>::new(), "{folder} must not use {words}");
}

#[test]
fn only_the_app_has_both_the_verifier_and_the_runtime_or_a_window() {
    for package in ["netwright-model", "netwright-runtime", "netwright-verifier"] {
        let options = ["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package];
        let output = Command::new(env!("CARGO")).args(options).current_dir(root()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let tree = String::from_utf8(output.stdout).unwrap();
        let mut crates = tree.lines().filter_map(|line| line.split(' ').next());
        assert_eq!(crates.next(), Some(package));
        let is_barred = |name: &&str| {
            ["netwright", "egui", "eframe"].iter().any(|it| name.starts_with(it))
                && *name != "netwright-model"
        };
        assert_eq!(crates.find(is_barred), None, "in {package}");
    }
}

#[test]
fn the_verifier_knows_only_nets_and_formulas() {
    for (path, text) in sources(&root().join("verifier/src")) {
        let is_allowed = |rest: &str| ["net::", "formula::", "id::"].iter().any(|it| rest.starts_with(it));
        assert!(text.split("netwright_model::").skip(1).all(is_allowed), "{}", path.display());
    }
}

#[test]
fn the_engine_and_the_protocols_do_no_io_and_read_no_clock() {
    let clocks = ["Instant::now", "Timestamp::now", "SystemTime", ".elapsed()", "unix_millis()"];
    for folder in ["engine", "reasoning", "simulator", "driver"] {
        for words in clocks.into_iter().chain(["fs::", "File::", "TcpStream", "serialport", "thread::sleep"])
        {
            never(&format!("runtime/src/{folder}"), words);
        }
    }
}

#[test]
fn nothing_builds_on_the_studio_or_the_command_line() {
    for (folder, words) in [("studio", "crate::studio"), ("cli", "crate::cli")] {
        let mut users = holding("app/src", words);
        users.retain(|path| !path.starts_with(root().join("app/src").join(folder)));
        // The command line opens the window.
        users.retain(|path| *path != root().join("app/src/cli/mod.rs"));
        assert_eq!(users, Vec::<PathBuf>::new(), "{words}");
    }
}
