//! Visits terms children first without recursion, since terms can be millions deep.

use super::{Id, Terms};

/// A depth-first walk over the nodes that some roots depend on.
///
/// The caller keeps the table of results, and must have an entry for each node that [`Walk::next`] gave before it
/// asks for another.
pub struct Walk {
    /// Nodes, with whether their children are already above them.
    stack: Vec<(Id, bool)>,
}

impl Walk {
    /// Starts at these roots.
    pub fn new(roots: impl IntoIterator<Item = Id>) -> Walk {
        Walk { stack: roots.into_iter().map(|root| (root, false)).collect() }
    }

    /// A node that is not `done` but whose children are. Nothing below a node that is `done` is visited.
    pub fn next(&mut self, terms: &Terms, done: impl Fn(Id) -> bool) -> Option<Id> {
        while let Some((id, expanded)) = self.stack.pop() {
            if expanded {
                return Some(id);
            }
            if !done(id) {
                self.stack.push((id, true));
                let first_child = self.stack.len();
                terms.node(id).for_each_child(|child| {
                    if !done(child) {
                        self.stack.push((child, false));
                    }
                });
                self.stack[first_child..].reverse();
            }
        }
        None
    }
}
