//! Dropping the impossible parts of a state before the next step reads it.
//!
//! Merging over-approximates: a set gains candidates that no execution puts there, and they breed more at each step.
//! Dropping those whose guards cannot hold keeps the layout close to what is reachable.

use super::{Node, Row, Sym, Values};
use bmc_ir::{HashSet, with_stack};
use bmc_smt::Bool;

impl Values {
    /// Adds the conditions whose impossibility would shrink a value that matters only under `context`.
    pub fn doubts(&mut self, value: Sym, context: Bool, doubts: &mut Vec<Bool>) {
        self.rebuild(value, context, &mut |condition| {
            doubts.push(condition);
            true
        });
    }

    /// The value without the parts that need one of the `impossible` conditions, which come from [`Values::doubts`].
    pub fn pruned(&mut self, value: Sym, context: Bool, impossible: &HashSet<Bool>) -> Sym {
        self.rebuild(value, context, &mut |condition| !impossible.contains(&condition))
    }

    fn rebuild(&mut self, value: Sym, context: Bool, possible: &mut dyn FnMut(Bool) -> bool) -> Sym {
        if value.is_known() || self.is_spent() {
            return value;
        }
        with_stack(|| match self.node(value).clone() {
            Node::Bool(truth) => {
                let (truth, _) = self.decided(truth, context, possible);
                self.bool(truth)
            }
            Node::Choice(cases) => {
                let mut kept = Vec::with_capacity(cases.len());
                for &(guard, case) in cases.iter() {
                    let inside = self.terms.and(context, guard);
                    if inside != Bool::FALSE && possible(inside) {
                        kept.push((guard, self.rebuild(case, inside, possible)));
                    }
                }
                if kept.iter().any(|&(_, case)| matches!(self.node(case), Node::Choice(_))) {
                    self.select(&kept)
                } else {
                    self.choice(kept)
                }
            }
            Node::Set(members) => {
                let rows = members.iter().map(|&(present, key)| Row { key, present, value: Sym::TRUE });
                let kept: Vec<Row> = rows.map(|row| self.rebuild_row(row, context, possible)).collect();
                let set = self.set_as_given(kept.into_iter().map(|row| (row.present, row.key)).collect());
                self.stored(set)
            }
            Node::Table(table) if table.array.is_none() => {
                let kept = table.rows.iter().map(|&row| self.rebuild_row(row, context, possible)).collect();
                self.table(table.kind, kept, table.is_list)
            }
            _ => value,
        })
    }

    fn rebuild_row(&mut self, row: Row, context: Bool, possible: &mut dyn FnMut(Bool) -> bool) -> Row {
        match self.decided(row.present, context, possible) {
            (Bool::FALSE, _) => Row { present: Bool::FALSE, ..row },
            (present, inside) => Row {
                key: self.rebuild(row.key, inside, possible),
                present,
                value: self.rebuild(row.value, inside, possible),
            },
        }
    }

    /// The condition, as a constant if only one outcome is possible, and the context in which it holds.
    fn decided(&mut self, condition: Bool, context: Bool, possible: &mut dyn FnMut(Bool) -> bool) -> (Bool, Bool) {
        let (holds, fails) = (self.terms.and(context, condition), self.terms.and(context, !condition));
        if holds == Bool::FALSE || !possible(holds) {
            (Bool::FALSE, holds)
        } else if fails == Bool::FALSE || !possible(fails) {
            (Bool::TRUE, holds)
        } else {
            (condition, holds)
        }
    }
}
