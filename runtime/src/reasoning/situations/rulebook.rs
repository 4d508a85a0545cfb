//! A recogniser's rules, indexed by the kinds of event that they are about.

use foldhash::HashMap;
use netwright_model::design::{Pattern, Relation};
use netwright_model::expr::Expr;
use netwright_model::program::knowledge::{Join, Recogniser, Rule, Situation, Step};
use netwright_model::value::Value;

use super::event::{Event, Key};
use crate::engine::Millis;

pub struct Rulebook {
    pub drawn: Recogniser,
    /// For each kind of event.
    pub listeners: Vec<Listeners>,
    /// The rules that wait for something not to happen.
    pub absences: Vec<usize>,
    /// For each relation, the groups that each key is in.
    groups: Vec<HashMap<Key, Vec<Key>>>,
    anywhere: Key,
    pub longest_window: Millis,
}

#[derive(Clone, Default)]
pub struct Listeners {
    /// Rules, each with the position of a step.
    pub steps: Vec<(usize, usize)>,
    /// Situations, each with whether it is started, not ended.
    pub situations: Vec<(usize, bool)>,
}

impl Rulebook {
    /// `None` if the recogniser is damaged.
    pub fn new(drawn: &Recogniser) -> Option<Self> {
        let mut listeners = vec![Listeners::default(); drawn.names.len()];
        let is_sound = |rule: &Rule| {
            let has_relation =
                |step: &Step| !matches!(step.join, Join::Relation(at) if at >= drawn.relations.len());
            rule.pattern.allows(rule.steps.len())
                && rule.makes < drawn.names.len()
                && rule.steps.iter().all(has_relation)
                && rule.context.iter().all(|(situation, _)| *situation < drawn.situations.len())
        };
        for (at, rule) in drawn.rules.iter().enumerate() {
            is_sound(rule).then_some(())?;
            for (position, step) in rule.steps.iter().enumerate() {
                listeners.get_mut(step.kind)?.steps.push((at, position));
            }
        }
        for (at, Situation { begins, starts, ends, .. }) in drawn.situations.iter().enumerate() {
            listeners.get(*begins)?;
            for (kind, is_start) in
                starts.iter().map(|it| (it, true)).chain(ends.iter().map(|it| (it, false)))
            {
                listeners.get_mut(*kind)?.situations.push((at, is_start));
            }
        }
        let groups = drawn.relations.iter().map(|relation| {
            let mut groups = HashMap::<_, Vec<_>>::default();
            for (group, members) in relation {
                let group = Key::from(group.as_str());
                for member in members {
                    let own = groups.entry(Key::from(member.as_str())).or_default();
                    own.extend((own.last() != Some(&group)).then(|| group.clone()));
                }
            }
            groups
        });
        Some(Self {
            listeners,
            absences: (0..drawn.rules.len())
                .filter(|&at| drawn.rules[at].pattern == Pattern::Absence)
                .collect(),
            groups: groups.collect(),
            anywhere: Relation::ANYWHERE.into(),
            longest_window: drawn.rules.iter().map(|rule| rule.within).max().unwrap_or(0),
            drawn: drawn.clone(),
        })
    }

    /// The keys under which an event counts for a step.
    pub fn keys<'a>(&'a self, step: &Step, event: &'a Event) -> &'a [Key] {
        let value = |_: &()| event.value.map_or(Value::Missing, Value::number);
        match step.join {
            _ if !matches!(step.with, Expr::Const(Value::Bool(true)))
                && step.with.eval(&value) != Value::Bool(true) =>
            {
                &[]
            }
            Join::Key => std::slice::from_ref(&event.key),
            Join::Relation(at) => self.groups[at].get(&event.key).map_or(&[], Vec::as_slice),
            Join::Anywhere => std::slice::from_ref(&self.anywhere),
        }
    }
}
