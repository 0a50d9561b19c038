//! The goals that a model's text gives, and the parts that the encoder must watch for them.

use super::{Goal, GoalKind};
use bmc_encodings::{Landmark, Watch};
use bmc_eval::Program;
use bmc_ir::{Action, Expr, ExprKind, HashSet, IndexMap, IndexSet, Naming, Op, Span, Text, Value, with_stack};

/// How many characters of the source a goal's name quotes.
const QUOTED: usize = 60;
/// The number of a name that no path ends with.
const NO_GOAL: usize = usize::MAX;

/// A landmark's number is its goal's index. A definition that is used in several places gives its goals once.
#[derive(Clone)]
pub(crate) struct Sites<'p> {
    program: &'p Program,
    pub watch: Watch,
    /// The actions come first.
    pub goals: IndexMap<(Span, String), Goal>,
    pub actions: IndexSet<Text>,
    /// The expressions that were searched for each kind of goal.
    seen: HashSet<(usize, GoalKind)>,
}

impl<'p> Sites<'p> {
    /// A goal for each name that a step can have.
    pub fn of_actions(program: &'p Program) -> Sites<'p> {
        let (step, model) = (program.step(), program.model());
        let naming = Naming::new(step, model.dialect);
        let unnamed = Text::from(Naming::UNNAMED_STEP);
        let names = last_names(step, &naming, [(unnamed.clone(), model.step.span())].into_iter().collect());
        let (watch, actions) = (Watch::default(), names.keys().cloned().collect());
        let mut sites = Sites { program, watch, goals: IndexMap::default(), actions, seen: HashSet::default() };
        for (name, span) in names {
            sites.goal(GoalKind::Action, name.to_string(), span);
        }
        sites.watch_name(step, &unnamed);
        for part in parts(step) {
            naming.name_of(part).into_iter().for_each(|name| sites.watch_name(part, name));
        }
        sites
    }

    fn watch_name(&mut self, part: &Action, name: &Text) {
        self.watch.action(part, Landmark::Name(self.actions.get_index_of(name).unwrap_or(NO_GOAL)));
    }

    /// The index of a goal, which is added if it is new.
    pub fn goal(&mut self, kind: GoalKind, name: String, span: Span) -> usize {
        let entry = self.goals.entry((span, name.clone()));
        let index = entry.index();
        entry.or_insert_with(|| Goal::new(kind, name, self.program.model().sources.position(span)));
        index
    }

    /// A goal for each branch in an action, and in the expressions that it evaluates.
    pub fn add_branches(&mut self, action: &Action) {
        let naming = Naming::new(action, self.program.model().dialect);
        for part in parts(action) {
            let branches = match part {
                Action::If(test, then, otherwise) => self.of_if(test, &**then, otherwise),
                Action::Match(variant, arms, default) => self.of_match(variant, arms, default.as_deref()),
                Action::Any(choices) => choices.iter().filter_map(|choice| self.of_choice(choice, &naming)).collect(),
                _ => Vec::new(),
            };
            for (name, span, body) in branches {
                if !matches!(body, Action::Guard(test) if is_dead_end(test)) {
                    let goal = self.goal(GoalKind::Branch, name, span);
                    self.watch.action(body, Landmark::Branch(goal));
                }
            }
            own_expression(part).into_iter().for_each(|expr| self.add_within(expr, GoalKind::Branch));
        }
    }

    /// A goal for each branch or each premise in an expression, and in the definitions that it calls.
    pub fn add_within(&mut self, expr: &Expr, kind: GoalKind) {
        if !self.seen.insert((expr.id(), kind)) {
            return;
        }
        for (name, span, body) in self.ways_through(expr, kind) {
            let goal = self.goal(kind, name, span);
            self.watch.expression(body, Landmark::Branch(goal));
        }
        let program = self.program;
        match expr.kind() {
            ExprKind::Op(Op::Enabled, _) => return,
            // What is inside a constant is the same in every execution.
            ExprKind::Call(callee, args)
                if !args.is_empty() || program.analysis().reads_of(*callee) != <_>::default() =>
            {
                with_stack(|| self.add_within(&program.model().definitions[callee.0 as usize].body, kind))
            }
            _ => {}
        }
        expr.for_each_child(|child| with_stack(|| self.add_within(child, kind)));
    }

    fn ways_through<'e>(&self, expr: &'e Expr, kind: GoalKind) -> Vec<(String, Span, &'e Expr)> {
        let mut ways = match (expr.kind(), kind) {
            _ if !self.is_written(expr) => Vec::new(),
            (ExprKind::Op(Op::If, args), GoalKind::Branch) if let [test, then, otherwise] = &args[..] => {
                let is_assertion = is_failure(otherwise) && then.span() == expr.span();
                if is_assertion || test.span() == expr.span() { Vec::new() } else { self.of_if(test, then, otherwise) }
            }
            (ExprKind::Match(variant, arms, default), GoalKind::Branch) => {
                self.of_match(variant, arms, default.as_ref())
            }
            // A conclusion is only evaluated where its premise is true.
            (ExprKind::Op(Op::Implies, args), GoalKind::Premise) if let [premise, conclusion] = &args[..] => {
                vec![(self.quote(premise.span()), premise.span(), conclusion)]
            }
            _ => Vec::new(),
        };
        ways.retain(|(_, _, body)| !is_failure(body));
        ways
    }

    /// Whether the spec's author wrote an expression, and not a front end or its standard library.
    fn is_written(&self, expr: &Expr) -> bool {
        let file = self.program.model().sources.file(expr.span().file);
        file.is_some_and(|(name, _)| !name.starts_with("<built-in "))
    }

    fn of_if<'b, Body>(&self, test: &Expr, then: &'b Body, otherwise: &'b Body) -> Vec<(String, Span, &'b Body)> {
        let (span, text) = (test.span(), self.quote(test.span()));
        vec![(format!("if {text}: then"), span, then), (format!("if {text}: else"), span, otherwise)]
    }

    fn of_match<'b, Body>(
        &self,
        variant: &Expr,
        arms: &'b [bmc_ir::Arm<Body>],
        default: Option<&'b Body>,
    ) -> Vec<(String, Span, &'b Body)> {
        let text = self.quote(variant.span());
        let cases = arms.iter().map(|arm| (&*arm.tag, &arm.body)).chain(default.map(|body| ("_", body)));
        cases.map(|(tag, body)| (format!("match {text}: {tag}"), variant.span(), body)).collect()
    }

    /// Nothing for a choice that is an action, or that only leads to more choices.
    fn of_choice<'b>(&self, choice: &'b Action, naming: &Naming) -> Option<(String, Span, &'b Action)> {
        let mut core = choice;
        while let Action::Pick { body, .. } | Action::Let(_, _, body) = core
            && !matches!(**body, Action::Assign(..))
        {
            core = body;
        }
        let (text, span) = match core {
            _ if naming.name_of(core).is_some() => return None,
            Action::Any(_) => return None,
            Action::Named(name, span, _) => (name.to_string(), *span),
            _ => {
                // A choice has no place of its own, so it is known by its first expression.
                let span = parts(core).into_iter().find_map(own_expression)?.span();
                (format!("the choice with {}", self.quote(span)), span)
            }
        };
        Some((format!("any: {text}"), span, choice))
    }

    fn quote(&self, span: Span) -> String {
        self.program.model().sources.quote(span, QUOTED).unwrap_or_default()
    }
}

/// An action and all that is within it, in the order that they run.
fn parts(action: &Action) -> Vec<&Action> {
    let (mut all, mut pending) = (Vec::new(), vec![action]);
    while let Some(part) = pending.pop() {
        all.push(part);
        pending.extend(part.parts().into_iter().rev());
    }
    all
}

fn own_expression(action: &Action) -> Option<&Expr> {
    match action {
        Action::Guard(expr) | Action::Assign(_, expr) | Action::Let(_, expr, _) => Some(expr),
        Action::Pick { set: expr, .. } | Action::If(expr, ..) | Action::Match(expr, ..) => Some(expr),
        Action::All(_) | Action::Any(_) | Action::Named(..) => None,
    }
}

fn is_failure(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Op(Op::Fail(_), _))
}

fn is_dead_end(test: &Expr) -> bool {
    is_failure(test) || matches!(test.kind(), ExprKind::Const(Value::Bool(false)))
}

/// The names that paths can have at the end of an action, given those that they can have before it.
fn last_names(action: &Action, naming: &Naming, before: IndexMap<Text, Span>) -> IndexMap<Text, Span> {
    let before = match (action, naming.name_of(action)) {
        (Action::Named(_, span, _), Some(name)) => [(name.clone(), *span)].into_iter().collect(),
        _ => before,
    };
    let through = |names, part| with_stack(|| last_names(part, naming, names));
    let parts = action.parts().into_iter();
    match action {
        // Beside branches that assign, one that does not gives no state.
        Action::Any(_) | Action::If(..) | Action::Match(..) => parts
            .filter(|part| !matches!(part, Action::Guard(_)))
            .flat_map(|part| through(before.clone(), part))
            .collect(),
        _ => parts.fold(before, through),
    }
}
