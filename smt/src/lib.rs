//! Terms and solvers for the bmc model checker.
//!
//! [`Terms`] builds shared, simplified formulas over Booleans, unbounded integers and arrays. A [`Solver`] decides
//! them, and an [`Assignment`] evaluates them.

mod assignment;
mod blast;
mod circuit;
mod solver;
mod substitution;
mod terms;

pub use assignment::Assignment;
pub use blast::{Blaster, NotFinite};
pub use circuit::{Cell, Circuit, Command};
pub use num_bigint::BigInt;
pub use solver::{Answer, Interrupt, Scope, SmtLog, Solver, SolverKind, Statistics, solver, z3_version};
pub use substitution::Substitution;
pub use terms::{Array, Bool, Group, Id, Node, Num, Terms, Walk};
