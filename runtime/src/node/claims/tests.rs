//! Two readers with serial numbers, whose ports' numbers change.

use std::{
    os::unix::fs::symlink,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use netwright_model::design::Design;
use serialport::{SerialPort, TTYPort};

use super::*;
use crate::{
    bundle::Bundle,
    node::{
        Input,
        hardware::{Hardware, Purpose},
        journal::Journal,
        usb::{PRETENDED, PortInfo},
    },
};

const DESIGN: &str = r#"Design(version: 1, agents: [(name: "A", initial: "S", states: [(name: "S")],
    devices: [(name: "front", kind: TagReader), (name: "back", kind: TagReader)])])"#;

struct Bench {
    folder: tempfile::TempDir,
    readers: [(TTYPort, PathBuf); 2],
    hardware: Hardware,
    inputs: mpsc::Receiver<Input>,
    journal: Journal,
}

impl Bench {
    /// Deployed with `front` on usb0 and `back` on usb1, which have since changed places.
    fn swapped() -> Self {
        let (folder, (sender, inputs)) = (tempfile::tempdir().unwrap(), mpsc::channel());
        let readers = [(); 2].map(|()| {
            let (far, near) = TTYPort::pair().unwrap();
            (far, PathBuf::from(near.name().unwrap()))
        });
        let (hardware, journal) =
            (Hardware::new(sender, Claims::default()), Journal::new(Vec::new(), Vec::new()));
        let mut bench = Self { folder, readers, hardware, inputs, journal };
        bench.plug([0, 1]);
        let usb = |(_, device): &(_, PathBuf)| PortInfo {
            path: device.clone(),
            device: device.clone(),
            usb_id: Some([1, 2]),
            serial_number: Some(bench.folder.path().join(device.file_name().unwrap()).display().to_string()),
            product: None,
        };
        let ports = bench.readers.each_ref().map(usb);
        PRETENDED.lock().unwrap().extend(ports.clone());
        let occupant = |at: usize| {
            let usb = crate::node::usb::Identity::of(&ports[at].device, &ports);
            (bench.path(at), Occupant { usb, coordinator: None })
        };
        bench.hardware.lines.claims = Claims::new(&bench.bundle([0, 1]).site, [0, 1].map(occupant).into());
        bench.plug([1, 0]);
        bench
    }

    fn path(&self, number: usize) -> PathBuf {
        self.folder.path().join(format!("usb{number}"))
    }

    fn plug(&self, numbers: [usize; 2]) {
        for ((_, device), number) in self.readers.iter().zip(numbers) {
            let _ = std::fs::remove_file(self.path(number));
            symlink(device, self.path(number)).unwrap();
        }
    }

    fn unlist(&self, reader: usize) {
        PRETENDED.lock().unwrap().retain(|port| port.device != self.readers[reader].1);
    }

    fn bundle(&self, numbers: [usize; 2]) -> Bundle {
        let program = Arc::new(netwright_model::compile(&Design::parse(DESIGN).unwrap().0).unwrap());
        let binding = |(name, number): (&str, usize)| netwright_model::site::Binding {
            name: name.to_owned(),
            device: netwright_model::site::Reader::Em4100 { baud: 9600 }.on(&self.path(number)),
        };
        let mut site = Site::default();
        site.roles.extend(["front", "back"].into_iter().zip(numbers).map(binding));
        let (verdicts, emulated, allow_silent, drawing) = Default::default();
        Bundle {
            digest: program.digest(),
            program,
            site,
            verdicts,
            emulated,
            allow_silent,
            drawing,
            joint: None,
        }
    }

    fn bind(&mut self, numbers: [usize; 2], purpose: Purpose) -> Result<(), String> {
        let plan = self.hardware.plan(&self.bundle(numbers), purpose)?;
        let outcome = loop {
            if let Some(outcome) = self.hardware.readiness(&plan) {
                break outcome;
            }
            let Ok(Input::Device(line, batch)) = self.inputs.recv_timeout(Duration::from_secs(60)) else {
                unreachable!()
            };
            for (event, _) in batch {
                self.hardware.follow(line, event, &mut self.journal, Instant::now());
            }
        };
        if outcome.is_ok() || purpose == Purpose::Resuming {
            self.hardware.adopt(plan, false);
        }
        self.hardware.release();
        outcome
    }

    /// Whether each role has the reader that it began with, which is found by that reader's own path.
    fn is_uncrossed(&self) -> bool {
        let lines = self.readers.iter().map(|(_, device)| self.hardware.lines.find(device));
        lines.eq(self.hardware.slots.iter().map(|slot| Some(slot.line)))
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        (0..2).for_each(|reader| self.unlist(reader));
    }
}

#[test]
fn readers_that_swapped_numbers_keep_their_roles_whether_or_not_the_site_is_corrected() {
    for numbers in [[0, 1], [1, 0]] {
        for purpose in [Purpose::Updating, Purpose::Starting] {
            let mut bench = Bench::swapped();
            if purpose == Purpose::Updating {
                bench.bind([0, 1], Purpose::Resuming).unwrap();
                let moved = format!("its device is now at {}", bench.readers[0].1.display());
                assert!(bench.journal.latest(9).iter().any(|line| line.text == moved));
            }
            assert!(bench.hardware.lines.claims.exchanges(&bench.bundle(numbers).site).is_empty());
            bench.bind(numbers, purpose).unwrap();
            assert!(bench.is_uncrossed(), "{numbers:?}");
        }
    }
}

#[test]
fn a_site_that_exchanges_two_readers_does_so_and_it_is_said_first() {
    let mut bench = Bench::swapped();
    bench.bind([1, 0], Purpose::Starting).unwrap();
    let exchanges = bench.hardware.lines.claims.exchanges(&bench.bundle([0, 1]).site);
    assert_eq!(exchanges, [["front", "back"], ["back", "front"]]);
    bench.bind([0, 1], Purpose::Updating).unwrap();
    assert_eq!(bench.hardware.lines.find(&bench.readers[1].1), Some(bench.hardware.slots[0].line));
}

#[test]
fn only_a_deployment_that_succeeds_gives_up_a_reader_that_is_gone() {
    let mut bench = Bench::swapped();
    bench.plug([0, 1]);
    // Another, without a serial number, is in its place.
    bench.unlist(0);
    bench.bind([0, 1], Purpose::Resuming).unwrap_err();
    bench.bind([0, 7], Purpose::Updating).unwrap_err();
    assert!(bench.bind([0, 1], Purpose::Resuming).unwrap_err().contains("is gone"));
    bench.bind([0, 1], Purpose::Updating).unwrap();
    assert!(bench.is_uncrossed());
}
