//! The jobs of the studio. Each has a process of its own, in which the real window is worked with no display.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use egui::{Event, Key, Modifiers, vec2};
use netwright_verifier::Limits;
use tempfile::TempDir;

use crate::Job;
use crate::cases::{self, BUILDING, Case, Input, MACHINE, Size};
use crate::figures::{self, Ending, Figures};
use crate::stopwatch::{Stopwatch, button};
use crate::window::{Desk, Window};

pub const CHILD: &str = "--studio-job";
const CTRL: Modifiers = Modifiers::COMMAND;
const NONE: Modifiers = Modifiers::NONE;

/// A job that needs no verdicts gives the checks no time, so that they are not counted with it.
#[derive(Clone, Copy, PartialEq)]
enum Checks {
    Run,
    Skipped,
}
use Checks::{Run, Skipped};

/// It begins with the case open.
type Work = dyn Fn(&mut Stopwatch, &Input);

struct Script {
    group: &'static str,
    name: String,
    case: Case,
    checks: Checks,
    work: Box<Work>,
}

fn script(
    group: &'static str,
    name: &str,
    case: Case,
    checks: Checks,
    work: impl Fn(&mut Stopwatch, &Input) + 'static,
) -> Script {
    Script { group, name: name.to_owned(), case, checks, work: Box::new(work) }
}

fn scripts() -> Vec<Script> {
    let tab =
        |name: &'static str, words| move |watch: &mut Stopwatch, _: &Input| watch.click(name, shown(words));
    let mut all = vec![
        script("open and compile", "building", BUILDING, Skipped, open),
        script("open and compile", "plain net", cases::NET, Skipped, open),
        script("edit", "rename", BUILDING, Skipped, rename),
        script("edit", "find", BUILDING, Skipped, search),
        script("edit", "drag", MACHINE, Skipped, drag),
        script("edit", "duplicate", MACHINE, Skipped, duplicate),
        script("save", "after a renaming", BUILDING, Skipped, save),
        script("verify", "building", BUILDING, Run, verify),
        script("verify", "violation", cases::FAULTY, Run, read_violation),
        script("layout", "system", BUILDING, Skipped, |watch, _| watch.press(CTRL, Key::L, shown("Canvas"))),
        script("layout", "protocol", BUILDING, Skipped, tab("Show the agents as a protocol", "Canvas")),
        script("layout", "states", MACHINE, Skipped, |watch, input| {
            watch.click(input.focus, shown("Canvas"))
        }),
        script("layout", "goals", cases::GOALS, Skipped, show_goals),
        script("each view", "net", BUILDING, Skipped, tab("Petri net", "Canvas")),
        script("each view", "matrices", BUILDING, Skipped, tab("Matrices", "W = OUT")),
        script("each view", "invariants", BUILDING, Skipped, show_invariants),
        script("each view", "reachability", BUILDING, Skipped, tab("Reachability", "markings between steps")),
        script("each view", "hardware", BUILDING, Skipped, |watch, _| {
            watch.press(CTRL, Key::Num3, shown("Roles bound"))
        }),
        script("simulate", "building", BUILDING, Skipped, simulate),
    ];
    all.extend(cases::REASONERS.map(|(name, case)| script("each reasoner", name, case, Skipped, reason)));
    all.push(script("evaluate", "days", cases::POLICIES, Run, |watch, _| {
        watch.press(NONE, Key::F7, |it| it.harness.state().evaluated().is_some());
    }));
    all.extend(cases::REPORTS.map(|format| {
        script("each report", format.0, BUILDING, Run, move |watch, input| {
            watch.window.press(CTRL, Key::E);
            export(watch, input, format);
        })
    }));
    all.extend(cases::EXPORTS.map(|(format, case)| {
        script("each export", format.0, case, Skipped, move |watch, input| {
            watch.window.choose("File", "Export the net…");
            export(watch, input, format);
        })
    }));
    all.extend(cases::DIAGRAMS.map(|(diagram, title, case)| {
        let checks = if diagram.starts_with("chart") { Run } else { Skipped };
        script("each diagram", diagram.trim_end_matches(":{}"), case, checks, move |watch, input| {
            if checks == Skipped || is_violated(watch, input) {
                watch.window.press(CTRL | Modifiers::SHIFT, Key::E);
                watch.click(&title.replace("{}", input.focus), |_| true);
                export(watch, input, ("svg", "<svg"));
            }
        })
    }));
    all.push(script("deploy", "emulated", BUILDING, Skipped, |watch, _| {
        watch.window.key(Key::F5);
        watch.window.wait_for("Deploy anyway");
        watch.click("Deploy anyway", shown("Deployed"));
    }));
    all
}

pub fn jobs() -> Vec<Job> {
    let job = |(at, Script { group, name, .. })| Job {
        group,
        name,
        measure: Box::new(move |size| measure(at, size)),
    };
    scripts().into_iter().enumerate().map(job).collect()
}

fn measure(job: usize, size: Size) -> Result<Figures, String> {
    let folder = TempDir::new().unwrap();
    let [printed, complaints] = ["printed", "complaints"].map(|name| folder.path().join(name));
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([
        CHILD,
        &job.to_string(),
        &Size::ALL.iter().position(|it| *it == size).unwrap().to_string(),
    ]);
    command.stdout(File::create(&printed).unwrap()).stderr(File::create(&complaints).unwrap());
    let (status, process) = figures::of_process(&mut command);
    match serde_json::from_slice(&fs::read(printed).unwrap()) {
        Ok(figures) if status.success() => Ok(Figures { peak_bytes: process.peak_bytes, ..figures }),
        _ => Err(fs::read_to_string(complaints).unwrap().chars().take(600).collect()),
    }
}

/// The child's part. It prints its figures, or panics.
pub fn perform(job: usize, size: Size) {
    let (Script { case, checks, work, .. }, desk) = (scripts().swap_remove(job), Desk::new());
    let input = case.write(size, &desk.path(""));
    let time = Some(if checks == Run { size.time_for_checks() } else { Duration::ZERO });
    let mut watch = Stopwatch::new(desk.open_within(Some(&input.file), Limits { time, ..Limits::default() }));
    rest(&mut watch);
    // Their line comes late, and moves the checks' lines down.
    if desk.path("input.scenarios").exists() {
        watch.window.wait_for("scenarios: ");
    }
    work(&mut watch, &input);
    assert!(!size.is_usual() || watch.figures.ending != Ending::Unknown);
    println!("{}", serde_json::to_string(&watch.figures).unwrap());
}

fn shown(words: &str) -> impl Fn(&Window) -> bool {
    move |window| window.shows(words)
}

/// Lets what is under way end, untimed.
fn rest(watch: &mut Stopwatch) {
    let figures = watch.figures;
    watch.time([], |it| !it.harness.state().is_checking());
    watch.figures = figures;
}

/// Types into the field with the keyboard, all at once.
fn fill(watch: &mut Stopwatch, text: &str) {
    watch.window.press(CTRL, Key::A);
    watch.window.paste(text);
}

fn find(watch: &mut Stopwatch, words: &str) {
    watch.window.press(CTRL, Key::F);
    fill(watch, words);
    watch.window.key(Key::Enter);
    rest(watch);
}

fn open_agent(watch: &mut Stopwatch, input: &Input) {
    watch.window.click(input.focus);
    rest(watch);
}

fn open(watch: &mut Stopwatch, input: &Input) {
    watch.window.press(CTRL, Key::N);
    watch.window.press(CTRL, Key::O);
    fill(watch, input.file.to_str().unwrap());
    watch.press(NONE, Key::Enter, |it| it.shows("Saved") && it.shows("Canvas"));
}

fn rename(watch: &mut Stopwatch, input: &Input) {
    find(watch, &format!("agent {}", input.focus));
    watch.window.click("Name");
    fill(watch, "Renamed");
    watch.press(NONE, Key::Enter, |it| it.design().links.iter().any(|link| link.to == "Renamed"));
}

fn search(watch: &mut Stopwatch, input: &Input) {
    watch.press(CTRL, Key::F, shown("Find a name"));
    let name = format!("agent {}", input.focus);
    watch.time(input.focus.chars().map(|it| Event::Text(it.to_string())), shown(&name));
}

/// Ten frames of moving, and the drop.
fn drag(watch: &mut Stopwatch, input: &Input) {
    let name = format!("state {} of {}", watch.window.design().agents[0].initial, input.focus);
    open_agent(watch, input);
    find(watch, &name);
    let from = watch.window.rect(&name).center();
    let moves = (1..=10u8).map(|step| Event::PointerMoved(from + vec2(0.0, 4.0 * f32::from(step))));
    let events = [Event::PointerMoved(from), button(from, true)].into_iter().chain(moves);
    watch.time(events.chain([button(from + vec2(0.0, 40.0), false)]), shown("Not saved"));
}

fn duplicate(watch: &mut Stopwatch, input: &Input) {
    open_agent(watch, input);
    let count = |window: &Window| window.design().agents[0].states.len();
    let before = count(&watch.window);
    watch.press(CTRL, Key::A, |_| true);
    watch.press(CTRL, Key::D, |it| count(it) == 2 * before);
}

fn save(watch: &mut Stopwatch, input: &Input) {
    rename(watch, input);
    watch.figures = Figures::default();
    watch.press(CTRL, Key::S, shown("Saved"));
    let text = fs::read_to_string(&input.file).unwrap();
    assert!(text.contains("Renamed") && text.contains("// "));
}

/// From the key that undoes an edit to the frame that shows every verdict.
fn verify(watch: &mut Stopwatch, _: &Input) {
    watch.window.click("Name");
    fill(watch, "Edited");
    watch.window.key(Key::Enter);
    watch.press(CTRL, Key::Z, |it| {
        it.design().name != "Edited" && (it.shows("Verified") || it.shows("Undecided"))
    });
    watch.figures.ending = if watch.window.shows("Verified") { Ending::Done } else { Ending::Unknown };
}

fn is_violated(watch: &mut Stopwatch, input: &Input) -> bool {
    if watch.window.shows(&format!("{}: unknown", input.focus)) {
        watch.figures.ending = Ending::Unknown;
    }
    watch.figures.ending == Ending::Done
}

/// With the search for remedies, and the run that breaks the check.
fn read_violation(watch: &mut Stopwatch, input: &Input) {
    if is_violated(watch, input) {
        watch.click(&format!("{}: violated", input.focus), shown("Remedies"));
        watch.click("Play the counterexample", shown("Step 1 of"));
    }
}

fn show_goals(watch: &mut Stopwatch, input: &Input) {
    open_agent(watch, input);
    watch.click("Show its goals, plans and beliefs", shown("Canvas"));
}

fn show_invariants(watch: &mut Stopwatch, _: &Input) {
    watch.window.click("Matrices");
    watch.click("Invariants", shown("invariant"));
    if watch.window.shows("were not found") {
        watch.figures.ending = Ending::Unknown;
    }
}

fn simulate(watch: &mut Stopwatch, input: &Input) {
    watch.press(NONE, Key::F6, shown("Step "));
    let button = format!("{}: passed", input.scenario);
    watch.click("Scenarios", shown(&button));
    watch.click(&button, |it| it.shows("Step 1 of") && !it.shows("Step 1 of 1,"));
    assert!(!watch.window.shows("Not done"));
}

/// Its editor, its scenario, and what it holds at the end of that.
fn reason(watch: &mut Stopwatch, input: &Input) {
    watch.window.press(CTRL, Key::F);
    fill(watch, &format!("belief {} of", input.focus));
    watch.press(NONE, Key::Enter, shown(&format!("Edit {}", input.focus)));
    simulate(watch, input);
    let end = watch.window.rect("Timeline").right_center() - vec2(2.0, 0.0);
    watch
        .time([Event::PointerMoved(end), button(end, true), button(end, false)], |it| !it.shows("Step 1 of"));
    watch.click("Reasoning", shown(input.focus));
}

fn export(watch: &mut Stopwatch, input: &Input, (ending, mark): (&str, &str)) {
    let path = input.file.with_file_name(format!("out.{ending}"));
    fill(watch, path.to_str().unwrap());
    let is_refused = |window: &Window| ending == "png" && window.shows("too large");
    watch.press(NONE, Key::Enter, |it| it.shows("Exported to") || is_refused(it));
    match is_refused(&watch.window) {
        true => watch.figures.ending = Ending::Refused,
        false => watch.figures.written = cases::written(&path, mark).unwrap(),
    }
}
