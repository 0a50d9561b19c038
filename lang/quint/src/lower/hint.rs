//! Declared types as the IR's hints.

use crate::syntax::{self, DeclKind, Target, Tree, TypeKind};
use bmc_ir::{Text, Type, with_stack};

pub fn of(tree: &Tree, declared: &syntax::Type) -> Type {
    hint(tree, declared, &[])
}

fn hint(tree: &Tree, declared: &syntax::Type, params: &[(&Text, Type)]) -> Type {
    let part = |part: &syntax::Type| with_stack(|| hint(tree, part, params));
    let fields = |fields: &[(Text, syntax::Type)]| fields.iter().map(|(name, of)| (name.clone(), part(of))).collect();
    match &declared.kind {
        TypeKind::Bool => Type::Bool,
        TypeKind::Int => Type::Int,
        TypeKind::Str => Type::Str,
        TypeKind::Set(item) => Type::Set(part(item).into()),
        TypeKind::List(item) => Type::List(part(item).into()),
        TypeKind::Map(pair) => Type::Map(part(&pair[0]).into(), part(&pair[1]).into()),
        TypeKind::Tuple(parts) => Type::Tuple(parts.iter().map(part).collect()),
        TypeKind::Record(known, None) => Type::Record(fields(known)),
        TypeKind::Sum(variants) => Type::Variant(fields(variants)),
        TypeKind::Operator(_) | TypeKind::Record(_, Some(_)) => Type::Unknown,
        TypeKind::Var(name) => {
            params.iter().find(|(param, _)| *param == name).map_or(Type::Unknown, |(_, of)| of.clone())
        }
        TypeKind::Named(name, args) => {
            let Target::Global(decl, _) = name.target else { return Type::Unknown };
            let DeclKind::Type(params, Some(meaning)) = &tree.decl(decl).kind else {
                return Type::Opaque(tree.decl(decl).name.text.clone());
            };
            let params: Vec<_> = params.iter().zip(args.iter().map(part)).collect();
            with_stack(|| hint(tree, meaning, &params))
        }
    }
}
