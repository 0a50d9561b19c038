//! Built-in operators whose arguments are already values.

use super::scope::Scope;
use super::{Walked, Walker};
use crate::value::{Eval, Guarded, Lazy, MOST_EXPONENTS, Node, Row, Sym, Table, Values};
use bmc_ir::{Expr, Kind, Op, Set, Value};
use bmc_smt::Bool;

impl Walker {
    pub(super) fn strict(&mut self, op: &Op, args: &[Sym]) -> Walked {
        let values = &mut self.values;
        Ok(match (op, args) {
            (Op::Not, &[p]) => {
                let p = values.truth(p.into());
                values.boolean(!p)
            }
            (Op::Fail(_), _) => Eval::UNDEFINED,
            (Op::GiveUp(reason), _) => {
                self.is_out_of_reach().then_some(Eval::UNDEFINED).ok_or_else(|| self.limit(reason))?
            }
            (Op::Debug, &[_, value]) => value.into(),
            (Op::Pow, &[base, exponent]) => self.power(base, exponent),
            (Op::Add | Op::Sub | Op::Mul | Op::Lt | Op::Le, &[a, b])
            | (Op::DivTrunc | Op::RemTrunc | Op::DivFloor | Op::ModFloor, &[a, b]) => values.arithmetic(op, a, b),

            (Op::Range, &[low, high]) => {
                let undefined = [low, high].map(|end| values.number(end).undefined);
                let undefined = values.terms.any(undefined);
                let range = self.lazy(Lazy::Range(low, high))?;
                self.values.tainted(range, undefined)
            }
            (Op::Powerset, &[base]) => self.of_sets(args, Lazy::Powerset(base))?,
            (Op::Functions(kind), &[from, to]) => self.of_sets(args, Lazy::Functions(*kind, from, to))?,
            (Op::Product(kind, keys), _) => {
                let sets = self.keyed(*kind, keys, args);
                self.of_sets(args, Lazy::Product(sets))?
            }
            (Op::Lists(kind), &[items]) => self.of_sets(args, Lazy::Lists(*kind, items, None))?,
            (Op::Lists(kind), &[items, longest]) => self.lists_up_to(*kind, items, longest)?,
            (Op::Union, &[a, b]) => self.of_sets(args, Lazy::Union(a, b))?,
            (Op::Intersect, &[a, b]) => self.of_sets(args, Lazy::Intersect(a, b))?,
            (Op::Minus, &[a, b]) => self.of_sets(args, Lazy::Minus(a, b))?,
            (Op::In, &[value, set]) => self.member(value, set).map(|found| self.values.boolean(found))?,
            (Op::Subset, &[a, b]) => self.subset(a, b).map(|within| self.values.boolean(within))?,
            (Op::Eq, &[a, b]) => self.equal(a, b).map(|equal| self.values.boolean(equal))?,
            (Op::Size, &[set]) => self.size(set)?,
            (Op::IsFinite, &[set]) => self.is_finite(set)?,
            (Op::Flatten, &[sets]) if let Node::Lazy(Lazy::Powerset(base)) = *values.node(sets) => base.into(),
            (Op::Flatten, &[sets]) => {
                let mut undefined = Bool::FALSE;
                let sets = self.members(sets, &mut undefined)?;
                self.flatten(&sets, undefined)?
            }
            (Op::OnlyMember | Op::Sorted(_) | Op::FromPairs(_), &[set]) => {
                let set = self.listed(set)?;
                let result = on_listed(&mut self.values, op, set.value);
                self.values.tainted(result, set.undefined)
            }

            (
                Op::Always
                | Op::Eventually
                | Op::WeakFair
                | Op::StrongFair
                | Op::Then
                | Op::Expect
                | Op::Reps
                | Op::Fails,
                _,
            ) => {
                return Err(self.limit("a temporal or test operator stands where a value is needed"));
            }
            _ => {
                let mut stored = smallvec::SmallVec::<Sym, 4>::new();
                let mut undefined = Bool::FALSE;
                for &arg in args {
                    let arg = self.settled(arg.into())?;
                    stored.push(arg.value);
                    undefined = self.values.terms.or(undefined, arg.undefined);
                }
                let result = self.on_data(op, &stored);
                self.values.tainted(result, undefined)
            }
        })
    }

    /// An exponent with no useful bound is followed up to the capacity.
    pub(super) fn power(&mut self, base: Sym, exponent: Sym) -> Eval {
        let values = &mut self.values;
        if values.known_cases(exponent).is_some() || values.cases(exponent, MOST_EXPONENTS).is_some() {
            return values.arithmetic(&Op::Pow, base, exponent);
        }
        let powers = (0..=self.capacity).map(|times| {
            let times = values.natural(times);
            (values.eq(exponent, times), values.arithmetic(&Op::Pow, base, times))
        });
        let mut powers: Vec<(Bool, Eval)> = powers.collect();
        let most = values.natural(self.capacity);
        self.cuts.push(!values.at_most(exponent, most).value);
        powers.push((!values.terms.any(powers.iter().map(|(guard, _)| *guard)), Eval::UNDEFINED));
        values.select_eval(&powers)
    }

    fn keyed(&mut self, kind: Kind, keys: &Set, fields: &[Sym]) -> Sym {
        let rows = keys.iter().zip(fields).map(|(key, &value)| Row {
            key: self.values.import(key),
            present: Bool::TRUE,
            value,
        });
        let rows = rows.collect();
        self.values.table(kind, rows, false)
    }

    /// Operators that store their arguments or look inside them, so lazy sets have been listed.
    fn on_data(&mut self, op: &Op, args: &[Sym]) -> Eval {
        let values = &mut self.values;
        match (op, args) {
            (Op::SetOf, _) => values.set(args.iter().map(|&member| (Bool::TRUE, member))).into(),
            (Op::Table(kind, keys), _) => self.keyed(*kind, keys, args).into(),
            (Op::Get, &[table, key]) => values.on_table(table, |values, table| values.lookup(table, key)),
            (Op::Keys, &[table]) => {
                let table = values.structure(table);
                values.on_table(table, |values, table| values.keys(table).into())
            }
            (Op::Update, &[table, key, value]) => update(values, table, key, value),
            (Op::Put, &[table, key, value]) => {
                values.on_table(table, |values, table| values.put(table, key, value).into())
            }
            (Op::Overlay, &[first, second]) => {
                let (first, second) = (values.structure(first), values.structure(second));
                values.on_table(first, |values, first| {
                    values.on_table(second, |values, second| values.overlay(first, second).into())
                })
            }
            (Op::Nth | Op::ReplaceAt, &[list, index, ..]) => {
                let key = values.shifted(index, 1);
                let result = match args.get(2) {
                    Some(&item) => update(values, list, key.value, item),
                    None => values.on_table(list, |values, table| values.lookup(table, key.value)),
                };
                values.tainted(result, key.undefined)
            }
            (
                Op::Len | Op::Append | Op::Concat | Op::Tail | Op::SubSeq | Op::Slice | Op::Reverse,
                &[list, ref rest @ ..],
            ) => values.lift(list, |values, list| match values.node(list) {
                Node::Atom(Value::Str(_)) => values.by_cases(op, &[&[list], rest].concat()),
                _ => values.on_list(list, |values, kind, items| on_items(values, op, kind, items, rest)),
            }),
            _ => values.by_cases(op, args),
        }
    }

    pub(super) fn except(&mut self, table: &Expr, key: &Expr, value: &Expr, scope: &Scope) -> Walked {
        let (table, key) = (self.eval(table, scope)?, self.eval(key, scope)?);
        let key = self.settled(key)?;
        let found = self.values.on_table(table.value, |values, table| {
            let found = values.has_key(table, key.value);
            values.bool(found).into()
        });
        let found = self.values.truth(found);
        let undefined = self.values.terms.any([table.undefined, key.undefined, found.undefined]);
        if found.value == Bool::FALSE {
            return Ok(Eval { value: table.value, undefined });
        }
        let value = self.under(found.value, |walker| walker.eval(value, scope))?;
        let value = self.settled(value)?;
        let matters = self.values.terms.and(found.value, value.undefined);
        let changed =
            self.values.on_table(table.value, |values, table| values.replace(table, key.value, value.value).into());
        Ok(Eval { value: changed.value, undefined: self.values.terms.or(undefined, matters) })
    }
}

fn update(values: &mut Values, table: Sym, key: Sym, value: Sym) -> Eval {
    values.on_table(table, |values, table| Eval {
        undefined: !values.has_key(table, key),
        value: values.replace(table, key, value),
    })
}

fn on_items(values: &mut Values, op: &Op, kind: Kind, items: &[Guarded], rest: &[Sym]) -> Eval {
    match (op, rest) {
        (Op::Len, _) => values.length(items).into(),
        (Op::Reverse, _) => values.reverse(kind, items).into(),
        (Op::Append, &[item]) => {
            let mut items = items.to_vec();
            values.push(&mut items, (Bool::TRUE, item));
            values.list(kind, items).into()
        }
        (Op::Concat, &[other]) => {
            let other = values.structure(other);
            values.on_list(other, |values, _, more| values.concat(kind, items, more).into())
        }
        (Op::Tail, _) => match items {
            [] => Eval::UNDEFINED,
            [(is_filled, _), rest @ ..] => {
                Eval { value: values.list(kind, rest.iter().copied()), undefined: !*is_filled }
            }
        },
        (Op::Slice, &[start, end]) => values.slice(kind, items, start, end),
        (Op::SubSeq, &[first, last]) => {
            let (is_filled, skip) = (values.at_most(first, last), values.shifted(first, -1));
            let (slice, empty) = (values.slice(kind, items, skip.value, last), values.list(kind, []));
            let result = values.merge_eval(&[(is_filled.value, slice), (!is_filled.value, empty.into())]);
            values.tainted(result, is_filled.undefined)
        }
        _ => Eval::UNDEFINED,
    }
}

fn on_listed(values: &mut Values, op: &Op, set: Sym) -> Eval {
    match op {
        Op::Sorted(kind) => {
            let members = values.in_order(set);
            values.compact(*kind, &members).into()
        }
        Op::FromPairs(kind) => {
            let mut result: Eval = values.list(*kind, []).into();
            for (guard, pair) in values.in_order(set) {
                let [key, value] = [1, 2].map(|at| {
                    let at = values.natural(at);
                    values.on_table(pair, |values, pair: &Table| values.lookup(pair, at))
                });
                let longer =
                    values.on_table(result.value, |values, table| values.put(table, key.value, value.value).into());
                let malformed = values.terms.or(key.undefined, value.undefined);
                let undefined = values.terms.and(guard, malformed);
                result.value = values.ite(guard, longer.value, result.value);
                result = values.tainted(result, undefined);
            }
            result
        }
        _ => {
            let members = values.distinct(set);
            let (size, one) = (values.count(&members), values.terms.num(1));
            Eval { value: values.select(&members), undefined: !values.terms.eq(size, one) }
        }
    }
}
