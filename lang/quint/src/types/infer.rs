//! The rules for names, calls, lambdas and definitions.
//!
//! An expected type is pushed inwards where that is cheap, so that a mismatch is reported at the part that has it.

use super::Checker;
use super::messages::{type_error, wrong_arity};
use super::ty::{Head, Ty};
use super::written::Variables;
use crate::syntax::{Def, Expr, ExprKind, Fallible, Ident, Name, Qualifier, Target};
use bmc_ir::{Diagnostic, Span, with_stack};

impl Checker<'_> {
    pub(super) fn infer(&mut self, expr: &Expr, expected: Option<&Ty>) -> Fallible<Ty> {
        let found = match &expr.kind {
            ExprKind::Bool(_) => Ty::Bool,
            ExprKind::Int(_) => Ty::Int,
            ExprKind::Str(_) => Ty::Str,
            ExprKind::Name(name) => self.name(name),
            ExprKind::Call(name, args) => with_stack(|| self.call(name, args, expr.span))?,
            ExprKind::Builtin(builtin, args) => with_stack(|| self.builtin(*builtin, args, expected, expr))?,
            ExprKind::Lambda(params, body) => with_stack(|| self.lambda(params, body, expected))?,
            ExprKind::Let(name, def, body) => with_stack(|| self.nested_definition(name, def, body, expected))?,
        };
        if let Some(expected) = expected {
            self.unify(expected, &found, expr.span)?;
        }
        Ok(found)
    }

    fn name(&mut self, name: &Name) -> Ty {
        match name.target {
            Target::Local(local) => self.unifier.instantiate(&self.locals[local as usize]),
            Target::Global(id, _) => self.global(id),
            Target::Unresolved => unreachable!("a spec with an unknown name is rejected"),
        }
    }

    fn call(&mut self, name: &Name, args: &[Expr], span: Span) -> Fallible<Ty> {
        let callee = self.name(name);
        if matches!(self.unifier.resolve(&callee), Ty::Var(_)) {
            let parts = Vec::from_iter((0..=args.len()).map(|_| self.unifier.fresh()));
            self.unify(&callee, &Ty::of(Head::Operator, parts), name.ident.span)?;
        }
        let callee = self.unifier.resolve(&callee);
        let fault = match callee.as_node(&Head::Operator).and_then(|operator| operator.parts.split_last()) {
            Some((result, params)) if params.len() == args.len() => {
                params.iter().zip(args).try_for_each(|(param, arg)| self.infer(arg, Some(param)).map(drop))?;
                return Ok(result.clone());
            }
            Some((_, params)) => wrong_arity(span, &name.ident.text, params.len(), args.len()),
            None => {
                let (name, ty) = (&name.ident.text, self.unifier.show(&callee));
                type_error(span, format!("`{name}` has the type `{ty}`, so it cannot be called")).with_help(
                    "a definition without parameters is used without parentheses, and a map is read with `.get(key)`",
                )
            }
        };
        let Target::Global(id, _) = name.target else { return Err(fault.into()) };
        Err(Diagnostic { related: vec![(self.tree.decl(id).name.span, "it is defined here".into())], ..fault }.into())
    }

    fn lambda(&mut self, params: &[Ident], body: &Expr, expected: Option<&Ty>) -> Fallible<Ty> {
        let fits =
            |ty: &Ty| ty.as_node(&Head::Operator).is_some_and(|operator| operator.parts.len() == params.len() + 1);
        let ty = expected.map(|expected| self.unifier.resolve(expected)).filter(fits);
        let ty = ty.unwrap_or_else(|| {
            Ty::of(Head::Operator, Vec::from_iter((0..=params.len()).map(|_| self.unifier.fresh())))
        });
        if let Some(operator) = ty.as_node(&Head::Operator) {
            self.infer_with(&operator.parts[..params.len()], body, &operator.parts[params.len()])?;
        }
        Ok(ty)
    }

    /// Checks the body of a lambda whose parameters have these types.
    pub(super) fn infer_with(&mut self, params: &[Ty], body: &Expr, expected: &Ty) -> Fallible<()> {
        let outer = self.locals.len();
        self.locals.extend(params.iter().map(|param| param.clone().into()));
        self.infer(body, Some(expected))?;
        self.locals.truncate(outer);
        Ok(())
    }

    fn nested_definition(&mut self, name: &Ident, def: &Def, body: &Expr, expected: Option<&Ty>) -> Fallible<Ty> {
        // A pick is one value, so all its uses agree on a type.
        let is_pick = def.qualifier == Qualifier::Nondet;
        self.unifier.level += u32::from(!is_pick);
        let ty = self.definition(name, def)?;
        self.unifier.level -= u32::from(!is_pick);
        let scheme = self.generalize(&ty, name.span)?;
        self.locals.push(scheme);
        let found = self.infer(body, if is_pick { Some(&Ty::Bool) } else { expected })?;
        self.locals.pop();
        Ok(found)
    }

    pub(super) fn definition(&mut self, name: &Ident, def: &Def) -> Fallible<Ty> {
        let mut variables = Variables::new();
        let declared =
            def.annotation.as_ref().map(|annotation| self.written(annotation, &mut variables)).transpose()?;
        let found = self.infer(&def.body, declared.as_ref())?;
        if matches!(def.qualifier, Qualifier::Invariant | Qualifier::Observation) {
            self.unify(&Ty::Bool, &found, def.body.span)?;
        }
        for (variable, ty) in variables {
            if !matches!(self.unifier.resolve(&ty), Ty::Var(_)) {
                let (span, needed) = (def.annotation.as_ref().map_or(name.span, |of| of.span), self.unifier.show(&ty));
                let message =
                    format!("the type of `{}` is too general: its body needs `{variable}` to be `{needed}`", name.text);
                return Err(type_error(span, message).into());
            }
        }
        Ok(declared.unwrap_or(found))
    }
}
