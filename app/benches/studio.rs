//! How quickly the studio answers: `cargo bench -p netwright --bench studio`.
#![allow(clippy::unwrap_used, clippy::panic)]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/studio/window.rs"]
mod window;

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use egui::{Event, Key, Modifiers, PointerButton, vec2};
use netwright_model::design::{Agent, Arrow, Design, Point, State};
use window::{Desk, Window};

const SAMPLES: [&str; 6] = ["door", "airlock", "gatekeeper", "lockers", "night-watch", "turnstiles"];
const STATES: usize = 2000;

fn report(what: &str, rounds: usize, mut once: impl FnMut(usize) -> Duration) {
    let mut times: Vec<_> = (0..rounds).map(&mut once).collect();
    times.sort();
    let [least, median, most] = [0, rounds / 2, rounds - 1].map(|at| times[at].as_secs_f64() * 1000.0);
    println!("{what:48} median {median:8.2} ms   from {least:.2} to {most:.2}, {rounds} rounds");
}

/// From the key that undoes or redoes an edit to the frame that shows every verdict.
fn edit_to_verdict(sample: &str) {
    let desk = Desk::new();
    let mut window = desk.open_sample(&format!("{sample}.ron"));
    window.click("Name");
    window.enter("Edited");
    report(&format!("edit to verdict, {sample}"), 11, |round| {
        let modifiers =
            if round % 2 == 0 { Modifiers::COMMAND } else { Modifiers::COMMAND | Modifiers::SHIFT };
        let (before, started) = (window.design().name.clone(), Instant::now());
        window.harness.key_press_modifiers(modifiers, Key::Z);
        window.harness.step();
        while window.harness.state().is_checking() {
            std::thread::sleep(Duration::from_millis(2));
            window.harness.step();
        }
        window.harness.step();
        let elapsed = started.elapsed();
        assert!(window.design().name != before && window.shows("Verified"));
        elapsed
    });
}

/// The processor time of one frame, with the tessellation that comes before the graphics card's work.
fn frame(window: &mut Window) -> Duration {
    let started = ThreadTime::now();
    window.harness.step();
    std::hint::black_box(window.harness.ctx.tessellate(window.harness.output().shapes.clone(), 1.0));
    started.elapsed()
}

fn large_machine() {
    let name = |at: usize| format!("S{}", at % STATES);
    let state = |at| State {
        name: name(at),
        at: Some(Point((at % 50 * 260) as f32, (at / 50 * 200) as f32)),
        ..State::default()
    };
    let arrow = |from, to, label: &str| Arrow {
        from: name(from),
        to: Some(name(to)),
        label: label.into(),
        ..Arrow::default()
    };
    let arrows = (0..STATES).flat_map(|at| [arrow(at, at + 1, "after 1s"), arrow(at, at + 50, "after 2s")]);
    let states = (0..STATES).map(state).collect();
    let agent = Agent {
        name: "Large".into(),
        initial: name(0),
        states,
        transitions: arrows.collect(),
        ..Agent::default()
    };
    let desk = Desk::new();
    Design { agents: vec![agent], ..Design::default() }
        .save(&desk.path("large.ron"), &Default::default())
        .unwrap();
    let mut window = desk.open(Some(&desk.path("large.ron")));
    window.wait_until("its verdicts", |window| !window.harness.state().is_checking());
    window.click("Large");
    report("frame, 2,000 states all in view", 101, |_| frame(&mut window));
    window.press(Modifiers::COMMAND, Key::F);
    window.enter("state S1025 ");
    report("frame, 2,000 states, zoomed in", 101, |_| frame(&mut window));
    let views = [(None, "frame, 2,000 states, dragging one"), (Some(Key::F), "  with all in view")];
    drag(&mut window, "state S1025 of Large", &views);
}

/// Each frame moves the state, and the one after the drop draws the whole diagram anew. A key may
/// change the view on the way.
fn drag(window: &mut Window, state: &str, views: &[(Option<Key>, &str)]) {
    let button = |window: &Window, pos, pressed| {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        window.harness.event(Event::PointerButton { pos, button, pressed, modifiers });
    };
    let pos = window.rect(state).center();
    let aside = |round: usize| pos + vec2(0.0, 20.0 + 20.0 * (round % 2) as f32);
    window.harness.hover_at(pos);
    button(window, pos, true);
    window.settle();
    for &(key, what) in views {
        key.into_iter().for_each(|key| window.press(Modifiers::NONE, key));
        report(what, 101, |round| {
            let before = window.design().clone();
            window.harness.hover_at(aside(round));
            let time = frame(window);
            assert!(*window.design() != before);
            time
        });
        window.harness.hover_at(aside(1));
        window.settle();
    }
    button(window, aside(0), false);
    window.harness.step();
    report("  the frame after the drop", 1, |_| frame(window));
}

fn tangled_machine() {
    let (design, _) = Design::parse(include_str!("../tests/designs/car-park.ron")).unwrap();
    report("automatic layout, 36 states", 5, |_| {
        let started = ThreadTime::now();
        std::hint::black_box(netwright::diagram::machine(0.into(), &design.agents[0]));
        started.elapsed()
    });
    let desk = Desk::new();
    let mut window = desk.open_sample("../app/tests/designs/car-park.ron");
    window.click("Exit");
    window.wait_for("state Greeting of Exit");
    drag(&mut window, "state Greeting of Exit", &[(None, "frame, 36 states, dragging one")]);
}

fn main() {
    large_machine();
    tangled_machine();
    SAMPLES.into_iter().for_each(edit_to_verdict);
}
