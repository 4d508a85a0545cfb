use netwright_model::design::{Design, Element, Point, Typed};
use netwright_model::id::{AgentId, ArrowId, StateId};

const WATCH: AgentId = AgentId(0);
const ROOM: AgentId = AgentId(1);

fn sample() -> Design {
    Design::parse(include_str!("../../../samples/night-watch.ron")).unwrap().0
}

#[test]
fn notes_and_bend_points_are_saved_and_are_no_part_of_the_digest() {
    let mut design = sample();
    design.notes.insert(Element::Arrow(WATCH, ArrowId(5)), "The second of three.".into());
    design.agents[0].transitions[5].via = vec![Point(1.0, 2.0), Point(-3.0, 4.0)];
    design.links[1].via = vec![Point(5.0, -6.0)];
    let text = design.to_text(&Typed::default()).unwrap();
    assert_eq!(Design::parse(&text).unwrap().0, design);
    let digest = |design: &Design| netwright_model::compile(design).unwrap().digest();
    assert_eq!(digest(&design), digest(&design.bare()));
    assert!(text.contains("layout") && !design.bare().to_text(&Typed::default()).unwrap().contains("layout"));

    let (stray, _) = Design::parse(&text.replace("of Watch #2", "of Nobody")).unwrap();
    assert!(stray.notes[&Element::Design].ends_with("The second of three."));
}

#[test]
fn removing_a_state_takes_its_contents_and_arrows_and_notes_follow_their_elements() {
    let mut design = sample();
    design.notes.insert(Element::State(ROOM, StateId(3)), "Ajar".into());
    design.notes.insert(Element::State(WATCH, StateId(2)), "Listening".into());
    design.remove(&[Element::State(WATCH, StateId(1)), Element::State(ROOM, StateId(2))]);
    let [watch, room] = &design.agents[..] else { panic!() };
    assert_eq!((watch.states.len(), watch.transitions.len(), &*room.states[1].initial), (1, 0, ""));
    design.remove(&[Element::Agent(WATCH)]);
    let notes: Vec<_> =
        design.notes.iter().map(|(&it, note)| (design.name_of(it).unwrap(), note.as_str())).collect();
    assert_eq!((notes, design.links.len()), (vec![("Ajar", "Ajar")], 0));
}
