//! Tests: actions chained with `then`, `expect`, `reps` and `fail`, run as Quint runs them.
//!
//! A run changes the current state as it goes and never backtracks over a step, so its structure is followed here.
//! The actions and values at its leaves go to the machine.

use crate::Random;
use crate::code::{Act, Code};
use crate::compile::Compiler;
use crate::evaluator::Evaluator;
use crate::fault::{Error, Fault, Result, deferred};
use crate::machine::{Env, Guide, Machine, RETRIED_MEMBERS};
use crate::ops::{Host, int, lazy, sample::sample, truth};
use bmc_ir::{Action, Arm, Binder, Expr, ExprKind, LocalId, Map, Op, Span, Step, Stop, Text, Trace, Value, with_stack};
use rand::seq::SliceRandom;
use std::borrow::Cow;
use std::ops::ControlFlow::Break;
use std::rc::Rc;

/// One execution of a test.
#[derive(Clone, Debug)]
pub struct TestRun {
    /// The states that it went through, over the variables that it set.
    pub trace: Trace,
    /// Why it failed, if it did.
    pub failure: Option<TestFailure>,
    /// The labels and values of the `Debug` operators that it met.
    pub log: Vec<(Value, Value)>,
}

/// Why a test failed.
#[derive(Clone, Debug)]
pub struct TestFailure {
    /// What went wrong.
    pub message: String,
    /// The expression at fault.
    pub span: Span,
    /// The place and the operands of the last comparison that was made, which is usually the one that decided it.
    pub comparison: Option<(Span, [Value; 2])>,
}

impl Evaluator<'_> {
    /// Runs a test until it fails, has run `samples` times, or turns out to make no random choice. Gives the number
    /// of runs and the last one.
    pub fn test(&mut self, test: &Expr, samples: u64, random: &mut Random) -> Result<(u64, TestRun), Stop> {
        let mut cache = Cache::default();
        let mut count = 0;
        loop {
            let before = random.clone();
            let run = self.test_once(test, random, &mut cache)?;
            count += 1;
            if run.failure.is_some() || count >= samples || *random == before {
                return Ok((count, run));
            }
        }
    }

    fn test_once(&mut self, test: &Expr, random: &mut Random, cache: &mut Cache) -> Result<TestRun, Stop> {
        self.take_log();
        self.machine.load_with(|_| None);
        self.machine.comparison = Some(Default::default());
        let unset = vec![None; self.program().model().variables.len()];
        let progress = Progress { state: unset.clone(), next: unset, action: None, steps: Vec::new() };
        let mut runner =
            Runner { machine: &mut self.machine, random, cache, scope: Vec::new(), progress, last: test.span() };
        let result = runner.require(test, "the test is false here");
        let comparison = runner.machine.comparison.take().and_then(|last| last.into_inner());
        runner.shift();
        let (trace, model) = (runner.progress.steps, self.program().model());
        self.machine.comparison = None;
        // A test of one instance leaves the variables of the others alone.
        let is_used = |variable: &usize| trace.iter().any(|(_, _, state)| state[*variable].is_some());
        let used: Vec<usize> = (0..model.variables.len()).filter(is_used).collect();
        let complete = |(action, picks, state): PartialStep| {
            let state: Vec<Value> = used.iter().map(|&variable| state[variable].clone()).collect::<Option<_>>()?;
            (!state.is_empty()).then_some(Step { action, picks, state })
        };
        let variables = used.iter().map(|&variable| model.variables[variable].clone()).collect();
        let trace = Trace { variables, ..self.trace(trace.into_iter().filter_map(complete).collect()) };
        let failure = match self.public(result) {
            Ok(()) => None,
            Err(Fault::Undefined { message, span }) => Some(TestFailure { message, span, comparison }),
            Err(Fault::Stop(stop)) => return Err(stop),
        };
        Ok(TestRun { trace, failure, log: self.take_log() })
    }
}

#[derive(Default)]
struct Cache {
    has_steps: Map<usize, bool>,
    values: Leaves<Code>,
    actions: Leaves<Vec<Act>>,
}

/// Code and the locals that it reads, by the ids of its expression and of the formulas in scope.
type Leaves<T> = Map<Vec<usize>, Leaf<T>>;
type Leaf<T> = Rc<(T, Vec<LocalId>)>;
type Locals = Vec<(usize, Result<Value>)>;

#[derive(Clone)]
enum Bound {
    Value(Result<Value>),
    /// Computed at its first read, and kept across steps.
    Pending(Expr),
    /// An operator, an action or a run.
    Formula(Expr),
}

#[derive(Clone)]
struct Progress {
    state: Vec<Option<Value>>,
    next: Vec<Option<Value>>,
    action: Option<(Text, Vec<(Text, Value)>)>,
    steps: Vec<PartialStep>,
}

/// An action, its picks, and a state in which variables may lack values.
type PartialStep = (Text, Vec<(Text, Value)>, Vec<Option<Value>>);

struct Runner<'r, 'p> {
    machine: &'r mut Machine<'p>,
    random: &'r mut Random,
    cache: &'r mut Cache,
    scope: Vec<(LocalId, Bound)>,
    progress: Progress,
    /// The leaf that was run last.
    last: Span,
}

impl Runner<'_, '_> {
    fn run(&mut self, expr: &Expr) -> Result<bool> {
        self.machine.meter().spend(1)?;
        if self.has_steps(expr) { with_stack(|| self.compound(expr)) } else { self.act(expr) }
    }

    fn require(&mut self, expr: &Expr, complaint: &'static str) -> Result<()> {
        if self.run(expr)? { Ok(()) } else { Err(Error::undefined(complaint, &[]).at(self.last)) }
    }

    fn compound(&mut self, expr: &Expr) -> Result<bool> {
        match expr.kind() {
            ExprKind::Op(op, args) => self.operator(expr, op, args),
            ExprKind::Named(_, body) => self.run(body),
            ExprKind::Local(local) if let Some(formula) = self.formula(*local) => self.run(&formula),
            ExprKind::Let(local, value, body) => {
                let bound = self.bound(value);
                self.under(vec![(*local, bound)], body)
            }
            ExprKind::Call(callee, args) => {
                let definition = &self.machine.program.model().definitions[callee.0 as usize];
                self.call(&definition.params, args, &definition.body)
            }
            ExprKind::Apply(operator, args) => {
                let mut operator = operator.clone();
                while let ExprKind::Local(local) = operator.kind()
                    && let Some(formula) = self.formula(*local)
                {
                    operator = formula;
                }
                let ExprKind::Lambda(params, body) = operator.kind() else { return self.act(expr) };
                self.call(params, args, body)
            }
            ExprKind::Bind(Binder::Exists, local, set, body) => {
                let set = self.evaluate(set)?;
                let members = match lazy::size_within(&set, RETRIED_MEMBERS, self.machine)? {
                    Some(_) => lazy::members(&set, self.machine)?.to_vec(),
                    None => sample(&set, self.random, self.machine)?.into_iter().collect(),
                };
                self.any(members, |runner, member| runner.under(vec![(*local, Bound::Value(Ok(member)))], body))
            }
            ExprKind::Match(variant, arms, default) => {
                let value = self.evaluate(variant)?;
                let table = crate::ops::table::of(&value)?;
                let payload = |arm: &Arm| Some((table.get(&Value::Str(arm.tag.clone()))?.clone(), arm.clone()));
                match (arms.iter().find_map(payload), default) {
                    (Some((payload, arm)), _) => self.under(vec![(arm.payload, Bound::Value(Ok(payload)))], &arm.body),
                    (None, Some(default)) => self.run(default),
                    (None, None) => Err(Error::undefined("no case matches {}", &[&value]).at(variant.span())),
                }
            }
            _ => self.act(expr),
        }
    }

    fn operator(&mut self, expr: &Expr, op: &Op, args: &[Expr]) -> Result<bool> {
        const DISABLED: &str = "the run cannot go on, because this is false";
        match (op, args) {
            (Op::Then, [first, second]) => {
                self.require(first, DISABLED)?;
                self.shift();
                self.run(second)
            }
            (Op::Expect, [run, predicate]) => {
                self.require(run, DISABLED)?;
                self.progress.state.clone_from(&self.progress.next);
                self.machine.comparison = Some(Default::default());
                self.require(predicate, "the expectation is false").map(|()| true)
            }
            (Op::Reps, [count, operator]) => {
                let ExprKind::Lambda(index, body) = operator.kind() else { return self.act(expr) };
                let count = int::of(&self.evaluate(count)?)?.clone();
                for round in (0..).take_while(|&round| count > round.into()) {
                    if round > 0 {
                        self.shift();
                    }
                    if !self
                        .under(index.iter().map(|&local| (local, Bound::Value(Ok(round.into())))).collect(), body)?
                    {
                        return Err(Error::undefined("round {} of `reps` is false", &[&round.into()]).at(self.last));
                    }
                }
                Ok(true)
            }
            (Op::Fails | Op::Not, [run]) => self.run(run).map(|holds| !holds).inspect(|_| self.last = expr.span()),
            (Op::If, [test, then, otherwise]) => {
                let holds = truth(&self.evaluate(test)?)?;
                self.run(if holds { then } else { otherwise })
            }
            (Op::Or, _) => self.any(args.iter().collect(), Self::run),
            (Op::And, _) => {
                let before = self.progress.next.clone();
                for arg in args {
                    if !self.run(arg)? {
                        self.progress.next = before;
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => self.act(expr),
        }
    }

    /// Tries alternatives in random order until one is true.
    fn any<T>(&mut self, mut options: Vec<T>, attempt: impl Fn(&mut Self, T) -> Result<bool>) -> Result<bool> {
        options.shuffle(self.random);
        let before = self.progress.clone();
        for option in options {
            self.progress.clone_from(&before);
            if attempt(self, option)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Arguments are computed in the state of the call.
    fn call(&mut self, params: &[LocalId], args: &[Expr], body: &Expr) -> Result<bool> {
        let mut bindings = Vec::new();
        for (param, arg) in params.iter().zip(args) {
            bindings.push(match self.bound(arg) {
                Bound::Pending(arg) => (*param, Bound::Value(deferred(self.evaluate(&arg))?)),
                other => (*param, other),
            });
        }
        self.under(bindings, body)
    }

    fn under(&mut self, bindings: Vec<(LocalId, Bound)>, body: &Expr) -> Result<bool> {
        let depth = self.scope.len();
        self.scope.extend(bindings);
        let result = self.run(body);
        self.scope.truncate(depth);
        result
    }

    fn formula(&self, local: LocalId) -> Option<Expr> {
        match self.scope.iter().rfind(|(own, _)| *own == local)? {
            (_, Bound::Formula(formula)) => Some(formula.clone()),
            _ => None,
        }
    }

    /// Whether an expression, or a formula that it names, passes a test.
    fn mentions(&mut self, expr: &Expr, test: &impl Fn(&mut Self, &Expr) -> bool) -> bool {
        let locals = self.machine.program.analysis().free_locals(expr);
        let formulas: Vec<Expr> = locals.into_iter().filter_map(|local| self.formula(local)).collect();
        test(self, expr) || formulas.iter().any(|formula| formula.id() != expr.id() && self.mentions(formula, test))
    }

    fn bound(&mut self, value: &Expr) -> Bound {
        let names_formula = matches!(value.kind(), ExprKind::Local(local) if self.formula(*local).is_some());
        let is_formula = names_formula
            || matches!(value.kind(), ExprKind::Lambda(..))
            || self.mentions(value, &|runner, expr| runner.machine.program.analysis().reads(expr).next)
            || self.has_steps(value);
        if is_formula { Bound::Formula(value.clone()) } else { Bound::Pending(value.clone()) }
    }

    fn has_steps(&mut self, expr: &Expr) -> bool {
        self.mentions(expr, &Self::has_run_operator)
    }

    fn has_run_operator(&mut self, expr: &Expr) -> bool {
        if let Some(known) = self.cache.has_steps.get(&expr.id()) {
            return *known;
        }
        self.cache.has_steps.insert(expr.id(), false);
        let program = self.machine.program;
        let mut found = match expr.kind() {
            // An assertion fails a test at once, for the picks at hand, where an action would look for other paths.
            ExprKind::Op(Op::Then | Op::Expect | Op::Reps | Op::Fails | Op::Fail(_), _) => true,
            ExprKind::Call(callee, _) => {
                with_stack(|| self.has_run_operator(&program.model().definitions[callee.0 as usize].body))
            }
            _ => false,
        };
        expr.for_each_child(|child| found = found || with_stack(|| self.has_run_operator(child)));
        self.cache.has_steps.insert(expr.id(), found);
        found
    }

    /// Makes the next state the current one.
    fn shift(&mut self) {
        self.machine.comparison = Some(Default::default());
        let Progress { state, next, action, steps } = &mut self.progress;
        *state = next.iter_mut().map(Option::take).collect();
        let (action, picks) = action.take().unwrap_or_else(|| ("step".into(), Vec::new()));
        steps.push((action, picks, state.clone()));
    }

    /// The code of a leaf, inside the formulas that it names, and the values of its other locals.
    fn leaf<T>(
        &mut self,
        expr: &Expr,
        cache: fn(&mut Cache) -> &mut Leaves<T>,
        compile: impl FnOnce(Compiler, &Expr) -> T,
    ) -> Result<(Leaf<T>, Locals)> {
        let program = self.machine.program;
        let formulas = self.scope.iter().rev().filter_map(|(local, bound)| match bound {
            Bound::Formula(formula) => Some((*local, formula)),
            _ => None,
        });
        let key = formulas.clone().map(|(_, formula)| formula.id()).chain([expr.id()]).collect();
        let leaf = Rc::clone(cache(self.cache).entry(key).or_insert_with(|| {
            let closed = formulas.fold(expr.clone(), |body, (local, formula)| {
                let is_named = program.analysis().free_locals(&body).contains(&local);
                if is_named { Expr::new(ExprKind::Let(local, formula.clone(), body), expr.span()) } else { body }
            });
            let locals = program.analysis().free_locals(&closed);
            Rc::new((compile(Compiler::new(program).with_locals(&locals), &closed), locals))
        }));
        let values = leaf.1.iter().rev().map(|local| deferred(self.local(*local))).collect::<Result<Vec<_>>>()?;
        self.machine.load_with(|variable| self.progress.state[variable].as_ref());
        Ok((leaf, values.into_iter().enumerate().collect()))
    }

    fn local(&mut self, local: LocalId) -> Result<Value> {
        let depth = self.scope.iter().rposition(|(own, _)| *own == local);
        let depth = depth.ok_or_else(|| Error::undefined("a name is used outside its scope", &[]))?;
        match self.scope[depth].1.clone() {
            Bound::Value(value) => value,
            Bound::Pending(expr) | Bound::Formula(expr) => {
                let value = with_stack(|| self.evaluate(&expr));
                self.scope[depth].1 = Bound::Value(value.clone());
                value
            }
        }
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        let (leaf, locals) = self.leaf(expr, |cache| &mut cache.values, |mut compiler, expr| compiler.expr(expr))?;
        self.machine.owned(&leaf.0, &Env::captured(&locals))
    }

    /// Takes a random path through an action, which need not assign every variable.
    fn act(&mut self, expr: &Expr) -> Result<bool> {
        let program = self.machine.program;
        let compile = |mut compiler: Compiler, expr: &Expr| {
            compiler.action(&Action::step(program.model(), program.analysis(), expr), false)
        };
        let (leaf, locals) = self.leaf(expr, |cache| &mut cache.actions, compile)?;
        self.last = expr.span();
        let (mut error, action) = (None, &mut self.progress.action);
        let flow = self.machine.walk(&leaf.0, &Env::captured(&locals), Guide::Random(self.random), &mut |path| {
            error.clone_from(&path.error);
            *action = path.name.map(|name| (name.clone(), path.picks())).or(action.take());
            Break(())
        })?;
        if let Some(error) = error {
            return Err(error);
        }
        for (variable, slot) in self.progress.next.iter_mut().enumerate().filter(|_| flow.is_break()) {
            *slot = self.machine.next_variable(variable).ok().map(Cow::into_owned).or(slot.take());
        }
        Ok(flow.is_break())
    }
}
