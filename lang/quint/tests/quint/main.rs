//! Text in, text out: a spec and a request give a rejection, or what the reference evaluator makes of the model.

mod json;
mod limits;
mod meaning;
mod modules;
mod rejections;

use bmc_eval::{Evaluator, Fault, Program, Successor};
use bmc_ir::{Budget, Dialect, Files, Frontend, Model, Rejection, Request, State};
use bmc_quint::QuintSpec;
use std::collections::BTreeSet;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

/// `main.qnt`, then other files, each after a line `--- path`.
struct Folder(String);

impl Files for Folder {
    fn read(&self, path: &Path) -> io::Result<String> {
        let files = format!("main.qnt\n{}", self.0);
        let found =
            files.split("\n--- ").filter_map(|file| file.split_once('\n')).find(|(name, _)| Path::new(name) == path);
        found.map(|(_, text)| text.to_owned()).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn load(text: &str) -> Result<QuintSpec, Rejection> {
    bmc_quint::load(Path::new("main.qnt"), Arc::new(Folder(text.into())), &Budget::default())
}

fn lower(spec: Result<QuintSpec, Rejection>, request: &Request) -> Result<Model, String> {
    spec.and_then(|spec| spec.lower(request, &Budget::default())).map_err(|Rejection { sources, diagnostics }| {
        let lines = diagnostics.iter().map(|fault| {
            let help = fault.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
            format!("{:?} at «{}»: {}{help}", fault.stage, sources.text(fault.span).unwrap_or_default(), fault.message)
        });
        lines.collect::<Vec<_>>().join("\n")
    })
}

/// The initial states and, after `->`, their successors, each with the values of the model's properties.
fn describe(model: Model) -> String {
    let program = Program::new(Arc::new(model));
    let (model, mut evaluator) = (program.model(), Evaluator::new(&program, Budget::default()));
    let mut lines = Vec::new();
    let mut show = |evaluator: &mut Evaluator, arrow: &str, state: &State, before: Option<&State>| {
        let values = model.variables.iter().zip(state);
        let mut parts: Vec<_> =
            values.map(|(variable, value)| format!("{}={}", variable.name, value.display(Dialect::Quint))).collect();
        let of_states =
            [&model.assumptions, &model.invariants, &model.observations, &model.expressions].into_iter().flatten();
        let of_steps = before.iter().flat_map(|before| model.temporal.iter().map(move |property| (property, *before)));
        for (property, current) in of_states.map(|property| (property, state)).chain(of_steps) {
            parts.push(match evaluator.value(&property.expr, current, Some(state)) {
                Ok(value) => format!("{}: {}", property.name, value.display(Dialect::Quint)),
                Err(_) => format!("{}: undefined", property.name),
            });
        }
        lines.push(format!("{arrow}{}", parts.join(", ")));
    };
    for (state, _) in states(|visit| evaluator.initial_states(visit)) {
        show(&mut evaluator, "", &state, None);
        for (next, action) in states(|visit| evaluator.successors(&state, visit)) {
            show(&mut evaluator, &format!("{action} -> "), &next, Some(&state));
        }
    }
    lines.join("\n")
}

type Visit<'v> = &'v mut dyn FnMut(&Successor) -> ControlFlow<()>;

fn states(explore: impl FnOnce(Visit) -> Result<(), Fault>) -> BTreeSet<(State, String)> {
    let mut states = BTreeSet::new();
    let explored = explore(&mut |successor| {
        states.insert((successor.state(), successor.action().to_string()));
        ControlFlow::Continue(())
    });
    explored.expect("the action is defined");
    states
}

fn outcome(text: &str, request: &Request) -> String {
    lower(load(text), request).map_or_else(|rejection| rejection, describe)
}

/// A module with these declarations and two integer variables.
fn module(declarations: &str) -> String {
    format!("module main {{ var x: int var y: int\n{declarations}\n}}")
}

fn actions(init: &str, step: &str) -> Request {
    Request { init: Some(init.into()), step: Some(step.into()), ..Request::default() }
}

/// The value of a constant expression among some declarations.
fn value(declarations: &str, expr: &str) -> String {
    let request = Request { expressions: vec!["it".into()], ..actions("true", "false") };
    outcome(&module(&format!("{declarations}\nval it = {expr}")), &request).replace("it: ", "")
}
