//! A shortest counterexample by unrolling, with the linear encoding of Latvala, Biere, Heljanko and Junttila. It is
//! simpler here than in general, since `[]p` and `<>p` have one value all round a loop.

use super::confirm::{Ending, confirm};
use super::formula::{Formula, Node};
use super::plan::Liveness;
use crate::engine::symbolic::{EFFORT_TO_END, Halt, Unrolling, with_capacity};
use crate::engine::{Task, Verdict};
use bmc_encodings::{Branch, Condition, Picks, State, Transition};
use bmc_ir::Stop;
use bmc_smt::{Assignment, Bool, Terms};

const UNREAD: Condition = Condition { holds: Bool::FALSE, fails: Bool::FALSE, undefined: Bool::FALSE };

/// The outcome of each atom at one position.
type Letter = Vec<Condition>;

/// Reports its depths under `name`.
pub fn check(task: &Task, liveness: &Liveness, name: &'static str) -> Verdict {
    let parts = liveness.formulas.closure([liveness.refutation, liveness.fairness]);
    let search = |unrolling: &mut Unrolling| {
        Search { task, name, liveness, parts: &parts, unrolling, states: Vec::new(), word: Vec::new() }.run()
    };
    with_capacity(task, search).unwrap_or_else(Verdict::from)
}

struct Search<'a> {
    task: &'a Task,
    name: &'static str,
    liveness: &'a Liveness,
    parts: &'a [Formula],
    unrolling: &'a mut Unrolling,
    states: Vec<State>,
    /// One letter for each step taken.
    word: Vec<Letter>,
}

impl Search<'_> {
    fn run(&mut self) -> Result<Verdict, Halt> {
        let init = self.unrolling.transition(self.task.program.init(), Picks::AsEncoded)?;
        let init_fails = init.undefined(self.unrolling.terms());
        self.unrolling.require_capacity(init_fails)?;
        if !self.extend(init.branches)? {
            return Ok(Verdict::Complete);
        }
        loop {
            let depth = self.word.len();
            let verdict = self.check_length()?;
            if let Some(found @ Verdict::Found { .. }) = verdict {
                return Ok(found);
            }
            self.task.progress.checked(self.name, depth, &self.unrolling.figures());
            let is_last = self.task.bound == Some(depth);
            let asks_for_end = self.task.bound.is_none() || is_last || depth % 8 == 7;
            if verdict.is_some() || (asks_for_end && self.unrolling.is_refuted(&[], EFFORT_TO_END)) {
                return Ok(Verdict::Complete);
            } else if is_last {
                return Ok(Verdict::Holds);
            }
        }
    }

    /// Looks for a finding that ends in the last state, and takes the next step. Complete if there is none to take.
    fn check_length(&mut self) -> Result<Option<Verdict>, Halt> {
        let state = self.states[self.word.len()].clone();
        let own = self.read(vec![UNREAD; self.liveness.formulas.atoms.len()], &state, None)?;
        let is_settled = self.refuted(&own, None);
        if let Some(model) = self.unrolling.find(&[is_settled])? {
            return self.found(&model, Ending::Prefix, &[]).map(Some);
        }
        let step = self.unrolling.transition(self.task.program.step(), Picks::AsEncoded)?;
        let repeated = self.read(own.clone(), &state, Some(&state))?;
        let is_last: Vec<Bool> = (0..self.states.len()).map(|at| (at == self.word.len()).into()).collect();
        let is_refuted = self.refuted(&repeated, Some(&is_last));
        if let Some(model) = self.find_repeating(&step, is_refuted)? {
            return self.found(&model, Ending::Repeat, &[]).map(Some);
        }
        // This is asked now, since the next step rules out the executions that end here.
        let error = self.find_error(&step, &own, &repeated)?;
        if !self.extend(step.branches)? {
            return Ok(error.or(Some(Verdict::Complete)));
        }
        let next = self.states[self.states.len() - 1].clone();
        let letter = self.read(own, &state, Some(&next))?;
        let lasso = self.find_lasso(&letter, &next)?;
        if lasso.is_none() && error.is_none() && self.task.bound == Some(self.word.len()) {
            let is_undefined = self.unrolling.terms().any(letter.iter().map(|atom| atom.undefined));
            self.unrolling.require_capacity(is_undefined)?;
        }
        self.word.push(letter);
        Ok(lasso.or(error))
    }

    /// Takes a step that stays inside the constraints. False if there plainly is none.
    fn extend(&mut self, branches: Vec<Branch>) -> Result<bool, Halt> {
        if branches.iter().all(|branch| branch.guard == Bool::FALSE) {
            return Ok(false);
        }
        let state = self.unrolling.extend(branches)?;
        let constraints = self.unrolling.encoder.properties(self.states.last(), &state)?;
        self.unrolling.require_capacity(constraints.undefined)?;
        self.unrolling.assert(constraints.inside);
        self.states.push(state);
        Ok(true)
    }

    /// Adds the state predicates to the letter at the end of the word or, given `next`, the actions.
    fn read(&mut self, mut letter: Letter, state: &State, next: Option<&State>) -> Result<Letter, Stop> {
        for (atom, expr) in self.liveness.atoms_at(self.word.len(), next.is_some()) {
            letter[atom] = self.unrolling.encoder.condition(expr, state, next)?;
        }
        Ok(letter)
    }

    /// An execution that meets `condition` and may stay in its last state for ever.
    fn find_repeating(&mut self, step: &Transition, condition: Bool) -> Result<Option<Assignment>, Halt> {
        if self.task.model.stutters || condition == Bool::FALSE {
            return Ok(self.unrolling.find(&[condition])?);
        }
        let terms = self.unrolling.terms();
        let tried = |branch: &Branch| {
            let mut branch = branch.clone();
            branch.guard = terms.or(branch.guard, branch.undefined);
            branch
        };
        let branches = step.branches.iter().map(tried).collect();
        self.unrolling.find_stuck(&Transition { branches, inputs: step.inputs.clone(), since: step.since }, condition)
    }

    fn find_error(&mut self, step: &Transition, own: &Letter, repeated: &Letter) -> Result<Option<Verdict>, Halt> {
        let terms = self.unrolling.terms();
        let on_repeat = terms.any(repeated.iter().map(|atom| atom.undefined));
        let (atoms, step_fails) = (own.iter().chain(self.word.last().into_iter().flatten()), step.undefined(terms));
        let is_undefined = terms.any(atoms.map(|atom| atom.undefined).chain([step_fails]));
        let model = match self.unrolling.find(&[is_undefined])? {
            None => self.find_repeating(step, on_repeat)?,
            model => model,
        };
        model.map(|model| self.found(&model, Ending::Undefined, &step.branches)).transpose()
    }

    /// A lasso that the step to `next` closes.
    fn find_lasso(&mut self, letter: &Letter, next: &State) -> Result<Option<Verdict>, Halt> {
        let length = self.word.len() + 1;
        let starts = if length == 1 { vec![Bool::TRUE] } else { self.unrolling.terms().one_of(length) };
        let (mut closes, mut on_loop) = (Bool::TRUE, Vec::new());
        for (&starts_here, state) in starts.iter().zip(&self.states) {
            let is_same = self.unrolling.encoder.same_state(state, next)?;
            let terms = self.unrolling.terms();
            let fits = terms.implies(starts_here, is_same);
            closes = terms.and(closes, fits);
            on_loop.push(terms.or(on_loop.last().copied().unwrap_or(Bool::FALSE), starts_here));
        }
        on_loop[length - 1] = Bool::TRUE;
        let is_refuted = self.refuted(letter, Some(&on_loop));
        let Some(model) = self.unrolling.find(&[closes, is_refuted])? else { return Ok(None) };
        let start = starts.iter().position(|&starts_here| model.bool(self.unrolling.terms(), starts_here));
        self.found(&model, Ending::Loop(start.unwrap_or(length - 1)), &[]).map(Some)
    }

    /// When the word and one more letter are a counterexample: as a lasso, given which positions are on its loop, or
    /// else as a prefix.
    fn refuted(&mut self, last: &Letter, on_loop: Option<&[Bool]>) -> Bool {
        let (Liveness { formulas, refutation, fairness, .. }, terms) = (self.liveness, self.unrolling.terms());
        let word: Vec<&Letter> = self.word.iter().chain([last]).collect();
        let mut table: Vec<Vec<Bool>> = vec![Vec::new(); formulas.len()];
        for &formula in self.parts {
            let (positions, row) = (0..word.len(), |part: &Formula| &table[part.index()]);
            table[formula.index()] = match &formulas[formula] {
                Node::Is(atom, true) => word.iter().map(|letter| letter[*atom].holds).collect(),
                Node::Is(atom, false) => word.iter().map(|letter| letter[*atom].fails).collect(),
                Node::All(parts) => positions.map(|at| terms.all(parts.iter().map(|part| row(part)[at]))).collect(),
                Node::Any(parts) => positions.map(|at| terms.any(parts.iter().map(|part| row(part)[at]))).collect(),
                Node::Eventually(body) => eventually(terms, row(body), on_loop.unwrap_or_default()),
                Node::Always(_) if on_loop.is_none() => vec![Bool::FALSE; word.len()],
                Node::Always(body) => {
                    let fails: Vec<Bool> = row(body).iter().map(|&holds| !holds).collect();
                    eventually(terms, &fails, on_loop.unwrap_or_default()).into_iter().map(|fails| !fails).collect()
                }
            };
        }
        let is_fair = if on_loop.is_some() { table[fairness.index()][0] } else { Bool::TRUE };
        terms.and(table[refutation.index()][0], is_fair)
    }

    fn found(&mut self, model: &Assignment, ending: Ending, failing: &[Branch]) -> Result<Verdict, Halt> {
        let mut witness = self.unrolling.witness(model)?;
        witness.picks.extend(self.unrolling.encoder.decode_failure(failing, model));
        let finding = confirm(self.task, self.liveness, &witness, ending)?;
        self.task.progress.found(self.name, finding.trace().steps(), &self.unrolling.figures());
        Ok(Verdict::Found { finding, shortest: true })
    }
}

/// For each position, whether `body` holds there, later, or anywhere on the loop.
fn eventually(terms: &mut Terms, body: &[Bool], on_loop: &[Bool]) -> Vec<Bool> {
    let recurs: Vec<Bool> = body.iter().zip(on_loop).map(|(&holds, &is_on)| terms.and(holds, is_on)).collect();
    let (mut later, mut row) = (terms.any(recurs), body.to_vec());
    for holds in row.iter_mut().rev() {
        later = terms.or(*holds, later);
        *holds = later;
    }
    row
}
