//! The ways of checking that must all give the same answers.

use bmc::{Checker, Engine, SolverKind};
use std::num::NonZero;

/// One choice of engine and options, for the command line and for the library.
pub struct Setup {
    pub name: &'static str,
    pub flags: &'static [&'static str],
    pub apply: fn(Checker) -> Checker,
}

const THREADS: NonZero<usize> = NonZero::new(3).unwrap();

pub const SETUPS: &[Setup] = &[
    Setup {
        name: "explicit",
        flags: &["--engine=explicit", "--threads=3"],
        apply: |checker| checker.engine(Engine::Explicit).threads(THREADS),
    },
    Setup { name: "auto", flags: &["--threads=3"], apply: |checker| checker.threads(THREADS) },
    Setup { name: "symbolic", flags: &["--engine=symbolic"], apply: |checker| checker.engine(Engine::Symbolic) },
    Setup {
        name: "z3",
        flags: &["--engine=symbolic", "--solver=z3"],
        apply: |checker| checker.engine(Engine::Symbolic).solver(SolverKind::Z3),
    },
    Setup {
        name: "cadical",
        flags: &["--engine=symbolic", "--solver=cadical"],
        apply: |checker| checker.engine(Engine::Symbolic).solver(SolverKind::Cadical),
    },
];
