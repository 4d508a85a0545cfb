//! Seeded random designs: small, lively, and between them using every construct.

mod behaviour;
mod claims;
mod expressions;
mod outline;
mod print;
pub mod tree;

use tree::Tree;

/// What a condition that is watched for may look like.
#[derive(Clone, Copy, PartialEq)]
pub enum Levels {
    /// Its open part is an [`tree::Expr::Level`], so that its meaning is clear without real data.
    Marked,
    Any,
}

/// The same seed always gives the same tree. [`Tree::design`] makes it fit for the compiler.
pub fn generate(seed: u64, levels: Levels) -> Tree {
    let dice = Dice(fastrand::Rng::with_seed(seed).into());
    let (mut tree, wires) = outline::outline(&dice);
    for agent in 0..tree.agents.len() {
        tree.agents[agent] = behaviour::fill(&dice, &tree, &wires, agent, levels);
    }
    tree.claims = claims::claims(&dice, &tree);
    tree
}

pub struct Dice(pub std::cell::RefCell<fastrand::Rng>);

impl Dice {
    pub fn below(&self, bound: usize) -> usize {
        self.0.borrow_mut().usize(..bound)
    }

    pub fn chance(&self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn any<T: Clone>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| self.pick(&items))
    }
}
