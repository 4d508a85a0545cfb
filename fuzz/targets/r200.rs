#![no_main]

use netwright_fuzz::{check_decoder, reader};
use netwright_model::site::ReaderKind;
use netwright_model::tag::TagId;
use netwright_runtime::driver::r200::{Dialect, Frame, Kind};
use netwright_runtime::driver::reader::Decoder;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_decoder(input, Decoder::push, Frame::encode);
    reader::drive(ReaderKind::R200, input, |piece| match *piece {
        [kind @ 0..3, command, ref fields @ ..] => {
            let kind = [Kind::Command, Kind::Answer, Kind::Notice][usize::from(kind)];
            Frame { kind, ..Frame::command(Dialect::R200, command, fields) }.encode()
        }
        _ => Frame::of_tag(Dialect::R200, &TagId::from_bytes(piece), -55).encode(),
    });
});
