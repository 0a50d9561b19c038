//! Compiles gates to straight-line code on registers, each of which holds one bit of many states.

use std::ops::Range;

use bmc_smt::{Bool, Id, Node, Terms};
use rustc_hash::FxHashMap;

use super::layout::Layout;
use crate::support::nodes_below;

/// A register's number, doubled, plus one if it is to be negated. Register 0 is all ones, and register `1 + i` holds
/// bit `i` of the state.
pub(super) type Operand = u32;

/// Sets a register to `if c { a } else { b }`. A conjunction has `b` false.
#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub register: u32,
    pub c: Operand,
    pub a: Operand,
    pub b: Operand,
}

pub(super) const TRUE: Operand = 0;
pub(super) const FALSE: Operand = 1;

/// A command as gates: when it fires, and the new value of the bits at some positions.
pub(super) struct Gates {
    pub guard: Bool,
    pub writes: Vec<(usize, Bool)>,
}

/// A compiled command.
pub(super) struct Rule {
    pub guard: Operand,
    /// What only this command's writes need. It is skipped where no state enables the command.
    pub code: Range<usize>,
    pub writes: Vec<(usize, Operand)>,
}

pub(super) struct Program {
    pub code: Vec<Instruction>,
    /// The code that always runs, after which the guards and the tests are ready.
    pub common: Range<usize>,
    pub rules: Vec<Rule>,
    pub tests: Vec<Operand>,
    pub registers: usize,
    /// How many bits of state the code reads.
    pub bits: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Nobody,
    Rule(usize),
    Common,
}

impl Program {
    /// `layout` has all variables that the gates read.
    pub fn new(gates: &Terms, layout: &Layout, commands: &[Gates], tests: &[Bool]) -> Program {
        let always = commands.iter().map(|command| command.guard).chain(tests.iter().copied());
        let written = commands
            .iter()
            .enumerate()
            .flat_map(|(index, command)| command.writes.iter().map(move |write| (write.1, Owner::Rule(index))));
        let roots: Vec<(Bool, Owner)> = always.map(|gate| (gate, Owner::Common)).chain(written).collect();
        let nodes = nodes_below(gates, roots.iter().map(|root| root.0.id()));

        let (mut owners, mut uses) = (vec![Owner::Nobody; gates.len()], vec![0; gates.len()]);
        let mut claim = |owners: &mut [Owner], id: Id, owner: Owner| {
            let known = owners[id.index()];
            let is_private = (known == Owner::Nobody || known == owner) && !gates.node(id).is_variable();
            owners[id.index()] = if is_private { owner } else { Owner::Common };
            uses[id.index()] += 1;
        };
        roots.iter().for_each(|&(gate, owner)| claim(&mut owners, gate.id(), owner));
        let (mut common, mut private) = (Vec::new(), vec![Vec::new(); commands.len()]);
        for &id in nodes.iter().rev() {
            let owner = owners[id.index()];
            gates.node(id).for_each_child(|child| claim(&mut owners, child, owner));
            if let Owner::Rule(index) = owner { &mut private[index] } else { &mut common }.push(id);
        }

        let leaves = layout.leaves.iter().map(|(id, bits)| (*id, &bits[..])).collect();
        let (operands, fixed) = (vec![TRUE; gates.len()], 1 + layout.bits() as u32);
        let mut compiler =
            Compiler { gates, leaves, operands, uses, code: vec![], free: vec![], fixed, registers: fixed };
        let common = compiler.block(&common);
        let tests = tests.iter().map(|&test| compiler.operand(test)).collect();
        let rules = commands.iter().zip(&private).map(|(command, private)| compiler.rule(command, private)).collect();
        let Compiler { code, registers, .. } = compiler;
        Program { code, common, rules, tests, registers: registers as usize, bits: layout.bits() }
    }
}

/// Reuses a register after the last use of its gate, which keeps the registers in the cache.
struct Compiler<'a> {
    gates: &'a Terms,
    leaves: FxHashMap<Id, &'a [(usize, bool)]>,
    operands: Vec<Operand>,
    /// By gate, how many uses are still to come.
    uses: Vec<u32>,
    code: Vec<Instruction>,
    free: Vec<u32>,
    /// The registers below this hold the state.
    fixed: u32,
    registers: u32,
}

impl Compiler<'_> {
    fn operand(&self, gate: Bool) -> Operand {
        self.operands[gate.id().index()] ^ u32::from(gate.is_negated())
    }

    fn rule(&mut self, command: &Gates, private: &[Id]) -> Rule {
        let code = self.block(private);
        let writes = command.writes.iter().map(|&(position, gate)| (position, self.operand(gate))).collect();
        command.writes.iter().for_each(|write| self.release(write.1.id()));
        Rule { guard: self.operand(command.guard), code, writes }
    }

    /// Emits the gates, which come parents first.
    fn block(&mut self, gates: &[Id]) -> Range<usize> {
        let start = self.code.len();
        for &id in gates.iter().rev() {
            let node = self.gates.node(id);
            self.operands[id.index()] = match node {
                Node::True => TRUE,
                Node::And(parts) => self.conjoin(&parts.iter().map(|&part| self.operand(part)).collect::<Vec<_>>()),
                Node::Ite(c, a, b) => {
                    let register = self.allocate();
                    self.code.push(Instruction {
                        register,
                        c: self.operand(c),
                        a: self.operand(a),
                        b: self.operand(b),
                    });
                    2 * register
                }
                _ => {
                    let bit = |&(position, value): &(usize, bool)| 2 * (1 + position as u32) + u32::from(!value);
                    self.conjoin(&self.leaves[&id].iter().map(bit).collect::<Vec<_>>())
                }
            };
            node.for_each_child(|child| self.release(child));
        }
        start..self.code.len()
    }

    fn conjoin(&mut self, parts: &[Operand]) -> Operand {
        let [first, _, ..] = *parts else { return parts.first().copied().unwrap_or(TRUE) };
        let register = self.allocate();
        parts[1..].iter().fold(first, |c, &a| {
            self.code.push(Instruction { register, c, a, b: FALSE });
            2 * register
        })
    }

    fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.registers += 1;
            self.registers - 1
        })
    }

    fn release(&mut self, gate: Id) {
        self.uses[gate.index()] -= 1;
        let register = self.operands[gate.index()] / 2;
        if self.uses[gate.index()] == 0 && register >= self.fixed {
            self.free.push(register);
        }
    }
}
