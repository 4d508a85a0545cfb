#![no_main]

use std::time::{Duration, Instant};

use netwright_fuzz::{check_decoder, pieces};
use netwright_runtime::driver::decoders::{AshChannel, AshDecoder, AshPacket};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_decoder(input, AshDecoder::push, AshPacket::encode);
    let (mut channel, mut decoder, mut now) = (AshChannel::default(), AshDecoder::default(), Instant::now());
    for (choice, piece) in pieces(input) {
        let (ack, payload) = (choice >> 3 & 7, piece.to_vec());
        let packet = match choice % 8 {
            0 => AshPacket::Ack(ack),
            1 => AshPacket::Nak(ack),
            2 | 3 => {
                AshPacket::Data { number: piece.len() as u8 % 8, is_resent: choice % 2 == 1, ack, payload }
            }
            4 => {
                channel.send(payload, now);
                continue;
            }
            _ => AshPacket::Damaged,
        };
        let bytes = if packet == AshPacket::Damaged { piece.to_vec() } else { packet.encode() };
        decoder.push(&bytes).into_iter().for_each(|packet| _ = channel.receive(packet, now));
        now += Duration::from_secs((choice >> 6).into());
        channel.wake(now);
    }
    assert!(!AshDecoder::default().push(&channel.output).contains(&AshPacket::Damaged));
});
