#![no_main]

//! The whole ZigBee driver, for what it makes of answers: a stick's or a device's words are changed or forged.

use std::time::Duration;

use netwright_fuzz::network::{FIRST_SHORT, Rig, tamperer};
use netwright_fuzz::pieces;
use netwright_runtime::driver::decoders::{AshDecoder, AshPacket, Frame, ZnpDecoder};
use netwright_runtime::emulator::Make;

const ZCL_RECEIVED: u16 = 0x4481;
const ZDO_RECEIVED: u16 = 0x45FF;
const TIME: Duration = Duration::from_secs(10);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, input)) = input.split_first() else { return };
    match choice % 3 {
        0 => tamper_with_znp(input),
        1 => tamper_with_ezsp(8 + choice / 3 % 12, input),
        _ => forge(input),
    }
});

fn tamper_with_znp(input: &[u8]) {
    let (mut decoder, mut tamper) = (ZnpDecoder::default(), tamperer(input));
    Rig::new(Make::Znp).run(TIME, |bytes| {
        let tampered = decoder.push(&bytes).into_iter().flat_map(|mut frame| {
            tamper(&mut frame.data);
            frame.encode()
        });
        tampered.collect()
    });
}

fn tamper_with_ezsp(version: u8, input: &[u8]) {
    let (mut decoder, mut tamper) = (AshDecoder::default(), tamperer(input));
    Rig::new(Make::Ezsp(version)).run(TIME, |bytes| {
        let tampered = decoder.push(&bytes).into_iter().flat_map(|mut packet| {
            if let AshPacket::Data { payload, .. } = &mut packet {
                tamper(payload);
            }
            packet.encode()
        });
        tampered.collect()
    });
}

fn forge(input: &[u8]) {
    let mut rig = Rig::new(Make::Znp);
    rig.run(Duration::from_secs(1), |bytes| bytes);
    for (choice, piece) in pieces(input).take(16) {
        let [low, high, first, rest @ ..] = piece else { continue };
        let (sender, cluster) = ((FIRST_SHORT + u16::from(choice / 2 % 5)).to_le_bytes(), [*low, *high]);
        let frame = if choice % 2 == 0 {
            let head = [&[0, 0][..], &cluster, &sender, &[1, 1], &[0; 8]].concat();
            Frame::new(ZCL_RECEIVED, [&head[..], &[rest.len() as u8 + 1, *first], rest, &[0; 3]].concat())
        } else {
            Frame::new(ZDO_RECEIVED, [&sender[..], &[0], &cluster, &[0, *first, 0, 0], rest].concat())
        };
        rig.hear(&frame.encode());
        rig.run(Duration::from_secs((choice >> 6).into()), |bytes| bytes);
    }
}
