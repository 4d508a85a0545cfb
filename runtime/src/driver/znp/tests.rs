//! Against byte sequences that other hosts send and understand.

use netwright_model::site::Ieee;

use super::{service::send_request, *};
use crate::{
    driver::coordinator::{Delivery, Packet, RadioEvent, SendId},
    fields::hex,
};

fn event_of(bytes: &str) -> Option<RadioEvent> {
    interpret(&Decoder::default().push(&hex(bytes))[0])
}

fn packet(peer: u16, endpoint: u8, cluster: u16, payload: &str) -> Packet {
    Packet { peer, endpoint, cluster, payload: hex(payload) }
}

#[test]
fn packets_go_out_as_other_hosts_send_them() {
    assert_eq!(
        send_request(&packet(0x1234, 1, 6, "01 03 01"), SendId(7)).encode(),
        hex("FE 0D 24 01 34 12 01 01 06 00 07 10 1E 03 01 03 01 01")
    );
    assert_eq!(
        send_request(&packet(0x1234, 0, 5, "02 34 12"), SendId(2)).encode(),
        hex("FE 17 24 02 02 34 12 00 00 00 00 00 00 00 00 00 00 05 00 02 00 1E 03 00 02 34 12 2B")
    );
}

#[test]
fn what_a_stick_says_unasked_is_understood() {
    let received = |packet| Some(RadioEvent::Received { packet, broadcast: false });
    assert_eq!(
        event_of("FE 17 44 81 00 00 06 00 F4 AE 0A 01 00 75 00 F5 83 34 00 00 03 11 87 01 F4 AE 1D 61"),
        received(packet(0xAEF4, 10, 6, "11 87 01"))
    );
    assert_eq!(
        event_of("FE 0E 45 FF 34 12 00 05 80 00 02 00 00 00 34 12 01 01 33"),
        received(packet(0x1234, 0, 0x8005, "02 00 34 12 01 01"))
    );
    assert_eq!(
        event_of("FE 0D 45 C1 34 12 34 12 08 07 06 05 04 03 02 01 80 01"),
        Some(RadioEvent::Joined { short: 0x1234, ieee: Ieee(0x0102_0304_0506_0708) })
    );
    assert_eq!(event_of("FE 03 44 80 00 01 07 C1"), Some(RadioEvent::Sent(SendId(7), Delivery::Delivered)));
}

#[test]
fn a_device_that_leaves_in_order_to_rejoin_is_kept() {
    let left = |rejoin| {
        interpret(&Frame::new(id::LEFT, hex(&format!("34 12 08 00 00 00 00 00 00 00 00 00 {rejoin}"))))
    };
    assert_eq!((left("00"), left("01")), (Some(RadioEvent::Left(Ieee(8))), None));
}

#[test]
fn z_stack_1_2_is_refused_before_anything_is_sent() {
    let mut znp = Znp::after_ping(&Frame::new(id::reply_to(id::PING), [0x79, 0x01])).unwrap();
    assert!(matches!(znp.poll_heard(), Some(Heard::Failed(RadioError::OldZStack))));
    assert_eq!(znp.take_output(), Vec::<u8>::new());
}
