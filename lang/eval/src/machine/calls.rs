//! Calls of definitions and operators, closures, and the memory that keeps recursion from repeating itself.

use super::Machine;
use super::env::{Env, LiveOperator, Slot, remembered};
use super::expressions::Outcome;
use crate::code::{Argument, Code, Constant, Lambda, Node};
use crate::fault::{Error, Result, deferred};
use crate::ops::{Operand, lazy, standard, truth};
use bmc_ir::{DefId, Map, Operator, Value};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

/// Results are remembered once a recursion has made this many calls for each level of its depth.
const CALLS_PER_LEVEL: usize = 16;
/// The most results that one recursion remembers.
const MAX_REMEMBERED: usize = 1 << 20;

/// An operator that has left the scope it was made in.
struct Closure {
    lambda: Arc<Lambda>,
    locals: Vec<(usize, Result<Value>)>,
    /// For the predicate of a lazy set, which can outlive a state: the state that it was made in.
    state: Option<Vec<Option<Value>>>,
}

/// The results of one recursion, which start to be kept when it turns out to branch.
#[derive(Default)]
pub(super) struct Memo {
    depth: Cell<usize>,
    deepest: Cell<usize>,
    calls: Cell<usize>,
    results: RefCell<Map<Call, Result<Value>>>,
}

/// The address of a body, the version of the next state, and the arguments.
type Call = (usize, u64, Vec<Value>);

impl Machine<'_> {
    #[inline]
    pub(super) fn constant<'a>(&self, constant: &'a Constant) -> Result<Operand<'a>> {
        match constant.value.get() {
            Some(Ok(value)) => Ok(Cow::Borrowed(value)),
            _ => self.compute_constant(constant),
        }
    }

    #[cold]
    fn compute_constant<'a>(&self, constant: &'a Constant) -> Result<Operand<'a>> {
        let compute = || {
            let value = self.owned(&constant.code, Env::EMPTY)?;
            let is_wanted =
                constant.expands > 0 && matches!(value, Value::Lazy(_)) && lazy::is_countable_at_once(&value);
            if is_wanted && lazy::size_within(&value, constant.expands, self)?.is_some() {
                return standard::form(&value, self);
            }
            Ok(value)
        };
        let known = match constant.value.get() {
            Some(known) => known,
            None => {
                let value = deferred(compute())?;
                constant.value.get_or_init(|| value)
            }
        };
        known.as_ref().map(Cow::Borrowed).map_err(Error::clone)
    }

    pub(super) fn per_state(&self, id: DefId) -> Result<Operand<'_>> {
        let compute = || self.nested(|| self.owned(&self.program.definition(id).body, Env::EMPTY));
        if self.initial {
            return compute().map(Cow::Owned);
        }
        remembered(&self.known[id.0 as usize], || {
            let value = deferred(compute())?;
            self.known_list.borrow_mut().push((id, self.program.definition(id).variables));
            Ok(value)
        })
    }

    #[inline(never)]
    pub(super) fn call<R: Outcome>(&self, callee: DefId, args: &[Argument], env: &Env) -> Result<R> {
        let definition = self.program.definition(callee);
        self.nested(|| self.enter(&definition.body, definition.recursive.then_some(&self.memo), args, env, Env::EMPTY))
    }

    /// Applies a definition to values.
    pub fn call_with(&self, callee: DefId, args: &[Value]) -> Result<Value> {
        let locals: Vec<_> = args.iter().rev().cloned().map(Ok).enumerate().collect();
        self.owned(&self.program.definition(callee).body, &Env::captured(&locals))
    }

    #[inline(never)]
    pub(super) fn apply<R: Outcome>(&self, operator: &Code, args: &[Argument], env: &Env) -> Result<R> {
        if let Node::Local(distance) = operator.node
            && let Slot::Operator(live) = env.slot(distance)
        {
            return self.apply_live(live, args, env);
        }
        let operator = self.value(operator, env)?;
        let closure = match &*operator {
            Value::Operator(operator) => operator.0.downcast_ref::<Closure>(),
            _ => None,
        };
        let closure = closure.ok_or_else(|| Error::expected("an operator", &operator))?;
        let captured = Env::captured(&closure.locals);
        self.apply_live(&LiveOperator { lambda: &closure.lambda, env: &captured, memo: Memo::default() }, args, env)
    }

    fn apply_live<R: Outcome>(&self, operator: &LiveOperator, args: &[Argument], env: &Env) -> Result<R> {
        let lambda = operator.lambda;
        if lambda.params.len() != args.len() {
            return Err(Error::undefined(format!("the operator takes {} arguments", lambda.params.len()), &[]));
        }
        self.nested(|| match lambda.recursive {
            true => {
                self.enter(&lambda.body, Some(&operator.memo), args, env, &operator.env.push(Slot::Operator(operator)))
            }
            false => self.enter(&lambda.body, None, args, env, operator.env),
        })
    }

    /// Binds the arguments and runs the body. A recursion takes its arguments at once, lest they pile up unevaluated.
    #[inline]
    fn enter<R: Outcome>(
        &self,
        body: &Code,
        memo: Option<&Memo>,
        args: &[Argument],
        from: &Env,
        onto: &Env,
    ) -> Result<R> {
        match memo {
            None => self.bind_all(args, false, from, onto, &|env| R::compute(self, body, env)),
            Some(memo) => R::of(self.bind_all(args, true, from, onto, &|env| self.recur(body, memo, args.len(), env))?),
        }
    }

    pub(super) fn bind_all<R>(
        &self,
        args: &[Argument],
        eager: bool,
        from: &Env,
        onto: &Env,
        body: &impl Fn(&Env) -> Result<R>,
    ) -> Result<R> {
        match args {
            [] => body(onto),
            [last] => self.bind(last, eager, from, onto, body),
            [first, rest @ ..] => {
                self.bind(first, eager, from, onto, |env| self.bind_all(rest, eager, from, env, body))
            }
        }
    }

    fn recur(&self, body: &Code, memo: &Memo, arity: usize, env: &Env) -> Result<Value> {
        let depth = memo.depth.get();
        memo.calls.set(memo.calls.get() + 1);
        memo.deepest.set(memo.deepest.get().max(depth + 1));
        let branches = memo.calls.get() > CALLS_PER_LEVEL * memo.deepest.get();
        let call = branches.then(|| self.call_key(body, arity, env)).flatten();
        if let Some(result) = call.as_ref().and_then(|call| memo.results.borrow().get(call).cloned()) {
            return result;
        }
        memo.depth.set(depth + 1);
        let result = self.owned(body, env);
        memo.depth.set(depth);
        if depth == 0 {
            memo.calls.set(0);
            memo.deepest.set(0);
            memo.results.take();
        } else if let Some(call) = call.filter(|_| memo.results.borrow().len() < MAX_REMEMBERED) {
            memo.results.borrow_mut().insert(call, result.clone());
        }
        result
    }

    fn call_key(&self, body: &Code, arity: usize, env: &Env) -> Option<Call> {
        let argument = |distance| match env.slot(distance) {
            Slot::Operator(_) => None,
            slot => self.read(slot).ok().map(Cow::into_owned),
        };
        Some((std::ptr::from_ref(body).addr(), self.version.get(), (0..arity).map(argument).collect::<Option<_>>()?))
    }

    pub(super) fn capture(&self, lambda: &Arc<Lambda>, env: &Env) -> Result<Operator> {
        self.closure(lambda, env, None)
    }

    /// The predicate of a lazy set.
    pub(super) fn capture_predicate(&self, lambda: &Arc<Lambda>, env: &Env) -> Result<Operator> {
        self.closure(lambda, env, lambda.reads_state.then(|| self.visible_state()))
    }

    fn closure(&self, lambda: &Arc<Lambda>, env: &Env, state: Option<Vec<Option<Value>>>) -> Result<Operator> {
        let local = |&distance: &usize| Ok((distance, deferred(self.read(env.slot(distance)))?.map(Cow::into_owned)));
        let locals = self.nested(|| lambda.captures.iter().map(local).collect())?;
        Ok(Operator(Arc::new(Box::new(Closure { lambda: lambda.clone(), locals, state }))))
    }

    pub(super) fn test_member(&self, predicate: &Operator, member: &Value) -> Result<bool> {
        let Some(closure) = predicate.0.downcast_ref::<Closure>() else {
            return truth(&Value::Operator(predicate.clone()));
        };
        let captured = Env::captured(&closure.locals);
        let test = |machine: &Machine| machine.nested(|| machine.test(&closure.lambda.body, &captured.with(member)));
        match &closure.state {
            Some(state) => {
                let fork = self.fork(state);
                fork.next.replace(self.next.borrow().clone());
                test(&fork)
            }
            None => test(self),
        }
    }
}
