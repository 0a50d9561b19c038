//! The Z3 back end. A scope is an activation literal, because Z3's own `push` does work that cannot be interrupted.

mod exprs;
mod kernel;
mod watcher;

use std::sync::Arc;
use std::time::Duration;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};
use z3::ast::{self, Dynamic};

use super::backend::{Backend, NODES_PER_POLL, OUT_OF_EFFORT, Query, Refusal, ScopeId};
use super::smtlib::{Op, Syntax, declared_with};
use crate::{Answer, Assignment, Bool, Id, Interrupt, Node, Num, Statistics, Terms, Walk};
use exprs::{Exprs, numeral};
use kernel::Kernel;

/// The oldest Z3 that the `z3` crate supports.
const OLDEST_VERSION: [u32; 3] = [4, 13, 3];
/// The time allowed for evaluating one quantifier.
const QUANTIFIER_PATIENCE: Duration = Duration::from_secs(1);
/// A linear check returns to call the interrupt after this many conflicts, then twice as many, three times, and so on.
const SLICE: u64 = 200;

/// The version of the Z3 library in use, such as `5.5.0.0`.
pub fn z3_version() -> String {
    z3::full_version().trim_start_matches("Z3 ").into()
}

/// Whether a quantifier's body is shown to hold always, given the values of the variables that it does not bind.
pub(crate) fn always_holds(terms: &Terms, quantifier: Id, value: impl Fn(Id) -> BigInt) -> bool {
    let Node::Forall(bound, body) = terms.node(quantifier) else { return false };
    let mut z3 = Z3::new(false, QUANTIFIER_PATIENCE, Arc::new(|| false));
    let mut refute = || {
        z3.add(terms, &[!body], None)?;
        for &variable in z3.variables.iter().filter(|variable| !bound.contains(variable)) {
            let value = value(variable);
            z3.kernel.assert(&match terms.node(variable) {
                Node::FreshNum => z3.exprs.apply(Op::Eq, &[z3.exprs.name(variable), z3.exprs.integer(&value)]),
                _ => z3.exprs.literal(Bool::of(variable).negate_if(value == BigInt::ZERO)),
            })?;
        }
        z3.solve(terms, &Query::default())
    };
    matches!(refute(), Ok(Answer::Unsat))
}

pub(super) struct Z3 {
    kernel: Kernel,
    /// Whether the kernel is set up for linear arithmetic without quantifiers.
    linear: bool,
    configured: bool,
    max_conflicts: u32,
    patience: Duration,
    exprs: Exprs,
    variables: Vec<Id>,
    activations: FxHashMap<ScopeId, Dynamic>,
    retired: Vec<Dynamic>,
    /// A constant that implies each compound assumption.
    proxies: FxHashMap<Bool, Dynamic>,
    core: Option<FxHashSet<Dynamic>>,
    interrupt: Interrupt,
}

impl Z3 {
    pub fn new(linear: bool, patience: Duration, interrupt: Interrupt) -> Z3 {
        Z3 {
            kernel: Kernel::new(interrupt.clone()),
            linear,
            configured: false,
            max_conflicts: u32::MAX,
            patience,
            exprs: Exprs::default(),
            variables: Vec::new(),
            activations: FxHashMap::default(),
            retired: Vec::new(),
            proxies: FxHashMap::default(),
            core: None,
            interrupt,
        }
    }

    fn configure(&self) -> Result<(), Refusal> {
        let version = z3_version();
        if version.split('.').map_while(|part| part.parse::<u32>().ok()).lt(OLDEST_VERSION) {
            let advice = "install the z3-solver package with pip and build again";
            return Err(Refusal::Failed(format!("Z3 {version} is too old; {advice}")));
        }
        // Otherwise Z3 takes over SIGINT during checks.
        self.kernel.disable("ctrl_c")?;
        if self.linear {
            // The older simplex solver: up to four times as fast on token ledgers, but weak on products.
            self.kernel.set("smt.arith.solver", 2)?;
        }
        Ok(())
    }

    fn translate(&mut self, terms: &Terms, roots: &[Bool]) -> Result<(), Refusal> {
        if !std::mem::replace(&mut self.configured, true) {
            self.configure()?;
        }
        let mut walk = Walk::new(roots.iter().map(|root| root.id()));
        while let Some(id) = walk.next(terms, |id| self.exprs.0.contains_key(&id)) {
            if self.exprs.0.len().is_multiple_of(NODES_PER_POLL) && (self.interrupt)() {
                return Err(Refusal::Cut);
            }
            match terms.node(id) {
                Node::Mul(..) | Node::Forall(..) if self.linear => return Err(Refusal::NotLinear),
                Node::Div(_, b) | Node::Mod(_, b) if self.linear && terms.constant(b).is_none() => {
                    return Err(Refusal::NotLinear);
                }
                node if node.is_variable() => self.declare(terms, &declared_with(terms, id))?,
                _ => self.exprs.translate(terms, id),
            }
        }
        Ok(())
    }

    fn declare(&mut self, terms: &Terms, variables: &[Id]) -> Result<(), Refusal> {
        variables.iter().for_each(|&variable| self.exprs.translate(terms, variable));
        self.variables.extend(variables);
        self.exprs.domain(terms, variables[0]).iter().try_for_each(|domain| self.kernel.assert(domain))
    }

    fn check(&mut self, switches: &[Dynamic], conflicts: u64) -> Result<Answer, Refusal> {
        let conflicts = conflicts.try_into().unwrap_or(u32::MAX);
        if std::mem::replace(&mut self.max_conflicts, conflicts) != conflicts {
            self.kernel.set("max_conflicts", conflicts)?;
        }
        self.kernel.check(switches, self.patience)
    }

    /// Unlike an interrupt, a limit on conflicts leaves Z3 able to go on.
    fn check_in_slices(&mut self, switches: &[Dynamic], mut effort: u64) -> Result<Answer, Refusal> {
        let mut slice = SLICE;
        loop {
            match self.check(switches, slice.min(effort))? {
                Answer::Unknown(reason) if reason.contains("max-conflicts") => effort = effort.saturating_sub(slice),
                // The general arithmetic solver is slower, but gives up less often.
                Answer::Unknown(_) => return Err(Refusal::NotLinear),
                answer => return Ok(answer),
            }
            if effort == 0 {
                return Ok(Answer::Unknown(OUT_OF_EFFORT.into()));
            }
            if (self.interrupt)() {
                return Err(Refusal::Cut);
            }
            slice += SLICE;
        }
    }

    fn assert_if(&self, switch: &Dynamic, clause: &[Bool]) -> Result<(), Refusal> {
        let off = self.exprs.apply(Op::Not, std::slice::from_ref(switch));
        self.kernel.assert(&self.exprs.apply(Op::Or, &[off, self.exprs.clause(clause)]))
    }

    fn proxy(&mut self, assumption: Bool) -> Result<Dynamic, Refusal> {
        if !self.proxies.contains_key(&assumption) {
            let proxy = new_switch();
            self.assert_if(&proxy, &[assumption])?;
            self.proxies.insert(assumption, proxy);
        }
        Ok(self.proxies[&assumption].clone())
    }
}

fn new_switch() -> Dynamic {
    ast::Bool::fresh_const("switch").into()
}

impl Backend for Z3 {
    fn add(&mut self, terms: &Terms, clause: &[Bool], scope: Option<ScopeId>) -> Result<(), Refusal> {
        self.translate(terms, clause)?;
        let Some(scope) = scope else { return self.kernel.assert(&self.exprs.clause(clause)) };
        let activation = self.activations.entry(scope).or_insert_with(new_switch).clone();
        self.assert_if(&activation, clause)
    }

    fn retire(&mut self, scope: ScopeId) {
        self.retired.extend(self.activations.remove(&scope));
    }

    fn solve(&mut self, terms: &Terms, query: &Query) -> Result<Answer, Refusal> {
        self.core = None;
        self.translate(terms, query.assumptions)?;
        for switch in std::mem::take(&mut self.retired) {
            self.kernel.assert(&self.exprs.apply(Op::Not, &[switch]))?;
        }
        let mut switches: Vec<_> =
            query.scopes.iter().filter_map(|scope| self.activations.get(scope).cloned()).collect();
        for &assumption in query.assumptions {
            switches.push(self.proxy(assumption)?);
        }
        if let Some(clause) = query.constraint {
            self.translate(terms, clause)?;
            let switch = new_switch();
            self.assert_if(&switch, clause)?;
            switches.push(switch.clone());
            self.retired.push(switch);
        }
        let effort = query.effort.unwrap_or(u64::MAX);
        if self.linear { self.check_in_slices(&switches, effort) } else { self.check(&switches, effort) }
    }

    fn model(&mut self, terms: &Terms) -> Assignment {
        let mut model = Assignment::default();
        for &variable in &self.variables {
            let value = self.kernel.evaluate(&self.exprs.name(variable)).expect("the last check found a model");
            if terms.node(variable) == Node::FreshNum {
                model.set_num(Num::of(variable), numeral(&value).expect("a model gives an integer a numeral"));
            } else {
                model.set_bool(Bool::of(variable), truth(&value) == Some(true));
            }
        }
        model
    }

    fn value(&mut self, term: Bool) -> Option<bool> {
        truth(&self.kernel.evaluate(self.exprs.0.get(&term.id())?)?).map(|v| v != term.is_negated())
    }

    fn failed(&mut self, assumption: Bool) -> bool {
        if self.core.is_none() {
            self.core = self.kernel.core().map(|core| core.into_iter().map(Dynamic::from).collect());
        }
        self.proxies.get(&assumption).is_some_and(|proxy| self.core.as_ref().is_none_or(|core| core.contains(proxy)))
    }

    fn has_rival(&self) -> bool {
        true
    }

    fn statistics(&self) -> Statistics {
        let (variables, clauses) = (self.variables.len() as u64, self.exprs.0.len() as u64);
        Statistics { solver: "Z3", variables, clauses, ..Statistics::default() }
    }
}

fn truth(value: &Dynamic) -> Option<bool> {
    value.as_bool()?.as_bool()
}
