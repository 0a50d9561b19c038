//! Calls: cached by their arguments, and unrolled when they recur.

use super::scope::Scope;
use super::watch::Kept;
use super::{Walked, Walker};
use crate::value::{Eval, Guarded, Node, Sym};
use bmc_ir::{DefId, Expr, LocalId};
use bmc_smt::Bool;
use smallvec::SmallVec;
use std::rc::Rc;

/// A recursion whose every test is known may go this many times deeper than one that branches on the state.
const KNOWN_DEPTH_FACTOR: usize = 256;
/// The most combinations of its integer arguments that a recursive call is split into.
const MOST_COUNTER_CASES: usize = 1024;

pub(super) type Args = SmallVec<Eval, 3>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Definition(DefId),
    Closure(usize),
}

#[derive(Clone)]
pub(super) struct Closure {
    params: SmallVec<LocalId, 2>,
    body: Expr,
    scope: Scope,
}

/// Something worth remembering.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key {
    Call(Callee, Args),
    Listing(Sym),
    Membership(Sym, Sym),
}

/// What a result depends on besides its key.
#[derive(Clone, Copy, Default)]
pub(super) struct Reads {
    pub current: bool,
    pub next: bool,
    /// Something was left out because of the conditions around it.
    conditions: bool,
}

impl Reads {
    fn add(&mut self, other: Reads) {
        self.current |= other.current;
        self.next |= other.next;
        self.conditions |= other.conditions;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cached {
    pub value: Eval,
    pub visits: Kept,
    reads: Reads,
    stamps: (Option<u32>, u32),
}

impl Walker {
    fn stamps(&self) -> (Option<u32>, u32) {
        (self.current.as_ref().map(|frame| frame.stamp), self.next.stamp)
    }

    /// Computes a value and notes what it read.
    pub(super) fn tracked(&mut self, compute: impl FnOnce(&mut Walker) -> Walked) -> Walked<Cached> {
        let outer = std::mem::take(&mut self.reads);
        let (value, visits) = self.visiting(compute);
        let reads = self.reads;
        self.reads.add(outer);
        Ok(Cached { value: value?, visits: self.keep(visits), reads, stamps: self.stamps() })
    }

    /// An earlier result, if what it read has not changed.
    pub(super) fn reuse(&mut self, cached: Cached) -> Option<Eval> {
        let (current, next) = self.stamps();
        let is_stale = (cached.reads.current && cached.stamps.0 != current)
            || (cached.reads.next && cached.stamps != (current, next));
        (!is_stale).then(|| {
            self.reads.add(cached.reads);
            self.revisit(cached.visits);
            cached.value
        })
    }

    pub fn forget_results(&mut self) {
        self.cache.clear();
        self.doubt.answers.clear();
    }

    pub(super) fn remembered(&mut self, key: Key, compute: impl FnOnce(&mut Walker) -> Walked) -> Walked {
        if let Some(value) = self.cache.get(&key).copied().and_then(|cached| self.reuse(cached)) {
            return Ok(value);
        }
        let cached = self.tracked(compute)?;
        self.revisit(cached.visits);
        if !cached.reads.conditions {
            self.cache.insert(key, cached);
        }
        Ok(cached.value)
    }

    pub(super) fn arguments(&mut self, args: &[Expr], scope: &Scope) -> Walked<Args> {
        args.iter().map(|arg| self.eval(arg, scope)).collect()
    }

    pub(super) fn closure(&mut self, params: &[LocalId], body: &Expr, scope: &Scope) -> Sym {
        self.closures.push(Closure { params: params.into(), body: body.clone(), scope: scope.clone() });
        self.values.intern(Node::Closure(self.closures.len() - 1))
    }

    pub(super) fn apply(&mut self, operator: Sym, args: Args) -> Walked {
        match *self.values.node(operator) {
            Node::Closure(index) if self.closures[index].params.len() == args.len() => {
                self.call(Callee::Closure(index), args)
            }
            _ => Ok(Eval::UNDEFINED),
        }
    }

    pub(super) fn call(&mut self, callee: Callee, args: Args) -> Walked {
        let is_nested = self.active.get(&callee).is_some_and(|calls| !calls.is_empty());
        let recurs = is_nested || matches!(callee, Callee::Definition(id) if self.program.analysis().is_recursive(id));
        if recurs && let Some((open, cases)) = self.counter(&args) {
            // An undefined argument is in none of its cases, and the callee may still ignore it.
            let undefined = args[open].undefined;
            let defined = cases.iter().map(|&(guard, case)| (self.values.terms.and(guard, !undefined), case.into()));
            let mut results: Vec<(Bool, Eval)> = defined.chain([(undefined, Eval::UNDEFINED)]).collect();
            for (_, result) in results.iter_mut().filter(|(guard, _)| *guard != Bool::FALSE) {
                let mut args = args.clone();
                args[open] = *result;
                *result = self.call(callee, args)?;
            }
            return Ok(self.values.select_eval(&results));
        }
        self.remembered(Key::Call(callee, args.clone()), |walker| {
            if is_nested && walker.cuts_recursion(callee) {
                return Ok(Eval::UNDEFINED);
            }
            let Closure { params, body, scope } = match callee {
                Callee::Closure(index) => walker.closures[index].clone(),
                Callee::Definition(id) => {
                    let definition = &walker.program.model().definitions[id.0 as usize];
                    Closure {
                        params: definition.params[..].into(),
                        body: definition.body.clone(),
                        scope: Scope::default(),
                    }
                }
            };
            let scope = params.iter().zip(args).fold(scope, |scope, (&param, arg)| scope.bind(param, arg));
            walker.active.entry(callee).or_default().push(walker.conditions.len());
            let result = walker.eval(&body, &scope);
            walker.active.entry(callee).or_default().pop();
            result
        })
    }

    /// An argument to take case by case, with its cases: a recursion on known integers ends by itself, where one on
    /// symbolic integers would not.
    fn counter(&mut self, args: &[Eval]) -> Option<(usize, Rc<[Guarded]>)> {
        let (mut first, mut room) = (None, MOST_COUNTER_CASES);
        for (at, arg) in args.iter().enumerate() {
            if !arg.value.is_known() && self.values.is_int(arg.value) {
                let cases = self.values.cases(arg.value, MOST_COUNTER_CASES).filter(|cases| cases.len() <= room)?;
                room /= cases.len().max(1);
                first.get_or_insert((at, cases));
            }
        }
        first
    }

    /// Whether a nested call cannot be reached, or is past the capacity. Calling it undefined is then safe: if that
    /// does matter, the evaluator will not confirm the error.
    fn cuts_recursion(&mut self, callee: Callee) -> bool {
        let calls = &self.active[&callee];
        if calls.len() > self.capacity * KNOWN_DEPTH_FACTOR {
            // This cut may be remembered, or a recursion that forks and never ends would take exponential time.
            self.cuts.push(Bool::TRUE);
            return true;
        } else if calls.last().is_none_or(|&last| last >= self.conditions.len()) {
            return false;
        }
        let is_too_deep = calls.array_windows().filter(|[a, b]| a < b).count() > self.capacity;
        if is_too_deep {
            self.cuts.push(self.values.terms.all(self.conditions.iter().copied()));
            self.reads.conditions = true;
        }
        is_too_deep || self.is_out_of_reach()
    }

    /// Whether the conditions around the expression being walked cannot all hold.
    pub(super) fn is_out_of_reach(&mut self) -> bool {
        let reached = self.values.terms.all(self.conditions.iter().copied());
        let is_out = !self.is_possible(reached);
        self.reads.conditions |= is_out;
        is_out
    }
}
