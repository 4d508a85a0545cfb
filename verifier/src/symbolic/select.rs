//! The part of a set that satisfies a predicate, and single markings of a set.

use foldhash::{HashMap, HashMapExt};
use netwright_model::formula::Predicate;
use netwright_model::id::PlaceId;
use netwright_model::net::{Arc, Marking};

use super::events::{LinkId, NOTHING};
use super::forest::{EMPTY, FULL, Local, Node};
use super::levels::DISABLED;
use super::saturate::{ANYWHERE, Diagrams};
use crate::race::Step;

/// A weighted sum of tokens that must reach a number.
struct Sum {
    terms: Vec<Vec<(PlaceId, i32)>>,
    lowest: usize,
    /// By a node, and what the levels from there down must still add.
    known: HashMap<(Node, i128), Node>,
}

impl Diagrams<'_, '_> {
    pub fn select(&mut self, set: Node, predicate: &Predicate) -> Step<Node> {
        self.forest.meter.spend(300)?;
        match predicate {
            _ if set == EMPTY => Ok(EMPTY),
            Predicate::AtLeast(place, weight) => self.holding(set, &[Arc { place: *place, weight: *weight }]),
            Predicate::SumAtLeast(terms, least) => {
                let mut sum = Sum {
                    terms: vec![Vec::new(); self.levels.top() + 1],
                    lowest: usize::MAX,
                    known: HashMap::new(),
                };
                for &(place, factor) in terms {
                    let level = self.levels.level_of[place.index()];
                    sum.terms[level].push((place, factor));
                    sum.lowest = sum.lowest.min(level);
                }
                self.reaching(set, i128::from(*least), &mut sum)
            }
            Predicate::Not(inner) => {
                self.select(set, inner).and_then(|part| self.forest.difference(set, part))
            }
            Predicate::All(parts) => parts.iter().try_fold(set, |left, part| self.select(left, part)),
            Predicate::Any(parts) => parts.iter().try_fold(EMPTY, |all, part| {
                self.select(set, part).and_then(|more| self.forest.union(all, more))
            }),
        }
    }

    /// The markings that have at least these tokens.
    pub fn holding(&mut self, set: Node, tokens: &[Arc]) -> Step<Node> {
        self.fire((tokens, tokens), set, ANYWHERE)
    }

    fn reaching(&mut self, set: Node, missing: i128, sum: &mut Sum) -> Step<Node> {
        let level = self.forest.level(set);
        if level < sum.lowest {
            return Ok(if missing <= 0 { set } else { EMPTY });
        }
        if let Some(&known) = sum.known.get(&(set, missing)) {
            return Ok(known);
        }
        let start = self.forest.stack.len();
        for at in self.forest.span(set) {
            let (local, child) = self.forest.branch(at);
            let term = |&(place, factor): &(PlaceId, i32)| {
                i128::from(self.levels.tokens(local, place)) * i128::from(factor)
            };
            let below =
                self.reaching(child, missing - sum.terms[level].iter().map(term).sum::<i128>(), sum)?;
            self.forest.push(local, below);
        }
        let result = self.forest.make(level, start)?;
        if sum.known.len() == sum.known.capacity() {
            self.forest.meter.hold(self.forest.bytes() + sum.known.len() * 3 * 56)?;
        }
        sum.known.insert((set, missing), result);
        Ok(result)
    }

    /// For each list of tokens, whether some marking of the set has at least those.
    pub fn which_are_held<'t>(
        &mut self,
        set: Node,
        lists: impl Iterator<Item = &'t [Arc]>,
    ) -> Step<Vec<bool>> {
        let layers = self.forest.layers(set)?;
        let is_held = |tokens| {
            let chain = self.events.chain(&mut self.levels, (tokens, tokens), NOTHING);
            for &node in layers.get(self.events.link(chain).level as usize).into_iter().flatten() {
                if self.passes(node, chain)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        lists.map(is_held).collect()
    }

    fn passes(&mut self, set: Node, chain: LinkId) -> Step<bool> {
        // No image is ever asked for within the empty set, so the key is free.
        let (link, key) = (self.events.link(chain), [set, EMPTY, chain]);
        if let Some(known) = (link.level == 0).then_some(FULL).or_else(|| self.forest.recall(key)) {
            return Ok(known == FULL);
        }
        let (is_tested, mut passes) = (link.level as usize == self.forest.level(set), false);
        for at in self.forest.span(set) {
            let (local, child) = self.forest.branch(at);
            self.forest.meter.spend(25)?;
            if !is_tested || self.levels.apply(link.change, local) != DISABLED {
                passes = self.passes(child, if is_tested { link.next } else { chain })?;
            }
            if passes {
                break;
            }
        }
        self.forest.remember(key, if passes { FULL } else { EMPTY }).map(|_| passes)
    }

    pub fn contains(&self, mut set: Node, marking: &Marking) -> bool {
        while set > FULL {
            let local = self.levels.known_local(self.forest.level(set), marking);
            set = local.map_or(EMPTY, |local| self.forest.child(set, local));
        }
        set == FULL
    }

    /// One marking of a set that is not empty. Local markings with low numbers turned up early, so
    /// they tend to lie near the start.
    pub fn pick(&self, mut set: Node) -> Marking {
        let mut marking = Marking(vec![0; self.levels.level_of.len()]);
        while let Some(&(local, child)) = self.forest.branches(set).first() {
            self.write(self.forest.level(set), local, &mut marking);
            set = child;
        }
        marking
    }

    pub fn marking(&self, locals: &[Local]) -> Marking {
        let mut marking = Marking(vec![0; self.levels.level_of.len()]);
        locals.iter().enumerate().for_each(|(level, &local)| self.write(level, local, &mut marking));
        marking
    }

    fn write(&self, level: usize, local: Local, marking: &mut Marking) {
        self.levels
            .marking(level, local)
            .iter()
            .for_each(|&(place, tokens)| marking.0[place.index()] = tokens);
    }
}
