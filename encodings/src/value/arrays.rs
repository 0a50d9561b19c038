//! Tables as SMT arrays from row numbers to integers, so that a write at an unknown key is one term and not one for
//! each row. Booleans are held as 0 and 1.

use super::{Guarded, Node, Sym, Table, Values};
use bmc_smt::{Array, Bool, Num};

/// What every row of an array holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Int,
    Bool,
}

impl Values {
    /// The table as an array, if the encoding wants that and it maps fixed keys to values of one sort that fits.
    pub fn as_array(&mut self, table: &Table) -> Option<Sym> {
        let element = self.element_of(table).filter(|_| self.encoding.is_array(table.rows.len()))?;
        let is_fixed = table.rows.iter().all(|row| row.present == Bool::TRUE && row.key.is_known());
        if !is_fixed || table.rows.iter().any(|row| self.element(row.value) != Some(element)) {
            return None;
        }
        let zero = self.terms.num(0);
        let mut array = self.terms.const_array(zero);
        for (at, row) in table.rows.iter().enumerate() {
            let (index, number) = (self.terms.num(at as i64), self.pack(row.value));
            array = self.terms.store(array, index, number);
        }
        Some(self.with_array(table, array))
    }

    /// The value in the one of `rows` whose condition holds.
    pub fn read_array(&mut self, table: &Table, array: Array, rows: &[(Bool, usize)]) -> Sym {
        let index = self.row_number(rows);
        let number = self.terms.select(array, index);
        if self.element_of(table) == Some(Element::Int) {
            return self.int_term(number);
        }
        let zero = self.terms.num(0);
        let is_false = self.terms.eq(number, zero);
        self.bool(!is_false)
    }

    /// The table with a new value in the one of `rows` that has `key`, if it is an array that can hold that value.
    pub fn write_array(&mut self, table: &Table, key: Sym, rows: &[(Bool, usize)], value: Sym) -> Option<Sym> {
        let array = table.array.filter(|_| self.element(value) == self.element_of(table))?;
        let (index, number) = (self.row_number(rows), self.pack(value));
        let (stored, is_present) = (self.terms.store(array, index, number), self.has_key(table, key));
        let array = self.terms.choose_array(is_present, stored, array);
        Some(self.with_array(table, array))
    }

    /// One array for all branches, if each is an array with the same keys and sort of values.
    pub fn merge_arrays(&mut self, branches: &[Guarded]) -> Option<Sym> {
        let tables: Vec<Table> = branches.iter().map(|&(_, value)| self.as_table(value)).collect::<Option<_>>()?;
        let (first, mut array) = (&tables[0], tables[0].array?);
        for (&(guard, _), table) in branches.iter().zip(&tables).skip(1) {
            let has_same_keys = table.rows.iter().map(|row| row.key).eq(first.rows.iter().map(|row| row.key));
            let other = table.array.filter(|_| has_same_keys && self.element_of(table) == self.element_of(first))?;
            array = self.terms.choose_array(guard, other, array);
        }
        Some(self.with_array(first, array))
    }

    /// A table with the keys of `like` and the values of `array`.
    fn with_array(&mut self, like: &Table, array: Array) -> Sym {
        let mut rows = like.rows.to_vec();
        for (at, row) in rows.iter_mut().enumerate() {
            row.value = self.read_array(like, array, &[(Bool::TRUE, at)]);
        }
        if rows.iter().all(|row| row.value.is_known()) {
            return self.table(like.kind, rows, like.is_list);
        }
        self.intern(Node::Table(Table { rows: rows.into(), array: Some(array), ..like.clone() }))
    }

    fn row_number(&mut self, rows: &[(Bool, usize)]) -> Num {
        let numbers: Vec<_> = rows.iter().map(|&(equal, at)| (equal, self.terms.num(at as i64))).collect();
        if numbers.is_empty() { self.terms.num(0) } else { self.terms.select_num(&numbers) }
    }

    fn pack(&mut self, value: Sym) -> Num {
        match *self.node(value) {
            Node::Bool(truth) => self.terms.count(&[truth]),
            _ => self.number(value).value,
        }
    }

    fn element(&self, value: Sym) -> Option<Element> {
        match self.node(value) {
            Node::Bool(_) => Some(Element::Bool),
            _ => self.is_int(value).then_some(Element::Int),
        }
    }

    fn element_of(&self, table: &Table) -> Option<Element> {
        self.element(table.rows.first()?.value)
    }
}
