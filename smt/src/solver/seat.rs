//! A stack of assertions, and back ends that catch up with it when a check needs them.
//!
//! Keeping the stack lets a back end start late, or start again after an interrupt spoiled it.

use std::time::Duration;

use super::backend::{Backend, Query, Refusal, ScopeId};
use super::cadical::Cadical;
use super::z3::Z3;
use crate::{Answer, Blaster, Bool, Interrupt, Terms};

const CLAUSES_PER_POLL: usize = 64;
/// Z3 may keep its thread from calling the interrupt for this long. Then it starts again, with four times as long.
const FIRST_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Stack {
    /// The terms of all clauses, end to end.
    literals: Vec<Bool>,
    /// Where each clause starts, and its scope.
    clauses: Vec<(usize, Option<ScopeId>)>,
    pub open: Vec<ScopeId>,
    scopes_made: ScopeId,
}

impl Stack {
    pub fn add(&mut self, clause: &[Bool]) {
        self.clauses.push((self.literals.len(), self.open.last().copied()));
        self.literals.extend(clause);
    }

    pub fn push(&mut self) {
        self.open.push(self.scopes_made);
        self.scopes_made += 1;
    }

    /// Closes the innermost scope, and tells the seats.
    pub fn pop<'a>(&mut self, seats: impl Iterator<Item = &'a mut Seat>) {
        let scope = self.open.pop().expect("no scope is open");
        while let Some((start, _)) = self.clauses.pop_if(|clause| clause.1 == Some(scope)) {
            self.literals.truncate(start);
        }
        for seat in seats {
            seat.sent = seat.sent.min(self.clauses.len());
            seat.closed.push(scope);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Engine {
    Cadical { max_bits: usize },
    LinearZ3,
    GeneralZ3,
}

/// A back end, and how far it has followed the stack.
pub(super) struct Seat {
    pub engine: Engine,
    /// Made by the first check.
    pub backend: Option<Box<dyn Backend>>,
    /// Whether the next check needs a new back end. The old one is kept until then, as freeing it takes time.
    spoiled: bool,
    patience: Duration,
    /// How many clauses the back end has.
    sent: usize,
    /// Scopes that the back end does not yet know to be closed.
    closed: Vec<ScopeId>,
}

impl Seat {
    pub fn new(engine: Engine) -> Seat {
        Seat { engine, backend: None, spoiled: false, patience: FIRST_PATIENCE, sent: 0, closed: Vec::new() }
    }

    pub fn check(&mut self, terms: &Terms, stack: &Stack, query: &Query, stop: &Interrupt) -> Result<Answer, Refusal> {
        if self.spoiled {
            *self = Seat { patience: self.patience.saturating_mul(4), ..Seat::new(self.engine) };
        }
        let backend = self.backend.get_or_insert_with(|| match self.engine {
            Engine::Cadical { max_bits } => Box::new(Cadical::new(Blaster::with_max_bits(max_bits), stop.clone())),
            engine => Box::new(Z3::new(engine == Engine::LinearZ3, self.patience, stop.clone())),
        });
        self.closed.drain(..).for_each(|scope| backend.retire(scope));
        let mut attempt = || {
            while let Some(&(start, scope)) = stack.clauses.get(self.sent) {
                let end = stack.clauses.get(self.sent + 1).map_or(stack.literals.len(), |next| next.0);
                backend.add(terms, &stack.literals[start..end], scope)?;
                self.sent += 1;
                if self.sent.is_multiple_of(CLAUSES_PER_POLL) && stop() {
                    return Err(Refusal::Cut);
                }
            }
            backend.solve(terms, query)
        };
        let outcome = attempt();
        self.spoiled = matches!(outcome, Err(Refusal::Cut | Refusal::Failed(_)));
        outcome
    }
}
