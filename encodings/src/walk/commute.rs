//! Recognising folds whose result does not depend on the order of the items, which spares sorting a symbolic set.

use super::Walker;
use bmc_eval::Program;
use bmc_ir::{Expr, ExprKind, Fold, LocalId, Op, with_stack};

/// How a round changes the accumulator.
#[derive(Clone, PartialEq)]
enum Change {
    Nothing,
    /// By one commutative operator, with an operand that does not read the accumulator.
    By(Op),
    /// To the greater, or the lesser, of itself and such an operand.
    Extreme {
        greatest: bool,
    },
}

impl Change {
    fn and(self, other: Change) -> Option<Change> {
        match (self, other) {
            (Change::Nothing, change) | (change, Change::Nothing) => Some(change),
            (a, b) => (a == b).then_some(a),
        }
    }
}

struct Round<'p> {
    program: &'p Program,
    accumulator: LocalId,
    /// The item, if it is in scope.
    item: Option<LocalId>,
}

impl Round<'_> {
    fn ignores(&self, expr: &Expr) -> bool {
        !self.program.analysis().free_locals(expr).contains(&self.accumulator)
    }

    /// The position of the only argument that reads the accumulator.
    fn sole_reader(&self, args: &[Expr]) -> Option<usize> {
        let mut readers = (0..args.len()).filter(|&at| !self.ignores(&args[at]));
        readers.next().filter(|_| readers.next().is_none())
    }

    /// Recognises `if (a < b) a else b` and its mirror images, where one of the two is the accumulator.
    fn extreme(&self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Option<Change> {
        let ExprKind::Op(Op::Lt | Op::Le, sides) = condition.kind() else { return None };
        let greatest = is_same(then, &sides[1]) && is_same(otherwise, &sides[0]);
        let least = is_same(then, &sides[0]) && is_same(otherwise, &sides[1]);
        let change = self.change(&sides[self.sole_reader(sides)?])?;
        change.and(Change::Extreme { greatest }).filter(|_| greatest || least)
    }

    fn change(&self, expr: &Expr) -> Option<Change> {
        with_stack(|| match expr.kind() {
            ExprKind::Local(local) => (*local == self.accumulator).then_some(Change::Nothing),
            ExprKind::Named(_, body) => self.change(body),
            ExprKind::Let(local, value, body) if self.ignores(value) && Some(*local) != self.item => self.change(body),
            ExprKind::Op(Op::If, args) if self.ignores(&args[0]) => self.change(&args[1])?.and(self.change(&args[2])?),
            ExprKind::Op(Op::If, args) => self.extreme(&args[0], &args[1], &args[2]),
            ExprKind::Match(variant, arms, default) if self.ignores(variant) => {
                let mut bodies = arms.iter().map(|arm| &arm.body).chain(default);
                bodies.try_fold(Change::Nothing, |change, body| change.and(self.change(body)?))
            }
            ExprKind::Op(op, args) => {
                let reader = self.sole_reader(args)?;
                let is_item = |key: &Expr| matches!(key.kind(), ExprKind::Local(local) if Some(*local) == self.item);
                let family = match op {
                    Op::Add | Op::Mul | Op::Union | Op::Intersect => op.clone(),
                    Op::Sub if reader == 0 => Op::Add,
                    Op::Minus if reader == 0 => Op::Minus,
                    Op::Put | Op::Update | Op::Except if reader == 0 && is_item(&args[1]) => op.clone(),
                    _ => return None,
                };
                self.change(&args[reader])?.and(Change::By(family))
            }
            ExprKind::Fold(fold) if self.ignores(&fold.collection) && self.ignores(&fold.body) => {
                let inner = Round { program: self.program, accumulator: fold.accumulator, item: None };
                self.change(&fold.start)?.and(inner.change(&fold.body)?)
            }
            ExprKind::Call(id, args) if !self.program.analysis().is_recursive(*id) => {
                let (reader, definition) = (self.sole_reader(args)?, &self.program.model().definitions[id.0 as usize]);
                let callee = Round { program: self.program, accumulator: definition.params[reader], item: None };
                self.change(&args[reader])?.and(callee.change(&definition.body)?)
            }
            _ => None,
        })
    }
}

/// Whether two simple expressions are written alike.
fn is_same(a: &Expr, b: &Expr) -> bool {
    let all_same =
        |a: &[Expr], b: &[Expr]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| with_stack(|| is_same(a, b)));
    match (a.kind(), b.kind()) {
        (ExprKind::Const(a), ExprKind::Const(b)) => a == b,
        (ExprKind::Var(a), ExprKind::Var(b)) => a == b,
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Op(f, a), ExprKind::Op(g, b)) => f == g && all_same(a, b),
        (ExprKind::Call(f, a), ExprKind::Call(g, b)) => f == g && all_same(a, b),
        _ => false,
    }
}

impl Walker {
    pub(super) fn commutes(&mut self, fold: &Fold) -> bool {
        let round = Round { program: &self.program, accumulator: fold.accumulator, item: Some(fold.item) };
        self.commuting
            .entry(fold.body.id())
            .or_insert_with(|| (fold.body.clone(), round.change(&fold.body).is_some()))
            .1
    }
}
