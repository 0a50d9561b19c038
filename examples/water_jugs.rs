//! Builds a spec in Rust and lets its counterexample solve a puzzle: measure 4 litres with jugs of 3 and 5.

use bmc::{Builder, Checker, Term};

fn main() -> Result<(), bmc::Error> {
    let builder = Builder::new("jugs");
    let jugs = [("small", 3), ("big", 5)].map(|(name, capacity)| (name, builder.variable(name), capacity));
    let [small, big] = &jugs;

    let mut actions = Vec::new();
    for ((name, jug, capacity), (_, other, other_capacity)) in [(small, big), (big, small)] {
        let room = Term::from(*other_capacity) - other;
        let poured = jug.lt(&room).then_else(jug, &room);
        let moves = [
            ("fill", [jug.becomes(*capacity), other.unchanged()]),
            ("empty", [jug.becomes(0), other.unchanged()]),
            ("pour", [jug.becomes(jug - &poured), other.becomes(other + &poured)]),
        ];
        actions.extend(moves.map(|(verb, parts)| builder.define(&format!("{verb}_{name}"), Term::all(parts))));
    }
    builder.init(Term::all(jugs.iter().map(|(_, jug, _)| jug.becomes(0))));
    builder.step(Term::any(actions));
    builder.invariant("unsolved", !big.1.eq(4));

    let report = Checker::new(&builder.build()?).run()?;
    report.outcome.trace().iter().for_each(|trace| println!("{trace}"));
    println!("{}", report.outcome);
    Ok(())
}
