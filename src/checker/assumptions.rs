//! Assumptions that are not true: an error where the model enforces them, and otherwise a warning.

use bmc_eval::{Evaluator, Fault, Program};
use bmc_ir::{Budget, Diagnostic, Property, Stage, Stop};

/// Why the first assumption that must be true is not.
pub fn error(program: &Program, budget: &Budget) -> Option<Fault> {
    let (Property { name, expr }, fault) = untrue(program, budget, true).next()?;
    Some(fault.unwrap_or_else(|| Fault::Undefined { message: is_false(name), span: expr.span() }))
}

/// The model's own warnings, and one for each assumption that is not true, and need not be.
pub fn warnings(program: &Program, budget: &Budget) -> Vec<Diagnostic> {
    let warning = |(Property { name, expr }, fault): (&Property, _)| {
        let message = match fault {
            None => is_false(name),
            Some(Fault::Stop(Stop::Timeout | Stop::Memory(_) | Stop::Cancelled)) => return None,
            Some(fault) => format!("the assumption `{name}` cannot be evaluated: {fault}"),
        };
        Some(Diagnostic::new(Stage::Other, expr.span(), message))
    };
    program.model().warnings.iter().cloned().chain(untrue(program, budget, false).filter_map(warning)).collect()
}

fn is_false(name: &str) -> String {
    format!("the assumption `{name}` is false")
}

/// The enforced assumptions, or the others, that are false or have a fault.
fn untrue<'p>(
    program: &'p Program,
    budget: &Budget,
    enforced: bool,
) -> impl Iterator<Item = (&'p Property, Option<Fault>)> {
    let (model, mut evaluator) = (program.model(), Evaluator::new(program, budget.clone()));
    let assumptions = model.assumptions.iter().filter(move |_| model.enforces_assumptions == enforced);
    assumptions.filter_map(move |assumption| match evaluator.holds(&assumption.expr, &[], None) {
        Ok(true) => None,
        truth => Some((assumption, truth.err())),
    })
}
