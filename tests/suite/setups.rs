//! The ways of checking that must all give the same answers.

use bmc::{Checker, Engine, Reductions, SolverKind, Techniques, encodings};
use std::num::NonZero;

const THREADS: NonZero<usize> = NonZero::new(3).unwrap();

/// One choice of engine and options.
pub struct Setup {
    pub name: String,
    /// The same choice on the command line, if it can be made there.
    pub flags: Option<String>,
    pub apply: Box<dyn Fn(Checker) -> Checker + Send + Sync>,
}

fn setup(name: &str, flags: Option<&str>, apply: impl Fn(Checker) -> Checker + Send + Sync + 'static) -> Setup {
    Setup { name: name.to_owned(), flags: flags.map(str::to_owned), apply: Box::new(apply) }
}

fn only(enable: impl Fn(&mut Techniques)) -> Techniques {
    let mut techniques = Techniques::NONE;
    enable(&mut techniques);
    techniques
}

/// Breadth-first search on the evaluator, with nothing to speed it up.
pub fn reference(checker: Checker) -> Checker {
    checker.engine(Engine::Explicit).techniques(only(|techniques| techniques.evaluation = true))
}

pub fn all() -> Vec<Setup> {
    let symbolic = |checker: Checker| checker.engine(Engine::Symbolic);
    let mut setups = vec![
        setup("auto", Some("--threads=3"), |checker| checker.threads(THREADS)),
        setup("explicit", Some("--engine=explicit"), |checker| checker.engine(Engine::Explicit)),
        setup("symbolic", Some("--engine=symbolic"), symbolic),
        setup("threads", None, |checker| reference(checker).threads(THREADS)),
    ];
    for (name, solver) in [("z3", SolverKind::Z3), ("cadical", SolverKind::Cadical)] {
        let flags = format!("--engine=symbolic --solver={name}");
        setups.push(setup(name, Some(&flags), move |checker| symbolic(checker).solver(solver)));
    }
    for encoding in encodings().into_iter().skip(1) {
        let (name, flags) = (encoding.name().to_owned(), format!("--engine=symbolic --encoding={}", encoding.name()));
        let (raced, stepping) = (encoding.clone(), only(|on| on.stepping = true));
        setups.push(setup(&name, Some(&flags), move |checker| symbolic(checker).encoding(raced.clone())));
        // The compiled step lists the members that these leave symbolic, and so would hide their faults.
        let name = format!("stepping-{name}");
        setups.push(setup(&name, None, move |checker| checker.techniques(stepping).encoding(encoding.clone())));
    }
    let alone = |(name, techniques)| setup(name, None, move |checker| checker.techniques(techniques));
    setups.extend(single_techniques().into_iter().map(alone));
    setups
}

/// In a race the fastest technique hides the faults of the others, so each also runs alone.
fn single_techniques() -> Vec<(&'static str, Techniques)> {
    let eager = Reductions { patience: 0, ..Reductions::default() };
    let unrolling = |enable: fn(&mut Reductions)| {
        only(|techniques| {
            techniques.unrolling = true;
            enable(&mut techniques.reductions);
        })
    };
    vec![
        ("stepping", only(|on| on.stepping = true)),
        ("stepping-reduced", only(|on| (on.stepping, on.pruning, on.reductions) = (true, true, eager))),
        ("unrolling", unrolling(|_| ())),
        ("unrolling-cone", unrolling(|on| on.cone_of_influence = true)),
        ("unrolling-stutter", unrolling(|on| on.no_stuttering = true)),
        ("unrolling-order", unrolling(|on| on.partial_order = true)),
        ("unrolling-reduced", only(|on| (on.unrolling, on.induction, on.reductions) = (true, true, eager))),
        ("induction", only(|on| (on.induction, on.reductions) = (true, eager))),
        ("ic3", only(|on| (on.ic3, on.reductions) = (true, eager))),
        ("enumeration", only(|on| on.enumeration = true)),
    ]
}
