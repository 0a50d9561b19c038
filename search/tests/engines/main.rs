//! Every engine against a naive search on random circuits, and on some protocols.

mod naive;
mod protocols;
mod random;

use std::cell::RefCell;
use std::sync::Arc;

use bmc_search::{Depth, Host, Outcome, Search};
use bmc_smt::{Interrupt, SolverKind, solver};

/// Runs an engine, and gives the depths that it reported too.
fn run(search: &Search, engine: impl Fn(&Search, &Host) -> Outcome) -> (Outcome, Vec<Depth>) {
    run_until(Arc::new(|| false), search, engine)
}

fn run_until(
    interrupt: Interrupt,
    search: &Search,
    engine: impl Fn(&Search, &Host) -> Outcome,
) -> (Outcome, Vec<Depth>) {
    let depths = RefCell::new(Vec::new());
    let host = Host {
        solver: &|| solver(SolverKind::Auto, interrupt.clone()),
        interrupt: interrupt.clone(),
        progress: &|depth| depths.borrow_mut().push(depth),
    };
    (engine(search, &host), depths.into_inner())
}

fn explore(threads: usize) -> impl Fn(&Search, &Host) -> Outcome {
    move |search, host| search.explore(host, threads, 1 << 30)
}
