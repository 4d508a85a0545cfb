//! The editors of networks, planners and tenders, and what they show while playing.

use egui::{Event, Key, Modifiers};
use netwright_model::design::{Belief, Better, Network, Planner, Reasoner, Tender};
use netwright_model::scenario::{Scenario, Step};

use crate::window::{Desk, Window};

const CTRL: Modifiers = Modifiers::COMMAND;

impl Window {
    pub fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.enter(text);
    }

    pub fn find(&mut self, words: &str) {
        self.press(CTRL, Key::F);
        self.enter(words);
    }

    /// A design of one agent, whose belief `mind` is of this kind.
    pub fn with_reasoner(desk: &Desk, kind: &str) -> Self {
        let mut window = desk.open(None);
        window.add("Room", 0.0, 0.0);
        window.click("Room");
        window.add("Ready", 0.0, 0.0);
        window.transition("Room", "Ready", "Ready", "after 1s");
        window.find("agent Room");
        window.click("Add belief");
        window.enter("mind");
        window.choose("Kind", kind);
        window.wait_for("Verified");
        window
    }

    pub fn mind(&self) -> &Belief {
        &self.design().agents[0].beliefs[0]
    }

    fn network(&self) -> &Network {
        let Some(Reasoner::Network(network)) = &self.mind().reasoner else { panic!() };
        network
    }

    fn rows(&self, variable: usize) -> Vec<(&str, &[f64])> {
        self.network().variables[variable].rows.iter().map(|row| (&*row.given, &*row.chances)).collect()
    }

    fn planner(&self) -> &Planner {
        let Some(Reasoner::Planner(planner)) = &self.mind().reasoner else { panic!() };
        planner
    }

    fn tender(&self) -> &Tender {
        let Some(Reasoner::Tender(tender)) = &self.mind().reasoner else { panic!() };
        tender
    }
}

const NETWORK: &str = "Bayesian network: weighs evidence";

#[test]
fn a_networks_table_follows_its_shape_and_keeps_what_was_typed() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, NETWORK);
    window.fill("Values, variable 1", "away | home");
    assert_eq!(window.rows(1), [("away", &[0.95, 0.05][..]), ("home", &[0.2, 0.8])]);
    window.fill("Values, variable 1", "away | asleep | home");
    assert_eq!(window.rows(0), [("", &[0.7, 0.0, 0.3][..])]);
    assert_eq!(window.rows(1), [("away", &[0.95, 0.05][..]), ("asleep", &[0.5, 0.5]), ("home", &[0.2, 0.8])]);

    window.fill("Chance that movement is true given asleep", "0.125");
    window.wait_for("add up to 0.625");
    window.click("Normalise movement given asleep");
    assert_eq!(window.rows(1)[1].1, [0.8, 0.2]);
    let typed = window.network().clone();
    window.click("Remove the parent present from movement");
    assert_eq!(window.rows(1), [("", &[0.95, 0.05][..])]);
    window.choose("Add a parent to movement", "present");
    assert_eq!(*window.network(), typed);
    window.choose("Add a parent to movement", "last movement");
    assert_eq!(window.rows(1)[4..], [("home, false", &[0.2, 0.8][..]), ("home, true", &[0.2, 0.8])]);

    window.click("Add variable");
    window.enter("noise");
    window.click("Remove variable 1");
    assert_eq!((&*window.network().variables[1].name, window.rows(0).len()), ("noise", 2));
    window.wait_for("Verified");
    (0..3).for_each(|_| window.press(CTRL, Key::Z));
    assert_eq!(*window.network(), typed);
}

#[test]
fn a_network_is_tried_on_evidence_and_its_kind_is_undone() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, NETWORK);
    assert!(window.shows("present is true: 30.0%") && window.shows("The network's graph"));
    window.click("movement is true: 27.5%");
    // 0.3 × 0.8 of 0.275.
    assert!(window.shows("present is true: 87.3%"));
    window.click("Start again");
    assert!(window.shows("present is true: 30.0%"));

    let before = window.design().clone();
    window.choose("Kind", "Plain value");
    assert!(window.mind().reasoner.is_none() && window.mind().ty == "bool" && window.shows("Canvas"));
    window.press(CTRL, Key::Z);
    assert_eq!(*window.design(), before);
}

#[test]
fn a_planner_is_edited_with_completion_and_renaming() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, "Planner: finds the cheapest moves");
    window.click("Add fact");
    window.enter("warm");
    window.click("Add move");
    window.enter("heat");
    window.click("Does, move 2");
    window.write("wa");
    window.click("Complete with warm =");
    window.write("true");
    window.fill("Energy, move 2", "3");
    window.click("Add aim");
    window.enter("cosy");
    window.fill("Reached if, aim 2", "wram");
    window.wait_for("did you mean `warm`");
    window.fill("Reached if, aim 2", "warm and lit");
    window.click("Put aim 2 earlier");
    window.fill("Budget", "5");
    window.fill("Name, fact 1", "mind");
    assert!(window.shows("Not renamed"));
    // A click on a row's button takes the name first.
    window.click("Name, fact 2");
    window.type_over("hot");
    window.click("Remove move 1");
    window.wait_for("Verified");
    let Planner { facts, moves, aims, budget } = window.planner();
    assert_eq!((&*facts[0].name, &*moves[0].does, &*moves[0].energy), ("lit", "hot = true", "3"));
    assert_eq!((&*aims[0].name, &*aims[0].condition, &**budget), ("cosy", "hot and lit", "5"));
}

#[test]
fn a_tender_is_edited() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, "Tender: chooses among bidders");
    window.click("Add criterion");
    window.enter("delay");
    window.choose("Better, criterion 2", "Lower");
    window.fill("Worst allowed, criterion 2", "30");
    window.fill("Reward", "0.4");
    window.wait_for("its reward must be smaller");
    window.fill("Penalty", "0.5");
    window.wait_for("Verified");
    let Tender { bidders, criteria, screening } = window.tender();
    assert_eq!((&**bidders, &*criteria[1].name, criteria[1].better), ("Room", "delay", Better::Lower));
    assert_eq!((&*criteria[1].limit, screening.reward, screening.penalty), ("30", 0.4, 0.5));
}

#[test]
fn saving_carries_a_variables_and_a_moves_new_names_into_the_scenarios() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("smart-house.ron")));
    let steps = |belief: &str, variable: &str, next: &str| {
        let conditions = [
            format!(
                "Decision.{belief}.{variable} == away and Decision.{belief}.chance.{variable}[away] > 0.5"
            ),
            format!("Action.plan.next == {next}"),
        ];
        let logged = Step::Logged(format!("{belief}: {variable} is away"));
        conditions.map(Step::Expect).into_iter().chain([logged]).collect::<Vec<_>>()
    };
    let path = desk.path("smart-house.scenarios/evening.ron");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut scenario = Scenario::default();
    scenario.steps = steps("room", "activity", "raise");
    scenario.save(&path).unwrap();
    window.find("belief network activity");
    window.fill("Name, variable 1", "doing");
    window.fill("Name", "scenery");
    window.find("belief planner raise");
    window.fill("Name, move 1", "lift");
    window.press(CTRL, Key::S);
    assert_eq!(Scenario::open(&path).unwrap().steps, steps("scenery", "doing", "lift"));
    window.wait_for("Verified");
}

#[test]
fn a_planner_is_pasted_into_another_design_with_what_it_names() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("smart-house.ron")));
    window.find("belief plan of Action");
    let text = window.clip(Event::Copy);
    let mut window = desk.open_sample("door.ron");
    window.click("Door");
    window.paste(&text);
    let beliefs: Vec<_> = window.design().agents[3].beliefs.iter().map(|it| &*it.name).collect();
    assert!(["plan", "want", "day"].iter().all(|it| beliefs.contains(it)), "{beliefs:?}");
    assert!(
        window.design().constants.iter().any(|it| it.name == "lamp_lux")
            && window.design().evaluation.is_none()
    );
    assert!(window.shows("Does, move 1"));
    window.key(Key::Delete);
    assert!(
        window.design().agents[3].beliefs.iter().all(|it| it.reasoner.is_none()) && window.shows("Canvas")
    );
}

#[test]
fn reasoning_is_shown_in_a_simulation_on_the_live_node_and_from_its_record() {
    let desk = Desk::new();
    let mut window = Window::with_reasoner(&desk, NETWORK);
    for (name, kind) in
        [("way", "Planner: finds the cheapest moves"), ("deal", "Tender: chooses among bidders")]
    {
        window.find("agent Room");
        window.click("Add belief");
        window.enter(name);
        window.choose("Kind", kind);
    }
    window.find("agent Room");
    window.click("state Ready of Room");
    let actions =
        "mind.observe(movement: true); way.deliberate; deal.screen; deal.bid(self, price: 3); deal.award";
    window.fill("On entry", actions);
    window.wait_for("Verified");
    let wait_for_all = |window: &mut Window| {
        for words in [
            "present is true: 87.3%",
            "bright: kept",
            "Why: switch_on is the cheapest",
            "won",
            "Room score: 1.00",
        ] {
            window.wait_for(words);
        }
    };
    window.key(Key::F6);
    window.click("Reasoning");
    wait_for_all(&mut window);
    window.key(Key::F5);
    window.wait_for("Deployed");
    wait_for_all(&mut window);
    window.command("replay the node");
    wait_for_all(&mut window);
}
