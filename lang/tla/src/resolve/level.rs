//! Level checking, which also finds the parameters that cannot be passed as values.

use super::Resolver;
use crate::primitive::Primitive;
use crate::syntax::{Form, Node, Symbol};
use bmc_ir::{Diagnostic, Op, Span, Stage};
use std::fmt;
use std::ops::BitOr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Constant,
    State,
    Action,
    Temporal,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Level::Constant => "a constant expression",
            Level::State => "an expression that reads variables",
            Level::Action => "an action",
            Level::Temporal => "a temporal formula",
        })
    }
}

/// A set of parameters by position. Positions past the last bit share it, which only makes answers more cautious.
pub type Mask = u128;

pub fn bit(position: usize) -> Mask {
    1 << position.min(Mask::BITS as usize - 1)
}

/// What is known of an expression.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// Its level when parameters are constants.
    pub level: Level,
    /// The parameters that can raise its level, counted from the outermost enclosing definition.
    pub mentions: Mask,
    /// Whether it contains a `Gen`.
    pub generates: bool,
}

impl BitOr for Facts {
    type Output = Facts;
    fn bitor(self, other: Facts) -> Facts {
        Facts {
            level: self.level.max(other.level),
            mentions: self.mentions | other.mentions,
            generates: self.generates || other.generates,
        }
    }
}

/// What an operator does with its parameters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Those that have no bearing on its level.
    pub ignored: Mask,
    pub primed: Mask,
    /// Those that it may read in another state than the caller's.
    pub by_name: Mask,
}

impl Resolver<'_> {
    pub(super) fn at_most(&mut self, limit: Level, facts: Facts, span: Span, place: &str) {
        if facts.level > limit {
            self.errors.push(Diagnostic::new(Stage::Type, span, format!("{} cannot be {place}", facts.level)));
        }
    }

    fn primed(&mut self, facts: Facts, span: Span, place: &str) -> Facts {
        self.at_most(Level::State, facts, span, place);
        self.usage.primed |= facts.mentions;
        self.usage.by_name |= facts.mentions;
        Facts { level: Level::Action, ..facts }
    }

    /// The facts of an operator of the language, from those of its arguments.
    pub(super) fn primitive_facts(&mut self, primitive: &Primitive, args: &[Node], facts: &[Facts]) -> Facts {
        let all = facts.iter().fold(Facts::default(), |all, &arg| all | arg);
        let level = match primitive {
            Primitive::Prime => return self.primed(all, args[0].span, "primed"),
            Primitive::Unchanged => return self.primed(all, args[0].span, "UNCHANGED"),
            Primitive::OrUnchanged | Primitive::Changing => {
                self.at_most(Level::Action, facts[0], args[0].span, "given a subscript");
                return facts[0] | self.primed(facts[1], args[1].span, "a subscript");
            }
            Primitive::Op(Op::Enabled) => {
                self.at_most(Level::Action, all, args[0].span, "under ENABLED");
                all.level.min(Level::State)
            }
            Primitive::Op(Op::Always | Op::Eventually) | Primitive::LeadsTo => {
                args.iter().zip(facts).for_each(|(arg, facts)| self.check_stuttering(arg, facts.level));
                Level::Temporal
            }
            Primitive::Op(Op::WeakFair | Op::StrongFair) => Level::Temporal,
            _ => return all,
        };
        self.usage.by_name |= all.mentions;
        Facts { level, mentions: 0, ..all }
    }

    fn check_stuttering(&mut self, arg: &Node, level: Level) {
        let may_have_subscript =
            matches!(arg.form, Form::Use(_) | Form::Apply(Primitive::OrUnchanged | Primitive::Changing, _));
        if level == Level::Action && !may_have_subscript {
            let error = Diagnostic::new(Stage::Type, arg.span, "an action in a temporal formula needs a subscript");
            self.errors.push(error.with_help("write `[][A]_v` or `<><<A>>_v`"));
        }
    }

    /// The facts of a symbol applied to arguments.
    pub(super) fn call_facts(&mut self, symbol: Symbol, args: &[Node], facts: &[Facts]) -> Facts {
        let (mut all, usage) = (self.catalog[symbol].facts, self.catalog[symbol].usage);
        let passes_primer = args.iter().any(
            |arg| matches!(&arg.form, Form::Lambda(lambda) if self.catalog[lambda.head.symbol].usage.by_name != 0),
        );
        for (position, (arg, &facts)) in args.iter().zip(facts).enumerate() {
            let among = |mask: Mask| mask & bit(position) != 0;
            if among(usage.primed) && !matches!(arg.form, Form::Lambda(_)) {
                let place = format!("passed to `{}`, which primes it", self.catalog[symbol].name.text);
                self.primed(facts, arg.span, &place);
            } else if among(usage.by_name) || passes_primer {
                self.usage.by_name |= facts.mentions;
            }
            all = all | if among(usage.ignored) { Facts { generates: facts.generates, ..all } } else { facts };
        }
        all
    }
}
