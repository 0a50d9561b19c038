//! The operators of the language and the primitives of the built-in modules.

use super::env::{Closure, Env, InstanceId, Mode};
use super::function::function_parts;
use super::names::plain_use;
use super::{Lowerer, failure, junction};
use crate::primitive::Primitive;
use crate::resolve::Level;
use crate::syntax::{Form, Node};
use crate::{Fallible, other_error};
use bmc_ir::{Binder, Diagnostic, Expr, ExprKind, Fold, Kind, LocalId, Op, Set, Span, Stage, Value, VarId};

impl<'a> Lowerer<'a> {
    pub(super) fn primitive(
        &mut self,
        primitive: &'a Primitive,
        args: &'a [Node],
        env: &Env<'a>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let not = |formula| Expr::op(Op::Not, [formula], span);
        let mut operand = |position: usize| self.expr(&args[position], env, mode.operand());
        Ok(match primitive {
            Primitive::Value(value) => Expr::constant(value.clone(), span),
            Primitive::Op(op) => self.op(op, args, env, mode, span)?,
            Primitive::Swapped(op) => Expr::op(op.clone(), [operand(1)?, operand(0)?], span),
            Primitive::Negated(op) => not(Expr::op(op.clone(), [operand(0)?, operand(1)?], span)),
            Primitive::Negative => negative(operand(0)?, span),
            Primitive::Head => Expr::op(Op::Get, [operand(0)?, Expr::constant(1, span)], span),
            Primitive::Pair => self.pair(args, env, mode, span)?,
            Primitive::Assert => {
                let message = self.catalog.sources.text(args[1].span).unwrap_or_default();
                let failed = failure(format!("an assertion failed: {message}"), span);
                Expr::op(Op::If, [self.expr(&args[0], env, mode.operand())?, Expr::constant(true, span), failed], span)
            }
            Primitive::Prime => self.expr(&args[0], env, primed(mode, span)?)?,
            Primitive::Unchanged => self.unchanged(&args[0], env, mode, span)?,
            Primitive::OrUnchanged => {
                let action = self.expr(&args[0], env, mode)?;
                let either = Expr::op(Op::Or, [action.clone(), self.unchanged(&args[1], env, mode, span)?], span);
                self.model.or_unchanged.push(either.clone());
                self.boxes.insert(either.id(), (either.clone(), action));
                either
            }
            Primitive::Changing => {
                let action = self.expr(&args[0], env, mode)?;
                junction(Op::And, [action, not(self.unchanged(&args[1], env, mode, span)?)], span)
            }
            Primitive::LeadsTo => {
                let (cause, effect) = (self.elsewhere(&args[0], env, mode)?, self.elsewhere(&args[1], env, mode)?);
                self.reach(Level::Temporal);
                Expr::op(
                    Op::Always,
                    [Expr::op(Op::Implies, [cause, Expr::op(Op::Eventually, [effect], span)], span)],
                    span,
                )
            }
            Primitive::Fold => {
                let (start, collection) = (operand(1)?, operand(2)?);
                let ([accumulator, item], body) = self.opened(&args[0], env, mode)?;
                Expr::new(ExprKind::Fold(Fold { collection, start, accumulator, item, body }), span)
            }
            Primitive::Select => {
                let list = operand(0)?;
                let ([item], test) = self.opened(&args[1], env, mode)?;
                Expr::new(ExprKind::Bind(Binder::Select, item, list, test), span)
            }
            Primitive::Generate => return Err(super::generate::untyped(span)),
            Primitive::Refused(reason) => return Err(other_error(span, *reason)),
        })
    }

    fn op(&mut self, op: &Op, args: &'a [Node], env: &Env<'a>, mode: Mode, span: Span) -> Fallible<Expr> {
        let lowered = match op {
            Op::And | Op::Or => {
                let parts = args.iter().map(|arg| self.expr(arg, env, mode)).collect::<Fallible<Vec<_>>>()?;
                return Ok(junction(op.clone(), parts, span));
            }
            Op::If | Op::Implies => {
                let mode_of = |position| if position == 0 { mode.operand() } else { mode };
                args.iter().enumerate().map(|(at, arg)| self.expr(arg, env, mode_of(at))).collect::<Fallible<_>>()?
            }
            Op::Eq | Op::In | Op::Subset => return self.relation(op, args, env, mode, span),
            Op::Get => return self.application(args, env, mode, span),
            Op::Keys => {
                match self
                    .function_in(&args[0], env, mode)?
                    .and_then(|f| Some((function_parts(f.definition)?.0, f.env)))
                {
                    Some((bounds, env)) => return self.domain(bounds, &env, mode, span),
                    None => self.operands(args, env, mode)?,
                }
            }
            Op::Enabled => {
                let (action, level) = self.measured(|lowerer| lowerer.offered(&args[0], env, mode))?;
                self.reach(level.min(Level::State));
                vec![action]
            }
            Op::WeakFair | Op::StrongFair if env.context.is_some() => {
                self.reach(Level::Temporal);
                vec![self.elsewhere(&args[0], env, mode)?, self.offered(&args[0], env, mode)?]
            }
            Op::Always | Op::Eventually | Op::WeakFair | Op::StrongFair => {
                self.reach(Level::Temporal);
                vec![self.elsewhere(&args[0], env, mode)?]
            }
            _ => self.operands(args, env, mode)?,
        };
        Ok(Expr::op(op.clone(), lowered, span))
    }

    /// The operators that can assign a variable, and so tell a `Gen` on their right its type.
    fn relation(&mut self, op: &Op, args: &'a [Node], env: &Env<'a>, mode: Mode, span: Span) -> Fallible<Expr> {
        let ((left, right), level) = self.measured(|lowerer| {
            let left = lowerer.expr(&args[0], env, mode.operand())?;
            let right = match lowerer.type_beside(op, &left) {
                Some(expected) => lowerer.typed(&args[1], &expected, &[], env, mode.operand())?,
                None => lowerer.expr(&args[1], env, mode.operand())?,
            };
            Ok((left, right))
        })?;
        self.reach(level);
        if level < Level::Temporal {
            return Ok(Expr::op(op.clone(), [left, right], span));
        }
        // Only `<=>` relates temporal formulas.
        let implications =
            [[left.clone(), right.clone()], [right, left]].map(|sides| Expr::op(Op::Implies, sides, span));
        Ok(Expr::op(Op::And, implications, span))
    }

    /// As [`Lowerer::function`], but a variable that ENABLED asks for is not what was substituted for it.
    fn function_in(&mut self, node: &'a Node, env: &Env<'a>, mode: Mode) -> Fallible<Option<Closure<'a>>> {
        let is_asked = plain_use(node).is_some_and(|used| self.asked_variable(used, env, mode).is_some());
        if is_asked { Ok(None) } else { self.function(node, env) }
    }

    fn application(&mut self, args: &'a [Node], env: &Env<'a>, mode: Mode, span: Span) -> Fallible<Expr> {
        if let Some(function) = self.function_in(&args[0], env, mode)? {
            return self.call(function, &args[1..], env, mode.operand(), span);
        }
        match &args[0].form {
            Form::Bind(Binder::Tabulate(_), bounds, body) if self.looks_infinite(bounds) => {
                let key = self.expr(&args[1], env, mode.operand())?;
                self.sharing(&"key".into(), key, |lowerer, key| lowerer.value_at(bounds, body, key, env, mode, span))
            }
            Form::Apply(Primitive::Prime, function)
                if let Some(function) = self.function_in(&function[0], env, primed(mode, span)?)?
                    && self.resists_tabulation(&function) =>
            {
                let (key, next) = (self.expr(&args[1], env, mode.operand())?, primed(mode, span)?);
                let own = Env { recursions: env.recursions.clone(), ..function.env };
                self.sharing(&"key".into(), key, |lowerer, key| lowerer.point(function.definition, key, &own, next))
            }
            _ => Ok(Expr::op(Op::Get, self.operands(args, env, mode)?, span)),
        }
    }

    fn pair(&mut self, args: &'a [Node], env: &Env<'a>, mode: Mode, span: Span) -> Fallible<Expr> {
        let (key, value) = (self.expr(&args[0], env, mode.operand())?, self.expr(&args[1], env, mode.operand())?);
        Ok(match key.kind() {
            ExprKind::Const(key) => {
                Expr::op(Op::Table(Kind::Function, Set::from_sorted(vec![key.clone()])), [value], span)
            }
            _ => Expr::op(Op::Put, [Expr::op(Op::Table(Kind::Function, Set::default()), [], span), key, value], span),
        })
    }

    /// The parameters and body of an operator that is an argument of a primitive.
    fn opened<const N: usize>(
        &mut self,
        operator: &'a Node,
        env: &Env<'a>,
        mode: Mode,
    ) -> Fallible<([LocalId; N], Expr)> {
        let operator = self.expr(operator, env, mode.operand())?;
        if let ExprKind::Lambda(params, body) = operator.kind()
            && let Ok(params) = params[..].try_into()
        {
            return Ok((params, body.clone()));
        }
        let span = operator.span();
        let params = [(); N].map(|()| self.model.local("argument".into()));
        let args = params.iter().map(|&param| Expr::new(ExprKind::Local(param), span)).collect();
        Ok((params, Expr::new(ExprKind::Apply(operator, args), span)))
    }

    /// The argument of a temporal operator.
    fn elsewhere(&mut self, formula: &'a Node, env: &Env<'a>, mode: Mode) -> Fallible<Expr> {
        self.expr(formula, env, next_world(mode, env.span(formula))?)
    }

    /// The argument of ENABLED.
    fn offered(&mut self, action: &'a Node, env: &Env<'a>, mode: Mode) -> Fallible<Expr> {
        let asking = env.context.as_deref().map(InstanceId::of);
        self.expr(action, env, Mode { asking, ..next_world(mode, env.span(action))? })
    }

    /// One equality for each variable in nested tuples, since that is how actions assign.
    fn unchanged(&mut self, node: &'a Node, env: &Env<'a>, mode: Mode, span: Span) -> Fallible<Expr> {
        let next = self.expr(node, env, primed(mode, span)?)?;
        let mut variables = Vec::new();
        let is_all = self.collect_variables(&next, &mut Vec::new(), &mut variables);
        let equal = |sides: [ExprKind; 2]| Expr::op(Op::Eq, sides.map(|side| Expr::new(side, span)), span);
        let mut parts: Vec<Expr> =
            variables.into_iter().map(|id| equal([ExprKind::Next(id), ExprKind::Var(id)])).collect();
        if !is_all {
            parts.push(Expr::op(Op::Eq, [next, self.expr(node, env, mode.operand())?], span));
        }
        Ok(junction(Op::And, parts, span))
    }

    /// Adds the primed variables that are components of `expr`, and says whether it has no other components.
    /// `seen` holds the definitions already followed.
    fn collect_variables(&self, expr: &Expr, seen: &mut Vec<usize>, variables: &mut Vec<VarId>) -> bool {
        bmc_ir::with_stack(|| match expr.kind() {
            ExprKind::Next(variable) if (variable.0 as usize) < self.model.variables.len() => {
                variables.extend((!variables.contains(variable)).then_some(variable));
                true
            }
            ExprKind::Const(_) => true,
            ExprKind::Op(Op::Table(..), parts) => {
                parts.iter().filter(|part| !self.collect_variables(part, seen, variables)).count() == 0
            }
            ExprKind::Named(_, body) | ExprKind::Let(_, _, body) => self.collect_variables(body, seen, variables),
            ExprKind::Call(id, _) => {
                let body = &self.model.definitions[id.0 as usize].body;
                !seen.contains(&body.id()) && {
                    seen.push(body.id());
                    self.collect_variables(body, seen, variables)
                }
            }
            _ => false,
        })
    }
}

fn next_world(mode: Mode, span: Span) -> Fallible<Mode> {
    if mode.primed {
        return Err(other_error(span, "ENABLED inside a primed expression is not supported"));
    }
    Ok(Mode { worlds: mode.worlds + 1, ..Mode::default() })
}

fn primed(mode: Mode, span: Span) -> Fallible<Mode> {
    if mode.primed {
        return Err(Box::new(Diagnostic::new(Stage::Type, span, "this is primed twice")));
    }
    Ok(Mode { primed: true, initial: false, ..mode })
}

fn negative(number: Expr, span: Span) -> Expr {
    match number.kind() {
        ExprKind::Const(Value::Int(value)) => Expr::constant(Value::Int((-value.big()).into()), span),
        _ => Expr::op(Op::Sub, [Expr::constant(0, span), number], span),
    }
}
