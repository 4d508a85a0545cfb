//! The editors of graphs and recognisers, and what they show while playing.

use egui::{Key, Modifiers};
use netwright_model::design::{Graph, Pattern, Reasoner, Recogniser};

use crate::window::{Desk, Window};

const GRAPH: &str = "Knowledge graph: answers queries";

impl Window {
    fn graph(&self) -> &Graph {
        let Some(Reasoner::Graph(graph)) = &self.mind().reasoner else { panic!() };
        graph
    }

    fn recogniser(&self) -> &Recogniser {
        let Some(Reasoner::Recogniser(recogniser)) = &self.mind().reasoner else { panic!() };
        recogniser
    }

    /// For a field in which Enter begins a line.
    fn retype(&mut self, field: &str, text: &str) {
        self.click(field);
        self.press(Modifiers::COMMAND, Key::A);
        self.paste(text);
    }

    fn on_entry(&mut self, actions: &str) {
        self.find("agent Room");
        self.click("state Ready of Room");
        self.fill("On entry", actions);
        self.wait_for("Verified");
    }
}

#[test]
fn turtle_is_typed_or_loaded_and_its_graph_is_shown_and_filtered() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, GRAPH);
    window.wait_for("The picture of the graph");
    let example = window.graph().clone();
    window.retype("Turtle", "@prefix : <https://example.org/a#> .\n:a :b :c .\n:d :e oops:f .");
    window.wait_for("   3  :d :e oops:f .");
    window.wait_for("once the Turtle is mended");

    let many: String = (0..5000).map(|at| format!(":room{at} a :Room ; :seats {at} .\n")).collect();
    std::fs::write(desk.path("rooms.ttl"), format!("@prefix : <https://example.org/a#> .\n{many}")).unwrap();
    window.click("Load Turtle");
    window.enter(&desk.path("none.ttl").to_string_lossy());
    window.wait_for("none.ttl:");
    window.enter(&desk.path("rooms.ttl").to_string_lossy());
    window.wait_for("10000 triples. A picture needs fewer");
    assert!(window.shows("too many to edit here") && window.shows(":room0") && !window.shows(":room4321"));
    window.fill("Filter the triples", "room4321");
    window.wait_for("The picture of the graph");
    window.click("Table");
    assert!(window.shows("2 of 10000 triples") && window.shows(":room4321"));
    (0..2).for_each(|_| window.command("undo"));
    assert_eq!(*window.graph(), example);
}

#[test]
fn a_query_is_answered_as_it_is_typed_and_renamed_with_its_uses() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, GRAPH);
    window.on_entry("mind.warmth(\":hall\", 20); log mind.is_room(\":hall\")");
    window.find("belief is_room");
    window.click("Queries");
    window.wait_for("The answer is true.");
    window.fill("Name, query 1", "known");
    window.click("Add query");
    window.enter("seats");
    window.retype("SPARQL, query 2", "SELECT ?n { ?room :seats ?n");
    window.wait_for("the SPARQL has an error");
    window.write(" }");
    window.wait_for("1 solution.");
    window.fill("Gives, query 2", "number");
    window.retype("Query to try", "SELECT ?room { ?room a :Room }");
    window.wait_for("2 solutions.");
    assert!(window.shows(":office"));
    window.click("Observations");
    window.fill("Name, observation 1", "heat");
    window.wait_for("Verified");
    assert_eq!(
        window.design().agents[0].states[0].entry,
        "mind.heat(\":hall\", 20); log mind.known(\":hall\")"
    );
}

#[test]
fn each_instance_has_triples_of_its_own() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("neighbourhood.ron")));
    window.find("belief occupied");
    window.choose("Instance", "Home[3]");
    window.retype("Turtle of Home[3] alone", "homein:guest homein:phone \"extension 40\" .");
    assert!(window.graph().own[2].contains("guest") && window.graph().own[0].contains("occupant1"));
    window.click("Queries");
    window.wait_for("\"extension 40\"");
    window.choose("Instance", "Home[2]");
    window.wait_for("\"extension 12\"");
}

#[test]
fn a_recogniser_is_built_and_its_parts_renamed() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, "Recogniser: finds situations in events");
    window.on_entry("mind.knock(\"front\"); log mind.keys.prowler");
    window.find("belief rattling");
    window.click("Add event");
    window.enter("opened");
    window.click("Add relation");
    window.enter("zone");
    window.click("Add a group to relation 1");
    window.fill("Keys, group 1 in relation 1", "front, back");
    window.fill("Name, group 1 in relation 1", "house");
    window.choose("Pattern, rule 1", "Absence: one, then not another");
    window.choose("Event, step 2 in rule 1", "opened");
    window.choose("Join, step 1 in rule 1", "by zone");
    window.fill("With, step 1 in rule 1", "value > 2");
    window.choose("Add to Unless, rule 1", "prowler");
    window.click("Remove clear from Ends at, situation 1");
    window.fill("Lateness", "2s");
    for (part, name) in
        [("event", "tap"), ("rule", "unanswered"), ("situation", "caller"), ("relation", "area")]
    {
        window.fill(&format!("Name, {part} 1"), name);
    }
    window.wait_for("Verified");
    let Recogniser { relations, rules, situations, lateness, .. } = window.recogniser();
    let steps: Vec<_> = rules[0].steps.iter().map(|it| [&*it.event, &*it.by, &*it.with]).collect();
    assert_eq!(steps, [["tap", "area", "value > 2"], ["opened", "", ""]]);
    assert_eq!((rules[0].pattern, &*rules[0].unless[0], &**lateness), (Pattern::Absence, "caller", "2s"));
    assert!(situations[0].starts == ["unanswered"] && situations[0].ends.is_empty());
    assert_eq!(relations[0].groups["house"], ["front", "back"]);
    assert_eq!(window.design().agents[0].states[0].entry, "mind.tap(\"front\"); log mind.keys.caller");
}

#[test]
fn a_graph_is_shown_with_its_observations_and_the_mark_follows_the_nodes_triples() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, GRAPH);
    window.on_entry("mind.warmth(\":hall\", 21.5)");
    window.key(Key::F6);
    window.click("Reasoning");
    window.wait_for("9 triples.");
    window.retype("Query to try", "SELECT DISTINCT ?r ?n { [] sosa:hasResult ?r . [] :seats ?n }");
    window.wait_for("21.5");
    window.key(Key::F5);
    window.wait_for("Deployed");

    window.find("belief is_room");
    let turtle = window.graph().turtle.replace("seats 4", "seats 4077");
    window.retype("Turtle", &turtle);
    window.wait_for("Triples or rules changed");
    window.click("Play screen");
    window.wait_for("The node has other triples or rules");
    window.wait_for("21.5");
    assert!(!window.shows("4077"));
    window.key(Key::F5);
    window.wait_for("without restarting any agent: Room.mind");
    window.click("Replace");
    window.wait_for("Deployed");
    window.wait_for("4077");
}

#[test]
fn the_timeline_tells_what_made_a_situation_and_the_plan_that_it_started() {
    let desk = Desk::new();
    let path = desk.copy_sample("situations.ron");
    let text = std::fs::read_to_string(&path).unwrap();
    let quick = "operator.all_clear / watch.wet(\\\"cellar\\\"); watch.flowing(\\\"cellar\\\", value: 45)";
    std::fs::write(&path, text.replace("operator.all_clear / watch.cleared(\\\"cellar\\\")", quick)).unwrap();
    let mut window = desk.open(Some(&path));
    window.wait_for("Verified");
    for key in [Key::F6, Key::F5] {
        window.key(key);
        window.wait_for(if key == Key::F5 { "Deployed" } else { "Wait 1s" });
        window.click("Reasoning");
        window.wait_for("Events, situations and plans");
        window.click("hot_work");
        window.wait_for("Made by permit at store");
        window.click("all_clear");
        window.wait_for("Made by flowing at cellar, value 45");
        window.wait_for("Started the plan Water.Isolate");
        assert!(window.shows("Made by wet at cellar") && window.shows("the plan Water.Isolate, from"));
        window.click_at(window.named(|name| name.starts_with("welding at store in Fire.watch")).center());
        assert!(window.shows("Made by permit at store") && !window.shows("Started the plan"));
    }
}
