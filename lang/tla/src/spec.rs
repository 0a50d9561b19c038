//! Loading a spec with its configuration, and answering requests from it.

use crate::lower::{Question, lower};
use crate::resolve::{Catalog, Finder, Meaning, Resolver, Scope};
use crate::syntax::{Definition, Name, Node, Parser, Settings};
use crate::{Fallible, other_error, syntax_error};
use bmc_ir::{Budget, Diagnostic, Dialect, Files, Frontend, Model, Rejection, Request, Span, Stage, Text};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Which TLC configuration file to read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Config {
    /// `Spec.cfg` beside `Spec.tla`, if there is one.
    #[default]
    Beside,
    /// This file. A relative path is tried from the current folder, and then from the spec's.
    Named(PathBuf),
    /// None.
    None,
}

/// How to load a spec.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The configuration file.
    pub config: Config,
    /// Folders in which to look for modules, after the spec's own.
    pub search_path: Vec<PathBuf>,
}

/// A TLA+ spec whose modules are parsed, resolved and level-checked.
pub struct TlaSpec {
    name: Text,
    catalog: Catalog,
    root: Arc<Scope>,
    finder: Finder,
    settings: Settings,
    config_file: Option<PathBuf>,
}

/// Reads the module in `path`, the modules that it needs, and its configuration.
pub fn load(path: &Path, files: Arc<dyn Files>, options: &Options, budget: &Budget) -> Result<TlaSpec, Rejection> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let folders = [folder.to_owned()].into_iter().chain(options.search_path.clone()).collect();
    let mut finder = Finder { files, folders, prefers_built_in: false };
    let read = |finder: &Finder| {
        let mut catalog = Catalog::default();
        let root = Resolver::run(&mut catalog, finder, budget, |resolver| resolver.root(path));
        (catalog, root)
    };
    let (mut catalog, mut root) = read(&finder);
    if root.is_err() && catalog.hides_built_in {
        // TLC prefers the user's file and Apalache its own module, so a spec may be written for either.
        finder.prefers_built_in = true;
        if let second @ (_, Ok(_)) = read(&finder) {
            (catalog, root) = second;
        }
    }
    let (name, root) = root.map_err(|errors| reject(&catalog, errors))?;
    let mut spec = TlaSpec { name, catalog, root, finder, settings: Settings::default(), config_file: None };
    let candidates = match &options.config {
        Config::Beside => vec![path.with_extension("cfg")],
        Config::Named(named) => vec![named.clone(), folder.join(named)],
        Config::None => Vec::new(),
    };
    match (spec.configure(candidates), &options.config) {
        (Err(error), _) => Err(reject(&spec.catalog, vec![*error])),
        (Ok(()), Config::Named(named)) if spec.config_file.is_none() => {
            let message = format!("cannot find the configuration file {}", named.display());
            Err(reject(&spec.catalog, vec![*other_error(Span::NONE, message)]))
        }
        (Ok(()), _) => Ok(spec),
    }
}

fn reject(catalog: &Catalog, mut diagnostics: Vec<Diagnostic>) -> Rejection {
    // Whatever was not found is most likely part of the missing translation.
    if let Some(span) =
        catalog.untranslated.filter(|_| diagnostics.iter().any(|error| error.message.starts_with("unknown name")))
    {
        let error = Diagnostic::new(Stage::Syntax, span, "this PlusCal algorithm has not been translated to TLA+");
        diagnostics = vec![error.with_help("run the PlusCal translator (pcal.trans) on the file, then check it again")];
    }
    Rejection { sources: catalog.sources.clone(), diagnostics }
}

impl TlaSpec {
    /// The configuration file that was read.
    pub fn config_file(&self) -> Option<&Path> {
        self.config_file.as_deref()
    }

    /// What the configuration says with `CHECK_DEADLOCK`.
    pub fn config_checks_deadlock(&self) -> Option<bool> {
        self.settings.check_deadlock
    }

    /// Reads the first of these files that exists.
    fn configure(&mut self, candidates: Vec<PathBuf>) -> Fallible<()> {
        for path in candidates {
            let text = match self.finder.files.read(&path) {
                Ok(text) => text,
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Err(error) => return Err(other_error(Span::NONE, format!("cannot read {}: {error}", path.display()))),
            };
            let (file, text) = self.catalog.sources.add(&path.display().to_string(), &text);
            self.settings = Parser::new(file, &text, 0, &mut self.catalog.texts)?.settings()?;
            self.config_file = Some(path);
            break;
        }
        Ok(())
    }

    /// What stands for an initial condition or a step that nothing names.
    fn default_formula<'n>(&self, usual: &'n str) -> Fallible<&'n str> {
        let is_variable = |&symbol| matches!(self.catalog[symbol].meaning, Meaning::Variable(_));
        if self.root.names.contains_key(&Text::from(usual)) {
            Ok(usual)
        } else if !self.root.assumptions.is_empty() && !self.root.parameters.iter().any(is_variable) {
            // As in TLC, a module without variables is checked for its assumptions.
            Ok("TRUE")
        } else {
            let error = syntax_error(
                Span::NONE,
                format!("unknown name `{usual}`: the module {} does not define it", self.name),
            );
            Err(Box::new(
                error.with_help(format!("name another with --{}, or in a configuration file", usual.to_lowercase())),
            ))
        }
    }

    /// The request's formulas, and the configuration's where the request has none.
    fn question(&self, request: &Request, resolver: &mut Resolver) -> Fallible<Question> {
        if let Some(main) = request.main.as_ref().filter(|main| **main != *self.name) {
            return Err(other_error(Span::NONE, format!("the main module is {}, not {main}", self.name)));
        }
        resolver.enter(&self.root);
        let settings = &self.settings;
        let mut ask =
            |origin, given: Option<&[String]>, configured: &[Name]| formulas(resolver, origin, given, configured);
        let mut question = Question {
            constant_init: ask("<cinit>", Some(request.constant_init.as_slice()), &[])?.pop(),
            invariants: ask(INVARIANT, request.invariants.as_deref(), &settings.invariants)?,
            observations: ask("<observation>", request.observations.as_deref(), &[])?,
            constraints: ask("<constraint>", None, &settings.constraints)?,
            action_constraints: ask("<constraint>", None, &settings.action_constraints)?,
            temporal: ask("<temporal>", request.temporal.as_deref(), &settings.properties)?,
            expressions: ask("<expression>", Some(&request.expressions), &[])?,
            ..Question::default()
        };
        if request.tests {
            return Ok(question);
        } else if request.init.is_none() || request.step.is_none() {
            question.specification = ask("<specification>", None, settings.specification.as_slice())?.pop();
        }
        let mut part = |origin, given: &Option<String>, configured: &Option<Name>, usual: &str| {
            let is_settled = configured.is_some() || settings.specification.is_some();
            let given = match given {
                None if !is_settled => Some(self.default_formula(usual)?.to_owned()),
                _ => given.clone(),
            };
            ask(origin, given.as_ref().map(std::slice::from_ref), configured.as_slice()).map(|mut found| found.pop())
        };
        question.init = part("<init>", &request.init, &settings.init, "Init")?;
        question.step = part("<next>", &request.step, &settings.next, "Next")?;
        Ok(question)
    }
}

/// The origin of the one kind of formula that may take a parameter: the states so far.
const INVARIANT: &str = "<invariant>";

fn formulas(
    resolver: &mut Resolver,
    origin: &str,
    given: Option<&[String]>,
    configured: &[Name],
) -> Fallible<Vec<Definition>> {
    let parsed = match given {
        Some(texts) => texts.iter().map(|text| resolver.parse(origin, text)).collect::<Fallible<Vec<_>>>()?,
        None => configured.iter().map(|name| (name.clone(), Node::named(name.clone()))).collect(),
    };
    parsed.into_iter().map(|(name, node)| resolver.formula(name, node, origin == INVARIANT)).collect()
}

impl Frontend for TlaSpec {
    fn lower(&self, request: &Request, budget: &Budget) -> Result<Model, Rejection> {
        let mut catalog = self.catalog.clone();
        let question = Resolver::run(&mut catalog, &self.finder, budget, |resolver| self.question(request, resolver));
        let question = question.map_err(|errors| reject(&catalog, errors))?;
        let unchecked = |Name { text, span }: &Name| {
            *other_error(*span, format!("the postcondition `{text}` is about a run of TLC, and is not checked"))
        };
        let model = Model {
            warnings: self.settings.postconditions.iter().map(unchecked).collect(),
            sources: catalog.sources.clone(),
            stutters: self.config_file.is_some() && request.temporal.as_ref().is_none_or(Vec::is_empty),
            checks_deadlock: self.settings.check_deadlock.unwrap_or(true),
            ..Model::new(self.name.clone(), Dialect::Tla)
        };
        lower(model, &catalog, &self.root, &self.settings.constants, &question, budget)
            .map_err(|error| reject(&catalog, vec![*error]))
    }
}
