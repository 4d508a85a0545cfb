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
    Message { message: Name, fields: Vec<Name>, from: Option<Name> },
    Device { device: Name, event: Name, fields: Vec<Name> },
    After { millis: u64 },
    When(Term),
    Acquire(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Assign { belief: Name, value: Term },
    Send { message: Name, fields: Vec<Term>, to: Name },
    Command { device: Name, command: Name },
    Release(Name),
    Log(LogLevel, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    Literal(Value),
    /// Names joined by dots.
    Path(Vec<Name>),
    Apply(Op, Vec<Term>),
    Call(Name, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeSyntax {
    Range {
        min: f64,
        max: f64,
        span: Span,
    },
    /// One name, or several between bars.
    Names(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub form: ClaimForm,
    pub condition: Term,
    /// Judged after every step, not only when the node has settled.
    pub every_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClaimForm {
    Always,
    Never,
    Possible,
}
