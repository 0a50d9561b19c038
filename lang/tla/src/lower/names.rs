//! Follows a name through instances, substitutions and overrides to what it stands for.

use super::env::{Closure, Context, Env, Frame, InstanceId, Lowered, Mode, Source};
use super::overrides::Replacement;
use super::{Lowerer, is_trivial};
use crate::primitive::Primitive;
use crate::resolve::{Level, Meaning};
use crate::syntax::{Definition, Form, Node, Symbol, Use};
use crate::{Fallible, other_error};
use bmc_ir::{Expr, ExprKind, Span, VarId};
use std::rc::Rc;

pub enum Target<'a> {
    Value(Expr),
    Variable(VarId),
    Primitive(&'a Primitive),
    /// An argument, or a definition in a LET that has no parameters: a frame and a position in it.
    Lazy(Rc<Frame<'a>>, usize),
    Operator(Closure<'a>),
}

fn operator<'a>(definition: &'a Definition, env: Env<'a>) -> Target<'a> {
    Target::Operator(Closure { definition, env, pointwise: false })
}

/// The use that a node is, if it has no arguments anywhere.
pub fn plain_use(node: &Node) -> Option<&Use> {
    match &node.form {
        Form::Use(used) if used.args.is_empty() && used.route.iter().all(|(_, args)| args.is_empty()) => Some(used),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn used(&mut self, used: &'a Use, env: &Env<'a>, mode: Mode, span: Span) -> Fallible<Expr> {
        if let Some(symbol) = self.asked_variable(used, env, mode) {
            return Ok(self.hypothetical(symbol, span));
        }
        let mut frames = Vec::new();
        let mut place = env.clone();
        for (instance, args) in &used.route {
            let args = args.iter().map(|arg| Source::Argument(arg, env.clone()));
            frames.extend(self.enter(*instance, args, &mut place, mode));
        }
        let expr = match self.target(used.symbol, &place, span)? {
            Target::Value(value) if used.args.is_empty() || matches!(value.kind(), ExprKind::Const(_)) => {
                Expr::new(value.kind().clone(), span)
            }
            Target::Value(value) => Expr::new(ExprKind::Apply(value, self.operands(&used.args, env, mode)?), span),
            Target::Variable(variable) => self.variable(variable, mode, span),
            Target::Primitive(Primitive::Refused(reason)) => {
                let name = &self.catalog[used.symbol].name.text;
                return Err(other_error(span, format!("`{name}` cannot be checked: {reason}")));
            }
            Target::Primitive(primitive) => self.primitive(primitive, &used.args, env, mode, span)?,
            Target::Lazy(frame, position) => self.read(&frame, position, mode, span)?,
            Target::Operator(closure) => self.call(closure, &used.args, env, mode, span)?,
        };
        Ok(frames.iter().rev().fold(expr, |expr, frame| self.close(frame, expr)))
    }

    fn variable(&mut self, variable: VarId, mode: Mode, span: Span) -> Expr {
        let is_next = mode.primed && !self.model.variables[variable.0 as usize].frozen;
        self.reach(if is_next { Level::Action } else { Level::State });
        Expr::new(if is_next { ExprKind::Next(variable) } else { ExprKind::Var(variable) }, span)
    }

    /// The variable that a name stands for, if it is primed under an ENABLED of its own module.
    pub(super) fn asked_variable(&self, used: &Use, env: &Env<'a>, mode: Mode) -> Option<Symbol> {
        let asking = mode.asking.filter(|_| mode.primed)?;
        let (mut symbol, mut place) = (used.symbol, env);
        while matches!(self.catalog[symbol].meaning, Meaning::Variable(_)) {
            let (definition, context) = substitution(symbol, place)?;
            if InstanceId::of(context) == asking {
                return Some(symbol);
            }
            (symbol, place) = (plain_use(&definition.body)?.symbol, &context.outer);
        }
        None
    }

    fn hypothetical(&mut self, symbol: Symbol, span: Span) -> Expr {
        let (model, name) = (&mut self.model, &self.catalog[symbol].name.text);
        let variable = *self.hypothetical.entry(symbol).or_insert_with(|| {
            model.hypothetical.push(name.clone());
            VarId((model.variables.len() + model.hypothetical.len() - 1) as u32)
        });
        self.reach(Level::Action);
        Expr::new(ExprKind::Next(variable), span)
    }

    /// Moves `place` into an instance. If that has parameters, their frame is returned, for the caller to close.
    fn enter(
        &mut self,
        symbol: Symbol,
        args: impl Iterator<Item = Source<'a>>,
        place: &mut Env<'a>,
        mode: Mode,
    ) -> Option<Rc<Frame<'a>>> {
        let (instance, mut outer) = match &self.catalog[symbol].meaning {
            Meaning::Instance(instance) => (&**instance, place.top()),
            _ => match place.slot(symbol).map(|(frame, at)| (frame, &frame.slots[at].source))? {
                (frame, Source::Instance(instance)) => (*instance, frame.env()),
                _ => return None,
            },
        };
        let frame = (!instance.params.is_empty())
            .then(|| Frame::new(&outer, mode, instance.params.iter().map(|param| param.symbol).zip(args)));
        outer = frame.as_ref().map_or(outer, Frame::env);
        let next = self.contexts.len() as u32 + 1;
        let id = outer.closed_id().map(|parent| *self.contexts.entry((parent, symbol)).or_insert(next));
        *place = Env { context: Some(Rc::new(Context { instance, outer, id })), ..Env::default() };
        frame
    }

    /// The place reached through instances that have no parameters.
    pub(super) fn inside(&mut self, route: impl IntoIterator<Item = Symbol>, from: &Env<'a>) -> Env<'a> {
        let mut place = from.clone();
        for instance in route {
            self.enter(instance, std::iter::empty(), &mut place, Mode::default());
        }
        place
    }

    pub(super) fn plain_target(&mut self, used: &Use, env: &Env<'a>, span: Span) -> Fallible<Target<'a>> {
        let place = self.inside(used.route.iter().map(|(instance, _)| *instance), env);
        self.deeper(span, |lowerer| lowerer.target(used.symbol, &place, span))
    }

    fn target(&mut self, symbol: Symbol, place: &Env<'a>, span: Span) -> Fallible<Target<'a>> {
        let entry = &self.catalog[symbol];
        if let Some((definition, context)) =
            entry.is_parameter_of_module().then(|| substitution(symbol, place)).flatten()
        {
            return match plain_use(&definition.body) {
                Some(alias) if definition.params.is_empty() => self.plain_target(alias, &context.outer, span),
                _ => Ok(operator(definition, context.outer.clone())),
            };
        }
        match self.replacement(symbol, place) {
            Some(Replacement::Value(value)) => return Ok(Target::Value(Expr::constant(value.clone(), span))),
            Some(Replacement::Symbol(route, other)) => {
                let place = self.inside(route.iter().copied(), &Env::default());
                return self.deeper(span, |lowerer| lowerer.target(other, &place, span));
            }
            Some(Replacement::Alias(other)) => return self.deeper(span, |lowerer| lowerer.target(other, place, span)),
            None => {}
        }
        match &entry.meaning {
            Meaning::Primitive(primitive) => Ok(Target::Primitive(primitive)),
            Meaning::Definition(definition) if entry.is_built_in => Ok(operator(definition, Env::default())),
            Meaning::Definition(definition) => Ok(operator(definition, place.top())),
            Meaning::Constant(_) | Meaning::Variable(_) => {
                self.variables.get(&symbol).map(|&variable| Target::Variable(variable)).ok_or_else(|| {
                    let error =
                        other_error(entry.name.span, format!("the constant `{}` has no value", entry.name.text));
                    Box::new(error.with_help("give it one in a configuration file, or constrain it with --cinit"))
                })
            }
            _ => local_target(symbol, place)
                .ok_or_else(|| other_error(span, format!("`{}` has no value here", entry.name.text))),
        }
    }

    /// Lowers a lazy slot, once for each mode, and gives the position of the result in the slot.
    pub(super) fn force(&mut self, frame: &Rc<Frame<'a>>, position: usize, mode: Mode) -> Fallible<usize> {
        let slot = &frame.slots[position];
        let fits = |known: &Lowered| {
            known.mode == mode || (known.level == Level::Constant && mode.operand && mode.asking.is_none())
        };
        if let Some(known) = slot.lowered.borrow().iter().position(fits) {
            return Ok(known);
        }
        let earlier_picks = self.generator.picks.len();
        let (expr, level) = self.measured(|lowerer| match &slot.source {
            Source::Argument(node, env) => lowerer.expr(node, env, mode),
            Source::Definition(definition) => lowerer.body(definition, &frame.env(), mode),
            Source::Value(value) => Ok(value.clone()),
            Source::Instance(instance) => Err(other_error(instance.module.span, "an instance has no value")),
        })?;
        frame.picks.borrow_mut().extend(self.generator.picks.drain(earlier_picks..));
        let mut lowered = slot.lowered.borrow_mut();
        lowered.push(Lowered { mode, expr, level, local: None });
        Ok(lowered.len() - 1)
    }

    /// A lazy slot as a shared local if its value is all that matters, and otherwise written out.
    fn read(&mut self, frame: &Rc<Frame<'a>>, position: usize, mode: Mode, span: Span) -> Fallible<Expr> {
        let index = self.force(frame, position, mode)?;
        let slot = &frame.slots[position];
        let Lowered { expr, level, local, .. } = &mut slot.lowered.borrow_mut()[index];
        self.reach(*level);
        let by_name_from = if mode.worlds == frame.mode.worlds { frame.mode.by_name_from() } else { Level::State };
        let name = &self.catalog[slot.symbol].name.text;
        if is_trivial(expr) {
            return Ok(expr.clone());
        } else if *level >= by_name_from {
            let is_action = !mode.operand && *level == Level::Action && matches!(slot.source, Source::Definition(_));
            return Ok(if is_action {
                Expr::new(ExprKind::Named(name.clone(), expr.clone()), span)
            } else {
                expr.clone()
            });
        }
        let local = *local.get_or_insert_with(|| {
            let local = self.model.local(name.clone());
            frame.lets.borrow_mut().push((local, expr.clone()));
            local
        });
        Ok(Expr::new(ExprKind::Local(local), span))
    }
}

fn substitution<'e, 'a>(parameter: Symbol, place: &'e Env<'a>) -> Option<(&'a Definition, &'e Context<'a>)> {
    // A module nested in another shares the parameters of the outer one.
    std::iter::successors(place.context.as_deref(), |context| context.outer.context.as_deref()).find_map(|context| {
        let (_, definition) = context.instance.substitutions.iter().find(|(other, _)| *other == parameter)?;
        Some((definition, context))
    })
}

fn local_target<'a>(symbol: Symbol, place: &Env<'a>) -> Option<Target<'a>> {
    let (frame, position) = place.slot(symbol)?;
    Some(match &frame.slots[position].source {
        Source::Value(value) => Target::Value(value.clone()),
        Source::Argument(Node { form: Form::Lambda(lambda), .. }, env) => operator(lambda, env.clone()),
        Source::Definition(definition) if !definition.params.is_empty() => operator(definition, frame.env()),
        _ => Target::Lazy(frame.clone(), position),
    })
}
