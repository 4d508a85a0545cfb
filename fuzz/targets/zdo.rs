#![no_main]

use netwright_runtime::driver::decoders::{Packet, parse_zdo};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((cluster, payload)) = input.split_first_chunk() else { return };
    let packet =
        Packet { peer: 1, endpoint: 0, cluster: u16::from_le_bytes(*cluster), payload: payload.to_vec() };
    if let Some(message) = parse_zdo(&packet) {
        // Newer devices append fields.
        assert_eq!(parse_zdo(&Packet { payload: [payload, &[0xFF]].concat(), ..packet }), Some(message));
    }
});
