//! From a circuit to the program that tests and expands its states.

use bmc_smt::{Assignment, Blaster, Bool, Command, NotFinite, Terms};

use super::layout::Layout;
use super::program::{Gates, Operand, Program};
use super::sleep::{self, Sleepers};
use crate::commute::Commutation;
use crate::ground::{Instance, ground};
use crate::support::{disjuncts, index_cells};
use crate::{Host, Move, Search, Stop, Target};

impl From<NotFinite> for Stop {
    fn from(_: NotFinite) -> Stop {
        Stop::GaveUp("explicit search needs bounded integers, and no arrays or quantifiers")
    }
}

pub(super) struct Compiled {
    pub layout: Layout,
    /// Its first test is `counted`, and the others are the probes.
    pub program: Program,
    pub sleepers: Sleepers,
    /// One for each rule.
    steps: Vec<Instance>,
    /// Each disjunct of a target once for each value of its inputs, most important first.
    probes: Vec<Instance>,
    /// The target of each origin of a probe.
    targets: Vec<Target>,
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
    pub fn new(search: &Search, host: &Host) -> Result<Compiled, Stop> {
        let circuit = &search.circuit;
        let mut blaster = Blaster::default();
        let layout = Layout::new(&circuit.terms, &mut blaster, &circuit.cells)?;
        let (mut terms, cells) = (circuit.terms.clone(), index_cells(&circuit.cells));
        let steps = ground(&mut terms, &cells, &circuit.step, host)?;
        // Taken apart, a target's inputs do not multiply, and different ways to escape can be told apart.
        let ways = |(target, term)| disjuncts(&circuit.terms, term).into_iter().map(move |way| (target, way));
        let (targets, ways): (_, Vec<Command>) = Target::all(circuit)
            .flat_map(ways)
            .map(|(target, guard)| (target, Command { guard, writes: vec![] }))
            .unzip();
        let probes = ground(&mut terms, &cells, &ways, host)?;

        let mut blast = |instance: &Instance| {
            host.check_interrupt()?;
            blast(&terms, &mut blaster, &layout, &instance.command)
        };
        let rules: Vec<Gates> = steps.iter().map(&mut blast).collect::<Result<_, _>>()?;
        let mut tests: Vec<Bool> = probes.iter().map(|probe| Ok(blast(probe)?.guard)).collect::<Result<_, Stop>>()?;
        tests.insert(0, blaster.bool(&terms, circuit.counted)?);
        let program = Program::new(blaster.gates(), &layout, &rules, &tests);
        let commands: Vec<&Command> = steps.iter().map(|instance| &instance.command).collect();
        let reorders =
            search.reductions.partial_order && !circuit.order_matters && commands.len() <= sleep::MAX_COMMANDS;
        let commutation = if reorders { Commutation::new(&terms, &cells, &commands, host)? } else { None };
        let sleepers = commutation.as_ref().map(Sleepers::new).unwrap_or_default();
        Ok(Compiled { layout, program, sleepers, steps, probes, targets })
    }

    pub fn counted(&self) -> Operand {
        self.program.tests[0]
    }

    /// The target and the operand of each probe.
    pub fn probes(&self) -> impl Iterator<Item = (Target, Operand)> {
        self.probes
            .iter()
            .zip(&self.program.tests[1..])
            .map(|(probe, &operand)| (self.targets[probe.origin.command], operand))
    }

    pub fn probe_inputs(&self, terms: &Terms, probe: usize) -> Assignment {
        self.probes[probe].origin.to_move(terms, Assignment::default()).values
    }

    pub fn step(&self, terms: &Terms, rule: usize) -> Move {
        self.steps[rule].origin.to_move(terms, Assignment::default())
    }
}
