//! An initial condition that is a script: Quint's `then`, `expect` and `reps`.
//!
//! The evaluator takes every path through the script, and the states that it ends in become the initial condition. So
//! no engine needs to know of scripts.

use crate::scope::Scope;
use bmc_eval::{Evaluator, Fault, Program, Successor};
use bmc_ir::{
    Budget, DefId, Diagnostic, Expr, ExprKind, HashSet, IndexSet, Model, Op, Rejection, Span, Stage, State, Stop,
    Value, VarId, with_stack,
};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

/// The most states at any point of a script.
const MOST_STATES: usize = 5_000;
/// The most actions in a script, with each round of `reps` counted.
const MOST_ACTIONS: usize = 1_000;

/// The model, with a scripted initial condition replaced by the states that it leads to.
pub fn without_script(model: Model, budget: &Budget) -> Result<Model, Rejection> {
    if script_operator(&model, &model.init, &mut HashSet::default()).is_none() {
        return Ok(model);
    }
    let program = Program::new(Arc::new(model.clone()));
    let mut script = Script { program: &program, budget, states: None, actions: 0 };
    let span = model.init.span();
    let states = match script.run(&model.init, &Scope::default(), false) {
        Ok(()) => {
            Expr::op(Op::Or, Vec::from_iter(script.states.iter().flatten().map(|own| equations(own, span))), span)
        }
        Err(Halt::Undefined(message, span)) => Expr::op(Op::Fail(message.into()), [], span),
        Err(Halt::Refused(reason)) => return Err(Rejection { sources: model.sources, diagnostics: vec![*reason] }),
    };
    let name = match model.init.kind() {
        ExprKind::Call(callee, _) => model.definitions[callee.0 as usize].name.clone(),
        _ => "init".into(),
    };
    Ok(Model { init: Expr::new(ExprKind::Named(name, states), span), ..model })
}

fn equations(state: &State, span: Span) -> Expr {
    let equation = |(variable, value): (u32, &Value)| {
        Expr::op(Op::Eq, [Expr::new(ExprKind::Next(VarId(variable)), span), Expr::constant(value.clone(), span)], span)
    };
    Expr::op(Op::And, Vec::from_iter((0..).zip(state).map(equation)), span)
}

/// The place of a script's operator in an expression or in what it calls.
fn script_operator(model: &Model, expr: &Expr, seen: &mut HashSet<usize>) -> Option<Span> {
    let body = |callee: &DefId| &model.definitions[callee.0 as usize].body;
    let mut found = match expr.kind() {
        _ if !seen.insert(expr.id()) => return None,
        ExprKind::Op(Op::Then | Op::Expect | Op::Reps | Op::Fails, _) => Some(expr.span()),
        ExprKind::Call(callee, _) => with_stack(|| script_operator(model, body(callee), seen)),
        _ => None,
    };
    expr.for_each_child(|child| found = found.or_else(|| with_stack(|| script_operator(model, child, seen))));
    found
}

enum Halt {
    Undefined(String, Span),
    Refused(Box<Diagnostic>),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Halt {
        match fault {
            Fault::Undefined { message, span } => Halt::Undefined(message, span),
            Fault::Stop(stop) => Halt::Refused(Diagnostic::new(Stage::Limit, Span::NONE, stop.to_string()).into()),
        }
    }
}

fn past_limit(most: usize, things: &str) -> Halt {
    Fault::Stop(Stop::Limit(format!("the script of the initial condition has more than {most} {things}"))).into()
}

fn unsupported(span: Span, what: &str) -> Halt {
    let reason = Diagnostic::new(Stage::Other, span, format!("in an initial condition, {what} is not supported"));
    Halt::Refused(
        reason.with_help("a script there is a plain chain of `then`, `expect` and `reps` over actions").into(),
    )
}

struct Script<'p> {
    program: &'p Program,
    budget: &'p Budget,
    /// Where the script may be by now. `None` before its first action.
    states: Option<IndexSet<State>>,
    actions: usize,
}

impl Script<'_> {
    /// Runs a part. As in Quint, one that more must follow is undefined where it is disabled.
    fn run(&mut self, part: &Expr, scope: &Scope, must_go_on: bool) -> Result<(), Halt> {
        let model = self.program.model();
        let Some(operator) = script_operator(model, part, &mut HashSet::default()) else {
            return self.act(&self.close(part, scope)?, must_go_on);
        };
        with_stack(|| match part.kind() {
            ExprKind::Op(Op::Then, args) if let [first, second] = &args[..] => {
                self.run(first, scope, true)?;
                self.run(second, scope, must_go_on)
            }
            ExprKind::Op(Op::Expect, args) if let [run, predicate] = &args[..] => {
                self.run(run, scope, true)?;
                self.expect(&self.close(predicate, scope)?)
            }
            ExprKind::Op(Op::Reps, args) if let [count, round] = &args[..] => self.repeat(count, round, scope),
            ExprKind::Named(_, body) => self.run(body, scope, must_go_on),
            ExprKind::Let(local, value, body) => {
                self.require_constant(value)?;
                self.run(body, &scope.with(*local, value.clone()), must_go_on)
            }
            ExprKind::Call(callee, args) => {
                args.iter().try_for_each(|arg| self.require_constant(arg))?;
                let definition = &model.definitions[callee.0 as usize];
                self.run(&definition.body, &scope.with_arguments(&definition.params, args), must_go_on)
            }
            _ => Err(unsupported(operator, "`fail`, or a script inside a choice, a condition or a conjunction,")),
        })
    }

    fn close(&self, leaf: &Expr, scope: &Scope) -> Result<Expr, Halt> {
        let closed = scope.close(leaf, self.program.analysis());
        match script_operator(self.program.model(), &closed, &mut HashSet::default()) {
            Some(operator) => Err(unsupported(operator, "a script that is passed on or named locally")),
            None => Ok(closed),
        }
    }

    /// Quint computes such a value once, so it would outlive the state that it was read in.
    fn require_constant(&self, value: &Expr) -> Result<(), Halt> {
        let reads = self.program.analysis().reads(value);
        if reads.state || reads.next {
            return Err(unsupported(value.span(), "a name or argument that reads the state around a script"));
        }
        Ok(())
    }

    fn repeat(&mut self, count: &Expr, round: &Expr, scope: &Scope) -> Result<(), Halt> {
        self.require_constant(count)?;
        let rounds = Evaluator::new(self.program, self.budget.clone()).value(&self.close(count, scope)?, &[], None)?;
        let (Value::Int(rounds), ExprKind::Lambda(params, body)) = (rounds, round.kind()) else {
            return Err(unsupported(count.span(), "this form of `reps`"));
        };
        if rounds <= 0.into() {
            return Err(unsupported(count.span(), "`reps` with no rounds"));
        }
        (0..).take_while(|&index: &i64| rounds > index.into()).try_for_each(|index| {
            self.run(body, &scope.with_arguments(params, &[Expr::constant(index, count.span())]), true)
        })
    }

    fn expect(&self, predicate: &Expr) -> Result<(), Halt> {
        let mut evaluator = Evaluator::new(self.program, self.budget.clone());
        for state in self.states.iter().flatten() {
            if !evaluator.holds(predicate, state, None)? {
                return Err(Halt::Undefined("the expectation is false".to_owned(), predicate.span()));
            }
        }
        Ok(())
    }

    fn act(&mut self, action: &Expr, must_go_on: bool) -> Result<(), Halt> {
        self.actions += 1;
        if self.actions > MOST_ACTIONS {
            return Err(past_limit(MOST_ACTIONS, "actions"));
        }
        let model = Model { init: action.clone(), step: action.clone(), ..Model::clone(self.program.model()) };
        let program = Program::new(Arc::new(model));
        let (mut evaluator, mut reached) = (Evaluator::new(&program, self.budget.clone()), IndexSet::default());
        let starts = self.states.as_ref().map_or(vec![None], |states| states.iter().map(Some).collect());
        for start in starts {
            let mut is_enabled = false;
            let visit = |successor: &Successor| {
                is_enabled = true;
                reached.insert(successor.state());
                if reached.len() > MOST_STATES { Break(()) } else { Continue(()) }
            };
            match start {
                Some(state) => evaluator.successors(state, visit)?,
                None => evaluator.initial_states(visit)?,
            }
            if reached.len() > MOST_STATES {
                return Err(past_limit(MOST_STATES, "states"));
            } else if must_go_on && !is_enabled {
                return Err(Halt::Undefined(
                    "the script cannot go on, because this is disabled".to_owned(),
                    action.span(),
                ));
            }
        }
        self.states = Some(reached);
        Ok(())
    }
}
