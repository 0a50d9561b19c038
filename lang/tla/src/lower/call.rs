//! Applying defined operators and functions: as a shared definition, in place, or as a local recursion.

use super::env::{Closure, Env, Frame, Mode, Recursion, Source};
use super::{Lowerer, let_in};
use crate::resolve::{Level, Mask, bit};
use crate::syntax::{Definition, Form, Node, Symbol};
use crate::{Fallible, other_error};
use bmc_ir::{Binder, DefId, Expr, ExprKind, LocalId, Span, Value};
use std::ops::BitOr;
use std::rc::Rc;

/// What makes one lowering of a definition differ from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    symbol: Symbol,
    context: u32,
    pointwise: bool,
    /// `None` for a constant operator, which is the same in every mode.
    mode: Option<Mode>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(
        &mut self,
        closure: Closure<'a>,
        args: &'a [Node],
        caller: &Env<'a>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let definition = closure.definition;
        let entry = &self.catalog[definition.head.symbol];
        let callee = Env {
            recursions: caller.recursions.clone(),
            site: if entry.is_built_in && closure.env.site.is_none() { Some(span) } else { closure.env.site },
            ..closure.env.clone()
        };
        let symbols: Vec<Symbol> = match closure.pointwise {
            true => vec![definition.head.symbol],
            false => definition.params.iter().map(|param| param.symbol).collect(),
        };
        let frame = Frame::new(
            &callee,
            mode,
            symbols.into_iter().zip(args.iter().map(|arg| Source::Argument(arg, caller.clone()))),
        );
        let expr = match (self.values(&closure, args, caller, &frame)?, closure.env.closed_id()) {
            (Some(values), Some(context)) => self.shared_call(&closure, context, values, mode, span)?,
            (Some(values), None) => self.local_recursion(closure, &callee, values, mode, span)?,
            (None, _) if closure.pointwise => {
                let key = self.expr(&args[0], caller, mode.operand())?;
                self.sharing(&entry.name.text, key, |lowerer, key| lowerer.point(definition, key, &callee, mode))?
            }
            (None, _) if entry.is_built_in || &*entry.name.text == "LAMBDA" => {
                self.body(definition, &frame.env(), mode)?
            }
            (None, _) => {
                self.named(&entry.name.text, mode, span, |lowerer| lowerer.body(definition, &frame.env(), mode))?
            }
        };
        Ok(self.close(&frame, expr))
    }

    /// The arguments as values, or `None` if the call must be expanded in place.
    fn values(
        &mut self,
        closure: &Closure<'a>,
        args: &'a [Node],
        caller: &Env<'a>,
        frame: &Rc<Frame<'a>>,
    ) -> Fallible<Option<Vec<Expr>>> {
        let entry = &self.catalog[closure.definition.head.symbol];
        let (mode, can_expand) =
            (frame.mode, !entry.is_recursive || (closure.definition.is_function && !closure.pointwise));
        // Expanding operators that take operators leaves the IR first-order, and puts errors at the user's call.
        let is_shareable = closure.env.closed_id().is_some() && entry.params.iter().all(|&arity| arity == 0);
        if can_expand && (!is_shareable || entry.is_built_in || entry.facts.generates) {
            return Ok(None);
        }
        let primes =
            |arg: &Node| matches!(&arg.form, Form::Lambda(own) if self.catalog[own.head.symbol].usage.primed != 0);
        // An operator that is passed in and primes its own parameter may be given any of the values.
        let of_values = |(at, arity): (usize, &usize)| if *arity == 0 && args.iter().any(primes) { bit(at) } else { 0 };
        let primed = entry.params.iter().enumerate().map(of_values).fold(entry.usage.primed, Mask::bitor);
        let by_name = if self.overrides_prime { Mask::MAX } else { entry.usage.by_name };
        let mut values = Vec::with_capacity(args.len());
        for (position, arg) in args.iter().enumerate() {
            if can_expand && self.function(arg, caller)?.is_some_and(|function| self.resists_tabulation(&function)) {
                return Ok(None);
            }
            let index = self.force(frame, position, mode.operand())?;
            let lowered = &frame.slots[position].lowered.borrow()[index];
            let varies_in = |mask| mask & bit(position) != 0 && lowered.level >= Level::State;
            if can_expand && (lowered.level >= mode.by_name_from() || varies_in(by_name)) {
                return Ok(None);
            } else if varies_in(primed) {
                let message =
                    format!("`{}` is recursive and may prime this argument, which is not supported", entry.name.text);
                return Err(other_error(caller.span(arg), message));
            }
            values.push((lowered.expr.clone(), lowered.level));
        }
        values.iter().for_each(|(_, level)| self.reach(*level));
        Ok(Some(values.into_iter().map(|(value, _)| value).collect()))
    }

    fn shared_call(
        &mut self,
        closure: &Closure<'a>,
        context: u32,
        values: Vec<Expr>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let mode =
            Mode { initial: mode.initial && !mode.operand, operand: mode.operand && mode.primed, worlds: 0, ..mode };
        let key =
            Key { symbol: closure.definition.head.symbol, context, pointwise: closure.pointwise, mode: Some(mode) };
        // A variable that was replaced by a constant is no constant to the ENABLED of its own module.
        let constant = self.shared.get(&Key { mode: None, ..key }).filter(|_| mode.asking.is_none());
        let id = match constant.or_else(|| self.shared.get(&key)) {
            Some(&id) => id,
            None => self.define(closure, key, mode)?,
        };
        // A replacement can make a cycle that nothing declares.
        self.recursive.extend(self.open.get(&id));
        self.reach(self.levels[id.0 as usize]);
        Ok(match self.model.definitions[id.0 as usize].body.kind() {
            alias @ (ExprKind::Var(_) | ExprKind::Next(_)) => Expr::new(alias.clone(), span),
            alias @ ExprKind::Const(value) if !matches!(value, Value::Bool(_)) => Expr::new(alias.clone(), span),
            _ => Expr::new(ExprKind::Call(id, values), span),
        })
    }

    fn define(&mut self, closure: &Closure<'a>, key: Key, mode: Mode) -> Fallible<DefId> {
        let entry = &self.catalog[key.symbol];
        // A recursive call sees this estimate.
        let level = entry.facts.level.max(if entry.may_read_state { Level::State } else { Level::Constant });
        let estimate = if mode.primed && level == Level::State { Level::Action } else { level };
        let id = self.reserve(&entry.name.text, estimate);
        self.shared.insert(key, id);
        self.recursive.extend(entry.is_recursive.then_some(id));
        self.open.insert(id);
        self.open_recursions += usize::from(entry.is_recursive);
        let ((params, body), level) =
            self.measured(|lowerer| lowerer.with_value_params(closure, &closure.env, mode))?;
        let definition = &mut self.model.definitions[id.0 as usize];
        (definition.params, definition.body, self.levels[id.0 as usize]) = (params, body, level);
        self.open.remove(&id);
        self.open_recursions -= usize::from(entry.is_recursive);
        if level == Level::Constant && self.open_recursions == 0 {
            self.shared.insert(Key { mode: None, ..key }, id);
        }
        Ok(id)
    }

    /// A definition of the model whose body is to come.
    pub(super) fn reserve(&mut self, name: &bmc_ir::Text, level: Level) -> DefId {
        let body = Expr::constant(false, Span::NONE);
        self.model.definitions.push(bmc_ir::Definition { name: name.clone(), params: Vec::new(), body });
        self.levels.push(level);
        DefId(self.levels.len() as u32 - 1)
    }

    /// Defines the operator at its outermost use, so that operators that call each other need no joint definition.
    fn local_recursion(
        &mut self,
        closure: Closure<'a>,
        callee: &Env<'a>,
        values: Vec<Expr>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let apply = |local| Expr::new(ExprKind::Apply(Expr::new(ExprKind::Local(local), span), values), span);
        let mut enclosing = std::iter::successors(callee.recursions.as_deref(), |recursion| recursion.outer.as_deref());
        if let Some(open) = enclosing.find(|open| open.primed == mode.primed && open.closure.is(&closure)) {
            return Ok(apply(open.local));
        }
        let local = self.model.local(closure.definition.head.name.text.clone());
        let recursion =
            Recursion { closure: closure.clone(), primed: mode.primed, local, outer: callee.recursions.clone() };
        let env = Env { recursions: Some(Rc::new(recursion)), ..callee.clone() };
        let (params, body) = self.with_value_params(&closure, &env, mode)?;
        Ok(let_in(local, Expr::new(ExprKind::Lambda(params, body), span), apply(local)))
    }

    pub(super) fn with_value_params(
        &mut self,
        closure: &Closure<'a>,
        env: &Env<'a>,
        mode: Mode,
    ) -> Fallible<(Vec<LocalId>, Expr)> {
        let Definition { head, params, .. } = closure.definition;
        if closure.pointwise {
            let (local, key) = self.local(&head.name.text, head.name.span);
            return Ok((vec![local], self.point(closure.definition, key, env, mode)?));
        }
        let (locals, values): (_, Vec<_>) =
            params.iter().map(|param| self.local(&param.name.text, param.name.span)).unzip();
        let env = if params.is_empty() {
            env.clone()
        } else {
            env.with_values(params.iter().map(|param| param.symbol).zip(values))
        };
        let earlier_picks = self.generator.picks.len();
        let body = self.body(closure.definition, &env, mode)?;
        self.forbid_picks_since(earlier_picks)?;
        Ok((locals, body))
    }

    pub(super) fn lambda(
        &mut self,
        definition: &'a Definition,
        env: &Env<'a>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let closure = Closure { definition, env: env.clone(), pointwise: false };
        let (params, body) = self.with_value_params(&closure, env, mode.operand())?;
        // A recursion that passes its operator on must not wrap it once more each time.
        let is_param = |(arg, param): (&Expr, &LocalId)| matches!(arg.kind(), ExprKind::Local(local) if local == param);
        Ok(match body.kind() {
            ExprKind::Apply(operator, args) if args.len() == params.len() && args.iter().zip(&params).all(is_param) => {
                operator.clone()
            }
            _ => Expr::new(ExprKind::Lambda(params, body), span),
        })
    }

    pub(super) fn body(&mut self, definition: &'a Definition, env: &Env<'a>, mode: Mode) -> Fallible<Expr> {
        let Definition { head, body, .. } = definition;
        if let Form::Bind(Binder::Choose, bounds, test) = &body.form
            && let Some(set) = super::binder::excluded(bounds, test)
        {
            return self.outsider(head.name.text.clone(), set, env, mode, env.span(body));
        } else if self.catalog[head.symbol].facts.generates {
            return self.typed(body, &self.annotations.type_in(head.comments), &[], env, mode);
        }
        self.expr(body, env, mode)
    }
}
