//! Each page's commands are run in their order, as a reader would type them.

use std::path::Path;

use crate::page::{Code, Page, pages};
use crate::scratch::{Scratch, free_address};
use crate::{assert_none, help, tools};

/// The manual's stick, which holds no network at first.
const PORT: &str = "/dev/ttyUSB0";
const GATEWAY: &str = "pi@door-pi";

struct Line<'a> {
    text: &'a str,
    is_inline: bool,
}

fn lines(code: &Code) -> Vec<Line<'_>> {
    let typed: Vec<_> = match code.language.as_deref() {
        Some("sh") => code.text.lines().collect(),
        Some("console") => code.text.lines().filter_map(|line| line.strip_prefix("$ ")).collect(),
        None => vec![&code.text],
        Some(_) => Vec::new(),
    };
    let bare = typed.into_iter().map(|line| without_variables(line.split(" # ").next().unwrap().trim()));
    // The shell would hide that the inner command had failed.
    let bare =
        bare.map(|line| line.strip_prefix("source <(").and_then(|it| it.strip_suffix(')')).unwrap_or(line));
    let is_inline = code.language.is_none();
    let is_command = |text: &&str| match is_inline {
        true => ["netwright ", "netwright-node ", "cargo "].iter().any(|it| text.starts_with(it)),
        false => !text.is_empty() && !text.starts_with('#'),
    };
    bare.filter(is_command).map(|text| Line { text, is_inline }).collect()
}

fn without_variables(line: &str) -> &str {
    line.split_once(' ')
        .filter(|(first, _)| first.contains('='))
        .map_or(line, |(_, rest)| without_variables(rest))
}

/// Whether a sentence only speaks of a command: with placeholders, or without the arguments that it needs.
fn is_mention(line: &Line) -> bool {
    let (help, rest) = help::command_of(line.text);
    let is_placeholder = |word: &&str| word.trim_start_matches('[').chars().take(3).all(char::is_uppercase);
    let has_only_options = rest.iter().all(|word| word.starts_with('-'));
    line.is_inline && (rest.iter().any(is_placeholder) || has_only_options && help.needs_arguments())
}

/// A command as it is run, with the reason for each change.
fn adapted(line: &str) -> String {
    match line.split(' ').nth(1) {
        // A debug build takes minutes for all the days.
        Some("evaluate") => format!("{line} --days 8"),
        // Nothing joins, so a minute would show no more.
        Some("pair") => format!("{line} --seconds 1"),
        // The usual port may be somebody else's.
        Some("people") if line.contains(" page ") => format!("{line} --listen {}", free_address()),
        // Several nodes need a broker. `deploy`'s own tests start one.
        Some("deploy") if line.contains(".split.") => format!("{line} --emulate"),
        // It is for a reader who has one.
        Some("service") if line.ends_with(" remove") => format!("netwright service install && {line}"),
        _ => line.to_owned(),
    }
}

fn run(line: &str, scratch: &mut Scratch) -> Result<(), String> {
    if line.starts_with("netwright emulate ") {
        return Path::new(&scratch.emulate(line))
            .exists()
            .then_some(())
            .ok_or("it printed no port".to_owned());
    }
    if line.replace(PORT, "").contains("/dev/") {
        return Err(format!("only {PORT} has an emulator"));
    }
    if line.contains(PORT) && !scratch.path("stick").exists() {
        std::os::unix::fs::symlink(scratch.emulate("netwright emulate znp --blank"), scratch.path("stick"))
            .unwrap();
    }
    let typed = adapted(line).replace(PORT, scratch.path("stick").to_str().unwrap());
    let output = scratch.shell(&typed).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_as_told = match (output.status.code(), line.split(' ').nth(1)) {
        // The studio gets as far as wanting a display.
        (status, None) => status == Some(2) && said.contains("DISPLAY"),
        (status, Some(file)) if scratch.path(file).is_file() => status == Some(2) && said.contains("DISPLAY"),
        (status, _) => status == Some(line.contains("samples/faulty/").into()),
    };
    is_as_told.then_some(()).ok_or(format!("{}\n{said}", output.status))
}

/// Gives the faults, and how many commands were run.
fn follow(page: &Page) -> (Vec<String>, usize) {
    let lines: Vec<_> = page.code.iter().flat_map(lines).collect();
    let gateway = lines.iter().any(|line| line.text.contains(GATEWAY)).then_some(GATEWAY);
    let (mut scratch, mut faults, mut count) = (None, Vec::new(), 0);
    for line in &lines {
        let outcome = if !line.text.starts_with("netwright") {
            tools::check(line.text)
        } else if is_mention(line) {
            help::check_mention(line.text)
        } else {
            count += 1;
            run(line.text, scratch.get_or_insert_with(|| Scratch::new(gateway)))
        };
        faults.extend(outcome.err().map(|error| page.fault(format!("`{}`: {error}", line.text))));
    }
    (faults, count)
}

#[test]
fn every_command_does_as_the_manual_says() {
    let pages = pages();
    let (faults, counts): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
        let readers: Vec<_> = pages.iter().map(|page| scope.spawn(|| follow(page))).collect();
        readers.into_iter().map(|reader| reader.join().unwrap()).unzip()
    });
    assert_none(faults.concat());
    assert!(counts.iter().sum::<usize>() > 50, "{counts:?}");
}
