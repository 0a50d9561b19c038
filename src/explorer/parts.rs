//! The transitions and invariants that an explorer's caller chooses among.

use bmc_ir::{Action, Arm, Expr, ExprKind, HashSet, Model, Op, Span, Text, Type, with_stack};

/// Choices that stand side by side multiply. Past this many transitions, the later ones stay whole.
const MOST_COMBINATIONS: usize = 1024;

/// One way through the choices of the initial condition or the step. Its picks stay symbolic.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The name of the action.
    pub name: Text,
    /// The labels, such as `A ::` in TLA+, that it passes, in order of name.
    pub labels: Vec<Text>,
    pub(super) action: Action,
}

/// An invariant that an explorer can check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invariant {
    /// Its name, or the text that it was given as.
    pub name: Text,
    /// The labels in it, in order of name.
    pub labels: Vec<Text>,
    /// Whether it is about a step and not a state.
    pub reads_step: bool,
}

pub(super) fn transitions(model: &Model, action: &Action, default_name: &str) -> Vec<Transition> {
    let transition = |Piece { name, action }| {
        let (mut names, mut guards) = (Vec::new(), Vec::new());
        names_and_guards(&action, &mut names, &mut guards);
        Transition { name: name.unwrap_or(default_name.into()), labels: labels(model, names, guards), action }
    };
    split(action).into_iter().map(transition).collect()
}

#[derive(Clone)]
struct Piece {
    /// The outermost name below its last choice or, if there is none, the nearest above.
    name: Option<Text>,
    action: Action,
}

/// Actions whose paths together are those of `action`, with the same pick ids.
fn split(action: &Action) -> Vec<Piece> {
    let around = |body: &Action, wrap: &dyn Fn(Box<Action>) -> Action| -> Vec<Piece> {
        split(body).into_iter().map(|piece| Piece { action: wrap(piece.action.into()), ..piece }).collect()
    };
    let never = || Action::Guard(Expr::constant(false, Span::NONE));
    with_stack(|| match action {
        Action::Guard(_) | Action::Assign(..) => vec![Piece { name: None, action: action.clone() }],
        Action::Any(parts) => parts.iter().flat_map(split).collect(),
        Action::All(parts) => combinations(parts),
        Action::Pick { id, shown_as, local, set, body } => around(body, &|body| Action::Pick {
            id: *id,
            shown_as: shown_as.clone(),
            local: *local,
            set: set.clone(),
            body,
        }),
        Action::Let(local, value, body) => around(body, &|body| Action::Let(*local, value.clone(), body)),
        Action::If(test, then, otherwise) => {
            let mut pieces = around(then, &|then| Action::If(test.clone(), then, never().into()));
            pieces.extend(around(otherwise, &|otherwise| Action::If(test.clone(), never().into(), otherwise)));
            pieces
        }
        Action::Match(variant, arms, default) => {
            let only = |chosen: usize, body: Box<Action>| {
                let case = |at| if at == chosen { Action::clone(&body) } else { never() };
                let arm = |(at, arm): (usize, &Arm<Action>)| Arm {
                    tag: arm.tag.clone(),
                    payload: arm.payload,
                    body: case(at),
                };
                let default = default.as_ref().map(|_| case(arms.len()).into());
                Action::Match(variant.clone(), arms.iter().enumerate().map(arm).collect(), default)
            };
            action.parts().into_iter().enumerate().flat_map(|(at, case)| around(case, &|body| only(at, body))).collect()
        }
        Action::Named(name, span, body) => {
            let mut pieces = around(body, &|body| Action::Named(name.clone(), *span, body));
            let is_whole = pieces.len() == 1;
            let nameless = pieces.iter_mut().filter(|piece| is_whole || piece.name.is_none());
            nameless.for_each(|piece| piece.name = Some(name.clone()));
            pieces
        }
    })
}

fn combinations(parts: &[Action]) -> Vec<Piece> {
    let mut ways: Vec<(Option<Text>, Vec<Action>)> = vec![(None, Vec::new())];
    for part in parts {
        let pieces = split(part);
        if pieces.len() <= 1 || ways.len() > 1 && ways.len() * pieces.len() > MOST_COMBINATIONS {
            ways.iter_mut().for_each(|(_, actions)| actions.push(part.clone()));
            continue;
        }
        let pairs = ways.iter().flat_map(|way| pieces.iter().map(move |piece| (way.clone(), piece.clone())));
        ways =
            pairs.map(|((name, before), piece)| (name.or(piece.name), [before, vec![piece.action]].concat())).collect();
    }
    ways.into_iter().map(|(name, actions)| Piece { name, action: Action::All(actions) }).collect()
}

fn names_and_guards<'a>(action: &'a Action, names: &mut Vec<Text>, guards: &mut Vec<&'a Expr>) {
    match action {
        Action::Named(name, ..) => names.push(name.clone()),
        Action::Guard(test) | Action::If(test, ..) => guards.push(test),
        _ => {}
    }
    action.parts().into_iter().for_each(|part| with_stack(|| names_and_guards(part, names, guards)));
}

/// The labels among `names`, and those in some expressions or the definitions that they call.
pub(super) fn labels<'m>(model: &'m Model, mut names: Vec<Text>, mut pending: Vec<&'m Expr>) -> Vec<Text> {
    let mut seen = HashSet::default();
    while let Some(expr) = pending.pop().filter(|_| !model.labels.is_empty()) {
        if seen.insert(expr.id()) {
            match expr.kind() {
                ExprKind::Named(name, _) => names.push(name.clone()),
                ExprKind::Call(callee, _) => pending.push(&model.definitions[callee.0 as usize].body),
                _ => {}
            }
            expr.for_each_child(|child| pending.push(child));
        }
    }
    names.retain(|name| model.labels.contains(name));
    names.sort();
    names.dedup();
    names
}

/// What an expression's form says about how to write its value: a view is usually a tuple of variables.
pub(super) fn hint<'m>(model: &'m Model, mut expr: &'m Expr) -> Type {
    for _ in 0..=model.definitions.len() {
        while let ExprKind::Named(_, inner) = expr.kind() {
            expr = inner;
        }
        let of_item = |item: &Expr| match item.kind() {
            ExprKind::Var(variable) => model.variables[variable.0 as usize].hint.clone(),
            _ => Type::Unknown,
        };
        match expr.kind() {
            ExprKind::Call(callee, _) => expr = &model.definitions[callee.0 as usize].body,
            ExprKind::Op(Op::Table(..), items) => return Type::Tuple(items.iter().map(of_item).collect()),
            _ => return of_item(expr),
        }
    }
    Type::Unknown
}
