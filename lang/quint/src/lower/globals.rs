//! Top-level names. Each instance has its own copy of the variables and definitions that it reaches.

use super::builtin::variant;
use super::call::{all_values, apply, values};
use super::{Binding, Closure, Frame, Level, Lowerer};
use crate::names::Instance;
use crate::syntax::{self, Builtin, DeclId, DeclKind, ExprKind as Syntax, Fallible, RouteId, Target, syntax_error};
use bmc_ir::{DefId, Definition, Diagnostic, Expr, ExprKind, HashSet, Map, Span, Text, VarId, Variable};

/// A chain of instances, as an index into [`Lowerer::contexts`]. `None` is the main module.
pub type Context = Option<usize>;

impl<'s> Lowerer<'s> {
    pub(super) fn global(
        &mut self,
        id: DeclId,
        route: RouteId,
        args: Vec<Binding<'s>>,
        frame: &Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        let instances = &self.spec.names.routes[route.0 as usize].instances;
        let context = instances.iter().fold(frame.context, |outer, &at| Some(self.contexts.insert_full((outer, at)).0));
        let decl = self.spec.tree.decl(id);
        self.reached.insert((decl.module, context));
        let (id, context) = match &decl.kind {
            DeclKind::Var(_) => {
                let variable = self.variable(id, context);
                let read = if frame.primed { ExprKind::Next(variable) } else { ExprKind::Var(variable) };
                return apply(Expr::new(read, span), args, span);
            }
            DeclKind::Const(_) => self.value_of_constant(id, context, span)?,
            _ => (id, context),
        };
        let body = self.spec.tree.decl(id).body().expect("only types, constants and variables lack a body");
        if !all_values(&args) {
            let level = self.level_of_decl(id);
            let inner = Frame { context, temporal: level == Level::Temporal, ..Frame::default() };
            let closure = Closure { name: Some(self.shown_name(id, context)), expr: body, frame: inner, level };
            return self.expand(&closure, args, frame.primed, span);
        }
        if let (Some(tag), 1) = (constructor_tag(body), args.len()) {
            return Ok(variant(self.model.tag(tag), values(args)?.remove(0), span));
        }
        let def = self.definition(id, context, frame.primed, body)?;
        self.use_definition(def, args, span)
    }

    fn use_definition(&mut self, def: DefId, args: Vec<Binding<'s>>, span: Span) -> Fallible<Expr> {
        let Definition { params, body, .. } = &self.model.definitions[def.0 as usize];
        let call = |args| Expr::new(ExprKind::Call(def, args), span);
        match (params.len(), body.kind()) {
            (0, ExprKind::Const(value)) => Ok(Expr::constant(value.clone(), span)),
            (0, _) => apply(call(Vec::new()), args, span),
            _ if !args.is_empty() => Ok(call(values(args)?)),
            _ => {
                let names: Vec<Text> = params.iter().map(|param| self.model.locals[param.0 as usize].clone()).collect();
                let (params, reads) = names.into_iter().map(|name| self.local(name, span)).unzip();
                Ok(Expr::new(ExprKind::Lambda(params, call(reads)), span))
            }
        }
    }

    fn definition(&mut self, id: DeclId, context: Context, primed: bool, body: &'s syntax::Expr) -> Fallible<DefId> {
        let key = (id, context, primed);
        if let Some(known) = self.definitions.get(&key) {
            let name = &self.spec.tree.decl(id).name;
            return known.ok_or_else(|| {
                syntax_error(name.span, format!("`{}` is defined in terms of itself", name.text)).into()
            });
        }
        self.definitions.insert(key, None);
        let mut frame =
            Frame { context, primed, temporal: self.level_of_decl(id) == Level::Temporal, locals: Vec::new() };
        let (params, body) = body.split_lambda();
        let params = self.bind_all(params, &mut frame);
        let body = self.expr(body, &mut frame).inspect_err(|_| _ = self.definitions.remove(&key))?;
        let def = DefId(self.model.definitions.len() as u32);
        self.model.definitions.push(Definition { name: self.shown_name(id, context), params, body });
        self.definitions.insert(key, Some(def));
        Ok(def)
    }

    /// The instances of a context, innermost first, each with the context that it was made in.
    fn instances(&self, context: Context) -> impl Iterator<Item = (&'s Instance, Context)> {
        let link = |context: Context| context.map(|at| self.contexts[at]);
        let links = std::iter::successors(link(context), move |(outer, _)| link(*outer));
        links.map(|(outer, instance)| (&self.spec.names.instances[instance], outer))
    }

    /// A declaration's name after the aliases of its instances.
    pub(super) fn shown_name(&self, id: DeclId, context: Context) -> Text {
        let aliases = self.instances(context).filter_map(|(instance, _)| instance.alias.as_ref());
        aliases.fold(self.spec.tree.decl(id).name.text.clone(), |name, alias| format!("{alias}::{name}").into())
    }

    /// The override that the nearest instance has for a constant, and where it is evaluated.
    fn value_of_constant(&self, constant: DeclId, context: Context, span: Span) -> Fallible<(DeclId, Context)> {
        let value = |instance: &Instance| {
            instance.overrides.iter().rfind(|(target, _)| *target == constant).map(|(_, value)| *value)
        };
        let nearest = self.instances(context).find_map(|(instance, outer)| Some((value(instance)?, outer)));
        // As in Quint's evaluator, a module that is imported as it is sees the main module's instance too.
        let only_one = || {
            let mut values =
                self.spec.names.instances.iter().filter(|instance| instance.host == self.main).filter_map(value);
            values.next().filter(|_| values.next().is_none()).map(|value| (value, None))
        };
        nearest.or_else(only_one).ok_or_else(|| {
            let decl = self.spec.tree.decl(constant);
            let (name, module) = (&decl.name.text, &self.spec.tree.modules[decl.module.0].name.text);
            let fault = syntax_error(decl.name.span, format!("the constant `{name}` has no value")).with_help(format!(
                "check a module that has `import {module}({name} = ..).*`, and name it with --main"
            ));
            Diagnostic { related: vec![(span, "it is needed here".into())], ..fault }.into()
        })
    }

    fn variable(&mut self, id: DeclId, context: Context) -> VarId {
        VarId(self.variables.insert_full((id, context)).0 as u32)
    }

    /// Names variables as `quint run` does, by their nearest instance. Where that is ambiguous, all instances count,
    /// and then the module.
    pub(super) fn declare_variables(&mut self) {
        let tree = &self.spec.tree;
        let spellings = |&(id, context): &(DeclId, Context)| {
            let decl = tree.decl(id);
            let prefixed = |name, (instance, _): (&Instance, _)| format!("{}{name}", instance.prefix);
            let [near, far] = [1, usize::MAX]
                .map(|most| self.instances(context).take(most).fold(decl.name.text.to_string(), prefixed));
            let full = format!("{}::{far}", tree.modules[decl.module.0].name.text);
            [near, far, full]
        };
        let spellings: Vec<[String; 3]> = self.variables.iter().map(spellings).collect();
        let mut users = Map::<&str, HashSet<usize>>::default();
        for (at, names) in spellings.iter().enumerate() {
            names.iter().for_each(|name| _ = users.entry(name).or_default().insert(at));
        }
        for (at, (names, &(id, _))) in spellings.iter().zip(&self.variables).enumerate() {
            let unique = names.iter().find(|name| users[name.as_str()].len() == 1);
            let name = unique.map_or_else(|| format!("{}_{at}", names[2]), String::clone).into();
            self.model.variables.push(Variable {
                name,
                span: tree.decl(id).name.span,
                frozen: false,
                hint: self.types.hint(id),
            });
        }
    }
}

/// The tag, if the operator does nothing but wrap its argument in a variant.
fn constructor_tag(operator: &syntax::Expr) -> Option<&Text> {
    let ([_], body) = operator.split_lambda() else { return None };
    let Syntax::Builtin(Builtin::Variant, args) = &body.kind else { return None };
    let [tag, payload] = &args[..] else { return None };
    tag.as_str().filter(|_| matches!(&payload.kind, Syntax::Name(name) if matches!(name.target, Target::Local(_))))
}
