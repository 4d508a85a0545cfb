//! The editor of a tender.

use egui::{DragValue, Ui};
use netwright_model::completion::Syntax;
use netwright_model::design::{Better, Criterion, Design, PartKind, Reasoner, Screening, Tender};
use netwright_model::id::{AgentId, with_ids};

use super::table::{Cell, Table};
use super::{Form, number, setting, title};
use crate::studio::widgets;

const CRITERIA: Table<Criterion> = Table {
    title: "Criteria",
    about: "A bid has a number for each. Among the bids within every limit, the worst number counts 0 and the best 1; the highest weighted mean wins.",
    noun: "criterion",
    is_ordered: false,
    columns: &[
        ("Name", 1.0, Cell::Name(PartKind::Criterion, |it| &it.name)),
        ("Better", 0.9, Cell::Other(better)),
        ("Weight", 1.0, Cell::Code(|it| &mut it.weight, Syntax::Value, "1")),
        ("Worst allowed", 2.4, Cell::Code(|it| &mut it.limit, Syntax::Value, "any")),
    ],
};

fn better(ui: &mut Ui, title: &str, criterion: &mut Criterion) {
    let ways = [(Better::Higher, "Higher".to_owned()), (Better::Lower, "Lower".to_owned())];
    widgets::pick(ui, title, &mut criterion.better, ways);
}

/// The bidders are likely to be another agent, and one with several instances.
pub fn example(design: &Design, own: AgentId) -> Reasoner {
    let likeliest = with_ids(&design.agents).max_by_key(|&(id, it): &(AgentId, _)| (id != own, it.instances));
    Reasoner::Tender(Tender {
        bidders: likeliest.map(|(_, agent)| agent.name.clone()).unwrap_or_default(),
        criteria: vec![Criterion { name: "price".to_owned(), better: Better::Lower, ..Criterion::default() }],
        screening: Screening::default(),
    })
}

pub fn usage(tender: &Tender) -> Vec<(String, &'static str)> {
    let terms: String = tender.criteria.iter().map(|it| format!(", {}: …", it.name)).collect();
    let entries = [
        (
            "screen",
            "An action: begins a round with those whose record allows. open(list) invites a list instead.",
        ),
        ("invited", "Whom to call on. complete is true once all have answered."),
        (&format!("bid(sender{terms})"), "An action: takes a bid; or refuse(sender)."),
        ("award", "An action: sets winner, rejected, declined and score."),
        ("succeeded(who)", "An action: keeps the record, as do succeeded_alone, failed and doubt(list)."),
    ];
    entries.map(|(ending, meaning)| (ending.to_owned(), meaning)).into()
}

pub fn show(ui: &mut Ui, form: &mut Form, tender: &mut Tender) {
    title(ui, "Bidders", "Each instance of this agent is a bidder.");
    setting(ui, "Agent", |ui| {
        let agents = form.code.design.agents.iter().map(|it| (it.name.clone(), it.name.clone()));
        widgets::pick(ui, "Bidders", &mut tender.bidders, agents);
    });
    form.table(ui, CRITERIA, &mut tender.criteria, |name| Criterion { name, ..Criterion::default() });
    title(
        ui,
        "Screening",
        "Each bidder has a capacity, for how well it does its tasks, and a cooperation level. Both run from 0 to 1.",
    );
    let Screening { start, able, trusted, outsiders, reward, penalty, doubt, recovery } =
        &mut tender.screening;
    let share =
        |value| DragValue::new(value).range(0.0..=1.0).speed(0.002).custom_formatter(|it, _| it.to_string());
    for (title, field, meaning) in [
        ("Start", share(start), "Where both begin."),
        ("Able from", share(able), "A bidder with less capacity is not invited."),
        (
            "Trusted from",
            share(trusted),
            "An able bidder with this cooperation, or the able ones' average, is always invited.",
        ),
        (
            "Outsiders",
            DragValue::new(outsiders).speed(0.05),
            "So many of the other able bidders are invited too, in turn.",
        ),
        (
            "Reward",
            share(reward),
            "What both gain from a task that was done. It must be less than the penalty.",
        ),
        ("Penalty", share(penalty), "What both lose by a task that failed."),
        ("Doubt", share(doubt), "What capacity loses when a bidder makes no usable bid."),
        (
            "Recovery",
            share(recovery),
            "What the capacity of a bidder that is not able regains at each screening.",
        ),
    ] {
        number(ui, title, meaning, field);
    }
}
