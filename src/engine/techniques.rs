//! Switches for each way of going faster.

use bmc_search::Reductions;

/// The ways that a check may search, and search less. None changes a verdict or the length of a trace, so turning them
/// off is for measuring them and for testing them against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Techniques {
    /// Symbolic: run the step again at each depth. It is the only symbolic technique that suits every spec.
    pub stepping: bool,
    /// Symbolic: compile the step once and unroll that.
    pub unrolling: bool,
    /// Symbolic: prove the property by induction, with guessed facts and over several steps.
    pub induction: bool,
    /// Symbolic: prove the property by IC3.
    pub ic3: bool,
    /// Explicit: search on the evaluator. It is the only explicit technique that suits every spec.
    pub evaluation: bool,
    /// Explicit: search on the compiled step, many states at once.
    pub enumeration: bool,
    /// What unrolling leaves out. Stepping follows `no_stuttering` and `assume_checked`, and with no `patience` prunes
    /// from the first step.
    pub reductions: Reductions,
    /// Whether stepping asks the solver which parts of a large state are impossible, and drops them.
    pub pruning: bool,
}

impl Techniques {
    /// Everything off, as a start for turning single things on.
    pub const NONE: Techniques = Techniques {
        stepping: false,
        unrolling: false,
        induction: false,
        ic3: false,
        evaluation: false,
        enumeration: false,
        reductions: Reductions::NONE,
        pruning: false,
    };
}

impl Default for Techniques {
    /// Everything on.
    fn default() -> Techniques {
        Techniques {
            stepping: true,
            unrolling: true,
            induction: true,
            ic3: true,
            evaluation: true,
            enumeration: true,
            reductions: Reductions::default(),
            pruning: true,
        }
    }
}
