//! Labels as they were written, with the place of each part in its text.

use std::ops::Range;

use crate::expr::Op;
use crate::program::LogLevel;
use crate::value::Value;

pub type Span = Range<usize>;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub trigger: Trigger,
    pub guard: Option<Term>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Message {
        message: Name,
        fields: Vec<Name>,
        from: Option<Name>,
        late: bool,
    },
    /// Any late reply.
    Late,
    /// From a device, a person or a goal.
    Event {
        source: Name,
        event: Name,
        fields: Vec<Name>,
    },
    Operator(Name),
    After(Term),
    When(Term),
    Acquire(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `target` is a belief, or an item or field of one.
    Assign {
        target: Term,
        value: Term,
    },
    Send {
        how: Sending,
        message: Name,
        fields: Vec<Term>,
        to: Option<Term>,
    },
    Command {
        device: Name,
        command: Name,
        arguments: Vec<Term>,
    },
    Ask {
        person: Name,
        selector: Option<Term>,
        parts: Vec<Term>,
        answers: Vec<Name>,
        within: Term,
    },
    Tell {
        person: Name,
        selector: Option<Term>,
        parts: Vec<Term>,
    },
    /// `assign`
    Tasks {
        person: Name,
        selector: Option<Term>,
        list: Term,
    },
    Post(Name),
    Drop(Name),
    Release(Name),
    Log(LogLevel, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sending {
    Send,
    Reply,
    Broadcast,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    Literal(Value),
    Millis(u64),
    Name(Name),
    Member(Box<Term>, Name),
    Record(Vec<(Name, Term)>),
    Apply(Op, Vec<Term>),
    Call(Name, Vec<Term>),
    /// `graph.query(arguments)`
    Method(Box<Term>, Name, Vec<Term>),
    /// `every` is [`Op::And`], and `some` is [`Op::Or`].
    Quantified(Op, Binder, Box<Term>),
}

/// `d in Door:`
#[derive(Clone, Debug, PartialEq)]
pub struct Binder {
    pub variable: Name,
    pub agent: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeSyntax {
    Range(Term, Term),
    /// One name, or several between bars.
    Names(Vec<Name>),
    List(Box<TypeSyntax>),
    Table(Box<TypeSyntax>, Box<TypeSyntax>),
    Record(Vec<(Name, TypeSyntax)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// The claim is made of each instance, or each combination of instances, by itself.
    pub for_every: Vec<Binder>,
    pub form: ClaimForm,
    pub condition: Term,
    /// What follows `leads to`.
    pub outcome: Option<Term>,
    /// Judged after every step, not only when the node has settled.
    pub every_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClaimForm {
    Always,
    Never,
    Possible,
    AlwaysPossible,
    LeadsTo,
}
