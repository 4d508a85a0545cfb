//! The door sample as a bundle, on `netwright-node`.

use std::ops::Range;
use std::sync::Arc;

use netwright_model::design::Design;
use netwright_model::site::Site;
use netwright_runtime::bundle::{Bundle, CheckVerdict, Verdict};
use netwright_runtime::driver::em4100::Framing;

use crate::wiring::{Process, Wiring, poll};

pub const NODE: &str = env!("CARGO_BIN_EXE_test-node");
pub const DOOR: &str = include_str!("../../../samples/door.ron");

/// The verdicts are made up: the node only sees that each check has one.
pub fn bundle(drawing: &str, site: Site) -> Bundle {
    let program =
        Arc::new(netwright_model::compile_for(&Design::parse(drawing).unwrap().0, &site.nodes).unwrap());
    let verdict = |id: &String| CheckVerdict { id: id.clone(), verdict: Verdict::Holds };
    let verdicts = program.checks.iter().map(|check| verdict(&check.id)).collect();
    Bundle {
        digest: program.digest(),
        verdicts,
        site,
        emulated: false,
        allow_silent: false,
        drawing: drawing.to_owned(),
        joint: None,
        program,
    }
}

/// A card of no list, from a reader that sends each once.
pub fn stranger(number: u32) -> Vec<u8> {
    let [a, b, c, d] = number.to_be_bytes();
    Framing::Id12.encode([0xAB, a, b, c, d])
}

/// The same for the staff's card.
pub fn staff() -> Vec<u8> {
    Framing::Id12.encode([0x1F, 0x00, 0x64, 0x4B, 0xB6])
}

impl Wiring {
    pub fn site(&self) -> Site {
        Site::open(&self.path("door.site.ron")).unwrap()
    }

    /// A door that stays unlocked for `time`.
    pub fn door(&self, time: &str) -> Bundle {
        bundle(&DOOR.replace("after 5s", &format!("after {time}")), self.site())
    }

    /// Returns once the node has taken them all.
    pub fn show_strangers(&self, numbers: Range<u32>) {
        for few in numbers.collect::<Vec<_>>().chunks(250) {
            self.reader.send(&few.iter().flat_map(|&number| stranger(number)).collect::<Vec<_>>());
            let last = format!("Refused card AB{:08X}", few[few.len() - 1]);
            poll(&last, || self.status().log.iter().any(|line| line.text == last));
        }
    }

    pub fn start_node(&self) -> Process {
        self.start(&mut self.command(crate::wiring::node_or(NODE)))
    }

    pub fn deployed(time: &str) -> (Self, Process) {
        let wiring = Self::new();
        let node = wiring.start_node();
        wiring.client.deploy(wiring.door(time)).unwrap();
        wiring.await_ready();
        (wiring, node)
    }
}
