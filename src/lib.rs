//! A symbolic bounded model checker for Quint and TLA+.
//!
//! Load a [`Spec`], ask a [`Checker`] about it, and read the [`Report`]:
//!
//! ```
//! use bmc::{Checker, Outcome, Spec};
//!
//! fn main() -> Result<(), bmc::Error> {
//! #   std::env::set_current_dir("examples").expect("tests run in the package's folder");
//!     let spec = Spec::load("bank.qnt")?;
//!     let report = Checker::new(&spec).invariant("noOverdraft").max_steps(20).run()?;
//! #   assert_eq!(report.outcome.trace().map(bmc::Trace::steps), Some(3));
//!     match report.outcome {
//!         Outcome::Violated { property, trace } => println!("{property} fails after {} steps:\n{trace}", trace.steps()),
//!         other => println!("{other}"),
//!     }
//!     Ok(())
//! }
//! ```
//!
//! `Err` means that the question could not be asked. Violations, deadlocks and limits are outcomes. The library prints
//! nothing and has no global state. A [`Builder`] makes a spec without any text.

mod builder;
mod checker;
mod driver;
mod engine;
mod error;
mod explain;
mod explorer;
mod page;
mod progress;
mod report;
mod scope;
mod spec;
mod stats;

pub use bmc_encodings::{Encoding, encodings};
pub use bmc_eval::{TestFailure, TestRun};
pub use bmc_ir::{
    BigInt, Binder, Budget, Diagnostic, Dialect, Int, ItfError, Kind, Op, Position, Rejection, Set, Sources, Span,
    Stage, Step, Stop, Table, Text, Trace, Type, Value, Variable,
};
pub use bmc_search::Reductions;
pub use bmc_smt::{SolverKind, z3_version};
pub use bmc_tla::Config;
pub use builder::{Builder, Operator, Term};
pub use checker::{Checker, Counterexamples, Observed, Sampling, Simulation, TestReport, TestResult};
pub use checker::{Coverage, Goal, GoalKind, Goals, Validation};
pub use checker::{Edge, Graph, Induction, Node, Obligation, Reachability};
pub use driver::{CommandDriver, Difference, Divergence, Driver, Fault, replay};
pub use engine::{Deadlock, Engine, Techniques};
pub use error::Error;
pub use explain::{Explanation, Fact, Reason};
pub use explorer::{ExploreError, Explorer, Invariant, Snapshot, Transition};
pub use page::Page;
pub use progress::Progress;
pub use report::{Outcome, Report};
pub use spec::{Loader, Spec};
pub use stats::Stats;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/replay.md")]
struct ReplayPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/explorer.md")]
struct ExplorerPage;
