//! Joining the values of branches, after Rosette: equal values fuse, then each sort merges in its own way.
//!
//! The guards of the branches must exclude each other. Where none holds, the result does not matter.

use super::{Eval, Guarded, Node, Row, Sym, Values};
use bmc_ir::{HashSet, Kind, Value, with_stack};
use bmc_smt::{Bool, Terms};
use smallvec::SmallVec;
use std::rc::Rc;

/// Values that merge into one node share a sort.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Bool,
    Int,
    Set,
    Table(Kind),
    Alone(Sym),
}

type Branches<T> = SmallVec<(Bool, T), 4>;

/// Drops false guards and gives each distinct value one guard. When most branches agree, as they do on a cell that
/// few actions write, their guard is "none of the others", which is the frame axiom.
fn fuse<T: Copy + Ord>(terms: &mut Terms, branches: &[(Bool, T)]) -> Branches<T> {
    let mut live: Branches<T> = branches.iter().copied().filter(|(guard, _)| *guard != Bool::FALSE).collect();
    live.sort_by_key(|(_, value)| *value);
    let mut fused = Branches::new();
    let mut majority = None;
    for group in live.chunk_by(|a, b| a.1 == b.1) {
        if group.len() * 2 > live.len() {
            majority = Some(group[0].1);
        } else {
            fused.push((terms.any(group.iter().map(|(guard, _)| *guard)), group[0].1));
        }
    }
    if let Some(value) = majority {
        let others = terms.any(fused.iter().map(|(guard, _)| *guard));
        fused.push((!others, value));
    }
    fused
}

/// A row of one branch's table or set, for merging by key.
#[derive(Clone, Copy)]
struct Sourced {
    row: Row,
    branch: usize,
}

impl Values {
    pub fn select_bool(&mut self, branches: &[(Bool, Bool)]) -> Bool {
        match fuse(&mut self.terms, branches)[..] {
            [] => Bool::FALSE,
            [(_, only)] => only,
            [(_, Bool::FALSE), (guard, other)] | [(guard, other), (_, Bool::FALSE)] => self.terms.and(guard, other),
            [(guard, first), (_, second)] => self.terms.ite(guard, first, second),
            ref fused => {
                let taken: Vec<Bool> = fused.iter().map(|&(guard, truth)| self.terms.and(guard, truth)).collect();
                self.terms.any(taken)
            }
        }
    }

    pub fn ite(&mut self, condition: Bool, then: Sym, otherwise: Sym) -> Sym {
        match condition.constant() {
            Some(true) => then,
            Some(false) => otherwise,
            None if then == otherwise => then,
            None => self.merge(&[(condition, then), (!condition, otherwise)]),
        }
    }

    /// One value for all branches, with sets joined member by member and tables key by key.
    pub fn merge(&mut self, branches: &[Guarded]) -> Sym {
        self.join(branches, false)
    }

    /// As [`Values::merge`], but known values stay whole, so a record picked from a set keeps its fields together.
    pub fn select(&mut self, branches: &[Guarded]) -> Sym {
        self.join(branches, true)
    }

    pub fn select_eval(&mut self, branches: &[(Bool, Eval)]) -> Eval {
        self.join_evals(branches, true)
    }

    pub fn merge_eval(&mut self, branches: &[(Bool, Eval)]) -> Eval {
        self.join_evals(branches, false)
    }

    fn join_evals(&mut self, branches: &[(Bool, Eval)], keep_whole: bool) -> Eval {
        let troubles: Branches<Bool> = branches.iter().map(|(guard, result)| (*guard, result.undefined)).collect();
        let defined = branches.iter().filter(|(_, result)| result.undefined != Bool::TRUE);
        let values: Branches<Sym> = defined.map(|(guard, result)| (*guard, result.value)).collect();
        if values.is_empty() {
            return Eval::UNDEFINED;
        }
        Eval { value: self.join(&values, keep_whole), undefined: self.select_bool(&troubles) }
    }

    /// Applies an operation to each case of a choice.
    pub fn lift(&mut self, value: Sym, mut operation: impl FnMut(&mut Values, Sym) -> Eval) -> Eval {
        let Node::Choice(cases) = self.node(value).clone() else { return operation(self, value) };
        let results: Vec<_> = cases.iter().map(|&(guard, case)| (guard, operation(self, case))).collect();
        self.select_eval(&results)
    }

    /// The same value with at most one case of each sort.
    pub fn structure(&mut self, value: Sym) -> Sym {
        let Node::Choice(cases) = self.node(value).clone() else { return value };
        if let Some(&merged) = self.structures.get(&value) {
            return merged;
        }
        let merged = self.merge(&cases);
        self.structures.insert(value, merged);
        merged
    }

    /// A choice among many small sets as a few slots, where merging would list all their members.
    fn slotted(&mut self, cases: &[Guarded]) -> Option<Sym> {
        if cases.len() <= self.encoding.member_cases() {
            return None;
        }
        let members =
            |&(_, set): &Guarded| if let Node::Set(members) = self.node(set) { Some(members.clone()) } else { None };
        let sets: Vec<Rc<[Guarded]>> = cases.iter().map(members).collect::<Option<_>>()?;
        let universe: HashSet<Sym> = sets.iter().flat_map(|set| set.iter().map(|(_, member)| *member)).collect();
        let slots = sets.iter().map(|set| set.len()).max()?;
        if universe.len() <= self.encoding.member_cases() * slots {
            return None;
        }
        let slot = |at: usize| {
            let filling = cases
                .iter()
                .zip(&sets)
                .map(|(&(guard, _), set)| (guard, set.get(at).copied().unwrap_or((Bool::FALSE, Sym::NONE))));
            let (presence, members): (Vec<_>, Vec<_>) =
                filling.map(|(guard, (present, member))| ((guard, present), (guard, member))).unzip();
            (self.select_bool(&presence), self.merge(&members))
        };
        let members = (0..slots).map(slot).collect();
        Some(self.set_as_given(members))
    }

    fn join(&mut self, branches: &[Guarded], keep_whole: bool) -> Sym {
        let meaningful: Branches<Sym> = branches.iter().copied().filter(|(_, value)| *value != Sym::NONE).collect();
        let fused = fuse(&mut self.terms, &meaningful);
        match fused[..] {
            [] => return Sym::NONE,
            [(_, only)] => return only,
            _ if self.is_spent() => return Sym::NONE,
            _ => {}
        }
        let mut flat = Vec::with_capacity(fused.len());
        for (guard, value) in fused {
            let value = if keep_whole { value } else { self.structure(value) };
            match self.node(value).clone() {
                Node::Choice(cases) => {
                    flat.extend(cases.iter().map(|&(inner, case)| (self.terms.and(guard, inner), case)))
                }
                _ => flat.push((guard, value)),
            }
        }
        let mut flat = self.gather(flat);
        flat.sort_by_key(|&(_, value)| self.sort(value));
        let sorts: Vec<Sort> = flat.iter().map(|&(_, value)| self.sort(value)).collect();
        let mut cases = Vec::new();
        let mut rest = &flat[..];
        for same in sorts.chunk_by(|a, b| a == b) {
            let group;
            (group, rest) = rest.split_at(same.len());
            let all_known = group.iter().all(|(_, value)| value.is_known());
            let stays_apart = match same[0] {
                Sort::Bool => false,
                Sort::Int => all_known && group.len() <= self.encoding.integer_cases(),
                _ => all_known && keep_whole,
            };
            if stays_apart || group.len() == 1 {
                cases.extend_from_slice(group);
            } else {
                let merged = with_stack(|| self.merge_sort(same[0], group));
                let guard = if group.len() == flat.len() {
                    Bool::TRUE
                } else {
                    self.terms.any(group.iter().map(|case| case.0))
                };
                cases.push((guard, merged));
            }
        }
        self.choice(cases)
    }

    /// Sorts by id, drops false guards and joins the guards of equal values.
    pub fn gather(&mut self, mut guarded: Vec<Guarded>) -> Vec<Guarded> {
        guarded.retain(|&(guard, value)| guard != Bool::FALSE && value != Sym::NONE);
        guarded.sort_by_key(|&(_, value)| value);
        let joined = |group: &[Guarded]| match group {
            [only] => *only,
            _ => (self.terms.any(group.iter().map(|(guard, _)| *guard)), group[0].1),
        };
        guarded.chunk_by(|a, b| a.1 == b.1).map(joined).collect()
    }

    /// A choice among values that are not choices.
    pub fn choice(&mut self, cases: Vec<Guarded>) -> Sym {
        let mut cases = self.gather(cases);
        if let Some(&(_, sure)) = cases.iter().find(|(guard, _)| *guard == Bool::TRUE) {
            return sure;
        }
        match cases[..] {
            [] => return Sym::NONE,
            [(_, only)] => return only,
            // One condition and its negation let the simplifier see that the two exclude each other.
            [(first, _), (second, _)] if first.min(!first) < second.min(!second) => cases[1].0 = !first,
            [_, (second, _)] => cases[0].0 = !second,
            _ => {}
        }
        self.intern(Node::Choice(cases.into()))
    }

    fn sort(&self, value: Sym) -> Sort {
        match self.node(value) {
            Node::Bool(_) => Sort::Bool,
            Node::Int(_) | Node::Atom(Value::Int(_)) => Sort::Int,
            Node::Set(_) => Sort::Set,
            Node::Table(table) => Sort::Table(table.kind),
            _ => Sort::Alone(value),
        }
    }

    fn merge_sort(&mut self, sort: Sort, branches: &[Guarded]) -> Sym {
        match sort {
            Sort::Bool => {
                let truths: Vec<_> =
                    branches.iter().map(|&(guard, value)| (guard, self.truth(value.into()).value)).collect();
                let truth = self.select_bool(&truths);
                self.bool(truth)
            }
            Sort::Int => {
                let numbers: Vec<_> =
                    branches.iter().map(|&(guard, value)| (guard, self.number(value).value)).collect();
                let number = self.terms.select_num(&numbers);
                self.int_term(number)
            }
            Sort::Set if let Some(slots) = self.slotted(branches) => slots,
            Sort::Set => {
                // Members that share a slot are blurred together, so those that can be are expanded first.
                let symbolic = |&(_, set): &Guarded| match self.node(set) {
                    Node::Set(members) => {
                        members.iter().rev().map(|member| member.1).take_while(|member| !member.is_known()).collect()
                    }
                    _ => Vec::new(),
                };
                let symbolic: Vec<Vec<Sym>> = branches.iter().map(symbolic).collect();
                let has_own = |members: &&Vec<Sym>| {
                    members.iter().any(|member| symbolic.iter().any(|other| !other.contains(member)))
                };
                let shares_slots = symbolic.iter().filter(has_own).nth(1).is_some();
                let branches: Vec<Guarded> = branches
                    .iter()
                    .map(|&(guard, set)| (guard, if shares_slots { self.stored(set) } else { set }))
                    .collect();
                let rows = self.merge_rows(&branches);
                self.set_as_given(rows.into_iter().map(|row| (row.present, row.key)).collect())
            }
            Sort::Table(kind) => self.merge_arrays(branches).unwrap_or_else(|| {
                let is_list =
                    branches.iter().all(|&(_, value)| self.as_table(value).is_some_and(|table| table.is_list));
                let rows = self.merge_rows(branches);
                self.table(kind, rows, is_list)
            }),
            Sort::Alone(value) => value,
        }
    }

    /// Merges sets or tables key by key. A set counts as a table with no values.
    fn merge_rows(&mut self, branches: &[Guarded]) -> Vec<Row> {
        let mut all = Vec::new();
        for (branch, &(_, value)) in branches.iter().enumerate() {
            match self.node(value) {
                Node::Table(table) => all.extend(table.rows.iter().map(|&row| Sourced { row, branch })),
                Node::Set(members) => all.extend(
                    members
                        .iter()
                        .map(|&(present, key)| Sourced { row: Row { key, present, value: Sym::NONE }, branch }),
                ),
                _ => {}
            }
        }
        all.sort_by_key(|sourced| sourced.row.key);
        let mut merged = Vec::new();
        // Symbolic keys from different branches share a slot, so a step adds one slot and not one for each action.
        let mut slots: Vec<Vec<Sourced>> = Vec::new();
        for group in all.chunk_by(|a, b| a.row.key == b.row.key) {
            if group[0].row.key.is_known() || group.len() == branches.len() {
                merged.push(self.merge_row(branches, group));
                continue;
            }
            let is_free = |slot: &&mut Vec<Sourced>| slot.iter().all(|a| group.iter().all(|b| a.branch != b.branch));
            match slots.iter_mut().find(is_free) {
                Some(slot) => slot.extend_from_slice(group),
                None => slots.push(group.to_vec()),
            }
        }
        merged.extend(slots.iter().map(|slot| self.merge_row(branches, slot)));
        merged
    }

    fn merge_row(&mut self, branches: &[Guarded], sources: &[Sourced]) -> Row {
        let first = sources[0].row;
        if sources.len() == branches.len() && sources.iter().all(|source| source.row == first) {
            return first;
        }
        let mut presence: Branches<Bool> = branches.iter().map(|&(guard, _)| (guard, Bool::FALSE)).collect();
        sources.iter().for_each(|source| presence[source.branch].1 = source.row.present);
        let part = |of: fn(&Row) -> Sym| -> Branches<Sym> {
            sources.iter().map(|source| (branches[source.branch].0, of(&source.row))).collect()
        };
        let (keys, values) = (part(|row| row.key), part(|row| row.value));
        Row { key: self.merge(&keys), present: self.select_bool(&presence), value: self.merge(&values) }
    }
}
