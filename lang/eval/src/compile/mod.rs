//! From expressions to code.

mod action;

use crate::code::{Argument, Code, Constant, Definition, Fold, Lambda, Match, Node, Timing, variable_bit};
use crate::limits::MAX_MEMBERS;
use crate::ops::set::EAGER_MEMBERS;
use crate::program::Program;
use bmc_ir::{Action, Arm, Binder, DefId, Expr, ExprKind, Input, LocalId, Op, Reads, Text, Value, with_stack};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

/// Code checks the stack once in this many levels of nesting.
const LEVELS_PER_CHECK: usize = 16;

pub(crate) struct Compiler<'p> {
    program: &'p Program,
    scope: Vec<Name>,
    nesting: usize,
}

struct Name {
    local: LocalId,
    /// What a `Let` binds it to, if that reads the state being built.
    volatile: Option<Expr>,
    /// Whether its one read may move its value.
    moves: bool,
}

impl Name {
    fn plain(local: LocalId) -> Name {
        Name { local, volatile: None, moves: false }
    }
}

impl<'p> Compiler<'p> {
    pub fn new(program: &'p Program) -> Compiler<'p> {
        Compiler { program, scope: Vec::new(), nesting: 0 }
    }

    /// Puts locals in scope, the last one innermost.
    pub fn with_locals(mut self, locals: &[LocalId]) -> Compiler<'p> {
        self.scope.extend(locals.iter().copied().map(Name::plain));
        self
    }

    pub fn definition(self, id: DefId) -> Definition {
        let (analysis, source) = (self.program.analysis(), &self.program.model().definitions[id.0 as usize]);
        let bit =
            |input: &Input| if let Input::State(variable) = input { variable_bit(variable.0 as usize) } else { 0 };
        Definition {
            variables: analysis.inputs(&source.body).iter().fold(0, |bits, input| bits | bit(input)),
            recursive: analysis.is_recursive(id),
            body: self.with_locals(&source.params).expr(&source.body),
        }
    }

    pub fn expr(&mut self, expr: &Expr) -> Code {
        self.collection(expr, 0)
    }

    /// Compiles an expression that, if it is a constant lazy set of at most `expands` members, is expanded once.
    fn collection(&mut self, expr: &Expr, expands: usize) -> Code {
        let span = expr.span();
        self.nesting += 1;
        let mut code = Code { node: with_stack(|| self.node(expr)), span };
        self.nesting -= 1;
        if matches!(code.node, Node::Const(_) | Node::Lambda(_) | Node::Local(_) | Node::Var(_)) {
            return code;
        }
        if self.nesting % LEVELS_PER_CHECK == LEVELS_PER_CHECK - 1 {
            code = Code { node: Node::Deep(code.into()), span };
        }
        if self.program.analysis().inputs(expr).is_empty() {
            code = Code { node: Node::Constant(Constant { code, expands, value: OnceLock::new() }.into()), span };
        }
        code
    }

    fn boxed(&mut self, expr: &Expr) -> Box<Code> {
        Box::new(self.expr(expr))
    }

    fn each<const N: usize>(&mut self, exprs: [&Expr; N]) -> Box<[Code; N]> {
        Box::new(exprs.map(|expr| self.expr(expr)))
    }

    fn under<R>(&mut self, names: impl IntoIterator<Item = Name>, inner: impl FnOnce(&mut Self) -> R) -> R {
        let depth = self.scope.len();
        self.scope.extend(names);
        let result = inner(self);
        self.scope.truncate(depth);
        result
    }

    /// A local's distance from the innermost binding, and its entry.
    fn find(&self, local: LocalId) -> Option<(usize, &Name)> {
        self.scope.iter().rev().enumerate().find(|(_, name)| name.local == local)
    }

    fn node(&mut self, expr: &Expr) -> Node {
        match expr.kind() {
            ExprKind::Const(value) => Node::Const(self.program.intern(value)),
            ExprKind::Var(variable) => Node::Var(variable.0 as usize),
            ExprKind::Next(variable) => Node::Next(variable.0 as usize),
            ExprKind::Local(local) => match self.find(*local) {
                Some((distance, name)) if name.moves => Node::Take(distance),
                Some((distance, _)) => Node::Local(distance),
                None => failure(format!("`{}` is not in scope", self.name_of(*local))),
            },
            ExprKind::Op(op, args) => self.operator(op, args),
            ExprKind::Call(callee, args) => self.call(*callee, args),
            ExprKind::Lambda(params, body) => Node::Lambda(self.lambda(None, params, body)),
            ExprKind::Apply(operator, args) => Node::Apply(self.boxed(operator), self.arguments(args)),
            ExprKind::Let(local, value, body) => {
                let (argument, name) = self.binding(*local, value, false);
                Node::Let(argument.into(), self.under([name], |compiler| compiler.boxed(body)))
            }
            ExprKind::Bind(binder, local, set, body) => {
                let set = self.collection(set, if *binder == Binder::Select { 0 } else { MAX_MEMBERS });
                Node::Bind(*binder, set.into(), self.lambda(None, &[*local], body))
            }
            ExprKind::Fold(fold) => {
                let moves = self.most_reads(&fold.body, fold.accumulator) <= 1;
                let names = [Name { moves, ..Name::plain(fold.accumulator) }, Name::plain(fold.item)];
                let body = self.under(names, |compiler| compiler.expr(&fold.body));
                let (collection, start) = (self.collection(&fold.collection, MAX_MEMBERS), self.expr(&fold.start));
                Node::Fold(Fold { collection, start, moves, body }.into())
            }
            ExprKind::Match(variant, arms, default) => {
                Node::Match(self.cases(variant, arms, default.as_ref(), Self::expr))
            }
            ExprKind::Named(_, body) => self.expr(body).node,
        }
    }

    fn name_of(&self, local: LocalId) -> Text {
        self.program.model().locals.get(local.0 as usize).cloned().unwrap_or_else(|| "_".into())
    }

    fn call(&mut self, callee: DefId, args: &[Expr]) -> Node {
        let definition = &self.program.model().definitions[callee.0 as usize];
        match definition.body.kind() {
            _ if definition.params.len() != args.len() => {
                failure(format!("`{}` takes {} arguments", definition.name, definition.params.len()))
            }
            _ if !args.is_empty() => Node::Call(callee, self.arguments(args)),
            ExprKind::Const(_) | ExprKind::Var(_) => self.node(&definition.body),
            _ if self.program.analysis().reads_of(callee) == (Reads { state: true, next: false }) => {
                Node::PerState(callee)
            }
            _ => Node::Call(callee, Vec::new()),
        }
    }

    fn arguments(&mut self, args: &[Expr]) -> Vec<Argument> {
        args.iter().map(|arg| argument(self.expr(arg))).collect()
    }

    /// The value of a `Let`, and its entry in the scope. In an initial condition, every variable is being built.
    fn binding(&mut self, local: LocalId, value: &Expr, initial: bool) -> (Argument, Name) {
        let volatile = self.program.analysis().inputs(value).iter().any(|input| match *input {
            Input::State(_) => initial,
            Input::Next(_) => true,
            Input::Local(local) => self.find(local).is_some_and(|(_, name)| name.volatile.is_some()),
        });
        let code = match value.kind() {
            ExprKind::Lambda(params, body) => {
                let own_name = self.program.analysis().free_locals(value).contains(&local).then_some(local);
                Code { node: Node::Lambda(self.lambda(own_name, params, body)), span: value.span() }
            }
            _ => self.expr(value),
        };
        (argument(code), Name { volatile: volatile.then(|| value.clone()), ..Name::plain(local) })
    }

    fn lambda(&mut self, own_name: Option<LocalId>, params: &[LocalId], body: &Expr) -> Arc<Lambda> {
        let analysis = self.program.analysis();
        let bound: Vec<LocalId> = own_name.iter().chain(params).copied().collect();
        let free = analysis.free_locals(body).into_iter().filter(|local| !bound.contains(local));
        Arc::new(Lambda {
            params: params.iter().map(|param| self.name_of(*param)).collect(),
            recursive: own_name.is_some(),
            captures: free.filter_map(|local| Some(self.find(local)?.0)).collect(),
            reads_state: analysis.reads(body) != Reads::default(),
            body: self.under(bound.into_iter().map(Name::plain), |compiler| compiler.expr(body)),
        })
    }

    fn cases<Source, Body>(
        &mut self,
        variant: &Expr,
        arms: &[Arm<Source>],
        default: Option<&Source>,
        mut compile: impl FnMut(&mut Self, &Source) -> Body,
    ) -> Box<Match<Body>> {
        let mut arm = |arm: &Arm<Source>| {
            let tag = match self.program.intern(&Value::Str(arm.tag.clone())) {
                Value::Str(tag) => tag,
                _ => arm.tag.clone(),
            };
            (tag, self.under([Name::plain(arm.payload)], |compiler| compile(compiler, &arm.body)))
        };
        let arms = arms.iter().map(&mut arm).collect();
        Box::new(Match { arms, default: default.map(|body| compile(self, body)), variant: self.expr(variant) })
    }

    fn operator(&mut self, op: &Op, args: &[Expr]) -> Node {
        let all = |compiler: &mut Self| args.iter().map(|arg| compiler.expr(arg)).collect();
        match (op, args) {
            (Op::And | Op::Or, _) => Node::Junction(*op == Op::Or, all(self)),
            (Op::Implies, [p, q]) => {
                Node::Junction(true, vec![Code { node: Node::Not(self.boxed(p)), span: p.span() }, self.expr(q)])
            }
            (Op::Not, [p]) => Node::Not(self.boxed(p)),
            (Op::If, [test, then, otherwise]) => Node::If(self.each([test, then, otherwise])),
            (Op::Debug, [label, value]) => {
                self.program.logs.store(true, Ordering::Relaxed);
                Node::Debug(self.each([label, value]))
            }
            (Op::Enabled, [action]) => self.enabled(action),
            (Op::In, [key, keys]) if let Some(table) = only_argument(keys, Op::Keys) => {
                Node::HasKey(self.each([key, table]))
            }
            (Op::Eq | Op::Lt | Op::Le | Op::In | Op::Subset, [a, b]) => Node::Relation(op.clone(), self.each([a, b])),
            (Op::Get, [table, key]) if let ExprKind::Const(key @ (Value::Str(_) | Value::Int(_))) = key.kind() => {
                Node::Field(self.boxed(table), self.program.intern(key), 0.into())
            }
            (Op::Union, [set, single] | [single, set]) if let Some(member) = only_argument(single, Op::SetOf) => {
                Node::Insert(self.each([set, member]))
            }
            (Op::Union | Op::Minus | Op::Intersect, [a, b]) => {
                Node::Binary(op.clone(), [self.collection(a, EAGER_MEMBERS), self.collection(b, EAGER_MEMBERS)].into())
            }
            (Op::Table(kind, keys), _) => Node::Variadic(Op::Table(*kind, self.program.intern_keys(keys)), all(self)),
            (Op::Product(kind, keys), _) => {
                Node::Variadic(Op::Product(*kind, self.program.intern_keys(keys)), all(self))
            }
            (Op::SetOf, _) => Node::Variadic(Op::SetOf, all(self)),
            (Op::Always | Op::Eventually | Op::WeakFair | Op::StrongFair, _)
            | (Op::Then | Op::Expect | Op::Reps | Op::Fails, _) => Node::Variadic(op.clone(), Vec::new()),
            (_, [a]) => Node::Unary(op.clone(), self.boxed(a)),
            (_, [a, b]) => Node::Binary(op.clone(), self.each([a, b])),
            (_, [a, b, c]) => Node::Ternary(op.clone(), self.each([a, b, c])),
            _ => Node::Variadic(op.clone(), all(self)),
        }
    }

    /// `Enabled` has its own next state, so the `Let`s that read the next state are bound again inside it.
    fn enabled(&mut self, action: &Expr) -> Node {
        let (model, analysis) = (self.program.model(), self.program.analysis());
        let rebind = |body: Expr, name: &Name| match &name.volatile {
            Some(value) if analysis.free_locals(&body).contains(&name.local) => {
                Expr::new(ExprKind::Let(name.local, value.clone(), body), action.span())
            }
            _ => body,
        };
        let action = self.scope.iter().rev().fold(action.clone(), rebind);
        Node::Enabled(self.action(&Action::step(model, analysis, &action), false))
    }

    /// How often one evaluation may read a local, where 2 stands for any number above 1.
    fn most_reads(&self, expr: &Expr, local: LocalId) -> usize {
        let is_read = |expr: &Expr| self.program.analysis().inputs(expr).contains(&Input::Local(local));
        let count = |expr: &Expr| with_stack(|| self.most_reads(expr, local));
        match expr.kind() {
            _ if !is_read(expr) => 0,
            ExprKind::Local(_) => 1,
            ExprKind::Op(Op::If, args) if let [test, then, otherwise] = &args[..] => {
                count(test) + count(then).max(count(otherwise))
            }
            ExprKind::Match(variant, arms, default) => {
                count(variant) + arms.iter().map(|arm| &arm.body).chain(default).map(count).max().unwrap_or(0)
            }
            ExprKind::Op(Op::Enabled, _) => 2,
            ExprKind::Op(_, args) => args.iter().map(count).sum(),
            ExprKind::Let(_, value, body) if !is_read(value) => count(body),
            _ => 2,
        }
    }
}

fn argument(code: Code) -> Argument {
    fn names_a_part(code: &Code) -> bool {
        match &code.node {
            Node::Const(_) | Node::Var(_) | Node::Local(_) => true,
            Node::Field(table, ..) => names_a_part(table),
            Node::Binary(Op::Get | Op::Nth, operands) => operands.iter().all(names_a_part),
            _ => false,
        }
    }
    Argument { timing: if names_a_part(&code) { Timing::Eager } else { Timing::Lazy }, code }
}

fn only_argument(expr: &Expr, op: Op) -> Option<&Expr> {
    match expr.kind() {
        ExprKind::Op(own, args) if *own == op && args.len() == 1 => args.first(),
        _ => None,
    }
}

fn failure(reason: String) -> Node {
    Node::Variadic(Op::Fail(reason.into()), Vec::new())
}
