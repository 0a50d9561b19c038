//! The tree of a module. The parser builds it, and resolution fills in what names refer to.

use crate::primitive::{Primitive, language_operator};
use bmc_ir::{Binder, Op, Span, Text, Value};

/// Something that was declared, defined or bound. It is 0 until resolution numbers it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Text,
    pub span: Span,
}

/// A constant, variable, parameter or bound name, or the head of a definition.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub arity: usize,
    pub symbol: Symbol,
    /// The comments before it, which may hold a type annotation.
    pub comments: Span,
}

impl Declaration {
    pub fn new(name: Name, arity: usize) -> Declaration {
        Declaration { name, arity, symbol: Symbol::default(), comments: Span::NONE }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Literal(Value),
    /// `a(x)!b(y)`. Resolution turns each into a `Use`.
    Path(Vec<Segment>),
    Use(Use),
    /// An operator of the language itself, which nothing can override.
    Apply(Primitive, Vec<Node>),
    Bind(Binder, Vec<Bound>, Box<Node>),
    Let(Vec<Unit>, Box<Node>),
    /// An operator as an argument. Resolution gives every such argument this form.
    Lambda(Box<Definition>),
    Except(Box<Node>, Vec<Update>),
    Label(Text, Box<Node>),
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: Name,
    pub args: Vec<Node>,
}

/// A symbol applied to arguments.
#[derive(Clone, Debug)]
pub struct Use {
    /// The instances through which it is reached, outermost first, with their arguments.
    pub route: Vec<(Symbol, Vec<Node>)>,
    pub symbol: Symbol,
    pub args: Vec<Node>,
}

/// `x, y \in S` or `<<x, y>> \in S`.
#[derive(Clone, Debug)]
pub struct Bound {
    pub names: Vec<Declaration>,
    pub is_tuple: bool,
    pub set: Option<Node>,
}

/// `![a].b = value`.
#[derive(Clone, Debug)]
pub struct Update {
    pub keys: Vec<Node>,
    /// The declaration of `@`, if the value mentions it.
    pub old: Option<Declaration>,
    pub value: Node,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub head: Declaration,
    pub params: Vec<Declaration>,
    pub body: Node,
    /// Whether it was written `f[x \in S] == e`. The body is then the function.
    pub is_function: bool,
}

impl Definition {
    pub fn new(name: Name, params: Vec<Declaration>, body: Node) -> Definition {
        Definition { head: Declaration::new(name, params.len()), params, body, is_function: false }
    }
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub head: Option<Declaration>,
    pub params: Vec<Declaration>,
    pub module: Name,
    /// The `WITH` list as written. Resolution moves it to `substitutions`.
    pub with: Vec<(Name, Node)>,
    /// What each constant and variable of the module stands for.
    pub substitutions: Vec<(Symbol, Definition)>,
}

#[derive(Clone, Debug)]
pub enum Unit {
    Extends(Vec<Name>),
    Constants(Vec<Declaration>),
    Variables(Vec<Declaration>),
    Recursive(Vec<Declaration>),
    Definition(Definition),
    Instance(Instance),
    Local(Box<Unit>),
    Assumption(Option<Name>, Node),
    /// A named theorem that states a plain formula. The parser drops the others.
    Theorem(Definition),
    Module(Module),
}

impl Unit {
    /// What a definition or a named instance declares.
    pub fn head(&self) -> Option<&Declaration> {
        match self {
            Unit::Definition(definition) => Some(&definition.head),
            Unit::Instance(instance) => instance.head.as_ref(),
            Unit::Local(unit) => unit.head(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: Name,
    pub units: Vec<Unit>,
}

impl Form {
    pub fn op(op: Op, args: Vec<Node>) -> Form {
        Form::Apply(Primitive::Op(op), args)
    }

    /// A name or an operator's symbol, applied to arguments.
    pub fn call(name: Name, args: Vec<Node>) -> Form {
        match language_operator(&name.text) {
            Some(primitive) => Form::Apply(primitive, args),
            None => Form::Path(vec![Segment { name, args }]),
        }
    }

    pub fn at(self, span: Span) -> Node {
        Node { form: self, span }
    }
}

impl Node {
    /// A name with no arguments.
    pub fn named(name: Name) -> Node {
        let span = name.span;
        Form::Path(vec![Segment { name, args: Vec::new() }]).at(span)
    }

    /// The name that this is, if it is nothing more.
    pub fn as_name(&self) -> Option<&Name> {
        match &self.form {
            Form::Path(path) if path.len() == 1 && path[0].args.is_empty() => Some(&path[0].name),
            _ => None,
        }
    }
}
