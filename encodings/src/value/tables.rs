//! Functions, maps, records, tuples and variants, as rows that may be absent.

use super::{Eval, Guarded, Node, Row, Sym, Table, Values};
use bmc_ir::Kind;
use bmc_smt::Bool;

impl Table {
    pub fn row(&self, key: Sym) -> Option<&Row> {
        self.rows.binary_search_by_key(&key, |row| row.key).ok().map(|at| &self.rows[at])
    }

    fn has_known_keys(&self) -> bool {
        self.rows.last().is_none_or(|row| row.key.is_known())
    }
}

impl Values {
    /// A table from rows whose keys are never equal while both are present.
    pub fn table(&mut self, kind: Kind, mut rows: Vec<Row>, is_list: bool) -> Sym {
        rows.retain(|row| row.present != Bool::FALSE);
        rows.sort_by_key(|row| row.key);
        if rows.array_windows().any(|[a, b]| a.key == b.key) {
            rows = rows.chunk_by(|a, b| a.key == b.key).map(|same| self.joined_row(same)).collect();
        }
        if let (Kind::Variant, [only]) = (kind, &mut rows[..]) {
            only.present = Bool::TRUE;
        }
        // A known table must have one id, whatever built it.
        let is_list = if rows.iter().all(|row| row.present == Bool::TRUE) {
            rows.iter().all(|row| self.small_int(row.key).is_some_and(|key| 1 <= key && key <= rows.len() as i64))
        } else {
            is_list
        };
        self.intern(Node::Table(Table { kind, rows: rows.into(), is_list, array: None }))
    }

    fn joined_row(&mut self, same: &[Row]) -> Row {
        let values: Vec<Guarded> = same.iter().map(|row| (row.present, row.value)).collect();
        let present = self.terms.any(same.iter().map(|row| row.present));
        Row { key: same[0].key, present, value: self.merge(&values) }
    }

    pub fn as_table(&self, value: Sym) -> Option<Table> {
        if let Node::Table(table) = self.node(value) { Some(table.clone()) } else { None }
    }

    /// Applies an operation to the table in a value. Anything else is undefined.
    pub fn on_table(&mut self, value: Sym, mut operation: impl FnMut(&mut Values, &Table) -> Eval) -> Eval {
        self.lift(value, |values, case| {
            values.as_table(case).map_or(Eval::UNDEFINED, |table| operation(values, &table))
        })
    }

    pub fn keys(&mut self, table: &Table) -> Sym {
        self.set_as_given(table.rows.iter().map(|row| (row.present, row.key)).collect())
    }

    /// The rows whose key may equal `key`, by number, each with the condition that it does.
    fn matches(&mut self, table: &Table, key: Sym) -> Vec<(Bool, usize)> {
        let position = |key: Sym| table.rows.binary_search_by_key(&key, |row| row.key).ok();
        if table.has_known_keys() {
            match self.node(key) {
                _ if key.is_known() => return position(key).map(|at| (Bool::TRUE, at)).into_iter().collect(),
                Node::Choice(cases) if cases[cases.len() - 1].1.is_known() => {
                    return cases.iter().filter_map(|&(guard, case)| Some((guard, position(case)?))).collect();
                }
                _ => {}
            }
        }
        let all = table.rows.iter().enumerate().map(|(at, row)| (self.eq(row.key, key), at));
        all.filter(|(equal, _)| *equal != Bool::FALSE).collect()
    }

    pub fn has_key(&mut self, table: &Table, key: Sym) -> Bool {
        if key.is_known() && table.has_known_keys() {
            return table.row(key).map_or(Bool::FALSE, |row| row.present);
        }
        let keys: Vec<Guarded> = table.rows.iter().map(|row| (row.present, row.key)).collect();
        // By cases, a key that is always one of the table's is seen to be so.
        match self.cases(key, keys.len().max(2)).filter(|_| table.has_known_keys()) {
            Some(cases) => {
                let found: Vec<_> = cases.iter().map(|&(guard, case)| (guard, self.contains(&keys, case))).collect();
                self.select_bool(&found)
            }
            None => self.contains(&keys, key),
        }
    }

    pub fn lookup(&mut self, table: &Table, key: Sym) -> Eval {
        if key.is_known() && table.has_known_keys() {
            return table.row(key).map_or(Eval::UNDEFINED, |row| Eval { value: row.value, undefined: !row.present });
        }
        let matches = self.matches(table, key);
        let value = if let Some(array) = table.array {
            self.read_array(table, array, &matches)
        } else {
            // Known keys exclude each other whether or not their rows are present.
            let found = |&(equal, at): &(Bool, usize)| {
                let row = table.rows[at];
                (if table.has_known_keys() { equal } else { self.terms.and(equal, row.present) }, row.value)
            };
            let found: Vec<Guarded> = matches.iter().map(found).collect();
            self.select(&found)
        };
        Eval { value, undefined: !self.has_key(table, key) }
    }

    /// The table with a new value for `key`. A missing key changes nothing.
    pub fn replace(&mut self, table: &Table, key: Sym, value: Sym) -> Sym {
        let matches = self.matches(table, key);
        if let Some(written) = self.write_array(table, key, &matches, value) {
            return written;
        }
        let rows = self.replaced_rows(table, &matches, value);
        self.table(table.kind, rows, table.is_list)
    }

    fn replaced_rows(&mut self, table: &Table, matches: &[(Bool, usize)], value: Sym) -> Vec<Row> {
        let mut rows = table.rows.to_vec();
        for &(equal, at) in matches {
            rows[at].value = self.ite(equal, value, rows[at].value);
        }
        rows
    }

    /// The table with a new value for `key`, which is added if missing.
    pub fn put(&mut self, table: &Table, key: Sym, value: Sym) -> Sym {
        if self.has_key(table, key) == Bool::TRUE {
            return self.replace(table, key, value);
        }
        let cases = self.member_cases(key, usize::MAX);
        let mut rows = table.rows.to_vec();
        for &(guard, case) in cases.iter() {
            let matches = self.matches(table, case);
            let mut elsewhere = Vec::new();
            let mut own_row = None;
            for (equal, at) in matches {
                let hit = self.terms.and(guard, equal);
                rows[at].value = self.ite(hit, value, rows[at].value);
                if rows[at].key == case {
                    own_row = Some(at);
                } else {
                    elsewhere.push(self.terms.and(equal, table.rows[at].present));
                }
            }
            let elsewhere = self.terms.any(elsewhere);
            let added = self.terms.and(guard, !elsewhere);
            match own_row {
                Some(at) => rows[at].present = self.terms.or(rows[at].present, added),
                None => rows.push(Row { key: case, present: added, value }),
            }
        }
        self.table(table.kind, rows, false)
    }

    /// The rows of `first`, and those of `second` whose keys it lacks.
    pub fn overlay(&mut self, first: &Table, second: &Table) -> Sym {
        let mut rows = first.rows.to_vec();
        for row in second.rows.iter() {
            let hidden = self.has_key(first, row.key);
            rows.push(Row { present: self.terms.and(row.present, !hidden), ..*row });
        }
        self.table(first.kind, rows, false)
    }
}
