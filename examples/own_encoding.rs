//! Defines an encoding, and compares its formulas with those of the built-in ones.

use bmc::{Checker, Encoding, Engine, Spec, Techniques};
use std::sync::Arc;

/// Booleans for what is in a set, arithmetic for every number, copies for small picks, and arrays for large maps.
struct Ledger;

impl Encoding for Ledger {
    fn name(&self) -> &str {
        "ledger"
    }

    fn member_cases(&self) -> usize {
        1000
    }

    fn integer_cases(&self) -> usize {
        1
    }

    fn action_copies(&self) -> usize {
        16
    }

    fn is_array(&self, keys: usize) -> bool {
        keys >= 8
    }
}

fn main() -> Result<(), bmc::Error> {
    let spec = Spec::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bank.qnt"))?;
    // Alone, stepping leaves the whole check to the encoding.
    let mut stepping = Techniques::NONE;
    stepping.stepping = true;
    let checker = Checker::new(&spec).invariant("noOverdraft").engine(Engine::Symbolic).techniques(stepping);

    for encoding in bmc::encodings().into_iter().chain([Arc::new(Ledger) as Arc<dyn Encoding>]) {
        let report = checker.clone().encoding(encoding.clone()).run()?;
        assert_eq!(report.steps(), Some(3), "no encoding changes the answer: {}", report.outcome);
        let terms = report.stats.depths.last().and_then(|last| last.figure("terms")).unwrap_or_default();
        println!("{:>6}: {}, in {terms} terms", encoding.name(), report.outcome);
    }
    Ok(())
}
