//! Questions, alerts and tasks for one person among several.

use netwright_model::compile;

use crate::simulator::failure;
use crate::sketch::sketch;

const WARD: &str = r#"input call
    input choose
    input relieve
    person nurse
    agent Ward
    belief near: text
    belief shift: list of (name: text, room: number)
    Quiet -> Calling: operator.call / ask nurse[near] "Can you come" within 1min; tell nurse[near] "Fall in room", 4; assign nurse[near] shift
    Quiet: operator.choose / near = "Nurse 3"; shift = [(name: "Wash", room: 4), (name: "Lunch", room: 1 / 0)]
    Quiet: operator.relieve / assign nurse[near] []; tell nurse "Handover"
    Calling -> Quiet: nurse.yes
    Calling -> Quiet: nurse.timeout"#;

fn on_the_ward(steps: &str) -> Result<Option<String>, String> {
    failure(WARD, "", &format!("steps: [{steps}]"))
}

#[test]
fn the_selected_person_alone_gets_the_question_the_alert_and_the_tasks_also_after_a_restart() {
    let steps = r#"Send("choose"), Send("call"), Restart("1s"),
        Asked("nurse[Nurse 3]", ["Can you come"]), Told("nurse[Nurse 3]", ["Fall in room 4"]),
        Tasks("nurse[Nurse 3]", ["Wash, room: 4", "Lunch"]), Logged("tells nurse[Nurse 3]: Fall in room 4"),
        Asked("nurse[Nurse 1]", []), Told("nurse[Nurse 1]", []), Tasks("nurse[Nurse 1]", []),
        Asked("nurse", []), Told("nurse", []), Tasks("nurse", []),
        Answer("nurse[Nurse 3]", "yes"), Expect("Ward.Quiet"), Asked("nurse[Nurse 3]", []),
        Send("relieve"), Tasks("nurse[Nurse 3]", []),
        Told("nurse[Nurse 3]", ["Handover"]), Told("nurse[Nurse 1]", ["Handover"]), Told("nurse[Nurse 1]", [])"#;
    assert_eq!(on_the_ward(steps), Ok(None));
}

#[test]
fn a_missing_selector_reaches_nobody_and_the_operator_hears_of_it() {
    let steps = r#"Send("call"), Logged("asks no nurse (the selector is missing): Can you come"),
        Logged("tells no nurse (the selector is missing): Fall"), Logged("tasks to no nurse"),
        Asked("nurse", []), Asked("nurse[missing]", []), Told("nurse", []), Told("nurse[missing]", []),
        Asked("nurse[]", ["Can you come"]), Answer("nurse", "yes"), Expect("Ward.Quiet")"#;
    assert_eq!(on_the_ward(steps), Ok(None));
}

#[test]
fn an_expectation_of_a_person_can_fail_and_a_misspelt_one_proves_nothing() {
    let after_a_call = |step| on_the_ward(&format!(r#"Send("choose"), Send("call"), {step}"#));
    for (step, complaint) in [
        (r#"Asked("nurse[Nurse 3]", [])"#, r#"open questions of nurse[Nurse 3] are ["Can you come"]"#),
        (r#"Told("nurse[Nurse 1]", ["Fall"])"#, "new alerts of nurse[Nurse 1] are []"),
        (r#"Tasks("nurse[Nurse 3]", ["Lunch", "Wash"])"#, r#"are ["Wash, room: 4", "Lunch"]"#),
        (r#"Answer("nurse[Nurse 1]", "yes")"#, "no open question"),
    ] {
        assert!(after_a_call(step).unwrap().unwrap().contains(complaint), "{step}");
    }
    assert!(after_a_call(r#"Told("nurce[1]", [])"#).unwrap_err().contains("did you mean `nurse`"));
}

#[test]
fn a_flood_of_alerts_for_one_person_leaves_anothers_and_a_missing_list_changes_nothing() {
    let design = r#"input go
        person nurse
        agent Ward
        belief count: number
        belief plans: table of number to list of text
        entry Busy: tell nurse[2] "Once"; assign nurse[2] ["Wash"]
        Busy: operator.go / count = (count else 0) + 1; tell nurse[1] "Number", count; assign nurse[2] plans[2]"#;
    let kept: Vec<_> = (6..=25).map(|count| format!("Number {count}")).collect();
    let steps = format!(
        r#"steps: [{} Told("nurse[1]", {kept:?}), Told("nurse[2]", ["Once"]), Tasks("nurse[2]", ["Wash"]),
            Logged("the list is missing")]"#,
        r#"Send("go"),"#.repeat(25)
    );
    assert_eq!(failure(design, "", &steps), Ok(None));
}

#[test]
fn selectors_alerts_and_tasks_leave_the_net_as_it_is() {
    let bare = WARD
        .replace(r#"; tell nurse[near] "Fall in room", 4; assign nurse[near] shift"#, "")
        .replace(r#" / assign nurse[near] []; tell nurse "Handover""#, "")
        .replace("nurse[near]", "nurse");
    let arcs = |design: &str| -> Vec<_> {
        let transitions = compile(&sketch(design)).unwrap().net.transitions;
        transitions.into_iter().map(|it| (it.inputs, it.outputs)).collect()
    };
    assert!(!bare.contains("tell") && arcs(WARD) == arcs(&bare));
}

#[test]
fn a_selector_is_one_value_and_tasks_are_a_list() {
    for (action, problem) in [
        ("tell nurse[[1, 2]] \"x\"", "a number, a text or a name"),
        ("assign nurse \"Wash\"", "a list of tasks"),
        ("tell porter \"x\"", "a declared person"),
    ] {
        let design = sketch(&format!("person nurse\nagent A\nentry S: {action}"));
        assert!(format!("{:?}", compile(&design).unwrap_err()).contains(problem), "{action}");
    }
}
