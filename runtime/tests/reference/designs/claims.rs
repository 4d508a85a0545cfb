//! Random properties of every form.

use super::Dice;
use super::tree::*;

pub fn claims(dice: &Dice, tree: &Tree) -> Vec<Claim> {
    let claim = |at: usize| {
        let each = crowd(dice, tree).filter(|_| dice.chance(55));
        let mut start = condition(dice, tree, each);
        let form = match at {
            0 => Form::Always,
            1 => Form::Never,
            2 => Form::Possible,
            3 => Form::AlwaysPossible,
            4 => Form::LeadsTo(condition(dice, tree, each)),
            _ => {
                start = atom(dice, tree, each);
                Form::LeadsTo(Expr::Not(start.clone().into()))
            }
        };
        Claim { each, form, condition: start, at_every_step: dice.chance(30) }
    };
    let mut claims: Vec<Claim> = (0..7).map(claim).collect();
    for (at, agent) in tree.agents.iter().enumerate() {
        // Whether a state must be left turns on each thing that a fair run owes.
        let first = Some(Who { agent: at, index: 0 });
        claims.extend(
            (0..agent.states.len()).map(|state| Expr::Of(first, at, Expr::State(state).into())).map(
                |active| Claim {
                    each: None,
                    form: Form::LeadsTo(Expr::Not(active.clone().into())),
                    condition: active,
                    at_every_step: false,
                },
            ),
        );
        let reports = [(agent.heeds_reports, Expr::Reported), (agent.has_contact, Expr::Contact)];
        claims.extend(reports.into_iter().filter(|(is_heeded, _)| *is_heeded).map(|(_, report)| Claim {
            each: Some(at),
            form: Form::AlwaysPossible,
            condition: Expr::Of(None, at, report.into()).binary("!=", Expr::Word("unknown")),
            at_every_step: false,
        }));
        claims.extend(agent.heeds_offline.map(|_| Claim {
            each: Some(at),
            form: Form::AlwaysPossible,
            condition: Expr::Of(None, at, Expr::Offline.into()),
            at_every_step: false,
        }));
    }
    claims
}

fn crowd(dice: &Dice, tree: &Tree) -> Option<usize> {
    dice.any((0..tree.agents.len()).filter(|&agent| tree.agents[agent].instances > 1))
}

fn condition(dice: &Dice, tree: &Tree, bound: Option<usize>) -> Expr {
    let part = || condition(dice, tree, bound);
    match (dice.below(10), crowd(dice, tree).filter(|_| bound.is_none())) {
        (0 | 1, _) => part().binary(dice.pick(&["and", "or"]), part()),
        (2, _) => Expr::Not(part().into()),
        (3..=5, Some(agent)) => {
            Expr::Over(dice.pick(&["every", "some"]), agent, condition(dice, tree, Some(agent)).into())
        }
        (3..=6, _) if bound.is_some() => {
            let agent = bound.unwrap();
            let is_first = Expr::Bound.binary("==", Expr::Instance(Who { agent, index: 0 }));
            is_first.binary(dice.pick(&["and", "or"]), atom(dice, tree, bound))
        }
        _ => atom(dice, tree, bound),
    }
}

fn atom(dice: &Dice, tree: &Tree, bound: Option<usize>) -> Expr {
    let who = dice.pick(&tree.instances());
    let (who, agent) = bound.map_or((Some(who), who.agent), |agent| (None, agent));
    let me = &tree.agents[agent];
    let of = |part: Expr| Expr::Of(who, agent, part.into());
    let is = |part: Expr, words: &[&'static str]| of(part).binary("==", Expr::Word(dice.pick(words)));
    let mut atoms: Vec<Expr> = (0..me.states.len()).map(Expr::State).map(of).collect();
    atoms.extend((0..me.goals.len()).map(Expr::Goal).chain((0..me.plans.len()).map(Expr::Plan)).map(of));
    atoms.extend(me.beliefs.iter().enumerate().filter_map(|(at, belief)| match belief.ty {
        Type::Bool => Some(of(Expr::Belief(at))),
        Type::Int(_) => Some(of(Expr::Belief(at)).binary(dice.pick(&["<", "==", ">"]), Expr::Int(1))),
        Type::Mode => Some(is(Expr::Belief(at), &MODES)),
        Type::Peer(_) => Some(is(Expr::Belief(at), &["nobody"])),
        _ => None,
    }));
    atoms.extend(me.lock.map(|_| is(Expr::Commanded, me.orders())));
    atoms.extend(me.heeds_reports.then(|| is(Expr::Reported, me.reports())));
    atoms.extend(me.has_contact.then(|| is(Expr::Contact, &["open", "unknown"])));
    atoms.extend(me.heeds_offline.map(|_| of(Expr::Offline)));
    atoms.extend(tree.has_schedule.then_some(Expr::Schedule));
    dice.pick(&atoms)
}
