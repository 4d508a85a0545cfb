//! The programs' own help, and that the manual agrees with it.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::LazyLock;

use crate::assert_none;
use crate::page::pages;

pub const NETWRIGHT: &str = env!("CARGO_BIN_EXE_netwright");

/// By the words that name a command, such as `netwright tags add`.
static HELP: LazyLock<BTreeMap<String, Help>> = LazyLock::new(|| {
    let (mut all, mut open) = (BTreeMap::new(), vec!["netwright".to_owned(), "netwright-node".to_owned()]);
    while let Some(name) = open.pop() {
        let mut words = name.split(' ');
        let program = std::path::Path::new(NETWRIGHT).with_file_name(words.next().unwrap());
        // Through `help`, since `act` would take the name of a command for its role.
        let output = Command::new(program).arg("help").args(words).output().unwrap();
        let help = Help(String::from_utf8(output.stdout).unwrap());
        let commands = help.entries("Commands:").into_iter().filter(|(command, _)| *command != "help");
        open.extend(commands.map(|(command, _)| format!("{name} {command}")));
        all.insert(name, help);
    }
    all
});

pub struct Help(String);

impl Help {
    /// What stands under a heading, each with its description. A long one is on the next line.
    fn entries(&self, heading: &str) -> Vec<(&str, &str)> {
        let lines = self.0.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
        let mut entries = Vec::<(&str, &str)>::new();
        for line in lines.filter(|line| !line.is_empty()).take_while(|line| line.starts_with(' ')) {
            match entries.last_mut() {
                Some((_, about)) if line.starts_with("        ") && about.is_empty() => *about = line.trim(),
                Some(_) if line.starts_with("        ") => {}
                _ => entries.push(
                    line.trim().split_once("  ").map_or((line.trim(), ""), |(it, about)| (it, about.trim())),
                ),
            }
        }
        entries
    }

    fn options(&self) -> impl Iterator<Item = &str> {
        options(&self.0)
    }

    pub fn needs_arguments(&self) -> bool {
        self.0.lines().find(|line| line.starts_with("Usage:")).unwrap().contains('<')
    }
}

fn options(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.filter(|word| word.len() > 2 && word.starts_with("--"))
}

/// The help of the command that a line begins with, and the words that follow its name.
pub fn command_of(line: &str) -> (&'static Help, Vec<&str>) {
    let words: Vec<_> = line.split_whitespace().collect();
    let named = |count| Some((HELP.get(&words[..count].join(" "))?, words[count..].to_vec()));
    (1..=words.len()).rev().find_map(named).unwrap()
}

/// For a line with placeholders, which cannot be run.
pub fn check_mention(line: &str) -> Result<(), String> {
    let (help, rest) = command_of(line);
    let is_command = |word: &&&str| {
        **word != "help" && word.chars().all(char::is_lowercase) && !help.entries("Commands:").is_empty()
    };
    let unknown = options(line).find(|option| !help.options().any(|it| it == *option));
    unknown.or(rest.first().filter(is_command).copied()).map_or(Ok(()), |it| Err(format!("it has no `{it}`")))
}

#[test]
fn every_command_argument_and_option_is_described() {
    assert!(HELP.len() > 50);
    let mut faults = Vec::new();
    for (name, help) in &*HELP {
        let entries = ["Commands:", "Arguments:", "Options:"].into_iter().flat_map(|it| help.entries(it));
        let bare = entries.filter(|(_, about)| about.is_empty() || about.starts_with('['));
        faults.extend(bare.map(|(entry, _)| format!("{name}: {entry}")));
    }
    assert_none(faults);
}

#[test]
fn the_manual_has_every_option_and_no_other() {
    let pages = pages();
    let code = || pages.iter().flat_map(|page| &page.code).flat_map(|code| code.text.lines());
    let real: BTreeSet<_> = HELP.values().flat_map(Help::options).collect();
    let named: BTreeSet<_> = code().flat_map(options).collect();
    assert_none(real.difference(&named).map(|option| format!("{option} is not in the manual")));
    let of_cargo: BTreeSet<_> = code().filter(|line| line.starts_with("cargo ")).flat_map(options).collect();
    let alone = code().filter(|line| line.starts_with("--")).flat_map(options);
    let unknown = alone.filter(|it| !real.contains(it) && !of_cargo.contains(it));
    assert_none(unknown.map(|option| format!("no command has {option}")));
}

#[test]
fn the_reference_lists_every_command() {
    let reference = pages().into_iter().find(|page| page.name == "docs/commands.md").unwrap();
    let is_listed = |name: &str| reference.inline_code().any(|code| code.split(' ').next() == Some(name));
    let commands = HELP["netwright"].entries("Commands:").into_iter().map(|(name, _)| name);
    assert_none(commands.filter(|name| !is_listed(name)).map(|name| reference.fault(name)));
}
