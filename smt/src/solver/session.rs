//! The solver that [`solver`] returns. It decides which back end answers each check.
//!
//! Bounded arithmetic can favour either. On a token ledger with amounts up to 1000, Z3 proves in 14 ms what CaDiCaL
//! does not in 10 s, while small counters among many flags favour CaDiCaL. So there, a check that is harder than any
//! before it passes between the two, with a growing limit on conflicts, and the one that answers keeps the lead.

use std::time::Duration;

use cpu_time::ThreadTime;

use super::backend::{Backend, INTERRUPTED, Query, Refusal};
use super::seat::{Engine, Seat, Stack};
use crate::blast::MAX_BITS;
use crate::{Answer, Assignment, Bool, Interrupt, Solver, SolverKind, Statistics, Terms};

/// With wider integers, [`SolverKind::Auto`] moves to Z3.
const AUTO_MAX_BITS: usize = 32;
/// CaDiCaL's conflicts in its first turn. They take about as long as starting Z3.
const FIRST_TURN: u64 = 1000;
/// About how many of CaDiCaL's conflicts take as long as one of Z3's.
const Z3_CONFLICT_COST: u64 = 4;

/// A new solver. Its checks give [`Answer::Unknown`] soon after `interrupt` returns true.
pub fn solver(kind: SolverKind, interrupt: Interrupt) -> Box<dyn Solver> {
    let lead = match kind {
        SolverKind::Auto => Engine::Cadical { max_bits: AUTO_MAX_BITS },
        SolverKind::Cadical => Engine::Cadical { max_bits: MAX_BITS },
        SolverKind::Z3 => Engine::LinearZ3,
    };
    Box::new(Session {
        kind,
        lead: Seat::new(lead),
        rival: (kind == SolverKind::Auto).then(|| Seat::new(Engine::LinearZ3)),
        turn: FIRST_TURN,
        interrupt,
        stack: Stack::default(),
        constraint: None,
        preferred: Vec::new(),
        checks: 0,
        time: Duration::ZERO,
    })
}

struct Session {
    kind: SolverKind,
    /// Answered the last check, and starts the next.
    lead: Seat,
    /// The other back end, for as long as both can take the terms.
    rival: Option<Seat>,
    /// The length of a turn, in CaDiCaL's conflicts.
    turn: u64,
    interrupt: Interrupt,
    stack: Stack,
    constraint: Option<Vec<Bool>>,
    preferred: Vec<Bool>,
    checks: u64,
    time: Duration,
}

impl Session {
    fn decide(&mut self, terms: &Terms, assumptions: &[Bool], effort: Option<u64>) -> Answer {
        while !(self.interrupt)() {
            let turn = self.turn_limit().filter(|&turn| effort.is_none_or(|effort| turn < effort));
            let (scopes, constraint, preferred) = (&self.stack.open, self.constraint.as_deref(), &self.preferred);
            let query = Query { scopes, assumptions, constraint, preferred, effort: turn.or(effort) };
            match self.lead.check(terms, &self.stack, &query, &self.interrupt) {
                Ok(Answer::Unknown(_)) if turn.is_some() => self.pass_turn(),
                Ok(answer) => return answer,
                Err(Refusal::Cut) => {}
                Err(Refusal::Failed(reason)) => return Answer::Unknown(reason),
                Err(Refusal::NotFinite(reason)) if self.kind == SolverKind::Cadical => {
                    return Answer::Unknown(format!("CaDiCaL cannot take {reason}; use Z3"));
                }
                // Z3 is no rival on products, where it may run for ever without a conflict.
                Err(Refusal::NotLinear) => self.lead = self.rival.take().unwrap_or(Seat::new(Engine::GeneralZ3)),
                Err(Refusal::NotFinite(_)) => self.lead = self.rival.take().unwrap_or(Seat::new(Engine::LinearZ3)),
            }
        }
        Answer::Unknown(INTERRUPTED.into())
    }

    /// The conflicts that the lead may spend before its rival is considered.
    fn turn_limit(&self) -> Option<u64> {
        let cost = if self.lead.engine == Engine::LinearZ3 { Z3_CONFLICT_COST } else { 1 };
        self.rival.is_some().then_some(self.turn / cost)
    }

    fn pass_turn(&mut self) {
        if (self.interrupt)() {
            return;
        }
        let contested = self.checked().has_rival();
        // Each back end gets every length once.
        if !contested || self.lead.engine == Engine::LinearZ3 {
            self.turn = self.turn.saturating_mul(4);
        }
        if let Some(rival) = self.rival.as_mut().filter(|_| contested) {
            std::mem::swap(&mut self.lead, rival);
        }
    }

    fn checked(&mut self) -> &mut dyn Backend {
        self.lead.backend.as_deref_mut().expect("no check has been made")
    }
}

impl Solver for Session {
    fn assert_any(&mut self, _: &Terms, clause: &[Bool]) {
        self.stack.add(clause);
    }

    fn constrain(&mut self, _: &Terms, clause: &[Bool]) {
        self.constraint = Some(clause.to_vec());
    }

    fn prefer(&mut self, terms: &[Bool]) {
        self.preferred.extend(terms);
    }

    fn push(&mut self) {
        self.stack.push();
    }

    fn pop(&mut self) {
        self.stack.pop(self.rival.iter_mut().chain([&mut self.lead]));
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Bool], effort: Option<u64>) -> Answer {
        let start = ThreadTime::now();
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
        term.constant().or_else(|| self.checked().value(term))
    }

    fn failed(&mut self, assumption: Bool) -> bool {
        self.checked().failed(assumption)
    }

    fn statistics(&self) -> Statistics {
        let unused = Statistics { solver: "none", ..Statistics::default() };
        let sizes = self.lead.backend.as_ref().map_or(unused, |backend| backend.statistics());
        Statistics { checks: self.checks, time: self.time, ..sizes }
    }
}
