//! `apalache::generate(n)`: any value of the inferred type whose collections have at most n members.

use super::{Lowerer, unsupported};
use crate::syntax::Fallible;
use bmc_ir::{Binder, Expr, ExprKind, Kind, LazySet, Op, Set, Span, Type, Value, with_stack};
use std::sync::Arc;

impl Lowerer<'_> {
    /// The set of all such values.
    pub(super) fn values_of(&mut self, of: &Type, most: &Expr, span: Span) -> Fallible<Expr> {
        let infinite = |set| Expr::constant(Value::Lazy(Arc::new(set)), span);
        let mut part = |of: &Type| with_stack(|| self.values_of(of, most, span));
        Ok(match of {
            Type::Unknown => return unsupported(span, "cannot tell what type to generate; annotate the `nondet`"),
            Type::Bool => Expr::constant(Value::Set(Set::booleans()), span),
            Type::Int => infinite(LazySet::Integers),
            Type::Str | Type::Opaque(_) => infinite(LazySet::Strings),
            Type::List(item) => Expr::op(Op::Lists(Kind::List), [part(item)?, most.clone()], span),
            Type::Set(member) => {
                let lists = part(&Type::List(member.clone()))?;
                self.image(lists, |lowerer, list| {
                    let positions = Expr::op(Op::Keys, [list.clone()], span);
                    lowerer.image(positions, |_, position| Expr::op(Op::Get, [list, position], span))
                })
            }
            Type::Map(key, value) => {
                let pairs = part(&Type::Set(Type::Tuple(vec![*key.clone(), *value.clone()]).into()))?;
                self.image(pairs, |_, pairs| Expr::op(Op::FromPairs(Kind::Map), [pairs], span))
            }
            Type::Tuple(parts) => {
                let positions = Set::positions(parts.len());
                Expr::op(
                    Op::Product(Kind::Tuple, positions),
                    parts.iter().map(part).collect::<Fallible<Vec<_>>>()?,
                    span,
                )
            }
            Type::Record(fields) => {
                let names = fields.iter().map(|(name, _)| Value::Str(name.clone())).collect();
                let sets = fields.iter().map(|(_, of)| part(of)).collect::<Fallible<Vec<_>>>()?;
                Expr::op(Op::Product(Kind::Record, names), sets, span)
            }
            Type::Variant(variants) => {
                let payloads = variants.iter().map(|(_, of)| part(of)).collect::<Fallible<Vec<_>>>()?;
                variants.iter().zip(payloads).fold(Expr::op(Op::SetOf, [], span), |all, ((name, _), payloads)| {
                    let tagged = Op::Product(Kind::Variant, Set::from_iter([Value::Str(self.model.tag(name))]));
                    Expr::op(Op::Union, [all, Expr::op(tagged, [payloads], span)], span)
                })
            }
        })
    }

    fn image(&mut self, set: Expr, body: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let span = set.span();
        let (member, read) = self.local("member".into(), span);
        Expr::new(ExprKind::Bind(Binder::Map, member, set, body(self, read)), span)
    }
}
