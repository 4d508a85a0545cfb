use egui::{Key, Modifiers, vec2};
use netwright_model::design::Design;

use crate::window::{Desk, Window};

const CTRL: Modifiers = Modifiers::COMMAND;

fn gesture(window: &mut Window, random: &mut fastrand::Rng) {
    let mut spot = || window.on_canvas(vec2(random.f32() - 0.5, random.f32() - 0.5) * vec2(640.0, 480.0));
    let (here, there) = (spot(), spot());
    let mut drawn = || {
        let all = window.all_named(|name| {
            ["state ", "transition ", "goal ", "plan ", "agent "].iter().any(|it| name.starts_with(it))
        });
        let seen: Vec<_> = all.into_iter().filter(|it| window.rect("Canvas").contains_rect(*it)).collect();
        random.choice(seen).unwrap_or(egui::Rect::from_pos(here))
    };
    let (first, second) = (drawn(), drawn());
    let name = format!("N{}", random.u32(..));
    match random.u8(..12) {
        0 => {
            window.double_click(here);
            window.enter(&name);
        }
        1 | 2 => {
            window.drag(first.right_center(), second.center());
            window.enter("after 1s / log \"é \\\\ // x\"");
        }
        3 => window.drag(first.center(), there),
        4 => window.drag(first.center(), second.center()),
        5 => window.drag(here, there),
        6 => {
            window.click_at(first.center());
            window.press(Modifiers::NONE, Key::Delete);
        }
        7 => {
            window.click_at(first.center());
            window.press(CTRL, Key::D);
        }
        8 => {
            window.click_at(first.center());
            window.press(Modifiers::NONE, Key::F2);
            window.enter(&name);
        }
        9 => {
            window.click_at(first.center());
            window.click("Note");
            window.type_over(&name);
        }
        10 => window.press(CTRL, Key::L),
        _ => {
            let agents: Vec<_> = window.design().agents.iter().map(|it| it.name.clone()).collect();
            window.press(CTRL, Key::F);
            window.enter(&format!("agent {}", random.choice(agents).unwrap_or_default()));
        }
    }
    window.press(Modifiers::NONE, Key::Escape);
    window.wait_for("Canvas");
}

#[test]
fn undo_redo_saving_and_reopening_lose_nothing_of_random_edits() {
    for (seed, sample) in [(1, "night-watch.ron"), (2, "gatekeeper.ron")] {
        let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(seed));
        let path = desk.copy_sample(sample);
        let no_time =
            netwright_verifier::Limits { time: Some(std::time::Duration::ZERO), ..Default::default() };
        let mut window = desk.open_within(Some(&path), no_time);
        let mut designs = vec![window.design().clone()];
        window.click(&designs[0].agents[0].name);
        window.wait_for("Canvas");
        for _ in 0..40 {
            gesture(&mut window, &mut random);
            if designs.last() != Some(window.design()) {
                designs.push(window.design().clone());
                window.press(CTRL, Key::S);
                assert_eq!(
                    Design::open(&path).unwrap().0,
                    *window.design(),
                    "seed {seed}, edit {}",
                    designs.len()
                );
            }
        }
        assert!(designs.len() > 20, "only {} edits", designs.len());
        for (edit, design) in designs.iter().enumerate().rev().skip(1) {
            window.press(CTRL, Key::Z);
            assert_eq!(window.design(), design, "seed {seed}, undoing to {edit}");
        }
        for design in &designs[1..] {
            window.press(CTRL | Modifiers::SHIFT, Key::Z);
            assert_eq!(window.design(), design);
        }
        assert_eq!(desk.open(Some(&path)).design(), window.design());
    }
}
