//! The top-level names of each module, through imports, instances and exports.

use super::{Edge, Names, cycle_error, dependency_order, suggest};
use crate::syntax::{Builtin, DeclId, DeclKind, Ident, Import, Item, ModuleId, RouteId, Selection, Tree, syntax_error};
use bmc_ir::{Diagnostic, IndexMap, Map, Span, Text};

/// Qualified imports can double the names in scope with each module.
const NAME_LIMIT: usize = 500_000;

pub type Scope = IndexMap<Text, Entry>;

/// What a top-level name stands for.
#[derive(Clone, Copy)]
pub struct Entry {
    pub decl: DeclId,
    pub route: RouteId,
    pub is_type: bool,
    /// Whether importers see it. A module passes on its own names, what it exports, and every constant.
    passed_on: bool,
}

/// The imports through which a name came, outermost first.
#[derive(Default)]
pub struct Route {
    /// Indices into [`Names::instances`].
    pub instances: Vec<usize>,
    /// What Quint puts before the name of a test, such as `main::Alias::`.
    pub prefix: String,
}

pub struct Instance {
    pub host: ModuleId,
    /// What Quint puts before the names of its variables: `host::Alias::` or `host::Module::`.
    pub prefix: String,
    pub alias: Option<Text>,
    /// Each constant with the declaration of its value.
    pub overrides: Vec<(DeclId, DeclId)>,
}

/// Builds every module's scope, and tells each override which constant it is for. Also gives the modules in the order
/// of their imports.
pub fn collect(tree: &mut Tree) -> Result<(Names, Vec<usize>), Vec<Diagnostic>> {
    let mut names = Names { routes: vec![Route::default()], ..Names::default() };
    names.scopes.resize_with(tree.modules.len(), Scope::default);
    let mut collector = Collector { tree, names, modules: Map::default(), copied: 0, faults: Vec::new() };
    let order = collector.module_order()?;
    for &module in &order {
        collector.module(ModuleId(module));
    }
    let Collector { names, faults, .. } = collector;
    for (constant, value) in names.instances.iter().flat_map(|instance| &instance.overrides) {
        if let DeclKind::Override(_, target) = &mut tree.decls[value.0 as usize].kind {
            *target = Some(*constant);
        }
    }
    if faults.is_empty() { Ok((names, order)) } else { Err(faults) }
}

/// A module, or an instance of it, that names are copied from.
#[derive(Clone, Copy)]
struct Origin {
    module: ModuleId,
    instance: Option<usize>,
}

struct Collector<'t> {
    tree: &'t Tree,
    names: Names,
    modules: Map<Text, ModuleId>,
    copied: usize,
    faults: Vec<Diagnostic>,
}

impl Collector<'_> {
    fn module_order(&mut self) -> Result<Vec<usize>, Vec<Diagnostic>> {
        let modules = &self.tree.modules;
        for (at, module) in modules.iter().enumerate() {
            if let Some(first) = self.modules.insert(module.name.text.clone(), ModuleId(at)) {
                let message = format!("there are two modules named `{}`", module.name.text);
                self.faults.push(conflict(module.name.span, message, modules[first.0].name.span));
            }
        }
        let mut edges: Vec<Vec<Edge>> = Vec::new();
        for (host, module) in modules.iter().enumerate() {
            let edge =
                |import: &Import| Some((self.find_module(&import.module, ModuleId(host))?.0, import.module.span));
            edges.push(module.imports().filter_map(edge).collect());
        }
        if !self.faults.is_empty() {
            return Err(std::mem::take(&mut self.faults));
        }
        dependency_order(&edges, 0..modules.len())
            .map_err(|cycle| vec![cycle_error(&cycle, "imports itself", |at| &modules[at].name)])
    }

    fn find_module(&mut self, name: &Ident, host: ModuleId) -> Option<ModuleId> {
        let found = self.modules.get(&name.text).copied();
        if found.is_none() {
            let fault = syntax_error(name.span, format!("cannot find the module `{}`", name.text))
                .with_help("a module of another file needs `from \"path\"` after its import");
            let others = self.modules.iter().filter(|(_, id)| **id != host).map(|(name, _)| &**name);
            self.faults.push(suggest(fault, &name.text, others));
        }
        found
    }

    fn module(&mut self, id: ModuleId) {
        let (tree, mut scope) = (self.tree, Scope::default());
        // What an export's module name refers to: `export M.*` after `import M(..).*` exports that instance.
        let mut origins: Map<&Text, Origin> = Map::default();
        for item in &tree.modules[id.0].items {
            match item {
                Item::Decl(decl) => self.declare(&mut scope, *decl),
                Item::Import(import) => {
                    let origin = self.origin(id, import);
                    origins.entry(&import.module.text).or_insert(origin);
                    let alias = match &import.selection {
                        Selection::Prefixed(alias) => alias,
                        _ => &import.module,
                    };
                    origins.insert(&alias.text, origin);
                    self.copy(&mut scope, import, origin, false);
                }
                Item::Export(export) => {
                    let imported = origins.get(&export.module.text).copied();
                    let plain = || Some(Origin { module: self.find_module(&export.module, id)?, instance: None });
                    match imported.or_else(plain) {
                        Some(origin) if origin.module == id => {
                            self.faults.push(syntax_error(export.module.span, "a module cannot export itself"))
                        }
                        Some(origin) => self.copy(&mut scope, export, origin, true),
                        None => {}
                    }
                }
            }
        }
        self.names.scopes[id.0] = scope;
    }

    fn declare(&mut self, scope: &mut Scope, id: DeclId) {
        let decl = self.tree.decl(id);
        if Builtin::reserves(&decl.name.text) {
            self.faults.push(redefined_builtin(&decl.name));
        } else if !decl.name.is_hole() {
            let is_type = matches!(decl.kind, DeclKind::Type(..));
            let entry = Entry { decl: id, route: RouteId::default(), is_type, passed_on: true };
            self.insert(scope, decl.name.text.clone(), entry, decl.name.span);
        }
    }

    /// Of two ways to reach one declaration under one name, the later counts.
    fn insert(&mut self, scope: &mut Scope, name: Text, entry: Entry, span: Span) {
        if let Some(old) = scope.insert(name.clone(), entry).filter(|old| old.decl != entry.decl) {
            let message = format!("`{name}` is defined twice in this module");
            self.faults.push(conflict(span, message, self.tree.decl(old.decl).name.span));
        }
    }

    fn origin(&mut self, host: ModuleId, import: &Import) -> Origin {
        let module = self.modules[&import.module.text];
        if import.overrides.is_empty() {
            return Origin { module, instance: None };
        }
        let overrides =
            import.overrides.iter().filter_map(|&value| Some((self.constant(module, value)?, value))).collect();
        let alias = match &import.selection {
            Selection::Prefixed(alias) => Some(alias.text.clone()),
            _ => None,
        };
        let prefix =
            format!("{}::{}::", self.tree.modules[host.0].name.text, alias.as_ref().unwrap_or(&import.module.text));
        self.names.instances.push(Instance { host, prefix, alias, overrides });
        Origin { module, instance: Some(self.names.instances.len() - 1) }
    }

    /// The constant of `module` that the override `value` names.
    fn constant(&mut self, module: ModuleId, value: DeclId) -> Option<DeclId> {
        let (name, scope) = (&self.tree.decl(value).name, &self.names.scopes[module.0]);
        let is_constant = |entry: &Entry| matches!(self.tree.decl(entry.decl).kind, DeclKind::Const(_));
        let found = scope.get(&name.text).filter(|entry| is_constant(entry));
        if found.is_none() {
            let message = format!("`{}` has no constant `{}`", self.tree.modules[module.0].name.text, name.text);
            let constants = scope.iter().filter(|(_, entry)| is_constant(entry)).map(|(name, _)| &**name);
            self.faults.push(suggest(syntax_error(name.span, message), &name.text, constants));
        }
        found.map(|entry| entry.decl)
    }

    fn copy(&mut self, scope: &mut Scope, import: &Import, origin: Origin, exported: bool) {
        self.copied += self.names.scopes[origin.module.0].len();
        if self.copied > NAME_LIMIT {
            let fault =
                syntax_error(import.module.span, format!("the spec's imports bring more than {NAME_LIMIT} names"));
            return self.faults.extend(self.faults.is_empty().then_some(fault));
        }
        let source = std::mem::take(&mut self.names.scopes[origin.module.0]);
        let visible = source.iter().filter(|(_, entry)| entry.passed_on);
        let (mut routes, mut found) = (Map::default(), false);
        for (name, entry) in visible.clone() {
            let name = match &import.selection {
                Selection::One(wanted) if wanted.text != *name => continue,
                Selection::Prefixed(prefix) => [&prefix.text, "::", name].concat().into(),
                _ => name.clone(),
            };
            let route = *routes.entry(entry.route).or_insert_with(|| self.extend(entry.route, import, origin));
            let passed_on = exported || matches!(self.tree.decl(entry.decl).kind, DeclKind::Const(_));
            self.insert(scope, name, Entry { route, passed_on, ..*entry }, import.module.span);
            found = true;
        }
        if let (Selection::One(wanted), false) = (&import.selection, found) {
            let fault = syntax_error(wanted.span, format!("`{}` has no `{}`", import.module.text, wanted.text));
            self.faults.push(suggest(fault, &wanted.text, visible.map(|(name, _)| &**name)));
        }
        self.names.scopes[origin.module.0] = source;
    }

    /// The route that takes `import` and then `inner`.
    fn extend(&mut self, inner: RouteId, import: &Import, origin: Origin) -> RouteId {
        let inner = &self.names.routes[inner.0 as usize];
        let outer = match (origin.instance, &import.selection) {
            (Some(instance), _) if !import.overrides.is_empty() => self.names.instances[instance].prefix.clone(),
            (_, Selection::Prefixed(prefix)) => format!("{}::", prefix.text),
            _ => String::new(),
        };
        let instances = origin.instance.iter().chain(&inner.instances).copied().collect();
        self.names.routes.push(Route { instances, prefix: outer + &inner.prefix });
        RouteId(self.names.routes.len() as u32 - 1)
    }
}

pub fn conflict(span: Span, message: String, other: Span) -> Diagnostic {
    Diagnostic { related: vec![(other, "the other one is here".into())], ..syntax_error(span, message) }
}

pub fn redefined_builtin(name: &Ident) -> Diagnostic {
    syntax_error(name.span, format!("`{}` is a built-in name and cannot be redefined", name.text))
}
