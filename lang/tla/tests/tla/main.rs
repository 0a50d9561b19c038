//! Specs as text in, values, states or diagnostics as text out.

mod actions;
mod apalache;
mod configuration;
mod errors;
mod expressions;
mod instances;
mod modules;
mod syntax;
mod temporal;

use bmc_eval::{Evaluator, Fault, Program, Successor};
use bmc_ir::{Budget, Dialect, Files, Frontend, Model, Rejection, Request, State};
use bmc_tla::Options;
use std::collections::BTreeSet;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Files in memory, of which `Main.tla` is the root, and what to ask of them.
#[derive(Clone, Default)]
struct Spec {
    files: Vec<(PathBuf, String)>,
    options: Options,
    request: Request,
}

impl Files for Spec {
    fn read(&self, path: &Path) -> io::Result<String> {
        let found = self.files.iter().find(|(name, _)| name == path);
        found.map(|(_, text)| text.clone()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// A root module with this body, which starts on line 2.
fn spec(body: &str) -> Spec {
    Spec::default().module("Main", body)
}

impl Spec {
    fn file(mut self, name: &str, text: &str) -> Spec {
        self.files.push((name.into(), text.to_owned()));
        self
    }

    fn module(self, name: &str, body: &str) -> Spec {
        self.file(&format!("{name}.tla"), &format!("---- MODULE {name} ----\n{body}\n====\n"))
    }

    fn config(self, text: &str) -> Spec {
        self.file("Main.cfg", text)
    }

    fn with(mut self, change: impl FnOnce(&mut Request)) -> Spec {
        change(&mut self.request);
        self
    }

    fn lower(&self) -> Result<Model, Rejection> {
        let budget = Budget::default();
        bmc_tla::load(Path::new("Main.tla"), Arc::new(self.clone()), &self.options, &budget)?
            .lower(&self.request, &budget)
    }

    #[track_caller]
    fn model(&self) -> Model {
        self.lower().unwrap_or_else(|rejection| panic!("{}", describe(&rejection)))
    }

    /// The first diagnostic, as `file:line:column: message (help)`.
    #[track_caller]
    fn error(&self) -> String {
        describe(&self.lower().expect_err("the spec was accepted"))
    }

    #[track_caller]
    fn fails_with(&self, part: &str) {
        let error = self.error();
        assert!(error.contains(part), "{error}");
    }

    /// The value of a constant expression in the root module, or `undefined: why`.
    #[track_caller]
    fn value(&self, expression: &str) -> String {
        let asking =
            self.clone().with(|request| (request.tests, request.expressions) = (true, vec![expression.into()]));
        let program = Program::new(Arc::new(asking.model()));
        let value = Evaluator::new(&program, Budget::default()).value(&program.model().expressions[0].expr, &[], None);
        match value.and_then(|value| bmc_eval::normalize(&value, &Budget::default())) {
            Ok(value) => value.display(Dialect::Tla).to_string(),
            Err(Fault::Undefined { message, .. }) => format!("undefined: {message}"),
            Err(Fault::Stop(stop)) => panic!("{expression}: {stop}"),
        }
    }

    /// Checks that each line is a true formula.
    #[track_caller]
    fn holds(&self, formulas: &str) {
        for formula in formulas.lines().map(str::trim).filter(|line| !line.is_empty()) {
            assert_eq!(self.value(formula), "TRUE", "{formula}");
        }
    }

    /// The states after exactly so many steps, each as its values with spaces between.
    #[track_caller]
    fn states_after(&self, steps: usize) -> Vec<String> {
        let program = Program::new(Arc::new(self.model()));
        let mut evaluator = Evaluator::new(&program, Budget::default());
        let mut states = BTreeSet::new();
        evaluator.initial_states(collect(&mut states)).unwrap();
        for _ in 0..steps {
            for state in std::mem::take(&mut states) {
                evaluator.successors(&state, collect(&mut states)).unwrap();
            }
        }
        let show =
            |state: &State| state.iter().map(|value| value.display(Dialect::Tla).to_string()).collect::<Vec<_>>();
        states.iter().map(|state| show(state).join(" ")).collect()
    }
}

fn collect(states: &mut BTreeSet<State>) -> impl FnMut(&Successor) -> ControlFlow<()> {
    |successor| {
        states.insert(successor.state());
        ControlFlow::Continue(())
    }
}

fn describe(rejection: &Rejection) -> String {
    let first = &rejection.diagnostics[0];
    let place = rejection.sources.position(first.span).map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column));
    let help = first.help.as_ref().map(|help| format!(" ({help})"));
    format!("{}{}{}", place.unwrap_or_default(), first.message, help.unwrap_or_default())
}
