//! Tells values from actions and temporal formulas, which the IR cannot pass around.

use super::{Binding, Frame, Lowerer};
use crate::syntax::{Builtin, DeclId, Expr, ExprKind, Target};
use bmc_ir::with_stack;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Value,
    /// It assigns a variable, or is a run.
    Action,
    /// It evaluates some part in another state.
    Temporal,
}

fn level_of(builtin: Builtin) -> Level {
    use Builtin::*;
    match builtin {
        Assign | Then | Expect | Reps | Fail => Level::Action,
        Always | Eventually | Next | OrKeep | MustChange | WeakFair | StrongFair | LeadsTo => Level::Temporal,
        _ => Level::Value,
    }
}

impl Lowerer<'_> {
    /// The highest level of anything that `expr` mentions.
    pub(super) fn level(&mut self, expr: &Expr, frame: &Frame) -> Level {
        let own = match &expr.kind {
            ExprKind::Name(name) | ExprKind::Call(name, _) => self.level_of_target(name.target, frame),
            ExprKind::Builtin(Builtin::Enabled, _) => return Level::Value,
            ExprKind::Builtin(builtin, _) => level_of(*builtin),
            _ => Level::Value,
        };
        expr.children().fold(own, |level, child| level.max(with_stack(|| self.level(child, frame))))
    }

    pub(super) fn level_of_target(&mut self, target: Target, frame: &Frame) -> Level {
        match target {
            Target::Global(decl, _) => self.level_of_decl(decl),
            // A local that the frame lacks is bound inside the expression, where its value is visited too.
            Target::Local(local) => match frame.locals.get(local as usize) {
                Some(Binding::Deferred(closure)) => closure.level,
                _ => Level::Value,
            },
            Target::Unresolved => Level::Value,
        }
    }

    pub(super) fn level_of_decl(&mut self, decl: DeclId) -> Level {
        if let Some(level) = self.levels.get(&decl) {
            return *level;
        }
        let body = self.spec.tree.decl(decl).body();
        let level = body.map_or(Level::Value, |body| with_stack(|| self.level(body, &Frame::default())));
        self.levels.insert(decl, level);
        level
    }
}
