//! The syntax tree. Sugar is gone: it has the forms of Quint's own JSON IR, so text and JSON both end up here.

mod builtin;
mod words;

pub use builtin::Builtin;
pub use words::Words;

use bmc_ir::{Diagnostic, Int, Span, Stage, Text};

/// The result of a step that stops at its first fault.
pub type Fallible<T> = Result<T, Box<Diagnostic>>;

/// How deeply expressions and types may nest.
pub const NESTING_LIMIT: u32 = 2000;

/// A fault of syntax or naming.
pub fn syntax_error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Stage::Syntax, span, message)
}

/// The refusal of input that is past [`NESTING_LIMIT`].
pub fn too_deep(span: Span) -> Diagnostic {
    syntax_error(span, format!("this is nested more than {NESTING_LIMIT} levels deep"))
        .with_help("move parts of it into definitions of their own")
}

/// An index into [`Tree::modules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(pub usize);

/// An index into [`Tree::decls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclId(pub u32);

/// The imports through which a name reaches a module. The default is no import at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RouteId(pub u32);

/// All modules of a spec.
#[derive(Default)]
pub struct Tree {
    pub modules: Vec<Module>,
    pub decls: Vec<Decl>,
}

impl Tree {
    pub fn decl(&self, id: DeclId) -> &Decl {
        &self.decls[id.0 as usize]
    }

    /// Adds an item to the last module.
    pub fn add(&mut self, item: Item) {
        self.modules.last_mut().expect("a module is open").items.push(item);
    }

    /// Adds a declaration to the last module. An override is no item of it, as only its instance can see it.
    pub fn declare(&mut self, name: Ident, kind: DeclKind) -> DeclId {
        let (id, module) = (DeclId(self.decls.len() as u32), self.modules.len() - 1);
        if !matches!(kind, DeclKind::Override(..)) {
            self.add(Item::Decl(id));
        }
        self.decls.push(Decl { name, module: ModuleId(module), kind });
        id
    }
}

pub struct Module {
    pub name: Ident,
    pub items: Vec<Item>,
}

impl Module {
    /// The imports and instances, without the exports.
    pub fn imports(&self) -> impl Iterator<Item = &Import> {
        self.items.iter().filter_map(|item| match item {
            Item::Import(import) => Some(import),
            _ => None,
        })
    }
}

pub enum Item {
    Decl(DeclId),
    Import(Import),
    Export(Import),
}

/// An import, an instance or an export.
pub struct Import {
    pub module: Ident,
    pub selection: Selection,
    /// Empty unless this is an instance.
    pub overrides: Vec<DeclId>,
    /// The path after `from`.
    pub file: Option<Ident>,
}

pub enum Selection {
    /// `M.*`
    All,
    /// `M.name`
    One(Ident),
    /// `M as Prefix`, or `M` alone.
    Prefixed(Ident),
}

#[derive(Clone)]
pub struct Ident {
    pub text: Text,
    pub span: Span,
}

impl Ident {
    pub fn is_hole(&self) -> bool {
        &*self.text == "_"
    }
}

pub struct Decl {
    pub name: Ident,
    pub module: ModuleId,
    pub kind: DeclKind,
}

pub enum DeclKind {
    Const(Type),
    Var(Type),
    Assume(Expr),
    Def(Def),
    /// Parameters, and the meaning unless the type is uninterpreted.
    Type(Vec<Text>, Option<Type>),
    /// The value that an instance gives to a constant, and that constant once names are resolved.
    Override(Expr, Option<DeclId>),
}

impl Decl {
    /// The expression that the declaration holds.
    pub fn body(&self) -> Option<&Expr> {
        match &self.kind {
            DeclKind::Assume(body) | DeclKind::Def(Def { body, .. }) | DeclKind::Override(body, _) => Some(body),
            DeclKind::Const(_) | DeclKind::Var(_) | DeclKind::Type(..) => None,
        }
    }

    pub fn qualifier(&self) -> Option<Qualifier> {
        match &self.kind {
            DeclKind::Def(def) => Some(def.qualifier),
            _ => None,
        }
    }
}

/// A definition. Its parameters are those of its body, which is then a lambda.
pub struct Def {
    pub qualifier: Qualifier,
    pub annotation: Option<Type>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    PureVal,
    PureDef,
    Val,
    Def,
    Nondet,
    Action,
    Run,
    Temporal,
    Invariant,
    Observation,
}

impl Qualifier {
    pub fn keyword(self) -> &'static str {
        match self {
            Qualifier::PureVal => "pure val",
            Qualifier::PureDef => "pure def",
            Qualifier::Val => "val",
            Qualifier::Def => "def",
            Qualifier::Nondet => "nondet",
            Qualifier::Action => "action",
            Qualifier::Run => "run",
            Qualifier::Temporal => "temporal",
            Qualifier::Invariant => "invariant",
            Qualifier::Observation => "observation",
        }
    }
}

/// A use of a name.
#[derive(Clone)]
pub struct Name {
    pub ident: Ident,
    pub target: Target,
}

impl From<Ident> for Name {
    fn from(ident: Ident) -> Name {
        Name { ident, target: Target::Unresolved }
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    Unresolved,
    /// A parameter or nested definition, counted from the outermost one in scope.
    Local(u32),
    Global(DeclId, RouteId),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    pub height: u32,
}

pub enum ExprKind {
    Bool(bool),
    Int(Int),
    Str(Text),
    Name(Name),
    Call(Name, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Lambda(Vec<Ident>, Box<Expr>),
    Let(Ident, Box<Def>, Box<Expr>),
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        let mut expr = Expr { kind, span, height: 0 };
        expr.height = expr.children().map(|child| child.height + 1).max().unwrap_or(0);
        expr
    }

    pub fn builtin(builtin: Builtin, args: impl Into<Vec<Expr>>, span: Span) -> Expr {
        Expr::new(ExprKind::Builtin(builtin, args.into()), span)
    }

    pub fn lambda(params: Vec<Ident>, body: Expr, span: Span) -> Expr {
        Expr::new(ExprKind::Lambda(params, Box::new(body)), span)
    }

    /// A name's text as a string literal.
    pub fn label(name: &Ident) -> Expr {
        Expr::new(ExprKind::Str(name.text.clone()), name.span)
    }

    /// A name on its own. A built-in operator becomes a lambda that applies it.
    pub fn name(name: Ident) -> Expr {
        let span = name.span;
        let Some(builtin) = Builtin::named(&name.text) else { return Expr::new(ExprKind::Name(name.into()), span) };
        let params: Vec<_> = (1..=builtin.arity()).map(|n| Ident { text: format!("#{n}").into(), span }).collect();
        let call = Expr::builtin(builtin, Vec::from_iter(params.iter().cloned().map(Expr::name)), span);
        if params.is_empty() { call } else { Expr::lambda(params, call, span) }
    }

    /// A built-in or a user's operator applied to arguments.
    pub fn call(name: Ident, args: Vec<Expr>, span: Span) -> Expr {
        match Builtin::named(&name.text) {
            Some(builtin) => Expr::builtin(builtin, args, span),
            None => Expr::new(ExprKind::Call(name.into(), args), span),
        }
    }

    /// A key that tells this node from every other, as long as it is not moved.
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (first, rest): (Option<&Expr>, &[Expr]) = match &self.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Str(_) | ExprKind::Name(_) => (None, &[]),
            ExprKind::Call(_, args) | ExprKind::Builtin(_, args) => (None, args),
            ExprKind::Lambda(_, body) => (Some(body), &[]),
            ExprKind::Let(_, def, body) => (Some(&def.body), std::slice::from_ref(body)),
        };
        first.into_iter().chain(rest)
    }

    /// A lambda's parameters and body. Any other expression is a body without parameters.
    pub fn split_lambda(&self) -> (&[Ident], &Expr) {
        match &self.kind {
            ExprKind::Lambda(params, body) => (params, body),
            _ => (&[], self),
        }
    }

    pub fn as_str(&self) -> Option<&Text> {
        match &self.kind {
            ExprKind::Str(text) => Some(text),
            _ => None,
        }
    }
}

/// A type as it was written.
#[derive(Clone)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum TypeKind {
    Bool,
    Int,
    Str,
    Var(Text),
    Named(Name, Vec<Type>),
    Set(Box<Type>),
    List(Box<Type>),
    Map(Box<[Type; 2]>),
    /// The parameters, then the result.
    Operator(Vec<Type>),
    Tuple(Vec<Type>),
    /// Fields, and the row variable that stands for any others.
    Record(Vec<(Text, Type)>, Option<Text>),
    Sum(Vec<(Text, Type)>),
}

impl Type {
    pub fn for_each_child(&mut self, mut visit: impl FnMut(&mut Type)) {
        match &mut self.kind {
            TypeKind::Bool | TypeKind::Int | TypeKind::Str | TypeKind::Var(_) => {}
            TypeKind::Set(item) | TypeKind::List(item) => visit(item),
            TypeKind::Map(pair) => pair.iter_mut().for_each(visit),
            TypeKind::Named(_, parts) | TypeKind::Operator(parts) | TypeKind::Tuple(parts) => {
                parts.iter_mut().for_each(visit)
            }
            TypeKind::Record(fields, _) | TypeKind::Sum(fields) => fields.iter_mut().for_each(|(_, of)| visit(of)),
        }
    }
}
