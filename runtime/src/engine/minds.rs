//! A run's reasoners: calling them, asking them, and carrying what they remember.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use netwright_model::expr::Expr;
use netwright_model::program::reasoner::{Call, field};
use netwright_model::program::{Input, LogLevel, OpenId, Program, Source};
use netwright_model::value::Value;

use super::run::Run;
use super::tables::Tables;
use super::{Effect, Engine, Learned, Millis, Unfit};
use crate::reasoning::{Mind, Record};

/// Among what is learned: the last time on the minds' clock.
const CLOCK: &str = "minds' clock";

/// Ends the key of a mind's cases.
const CASES: &str = " these cases";

/// Whether what is learned under this key is a table of pages, of which few change from save to save.
pub fn holds_cases(key: &str) -> bool {
    key.ends_with(CASES)
}

fn memory_key(program: &Program, belief: OpenId) -> String {
    format!("{} remembers", program.open_beliefs[belief.index()].key)
}

impl Run {
    /// The minds' clock is the time of day at the start, unless that is before what they remember.
    pub fn recall(&mut self, tables: &Tables, learned: &Learned, unix_millis: Millis) {
        let last = learned.get(CLOCK).and_then(Value::as_number).unwrap_or(0.0) as Millis;
        self.epoch = unix_millis.max(last).saturating_sub(self.now);
        let recall = |(&belief, knowledge): (&OpenId, &crate::reasoning::Knowledge)| {
            let key = memory_key(&tables.program, belief);
            let [cases, memory] =
                [key.clone() + CASES, key].map(|key| learned.get(&key).unwrap_or(&Value::Missing));
            (belief, knowledge.recall(memory, cases))
        };
        self.minds = tables.knowledge.iter().map(recall).collect();
    }

    pub fn memories(&self, program: &Program) -> Learned {
        let clock =
            (!self.minds.is_empty()).then(|| (CLOCK.to_owned(), Value::number(self.minds_time() as f64)));
        let memories = self.minds.iter().flat_map(|(&belief, mind)| {
            let key = memory_key(program, belief);
            mind.cases().map(|cases| (key.clone() + CASES, cases)).into_iter().chain([(key, mind.memory())])
        });
        memories.chain(clock).collect()
    }

    pub fn minds_time(&self) -> Millis {
        self.now.saturating_add(self.epoch)
    }

    /// Has each mind take in the time that has passed, and any new triples, rules or records.
    pub fn review_minds(&mut self, tables: &Tables) {
        for timer in tables.program.knowledge().filter_map(|(_, reasoner)| reasoner.timer) {
            self.timers.start(timer, self.now);
        }
    }

    /// The same at once, so that a fresh run does not act on a situation or a shift that has lapsed since the last.
    pub fn bring_minds_up_to_date(&mut self, tables: &Tables) {
        self.minds.values_mut().for_each(Mind::start_afresh);
        tables.knowledge.keys().for_each(|&belief| self.reason(tables, belief, Call::Review, &[]));
    }

    fn explain(&mut self, tables: &Tables, belief: OpenId, why: &str) {
        let Some(drawn) = &tables.program.open_beliefs[belief.index()].reasoner else { return };
        let text = format!("{}: {why}", drawn.name);
        self.effects.push(Effect::Log { instance: drawn.instance, level: LogLevel::Info, text });
    }

    pub fn reason(&mut self, tables: &Tables, belief: OpenId, call: Call, arguments: &[Expr<Source>]) {
        let arguments: Vec<_> = arguments.iter().map(|argument| self.eval(tables, argument)).collect();
        let (time, value) = (self.minds_time(), &mut self.open[belief.index()]);
        if let Some(reasoner) = &tables.reasoners[belief.index()] {
            reasoner
                .call(call, value, &arguments)
                .into_iter()
                .for_each(|why| self.explain(tables, belief, &why));
        } else if let Some(mind) = self.minds.get_mut(&belief) {
            let reasons = mind.call(call, value, &arguments, time, &self.records);
            let deadline =
                mind.deadline().map(|it| it.saturating_sub(self.epoch).max(self.now.saturating_add(1)));
            let timer = tables.program.open_beliefs[belief.index()].reasoner.as_ref().and_then(|it| it.timer);
            // A review that is due sooner stays, since it may be for new triples or rules.
            if let Some((timer, deadline)) = timer.zip(deadline)
                && self.timers.deadline(timer).is_none_or(|old| deadline < old)
            {
                self.timers.start(timer, deadline);
            }
            reasons.iter().for_each(|why| self.explain(tables, belief, why));
        }
    }

    /// A query is explained whenever it has other arguments or another answer than it had last.
    pub fn eval(&mut self, tables: &Tables, expr: &Expr<Source>) -> Value {
        let read = |source: &Source| self.read(tables, source);
        if self.minds.is_empty() {
            return expr.eval(&read);
        }
        let asked = RefCell::new(Vec::new());
        let value = expr.eval_with(&read, &|graph, operands| {
            let Some((belief, query, answer, why)) = self.consult(graph, operands) else {
                return Value::Missing;
            };
            asked.borrow_mut().push((
                (belief, query),
                [operands, std::slice::from_ref(&answer)].concat(),
                why,
            ));
            answer
        });
        for (query, exchange, why) in asked.into_inner() {
            let belief = query.0;
            if self.answers.get(&query) != Some(&exchange) {
                self.answers.insert(query, exchange);
                let mut record = Record::of(&self.open[belief.index()]);
                record.set(field::WHY, Value::Text(why.as_str().into()));
                self.open[belief.index()] = record.into();
                self.explain(tables, belief, &why);
            }
        }
        value
    }

    fn consult(&self, graph: &Source, operands: &[Value]) -> Option<(OpenId, Arc<str>, Value, String)> {
        let (&Source::Open(belief), [Value::Text(query), arguments @ ..]) = (graph, operands) else {
            return None;
        };
        let (answer, why) = self.minds.get(&belief)?.consult(query, arguments, self.minds_time())?;
        Some((belief, Arc::clone(query), answer, why))
    }
}

impl Engine {
    /// Takes the triples, queries and rules of a program that has the same digest, and restarts no agent.
    pub fn revise(&mut self, program: Arc<Program>, now: Millis) -> Result<(), Unfit> {
        if program.knowledge().eq(self.program().knowledge()) {
            return Ok(());
        }
        (program.digest() == self.program().digest()).then_some(()).ok_or(Unfit::Snapshot)?;
        let tables = Arc::new(Tables::new(program).ok_or(Unfit::Program)?);
        self.advance(now);
        self.settle();
        let (memories, time) = (self.run.memories(&tables.program), self.run.minds_time());
        self.run.recall(&tables, &memories, time);
        self.tables = Arc::clone(&tables);
        for timer in tables.program.knowledge().filter_map(|(_, reasoner)| reasoner.timer) {
            self.settle();
            self.run.timers.cancel(timer);
            self.take(Input::Timer(timer));
        }
        Ok(())
    }

    /// Replaces the site's records without restarting any agent.
    pub fn set_tables(&mut self, records: Vec<Value>, now: Millis) {
        if records != self.run.records && records.len() == self.run.records.len() {
            self.advance(now);
            self.settle();
            self.run.records = records;
            self.take(Input::SiteChanged);
            self.run.review_minds(&self.tables);
        }
    }

    /// What a belief holds beside its value.
    pub fn mind(&self, belief: &Source) -> Option<&Mind> {
        let Source::Open(belief) = belief else { return None };
        self.run.minds.get(belief)
    }

    /// The last reason of each mind that has given any.
    pub fn reasons(&self) -> BTreeMap<OpenId, String> {
        let why = |&belief: &OpenId| match Record::of(&self.run.open[belief.index()]).get(field::WHY) {
            Value::Text(why) => Some((belief, why.to_string())),
            _ => None,
        };
        self.run.minds.keys().filter_map(why).collect()
    }

    /// Milliseconds since 1970, as observations and events are dated. It never goes back.
    pub fn minds_time(&self) -> Millis {
        self.run.minds_time()
    }

    /// As `Expr::eval_with` wants it.
    pub fn consult(&self, graph: &Source, operands: &[Value]) -> Value {
        self.run.consult(graph, operands).map_or(Value::Missing, |(.., answer, _)| answer)
    }
}
