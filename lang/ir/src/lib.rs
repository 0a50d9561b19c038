//! The intermediate representation of the bmc model checker.
//!
//! Front ends produce a [`Model`]. It has no static types and no source language: where Quint and TLA+ disagree on
//! the meaning of an operator, [`Op`] has both.

mod action;
mod analysis;
mod budget;
mod ceiling;
mod changes;
mod expr;
mod int;
mod itf;
mod model;
mod op;
mod print;
mod source;
mod text;
mod trace;
mod value;

pub use action::{Action, Naming, PickId};
pub use analysis::{Analysis, Input, Reads};
pub use budget::{Budget, Stop};
pub use expr::{Arm, Binder, DefId, Expr, ExprKind, Fold, LocalId, VarId};
pub use int::Int;
pub use itf::{ItfError, ItfReader, PartialStep};
pub use model::{Definition, Dialect, Frontend, Model, Property, Request, Type, Variable};
pub use num_bigint::BigInt;
pub use op::Op;
pub use print::brief;
pub use source::{Diagnostic, FileId, Files, Position, Rejection, Sources, Span, Stage, nearest};
pub use text::Text;
pub use trace::{Finding, State, Step, Trace};
pub use value::{Kind, LazySet, Operator, Set, Table, Value};

/// A hash map for tables whose order never reaches output or a formula.
pub type Map<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
/// A hash set for tables whose order never reaches output or a formula.
pub type HashSet<K> = hashbrown::HashSet<K, rustc_hash::FxBuildHasher>;
/// A hash map that iterates in insertion order.
pub type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A hash set that iterates in insertion order.
pub type IndexSet<K> = indexmap::IndexSet<K, rustc_hash::FxBuildHasher>;

/// Runs one level of a recursion over user input, growing the stack when it runs low.
pub fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 * 1024, 8 * 1024 * 1024, level)
}
