#![no_main]

use netwright_runtime::driver::decoders::ZclFrame;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(frame) = ZclFrame::decode(input) {
        assert_eq!(ZclFrame::decode(&frame.encode()).as_ref(), Some(&frame));
        let _ = (frame.status(), frame.default_response(0));
        for id in frame.payload.windows(2).take(64) {
            if let Some(value) = frame.attribute(u16::from_le_bytes([id[0], id[1]])) {
                assert!(value.number().is_none_or(f64::is_finite));
                assert!(value.text().is_none_or(|text| !text.contains(char::is_control)));
            }
        }
    }
});
