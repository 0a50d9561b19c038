//! The form in which a state is best for the next step to read.

use super::{Guarded, Node, Row, Sym, Values};
use bmc_ir::{Kind, with_stack};
use bmc_smt::Bool;

impl Values {
    /// The value as the encoding stores it in a state, with the simplifier told which guards exclude each other.
    pub fn sealed(&mut self, value: Sym) -> Sym {
        if value.is_known() {
            return value;
        }
        with_stack(|| match self.node(value).clone() {
            Node::Choice(cases) => {
                let guards = self.exclusive(cases.iter().map(|(guard, _)| *guard).collect());
                let cases: Vec<Guarded> =
                    guards.into_iter().zip(cases.iter()).map(|(guard, case)| (guard, self.sealed(case.1))).collect();
                self.choice(cases)
            }
            Node::Set(members) => {
                let members = members.iter().map(|&(guard, member)| (guard, self.sealed(member))).collect();
                self.set_as_given(members)
            }
            Node::Table(table) if table.array.is_none() => self.as_array(&table).unwrap_or_else(|| {
                let mut rows: Vec<Row> = table
                    .rows
                    .iter()
                    .map(|row| Row { key: self.sealed(row.key), value: self.sealed(row.value), ..*row })
                    .collect();
                if table.kind == Kind::Variant {
                    let tags = self.exclusive(rows.iter().map(|row| row.present).collect());
                    rows.iter_mut().zip(tags).for_each(|(row, tag)| row.present = tag);
                }
                self.table(table.kind, rows, table.is_list)
            }),
            _ => value,
        })
    }

    fn exclusive(&mut self, guards: Vec<Bool>) -> Vec<Bool> {
        match guards[..] {
            [_] => guards,
            [first, _] => vec![first, !first],
            _ if self.terms.and(guards[0], guards[1]) == Bool::FALSE
                && self.terms.and(guards[1], guards[2]) == Bool::FALSE =>
            {
                guards
            }
            _ => self.terms.exclusive(&guards),
        }
    }
}
