//! The rules for built-in operators.

use super::Checker;
use super::messages::{type_error, wrong_arity};
use super::ty::{Fields, Head, Label, Scheme, Ty};
use crate::parse;
use crate::syntax::{Builtin, Expr, ExprKind, Fallible, NESTING_LIMIT};
use bmc_ir::Span;

fn label(expr: &Expr) -> Fallible<Label> {
    let name =
        expr.as_str().ok_or_else(|| type_error(expr.span, "a field's or variant's name must be a string literal"))?;
    Ok(Label::Name(name.clone()))
}

fn position(expr: &Expr) -> Fallible<usize> {
    let literal = if let ExprKind::Int(position) = &expr.kind { position.small() } else { None };
    let position = literal.filter(|position| (1..=NESTING_LIMIT.into()).contains(position));
    let fault = || type_error(expr.span, format!("a tuple's index must be a literal from 1 to {NESTING_LIMIT}"));
    Ok(position.ok_or_else(fault)? as usize)
}

impl Checker<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: &[Expr],
        expected: Option<&Ty>,
        call: &Expr,
    ) -> Fallible<Ty> {
        let expected = expected.map(|expected| self.unifier.resolve(expected));
        let item = |head: &Head| expected.as_ref().and_then(|expected| Some(expected.as_node(head)?.parts[0].clone()));
        Ok(match (builtin, args) {
            (Builtin::And | Builtin::Or | Builtin::All | Builtin::Any, _) => self.alike(args, Some(Ty::Bool))?,
            (Builtin::Set, _) => Ty::of(Head::Set, [self.alike(args, item(&Head::Set))?]),
            (Builtin::List, _) => Ty::of(Head::List, [self.alike(args, item(&Head::List))?]),
            (Builtin::Map, _) => {
                let parts = [self.unifier.fresh(), self.unifier.fresh()];
                self.alike(args, Some(Ty::tuple(parts.to_vec())))?;
                Ty::of(Head::Map, parts)
            }
            (Builtin::Ite, [condition, _, _]) => {
                self.infer(condition, Some(&Ty::Bool))?;
                self.alike(&args[1..], expected)?
            }
            (Builtin::Tuple, _) => Ty::tuple(args.iter().map(|arg| self.infer(arg, None)).collect::<Fallible<_>>()?),
            (Builtin::Tuples, _) => {
                let parts = Vec::from_iter(args.iter().map(|_| self.unifier.fresh()));
                for (arg, part) in args.iter().zip(&parts) {
                    self.infer(arg, Some(&Ty::of(Head::Set, [part.clone()])))?;
                }
                Ty::of(Head::Set, [Ty::tuple(parts)])
            }
            (Builtin::Item, [tuple, index]) => {
                let tuple = self.infer(tuple, None)?;
                self.part(&tuple, Head::Tuple, Label::Position(position(index)?), index.span)?
            }
            (Builtin::Record, _) if args.len().is_multiple_of(2) => {
                Ty::row(Head::Record, self.fields(args, Head::Record, expected)?, None)
            }
            (Builtin::Variant, [_, _]) => {
                Ty::row(Head::Sum, self.fields(args, Head::Sum, expected)?, Some(self.unifier.fresh()))
            }
            (Builtin::Field, [record, name]) => {
                let record = self.infer(record, None)?;
                self.part(&record, Head::Record, label(name)?, name.span)?
            }
            (Builtin::With, [record, name, value]) => {
                let record = self.infer(record, None)?;
                let field = self.part(&record, Head::Record, label(name)?, name.span)?;
                self.infer(value, Some(&field))?;
                record
            }
            (Builtin::FieldNames, [record]) => {
                let any_record = Ty::row(Head::Record, Vec::new(), Some(self.unifier.fresh()));
                self.infer(record, Some(&any_record))?;
                Ty::of(Head::Set, [Ty::Str])
            }
            (Builtin::Match, [subject, cases @ ..]) if cases.len().is_multiple_of(2) => {
                self.match_(subject, cases, expected)?
            }
            _ => self.by_signature(builtin, args, call)?,
        })
    }

    /// The one type of all `args`.
    fn alike(&mut self, args: &[Expr], mut common: Option<Ty>) -> Fallible<Ty> {
        for arg in args {
            let found = self.infer(arg, common.as_ref())?;
            common.get_or_insert(found);
        }
        Ok(common.unwrap_or_else(|| self.unifier.fresh()))
    }

    /// Names alternating with values.
    fn fields(&mut self, args: &[Expr], head: Head, expected: Option<Ty>) -> Fallible<Fields> {
        let field = |[name, value]: &[Expr; 2]| {
            let label = label(name)?;
            let expected = expected.as_ref().and_then(|expected| self.unifier.field(expected, &head, &label));
            let found = self.infer(value, expected.as_ref())?;
            Ok((label, expected.unwrap_or(found)))
        };
        args.as_chunks().0.iter().map(field).collect()
    }

    /// The type of a part that `whole` must have.
    fn part(&mut self, whole: &Ty, head: Head, label: Label, span: Span) -> Fallible<Ty> {
        if let Some(known) = self.unifier.field(whole, &head, &label) {
            return Ok(known);
        }
        let part = self.unifier.fresh();
        let earlier = if let Label::Position(position) = label { 1..position } else { 0..0 };
        let mut fields: Fields = earlier.map(|position| (Label::Position(position), self.unifier.fresh())).collect();
        fields.push((label.clone(), part.clone()));
        let wanted = Ty::row(head.clone(), fields, Some(self.unifier.fresh()));
        self.unifier.unify(&wanted, whole).map_err(|_| self.no_such_part(whole, &head, &label, span))?;
        Ok(part)
    }

    fn match_(&mut self, subject: &Expr, cases: &[Expr], expected: Option<Ty>) -> Fallible<Ty> {
        let sum = self.infer(subject, None)?;
        let result = expected.unwrap_or_else(|| self.unifier.fresh());
        let (mut covered, mut has_default) = (Fields::new(), false);
        for [tag, case] in cases.as_chunks().0 {
            if has_default {
                return Err(type_error(tag.span, "no case may follow the default case `_`").into());
            }
            has_default = tag.as_str().is_some_and(|tag| &**tag == "_");
            let payload =
                if has_default { self.unifier.fresh() } else { self.part(&sum, Head::Sum, label(tag)?, tag.span)? };
            self.infer(case, Some(&Ty::of(Head::Operator, [payload.clone(), result.clone()])))?;
            covered.push((label(tag)?, payload));
        }
        if !has_default {
            let covered = Ty::row(Head::Sum, covered, None);
            self.unifier.unify(&covered, &sum).map_err(|_| self.uncovered(&sum, &covered, subject.span))?;
        }
        Ok(result)
    }

    fn by_signature(&mut self, builtin: Builtin, args: &[Expr], call: &Expr) -> Fallible<Ty> {
        let Scheme { generics, ty } = self.signature(builtin, call.span)?;
        let (result, params) =
            ty.as_node(&Head::Operator).and_then(|operator| operator.parts.split_last()).unwrap_or((&ty, &[]));
        if params.len() != args.len() {
            return Err(wrong_arity(call.span, builtin.name(), params.len(), args.len()).into());
        }
        let generics = Vec::from_iter((0..generics).map(|_| self.unifier.fresh()));
        for (param, arg) in params.iter().zip(args) {
            self.infer(arg, Some(&param.substitute(&generics)))?;
        }
        let result = result.substitute(&generics);
        if builtin == Builtin::Generate {
            self.generated.push((call.id(), result.clone()));
        }
        Ok(result)
    }

    fn signature(&mut self, builtin: Builtin, span: Span) -> Fallible<Scheme> {
        if let Some(known) = self.types.signatures.get(&builtin) {
            return Ok(known.clone());
        }
        let misused = || type_error(span, format!("`{}` does not take this number of arguments", builtin.name()));
        let written = parse::signature(builtin.signature().ok_or_else(misused)?)?;
        let (scheme, _) = self.types.infer(self.tree, span, |checker| checker.written(&written, &mut Vec::new()))?;
        self.types.signatures.insert(builtin, scheme.clone());
        Ok(scheme)
    }
}
