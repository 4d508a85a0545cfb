//! Values, and the evaluation of expressions.

use std::collections::BTreeMap;

use super::Step;
use crate::designs::tree::*;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Val {
    Missing,
    Bool(bool),
    /// The bits of a finite `f64`.
    Number(u64),
    Word(&'static str),
    Agent(Who),
    Tag(u8),
    List(Vec<Val>),
    /// Also a record, with words as keys.
    Table(BTreeMap<Val, Val>),
    /// Open data: anything, or missing.
    Unknown,
    /// Open data that is not missing.
    Present,
}

impl Val {
    pub fn number(number: f64) -> Self {
        if number.is_finite() { Self::Number((number + 0.0).to_bits()) } else { Self::Missing }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(bits) = self { Some(f64::from_bits(*bits)) } else { None }
    }

    fn is_open(&self) -> bool {
        matches!(self, Self::Unknown | Self::Present)
    }

    /// As a log shows it.
    pub fn text(&self, tree: &Tree) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match self {
            Self::Missing => "missing".to_owned(),
            Self::Bool(truth) => truth.to_string(),
            Self::Number(bits) => f64::from_bits(*bits).to_string(),
            Self::Word(word) => (*word).to_owned(),
            Self::Agent(who) => tree.name(*who),
            Self::Tag(byte) => format!("{byte:02X}"),
            Self::List(items) => format!("[{}]", joined(items.iter().map(|item| item.text(tree)).collect())),
            Self::Table(rows) => {
                let row = |(key, value): (&Self, &Self)| format!("{}: {}", key.text(tree), value.text(tree));
                format!("{{{}}}", joined(rows.iter().map(row).collect()))
            }
            Self::Unknown | Self::Present => "open".to_owned(),
        }
    }
}

impl Type {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Bool | Self::Int(_) | Self::Mode | Self::Peer(_))
    }

    /// Every value of a tracked type, the one that it starts as first.
    pub fn values(self, tree: &Tree) -> Vec<Val> {
        match self {
            Self::Bool => vec![Val::Bool(false), Val::Bool(true)],
            Self::Int(least) => (least..=MOST).map(|number| Val::number(number.into())).collect(),
            Self::Mode => MODES.map(Val::Word).to_vec(),
            Self::Peer(agent) => {
                [Val::Word("nobody")].into_iter().chain(tree.instances_of(agent).map(Val::Agent)).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Step<'_> {
    pub fn holds(&mut self, condition: &Expr) -> bool {
        self.eval(condition) == Val::Bool(true)
    }

    pub fn allows(&mut self, guard: &Option<Expr>) -> bool {
        guard.as_ref().is_none_or(|guard| self.holds(guard))
    }

    pub fn eval(&mut self, expr: &Expr) -> Val {
        let count = |count: usize| Val::number(count as f64);
        match expr {
            Expr::Bool(truth) => Val::Bool(*truth),
            Expr::Int(number) => Val::number((*number).into()),
            Expr::Word(word) => Val::Word(word),
            Expr::Most => Val::number(MOST.into()),
            Expr::Instance(who) => Val::Agent(*who),
            Expr::Size(agent) => count(self.tree.agents[*agent].instances),
            Expr::This => self.noting("self", Val::Agent(self.who)),
            Expr::Index => self.noting("index", count(self.who.index + 1)),
            Expr::Sender => self.noting("sender", Val::Agent(self.sender.unwrap())),
            Expr::Field(at) => self.fields[*at].clone(),
            Expr::Belief(at) => self.mind().beliefs[*at].clone(),
            Expr::Copy(owner, at) => self.mind().copies[&(*owner, *at)].clone(),
            Expr::BoundCopy(_, at) => {
                let owner = self.bound.unwrap();
                self.note("quantified guard");
                self.eval(&if owner == self.who { Expr::Belief(*at) } else { Expr::Copy(owner, *at) })
            }
            Expr::Bound => Val::Agent(self.bound.unwrap()),
            Expr::State(at) => Val::Bool(self.is_active(*at)),
            Expr::Goal(at) => Val::Bool(self.mind().stages[*at].is_pursued()),
            Expr::Plan(at) => Val::Bool(self.mind().leaves.contains_key(&Region::Plan(*at))),
            Expr::Commanded => Val::Word(self.mind().commanded),
            Expr::Reported => Val::Word(self.mind().reported.unwrap()),
            Expr::Contact => Val::Word(self.mind().contact.unwrap()),
            Expr::Offline => self.noting("offline", Val::Bool(self.mind().is_offline)),
            Expr::Reading(device) => self.noting("reading", self.mind().readings[device].clone()),
            Expr::Schedule => Val::Bool(self.world.is_day),
            Expr::Staff => {
                self.world.real.as_ref().map_or(Val::Unknown, |real| Val::List(real.staff.clone()))
            }
            Expr::Level(at) if self.world.real.is_some() => Val::Bool(self.holds(&self.agent().levels[*at])),
            Expr::Level(at) => self.noting("open level", Val::Bool(self.mind().levels[*at])),
            Expr::Not(inner) => match self.eval(inner) {
                Val::Bool(truth) => Val::Bool(!truth),
                _ => self.noting("negated missing", Val::Missing),
            },
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.eval(left), self.eval(right));
                self.binary(operator, left, right)
            }
            Expr::Call(function, arguments) => {
                let arguments: Vec<Val> = arguments.iter().map(|argument| self.eval(argument)).collect();
                self.call(function, &arguments)
            }
            Expr::Item(whole, key) => item(&self.eval(whole), &self.eval(key)),
            Expr::Member(whole, member) => item(&self.eval(whole), &Val::Word(member)),
            Expr::Of(who, _, part) => {
                self.who = who.or(self.bound).unwrap();
                self.eval(part)
            }
            Expr::Over(word, agent, body) => {
                self.note(word);
                let mut truths = self.tree.instances_of(*agent).map(|who| {
                    self.bound = Some(who);
                    self.holds(body)
                });
                Val::Bool(if *word == "every" { truths.all(|it| it) } else { truths.any(|it| it) })
            }
        }
    }

    fn noting(&mut self, construct: &'static str, value: Val) -> Val {
        self.note(construct);
        value
    }

    fn binary(&mut self, operator: &str, left: Val, right: Val) -> Val {
        let is_either = |value: Val| left == value || right == value;
        match operator {
            "and" | "or" if is_either(Val::Bool(operator == "or")) => Val::Bool(operator == "or"),
            "else" if left == Val::Missing => right,
            "else" if left == Val::Unknown && !matches!(right, Val::Missing | Val::Unknown) => Val::Present,
            "else" => left,
            _ if is_either(Val::Missing) => Val::Missing,
            "and" | "or" => left,
            "+" | "-" | "*" | "/" | "%" if left.is_open() || right.is_open() => Val::Unknown,
            _ if left.is_open() || right.is_open() => {
                self.note("open guard");
                self.choose(&[Val::Bool(true), Val::Bool(false), Val::Missing])
            }
            "not in" => Val::Bool(self.binary("in", left, right) == Val::Bool(false)),
            "==" => Val::Bool(left == right),
            "!=" => Val::Bool(left != right),
            "in" => Val::Bool(match right {
                Val::List(items) => items.contains(&left),
                Val::Table(rows) => rows.contains_key(&left),
                other => panic!("{other:?} has no items"),
            }),
            _ => {
                let (left, right) = (left.as_number().unwrap(), right.as_number().unwrap());
                match operator {
                    "<" => Val::Bool(left < right),
                    "<=" => Val::Bool(left <= right),
                    ">" => Val::Bool(left > right),
                    ">=" => Val::Bool(left >= right),
                    "+" => Val::number(left + right),
                    "-" => Val::number(left - right),
                    "*" => Val::number(left * right),
                    "/" if right == 0.0 => self.noting("division by zero", Val::Missing),
                    "/" => Val::number(left / right),
                    _ => Val::number(left.rem_euclid(right)),
                }
            }
        }
    }

    fn call(&mut self, function: &str, arguments: &[Val]) -> Val {
        match (function, arguments) {
            ("clamp", [value, least, _]) if value.is_open() => {
                let mut values = Type::Int(least.as_number().unwrap() as i8).values(self.tree);
                values.extend((*value == Val::Unknown).then_some(Val::Missing));
                self.note("open assignment");
                self.choose(&values)
            }
            (_, [Val::Unknown, ..]) => Val::Unknown,
            (_, [Val::Missing, ..]) => Val::Missing,
            ("clamp", [value, least, most]) => {
                let [value, least, most] = [value, least, most].map(|it| it.as_number().unwrap());
                Val::number(value.clamp(least, most))
            }
            ("min" | "max", [left, right]) => {
                let pick = if function == "min" { f64::min } else { f64::max };
                Val::number(pick(left.as_number().unwrap(), right.as_number().unwrap()))
            }
            ("size", [Val::List(items)]) => Val::number(items.len() as f64),
            ("sum", [Val::List(items)]) => {
                items.iter().map(Val::as_number).sum::<Option<f64>>().map_or(Val::Missing, Val::number)
            }
            ("append" | "without", [whole, Val::Missing]) => whole.clone(),
            ("append", [Val::List(items), last]) => {
                self.noting("list", Val::List(items.iter().chain([last]).cloned().collect()))
            }
            ("without", [Val::List(items), gone]) => {
                Val::List(items.iter().filter(|item| *item != gone).cloned().collect())
            }
            ("without", [Val::Table(rows), gone]) => {
                Val::Table(rows.clone().into_iter().filter(|(key, _)| key != gone).collect())
            }
            _ => panic!("{function} of {arguments:?}"),
        }
    }
}

fn position(items: &[Val], key: &Val) -> Option<usize> {
    (0..items.len()).find(|at| *key == Val::number((at + 1) as f64))
}

fn item(whole: &Val, key: &Val) -> Val {
    match whole {
        Val::List(items) => position(items, key).map_or(Val::Missing, |at| items[at].clone()),
        Val::Table(rows) => rows.get(key).cloned().unwrap_or(Val::Missing),
        other => other.clone(),
    }
}

pub fn with_item(mut whole: Val, key: Val, value: Val) -> Val {
    match &mut whole {
        Val::List(items) => position(items, &key).into_iter().for_each(|at| items[at] = value.clone()),
        Val::Table(rows) if key != Val::Missing => _ = rows.insert(key, value),
        _ => {}
    }
    whole
}
