//! The checks that a front end makes of text, so that no engine meets a malformed model.

use bmc_ir::{Expr, ExprKind, HashSet, LocalId, Map, Model, Op, with_stack};
use std::collections::BTreeSet;
use std::rc::Rc;

const FOREIGN: &str = "a term belongs to another builder";

pub(super) fn model(model: &Model) -> Result<(), String> {
    let mut names = HashSet::default();
    let mut declared = model.variables.iter().map(|v| &v.name).chain(model.definitions.iter().map(|d| &d.name));
    if let Some(name) = declared.find(|name| !names.insert(*name)) {
        return Err(format!("`{name}` is declared twice"));
    }
    let mut walk = Walk { model, free: Map::default() };
    let definitions = model.definitions.iter().map(|d| (&d.name, &d.params[..], &d.body));
    for (name, params, body) in definitions.chain(model.constraints.iter().map(|c| (&c.name, &[][..], &c.expr))) {
        let free = walk.free_locals(body).map_err(|fault| format!("in `{name}`: {fault}"))?;
        if let Some(local) = free.iter().find(|local| !params.contains(local)) {
            return Err(format!("in `{name}`: `{}` is out of scope", model.locals[local.0 as usize]));
        }
    }
    Ok(())
}

struct Walk<'m> {
    model: &'m Model,
    free: Map<usize, Rc<BTreeSet<LocalId>>>,
}

impl Walk<'_> {
    fn free_locals(&mut self, expr: &Expr) -> Result<Rc<BTreeSet<LocalId>>, String> {
        if let Some(free) = self.free.get(&expr.id()) {
            return Ok(free.clone());
        }
        self.check_node(expr.kind())?;
        let mut children = Vec::new();
        expr.for_each_child(|child| children.push(child));
        let mut free = BTreeSet::new();
        if let ExprKind::Local(local) = expr.kind() {
            free.insert(*local);
        }
        for (position, child) in children.into_iter().enumerate() {
            let bound = bound_in(expr.kind(), position);
            free.extend(with_stack(|| self.free_locals(child))?.iter().filter(|local| !bound.contains(local)));
        }
        Ok(self.free.entry(expr.id()).or_insert(Rc::new(free)).clone())
    }

    fn check_node(&self, kind: &ExprKind) -> Result<(), String> {
        match kind {
            ExprKind::Var(id) | ExprKind::Next(id) if id.0 as usize >= self.model.variables.len() => {
                Err(FOREIGN.into())
            }
            ExprKind::Local(id) if id.0 as usize >= self.model.locals.len() => Err(FOREIGN.into()),
            ExprKind::Op(op, args) if !accepts(op, args.len()) => {
                Err(format!("{op:?} cannot be built with {} arguments", args.len()))
            }
            ExprKind::Call(id, args) => match self.model.definitions.get(id.0 as usize) {
                None => Err(FOREIGN.into()),
                Some(callee) if callee.params.len() == args.len() => Ok(()),
                Some(callee) => {
                    Err(format!("`{}` takes {} arguments, not {}", callee.name, callee.params.len(), args.len()))
                }
            },
            _ => Ok(()),
        }
    }
}

/// The names that a node binds in its child at `position`.
fn bound_in(kind: &ExprKind, position: usize) -> Vec<LocalId> {
    match (kind, position) {
        (ExprKind::Bind(_, local, ..), 1) => vec![*local],
        (ExprKind::Fold(fold), 2) => vec![fold.accumulator, fold.item],
        (ExprKind::Match(_, arms, _), 1..) => vec![arms[position - 1].payload],
        _ => Vec::new(),
    }
}

fn accepts(op: &Op, count: usize) -> bool {
    use Op::*;
    match op {
        And | Or | SetOf => true,
        Table(_, keys) | Product(_, keys) => count == keys.len(),
        Lists(_) => count == 1 || count == 2,
        Fail(_) => count == 0,
        Not | ToText | Size | IsFinite | OnlyMember | Powerset | Flatten | FromPairs(_) | Keys | Len | Tail
        | Reverse | Sorted(_) | Enabled => count == 1,
        Implies | Eq | Debug | Add | Sub | Mul | Pow | DivTrunc | RemTrunc | DivFloor | ModFloor | Lt | Le | Range
        | In | Subset | Union | Intersect | Minus | Functions(_) | Get | Overlay | Append | Concat | Nth => count == 2,
        If | Update | Except | Put | SubSeq | Slice | ReplaceAt => count == 3,
        // Temporal formulas and tests.
        _ => false,
    }
}
