#![no_main]

use netwright_fuzz::{check_decoder, reader};
use netwright_model::site::ReaderKind;
use netwright_runtime::driver::pn532::Frame;
use netwright_runtime::driver::reader::Decoder;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_decoder(input, Decoder::push, Frame::encode);
    reader::drive(ReaderKind::Pn532, input, |piece| Frame::Body(piece.to_vec()).encode());
});
