#![no_main]

use std::time::Instant;

use netwright_fuzz::pieces;
use netwright_runtime::driver::decoders::{AshPacket, Ezsp, Frame, Heard, Layout, Wire, interpret_ezsp};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [version, id, data @ ..] = input else { return };
    let (layout, now) = (Layout(8 + version % 12), Instant::now());
    interpret_ezsp(layout, &Frame::new((*id).into(), data));
    let mut ezsp = Ezsp::after_reset(now);
    for ((choice, piece), number) in pieces(data).zip((0..8).cycle()) {
        let packet = AshPacket::Data { number, is_resent: false, ack: choice % 8, payload: piece.to_vec() };
        ezsp.receive(&packet.encode(), now);
        while let Some(heard) = ezsp.poll_heard() {
            if let Heard::Notice(notice) = heard {
                interpret_ezsp(layout, &notice);
            }
        }
    }
});
