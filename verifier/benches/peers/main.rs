//! The verifier on contest nets and large designs, beside SPIN and any other tool. See
//! docs/methods.md. Each run is a process of its own, measured by GNU time.

mod job;
mod spin;

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

const USAGE: &str = "usage: cargo bench -p netwright-verifier -- visit|count|check|designs [PART-OF-A-NAME] [PEER='COMMAND {}']…";
const MOST_SECONDS: &str = "30";
/// Between these sizes a visit to every marking takes long enough to measure, and ends.
const VISITED: std::ops::RangeInclusive<u64> = 250_000..=10_000_000;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Row = HashMap<String, String>;

struct Run {
    cpu: f64,
    wall: f64,
    megabytes: u64,
    /// Absent if it failed or ran out of time.
    output: Option<String>,
}

fn measure(command: &[&str], folder: &Path) -> Result<Run> {
    let mut timed = Command::new("time");
    let ran = timed
        .args(["-f", "%U %S %e %M", "timeout", MOST_SECONDS])
        .args(command)
        .current_dir(folder)
        .output()?;
    let errors = String::from_utf8_lossy(&ran.stderr);
    let figures = errors.lines().last().unwrap_or_default().split(' ').map(str::parse);
    let [user, system, wall, kilobytes] = figures.collect::<std::result::Result<Vec<f64>, _>>()?[..] else {
        return Err(errors.into());
    };
    let output = ran.status.success().then(|| String::from_utf8_lossy(&ran.stdout).into_owned());
    Ok(Run { cpu: user + system, wall, megabytes: kilobytes as u64 / 1024, output })
}

/// A run that gives another answer than the expected one is an error.
fn ours(job: &str, file: &Path, threads: &str, expected: &str) -> Result<Run> {
    let own = std::env::current_exe()?;
    let run =
        measure(&[&own.to_string_lossy(), "job", job, &file.to_string_lossy(), threads], Path::new("."))?;
    match &run.output {
        Some(answer) if answer.trim() != expected => {
            Err(format!("{}: {answer}, not {expected}", file.display()).into())
        }
        _ => Ok(run),
    }
}

fn show(name: &str, runs: &[(&str, Run)]) {
    let cell = |(tool, run): &(&str, Run)| match run.output {
        Some(_) => format!("{tool} {:5.2} cpu {:5.2} wall {:4} MB", run.cpu, run.wall, run.megabytes),
        None => format!("{tool} {:28}", "not finished"),
    };
    println!("{name:37} {}", runs.iter().map(cell).collect::<Vec<_>>().join(" | "));
}

fn contest(job: &str, part: &str, peers: &[(&str, &str)]) -> Result<()> {
    let folder =
        PathBuf::from(std::env::var_os("NETWRIGHT_NETS").ok_or("NETWRIGHT_NETS must name the nets' folder")?)
            .join("contest");
    let table = std::fs::read_to_string(folder.join("answers.tsv"))?;
    let mut lines = table.lines().map(|line| line.split('\t').map(str::to_owned));
    let head = lines.next().ok_or("answers.tsv is empty")?;
    for row in
        lines.map(|line| head.clone().zip(line).collect::<Row>()).filter(|row| row["model"].contains(part))
    {
        let (file, states) = (folder.join(format!("{}.pnml", row["model"])), &row["states"]);
        let counts = format!("{states} {}", row["edges"]);
        let mut runs = match (job, states.parse()) {
            ("visit", Ok(states)) if VISITED.contains(&states) => vec![
                ("one thread", ours(job, &file, "1", &counts)?),
                ("two", ours(job, &file, "2", &counts)?),
                ("SPIN", spin::run(&file, states, row["max_tokens_place"].parse()?)?),
            ],
            ("count", _) if states != "+inf" => vec![("ours", ours(job, &file, "all", &counts)?)],
            ("check", _) => {
                vec![(
                    "ours",
                    ours(job, &file, "all", &format!("{} {}", row["deadlock"] == "false", row["one_safe"]))?,
                )]
            }
            _ => continue,
        };
        for (peer, command) in peers {
            runs.push((
                peer,
                measure(
                    &["sh", "-c", &command.replace("{}", "\"$0\""), &file.to_string_lossy()],
                    Path::new("."),
                )?,
            ));
        }
        show(&row["model"], &runs);
    }
    Ok(())
}

fn designs(part: &str) -> Result<()> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (file, instances) in [
        ("../assets/protocols/contract-net.ron", "20"),
        ("benches/peers/building.ron", "50"),
        ("../samples/lockers.ron", "20"),
        ("../samples/turnstiles.ron", "50"),
    ] {
        if file.contains(part) {
            let name = format!("{} with {instances}", file.rsplit('/').next().unwrap_or(file));
            show(&name, &[("ours", ours(instances, &here.join(file), "all", "true")?)]);
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let peers: Vec<_> = arguments.iter().filter_map(|it| it.split_once('=')).collect();
    let part = arguments.iter().skip(1).find(|it| !it.contains('=')).unwrap_or(&"");
    match arguments[..] {
        ["job", job, file, threads] => job::run(job, Path::new(file), threads.parse().ok()),
        [job @ ("visit" | "count" | "check"), ..] => contest(job, part, &peers),
        ["designs", ..] => designs(part),
        _ => {
            println!("{USAGE}");
            Ok(())
        }
    }
}
