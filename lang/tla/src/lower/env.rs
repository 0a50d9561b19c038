//! What names stand for at the place being lowered.

use crate::resolve::Level;
use crate::syntax::{Definition, Instance, Node, Symbol};
use bmc_ir::{Expr, LocalId, Span};
use std::cell::RefCell;
use std::rc::Rc;

/// How an expression is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mode {
    /// Variables are those of the next state.
    pub primed: bool,
    /// This is an initial condition, where unprimed variables are assigned.
    pub initial: bool,
    /// Only the value is wanted, so nothing in here assigns a variable.
    pub operand: bool,
    /// How many ENABLED and temporal operators enclose this. Each looks at other states than those outside it.
    pub worlds: u16,
    /// The instance in whose module the innermost ENABLED was written. That ENABLED asks for next values of the
    /// module's own variables, whatever is substituted for them.
    pub asking: Option<InstanceId>,
}

/// Tells an `INSTANCE` from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(usize);

impl InstanceId {
    pub fn of(context: &Context) -> InstanceId {
        InstanceId(std::ptr::from_ref(context.instance).addr())
    }
}

impl Mode {
    pub fn operand(self) -> Mode {
        Mode { operand: true, ..self }
    }

    /// The level from which an expression is more than a value here, and must be written out where it is used.
    pub fn by_name_from(self) -> Level {
        match self {
            Mode { operand: true, .. } => Level::Temporal,
            Mode { initial: true, .. } => Level::State,
            _ => Level::Action,
        }
    }
}

#[derive(Clone, Default)]
pub struct Env<'a> {
    pub frame: Option<Rc<Frame<'a>>>,
    /// The instance whose module this is, or `None` for the root.
    pub context: Option<Rc<Context<'a>>>,
    /// The local recursive operators whose bodies enclose this.
    pub recursions: Option<Rc<Recursion<'a>>>,
    /// Inside a built-in module, the place in the user's spec that led here.
    pub site: Option<Span>,
}

/// Names that were bound together.
pub struct Frame<'a> {
    pub outer: Env<'a>,
    /// The mode of the expression that binds them.
    pub mode: Mode,
    /// In ascending order of symbol.
    pub slots: Vec<Slot<'a>>,
    /// The `Let`s to put around that expression, outermost first.
    pub lets: RefCell<Vec<(LocalId, Expr)>>,
    /// The picks that those read.
    pub picks: RefCell<Vec<(LocalId, Expr)>>,
}

pub struct Slot<'a> {
    pub symbol: Symbol,
    pub source: Source<'a>,
    pub lowered: RefCell<Vec<Lowered>>,
}

pub enum Source<'a> {
    Value(Expr),
    Argument(&'a Node, Env<'a>),
    Definition(&'a Definition),
    Instance(&'a Instance),
}

/// A slot as it was lowered in one mode.
pub struct Lowered {
    pub mode: Mode,
    pub expr: Expr,
    pub level: Level,
    /// The local that holds it, once it is shared.
    pub local: Option<LocalId>,
}

pub struct Context<'a> {
    pub instance: &'a Instance,
    /// Where its substitutions were written.
    pub outer: Env<'a>,
    /// Its number, if its substitutions mention no local. Only then can its definitions be shared.
    pub id: Option<u32>,
}

/// An operator with the surroundings of its definition.
#[derive(Clone)]
pub struct Closure<'a> {
    pub definition: &'a Definition,
    pub env: Env<'a>,
    /// Whether this is a function, applied at one point like an operator of one parameter.
    pub pointwise: bool,
}

pub struct Recursion<'a> {
    pub closure: Closure<'a>,
    pub primed: bool,
    pub local: LocalId,
    pub outer: Option<Rc<Recursion<'a>>>,
}

impl<'a> Frame<'a> {
    pub fn new(outer: &Env<'a>, mode: Mode, slots: impl IntoIterator<Item = (Symbol, Source<'a>)>) -> Rc<Frame<'a>> {
        let slot = |(symbol, source)| Slot { symbol, source, lowered: RefCell::default() };
        let mut slots: Vec<Slot> = slots.into_iter().map(slot).collect();
        slots.sort_by_key(|slot| slot.symbol.0);
        Rc::new(Frame { outer: outer.clone(), mode, slots, lets: RefCell::default(), picks: RefCell::default() })
    }

    /// The surroundings in which these names are bound.
    pub fn env(self: &Rc<Self>) -> Env<'a> {
        Env { frame: Some(self.clone()), ..self.outer.clone() }
    }
}

impl<'a> Env<'a> {
    pub fn with_values(&self, values: impl IntoIterator<Item = (Symbol, Expr)>) -> Env<'a> {
        Frame::new(self, Mode::default(), values.into_iter().map(|(symbol, value)| (symbol, Source::Value(value))))
            .env()
    }

    pub fn slot(&self, symbol: Symbol) -> Option<(&Rc<Frame<'a>>, usize)> {
        std::iter::successors(self.frame.as_ref(), |frame| frame.outer.frame.as_ref())
            .find_map(|frame| Some((frame, frame.slots.binary_search_by_key(&symbol.0, |slot| slot.symbol.0).ok()?)))
    }

    /// The top level of the same module.
    pub fn top(&self) -> Env<'a> {
        Env { context: self.context.clone(), ..Env::default() }
    }

    /// The number of the context, if no local is in reach.
    pub fn closed_id(&self) -> Option<u32> {
        if self.frame.is_some() { None } else { self.context.as_ref().map_or(Some(0), |context| context.id) }
    }

    pub fn span(&self, node: &Node) -> Span {
        self.site.unwrap_or(node.span)
    }
}

impl Closure<'_> {
    pub fn is(&self, other: &Self) -> bool {
        let identity = |closure: &Self| {
            let Env { frame, context, .. } = &closure.env;
            (
                closure.definition.head.symbol,
                closure.pointwise,
                frame.as_ref().map(Rc::as_ptr),
                context.as_ref().map(Rc::as_ptr),
            )
        };
        identity(self) == identity(other)
    }
}
