//! A reachable marking that lies many rounds deep, for saturation to start from as well.
//!
//! Where a round of a protocol moves just one of n alike parts into some state, saturation needs n
//! rounds, and builds the sets for "at most k are there" on its way. From a marking in which all are
//! there it gets the rest at once. Any reachable marking is a sound start, so guessing is free.

use fastrand::Rng;
use netwright_model::id::{PlaceId, TransitionId};
use netwright_model::net::{Marking, Net};

use crate::explicit::walker::Walker;
use crate::matrix::Columns;
use crate::race::{MILLISECOND, Meter, Step};

const FEWEST_ALIKE: usize = 6;
const WORK_IN_ALL: u64 = 1000 * MILLISECOND;
/// For each place of a kind: how many firings a run may go without filling one more.
const PATIENCE: usize = 60;

struct Climber<'a, 'm> {
    net: &'a Net,
    meter: &'a Meter<'m>,
    walker: Walker<'a>,
    random: Rng,
}

fn filled(marking: &Marking, kind: &[PlaceId]) -> usize {
    kind.iter().filter(|&&place| marking.is_marked(place)).count()
}

/// Places are taken to be of one kind if they are equally far from the ends of their levels.
pub fn find(net: &Net, levels: &[Vec<PlaceId>], meter: &Meter) -> Step<Option<Marking>> {
    let kinds = (0..)
        .map(|at| levels.iter().filter_map(|level| level.iter().nth_back(at).copied()).collect::<Vec<_>>());
    let kinds: Vec<_> = kinds.take_while(|kind| kind.len() >= FEWEST_ALIKE).collect();
    let (mut climber, mut found) =
        (Climber { net, meter, walker: Walker::new(net), random: Rng::with_seed(0) }, Vec::new());
    let columns = Columns::new(net);
    meter.within(WORK_IN_ALL, || {
        for (kind, usual) in kinds.iter().zip(climber.usual_peaks(&kinds)?) {
            if usual > 0 && 4 * usual <= 3 * kind.len() {
                let peak = climber.climb(kind, &columns)?;
                found.extend(
                    Some((filled(&peak, kind) - usual.min(filled(&peak, kind)), peak)).filter(|it| it.0 > 1),
                );
            }
        }
        Ok(())
    })?;
    found.sort_by_key(|(gain, _)| std::cmp::Reverse(*gain));
    Ok(found.into_iter().next().map(|(_, marking)| marking))
}

impl Climber<'_, '_> {
    /// Fires a transition that is not banned, and says among how many it was chosen.
    fn step(&mut self, banned: &[bool]) -> Step<Option<(TransitionId, usize)>> {
        let allowed: Vec<_> =
            self.walker.enabled().iter().copied().filter(|id| !banned[id.index()]).collect();
        let Some(&id) = self.random.choice(&allowed) else { return Ok(None) };
        self.meter.spend(100 + 2 * allowed.len())?;
        Ok(self.walker.fire(id, self.meter)?.then_some((id, allowed.len())))
    }

    /// The most places of each kind that a plain random run fills at once.
    fn usual_peaks(&mut self, kinds: &[Vec<PlaceId>]) -> Step<Vec<usize>> {
        let (mut peaks, banned) = (vec![0; kinds.len()], vec![false; self.net.transitions.len()]);
        self.walker.restart(&self.net.initial_marking(), self.meter)?;
        for _ in 0..3 * PATIENCE * kinds.first().map_or(0, Vec::len) {
            if self.step(&banned)?.is_none() {
                self.walker.restart(&self.net.initial_marking(), self.meter)?;
            }
            self.meter.spend(self.net.places.len())?;
            peaks
                .iter_mut()
                .zip(kinds)
                .for_each(|(peak, kind)| *peak = filled(&self.walker.marking, kind).max(*peak));
        }
        Ok(peaks)
    }

    /// A run that never empties a place of this kind. Where it gets stuck, its last choice is banned too.
    fn climb(&mut self, kind: &[PlaceId], columns: &Columns) -> Step<Marking> {
        let mut banned = vec![false; self.net.transitions.len()];
        kind.iter()
            .flat_map(|place| &columns.lowerers[place.index()])
            .for_each(|id| banned[id.index()] = true);
        let (mut peak, mut idle, mut last_choice) = (self.net.initial_marking(), 0, None);
        self.walker.restart(&peak, self.meter)?;
        while idle < PATIENCE * kind.len() {
            idle += 1;
            match (self.step(&banned)?, last_choice.take()) {
                (Some((id, choices)), earlier) => last_choice = if choices > 1 { Some(id) } else { earlier },
                (None, None) => break,
                (None, Some(id)) => {
                    banned[id.index()] = true;
                    self.walker.restart(&peak, self.meter)?;
                }
            }
            if filled(&self.walker.marking, kind) > filled(&peak, kind) {
                (peak, idle) = (self.walker.marking.clone(), 0);
            }
        }
        Ok(peak)
    }
}
