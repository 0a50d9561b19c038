//! Picks from the image of a huge set: a pick from the set itself, and then its one image, so that nothing is listed.

use super::planner::Planner;
use crate::{Binder, Expr, ExprKind, LocalId, Op, Value, with_stack};

/// How far into the definition of a set to look for something huge.
const MAX_LOOKAHEAD: usize = 8;

impl Planner<'_> {
    /// An equivalent of `\E local \in set: body` whose outer picks have no names, if `set` is built from such an image.
    pub(super) fn pick_preimage(&mut self, local: LocalId, set: &Expr, body: &Expr) -> Option<Expr> {
        let (set, span) = (self.resolve(set), set.span());
        let at = |kind| Expr::new(kind, span);
        let (picks, member) = match set.kind() {
            ExprKind::Bind(Binder::Map, name, base, image) if self.is_huge(base, MAX_LOOKAHEAD) => {
                let preimage = self.fresh_local();
                (vec![(preimage, base)], at(ExprKind::Let(*name, at(ExprKind::Local(preimage)), image.clone())))
            }
            ExprKind::Op(Op::Product(kind, keys), factors) if self.has_huge_image(&set, MAX_LOOKAHEAD) => {
                let picks: Vec<_> = factors.iter().map(|factor| (self.fresh_local(), factor)).collect();
                let fields: Vec<_> = picks.iter().map(|(field, _)| at(ExprKind::Local(*field))).collect();
                (picks, Expr::op(Op::Table(*kind, keys.clone()), fields, span))
            }
            _ => return None,
        };
        let exists = |local, set, body| at(ExprKind::Bind(Binder::Exists, local, set, body));
        let inner = exists(local, Expr::op(Op::SetOf, [member], span), body.clone());
        Some(picks.into_iter().rfold(inner, |body, (local, set)| exists(local, set.clone(), body)))
    }

    fn has_huge_image(&self, set: &Expr, depth: usize) -> bool {
        match self.resolve(set).kind() {
            _ if depth == 0 => false,
            ExprKind::Bind(Binder::Map, _, base, _) => self.is_huge(base, depth - 1),
            ExprKind::Op(Op::Product(..), factors) => {
                factors.iter().any(|factor| self.has_huge_image(factor, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether a set is infinite, or exponential in another.
    fn is_huge(&self, set: &Expr, depth: usize) -> bool {
        let is_huge = |part| with_stack(|| self.is_huge(part, depth - 1));
        let set = self.resolve(set);
        match set.kind() {
            _ if depth == 0 => false,
            ExprKind::Const(Value::Lazy(_)) | ExprKind::Op(Op::Powerset | Op::Functions(_) | Op::Lists(_), _) => true,
            ExprKind::Op(Op::Product(..), factors) => factors.iter().any(is_huge),
            ExprKind::Bind(Binder::Map, _, base, _) => is_huge(base),
            _ => false,
        }
    }
}
