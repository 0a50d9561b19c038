//! Types as users write them.

use super::Checker;
use super::messages::{count, type_error};
use super::ty::{Fields, Head, Label, Ty};
use crate::syntax::{DeclKind, Fallible, Ident, Name, Target, Type, TypeKind};
use bmc_ir::{Span, Text, with_stack};

/// The type variables met so far.
pub type Variables = Vec<(Text, Ty)>;

impl Checker<'_> {
    pub(super) fn written(&mut self, of: &Type, variables: &mut Variables) -> Fallible<Ty> {
        with_stack(|| {
            Ok(match &of.kind {
                TypeKind::Bool => Ty::Bool,
                TypeKind::Int => Ty::Int,
                TypeKind::Str => Ty::Str,
                TypeKind::Var(name) => self.variable(name, variables),
                TypeKind::Named(name, args) => self.named(name, args, variables, of.span)?,
                TypeKind::Set(item) => Ty::of(Head::Set, [self.written(item, variables)?]),
                TypeKind::List(item) => Ty::of(Head::List, [self.written(item, variables)?]),
                TypeKind::Map(pair) => Ty::of(Head::Map, self.all_written(&**pair, variables)?),
                TypeKind::Operator(parts) => Ty::of(Head::Operator, self.all_written(parts, variables)?),
                TypeKind::Tuple(parts) => Ty::tuple(self.all_written(parts, variables)?),
                TypeKind::Sum(variants) => Ty::row(Head::Sum, self.written_fields(variants, variables)?, None),
                TypeKind::Record(fields, rest) => {
                    let rest = rest.as_ref().map(|rest| self.variable(rest, variables));
                    Ty::row(Head::Record, self.written_fields(fields, variables)?, rest)
                }
            })
        })
    }

    fn all_written(&mut self, parts: &[Type], variables: &mut Variables) -> Fallible<Vec<Ty>> {
        parts.iter().map(|part| self.written(part, variables)).collect()
    }

    fn written_fields(&mut self, fields: &[(Text, Type)], variables: &mut Variables) -> Fallible<Fields> {
        fields.iter().map(|(name, of)| Ok((Label::Name(name.clone()), self.written(of, variables)?))).collect()
    }

    fn variable(&mut self, name: &Text, variables: &mut Variables) -> Ty {
        variables.iter().find(|(known, _)| known == name).map(|(_, ty)| ty.clone()).unwrap_or_else(|| {
            let ty = self.unifier.fresh();
            variables.push((name.clone(), ty.clone()));
            ty
        })
    }

    /// The scheme of a type with parameters is that of an operator from them to its meaning.
    pub(super) fn type_declaration(&mut self, name: &Ident, params: &[Text], meaning: Option<&Type>) -> Fallible<Ty> {
        let Some(meaning) = meaning else { return Ok(Ty::of(Head::Opaque(name.text.clone()), [])) };
        let mut variables = Variables::new();
        let mut parts: Vec<Ty> = params.iter().map(|param| self.variable(param, &mut variables)).collect();
        let meaning = self.written(meaning, &mut variables)?;
        if params.is_empty() {
            return Ok(meaning.named(&name.text));
        }
        parts.push(meaning);
        Ok(Ty::of(Head::Operator, parts))
    }

    fn named(&mut self, name: &Name, args: &[Type], variables: &mut Variables, span: Span) -> Fallible<Ty> {
        let Target::Global(id, _) = name.target else { unreachable!("a spec with an unknown type is rejected") };
        let params = if let DeclKind::Type(params, _) = &self.tree.decl(id).kind { params.len() } else { 0 };
        if params != args.len() {
            let (name, wanted) = (&name.ident.text, count(params, "type argument"));
            return Err(type_error(span, format!("`{name}` takes {wanted}, but was given {}", args.len())).into());
        }
        let ty = self.global(id);
        let Some(operator) = ty.as_node(&Head::Operator).filter(|_| params > 0) else { return Ok(ty) };
        for (param, arg) in operator.parts.iter().zip(args) {
            let given = self.written(arg, variables)?;
            self.unify(param, &given, arg.span)?;
        }
        Ok(operator.parts[params].clone())
    }
}
