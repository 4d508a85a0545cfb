//! Which methods run, and what share of the work each gets.

use netwright_model::net::Net;

use crate::explicit::stubborn::{self, Route};
use crate::explicit::{search, sweep, walk};
use crate::question::{Answer, Goal, Question};
use crate::race::{Lane, MILLISECOND, Meter, Quits, Race, Step};
use crate::reduction::{Pools, Reduced};
use crate::structural::{self, Facts};
use crate::symbolic::order::{self, Style};
use crate::symbolic::rehearse;
use crate::{Engine, Job, symbolic};

/// A plain search goes first. It settles a small net at once, and its traces are shortest ones.
const HEAD_START: u64 = 30 * MILLISECOND;
/// Most designs are small, and one with few instances does not suit decision diagrams.
const HEAD_START_FOR_DESIGN: u64 = 150 * MILLISECOND;
const HEAD_START_FOR_COUNT: u64 = MILLISECOND;

/// No one order suits every net, so these race, each with its share.
const STYLES: [(Style, u64); 5] = [
    (Style { grouped: true, arranged: true, upside_down: false }, 150),
    (Style { grouped: true, arranged: true, upside_down: true }, 100),
    (PLAIN, 100),
    (Style { upside_down: true, ..PLAIN }, 50),
    (Style { arranged: false, ..PLAIN }, 50),
];
const PLAIN: Style = Style { grouped: false, arranged: true, upside_down: false };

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
        let budget = match (only_counts, job.levels.is_empty()) {
            (true, _) => HEAD_START_FOR_COUNT,
            (false, true) => HEAD_START,
            (false, false) => HEAD_START_FOR_DESIGN,
        };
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
    let (mut lanes, is_bounded) = (Vec::new(), !facts.bounds.contains(&None));
    if uses(Engine::Explicit) {
        let threads = if engine == Engine::Explicit { race.threads() } else { 1 };
        lanes.push(Lane::new(Engine::Explicit, 400, move |meter| {
            meter.set_quits(Quits::IfVast { is_bounded });
            match search::needs_graph(meter) || meter.is_unbounded() {
                true => search::run(net, meter),
                false => sweep::run(net, facts, threads, meter),
            }
        }));
    }
    if engine == Engine::Stubborn {
        let search =
            |meter: &Meter| each_goal(meter, |goal| stubborn::find(net, goal, Route::Shortest, meter));
        lanes.push(Lane::new(engine, 100, search));
    }
    // In a design every step touches the places that say whether it has settled, so little can go.
    if engine == Engine::Reduced || engine == Engine::Auto && job.levels.is_empty() {
        lanes.extend(reduced_lanes(net));
    }
    if uses(Engine::Structural) {
        lanes.push(Lane::new(Engine::Structural, 100, |meter| structural::run(net, facts, meter)));
    }
    if uses(Engine::Symbolic) && !job.levels.is_empty() {
        lanes.push(Lane::new(Engine::Symbolic, 1600, |meter| {
            symbolic::run(&whole.pools, &hinted, true, meter)
        }));
        // A group in the hint may have too many markings of its own.
        lanes.extend(whole.lanes().into_iter().take(1));
    } else if uses(Engine::Symbolic) {
        let needs_whole = pooled.is_none() || !open.iter().all(symbolic::survives_pooling);
        lanes.extend(pooled.iter().chain(needs_whole.then_some(&whole)).flat_map(Subject::lanes));
    }
    if uses(Engine::Random) {
        lanes.push(Lane::new(Engine::Random, 50, move |meter| walk::run(net, is_bounded, meter)));
    }
    race.side_by_side(lanes);
    Some(())
}

fn each_goal(meter: &Meter, mut attempt: impl FnMut(Goal) -> Step<Option<Answer>>) -> Step {
    let goals = meter.questions().filter(|(_, question)| matches!(question, Question::Reach { .. }));
    meter.in_turn(goals.collect(), 40 * MILLISECOND..=u64::MAX, |_, question| match question {
        Question::Reach { goal, .. } => attempt(goal),
        _ => Ok(None),
    })
}

fn reduced_lanes(net: &Net) -> [Lane<'_>; 3] {
    let lane = |share, method: fn(&Reduced, &Meter) -> Step<Option<Answer>>| {
        Lane::new(Engine::Reduced, share, move |meter| {
            each_goal(meter, |goal| {
                let reduced = Reduced::new(net, goal, meter)?;
                let answer = method(&reduced, meter)?.map(|it| reduced.restore(it, meter)).transpose()?;
                if let (Goal::Dead, Some(Answer::Found(found))) = (goal, &answer) {
                    walk::answer_with_dead_end(net, &found.trace, meter)?;
                }
                Ok(answer)
            })
        })
    };
    [
        lane(100, |reduced, meter| stubborn::find(&reduced.net, reduced.goal(), Route::Guided, meter)),
        lane(50, |reduced, meter| match reduced.is_much_smaller() {
            true => structural::refute(&reduced.net, reduced.goal(), meter),
            false => Ok(None),
        }),
        lane(150, |reduced, meter| {
            if !reduced.is_much_smaller() {
                return Ok(None);
            }
            meter.set_quits(Quits::IfOvertaken);
            let order = order::choose(&reduced.net, &Facts::find(&reduced.net, meter)?, STYLES[0].0, meter)?;
            symbolic::find(&reduced.net, &order, reduced.goal(), meter).map(Some)
        }),
    ]
}

impl<'a> Subject<'a> {
    fn lanes(&self) -> Vec<Lane<'_>> {
        let Self { pools, facts } = self;
        let lane = |style, share, rehearses: bool| {
            Lane::new(Engine::Symbolic, share, move |meter| {
                meter.set_quits(Quits::IfOvertaken);
                let order = order::choose(&pools.net, facts, style, meter)?;
                let order = if rehearses { rehearse::improve(&pools.net, order, meter)? } else { order };
                symbolic::run(pools, &order, false, meter)
            })
        };
        let styles = STYLES.into_iter().filter(|(style, _)| !style.grouped || facts.has_exclusive_sets());
        let rehearsed = rehearse::is_possible(&pools.net).then(|| lane(PLAIN, 300, true));
        styles.map(|(style, share)| lane(style, share, false)).chain(rehearsed).collect()
    }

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
