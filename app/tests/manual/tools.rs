//! Commands of other programs, which cannot be run from a test. What they name must be there.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::assert_none;
use crate::page::{pages, root};

/// How each begins, and why only a reader can try it.
const UNTESTABLE: [(&str, &str); 5] = [
    ("sudo apt install ", "it needs root"),
    ("rustup target add ", "it changes the toolchain"),
    ("export ", "it only sets a variable for the next line"),
    ("ssh-copy-id ", "it needs a gateway and its password"),
    ("install target/release/", "it needs the build on the line before"),
];

static PACKAGES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["packages"].as_array().unwrap().clone()
});

fn is_there(path: &str) -> Result<(), String> {
    root().join(path).exists().then_some(()).ok_or(format!("there is no {path}"))
}

fn is_in_sources(word: &str, folder: &Path) -> Result<(), String> {
    let mut grep = Command::new("grep");
    grep.args([
        "-rqF",
        "--exclude=*.md",
        "--exclude-dir=target",
        "--exclude-dir=.git",
        "--exclude-dir=node_modules",
    ]);
    grep.arg(word)
        .arg(folder)
        .status()
        .unwrap()
        .success()
        .then_some(())
        .ok_or(format!("no source has `{word}`"))
}

fn check_cargo(words: &[&str]) -> Result<(), String> {
    let value = |option: &str| words.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1]);
    let packages: Vec<_> =
        PACKAGES.iter().filter(|it| value("-p").is_none_or(|name| it["name"] == name)).collect();
    packages.first().ok_or("there is no such package")?;
    for kind in ["bench", "bin", "example", "test"] {
        let Some(name) = value(&format!("--{kind}")) else { continue };
        let mut targets = packages.iter().flat_map(|it| it["targets"].as_array().unwrap());
        let target = targets.find(|it| it["name"] == name && it["kind"][0] == kind);
        let source = target.ok_or(format!("there is no {kind} `{name}`"))?["src_path"].as_str().unwrap();
        // Cargo does not mind a filter that picks nothing.
        let after_name = words.iter().skip_while(|word| **word != name).skip(1);
        let mut filters = after_name.filter(|word| kind != "bin" && word.starts_with(char::is_lowercase));
        filters.next().map_or(Ok(()), |filter| is_in_sources(filter, Path::new(source).parent().unwrap()))?;
    }
    let files = words.iter().filter(|word| word.starts_with("samples/")).copied();
    files.chain(value("--path")).try_for_each(is_there)
}

/// `line` has no leading variables.
pub fn check(line: &str) -> Result<(), String> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["cargo", ref words @ ..] => check_cargo(words),
        ["npm", "install", "--prefix", path] | ["node", "--test", path] => is_there(path),
        [script, ..] if script.contains('/') => is_there(script),
        _ if UNTESTABLE.iter().any(|(beginning, _reason)| line.starts_with(beginning)) => Ok(()),
        _ => Err("nothing tests this command".to_owned()),
    }
}

#[test]
fn every_variable_that_the_manual_names_is_read_by_something() {
    let pages = pages();
    let words =
        pages.iter().flat_map(|page| &page.code).flat_map(|code| code.text.split(['$', '=', '/', ' ', '\n']));
    let variables: BTreeSet<_> = words.filter(|word| word.starts_with("NETWRIGHT_")).collect();
    assert!(variables.len() > 5);
    assert_none(variables.into_iter().filter_map(|variable| is_in_sources(variable, &root()).err()));
}
