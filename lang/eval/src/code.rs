//! Compiled expressions and actions.
//!
//! A local is its distance from the innermost binding. The code is a tree rather than closures so that evaluation
//! can lend out constants, variables and their parts without touching a reference count.

use crate::fault::Result;
use bmc_ir::{Binder, DefId, Op, PickId, Span, Text, Value};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

pub(crate) struct Code {
    pub node: Node,
    pub span: Span,
}

pub(crate) enum Node {
    Const(Value),
    /// An expression that reads nothing.
    Constant(Box<Constant>),
    Var(usize),
    Next(usize),
    Local(usize),
    /// The only read of a fold's accumulator, which moves it out so that it can be updated in place.
    Take(usize),
    /// A definition without parameters that reads only the current state.
    PerState(DefId),
    Call(DefId, Vec<Argument>),
    Lambda(Arc<Lambda>),
    Apply(Box<Code>, Vec<Argument>),
    Let(Box<Argument>, Box<Code>),
    /// `And` if the decisive value is false, `Or` if it is true.
    Junction(bool, Vec<Code>),
    Not(Box<Code>),
    If(Box<[Code; 3]>),
    Match(Box<Match<Code>>),
    Relation(Op, Box<[Code; 2]>),
    /// `(key, table)`.
    HasKey(Box<[Code; 2]>),
    /// A read with a literal key, and the position at which that key was last found.
    Field(Box<Code>, Value, AtomicU32),
    /// `(set, member)`.
    Insert(Box<[Code; 2]>),
    Unary(Op, Box<Code>),
    Binary(Op, Box<[Code; 2]>),
    Ternary(Op, Box<[Code; 3]>),
    Variadic(Op, Vec<Code>),
    Bind(Binder, Box<Code>, Arc<Lambda>),
    Fold(Box<Fold>),
    Enabled(Vec<Act>),
    Debug(Box<[Code; 2]>),
    /// Makes sure of the stack before going deeper.
    Deep(Box<Code>),
}

pub(crate) struct Constant {
    pub code: Code,
    /// A lazy set up to this size is kept expanded, because its members will be asked for.
    pub expands: usize,
    pub value: OnceLock<Result<Value>>,
}

/// What a parameter or a `Let` is bound to.
pub(crate) struct Argument {
    pub code: Code,
    pub timing: Timing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    /// At once, since it only names a part of an existing value.
    Eager,
    /// When first read.
    Lazy,
    /// Whenever it is read after an assignment, since it reads the state being built.
    Volatile,
}

pub(crate) struct Lambda {
    pub params: Vec<Text>,
    /// Whether the operator itself is in scope, just outside its parameters.
    pub recursive: bool,
    /// The locals of the surroundings that the body reads.
    pub captures: Vec<usize>,
    pub reads_state: bool,
    pub body: Code,
}

pub(crate) struct Match<Body> {
    pub variant: Code,
    pub arms: Vec<(Text, Body)>,
    pub default: Option<Body>,
}

pub(crate) struct Fold {
    pub collection: Code,
    pub start: Code,
    /// Whether the body reads the accumulator through [`Node::Take`].
    pub moves: bool,
    pub body: Code,
}

pub(crate) struct Definition {
    pub body: Code,
    pub recursive: bool,
    /// The variables that it reads, as [`variable_bit`]s.
    pub variables: u64,
}

/// A variable's place in a summary of a set of variables. Far-apart variables share a bit.
pub(crate) fn variable_bit(variable: usize) -> u64 {
    1 << (variable % 64)
}

/// One part of a sequence that makes up an [`Action`](bmc_ir::Action).
pub(crate) enum Act {
    Guard(Code),
    Assign(usize, Code),
    /// Gives the path its name.
    Name(Text),
    Any(Vec<Vec<Act>>),
    Pick(Box<Pick>),
    If(Code, Vec<Act>, Vec<Act>),
    Match(Box<Match<Vec<Act>>>),
    Let(Argument, Vec<Act>),
}

pub(crate) struct Pick {
    pub id: PickId,
    pub shown_as: Option<Text>,
    pub set: Code,
    pub body: Vec<Act>,
}

impl Act {
    /// Visits every variable that some path assigns.
    pub fn for_each_target(&self, visit: &mut impl FnMut(usize)) {
        let parts: Vec<&Vec<Act>> = match self {
            Act::Guard(_) | Act::Name(_) => return,
            Act::Assign(variable, _) => return visit(*variable),
            Act::Any(branches) => branches.iter().collect(),
            Act::Pick(pick) => vec![&pick.body],
            Act::If(_, then, otherwise) => vec![then, otherwise],
            Act::Match(cases) => cases.arms.iter().map(|(_, body)| body).chain(&cases.default).collect(),
            Act::Let(_, body) => vec![body],
        };
        parts.into_iter().flatten().for_each(|part| bmc_ir::with_stack(|| part.for_each_target(visit)));
    }
}
