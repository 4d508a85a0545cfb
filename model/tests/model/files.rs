//! The design file keeps everything: meaning, layout, and what was typed by hand.

use netwright_model::compile;
use netwright_model::design::{Arrow, Belief, Design, Link, Point, State, StateKind, Typed};

use crate::DOOR;

const TYPED: &str = r#"// Head
Design(
  version: 1, name: "Mine",   // beside the name
  agents: [
    /* above A */
    (name: "A", initial: "One",
      states: [(name: "One"), /* between */ (name: "Two", kind: Ordinary) // last
      ],
      transitions: [
        // first
        (from: "One", to: Some("Two"), label: "after 1s"), // beside first
        // second
        (from: "Two", to: "One", label: "after 2s")
      ]),
  ],
  links: [(from: "A", to: "A", slots: 2 /* why two */)],
  // foot
)
// Tail
"#;

fn saved(text: &str, edit: impl FnOnce(&mut Design)) -> String {
    let (mut design, typed) = Design::parse(text).unwrap();
    edit(&mut design);
    let saved = design.to_text(&typed).unwrap();
    assert_eq!(Design::parse(&saved).unwrap().0, design, "{saved}");
    saved
}

#[test]
fn an_unchanged_design_saves_byte_for_byte() {
    assert_eq!(saved(TYPED, |_| {}), TYPED);
    assert_eq!(saved(DOOR, |_| {}), DOOR);
}

#[test]
fn an_edit_changes_only_its_own_text() {
    let edited =
        saved(DOOR, |design| design.agents[3].transitions[6].label = "after 9s / lock.lock".to_owned());
    assert_eq!(edited, DOOR.replace("after 5s / lock.lock", "after 9s / lock.lock"));
}

#[test]
fn comments_move_with_their_element() {
    let text = saved(TYPED, |design| {
        design.agents[0].transitions.swap(0, 1);
        design.agents[0].transitions[1].label = "after 3s".to_owned();
    });
    let order = ["// second", "after 2s", "// first", "Some(\"Two\")", "after 3s", "// beside first"];
    assert!(order.map(|part| text.find(part).unwrap()).is_sorted(), "{text}");
}

#[test]
fn comments_stay_with_hundreds_of_items_that_all_change_and_move() {
    let item = |at| format!("(name: \"c{at}\", value: \"1\"), // on c{at}\n");
    let typed = format!("Design(version: 1, constants: [\n{}])", (0..300).map(item).collect::<String>());
    let text = saved(&typed, |design| {
        design.constants.reverse();
        design.constants.iter_mut().for_each(|it| it.value = "2".to_owned());
    });
    assert!((0..300).all(|at| text.contains(&item(at).replace("\"1\"", "\"2\""))), "{text}");
}

#[test]
fn a_comment_in_an_empty_list_outlives_its_first_item() {
    let typed = "Design(version: 1, lists: [\n    // \"staff\",\n])";
    let text = saved(typed, |design| design.lists.push("guests".to_owned()));
    assert!(text.contains("// \"staff\",") && text.contains("\"guests\""), "{text}");
}

#[test]
fn random_edits_lose_no_comment_and_no_meaning() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..300 {
        let mut text = if round % 2 == 0 { TYPED.to_owned() } else { TYPED.replace('\n', "\r\n") };
        for _ in 0..4 {
            text = saved(&text, |design| {
                let (name, agent) = (format!("N{}", random.u32(..)), &mut design.agents[0]);
                match random.u8(..10) {
                    0 => agent
                        .states
                        .insert(random.usize(..=agent.states.len()), State { name, ..State::default() }),
                    1 => random.shuffle(&mut agent.states),
                    2 => agent.states[0].kind = [StateKind::Idle, StateKind::Ordinary][random.usize(..2)],
                    3 => agent.states[1].at = Some(Point(random.f32() * 100.0, -3.0)),
                    4 => agent.transitions.push(Arrow {
                        from: name,
                        label: "// \"q\" \n é".to_owned(),
                        ..Arrow::default()
                    }),
                    5 => agent.transitions[0].to = random.bool().then_some(name),
                    6 => agent.beliefs.push(Belief { name, ..Belief::default() }),
                    7 => design.links[0].slots = random.u32(1..3),
                    8 => design.links.push(Link::new(name, String::new())),
                    _ => design.about = name,
                }
            });
        }
        for comment in [
            "Head",
            "beside the name",
            "above A",
            "between",
            "last",
            "first",
            "second",
            "why two",
            "foot",
            "Tail",
        ] {
            assert_eq!(text.matches(comment).count(), TYPED.matches(comment).count(), "{comment} in {text}");
        }
    }
}

#[test]
fn a_new_file_has_one_element_a_line_and_its_layout_apart() {
    let (mut design, _) = Design::parse(TYPED).unwrap();
    design.agents[0].states[1].at = Some(Point(10.0, 20.5));
    let text = design.to_text(&Typed::default()).unwrap();
    assert!(text.starts_with("Design(\n    version: 1,\n"), "{text}");
    assert!(
        text.contains("\n                (from: \"One\", to: \"Two\", label: \"after 1s\"),\n"),
        "{text}"
    );
    assert!(text.ends_with("    layout: {\n        \"A.Two\": (10.0, 20.5),\n    },\n)\n"), "{text}");
    assert_eq!(Design::parse(&text).unwrap().0, design);
}

#[test]
fn moving_a_box_leaves_the_digest_and_a_label_changes_it() {
    let (mut design, _) = Design::parse(DOOR).unwrap();
    let digest = |design: &Design| compile(design).unwrap().digest();
    let before = digest(&design);
    design.agents[3].states[0].at = Some(Point(1.0, 2.0));
    design.about = "Other words".to_owned();
    assert_eq!(digest(&design), before);
    design.agents[3].transitions[6].label = "after 6s / lock.lock".to_owned();
    assert_ne!(digest(&design), before);
}

#[test]
fn files_as_windows_saves_them_read_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("door.ron");
    let windows = format!("\u{feff}{}", DOOR.replace('\n', "\r\n"));
    for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Design::open(&path).unwrap().0, Design::parse(DOOR).unwrap().0);
    }
    std::fs::write(&path, b"Design(\nname: \"caf\xe9\")").unwrap();
    assert!(Design::open(&path).unwrap_err().to_string().contains("line 2 is not UTF-8"));
}

#[test]
fn bad_files_name_the_cause() {
    let deep = format!("Design(version: 1, agents: {})", "[".repeat(100_000));
    for (text, says) in [
        ("Design(version: 2, robots: [])", "format version 2"),
        ("Design(agents: [])", "version"),
        ("Design(version: 1,\n agnets: [])", "line 2"),
        ("Design(version: 1, agnets: [])", "did you mean `agents`"),
        ("Site(version: 1)", "Design"),
        ("", "the file is empty"),
        ("Design(version: 1,\n// Why.\rinputs: [],\n)", "line 2: a comment ends in a bare CR"),
        (&DOOR.replace('\n', "\r"), "LF or CRLF"),
        (&deep, "line 1"),
    ] {
        let error = Design::parse(text).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_replaces_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.ron"), folder.path().join("link.ron"));
    std::fs::write(&real, TYPED).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let (mut design, typed) = Design::open(&link).unwrap();
    design.name = "Yours".to_owned();
    design.save(&link, &typed).unwrap();
    assert!(link.is_symlink());
    assert!(std::fs::read_to_string(&real).unwrap().contains("\"Yours\",   // beside the name"));
}
