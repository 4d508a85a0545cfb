//! Writes a tree as a design with label text.

use netwright_model::design::{self, Design, Performative};
use netwright_model::device::{Amount, DeviceKind, DeviceState};

use super::tree::*;

fn each<T, U>(items: &[T], make: impl Fn(usize, &T) -> U) -> Vec<U> {
    items.iter().enumerate().map(|(at, item)| make(at, item)).collect()
}

fn bracketed(parts: Vec<String>) -> String {
    if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) }
}

fn duration(seconds: u64) -> String {
    if seconds == PAUSE { "pause".to_owned() } else { format!("{seconds}s") }
}

fn type_text(ty: Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Int(least) => format!("{least}..most"),
        Type::Mode => MODES.join(" | "),
        Type::Peer(agent) => format!("A{agent}"),
        Type::Number => "number".to_owned(),
        Type::Tag => "tag".to_owned(),
        Type::List => "list of number".to_owned(),
        Type::Table => "table of tag to number".to_owned(),
        Type::Record => "(x: number, y: number)".to_owned(),
    }
}

impl Tree {
    pub fn design(&self) -> Design {
        let constant = |name: &str, value| design::Constant { name: name.to_owned(), value };
        Design {
            name: "Random".to_owned(),
            constants: vec![
                constant("one", "1".to_owned()),
                constant("most", format!("one + {}", MOST - 1)),
                constant("pause", format!("{PAUSE}s")),
            ],
            messages: each(&self.messages, |at, message| design::Message {
                name: format!("m{at}"),
                performative: if message.is_request { Performative::Request } else { Performative::Inform },
                fields: each(&message.fields, |at, &ty| format!("v{at}: {}", type_text(ty))).join(", "),
            }),
            lists: vec!["staff".to_owned()],
            schedules: self.has_schedule.then(|| "day".to_owned()).into_iter().collect(),
            inputs: (0..INPUTS).map(|at| format!("i{at}")).collect(),
            people: vec!["porter".to_owned()],
            resources: each(&self.capacities, |at, &capacity| design::Resource {
                name: format!("r{at}"),
                capacity,
                at: None,
            }),
            agents: each(&self.agents, |agent, _| Printer { tree: self, agent }.agent()),
            links: each(&self.links, |_, link| design::Link {
                slots: link.slots,
                when_full: link.when_full,
                ..design::Link::new(format!("A{}", link.from), format!("A{}", link.to))
            }),
            properties: each(&self.claims, |at, claim| design::Property {
                name: format!("c{at}"),
                claim: Printer { tree: self, agent: 0 }.claim(claim),
            }),
            ..Design::default()
        }
    }
}

struct Printer<'a> {
    tree: &'a Tree,
    agent: usize,
}

impl Printer<'_> {
    fn agent(&self) -> design::Agent {
        let agent = &self.tree.agents[self.agent];
        let device = |name: &str| {
            let (kind, safe) = match (name, agent.lock) {
                ("reader", _) => (DeviceKind::TagReader, None),
                ("contact", _) => (DeviceKind::Contact, None),
                ("button", _) => (DeviceKind::Button, None),
                ("gauge", _) => (DeviceKind::Temperature, None),
                (_, Some("off")) => (DeviceKind::Dimmer, None),
                (_, Some("on")) => (DeviceKind::Dimmer, Amount::new(SAFE_LEVEL).map(DeviceState::At)),
                (_, word) => (DeviceKind::Lock, word.unwrap().parse().ok()),
            };
            design::Device { name: format!("{name}{}", self.agent), kind, safe, at: None }
        };
        let machines = each(&agent.machines, |at, initial| design::Machine {
            name: format!("M{at}"),
            initial: format!("S{initial}"),
        });
        design::Agent {
            name: format!("A{}", self.agent),
            instances: agent.instances as u32,
            devices: agent.devices().into_iter().map(device).collect(),
            beliefs: each(&agent.beliefs, |at, belief| design::Belief {
                name: format!("b{at}"),
                ty: type_text(belief.ty),
                initial: self.optional(&belief.initial),
                shared: belief.shared,
                reasoner: None,
            }),
            goals: each(&agent.goals, |at, goal| design::Goal {
                name: format!("g{at}"),
                kind: goal.kind,
                condition: self.optional(&goal.condition),
                initial: goal.initial,
                drop: self.optional(&goal.drop),
                priority: goal.priority,
                cost: goal.cost,
                inhibits: each(&goal.inhibits, |_, other| format!("g{other}")),
                settle: goal.settle.map(duration).unwrap_or_default(),
                retry: goal.retry.map(duration).unwrap_or_default(),
                at: None,
            }),
            plans: each(&agent.plans, |at, plan| design::Plan {
                name: format!("P{at}"),
                goal: format!("g{}", plan.goal),
                context: self.optional(&plan.context),
                initial: format!("S{}", plan.initial),
                at: None,
            }),
            initial: machines[0].initial.clone(),
            machines: machines[1..].to_vec(),
            states: each(&agent.states, |at, state| self.state(at, state)),
            transitions: each(&agent.arrows, |_, arrow| design::Arrow {
                from: format!("S{}", arrow.from),
                to: arrow.to.map(|to| format!("S{to}")),
                label: self.label(arrow),
                ..design::Arrow::default()
            }),
            ..design::Agent::default()
        }
    }

    fn state(&self, at: usize, state: &State) -> design::State {
        let kinds = |kinds: &[usize]| each(kinds, |_, kind| format!("m{kind}"));
        design::State {
            name: format!("S{at}"),
            kind: state.kind,
            within: match (state.parent, state.region) {
                (Some(parent), _) => format!("S{parent}"),
                (None, Region::Machine(0)) => String::new(),
                (None, Region::Machine(machine)) => format!("M{machine}"),
                (None, Region::Plan(plan)) => format!("P{plan}"),
            },
            initial: state.initial.map(|inner| format!("S{inner}")).unwrap_or_default(),
            entry: self.actions(&state.entry),
            exit: self.actions(&state.exit),
            defer: kinds(&state.defer),
            ignore: kinds(&state.ignore)
                .into_iter()
                .chain(state.ignores_late.then(|| "late".to_owned()))
                .collect(),
            at: None,
        }
    }

    fn label(&self, arrow: &Arrow) -> String {
        let agent = self.agent;
        let end = |is_done| if is_done { "done" } else { "failed" };
        let message = |kind: usize| {
            format!("m{kind}{}", bracketed(each(&self.tree.messages[kind].fields, |at, _| format!("f{at}"))))
        };
        let mut label = match arrow.trigger {
            Trigger::Message(kind, None) => message(kind),
            Trigger::Message(kind, Some(from)) => format!("{} from A{from}", message(kind)),
            Trigger::Late(Some(kind)) => format!("late {}", message(kind)),
            Trigger::Late(None) => "late".to_owned(),
            Trigger::Arrived => format!("reader{agent}.arrived(f0)"),
            Trigger::Pressed(press) => format!("button{agent}.{}", press.unwrap_or("pressed")),
            Trigger::Ended(is_done) => format!("lock{agent}.{}", end(is_done)),
            Trigger::Answer(answer) => format!("porter.{answer}"),
            Trigger::Goal(goal, is_done) => format!("g{goal}.{}", end(is_done)),
            Trigger::Operator(input) => format!("operator.i{input}"),
            Trigger::After(seconds) => format!("after {}", duration(seconds)),
            Trigger::When => format!("when {}", self.optional(&arrow.guard)),
            Trigger::Acquire(resource) => format!("acquire r{resource}"),
        };
        if arrow.guard.is_some() && arrow.trigger != Trigger::When {
            label += &format!(" [{}]", self.optional(&arrow.guard));
        }
        if !arrow.actions.is_empty() {
            label += &format!(" / {}", self.actions(&arrow.actions));
        }
        label
    }

    fn actions(&self, actions: &[Action]) -> String {
        let text = |expr| self.expr(expr);
        let post = |post: &Post| format!("m{}{}", post.message, self.arguments(&post.fields));
        let texts = actions.iter().map(|action| match action {
            Action::Set(belief, value) => format!("b{belief} = {}", text(value)),
            Action::SetItem(belief, key, value) => format!("b{belief}[{}] = {}", text(key), text(value)),
            Action::SetMember(belief, member, value) => format!("b{belief}.{member} = {}", text(value)),
            Action::Send(message, to) => format!("send {} to {}", post(message), text(to)),
            Action::Reply(message, Expr::Sender) => format!("reply {}", post(message)),
            Action::Reply(message, to) => format!("reply {} to {}", post(message), text(to)),
            Action::Broadcast(message, to) => format!("broadcast {} to A{to}", post(message)),
            Action::Command(state) => format!("lock{}.{}", self.agent, state.trim_end_matches("ed")),
            Action::Dim(level) => format!("lock{}.dim({})", self.agent, text(level)),
            Action::Ask(answers, shown, seconds) => {
                let among = if answers[0] == "yes" {
                    String::new()
                } else {
                    format!(" among {}", answers.join(" | "))
                };
                format!("ask porter {}{among} within {}", text(shown), duration(*seconds))
            }
            Action::Post(goal) => format!("post g{goal}"),
            Action::Drop(goal) => format!("drop g{goal}"),
            Action::Release(resource) => format!("release r{resource}"),
            Action::Log(value) => format!("log {}", text(value)),
        });
        texts.collect::<Vec<_>>().join("; ")
    }

    fn claim(&self, claim: &Claim) -> String {
        let condition = self.expr(&claim.condition);
        let each = claim.each.map(|agent| format!("every d in A{agent}: ")).unwrap_or_default();
        let body = match &claim.form {
            Form::Always => format!("always {condition}"),
            Form::Never => format!("never {condition}"),
            Form::Possible => format!("possible {condition}"),
            Form::AlwaysPossible => format!("always possible {condition}"),
            Form::LeadsTo(end) => format!("{condition} leads to {}", self.expr(end)),
        };
        format!("{each}{body}{}", if claim.at_every_step { " at every step" } else { "" })
    }

    fn optional(&self, expr: &Option<Expr>) -> String {
        expr.as_ref().map(|expr| self.expr(expr)).unwrap_or_default()
    }

    fn arguments(&self, arguments: &[Expr]) -> String {
        bracketed(each(arguments, |_, argument| self.expr(argument)))
    }

    fn expr(&self, expr: &Expr) -> String {
        let Self { tree, agent } = *self;
        match expr {
            Expr::Bool(truth) => truth.to_string(),
            Expr::Int(number) => number.to_string(),
            Expr::Word(word) => (*word).to_owned(),
            Expr::Most => "most".to_owned(),
            Expr::Instance(who) => tree.name(*who),
            Expr::Size(agent) => format!("size(A{agent})"),
            Expr::This => "self".to_owned(),
            Expr::Index => "index".to_owned(),
            Expr::Sender => "sender".to_owned(),
            Expr::Field(at) => format!("f{at}"),
            Expr::Belief(at) => format!("b{at}"),
            Expr::Copy(owner, at) => format!("{}.b{at}", tree.name(*owner)),
            Expr::BoundCopy(_, at) => format!("d.b{at}"),
            Expr::Bound => "d".to_owned(),
            Expr::State(at) => format!("S{at}"),
            Expr::Goal(at) => format!("g{at}"),
            Expr::Plan(at) => format!("P{at}"),
            Expr::Commanded => format!("lock{agent}.commanded"),
            Expr::Reported => format!("lock{agent}.reported"),
            Expr::Contact => format!("contact{agent}"),
            Expr::Offline => format!("{}{agent}.offline", tree.agents[agent].heeds_offline.unwrap()),
            Expr::Reading("lock") => format!("lock{agent}.level"),
            Expr::Reading(device) => format!("{device}{agent}"),
            Expr::Schedule => "day".to_owned(),
            Expr::Staff => "staff".to_owned(),
            Expr::Level(at) => self.expr(&tree.agents[agent].levels[*at]),
            Expr::Not(inner) => format!("(not {})", self.expr(inner)),
            Expr::Binary(operator, left, right) => {
                format!("({} {operator} {})", self.expr(left), self.expr(right))
            }
            Expr::Call(function, arguments) => format!("{function}{}", self.arguments(arguments)),
            Expr::Item(whole, key) => format!("{}[{}]", self.expr(whole), self.expr(key)),
            Expr::Member(whole, member) => format!("{}.{member}", self.expr(whole)),
            Expr::Of(who, agent, part) => {
                let owner = who.map_or("d".to_owned(), |who| tree.name(who));
                format!("{owner}.{}", Self { tree, agent: *agent }.expr(part))
            }
            Expr::Over(word, agent, body) => format!("({word} d in A{agent}: {})", self.expr(body)),
        }
    }
}
