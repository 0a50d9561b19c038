//! What expressions depend on: variables, next-state variables and free locals.

use crate::{DefId, Expr, ExprKind, HashSet, LocalId, Map, Model, Op, VarId, with_stack};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Which states an expression looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    /// It reads a variable in the current state.
    pub state: bool,
    /// It reads a variable in the next state.
    pub next: bool,
}

/// Something that an expression reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    /// A variable in the current state.
    State(VarId),
    /// A variable in the next state, outside [`Op::Enabled`].
    Next(VarId),
    /// A local that the expression does not bind itself.
    Local(LocalId),
}

/// Inputs by [`Expr::id`]. The expression is kept so that its id stays its own.
type Known = Map<usize, (Expr, Arc<[Input]>)>;

/// The dependencies of a model's expressions, followed through calls.
#[derive(Debug)]
pub struct Analysis {
    definitions: Vec<Summary>,
    known: Mutex<Known>,
}

#[derive(Debug, Default)]
struct Summary {
    variables: BTreeSet<Input>,
    /// Each callee, and whether the call is under [`Op::Enabled`].
    calls: BTreeSet<(DefId, bool)>,
    recursive: OnceLock<bool>,
}

impl Summary {
    fn collect(&mut self, expr: &Expr, under_enabled: bool, seen: &mut HashSet<(usize, bool)>) {
        match expr.kind() {
            ExprKind::Var(variable) => self.variables.extend([Input::State(*variable)]),
            ExprKind::Next(variable) if !under_enabled => self.variables.extend([Input::Next(*variable)]),
            ExprKind::Call(callee, _) => self.calls.extend([(*callee, under_enabled)]),
            _ => {}
        }
        let under_enabled = under_enabled || matches!(expr.kind(), ExprKind::Op(Op::Enabled, _));
        expr.for_each_child(|child| {
            if seen.insert((child.id(), under_enabled)) {
                with_stack(|| self.collect(child, under_enabled, seen));
            }
        });
    }
}

impl Analysis {
    /// Analyses the definitions of a model. Other expressions are analysed on demand, each node once.
    pub fn new(model: &Model) -> Analysis {
        let mut definitions = Vec::new();
        let mut callers = vec![Vec::new(); model.definitions.len()];
        let mut news = Vec::new();
        for (index, definition) in model.definitions.iter().enumerate() {
            let mut summary = Summary::default();
            summary.collect(&definition.body, false, &mut HashSet::default());
            summary.calls.iter().for_each(|&(callee, hidden)| callers[callee.0 as usize].push((index, hidden)));
            news.extend(summary.variables.iter().map(|&input| (index, input)));
            definitions.push(summary);
        }
        while let Some((callee, input)) = news.pop() {
            for &(caller, hidden) in &callers[callee] {
                if !(hidden && matches!(input, Input::Next(_))) && definitions[caller].variables.insert(input) {
                    news.push((caller, input));
                }
            }
        }
        Analysis { definitions, known: Mutex::default() }
    }

    /// Which states an expression reads. A read of a local does not count.
    pub fn reads(&self, expr: &Expr) -> Reads {
        reads(self.inputs(expr).iter())
    }

    /// Which states a definition reads, apart from its arguments.
    pub fn reads_of(&self, definition: DefId) -> Reads {
        reads(self.definitions[definition.0 as usize].variables.iter())
    }

    /// Everything that the value of an expression depends on, in ascending order.
    pub fn inputs(&self, expr: &Expr) -> Arc<[Input]> {
        self.inputs_with(expr, &mut self.known.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The locals that an expression reads and does not bind.
    pub fn free_locals(&self, expr: &Expr) -> Vec<LocalId> {
        let local = |input: &Input| if let Input::Local(local) = input { Some(*local) } else { None };
        self.inputs(expr).iter().filter_map(local).collect()
    }

    /// Whether a definition calls itself, directly or not.
    pub fn is_recursive(&self, definition: DefId) -> bool {
        *self.definitions[definition.0 as usize].recursive.get_or_init(|| {
            let (mut seen, mut open) = (HashSet::default(), vec![definition]);
            while let Some(caller) = open.pop() {
                let callees = self.definitions[caller.0 as usize].calls.iter().map(|&(callee, _)| callee);
                open.extend(callees.filter(|&callee| seen.insert(callee)));
            }
            seen.contains(&definition)
        })
    }

    fn inputs_with(&self, expr: &Expr, known: &mut Known) -> Arc<[Input]> {
        if let Some((_, inputs)) = known.get(&expr.id()) {
            return inputs.clone();
        }
        let mut all = Vec::new();
        for_each_scope(expr, |child, bound| {
            let inputs = with_stack(|| self.inputs_with(child, known));
            all.extend(inputs.iter().filter(|input| !matches!(input, Input::Local(local) if bound.contains(local))));
        });
        match expr.kind() {
            ExprKind::Var(variable) => all.push(Input::State(*variable)),
            ExprKind::Next(variable) => all.push(Input::Next(*variable)),
            ExprKind::Local(local) => all.push(Input::Local(*local)),
            ExprKind::Call(callee, _) => all.extend(&self.definitions[callee.0 as usize].variables),
            ExprKind::Op(Op::Enabled, _) => all.retain(|input| !matches!(input, Input::Next(_))),
            _ => {}
        }
        all.sort();
        all.dedup();
        let inputs: Arc<[Input]> = all.into();
        known.insert(expr.id(), (expr.clone(), inputs.clone()));
        inputs
    }
}

fn reads<'i>(inputs: impl Iterator<Item = &'i Input> + Clone) -> Reads {
    Reads {
        state: inputs.clone().any(|input| matches!(input, Input::State(_))),
        next: inputs.clone().any(|input| matches!(input, Input::Next(_))),
    }
}

/// Visits each direct subexpression with the locals that `expr` binds in it.
fn for_each_scope(expr: &Expr, mut visit: impl FnMut(&Expr, &[LocalId])) {
    match expr.kind() {
        ExprKind::Lambda(params, body) => visit(body, params),
        ExprKind::Let(local, value, body) if matches!(value.kind(), ExprKind::Lambda(..)) => {
            visit(value, &[*local]);
            visit(body, &[*local]);
        }
        ExprKind::Let(local, first, body) | ExprKind::Bind(_, local, first, body) => {
            visit(first, &[]);
            visit(body, &[*local]);
        }
        ExprKind::Fold(fold) => {
            visit(&fold.collection, &[]);
            visit(&fold.start, &[]);
            visit(&fold.body, &[fold.accumulator, fold.item]);
        }
        ExprKind::Match(variant, arms, default) => {
            [variant].into_iter().chain(default).for_each(|child| visit(child, &[]));
            arms.iter().for_each(|arm| visit(&arm.body, &[arm.payload]));
        }
        _ => expr.for_each_child(|child| visit(child, &[])),
    }
}
