//! Kills a door's node again and again, among cards, unplugging and noise, and then compares its
//! record with what was seen from outside.

use std::time::{Duration, Instant};

use netwright_model::device::DeviceState::{Locked, Unlocked};
use netwright_model::net::Marking;
use netwright_model::program::Program;
use netwright_model::value::Value;
use netwright_runtime::control::Status;
use netwright_runtime::emulator::{Emulator, Make};
use netwright_runtime::record::{Entry, Page};

use crate::door::{DOOR, NODE, bundle, staff, stranger};
use crate::wiring::plug::Plug;
use crate::wiring::{Process, Wiring, let_pass};

const UNLOCKED_MILLIS: u64 = 400;

/// One process, from its start to its kill.
#[derive(Default)]
struct Life {
    born: u64,
    killed: u64,
    had_staff_card: bool,
    unlocks: usize,
    seen: Vec<Status>,
}

struct Soak {
    rig: Wiring,
    random: fastrand::Rng,
    strangers: u32,
    unplugged: u32,
}

fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond().cast_unsigned()
}

fn toggle<E: Emulator>(plug: &mut Plug<E>) {
    if plug.is_plugged_in() { plug.unplug() } else { plug.plug_in() }
}

impl Soak {
    fn pause(&mut self, most_millis: u64) {
        let_pass(Duration::from_micros(self.random.u64(..most_millis * 1000)));
    }

    fn live(&mut self, has_staff: bool) -> Life {
        let mut life = Life { born: now(), ..Life::default() };
        let mut node = Process(self.rig.command(NODE).spawn().unwrap());
        // One life in five is cut short while the node starts. The others first get to greet the stick.
        let is_short = self.random.u8(..5) == 0;
        if !is_short {
            let rig = &self.rig;
            let command = rig.stick.wait_for(Duration::from_secs(2), |stick| rig.take_lock_command(stick));
            life.unlocks += usize::from(command == Some(Unlocked));
        }
        let span = self.random.u64(..if is_short { 60 } else { 1500 });
        let end = Instant::now() + Duration::from_millis(span);
        while Instant::now() < end {
            self.pause(span.clamp(1, 80));
            if !self.act(&mut life, has_staff) {
                break;
            }
        }
        assert!(node.0.try_wait().unwrap().is_none(), "the node exited by itself");
        drop(node);
        life.killed = now();
        self.rig.stick.settle();
        life.unlocks += self.rig.lock_commands().iter().filter(|command| **command == Unlocked).count();
        life
    }

    /// Says whether the node may live on.
    fn act(&mut self, life: &mut Life, has_staff: bool) -> bool {
        let noise: Vec<u8> = (0..self.random.usize(1..40)).map(|_| self.random.u8(..)).collect();
        match self.random.u8(..100) {
            0..30 if has_staff => return self.show_staff_card(life),
            30..42 => {
                let count = if self.random.u8(..4) == 0 { 200 } else { 1 };
                self.strangers += count;
                let cards: Vec<_> = (self.strangers - count..self.strangers).flat_map(stranger).collect();
                self.rig.reader.send(&cards);
            }
            42..44 => self.rig.set_door(true),
            44..60 => self.rig.set_door(false),
            60..66 => self.rig.reader.send(&noise),
            66..70 => self.rig.stick.send(&noise),
            70..74 => {
                self.unplugged += 1;
                if self.random.bool() { toggle(&mut self.rig.stick) } else { toggle(&mut self.rig.reader) }
            }
            74.. if self.rig.connect().is_some() => {
                let status = self.rig.client.next_status(life.seen.last(), Duration::from_millis(300));
                life.seen.extend(status.unwrap());
                return self.random.u8(..16) > 0;
            }
            _ => {}
        }
        true
    }

    /// The kill may come while the step is being written, just as its command arrives, or while
    /// the door is unlocked.
    fn show_staff_card(&mut self, life: &mut Life) -> bool {
        let rig = &self.rig;
        life.had_staff_card = true;
        rig.reader.send(&staff());
        match self.random.u8(..16) {
            0 => self.pause(6),
            1 => {
                let command =
                    rig.stick.wait_for(Duration::from_millis(50), |stick| rig.take_lock_command(stick));
                life.unlocks += usize::from(command == Some(Unlocked));
            }
            2..8 if rig.connect().is_some() => {
                let_pass(Duration::from_millis(self.random.u64(200..400)));
                life.seen.push(rig.status());
            }
            _ => return true,
        }
        false
    }

    fn stay_down(&mut self) {
        self.mend();
        self.rig.set_door(self.random.u8(..10) == 0);
        if self.random.u8(..3) == 0 {
            self.rig.reader.send(&staff());
        }
        self.rig.reader.settle();
        let noise = (self.random.u8(..6) == 0).then(|| self.random.fork());
        self.rig.stick.cable(|cable| cable.noise = noise);
        let most = if self.random.u8(..4) > 0 { 2 * UNLOCKED_MILLIS } else { 20 };
        self.pause(most);
        let_pass(Duration::from_millis(2));
    }

    fn mend(&mut self) {
        self.rig.stick.cable(|cable| cable.noise = None);
        if !self.rig.stick.is_plugged_in() {
            self.rig.stick.plug_in();
        }
        if !self.rig.reader.is_plugged_in() {
            self.rig.reader.plug_in();
        }
    }
}

/// Each entry with the marking after it, fired from the initial marking through every page.
fn replay<'a>(pages: &'a [Page], program: &Program) -> Vec<(&'a Entry, Marking)> {
    let (mut marking, mut path) = (program.net.initial_marking(), Vec::new());
    for page in pages {
        assert_eq!(page.head.marking, marking, "page {} does not go on from the last", page.head.number);
        for entry in &page.entries {
            entry.fired.iter().for_each(|&id| marking.fire(program.net.transition(id)).unwrap());
            path.push((entry, marking.clone()));
        }
    }
    path
}

#[test]
#[ignore = "takes four minutes"]
fn on_z_stack_no_committed_step_is_lost_and_no_late_unlock_repeated() {
    soak(Make::Znp);
}

#[test]
#[ignore = "takes four minutes"]
fn on_ezsp_no_committed_step_is_lost_and_no_late_unlock_repeated() {
    soak(Make::Ezsp(13));
}

fn soak(make: Make) {
    let setting = |name, usual| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let (kills, seed) = (setting("NETWRIGHT_KILLS", 200), setting("NETWRIGHT_SEED", 1));
    let rig = Wiring::with_stick(make);
    let drawing =
        DOOR.replace("after 5s", &format!("after {UNLOCKED_MILLIS}ms")).replace("after 2s", "after 100ms");
    let (door, node) = (bundle(&drawing, rig.site()), rig.start_node());
    rig.client.deploy(door.clone()).unwrap();
    // The record begins with the run.
    let first_line = rig.status().log.iter().find(|line| line.text.starts_with("started")).unwrap().number;
    drop(node);
    let mut soak = Soak { rig, random: fastrand::Rng::with_seed(seed), strangers: 0, unplugged: 0 };
    let mut lives: Vec<Life> = Vec::new();
    for _ in 0..kills {
        soak.stay_down();
        // Only a life without a card can tell a repeated unlock from a new one.
        let has_staff = lives.last().is_none_or(|last| !last.had_staff_card) || soak.random.u8(..5) == 0;
        lives.push(soak.live(has_staff));
    }

    // At the end the door is locked, and still works.
    soak.mend();
    let (rig, program) = (&soak.rig, &door.program);
    rig.set_door(false);
    let _node = rig.start_node();
    rig.await_status(|status| status.roles.iter().all(|role| role.has_answered()));
    rig.await_door("Locked");
    assert_eq!(rig.bolt(), Locked);
    rig.lock_commands();
    rig.reader.send(&staff());
    assert_eq!([rig.next_lock_command(), rig.next_lock_command()], [Unlocked, Locked]);
    rig.client.stop().unwrap();

    let pages = rig.pages();
    let path = replay(&pages, program);
    assert_eq!(path[path.len() - 1].1, rig.status().marking);
    let lines: Vec<_> = path.iter().flat_map(|(entry, _)| &entry.lines).collect();
    let commanded = program.roles.iter().find_map(|role| role.commanded).unwrap();
    let is_told_to_unlock = |marking| program.value(commanded, marking) == Value::symbol("unlocked");
    let states = program.agents.iter().flat_map(|agent| &agent.states);
    let unlocked = { states }.find(|state| state.name == "Unlocked").unwrap().place;
    let [mut in_time, mut overdue, mut under_way] = [0; 3];

    for (number, life) in lives.iter().enumerate() {
        let [first, end] =
            [life.born, life.killed + 1].map(|time| path.partition_point(|it| it.0.unix_millis < time));
        for status in &life.seen {
            assert!(
                path[first - 1..end].iter().any(|it| it.1 == status.marking),
                "life {number} lost a marking"
            );
            for line in status.log.iter().filter(|line| line.number >= first_line) {
                let kept = lines[(line.number - first_line) as usize];
                assert_eq!(
                    (&kept.source, &kept.text),
                    (&line.source, &line.text),
                    "life {number} lost a line"
                );
            }
        }
        let was_written = path[first..end].iter().any(|(_, marking)| is_told_to_unlock(marking));
        assert!(life.unlocks == 0 || was_written, "life {number} sent an unlock that it had not written");

        let spell = path[..first].iter().rev().take_while(|(_, marking)| marking.is_marked(unlocked));
        let is_in_time =
            spell.last().is_some_and(|(entry, _)| life.born <= entry.unix_millis + UNLOCKED_MILLIS);
        if !life.had_staff_card {
            assert!(
                life.unlocks == 0 || is_in_time,
                "life {number} repeated an unlock whose time had passed"
            );
            match &path[first - 1].1 {
                _ if is_in_time => in_time += 1,
                marking if marking.is_marked(unlocked) => overdue += 1,
                marking => under_way += u64::from(is_told_to_unlock(marking)),
            }
        }
    }
    let unlocks: usize = lives.iter().map(|life| life.unlocks).sum();
    let statuses: usize = lives.iter().map(|life| life.seen.len()).sum();
    println!(
        "{make:?}: {kills} kills, {} pluggings, {unlocks} unlocks, {statuses} statuses compared, {} entries on {} pages. \
         Restarts without a card: {in_time} while unlocked, {overdue} after that time, {under_way} during an unlock.",
        soak.unplugged,
        path.len(),
        pages.len(),
    );
    assert!(overdue > 0 && under_way > 0 && pages.len() > 1, "the soak missed what it is for");
}
