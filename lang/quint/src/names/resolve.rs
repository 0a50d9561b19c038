//! Points each use of a name at its declaration.

use super::scope::{conflict, redefined_builtin};
use super::{Edge, Scope, suggest};
use crate::syntax::{Builtin, DeclKind, Def, Expr, ExprKind, Ident, Name, Target, Type, TypeKind, syntax_error};
use bmc_ir::{Diagnostic, Text, with_stack};

/// Suggestions cost a pass over the scope, so only the first faults get one.
const FAULTS_WITH_SUGGESTIONS: usize = 50;

pub struct Resolver<'r> {
    scope: &'r Scope,
    faults: &'r mut Vec<Diagnostic>,
    locals: Vec<Ident>,
    /// The nested definitions whose values are being resolved, each with the number of locals outside it.
    open: Vec<(Text, usize)>,
    /// The declarations that were used.
    pub uses: Vec<Edge>,
}

impl<'r> Resolver<'r> {
    pub fn new(scope: &'r Scope, faults: &'r mut Vec<Diagnostic>) -> Self {
        Resolver { scope, faults, locals: Vec::new(), open: Vec::new(), uses: Vec::new() }
    }

    pub fn declaration(&mut self, kind: &mut DeclKind) {
        match kind {
            DeclKind::Const(of) | DeclKind::Var(of) => self.type_(of, None),
            DeclKind::Type(params, meaning) => meaning.iter_mut().for_each(|of| self.type_(of, Some(params))),
            DeclKind::Assume(body) => self.expr(body),
            DeclKind::Override(body, constant) => {
                self.uses.extend(constant.map(|constant| (constant.0 as usize, body.span)));
                self.expr(body)
            }
            DeclKind::Def(def) => self.def(def),
        }
    }

    fn def(&mut self, def: &mut Def) {
        def.annotation.iter_mut().for_each(|of| self.type_(of, None));
        self.expr(&mut def.body);
    }

    pub fn expr(&mut self, expr: &mut Expr) {
        let outer = self.locals.len();
        with_stack(|| match &mut expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Str(_) => {}
            ExprKind::Name(name) => self.value(name),
            ExprKind::Call(name, args) => {
                self.value(name);
                args.iter_mut().for_each(|arg| self.expr(arg));
            }
            ExprKind::Builtin(_, args) => args.iter_mut().for_each(|arg| self.expr(arg)),
            ExprKind::Lambda(params, body) => {
                params.iter().for_each(|param| self.bind(param, outer));
                self.expr(body);
            }
            ExprKind::Let(name, def, body) => {
                self.open.push((name.text.clone(), outer));
                self.def(def);
                self.open.pop();
                self.bind(name, outer);
                self.expr(body);
            }
        });
        self.locals.truncate(outer);
    }

    /// Adds a local, which may shadow any name but those from `siblings` on.
    fn bind(&mut self, name: &Ident, siblings: usize) {
        if Builtin::reserves(&name.text) {
            self.faults.push(redefined_builtin(name));
        } else if let Some(twin) = self.locals[siblings..].iter().find(|twin| twin.text == name.text && !name.is_hole())
        {
            self.faults.push(conflict(name.span, format!("there are two parameters named `{}`", name.text), twin.span));
        }
        self.locals.push(name.clone());
    }

    fn value(&mut self, name: &mut Name) {
        let Ident { text, span } = &name.ident;
        let local = self.locals.iter().rposition(|local| local.text == *text);
        if self.open.iter().any(|(open, outer)| open == text && local.is_none_or(|local| local < *outer)) {
            let fault = syntax_error(*span, format!("`{text}` is defined in terms of itself"));
            return self.faults.push(fault.with_help("a nested definition hides outer ones in its own value too"));
        }
        match local {
            Some(local) => name.target = Target::Local(local as u32),
            None => self.global(name, false),
        }
    }

    fn global(&mut self, name: &mut Name, is_type: bool) {
        match self.scope.get(&name.ident.text) {
            Some(entry) if entry.is_type == is_type => {
                name.target = Target::Global(entry.decl, entry.route);
                self.uses.push((entry.decl.0 as usize, name.ident.span));
            }
            found => self.faults.push(self.unknown(&name.ident, is_type, found.is_some())),
        }
    }

    fn unknown(&self, Ident { text, span }: &Ident, is_type: bool, of_other_sort: bool) -> Diagnostic {
        let fault = syntax_error(
            *span,
            match (is_type, of_other_sort) {
                (true, true) => format!("`{text}` is not a type"),
                (false, true) => format!("`{text}` is a type, not a value"),
                (true, false) => format!("cannot find the type `{text}`"),
                (false, false) => format!("cannot find `{text}`"),
            },
        );
        if of_other_sort || self.faults.len() > FAULTS_WITH_SUGGESTIONS {
            return fault;
        }
        let globals = self.scope.iter().filter(|(_, entry)| entry.is_type == is_type).map(|(name, _)| &**name);
        let suffix = format!("::{text}");
        if let Some(qualified) = globals.clone().find(|name| name.ends_with(&suffix)) {
            return fault.with_help(format!("did you mean `{qualified}`?"));
        }
        if is_type {
            return suggest(fault, text, globals.chain(["int", "str", "bool"]));
        }
        let locals = self.locals.iter().map(|local| &*local.text);
        suggest(fault, text, globals.chain(locals).chain(Builtin::NAMES.iter().copied()))
    }

    /// In a type's declaration, `params` are the only variables allowed.
    fn type_(&mut self, of: &mut Type, params: Option<&[Text]>) {
        match &mut of.kind {
            TypeKind::Named(name, _) => self.global(name, true),
            TypeKind::Var(name) | TypeKind::Record(_, Some(name))
                if params.is_some_and(|params| !params.contains(name)) =>
            {
                let fault = syntax_error(of.span, format!("the type variable `{name}` is not declared"));
                self.faults.push(fault.with_help(format!("make it a parameter, as in `type T[{name}] = ..`")));
            }
            _ => {}
        }
        of.for_each_child(|child| with_stack(|| self.type_(child, params)));
    }
}
