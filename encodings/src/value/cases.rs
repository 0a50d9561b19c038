//! Expanding a symbolic value into the known values that it can take, as Kodkod's relations are.

use super::{Eval, Guarded, Node, Row, Sym, Values};
use bmc_eval::Fault;
use bmc_ir::{Op, Stop, with_stack};
use bmc_smt::Bool;
use std::rc::Rc;

/// The most combinations that an operator with no symbolic form is evaluated on.
const MOST_COMBINATIONS: usize = 4096;

/// The cases of one part of a compound value. `None` is the case in which the part is absent.
pub(crate) type Options = Vec<(Bool, Option<Row>)>;

impl Values {
    /// The known values that this can take, with exclusive guards, unless there are more than `limit`.
    pub fn cases(&mut self, value: Sym, limit: usize) -> Option<Rc<[Guarded]>> {
        if value.is_known() {
            return Some(Rc::new([(Bool::TRUE, value)]));
        }
        if let Some(cases) = self.expansions.get(&(value, limit)) {
            return cases.clone();
        }
        let cases: Option<Rc<[Guarded]>> =
            with_stack(|| self.expand(value, limit)).map(|cases| self.gather(cases).into());
        self.expansions.insert((value, limit), cases.clone());
        cases
    }

    /// How a member or key is stored: by its cases if the encoding wants that, else as it is.
    pub fn member_cases(&mut self, value: Sym, limit: usize) -> Rc<[Guarded]> {
        let limit = limit.min(self.encoding.member_cases());
        match self.node(value) {
            // These are listed already, and keep their fields together.
            Node::Choice(cases) if limit > 1 && cases[cases.len() - 1].1.is_known() => cases.clone(),
            _ => self.cases(value, limit).unwrap_or_else(|| Rc::new([(Bool::TRUE, value)])),
        }
    }

    fn expand(&mut self, value: Sym, limit: usize) -> Option<Vec<Guarded>> {
        match self.node(value).clone() {
            Node::None => Some(Vec::new()),
            Node::Bool(truth) => (limit >= 2).then(|| vec![(truth, Sym::TRUE), (!truth, Sym::FALSE)]),
            Node::Int(number) => {
                let (low, high) = self.terms.bounds(number);
                let candidates = self.ints_between(&low?, &high?, limit)?;
                Some(candidates.into_iter().map(|known| (self.eq(value, known), known)).collect())
            }
            Node::Choice(alternatives) => {
                let mut all = Vec::new();
                for &(guard, alternative) in alternatives.iter() {
                    let cases = self.cases(alternative, limit)?;
                    all.extend(cases.iter().map(|&(inner, case)| (self.terms.and(guard, inner), case)));
                }
                (all.len() <= limit).then_some(all)
            }
            Node::Set(members) => {
                let rows: Vec<Row> =
                    members.iter().map(|&(present, key)| Row { key, present, value: Sym::TRUE }).collect();
                let sets = self.expand_rows(&rows, limit)?.into_iter();
                let members = |rows: Vec<Row>| rows.into_iter().map(|row| (Bool::TRUE, row.key)).collect();
                Some(sets.map(|(guard, rows)| (guard, self.set_as_given(members(rows)))).collect())
            }
            Node::Table(table) => {
                let tables = self.expand_rows(&table.rows, limit)?.into_iter();
                let mut cases: Vec<Guarded> =
                    tables.map(|(guard, rows)| (guard, self.table(table.kind, rows, false))).collect();
                // Guards of rows do not show the simplifier that a list has no gaps, or a variant one tag.
                cases.retain(|&(_, case)| {
                    self.as_table(case).is_some_and(|case| {
                        (case.is_list || !table.is_list) && (case.kind != bmc_ir::Kind::Variant || case.rows.len() == 1)
                    })
                });
                Some(cases)
            }
            Node::Atom(_) | Node::Lazy(_) | Node::Closure(_) => None,
        }
    }

    fn expand_rows(&mut self, rows: &[Row], limit: usize) -> Option<Vec<(Bool, Vec<Row>)>> {
        let mut parts = Vec::with_capacity(rows.len());
        for row in rows {
            let (keys, values) = (self.cases(row.key, limit)?, self.cases(row.value, limit)?);
            let mut options = vec![(!row.present, None)];
            for (&(key_guard, key), &(guard, value)) in
                keys.iter().flat_map(|key| values.iter().map(move |value| (key, value)))
            {
                let guard = self.terms.all([row.present, key_guard, guard]);
                options.push((guard, Some(Row { key, present: Bool::TRUE, value })));
            }
            parts.push(options);
        }
        self.combinations(&parts, limit)
    }

    /// Every way to take one option of each part, unless there are more than `limit`.
    pub fn combinations(&mut self, parts: &[Options], limit: usize) -> Option<Vec<(Bool, Vec<Row>)>> {
        let mut partial = vec![(Bool::TRUE, Vec::new())];
        for options in parts {
            let mut longer = Vec::with_capacity(partial.len());
            for (so_far, mut rows) in partial {
                for (index, &(guard, row)) in options.iter().enumerate() {
                    let guard = self.terms.and(so_far, guard);
                    if guard != Bool::FALSE {
                        let mut rows =
                            if index + 1 == options.len() { std::mem::take(&mut rows) } else { rows.clone() };
                        rows.extend(row);
                        longer.push((guard, rows));
                    }
                }
                if longer.len() > limit || self.is_spent() {
                    return None;
                }
            }
            partial = longer;
        }
        Some(partial)
    }

    /// Runs an operator in the reference evaluator, on each combination of the values that its arguments can take.
    pub fn by_cases(&mut self, op: &Op, args: &[Sym]) -> Eval {
        let Some(open) = args.iter().position(|arg| !arg.is_known()) else {
            let known: Vec<_> = args.iter().map(|&arg| self.export(arg)).collect();
            return match bmc_eval::apply(op, &known, &self.budget) {
                Ok(value) => self.import(&value).into(),
                Err(Fault::Undefined { .. }) => Eval::UNDEFINED,
                Err(Fault::Stop(stop)) => self.stopped(stop),
            };
        };
        let Some(cases) = self.cases(args[open], MOST_COMBINATIONS) else {
            return self
                .stopped(Stop::Limit(format!("an argument of {op:?} can take more than {MOST_COMBINATIONS} values")));
        };
        let mut args = args.to_vec();
        let mut results = Vec::with_capacity(cases.len());
        for &(guard, case) in cases.iter() {
            args[open] = case;
            results.push((guard, if self.is_spent() { Eval::UNDEFINED } else { self.by_cases(op, &args) }));
        }
        self.select_eval(&results)
    }

    fn stopped(&mut self, stop: Stop) -> Eval {
        self.stop.get_or_insert(stop);
        Eval::UNDEFINED
    }
}
