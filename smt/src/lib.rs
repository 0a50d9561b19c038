//! Terms and solvers for the bmc model checker.
//!
//! [`Terms`] builds shared, simplified formulas over Booleans, unbounded integers and arrays. A [`Solver`] decides
//! them, and an [`Assignment`] evaluates them.
//!
//! ```
//! use std::sync::Arc;
//!
//! use bmc_smt::{Answer, SolverKind, Terms, solver};
//!
//! let mut terms = Terms::default();
//! let x = terms.fresh_num(Some(0.into()), Some(100.into()));
//! let (square, target) = (terms.mul(x, x), terms.num(49));
//! let goal = terms.eq(square, target);
//!
//! let mut solver = solver(SolverKind::Auto, Arc::new(|| false));
//! assert_eq!(solver.check(&terms, &[goal], None), Answer::Sat);
//! assert_eq!(solver.model(&terms).num(&terms, x), 7.into());
//! ```

mod assignment;
mod blast;
mod circuit;
mod prober;
mod simulation;
mod solver;
mod substitution;
mod terms;

pub use assignment::Assignment;
pub use blast::{Blaster, NotFinite};
pub use circuit::{Cell, Circuit, Command};
pub use num_bigint::BigInt;
pub use prober::Prober;
pub use simulation::Simulation;
pub use solver::{Answer, Interrupt, SmtLog, Solver, SolverKind, Statistics, solver, z3_version};
pub use substitution::Substitution;
pub use terms::{Array, Bool, Group, Id, Node, Num, Terms, Walk};
