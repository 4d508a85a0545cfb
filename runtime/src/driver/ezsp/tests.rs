//! Against byte sequences that other hosts send and understand.

use netwright_model::site::Ieee;

use super::{service::send_request, *};
use crate::{
    driver::coordinator::{self, Delivery, RadioEvent, SendId},
    fields::hex,
};

fn data(number: u8, is_resent: bool, ack: u8, payload: &str) -> Packet {
    Packet::Data { number, is_resent, ack, payload: hex(payload) }
}

fn vectors() -> [(&'static str, Packet); 10] {
    [
        ("1A C0 38 BC 7E", Packet::Reset),
        ("1A C1 02 0B 0A 52 7E", Packet::ResetAck(0x0B)),
        ("00 42 21 A8 50 ED 2C 7E", data(0, false, 0, "00 00 00 04")),
        ("08 42 21 A8 50 EF 01 7E", data(0, true, 0, "00 00 00 04")),
        ("01 42 A1 A8 59 28 55 C6 A6 C8 7E", data(0, false, 1, "00 80 00 0D 02 40 74")),
        ("81 60 59 7E", Packet::Ack(1)),
        ("7D 31 43 21 A9 54 2A 7D 38 99 DA 7E", data(1, false, 1, "01 00 01 00 00 0D")),
        ("A6 34 DC 7E", Packet::Nak(6)),
        ("C2 02 51 A8 BD 7E", Packet::Error(0x51)),
        ("77 0C A1 A9 51 2A 0F 8F 7E", data(7, false, 7, "4E 80 01 05 00")),
    ]
}

fn sent(output: &mut Vec<u8>) -> Vec<Packet> {
    Decoder::default().push(&std::mem::take(output))
}

#[test]
fn ash_frames_survive_every_split() {
    let stream = vectors().map(|(bytes, _)| hex(bytes)).concat();
    assert_eq!(vectors().map(|(_, packet)| packet.encode()).concat(), stream);
    for split in 0..=stream.len() {
        let mut decoder = Decoder::default();
        let packets = [decoder.push(&stream[..split]), decoder.push(&stream[split..])].concat();
        assert_eq!(packets, vectors().map(|(_, packet)| packet));
    }
}

#[test]
fn the_control_bytes_cancel_spoil_or_vanish() {
    let packets = |bytes| Decoder::default().push(&hex(bytes));
    assert_eq!(packets("55 7D 1A 81 11 60 13 59 7E 7E"), [Packet::Ack(1)]);
    assert_eq!(
        packets("81 18 60 59 7E 81 60 58 7E 81 60 59 7E"),
        [Packet::Damaged, Packet::Damaged, Packet::Ack(1)]
    );
}

#[test]
fn a_frame_after_random_bytes_is_found() {
    let (mut random, mut decoder) = (fastrand::Rng::with_seed(4), Decoder::default());
    for _ in 0..2000 {
        let noise: Vec<u8> = (0..random.usize(..600)).map(|_| random.u8(..)).collect();
        let packet =
            Packet::Data { number: 1, is_resent: false, ack: 2, payload: noise[..noise.len() / 4].to_vec() };
        let packets = decoder.push(&[&noise[..], &[0x7E], &packet.encode()].concat());
        assert_eq!(packets.last(), Some(&packet));
    }
}

#[test]
fn a_gap_gets_one_complaint_and_a_repeat_is_acknowledged_but_not_delivered() {
    let (mut channel, now) = (Channel::default(), Instant::now());
    let packets = [
        data(0, false, 0, "01"),
        data(2, false, 0, "03"),
        Packet::Damaged,
        data(0, true, 0, "01"),
        data(1, true, 0, "02"),
    ];
    let delivered: Vec<_> = packets.into_iter().filter_map(|packet| channel.receive(packet, now)).collect();
    assert_eq!(delivered, [[1], [2]]);
    assert_eq!(sent(&mut channel.output), [Packet::Ack(1), Packet::Nak(1), Packet::Ack(1), Packet::Ack(2)]);
}

#[test]
fn a_frame_is_sent_five_times_and_then_the_stick_is_reset() {
    let mut ezsp = Ezsp::after_reset(Instant::now());
    ezsp.receive(&Packet::Nak(0).encode(), Instant::now());
    for _ in 0..4 {
        ezsp.wake(ezsp.deadline().unwrap());
    }
    assert_eq!(sent(&mut ezsp.take_output()), [Packet::Reset]);

    let (mut channel, mut packets) = (Channel::default(), Vec::new());
    channel.send(hex("00 00 00 08"), Instant::now());
    while let Some(deadline) = channel.deadline() {
        channel.wake(deadline);
        packets.extend(sent(&mut channel.output));
    }
    let expected = [false, true, true, true, true].map(|is_resent| data(0, is_resent, 0, "00 00 00 08"));
    assert_eq!((packets, channel.is_broken), (expected.to_vec(), true));
}

#[test]
fn the_sticks_own_version_is_repeated_in_the_long_form() {
    let (mut ezsp, now) = (Ezsp::after_reset(Instant::now()), Instant::now());
    ezsp.take_output();
    ezsp.receive(&hex("01 42 A1 A8 59 28 55 C6 A6 C8 7E"), now);
    assert_eq!(ezsp.take_output(), hex("81 60 59 7E 7D 31 43 21 A9 54 2A 7D 38 99 DA 7E"));
}

fn on() -> coordinator::Packet {
    coordinator::Packet { peer: 0x1234, endpoint: 1, cluster: 6, payload: hex("01 03 01") }
}

#[test]
fn packets_go_out_as_other_hosts_send_them() {
    let aps = "00 34 12 04 01 06 00 01 01 40 11 00 00 00";
    assert_eq!(
        send_request(Layout(13), &on(), SendId(15)),
        Frame::new(0x34, hex(&format!("{aps} 0F 03 01 03 01")))
    );
    assert_eq!(
        send_request(Layout(14), &on(), SendId(15)),
        Frame::new(0x34, hex(&format!("{aps} 0F 00 03 01 03 01")))
    );
    let permit = coordinator::Packet { peer: 0xFFFC, endpoint: 0, cluster: 0x36, payload: hex("03 3C 01") };
    assert_eq!(
        send_request(Layout(14), &permit, SendId(3)),
        Frame::new(0x36, hex("FF FF FC FF 00 00 00 36 00 00 00 40 11 00 00 00 1E 03 00 03 03 3C 01"))
    );
}

#[test]
fn callbacks_are_understood_in_both_layouts_and_no_part_of_one_is() {
    let packet = coordinator::Packet { cluster: 0x0402, payload: hex("18 55 0A 00 00 29 66 08"), ..on() };
    let received = || RadioEvent::Received { packet: packet.clone(), broadcast: false };
    let delivered = || RadioEvent::Sent(SendId(15), Delivery::Delivered);
    let (aps, report) = ("00 04 01 02 04 01 01 40 01 00 00 01", "08 18 55 0A 00 00 29 66 08");
    let joined = RadioEvent::Joined { short: 0x1234, ieee: Ieee(0x0102_0304_0506_0708) };
    for (version, id, data, event) in [
        (13, 0x24, "34 12 08 07 06 05 04 03 02 01 01 00".to_owned(), joined),
        (13, 0x3F, "00 34 12 04 01 06 00 01 01 40 11 00 00 00 0F 00".to_owned(), delivered()),
        (14, 0x3F, "00 00 00 00 00 34 12 04 01 06 00 01 01 40 11 00 00 00 0F 00".to_owned(), delivered()),
        (13, 0x45, format!("{aps} C8 CE 34 12 FF FF {report}"), received()),
        (
            14,
            0x45,
            format!("{aps} 34 12 00 00 00 00 00 00 00 00 FF FF C8 CE 00 00 00 00 {report}"),
            received(),
        ),
    ] {
        let data = hex(&data);
        assert_eq!(interpret(Layout(version), &Frame::new(id, &data[..])), Some(event));
        (0..data.len())
            .for_each(|cut| assert_eq!(interpret(Layout(version), &Frame::new(id, &data[..cut])), None));
    }
}
