//! Functions that are applied point by point, because they are recursive or their domain may be infinite.

use super::Lowerer;
use super::env::{Closure, Env, Mode, Source};
use super::names::{Target, plain_use};
use crate::primitive::Primitive;
use crate::resolve::Meaning;
use crate::syntax::{Bound, Definition, Form, Node};
use crate::{Fallible, other_error};
use bmc_ir::{Binder, Expr, Op, Value};

/// The bounds and body of a definition that is a function constructor.
pub fn function_parts(definition: &Definition) -> Option<(&[Bound], &Node)> {
    match &definition.body.form {
        Form::Bind(Binder::Tabulate(_), bounds, body) if definition.params.is_empty() => Some((bounds, body)),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    /// A function's value at one key.
    pub(super) fn point(&mut self, function: &'a Definition, key: Expr, env: &Env<'a>, mode: Mode) -> Fallible<Expr> {
        let span = env.span(&function.body);
        let (bounds, body) = function_parts(function).ok_or_else(|| other_error(span, "this is not a function"))?;
        self.value_at(bounds, body, key, env, mode, span)
    }

    /// The function that a node names, if it is best applied point by point.
    pub(super) fn function(&mut self, node: &'a Node, env: &Env<'a>) -> Fallible<Option<Closure<'a>>> {
        let Some(used) = plain_use(node) else { return Ok(None) };
        let span = env.span(node);
        let (definition, env) = match self.plain_target(used, env, span)? {
            Target::Operator(closure) => (closure.definition, closure.env),
            Target::Lazy(frame, position) => match &frame.slots[position].source {
                Source::Definition(definition) => (*definition, frame.env()),
                Source::Argument(node, env) => return self.deeper(span, |lowerer| lowerer.function(node, env)),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        if function_parts(definition).is_none() {
            return self.deeper(span, |lowerer| lowerer.function(&definition.body, &env));
        }
        let function = Closure { definition, env, pointwise: true };
        Ok((definition.is_function || self.resists_tabulation(&function)).then_some(function))
    }

    pub(super) fn resists_tabulation(&self, function: &Closure<'a>) -> bool {
        let bounds = function_parts(function.definition).map_or(&[][..], |(bounds, _)| bounds);
        self.catalog[function.definition.head.symbol].is_recursive || self.looks_infinite(bounds)
    }

    /// A wrong "no" costs only a limit when the function is tabulated, so a shallow look is enough.
    pub(super) fn looks_infinite(&self, bounds: &[Bound]) -> bool {
        bounds.iter().flat_map(|bound| &bound.set).any(|set| self.is_infinite(set, 8))
    }

    fn is_infinite(&self, set: &Node, levels: usize) -> bool {
        let is_infinite = |part: &Node| levels > 0 && self.is_infinite(part, levels - 1);
        let (primitive, args) = match &set.form {
            Form::Apply(primitive, args) => (primitive, args),
            Form::Bind(Binder::Filter, bounds, _) => return bounds[0].set.as_ref().is_some_and(is_infinite),
            Form::Use(used) if !self.overrides.contains_key(&used.symbol) => match &self.catalog[used.symbol].meaning {
                Meaning::Primitive(primitive) => (primitive, &used.args),
                Meaning::Definition(definition) => return is_infinite(&definition.body),
                _ => return false,
            },
            _ => return false,
        };
        match primitive {
            Primitive::Value(Value::Lazy(_)) | Primitive::Op(Op::Lists(_)) => true,
            Primitive::Op(Op::Minus) => is_infinite(&args[0]),
            Primitive::Op(Op::Union | Op::Powerset | Op::Product(..) | Op::Functions(_)) => {
                args.iter().any(is_infinite)
            }
            _ => false,
        }
    }
}
