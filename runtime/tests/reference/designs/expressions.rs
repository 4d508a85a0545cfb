//! Random expressions of a given type.

use super::Dice;
use super::tree::*;

/// What a label can name.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub dice: &'a Dice,
    pub tree: &'a Tree,
    pub agent: usize,
    pub fields: &'a [Type],
    /// The agents that the message at hand may come from.
    pub senders: &'a [usize],
    /// Whether states, goals and plans may be named.
    pub is_guard: bool,
    /// Whether it is a condition that is watched for.
    pub is_watched: bool,
}

impl Scope<'_> {
    fn me(&self) -> &Agent {
        &self.tree.agents[self.agent]
    }

    /// A field, a belief or a copy whose type passes the test.
    pub fn named(&self, fits: impl Fn(Type) -> bool) -> Option<Expr> {
        let fields = (0..self.fields.len()).filter(|&at| fits(self.fields[at])).map(Expr::Field);
        let mut names: Vec<Expr> = fields.flat_map(|field| vec![field; 3]).collect();
        for who in self.tree.instances() {
            for (at, belief) in self.tree.agents[who.agent].beliefs.iter().enumerate() {
                if fits(belief.ty) && who.agent == self.agent {
                    names.push(Expr::Belief(at));
                } else if fits(belief.ty) && belief.shared {
                    names.extend(vec![Expr::Copy(who, at); 2]);
                }
            }
        }
        self.dice.any(names)
    }

    fn typed(&self, wanted: Type) -> Option<Expr> {
        self.named(|ty| ty == wanted)
    }

    fn small(&self) -> Expr {
        Expr::Int(self.dice.pick(&[0, 1, 1, 2]))
    }

    fn integer(&self) -> Expr {
        let named = self.named(|ty| matches!(ty, Type::Int(_))).filter(|_| self.dice.chance(85));
        named.unwrap_or_else(|| {
            self.dice.pick(&[Expr::Index, Expr::Size(self.agent), Expr::Most, self.small()])
        })
    }

    /// A number that depends on open data.
    fn data(&self) -> Option<Expr> {
        let dice = self.dice;
        let item = |whole: Expr, key: Expr| Expr::Item(whole.into(), key.into());
        let part = match dice.below(7) {
            0 => self.typed(Type::List).map(|list| item(list, self.small())),
            1 => self.typed(Type::List).map(|list| Expr::Call(dice.pick(&["size", "sum"]), vec![list])),
            2 => self.typed(Type::Table).zip(self.typed(Type::Tag)).map(|(table, key)| item(table, key)),
            3 => self.typed(Type::Record).map(|record| Expr::Member(record.into(), dice.pick(&["x", "y"]))),
            _ => None,
        };
        let reading = dice.any(self.me().gauges()).filter(|_| dice.chance(60)).map(Expr::Reading);
        let data = reading.or(part).or_else(|| self.typed(Type::Number))?;
        Some(match dice.below(10) {
            0 => data.binary("-", self.integer()),
            1 => Expr::Int(3).binary("/", data),
            2 => data.binary("else", self.small()).binary("+", Expr::Int(1)),
            _ => data,
        })
    }

    pub fn open_condition(&self) -> Option<Expr> {
        let dice = self.dice;
        let listed = self.typed(Type::Tag).filter(|_| dice.chance(60)).map(|tag| {
            let among = self.typed(Type::Table).filter(|_| dice.chance(50)).unwrap_or(Expr::Staff);
            tag.binary(dice.pick(&["in", "in", "not in"]), among)
        });
        listed.or_else(|| Some(self.compared(self.data()?)))
    }

    pub fn compared(&self, data: Expr) -> Expr {
        data.binary(self.dice.pick(&["<", "<=", ">", ">=", "==", "!="]), self.small())
    }

    fn tracked_atom(&self) -> Expr {
        let (dice, me) = (self.dice, self.me());
        let is = |left: Expr, right: Expr| left.binary(dice.pick(&["==", "==", "!="]), right);
        let word = |words: &[&'static str]| Expr::Word(dice.pick(words));
        loop {
            let atom = match dice.below(19) {
                0..=2 => self.typed(Type::Bool),
                3..=5 if self.named(|ty| matches!(ty, Type::Int(_))).is_some() => {
                    let left =
                        if dice.chance(10) { Expr::Most.binary("/", self.integer()) } else { self.integer() };
                    Some(left.binary(dice.pick(&["<", "<=", ">", "==", "!="]), Expr::Int(1)))
                }
                6 | 7 => self.typed(Type::Mode).map(|mode| is(mode, word(&MODES))),
                8 => {
                    let agent = dice.below(self.tree.agents.len());
                    self.typed(Type::Peer(agent)).map(|peer| is(peer, self.value(Type::Peer(agent))))
                }
                9 => dice.any(self.senders).map(|&agent| is(Expr::Sender, self.instance(agent))),
                10 if self.is_guard && dice.chance(50) => Some(Expr::State(dice.below(me.states.len()))),
                11 if self.is_guard && dice.chance(40) => {
                    dice.any((0..me.goals.len()).map(Expr::Goal).chain((0..me.plans.len()).map(Expr::Plan)))
                }
                12 if me.lock.is_some() => Some(is(
                    if me.heeds_reports && dice.chance(60) { Expr::Reported } else { Expr::Commanded },
                    word(me.orders()),
                )),
                13 if me.has_contact => Some(is(Expr::Contact, word(&["open", "closed", "unknown"]))),
                14 if self.tree.has_schedule => Some(Expr::Schedule),
                15 if me.instances > 1 => Some(is(Expr::Index, Expr::Int(1))),
                16 | 17 if me.heeds_offline.is_some() => Some(Expr::Offline),
                16.. => self.quantified(),
                _ => None,
            };
            if let Some(atom) = atom {
                return atom;
            }
        }
    }

    fn quantified(&self) -> Option<Expr> {
        let agent = self.dice.below(self.tree.agents.len());
        let beliefs = &self.tree.agents[agent].beliefs;
        let at = self.dice.any((0..beliefs.len()).filter(|&at| beliefs[at].shared))?;
        let body = match beliefs[at].ty {
            Type::Bool => Expr::BoundCopy(agent, at),
            Type::Int(_) => Expr::BoundCopy(agent, at).binary("==", Expr::Int(1)),
            _ => return None,
        };
        Some(Expr::Over(self.dice.pick(&["every", "some"]), agent, body.into()))
    }

    /// An open condition, compared with something tracked.
    pub fn mixed_condition(&self) -> Option<Expr> {
        let (dice, me) = (self.dice, self.me());
        let mut truths: Vec<Expr> = self.typed(Type::Bool).into_iter().collect();
        truths.extend(self.tree.has_schedule.then_some(Expr::Schedule));
        truths.extend(me.heeds_offline.map(|_| Expr::Offline));
        if self.is_guard && !self.is_watched {
            truths.push(Expr::State(dice.below(me.states.len())));
            truths.extend(
                dice.any((0..me.goals.len()).map(Expr::Goal).chain((0..me.plans.len()).map(Expr::Plan))),
            );
        }
        Some(self.open_condition()?.binary(dice.pick(&["==", "!="]), dice.any(truths)?))
    }

    pub fn maybe_negated(&self, condition: Expr) -> Expr {
        if self.dice.chance(35) { Expr::Not(condition.into()) } else { condition }
    }

    pub fn condition(&self, open_chance: usize) -> Expr {
        let dice = self.dice;
        self.maybe_negated(if dice.chance(20) {
            self.condition(open_chance).binary(dice.pick(&["and", "or"]), self.condition(open_chance))
        } else {
            let open = if dice.chance(20) { self.mixed_condition() } else { self.open_condition() };
            open.filter(|_| dice.chance(open_chance)).unwrap_or_else(|| self.tracked_atom())
        })
    }

    pub fn instance(&self, agent: usize) -> Expr {
        Expr::Instance(Who { agent, index: self.dice.below(self.tree.agents[agent].instances) })
    }

    /// Nearly always within the type's range.
    pub fn value(&self, ty: Type) -> Expr {
        let dice = self.dice;
        let clamp = |value: Expr, least| Expr::Call("clamp", vec![value, Expr::Int(least), Expr::Most]);
        match ty {
            Type::Bool if dice.chance(50) => Expr::Bool(dice.chance(50)),
            Type::Bool => self.condition(25),
            Type::Int(least) => match (dice.below(30), self.data()) {
                (0, Some(data)) => dice.pick(&[data.clone(), clamp(data, least)]),
                (1..=4, Some(data)) => clamp(data.binary("else", Expr::Int(0)), least),
                (5, Some(data)) => clamp(data, least).binary("else", Expr::Int(1)),
                (6, Some(data)) => {
                    let bounded = clamp(data.binary("else", Expr::Int(0)), 0);
                    Expr::Call(dice.pick(&["min", "max"]), vec![bounded, Expr::Int(1)])
                }
                (7, _) => self.integer().binary(dice.pick(&["+", "-"]), Expr::Int(1)),
                (8..=14, _) => {
                    clamp(self.integer().binary(dice.pick(&["+", "-", "*"]), self.integer()), least)
                }
                (15..=21, _) if least == 0 => {
                    self.integer().binary("+", Expr::Int(1)).binary("%", Expr::Int(3))
                }
                _ => Expr::Int(dice.pick(&[least, 1, MOST])),
            },
            Type::Mode => self.typed(ty).filter(|_| dice.chance(15)).unwrap_or(Expr::Word(dice.pick(&MODES))),
            Type::Peer(agent) if self.senders == [agent] && dice.chance(70) => Expr::Sender,
            Type::Peer(agent) if agent == self.agent && dice.chance(70) => Expr::This,
            Type::Peer(_) if dice.chance(15) => Expr::Word("nobody"),
            Type::Peer(agent) => self.typed(ty).filter(|_| dice.chance(30)).unwrap_or(self.instance(agent)),
            Type::Number => self.data().filter(|_| dice.chance(65)).unwrap_or_else(|| match dice.below(3) {
                0 => self.integer(),
                _ => Expr::Int(dice.below(6) as i8),
            }),
            Type::List => {
                let arguments = vec![self.typed(ty).unwrap(), self.value(Type::Number)];
                Expr::Call(dice.pick(&["append", "append", "without"]), arguments)
            }
            Type::Tag => self.typed(ty).unwrap_or(Expr::Item(Expr::Staff.into(), Expr::Int(1).into())),
            Type::Table => Expr::Call("without", vec![self.typed(ty).unwrap(), self.value(Type::Tag)]),
            Type::Record => self.typed(ty).unwrap(),
        }
    }

    /// Moves a tracked belief on to another value.
    pub fn cycle(&self, at: usize) -> Action {
        let belief = Expr::Belief(at);
        Action::Set(
            at,
            match self.me().beliefs[at].ty {
                Type::Bool => Expr::Not(belief.into()),
                Type::Int(0) => belief.binary("+", Expr::Int(1)).binary("%", Expr::Int(3)),
                Type::Int(_) => Expr::Int(3).binary("-", belief),
                ty => self.value(ty),
            },
        )
    }

    pub fn assignment(&self) -> Action {
        let (dice, beliefs) = (self.dice, &self.me().beliefs);
        let at = if dice.chance(30) { 0 } else { dice.below(beliefs.len()) };
        let number = self.value(Type::Number);
        match beliefs[at].ty {
            Type::Table if dice.chance(80) => Action::SetItem(at, self.value(Type::Tag), number),
            Type::List if dice.chance(20) => Action::SetItem(at, self.small(), number),
            Type::Record => Action::SetMember(at, dice.pick(&["x", "y"]), number),
            _ if dice.chance(30) => self.cycle(at),
            ty => Action::Set(at, self.value(ty)),
        }
    }

    pub fn post(&self, message: usize) -> Post {
        Post {
            message,
            fields: self.tree.messages[message].fields.iter().map(|&ty| self.value(ty)).collect(),
        }
    }
}
