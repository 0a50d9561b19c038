//! One step of induction, as a case for each command.
//!
//! With one command's writes in place of the cells, most of a large invariant is the same term before and after, and
//! the solver never sees it. That takes a copy of the targets for each command, so it is kept for hard queries.

use bmc_smt::{Bool, Substitution};

use crate::facts::Fact;
use crate::support::disjuncts;
use crate::system::System;
use crate::unroll::Frames;
use crate::{Host, Stop};

pub(super) struct Cases<'a> {
    system: &'a System,
    /// One state, which has no target.
    frames: Frames<'a>,
    /// Each way to meet a target, and the same with inputs of its own.
    ways: Vec<(Bool, Bool)>,
    /// How many commands are known to lead to no target.
    settled: usize,
}

impl<'a> Cases<'a> {
    pub fn new(system: &'a System, host: &'a Host<'a>) -> Cases<'a> {
        let mut frames = Frames::from_anywhere(system, &system.terms, host);
        frames.assert(!system.any_target);
        let mut renaming = Substitution::default();
        system.step.inputs.iter().for_each(|input| renaming.set_cell(input, &input.fresh(&mut frames.terms)));
        let ways = disjuncts(&system.terms, system.any_target).into_iter();
        let ways = ways.map(|way| (way, renaming.bool(&mut frames.terms, way))).collect();
        Cases { system, frames, ways, settled: 0 }
    }

    pub fn assume(&mut self, facts: &[Fact]) {
        self.frames.assert_facts(0, facts);
    }

    /// Whether no step leads to a target, from a state that has none and has the facts.
    pub fn hold(&mut self) -> Result<bool, Stop> {
        for command in &self.system.step.commands[self.settled..] {
            let (mut written, terms) = (Substitution::default(), &mut self.frames.terms);
            command.writes.iter().for_each(|(cell, value)| written.set_cell(&self.system.cells[*cell], value));
            let after = self.ways.iter().map(|&(before, way)| (before, written.bool(terms, way)));
            let changed: Vec<Bool> = after.filter(|(before, after)| before != after).map(|way| way.1).collect();
            let target = terms.any(changed);
            if self.frames.is_satisfiable(&[command.guard, target])? {
                return Ok(false);
            }
            self.settled += 1;
        }
        Ok(true)
    }
}
