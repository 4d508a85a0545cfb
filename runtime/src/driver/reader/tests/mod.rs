//! Each reader's driver against its emulator, in virtual time.

mod field;
mod frames;

use std::time::{Duration, Instant};

use netwright_model::{
    site::{self, ReaderKind},
    tag::TagId,
};

use super::Reader;
use crate::{
    driver::{Driver, Event, Signal, em4100::Framing, r200::Dialect},
    emulator::{self, Emulator, Glitch, Model},
};

const MODELS: [Model; 7] = [
    Model::Em4100(Framing::Rdm6300),
    Model::Em4100(Framing::Id12),
    Model::Em4100(Framing::RawChecksum),
    Model::Em4100(Framing::Parallax),
    Model::Pn532,
    Model::R200(Dialect::R200),
    Model::R200(Dialect::M100),
];

fn followers() -> impl Iterator<Item = Model> {
    MODELS.into_iter().filter(|model| *model != Model::Em4100(Framing::Id12))
}

fn id(text: &str) -> TagId {
    text.parse().unwrap()
}

struct Rig<D = Reader> {
    driver: D,
    device: emulator::Reader,
    now: Instant,
    tag: TagId,
    is_plugged: bool,
    sent: Vec<u8>,
}

impl Rig {
    fn new(model: Model) -> Self {
        let mut rig = Self::with(Reader::new(site::Reader::emulated(model.kind())), model);
        assert_eq!(rig.run(300), [Event::Up], "{model:?}");
        rig
    }
}

impl<D: Driver> Rig<D> {
    fn with(mut driver: D, model: Model) -> Self {
        let tag = id(match model.kind() {
            ReaderKind::Em4100 => "1F00644BB6",
            ReaderKind::Pn532 => "04112233445566",
            ReaderKind::R200 => "30751FEB705C5904E3D50D70",
        });
        let now = Instant::now();
        driver.opened(now);
        Self { driver, device: emulator::Reader::new(model), now, tag, is_plugged: true, sent: Vec::new() }
    }

    fn run(&mut self, millis: u64) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..millis {
            self.now += Duration::from_millis(1);
            let bytes = self.device.transmit(self.now);
            if self.is_plugged && !bytes.is_empty() {
                self.driver.receive(&bytes, self.now);
            }
            self.driver.wake(self.now);
            while let Some(signal) = self.driver.poll_signal() {
                if let Signal::Bytes(bytes) = signal {
                    self.device.receive(&bytes, self.now);
                    self.sent.extend(bytes);
                }
            }
            events.extend(std::iter::from_fn(|| self.driver.poll_event()));
        }
        events
    }

    fn hold(&mut self) {
        self.device.hold(&self.tag, self.now).unwrap();
    }

    fn suffer(&mut self, glitch: Glitch) {
        self.device.suffer(glitch, self.now).unwrap();
    }

    fn arrived(&self) -> Event {
        Event::Arrived(self.tag.clone())
    }

    fn left(&self) -> Event {
        Event::Left(self.tag.clone())
    }

    #[track_caller]
    fn takes_a_tap(&mut self) {
        self.device.show(&self.tag, self.now).unwrap();
        assert_eq!(self.run(4000), [self.arrived(), self.left()], "{:?}", self.device.model());
    }
}

#[test]
fn each_showing_is_one_arrival_and_one_departure() {
    for model in MODELS {
        let mut rig = Rig::new(model);
        assert_eq!(rig.run(5000), []);
        rig.takes_a_tap();
        rig.suffer(Glitch::Dribble);
        rig.takes_a_tap();
    }
}

#[test]
fn a_tag_leaves_after_its_readers_time() {
    for model in followers() {
        let mut rig = Rig::new(model);
        rig.hold();
        assert_eq!(rig.run(250), [rig.arrived()], "{model:?}");
        assert_eq!(rig.run(10_000), []);
        rig.device.remove(None);
        let (not_before, within) = match model.kind() {
            ReaderKind::Em4100 => (430, 130),
            ReaderKind::Pn532 => (200, 120),
            ReaderKind::R200 => (1950, 250),
        };
        assert_eq!((rig.run(not_before), rig.run(within)), (vec![], vec![rig.left()]), "{model:?}");
    }
}

#[test]
fn every_frame_of_a_reader_that_sends_once_is_an_arrival() {
    let mut rig = Rig::new(Model::Em4100(Framing::Id12));
    (0..2).for_each(|_| rig.hold());
    assert_eq!(rig.run(1000), [rig.arrived(), rig.left(), rig.arrived(), rig.left()]);
}

#[test]
fn uhf_tags_of_any_length_come_and_go_each_on_its_own() {
    let mut rig = Rig::new(Model::R200(Dialect::M100));
    // The second holds a whole frame, which must not be taken for one.
    let tags = [id("00AB"), id("BB01FF000115167E"), TagId::from_bytes(&[0xDD; 62])];
    tags.iter().for_each(|tag| rig.device.hold(tag, rig.now).unwrap());
    assert_eq!(rig.run(1000), tags.clone().map(Event::Arrived));
    rig.device.remove(Some(&tags[1]));
    assert_eq!(rig.run(5000), [Event::Left(tags[1].clone())]);
}

#[test]
fn a_uhf_reader_takes_the_sites_band_before_it_transmits_and_again_after_a_reset() {
    let model = Model::R200(Dialect::R200);
    let mut rig =
        Rig::with(Reader::new(site::Reader::R200 { region: site::Region::Europe, power: 20 }), model);
    assert_eq!(rig.run(50), [Event::Up]);
    let stop = "AA 00 28 00 00 28 DD BB 00 28 00 00 28 7E";
    let rest = "AA 00 07 00 01 03 0B DD AA 00 B6 00 02 07 D0 8F DD AA 00 22 00 00 22 DD";
    assert_eq!(rig.sent, crate::fields::hex(&format!("{stop} {rest}")));
    rig.suffer(Glitch::Reset);
    assert!(matches!(&rig.run(2500)[..], [Event::Warning(_)]));
    assert_eq!(rig.device.radio_settings(), Some((3, 2000)));

    let in_factory_band = site::Reader::R200 { region: site::Region::China900, power: 10 };
    let mut rig = Rig::with(Reader::new(in_factory_band), model);
    rig.run(50);
    rig.suffer(Glitch::Reset);
    assert!(matches!(&rig.run(2500)[..], [Event::Warning(_)]));
    assert_eq!(rig.device.radio_settings(), Some((1, 1000)));

    let mut rig = Rig::with(Reader::new(site::Reader::R200 { region: site::Region::Us, power: 30 }), model);
    assert_eq!(rig.run(50), [Event::Down("the reader refuses the power of 30 dBm".to_owned())]);
}

#[test]
fn a_probe_tells_the_readers_apart_and_changes_nothing() {
    for model in MODELS {
        let (prober, found) = super::Prober::new(super::Search::Quick);
        let mut rig = Rig::with(prober, model);
        let settings = rig.device.radio_settings();
        rig.hold();
        assert!(rig.run(2000).contains(&Event::Up));
        let found = found.try_recv().unwrap();
        assert_eq!((found.kind, rig.device.radio_settings()), (model.kind(), settings));
        assert_eq!(found.baud == 2400, model == Model::Em4100(Framing::Parallax));
        assert_eq!(found.version.is_some(), model.kind() != ReaderKind::Em4100);
    }
}

#[test]
fn a_probe_begins_no_frame_for_a_z_stack_stick_and_finds_nothing_in_silence() {
    let (prober, found) = super::Prober::new(super::Search::Thorough);
    let mut rig = Rig::with(prober, MODELS[0]);
    assert_eq!(rig.run(6000), [Event::Up]);
    assert!(found.try_recv().is_err() && !rig.sent.is_empty() && !rig.sent.contains(&0xFE));
}
