#![no_main]

use netwright_fuzz::check_decoder;
use netwright_runtime::driver::decoders::{Frame, ZnpDecoder, interpret_znp};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_decoder(input, ZnpDecoder::push, Frame::encode);
    let mut decoder = ZnpDecoder::default();
    decoder.push(input);
    decoder.give_up();
    assert!(!decoder.is_waiting());
    if let Some((id, data)) = input.split_first_chunk() {
        interpret_znp(&Frame::new(u16::from_be_bytes(*id), data));
    }
});
