//! Reading modules, and the names that their units add.

use super::{Catalog, Level, Meaning, OpenModule, Resolver, Scope, Visible};
use crate::primitive::Primitive;
use crate::syntax::{Declaration, Definition, Module, Name, Node, Parser, Symbol, Unit, module_headers};
use crate::{Fallible, library, other_error, stopped, syntax_error};
use bmc_ir::{FileId, Span, Text, nearest};
use std::io::ErrorKind;
use std::mem::discriminant;
use std::path::Path;
use std::sync::Arc;

/// How long a chain of EXTENDS and INSTANCE may be.
const MODULE_DEPTH_LIMIT: usize = 100;

impl Resolver<'_> {
    /// Reads the first module of a file, and all that it needs.
    pub fn root(&mut self, path: &Path) -> Fallible<(Text, Arc<Scope>)> {
        let unreadable = |error| other_error(Span::NONE, format!("cannot read {}: {error}", path.display()));
        let text = self.finder.files.read(path).map_err(unreadable)?;
        let module = self.parse_file(&path.display().to_string(), &text)?;
        let name = module.name.text.clone();
        let scope = self.resolve_module(module, OpenModule::default())?;
        self.catalog.modules.insert(name.clone(), scope.clone());
        Ok((name, scope))
    }

    fn parse_file(&mut self, name: &str, text: &str) -> Fallible<Module> {
        let (file, text) = self.catalog.sources.add(name, text);
        let Some((_, start)) = module_headers(&text).next() else {
            let span = Span { file, start: 0, end: 0 };
            return Err(syntax_error(span, "expected a line such as `---- MODULE Name ----`"));
        };
        let module = Parser::new(file, &text, start, &mut self.catalog.texts)?.module()?;
        if !module.units.iter().any(|unit| matches!(unit, Unit::Variables(_))) {
            let opening =
                ["--algorithm", "--fair algorithm"].into_iter().find_map(|words| text.match_indices(words).next());
            let span = opening.map(|(at, words)| Span { file, start: at as u32, end: (at + words.len()) as u32 });
            self.catalog.untranslated = self.catalog.untranslated.or(span);
        }
        Ok(module)
    }

    pub(super) fn import(&mut self, name: &Name) -> Fallible<Arc<Scope>> {
        if self.module.is_built_in || library::is_standard(&name.text) {
            return self.built_in(&name.text);
        } else if let Some(scope) = self.catalog.modules.get(&name.text) {
            return Ok(scope.clone());
        } else if self.loading.contains(&name.text) {
            return Err(syntax_error(name.span, format!("the module {} depends on itself", name.text)));
        } else if self.loading.len() > MODULE_DEPTH_LIMIT {
            return Err(syntax_error(name.span, format!("modules are nested more than {MODULE_DEPTH_LIMIT} deep")));
        }
        let is_community = library::text(&name.text).is_some();
        let module = match self.find(name)? {
            Some(module) if !(is_community && self.finder.prefers_built_in) => module,
            _ if is_community => return self.built_in(&name.text),
            _ => self.proof_library(name)?,
        };
        self.catalog.hides_built_in |= is_community;
        let scope = self.resolve_module(module, OpenModule::default())?;
        self.prefer_native(&name.text, &scope)?;
        self.catalog.modules.insert(name.text.clone(), scope.clone());
        Ok(scope)
    }

    /// Looks for the module in its own file, and then, as TLC does, after the end of the root module.
    fn find(&mut self, name: &Name) -> Fallible<Option<Module>> {
        for folder in &self.finder.folders {
            let path = folder.join(format!("{}.tla", name.text));
            match self.finder.files.read(&path) {
                Ok(text) => return self.parse_file(&path.display().to_string(), &text).map(Some),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(other_error(name.span, format!("cannot read {}: {error}", path.display()))),
            }
        }
        let root = FileId(0);
        let text = self.catalog.sources.file(root).map_or("", |(_, text)| text);
        let header = module_headers(text).skip(1).find(|(other, _)| *other == &*name.text);
        header.map(|(_, start)| Parser::new(root, text, start, &mut self.catalog.texts)?.module()).transpose()
    }

    fn proof_library(&mut self, name: &Name) -> Fallible<Module> {
        let Some(extended) = library::proof_library(&name.text) else {
            let mut error = syntax_error(name.span, format!("cannot find the module {}", name.text));
            error.help = Some(match nearest(&name.text, library::names()) {
                Some(other) => format!("did you mean {other}?"),
                None => format!("put {}.tla beside the spec, or add its folder to the search path", name.text),
            });
            return Err(error);
        };
        let extended = extended.iter().map(|other| Name { text: self.catalog.texts.share(other), span: name.span });
        Ok(Module { name: name.clone(), units: vec![Unit::Extends(extended.collect())] })
    }

    fn built_in(&mut self, name: &str) -> Fallible<Arc<Scope>> {
        let key = Catalog::built_in_key(name);
        if let Some(scope) = self.catalog.modules.get(&key) {
            return Ok(scope.clone());
        }
        let module = self.parse_file(&key, library::text(name).unwrap_or_default())?;
        let scope = self.resolve_module(module, OpenModule { is_built_in: true, ..OpenModule::default() })?;
        self.catalog.modules.insert(key, scope.clone());
        Ok(scope)
    }

    fn prefer_native(&mut self, module: &str, copy: &Scope) -> Fallible<()> {
        for name in library::native_definitions(module) {
            let name = Text::from(*name);
            if let (Some(theirs), Some(ours)) = (copy.names.get(&name), self.built_in(module)?.names.get(&name))
                && self.catalog[theirs.symbol].params == self.catalog[ours.symbol].params
            {
                self.catalog.aliases.push((theirs.symbol, ours.symbol));
            }
        }
        Ok(())
    }

    fn resolve_module(&mut self, module: Module, mut open: OpenModule) -> Fallible<Arc<Scope>> {
        open.heads
            .extend(module.units.iter().filter_map(Unit::head).map(|head| (head.name.text.clone(), head.name.span)));
        let outer = (std::mem::replace(&mut self.module, open), std::mem::take(&mut self.locals));
        self.loading.push(module.name.text.clone());
        if self.module.is_built_in {
            self.add_primitives(&module.name.text);
        }
        let result = module.units.into_iter().try_for_each(|unit| bmc_ir::with_stack(|| self.unit(unit, true)));
        self.loading.pop();
        self.locals = outer.1;
        let scope = std::mem::replace(&mut self.module, outer.0).scope;
        result?;
        for visible in scope.names.values().filter(|visible| visible.is_exported) {
            self.check_defined(visible.symbol)?;
        }
        Ok(Arc::new(scope))
    }

    fn add_primitives(&mut self, module: &str) {
        for (rows, is_exported) in [(library::helpers(), false), (library::primitives(module), true)] {
            for (name, params, primitive) in rows {
                let name = Name { text: self.catalog.texts.share(name), span: Span::NONE };
                let generates = matches!(primitive, Primitive::Generate);
                let symbol = self.new_symbol(&name, params.to_vec(), Meaning::Primitive(primitive));
                self.catalog[symbol].facts.generates = generates;
                self.module.scope.names.insert(name.text, Visible { route: Vec::new(), symbol, is_exported });
            }
        }
    }

    fn unit(&mut self, unit: Unit, is_exported: bool) -> Fallible<()> {
        self.budget.check().map_err(stopped)?;
        match unit {
            Unit::Extends(names) => names.iter().try_for_each(|name| self.extend(name)),
            Unit::Constants(all) => all.iter().try_for_each(|one| self.parameter(one, Meaning::Constant(one.comments))),
            Unit::Variables(all) => all.iter().try_for_each(|one| self.parameter(one, Meaning::Variable(one.comments))),
            Unit::Recursive(all) => all.iter().try_for_each(|one| {
                let symbol = self.recursive(one);
                self.publish(&one.name, symbol, true)
            }),
            Unit::Definition(definition) => self.global(definition, is_exported).map(drop),
            Unit::Instance(mut instance) => {
                let (symbol, scope) = self.instance(&mut instance)?;
                match &instance.head {
                    Some(head) => self.publish(&head.name, symbol, is_exported)?,
                    None => self.merge(&scope, Some(symbol), is_exported),
                }
                self.catalog[symbol].meaning = Meaning::Instance(Arc::new(instance));
                Ok(())
            }
            Unit::Local(unit) => self.unit(*unit, false),
            Unit::Assumption(name, formula) => self.assumption(name, formula),
            Unit::Theorem(theorem) => {
                self.theorem(theorem);
                Ok(())
            }
            Unit::Module(module) => {
                let mut names = self.module.scope.names.clone();
                names.values_mut().for_each(|visible| visible.is_exported = false);
                let open = OpenModule { scope: Scope { names, ..Scope::default() }, ..OpenModule::default() };
                let name = module.name.text.clone();
                let scope = self.resolve_module(module, open)?;
                self.catalog.modules.insert(name, scope);
                Ok(())
            }
        }
    }

    fn assumption(&mut self, name: Option<Name>, formula: Node) -> Fallible<()> {
        let span = formula.span;
        let assumption = match name {
            Some(name) => self.global(Definition::new(name, Vec::new(), formula), true)?,
            None => {
                let mut lines = self.catalog.sources.text(span).unwrap_or_default().lines();
                let text = [lines.next().unwrap_or_default(), lines.next().map_or("", |_| " ...")].concat().into();
                Arc::new(self.formula(Name { text, span }, formula, false)?)
            }
        };
        self.at_most(Level::Constant, self.catalog[assumption.head.symbol].facts, span, "an assumption");
        self.module.scope.assumptions.push(assumption);
        Ok(())
    }

    /// A statement may use the names of the proof libraries, which are unknown here. Then it defines nothing.
    fn theorem(&mut self, theorem: Definition) {
        let (known_errors, name) = (self.errors.len(), theorem.head.name.text.clone());
        if self.lookup(&name).is_none() && (self.global(theorem, true).is_err() || self.errors.len() > known_errors) {
            self.errors.truncate(known_errors);
            self.module.scope.names.swap_remove(&name);
            (self.locals, self.open_params) = (Vec::new(), 0);
        }
    }

    fn parameter(&mut self, declaration: &Declaration, meaning: Meaning) -> Fallible<()> {
        let level = if matches!(meaning, Meaning::Variable(_)) { Level::State } else { Level::Constant };
        let symbol = self.new_symbol(&declaration.name, vec![0; declaration.arity], meaning);
        if self.twin(symbol).is_some_and(|first| self.catalog[first].name.span.file != declaration.name.span.file) {
            return Ok(());
        }
        self.catalog[symbol].facts.level = level;
        // Any operator may be put in its place.
        self.catalog[symbol].usage.by_name = !0;
        self.module.scope.parameters.push(symbol);
        self.publish(&declaration.name, symbol, true)
    }

    /// An earlier declaration of the same constant or variable. SANY lets a module repeat one from another module.
    fn twin(&self, parameter: Symbol) -> Option<Symbol> {
        let entry = &self.catalog[parameter];
        let first = self.module.scope.names.get(&entry.name.text)?.symbol;
        let kind = |symbol| (discriminant(&self.catalog[symbol].meaning), &self.catalog[symbol].params);
        (kind(first) == kind(parameter)).then_some(first)
    }

    fn global(&mut self, mut definition: Definition, is_exported: bool) -> Fallible<Arc<Definition>> {
        let symbol = self.definition(&mut definition)?;
        self.publish(&definition.head.name, symbol, is_exported)?;
        let definition = Arc::new(definition);
        self.catalog[symbol].meaning = Meaning::Definition(definition.clone());
        Ok(definition)
    }

    /// Community modules gain names over time, so a spec's own definition may hide one of theirs.
    fn gives_way(&self, symbol: Symbol) -> bool {
        self.catalog[symbol].is_built_in && !matches!(self.catalog[symbol].meaning, Meaning::Primitive(_))
    }

    fn publish(&mut self, name: &Name, symbol: Symbol, is_exported: bool) -> Fallible<()> {
        let visible = Visible { route: Vec::new(), symbol, is_exported };
        match self.module.scope.names.insert(name.text.clone(), visible) {
            Some(first) if first.symbol != symbol && !self.gives_way(first.symbol) => {
                self.report(self.redefinition(name, first.symbol))
            }
            _ => Ok(()),
        }
    }

    fn extend(&mut self, name: &Name) -> Fallible<()> {
        let other = self.import(name)?;
        for &parameter in &other.parameters {
            match self.twin(parameter) {
                Some(first) if first == parameter => {}
                Some(first) => self.catalog.aliases.push((parameter, first)),
                None => self.module.scope.parameters.push(parameter),
            }
        }
        self.merge(&other, None, true);
        let scope = &mut self.module.scope;
        let assumptions = scope.assumptions.len();
        for assumption in &other.assumptions {
            if !scope.assumptions[..assumptions].iter().any(|known| Arc::ptr_eq(known, assumption)) {
                scope.assumptions.push(assumption.clone());
            }
        }
        Ok(())
    }

    /// Adds the names of a module that is extended or instantiated. Of two with one name the first stays, as in SANY.
    fn merge(&mut self, other: &Scope, instance: Option<Symbol>, is_exported: bool) {
        for (name, visible) in other.names.iter().filter(|(_, visible)| visible.is_exported) {
            let entry = &self.catalog[visible.symbol];
            if instance.is_some() && entry.is_parameter_of_module() {
                continue;
            }
            match self.module.scope.names.get(name).map(|first| first.symbol) {
                Some(first) if first == visible.symbol => self.module.scope.names[name].is_exported |= is_exported,
                Some(first) if entry.is_built_in || !self.gives_way(first) => {}
                _ => {
                    let instance = instance.filter(|_| !other.parameters.is_empty() && !entry.is_built_in);
                    let route = instance.into_iter().chain(visible.route.iter().copied()).collect();
                    self.module
                        .scope
                        .names
                        .insert(name.clone(), Visible { route, symbol: visible.symbol, is_exported });
                }
            }
        }
    }
}
