//! Checks a planner.

use std::cell::{Cell, RefCell};

use super::{Checking, Reasoning};
use crate::design;
use crate::expr::{Expr, Op};
use crate::program::reasoner::{Aim, Fact, Method, Move, Planner, field};
use crate::resolve::lookup::Scope;
use crate::resolve::{Ref, Type, whole};
use crate::value::Value;

pub fn fields(planner: &design::Planner) -> Vec<(&str, Type)> {
    let moves: Vec<_> = planner.moves.iter().map(|it| it.name.clone()).collect();
    let aims = Type::List(Box::new(Type::Symbols(planner.aims.iter().map(|it| it.name.clone()).collect())));
    vec![
        (field::NEXT, Type::Symbols([vec![Planner::NONE.to_owned()], moves.clone()].concat())),
        (field::MOVES, Type::List(Box::new(Type::Symbols(moves)))),
        (field::AIMS, aims.clone()),
        (field::DROPPED, aims),
        (field::COST, Type::Number),
        (field::ENERGY, Type::Number),
    ]
}

pub fn resolve(check: &mut Checking, outer: &Scope, drawn: &design::Planner) -> Reasoning {
    check.names("facts", drawn.facts.iter().map(|it| &it.name), &[]);
    check.names("moves", drawn.moves.iter().map(|it| &it.name), &[Planner::NONE]);
    check.names("aims", drawn.aims.iter().map(|it| &it.name), &[]);
    let reads = RefCell::new(Vec::new());
    let consults = Cell::new(false);
    let close = |expr: Expr<Ref>| {
        consults.set(consults.get() || expr.applies(Op::Consult));
        expr.substitute(&|read| match *read {
            Ref::Local(fact) => Expr::Read(fact),
            _ => {
                let (mut reads, read) = (reads.borrow_mut(), Expr::Read(*read));
                let at = reads.iter().position(|other| *other == read).unwrap_or(reads.len());
                if at == reads.len() {
                    reads.push(read);
                }
                Expr::Read(drawn.facts.len() + at)
            }
        })
    };
    let (mut inner, mut facts) = (outer.clone(), Vec::new());
    for (at, fact) in drawn.facts.iter().enumerate() {
        let ty = check.keep(&fact.values, outer.resolver.finite_type(&fact.values)).unwrap_or(Type::Any);
        let now = check.term(outer, &fact.now, &ty, Err(&format!("the present value of `{}`", fact.name)));
        let values = ty.values(&outer.resolver.resolved);
        facts.push(Fact { name: fact.name.clone(), values, now: close(now) });
        check.keep(&fact.name, inner.bind(&whole(&fact.name), (Expr::Read(Ref::Local(at)), ty)));
    }
    let always = || Ok(Value::Bool(true));
    let moves = drawn.moves.iter().map(|it| {
        let does = check.keep(&it.does, inner.local_assignments(&it.does, "a fact of this planner"));
        Move {
            name: Value::symbol(&it.name),
            needs: close(check.term(&inner, &it.needs, &Type::Bool, always())),
            does: does.into_iter().flatten().map(|(fact, value)| (fact, close(value))).collect(),
            cost: close(check.term(&inner, &it.cost, &Type::Number, Ok(Value::number(1.0)))),
            energy: close(check.term(&inner, &it.energy, &Type::Number, Ok(Value::number(0.0)))),
        }
    });
    let moves = moves.collect();
    let aims = drawn.aims.iter().map(|it| {
        let what = format!("the condition of `{}`", it.name);
        Aim {
            name: Value::symbol(&it.name),
            wanted: close(check.term(outer, &it.wanted, &Type::Bool, always())),
            condition: close(check.term(&inner, &it.condition, &Type::Bool, Err(&what))),
        }
    });
    let aims = aims.collect();
    let budget = (!drawn.budget.trim().is_empty())
        .then(|| close(check.term(outer, &drawn.budget, &Type::Number, Err("the budget"))));
    let planner = Planner { facts, moves, aims, budget };
    if !(1..=Planner::MOST_AIMS).contains(&planner.aims.len()) {
        check.refuse(format!("a planner has from 1 to {} aims", Planner::MOST_AIMS));
    }
    if consults.get() {
        check.refuse("a planner cannot put queries; store their answers in beliefs first");
    }
    if planner.situations().is_none() {
        check.refuse(format!(
            "the combinations of its facts' values, times its moves, are more than {}; use fewer",
            Planner::MOST_WORK
        ));
    }
    Reasoning { method: Method::Planner(planner), reads: reads.into_inner() }
}
