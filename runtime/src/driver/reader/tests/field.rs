//! What goes wrong with readers in the field.

use super::*;

#[test]
fn cards_that_nobody_showed_do_not_arrive() {
    for model in MODELS {
        let mut rig = Rig::new(model);
        (0..20).for_each(|_| rig.suffer(Glitch::Ghost));
        assert_eq!(rig.run(10_000), [], "{model:?}");
        rig.takes_a_tap();
    }
}

#[test]
fn a_repeating_reader_needs_two_equal_reads_in_a_row() {
    let mut rig = Rig::new(MODELS[0]);
    for (last, pause) in [(1, 65), (2, 65), (1, 2000), (1, 65)] {
        rig.driver.receive(&Framing::Rdm6300.encode([9, 9, 9, 9, last]), rig.now);
        assert_eq!(rig.run(pause), []);
    }
}

#[test]
fn a_held_tag_that_flickers_or_is_misread_arrives_once() {
    for model in followers() {
        let mut rig = Rig::new(model);
        rig.suffer(Glitch::Flicker);
        rig.hold();
        assert_eq!(rig.run(10_000), [rig.arrived()], "{model:?}");
        rig.suffer(Glitch::Answer);
        for glitch in [Glitch::Corrupt, Glitch::Noise].repeat(20) {
            rig.suffer(glitch);
            assert_eq!(rig.run(2000), [], "{model:?} {glitch:?}");
        }
        rig.device.remove(None);
        assert_eq!(rig.run(3000), [rig.left()], "{model:?}");
    }
}

#[test]
fn a_first_answer_that_takes_a_second_is_waited_for() {
    for model in [Model::Pn532, Model::R200(Dialect::R200)] {
        let mut rig = Rig::with(Reader::new(site::Reader::emulated(model.kind())), model);
        rig.suffer(Glitch::Lag);
        rig.run(1);
        let greeting = rig.sent.len();
        assert_eq!((rig.run(990), rig.sent.len()), (vec![], greeting));
        assert_eq!(rig.run(150), [Event::Up]);
    }
}

#[test]
fn a_pn532_that_lags_or_restarts_is_woken_again_and_keeps_its_card() {
    let mut rig = Rig::new(Model::Pn532);
    rig.hold();
    assert_eq!(rig.run(500), [rig.arrived()]);
    for glitch in [Glitch::Lag, Glitch::Reset] {
        rig.suffer(glitch);
        assert_eq!(rig.run(5000), [], "{glitch:?}");
    }
    rig.device.remove(None);
    assert_eq!(rig.run(500), [rig.left()]);
}

#[test]
fn a_silent_reader_is_given_up_and_its_tag_has_not_left() {
    for model in [Model::Pn532, Model::R200(Dialect::M100)] {
        let mut rig = Rig::new(model);
        rig.hold();
        assert_eq!(rig.run(500), [rig.arrived()]);
        rig.suffer(Glitch::Silence);
        assert!(matches!(&rig.run(10_000)[..], [Event::Down(reason)] if reason.contains("answers")));
        rig.suffer(Glitch::Answer);
        rig.driver.opened(rig.now);
        assert_eq!(rig.run(5000), [Event::Up]);
    }
}

#[test]
fn a_lost_port_leaves_presence_unknown_until_it_is_back() {
    for (model, stays) in followers().flat_map(|model| [(model, true), (model, false)]) {
        let mut rig = Rig::new(model);
        rig.hold();
        assert_eq!(rig.run(500), [rig.arrived()]);
        rig.driver.closed();
        rig.is_plugged = false;
        rig.suffer(Glitch::Reset);
        if !stays {
            rig.device.remove(None);
        }
        assert_eq!(rig.run(10_000), []);
        rig.is_plugged = true;
        rig.driver.opened(rig.now);
        let expected: Vec<_> = [Event::Up].into_iter().chain((!stays).then(|| rig.left())).collect();
        assert_eq!(rig.run(5000), expected, "{model:?}");
    }
}

#[test]
fn a_phone_is_no_flood_of_cards_but_a_fixed_id_that_looks_like_one_arrives() {
    let mut rig = Rig::new(Model::Pn532);
    rig.suffer(Glitch::Phone);
    assert!(matches!(&rig.run(3000)[..], [Event::Warning(text)] if text.contains("random id")));
    rig.tag = id("08112233");
    rig.takes_a_tap();
}

#[test]
fn a_uhf_reader_that_was_left_reading_is_stopped() {
    let model = Model::R200(Dialect::M100);
    let mut rig = Rig::with(Reader::new(site::Reader::emulated(model.kind())), model);
    rig.device.receive(&crate::fields::hex("BB 00 27 00 03 22 27 10 83 7E"), rig.now);
    assert_eq!(rig.run(500), [Event::Up]);
    rig.driver.closed();
    rig.run(500);
    assert_eq!(rig.device.deadline(), None);
}

#[test]
fn whatever_befalls_a_reader_arrivals_and_departures_alternate() {
    use Glitch::*;
    for (model, seed) in MODELS.into_iter().flat_map(|model| (0..5).map(move |seed| (model, seed))) {
        let (mut rig, mut random, mut is_there) = (Rig::new(model), fastrand::Rng::with_seed(seed), false);
        for step in 0..=100 {
            match random.u8(..4) {
                _ if step == 100 => {
                    rig.suffer(Answer);
                    rig.device.remove(None);
                }
                0 => rig.hold(),
                1 => rig.device.remove(None),
                _ => rig.suffer(
                    random.choice([Noise, Corrupt, Lag, Reset, Flicker, Dribble, Silence, Answer]).unwrap(),
                ),
            }
            for _ in 0..if step == 100 { 20 } else { 1 } {
                for event in rig.run(random.u64(500..1000)) {
                    match event {
                        Event::Down(_) => rig.driver.opened(rig.now),
                        Event::Up | Event::Warning(_) => {}
                        _ => {
                            assert_eq!(
                                event,
                                if is_there { rig.left() } else { rig.arrived() },
                                "{model:?} {seed}"
                            );
                            is_there = !is_there;
                        }
                    }
                }
            }
        }
        assert!(!is_there, "{model:?} {seed}");
    }
}
