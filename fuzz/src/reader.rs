//! A reader's driver, facing a device that the input plays.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use netwright_model::site::{self, ReaderKind};
use netwright_runtime::driver::reader::Reader;
use netwright_runtime::driver::{Driver, Event, Signal};
use netwright_runtime::emulator::{self, Emulator, Model};

/// `frame` makes a sound frame of a piece. Only ids that the reader can read may arrive, and each must
/// leave before it arrives again.
pub fn drive(kind: ReaderKind, input: &[u8], frame: impl Fn(&[u8]) -> Vec<u8>) {
    let (mut driver, mut now) = (Reader::new(site::Reader::emulated(kind)), Instant::now());
    let (mut device, mut present) = (emulator::Reader::new(Model::of(kind)), BTreeSet::new());
    driver.opened(now);
    for (choice, piece) in crate::pieces(input) {
        match choice % 8 {
            0 => driver.receive(piece, now),
            1 | 2 => driver.receive(&frame(piece), now),
            3 => device.receive(&frame(piece), now),
            4 => now += Duration::from_millis(8 * u64::from(choice)),
            // The emulator takes the driver through its start.
            _ => {
                while let Some(signal) = driver.poll_signal() {
                    if let Signal::Bytes(bytes) = signal {
                        device.receive(&bytes, now);
                        driver.receive(&device.transmit(now), now);
                    }
                }
            }
        }
        driver.wake(now);
        while let Some(event) = driver.poll_event() {
            match event {
                Event::Arrived(tag) => assert!(kind.reads(&tag) && present.insert(tag)),
                Event::Left(tag) => assert!(present.remove(&tag)),
                Event::Down(_) => {
                    driver.closed();
                    driver.opened(now);
                }
                _ => {}
            }
        }
    }
}
