//! The model's invariants and constraints as terms.

use crate::{Condition, Encoder, State};
use bmc_ir::{Property, Stop};
use bmc_smt::{Bool, Terms};

/// What the model's invariants and constraints say of a state and the step to it.
#[derive(Clone, Copy, Debug)]
pub struct Properties {
    /// Some invariant is false.
    pub violated: Bool,
    /// Some invariant, or the constraints, cannot be evaluated.
    pub undefined: Bool,
    /// The constraints hold.
    pub inside: Bool,
}

/// That some invariant is false, some invariant undefined, some constraint false, and some constraint undefined.
pub(crate) type Faults = [Bool; 4];

pub(crate) const NO_FAULTS: Faults = [Bool::FALSE; 4];

impl Properties {
    /// A false constraint settles an undefined one, whether each is about the state or the step.
    pub(crate) fn new(terms: &mut Terms, of_state: Faults, of_step: Faults) -> Properties {
        let [violated, undefined, outside, undecided] = std::array::from_fn(|at| terms.or(of_state[at], of_step[at]));
        let matters = terms.and(undecided, !outside);
        Properties { violated, undefined: terms.or(undefined, matters), inside: terms.and(!outside, !undecided) }
    }
}

impl Encoder {
    /// The properties of a state, together with those of the step to it if there was a state before.
    pub fn properties(&mut self, before: Option<&State>, state: &State) -> Result<Properties, Stop> {
        let of_state = self.faults(state, None)?;
        let of_step = before.map_or(Ok(NO_FAULTS), |before| self.faults(before, Some(state)))?;
        Ok(Properties::new(self.terms(), of_state, of_step))
    }

    /// Those of the properties that read only a state or, if `next` is given, of those that read a step.
    pub(crate) fn faults(&mut self, state: &State, next: Option<&State>) -> Result<Faults, Stop> {
        let program = self.walker.program.clone();
        let mut faults = |properties: &[Property]| -> Result<[Bool; 2], Stop> {
            let asked = properties.iter().filter(|own| program.analysis().reads(&own.expr).next == next.is_some());
            let all: Vec<Condition> =
                asked.map(|own| self.condition(&own.expr, state, next)).collect::<Result<_, _>>()?;
            Ok([
                self.terms().any(all.iter().map(|own| own.fails)),
                self.terms().any(all.iter().map(|own| own.undefined)),
            ])
        };
        let ([violated, undefined], [outside, undecided]) =
            (faults(&program.model().invariants)?, faults(&program.model().constraints)?);
        Ok([violated, undefined, outside, undecided])
    }
}
