//! The choices that turn one expression walker into different encodings.

use std::fmt;
use std::sync::Arc;

/// Decides how values become terms.
///
/// The walker asks these questions for each value that it builds, so one state can mix representations. The answers
/// change the size and shape of a formula, never its meaning.
pub trait Encoding: Send + Sync {
    /// The name that `--encoding` and reports use.
    fn name(&self) -> &str;

    /// A member of a set, or a key, that can take at most this many values becomes one Boolean for each value.
    /// Any other stays symbolic, in a slot of its own.
    fn member_cases(&self) -> usize;

    /// An integer that can take at most this many values is one Boolean for each. Any other is an integer term.
    fn integer_cases(&self) -> usize;

    /// A pick is expanded into one copy of its action for each member, while that makes at most this many copies.
    /// Past that the picked value is symbolic.
    fn action_copies(&self) -> usize;

    /// Whether a part of the state that maps `keys` fixed keys to integers, or to Booleans, is an SMT array.
    fn is_array(&self, keys: usize) -> bool {
        let _ = keys;
        false
    }

    /// A second encoding to race against this one. Which of two is faster on a spec is rarely plain before solving.
    fn rival(&self) -> Option<Arc<dyn Encoding>> {
        None
    }
}

impl fmt::Debug for dyn Encoding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy)]
struct BuiltIn {
    name: &'static str,
    member_cases: usize,
    integer_cases: usize,
    action_copies: usize,
    arrays: bool,
    rival: Option<&'static BuiltIn>,
}

impl Encoding for BuiltIn {
    fn name(&self) -> &str {
        self.name
    }

    fn member_cases(&self) -> usize {
        self.member_cases
    }

    fn integer_cases(&self) -> usize {
        self.integer_cases
    }

    fn action_copies(&self) -> usize {
        self.action_copies
    }

    fn is_array(&self, keys: usize) -> bool {
        self.arrays && keys > 1
    }

    fn rival(&self) -> Option<Arc<dyn Encoding>> {
        self.rival.map(|rival| Arc::new(*rival) as Arc<dyn Encoding>)
    }
}

const SLOTS: BuiltIn =
    BuiltIn { name: "slots", member_cases: 1, integer_cases: 1, action_copies: 1, arrays: false, rival: None };
/// Small formulas suit specs with wide data, and known values suit those that compute much in each step.
const LEAN: BuiltIn = BuiltIn { name: "auto", member_cases: 12, integer_cases: 8, action_copies: 4, ..SLOTS };

/// The built-in encodings, the default first.
pub fn encodings() -> Vec<Arc<dyn Encoding>> {
    let all = [
        BuiltIn { name: "auto", member_cases: 64, integer_cases: 24, action_copies: 256, rival: Some(&LEAN), ..SLOTS },
        BuiltIn { name: "finite", member_cases: 4096, integer_cases: 256, action_copies: 4096, ..SLOTS },
        SLOTS,
        BuiltIn { name: "arrays", member_cases: 64, arrays: true, ..SLOTS },
    ];
    all.into_iter().map(|encoding| Arc::new(encoding) as Arc<dyn Encoding>).collect()
}
