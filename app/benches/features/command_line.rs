//! The jobs of the command line. Each is one run of `netwright`, with a terminal for its progress.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, Instant};

use netwright_runtime::emulator::{Emulator, Pty};
use tempfile::TempDir;

use crate::Job;
use crate::cases::{self, BUILDING, Case, Size};
use crate::figures::{self, Ending, Figures};

/// Each check of the building, and one of the sample that is of the same kind if it has one.
const CHECKS: [[&str; 2]; 12] = [
    ["safe"; 2],
    ["never-stuck"; 2],
    ["in-range"; 2],
    ["no-busy-loop"; 2],
    ["messages-handled"; 2],
    ["no-dead-parts"; 2],
    ["state-space"; 2],
    ["relocks", "fire-unlocks-every-exit"],
    ["notices", "locked-otherwise"],
    ["opens", "everyone-can-work"],
    ["recovers", "everyone-can-work"],
    ["shuts", "fire-unlocks-every-exit"],
];

/// What shows that a command did its job.
#[derive(Clone, Copy)]
enum Proof {
    /// An exit status, and words that are printed.
    Says(i32, &'static str),
    /// The ending of the file `out`, and something near its start.
    Writes(&'static str, &'static str),
}
use Proof::{Says, Writes};

pub fn jobs() -> Vec<Job> {
    let mut jobs = Vec::new();
    let mut add = |group, name: &str, case, [generated, sample]: [String; 2], proof| {
        let measure =
            move |size| run(case, size, if size == Size::Sample { &sample } else { &generated }, proof);
        jobs.push(Job { group, name: name.to_owned(), measure: Box::new(measure) });
    };
    let both = |line: &str| [line; 2].map(str::to_owned);
    add("open and compile", "building", BUILDING, both("verify FILE --timeout 1e-9"), Says(3, "places"));
    add(
        "open and compile",
        "instances",
        cases::INSTANCES,
        both("verify FILE --timeout 1e-9"),
        Says(3, "places"),
    );
    add("open and compile", "goals", cases::GOALS, both("verify FILE --timeout 1e-9"), Says(3, "places"));
    add(
        "save",
        "a tag",
        cases::CARDS,
        both("tags add input.site.ron 2F00000001 --group {}"),
        Says(0, "1 added"),
    );
    add("save", "a record", cases::RECORDS, both("records set FILE {} id=2 type=77"), Says(0, "1 changed"));
    add("verify", "building", BUILDING, both("verify FILE LIMIT"), Says(0, "holds"));
    add("verify", "violation", cases::FAULTY, both("verify FILE LIMIT"), Says(1, "is violated"));
    add("verify", "instances", cases::INSTANCES, both("verify FILE LIMIT"), Says(0, "holds"));
    add("verify", "plain net", cases::NET, both("verify FILE LIMIT"), Says(1, "are violated"));
    for ids in CHECKS {
        add(
            "each check",
            ids[0],
            BUILDING,
            ids.map(|id| format!("verify FILE LIMIT --check {id}")),
            Says(0, "markings"),
        );
    }
    add("each check", "invariants", BUILDING, both("verify FILE LIMIT --invariants"), Says(0, "invariant"));
    add("simulate", "building", BUILDING, both("simulate FILE"), Says(0, "1 of 1 scenario passed"));
    for (name, case) in cases::REASONERS {
        add("each reasoner", name, case, both("simulate FILE"), Says(0, "1 of 1 scenario passed"));
    }
    add("evaluate", "days", cases::POLICIES, both("evaluate FILE"), Says(0, "candidate"));
    for (ending, mark) in cases::REPORTS {
        add(
            "each report",
            ending,
            BUILDING,
            both(&format!("report FILE LIMIT -o out.{ending}")),
            Writes(ending, mark),
        );
    }
    add("each report", "plain net", cases::NET, both("report FILE LIMIT -o out.pdf"), Writes("pdf", "%PDF"));
    for ((ending, mark), case) in cases::EXPORTS {
        add("each export", ending, case, both(&format!("export FILE -o out.{ending}")), Writes(ending, mark));
    }
    for (diagram, _, case) in cases::DIAGRAMS {
        let line = format!("export FILE LIMIT -o out.svg --diagram {diagram}");
        add("each diagram", diagram.trim_end_matches(":{}"), case, both(&line), Writes("svg", "<svg"));
    }
    add(
        "deploy",
        "emulated",
        BUILDING,
        both("deploy FILE LIMIT --emulate --allow-unknown"),
        Says(0, "running"),
    );
    jobs
}

fn run(case: Case, size: Size, line: &str, proof: Proof) -> Result<Figures, String> {
    let folder = TempDir::new().unwrap();
    let (input, printed) = (case.write(size, folder.path()), folder.path().join("printed"));
    let has_limit = line.contains("LIMIT");
    let line = line
        .replace("FILE", &input.file.file_name().unwrap().to_string_lossy())
        .replace("LIMIT", &format!("--timeout {}", size.time_for_checks().as_secs()))
        .replace("{}", input.focus);
    let command = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_netwright"));
        command.args(line.split(' ')).current_dir(&folder).env("NETWRIGHT_HOME", folder.path());
        command
    };
    let terminal = Pty::start(Terminal::default()).unwrap();
    let screen = File::options().write(true).open(terminal.path()).unwrap();
    let started = Instant::now();
    let (status, mut figures) =
        figures::of_process(command(&line).stdout(File::create(&printed).unwrap()).stderr(screen));
    figures.wall = started.elapsed();
    if line.starts_with("deploy") {
        command("stop").output().unwrap();
    }
    let complaints;
    (figures.unexplained, complaints) =
        terminal.with(|it, _| (it.longest_blank(started, started + figures.wall), it.text.clone()));
    let printed = fs::read_to_string(printed).unwrap();
    let is_cut_short =
        has_limit && !size.is_usual() && (status.code() == Some(3) || printed.contains("unknown"));
    figures.ending = if is_cut_short { Ending::Unknown } else { Ending::Done };
    // A report is written and a design deployed whatever stays unknown.
    let may_end_there = is_cut_short && (line.starts_with("verify") || line.starts_with("export"));
    match (proof, status.code()) {
        (_, Some(3)) if may_end_there => {}
        (Says(wanted, words), Some(code)) if code == wanted && printed.contains(words) => {}
        (Writes(ending, mark), Some(code)) if code <= 1 || (code == 3 && is_cut_short) => {
            figures.written = cases::written(&folder.path().join(format!("out.{ending}")), mark)?
        }
        (Writes("png", _), Some(2)) if complaints.contains("too large") => figures.ending = Ending::Refused,
        _ => return Err(format!("`{line}` ended with {status}: {printed}{complaints}")),
    }
    Ok(figures)
}

/// It notes when its last line has words, and when it has none.
#[derive(Default)]
struct Terminal {
    text: String,
    changes: Vec<(Instant, bool)>,
}

impl Terminal {
    fn longest_blank(&self, from: Instant, to: Instant) -> Duration {
        let (mut longest, mut blank_since) = (Duration::ZERO, Some(from));
        for &(at, is_blank) in self.changes.iter().chain([&(to, false)]) {
            longest = longest.max(blank_since.map_or(Duration::ZERO, |since| at.min(to) - since));
            blank_since = is_blank.then(|| blank_since.unwrap_or(at));
        }
        longest
    }
}

impl Emulator for Terminal {
    fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.text += &String::from_utf8_lossy(bytes);
        self.changes.push((now, self.text.ends_with("\x1b[K") || self.text.ends_with('\n')));
    }

    fn transmit(&mut self, _: Instant) -> Vec<u8> {
        Vec::new()
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }
}
