//! The manual's pictures, and one of every view of every sample. They are written only if
//! `NETWRIGHT_PICTURES` names a folder.

use std::path::{Path, PathBuf};

use egui::epaint::{Primitive, Vertex};
use egui::{Color32, ColorImage, Key, Modifiers, Pos2, Rect, Theme, pos2};
use image::RgbImage;
use netwright_model::design::Reasoner;
use netwright_model::scenario::Scenario;

use crate::window::{Desk, Window};

impl Window {
    pub fn picture(&mut self, name: &str) {
        let Some(folder) = std::env::var_os("NETWRIGHT_PICTURES").map(PathBuf::from) else { return };
        self.harness.remove_cursor();
        self.wait_until("the layout", |window| {
            !["Compiling", "Laying out", "Exploring", "Solving"].iter().any(|it| window.shows(it))
        });
        let ctx = &self.harness.ctx;
        let (atlas, size) = (ctx.fonts(|fonts| fonts.image()), ctx.content_rect().size());
        let mut image = RgbImage::new(size.x as u32, size.y as u32);
        for clipped in ctx.tessellate(self.harness.output().shapes.clone(), 1.0) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            for corners in mesh.triangles() {
                fill(
                    &mut image,
                    clipped.clip_rect.intersect(ctx.content_rect()),
                    corners.map(|it| mesh.vertices[it as usize]),
                    &atlas,
                );
            }
        }
        std::fs::create_dir_all(&folder).unwrap();
        image.save(folder.join(format!("{name}.png"))).unwrap();
    }
}

/// Blends one triangle into the picture, as a graphics card would.
fn fill(image: &mut RgbImage, clip: Rect, corners: [Vertex; 3], atlas: &ColorImage) {
    let [a, b, c] = corners.map(|it| it.pos);
    let cross = |from: Pos2, to: Pos2, at: Pos2| {
        (to.x - from.x) * (at.y - from.y) - (to.y - from.y) * (at.x - from.x)
    };
    let (area, bounds) = (cross(a, b, c), Rect::from_points(&[a, b, c]).expand(0.5).intersect(clip));
    for y in bounds.top().round() as u32..bounds.bottom().round() as u32 {
        for x in bounds.left().round() as u32..bounds.right().round() as u32 {
            // A little off centre, so that no pixel lies on the edge of two triangles.
            let at = pos2(x as f32 + 0.503, y as f32 + 0.501);
            let [u, v, w] = [cross(b, c, at) / area, cross(c, a, at) / area, cross(a, b, at) / area];
            if u >= 0.0 && v >= 0.0 && w >= 0.0 {
                let [p, q, r] = &corners;
                let texel = |axis: usize| {
                    ((p.uv[axis] * u + q.uv[axis] * v + r.uv[axis] * w) * atlas.size[axis] as f32) as usize
                };
                let ink: Color32 = atlas.pixels[texel(1) * atlas.size[0] + texel(0)];
                let channel = |at: usize| {
                    (p.color[at] as f32 * u + q.color[at] as f32 * v + r.color[at] as f32 * w)
                        * ink[at] as f32
                        / 255.0
                };
                let left = 1.0 - channel(3) / 255.0;
                for (at, value) in image.get_pixel_mut(x, y).0.iter_mut().enumerate() {
                    *value = (channel(at) + *value as f32 * left).round() as u8;
                }
            }
        }
    }
}

#[test]
fn the_tutorial_leads_from_the_start_page_to_a_running_node() {
    let desk = Desk::new();
    let mut window = desk.open_within(None, Default::default());
    window.harness.ctx.set_theme(Theme::Light);
    window.picture("tutorial-start");
    window.click("New design");
    window.add("Gate", -160.0, 0.0);
    window.add("Records", 160.0, 0.0);
    window.connect("agent Gate", "agent Records");
    window.connect("agent Records", "agent Gate");
    for (kind, name) in [("message", "question"), ("message", "answer")] {
        window.click(&format!("Add {kind}"));
        window.enter(name);
    }
    window.click("Gate");
    window.click("Add device");
    window.enter("entrance");
    window.add("Shut", -200.0, -150.0);
    window.add("Asking", 200.0, -150.0);
    window.add("Open", 0.0, 130.0);
    window.transition("Gate", "Asking", "Open", "answer");
    window.transition("Gate", "Open", "Shut", "after 5s");
    window.connect("state Shut of Gate", "state Asking of Gate");
    window.type_over("entrance.arrived / send ");
    window.wait_for("Complete with question");
    window.picture("tutorial-label");
    window.enter("entrance.arrived / send question to Records");
    window.click("Records");
    window.add("Ready", 0.0, -100.0);
    window.add("Busy", 0.0, 150.0);
    window.transition("Records", "Ready", "Ready", "question / send answer to Gate");
    window.transition("Records", "Ready", "Busy", "after 1h");
    window.transition("Records", "Busy", "Ready", "after 10s");
    window.wait_for("never-stuck: violated");
    window.click("never-stuck: violated");
    window.wait_for("Each has been verified");
    window.picture("tutorial-finding");

    window.click("Play the counterexample");
    window.click("All agents");
    (0..2).for_each(|_| window.press(Modifiers::NONE, Key::PageDown));
    window.wait_for("state Asking of Gate, active");
    window.picture("tutorial-play");
    window.click("Design screen");
    window.click("Defer question in Busy");
    window.click("Add property");
    window.enter("shuts");
    window.click("Claim");
    window.enter("Gate.Asking leads to Gate.Shut");
    window.wait_for("shuts: holds");
    window.click("Show the agents as a protocol");
    window.picture("tutorial-property");

    window.press(Modifiers::NONE, Key::F5);
    window.wait_for("Deployed");
    window.wait_for("state Shut of Gate, active");
    window.click("a stranger");
    window.wait_for("Gate: Open");
    window.picture("tutorial-node");

    desk.copy_sample("door.site.ron");
    desk.node.stop().unwrap();
    let mut window = desk.open_sample("door.ron");
    window.harness.ctx.set_theme(Theme::Light);
    window.click("Door");
    window.click("state Unlocked of Door");
    window.picture("studio");

    window.command("Scenarios");
    window.accept("staff 1");
    for (kind, condition) in [("within", "lock.reported == unlocked"), ("for", "contact == closed")] {
        window.click(&format!("Expect {kind}"));
        window.click("Expectation");
        window.enter(condition);
    }
    window.click("Save as a scenario…");
    window.enter("opens");
    window.wait_for("opens: passed");
    window.click("Expect now");
    window.click("Expectation");
    window.enter("Door.Locked");
    window.picture("scenario");
}

type Shoot<'a> = &'a dyn Fn(&mut Window, &str);

/// Tours each file of a folder. `NETWRIGHT_VIEWS` narrows the pictures to those whose names hold all of some words,
/// and `NETWRIGHT_FILES` the tour to some files.
fn tour(folder: &str, prefix: &str, show: fn(&mut Window, Shoot)) {
    let wanted = std::env::var("NETWRIGHT_VIEWS").unwrap_or_default();
    let is_wanted = |name: &str| wanted.split_whitespace().all(|word| name.contains(word));
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).unwrap() {
        let (path, desk) = (entry.unwrap().path(), Desk::new());
        let file = path.file_name().unwrap().to_string_lossy();
        let Some((name, "ron" | "pnml")) = file.split_once('.') else { continue };
        if std::env::var("NETWRIGHT_FILES").is_ok_and(|only| !only.split_whitespace().any(|it| it == name)) {
            continue;
        }
        let folder = desk.path(&format!("{name}.scenarios"));
        for scenario in Scenario::all_beside(&path).unwrap_or_default() {
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::copy(&scenario, folder.join(scenario.file_name().unwrap())).unwrap();
        }
        show(&mut desk.open_sample(&path.to_string_lossy()), &|window, view| {
            for (theme, tone) in [(Theme::Light, "light"), (Theme::Dark, "dark")] {
                if let Some(name) = Some(format!("{prefix}{name}-{view}-{tone}")).filter(|it| is_wanted(it)) {
                    window.harness.ctx.set_theme(theme);
                    window.picture(&name);
                }
            }
        });
    }
}

#[test]
#[ignore = "only makes pictures to look at"]
fn gallery_of_samples() {
    tour("samples", "", |window, shoot| {
        show_drawings(window, shoot);
        show_net_and_run(window, shoot);
        show_minds(window, shoot);
        show_reasoning_and_evaluation(window, shoot);
    });
}

#[test]
#[ignore = "only makes pictures to look at"]
fn gallery_of_the_rest() {
    tour("assets/protocols", "", show_drawings);
    tour("app/tests/designs", "", show_drawings);
    tour("samples/faulty", "faulty-", |window, shoot| {
        window.click_at(
            window.named(|name| name.ends_with(": violated") || name.ends_with(": warning")).center(),
        );
        shoot(window, "finding");
        if window.shows("Play the counterexample") {
            window.click("Play the counterexample");
            (0..8).for_each(|_| window.press(Modifiers::NONE, Key::PageDown));
            shoot(window, "counterexample");
        }
    });
    tour("samples/nets", "net-", |window, shoot| {
        shoot(window, "drawing");
        window.click("Reachability");
        shoot(window, "reachability");
    });
}

fn show_drawings(window: &mut Window, shoot: Shoot) {
    shoot(window, "system");
    window.click("Show the agents as a protocol");
    shoot(window, "protocol");
    window.click("Back to the system");
    for agent in window.design().agents.clone() {
        window.click(&agent.name);
        shoot(window, &format!("states-{}", agent.name));
        if !agent.goals.is_empty() || !agent.behaviours.is_empty() {
            window.click("Show its goals, plans and beliefs");
            shoot(window, &format!("goals-{}", agent.name));
        }
        for belief in agent.beliefs.iter().filter(|it| it.reasoner.is_some()) {
            window.click(&format!("Edit {}", belief.name));
            shoot(window, &format!("reasoner-{}", belief.name));
            for tab in ["Observations", "Queries"]
                .iter()
                .filter(|_| matches!(belief.reasoner, Some(Reasoner::Graph(_))))
            {
                window.click(tab);
                shoot(window, &format!("reasoner-{}-{}", belief.name, tab.to_lowercase()));
            }
        }
    }
}

/// Graphs and situations, at the end of some scenarios.
fn show_minds(window: &mut Window, shoot: Shoot) {
    let scenarios: &[_] = match &*window.design().name {
        "Neighbourhood" => &["at-home", "help"],
        "Watched building" => &["diversion", "fire"],
        _ => return,
    };
    window.click("Agents");
    window.click("Reasoning");
    for scenario in scenarios {
        window.key(Key::F6);
        window.command("Scenarios");
        window.accept(&format!("{scenario}: passed"));
        window.click_at(window.rect("Timeline").right_center() - egui::vec2(1.0, 0.0));
        shoot(window, &format!("reasoning-{scenario}"));
    }
}

fn show_reasoning_and_evaluation(window: &mut Window, shoot: Shoot) {
    let design = window.design().clone();
    if design.evaluation.is_none() {
        window.click("Evaluate screen");
        return shoot(window, "evaluate");
    }
    window.click("Agents");
    window.click("Reasoning");
    window.key(Key::F6);
    window.click(&design.inputs[0]);
    (0..12).for_each(|_| window.key(Key::PageDown));
    shoot(window, "reasoning");
    for (words, view) in [("behaviour", "behaviour"), ("policy", "policy"), ("the evaluation", "days")] {
        window.find(words);
        shoot(window, view);
    }
    window.evaluate("8");
    for tab in ["Rankings", "Figures", "Discarded"] {
        window.click(tab);
        shoot(window, &format!("evaluate-{}", tab.to_lowercase()));
    }
}

fn show_net_and_run(window: &mut Window, shoot: Shoot) {
    let visit = |window: &mut Window, views: &[(&str, &str)]| {
        for (control, view) in views {
            window.click(control);
            shoot(window, view);
        }
    };
    visit(
        window,
        &[
            ("Petri net", "net"),
            ("Show bookkeeping", "bookkeeping"),
            ("Reachability", "reachability"),
            ("Matrices", "matrices"),
            ("Invariants", "invariants"),
        ],
    );
    window.press(Modifiers::NONE, Key::F6);
    window.wait_for("Wait 1s");
    window.click(if window.shows("staff 1") { "staff 1" } else { "Wait 1s" });
    (0..8).for_each(|_| window.press(Modifiers::NONE, Key::PageDown));
    shoot(window, "play");
    visit(window, &[("Steps", "steps")]);
    window.click("Matrices");
    visit(window, &[("M0 + σW", "equation")]);
}
