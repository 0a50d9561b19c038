//! Sets given by a rule, and listing them when that cannot be avoided.

use super::calls::Key;
use super::{Walked, Walker};
use crate::value::{Eval, Guarded, Lazy, Node, Row, Sym};
use bmc_ir::{BigInt, Kind, Op, with_stack};
use bmc_smt::Bool;

/// The most members that a set may be listed with.
const MOST_MEMBERS: u64 = 1 << 20;
/// A set that is stored in another value is listed up to this size, and stays a rule past it.
const MOST_STORED: u64 = 1 << 16;
/// A set this small is listed at once, so that what is built from it is plain too.
const ALWAYS_LISTED: u64 = 64;
/// A range with symbolic ends is listed by value if it spans at most this many, and else by offset from its start.
const WIDEST_RANGE: u64 = 1024;

/// An upper bound on the number of members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    AtMost(u64),
    /// Finite in each state, with no useful bound.
    Open,
    Infinite,
}

impl Extent {
    fn combine(self, other: Extent, sizes: impl FnOnce(u64, u64) -> u64) -> Extent {
        match (self, other) {
            (Extent::AtMost(a), Extent::AtMost(b)) => Extent::AtMost(sizes(a, b)),
            _ => self.max(other),
        }
    }

    fn power(self, exponent: Extent) -> Extent {
        match (self, exponent) {
            (_, Extent::AtMost(0)) => Extent::AtMost(1),
            _ => self.combine(exponent, |base, exponent| base.max(1).saturating_pow(exponent.min(64) as u32)),
        }
    }
}

impl Walker {
    pub(super) fn extent(&mut self, set: Sym) -> Extent {
        match self.values.node(set).clone() {
            Node::Set(members) => Extent::AtMost(members.len() as u64),
            Node::Choice(cases) => cases
                .iter()
                .fold(Extent::AtMost(0), |sum, &(_, case)| sum.combine(self.extent(case), u64::saturating_add)),
            Node::Lazy(lazy) => with_stack(|| self.lazy_extent(lazy)),
            _ => Extent::AtMost(0),
        }
    }

    fn lazy_extent(&mut self, lazy: Lazy) -> Extent {
        match lazy {
            Lazy::Integers | Lazy::Naturals | Lazy::Strings => Extent::Infinite,
            Lazy::Range(low, high) => {
                let width = self
                    .span(low, high)
                    .map(|(least, most)| u64::try_from((most - least + 1u8).max(0.into())).unwrap_or(u64::MAX));
                match width {
                    Some(width) if width <= WIDEST_RANGE || (low.is_known() && high.is_known()) => {
                        Extent::AtMost(width)
                    }
                    _ => Extent::Open,
                }
            }
            Lazy::Powerset(base) => Extent::AtMost(2).power(self.extent(base)),
            Lazy::Functions(_, from, to) => {
                // A key that may be absent is one more option.
                let absent = Extent::AtMost(matches!(self.values.node(from), Node::Set(_) if !from.is_known()).into());
                self.extent(to).combine(absent, u64::saturating_add).power(self.extent(from))
            }
            Lazy::Product(sets) => {
                let extents: Vec<Extent> = self.fields(sets).iter().map(|row| self.extent(row.value)).collect();
                let product = extents
                    .iter()
                    .fold(Extent::AtMost(1), |product, &extent| product.combine(extent, u64::saturating_mul));
                if extents.contains(&Extent::AtMost(0)) { Extent::AtMost(0) } else { product }
            }
            Lazy::Lists(_, items, longest) => match (self.extent(items), longest) {
                (Extent::AtMost(0), _) => Extent::AtMost(1),
                (_, None) => Extent::Infinite,
                (items, Some(longest)) => {
                    let lengths = Extent::AtMost(longest as u64 + 1);
                    items.power(Extent::AtMost(longest as u64)).combine(lengths, u64::saturating_mul)
                }
            },
            Lazy::Union(a, b) => self.extent(a).combine(self.extent(b), u64::saturating_add),
            Lazy::Intersect(a, b) => self.extent(a).min(self.extent(b)),
            Lazy::Minus(set, _) | Lazy::Filter(set, _) => self.extent(set),
        }
    }

    /// The least value that `low` can take and the greatest that `high` can.
    fn span(&mut self, low: Sym, high: Sym) -> Option<(BigInt, BigInt)> {
        self.values.bounds(low).0.zip(self.values.bounds(high).1)
    }

    pub(super) fn fields(&self, sets: Sym) -> Vec<Row> {
        self.values.as_table(sets).map_or_else(Vec::new, |table| table.rows.to_vec())
    }

    /// When the value is not a set.
    pub(super) fn is_no_set(&mut self, value: Sym) -> Bool {
        let is_set = |node: &Node| matches!(node, Node::Set(_) | Node::Lazy(_));
        if is_set(self.values.node(value)) {
            return Bool::FALSE;
        }
        let cases = self.values.alternatives(value);
        let others: Vec<Bool> =
            cases.iter().filter(|&&(_, case)| !is_set(self.values.node(case))).map(|case| case.0).collect();
        self.values.terms.any(others)
    }

    /// A set built from `operands`, which must be sets.
    pub(super) fn of_sets(&mut self, operands: &[Sym], lazy: Lazy) -> Walked {
        let mistyped: Vec<Bool> = operands.iter().map(|&operand| self.is_no_set(operand)).collect();
        let (undefined, set) = (self.values.terms.any(mistyped), self.lazy(lazy)?);
        Ok(self.values.tainted(set, undefined))
    }

    /// The set for a rule: listed if that is cheap, and otherwise the rule itself.
    pub(super) fn lazy(&mut self, lazy: Lazy) -> Walked {
        let is_cheap = match lazy {
            Lazy::Union(a, b) => self.is_cheap(a) && self.is_cheap(b),
            Lazy::Intersect(a, b) => self.is_cheap(a) || self.is_cheap(b),
            Lazy::Minus(a, _) => self.is_cheap(a),
            _ => false,
        };
        if is_cheap { self.list_rule(lazy) } else { Ok(self.values.intern(Node::Lazy(lazy)).into()) }
    }

    fn is_cheap(&mut self, set: Sym) -> bool {
        !self.has_rule(set) || self.extent(set) <= Extent::AtMost(ALWAYS_LISTED)
    }

    pub(super) fn has_rule(&self, value: Sym) -> bool {
        match self.values.node(value) {
            Node::Lazy(_) => true,
            Node::Choice(cases) => {
                cases.iter().rev().take_while(|(_, case)| !case.is_known()).any(|&(_, case)| self.has_rule(case))
            }
            _ => false,
        }
    }

    /// The value in the form in which it can be stored and compared.
    pub(super) fn settled(&mut self, value: Eval) -> Walked {
        if !self.has_rule(value.value) {
            return Ok(value);
        }
        let settled = self.each_case(value.value, |walker, case| match walker.extent(case) {
            _ if !walker.has_rule(case) => Ok(case.into()),
            Extent::AtMost(0..=MOST_STORED) | Extent::Open => walker.listed(case),
            // A filter reads the state when it is tested, which would be a later one.
            _ if walker.has_filter(case) => walker.listed(case),
            _ => Ok(case.into()),
        })?;
        Ok(self.values.tainted(settled, value.undefined))
    }

    fn has_filter(&self, set: Sym) -> bool {
        self.values.alternatives(set).iter().any(|&(_, case)| match *self.values.node(case) {
            Node::Lazy(Lazy::Filter(..)) => true,
            Node::Lazy(Lazy::Powerset(a) | Lazy::Lists(_, a, _)) => self.has_filter(a),
            Node::Lazy(Lazy::Functions(_, a, b) | Lazy::Union(a, b) | Lazy::Intersect(a, b) | Lazy::Minus(a, b)) => {
                self.has_filter(a) || self.has_filter(b)
            }
            Node::Lazy(Lazy::Product(sets)) => self.fields(sets).iter().any(|row| self.has_filter(row.value)),
            _ => false,
        })
    }

    /// The set with its members listed. Anything but a set is undefined.
    pub(super) fn listed(&mut self, set: Sym) -> Walked {
        match self.values.node(set).clone() {
            Node::Set(_) => Ok(set.into()),
            Node::Lazy(lazy) => self.remembered(Key::Listing(set), |walker| match walker.extent(set) {
                Extent::Infinite => Err(walker.limit("an infinite set would have to be listed")),
                Extent::AtMost(size) if size > MOST_MEMBERS => Err(walker.too_many()),
                _ => with_stack(|| walker.list_rule(lazy)),
            }),
            Node::Choice(_) => {
                let listed = self.each_case(set, Walker::listed)?;
                Ok(Eval { value: self.values.structure(listed.value), ..listed })
            }
            _ => Ok(Eval::UNDEFINED),
        }
    }

    fn too_many(&self) -> bmc_ir::Stop {
        self.limit(&format!("a set of more than {MOST_MEMBERS} members would have to be listed"))
    }

    /// The possible members of a set. A symbolic one may equal another.
    pub(super) fn members(&mut self, set: Sym, undefined: &mut Bool) -> Walked<std::rc::Rc<[Guarded]>> {
        let listed = self.listed(set)?;
        *undefined = self.values.terms.or(*undefined, listed.undefined);
        Ok(if let Node::Set(members) = self.values.node(listed.value) { members.clone() } else { [].into() })
    }

    /// As [`Walker::members`], with no value present twice.
    pub(super) fn distinct_members(&mut self, set: Sym, undefined: &mut Bool) -> Walked<std::rc::Rc<[Guarded]>> {
        let listed = self.listed(set)?;
        *undefined = self.values.terms.or(*undefined, listed.undefined);
        Ok(self.values.distinct(listed.value))
    }

    fn list_rule(&mut self, lazy: Lazy) -> Walked {
        let mut undefined = Bool::FALSE;
        let trouble = &mut undefined;
        let members = match lazy {
            Lazy::Integers | Lazy::Naturals | Lazy::Strings => {
                return Err(self.limit("an infinite set would have to be listed"));
            }
            Lazy::Range(low, high) => self.list_range(low, high, trouble),
            Lazy::Powerset(base) => {
                let members = self.distinct_members(base, trouble)?;
                let options = |&(guard, key): &Guarded| {
                    vec![(Bool::TRUE, None), (guard, Some(Row { key, present: Bool::TRUE, value: key }))]
                };
                let subsets = self.product(&members.iter().map(options).collect::<Vec<_>>())?.into_iter();
                subsets
                    .map(|(guard, rows)| {
                        (guard, self.values.set_as_given(rows.iter().map(|row| (Bool::TRUE, row.key)).collect()))
                    })
                    .collect()
            }
            Lazy::Functions(kind, from, to) => {
                let keys = self.distinct_members(from, trouble)?;
                self.list_tables(kind, keys.iter().map(|&(present, key)| Row { key, present, value: to }), trouble)?
            }
            Lazy::Product(sets) => match self.values.as_table(sets) {
                Some(sets) => self.list_tables(sets.kind, sets.rows.iter().copied(), trouble)?,
                None => Vec::new(),
            },
            Lazy::Lists(kind, items, longest) => {
                let mut lists = Vec::new();
                for length in 0..=longest.unwrap_or(0) {
                    let rows: Vec<Row> = (1..=length)
                        .map(|at| Row { key: self.values.natural(at), present: Bool::TRUE, value: items })
                        .collect();
                    lists.extend(self.list_tables(kind, rows.into_iter(), trouble)?);
                }
                lists
            }
            Lazy::Union(a, b) => [&self.members(a, trouble)?[..], &self.members(b, trouble)?].concat(),
            Lazy::Intersect(a, b) => {
                let (small, other) = if (self.has_rule(a), self.extent(a)) <= (self.has_rule(b), self.extent(b)) {
                    (a, b)
                } else {
                    (b, a)
                };
                self.list_where(small, trouble, |walker, member| walker.member(member, other))?
            }
            Lazy::Minus(a, b) => {
                self.list_where(a, trouble, |walker, member| walker.member(member, b).map(|found| !found))?
            }
            Lazy::Filter(set, test) => {
                self.list_where(set, trouble, |walker, member| walker.satisfies(member, test))?
            }
        };
        Ok(Eval { value: self.values.set_as_given(members), undefined })
    }

    pub(super) fn list_where(
        &mut self,
        set: Sym,
        undefined: &mut Bool,
        mut test: impl FnMut(&mut Walker, Sym) -> Walked<Eval<Bool>>,
    ) -> Walked<Vec<Guarded>> {
        let members = self.members(set, undefined)?;
        let mut kept = Vec::with_capacity(members.len());
        let mut troubles = vec![*undefined];
        for &(guard, member) in members.iter() {
            let passes = self.under(guard, |walker| test(walker, member))?;
            let passes = self.values.provided(guard, passes);
            kept.push((passes.value, member));
            troubles.push(passes.undefined);
        }
        *undefined = self.values.terms.any(troubles);
        Ok(kept)
    }

    fn list_range(&mut self, low: Sym, high: Sym, undefined: &mut Bool) -> Vec<Guarded> {
        let values = &mut self.values;
        if let (Some(low), Some(high)) = (values.small_int(low), values.small_int(high)) {
            return (low..=high).map(|member| (Bool::TRUE, values.int(member))).collect();
        }
        if let (Extent::AtMost(size), Some((least, most))) =
            (self.lazy_extent(Lazy::Range(low, high)), self.span(low, high))
        {
            let values = &mut self.values;
            let candidates = values.ints_between(&least, &most, size as usize).unwrap_or_default();
            let within = |member| {
                let (above, below) = (values.at_most(low, member).value, values.at_most(member, high).value);
                (values.terms.and(above, below), member)
            };
            return candidates.into_iter().map(within).collect();
        }
        let mut members = Vec::new();
        for offset in 0..=self.capacity {
            let member = self.values.shifted(low, offset as i64).value;
            let present = self.values.at_most(member, high).value;
            if offset < self.capacity {
                members.push((present, member));
            } else if present != Bool::FALSE {
                self.truncated = true;
                *undefined = self.values.terms.or(*undefined, present);
            }
        }
        members
    }

    /// All tables with the given keys, where each row holds the set that its value comes from.
    fn list_tables(
        &mut self,
        kind: Kind,
        rows: impl Iterator<Item = Row>,
        undefined: &mut Bool,
    ) -> Walked<Vec<Guarded>> {
        let rows: Vec<Row> = rows.collect();
        if rows.iter().any(|row| row.present == Bool::TRUE && self.extent(row.value) == Extent::AtMost(0)) {
            return Ok(Vec::new());
        }
        let mut parts = Vec::new();
        for row in rows {
            let choices = self.members(row.value, undefined)?;
            let filled = |&(guard, value): &Guarded| {
                (self.values.terms.and(row.present, guard), Some(Row { present: Bool::TRUE, value, ..row }))
            };
            parts.push([(!row.present, None)].into_iter().chain(choices.iter().map(filled)).collect());
        }
        Ok(self
            .product(&parts)?
            .into_iter()
            .map(|(guard, rows)| (guard, self.values.table(kind, rows, false)))
            .collect())
    }

    fn product(&mut self, parts: &[Vec<(Bool, Option<Row>)>]) -> Walked<Vec<(Bool, Vec<Row>)>> {
        let combinations = self.values.combinations(parts, MOST_MEMBERS as usize);
        self.values.check()?;
        combinations.ok_or_else(|| self.too_many())
    }

    pub(super) fn lists_up_to(&mut self, kind: Kind, items: Sym, longest: Sym) -> Walked {
        let lengths = self
            .values
            .cases(longest, WIDEST_RANGE as usize)
            .ok_or_else(|| self.limit("the length of the lists has no bound"))?;
        let mut sets = Vec::new();
        for &(guard, longest) in lengths.iter() {
            let set = match self.values.small_int(longest) {
                Some(longest) => self.of_sets(&[items], Lazy::Lists(kind, items, Some(longest.max(0) as usize)))?,
                None => Eval::UNDEFINED,
            };
            sets.push((guard, set));
        }
        Ok(self.values.merge_eval(&sets))
    }

    /// The union of some sets. Large rules among them stay rules.
    pub(super) fn flatten(&mut self, sets: &[Guarded], mut undefined: Bool) -> Walked {
        let (mut members, mut rules) = (Vec::new(), Vec::new());
        for &(guard, set) in sets {
            if !self.is_cheap(set) {
                let empty = self.values.set_as_given(Vec::new());
                rules.push(self.values.ite(guard, set, empty));
                let mistyped = self.is_no_set(set);
                let matters = self.values.terms.and(guard, mistyped);
                undefined = self.values.terms.or(undefined, matters);
                continue;
            }
            let mut trouble = Bool::FALSE;
            let inner = self.members(set, &mut trouble)?;
            let terms = &mut self.values.terms;
            members.extend(inner.iter().map(|&(present, member)| (terms.and(guard, present), member)));
            let matters = terms.and(guard, trouble);
            undefined = terms.or(undefined, matters);
        }
        let listed = self.values.set_as_given(members);
        let value = rules.into_iter().fold(listed, |all, rule| self.values.intern(Node::Lazy(Lazy::Union(all, rule))));
        Ok(Eval { value, undefined })
    }

    pub(super) fn size(&mut self, set: Sym) -> Walked {
        self.each_case(set, |walker, set| match walker.values.node(set).clone() {
            Node::Lazy(Lazy::Integers | Lazy::Naturals | Lazy::Strings) => Ok(Eval::UNDEFINED),
            Node::Lazy(Lazy::Range(low, high)) => {
                let values = &mut walker.values;
                let (gap, is_filled) = (values.arithmetic(&Op::Sub, high, low), values.at_most(low, high));
                let (size, zero) = (values.shifted(gap.value, 1), values.natural(0));
                Ok(values.ite(is_filled.value, size.value, zero).into())
            }
            Node::Lazy(Lazy::Powerset(base)) => {
                let (two, exponent) = (walker.values.natural(2), walker.size(base)?);
                let size = walker.values.arithmetic(&Op::Pow, two, exponent.value);
                Ok(walker.values.tainted(size, exponent.undefined))
            }
            Node::Lazy(Lazy::Functions(_, from, to))
                if walker.extent(set) < Extent::Infinite && walker.extent(from) > Extent::AtMost(0) =>
            {
                let (base, exponent) = (walker.size(to)?, walker.size(from)?);
                let values = &mut walker.values;
                let (zero, one) = (values.natural(0), values.natural(1));
                let (has_no_keys, power) =
                    (values.eq(exponent.value, zero), values.arithmetic(&Op::Pow, base.value, exponent.value));
                let size = values.merge_eval(&[(has_no_keys, one.into()), (!has_no_keys, power)]);
                let undefined = values.terms.or(base.undefined, exponent.undefined);
                Ok(values.tainted(size, undefined))
            }
            _ => {
                let mut undefined = Bool::FALSE;
                let members = walker.distinct_members(set, &mut undefined)?;
                let size = walker.values.count(&members);
                Ok(Eval { value: walker.values.int_term(size), undefined })
            }
        })
    }

    pub(super) fn is_finite(&mut self, set: Sym) -> Walked {
        self.each_case(set, |walker, set| match walker.values.node(set) {
            Node::Set(_) => Ok(Sym::TRUE.into()),
            Node::Lazy(Lazy::Integers | Lazy::Naturals | Lazy::Strings) => Ok(Sym::FALSE.into()),
            Node::Lazy(_) => match walker.extent(set) {
                Extent::Infinite => Err(walker.limit("it is not known whether this set is finite")),
                _ => Ok(Sym::TRUE.into()),
            },
            _ => Ok(Eval::UNDEFINED),
        })
    }
}
