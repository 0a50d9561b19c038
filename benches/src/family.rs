//! The parametric specs.

use bmc::{Checker, Loader};

/// A spec in `specs/`. It has a module `n4` for size 4, an invariant `safe` that holds, and a `goal` that can be reached.
pub struct Family {
    /// The name of its file.
    pub name: &'static str,
    /// What its size counts.
    pub unit: &'static str,
    /// Its sizes, from small to large.
    pub sizes: [usize; 3],
    /// The bound of each check.
    pub steps: usize,
    /// The fewest steps in which the smallest size reaches its goal.
    pub steps_to_goal: usize,
    text: &'static str,
}

macro_rules! family {
    ($name:literal, $unit:literal, $sizes:expr, steps: $steps:literal, to_goal: $steps_to_goal:literal) => {
        Family {
            name: $name,
            unit: $unit,
            sizes: $sizes,
            steps: $steps,
            steps_to_goal: $steps_to_goal,
            text: include_str!(concat!("../specs/", $name, ".qnt")),
        }
    };
}

/// Every family.
pub const FAMILIES: &[Family] = &[
    family!("sets", "items", [8, 64, 512], steps: 8, to_goal: 4),
    family!("maps", "keys", [4, 12, 32], steps: 6, to_goal: 3),
    family!("lists", "values", [2, 16, 128], steps: 8, to_goal: 4),
    family!("messages", "nodes", [3, 6, 9], steps: 10, to_goal: 4),
    family!("token", "accounts", [2, 3, 5], steps: 5, to_goal: 2),
    family!("commit", "participants", [2, 4, 6], steps: 12, to_goal: 6),
    family!("paxos", "acceptors", [2, 3, 4], steps: 10, to_goal: 5),
    family!("raft", "servers", [2, 3, 4], steps: 6, to_goal: 5),
];

impl Family {
    /// Loads the spec anew, for a check of one size up to the family's bound.
    pub fn checker(&self, size: usize) -> Checker {
        let path = format!("{}.qnt", self.name);
        let spec = Loader::new().file(&path, self.text).load(&path).unwrap_or_else(|error| panic!("{error}"));
        Checker::new(&spec).main(format!("n{size}")).max_steps(self.steps)
    }
}

#[cfg(test)]
mod tests {
    use super::FAMILIES;
    use bmc::{Engine, Outcome};

    #[test]
    fn every_size_is_in_its_spec() {
        for family in FAMILIES {
            for size in family.sizes {
                let report = family.checker(size).invariant("safe").max_steps(0).run().unwrap();
                assert_eq!(report.outcome.verdict(), "ok", "{} {size}", family.name);
            }
        }
    }

    /// A spec that could not move would be safe for no reason, and so would an encoding that lost its steps.
    #[test]
    fn every_encoding_reaches_every_goal() {
        for family in FAMILIES {
            for encoding in bmc::encodings() {
                let checker = family.checker(family.sizes[0]).engine(Engine::Symbolic).encoding(encoding.clone());
                let outcome = checker.invariant("not(goal)").run().unwrap().outcome;
                let is_right =
                    matches!(&outcome, Outcome::Violated { trace, .. } if trace.steps() == family.steps_to_goal);
                assert!(is_right, "{} with {encoding:?}: {outcome}", family.name);
            }
        }
    }
}
