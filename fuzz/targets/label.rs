#![no_main]

use netwright_model::design::Element;
use netwright_model::label::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mistakes = [
        parse_label(text).err(),
        parse_actions(text).err(),
        parse_value(text).err(),
        parse_type(text).err(),
        parse_fields(text).err(),
        parse_claim(text).err(),
    ];
    // A mistake is shown by cutting the text where it is.
    for mistake in mistakes.into_iter().flatten() {
        assert!(!mistake.at(Element::Design, text).pointed().is_empty());
    }
    if let Some(millis) = parse_duration(text) {
        assert_eq!(parse_duration(&duration_text(millis)), Some(millis));
    }
});
