//! Built-in operators.

use crate::{Kind, Set, Text};

/// A built-in operator. It is undefined when an argument is undefined or of the wrong sort, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(p...)`. False if any argument is false, even when another is undefined.
    And,
    /// `(p...)`. True if any argument is true, even when another is undefined.
    Or,
    /// `(p, q)`, as `Or(Not(p), q)`.
    Implies,
    /// `(p)`.
    Not,
    /// `(condition, then, else)`. The untaken branch does not matter.
    If,
    /// `(a, b)`. Values of different sorts are unequal.
    Eq,
    /// `()`. Always undefined, for the given reason.
    Fail(Text),
    /// `()`. Ends the evaluation as a limit does, for the given reason.
    GiveUp(Text),
    /// `(label, value)` gives the value. Simulation and tests also report both.
    Debug,
    /// `(value)` as a string in TLA+ syntax.
    ToText,

    /// `(a, b)`.
    Add,
    /// `(a, b)`.
    Sub,
    /// `(a, b)`.
    Mul,
    /// `(a, b)`. Undefined for `0^0` and a negative exponent.
    Pow,
    /// `(a, b)`, rounded towards zero.
    DivTrunc,
    /// `(a, b)`, with the sign of `a`.
    RemTrunc,
    /// `(a, b)`, rounded down.
    DivFloor,
    /// `(a, b)`, in `0..b-1`. Undefined unless `b` is positive.
    ModFloor,
    /// `(a, b)` on integers.
    Lt,
    /// `(a, b)` on integers.
    Le,

    /// `(member...)`.
    SetOf,
    /// `(low, high)`, both included. Empty when `low > high`.
    Range,
    /// `(member, set)`. A member of the wrong sort is not in the set.
    In,
    /// `(a, b)`: every member of `a` is in `b`.
    Subset,
    /// `(a, b)`.
    Union,
    /// `(a, b)`.
    Intersect,
    /// `(a, b)`.
    Minus,
    /// `(set)`. Undefined for an infinite set.
    Size,
    /// `(set)`.
    IsFinite,
    /// `(set)`. Undefined unless it has exactly one member.
    OnlyMember,
    /// `(set)`.
    Powerset,
    /// `(set of sets)`: their union.
    Flatten,
    /// `(keys, values)`: all tables from one set to the other.
    Functions(Kind),
    /// `(set...)`, one for each key in canonical order: all tables that take each key's value from its set.
    Product(Kind, Set),
    /// `(set)`: all lists over it. `(set, n)`: those of at most n items.
    Lists(Kind),

    /// `(value...)`, one for each key in canonical order: a record, tuple, list or variant.
    Table(Kind, Set),
    /// `(set of pairs)`. Of two pairs with one key, the later in canonical order wins.
    FromPairs(Kind),
    /// `(table, key)`. Undefined for a missing key.
    Get,
    /// `(table)`.
    Keys,
    /// `(table, key, value)`. Undefined for a missing key.
    Update,
    /// `(table, key, value)`. A missing key changes nothing, and then the value does not matter.
    Except,
    /// `(table, key, value)`. A missing key is added.
    Put,
    /// `(a, b)`: the rows of `a`, and those of `b` whose keys `a` lacks.
    Overlay,

    /// `(list)`, or of a string. A list is any table with keys `1..n`.
    Len,
    /// `(list, item)`.
    Append,
    /// `(a, b)`, two lists or two strings.
    Concat,
    /// `(list)`, or of a string. Undefined when empty.
    Tail,
    /// `(list, first, last)` counted from 1, both included, or of a string. Empty when `first > last`, and otherwise
    /// undefined out of range.
    SubSeq,
    /// `(list, start, end)` counted from 0, the end excluded. Undefined unless `0 <= start <= end <= length`.
    Slice,
    /// `(list, index)` counted from 0. Undefined out of range.
    Nth,
    /// `(list, index, item)` counted from 0. Undefined out of range.
    ReplaceAt,
    /// `(list)`.
    Reverse,
    /// `(set)`: its members as a list, in canonical order.
    Sorted(Kind),

    /// `(action)`: some next state satisfies it. Variables that it leaves alone may take any value.
    Enabled,
    /// `(formula)`. Temporal formulas are built from this, the next three, connectives, quantifiers over constant
    /// sets and calls, over state predicates and actions.
    Always,
    /// `(formula)`.
    Eventually,
    /// `(action)`, which already includes the condition that its subscript changes. In `(action, other)`, the second
    /// says when the first counts as enabled.
    WeakFair,
    /// `(action)`, as for [`Op::WeakFair`].
    StrongFair,

    /// `(run, run)`: Quint's `then`. This and the operators below appear only in tests.
    Then,
    /// `(run, predicate)`: Quint's `expect`.
    Expect,
    /// `(count, operator from the index to a run)`: Quint's `reps`.
    Reps,
    /// `(run)`: Quint's `fail`.
    Fails,
}
