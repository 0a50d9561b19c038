//! What the fuzz targets share. Any answer will do; a panic, an overflow of the stack or a hang is a fault.

use bmc_eval::{Evaluator, Program};
use bmc_ir::{Budget, Files, Frontend, Model, Rejection, Request, Span};
use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_millis(100);

struct Memory(Vec<(&'static str, String)>);

impl Files for Memory {
    fn read(&self, path: &Path) -> io::Result<String> {
        let found = self.0.iter().find(|(name, _)| path == Path::new(name));
        found.map(|(_, text)| text.clone()).ok_or(io::ErrorKind::NotFound.into())
    }
}

pub fn budget() -> Budget {
    Budget::default().child(Some(Instant::now() + TIME_LIMIT))
}

pub fn quint(text: &str) -> Result<Model, Rejection> {
    let files = Memory(vec![("main.qnt", text.to_owned())]);
    lower(bmc_quint::load(Path::new("main.qnt"), Arc::new(files), &budget())?)
}

pub fn tla(text: &str, config: Option<&str>) -> Result<Model, Rejection> {
    let files = [("Main.tla", text)].into_iter().chain(config.map(|config| ("Main.cfg", config)));
    let files = Memory(files.map(|(name, text)| (name, text.to_owned())).collect());
    lower(bmc_tla::load(Path::new("Main.tla"), Arc::new(files), &Default::default(), &budget())?)
}

pub fn lower(spec: impl Frontend) -> Result<Model, Rejection> {
    spec.lower(&Request::default(), &budget())
}

/// Takes one step of a model, or makes sure that each message about it points at whole characters.
pub fn exercise(loaded: Result<Model, Rejection>) {
    match loaded {
        Ok(model) => step(model),
        Err(Rejection { sources, diagnostics }) => {
            assert!(!diagnostics.is_empty());
            for diagnostic in diagnostics {
                assert!(diagnostic.span == Span::NONE || sources.text(diagnostic.span).is_some(), "{diagnostic:?}");
            }
        }
    }
}

fn step(model: Model) {
    let program = Program::new(Arc::new(model));
    let (mut evaluator, mut first) = (Evaluator::new(&program, budget()), None);
    _ = evaluator.initial_states(|successor| {
        first = Some(successor.state());
        ControlFlow::Break(())
    });
    if let Some(state) = first {
        _ = evaluator.successors(&state, |_| ControlFlow::Break(()));
    }
}
