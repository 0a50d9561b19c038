//! What the built-in operators allow of their arguments, and pass on.

use super::effect::{Effect, Temporal, Update};
use super::{Checker, Mode, mode_error};
use crate::syntax::{Builtin, DeclKind, Expr, ExprKind, Fallible, Name, Target};
use bmc_ir::{Diagnostic, Span};

pub fn is_pick(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Builtin(Builtin::OneOf | Builtin::Generate, _))
}

/// Whether an argument of a built-in may be an action, and whether it may be temporal.
fn allows(builtin: Builtin, at: usize) -> (bool, bool) {
    use Builtin::*;
    match (builtin, at) {
        (Field | FieldNames | With | Item | UpdateBy | Next | Assert | Debug, _) => (false, false),
        (OrKeep | MustChange | Expect, 1) | (Assign | Reps, 0) => (false, false),
        (Always | Eventually | LeadsTo | Assign, _) | (WeakFair | StrongFair, 1) => (false, true),
        (Enabled | Then | Expect | Reps | Fail | Variant, _) | (Match, 1..) => (true, false),
        _ => (true, true),
    }
}

impl Checker<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, args: &[Expr], span: Span) -> Fallible<Effect> {
        use Builtin::*;
        if matches!(builtin, OneOf | Generate) && !self.may_pick {
            let fault = mode_error(span, format!("`{}` can only be used to define a `nondet`", builtin.name()));
            return Err(fault.with_help("write `nondet x = S.oneOf()` in an action").into());
        }
        let (mut effect, mut branches, mut subject) = (Effect::default(), Vec::new(), Effect::default());
        for (at, arg) in args.iter().enumerate() {
            let part = self.argument(builtin, at, arg)?;
            match (builtin, at) {
                (Assign, 0) => effect.updates.extend(self.assigned(arg)),
                (Any | Then, _) | (Ite, 1..) => branches.push((part, arg.span)),
                (Match, 0) => subject = part,
                (Match, _) if at % 2 == 0 => branches.push((self.apply(part, vec![subject.clone()], span)?, arg.span)),
                (All | Fail | Reps | Variant, _) | (Expect, 0) => effect.perform(part),
                (Enabled, _) => effect.read(&part),
                _ => effect.inspect(&part, span, Some(builtin)),
            }
        }
        if matches!(builtin, Always | Eventually | Next | OrKeep | MustChange | WeakFair | StrongFair | LeadsTo)
            && Mode::of(&effect).is_some()
        {
            effect.temporal = Some(Temporal { span, action_in: None });
        }
        self.join(&mut effect, branches)?;
        self.updating_once(effect)
    }

    fn argument(&mut self, builtin: Builtin, at: usize, arg: &Expr) -> Fallible<Effect> {
        let effect = self.expr(arg)?;
        let refused = match allows(builtin, at) {
            (false, _) if !effect.updates.is_empty() => "an action",
            (_, false) if effect.temporal.is_some() => "a temporal formula",
            _ => return Ok(effect),
        };
        let fault = mode_error(arg.span, format!("`{}` cannot take {refused} here", builtin.name()));
        let help =
            (builtin == Builtin::Always).then(|| "say what stays the same otherwise, as in `a.orKeep(vars)`".into());
        Err(Diagnostic { help, ..fault }.into())
    }

    /// The left side of an assignment, if it is a variable. Quint lets anything else pass until it is run.
    fn assigned(&self, target: &Expr) -> Option<Update> {
        let ExprKind::Name(Name { target: Target::Global(id, route), .. }) = target.kind else { return None };
        let instances = self.names.routes[route.0 as usize].instances.clone();
        matches!(self.tree.decl(id).kind, DeclKind::Var(_))
            .then_some(Update { variable: (id, instances), span: target.span })
    }

    /// Adds alternatives, which must all update the same variables. One that performs a parameter may show fewer.
    fn join(&self, effect: &mut Effect, mut branches: Vec<(Effect, Span)>) -> Fallible<()> {
        let is_complete = |branch: &Effect| branch.outer.performed == 0;
        let most_known = |&at: &usize| (is_complete(&branches[at].0), branches[at].0.updates.len());
        let Some(model) = (0..branches.len()).rev().max_by_key(most_known) else { return Ok(()) };
        let (model, model_span) = branches.remove(model);
        for (branch, span) in branches {
            if is_complete(&branch) {
                self.updates_all(&branch, span, &model)?;
            }
            if is_complete(&model) {
                self.updates_all(&model, model_span, &branch)?;
            }
            effect.read(&branch);
        }
        effect.perform(model);
        Ok(())
    }

    fn updates_all(&self, branch: &Effect, span: Span, other: &Effect) -> Fallible<()> {
        let lacking: Vec<&Update> = other.updates.iter().filter(|update| !branch.updates(update)).collect();
        let Some(first) = lacking.first() else { return Ok(()) };
        let names: Vec<&str> = lacking.iter().map(|update| &*self.tree.decl(update.variable.0).name.text).collect();
        let fault =
            mode_error(span, format!("this does not assign `{}`, but the action beside it does", names.join("`, `")))
                .with_help(format!(
                    "both must assign the same variables; keep one unchanged with `{0}' = {0}`",
                    names[0]
                ));
        Err(Diagnostic { related: vec![(first.span, format!("`{}` is assigned here", names[0]))], ..fault }.into())
    }
}
