//! The one expression walker behind every encoding: symbolic execution of the IR.

mod action;
mod binders;
mod calls;
mod commute;
mod doubt;
mod extent;
mod lazy;
mod listing;
mod membership;
mod ops;
mod path;
mod pick;
mod scope;
mod size;
mod watch;

pub use action::Picks;
pub(crate) use path::Path;
pub use watch::{Landmark, Visit, Watch};

use crate::value::{Eval, Node, Sym, Values};
use bmc_eval::Program;
use bmc_ir::{Action, Arm, Binder, Expr, ExprKind, Map, Op, Span, Stop, Value, VarId, with_stack};
use bmc_smt::{Bool, Cell};
use calls::{Cached, Callee, Closure, Key, Reads};
use doubt::Doubt;
use scope::Scope;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) type Walked<T = Eval> = Result<T, Stop>;

/// Values for the variables, with a number that changes whenever they do.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    /// Persistent, since paths fork and each assignment changes one entry.
    pub values: imbl::Vector<Option<Eval>>,
    stamp: u32,
}

pub(crate) struct Walker {
    pub values: Values,
    pub program: Arc<Program>,
    pub trail: watch::Trail,
    pub doubt: Doubt,
    /// How far unbounded recursions and ranges are followed. Past it they count as undefined.
    pub capacity: usize,
    /// For each cut at the capacity, a condition without which it does not matter.
    pub cuts: Vec<Bool>,
    /// The fresh variables that picks have made.
    pub inputs: Vec<Cell>,
    /// Whether a pick has been an integer term. Copies of an action would then each repeat its arithmetic.
    picks_numbers: bool,
    /// `None` in an initial condition, where the current state is the one being built.
    current: Option<Frame>,
    next: Frame,
    stamps: u32,
    /// What the computation under way has read, for caching it.
    reads: Reads,
    /// Conditions without which the expression being walked does not matter.
    conditions: Vec<Bool>,
    /// For each operator being evaluated, how many conditions there were at each of its nested calls.
    active: Map<Callee, Vec<usize>>,
    cache: Map<Key, Cached>,
    closures: Vec<Closure>,
    /// By the id of the expression, which the entry keeps alive.
    literals: Map<usize, (Expr, Sym)>,
    actions: Map<usize, (Expr, Rc<Action>)>,
    commuting: Map<usize, (Expr, bool)>,
    /// The operator being applied, for messages.
    place: Span,
}

impl Walker {
    pub fn new(program: Arc<Program>, values: Values, capacity: usize) -> Walker {
        Walker {
            values,
            program,
            trail: watch::Trail::default(),
            doubt: Doubt::default(),
            capacity,
            cuts: Vec::new(),
            inputs: Vec::new(),
            picks_numbers: false,
            current: None,
            next: Frame::default(),
            stamps: 0,
            reads: Reads::default(),
            conditions: Vec::new(),
            active: Map::default(),
            cache: Map::default(),
            closures: Vec::new(),
            literals: Map::default(),
            actions: Map::default(),
            commuting: Map::default(),
            place: Span::NONE,
        }
    }

    pub fn frame(&mut self, values: imbl::Vector<Option<Eval>>) -> Frame {
        self.stamps += 1;
        Frame { values, stamp: self.stamps }
    }

    /// Sets the states that variables are read from.
    pub fn enter(&mut self, current: Option<Frame>, next: Frame) {
        (self.current, self.next) = (current, next);
        self.conditions.clear();
        self.active.clear();
    }

    pub fn closed(&mut self, expr: &Expr) -> Walked {
        let result = self.eval(expr, &Scope::default())?;
        let result = self.settled(result)?;
        self.values.check().map(|()| result)
    }

    fn eval(&mut self, expr: &Expr, scope: &Scope) -> Walked {
        self.visit_expression(expr);
        match expr.kind() {
            ExprKind::Const(value) => Ok(self.literal(expr, value).into()),
            ExprKind::Var(variable) => Ok(self.read(*variable, false)),
            ExprKind::Next(variable) => Ok(self.read(*variable, true)),
            ExprKind::Local(local) => self.local(*local, scope),
            _ => {
                self.values.check()?;
                with_stack(|| self.compound(expr, scope))
            }
        }
    }

    fn compound(&mut self, expr: &Expr, scope: &Scope) -> Walked {
        match expr.kind() {
            ExprKind::Op(op, args) => self.operator(op, args, expr, scope),
            ExprKind::Call(definition, args) => {
                let args = self.arguments(args, scope)?;
                self.call(Callee::Definition(*definition), args)
            }
            ExprKind::Lambda(params, body) => Ok(self.closure(params, body, scope).into()),
            ExprKind::Apply(operator, args) => {
                let (operator, args) = (self.eval(operator, scope)?, self.arguments(args, scope)?);
                let result = self.each_case(operator.value, |walker, case| walker.apply(case, args.clone()))?;
                Ok(self.values.tainted(result, operator.undefined))
            }
            ExprKind::Let(local, value, body) => self.eval(body, &scope.defer(*local, value, self.conditions.len())),
            ExprKind::Bind(binder, local, collection, body) => {
                let collection = self.eval(collection, scope)?;
                self.place = expr.span();
                let result = self.bind(*binder, *local, collection.value, body, scope)?;
                Ok(self.values.tainted(result, collection.undefined))
            }
            ExprKind::Fold(fold) => self.fold(fold, scope),
            ExprKind::Match(variant, arms, default) => {
                let variant = self.eval(variant, scope)?;
                let cases = self.match_cases(variant, arms, default.as_ref(), scope);
                let result = self.branches(&cases.value)?;
                Ok(self.values.tainted(result, cases.undefined))
            }
            ExprKind::Named(_, body) => self.eval(body, scope),
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Next(_) | ExprKind::Local(_) => self.eval(expr, scope),
        }
    }

    fn literal(&mut self, expr: &Expr, value: &Value) -> Sym {
        self.literals.entry(expr.id()).or_insert_with(|| (expr.clone(), self.values.import(value))).1
    }

    fn read(&mut self, variable: VarId, primed: bool) -> Eval {
        let frame = match &self.current {
            Some(current) if !primed => {
                self.reads.current = true;
                current
            }
            _ => {
                self.reads.next = true;
                &self.next
            }
        };
        frame.values.get(variable.0 as usize).copied().flatten().unwrap_or(Eval::UNDEFINED)
    }

    fn condition(&mut self, expr: &Expr, scope: &Scope) -> Walked<Eval<Bool>> {
        let result = self.eval(expr, scope)?;
        Ok(self.values.truth(result))
    }

    /// Walks something that matters only where `condition` holds.
    fn under<T>(&mut self, condition: Bool, walk: impl FnOnce(&mut Walker) -> Walked<T>) -> Walked<T> {
        let before = self.conditions.len();
        self.conditions.extend((condition != Bool::TRUE).then_some(condition));
        let result = walk(self);
        self.conditions.truncate(before);
        result
    }

    /// Evaluates the bodies of exclusive cases and merges the results.
    fn branches(&mut self, cases: &[Case<Expr>]) -> Walked {
        let mut results = Vec::with_capacity(cases.len());
        for (guard, body, scope) in cases {
            if self.is_open(*guard) {
                results.push((*guard, self.under(*guard, |walker| walker.eval(body, scope))?));
            }
        }
        Ok(self.values.merge_eval(&results))
    }

    /// The arms that a variant may take. Undefined where it takes none.
    fn match_cases<'b, Body>(
        &mut self,
        variant: Eval,
        arms: &'b [Arm<Body>],
        default: Option<&'b Body>,
        scope: &Scope,
    ) -> Eval<Vec<Case<'b, Body>>> {
        let mut cases = Vec::new();
        let mut tags = Vec::with_capacity(arms.len());
        for arm in arms {
            let tag = self.values.import(&Value::Str(arm.tag.clone()));
            if tags.contains(&tag) {
                continue;
            }
            tags.push(tag);
            let payload = self.values.on_table(variant.value, |values, table| values.lookup(table, tag));
            if payload.undefined != Bool::TRUE {
                cases.push((!payload.undefined, &arm.body, scope.bind(arm.payload, payload.value.into())));
            }
        }
        let unmatched = self.values.on_table(variant.value, |values, table| {
            let others = table.rows.iter().filter(|row| !tags.contains(&row.key));
            let unmatched = values.terms.any(others.map(|row| row.present));
            values.bool(unmatched).into()
        });
        let unmatched = self.values.truth(unmatched);
        let undefined = match default {
            Some(body) => {
                cases.push((unmatched.value, body, scope.clone()));
                unmatched.undefined
            }
            None => self.values.terms.or(unmatched.undefined, unmatched.value),
        };
        Eval { value: cases, undefined: self.values.terms.or(variant.undefined, undefined) }
    }

    /// As [`Values::lift`], for operations that walk expressions.
    fn each_case(&mut self, value: Sym, mut operation: impl FnMut(&mut Walker, Sym) -> Walked) -> Walked {
        let Node::Choice(cases) = self.values.node(value).clone() else { return operation(self, value) };
        let mut results = Vec::with_capacity(cases.len());
        for &(guard, case) in cases.iter() {
            let matters = if self.is_watching() { guard } else { Bool::TRUE };
            results.push((guard, self.under(matters, |walker| operation(walker, case))?));
        }
        Ok(self.values.select_eval(&results))
    }

    fn operator(&mut self, op: &Op, args: &[Expr], expr: &Expr, scope: &Scope) -> Walked {
        match (op, args) {
            (Op::And | Op::Or | Op::Implies, _) => {
                // Each is a disjunction once the right arguments are negated.
                let negates = |at: usize| *op == Op::And || (*op == Op::Implies && at == 0);
                let result = self.any_of(args.iter().enumerate(), |walker, (at, arg)| {
                    walker.condition(arg, scope).map(|part| if negates(at) { !part } else { part })
                })?;
                Ok(self.values.boolean(if *op == Op::And { !result } else { result }))
            }
            (Op::If, [condition, then, otherwise]) => {
                let Eval { value, undefined } = self.condition(condition, scope)?;
                let result = match value.constant() {
                    _ if undefined == Bool::TRUE => Eval::UNDEFINED,
                    Some(truth) => self.eval(if truth { then } else { otherwise }, scope)?,
                    None => self.branches(&[(value, then, scope.clone()), (!value, otherwise, scope.clone())])?,
                };
                Ok(self.values.tainted(result, undefined))
            }
            (Op::Except, [table, key, value]) => self.except(table, key, value, scope),
            (Op::Flatten, [sets]) if let ExprKind::Bind(Binder::Map, local, indices, set) = sets.kind() => {
                self.union_of_images(*local, indices, set, scope)
            }
            (Op::Enabled, [action]) => self.enabled(action, scope),
            _ => {
                let args = self.arguments(args, scope)?;
                let undefined = self.values.terms.any(args.iter().map(|arg| arg.undefined));
                if undefined == Bool::TRUE {
                    return Ok(Eval::UNDEFINED);
                }
                self.place = expr.span();
                let result =
                    self.strict(op, &args.iter().map(|arg| arg.value).collect::<smallvec::SmallVec<Sym, 4>>())?;
                if let Err(Stop::Limit(what)) = self.values.check() {
                    return Err(self.limit(&what));
                }
                Ok(self.values.tainted(result, undefined))
            }
        }
    }

    /// The disjunction of `part` over the items, walked only until one is surely true.
    fn any_of<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        mut part: impl FnMut(&mut Walker, T) -> Walked<Eval<Bool>>,
    ) -> Walked<Eval<Bool>> {
        self.under(Bool::TRUE, |walker| {
            let mut parts = Vec::new();
            for item in items {
                let result = part(walker, item)?;
                match walker.values.terms.and(result.value, !result.undefined) {
                    Bool::TRUE => return Ok(Bool::TRUE.into()),
                    Bool::FALSE => {}
                    settles => walker.conditions.push(!settles),
                }
                parts.push(result);
            }
            Ok(walker.values.disjunction(&parts))
        })
    }

    /// A limit that the operator being applied has met.
    fn limit(&self, what: &str) -> Stop {
        let sources = &self.program.model().sources;
        Stop::Limit(match sources.position(self.place) {
            Some(at) => format!("{what}, at {}:{}:{}", at.file, at.line, at.column),
            None => what.to_owned(),
        })
    }
}

/// One way through an `if` or a `match`: when it is taken, its body, and the names in scope there.
type Case<'b, Body> = (Bool, &'b Body, Scope);
