//! Type inference: Hindley-Milner with rows for records, tuples and sums. Aliases and sums are structural.

mod builtin;
mod infer;
mod messages;
mod ty;
mod unify;
mod written;

use crate::syntax::{Builtin, DeclId, DeclKind, Expr, Fallible, Tree};
use bmc_ir::{Map, Span, Type};
use ty::{Scheme, Ty};
use unify::Unifier;

/// The type of every declaration.
#[derive(Clone)]
pub struct Types {
    schemes: Vec<Scheme>,
    ties: Map<DeclId, Ties>,
    /// What each `apalache::generate` must produce, by [`Expr::id`].
    generated: Map<usize, Type>,
    signatures: Map<Builtin, Scheme>,
}

/// How the type of a definition is tied to the [`Checker::loose`] ones that it uses.
#[derive(Clone)]
struct Ties {
    loose: Vec<DeclId>,
    /// A tuple of their types and then the definition's.
    together: Scheme,
}

impl Types {
    /// Until it is inferred, and for good if that fails, a declaration fits anywhere.
    pub fn new(tree: &Tree) -> Types {
        let anything = Scheme { generics: 1, ty: Ty::Generic(0) };
        Types {
            schemes: vec![anything; tree.decls.len()],
            ties: Map::default(),
            generated: Map::default(),
            signatures: Map::default(),
        }
    }

    /// Infers a declaration's type. Those that it uses must have been inferred before.
    pub fn declaration(&mut self, tree: &Tree, id: DeclId) -> Fallible<()> {
        let decl = tree.decl(id);
        let (scheme, ties) = self.infer(tree, decl.name.span, |checker| match &decl.kind {
            DeclKind::Const(of) | DeclKind::Var(of) => checker.written(of, &mut Vec::new()),
            DeclKind::Type(params, meaning) => checker.type_declaration(&decl.name, params, meaning.as_ref()),
            DeclKind::Assume(claim) => checker.infer(claim, Some(&Ty::Bool)),
            DeclKind::Def(def) => checker.definition(&decl.name, def),
            DeclKind::Override(value, constant) => {
                let expected = constant.map(|constant| checker.global(constant));
                checker.infer(value, expected.as_ref())
            }
        })?;
        self.schemes[id.0 as usize] = scheme;
        self.ties.extend(ties.map(|ties| (id, ties)));
        Ok(())
    }

    /// Checks an expression that stands outside any module.
    pub fn expression(&mut self, tree: &Tree, expr: &Expr, is_formula: bool) -> Fallible<()> {
        self.infer(tree, expr.span, |checker| checker.infer(expr, is_formula.then_some(&Ty::Bool))).map(drop)
    }

    pub fn hint(&self, id: DeclId) -> Type {
        self.schemes[id.0 as usize].ty.hint()
    }

    /// The type of a use of `apalache::generate`.
    pub fn generated(&self, call: &Expr) -> &Type {
        self.generated.get(&call.id()).unwrap_or(&Type::Unknown)
    }

    fn infer(
        &mut self,
        tree: &Tree,
        span: Span,
        rule: impl FnOnce(&mut Checker) -> Fallible<Ty>,
    ) -> Fallible<(Scheme, Option<Ties>)> {
        let (locals, loose, generated) = Default::default();
        let mut checker = Checker { tree, types: self, unifier: Unifier::default(), locals, loose, generated };
        checker.unifier.level = 1;
        let ty = rule(&mut checker)?;
        checker.unifier.level = 0;
        let (loose, mut parts): (Vec<_>, Vec<_>) = std::mem::take(&mut checker.loose).into_iter().unzip();
        for (id, ty) in loose.iter().zip(&parts) {
            checker.types.schemes[id.0 as usize] = checker.generalize(ty, span)?;
        }
        parts.push(ty.clone());
        let ties = if loose.is_empty() {
            None
        } else {
            Some(Ties { loose, together: checker.generalize(&Ty::tuple(parts), span)? })
        };
        for (call, ty) in std::mem::take(&mut checker.generated) {
            let hint = checker.generalize(&ty, span)?.ty.hint();
            checker.types.generated.insert(call, hint);
        }
        Ok((checker.generalize(&ty, span)?, ties))
    }
}

/// Inference within one top-level declaration.
struct Checker<'c> {
    tree: &'c Tree,
    types: &'c mut Types,
    unifier: Unifier,
    locals: Vec<Scheme>,
    /// Constants and variables that were declared with type variables. Each has one type, which its uses narrow.
    loose: Vec<(DeclId, Ty)>,
    generated: Vec<(usize, Ty)>,
}

impl Checker<'_> {
    fn global(&mut self, id: DeclId) -> Ty {
        let Some(Ties { loose, together }) = self.types.ties.get(&id).cloned() else { return self.untied(id) };
        let Ty::Node(together) = self.unifier.instantiate(&together) else { unreachable!("ties are a tuple") };
        for (&other, ty) in loose.iter().zip(&together.parts) {
            // Through a definition, Quint narrows what is still open and lets any clash pass.
            if self.types.schemes[other.0 as usize].generics > 0 {
                let known = self.untied(other);
                _ = self.unifier.unify(&known, ty);
            }
        }
        together.parts[loose.len()].clone()
    }

    fn untied(&mut self, id: DeclId) -> Ty {
        let scheme = &self.types.schemes[id.0 as usize];
        if scheme.generics == 0 || !matches!(self.tree.decl(id).kind, DeclKind::Const(_) | DeclKind::Var(_)) {
            return self.unifier.instantiate(scheme);
        }
        if let Some((_, ty)) = self.loose.iter().find(|(known, _)| *known == id) {
            return ty.clone();
        }
        let level = std::mem::replace(&mut self.unifier.level, 1);
        let ty = self.unifier.instantiate(scheme);
        self.unifier.level = level;
        self.loose.push((id, ty.clone()));
        ty
    }

    fn generalize(&mut self, ty: &Ty, span: Span) -> Fallible<Scheme> {
        self.unifier.generalize(ty).map_err(|_| messages::too_large(span).into())
    }

    fn unify(&mut self, expected: &Ty, found: &Ty, span: Span) -> Fallible<()> {
        self.unifier.unify(expected, found).map_err(|clash| self.mismatch(clash, expected, found, span).into())
    }
}
