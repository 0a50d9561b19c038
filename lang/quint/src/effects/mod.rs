//! Effects and modes: what each definition reads and updates, and whether its qualifier allows that.
//!
//! Quint finds effects by unification. One pass that summarises each operator gives the same verdicts on real specs.

mod builtin;
mod effect;

use crate::names::Names;
use crate::syntax::{
    DeclId, DeclKind, Def, Expr, ExprKind, Fallible, Ident, Name, Qualifier, Target, Tree, Type, TypeKind,
};
use bmc_ir::{Diagnostic, Span, Stage, with_stack};
use effect::{Effect, Flow, bit};

/// The effect of every declaration.
pub struct Effects(Vec<Effect>);

impl Effects {
    pub fn new(tree: &Tree) -> Effects {
        Effects(vec![Effect::default(); tree.decls.len()])
    }

    /// Checks a declaration. Those that it uses must have been checked before.
    pub fn declaration(&mut self, tree: &Tree, names: &Names, id: DeclId) -> Fallible<()> {
        let (decl, mut checker) = (tree.decl(id), Checker::new(tree, names, self));
        self.0[id.0 as usize] = match &decl.kind {
            DeclKind::Const(Type { kind: TypeKind::Operator(_), .. }) => {
                Effect { params: Some(Flow { used: u64::MAX, performed: 0, inspected: u64::MAX }), ..Effect::default() }
            }
            DeclKind::Const(_) | DeclKind::Type(..) => Effect::default(),
            DeclKind::Var(_) => Effect { reads: Some(decl.name.span), ..Effect::default() },
            DeclKind::Assume(claim) => checker.expr(claim)?,
            DeclKind::Def(def) if def.qualifier == Qualifier::Nondet => {
                return Err(mode_error(decl.name.span, "`nondet` can only be used inside an action").into());
            }
            DeclKind::Def(def) => checker.definition(&decl.name, def)?,
            DeclKind::Override(value, _) => match Mode::of(&checker.expr(value)?) {
                Some((mode, span)) => {
                    let message =
                        format!("the value of the constant `{}` must be pure, but it {}", decl.name.text, mode.deed());
                    return Err(mode_error(span, message).into());
                }
                None => Effect::default(),
            },
        };
        Ok(())
    }

    /// Checks an expression that stands outside any module.
    pub fn expression(&self, tree: &Tree, names: &Names, expr: &Expr) -> Fallible<()> {
        Checker::new(tree, names, self).expr(expr).map(drop)
    }

    pub fn is_pure(&self, id: DeclId) -> bool {
        Mode::of(&self.0[id.0 as usize]).is_none()
    }
}

fn mode_error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Stage::Type, span, message)
}

/// The ways not to be pure. A qualifier that allows one allows the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Reads,
    Updates,
    Temporal,
}

impl Mode {
    /// The highest mode of an effect, and a place that causes it.
    fn of(effect: &Effect) -> Option<(Mode, Span)> {
        let temporal = effect.temporal.map(|cause| (Mode::Temporal, cause.span));
        let updates = effect.updates.first().map(|update| (Mode::Updates, update.span));
        temporal.or(updates).or(effect.reads.map(|span| (Mode::Reads, span)))
    }

    fn deed(self) -> &'static str {
        match self {
            Mode::Reads => "reads a variable",
            Mode::Updates => "primes a variable",
            Mode::Temporal => "is temporal",
        }
    }
}

struct Checker<'c> {
    tree: &'c Tree,
    names: &'c Names,
    globals: &'c Effects,
    locals: Vec<Effect>,
    /// How many of the locals are parameters.
    params: usize,
    /// Whether the last definition that was entered is a `nondet`, which is where Quint allows `oneOf`.
    may_pick: bool,
}

impl<'c> Checker<'c> {
    fn new(tree: &'c Tree, names: &'c Names, globals: &'c Effects) -> Self {
        Checker { tree, names, globals, locals: Vec::new(), params: 0, may_pick: false }
    }

    fn expr(&mut self, expr: &Expr) -> Fallible<Effect> {
        match &expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Str(_) => Ok(Effect::default()),
            ExprKind::Name(name) => Ok(self.name(name)),
            ExprKind::Call(name, args) => with_stack(|| {
                let args = args.iter().map(|arg| self.expr(arg)).collect::<Fallible<_>>()?;
                self.apply(self.name(name), args, expr.span)
            }),
            ExprKind::Builtin(builtin, args) => with_stack(|| self.builtin(*builtin, args, expr.span)),
            ExprKind::Lambda(params, body) => {
                let (first, outer) = (self.params, self.locals.len());
                self.params += params.len();
                self.locals.extend((first..self.params).map(Effect::of_param));
                let body = with_stack(|| self.expr(body))?;
                self.params = first;
                self.locals.truncate(outer);
                Ok(body.abstracted(first))
            }
            ExprKind::Let(name, def, body) => with_stack(|| {
                let value = self.definition(name, def)?;
                self.locals.push(value);
                let body = self.expr(body);
                self.locals.pop();
                body
            }),
        }
    }

    fn name(&self, name: &Name) -> Effect {
        let (id, route) = match name.target {
            Target::Local(local) => return self.locals[local as usize].clone(),
            Target::Global(id, route) => (id, route),
            Target::Unresolved => unreachable!("a spec with an unknown name is rejected"),
        };
        let (mut effect, span) = (self.globals.0[id.0 as usize].clone(), name.ident.span);
        effect.reads = effect.reads.and(Some(span));
        effect.temporal = effect.temporal.and(Some(effect::Temporal { span, action_in: None }));
        for update in &mut effect.updates {
            update.variable.1.splice(..0, self.names.routes[route.0 as usize].instances.iter().copied());
            update.span = span;
        }
        effect
    }

    /// What an operator that is a parameter does with its arguments is unknown, so they add nothing.
    fn apply(&self, mut operator: Effect, args: Vec<Effect>, span: Span) -> Fallible<Effect> {
        let params = operator.params.take().unwrap_or_default();
        for (at, arg) in args.into_iter().enumerate() {
            if params.inspected & bit(at) != 0 {
                operator.inspect(&arg, span, None);
            }
            if params.performed & bit(at) != 0 {
                operator.perform(arg);
            } else if params.used & bit(at) != 0 {
                operator.read(&arg);
            }
        }
        self.updating_once(operator)
    }

    fn updating_once(&self, mut effect: Effect) -> Fallible<Effect> {
        let Some([first, second]) = effect.repeated_update() else { return Ok(effect) };
        let fault =
            mode_error(second.span, format!("`{}` is assigned twice", self.tree.decl(first.variable.0).name.text));
        Err(Diagnostic { related: vec![(first.span, "it is first assigned here".into())], ..fault }.into())
    }

    fn definition(&mut self, name: &Ident, def: &Def) -> Fallible<Effect> {
        self.may_pick = def.qualifier == Qualifier::Nondet;
        if self.may_pick && !builtin::is_pick(&def.body) {
            return Err(mode_error(
                def.body.span,
                "a `nondet` must be `oneOf(..)` or `apalache::generate(..)` as a whole",
            )
            .into());
        }
        let effect = self.expr(&def.body)?;
        check_mode(name, def.qualifier, &effect)?;
        Ok(effect)
    }
}

fn check_mode(name: &Ident, qualifier: Qualifier, effect: &Effect) -> Fallible<()> {
    use Qualifier::*;
    let is_operator = effect.params.is_some();
    let allowed = match qualifier {
        PureVal | Val | Invariant | Observation if is_operator => {
            let fault =
                mode_error(name.span, format!("`{} {}` cannot have parameters", qualifier.keyword(), name.text));
            return Err(fault.with_help(if qualifier == PureVal { "use `pure def`" } else { "use `def`" }).into());
        }
        PureVal => None,
        // Quint ranks `pure def` above `val`, so one without parameters may read.
        PureDef if is_operator => None,
        PureDef | Val | Def | Nondet | Invariant | Observation => Some(Mode::Reads),
        Action => Some(Mode::Updates),
        Temporal | Run => Some(Mode::Temporal),
    };
    let Some((mode, span)) = Mode::of(effect).filter(|(mode, _)| Some(*mode) > allowed) else { return Ok(()) };
    let culprit = format!("`{} {}`", qualifier.keyword(), name.text);
    let (message, help) = match (effect.temporal.and_then(|cause| cause.action_in), qualifier) {
        (Some(operator), _) => (
            format!(
                "an action is given to `{}` in {culprit}, which only a `temporal` definition may do",
                operator.name()
            ),
            "actions are combined with `all { .. }`, `any { .. }` and `nondet`".to_owned(),
        ),
        (None, Invariant | Observation) => {
            (format!("{culprit} {}", mode.deed()), "it must be about one state".to_owned())
        }
        (None, _) => {
            let caveat =
                if mode == Mode::Reads { "" } else { "; it cannot then be an invariant, which sees one state" };
            let needed = [if is_operator { Def } else { Val }, Action, Temporal][mode as usize];
            (format!("{culprit} {}", mode.deed()), format!("declare it as `{}`{caveat}", needed.keyword()))
        }
    };
    Err(Diagnostic {
        related: vec![(name.span, "it is declared here".into())],
        ..mode_error(span, message).with_help(help)
    }
    .into())
}
