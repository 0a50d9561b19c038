//! Finds what each name refers to, and checks arities and levels, in every module that a spec reads.

mod catalog;
mod definition;
mod expression;
mod level;
mod module;

pub use catalog::{Catalog, Meaning, Scope, Visible};
pub use level::{Level, Mask, bit};

use crate::syntax::{Definition, Name, Node, Parser, Symbol};
use crate::{Fallible, syntax_error};
use bmc_ir::{Budget, Diagnostic, Files, Map, Span, Text};
use catalog::Entry;
use level::Usage;
use std::path::PathBuf;
use std::sync::Arc;

/// Where modules come from.
#[derive(Clone)]
pub struct Finder {
    pub files: Arc<dyn Files>,
    pub folders: Vec<PathBuf>,
    /// Whether to ignore a user's file that has the name of a community module.
    pub prefers_built_in: bool,
}

pub struct Resolver<'r> {
    catalog: &'r mut Catalog,
    finder: &'r Finder,
    budget: &'r Budget,
    /// Faults after which resolution can go on.
    errors: Vec<Diagnostic>,
    /// The modules being read, outermost first.
    loading: Vec<Text>,
    module: OpenModule,
    /// Names bound inside the current definition, with the innermost binding last.
    locals: Vec<(Text, Symbol)>,
    /// The RECURSIVE operators not yet defined, each with the first of those whose definitions may call it.
    undefined: Vec<(Symbol, Symbol)>,
    /// How many parameters the enclosing definitions have.
    open_params: usize,
    /// What has been done with those parameters so far.
    usage: Usage,
}

#[derive(Default)]
struct OpenModule {
    scope: Scope,
    is_built_in: bool,
    /// Where each of its definitions stands, to explain a use that comes too early.
    heads: Map<Text, Span>,
}

impl<'r> Resolver<'r> {
    /// Runs `job`, and gives its result only if nothing was wrong.
    pub fn run<T>(
        catalog: &'r mut Catalog,
        finder: &'r Finder,
        budget: &'r Budget,
        job: impl FnOnce(&mut Resolver<'r>) -> Fallible<T>,
    ) -> Result<T, Vec<Diagnostic>> {
        let mut resolver = Resolver {
            catalog,
            finder,
            budget,
            errors: Vec::new(),
            loading: Vec::new(),
            module: OpenModule::default(),
            locals: Vec::new(),
            undefined: Vec::new(),
            open_params: 0,
            usage: Usage::default(),
        };
        match job(&mut resolver) {
            Ok(result) if resolver.errors.is_empty() => return Ok(result),
            Ok(_) => {}
            Err(error) => resolver.errors.push(*error),
        }
        Err(resolver.errors)
    }

    /// Makes the names of a finished module visible to the expressions that follow.
    pub fn enter(&mut self, scope: &Scope) {
        self.module.scope = scope.clone();
    }

    /// Parses text from outside the spec, whose `origin` is shown in place of a file's name.
    pub fn parse(&mut self, origin: &str, text: &str) -> Fallible<(Name, Node)> {
        let (file, text) = self.catalog.sources.add(origin, text);
        let node = Parser::new(file, &text, 0, &mut self.catalog.texts)?.lone_expression()?;
        Ok((Name { text: text.trim().into(), span: node.span }, node))
    }

    /// Resolves a formula that a request or a configuration gives. If it may be an operator of one parameter and is,
    /// the result has that parameter.
    pub fn formula(&mut self, name: Name, node: Node, may_take_trace: bool) -> Fallible<Definition> {
        let takes_one =
            |name: &Name| self.lookup(&name.text).is_some_and(|found| self.catalog[found.symbol].params == [0]);
        let arity = usize::from(may_take_trace && node.as_name().is_some_and(takes_one));
        let mut definition = self.as_definition(name, node, arity)?;
        self.anonymous(&mut definition)?;
        Ok(definition)
    }

    fn lookup(&self, name: &Text) -> Option<Visible> {
        match self.locals.iter().rev().find(|(local, _)| local == name) {
            Some(&(_, symbol)) => Some(Visible { route: Vec::new(), symbol, is_exported: false }),
            None => self.module.scope.names.get(name).cloned(),
        }
    }

    fn new_symbol(&mut self, name: &Name, params: Vec<usize>, meaning: Meaning) -> Symbol {
        self.catalog.add(Entry {
            name: name.clone(),
            params,
            meaning,
            facts: Default::default(),
            usage: Usage::default(),
            is_recursive: false,
            may_read_state: false,
            is_built_in: self.module.is_built_in,
            members: None,
        })
    }

    /// Notes a fault and goes on, unless there are already more than anyone will read.
    fn report(&mut self, error: Diagnostic) -> Fallible<()> {
        const MOST_ERRORS: usize = 20;
        if self.errors.len() + 1 >= MOST_ERRORS {
            return Err(Box::new(error));
        }
        self.errors.push(error);
        Ok(())
    }

    fn redefinition(&self, name: &Name, first: Symbol) -> Diagnostic {
        let mut error = *syntax_error(name.span, format!("`{}` is already defined", name.text));
        match &self.catalog[first] {
            entry if entry.is_built_in => {
                error.help = crate::library::module_defining(&name.text)
                    .map(|module| format!("it comes from the module {module}"))
            }
            entry => error.related.push((entry.name.span, "first defined here".to_owned())),
        }
        error
    }
}
