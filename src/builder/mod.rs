//! Specs made in Rust, without text.

mod term;
mod validate;

pub use term::Term;

use crate::{Error, Spec};
use bmc_ir::{
    Arm, Binder, Budget, DefId, Definition, Diagnostic, Dialect, Expr, ExprKind, Fold, Frontend, LocalId, Model,
    Property, Rejection, Request, Sources, Span, Stage, Type, VarId, Variable, nearest,
};
use std::cell::RefCell;

/// Makes a [`Spec`] from [`Term`]s. Its values print as Quint's do.
///
/// ```
/// use bmc::{Builder, Checker, Term};
///
/// let builder = Builder::new("counter");
/// let n = builder.variable("n");
/// builder.init(n.becomes(0));
/// builder.step(builder.exists("by", Term::range(1, 3), |by| n.becomes(&n + by)));
/// builder.invariant("small", n.lt(7));
/// let report = Checker::new(&builder.build()?).run()?;
/// assert_eq!(report.outcome.to_string(), "small fails after 3 steps");
/// # Ok::<(), bmc::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    model: RefCell<Model>,
}

/// An operator that [`Builder::operator`] defined.
#[derive(Clone, Copy, Debug)]
pub struct Operator(DefId);

impl Operator {
    /// The operator applied to arguments.
    pub fn call(self, args: impl IntoIterator<Item = Term>) -> Term {
        Term::new(ExprKind::Call(self.0, args.into_iter().map(|arg| arg.0).collect()))
    }
}

impl Builder {
    /// A spec with no variables, no initial state and no step.
    pub fn new(name: &str) -> Builder {
        Builder { model: RefCell::new(Model::new(name.into(), Dialect::Quint)) }
    }

    /// Declares a state variable.
    pub fn variable(&self, name: &str) -> Term {
        let variables = &mut self.model.borrow_mut().variables;
        variables.push(Variable { name: name.into(), span: Span::NONE, frozen: false, hint: Type::Unknown });
        Term::new(ExprKind::Var(VarId(variables.len() as u32 - 1)))
    }

    /// Names a term. Traces call an action by this name, and a [`Checker`](crate::Checker) accepts it.
    pub fn define(&self, name: &str, term: Term) -> Term {
        self.operator(name, &[], |_, _| term).call([])
    }

    /// Defines an operator on values. `body` is given the operator itself, for recursion, and its parameters.
    pub fn operator(&self, name: &str, params: &[&str], body: impl FnOnce(Operator, &[Term]) -> Term) -> Operator {
        let (params, terms): (Vec<_>, Vec<_>) = params.iter().map(|param| self.local(param)).unzip();
        let index = self.model.borrow().definitions.len();
        let unfinished = Definition { name: name.into(), params, body: Term::from(false).0 };
        self.model.borrow_mut().definitions.push(unfinished);
        let operator = Operator(DefId(index as u32));
        let body = body(operator, &terms).0;
        self.model.borrow_mut().definitions[index].body = body;
        operator
    }

    /// Sets the initial condition.
    pub fn init(&self, init: Term) {
        let init = self.define("init", init).0;
        self.model.borrow_mut().init = init;
    }

    /// Sets the step.
    pub fn step(&self, step: Term) {
        let step = self.define("step", step).0;
        self.model.borrow_mut().step = step;
    }

    /// Declares an invariant. If it reads the next state, it must hold on every step.
    pub fn invariant(&self, name: &str, invariant: Term) {
        let property = Property { name: name.into(), expr: self.define(name, invariant).0 };
        self.model.borrow_mut().invariants.push(property);
    }

    /// Declares a constraint: a state or step that breaks it is checked, but not explored further.
    pub fn constraint(&self, name: &str, constraint: Term) {
        self.model.borrow_mut().constraints.push(Property { name: name.into(), expr: constraint.0 });
    }

    /// Evaluates `body` for each member of a collection, which it gets under `name`.
    pub fn bind(&self, binder: Binder, name: &str, collection: Term, body: impl FnOnce(Term) -> Term) -> Term {
        let (local, member) = self.local(name);
        Term::new(ExprKind::Bind(binder, local, collection.0, body(member).0))
    }

    /// Whether `body` holds for every member of a set.
    pub fn forall(&self, name: &str, set: Term, body: impl FnOnce(Term) -> Term) -> Term {
        self.bind(Binder::Forall, name, set, body)
    }

    /// Whether `body` holds for some member of a set. In an action this is a nondeterministic pick.
    pub fn exists(&self, name: &str, set: Term, body: impl FnOnce(Term) -> Term) -> Term {
        self.bind(Binder::Exists, name, set, body)
    }

    /// A left fold over a list, or over a set in canonical order. `body` is given the accumulator and an item.
    pub fn fold(&self, collection: Term, start: Term, body: impl FnOnce(Term, Term) -> Term) -> Term {
        let ((accumulator, so_far), (item, member)) = (self.local("accumulator"), self.local("item"));
        let body = body(so_far, member).0;
        Term::new(ExprKind::Fold(Fold { collection: collection.0, start: start.0, accumulator, item, body }))
    }

    /// What `arm` makes of the tag and the payload of a variant. Undefined if its tag is not among `tags`.
    pub fn cases(&self, variant: Term, tags: &[&str], mut arm: impl FnMut(&str, Term) -> Term) -> Term {
        let arms = tags.iter().map(|&tag| {
            let (payload, term) = self.local("payload");
            Arm { tag: tag.into(), payload, body: arm(tag, term).0 }
        });
        Term::new(ExprKind::Match(variant.0, arms.collect(), None))
    }

    fn local(&self, name: &str) -> (LocalId, Term) {
        let local = self.model.borrow_mut().local(name.into());
        (local, Term::new(ExprKind::Local(local)))
    }

    /// The spec. Fails if an operator has the wrong number of arguments, or a name is out of scope or used twice.
    pub fn build(self) -> Result<Spec, Error> {
        let model = self.model.into_inner();
        validate::model(&model).map_err(Error::refusal)?;
        Ok(Spec::new(Built(model)))
    }
}

struct Built(Model);

impl Built {
    fn named(&self, name: &str) -> Result<Property, Rejection> {
        let constants = || self.0.definitions.iter().zip(0..).filter(|(definition, _)| definition.params.is_empty());
        let Some((_, index)) = constants().find(|(definition, _)| &*definition.name == name) else {
            let unknown = Diagnostic::new(Stage::Syntax, Span::NONE, format!("nothing is defined as `{name}`"));
            let near = nearest(name, constants().map(|(definition, _)| &*definition.name));
            let diagnostic = Diagnostic { help: near.map(|near| format!("did you mean `{near}`?")), ..unknown };
            return Err(Rejection { sources: Sources::default(), diagnostics: vec![diagnostic] });
        };
        Ok(Property { name: name.into(), expr: Operator(DefId(index)).call([]).0 })
    }

    fn all_named(&self, names: &[String]) -> Result<Vec<Property>, Rejection> {
        names.iter().map(|name| self.named(name)).collect()
    }

    fn named_or(&self, name: &Option<String>, default: &Expr) -> Result<Expr, Rejection> {
        name.as_ref().map_or_else(|| Ok(default.clone()), |name| Ok(self.named(name)?.expr))
    }
}

impl Frontend for Built {
    fn lower(&self, request: &Request, _: &Budget) -> Result<Model, Rejection> {
        if request.constant_init.is_some() || request.main.as_ref().is_some_and(|main| **main != *self.0.name) {
            let diagnostic = Diagnostic::new(Stage::Other, Span::NONE, "a built spec has one module and no constants");
            return Err(Rejection { sources: Sources::default(), diagnostics: vec![diagnostic] });
        }
        let declared = || Ok(self.0.invariants.clone());
        Ok(Model {
            init: self.named_or(&request.init, &self.0.init)?,
            step: self.named_or(&request.step, &self.0.step)?,
            invariants: request.invariants.as_ref().map_or_else(declared, |names| self.all_named(names))?,
            observations: self.all_named(request.observations.as_deref().unwrap_or_default())?,
            temporal: self.all_named(request.temporal.as_deref().unwrap_or_default())?,
            expressions: self.all_named(&request.expressions)?,
            ..self.0.clone()
        })
    }
}
