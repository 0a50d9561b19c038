//! From a circuit to the program that tests and expands its states.

use bmc_smt::{Assignment, Blaster, Bool, Circuit, Command, NotFinite, Terms};

use super::layout::Layout;
use super::program::{Gates, Operand, Program};
use crate::ground::{Instance, ground};
use crate::support::index_cells;
use crate::{Host, Move, Stop, Target};

impl From<NotFinite> for Stop {
    fn from(_: NotFinite) -> Stop {
        Stop::GaveUp("explicit search needs bounded integers, and no arrays or quantifiers")
    }
}

pub(super) struct Compiled {
    pub layout: Layout,
    /// Its first test is `counted`, and the others are the probes.
    pub program: Program,
    /// One for each rule.
    steps: Vec<Instance>,
    /// Each target once for each value of its inputs, most important first.
    probes: Vec<Instance>,
    bad_count: usize,
}

/// A command as gates.
pub(super) fn blast(terms: &Terms, blaster: &mut Blaster, layout: &Layout, command: &Command) -> Result<Gates, Stop> {
    let mut writes = Vec::new();
    for (cell, value) in &command.writes {
        writes.extend(layout.pack(terms, blaster, *cell, value)?);
    }
    Ok(Gates { guard: blaster.bool(terms, command.guard)?, writes })
}

impl Compiled {
    pub fn new(circuit: &Circuit, host: &Host) -> Result<Compiled, Stop> {
        let mut blaster = Blaster::default();
        let layout = Layout::new(&circuit.terms, &mut blaster, &circuit.cells)?;
        let (mut terms, cells) = (circuit.terms.clone(), index_cells(&circuit.cells));
        let targets = circuit.bad.iter().chain([&circuit.escapes]).map(|&guard| Command { guard, writes: Vec::new() });
        let commands: Vec<Command> = circuit.step.iter().cloned().chain(targets).collect();
        let mut steps = ground(&mut terms, &cells, &commands, host)?;
        let mut probes = steps.split_off(steps.partition_point(|instance| instance.origin < circuit.step.len()));
        probes.iter_mut().for_each(|probe| probe.origin -= circuit.step.len());

        let mut blast = |instance: &Instance| {
            host.check_interrupt()?;
            blast(&terms, &mut blaster, &layout, &instance.command)
        };
        let rules: Vec<Gates> = steps.iter().map(&mut blast).collect::<Result<_, _>>()?;
        let mut tests: Vec<Bool> = probes.iter().map(|probe| Ok(blast(probe)?.guard)).collect::<Result<_, Stop>>()?;
        tests.insert(0, blaster.bool(&terms, circuit.counted)?);
        let program = Program::new(blaster.gates(), &layout, &rules, &tests);
        Ok(Compiled { layout, program, steps, probes, bad_count: circuit.bad.len() })
    }

    pub fn counted(&self) -> Operand {
        self.program.tests[0]
    }

    /// The target and the operand of each probe.
    pub fn probes(&self) -> impl Iterator<Item = (Target, Operand)> {
        let target = |origin| if origin < self.bad_count { Target::Bad(origin) } else { Target::Escape };
        self.probes.iter().zip(&self.program.tests[1..]).map(move |(probe, &operand)| (target(probe.origin), operand))
    }

    pub fn probe_inputs(&self, terms: &Terms, probe: usize) -> Assignment {
        self.probes[probe].inputs(terms)
    }

    pub fn step(&self, terms: &Terms, rule: usize) -> Move {
        Move { command: self.steps[rule].origin, values: self.steps[rule].inputs(terms) }
    }
}
