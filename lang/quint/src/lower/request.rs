//! Turns a request into a model: picks the main module, and finds the initial condition, the step and the properties.

use super::{Frame, Level, Lowerer, unsupported};
use crate::names::{Entry, Scope, suggest};
use crate::syntax::{
    self, DeclKind, ExprKind as Syntax, Fallible, Item, ModuleId, Qualifier, RouteId, Tree, TypeKind, Words,
    syntax_error,
};
use crate::types::Types;
use crate::{QuintSpec, parse};
use bmc_ir::{
    Budget, Diagnostic, Dialect, Expr, Frontend, Map, Model, Op, Property, Rejection, Request, Sources, Span, Stage,
    Text,
};

/// What an expression of the request is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Init,
    Step,
    Invariant,
    Observation,
    Temporal,
    Expression,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Role::Init => "init",
            Role::Step => "step",
            Role::Invariant => "invariant",
            Role::Observation => "observation",
            Role::Temporal => "temporal",
            Role::Expression => "expression",
        }
    }
}

/// An expression of the request, with its names resolved.
struct Question {
    role: Role,
    text: Text,
    expr: syntax::Expr,
}

impl Frontend for QuintSpec {
    fn lower(&self, request: &Request, budget: &Budget) -> Result<Model, Rejection> {
        let mut sources = self.sources.clone();
        match self.model(request, &mut sources, budget) {
            Ok(model) => Ok(Model { sources, enforces_assumptions: false, ..model }),
            Err(diagnostics) => Err(Rejection { sources, diagnostics }),
        }
    }
}

impl QuintSpec {
    fn model(&self, request: &Request, sources: &mut Sources, budget: &Budget) -> Result<Model, Vec<Diagnostic>> {
        let main = self.main_module(request.main.as_deref()).map_err(crate::alone)?;
        let mut words = self.words.clone();
        let texts = self.texts(request, main).map_err(crate::alone)?;
        let ask = |(role, text)| self.question(role, text, main, sources, &mut words);
        let questions = texts.into_iter().map(ask).collect::<Result<Vec<_>, _>>()?;
        let mut types = self.types.clone();
        for Question { role, expr, .. } in &questions {
            types.expression(&self.tree, expr, *role != Role::Expression).map_err(crate::alone)?;
            self.effects.expression(&self.tree, &self.names, expr).map_err(crate::alone)?;
        }
        let mut lowerer = Lowerer::new(self, &types, main, budget);
        lowerer.answer(&questions, request.tests.then_some(&self.names.scopes[main.0])).map_err(crate::alone)?;
        Ok(lowerer.model)
    }

    fn main_module(&self, asked: Option<&str>) -> Fallible<ModuleId> {
        let wanted = asked.unwrap_or(&self.default_main);
        let names = self.tree.modules.iter().map(|module| &*module.name.text);
        names.clone().position(|name| name == wanted).map(ModuleId).ok_or_else(|| {
            let fault = syntax_error(Span::NONE, format!("there is no module named `{wanted}`"))
                .with_help(format!("choose one with --main: {}", names.clone().collect::<Vec<_>>().join(", ")));
            if asked.is_some() { suggest(fault, wanted, names) } else { fault }.into()
        })
    }

    /// The names in a scope that were declared with `qualifier`.
    fn declared(&self, main: ModuleId, qualifier: Qualifier) -> impl Iterator<Item = (&str, &Entry)> {
        let entries = self.names.scopes[main.0].iter().map(|(name, entry)| (&**name, entry));
        entries.filter(move |(_, entry)| self.tree.decl(entry.decl).qualifier() == Some(qualifier))
    }

    /// `name`, if the module has it. `quint compile` defines such names for the options that it was given.
    fn compiled(&self, main: ModuleId, name: &'static str) -> Option<&'static str> {
        self.names.scopes[main.0].contains_key(&Text::from(name)).then_some(name)
    }

    /// The text of each expression to lower, with defaults filled in.
    fn texts(&self, request: &Request, main: ModuleId) -> Fallible<Vec<(Role, Text)>> {
        if request.constant_init.is_some() {
            return unsupported(Span::NONE, "--cinit is for TLA+; Quint sets constants with `import M(N = ..).*`");
        }
        let mut texts = Vec::new();
        for (role, given, compiled) in [(Role::Init, &request.init, "q::init"), (Role::Step, &request.step, "q::step")]
        {
            if !request.tests {
                let default = self.compiled(main, compiled).unwrap_or(role.name());
                texts.push((role, self.action_text(role, given.as_deref().unwrap_or(default), main)?.into()));
            }
        }
        let compiled = self.compiled(main, "q::inv").map(|name| vec![name.to_owned()]);
        for (role, given, qualifier) in [
            (Role::Invariant, &request.invariants.clone().or(compiled), Qualifier::Invariant),
            (Role::Observation, &request.observations, Qualifier::Observation),
        ] {
            let declared = self
                .declared(main, qualifier)
                .filter(|(name, _)| given.is_none() && !request.tests && !name.contains("::"));
            texts.extend(declared.map(|(name, _)| (role, name.into())));
            texts.extend(given.iter().flatten().map(|text| (role, text.as_str().into())));
        }
        texts.extend(request.temporal.iter().flatten().map(|text| (Role::Temporal, text.as_str().into())));
        texts.extend(request.expressions.iter().map(|text| (Role::Expression, text.as_str().into())));
        Ok(texts)
    }

    /// Passes `text` on, unless it is the default name of `init` or `step` and the module has no such action.
    fn action_text<'r>(&self, role: Role, text: &'r str, main: ModuleId) -> Fallible<&'r str> {
        let found = self.names.scopes[main.0].get(&Text::from(text)).map(|entry| self.tree.decl(entry.decl));
        if text != role.name() || found.is_some_and(|decl| decl.qualifier() == Some(Qualifier::Action)) {
            return Ok(text);
        }
        let module = &self.tree.modules[main.0].name;
        let is_plain =
            |entry: &Entry| self.tree.decl(entry.decl).body().is_some_and(|body| body.split_lambda().0.is_empty());
        let show = |(name, entry)| if is_plain(entry) { format!("`{name}`") } else { format!("`{name}(..)`") };
        let actions: Vec<String> = self.declared(main, Qualifier::Action).map(show).collect();
        let mut message = format!("the module `{}` has no action `{text}`", module.text);
        if !actions.is_empty() {
            message += &format!("; its actions are {}", actions.join(", "));
        }
        let plain = self.declared(main, Qualifier::Action).filter(|(name, entry)| is_plain(entry) && *name != "init");
        let choices: Vec<&str> = plain.map(|(name, _)| name).collect();
        let help = match choices.iter().find(|name| name.to_lowercase().ends_with(text)) {
            Some(near) => format!("name one, as in --{text}={near}"),
            None if role == Role::Step && !choices.is_empty() => {
                format!("name one with --step, or combine them: --step='any {{ {} }}'", choices.join(", "))
            }
            None => format!("name an action with --{text}, or another module with --main"),
        };
        Err(syntax_error(found.map_or(module.span, |decl| decl.name.span), message).with_help(help).into())
    }

    fn question(
        &self,
        role: Role,
        text: Text,
        main: ModuleId,
        sources: &mut Sources,
        words: &mut Words,
    ) -> Result<Question, Vec<Diagnostic>> {
        let (file, source) = sources.add(&format!("<{}>", role.name()), &text);
        let mut expr = parse::expression(file, &source, words).map_err(crate::alone)?;
        self.names.resolve_in(main, &mut expr)?;
        Ok(Question { role, text, expr })
    }
}

impl<'s> Lowerer<'s> {
    fn new(spec: &'s QuintSpec, types: &'s Types, main: ModuleId, budget: &'s Budget) -> Self {
        Lowerer {
            spec,
            types,
            budget,
            model: Model {
                tags: ranked_tags(&spec.tree),
                ..Model::new(spec.tree.modules[main.0].name.text.clone(), Dialect::Quint)
            },
            main,
            contexts: Default::default(),
            variables: Default::default(),

            definitions: Default::default(),
            levels: Default::default(),
            reached: [(main, None)].into_iter().collect(),
            nodes: 0,
            depth: 0,
        }
    }

    fn answer(&mut self, questions: &'s [Question], tests: Option<&Scope>) -> Fallible<()> {
        for question in questions {
            let property = Property { name: question.text.clone(), expr: self.question(question)? };
            match question.role {
                Role::Init => self.model.init = property.expr,
                Role::Step => self.model.step = property.expr,
                Role::Invariant => self.model.invariants.push(property),
                Role::Observation => self.model.observations.push(property),
                Role::Temporal => self.model.temporal.push(property),
                Role::Expression => self.model.expressions.push(property),
            }
        }
        tests.into_iter().flat_map(Scope::values).try_for_each(|entry| self.test(entry))?;
        self.assumptions()?;
        self.declare_variables();
        Ok(())
    }

    fn question(&mut self, Question { role, text, expr }: &'s Question) -> Fallible<Expr> {
        let level = self.level(expr, &Frame::default());
        let fault = |reason: &str| {
            Diagnostic::new(Stage::Type, expr.span, format!("`{text}` cannot be the {}: {reason}", role.name()))
        };
        match (role, level) {
            (Role::Invariant | Role::Observation, Level::Action) => {
                let help = "it must hold of one state; to speak of a step, keep the old value in a variable of its own";
                Err(fault("it primes a variable").with_help(help).into())
            }
            (Role::Invariant | Role::Observation | Role::Init | Role::Step, Level::Temporal) => {
                Err(fault("it is a temporal formula").with_help("check it with --temporal").into())
            }
            _ => self.expr(expr, &mut Frame { temporal: level == Level::Temporal, ..Frame::default() }),
        }
    }

    /// Adds a definition to the tests if it is a run or is named like a test. One that cannot be lowered just fails.
    fn test(&mut self, entry: &Entry) -> Fallible<()> {
        let decl = self.spec.tree.decl(entry.decl);
        let DeclKind::Def(def) = &decl.kind else { return Ok(()) };
        if matches!(def.body.kind, Syntax::Lambda(..))
            || def.qualifier != Qualifier::Run && !decl.name.text.ends_with("Test")
        {
            return Ok(());
        }
        let expr = or_undefined(self.global(entry.decl, entry.route, Vec::new(), &Frame::default(), decl.name.span))?;
        let name = format!("{}{}", self.spec.names.routes[entry.route.0 as usize].prefix, decl.name.text).into();
        self.model.tests.push(Property { name, expr });
        Ok(())
    }

    /// Adds the assumptions of every module reached, but for those about variables or constants without a value.
    fn assumptions(&mut self) -> Fallible<()> {
        let tree = &self.spec.tree;
        let mut done = 0;
        while let Some(&(module, context)) = self.reached.get_index(done) {
            done += 1;
            for item in &tree.modules[module.0].items {
                let &Item::Decl(id) = item else { continue };
                let (DeclKind::Assume(claim), true) = (&tree.decl(id).kind, self.spec.effects.is_pure(id)) else {
                    continue;
                };
                let lowered =
                    self.global(id, RouteId::default(), Vec::new(), &Frame { context, ..Frame::default() }, claim.span);
                if !lowered.as_ref().is_err_and(|fault| fault.stage == Stage::Syntax) {
                    let expr = or_undefined(lowered)?;
                    self.model.assumptions.push(Property { name: self.shown_name(id, context), expr });
                }
            }
        }
        Ok(())
    }
}

/// Ranks each tag by its place in the first sum type that has it, so that variants sort as they are declared.
fn ranked_tags(tree: &Tree) -> Map<Text, Text> {
    let mut tags = Map::default();
    for decl in &tree.decls {
        if let DeclKind::Type(_, Some(syntax::Type { kind: TypeKind::Sum(variants), .. })) = &decl.kind {
            for (place, (name, _)) in variants.iter().enumerate() {
                tags.entry(name.clone()).or_insert_with(|| name.ranked(place));
            }
        }
    }
    tags
}

/// What was lowered or, if it was refused, an expression that is undefined for that reason.
fn or_undefined(lowered: Fallible<Expr>) -> Fallible<Expr> {
    match lowered {
        Err(fault) if fault.stage != Stage::Limit => Ok(Expr::op(Op::Fail(fault.message.into()), [], fault.span)),
        lowered => lowered,
    }
}
