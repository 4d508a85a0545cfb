//! Checks a tender.

use super::{Checking, Reasoning, by_name, takes};
use crate::design::{self, Screening};
use crate::expr::Expr;
use crate::label::syntax::{Name, Term};
use crate::problem::Mistake;
use crate::program::reasoner::{Call, Criterion, Method, Tender, field};
use crate::resolve::lookup::Scope;
use crate::resolve::{Ref, Resolver, Type, find_agent, whole};
use crate::value::Value;

impl Resolver<'_> {
    fn bidder_type(&self, tender: &design::Tender) -> Type {
        find_agent(self.design, &whole(&tender.bidders)).map_or(Type::Any, |agent| Type::Agents(vec![agent]))
    }

    pub(super) fn tender_fields(&self, tender: &design::Tender) -> Vec<(&'static str, Type)> {
        let bidder = Box::new(self.bidder_type(tender));
        let lists =
            [field::INVITED, field::REJECTED, field::DECLINED].map(|it| (it, Type::List(bidder.clone())));
        let tables = [field::SCORE, field::CAPACITY, field::COOPERATION]
            .map(|it| (it, Type::Table(bidder.clone(), Box::new(Type::Number))));
        [(field::COMPLETE, Type::Bool), (field::WINNER, *bidder)]
            .into_iter()
            .chain(lists)
            .chain(tables)
            .collect()
    }
}

pub fn resolve(check: &mut Checking, scope: &Scope, drawn: &design::Tender) -> Reasoning {
    let resolved = &scope.resolver.resolved;
    let agent = check.keep(&drawn.bidders, find_agent(scope.resolver.design, &whole(&drawn.bidders)));
    let instances = agent.into_iter().flat_map(|agent| resolved.instances_of(agent));
    check.names("criteria", drawn.criteria.iter().map(|it| &it.name), &[]);
    let Screening { start, able, trusted, reward, penalty, doubt, recovery, outsiders: _ } = drawn.screening;
    if ![start, able, trusted, reward, penalty, doubt, recovery].iter().all(|it| (0.0..=1.0).contains(it)) {
        check.refuse("the numbers of its screening are from 0 to 1");
    } else if reward >= penalty {
        check.refuse(
            "its reward must be smaller than its penalty, or a bidder that fails half its tasks is kept",
        );
    } else if start < able {
        check.refuse("its bidders must start as able, or nobody is invited");
    }
    let mut reads = Vec::new();
    let criteria = drawn.criteria.iter().map(|it| {
        reads.push(check.term(scope, &it.weight, &Type::Number, Ok(Value::number(1.0))));
        reads.push(check.term(scope, &it.limit, &Type::Number, Ok(Value::Missing)));
        Criterion { name: it.name.clone(), better: it.better, has_limit: !it.limit.trim().is_empty() }
    });
    let tender = Tender {
        criteria: criteria.collect(),
        bidders: instances.map(|id| resolved.instance(id).name.clone()).collect(),
        screening: drawn.screening,
    };
    Reasoning { method: Method::Tender(tender), reads }
}

pub fn arguments(
    scope: &Scope,
    tender: &design::Tender,
    call: Call,
    word: &Name,
    arguments: &[Term],
) -> Result<Vec<Expr<Ref>>, Mistake> {
    let bidder = scope.resolver.bidder_type(tender);
    Ok(match (call, arguments) {
        (Call::Screen, [task]) => match scope.term(task, None)? {
            (_, ty @ (Type::List(_) | Type::Table(..) | Type::Record(_))) => {
                return Err(scope.not_a(task, "a kind of task, such as a text", &ty));
            }
            (task, _) => vec![task],
        },
        (Call::Screen, _) => return Err(takes(word, "the kind of task, or nothing")),
        (Call::Open | Call::Doubt, [list]) => vec![scope.list_of(list, &bidder)?],
        (Call::Open | Call::Doubt, _) => return Err(takes(word, "a list of bidders")),
        (Call::Bid, [who]) if tender.criteria.is_empty() => vec![scope.term_of(who, &bidder)?],
        (Call::Bid, [who, terms]) => {
            let known: Vec<_> = tender.criteria.iter().map(|it| (&it.name, Type::Number)).collect();
            let values = by_name(scope, terms, "a criterion of this tender", &known)?;
            if let Some(at) = values.iter().position(|value| *value == Expr::Const(Value::Missing)) {
                return Err(Mistake::new(&terms.span, format!("this bid lacks `{}`", known[at].0)));
            }
            [vec![scope.term_of(who, &bidder)?], values].concat()
        }
        (Call::Bid, _) => return Err(takes(word, "the bidder, and then `criterion: number` pairs")),
        (_, [who]) => vec![scope.term_of(who, &bidder)?],
        _ => return Err(takes(word, "the bidder")),
    })
}
