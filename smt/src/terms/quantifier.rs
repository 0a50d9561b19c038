//! Universal quantification.

use rustc_hash::FxHashSet;

use super::{Bool, Id, Node, Num, Terms, Walk};
use crate::Substitution;

impl Terms {
    /// `body` holds for all values of the fresh variables made after [`len`](Self::len) was `since`.
    ///
    /// Only Z3 decides such terms.
    pub fn forall_inputs(&mut self, since: usize, body: Bool) -> Bool {
        // The quantifier binds copies of the inputs, which no later substitution can capture or replace.
        let inputs = self.variables_since(since, body);
        let first_copy = self.len();
        let mut renaming = Substitution::default();
        let mut groups = FxHashSet::default();
        for input in inputs {
            match self.node(input) {
                Node::OneOf(group) if groups.insert(group) => {
                    let copies = self.one_of(group.size as usize);
                    group.members().zip(copies).for_each(|(member, copy)| renaming.set_bool(member, copy));
                }
                Node::FreshBool => renaming.set_bool(Bool::of(input), self.fresh_bool()),
                Node::FreshNum => {
                    let (low, high) = self.bounds(Num(input));
                    renaming.set_num(Num(input), self.fresh_num(low, high));
                }
                _ => {}
            }
        }
        let copies: Vec<Id> = self.ids_from(first_copy).collect();
        self.quantified.extend(&copies);
        let body = renaming.bool(self, body);
        self.forall(&copies, body)
    }

    pub(crate) fn forall(&mut self, variables: &[Id], body: Bool) -> Bool {
        if variables.is_empty() || body.constant().is_some() {
            body
        } else {
            self.intern_bool(Node::Forall(variables, body))
        }
    }

    /// Whether a variable belongs to a quantifier.
    pub(crate) fn is_quantified(&self, variable: Id) -> bool {
        self.quantified.contains(&variable)
    }

    fn variables_since(&self, since: usize, body: Bool) -> Vec<Id> {
        let (mut seen, mut variables) = (FxHashSet::default(), Vec::new());
        let mut walk = Walk::new([body.id()]);
        while let Some(id) = walk.next(self, |id| id.index() < since || seen.contains(&id)) {
            seen.insert(id);
            if self.node(id).is_variable() && !self.is_quantified(id) {
                variables.push(id);
            }
        }
        variables
    }
}
