//! States the standard checks and the designer's properties as formulas over places.

use super::Compiler;
use super::values::knowing;
use crate::design::{Element, StateKind};
use crate::expr::{Expr, Op};
use crate::formula::{Formula, Predicate, Way};
use crate::id::{AgentId, PlaceId, StateId, with_ids};
use crate::label::syntax::ClaimForm;
use crate::problem::Problem;
use crate::program::{Check, CheckKind, Source};
use crate::value::Value;

/// The most combinations of values that one comparison in a property may have.
const MOST_CASES: usize = 100_000;

impl Compiler<'_> {
    pub(super) fn checks(&self) -> Result<Vec<Check>, Problem> {
        let mut checks = Vec::new();
        for (kind, id, claim) in CheckKind::STANDARD {
            let (formula, subjects) = match kind {
                CheckKind::NeverStuck => self.never_stuck(),
                CheckKind::NoBusyLoop => (Formula::NoLoopWithin(self.settled().negated()), Vec::new()),
                _ => {
                    let faults = self.faults.values().filter(|(check, _)| *check == kind);
                    (
                        Formula::Never(Predicate::Any(
                            faults.map(|(_, fault)| Predicate::marked(fault.place)).collect(),
                        )),
                        Vec::new(),
                    )
                }
            };
            checks.push(Check { id: id.to_owned(), kind, claim: claim.to_owned(), formula, subjects });
        }
        for ((id, drawn), property) in with_ids(&self.design.properties).zip(&self.resolved.properties) {
            let element = Element::Property(id);
            let holds = self.predicate(&self.locate(&property.condition), true).ok_or_else(|| {
                Problem::new(
                    element,
                    format!("a comparison here has more than {MOST_CASES} combinations of values"),
                )
            })?;
            let moment =
                if property.every_step { Predicate::marked(self.places.ready) } else { self.settled() };
            let (kind, formula) = match property.form {
                ClaimForm::Always => (CheckKind::Always, Formula::Never(moment.and(holds.negated()))),
                ClaimForm::Never => (CheckKind::Never, Formula::Never(moment.and(holds))),
                ClaimForm::Possible => (CheckKind::Possible, Formula::Possible(vec![moment.and(holds)])),
            };
            checks.push(Check {
                id: drawn.name.clone(),
                kind,
                claim: drawn.claim.trim().to_owned(),
                formula,
                subjects: vec![element],
            });
        }
        Ok(checks)
    }

    fn settled(&self) -> Predicate {
        Predicate::marked(self.places.ready)
            .and(Predicate::AtLeast(self.places.quiet, self.places.quiet_tokens))
    }

    /// Judged where the node has settled: a run that cannot settle fails a check of its own.
    fn never_stuck(&self) -> (Formula, Vec<Element>) {
        let (mut ways, mut subjects) = (Vec::new(), Vec::new());
        for (agent, drawn) in with_ids::<AgentId, _>(&self.design.agents) {
            for (id, state) in with_ids::<StateId, _>(&drawn.states) {
                if state.kind == StateKind::Ordinary && id != self.resolved.agents[agent.index()].initial {
                    let active = Predicate::marked(
                        self.graph.nth(self.places.agents[agent.index()].state, id.index()),
                    );
                    ways.push(Way { from: self.settled().and(active.clone()), to: active.negated() });
                    subjects.push(Element::State(agent, id));
                }
            }
        }
        (Formula::AlwaysPossible(ways), subjects)
    }

    /// The markings in which the condition is `wanted`.
    fn predicate(&self, condition: &Expr<Source>, wanted: bool) -> Option<Predicate> {
        match condition {
            Expr::Apply(Op::Not, operands) => self.predicate(&operands[0], !wanted),
            Expr::Apply(op @ (Op::And | Op::Or), operands) => {
                let parts =
                    operands.iter().map(|operand| self.predicate(operand, wanted)).collect::<Option<_>>()?;
                Some(if (*op == Op::And) == wanted { Predicate::All(parts) } else { Predicate::Any(parts) })
            }
            _ => {
                let mut cases =
                    Cases { wanted: Value::Bool(wanted), assumed: Vec::new(), found: Vec::new(), tried: 0 };
                self.find_cases(condition, &mut cases).map(|()| Predicate::Any(cases.found))
            }
        }
    }

    fn find_cases(&self, condition: &Expr<Source>, cases: &mut Cases) -> Option<()> {
        let Some(variable) = condition.find_read(&Source::tracked) else {
            if condition.eval(&|_| Value::Missing) == cases.wanted {
                cases
                    .found
                    .push(Predicate::All(cases.assumed.iter().copied().map(Predicate::marked).collect()));
            }
            cases.tried += 1;
            return (cases.tried <= MOST_CASES).then_some(());
        };
        for (value, place) in self.graph.values(variable) {
            cases.assumed.push(place);
            self.find_cases(&knowing(condition, variable, &value), cases)?;
            cases.assumed.pop();
        }
        Some(())
    }
}

struct Cases {
    wanted: Value,
    assumed: Vec<PlaceId>,
    found: Vec<Predicate>,
    tried: usize,
}
