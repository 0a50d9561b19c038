//! Compiling the step once, over a fixed layout of the state.
//!
//! The layout is a guess, made from the states that the caller has seen and a few rounds of symbolic execution. The
//! circuit says exactly when a successor does not fit it, so a wrong guess costs time and never an answer.

mod cells;
mod layout;

use crate::properties::NO_FAULTS;
use crate::{Branch, Encoder, Oracle, Picks, Properties, State, Transition};
use bmc_ir::{PickId, Stop, Value};
use bmc_smt::{Assignment, Bool, Cell, Circuit, Command, Terms};
use cells::{Builder, Place, Writer};
use layout::{Absorber, Layout};
use std::cell::RefCell;
use std::rc::Rc;

/// How many times the layout takes in the successors of all its states, before the rest is left to escapes.
const ROUNDS: usize = 3;
/// Rounds go on while they have made few terms and no integer keeps growing, since a late escape wastes a whole search.
const MOST_ROUNDS: usize = 10;
const CHEAP_TERMS: usize = 4000;
/// The most Booleans that a layout may take.
const MOST_CELLS: usize = 50_000;

/// What a circuit is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Solvers. Picks may stay symbolic, and an integer that keeps growing loses its bound.
    Reasoning,
    /// Explicit search. Picks are expanded, and integers keep bounds.
    Enumeration,
}

/// Guesses a layout and compiles circuits over it.
pub struct Compiler {
    encoder: Encoder,
    oracle: Rc<RefCell<dyn Oracle>>,
    purpose: Purpose,
    checks_deadlock: bool,
    init: Transition,
    layouts: Vec<Layout>,
}

/// What is needed to read the paths of a circuit.
pub struct Compiled {
    state: State,
    init: Vec<Branch>,
    step: Vec<Branch>,
}

/// The cells of a layout, and the step from them.
struct Draft {
    cells: Vec<Cell>,
    places: Vec<Place>,
    /// Flags for the faults of the step into the state.
    marks: Option<[(usize, Bool); 4]>,
    state: State,
    violated: Bool,
    undefined: Bool,
    inside: Bool,
    step: Transition,
}

impl Compiler {
    /// The entry of [`Circuit::bad`] for a violated invariant.
    pub const VIOLATION: usize = 0;
    /// The entry of [`Circuit::bad`] for a stuck state. The one between is for an undefined operation.
    ///
    /// When deadlock is not checked, the last state of a bounded search takes no step. An undefined operation in the
    /// step is then part of [`Circuit::escapes`], which also matters only below the bound.
    pub const DEADLOCK: usize = 2;

    /// The oracle must assume nothing. Fails if the initial condition may be undefined, or has no fixed layout.
    pub fn new(
        mut encoder: Encoder,
        oracle: Rc<RefCell<dyn Oracle>>,
        purpose: Purpose,
        checks_deadlock: bool,
    ) -> Result<Compiler, Stop> {
        encoder.consult(oracle.clone());
        let program = encoder.walker.program.clone();
        let init = encoder.transition(program.init(), None, Picks::AsEncoded)?;
        let undefined = init.undefined(encoder.terms());
        if undefined != Bool::FALSE && oracle.borrow_mut().possible(encoder.terms(), &[undefined])[0] {
            return Err(Stop::Limit("the initial condition may be undefined".to_owned()));
        }
        let (branches, layouts) = (init.branches.clone(), vec![Layout::default(); program.model().variables.len()]);
        let mut compiler = Compiler { encoder, oracle, purpose, checks_deadlock, init, layouts };
        compiler.absorb(branches.iter().map(|branch| (branch.guard, &branch.state)), None)?;
        Ok(compiler)
    }

    /// Makes room for a reachable state, and says whether that was needed.
    pub fn include(&mut self, state: &[Value]) -> Result<bool, Stop> {
        let state = self.encoder.constant_state(state);
        self.absorb([(Bool::TRUE, &state)].into_iter(), None)
    }

    fn absorb<'s>(
        &mut self,
        states: impl Iterator<Item = (Bool, &'s State)>,
        before: Option<&State>,
    ) -> Result<bool, Stop> {
        let mut absorber = Absorber {
            values: &mut self.encoder.walker.values,
            possible: &mut |terms: &Terms, condition| self.oracle.borrow_mut().possible(terms, &[condition])[0],
            doubles: self.purpose == Purpose::Enumeration && before.is_none(),
            growth: 0,
        };
        let before: Vec<_> = before.iter().flat_map(|state| state.values()).collect();
        for (guard, state) in states {
            for (at, value) in state.values().enumerate().filter(|(at, value)| before.get(*at) != Some(value)) {
                absorber.absorb(&mut self.layouts[at], value, guard)?;
            }
        }
        Ok(absorber.growth > 0)
    }

    fn size(&self) -> usize {
        self.layouts.iter().map(Layout::size).sum()
    }

    /// A circuit whose layout holds every state included so far.
    pub fn compile(&mut self) -> Result<(Circuit, Compiled), Stop> {
        if self.purpose == Purpose::Reasoning {
            self.layouts.iter_mut().for_each(Layout::open_wide_ranges);
        }
        let (first_term, mut draft) = (self.encoder.terms().len(), self.draft()?);
        let rounds = if self.purpose == Purpose::Reasoning { ROUNDS + 1 } else { ROUNDS };
        let most = 3 * self.size() + 256;
        for round in 1..=MOST_ROUNDS {
            let before = self.layouts.clone();
            self.layouts.iter_mut().for_each(Layout::forget_drift);
            let guards: Vec<Bool> =
                draft.step.branches.iter().map(|branch| self.encoder.terms().and(draft.inside, branch.guard)).collect();
            let successors = guards.into_iter().zip(draft.step.branches.iter().map(|branch| &branch.state));
            match self.absorb(successors, Some(&draft.state)) {
                Ok(true) if self.size() <= most => {}
                Ok(false) => break,
                // Unreachable states make the layout grow too, so a guess that has run away is dropped.
                Ok(true) | Err(Stop::Limit(_)) => {
                    self.layouts = before;
                    break;
                }
                Err(stop) => return Err(stop),
            }
            if self.purpose == Purpose::Reasoning && round + 1 >= ROUNDS {
                self.layouts.iter_mut().for_each(|layout| layout.widen(&mut self.encoder.walker.values));
            }
            draft = self.draft()?;
            let is_cheap = self.encoder.terms().len() < first_term + CHEAP_TERMS;
            if round >= rounds && (!is_cheap || self.layouts.iter_mut().any(Layout::has_drift)) {
                break;
            }
        }
        self.finish(draft)
    }

    fn draft(&mut self) -> Result<Draft, Stop> {
        if self.size() > MOST_CELLS {
            return Err(Stop::Limit(format!("the state takes more than {MOST_CELLS} Booleans")));
        }
        let program = self.encoder.walker.program.clone();
        let mut builder = Builder { values: &mut self.encoder.walker.values, cells: Vec::new() };
        let places: Vec<Place> = self.layouts.iter().map(|layout| builder.place(layout, Bool::TRUE)).collect();
        let marks = program.judges_steps().then(|| [(); 4].map(|()| builder.flag()));
        let cells = builder.cells;
        let state = self.encoder.state(places.iter().map(|place| place.value).collect());
        let own = self.encoder.faults(&state, None)?;
        let picks = if self.purpose == Purpose::Enumeration { Picks::Expanded } else { Picks::AsEncoded };
        let step = self.encoder.transition(program.step(), Some(&state), picks)?;
        let marked = marks.map_or(NO_FAULTS, |marks| marks.map(|(_, flag)| flag));
        let Properties { violated, undefined, inside } = Properties::new(self.encoder.terms(), own, marked);
        Ok(Draft { cells, places, marks, state, violated, undefined, inside, step })
    }

    fn finish(&mut self, draft: Draft) -> Result<(Circuit, Compiled), Stop> {
        let (init_branches, mut escapes) = (self.init.branches.clone(), Vec::new());
        let init = init_branches.iter().map(|branch| self.command(&draft, branch, None)).collect::<Result<_, _>>()?;
        let step = draft
            .step
            .branches
            .iter()
            .map(|branch| self.command(&draft, branch, Some(&mut escapes)))
            .collect::<Result<_, _>>()?;
        let fails = draft.step.undefined(self.encoder.terms());
        let fails = self.encoder.terms().and(draft.inside, fails);
        let bad = if self.checks_deadlock {
            let stuck = self.stuck(&draft)?;
            let terms = self.encoder.terms();
            vec![draft.violated, terms.or(draft.undefined, fails), terms.and(draft.inside, stuck)]
        } else {
            escapes.push(fails);
            vec![draft.violated, draft.undefined]
        };
        let escapes = self.encoder.terms().any(escapes);
        let terms = self.encoder.terms().clone();
        let circuit = Circuit {
            terms,
            cells: draft.cells,
            init,
            step,
            bad,
            escapes,
            counted: draft.inside,
            order_matters: draft.marks.is_some(),
        };
        Ok((circuit, Compiled { state: draft.state, init: init_branches, step: draft.step.branches }))
    }

    /// No pick at all gives a successor.
    fn stuck(&mut self, draft: &Draft) -> Result<Bool, Stop> {
        let enabled = draft.step.enabled(self.encoder.terms());
        if draft.step.inputs.is_empty() || enabled == Bool::TRUE {
            return Ok(!enabled);
        }
        let program = self.encoder.walker.program.clone();
        let expanded = self.encoder.transition(program.step(), Some(&draft.state), Picks::Expanded)?;
        let enabled = expanded.enabled(self.encoder.terms());
        Ok(self.encoder.terms().forall_inputs(expanded.since, !enabled))
    }

    /// The command for a branch of the step, which adds to `escapes`, or of the initial condition, which always fits.
    fn command(&mut self, draft: &Draft, branch: &Branch, escapes: Option<&mut Vec<Bool>>) -> Result<Command, Stop> {
        let is_step = escapes.is_some();
        let mut writes = Vec::new();
        if let Some(marks) = draft.marks {
            let flags = if is_step { self.encoder.faults(&draft.state, Some(&branch.state))? } else { NO_FAULTS };
            writes.extend(marks.into_iter().zip(flags).map(|((cell, _), flag)| (cell, Cell::Flag(flag))));
        }
        let mut writer = Writer { values: &mut self.encoder.walker.values, writes, misfits: Vec::new(), is_step };
        if branch.guard != Bool::FALSE || !is_step {
            draft
                .places
                .iter()
                .zip(branch.state.values())
                .for_each(|(place, value)| writer.store(place, value, Bool::TRUE));
        }
        let Writer { values, writes, misfits, .. } = writer;
        values.check()?;
        let Some(escapes) = escapes else { return Ok(Command { guard: branch.guard, writes }) };
        let (fires, misfit) = (values.terms.and(draft.inside, branch.guard), values.terms.any(misfits));
        let escape = values.terms.and(fires, misfit);
        if escape == Bool::FALSE || !self.oracle.borrow_mut().possible(&values.terms, &[escape])[0] {
            return Ok(Command { guard: fires, writes });
        }
        escapes.push(escape);
        Ok(Command { guard: values.terms.and(fires, !misfit), writes })
    }

    /// Whether a recursion or range was cut, so that an undefined operation in a circuit may not be real.
    pub fn is_truncated(&self) -> bool {
        self.encoder.is_truncated()
    }

    /// The state that the cells of a circuit hold.
    pub fn decode_state(&mut self, compiled: &Compiled, cells: &Assignment) -> Option<bmc_ir::State> {
        self.encoder.decode_state(&compiled.state, cells)
    }

    /// What an initial command, or a command of the step, picks under some inputs.
    pub fn decode_picks(
        &mut self,
        compiled: &Compiled,
        is_initial: bool,
        command: usize,
        values: &Assignment,
    ) -> Vec<(PickId, Value)> {
        let branches = if is_initial { &compiled.init } else { &compiled.step };
        self.encoder.decode_picks(&branches[command], values)
    }

    /// The picks of a step that is undefined from these cells and inputs, if there is one.
    pub fn decode_failure(&mut self, compiled: &Compiled, values: &Assignment) -> Option<Vec<(PickId, Value)>> {
        self.encoder.decode_failure(&compiled.step, values)
    }

    /// The successors under these cells and inputs, whether or not they fit the layout.
    pub fn decode_successors(&mut self, compiled: &Compiled, values: &Assignment) -> Vec<bmc_ir::State> {
        let taken: Vec<&Branch> =
            compiled.step.iter().filter(|branch| values.bool(self.encoder.terms(), branch.guard)).collect();
        taken.into_iter().filter_map(|branch| self.encoder.decode_state(&branch.state, values)).collect()
    }
}
