//! Assembles a model from the formulas that a request and a configuration name.

use super::env::{Closure, Env, Mode};
use super::{Lowerer, junction, let_in};
use crate::annotation::Annotations;
use crate::resolve::{Catalog, Level, Meaning, Scope};
use crate::syntax::{Definition, Setting};
use crate::{Fallible, other_error};
use bmc_ir::{Budget, Diagnostic, Expr, ExprKind, Model, Op, Property, Stage, VarId, Variable};

/// The resolved formulas to lower. An `init` or `step` takes the place of that part of the `specification`.
#[derive(Default)]
pub struct Question {
    pub specification: Option<Definition>,
    pub init: Option<Definition>,
    pub step: Option<Definition>,
    pub constant_init: Option<Definition>,
    pub invariants: Vec<Definition>,
    pub observations: Vec<Definition>,
    pub constraints: Vec<Definition>,
    pub action_constraints: Vec<Definition>,
    pub temporal: Vec<Definition>,
    pub expressions: Vec<Definition>,
}

const INITIAL: Mode = Mode { primed: false, initial: true, operand: false, worlds: 0, asking: None };

/// Fills in a model that has only its name and options.
pub fn lower(
    model: Model,
    catalog: &Catalog,
    root: &Scope,
    settings: &[Setting],
    question: &Question,
    budget: &Budget,
) -> Fallible<Model> {
    let mut lowerer = Lowerer {
        catalog,
        budget,
        annotations: Annotations::new(&catalog.sources),
        model,
        variables: Default::default(),
        hypothetical: Default::default(),
        overrides: Default::default(),
        contexts: Default::default(),
        shared: Default::default(),
        recursive: Default::default(),
        open: Default::default(),
        open_recursions: 0,
        overrides_prime: false,
        levels: Vec::new(),
        level: Level::Constant,
        generator: Default::default(),
        boxes: Default::default(),
        depth: 0,
        size: 0,
    };
    lowerer.read_overrides(root, settings)?;
    lowerer.declare_variables(root, question.constant_init.is_some());
    lowerer.behaviour(root, question)?;
    lowerer.model.invariants = lowerer.properties(&question.invariants, Level::Action, "an invariant")?;
    lowerer.model.observations = lowerer.properties(&question.observations, Level::Action, "an observation")?;
    lowerer.model.constraints = lowerer.properties(&question.constraints, Level::Action, "a constraint")?;
    let of_steps = lowerer.properties(&question.action_constraints, Level::Action, "a constraint")?;
    let of_steps: Vec<Property> = of_steps.into_iter().map(|constraint| lowerer.about_steps(constraint)).collect();
    lowerer.model.constraints.extend(of_steps);
    lowerer.model.temporal = lowerer.properties(&question.temporal, Level::Temporal, "a property")?;
    lowerer.model.expressions = lowerer.properties(&question.expressions, Level::Action, "evaluated in a state")?;
    lowerer.forbid_names_in_steps()?;
    lowerer.fill_pools();
    Ok(lowerer.model)
}

impl<'a> Lowerer<'a> {
    fn declare_variables(&mut self, root: &Scope, freezes_constants: bool) {
        for &symbol in &root.parameters {
            let entry = &self.catalog[symbol];
            let is_open = freezes_constants && entry.params.is_empty() && !self.overrides.contains_key(&symbol);
            let (comments, frozen) = match entry.meaning {
                Meaning::Variable(comments) => (comments, false),
                Meaning::Constant(comments) if is_open => (comments, true),
                _ => continue,
            };
            self.variables.insert(symbol, VarId(self.model.variables.len() as u32));
            let hint = self.annotations.type_in(comments);
            self.model.variables.push(Variable { name: entry.name.text.clone(), span: entry.name.span, frozen, hint });
        }
    }

    /// Lowers the assumptions, the initial condition, the step and fairness.
    fn behaviour(&mut self, root: &'a Scope, question: &'a Question) -> Fallible<()> {
        let mut init = Vec::new();
        if let Some(constants) = &question.constant_init {
            init.push(self.formula(constants, INITIAL, Level::State, "a condition on constants")?.0);
        }
        for assumption in &root.assumptions {
            match self.formula(assumption, Mode::default().operand(), Level::State, "an assumption")? {
                (expr, Level::Constant) => {
                    self.model.assumptions.push(Property { name: assumption.head.name.text.clone(), expr })
                }
                (expr, _) => init.push(expr),
            }
        }
        let mut parts = match &question.specification {
            Some(specification) => {
                let (formula, _) = self.formula(specification, INITIAL, Level::Temporal, "a specification")?;
                self.split(&formula)
            }
            None => Default::default(),
        };
        if let Some(given) = &question.init {
            // Apalache lets an initial condition assign primed variables too.
            parts.init = vec![self.formula(given, INITIAL, Level::Action, "an initial condition")?.0];
        }
        if let Some(given) = &question.step {
            parts.steps = vec![self.formula(given, Mode::default(), Level::Action, "a step")?.0];
            parts.fairness.clear();
        }
        if let Some(Definition { head, .. }) = question.specification.as_ref().filter(|_| parts.steps.len() != 1) {
            let message = format!("`{}` must have exactly one conjunct of the form `[][Next]_vars`", head.name.text);
            return Err(other_error(head.name.span, message));
        }
        if let Some(span) = parts.init.first().or(parts.steps.first()).map(Expr::span) {
            self.model.init = junction(Op::And, init.into_iter().chain(parts.init), span);
        }
        if let Some(step) = parts.steps.pop() {
            self.model.step = step;
        }
        self.model.fairness = parts.fairness;
        Ok(())
    }

    fn properties(&mut self, all: &'a [Definition], limit: Level, role: &str) -> Fallible<Vec<Property>> {
        let property = |definition: &'a Definition| {
            let (expr, _) = self.formula(definition, Mode::default(), limit, role)?;
            Ok(Property { name: definition.head.name.text.clone(), expr })
        };
        all.iter().map(property).collect()
    }

    /// A property is about steps if it mentions the next state. An action constraint with no prime is too: it is tested
    /// where a step starts, not where it ends. So it gets a definition that mentions the next state and is never read.
    fn about_steps(&mut self, Property { name, expr }: Property) -> Property {
        let next = (!self.model.variables.is_empty()).then(|| Expr::new(ExprKind::Next(VarId(0)), expr.span()));
        Property {
            name,
            expr: next.into_iter().fold(expr, |expr, next| let_in(self.model.local("_".into()), next, expr)),
        }
    }

    /// A closed formula, or an operator as a `Lambda`.
    fn formula(&mut self, definition: &'a Definition, mode: Mode, limit: Level, role: &str) -> Fallible<(Expr, Level)> {
        let name = &definition.head.name;
        let closure = Closure { definition, env: Env::default(), pointwise: false };
        let ((params, body), level) =
            self.measured(|lowerer| lowerer.with_value_params(&closure, &closure.env, mode))?;
        if level > limit {
            let message = format!("`{}` is {level}, so it cannot be {role}", name.text);
            return Err(Box::new(Diagnostic::new(Stage::Type, name.span, message)));
        }
        Ok((if params.is_empty() { body } else { Expr::new(ExprKind::Lambda(params, body), name.span) }, level))
    }
}
