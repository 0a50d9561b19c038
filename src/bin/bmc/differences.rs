//! How the spec's state differs from another, in text and in JSON.

use bmc::{Dialect, Difference, Type};
use serde_json::{Value as Json, json};

/// `other` says, in a word of at most six letters, where the other state is from.
pub fn as_text(differences: &[Difference], dialect: Dialect, other: &str) -> String {
    let mut text = String::new();
    for (expected, actual) in differences.iter().map(|difference| difference.lines(dialect)) {
        let lines = expected.iter().map(|line| ("spec", line)).chain(actual.iter().map(|line| (other, line)));
        text.extend(lines.map(|(side, line)| format!("  {side:>6}: {line}\n")));
    }
    text
}

pub fn as_json(differences: &[Difference]) -> Json {
    let entry = |Difference { variable, expected, actual }: &Difference| {
        let (expected, actual) = (expected.to_itf(&Type::Unknown), actual.to_itf(&Type::Unknown));
        json!({ "variable": &**variable, "expected": expected, "actual": actual })
    };
    differences.iter().map(entry).collect()
}
