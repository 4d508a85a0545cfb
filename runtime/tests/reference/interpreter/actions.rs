//! What actions do.

use std::collections::BTreeMap;

use super::value::{Val, with_item};
use super::world::{Awaited, Fact, Timer};
use super::{Debt, Fault, Step};
use crate::designs::tree::*;

impl Step<'_> {
    pub(super) fn act(&mut self, region: Region, actions: &[Action]) -> Result<(), Fault> {
        actions.iter().try_for_each(|action| self.action(region, action))
    }

    fn action(&mut self, region: Region, action: &Action) -> Result<(), Fault> {
        match *action {
            Action::Set(belief, ref value) => {
                let value = self.stored(self.agent().beliefs[belief].ty, value)?;
                self.set(belief, value);
            }
            Action::SetItem(belief, ref key, ref value) => {
                self.note("item");
                let key = self.open(key);
                self.set_item(belief, key, value);
            }
            Action::SetMember(belief, member, ref value) => {
                self.note("record");
                self.set_item(belief, Val::Word(member), value);
            }
            Action::Send(ref post, ref to) | Action::Reply(ref post, ref to) => {
                if matches!(to, Expr::Belief(_)) {
                    self.note("send to a belief");
                }
                let Val::Agent(to) = self.eval(to) else {
                    self.note("send to nobody");
                    return Err(Fault::Unsafe);
                };
                self.send(post, to, matches!(action, Action::Reply(..)))?;
            }
            Action::Broadcast(ref post, agent) => {
                self.note("broadcast");
                let me = self.who;
                self.tree
                    .instances_of(agent)
                    .filter(|&to| to != me)
                    .try_for_each(|to| self.send(post, to, false))?;
            }
            Action::Command(state) => {
                self.command(state, region);
                self.mind_mut().level = None;
            }
            Action::Dim(ref level) => {
                self.note("dim");
                let level = self.open(level);
                self.command("on", region);
                if level.as_number().is_some_and(|level| (0.0..=100.0).contains(&level)) {
                    self.mind_mut().level = Some(level);
                } else if level != Val::Unknown {
                    self.note("void level");
                    self.mind_mut().facts.insert(Fact::Void);
                }
            }
            Action::Ask(answers, ref shown, seconds) => {
                self.wait_alone(Awaited::Answer, region);
                self.mind_mut().question = Some((answers, self.open(shown)));
                self.arm(Timer::Question, seconds);
            }
            Action::Post(goal) => {
                self.note(if region.plan().is_some() { "subgoal" } else { "post" });
                self.end_waits(|key, _| key == (Awaited::Goal(goal), region));
                self.mind_mut().waits.insert((Awaited::Goal(goal), region), None);
                self.mind_mut().facts.insert(Fact::Wanted(goal, region.plan()));
            }
            Action::Drop(goal) => {
                self.note("drop action");
                self.conclude(goal, false);
            }
            Action::Release(resource) => {
                let unit = self.mind().held.iter().position(|&unit| unit == (resource, region.plan()));
                self.note(if unit.is_some() { "release" } else { "wrong release" });
                self.mind_mut().held.remove(unit.ok_or(Fault::Unsafe)?);
            }
            Action::Log(ref value) if self.world.real.is_some() => {
                let text = self.eval(value).text(self.tree);
                self.world.to_mut().real.as_mut().unwrap().log.push(text);
            }
            Action::Log(_) => {}
        }
        Ok(())
    }

    fn command(&mut self, state: &'static str, region: Region) {
        self.wait_alone(Awaited::Command, region);
        self.paid.push(Debt::Command(self.who));
        let mind = self.mind_mut();
        mind.commanded = state;
        mind.facts.insert(Fact::Pending);
        mind.facts.retain(|fact| !matches!(fact, Fact::Orphan | Fact::Fresh | Fact::Void));
    }

    /// A newer command or question takes the older one's place.
    fn wait_alone(&mut self, awaited: Awaited, region: Region) {
        self.end_waits(|key, _| key.0 == awaited);
        self.mind_mut().waits.insert((awaited, region), None);
    }

    fn open(&mut self, value: &Expr) -> Val {
        if self.world.real.is_some() { self.eval(value) } else { Val::Unknown }
    }

    /// The value as a belief or a field of the type holds it.
    pub(super) fn stored(&mut self, ty: Type, value: &Expr) -> Result<Val, Fault> {
        if ty.is_open() {
            return Ok(self.open(value));
        }
        let range = ty.values(self.tree);
        let value = match self.eval(value) {
            value if ty == Type::Bool => Val::Bool(value == Val::Bool(true)),
            Val::Unknown | Val::Present => self.choose(&[&range[..], &[Val::Missing]].concat()),
            value => value.as_number().map_or(value, |number| Val::number(number.round())),
        };
        if range.contains(&value) { Ok(value) } else { Err(Fault::OutOfRange) }
    }

    fn set_item(&mut self, belief: usize, key: Val, value: &Expr) {
        let value = self.open(value);
        self.set(belief, with_item(self.mind().beliefs[belief].clone(), key, value));
    }

    fn set(&mut self, belief: usize, value: Val) {
        self.mind_mut().beliefs[belief] = value;
        self.choose_levels(|part| *part == Expr::Belief(belief));
        let owner = self.who;
        for reader in self.tree.instances() {
            if self.world.minds[&reader].copies.contains_key(&(owner, belief)) {
                self.mind_of(reader).facts.insert(Fact::Stale(owner, belief));
            }
        }
    }

    /// Chooses afresh each open condition that has such a part.
    pub(super) fn choose_levels(&mut self, was_set: impl Fn(&Expr) -> bool) {
        if self.world.real.is_some() {
            return;
        }
        // Comparisons of a reading with numbers all see one value.
        let mut imagined = BTreeMap::new();
        for (at, level) in self.agent().levels.iter().enumerate() {
            if !level.parts().into_iter().any(&was_set) {
                continue;
            }
            let comparison = if let Expr::Not(inner) = level { inner } else { level };
            self.mind_mut().levels[at] = match comparison.parts()[..] {
                [&Expr::Reading(device), Expr::Int(_), _] => {
                    if imagined.contains_key(device) {
                        self.note("two thresholds");
                    }
                    let values = [f64::NAN, -1.0, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0].map(Val::number);
                    let value = imagined.entry(device).or_insert_with(|| self.choose(&values)).clone();
                    self.mind_mut().readings.insert(device, value);
                    let holds = self.holds(level);
                    self.mind_mut().readings.insert(device, Val::Unknown);
                    holds
                }
                _ => self.choose(&[false, true]),
            };
        }
    }
}
