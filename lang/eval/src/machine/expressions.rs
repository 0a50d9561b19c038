//! The value of an expression.
//!
//! [`Machine::value`] lends out what already exists, and [`Machine::test`] gives a Boolean without making a value.
//! Both handle the commonest forms in line and leave the rest to functions of their own, to keep frames small.

use super::Machine;
use super::env::Env;
use crate::code::{Argument, Code, Match, Node};
use crate::fault::{Error, Result, junction};
use crate::ops::{self, Operand, set, table, truth};
use bmc_ir::{Binder, Int, Op, Span, Value};
use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering};

/// What a body is run for: its value or its truth.
pub(super) trait Outcome: Sized {
    fn compute(machine: &Machine, code: &Code, env: &Env) -> Result<Self>;
    fn of(value: Value) -> Result<Self>;
}

impl Outcome for Value {
    #[inline]
    fn compute(machine: &Machine, code: &Code, env: &Env) -> Result<Value> {
        machine.owned(code, env)
    }

    fn of(value: Value) -> Result<Value> {
        Ok(value)
    }
}

impl Outcome for bool {
    #[inline]
    fn compute(machine: &Machine, code: &Code, env: &Env) -> Result<bool> {
        machine.test(code, env)
    }

    fn of(value: Value) -> Result<bool> {
        truth(&value)
    }
}

impl Machine<'_> {
    #[inline]
    pub fn owned(&self, code: &Code, env: &Env) -> Result<Value> {
        self.value(code, env).map(Cow::into_owned)
    }

    #[inline(always)]
    pub fn value<'a>(&'a self, code: &'a Code, env: &'a Env<'a>) -> Result<Operand<'a>> {
        match self.existing(code, env) {
            Some(value) => Ok(Cow::Borrowed(value)),
            None => self.compute(code, env),
        }
    }

    /// The value of a name or a literal, if nothing must be computed for it.
    #[inline(always)]
    fn existing<'a>(&'a self, code: &'a Code, env: &'a Env<'a>) -> Option<&'a Value> {
        match &code.node {
            Node::Local(distance) => env.slot(*distance).known(),
            Node::Const(value) => Some(value),
            Node::Var(variable) => self.state[*variable].as_ref(),
            _ => None,
        }
    }

    #[inline(never)]
    fn compute<'a>(&'a self, code: &'a Code, env: &'a Env<'a>) -> Result<Operand<'a>> {
        let result = match &code.node {
            Node::Const(value) => Ok(Cow::Borrowed(value)),
            Node::Constant(constant) => self.constant(constant),
            Node::Var(variable) => self.variable(*variable),
            Node::Next(variable) => self.next_variable(*variable),
            Node::Local(distance) | Node::Take(distance) => self.read(env.slot(*distance)),
            Node::PerState(definition) => self.per_state(*definition),
            Node::Field(table, key, hint) => self.field(table, key, hint, env),
            Node::If(parts) => {
                self.test(&parts[0], env).and_then(|holds| self.value(&parts[2 - usize::from(holds)], env))
            }
            Node::Binary(op, operands) => self.binary(op, operands, env),
            Node::Insert(operands) => self.insert(operands, env),
            Node::Deep(inner) => self.nested(|| self.compute(inner, env)),
            _ => self.build(code, env).map(Cow::Owned),
        };
        result.map_err(|error| error.at(code.span))
    }

    /// The forms that always make a new value.
    #[inline(always)]
    fn build(&self, code: &Code, env: &Env) -> Result<Value> {
        match &code.node {
            Node::Call(callee, args) => self.call(*callee, args, env),
            Node::Apply(operator, args) => self.apply(operator, args, env),
            Node::Let(argument, body) => self.let_in(argument, body, env),
            Node::Match(cases) => self.case(cases, env),
            Node::Lambda(lambda) => self.capture(lambda, env).map(Value::Operator),
            Node::Unary(op, operand) => self.unary(op, operand, env),
            Node::Ternary(op, operands) => self.ternary(op, operands, env),
            Node::Variadic(op, operands) => self.variadic(op, operands, env),
            Node::Bind(binder, set, body) => self.collect(*binder, set, body, env),
            Node::Fold(fold) => self.fold(fold, env),
            Node::Debug(operands) => self.debug(operands, env),
            _ => self.test(code, env).map(Value::Bool),
        }
    }

    pub fn test(&self, code: &Code, env: &Env) -> Result<bool> {
        let result = match &code.node {
            Node::Junction(decisive, operands) => {
                junction(*decisive, operands.iter().map(|operand| self.test(operand, env)))
            }
            Node::Not(operand) => self.test(operand, env).map(|holds| !holds),
            Node::If(parts) => {
                self.test(&parts[0], env).and_then(|holds| self.test(&parts[2 - usize::from(holds)], env))
            }
            Node::Relation(op, operands) => self.relation(op, operands, code.span, env),
            Node::HasKey(operands) => self.has_key(operands, env),
            Node::Call(callee, args) => self.call(*callee, args, env),
            Node::Apply(operator, args) => self.apply(operator, args, env),
            Node::Let(argument, body) => self.let_in(argument, body, env),
            Node::Match(cases) => self.case(cases, env),
            Node::Bind(binder @ (Binder::Forall | Binder::Exists), set, body) => {
                self.quantify(*binder == Binder::Exists, set, &body.body, env)
            }
            Node::Enabled(action) => self.enabled(action, env),
            _ => self.value(code, env).and_then(|value| truth(&value)),
        };
        result.map_err(|error| error.at(code.span))
    }

    #[inline(always)]
    fn relation(&self, op: &Op, [a, b]: &[Code; 2], span: Span, env: &Env) -> Result<bool> {
        let (a, b) = (self.value(a, env)?, self.value(b, env)?);
        if self.comparison.is_some() {
            self.note_comparison(span, [&a, &b]);
        }
        match (op, &*a, &*b) {
            (Op::Eq, Value::Int(Int::Small(a)), Value::Int(Int::Small(b))) => Ok(a == b),
            (Op::Lt, Value::Int(Int::Small(a)), Value::Int(Int::Small(b))) => Ok(a < b),
            (Op::Le, Value::Int(Int::Small(a)), Value::Int(Int::Small(b))) => Ok(a <= b),
            (Op::Eq, Value::Str(a), Value::Str(b)) => Ok(a == b),
            _ => ops::relation(op, &a, &b, self),
        }
    }

    #[cold]
    fn note_comparison(&self, span: Span, operands: [&Value; 2]) {
        self.comparison.iter().for_each(|last| *last.borrow_mut() = Some((span, operands.map(Value::clone))));
    }

    #[inline(never)]
    fn has_key(&self, [key, table]: &[Code; 2], env: &Env) -> Result<bool> {
        let key = self.value(key, env)?;
        Ok(table::find(&*self.value(table, env)?, &key, self)?.is_some())
    }

    #[inline(always)]
    fn field<'a>(&'a self, table: &'a Code, key: &Value, hint: &AtomicU32, env: &'a Env<'a>) -> Result<Operand<'a>> {
        table::part(self.value(table, env)?, |record| {
            let last = hint.load(Ordering::Relaxed) as usize;
            let Some(keys) = table::of(record)?.listed_keys() else { return table::position(record, key, self) };
            if keys.get(last).is_some_and(|known| known.is_same(key)) {
                return Ok(last);
            }
            table::position(record, key, self).inspect(|&at| hint.store(at as u32, Ordering::Relaxed))
        })
    }

    #[inline(never)]
    fn binary<'a>(&'a self, op: &Op, [a, b]: &'a [Code; 2], env: &'a Env<'a>) -> Result<Operand<'a>> {
        ops::binary(op, self.value(a, env)?, self.value(b, env)?, self)
    }

    #[inline(never)]
    fn insert<'a>(&'a self, [set, member]: &'a [Code; 2], env: &'a Env<'a>) -> Result<Operand<'a>> {
        let (set, member) = (self.value(set, env)?, self.value(member, env)?);
        set::insert(set, Cow::Owned(ops::stored(member, self)?), self)
    }

    #[inline(never)]
    fn unary(&self, op: &Op, operand: &Code, env: &Env) -> Result<Value> {
        ops::unary(op, &*self.value(operand, env)?, self)
    }

    #[inline(never)]
    fn ternary(&self, op: &Op, [a, b, c]: &[Code; 3], env: &Env) -> Result<Value> {
        let (a, b) = (self.value(a, env)?, self.value(b, env)?);
        match self.value(c, env) {
            Ok(c) => ops::ternary(op, a, &b, c, self),
            Err(_) if *op == Op::Except && table::find(&a, &b, self)?.is_none() => Ok(a.into_owned()),
            Err(error) => Err(error),
        }
    }

    #[inline(never)]
    fn variadic(&self, op: &Op, operands: &[Code], env: &Env) -> Result<Value> {
        let mut values = Vec::with_capacity(operands.len());
        for operand in operands {
            values.push(self.owned(operand, env)?);
        }
        ops::variadic(op, values, self)
    }

    #[inline(never)]
    fn let_in<R: Outcome>(&self, argument: &Argument, body: &Code, env: &Env) -> Result<R> {
        self.bind(argument, false, env, env, |env| R::compute(self, body, env))
    }

    #[inline(never)]
    fn case<R: Outcome>(&self, cases: &Match<Code>, env: &Env) -> Result<R> {
        match select(cases, &*self.value(&cases.variant, env)?)? {
            (body, Some(payload)) => R::compute(self, body, &env.with(payload)),
            (body, None) => R::compute(self, body, env),
        }
    }

    #[inline(never)]
    fn debug(&self, [label, value]: &[Code; 2], env: &Env) -> Result<Value> {
        let (label, value) = (self.owned(label, env)?, self.owned(value, env)?);
        if let Some(log) = &mut *self.log.borrow_mut() {
            log.push((label, value.clone()));
        }
        Ok(value)
    }
}

/// The case that fits a variant, with the payload unless it is the default.
#[inline]
pub(super) fn select<'c, 'v, Body>(
    cases: &'c Match<Body>,
    variant: &'v Value,
) -> Result<(&'c Body, Option<&'v Value>)> {
    if let Value::Table(table) = variant
        && let Some([Value::Str(tag)]) = table.listed_keys().map(|keys| &keys[..])
    {
        let arm = cases.arms.iter().find(|(own, _)| own == tag).map(|(_, body)| (body, table.values().first()));
        let case = arm.or(cases.default.as_ref().map(|body| (body, None)));
        return case.ok_or_else(|| Error::undefined("no case matches {}", &[variant]).at(cases.variant.span));
    }
    Err(Error::expected("a variant", variant).at(cases.variant.span))
}
