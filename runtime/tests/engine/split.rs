//! Designs that are split over nodes: each node fires its share, over a network that loses, repeats and
//! reorders, and all of it together must be a path of the net that was verified.

use std::sync::Arc;

use fastrand::Rng;
use netwright_model::compile_for;
use netwright_model::design::Design;
use netwright_model::device::DeviceEvent;
use netwright_model::id::{InputId, RoleId, with_ids};
use netwright_model::program::placement::Owner;
use netwright_model::program::{CrossingId, NodeId, Program};
use netwright_model::site::Node;
use netwright_model::tag::TagId;
use netwright_runtime::engine::{Effect, Engine, Event, Learned, Letter};
use netwright_runtime::record::{Braid, Entry};
use netwright_verifier::{Job, Limits, Verdict};

use crate::run::{restart, site};
use crate::sketch::sketch;

/// Each node's agents, between spaces.
fn nodes(agents: &[&str]) -> Vec<Node> {
    let node = |(at, names): (usize, &&str)| Node {
        name: format!("n{at}"),
        agents: names.split(' ').map(str::to_owned).collect(),
        ..Node::default()
    };
    agents.iter().enumerate().map(node).collect()
}

fn violated(design: &str, agents: &[&str]) -> Vec<String> {
    let program = compile_for(&sketch(design), &nodes(agents)).unwrap();
    let formulas: Vec<_> = program.checks.iter().map(|check| check.formula.clone()).collect();
    let job = Job { net: &program.net, formulas: &formulas, count_states: false, levels: &program.levels() };
    let verdicts = program.checks.iter().zip(job.run(&Limits::default()).verdicts);
    verdicts.filter(|(_, verdict)| *verdict != Verdict::Holds).map(|(check, _)| check.id.clone()).collect()
}

enum Packet {
    Letter(Letter),
    Receipt(u64),
}

struct Network {
    whole: Program,
    engines: Vec<Engine>,
    records: Vec<Vec<Entry>>,
    packets: Vec<(CrossingId, Packet)>,
    logs: Vec<String>,
    now: u64,
}

impl Network {
    fn start(design: &Design, nodes: &[Node]) -> Self {
        let whole = compile_for(design, nodes).unwrap();
        let start = |node: usize| {
            let share = Arc::new(whole.share(node.into()).unwrap());
            Engine::start(Arc::clone(&share), site(&share), &Learned::new(), 0).unwrap()
        };
        let (engines, records) = ((0..nodes.len()).map(start).collect(), vec![Vec::new(); nodes.len()]);
        Self { whole, engines, records, packets: Vec::new(), logs: Vec::new(), now: 0 }
    }

    /// Each node's clock is wrong by its own amount.
    fn write(&mut self) {
        for (at, (engine, record)) in self.engines.iter_mut().zip(&mut self.records).enumerate() {
            let (fired, unix_millis) = (engine.take_fired(), self.now + 7919 * (at as u64 % 3));
            record.extend((!fired.is_empty()).then(|| Entry { fired, unix_millis, ..Entry::default() }));
            let text = |effect| if let Effect::Log { text, .. } = effect { Some(text) } else { None };
            self.logs.extend(engine.take_effects().into_iter().filter_map(text));
        }
    }

    fn speak(&mut self, node: usize) {
        for (id, bag) in with_ids(self.engines[node].mail()) {
            self.packets.extend(bag.unconfirmed.iter().map(|letter| (id, Packet::Letter(letter.clone()))));
            self.packets.extend((bag.taken > 0).then_some((id, Packet::Receipt(bag.taken))));
        }
    }

    fn deliver(&mut self, (id, packet): (CrossingId, Packet)) {
        let (placement, now) = (self.whole.placement.as_ref().unwrap(), self.now);
        let crossing = &placement.crossings[id.index()];
        let [from, to] = [crossing.from, crossing.to].map(|end| placement.home(end).index());
        match packet {
            Packet::Letter(letter) => self.engines[to].receive(id, letter, now).unwrap(),
            Packet::Receipt(taken) => self.engines[from].confirm(id, taken, now),
        }
    }

    fn heal(&mut self) {
        for _ in 0..20 {
            (0..self.engines.len()).for_each(|node| self.speak(node));
            std::mem::take(&mut self.packets).into_iter().for_each(|packet| self.deliver(packet));
        }
        self.write();
    }

    fn send(&mut self, node: usize, input: &str) {
        let input = self.whole.inputs.iter().position(|name| name == input).unwrap();
        self.engines[node].handle(Event::Operator(InputId::from(input)), self.now);
        self.write();
    }

    fn stir(&mut self, chance: &mut Rng) {
        self.write();
        let node = chance.usize(..self.engines.len());
        match chance.u8(..12) {
            0 => self.engines[node] = restart(&self.engines[node], self.now),
            1..=3 => self.speak(node),
            4..=8 if !self.packets.is_empty() => {
                let packet = self.packets.swap_remove(chance.usize(..self.packets.len()));
                self.deliver(packet);
                self.packets.truncate(30);
            }
            9 => {
                self.now += 1 << chance.u8(..20);
                self.engines[node].advance(self.now);
            }
            _ => {
                let events = events(&self.engines[node], chance);
                chance.choice(events).into_iter().for_each(|it| self.engines[node].handle(it, self.now));
            }
        }
    }

    /// Gives the number of the network's transitions.
    #[track_caller]
    fn replay(mut self) -> usize {
        self.write();
        let placement = self.whole.placement.as_ref().unwrap();
        let mut braid = Braid::new(&self.whole, placement, self.records);
        let path: Vec<_> = braid.by_ref().flat_map(|(_, entry)| entry.fired).collect();
        let marking = self.whole.net.replay(&path).unwrap();
        // A node cannot see a link overflow, which is why the verifier must rule that out.
        if self.whole.fault(&marking).is_none() {
            assert!(braid.left().iter().all(|&left| left == 0), "{:?} are left", braid.left());
            for (place, owner) in with_ids(&placement.places) {
                if let Owner::Node(NodeId(node)) = *owner {
                    assert_eq!(marking.tokens(place), self.engines[node as usize].marking().tokens(place));
                }
            }
        }
        path.iter().filter(|id| placement.transitions[id.index()] == Owner::Network).count()
    }
}

fn events(engine: &Engine, chance: &mut Rng) -> Vec<Event> {
    let program = engine.program();
    let mut all: Vec<_> = (0..program.inputs.len()).map(|input| Event::Operator(input.into())).collect();
    all.push(Event::Schedules(program.schedules.iter().map(|_| chance.bool()).collect()));
    for (id, role) in with_ids::<RoleId, _>(&program.roles) {
        all.extend(role.kind.reports().iter().map(|&state| Event::Reported(id, state)));
        all.extend(role.kind.events().iter().map(|&event| match event {
            DeviceEvent::Arrived => Event::TagShown(id, TagId::from_bytes(&[chance.u8(1..3); 5])),
            other => Event::Pressed(id, other),
        }));
        all.extend(engine.pending(id).map(|command| Event::Ended { command, done: chance.bool() }));
    }
    all.extend(engine.questions().map(|it| Event::Answered { number: it.number, answer: chance.usize(..2) }));
    all
}

/// Requests that are retried, late replies, deferral, tracked and open fields, and shared beliefs of both kinds.
const BUSY: &str = r#"input go
    input flip
    schedule day
    request check(level: 0..2, count: number, urgent: bool)
    message answer(ok: bool)
    message note
    agent Client 2
    belief count: number = 0
    belief level: 0..2
        Idle -> Waiting: operator.go / count = count + 1; level = (level + 1) % 3; send check(level, count, count > 3) to Server
        Waiting -> Waiting: after 1s / send check(0, count, day) to Server; send note to Server
        Waiting -> Idle: answer(ok) [ok or Server.closed]
        Waiting: late / log "late"
        Idle -> Tired: when Server.served > 5
        Tired -> Idle: when not (Server.served > 5)
    agent Server
    shared closed: bool
    shared served: number = 0
    state Ready
    defer Away: check
        Ready: check(level, count, urgent) / served = (served + count) % 8; reply answer(level > 0 and not urgent)
        Ready: note [day] / reply answer(false)
        Ready -> Away: operator.flip / closed = true
        Away -> Ready: after 5s / closed = false
    link Client Server 2 Drop
    link Server Client 2 Drop"#;

#[test]
fn whatever_the_network_does_the_nodes_follow_the_verified_net() {
    let sample = |text| Design::parse(text).unwrap().0;
    for (design, agents) in [
        (sketch(BUSY), &["Client[1]", "Client[2]", "Server"][..]),
        (sketch(BUSY), &["Client[2]", "Client[1] Server"]),
        (sample(include_str!("../../../samples/door.ron")), &["Decision", "Reader Door", "Database"]),
        #[cfg(feature = "graph")]
        (
            sample(include_str!("../../../samples/neighbourhood.ron")),
            &["Home[1]", "Home[2]", "Home[3]", "YellowPages"],
        ),
    ] {
        let mut moves = 0;
        for seed in 0..20 {
            let (chance, mut network) = (&mut Rng::with_seed(seed), Network::start(&design, &nodes(agents)));
            (0..400).for_each(|_| network.stir(chance));
            moves += network.replay();
        }
        assert!(moves > 100, "{agents:?} hardly used the network");
    }
}

const COUNTING: &str = "input go
    message item(n: number)
    agent A
    belief n: number = 0
        S: operator.go / n = n + 1; send item(n) to B
    agent B
        S: item(n) / log n
    link A B 3 Drop";

#[test]
fn an_accepted_message_takes_effect_once_and_in_order_and_a_full_link_loses_the_new_one() {
    let mut network = Network::start(&sketch(COUNTING), &nodes(&["A", "B"]));
    (0..5).for_each(|_| network.send(0, "go"));
    (0..2).for_each(|_| network.speak(0));
    network.packets.reverse();
    network.engines[0] = restart(&network.engines[0], 0);
    network.heal();
    network.engines[1] = restart(&network.engines[1], 0);
    network.send(0, "go");
    network.heal();
    assert_eq!(network.logs, ["1", "2", "3", "6"]);
    network.replay();
}

#[test]
fn a_message_that_does_not_fit_its_link_is_refused() {
    let mut network = Network::start(&sketch(BUSY), &nodes(&["Client", "Server"]));
    network.send(0, "go");
    let (id, bag) = with_ids(network.engines[0].mail()).find(|(_, bag)| bag.sent > 0).unwrap();
    let letter = bag.unconfirmed[0].clone();
    let swapped = letter.fields.iter().rev().cloned().collect();
    for misfit in [
        Letter { kind: 9, ..letter.clone() },
        Letter { fields: Vec::new(), ..letter.clone() },
        Letter { fields: swapped, ..letter.clone() },
    ] {
        assert!(network.engines[1].receive(id, misfit, 0).is_err());
    }
    assert!(network.engines[0].receive(id, letter, 0).is_err());
    assert_eq!(network.engines[1].mail()[id.index()].taken, 0);
}

#[test]
fn a_whole_program_runs_with_messages_that_arrive_at_once() {
    let program =
        Arc::new(compile_for(&sketch(BUSY), &nodes(&["Client[1]", "Client[2]", "Server"])).unwrap());
    let mut engine = Engine::start(Arc::clone(&program), site(&program), &Learned::new(), 0).unwrap();
    let chance = &mut Rng::with_seed(1);
    for now in (0..500).map(|turn| turn * 300) {
        let events = events(&engine, chance);
        engine.handle(chance.choice(events).unwrap(), now);
    }
    assert_eq!(engine.fault(), None);
    assert!(engine.mail().iter().any(|bag| bag.taken > 10));
    assert_eq!(program.net.replay(&engine.take_fired()).unwrap(), *engine.marking());
}

#[test]
fn messages_in_transit_bring_races_and_full_links() {
    let both = ["A", "B"];
    assert_eq!(violated(&COUNTING.replace(" Drop", ""), &[]), [""; 0]);
    assert_eq!(violated(&COUNTING.replace(" Drop", ""), &both), ["safe"]);
    assert_eq!(violated(COUNTING, &both), [""; 0]);

    let asking = "input go\nrequest check\nmessage answer
        agent A\nIdle -> Waiting: operator.go / send check to B\nWaiting -> Idle: answer
        agent B\nS: check / reply answer
        link A B\nlink B A
        property at-once: never A.Waiting
        property in-the-end: A.Waiting leads to A.Idle";
    assert_eq!(violated(asking, &[]), [""; 0]);
    assert_eq!(violated(asking, &both), ["at-once"]);
    // A receipt may come after the reply, so the next request can find its link full.
    assert_eq!(
        violated(&asking.replace("link A B", "link A B 1 Drop"), &both),
        ["never-stuck", "at-once", "in-the-end"]
    );
}

#[test]
fn copies_schedules_and_inputs_lag_between_nodes() {
    let design = "input go\nschedule day
        agent A\nshared lit: bool
            Off -> On: operator.go / lit = true
            On: operator.go [day] / log 1\nidle On
        agent B\nOff -> On: when A.lit\nfinal On
        agent C\nOff -> On: operator.go\nfinal On
        agent D\nNight -> Day: when day\nDay -> Night: when not day
        property copy: always A.lit == B.On
        property copy-follows: A.lit leads to B.On
        property input: always A.lit == C.On
        property clock: always day == D.Day";
    assert_eq!(violated(design, &[]), [""; 0]);
    assert_eq!(violated(design, &["A", "B C D"]), ["copy", "input", "clock"]);
}

#[test]
fn a_placement_that_no_network_can_keep_is_refused_with_the_reason() {
    let sharing =
        "resource key 1\nagent A 2\nIdle -> Busy: acquire key\nBusy -> Idle: after 1s / release key";
    for (design, agents, reason) in [
        (sharing, &["A[1]", "A[2]"][..], "agents on n0 and on n1 acquire `key`"),
        (sharing, &["A[1]", "A[3]"], "puts `A[2]` on none"),
        (sharing, &["A", "A[2]"], "puts `A[2]` on both n0 and n1"),
        (&COUNTING.replace("Drop", "Replace"), &["A", "B"], "cannot be taken back"),
    ] {
        let problems = compile_for(&sketch(design), &nodes(agents)).unwrap_err();
        assert!(problems[0].message.contains(reason), "{problems:?}");
    }
    assert_eq!(violated(&format!("{sharing}\nagent B\nstate S"), &["B", "A"]), [""; 0]);
}
