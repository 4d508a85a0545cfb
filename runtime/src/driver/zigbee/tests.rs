//! The ZigBee layer and the ZNP driver, joined in memory to an emulated stick. The tests own time.

use std::time::{Duration, Instant};

use netwright_model::{
    device::{
        DeviceKind,
        DeviceState::{self, *},
    },
    site::Address,
};

use super::{LONGEST_COMMAND, Network, RadioError, zcl};
use crate::{
    driver::{
        Driver, Event, Failure, Order, Signal, Ticket, earliest,
        znp::{
            Znp,
            frame::{Decoder, Frame, id},
        },
    },
    emulator::{Emulator, Stick},
    fields::{hex, pack},
};

const LOCK_SHORT: u16 = 0x1235;
const CONTACT_SHORT: u16 = 0x1236;
const SECOND: Duration = Duration::from_secs(1);

struct Pair {
    network: Network<Znp>,
    stick: Stick,
    lock: Address,
    contact: Address,
    now: Instant,
    /// Frames from the stick for which this is false are lost.
    passes: fn(&Frame) -> bool,
    /// How many bytes the host reads at a time.
    chunk: usize,
    events: Vec<Event>,
}

impl Pair {
    fn unopened(mut stick: Stick) -> Self {
        let (lock, contact, now) = (stick.add_lock(), stick.add_contact(), Instant::now());
        let mut network = Network::new(Znp::default());
        network.order(Order::Watch(vec![(lock, DeviceKind::Lock), (contact, DeviceKind::Contact)]), now);
        Self { network, stick, lock, contact, now, passes: |_| true, chunk: usize::MAX, events: Vec::new() }
    }

    fn running() -> Self {
        let mut pair = Self::unopened(Stick::with_network());
        assert!(pair.open().contains(&Event::Up));
        pair.lock_commands();
        pair
    }

    fn open(&mut self) -> Vec<Event> {
        self.network.opened(self.now);
        self.run(SECOND)
    }

    /// Lets time pass, and gives the events of that time.
    fn run(&mut self, time: Duration) -> Vec<Event> {
        let end = self.now + time;
        loop {
            while let Some(signal) = self.network.poll_signal() {
                if let Signal::Bytes(bytes) = signal {
                    self.stick.receive(&bytes, self.now);
                }
            }
            let frames = Decoder::default().push(&self.stick.transmit(self.now));
            let bytes: Vec<u8> =
                frames.iter().filter(|frame| (self.passes)(frame)).flat_map(Frame::encode).collect();
            bytes.chunks(self.chunk).for_each(|chunk| self.network.receive(chunk, self.now));
            self.events.extend(std::iter::from_fn(|| self.network.poll_event()));
            if frames.is_empty() {
                let next =
                    earliest([self.network.deadline(), self.stick.deadline()]).filter(|next| *next <= end);
                self.now = next.unwrap_or(end);
                if next.is_none() {
                    return std::mem::take(&mut self.events);
                }
                self.network.wake(self.now);
            }
        }
    }

    fn command(&mut self, target: DeviceState, ticket: u64) {
        self.network.order(Order::Command { device: self.lock, target, ticket: Ticket(ticket) }, self.now);
    }

    fn lock_commands(&mut self) -> Vec<DeviceState> {
        std::iter::from_fn(|| self.stick.take_received()).filter_map(|frame| frame.lock_command()).collect()
    }

    /// A ZCL frame reaches the host as if from a device.
    fn hear(&mut self, short: u16, cluster: u16, frame: &[u8]) {
        let data = pack![0u16, cluster, short, [1, 1], [0; 8], frame.len() as u8, frame];
        self.network.receive(&Frame::new(id::DATA_RECEIVED, data).encode(), self.now);
    }
}

fn ended(ticket: u64, result: Result<(), Failure>) -> Event {
    Event::Ended(Ticket(ticket), result)
}

fn states_of(device: Address, events: &[Event]) -> Vec<DeviceState> {
    let state = |event: &Event| match event {
        Event::Reported(from, state) if *from == device => Some(*state),
        _ => None,
    };
    events.iter().filter_map(state).collect()
}

fn carries(frame: &Frame, commands: &[zcl::Command]) -> bool {
    let inner = frame.data.get(17..).and_then(zcl::Frame::decode);
    frame.id == id::DATA_RECEIVED && inner.is_some_and(|inner| commands.contains(&inner.command))
}

#[test]
fn devices_are_found_set_up_and_read_however_the_bytes_are_split_and_then_all_is_idle() {
    for chunk in 1..40 {
        let mut pair = Pair { chunk, ..Pair::unopened(Stick::with_network()) };
        let events = pair.open();
        assert_eq!(
            (states_of(pair.lock, &events), states_of(pair.contact, &events)),
            (vec![Locked], vec![Closed])
        );
        assert!(!events.iter().any(|event| matches!(event, Event::Warning(_))), "{events:?}");
        assert_eq!(pair.network.deadline(), None);

        pair.stick.set_door(pair.contact.ieee, true).unwrap();
        assert_eq!(pair.run(SECOND), [Event::Reported(pair.contact, Open)]);
    }
}

#[test]
fn a_blank_stick_is_refused_and_stays_blank() {
    let mut pair = Pair::unopened(Stick::default());
    assert_eq!(pair.open(), [Event::Down(RadioError::NoNetwork.to_string())]);
    pair.run(SECOND * 100);
    assert!(!pair.stick.has_network());
}

#[test]
fn a_stick_that_restarts_blank_is_not_told_to_form_a_network() {
    let mut pair = Pair::running();
    pair.stick = Stick::default();
    pair.stick.reset();
    assert!(pair.run(SECOND * 100).contains(&Event::Down(RadioError::NoNetwork.to_string())));
    assert!(!pair.stick.has_network());
}

#[test]
fn a_door_that_opened_during_an_unasked_reset_is_not_missed() {
    let mut pair = Pair::running();
    pair.stick.reset();
    pair.stick.set_door(pair.contact.ieee, true).unwrap();
    assert_eq!(states_of(pair.contact, &pair.run(SECOND)), [Open]);
}

#[test]
fn a_stick_that_stops_replying_is_down() {
    let mut pair = Pair { passes: |_| false, ..Pair::running() };
    pair.command(Locked, 1);
    let events = pair.run(LONGEST_COMMAND);
    assert!(events.contains(&Event::Down(RadioError::Stalled("take a message").to_string())));
    assert!(events.contains(&ended(1, Err(Failure::NoAnswer))));
}

#[test]
fn a_command_is_done_when_the_bolt_has_moved_and_not_when_it_was_accepted() {
    let mut pair = Pair::running();
    pair.command(Unlocked, 1);
    assert_eq!(pair.run(SECOND / 10), [Event::Reported(pair.lock, Locked)]);
    assert_eq!(pair.run(SECOND), [Event::Reported(pair.lock, Unlocked), ended(1, Ok(()))]);
    assert_eq!(pair.lock_commands(), [Unlocked]);
}

#[test]
fn a_lock_that_does_not_report_is_read_instead() {
    let mut pair = Pair { passes: |frame| !carries(frame, &[zcl::REPORT]), ..Pair::running() };
    pair.command(Unlocked, 1);
    assert!(pair.run(SECOND * 2).contains(&ended(1, Ok(()))));
}

#[test]
fn a_lock_that_accepts_but_never_confirms_fails_in_time() {
    let mut pair =
        Pair { passes: |frame| !carries(frame, &[zcl::REPORT, zcl::READ_RESPONSE]), ..Pair::running() };
    pair.command(Unlocked, 1);
    assert_eq!(pair.run(LONGEST_COMMAND), [ended(1, Err(Failure::NotConfirmed))]);
}

#[test]
fn a_failed_unlock_is_not_sent_when_the_lock_returns() {
    let mut pair = Pair::running();
    pair.stick.set_answering(pair.lock.ieee, false).unwrap();
    pair.command(Unlocked, 1);
    assert_eq!(pair.run(SECOND / 2), [Event::Online(pair.lock, false)]);
    assert_eq!(pair.run(SECOND), [ended(1, Err(Failure::NoAnswer))]);
    assert_eq!(pair.lock_commands(), [Unlocked]);

    pair.stick.set_answering(pair.lock.ieee, true).unwrap();
    assert_eq!(pair.run(SECOND * 100), [Event::Online(pair.lock, true), Event::Reported(pair.lock, Locked)]);
    assert_eq!(pair.lock_commands(), []);
}

#[test]
fn an_unlock_that_failed_or_was_superseded_while_the_stick_was_away_is_never_sent() {
    let mut pair = Pair::unopened(Stick::with_network());
    pair.command(Unlocked, 1);
    assert_eq!(pair.run(LONGEST_COMMAND), [ended(1, Err(Failure::Unreachable))]);
    pair.command(Unlocked, 2);
    pair.command(Locked, 3);
    let events = pair.open();
    assert!(events.contains(&ended(2, Err(Failure::Superseded))) && events.contains(&ended(3, Ok(()))));
    assert_eq!(pair.lock_commands(), [Locked]);
}

#[test]
fn a_lock_command_waits_until_the_unlock_before_it_is_off_the_air() {
    let mut pair = Pair { passes: |frame| frame.id == id::reply_to(id::SEND), ..Pair::running() };
    pair.command(Unlocked, 1);
    pair.command(Locked, 2);
    pair.run(SECOND);
    assert_eq!(pair.lock_commands(), [Unlocked]);
}

#[test]
fn a_silent_lock_does_not_hold_up_the_contact() {
    let mut pair = Pair::unopened(Stick::with_network());
    pair.stick.set_answering(pair.lock.ieee, false).unwrap();
    pair.command(Locked, 1);
    assert_eq!(states_of(pair.contact, &pair.open()), [Closed]);
}

#[test]
fn short_addresses_that_change_unannounced_are_followed() {
    let mut pair = Pair::running();
    pair.stick.move_device(pair.contact.ieee).unwrap();
    pair.stick.set_door(pair.contact.ieee, true).unwrap();
    assert_eq!(pair.run(SECOND), [Event::Reported(pair.contact, Open)]);

    pair.stick.move_device(pair.lock.ieee).unwrap();
    pair.command(Unlocked, 1);
    assert!(pair.run(SECOND * 2).contains(&ended(1, Err(Failure::NoAnswer))));
    pair.command(Unlocked, 2);
    assert!(pair.run(SECOND).contains(&ended(2, Ok(()))));
}

#[test]
fn a_sender_that_misses_the_question_who_it_is_is_asked_again_and_its_loss_is_told() {
    let mut pair = Pair::running();
    for (is_open, unheard_for) in [(true, 10), (false, 40)] {
        pair.stick.move_device(pair.contact.ieee).unwrap();
        pair.passes = |frame| frame.id != id::ZDO_RECEIVED;
        pair.stick.set_door(pair.contact.ieee, is_open).unwrap();
        let mut events = pair.run(SECOND * unheard_for);
        pair.passes = |_| true;
        events.extend(pair.run(SECOND * 5));
        match &events[..] {
            [Event::Reported(_, Open)] if is_open => {}
            [Event::Warning(text)] if !is_open && text.contains("is lost") => {}
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_repeated_frame_counts_once_and_each_copy_is_acknowledged() {
    let mut pair = Pair::running();
    for _ in 0..3 {
        pair.hear(CONTACT_SHORT, zcl::IAS_ZONE, &hex("09 10 00 05 00 00 17 00 00"));
    }
    assert_eq!(pair.run(SECOND), [Event::Reported(pair.contact, Open)]);
    let sent: Vec<_> = std::iter::from_fn(|| pair.stick.take_received()).map(|frame| frame.bytes).collect();
    assert_eq!(sent, vec![hex("10 10 0B 00 00"); 3]);
}

#[test]
fn an_opening_that_looks_like_an_old_frame_is_not_missed() {
    let mut pair = Pair { passes: |frame| !carries(frame, &[zcl::zone::STATUS_CHANGED]), ..Pair::running() };
    pair.stick.set_door(pair.contact.ieee, true).unwrap();
    for status in [1, 0, 1] {
        pair.hear(CONTACT_SHORT, zcl::IAS_ZONE, &[0x19, 0, 0, status, 0, 0, 1, 0, 0]);
    }
    assert_eq!(states_of(pair.contact, &pair.run(SECOND)), [Open, Closed, Open]);
}

#[test]
fn an_enrol_request_is_answered() {
    let mut pair = Pair::running();
    pair.hear(CONTACT_SHORT, zcl::IAS_ZONE, &hex("19 0F 01 15 00 34 12"));
    pair.run(SECOND);
    assert_eq!(pair.stick.take_received().unwrap().bytes, hex("11 0F 00 00 01"));
}

#[test]
fn a_makers_own_attribute_is_not_taken_for_the_locks_state() {
    let mut pair = Pair::running();
    pair.hear(LOCK_SHORT, zcl::DOOR_LOCK, &hex("1C 34 12 09 0A 00 00 30 02"));
    assert_eq!(pair.run(SECOND), []);
}

#[test]
fn a_contact_in_a_locks_role_is_named_and_its_commands_are_refused() {
    let mut pair = Pair::unopened(Stick::with_network());
    pair.lock = pair.contact;
    pair.network.order(Order::Watch(vec![(pair.lock, DeviceKind::Lock)]), pair.now);
    let is_hint =
        |event: &Event| matches!(event, Event::Warning(text) if text.contains("that kind of device"));
    assert!(pair.open().iter().any(is_hint));
    pair.command(Unlocked, 1);
    assert_eq!(pair.run(SECOND), [ended(1, Err(Failure::Refused(zcl::UNSUPPORTED_CLUSTER)))]);
}

#[test]
fn random_frames_in_both_directions_break_nothing_and_unlock_nothing() {
    use id::*;
    let mut random = fastrand::Rng::with_seed(3);
    let mut pair = Pair::running();
    let ids = [DATA_RECEIVED, ZDO_RECEIVED, SEND_CONFIRMED, ANNOUNCED, JOINED, LEFT, REJECTED, STATE_CHANGED];
    for _ in 0..3000 {
        let byte = |random: &mut fastrand::Rng| if random.bool() { random.u8(..12) } else { random.u8(..) };
        let noise: Vec<u8> = (0..random.usize(..30)).map(|_| byte(&mut random)).collect();
        pair.network.receive(&Frame::new(ids[random.usize(..ids.len())], &noise[..]).encode(), pair.now);
        pair.hear(LOCK_SHORT, zcl::DOOR_LOCK, &noise);
        pair.hear(CONTACT_SHORT, zcl::IAS_ZONE, &noise);
        let request = [SEND, SEND_LONG, NV_READ, ADD_ENDPOINT][random.usize(..4)];
        pair.stick.receive(&Frame::new(request, noise).encode(), pair.now);
        pair.run(SECOND / 10);
        assert_eq!(pair.lock_commands(), []);
    }
    pair.command(Unlocked, 1);
    assert!(pair.run(LONGEST_COMMAND).contains(&ended(1, Ok(()))));
}
