//! The expressions of a built spec.

use bmc_ir::{BigInt, Expr, ExprKind, Kind, Op, Span, Value};
use std::collections::BTreeMap;
use std::ops;

/// An expression or an action. Clones share it.
///
/// `+ - * / %` compute as in Quint and `!` negates. [`Term::op`] reaches every operator that has no method here.
#[derive(Clone, Debug)]
pub struct Term(pub(super) Expr);

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($($arg:ident),*) = $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, $($arg: impl Into<Term>),*) -> Term {
            Term::op(Op::$op, [self.clone(), $($arg.into()),*])
        }
    )*};
}

impl Term {
    pub(super) fn new(kind: ExprKind) -> Term {
        Term(Expr::new(kind, Span::NONE))
    }

    /// A built-in operator applied to arguments.
    pub fn op(op: Op, args: impl IntoIterator<Item = impl Into<Term>>) -> Term {
        Term::new(ExprKind::Op(op, args.into_iter().map(|arg| arg.into().0).collect()))
    }

    /// A conjunction of predicates, or of the parts of an action.
    pub fn all(parts: impl IntoIterator<Item = Term>) -> Term {
        Term::op(Op::And, parts)
    }

    /// A disjunction of predicates, or a choice between actions.
    pub fn any(parts: impl IntoIterator<Item = Term>) -> Term {
        Term::op(Op::Or, parts)
    }

    /// The set of some members.
    pub fn set(members: impl IntoIterator<Item = impl Into<Term>>) -> Term {
        Term::op(Op::SetOf, members)
    }

    /// The integers from `low` to `high`, both included.
    pub fn range(low: impl Into<Term>, high: impl Into<Term>) -> Term {
        Term::op(Op::Range, [low.into(), high.into()])
    }

    /// A list.
    pub fn list(items: impl IntoIterator<Item = impl Into<Term>>) -> Term {
        Term::table(Kind::List, (1..).map(Value::from).zip(items.into_iter().map(Into::into)))
    }

    /// A record. [`Term::get`] reads a field by its name.
    pub fn record<'f>(fields: impl IntoIterator<Item = (&'f str, Term)>) -> Term {
        Term::table(Kind::Record, fields.into_iter().map(|(name, value)| (name.into(), value)))
    }

    /// A variant.
    pub fn variant(tag: &str, payload: impl Into<Term>) -> Term {
        Term::table(Kind::Variant, [(tag.into(), payload.into())])
    }

    /// A table of any kind with constant keys, in any order. Of two rows with one key, the later wins.
    pub fn table(kind: Kind, rows: impl IntoIterator<Item = (Value, Term)>) -> Term {
        let mut sorted = BTreeMap::new();
        sorted.extend(rows);
        Term::op(Op::Table(kind, sorted.keys().cloned().collect()), sorted.into_values())
    }

    /// This variable in the next state. For any other term, an undefined value.
    pub fn next(&self) -> Term {
        Term::new(match self.0.kind() {
            ExprKind::Var(variable) => ExprKind::Next(*variable),
            _ => ExprKind::Op(Op::Fail("only a variable has a next value".into()), Vec::new()),
        })
    }

    /// The action that gives this variable a value, in an initial condition or a step.
    pub fn becomes(&self, value: impl Into<Term>) -> Term {
        self.next().eq(value)
    }

    /// The action that leaves this variable as it is.
    pub fn unchanged(&self) -> Term {
        self.becomes(self)
    }

    methods! {
        /// Equality.
        eq(other) = Eq;
        /// Less than.
        lt(other) = Lt;
        /// Less than or equal.
        le(other) = Le;
        /// Implication.
        implies(conclusion) = Implies;
        /// `then` if this condition holds, else `otherwise`.
        then_else(then, otherwise) = If;
        /// Membership in a set.
        is_in(set) = In;
        /// The union of two sets.
        union(other) = Union;
        /// The members of this set that the other lacks.
        minus(other) = Minus;
        /// The number of members of this set.
        size() = Size;
        /// The value of a key in this map, or of a field in this record.
        get(key) = Get;
        /// This map or record with a key added or changed.
        put(key, value) = Put;
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Term {
        term.clone()
    }
}

impl From<BigInt> for Term {
    fn from(number: BigInt) -> Term {
        Value::Int(number.into()).into()
    }
}

macro_rules! literals {
    ($($source:ty),*) => {$(
        impl From<$source> for Term {
            fn from(value: $source) -> Term {
                Term(Expr::constant(value, Span::NONE))
            }
        }
    )*};
}

literals!(Value, bool, i64, &str);

macro_rules! arithmetic {
    ($($name:ident::$method:ident = $op:ident),*) => {$(
        impl<T: Into<Term>> ops::$name<T> for Term {
            type Output = Term;
            fn $method(self, other: T) -> Term {
                Term::op(Op::$op, [self, other.into()])
            }
        }

        impl<T: Into<Term>> ops::$name<T> for &Term {
            type Output = Term;
            fn $method(self, other: T) -> Term {
                self.clone().$method(other)
            }
        }
    )*};
}

arithmetic!(Add::add = Add, Sub::sub = Sub, Mul::mul = Mul, Div::div = DivTrunc, Rem::rem = RemTrunc);

impl ops::Not for Term {
    type Output = Term;
    fn not(self) -> Term {
        Term::op(Op::Not, [self])
    }
}
