//! A lowered spec together with the question asked of it.

use crate::{Budget, Diagnostic, Expr, IndexSet, LocalId, Map, Rejection, Sources, Span, Text};

/// A loaded spec, from which models are lowered on request.
pub trait Frontend: Send + Sync {
    /// Lowers what `request` names, and only what that needs.
    fn lower(&self, request: &Request, budget: &Budget) -> Result<Model, Rejection>;
}

/// What to lower. Every string is a name or an expression in the spec's own language.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// The main module, if not the default one.
    pub main: Option<String>,
    /// The initial condition, if not the default one.
    pub init: Option<String>,
    /// The step, if not the default one.
    pub step: Option<String>,
    /// A predicate that gives constants their possible values. Those constants become frozen variables.
    pub constant_init: Option<String>,
    /// The invariants. `None` asks for those that the spec or its configuration declares.
    pub invariants: Option<Vec<String>>,
    /// The observations. `None` asks for the declared ones.
    pub observations: Option<Vec<String>>,
    /// The temporal properties. `None` asks for those of the configuration.
    pub temporal: Option<Vec<String>>,
    /// Further expressions, such as views, which come back in [`Model::expressions`].
    pub expressions: Vec<String>,
    /// Lower the spec's tests instead of an initial condition and a step, which are then both `false`.
    pub tests: bool,
}

/// A transition system and the properties to check.
#[derive(Clone, Debug)]
pub struct Model {
    /// The text that spans point into, the request's expressions included.
    pub sources: Sources,
    /// How to print values and name actions, which kinds of table a [`Type`] stands for, and whether types were checked.
    pub dialect: Dialect,
    /// The name of the main module.
    pub name: Text,
    /// The state.
    pub variables: Vec<Variable>,
    /// Variables that only have a next value, and only under [`Op::Enabled`](crate::Op::Enabled). Their ids follow
    /// those of the state.
    pub hypothetical: Vec<Text>,
    /// Operators that expressions call.
    pub definitions: Vec<Definition>,
    /// The name of each local.
    pub locals: Vec<Text>,
    /// The [ranked](Text::ranked) form of each declared tag, by its name.
    pub tags: Map<Text, Text>,
    /// The names in [`ExprKind::Named`](crate::ExprKind::Named) that the author wrote as labels.
    pub labels: IndexSet<Text>,
    /// Constant formulas that the spec takes to be true.
    pub assumptions: Vec<Property>,
    /// Whether an assumption that is not true is an error. Otherwise it is reported and the work goes on.
    pub enforces_assumptions: bool,
    /// What the user should know of the spec, though it does not stop the work.
    pub warnings: Vec<Diagnostic>,
    /// The initial condition, over `Var` or `Next` alike.
    pub init: Expr,
    /// The step, without the stuttering that TLA+ adds.
    pub step: Expr,
    /// Must hold in every reachable state or, if it reads the next state, on every step.
    pub invariants: Vec<Property>,
    /// States that the author hopes to reach.
    pub observations: Vec<Property>,
    /// A state or step that breaks one of these is checked, but neither expanded nor counted.
    pub constraints: Vec<Property>,
    /// Temporal formulas that every behaviour must satisfy.
    pub temporal: Vec<Property>,
    /// Temporal formulas that the spec assumes of behaviours.
    pub fairness: Vec<Expr>,
    /// The expressions that were written as `[A]_v`, and so are true of a step that changes nothing.
    pub or_unchanged: Vec<Expr>,
    /// Whether behaviours may repeat any state, as under a TLC configuration.
    pub stutters: bool,
    /// Whether a stuck state is a finding unless the user says otherwise.
    pub checks_deadlock: bool,
    /// What [`Request::expressions`] asked for, in order.
    pub expressions: Vec<Property>,
    /// The spec's tests, if they were asked for.
    pub tests: Vec<Property>,
}

impl Model {
    /// A model with no variables, no initial state and no step, for a front end to fill.
    pub fn new(name: Text, dialect: Dialect) -> Model {
        let never = Expr::constant(false, Span::NONE);
        Model {
            sources: Sources::default(),
            dialect,
            name,
            variables: Vec::new(),
            hypothetical: Vec::new(),
            definitions: Vec::new(),
            locals: Vec::new(),
            tags: Map::default(),
            labels: IndexSet::default(),
            assumptions: Vec::new(),
            enforces_assumptions: true,
            warnings: Vec::new(),
            init: never.clone(),
            step: never,
            invariants: Vec::new(),
            observations: Vec::new(),
            constraints: Vec::new(),
            temporal: Vec::new(),
            fairness: Vec::new(),
            or_unchanged: Vec::new(),
            stutters: false,
            checks_deadlock: false,
            expressions: Vec::new(),
            tests: Vec::new(),
        }
    }

    /// The tag that variants of this name have in the model's values and expressions.
    pub fn tag(&self, name: &Text) -> Text {
        self.tags.get(name).unwrap_or(name).clone()
    }

    /// A fresh local.
    pub fn local(&mut self, name: Text) -> LocalId {
        self.locals.push(name);
        LocalId(self.locals.len() as u32 - 1)
    }
}

/// A syntax for printing values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Quint.
    Quint,
    /// TLA+.
    Tla,
}

/// A state variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name in traces.
    pub name: Text,
    /// Its declaration.
    pub span: Span,
    /// Whether it is a constant of the spec: the initial condition sets it and no step changes it.
    pub frozen: bool,
    /// Its declared type. A verdict depends on it only where nothing else says which values the variable starts with.
    pub hint: Type,
}

/// What a declaration says about the shape of a value, for reading and writing ITF.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Nothing is known.
    Unknown,
    /// A Boolean.
    Bool,
    /// An integer.
    Int,
    /// A string.
    Str,
    /// An uninterpreted type.
    Opaque(Text),
    /// A set.
    Set(Box<Type>),
    /// A list.
    List(Box<Type>),
    /// A map.
    Map(Box<Type>, Box<Type>),
    /// A tuple.
    Tuple(Vec<Type>),
    /// A record.
    Record(Vec<(Text, Type)>),
    /// A sum type.
    Variant(Vec<(Text, Type)>),
}

/// A top-level operator. Its body has no free locals but its parameters.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its name in traces and reports.
    pub name: Text,
    /// Its parameters.
    pub params: Vec<LocalId>,
    /// Its body.
    pub body: Expr,
}

/// A closed expression with the name that reports give it.
#[derive(Clone, Debug)]
pub struct Property {
    /// The name, or the text that the user gave.
    pub name: Text,
    /// The expression.
    pub expr: Expr,
}
