//! Cuts a failing design down, so that it can be read.

use crate::designs::tree::*;

/// Counts the cuts that it is offered, and makes only one of them.
struct Knife {
    left: usize,
    has_cut: bool,
}

impl Knife {
    fn cuts(&mut self) -> bool {
        let is_now = self.left == 0 && !self.has_cut;
        self.has_cut |= is_now;
        self.left = self.left.saturating_sub(1);
        is_now
    }

    fn list<T>(&mut self, items: &mut Vec<T>) {
        items.retain(|_| !self.cuts());
    }

    fn condition(&mut self, condition: &mut Option<Expr>) {
        condition.take_if(|_| self.cuts());
    }

    fn tree(&mut self, tree: &mut Tree) {
        // A claim may be all that keeps a device's reports in the net.
        let is_report = |part: &Expr| matches!(part, Expr::Reported | Expr::Contact);
        tree.claims.retain(|claim| {
            claim.each.is_some() && claim.condition.parts().into_iter().any(is_report) || !self.cuts()
        });
        for agent in &mut tree.agents {
            self.list(&mut agent.arrows);
            for arrow in &mut agent.arrows {
                self.list(&mut arrow.actions);
                self.condition(&mut arrow.guard);
            }
            for state in &mut agent.states {
                self.list(&mut state.entry);
                self.list(&mut state.exit);
                self.list(&mut state.defer);
                self.list(&mut state.ignore);
            }
            for goal in &mut agent.goals {
                self.condition(&mut goal.drop);
                self.list(&mut goal.inhibits);
                goal.initial = goal.initial && !self.cuts();
            }
            agent.plans.iter_mut().for_each(|plan| self.condition(&mut plan.context));
        }
    }
}

pub fn shrink(mut tree: Tree, fails: impl Fn(&Tree) -> bool) -> Tree {
    let (mut position, mut has_shrunk) = (0, false);
    loop {
        let (mut smaller, mut knife) = (tree.clone(), Knife { left: position, has_cut: false });
        knife.tree(&mut smaller);
        if !knife.has_cut {
            return if has_shrunk { shrink(tree, fails) } else { tree };
        } else if fails(&smaller) {
            (tree, has_shrunk) = (smaller, true);
        } else {
            position += 1;
        }
    }
}
