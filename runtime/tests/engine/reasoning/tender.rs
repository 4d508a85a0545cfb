use netwright_runtime::engine::Engine;

use super::{belief, send};
use crate::proved::violates;
use crate::run::{restart, start};
use crate::sketch::sketch;

const MARKET: &str = r#"
    input round
    input other
    input good
    input bad
    input alone
    input shun
    request call
    message bid(speed: number, price: number)
    link Manager Bidder
    link Bidder Manager
    agent Manager
        reasoner tender: Tender(bidders: "Bidder", criteria: [(name: "speed", better: Higher, weight: "3"), (name: "price", better: Lower, limit: "35")])
        S: operator.round / tender.screen("usual"); broadcast call to tender.invited
        S: operator.other / tender.screen("other")
        S: bid(fast, dear) / tender.bid(sender, speed: fast, price: dear)
        S: operator.good / tender.award; tender.succeeded(tender.winner)
        S: operator.bad / tender.award; tender.failed(tender.winner)
        S: operator.alone / tender.succeeded_alone(Bidder[1]); tender.succeeded_alone(Bidder[2]); tender.succeeded(Bidder[3])
        S: operator.shun / tender.doubt(Bidder)
    agent Bidder 4
        S: call / reply bid(index * index, 10 * index)"#;

fn field(engine: &Engine, name: &str) -> String {
    belief(engine).get(name).to_string().replace("Bidder", "")
}

fn invited(engine: &mut Engine) -> String {
    send(engine, "round");
    field(engine, "invited")
}

#[test]
fn bids_within_the_limits_are_scored_by_their_weighted_and_normalised_terms() {
    let mut engine = start(&sketch(MARKET));
    assert_eq!(
        (invited(&mut engine), field(&engine, "complete")),
        ("[[1], [2], [3], [4]]".into(), "true".into())
    );
    // Bidder 2 has 3/8 of the range of speeds, and half that of prices.
    assert_eq!(
        send(&mut engine, "good"),
        [
            "tender: accepts Bidder[3], which scores 0.75 against Bidder[1]'s 0.25 and Bidder[2]'s 0.406; Bidder[4] bid outside the limits",
            "tender: Bidder[3] (capacity now 0.55, cooperation 0.55) did its task"
        ]
    );
    assert_eq!([field(&engine, "rejected"), field(&engine, "declined")], ["[[1], [2], [4]]", "[[4]]"]);
}

#[test]
fn a_bidder_that_fails_becomes_an_outsider_then_unable_and_slowly_recovers() {
    let mut engine = start(&sketch(MARKET));
    invited(&mut engine);
    send(&mut engine, "bad");
    assert_eq!(
        send(&mut engine, "round"),
        [
            "tender: invites Bidder[1], Bidder[2] and Bidder[4] as able and trusted; invites Bidder[3] as an outsider in turn"
        ]
    );
    send(&mut engine, "bad");
    let mut engine = restart(&engine, 0);
    assert_eq!(field(&engine, "capacity"), "{[1]: 0.5, [2]: 0.5, [3]: 0.1, [4]: 0.5}");
    send(&mut engine, "other");
    assert_eq!(field(&engine, "invited"), "[[1], [2], [3], [4]]");
    let rounds_out = (0..100).take_while(|_| invited(&mut engine) == "[[1], [2], [4]]").count();
    assert_eq!(rounds_out, 20);
}

#[test]
fn outsiders_are_invited_in_turn_and_a_round_without_anybody_has_no_winner() {
    let mut engine = start(&sketch(MARKET));
    invited(&mut engine);
    send(&mut engine, "alone");
    assert_eq!(
        [(); 3].map(|()| invited(&mut engine)),
        ["[[1], [3], [4]]", "[[2], [3], [4]]", "[[1], [3], [4]]"]
    );
    (0..4).for_each(|_| drop(send(&mut engine, "shun")));
    assert_eq!((invited(&mut engine), field(&engine, "complete")), ("[]".into(), "true".into()));
    assert_eq!(send(&mut engine, "good"), ["tender: has no usable bid from anyone, since it invited nobody"]);
    assert_eq!(field(&engine, "winner"), "missing");
}

#[test]
fn a_broadcast_to_open_data_may_reach_any_instances_and_one_to_a_tracked_list_only_those() {
    let design = |to: &str| {
        format!(
            "message go\nlink A B
            agent A
                belief some: list of B
                belief one: B = B[2]
                S -> Sent: after 1s / broadcast go to {to}
                final Sent
            agent B 3
                S -> Got: go
                final Got
            property none: possible A.Sent and every b in B: b.S
            property all: possible every b in B: b.Got
            property outer: possible B[1].Got and B[2].S and B[3].Got
            property first-two: possible B[1].Got and B[2].Got and B[3].S"
        )
    };
    violates(&[], &design("some"));
    violates(&["none", "all", "outer"], &design("[B[1], one]"));
}
