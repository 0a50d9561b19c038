//! Replaces variables by terms, and simplifies the result.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Array, Bool, Id, Node, Num, Terms, Walk};

const NOT_YET: u32 = u32::MAX;

/// A map from fresh variables to terms, applied all at once. It remembers its results.
///
/// Terms were simplified with the variables' bounds and groups in mind, so a result is meaningful only where the
/// replacements respect them.
#[derive(Clone, Default)]
pub struct Substitution {
    replacements: FxHashMap<Id, u32>,
    /// By node, the bits of the `Bool` or `Id` that it becomes.
    images: Vec<u32>,
}

impl Substitution {
    /// Replaces `variable` by `term`.
    pub fn set_bool(&mut self, variable: Bool, term: Bool) {
        self.set(variable.id(), term.negate_if(variable.is_negated()).0);
    }

    /// Replaces `variable` by `term`.
    pub fn set_num(&mut self, variable: Num, term: Num) {
        self.set(variable.id(), term.id().0);
    }

    /// The term after the replacements.
    pub fn bool(&mut self, terms: &mut Terms, term: Bool) -> Bool {
        self.apply(terms, term.id());
        self.bool_image(term)
    }

    /// The term after the replacements.
    pub fn num(&mut self, terms: &mut Terms, term: Num) -> Num {
        self.apply(terms, term.id());
        self.num_image(term)
    }

    fn set(&mut self, variable: Id, image: u32) {
        self.replacements.insert(variable, image);
        // No known result depends on a variable that was never reached.
        if self.images.get(variable.index()).is_some_and(|&known| known != NOT_YET) {
            self.images.clear();
        }
    }

    fn bool_image(&self, term: Bool) -> Bool {
        Bool(self.images[term.id().index()]).negate_if(term.is_negated())
    }

    fn num_image(&self, term: Num) -> Num {
        Num(Id(self.images[term.id().index()]))
    }

    fn array_image(&self, term: Array) -> Array {
        Array(Id(self.images[term.id().index()]))
    }

    fn apply(&mut self, terms: &mut Terms, root: Id) {
        if self.images.len() <= root.index() {
            self.images.resize(root.index() + 1, NOT_YET);
        }
        if self.images[root.index()] != NOT_YET {
            return;
        }
        let mut walk = Walk::new([root]);
        while let Some(id) = walk.next(terms, |id| self.images[id.index()] != NOT_YET) {
            let node = terms.node(id);
            let replacement = if node.is_variable() { self.replacements.get(&id) } else { None };
            self.images[id.index()] = match replacement {
                Some(&image) if !terms.is_quantified(id) => image,
                _ if node.is_bool() => self.rebuild_bool(terms, id).0,
                _ => self.rebuild_number(terms, id).0,
            };
        }
    }

    fn rebuild_bool(&self, terms: &mut Terms, id: Id) -> Bool {
        let image = |term| self.bool_image(term);
        match terms.node(id) {
            Node::Exclusive(_, body) if image(body) != body => image(body),
            Node::And(&[a, b]) => terms.and(image(a), image(b)),
            Node::And(conjuncts) => {
                let conjuncts: SmallVec<Bool, 16> = conjuncts.iter().map(|&conjunct| image(conjunct)).collect();
                terms.all(conjuncts)
            }
            Node::Ite(c, a, b) => terms.ite(image(c), image(a), image(b)),
            Node::AtMost(n, limit) => {
                let limit = terms.num(limit.clone());
                terms.le(self.num_image(n), limit)
            }
            Node::Equals(n, value) => {
                let value = terms.num(value.clone());
                terms.eq(self.num_image(n), value)
            }
            Node::Forall(variables, body) => {
                let variables = variables.to_vec();
                terms.forall(&variables, image(body))
            }
            _ => Bool::of(id),
        }
    }

    fn rebuild_number(&self, terms: &mut Terms, id: Id) -> Id {
        let (bool, num, array) = (|b| self.bool_image(b), |n| self.num_image(n), |a| self.array_image(a));
        match terms.node(id) {
            Node::Bit(condition) => terms.count(&[bool(condition)]).id(),
            Node::Sum(constant, parts) => {
                let parts: Vec<_> = parts.iter().map(|(factor, part)| (factor.clone(), num(*part))).collect();
                terms.sum(constant.clone(), parts).id()
            }
            Node::Mul(a, b) => terms.mul(num(a), num(b)).id(),
            Node::Div(a, b) => terms.div_floor(num(a), num(b)).id(),
            Node::Mod(a, b) => terms.mod_floor(num(a), num(b)).id(),
            Node::Cases(cases, otherwise) => {
                let cases = cases.iter().map(|&(guard, value)| (bool(guard), num(value))).collect();
                terms.cases(cases, num(otherwise)).id()
            }
            Node::Select(a, index) => terms.select(array(a), num(index)).id(),
            Node::ConstArray(value) => terms.const_array(num(value)).id(),
            Node::Store(a, index, value) => terms.store(array(a), num(index), num(value)).id(),
            Node::ChooseArray(c, a, b) => terms.choose_array(bool(c), array(a), array(b)).id(),
            _ => id,
        }
    }
}
