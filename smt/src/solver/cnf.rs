//! Tseitin's encoding of Boolean gates into CaDiCaL's clauses, made only for the gates that are asked about.
//!
//! A conjunction that only one conjunction uses is merged into it, so chains of binary gates cost one wide gate.

use cadical_sys::CaDiCal;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::backend::{NODES_PER_POLL, Refusal};
use crate::{Bool, Group, Id, Interrupt, Node, Terms, Walk};

/// A literal in DIMACS style: a variable's number, negated for its negation.
pub(super) type Literal = i32;
pub(super) type Clause = SmallVec<Literal, 8>;

const TRUE: Literal = 1;
/// Up to this size, at-most-one is a clause for each pair.
const PAIRWISE: usize = 6;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Zero if the gate has no literal.
    literal: Literal,
    /// One for each use as a conjunct, and more for any other use. It is never reset, so a gate is merged at most once.
    uses: u8,
    queued: bool,
}

pub(super) struct Cnf {
    pub sat: CaDiCal,
    pub variables: Literal,
    pub clauses: u64,
    slots: Vec<Slot>,
    interrupt: Interrupt,
}

impl Cnf {
    pub fn new(sat: CaDiCal, interrupt: Interrupt) -> Cnf {
        let slots = vec![Slot { literal: TRUE, ..Slot::default() }];
        let mut cnf = Cnf { sat, variables: TRUE, clauses: 0, slots, interrupt };
        cnf.add([TRUE]);
        cnf
    }

    pub fn variable(&mut self) -> Literal {
        self.variables += 1;
        self.variables
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        clause.into_iter().chain([0]).for_each(|literal| self.sat.add(literal));
        self.clauses += 1;
    }

    /// The gate's literal, if it has one.
    pub fn known(&self, gate: Bool) -> Option<Literal> {
        let literal = self.slots.get(gate.id().index())?.literal;
        (literal != 0).then_some(if gate.is_negated() { -literal } else { literal })
    }

    /// A literal that equals the gate.
    pub fn literal(&mut self, gates: &Terms, gate: Bool) -> Result<Literal, Refusal> {
        if self.known(gate).is_none() {
            self.define(gates, &[gate], false)?;
        }
        Ok(self.defined(gate))
    }

    /// Literals whose disjunction equals that of the gates.
    pub fn clause(&mut self, gates: &Terms, disjuncts: &[Bool]) -> Result<Clause, Refusal> {
        let conjuncts: SmallVec<Bool, 8> = disjuncts.iter().map(|&gate| !gate).collect();
        self.define(gates, &conjuncts, true)?;
        Ok(self.inputs(gates, &conjuncts).iter().map(|input| -input).collect())
    }

    /// Adds clauses that make the gate true, or else the literal `unless`. The gates at its top need no variables.
    pub fn assert(&mut self, gates: &Terms, gate: Bool, unless: Option<Literal>) -> Result<(), Refusal> {
        let (mut open, mut seen) = (vec![gate], FxHashSet::default());
        while let Some(gate) = open.pop() {
            let require = |cnf: &mut Cnf, disjuncts: &[Bool]| {
                cnf.clause(gates, disjuncts).map(|clause| cnf.add(clause.into_iter().chain(unless)))
            };
            match (self.known(gate), gates.node(gate.id()), gate.is_negated()) {
                (None, Node::And(conjuncts), false) => open.extend(conjuncts.iter().rev().filter(|&&c| seen.insert(c))),
                (None, Node::Ite(c, a, b), negated) => {
                    require(self, &[!c, a.negate_if(negated)])?;
                    require(self, &[c, b.negate_if(negated)])?;
                }
                _ => require(self, &[gate])?,
            }
        }
        Ok(())
    }

    fn defined(&self, gate: Bool) -> Literal {
        self.known(gate).expect("inputs are defined before their gate")
    }

    /// Gives a literal to every gate that the roots depend on, but for those that are merged.
    fn define(&mut self, gates: &Terms, roots: &[Bool], as_conjuncts: bool) -> Result<(), Refusal> {
        if roots.iter().all(|&root| self.known(root).is_some()) {
            return Ok(());
        }
        self.slots.resize(gates.len(), Slot::default());
        self.count_uses(roots, as_conjuncts);
        let (mut walk, mut queue) = (Walk::new(roots.iter().map(|root| root.id())), Vec::new());
        while let Some(id) = walk.next(gates, |id| self.slots[id.index()].literal != 0 || self.slots[id.index()].queued)
        {
            self.slots[id.index()].queued = true;
            queue.push(id);
            match gates.node(id) {
                Node::And(conjuncts) => self.count_uses(conjuncts, true),
                Node::Ite(c, a, b) => self.count_uses(&[c, a, b], false),
                _ => {}
            }
        }
        for (done, id) in queue.into_iter().enumerate() {
            if (done + 1).is_multiple_of(NODES_PER_POLL) && (self.interrupt)() {
                return Err(Refusal::Cut);
            }
            self.slots[id.index()].queued = false;
            self.define_gate(gates, id);
        }
        Ok(())
    }

    fn count_uses(&mut self, inputs: &[Bool], as_conjuncts: bool) {
        for input in inputs {
            let uses = &mut self.slots[input.id().index()].uses;
            *uses = uses.saturating_add(if as_conjuncts && !input.is_negated() { 1 } else { 2 });
        }
    }

    fn define_gate(&mut self, gates: &Terms, id: Id) {
        let slot = self.slots[id.index()];
        self.slots[id.index()].literal = match gates.node(id) {
            _ if slot.literal != 0 => return,
            Node::And(_) if slot.uses == 1 => return,
            Node::OneOf(group) => return self.define_group(group),
            Node::And(conjuncts) => {
                let (inputs, output) = (self.inputs(gates, conjuncts), self.variable());
                inputs.iter().for_each(|&input| self.add([-output, input]));
                self.add(inputs.iter().map(|input| -input).chain([output]));
                output
            }
            Node::Ite(c, a, b) => self.define_ite(self.defined(c), self.defined(a), self.defined(b)),
            _ => self.variable(),
        };
    }

    fn define_ite(&mut self, c: Literal, a: Literal, b: Literal) -> Literal {
        let output = self.variable();
        for sign in [1, -1] {
            self.add([-c, -sign * a, sign * output]);
            self.add([c, -sign * b, sign * output]);
            // Redundant, but it gives the output when the branches agree, as they do in a cell that no action changed.
            if a != -b {
                self.add([-sign * a, -sign * b, sign * output]);
            }
        }
        output
    }

    /// The literals of these conjuncts, and of the conjuncts of those that are merged.
    fn inputs(&self, gates: &Terms, conjuncts: &[Bool]) -> Clause {
        let (mut open, mut inputs) = (SmallVec::<Bool, 16>::from(conjuncts), Clause::new());
        while let Some(gate) = open.pop() {
            match gates.node(gate.id()) {
                Node::And(merged) if self.known(gate).is_none() => open.extend(merged),
                _ => inputs.push(self.defined(gate)),
            }
        }
        inputs
    }

    fn define_group(&mut self, group: Group) {
        let mut literals: Vec<_> = match group.members().len() {
            2 => [self.variable()].iter().flat_map(|&first| [first, -first]).collect(),
            size => (0..size).map(|_| self.variable()).collect(),
        };
        group.members().zip(&literals).for_each(|(member, &literal)| self.slots[member.id().index()].literal = literal);
        if literals.len() == 2 {
            return;
        }
        self.add(literals.iter().copied());
        // A sequential encoding in blocks: one new variable stands for any of the last few literals.
        while literals.len() > PAIRWISE {
            let (mut block, some) = (literals.split_off(literals.len() - 3), self.variable());
            self.add(block.iter().copied().chain([-some]));
            block.push(-some);
            self.at_most_one(&block);
            literals.push(some);
        }
        self.at_most_one(&literals);
    }

    fn at_most_one(&mut self, literals: &[Literal]) {
        for (index, &a) in literals.iter().enumerate() {
            literals[..index].iter().for_each(|&b| self.add([-a, -b]));
        }
    }
}
