//! Mechanical ways to mend a violated check. One is offered only if the mended design has been
//! verified again, the check then holds, and no other check is worse off.

use netwright_model::design::{Design, Element, StateKind, WhenFull};
use netwright_model::id::{AgentId, LinkId, StateId};
use netwright_model::program::CheckKind;
use netwright_verifier::{Evidence, Limits, Verdict};

use super::cause::{discarded, last_loss};
use super::explain::listed;
use super::{Analysis, Finding, Standing, Subject};

/// One cure may uncover the same fault elsewhere. It is applied this often at most.
const MOST_ROUNDS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Remedy {
    pub title: String,
    changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cure {
    MoreSlots,
    Lose(WhenFull),
    Defer,
    Ignore,
    MarkIdle,
}

#[derive(Clone, Debug, PartialEq)]
enum Change {
    Slots(LinkId, u32),
    Lose(LinkId, WhenFull),
    Defer(AgentId, StateId, String),
    Ignore(AgentId, StateId, String),
    MarkIdle(AgentId, StateId),
}

impl Remedy {
    /// `design` is the one that was checked, with or without its layout.
    pub fn apply(&self, design: &mut Design) {
        self.changes.iter().for_each(|change| change.apply(design).unwrap_or_default());
    }
}

/// Each remedy for a finding of this analysis, as soon as it has been checked.
pub fn remedies<'a>(
    subject: &'a Subject,
    before: &'a Analysis,
    id: &'a str,
    limits: &'a Limits,
) -> impl Iterator<Item = Remedy> + 'a {
    let cures = [
        Cure::MoreSlots,
        Cure::Lose(WhenFull::Drop),
        Cure::Lose(WhenFull::Replace),
        Cure::Defer,
        Cure::Ignore,
        Cure::MarkIdle,
    ];
    cures.into_iter().filter_map(move |cure| cure.attempt(subject, before, id, limits))
}

impl Cure {
    fn attempt(self, subject: &Subject, before: &Analysis, id: &str, limits: &Limits) -> Option<Remedy> {
        let find = |analysis: &Analysis| analysis.findings.iter().find(|finding| finding.id == id).cloned();
        let (mut subject, mut finding, mut changes) = (subject.clone(), find(before)?, Vec::new());
        for _ in 0..MOST_ROUNDS {
            let change = self.change(&subject, &finding).filter(|change| !changes.contains(change))?;
            let Subject::Design { design, program } = &subject else { return None };
            let mut mended = Design::clone(design);
            change.apply(&mut mended)?;
            changes.retain(
                |earlier| !matches!((earlier, &change), (Change::Slots(a, _), Change::Slots(b, _)) if a == b),
            );
            changes.push(change);
            subject = Subject::compile_for(mended.clone(), &program.nodes()).ok()?;
            let after = subject.analyse(limits);
            finding = find(&after)?;
            if finding.standing() == Standing::Holds {
                let mut pairs = before.findings.iter().zip(&after.findings);
                let words = changes.iter().map(|change| change.describe(&mended)).collect();
                let is_no_worse = pairs.all(|(old, new)| new.standing() <= old.standing());
                return is_no_worse
                    .then(|| Remedy { title: format!("{} {}", self.verb(), listed(words)), changes });
            }
        }
        None
    }

    fn verb(self) -> &'static str {
        match self {
            Self::MoreSlots => "Give",
            Self::Lose(WhenFull::Drop) => "When full, drop the new message in",
            Self::Lose(_) => "When full, replace the oldest message in",
            Self::Defer => "Defer",
            Self::Ignore => "Ignore",
            Self::MarkIdle => "Mark as idle:",
        }
    }

    fn change(self, subject: &Subject, finding: &Finding) -> Option<Change> {
        let (Subject::Design { design, program }, Verdict::Violated(Evidence::Trace(found))) =
            (subject, &finding.verdict)
        else {
            return None;
        };
        let kind = program.checks.iter().find(|check| check.id == finding.id)?.kind;
        let discarded = || {
            let note = last_loss(program, &found.trace)?;
            let Element::State(agent, state) = note.element else { return None };
            Some((agent, state, discarded(note)?.to_owned()))
        };
        match (self, kind, *finding.elements.first()?) {
            (Self::MoreSlots, CheckKind::Safe, Element::Link(id)) => {
                Some(Change::Slots(id, design.links.get(id.index())?.slots + 1))
            }
            (Self::Lose(way), CheckKind::Safe, Element::Link(id)) => Some(Change::Lose(id, way)),
            (Self::Defer, CheckKind::NeverStuck | CheckKind::MessagesHandled | CheckKind::LeadsTo, _) => {
                discarded().map(|(agent, state, message)| Change::Defer(agent, state, message))
            }
            (Self::Ignore, CheckKind::MessagesHandled, _) => {
                discarded().map(|(agent, state, message)| Change::Ignore(agent, state, message))
            }
            (Self::MarkIdle, CheckKind::NeverStuck, Element::State(agent, state)) => {
                Some(Change::MarkIdle(agent, state))
            }
            _ => None,
        }
    }
}

impl Change {
    fn apply(&self, design: &mut Design) -> Option<()> {
        let Design { agents, links, .. } = design;
        match self {
            Self::Slots(link, slots) => links.get_mut(link.index())?.slots = *slots,
            Self::Lose(link, way) => links.get_mut(link.index())?.when_full = *way,
            Self::Defer(agent, state, _) | Self::Ignore(agent, state, _) | Self::MarkIdle(agent, state) => {
                let state = agents.get_mut(agent.index())?.states.get_mut(state.index())?;
                match self {
                    Self::Defer(.., message) => state.defer.push(message.clone()),
                    Self::Ignore(.., message) => state.ignore.push(message.clone()),
                    _ => state.kind = StateKind::Idle,
                }
            }
        }
        Some(())
    }

    fn describe(&self, design: &Design) -> String {
        let name = |agent, state| design.name_of(Element::State(agent, state)).unwrap_or_default();
        match self {
            Self::Slots(link, slots) => format!("{} {slots} slots", design.describe(Element::Link(*link))),
            Self::Lose(link, _) => design.describe(Element::Link(*link)),
            Self::Defer(agent, state, message) | Self::Ignore(agent, state, message) => {
                format!("{message} in {}", name(*agent, *state))
            }
            Self::MarkIdle(agent, state) => name(*agent, *state).to_owned(),
        }
    }
}
