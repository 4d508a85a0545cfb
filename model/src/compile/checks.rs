//! States the standard checks and the designer's properties as formulas over the finished net.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Compiler;
use super::emit::Numbering;
use super::values::knowing;
use crate::design::{Element, StateKind};
use crate::expr::{Expr, Op};
use crate::formula::{Debt, Fairness, Formula, Predicate, Way};
use crate::id::{PlaceId, RoleId, StateId, TransitionId, with_ids};
use crate::label::syntax::ClaimForm;
use crate::problem::Problem;
use crate::program::{Check, CheckKind, Input, NoteKind, Source, Start, TimerId, Work};
use crate::resolve::{Property, Ref};
use crate::value::Value;

/// The most combinations of values that one comparison in a property may have.
const MOST_CASES: usize = 100_000;

pub struct Checks<'a> {
    pub compiler: &'a Compiler<'a>,
    pub numbers: &'a Numbering,
}

type Subjects = Vec<(Element, String)>;

/// Something that a fair run does not leave under way for ever.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pending {
    Timer(TimerId),
    Command(RoleId),
    Network(Input),
}

impl Checks<'_> {
    pub fn all(&self) -> Result<Vec<Check>, Problem> {
        let mut checks = Vec::new();
        for (kind, id, claim) in CheckKind::STANDARD {
            let (formula, subjects) = match kind {
                CheckKind::NeverStuck => self.never_stuck(),
                CheckKind::NoDeadParts => self.no_dead_parts(),
                CheckKind::NoBusyLoop => (Formula::NoLoopWithin(self.settled().negated()), Vec::new()),
                CheckKind::MessagesHandled => (
                    Formula::NeverFires(
                        self.noted(&[NoteKind::Discard]).into_iter().map(|(id, _)| id).collect(),
                    ),
                    Vec::new(),
                ),
                _ => {
                    let faults = self.compiler.faults.values().filter(|(check, _)| *check == kind);
                    let places = faults.filter_map(|(_, fault)| self.numbers.find(fault.place));
                    (Formula::Never(Predicate::Any(places.map(Predicate::marked).collect())), Vec::new())
                }
            };
            checks.push(Check { id: id.to_owned(), kind, claim: claim.to_owned(), formula, subjects });
        }
        for ((id, drawn), property) in
            with_ids(&self.compiler.design.properties).zip(&self.compiler.resolved.properties)
        {
            let element = Element::Property(id);
            let too_many = || {
                Problem::new(
                    element,
                    format!("a comparison here has more than {MOST_CASES} combinations of values"),
                )
            };
            let (kind, formula) = self.property(property).ok_or_else(too_many)?;
            let subjects = property.cases.iter().map(|case| (element, case.bindings.clone())).collect();
            checks.push(Check {
                id: drawn.name.clone(),
                kind,
                claim: drawn.claim.trim().to_owned(),
                formula,
                subjects,
            });
        }
        Ok(checks)
    }

    fn marked(&self, place: PlaceId) -> Predicate {
        self.numbers.find(place).map_or(Predicate::FALSE, Predicate::marked)
    }

    fn between_steps(&self) -> Predicate {
        self.marked(self.compiler.places.ready)
    }

    fn settled(&self) -> Predicate {
        let places = self.compiler.places;
        self.between_steps().and(Predicate::AtLeast(self.numbers.place(places.quiet), places.quiet_tokens))
    }

    fn noted(&self, kinds: &[NoteKind]) -> Vec<(TransitionId, Element)> {
        let graph = &self.compiler.graph;
        let notes = with_ids(&graph.edges)
            .flat_map(|(id, edge)| edge.notes.iter().map(move |note| (id, &graph.notes[note.index()])));
        notes.filter(|(_, note)| kinds.contains(&note.kind)).map(|(id, note)| (id, note.element)).collect()
    }

    fn no_dead_parts(&self) -> (Formula, Subjects) {
        let parts = self
            .compiler
            .design
            .elements()
            .into_iter()
            .filter(|it| matches!(it, Element::State(..) | Element::Arrow(..) | Element::Plan(..)));
        let mut reached_by: BTreeMap<Element, Vec<TransitionId>> =
            parts.map(|part| (part, Vec::new())).collect();
        for (id, element) in self.noted(&[NoteKind::Enter, NoteKind::Arrow]) {
            reached_by.entry(element).or_default().push(id);
        }
        let subjects = reached_by.keys().map(|&part| (part, String::new())).collect();
        (Formula::Fires(reached_by.into_values().collect()), subjects)
    }

    /// Judged where the node has settled: a run that cannot settle fails a check of its own.
    fn never_stuck(&self) -> (Formula, Subjects) {
        let Compiler { design, resolved, places, .. } = self.compiler;
        let (mut ways, mut subjects) = (Vec::new(), Vec::new());
        for (instance, own) in resolved.instances.iter().zip(&places.instances) {
            let (drawn, shape) =
                (&design.agents[instance.agent.index()], &resolved.agents[instance.agent.index()].shape);
            let initial: BTreeSet<StateId> = shape.starting_states().collect();
            let mut restful_inside = vec![Vec::new(); drawn.states.len()];
            for (id, _) in
                with_ids::<StateId, _>(&drawn.states).filter(|(_, state)| state.kind != StateKind::Ordinary)
            {
                shape.lineage(id).for_each(|outer| {
                    restful_inside[outer.index()].push(self.marked(own.states[id.index()].place))
                });
            }
            for ((id, state), restful) in with_ids::<StateId, _>(&drawn.states).zip(restful_inside) {
                if state.kind == StateKind::Ordinary && !initial.contains(&id) {
                    let active = self.marked(own.states[id.index()].place);
                    let from = Predicate::All(vec![
                        active.clone(),
                        self.settled(),
                        Predicate::Any(restful.clone()).negated(),
                    ]);
                    let out = if restful.is_empty() {
                        active.negated()
                    } else {
                        // An inner state that the machine only passes through is no rest.
                        Predicate::Any(vec![self.settled().and(Predicate::Any(restful)), active.negated()])
                    };
                    ways.push(Way { from, to: self.between_steps().and(out) });
                    subjects.push((Element::State(instance.agent, id), instance.name.to_string()));
                }
            }
        }
        (Formula::AlwaysPossible(ways), subjects)
    }

    fn property(&self, property: &Property) -> Option<(CheckKind, Formula)> {
        let moment = || if property.every_step { self.between_steps() } else { self.settled() };
        let holds = |expr: &Expr<Ref>| self.predicate(&self.compiler.places.locate(None, expr), true);
        let conditions: Vec<_> =
            property.cases.iter().map(|case| holds(&case.condition)).collect::<Option<_>>()?;
        let each = conditions.iter().map(|condition| moment().and(condition.clone()));
        Some(match property.form {
            ClaimForm::Always => {
                (CheckKind::Always, Formula::Never(moment().and(Predicate::All(conditions).negated())))
            }
            ClaimForm::Never => (CheckKind::Never, Formula::Never(moment().and(Predicate::Any(conditions)))),
            ClaimForm::Possible => (CheckKind::Possible, Formula::Possible(each.collect())),
            ClaimForm::AlwaysPossible => (
                CheckKind::AlwaysPossible,
                Formula::AlwaysPossible(each.map(|to| Way { from: moment(), to }).collect()),
            ),
            ClaimForm::LeadsTo => {
                let ways = each
                    .zip(&property.cases)
                    .map(|(from, case)| Some(Way { from, to: moment().and(holds(&case.outcome)?) }));
                (CheckKind::LeadsTo, Formula::LeadsTo(ways.collect::<Option<_>>()?, self.fairness()))
            }
        })
    }

    /// A command ends or is superseded, a timer fires unless it is cancelled or restarted, work
    /// that is ready again and again gets done, and the network delivers.
    fn fairness(&self) -> Fairness {
        let mut paying: HashMap<Pending, Vec<TransitionId>> = HashMap::new();
        let mut turns: BTreeMap<PlaceId, Vec<TransitionId>> = BTreeMap::new();
        for (id, edge) in with_ids(&self.compiler.graph.edges) {
            let mut pays = |pending| paying.entry(pending).or_default().push(id);
            match edge.start {
                Start::Input(Input::Timer(timer)) => pays(Pending::Timer(timer)),
                Start::Input(Input::Done(role) | Input::Failed(role) | Input::Interrupted(role)) => {
                    pays(Pending::Command(role))
                }
                Start::Input(input @ (Input::Delivery(..) | Input::Receipt(_) | Input::Publication(_))) => {
                    pays(Pending::Network(input))
                }
                Start::Work(cue) => turns.entry(cue).or_default().push(id),
                _ => {}
            }
            for work in &edge.work {
                match *work {
                    Work::StartTimer(timer) | Work::CancelTimer(timer) => pays(Pending::Timer(timer)),
                    Work::Command(role, _) | Work::Dial(role, _) => pays(Pending::Command(role)),
                    _ => {}
                }
            }
        }
        let debts = self
            .under_way()
            .into_iter()
            .filter_map(|(pending, owed)| Some(Debt { owed, paid_by: paying.remove(&pending)? }));
        Fairness { may_rest: self.settled(), debts: debts.collect(), turns: turns.into_values().collect() }
    }

    fn under_way(&self) -> Vec<(Pending, Predicate)> {
        let owed = |(input, places): &(Input, Vec<PlaceId>)| {
            (Pending::Network(*input), Predicate::All(places.iter().map(|&it| self.marked(it)).collect()))
        };
        let mut all: Vec<_> = self.compiler.owed.iter().map(owed).collect();
        for own in &self.compiler.places.instances {
            for (state, timer) in
                own.states.iter().flat_map(|state| state.timers.iter().map(move |timer| (state, timer)))
            {
                let unspent = timer.spent.map_or(Predicate::TRUE, |spent| self.marked(spent.down));
                all.push((Pending::Timer(timer.id), self.marked(state.place).and(unspent)));
            }
            let goals =
                own.goals.iter().flat_map(|goal| [(goal.settle, goal.settling), (goal.retry, goal.resting)]);
            let timers = goals.chain(own.questions.iter().map(|question| (question.timer, question.open)));
            all.extend(timers.map(|(timer, place)| (Pending::Timer(timer), self.marked(place))));
            let actuators =
                own.devices.iter().filter_map(|device| Some((device.role, device.actuator.as_ref()?)));
            all.extend(
                actuators
                    .map(|(role, actuator)| (Pending::Command(role), self.marked(actuator.idle).negated())),
            );
        }
        all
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
                    .push(Predicate::All(cases.assumed.iter().map(|&place| self.marked(place)).collect()));
            }
            cases.tried += 1;
            return (cases.tried <= MOST_CASES).then_some(());
        };
        for (value, place) in self.compiler.graph.values(variable) {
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
