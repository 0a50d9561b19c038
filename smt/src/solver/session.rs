//! The solver that [`solver`] returns: a stack of assertions, given to a back end when a check needs them.
//!
//! Keeping the stack lets it start again on another back end, when a term needs one or an interrupt spoiled this one.

use std::time::{Duration, Instant};

use super::backend::{Backend, INTERRUPTED, Query, Refusal, ScopeId};
use super::cadical::Cadical;
use super::z3::Z3;
use crate::{Answer, Assignment, Blaster, Bool, Interrupt, Solver, SolverKind, Statistics, Terms};

/// With wider integers, [`SolverKind::Auto`] moves to Z3.
const AUTO_MAX_BITS: usize = 32;

/// A new solver. Its checks give [`Answer::Unknown`] soon after `interrupt` returns true.
pub fn solver(kind: SolverKind, interrupt: Interrupt) -> Box<dyn Solver> {
    Box::new(Session {
        kind,
        engine: if kind == SolverKind::Z3 { Engine::LinearZ3 } else { Engine::Cadical },
        interrupt,
        backend: None,
        spoiled: false,
        stack: Stack::default(),
        constraint: None,
        preferred: Vec::new(),
        checks: 0,
        time: Duration::ZERO,
    })
}

#[derive(Clone, Copy)]
enum Engine {
    Cadical,
    LinearZ3,
    GeneralZ3,
}

struct Session {
    kind: SolverKind,
    engine: Engine,
    interrupt: Interrupt,
    /// Made by the first check.
    backend: Option<Box<dyn Backend>>,
    /// Whether the next check needs a new back end.
    spoiled: bool,
    stack: Stack,
    constraint: Option<Vec<Bool>>,
    preferred: Vec<Bool>,
    checks: u64,
    time: Duration,
}

#[derive(Default)]
struct Stack {
    /// The terms of all clauses, end to end.
    literals: Vec<Bool>,
    /// Where each clause starts, and its scope.
    clauses: Vec<(usize, Option<ScopeId>)>,
    /// How many clauses the back end has.
    sent: usize,
    open: Vec<ScopeId>,
    /// Scopes that the back end does not yet know to be closed.
    closed: Vec<ScopeId>,
    scopes_made: ScopeId,
}

impl Stack {
    fn send(&mut self, terms: &Terms, backend: &mut dyn Backend) -> Result<(), Refusal> {
        self.closed.drain(..).for_each(|scope| backend.retire(scope));
        while let Some(&(start, scope)) = self.clauses.get(self.sent) {
            let end = self.clauses.get(self.sent + 1).map_or(self.literals.len(), |next| next.0);
            backend.add(terms, &self.literals[start..end], scope)?;
            self.sent += 1;
        }
        Ok(())
    }
}

impl Session {
    fn decide(&mut self, terms: &Terms, assumptions: &[Bool], effort: Option<u64>) -> Answer {
        while !(self.interrupt)() {
            match self.attempt(terms, assumptions, effort) {
                Ok(answer) => return answer,
                Err(Refusal::NotFinite(reason)) if self.kind == SolverKind::Cadical => {
                    return Answer::Unknown(format!("CaDiCaL cannot take {reason}; use Z3"));
                }
                Err(Refusal::NotFinite(_)) => self.engine = Engine::LinearZ3,
                Err(Refusal::NotLinear) => self.engine = Engine::GeneralZ3,
                Err(Refusal::Stopped(reason)) => {
                    self.spoiled = true;
                    return Answer::Unknown(reason);
                }
            }
            self.spoiled = true;
        }
        Answer::Unknown(INTERRUPTED.into())
    }

    fn attempt(&mut self, terms: &Terms, assumptions: &[Bool], effort: Option<u64>) -> Result<Answer, Refusal> {
        if std::mem::take(&mut self.spoiled) {
            self.backend = None;
            self.stack.sent = 0;
        }
        let backend = self.backend.get_or_insert_with(|| new_backend(self.kind, self.engine, self.interrupt.clone()));
        self.stack.send(terms, backend.as_mut())?;
        let (scopes, constraint, preferred) = (&self.stack.open, self.constraint.as_deref(), &self.preferred);
        backend.solve(terms, &Query { scopes, assumptions, constraint, preferred, effort })
    }

    fn checked(&mut self) -> &mut dyn Backend {
        self.backend.as_deref_mut().expect("no check has been made")
    }
}

fn new_backend(kind: SolverKind, engine: Engine, interrupt: Interrupt) -> Box<dyn Backend> {
    match (engine, kind) {
        (Engine::Cadical, SolverKind::Auto) => Box::new(Cadical::new(Blaster::with_max_bits(AUTO_MAX_BITS), interrupt)),
        (Engine::Cadical, _) => Box::new(Cadical::new(Blaster::default(), interrupt)),
        (Engine::LinearZ3, _) => Box::new(Z3::new(true, interrupt)),
        (Engine::GeneralZ3, _) => Box::new(Z3::new(false, interrupt)),
    }
}

impl Solver for Session {
    fn assert_any(&mut self, _: &Terms, clause: &[Bool]) {
        self.stack.clauses.push((self.stack.literals.len(), self.stack.open.last().copied()));
        self.stack.literals.extend(clause);
    }

    fn constrain(&mut self, _: &Terms, clause: &[Bool]) {
        self.constraint = Some(clause.to_vec());
    }

    fn prefer(&mut self, terms: &[Bool]) {
        self.preferred.extend(terms);
    }

    fn push(&mut self) {
        self.stack.open.push(self.stack.scopes_made);
        self.stack.scopes_made += 1;
    }

    fn pop(&mut self) {
        let stack = &mut self.stack;
        let scope = stack.open.pop().expect("no scope is open");
        while let Some((start, _)) = stack.clauses.pop_if(|clause| clause.1 == Some(scope)) {
            stack.literals.truncate(start);
        }
        stack.sent = stack.sent.min(stack.clauses.len());
        stack.closed.push(scope);
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Bool], effort: Option<u64>) -> Answer {
        let start = Instant::now();
        let answer = self.decide(terms, assumptions, effort);
        self.constraint = None;
        self.preferred.clear();
        self.checks += 1;
        self.time += start.elapsed();
        answer
    }

    fn model(&mut self, terms: &Terms) -> Assignment {
        self.checked().model(terms)
    }

    fn value(&mut self, term: Bool) -> Option<bool> {
        self.checked().value(term)
    }

    fn failed(&mut self, assumption: Bool) -> bool {
        self.checked().failed(assumption)
    }

    fn statistics(&self) -> Statistics {
        let unused = Statistics { solver: "none", ..Statistics::default() };
        let sizes = self.backend.as_ref().map_or(unused, |backend| backend.statistics());
        Statistics { checks: self.checks, time: self.time, ..sizes }
    }
}
