//! Behaviours, policies, the simulated days, and the screen that evaluates them.

use egui::{Event, Key, Modifiers};
use netwright_model::design::Priority;

use crate::window::{Desk, Window};

const CTRL: Modifiers = Modifiers::COMMAND;

impl Window {
    pub fn evaluate(&mut self, days: &str) {
        self.click("Evaluate screen");
        self.fill("Days", days);
        self.click("Run the evaluation");
        self.wait_until("the evaluation", |it| {
            it.harness.state().evaluated().is_some_and(|(_, is_current)| is_current)
        });
    }
}

#[test]
fn behaviours_a_policy_and_days_are_made_from_nothing_and_the_best_is_adopted() {
    let desk = Desk::new();
    let mut window = desk.open(None);
    window.add("Room", 0.0, 0.0);
    window.click("Room");
    window.add("Ready", 0.0, 0.0);
    window.transition("Room", "Ready", "Ready", "after 1h");
    for (name, power) in [("eager", "2"), ("thrifty", "0.5")] {
        window.find("agent Room");
        window.click("Add behaviour");
        window.enter(name);
        window.fill("Power: the cost of an hour", power);
    }
    window.fill("New task", "save energy");
    window.click("Add policy");
    window.enter("saving");
    window.choose("Ranks candidates by", "energy efficiency");
    window.click("Needs done save energy");
    assert!(window.shows("no behaviour does `save energy`"));
    window.click("Needs done save energy");
    assert_eq!(window.design().policies[0].priority, Priority::EnergyEfficiency);

    window.click("Evaluate screen");
    window.click("Add an evaluation");
    window.fill("Tick", "10min");
    window.fill("Name, variable 1", "busy");
    assert_eq!(window.design().evaluation.as_ref().unwrap().task.begins, "busy");
    window.fill("Load", "bussy");
    window.wait_for("the evaluation: `bussy` is not known");
    window.wait_for("Verified");
    window.click("Evaluate screen");
    assert!(window.shows("It cannot run while the evaluation has a problem"));
    window.click("Show the problem");
    window.fill("Load", "if(busy, 1, 0)");

    window.evaluate("4");
    assert!(window.shows("1. thrifty") && !window.shows("Adopt eager under saving"));
    window.click("Adopt thrifty under saving");
    assert_eq!(window.design().agents[0].behaviours[1].under, ["saving"]);
    assert!(window.shows("Adopt eager under saving") && window.shows("Behaviours have been adopted since"));
    window.press(CTRL, Key::Z);
    assert!(!window.shows("Adopt eager under saving") && !window.shows("since this run"));

    window.find("behaviour thrifty");
    window.click("Put behaviour 2 earlier");
    window.click("Evaluate screen");
    assert!(window.shows("The design or its site has changed since this run"));
    let before = window.design().clone();
    window.click("Adopt thrifty under saving");
    assert!(*window.design() == before && !window.harness.state().evaluated().unwrap().1);
}

#[test]
fn a_run_is_cancelled_and_the_next_is_charted_by_metric_case_and_candidate() {
    let desk = Desk::new();
    let mut window = desk.open_sample("smart-house.ron");
    window.click("Evaluate screen");
    window.fill("Days", "5000");
    window.click("Run the evaluation");
    window.click("Cancel the evaluation");
    assert!(window.harness.state().evaluated().is_none() && !window.shows("Cancel the evaluation"));

    window.fill("Seed", "7");
    window.evaluate("8");
    let evaluated = window.harness.state().evaluated().unwrap().0.clone();
    assert_eq!((evaluated.seed, evaluated.days), (7, 8));
    window.choose("Metric", "Cost");
    window.choose("Case", &evaluated.cases[1]);
    let charted = &evaluated.candidates[evaluated.featured()[0]].name;
    assert!(window.shows(&format!("Histogram: Cost, for {charted}")));
    window.choose("Candidates", &format!("Chart {charted}"));
    window.key(Key::Escape);
    assert!(window.shows("Curves: Cost") && !window.shows(&format!("Cost, for {charted}")));
    window.click("Figures");
    assert!(window.shows(&format!("Case: {}", evaluated.cases[1])));
    window.click("Discarded");
    assert!(window.shows(&evaluated.discarded().unwrap().rows[0].1[2]));
}

#[test]
fn the_policy_and_the_behaviours_in_force_follow_a_simulation() {
    let desk = Desk::new();
    let mut window = desk.open_sample("smart-house.ron");
    window.key(Key::F6);
    window.click("Reasoning");
    assert!(window.shows("Policy in force: quality") && window.shows("behaviour fine"));
    window.click("prefer_saving");
    assert!(window.shows("Policy in force: saving") && window.shows("Sensing: coarse"));
    // In the middle of a move, the reasoners are shown as the last one left them.
    while !window.shows("activity is away: ") || !window.shows("as it was after step") {
        window.key(Key::PageDown);
        assert!(!window.shows("Step 60 of"));
    }
}

#[test]
fn behaviours_policies_and_the_evaluation_are_copied_and_deleted() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("smart-house.ron")));
    let house = window.design().bare();
    window.accept("agent Sensing");
    let agent = window.clip(Event::Copy);
    window.find("the evaluation");
    let days = window.clip(Event::Copy);
    window.paste(&days);
    assert!(window.shows("has an evaluation already"));
    window.find("behaviour fine");
    window.press(CTRL, Key::D);
    let twin = window.design().agents[1].behaviours.last().unwrap();
    assert!(
        twin.name == "fine2" && twin.under.is_empty() && twin.power == house.agents[1].behaviours[1].power
    );
    window.find("policy speed");
    window.press(CTRL, Key::D);
    assert_eq!(window.design().policies.last().unwrap().name, "speed2");
    for words in ["policy quality", "the evaluation"] {
        window.find(words);
        window.key(Key::Delete);
    }
    assert!(window.design().evaluation.is_none() && window.design().agents[1].behaviours[1].under.is_empty());
    (0..4).for_each(|_| window.press(CTRL, Key::Z));
    assert_eq!(window.design().bare(), house);

    let mut window = desk.open(None);
    window.paste(&agent);
    assert!(window.design().evaluation.is_none() && window.design().policies == house.policies);
    assert_eq!(window.design().agents[0].behaviours, house.agents[1].behaviours);
    window.paste(&days);
    assert_eq!(window.design().evaluation, house.evaluation);
}

#[test]
fn a_change_to_the_site_marks_the_results_as_out_of_date() {
    let desk = Desk::new();
    let mut window = desk.open(Some(&desk.copy_sample("reservoir.ron")));
    window.evaluate("6");
    std::fs::write(desk.path("reservoir.site.ron"), r#"Site(version: 1, time_zone: "Asia/Tokyo")"#).unwrap();
    window.wait_for("has changed since this run");
    assert!(!window.harness.state().evaluated().unwrap().1);
    window.evaluate("6");
    assert!(!window.shows("has changed since this run"));
}
