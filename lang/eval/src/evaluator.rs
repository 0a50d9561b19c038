//! The public face of evaluation: values, states and properties.

use crate::Random;
use crate::code::Code;
use crate::compile::Compiler;
use crate::fault::{Fault, Result};
use crate::machine::{Env, Guide, Machine, Path};
use crate::program::{Condition, Program};
use bmc_ir::{Budget, DefId, Expr, Map, Naming, Span, State, Step, Stop, Text, Value};
use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

/// Runs a [`Program`] on one thread. It remembers what it computed about the last state that it was given.
pub struct Evaluator<'p> {
    pub(crate) machine: Machine<'p>,
    /// Code by [`Expr::id`]. The expression is kept so that its id stays its own.
    compiled: Map<usize, (Expr, Code)>,
}

/// The end of one path through an action. Its parts are put together only when asked for.
pub struct Successor<'s> {
    machine: &'s Machine<'s>,
    path: &'s Path<'s>,
    initial: bool,
}

/// What a list of properties says about a state or a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    /// All hold.
    Holds,
    /// The property at this index is the first that is false. Others may be undefined.
    Fails(usize),
    /// None is false, but one is undefined.
    Undefined {
        /// What is undefined.
        message: String,
        /// Where.
        span: Span,
    },
}

impl Successor<'_> {
    /// The value of each variable.
    pub fn values(&self) -> impl Iterator<Item = Cow<'_, Value>> {
        (0..self.machine.program.model().variables.len()).flat_map(|variable| self.machine.next_variable(variable))
    }

    /// The state.
    pub fn state(&self) -> State {
        let mut state = Vec::with_capacity(self.machine.program.model().variables.len());
        state.extend(self.values().map(Cow::into_owned));
        state
    }

    /// The name of the action.
    pub fn action(&self) -> Text {
        self.path.name.cloned().unwrap_or_else(|| if self.initial { "init" } else { Naming::UNNAMED_STEP }.into())
    }

    /// The state, with the action and the picks that led to it.
    pub fn step(&self) -> Step {
        Step { action: self.action(), picks: self.path.picks(), state: self.state() }
    }
}

impl<'p> Evaluator<'p> {
    /// An evaluator that stops when the budget does.
    pub fn new(program: &'p Program, budget: Budget) -> Evaluator<'p> {
        Evaluator { machine: Machine::new(program, budget), compiled: Map::default() }
    }

    /// The program that it runs.
    pub fn program(&self) -> &'p Program {
        self.machine.program
    }

    pub(crate) fn public<T>(&self, result: Result<T>) -> Result<T, Fault> {
        result.map_err(|error| self.program().fault(&error))
    }

    /// Applies a definition that reads no state.
    pub fn call(&mut self, definition: DefId, args: &[Value]) -> Result<Value, Fault> {
        self.public(self.machine.call_with(definition, args))
    }

    /// The value of a closed expression in a state or, with `next`, on a step. It may be a lazy set.
    pub fn value(&mut self, expr: &Expr, state: &[Value], next: Option<&[Value]>) -> Result<Value, Fault> {
        let program = self.program();
        self.machine.load(Some(state));
        self.machine.load_next(next);
        let (_, code) =
            self.compiled.entry(expr.id()).or_insert_with(|| (expr.clone(), Compiler::new(program).expr(expr)));
        self.machine.owned(code, Env::EMPTY).map_err(|error| program.fault(&error))
    }

    /// The truth of a closed formula in a state or, with `next`, on a step.
    pub fn holds(&mut self, formula: &Expr, state: &[Value], next: Option<&[Value]>) -> Result<bool, Fault> {
        let value = self.value(formula, state, next)?;
        self.public(crate::ops::truth(&value).map_err(|error| error.at(formula.span())))
    }

    /// Checks the invariants that are about one state or, with `next`, those that are about a step.
    pub fn check_invariants(&mut self, state: &[Value], next: Option<&[Value]>) -> Result<Check, Stop> {
        self.check(self.program().invariants(), state, next)
    }

    /// Checks the constraints that are about one state or, with `next`, those that are about a step.
    pub fn check_constraints(&mut self, state: &[Value], next: Option<&[Value]>) -> Result<Check, Stop> {
        self.check(self.program().constraints(), state, next)
    }

    fn check(&mut self, conditions: &[Condition], state: &[Value], next: Option<&[Value]>) -> Result<Check, Stop> {
        let mut relevant = conditions.iter().enumerate().filter(|(_, own)| own.reads_next == next.is_some()).peekable();
        if relevant.peek().is_some() {
            self.machine.load(Some(state));
            self.machine.load_next(next);
        }
        let mut verdict = Check::Holds;
        for (index, condition) in relevant {
            match self.public(self.machine.test(&condition.code, Env::EMPTY)) {
                Ok(false) => return Ok(Check::Fails(index)),
                Err(Fault::Stop(stop)) => return Err(stop),
                Err(Fault::Undefined { message, span }) if verdict == Check::Holds => {
                    verdict = Check::Undefined { message, span }
                }
                _ => {}
            }
        }
        Ok(verdict)
    }

    /// Visits the initial states, as [`Evaluator::successors`] does.
    pub fn initial_states(&mut self, visit: impl FnMut(&Successor) -> ControlFlow<()>) -> Result<(), Fault> {
        self.explore(None, Guide::Exhaustive, visit)
    }

    /// Visits the successors of a state, once for each path that leads to them, until `visit` breaks.
    ///
    /// It goes on past a path that is undefined or meets a limit, and returns that fault at the end, an undefined
    /// operation before a limit. After a break it returns `Ok`.
    pub fn successors(
        &mut self,
        state: &[Value],
        visit: impl FnMut(&Successor) -> ControlFlow<()>,
    ) -> Result<(), Fault> {
        self.explore(Some(state), Guide::Exhaustive, visit)
    }

    /// Whether every path from a state is disabled.
    pub fn is_stuck(&mut self, state: &[Value]) -> Result<bool, Fault> {
        let mut stuck = true;
        self.explore(Some(state), Guide::ANY, |_| {
            stuck = false;
            Break(())
        })?;
        Ok(stuck)
    }

    /// Follows the initial condition or the step, and visits each path's state or error.
    pub(crate) fn walk(
        &mut self,
        from: Option<&[Value]>,
        guide: Guide,
        mut visit: impl FnMut(Result<Successor>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        self.machine.load(from);
        let (machine, initial) = (&self.machine, from.is_none());
        let mut follow = |guide: Guide| {
            machine.walk(machine.program.action_code(initial), Env::EMPTY, guide, &mut |path| {
                visit(machine.check_complete(path).map(|()| Successor { machine, path, initial }))
            })
        };
        // Other actions may have more picks than could ever be tried, so the paths with hints go first.
        if let Guide::Search { hints, target } = guide
            && matches!(follow(Guide::Hinted { hints, target }), Ok(ControlFlow::Break(())))
        {
            return Ok(ControlFlow::Break(()));
        }
        follow(guide)
    }

    fn explore(
        &mut self,
        from: Option<&[Value]>,
        guide: Guide,
        mut visit: impl FnMut(&Successor) -> ControlFlow<()>,
    ) -> Result<(), Fault> {
        let mut undefined = None;
        let flow = self.walk(from, guide, |end| match end {
            Ok(successor) => visit(&successor),
            Err(error) => {
                undefined.get_or_insert(error);
                Continue(())
            }
        });
        self.public(match (flow, undefined) {
            (Ok(Break(())), _) | (Ok(_), None) => Ok(()),
            (Err(stop), _) if !stop.is_limit() => Err(stop),
            (_, Some(error)) | (Err(error), None) => Err(error),
        })
    }

    /// A random initial state or, from a state, a random step. `None` if none was found, which proves nothing when
    /// the action picks from a large set.
    pub fn random_step(&mut self, from: Option<&[Value]>, random: &mut Random) -> Result<Option<Step>, Fault> {
        self.follow_at_random(from, random, |successor| successor.step())
    }

    /// Changes a state as [`Evaluator::random_step`] would with the same choices, but faster. False if it found no step.
    pub fn advance(&mut self, state: &mut State, random: &mut Random) -> Result<bool, Fault> {
        let found = self.follow_at_random(Some(state), random, |_| ())?.is_some();
        if found {
            self.machine.move_changes(state);
        }
        Ok(found)
    }

    fn follow_at_random<R>(
        &mut self,
        from: Option<&[Value]>,
        random: &mut Random,
        read: impl Fn(&Successor) -> R,
    ) -> Result<Option<R>, Fault> {
        let mut found = None;
        let flow = self.walk(from, Guide::Random(random), |end| {
            found = Some(end.map(|successor| read(&successor)));
            Break(())
        });
        self.public(flow.and_then(|_| found.transpose()))
    }

    /// The labels and values of the `Debug` operators that were evaluated since the last call. The first call starts
    /// the log.
    pub fn take_log(&mut self) -> Vec<(Value, Value)> {
        self.machine.log.get_mut().replace(Vec::new()).unwrap_or_default()
    }
}
