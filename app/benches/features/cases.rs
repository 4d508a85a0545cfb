//! The inputs: each is generated at three sizes, and has a sample of its kind.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fastrand::Rng;

use crate::{designs, reasoners};

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Times(usize),
    Sample,
}

impl Size {
    pub const ALL: [Self; 4] = [Self::Times(1), Self::Times(10), Self::Times(100), Self::Sample];

    /// Such a job may not end as `unknown`.
    pub fn is_usual(self) -> bool {
        matches!(self, Self::Times(1) | Self::Sample)
    }

    pub fn time_for_checks(self) -> Duration {
        Duration::from_secs(if self.is_usual() { 60 } else { 2 })
    }
}

/// The texts of a design or a net, and of the files beside it. Those that are empty are not written.
#[derive(Default)]
pub struct Texts {
    pub design: String,
    pub site: String,
    pub scenario: String,
}

#[derive(Clone, Copy)]
pub struct Case {
    generate: fn(usize, &mut Rng) -> Texts,
    /// The generated element that a job works on.
    focus: &'static str,
    /// The sample's file, its element, and one of its scenarios.
    sample: [&'static str; 3],
}

const fn case(
    generate: fn(usize, &mut Rng) -> Texts,
    focus: &'static str,
    sample: [&'static str; 3],
) -> Case {
    Case { generate, focus, sample }
}

pub const BUILDING: Case = case(designs::building, "Lodge", ["care-home.ron", "Manager", "morning"]);
pub const CARDS: Case = case(designs::building, "staff", ["door.ron", "staff", ""]);
pub const FAULTY: Case = case(designs::faulty, "calm", ["faulty/never-stuck.ron", "never-stuck", ""]);
pub const MACHINE: Case = case(designs::machine, "Exit", ["../app/tests/designs/car-park.ron", "Exit", ""]);
pub const GOALS: Case = case(designs::goals, "Keeper", ["gatekeeper.ron", "Keeper", ""]);
pub const INSTANCES: Case = case(designs::turnstiles, "", ["lockers.ron", "", ""]);
pub const NET: Case = case(designs::philosophers, "", ["nets/smart-house-2.pnml", "", ""]);
pub const POLICIES: Case = case(designs::policies, "", ["smart-house.ron", "", ""]);
pub const RECORDS: Case = case(reasoners::assigner, "tasks", ["care-home.ron", "tasks", ""]);
pub const REASONERS: [(&str, Case); 8] = [
    ("network", case(reasoners::network, "mind", ["smart-house.ron", "room", "at-work"])),
    ("planner", case(reasoners::planner, "mind", ["smart-house.ron", "plan", "low-store"])),
    ("tender", case(reasoners::tender, "mind", ["reservoir.ron", "bids", "three-demands"])),
    ("graph", case(reasoners::graph, "mind", ["neighbourhood.ron", "context", "help"])),
    ("recogniser", case(reasoners::recogniser, "mind", ["situations.ron", "watch", "fire"])),
    ("assigner", case(reasoners::assigner, "mind", ["care-home.ron", "rota", "new-records"])),
    ("shift planner", case(reasoners::shift, "mind", ["care-home.ron", "shift", "urgent"])),
    ("locator", case(reasoners::locator, "mind", ["care-home.ron", "where", "wandering"])),
];

/// A case at one size, on disk.
pub struct Input {
    pub file: PathBuf,
    pub focus: &'static str,
    pub scenario: &'static str,
}

impl Case {
    pub fn write(self, size: Size, folder: &Path) -> Input {
        let [sample, focus, scenario] = self.sample;
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(sample);
        let (texts, focus, scenario) = match size {
            Size::Times(times) => ((self.generate)(times, &mut Rng::with_seed(1)), self.focus, "run"),
            Size::Sample => {
                let read = |ending: &str| {
                    fs::read_to_string(sample.with_extension("").display().to_string() + ending)
                };
                let texts = Texts {
                    design: fs::read_to_string(&sample).unwrap(),
                    site: read(".site.ron").unwrap_or_default(),
                    scenario: read(&format!(".scenarios/{scenario}.ron")).unwrap_or_default(),
                };
                (texts, focus, scenario)
            }
        };
        let file = folder.join("input").with_extension(sample.extension().unwrap());
        for (path, text) in [
            (file.clone(), texts.design),
            (folder.join("input.site.ron"), texts.site),
            (folder.join(format!("input.scenarios/{scenario}.ron")), texts.scenario),
        ] {
            if !text.is_empty() {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
        }
        Input { file, focus, scenario }
    }
}

/// Each ending of a report's file, with something that such a file has near its start.
pub const REPORTS: [(&str, &str); 5] =
    [("html", "<html"), ("pdf", "%PDF"), ("md", "# "), ("json", "\"net\""), ("xml", "<testsuites")];
/// The same for a net, with the case that is exported. The largest building's matrix would fill gigabytes.
pub const EXPORTS: [((&str, &str), Case); 5] = [
    (("pnml", "<pnml"), BUILDING),
    (("dot", "digraph"), BUILDING),
    (("svg", "<svg"), BUILDING),
    (("png", "PNG"), BUILDING),
    (("csv", "W,"), NET),
];
/// Each diagram's name on the command line and its title in the studio, with `{}` for the case's element.
pub const DIAGRAMS: [(&str, &str, Case); 7] = [
    ("system", "The system", BUILDING),
    ("protocol", "The agents as a protocol", BUILDING),
    ("agents", "The states of all agents", BUILDING),
    ("states:{}", "The states of {}", MACHINE),
    ("net:{}", "The folded net of {}", MACHINE),
    ("goals:{}", "The goals of {}", GOALS),
    ("chart:{}", "The run that breaks {}", FAULTY),
];

/// Its length, if it begins as it should.
pub fn written(path: &Path, mark: &str) -> Result<u64, String> {
    let mut start = Vec::new();
    let read =
        fs::File::open(path).and_then(|it| std::io::copy(&mut std::io::Read::take(it, 1000), &mut start));
    match read.is_ok() && String::from_utf8_lossy(&start).contains(mark) {
        true => Ok(path.metadata().unwrap().len()),
        false => Err(format!("{} lacks `{mark}`", path.display())),
    }
}
