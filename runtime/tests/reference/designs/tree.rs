//! A design as a syntax tree. Elements refer to each other by position.

pub use netwright_model::design::{GoalKind, StateKind, WhenFull};

/// The constant `most`, which is the upper end of every tracked integer.
pub const MOST: i8 = 2;
/// The constant `pause`, in seconds.
pub const PAUSE: u64 = 3;
pub const MODES: [&str; 3] = ["low", "mid", "high"];
pub const INPUTS: usize = 2;
pub const PRESSES: [&str; 3] = ["toggle", "on", "off"];
/// The level of a dimmer whose safe state is to be on.
pub const SAFE_LEVEL: f64 = 7.0;

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub messages: Vec<Message>,
    pub links: Vec<Link>,
    pub capacities: Vec<u32>,
    pub has_schedule: bool,
    pub agents: Vec<Agent>,
    pub claims: Vec<Claim>,
}

/// One instance of an agent, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Who {
    pub agent: usize,
    pub index: usize,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub is_request: bool,
    pub fields: Vec<Type>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub slots: u32,
    pub when_full: WhenFull,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Bool,
    /// From this up to [`MOST`].
    Int(i8),
    Mode,
    /// An instance of this agent, or nobody.
    Peer(usize),
    Number,
    Tag,
    /// Of numbers.
    List,
    /// From tags to numbers.
    Table,
    /// With the numbers `x` and `y`.
    Record,
}

#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub instances: usize,
    pub has_reader: bool,
    pub has_contact: bool,
    pub has_button: bool,
    pub has_gauge: bool,
    /// The safe state of the actuator `lock`, if there is one. With `off` or `on`, it is a dimmer.
    pub lock: Option<&'static str>,
    /// The device of whose being offline anything speaks.
    pub heeds_offline: Option<&'static str>,
    /// Whether anything speaks of what the lock reports. If not, the net leaves that out.
    pub heeds_reports: bool,
    pub beliefs: Vec<Belief>,
    /// The initial state of each machine, the main one first.
    pub machines: Vec<usize>,
    pub goals: Vec<Goal>,
    pub plans: Vec<Plan>,
    pub states: Vec<State>,
    pub arrows: Vec<Arrow>,
    /// The open conditions in `when`, on `acquire` and in goals. No two are alike.
    pub levels: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Belief {
    pub ty: Type,
    pub initial: Option<Expr>,
    pub shared: bool,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub kind: GoalKind,
    pub condition: Option<Expr>,
    pub drop: Option<Expr>,
    pub initial: bool,
    pub priority: i32,
    pub cost: u32,
    pub inhibits: Vec<usize>,
    /// In seconds.
    pub settle: Option<u64>,
    pub retry: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub goal: usize,
    pub context: Option<Expr>,
    pub initial: usize,
}

/// Ordered as they are asked to take an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    Machine(usize),
    Plan(usize),
}

#[derive(Clone, Debug)]
pub struct State {
    pub region: Region,
    pub parent: Option<usize>,
    pub initial: Option<usize>,
    pub kind: StateKind,
    pub entry: Vec<Action>,
    pub exit: Vec<Action>,
    pub defer: Vec<usize>,
    pub ignore: Vec<usize>,
    pub ignores_late: bool,
}

#[derive(Clone, Debug)]
pub struct Arrow {
    pub from: usize,
    pub to: Option<usize>,
    pub trigger: Trigger,
    pub guard: Option<Expr>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// A kind, and the only agent that it is taken from.
    Message(usize, Option<usize>),
    Late(Option<usize>),
    Arrived,
    /// What the button sends, or anything.
    Pressed(Option<&'static str>),
    /// Whether the command ended well.
    Ended(bool),
    /// An answer, or `timeout`.
    Answer(&'static str),
    /// A goal, and whether it ended well.
    Goal(usize, bool),
    Operator(usize),
    /// In seconds.
    After(u64),
    /// Its condition is the arrow's guard.
    When,
    Acquire(usize),
}

#[derive(Clone, Debug)]
pub enum Action {
    Set(usize, Expr),
    /// A table or a list, a key and a value.
    SetItem(usize, Expr, Expr),
    SetMember(usize, &'static str, Expr),
    Send(Post, Expr),
    Reply(Post, Expr),
    Broadcast(Post, usize),
    /// The state that is asked for.
    Command(&'static str),
    Dim(Expr),
    /// The answers, what is shown, and the seconds until the time-out.
    Ask(&'static [&'static str], Expr, u64),
    Post(usize),
    Drop(usize),
    Release(usize),
    Log(Expr),
}

#[derive(Clone, Debug)]
pub struct Post {
    pub message: usize,
    pub fields: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Bool(bool),
    Int(i8),
    Word(&'static str),
    Most,
    Instance(Who),
    Size(usize),
    This,
    Index,
    Sender,
    Field(usize),
    Belief(usize),
    /// The copy of a shared belief.
    Copy(Who, usize),
    /// The same, of the bound instance of this agent.
    BoundCopy(usize, usize),
    State(usize),
    Goal(usize),
    Plan(usize),
    Commanded,
    Reported,
    Contact,
    Offline,
    /// Of the device with this name.
    Reading(&'static str),
    Schedule,
    Staff,
    /// A position in the agent's `levels`.
    Level(usize),
    Not(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Call(&'static str, Vec<Expr>),
    Item(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, &'static str),
    /// The instance that `d` stands for.
    Bound,
    /// In a claim: a part of this instance, or of the bound one.
    Of(Option<Who>, usize, Box<Expr>),
    /// `every` or `some`, over the instances of an agent.
    Over(&'static str, usize, Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Claim {
    /// The agent of whose every instance it is made.
    pub each: Option<usize>,
    pub form: Form,
    pub condition: Expr,
    pub at_every_step: bool,
}

#[derive(Clone, Debug)]
pub enum Form {
    Always,
    Never,
    Possible,
    AlwaysPossible,
    LeadsTo(Expr),
}

impl Tree {
    pub fn instances_of(&self, agent: usize) -> impl Iterator<Item = Who> + use<> {
        (0..self.agents[agent].instances).map(move |index| Who { agent, index })
    }

    pub fn instances(&self) -> Vec<Who> {
        (0..self.agents.len()).flat_map(|agent| self.instances_of(agent)).collect()
    }

    pub fn name(&self, Who { agent, index }: Who) -> String {
        if self.agents[agent].instances == 1 {
            format!("A{agent}")
        } else {
            format!("A{agent}[{}]", index + 1)
        }
    }
}

impl Agent {
    /// In the drawn order.
    pub fn devices(&self) -> Vec<&'static str> {
        let has = [self.has_reader, self.has_contact, self.lock.is_some(), self.has_button, self.has_gauge];
        let names = ["reader", "contact", "lock", "button", "gauge"].into_iter().zip(has);
        names.filter_map(|(name, has)| has.then_some(name)).collect()
    }

    pub fn dims(&self) -> bool {
        matches!(self.lock, Some("off" | "on"))
    }

    /// The devices that have a reading.
    pub fn gauges(&self) -> Vec<&'static str> {
        self.dims().then_some("lock").into_iter().chain(self.has_gauge.then_some("gauge")).collect()
    }

    /// What the actuator can be told to be.
    pub fn orders(&self) -> &'static [&'static str] {
        &self.reports()[..2]
    }

    pub fn reports(&self) -> &'static [&'static str] {
        if self.dims() { &["off", "on"] } else { &["locked", "unlocked", "jammed"] }
    }

    /// The state and those around it, from the innermost outwards.
    pub fn outwards(&self, state: usize) -> Vec<usize> {
        std::iter::successors(Some(state), |&inner| self.states[inner].parent).collect()
    }
}

impl Expr {
    pub fn binary(self, operator: &'static str, right: Self) -> Self {
        Self::Binary(operator, self.into(), right.into())
    }
}
