//! Equality and the canonical order, as formulas.

use super::{Guarded, Lazy, Node, Sym, Table, Values};
use bmc_ir::{Kind, Value, with_stack};
use bmc_smt::Bool;

impl Values {
    pub fn eq(&mut self, a: Sym, b: Sym) -> Bool {
        if a == b || (a.is_known() && b.is_known()) {
            return (a == b).into();
        }
        // A known value sorts first, so `b` is symbolic below.
        let (a, b) = (a.min(b), a.max(b));
        if let Node::Choice(cases) = self.node(b)
            && a.is_known()
            && cases[cases.len() - 1].1.is_known()
        {
            return guard_of(cases, a);
        }
        if let Some(&equal) = self.equalities.get(&(a, b)) {
            return equal;
        }
        let equal = if self.is_spent() { Bool::FALSE } else { with_stack(|| self.compare(a, b)) };
        self.equalities.insert((a, b), equal);
        equal
    }

    fn compare(&mut self, a: Sym, b: Sym) -> Bool {
        match (self.node(a).clone(), self.node(b).clone()) {
            (Node::Int(_), _) | (_, Node::Int(_)) if self.is_int(a) && self.is_int(b) => {
                let (a, b) = (self.number(a).value, self.number(b).value);
                self.terms.eq(a, b)
            }
            (Node::Choice(cases), _) => self.holds_of_case(&cases, |values, case| values.eq(case, b)),
            (_, Node::Choice(cases)) => self.holds_of_case(&cases, |values, case| values.eq(a, case)),
            (Node::Bool(a), Node::Bool(b)) => self.terms.iff(a, b),
            (Node::Set(left), Node::Set(right)) => {
                let within = self.subset(&left, &right);
                if within == Bool::FALSE {
                    return within;
                }
                let around = self.subset(&right, &left);
                self.terms.and(within, around)
            }
            (Node::Table(a), Node::Table(b)) if a.kind == b.kind => self.equal_tables(&a, &b),
            (Node::Lazy(Lazy::Integers | Lazy::Naturals | Lazy::Strings), Node::Set(_))
            | (Node::Set(_), Node::Lazy(Lazy::Integers | Lazy::Naturals | Lazy::Strings)) => Bool::FALSE,
            (Node::Lazy(_), Node::Lazy(_) | Node::Set(_)) | (Node::Set(_), Node::Lazy(_)) => {
                self.give_up("a set that is too large to list is compared with another");
                Bool::FALSE
            }
            _ => Bool::FALSE,
        }
    }

    fn holds_of_case(&mut self, cases: &[Guarded], mut test: impl FnMut(&mut Values, Sym) -> Bool) -> Bool {
        let results: Vec<_> = cases.iter().map(|&(guard, case)| (guard, test(self, case))).collect();
        self.select_bool(&results)
    }

    fn equal_tables(&mut self, a: &Table, b: &Table) -> Bool {
        let mut conditions = Vec::with_capacity(a.rows.len());
        for row in a.rows.iter() {
            let other = self.lookup(b, row.key);
            let same = if other.undefined == Bool::TRUE { Bool::FALSE } else { self.eq(row.value, other.value) };
            let matched = self.terms.and(!other.undefined, same);
            match self.terms.implies(row.present, matched) {
                Bool::FALSE => return Bool::FALSE,
                condition => conditions.push(condition),
            }
        }
        for row in b.rows.iter() {
            let present = self.has_key(a, row.key);
            conditions.push(self.terms.implies(row.present, present));
        }
        self.terms.all(conditions)
    }

    /// Whether `a` comes before `b` in the order of [`Value`].
    pub fn less(&mut self, a: Sym, b: Sym) -> Bool {
        if a == b {
            return Bool::FALSE;
        }
        if a.is_known() && b.is_known() {
            return (self.export(a) < self.export(b)).into();
        }
        if let Some(&less) = self.orderings.get(&(a, b)) {
            return less;
        }
        let less = if self.is_spent() { Bool::FALSE } else { with_stack(|| self.order(a, b)) };
        self.orderings.insert((a, b), less);
        less
    }

    fn order(&mut self, a: Sym, b: Sym) -> Bool {
        match (self.node(a).clone(), self.node(b).clone()) {
            (Node::Int(_), _) | (_, Node::Int(_)) if self.is_int(a) && self.is_int(b) => {
                let (a, b) = (self.number(a).value, self.number(b).value);
                self.terms.lt(a, b)
            }
            (Node::Choice(cases), _) => self.holds_of_case(&cases, |values, case| values.less(case, b)),
            (_, Node::Choice(cases)) => self.holds_of_case(&cases, |values, case| values.less(a, case)),
            (Node::Bool(a), Node::Bool(b)) => self.terms.and(!a, b),
            (Node::Set(_), Node::Set(_)) => self.order_sets(a, b),
            (Node::Table(a), Node::Table(b)) if a.kind == b.kind => self.order_tables(&a, &b),
            (Node::Table(a), Node::Table(b)) => (a.kind < b.kind).into(),
            (Node::Lazy(_), Node::Lazy(_)) | (Node::Closure(_), Node::Closure(_)) => {
                self.give_up("operators, or sets that are too large to list, are put in order");
                Bool::FALSE
            }
            (a, b) => (rank(&a) < rank(&b)).into(),
        }
    }

    /// The smaller set is less. At equal size, the one that owns the least member not in both.
    fn order_sets(&mut self, a: Sym, b: Sym) -> Bool {
        let (left, right) = (self.distinct(a), self.distinct(b));
        let (left_size, right_size) = (self.count(&left), self.count(&right));
        let (smaller, same_size) = (self.terms.lt(left_size, right_size), self.terms.eq(left_size, right_size));
        let (only_left, only_right) = (self.restrict(&left, &right, false), self.restrict(&right, &left, false));
        let leads = self.some_precedes_all(&only_left, &only_right);
        let tie_break = self.terms.and(same_size, leads);
        self.terms.or(smaller, tie_break)
    }

    /// By keys, and then by the value of the least key at which the tables differ, or for records the greatest.
    fn order_tables(&mut self, a: &Table, b: &Table) -> Bool {
        let (left, right) = (self.keys(a), self.keys(b));
        let (keys_less, keys_equal) = (self.less(left, right), self.eq(left, right));
        if keys_equal == Bool::FALSE {
            return keys_less;
        }
        let (mut lower, mut higher) = (Vec::new(), Vec::new());
        for row in a.rows.iter() {
            let other = self.lookup(b, row.key).value;
            let (less, equal) = (self.less(row.value, other), self.eq(row.value, other));
            lower.push((self.terms.and(row.present, less), row.key));
            higher.push((self.terms.all([row.present, !less, !equal]), row.key));
        }
        let leads = if a.kind == Kind::Record {
            self.some_follows_all(&lower, &higher)
        } else {
            self.some_precedes_all(&lower, &higher)
        };
        self.terms.ite(keys_equal, leads, keys_less)
    }

    fn some_precedes_all(&mut self, some: &[Guarded], all: &[Guarded]) -> Bool {
        let leaders: Vec<Bool> = some.iter().map(|&(guard, value)| self.is_not_beaten(guard, value, all)).collect();
        self.terms.any(leaders)
    }

    fn some_follows_all(&mut self, some: &[Guarded], all: &[Guarded]) -> Bool {
        let mut leaders = Vec::with_capacity(some.len());
        for &(guard, value) in some {
            let mut conditions = vec![guard];
            for &(present, rival) in all {
                let less = self.less(rival, value);
                conditions.push(self.terms.implies(present, less));
            }
            leaders.push(self.terms.all(conditions));
        }
        self.terms.any(leaders)
    }

    /// `guard`, and no rival that is present is less than `value`.
    pub fn is_not_beaten(&mut self, guard: Bool, value: Sym, rivals: &[Guarded]) -> Bool {
        let beaten = self.lesser(value, rivals);
        let beaten = self.terms.any(beaten);
        self.terms.and(guard, !beaten)
    }

    /// For each rival, whether it is present and less than `value`.
    pub fn lesser(&mut self, value: Sym, rivals: &[Guarded]) -> Vec<Bool> {
        let mut lesser = Vec::with_capacity(rivals.len());
        for &(present, rival) in rivals.iter().filter(|(present, _)| *present != Bool::FALSE) {
            let less = self.less(rival, value);
            lesser.push(self.terms.and(present, less));
        }
        lesser
    }
}

/// The guard of `value` in a list sorted by id.
pub(super) fn guard_of(guarded: &[Guarded], value: Sym) -> Bool {
    guarded.binary_search_by_key(&value, |&(_, case)| case).map_or(Bool::FALSE, |at| guarded[at].0)
}

/// The place of a sort among the variants of [`Value`].
fn rank(node: &Node) -> u8 {
    match node {
        Node::Bool(_) => 0,
        Node::Int(_) | Node::Atom(Value::Int(_)) => 1,
        Node::Atom(Value::Str(_)) => 2,
        Node::Atom(_) => 3,
        Node::Set(_) => 4,
        Node::Table(_) => 5,
        Node::Lazy(_) => 6,
        Node::Closure(_) | Node::Choice(_) | Node::None => 7,
    }
}
