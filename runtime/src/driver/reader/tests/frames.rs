//! The three decoders, on published frames and on noise.

use std::fmt::Debug;

use super::*;
use crate::{
    driver::{
        em4100, pn532, r200,
        reader::{Decoder, Framed},
    },
    fields::hex,
};

const EM4100: [(&str, &str, Framing); 4] = [
    ("02 31 46 30 30 36 34 34 42 42 36 38 36 03", "1F00644BB6", Framing::Rdm6300),
    ("02 30 35 30 30 32 30 37 42 33 32 36 43 0D 0A 03", "0500207B32", Framing::Id12),
    ("02 30 31 31 34 41 45 33 42 42 43 3C 03", "0114AE3BBC", Framing::RawChecksum),
    ("0A 30 46 30 31 38 34 46 30 37 41 0D", "0F0184F07A", Framing::Parallax),
];
const UHF_TAG: &str = "AA 02 22 00 11 C9 34 00 30 75 1F EB 70 5C 59 04 E3 D5 0D 70 3A 76 EF DD";

fn arrivals(chunks: &[&[u8]]) -> Vec<TagId> {
    let mut rig = Rig::new(MODELS[0]);
    chunks.iter().for_each(|bytes| rig.driver.receive(bytes, rig.now));
    rig.run(1)
        .into_iter()
        .filter_map(|event| if let Event::Arrived(tag) = event { Some(tag) } else { None })
        .collect()
}

fn noise(random: &mut fastrand::Rng, likely: &[u8]) -> Vec<u8> {
    (0..300)
        .map(|_| if random.u8(..4) == 0 { random.u8(..) } else { likely[random.usize(..likely.len())] })
        .collect()
}

/// Each frame is written as published, read at every split, refused if damaged, and found after noise.
fn check<F: Framed + Clone + Debug + PartialEq>(vectors: &[(&str, F)], encode: fn(&F) -> Vec<u8>) {
    let (stream, frames): (Vec<_>, Vec<_>) =
        vectors.iter().map(|(bytes, frame)| (hex(bytes), frame.clone())).unzip();
    assert_eq!(frames.iter().map(encode).collect::<Vec<_>>(), stream);
    let read = |chunks: &[&[u8]]| {
        let mut decoder = Decoder::<F>::default();
        let found: Vec<_> = chunks.iter().flat_map(|bytes| decoder.push(bytes)).collect();
        [found, decoder.finish()].concat()
    };
    for bytes in &stream {
        for (at, bit) in (1..bytes.len() - 1).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << bit;
            assert_eq!(read(&[&damaged]), [], "{damaged:02X?}");
        }
    }
    let (stream, mut random) = (stream.concat(), fastrand::Rng::with_seed(1));
    for split in 0..=stream.len() {
        assert_eq!(read(&[&stream[..split], &stream[split..]]), frames);
    }
    for _ in 0..500 {
        let noise = noise(&mut random, &stream);
        assert_eq!(read(&noise.chunks(random.usize(1..9)).collect::<Vec<_>>()), read(&[&noise]));
        assert!(read(&[&noise, &stream]).ends_with(&frames[1..]));
    }
}

#[test]
fn each_em4100_framing_is_written_as_published_and_read_at_every_split() {
    for (frame, tag, framing) in EM4100 {
        assert_eq!(framing.encode(hex(tag).try_into().unwrap()), hex(frame));
        let bytes = hex(frame).repeat(if framing.repeats() { 2 } else { 1 });
        for split in 0..=bytes.len() {
            assert_eq!(arrivals(&[&bytes[..split], &bytes[split..]]), [id(tag)], "{framing:?}");
        }
    }
}

#[test]
fn a_raw_checksum_may_be_any_byte() {
    for tag in (0..=255).map(|last| [1, 0, 0, 0, last]) {
        assert_eq!(arrivals(&[&Framing::RawChecksum.encode(tag).repeat(2)]), [TagId::from_bytes(&tag)]);
    }
}

#[test]
fn bad_em4100_checksums_and_id_zero_are_rejected() {
    for frame in [
        "02 31 46 30 30 36 34 34 42 42 36 38 37 03",
        "02 30 30 30 30 30 30 30 30 30 30 30 30 03",
        "02 30 30 30 30 30 30 30 30 34 31 61 03",
    ] {
        assert_eq!(arrivals(&[&hex(frame).repeat(3)]), [], "{frame}");
    }
}

#[test]
fn noise_brings_no_em4100_card_and_hides_none() {
    let mut random = fastrand::Rng::with_seed(1);
    for (frame, tag, framing) in EM4100.repeat(50) {
        let (noise, mut decoder) =
            (noise(&mut random, b"\x02\x03\r\n0189AFx: \xC3"), em4100::Decoder::default());
        let found: Vec<_> = noise.iter().chain(&hex(frame)).filter_map(|byte| decoder.push(*byte)).collect();
        assert_eq!(found, [(id(tag), framing)]);
    }
}

#[test]
fn pn532_frames() {
    use pn532::Frame;
    let long = format!("00 00 FF FF FF 01 02 FD D5 01 {} 2A 00", "01".repeat(256));
    let vectors = [
        ("00 00 FF 03 FD D4 14 01 17 00", Frame::command(&[0x14, 1])),
        ("00 00 FF 00 FF 00", Frame::Ack),
        ("00 00 FF FF 00 00", Frame::Repeat),
        ("00 00 FF 01 FF 7F 81 00", Frame::syntax_error()),
        ("00 00 FF 02 FE D5 15 16 00", Frame::answer(0x14, &[])),
        ("00 00 FF 06 FA D5 03 32 01 06 07 E8 00", Frame::answer(0x02, &hex("32 01 06 07"))),
        ("00 00 FF 03 FD D5 4B 00 E0 00", Frame::answer(0x4A, &[0])),
        (&long, Frame::answer(0x00, &[1; 256])),
    ];
    check(&vectors, Frame::encode);
}

#[test]
fn a_pn532_is_told_and_answers_as_published() {
    let ack = "00 00 FF 00 FF 00";
    for (tag, answer) in [
        ("DEADBEEF", "00 00 FF 0C F4 D5 4B 01 01 00 04 08 04 DE AD BE EF 96 00"),
        ("04112233445566", "00 00 FF 0F F1 D5 4B 01 01 00 44 00 07 04 11 22 33 44 55 66 2A 00"),
    ] {
        let mut rig = Rig::with(Reader::new(site::Reader::Pn532), Model::Pn532);
        rig.tag = id(tag);
        rig.hold();
        assert_eq!(rig.run(150), [Event::Up, rig.arrived()]);
        let (wake, poll) = (format!("55 55 {}", "00".repeat(14)), "00 00 FF 04 FC D4 4A 01 00 E1 00");
        let set_up =
            "00 00 FF 03 FD D4 14 01 17 00 00 00 FF 02 FE D4 02 2A 00 00 00 FF 06 FA D4 32 05 FF 01 02 F3 00";
        let field_off = "00 00 FF 04 FC D4 32 01 00 F9 00";
        assert_eq!(rig.sent, hex(&format!("{wake} {set_up} {field_off} {poll} {field_off}")));
        rig.device.receive(&hex(poll), rig.now);
        assert_eq!(rig.device.transmit(rig.now), hex(&format!("{ack} {answer}")));
    }
}

#[test]
fn r200_frames() {
    use r200::{Frame, Kind};
    let answer = |dialect, command, fields: &[u8]| Frame {
        kind: Kind::Answer,
        ..Frame::command(dialect, command, fields)
    };
    let vectors = [
        ("AA 00 28 00 00 28 DD", Frame::command(Dialect::R200, 0x28, &[])),
        ("AA 01 28 00 01 00 2A DD", answer(Dialect::R200, 0x28, &[0])),
        ("AA 01 FF 00 01 15 16 DD", answer(Dialect::R200, 0xFF, &[0x15])),
        (UHF_TAG, Frame::of_tag(Dialect::R200, &id("30751FEB705C5904E3D50D70"), -55)),
        ("BB 00 22 00 00 22 7E", Frame::command(Dialect::M100, 0x22, &[])),
        ("BB 01 08 00 01 03 0D 7E", answer(Dialect::M100, 0x08, &[3])),
        (
            "BB 01 03 00 10 00 4D 31 30 30 20 32 36 64 42 6D 20 56 31 2E 30 92 7E",
            answer(Dialect::M100, 0x03, b"\0M100 26dBm V1.0"),
        ),
    ];
    check(&vectors, Frame::encode);
}

#[test]
fn a_uhf_tag_whose_own_checksum_fails_is_no_tag() {
    let mut frame = Decoder::<r200::Frame>::default().push(&hex(UHF_TAG)).remove(0);
    assert_eq!(frame.tag(), Some(id("30751FEB705C5904E3D50D70")));
    frame.fields[5] ^= 1;
    while !frame.fields.is_empty() {
        assert_eq!(frame.tag(), None);
        frame.fields.pop();
    }
}
