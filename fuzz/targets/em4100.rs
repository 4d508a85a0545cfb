#![no_main]

use netwright_fuzz::{check_decoder, reader};
use netwright_model::site::ReaderKind;
use netwright_runtime::driver::em4100::{Decoder, Framing};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_decoder(
        input,
        |decoder: &mut Decoder, bytes| bytes.iter().filter_map(|byte| decoder.push(*byte)).collect(),
        |(tag, framing)| framing.encode(tag.bytes().try_into().unwrap()),
    );
    reader::drive(ReaderKind::Em4100, input, |piece| match *piece {
        [framing, a, b, c, d, e, ..] => Framing::ALL[usize::from(framing % 4)].encode([a, b, c, d, e]),
        _ => Framing::Rdm6300.encode([0, 0, 0, 0, piece.len() as u8]),
    });
});
