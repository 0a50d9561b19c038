//! Operators whose meaning is not written in TLA+.

use bmc_ir::{Kind, LazySet, Op, Set, Value};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Primitive {
    Value(Value),
    Op(Op),
    /// The operator with its two arguments exchanged.
    Swapped(Op),
    /// The negation of the operator.
    Negated(Op),
    /// The unary minus.
    Negative,
    Head,
    /// `key :> value`.
    Pair,
    Assert,
    Prime,
    Unchanged,
    /// `[A]_v`.
    OrUnchanged,
    /// `<<A>>_v`.
    Changing,
    LeadsTo,
    /// `(op(accumulator, item), start, set or sequence)`.
    Fold,
    /// `(sequence, test)`.
    Select,
    /// Apalache's `Gen`.
    Generate,
    /// Something that cannot be checked, with the reason. It is an error only if the request reaches it.
    Refused(&'static str),
}

pub fn infinite_set(set: LazySet) -> Value {
    Value::Lazy(Arc::new(set))
}

pub fn booleans() -> Value {
    Value::Set(Set::booleans())
}

/// An operator that needs no module.
pub fn language_operator(name: &str) -> Option<Primitive> {
    Some(match name {
        "TRUE" => Primitive::Value(true.into()),
        "FALSE" => Primitive::Value(false.into()),
        "BOOLEAN" => Primitive::Value(booleans()),
        "STRING" => Primitive::Value(infinite_set(LazySet::Strings)),
        "/\\" => Primitive::Op(Op::And),
        "\\/" => Primitive::Op(Op::Or),
        "~" => Primitive::Op(Op::Not),
        "=>" => Primitive::Op(Op::Implies),
        "=" | "<=>" => Primitive::Op(Op::Eq),
        "#" => Primitive::Negated(Op::Eq),
        "\\in" => Primitive::Op(Op::In),
        "\\notin" => Primitive::Negated(Op::In),
        "\\subseteq" => Primitive::Op(Op::Subset),
        "\\cup" => Primitive::Op(Op::Union),
        "\\cap" => Primitive::Op(Op::Intersect),
        "\\" => Primitive::Op(Op::Minus),
        "\\X" => Primitive::Op(Op::Product(Kind::Function, Set::positions(2))),
        "SUBSET" => Primitive::Op(Op::Powerset),
        "UNION" => Primitive::Op(Op::Flatten),
        "DOMAIN" => Primitive::Op(Op::Keys),
        "'" => Primitive::Prime,
        "UNCHANGED" => Primitive::Unchanged,
        "ENABLED" => Primitive::Op(Op::Enabled),
        "[]" => Primitive::Op(Op::Always),
        "<>" => Primitive::Op(Op::Eventually),
        "~>" => Primitive::LeadsTo,
        "\\cdot" => Primitive::Refused("the composition of actions (`\\cdot`) is not supported"),
        "-+->" => Primitive::Refused("`-+->` is not supported"),
        _ => return None,
    })
}
