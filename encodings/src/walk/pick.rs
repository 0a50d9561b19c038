//! An arbitrary member of a set, made of fresh variables. Rules are followed, not listed.

use super::extent::Extent;
use super::{Walked, Walker};
use crate::value::{Eval, Guarded, Lazy, Node, Row, Sym};
use bmc_ir::{BigInt, Kind, with_stack};
use bmc_smt::{Bool, Cell};

/// A value, and the condition on the fresh variables under which it is a member.
pub(super) type Picked = (Sym, Eval<Bool>);

impl Walker {
    /// Fresh guards of which exactly one is true.
    pub(super) fn fresh_choice(&mut self, options: usize) -> Vec<Bool> {
        match options {
            0 | 1 => vec![Bool::TRUE; options],
            2 => {
                let flag = self.fresh_flag();
                vec![!flag, flag]
            }
            _ => {
                let guards = self.values.terms.one_of(options);
                self.inputs.push(Cell::OneOf(guards.clone()));
                guards
            }
        }
    }

    fn fresh_flag(&mut self) -> Bool {
        let flag = self.values.terms.fresh_bool();
        self.inputs.push(Cell::Flag(flag));
        flag
    }

    fn fresh_int(&mut self, low: Option<BigInt>, high: Option<BigInt>) -> Sym {
        let number = self.values.terms.fresh_num(low, high);
        self.inputs.push(Cell::Num(number));
        self.values.int_term(number)
    }

    /// A condition as [`Op::Or`](bmc_ir::Op::Or) over all values of the fresh variables that building it makes.
    pub(super) fn for_some_inputs(
        &mut self,
        build: impl FnOnce(&mut Walker) -> Walked<Eval<Bool>>,
    ) -> Walked<Eval<Bool>> {
        let (since, inputs) = (self.values.terms.len(), self.inputs.len());
        let condition = build(self)?;
        if self.inputs.split_off(inputs).is_empty() {
            return Ok(condition);
        }
        let terms = &mut self.values.terms;
        let surely = terms.and(condition.value, !condition.undefined);
        let (value, troubled) =
            (!terms.forall_inputs(since, !surely), !terms.forall_inputs(since, !condition.undefined));
        Ok(Eval { value, undefined: terms.and(troubled, !value) })
    }

    pub(super) fn pick(&mut self, set: Sym) -> Walked<Picked> {
        match self.values.node(set).clone() {
            Node::Set(members) => {
                let guards = self.fresh_choice(members.len());
                let options: Vec<(Bool, Picked)> =
                    guards.into_iter().zip(members.iter()).map(|(guard, m)| (guard, (m.1, m.0.into()))).collect();
                Ok(self.one_of(&options))
            }
            Node::Choice(cases) => {
                let options =
                    cases.iter().map(|&(guard, case)| Ok((guard, self.pick(case)?))).collect::<Walked<Vec<_>>>()?;
                Ok(self.one_of(&options))
            }
            Node::Lazy(lazy) => with_stack(|| self.pick_by_rule(set, lazy)),
            _ => Ok((Sym::NONE, Eval { value: Bool::FALSE, undefined: Bool::TRUE })),
        }
    }

    fn one_of(&mut self, options: &[(Bool, Picked)]) -> Picked {
        let part = |of: fn(&Eval<Bool>) -> Bool| {
            options.iter().map(|(guard, picked)| (*guard, of(&picked.1))).collect::<Vec<_>>()
        };
        let (value, undefined) = (
            self.values.select_bool(&part(|is_member| is_member.value)),
            self.values.select_bool(&part(|is_member| is_member.undefined)),
        );
        let members: Vec<Guarded> = options.iter().map(|(guard, picked)| (*guard, picked.0)).collect();
        (self.values.select(&members), Eval { value, undefined })
    }

    fn pick_by_rule(&mut self, set: Sym, lazy: Lazy) -> Walked<Picked> {
        let mut undefined = Bool::FALSE;
        let (value, is_member) = match lazy {
            Lazy::Integers => (self.fresh_int(None, None), Bool::TRUE.into()),
            Lazy::Naturals => (self.fresh_int(Some(0.into()), None), Bool::TRUE.into()),
            Lazy::Strings => return Err(self.limit("a pick from all strings is not supported")),
            Lazy::Range(..) if self.extent(set) <= Extent::AtMost(self.values.encoding.integer_cases() as u64) => {
                let listed = self.listed(set)?;
                self.pick(listed.value)?
            }
            Lazy::Range(low, high) => {
                let (least, most) = (self.values.bounds(low).0, self.values.bounds(high).1);
                let value = self.fresh_int(least, most);
                (value, self.member(value, set)?)
            }
            Lazy::Powerset(base) => {
                let members = self.members(base, &mut undefined)?;
                let kept = members.iter().map(|&(guard, member)| {
                    let is_kept = self.fresh_flag();
                    (self.values.terms.and(guard, is_kept), member)
                });
                let kept = kept.collect();
                (self.values.set_as_given(kept), Bool::TRUE.into())
            }
            Lazy::Functions(kind, from, to) => {
                let keys = self.distinct_members(from, &mut undefined)?;
                self.pick_table(
                    kind,
                    keys.iter().map(|&(present, key)| Row { key, present, value: to }).collect(),
                    false,
                )?
            }
            Lazy::Product(sets) => {
                let kind = self.values.as_table(sets).map_or(Kind::Function, |table| table.kind);
                self.pick_table(kind, self.fields(sets), false)?
            }
            Lazy::Lists(_, _, None) => return Err(self.limit("a pick from lists of any length is not supported")),
            Lazy::Lists(kind, items, Some(longest)) => {
                let mut present = Bool::TRUE;
                let mut rows = Vec::new();
                for at in 1..=longest {
                    self.values.check()?;
                    let goes_on = self.fresh_flag();
                    present = self.values.terms.and(present, goes_on);
                    rows.push(Row { key: self.values.natural(at), present, value: items });
                }
                self.pick_table(kind, rows, true)?
            }
            Lazy::Union(a, b) => {
                let first = self.fresh_flag();
                let options = [(first, self.pick(a)?), (!first, self.pick(b)?)];
                self.one_of(&options)
            }
            Lazy::Intersect(a, b) if self.extent(b) < self.extent(a) => {
                self.pick_by_rule(set, Lazy::Intersect(b, a))?
            }
            Lazy::Intersect(a, _) | Lazy::Minus(a, _) | Lazy::Filter(a, _) => {
                let (value, is_candidate) = self.pick(a)?;
                let passes = self.under(is_candidate.value, |walker| walker.member(value, set))?;
                undefined = is_candidate.undefined;
                (value, self.values.provided(is_candidate.value, passes))
            }
        };
        Ok((value, self.values.tainted(is_member, undefined)))
    }

    /// A table with the given keys, where each row holds the set that its value comes from.
    fn pick_table(&mut self, kind: Kind, mut rows: Vec<Row>, is_list: bool) -> Walked<Picked> {
        let mut parts = Vec::with_capacity(rows.len());
        for row in &mut rows {
            self.values.check()?;
            let (value, is_member) = self.pick(row.value)?;
            row.value = value;
            parts.push(!self.values.provided(row.present, !is_member));
        }
        Ok((self.values.table(kind, rows, is_list), self.values.conjunction(&parts)))
    }
}
