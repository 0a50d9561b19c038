//! The Quint front end of the bmc model checker.
//!
//! [`load`] reads, resolves and checks a spec. The result is a [`bmc_ir::Frontend`], which lowers models on request.

mod effects;
mod files;
mod json;
mod lower;
mod names;
mod parse;
mod syntax;
mod types;

use bmc_ir::{Budget, Diagnostic, Files, Rejection, Sources, Span, Stage};
use effects::Effects;
use names::Names;
use std::path::Path;
use std::sync::Arc;
use syntax::{Fallible, Tree, Words};
use types::Types;

/// How many errors are reported. Showing one takes a pass over its file.
const MOST_ERRORS: usize = 100;

/// A Quint spec that is free of syntax, name, type and mode errors.
pub struct QuintSpec {
    sources: Sources,
    words: Words,
    tree: Tree,
    names: Names,
    types: Types,
    effects: Effects,
    default_main: String,
}

/// Reads the spec at `path` with every file that it imports from, and checks all their modules.
pub fn load(path: &Path, files: Arc<dyn Files>, budget: &Budget) -> Result<QuintSpec, Rejection> {
    let (mut sources, mut words) = (Sources::default(), Words::default());
    let read = files::Reader { files: &*files, sources: &mut sources, words: &mut words, budget }.read(path);
    let parsed = read.map(|(tree, own_modules)| {
        let file_name = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let main = if own_modules == 1 { tree.modules[0].name.text.to_string() } else { file_name() };
        (tree, main)
    });
    QuintSpec::check(parsed, sources, words, budget)
}

/// Reads and checks Quint's JSON IR, as `quint compile --target=json` writes it and `quint verify` sends it.
///
/// `name` is what messages call the text. The IR has no source positions, so only a fault of JSON syntax has one.
pub fn load_json(name: &str, json: &str, budget: &Budget) -> Result<QuintSpec, Rejection> {
    let (mut sources, mut words) = (Sources::default(), Words::default());
    let parsed = json::read(name, json, &mut sources, &mut words, budget);
    QuintSpec::check(parsed, sources, words, budget)
}

impl QuintSpec {
    /// Checks a tree, which comes with the name of its default main module.
    fn check(
        parsed: Fallible<(Tree, String)>,
        sources: Sources,
        words: Words,
        budget: &Budget,
    ) -> Result<Self, Rejection> {
        let reject = |mut diagnostics: Vec<Diagnostic>| {
            diagnostics.truncate(MOST_ERRORS);
            Rejection { sources: sources.clone(), diagnostics }
        };
        let (mut tree, default_main) = parsed.map_err(alone).map_err(reject)?;
        let names = Names::resolve(&mut tree).map_err(reject)?;
        let (mut types, mut effects, mut faults) = (Types::new(&tree), Effects::new(&tree), Vec::new());
        for &id in &names.order {
            within(budget).map_err(alone).map_err(reject)?;
            faults.extend(types.declaration(&tree, id).err());
        }
        // Effects mean nothing in an ill-typed spec, and a wrong one spoils those of its users, so one is reported.
        if faults.is_empty() {
            faults.extend(names.order.iter().find_map(|&id| effects.declaration(&tree, &names, id).err()));
        }
        if !faults.is_empty() {
            faults.sort_by_key(|fault| fault.span);
            return Err(reject(faults.into_iter().map(|fault| *fault).collect()));
        }
        Ok(QuintSpec { sources, words, tree, names, types, effects, default_main })
    }
}

fn within(budget: &Budget) -> Fallible<()> {
    budget.check().map_err(|stop| Diagnostic::new(Stage::Limit, Span::NONE, stop.to_string()).into())
}

fn alone(fault: Box<Diagnostic>) -> Vec<Diagnostic> {
    Vec::from([fault].map(|fault| *fault))
}
