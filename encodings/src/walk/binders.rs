//! Quantifiers, comprehensions, `CHOOSE` and folds.

use super::extent::Extent;
use super::scope::Scope;
use super::{Walked, Walker};
use crate::value::{Eval, Guarded, Lazy, Node, Row, Sym};
use bmc_ir::{Binder, Expr, Fold, Kind, LocalId};
use bmc_smt::Bool;

/// A filter over a rule with more members than this stays a rule, so that it can be picked from.
const MOST_FILTERED: u64 = 1024;
/// A quantifier over a rule with this many members is left to the solver.
const MOST_EXPANDED: u64 = 1 << 17;

/// An expression over one bound name.
#[derive(Clone, Copy)]
struct Body<'e> {
    local: LocalId,
    expr: &'e Expr,
    scope: &'e Scope,
}

impl Walker {
    pub(super) fn bind(
        &mut self,
        binder: Binder,
        local: LocalId,
        collection: Sym,
        expr: &Expr,
        scope: &Scope,
    ) -> Walked {
        let (body, collection) = (Body { local, expr, scope }, self.thinned(collection));
        let mut undefined = Bool::FALSE;
        let result = match binder {
            Binder::Forall | Binder::Exists => {
                let negate = |truth: Eval<Bool>| if binder == Binder::Forall { !truth } else { truth };
                let witnesses = |walker: &mut Walker, &(guard, member): &Guarded| {
                    let holds = walker.test(body, guard, member)?;
                    Ok(walker.values.provided(guard, negate(holds)))
                };
                let some = if self.has_rule(collection)
                    && matches!(self.extent(collection), Extent::AtMost(MOST_EXPANDED..) | Extent::Infinite)
                {
                    self.for_some_inputs(|walker| {
                        let (member, is_member) = walker.pick(collection)?;
                        let is_witness = witnesses(walker, &(is_member.value, member))?;
                        Ok(walker.values.tainted(is_witness, is_member.undefined))
                    })?
                } else {
                    let members = self.members(collection, &mut undefined)?;
                    self.any_of(members.iter(), witnesses)?
                };
                self.values.boolean(negate(some))
            }
            Binder::Filter if let Some(rule) = self.filter_as_rule(body, collection)? => rule,
            Binder::Filter => {
                let kept = self
                    .list_where(collection, &mut undefined, |walker, member| walker.test(body, Bool::TRUE, member))?;
                self.values.set_as_given(kept).into()
            }
            Binder::Map => {
                let members = self.members(collection, &mut undefined)?;
                let rows = self.tabulate(body, &members, Walker::settled, &mut undefined)?;
                self.values.set(rows.iter().map(|row| (row.present, row.value))).into()
            }
            Binder::Tabulate(kind) => {
                let counts_from_one = matches!(*self.values.node(collection), Node::Lazy(Lazy::Range(low, _)) if self.values.small_int(low) == Some(1));
                let members = self.distinct_members(collection, &mut undefined)?;
                let rows = self.tabulate(body, &members, Walker::settled, &mut undefined)?;
                self.values.table(kind, rows, counts_from_one).into()
            }
            Binder::Choose => self.choose(body, collection)?,
            Binder::Select => {
                let list = self.values.structure(collection);
                self.each_case(list, |walker, list| walker.select_items(body, list))?
            }
        };
        Ok(self.values.tainted(result, undefined))
    }

    /// A filter that is not listed, if its set is large. The evaluator tests every member of a set that it can list, so
    /// there an undefined test matters even for a member that nobody asks about.
    fn filter_as_rule(&mut self, body: Body, set: Sym) -> Walked<Option<Eval>> {
        let extent = if self.has_rule(set) { self.extent(set) } else { Extent::AtMost(0) };
        if extent <= Extent::AtMost(MOST_FILTERED) {
            return Ok(None);
        }
        let mut undefined = Bool::FALSE;
        let is_listed = self.may_be_listed(set)?;
        if is_listed != Bool::FALSE {
            let fails = self.for_some_inputs(|walker| {
                let (member, is_member) = walker.pick(set)?;
                let passes = walker.test(body, is_member.value, member)?;
                let fails = walker.values.provided(is_member.value, passes).undefined;
                Ok(if walker.is_possible(fails) { fails } else { Bool::FALSE }.into())
            })?;
            undefined = self.values.terms.and(is_listed, fails.value);
        }
        if undefined != Bool::FALSE && extent < Extent::AtMost(MOST_EXPANDED) {
            return Ok(None);
        }
        let test = self.closure(&[body.local], body.expr, body.scope);
        let rule = self.of_sets(&[set], Lazy::Filter(set, test))?;
        Ok(Some(self.values.tainted(rule, undefined)))
    }

    fn test(&mut self, body: Body, guard: Bool, member: Sym) -> Walked<Eval<Bool>> {
        self.under(guard, |walker| walker.condition(body.expr, &body.scope.bind(body.local, member.into())))
    }

    /// `UNION {set : local \in indices}`. The sets are never members of another, so rules need not be listed.
    pub(super) fn union_of_images(&mut self, local: LocalId, indices: &Expr, set: &Expr, scope: &Scope) -> Walked {
        let Eval { value, mut undefined } = self.eval(indices, scope)?;
        self.place = indices.span();
        let indices = self.thinned(value);
        let indices = self.members(indices, &mut undefined)?;
        let rows = self.tabulate(Body { local, expr: set, scope }, &indices, |_, set| Ok(set), &mut undefined)?;
        self.flatten(&rows.iter().map(|row| (row.present, row.value)).collect::<Vec<_>>(), undefined)
    }

    /// Each member with the body's value for it.
    fn tabulate(
        &mut self,
        body: Body,
        members: &[Guarded],
        finish: fn(&mut Walker, Eval) -> Walked,
        undefined: &mut Bool,
    ) -> Walked<Vec<Row>> {
        let mut rows = Vec::with_capacity(members.len());
        let mut troubles = vec![*undefined];
        for &(present, key) in members {
            if self.is_open(present) {
                let value =
                    self.under(present, |walker| walker.eval(body.expr, &body.scope.bind(body.local, key.into())))?;
                let value = finish(self, value)?;
                troubles.push(self.values.terms.and(present, value.undefined));
                rows.push(Row { key, present, value: value.value });
            }
        }
        *undefined = self.values.terms.any(troubles);
        Ok(rows)
    }

    fn select_items(&mut self, body: Body, list: Sym) -> Walked {
        let Some((kind, items)) = self.list_items(list) else { return Ok(Eval::UNDEFINED) };
        let mut kept = Vec::with_capacity(items.value.len());
        let mut troubles = vec![items.undefined];
        for (guard, item) in items.value {
            let passes = self.test(body, guard, item)?;
            let passes = self.values.provided(guard, passes);
            kept.push((passes.value, item));
            troubles.push(passes.undefined);
        }
        Ok(Eval { value: self.values.compact(kind, &kept), undefined: self.values.terms.any(troubles) })
    }

    fn list_items(&mut self, list: Sym) -> Option<(Kind, Eval<Vec<Guarded>>)> {
        self.values.as_table(list).map(|table| (table.kind, self.values.items(&table)))
    }

    /// The least member whose test is true or undefined is the one that decides.
    fn choose(&mut self, body: Body, set: Sym) -> Walked {
        let mut undefined = Bool::FALSE;
        let members = self.distinct_members(set, &mut undefined)?;
        let in_order =
            members.iter().all(|(_, member)| member.is_known()).then(|| self.values.known_in_order(&members)).flatten();
        let mut candidates: Vec<Guarded> = Vec::new();
        let mut troubles = Vec::new();
        for &(guard, member) in in_order.as_deref().unwrap_or(&members) {
            let passes = self.test(body, guard, member)?;
            let stops = self.values.terms.or(passes.value, passes.undefined);
            let decides = self.values.terms.and(guard, stops);
            if decides != Bool::FALSE {
                candidates.push((decides, member));
                troubles.push(passes.undefined);
            }
            if decides == Bool::TRUE && in_order.is_some() {
                break;
            }
        }
        let none = !self.values.terms.any(candidates.iter().map(|(decides, _)| *decides));
        let mut results = vec![(none, Eval::UNDEFINED)];
        let mut earlier = Bool::FALSE;
        for (&(decides, value), undefined) in candidates.iter().zip(troubles) {
            let is_least = match in_order {
                Some(_) => self.values.terms.and(decides, !earlier),
                None => self.values.is_not_beaten(decides, value, &candidates),
            };
            earlier = self.values.terms.or(earlier, decides);
            results.push((is_least, Eval { value, undefined }));
        }
        let chosen = self.values.select_eval(&results);
        Ok(self.values.tainted(chosen, undefined))
    }

    pub(super) fn fold(&mut self, fold: &Fold, scope: &Scope) -> Walked {
        let (collection, start) = (self.eval(&fold.collection, scope)?, self.eval(&fold.start, scope)?);
        let cases = self.values.structure(collection.value);
        let folded = self.each_case(cases, |walker, collection| {
            walker.place = fold.collection.span();
            let items = match walker.list_items(collection) {
                Some((_, items)) => items,
                None => walker.fold_order(fold, collection)?,
            };
            let mut total = start.value;
            let mut troubles = vec![items.undefined];
            for (guard, item) in items.value {
                if walker.is_open(guard) {
                    let scope = scope.bind(fold.accumulator, total.into()).bind(fold.item, item.into());
                    let round = walker.under(guard, |walker| walker.eval(&fold.body, &scope))?;
                    total = walker.values.ite(guard, round.value, total);
                    troubles.push(walker.values.terms.and(guard, round.undefined));
                }
            }
            Ok(Eval { value: total, undefined: walker.values.terms.any(troubles) })
        })?;
        let undefined = self.values.terms.or(collection.undefined, start.undefined);
        Ok(self.values.tainted(folded, undefined))
    }

    fn fold_order(&mut self, fold: &Fold, set: Sym) -> Walked<Eval<Vec<Guarded>>> {
        let Eval { value: set, undefined } = self.listed(set)?;
        let set = self.thinned(set);
        let members = self.values.distinct(set);
        let needs_no_sorting =
            members.len() < 2 || (members.iter().any(|(_, member)| !member.is_known()) && self.commutes(fold));
        Ok(Eval { value: if needs_no_sorting { members.to_vec() } else { self.values.in_order(set) }, undefined })
    }
}
