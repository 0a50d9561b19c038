//! Actions: formulas rearranged into programs that compute states.

mod images;
mod naming;
mod plan;
mod planner;
mod schedule;
mod shape;

pub use naming::Naming;

use crate::{Analysis, Arm, Expr, LocalId, Model, Span, Text, Value, VarId};
use planner::Planner;
use schedule::Scheduler;

/// Tells one [`Action::Pick`] from the others in the same action. A path meets each at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PickId(pub u32);

/// An initial condition or a step, in the form that every engine runs.
///
/// Running it follows *paths*. A path that meets a false guard or an empty pick is disabled. A path that meets an
/// undefined operation is marked and goes on, since a later guard may still disable it; variables that the undefined
/// part would have assigned hold undefined values. A path that ends marked, or with a variable unassigned, is an error.
/// Every other path gives a state.
///
/// While an initial condition runs, both `Var` and `Next` read the state being built. In a step, frozen variables
/// start out assigned.
#[derive(Clone, Debug)]
pub enum Action {
    /// Disables the path if false.
    Guard(Expr),
    /// Gives the variable a value. If it already has one, this is a guard that the two are equal.
    Assign(VarId, Expr),
    /// Runs each part in turn. Each starts in the scope of the whole.
    All(Vec<Action>),
    /// One path for each part.
    Any(Vec<Action>),
    /// One path for each member of a set.
    Pick {
        /// Which pick this is.
        id: PickId,
        /// The member's name in the body. `None` for a pick that the spec does not name, such as `x' \in S`.
        shown_as: Option<Text>,
        /// The local that holds the member. Without a name, it is past the end of [`Model::locals`].
        local: LocalId,
        /// What to pick from.
        set: Expr,
        /// What to do with the member.
        body: Box<Action>,
    },
    /// `(condition, then, else)`.
    If(Expr, Box<Action>, Box<Action>),
    /// `(variant, arms, default)`.
    Match(Expr, Vec<Arm<Action>>, Option<Box<Action>>),
    /// `(name, value, body)`, as [`ExprKind::Let`](crate::ExprKind::Let). Calls become these. A value that
    /// reads the state being built may differ from path to path.
    Let(LocalId, Expr, Box<Action>),
    /// The body of a definition, with its name and place.
    Named(Text, Span, Box<Action>),
}

impl Action {
    /// The action that computes the states that satisfy a predicate.
    pub fn initial(model: &Model, analysis: &Analysis, predicate: &Expr) -> Action {
        Scheduler::new(model, Default::default()).action(&Planner::new(model, analysis, true).plan(predicate))
    }

    /// The action that computes the next states that a formula allows.
    pub fn step(model: &Model, analysis: &Analysis, formula: &Expr) -> Action {
        let frozen = (0..).map(VarId).zip(&model.variables).filter(|(_, variable)| variable.frozen);
        let assigned = frozen.map(|(id, _)| id).collect();
        Scheduler::new(model, assigned).action(&Planner::new(model, analysis, false).plan(formula))
    }

    /// The action that gives this state, and no other.
    pub fn setting(state: &[Value]) -> Action {
        let assign = |(at, value): (u32, &Value)| Action::Assign(VarId(at), Expr::constant(value.clone(), Span::NONE));
        Action::All((0..).zip(state).map(assign).collect())
    }

    /// The direct parts.
    pub fn parts(&self) -> Vec<&Action> {
        match self {
            Action::Guard(_) | Action::Assign(..) => Vec::new(),
            Action::All(parts) | Action::Any(parts) => parts.iter().collect(),
            Action::Pick { body, .. } | Action::Let(_, _, body) | Action::Named(_, _, body) => vec![body],
            Action::If(_, then, otherwise) => vec![then, otherwise],
            Action::Match(_, arms, default) => arms.iter().map(|arm| &arm.body).chain(default.as_deref()).collect(),
        }
    }

    /// Visits every variable that some path assigns, perhaps more than once.
    pub fn for_each_target(&self, visit: &mut impl FnMut(VarId)) {
        match self {
            Action::Assign(variable, _) => visit(*variable),
            _ => self.parts().into_iter().for_each(|part| crate::with_stack(|| part.for_each_target(visit))),
        }
    }
}
