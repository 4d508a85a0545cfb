#![no_main]

use netwright_model::pnml::{parse, to_text};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(net) = parse(text) else { return };
    let again = parse(&to_text(&net)).unwrap();
    assert_eq!(again.initial_marking(), net.initial_marking());
    assert_eq!(to_text(&again), to_text(&net));
});
