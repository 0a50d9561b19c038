//! Name resolution: what each module can see, and what each use of a name refers to.

mod resolve;
mod scope;

pub use scope::{Entry, Instance, Route, Scope};

use crate::syntax::{DeclId, Expr, Ident, ModuleId, Tree, syntax_error};
use bmc_ir::{Diagnostic, Map, Span, nearest};
use resolve::Resolver;

/// The outcome of name resolution.
#[derive(Default)]
pub struct Names {
    /// For each module.
    pub scopes: Vec<Scope>,
    pub routes: Vec<Route>,
    pub instances: Vec<Instance>,
    /// Every declaration, after those that it uses and those of the modules that its own imports.
    pub order: Vec<DeclId>,
}

impl Names {
    /// Points every name in `tree` at its declaration.
    pub fn resolve(tree: &mut Tree) -> Result<Names, Vec<Diagnostic>> {
        let (mut names, modules) = scope::collect(tree)?;
        let (mut uses, mut faults) = (Vec::new(), Vec::new());
        for decl in &mut tree.decls {
            let mut resolver = Resolver::new(&names.scopes[decl.module.0], &mut faults);
            resolver.declaration(&mut decl.kind);
            uses.push(resolver.uses);
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        let mut roots = Vec::from_iter(0..tree.decls.len());
        let ranks: Map<usize, usize> = modules.into_iter().zip(0..).collect();
        roots.sort_by_cached_key(|&at| ranks[&tree.decls[at].module.0]);
        let order = dependency_order(&uses, roots).map_err(|cycle| {
            let fault = cycle_error(&cycle, "is defined in terms of itself", |at| &tree.decls[at].name);
            vec![fault.with_help("Quint has no recursion; use `fold` or `foldl`")]
        })?;
        names.order = order.into_iter().map(|at| DeclId(at as u32)).collect();
        Ok(names)
    }

    /// Resolves an expression as if it stood in `module`.
    pub fn resolve_in(&self, module: ModuleId, expr: &mut Expr) -> Result<(), Vec<Diagnostic>> {
        let mut faults = Vec::new();
        Resolver::new(&self.scopes[module.0], &mut faults).expr(expr);
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }
}

/// Adds the nearest of `candidates` to a fault about `name`.
pub fn suggest<'c>(fault: Diagnostic, name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Diagnostic {
    // Any letter is one edit away from any other.
    match nearest(name, candidates).filter(|near| name.len() > 1 || near.eq_ignore_ascii_case(name)) {
        Some(near) => fault.with_help(format!("did you mean `{near}`?")),
        None => fault,
    }
}

/// A node that another depends on, and the place that says so.
type Edge = (usize, Span);

/// `roots`, each after the nodes that its edges lead to. Otherwise the edges of a cycle.
fn dependency_order(edges: &[Vec<Edge>], roots: impl IntoIterator<Item = usize>) -> Result<Vec<usize>, Vec<Edge>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        New,
        Open,
        Done,
    }
    let (mut visits, mut order) = (vec![Visit::New; edges.len()], Vec::with_capacity(edges.len()));
    let mut path: Vec<(Edge, std::slice::Iter<Edge>)> = Vec::new();
    let mut roots = roots.into_iter().map(|root| (root, Span::NONE));
    loop {
        let next = path.last_mut().map_or_else(|| roots.next(), |(_, rest)| rest.next().copied());
        match next.map(|edge| (edge, visits[edge.0])) {
            Some((_, Visit::Done)) => {}
            Some((edge, Visit::New)) => {
                visits[edge.0] = Visit::Open;
                path.push((edge, edges[edge.0].iter()));
            }
            Some((edge, Visit::Open)) => {
                let inside = path.iter().map(|(edge, _)| *edge).skip_while(|(node, _)| *node != edge.0).skip(1);
                return Err(inside.chain([edge]).collect());
            }
            None => {
                let Some(((node, _), _)) = path.pop() else { return Ok(order) };
                visits[node] = Visit::Done;
                order.push(node);
            }
        }
    }
}

fn cycle_error<'t>(cycle: &[Edge], complaint: &str, name: impl Fn(usize) -> &'t Ident) -> Diagnostic {
    let first = name(cycle[cycle.len() - 1].0);
    let related = cycle.iter().map(|&(node, span)| (span, format!("`{}` is used here", name(node).text))).collect();
    Diagnostic { related, ..syntax_error(first.span, format!("`{}` {complaint}", first.text)) }
}
