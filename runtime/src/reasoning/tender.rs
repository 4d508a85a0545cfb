//! The manager's side of the improved contract net: whom to invite, whose bid to accept, and what to
//! think of each bidder afterwards.

use netwright_model::design::{Better, Screening};
use netwright_model::program::reasoner::{Call, Tender, field};
use netwright_model::value::Value;

use super::{Record, listed, short};

/// Past this many kinds of task, the records of the one that was screened longest ago are forgotten.
const MOST_KINDS: usize = 64;

struct Round<'a> {
    tender: &'a Tender,
    record: &'a mut Record,
    /// The kind of task that the record's capacities and cooperation levels are for.
    task: Value,
    /// Those of the other kinds: each a list of the kind and the two tables.
    shelf: Value,
    /// For each that was invited: the list of its numbers, false if it refused, or missing.
    answers: Value,
    /// The outsider that was invited last.
    outsider: Value,
}

pub fn call(tender: &Tender, call: Call, record: &mut Record, arguments: &[Value]) -> Option<String> {
    let [task, shelf, answers, outsider] = record.memory();
    let mut round = Round { tender, record, task, shelf, answers, outsider };
    let (first, rest) = arguments.split_first().unwrap_or((&Value::Missing, &[]));
    let Screening { reward, penalty, doubt, .. } = tender.screening;
    let one = std::slice::from_ref(first);
    let why = match call {
        Call::Screen => Some(round.screen(first)),
        Call::Open => {
            round.open(tender.bidders.iter().filter(|it| first.items().contains(it)).cloned().collect())
        }
        Call::Bid => round.answer(first, Value::List(rest.into())),
        Call::Refuse => round.answer(first, Value::Bool(false)),
        Call::Award => Some(round.award(arguments)),
        Call::Succeeded => round.judge(one, reward, reward, "did its task"),
        Call::SucceededAlone => round.judge(one, reward, -reward, "did its task alone"),
        Call::Failed => round.judge(one, -penalty, -penalty, "failed its task"),
        Call::Doubt => round.judge(first.items(), -doubt, 0.0, "made no usable bid"),
        _ => None,
    };
    let Round { task, shelf, answers, outsider, .. } = round;
    record.remember([task, shelf, answers, outsider]);
    why
}

impl Round<'_> {
    /// In the bidders' order.
    fn standings(&self, field: &str) -> Vec<f64> {
        let standing = |bidder| self.record.get(field).lookup(bidder).as_number();
        self.tender.bidders.iter().map(|it| standing(it).unwrap_or(self.tender.screening.start)).collect()
    }

    fn set_standings(&mut self, field: &str, standings: &[f64]) {
        // Rounded, so that a penalty of 0.2 from 0.5 leaves exactly the 0.3 that a designer wrote.
        let numbers = standings.iter().map(|it| Value::number((it.clamp(0.0, 1.0) * 1e9).round() / 1e9));
        self.record.set(field, Value::table(self.tender.bidders.iter().cloned().zip(numbers)));
    }

    fn turn_to(&mut self, task: &Value) {
        let (own, mut others): (Vec<_>, Vec<_>) =
            self.shelf.items().iter().cloned().partition(|it| it.items().first() == Some(task));
        let mut leaving = vec![std::mem::replace(&mut self.task, task.clone())];
        for (at, field) in [field::CAPACITY, field::COOPERATION].into_iter().enumerate() {
            leaving.push(self.record.get(field).clone());
            self.record
                .set(field, own.first().and_then(|it| it.items().get(at + 1)).cloned().unwrap_or_default());
        }
        others.insert(0, Value::List(leaving.into()));
        self.shelf = Value::List(others.into_iter().take(MOST_KINDS - 1).collect());
    }

    fn screen(&mut self, task: &Value) -> String {
        if *task != self.task {
            self.turn_to(task);
        }
        let Tender { bidders, screening: Screening { able, trusted, outsiders, recovery, .. }, .. } =
            self.tender;
        let (mut capacity, cooperation) =
            (self.standings(field::CAPACITY), self.standings(field::COOPERATION));
        let (capable, unable): (Vec<_>, Vec<_>) = (0..bidders.len()).partition(|&at| capacity[at] >= *able);
        // The bar falls to the average, so that the first class is never empty while anyone is able.
        let average = capable.iter().map(|&at| cooperation[at]).sum::<f64>() / capable.len() as f64;
        let (first, mut second): (Vec<_>, Vec<_>) =
            capable.into_iter().partition(|&at| cooperation[at] >= trusted.min(average - 1e-9));
        let last = bidders.iter().position(|bidder| *bidder == self.outsider);
        second.sort_by_key(|&at| Some(at) <= last);
        let (lucky, waiting) = second.split_at(second.len().min(*outsiders as usize));
        lucky.last().into_iter().for_each(|&at| self.outsider = bidders[at].clone());
        unable.iter().for_each(|&at| capacity[at] += recovery);
        self.set_standings(field::CAPACITY, &capacity);
        self.set_standings(field::COOPERATION, &cooperation);
        let is_invited = |at: &usize| first.contains(at) || lucky.contains(at);
        self.open((0..bidders.len()).filter(is_invited).map(|at| bidders[at].clone()).collect());

        let classes = [
            (&first[..], "invites", "able and trusted"),
            (lucky, "invites", "an outsider in turn"),
            (waiting, "leaves out", "not trusted"),
            (&unable, "leaves out", "not able"),
        ];
        let told =
            classes.into_iter().filter(|(class, ..)| !class.is_empty()).map(|(class, verb, reason)| {
                format!("{verb} {} as {reason}", listed(class.iter().map(|&at| &bidders[at]), ""))
            });
        told.collect::<Vec<_>>().join("; ")
    }

    fn open(&mut self, invited: Vec<Value>) -> Option<String> {
        self.answers = Value::Missing;
        self.record.set(field::COMPLETE, Value::Bool(invited.is_empty()));
        self.record.set(field::INVITED, Value::List(invited.into()));
        self.decide(Value::Missing, Vec::new(), Vec::new(), Vec::new());
        None
    }

    fn decide(
        &mut self,
        winner: Value,
        rejected: Vec<Value>,
        declined: Vec<Value>,
        scores: Vec<(Value, Value)>,
    ) {
        self.record.set(field::WINNER, winner);
        self.record.set(field::REJECTED, Value::List(rejected.into()));
        self.record.set(field::DECLINED, Value::List(declined.into()));
        self.record.set(field::SCORE, Value::table(scores));
    }

    /// A later answer replaces a bidder's earlier one. One that was not invited has no say.
    fn answer(&mut self, bidder: &Value, bid: Value) -> Option<String> {
        let invited = self.record.get(field::INVITED).items();
        let at = invited.iter().position(|other| other == bidder)?;
        let mut answers = self.answers.items().to_vec();
        answers.resize(invited.len(), Value::Missing);
        answers[at] = bid;
        self.record.set(field::COMPLETE, Value::Bool(!answers.contains(&Value::Missing)));
        self.answers = Value::List(answers.into());
        None
    }

    /// `terms` has each criterion's weight and limit.
    fn award(&mut self, terms: &[Value]) -> String {
        let (criteria, invited) = (&self.tender.criteria, self.record.get(field::INVITED).clone());
        let term = |at: usize| terms.get(at).and_then(Value::as_number);
        // Turned so that more is better.
        let signed =
            |at: usize, number: f64| if criteria[at].better == Better::Higher { number } else { -number };
        let admitted = |bid: &[Value]| -> Option<Vec<f64>> {
            let numbers = criteria.iter().enumerate().map(|(at, criterion)| {
                let number = signed(at, bid.get(at)?.as_number()?);
                (!criterion.has_limit || number >= signed(at, term(2 * at + 1)?)).then_some(number)
            });
            numbers.collect()
        };
        let bids = invited.items().iter().zip(self.answers.items());
        let bids: Vec<_> = bids.filter(|(_, answer)| matches!(answer, Value::List(_))).collect();
        let usable: Vec<_> =
            bids.iter().filter_map(|(who, bid)| Some((*who, admitted(bid.items())?))).collect();
        let weights: Vec<_> = (0..criteria.len()).map(|at| term(2 * at).unwrap_or(0.0).max(0.0)).collect();
        let (mut scores, total) =
            (vec![f64::from(weights.iter().all(|it| *it == 0.0)); usable.len()], weights.iter().sum::<f64>());
        for (at, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            let all = usable.iter().map(|(_, numbers)| numbers[at]);
            let (worst, best) =
                (all.clone().fold(f64::INFINITY, f64::min), all.clone().fold(f64::MIN, f64::max));
            for (score, number) in scores.iter_mut().zip(all) {
                *score += weight / total * if best > worst { (number - worst) / (best - worst) } else { 1.0 };
            }
        }
        let best = (0..usable.len()).reduce(|best, at| if scores[at] > scores[best] { at } else { best });
        let winner = best.map(|at| usable[at].0.clone()).unwrap_or_default();
        let is_usable = |who: &Value| usable.iter().any(|(other, _)| *other == who);
        let scored = usable.iter().zip(&scores).map(|((who, _), score)| (*who, *score));
        let others = scored.clone().filter(|(who, _)| **who != winner);
        let mut why = match best {
            None => format!(
                "has no usable bid from {}",
                listed(invited.items(), "anyone, since it invited nobody")
            ),
            Some(at) => format!(
                "accepts {winner}, which scores {} against {}",
                short(scores[at]),
                listed(others.map(|(who, score)| format!("{who}'s {}", short(score))), "no other")
            ),
        };
        let outside: Vec<_> = bids.iter().map(|(who, _)| *who).filter(|who| !is_usable(who)).collect();
        if !outside.is_empty() {
            why += &format!("; {} bid outside the limits", listed(outside, ""));
        }
        let rejected = bids.iter().map(|(who, _)| (*who).clone()).filter(|who| *who != winner).collect();
        let declined = invited.items().iter().filter(|who| !is_usable(who)).cloned().collect();
        let scores = scored.map(|(who, score)| (who.clone(), Value::number(score))).collect();
        self.decide(winner, rejected, declined, scores);
        why
    }

    fn judge(&mut self, who: &[Value], capacity: f64, cooperation: f64, deed: &str) -> Option<String> {
        let bidders = &self.tender.bidders;
        let judged: Vec<_> = (0..bidders.len()).filter(|&at| who.contains(&bidders[at])).collect();
        judged.first()?;
        for (field, change) in [(field::CAPACITY, capacity), (field::COOPERATION, cooperation)] {
            let mut standings = self.standings(field);
            judged.iter().for_each(|&at| standings[at] += change);
            self.set_standings(field, &standings);
        }
        let (capacity, cooperation) = (self.standings(field::CAPACITY), self.standings(field::COOPERATION));
        let told = judged.iter().map(|&at| {
            format!(
                "{} (capacity now {}, cooperation {})",
                bidders[at],
                short(capacity[at]),
                short(cooperation[at])
            )
        });
        Some(format!("{} {deed}", listed(told, "")))
    }
}
