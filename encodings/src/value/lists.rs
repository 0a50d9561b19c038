//! Lists: tables with keys `1..n`, where row i is present when the length is at least i.

use super::{Eval, Guarded, Row, Sym, Table, Values};
use bmc_ir::{Kind, Op};
use bmc_smt::Bool;

impl Values {
    /// A list from items whose guards each imply the one before.
    pub fn list(&mut self, kind: Kind, items: impl IntoIterator<Item = Guarded>) -> Sym {
        let items = items.into_iter().take_while(|(present, _)| *present != Bool::FALSE);
        let rows = items.zip(1..).map(|((present, value), at)| Row { key: self.natural(at), present, value }).collect();
        self.table(kind, rows, true)
    }

    /// The items in order. Undefined where the keys are not `1..n`.
    pub fn items(&mut self, table: &Table) -> Eval<Vec<Guarded>> {
        let mut items: Vec<Guarded> = Vec::with_capacity(table.rows.len());
        let mut reached = Bool::TRUE;
        while items.len() < table.rows.len() {
            let key = self.natural(items.len() + 1);
            let item = self.lookup(table, key);
            reached = if table.is_list { !item.undefined } else { self.terms.and(reached, !item.undefined) };
            if reached == Bool::FALSE {
                break;
            }
            items.push((reached, item.value));
        }
        if table.is_list {
            return items.into();
        }
        let mut indices: Vec<Guarded> = items.iter().zip(1..).map(|(item, at)| (item.0, self.natural(at))).collect();
        indices.sort_by_key(|&(_, index)| index);
        let keys: Vec<Guarded> = table.rows.iter().map(|row| (row.present, row.key)).collect();
        Eval { undefined: !self.subset(&keys, &indices), value: items }
    }

    /// Applies an operation to the list in a value. Anything else is undefined.
    pub fn on_list(&mut self, value: Sym, mut operation: impl FnMut(&mut Values, Kind, &[Guarded]) -> Eval) -> Eval {
        self.on_table(value, |values, table| {
            let items = values.items(table);
            let result = operation(values, table.kind, &items.value);
            values.tainted(result, items.undefined)
        })
    }

    /// Each length that the list can have, with the condition that it does.
    fn lengths(&mut self, items: &[Guarded]) -> Vec<(Bool, usize)> {
        let reaches = |length: usize| {
            if length == 0 { Bool::TRUE } else { items.get(length - 1).map_or(Bool::FALSE, |item| item.0) }
        };
        let exact = (0..=items.len()).map(|length| (self.terms.and(reaches(length), !reaches(length + 1)), length));
        exact.filter(|(guard, _)| *guard != Bool::FALSE).collect()
    }

    pub fn length(&mut self, items: &[Guarded]) -> Sym {
        let cases: Vec<Guarded> = self.lengths(items).into_iter().map(|(guard, n)| (guard, self.natural(n))).collect();
        self.select(&cases)
    }

    /// Adds an item at the end, where `guard` holds.
    pub fn push(&mut self, items: &mut Vec<Guarded>, (guard, item): Guarded) {
        if guard == Bool::FALSE {
            return;
        }
        items.push((Bool::FALSE, Sym::NONE));
        for at in (0..items.len()).rev() {
            let (present, old) = items[at];
            if present == Bool::TRUE {
                break;
            }
            let follows = if at == 0 { guard } else { self.terms.and(guard, items[at - 1].0) };
            // An item that is present implies the one before, so a sure push needs no disjunction.
            let reached = if guard == Bool::TRUE { follows } else { self.terms.or(present, follows) };
            items[at] = (reached, self.ite(present, old, item));
        }
    }

    /// The list of the items that are present, without gaps.
    pub fn compact(&mut self, kind: Kind, sparse: &[Guarded]) -> Sym {
        let mut items = Vec::with_capacity(sparse.len());
        for &item in sparse {
            if !self.is_spent() {
                self.push(&mut items, item);
            }
        }
        self.list(kind, items)
    }

    pub fn concat(&mut self, kind: Kind, first: &[Guarded], second: &[Guarded]) -> Sym {
        let joined = |(guard, length): (Bool, usize)| {
            let head = first[..length].iter().map(|&(_, item)| (Bool::TRUE, item));
            (guard, head.chain(second.iter().copied()).collect::<Vec<_>>())
        };
        let cases: Vec<_> = self.lengths(first).into_iter().map(joined).collect();
        let cases: Vec<Guarded> = cases.into_iter().map(|(guard, items)| (guard, self.list(kind, items))).collect();
        self.merge(&cases)
    }

    pub fn reverse(&mut self, kind: Kind, items: &[Guarded]) -> Sym {
        let backwards = |length: usize| items[..length].iter().rev().map(|&(_, item)| (Bool::TRUE, item));
        let lengths = self.lengths(items).into_iter();
        let cases: Vec<Guarded> = lengths.map(|(guard, length)| (guard, self.list(kind, backwards(length)))).collect();
        self.merge(&cases)
    }

    /// The items after the first `skip`, up to the one numbered `last`. Undefined unless `0 <= skip <= last <= length`.
    pub fn slice(&mut self, kind: Kind, items: &[Guarded], skip: Sym, last: Sym) -> Eval {
        let (zero, length) = (self.natural(0), self.length(items));
        let in_range = [(zero, skip), (skip, last), (last, length)].map(|(low, high)| self.at_most(low, high));
        let in_range = self.conjunction(&in_range);
        let mut kept = Vec::with_capacity(items.len());
        for (&(_, item), number) in items.iter().zip(1..) {
            let number = self.natural(number);
            kept.push((self.at_most(number, last).value, item));
        }
        let mut cases = Vec::new();
        for start in 0..=items.len() {
            let number = self.natural(start);
            let starts_here = self.eq(skip, number);
            if starts_here != Bool::FALSE {
                cases.push((starts_here, self.list(kind, kept[start..].iter().copied())));
            }
        }
        Eval { value: self.merge(&cases), undefined: self.terms.or(in_range.undefined, !in_range.value) }
    }

    /// `index + offset`, to move between counting from 0 and from 1.
    pub fn shifted(&mut self, index: Sym, offset: i64) -> Eval {
        let offset = self.int(offset);
        self.arithmetic(&Op::Add, index, offset)
    }
}
