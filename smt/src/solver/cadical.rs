//! The SAT back end: terms become gates, and gates become clauses. A scope is an activation literal.

use cadical_sys::{CaDiCal, Status, Terminator};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::backend::{Backend, INTERRUPTED, NODES_PER_POLL, OUT_OF_EFFORT, Query, Refusal, ScopeId};
use super::cnf::{Clause, Cnf, Literal};
use crate::{Answer, Assignment, Blaster, Bool, Id, Interrupt, Node, Num, Statistics, Terms, Walk};

const OPTIONS: &[(&str, i32)] = &[
    // Bounded variable addition would take variable numbers that we hand out ourselves.
    ("factor", 0),
    // Trying fixed assignments first costs several passes over the formula in every call, and overrides preferences.
    ("lucky", 0),
];

pub(super) struct Cadical {
    blaster: Blaster,
    cnf: Cnf,
    /// How many of the blaster's variables have had their bounds or group added.
    declared: usize,
    activations: FxHashMap<ScopeId, Literal>,
    /// The values in the current model of gates that have no literal.
    evaluated: FxHashMap<Id, bool>,
    interrupt: Interrupt,
}

struct Stop(Interrupt);

impl Terminator for Stop {
    fn terminated(&mut self) -> bool {
        (self.0)()
    }
}

impl Cadical {
    pub fn new(blaster: Blaster, interrupt: Interrupt) -> Cadical {
        let mut sat = CaDiCal::new();
        for &(name, value) in OPTIONS {
            assert!(sat.set(name, value), "CaDiCaL has no option {name}");
        }
        sat.connect_terminator(Stop(interrupt.clone()));
        let cnf = Cnf::new(sat, interrupt.clone());
        let (activations, evaluated) = Default::default();
        Cadical { blaster, cnf, declared: 0, activations, evaluated, interrupt }
    }

    fn gates(&mut self, terms: &Terms, roots: &[Bool]) -> Result<SmallVec<Bool, 8>, Refusal> {
        let mut walk =
            Walk::new(roots.iter().filter(|&&root| self.blaster.known(root).is_none()).map(|root| root.id()));
        while !self.blaster.advance(terms, &mut walk, NODES_PER_POLL).map_err(Refusal::NotFinite)? {
            if (self.interrupt)() {
                return Err(Refusal::Cut);
            }
        }
        self.declare_variables(terms)?;
        roots.iter().map(|&root| self.blaster.bool(terms, root).map_err(Refusal::NotFinite)).collect()
    }

    fn declare_variables(&mut self, terms: &Terms) -> Result<(), Refusal> {
        while let Some(&variable) = self.blaster.variables().get(self.declared) {
            if terms.node(variable) == Node::FreshNum {
                let bounds = self.blaster.within_bounds(terms, Num::of(variable)).map_err(Refusal::NotFinite)?;
                self.cnf.assert(self.blaster.gates(), bounds, None)?;
            } else if let Some(gate) = self.blaster.known(Bool::of(variable)) {
                self.cnf.literal(self.blaster.gates(), gate)?;
            }
            self.declared += 1;
        }
        Ok(())
    }

    fn literals(&mut self, terms: &Terms, roots: &[Bool]) -> Result<Clause, Refusal> {
        let gates = self.gates(terms, roots)?;
        gates.iter().map(|&gate| self.cnf.literal(self.blaster.gates(), gate)).collect()
    }

    fn clause(&mut self, terms: &Terms, disjuncts: &[Bool]) -> Result<Clause, Refusal> {
        let gates = self.gates(terms, disjuncts)?;
        self.cnf.clause(self.blaster.gates(), &gates)
    }

    fn gate_value(&mut self, gate: Bool) -> bool {
        if self.cnf.known(gate).is_none() {
            let mut walk = Walk::new([gate.id()]);
            let (gates, cnf, evaluated) = (self.blaster.gates(), &mut self.cnf, &mut self.evaluated);
            while let Some(id) = walk.next(gates, |id| cnf.known(Bool::of(id)).is_some() || evaluated.contains_key(&id))
            {
                let mut value = |input| read(cnf, evaluated, input);
                let output = match gates.node(id) {
                    Node::And(conjuncts) => conjuncts.iter().all(|&conjunct| value(conjunct)),
                    Node::Ite(c, a, b) => {
                        let branch = if value(c) { a } else { b };
                        value(branch)
                    }
                    _ => false,
                };
                evaluated.insert(id, output);
            }
        }
        read(&mut self.cnf, &self.evaluated, gate)
    }

    fn integer_value(&mut self, variable: Id) -> BigInt {
        let bits = self.blaster.bits_of(variable).to_vec();
        let sign = -BigInt::from(u8::from(self.gate_value(bits[bits.len() - 1])));
        bits.iter().rev().fold(sign, |value, &bit| value * 2u8 + u8::from(self.gate_value(bit)))
    }
}

fn read(cnf: &mut Cnf, evaluated: &FxHashMap<Id, bool>, gate: Bool) -> bool {
    match cnf.known(gate) {
        Some(literal) => (cnf.sat.val(literal.abs()) > 0) == (literal > 0),
        None => evaluated[&gate.id()] != gate.is_negated(),
    }
}

impl Backend for Cadical {
    fn add(&mut self, terms: &Terms, clause: &[Bool], scope: Option<ScopeId>) -> Result<(), Refusal> {
        let unless = scope.map(|scope| -*self.activations.entry(scope).or_insert_with(|| self.cnf.variable()));
        if let [_] = clause {
            let gate = self.gates(terms, clause)?[0];
            return self.cnf.assert(self.blaster.gates(), gate, unless);
        }
        let literals = self.clause(terms, clause)?;
        self.cnf.add(literals.into_iter().chain(unless));
        Ok(())
    }

    fn retire(&mut self, scope: ScopeId) {
        if let Some(activation) = self.activations.remove(&scope) {
            self.cnf.add([-activation]);
        }
    }

    fn solve(&mut self, terms: &Terms, query: &Query) -> Result<Answer, Refusal> {
        let assumptions = self.literals(terms, query.assumptions)?;
        let constraint = query.constraint.map(|clause| self.clause(terms, clause)).transpose()?;
        let preferred = self.literals(terms, query.preferred)?;
        self.evaluated.clear();

        let sat = &mut self.cnf.sat;
        let activations = query.scopes.iter().filter_map(|scope| self.activations.get(scope));
        activations.chain(&assumptions).for_each(|&literal| sat.assume(literal));
        if let Some(clause) = constraint {
            clause.into_iter().chain([0]).for_each(|literal| sat.constrain(literal));
        }
        if let Some(conflicts) = query.effort {
            sat.limit("conflicts", conflicts.try_into().unwrap_or(i32::MAX));
        }
        preferred.iter().for_each(|&literal| sat.phase(literal));
        let status = sat.solve();
        preferred.iter().for_each(|&literal| sat.unphase(literal));
        Ok(match status {
            Status::SATISFIABLE => Answer::Sat,
            Status::UNSATISFIABLE => Answer::Unsat,
            _ if query.effort.is_none() || (self.interrupt)() => Answer::Unknown(INTERRUPTED.into()),
            _ => Answer::Unknown(OUT_OF_EFFORT.into()),
        })
    }

    fn model(&mut self, terms: &Terms) -> Assignment {
        let mut model = Assignment::default();
        for index in 0..self.declared {
            let variable = self.blaster.variables()[index];
            if terms.node(variable) == Node::FreshNum {
                model.set_num(Num::of(variable), self.integer_value(variable));
            } else {
                model.set_bool(Bool::of(variable), self.value(Bool::of(variable)) == Some(true));
            }
        }
        model
    }

    fn value(&mut self, term: Bool) -> Option<bool> {
        self.blaster.known(term).map(|gate| self.gate_value(gate))
    }

    fn failed(&mut self, assumption: Bool) -> bool {
        let literal = self.blaster.known(assumption).and_then(|gate| self.cnf.known(gate));
        literal.is_some_and(|literal| self.cnf.sat.failed(literal))
    }

    fn has_rival(&self) -> bool {
        self.blaster.adds_integers()
    }

    fn statistics(&self) -> Statistics {
        let (variables, clauses) = (self.cnf.variables as u64, self.cnf.clauses);
        Statistics { solver: "CaDiCaL", variables, clauses, ..Statistics::default() }
    }
}
