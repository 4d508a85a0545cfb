//! Which methods run, and what share of the work each gets.

use netwright_model::net::Net;

use crate::explicit::{search, sweep, walk};
use crate::question::{Goal, Question};
use crate::race::{Lane, MILLISECOND, Meter, Race, Step};
use crate::structural::{self, Facts, Pools};
use crate::symbolic::order::{self, Style};
use crate::{Engine, Job, symbolic};

/// A plain search goes first. It settles a small net at once, and its traces are shortest ones.
const HEAD_START: u64 = 30 * MILLISECOND;
const HEAD_START_FOR_COUNT: u64 = MILLISECOND;

/// No one order suits every net, so these race, each with its share.
const STYLES: [(Style, u64); 4] = [
    (Style { grouped: true, invariant_weight: 4, upside_down: false }, 100),
    (Style { grouped: true, invariant_weight: 4, upside_down: true }, 100),
    (Style { grouped: false, invariant_weight: 4, upside_down: false }, 100),
    (Style { grouped: false, invariant_weight: 4, upside_down: true }, 100),
];

/// A net for decision diagrams, with what is known of it.
struct Subject<'a> {
    pools: Pools<'a>,
    facts: Facts,
}

pub fn run(job: Job, race: &Race) -> Option<()> {
    let (net, engine) = (job.net, race.limits.engine);
    let uses = |method| engine == method || engine == Engine::Auto;
    if engine == Engine::Auto {
        let only_counts = race.open().iter().all(|question| matches!(question, Question::Count));
        let budget = if only_counts { HEAD_START_FOR_COUNT } else { HEAD_START };
        race.alone(Engine::Explicit, |meter| meter.within(budget, || search::run(net, meter)));
    }
    let open = Some(race.open()).filter(|open| !open.is_empty())?;
    let whole =
        Subject { facts: race.alone(engine, |meter| Facts::find(net, meter))?, pools: Pools::none(net) };
    let pooled = match uses(Engine::Symbolic) && job.levels.is_empty() {
        true => race.alone(engine, |meter| Subject::pooled(net, &open, meter))?,
        false => None,
    };
    let (facts, hinted) = (&whole.facts, order::from_hint(net, job.levels));
    let mut lanes = Vec::new();
    if uses(Engine::Explicit) {
        let (share, threads) = if engine == Engine::Explicit { (100, race.threads()) } else { (50, 1) };
        lanes.push(Lane::new(Engine::Explicit, share, move |meter| {
            match search::needs_graph(meter) || meter.is_unbounded() {
                true => search::run(net, meter),
                false => sweep::run(net, facts, threads, meter),
            }
        }));
    }
    if uses(Engine::Stubborn) {
        lanes.push(Lane::new(Engine::Stubborn, 50, |meter| search::run_stubborn(net, meter)));
    }
    if uses(Engine::Structural) {
        lanes.push(Lane::new(Engine::Structural, 100, |meter| structural::run(net, facts, meter)));
    }
    if uses(Engine::Symbolic) && !job.levels.is_empty() {
        lanes.push(Lane::new(Engine::Symbolic, 1600, |meter| symbolic::run(&whole.pools, &hinted, meter)));
    } else if uses(Engine::Symbolic) {
        let needs_whole = pooled.is_none() || !open.iter().all(symbolic::survives_pooling);
        for Subject { pools, facts } in pooled.iter().chain(needs_whole.then_some(&whole)) {
            for (style, share) in STYLES {
                lanes.push(Lane::new(Engine::Symbolic, share, move |meter| {
                    symbolic::run(pools, &order::choose(&pools.net, facts, style, meter)?, meter)
                }));
            }
        }
    }
    if uses(Engine::Random) {
        lanes.push(Lane::new(Engine::Random, 50, |meter| walk::run(net, meter)));
    }
    race.side_by_side(lanes);
    Some(())
}

impl<'a> Subject<'a> {
    fn pooled(net: &'a Net, open: &[Question], meter: &Meter) -> Step<Option<Self>> {
        if !open.iter().any(symbolic::survives_pooling) {
            return Ok(None);
        }
        let read = |question: &Question<'_>| match *question {
            Question::Reach { goal: Goal::Meets(predicate), .. } => Some(predicate.clone()),
            _ => None,
        };
        let Some(pools) = Pools::find(net, &open.iter().filter_map(read).collect::<Vec<_>>(), meter)? else {
            return Ok(None);
        };
        Ok(Some(Self { facts: Facts::find(&pools.net, meter)?, pools }))
    }
}
