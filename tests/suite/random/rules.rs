//! The table of ways to make an expression.

use super::types::Type;
use bmc::Dialect;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Plain,
    Literal,
    Partial,
    Wide,
}

pub struct Rule {
    pub class: Class,
    pub args: Vec<Argument>,
    pub result: Type,
    quint: &'static str,
    tla: &'static str,
}

pub struct Argument {
    /// The types of `$x` and `$y`, as far as they are in scope.
    pub sees: Vec<Type>,
    pub sort: Type,
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    include_str!("rules.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(Rule::parse)
        .collect()
});

impl Rule {
    fn parse(line: &'static str) -> Rule {
        let [signature, quint, tla] = line.split(" ; ").collect::<Vec<_>>()[..] else { panic!("bad rule: {line}") };
        let (class, signature) = match signature.split_once(' ') {
            Some(("literal", rest)) => (Class::Literal, rest),
            Some(("partial", rest)) => (Class::Partial, rest),
            Some(("wide", rest)) => (Class::Wide, rest),
            _ => (Class::Plain, signature),
        };
        let (args, result) = signature.split_once("->").expect("a signature has a result");
        let args = args.split(',').filter(|arg| !arg.trim().is_empty()).map(|arg| {
            let (sees, sort) = arg.split_once("=>").unwrap_or(("", arg));
            Argument { sees: Type::parse_all(sees), sort: Type::parse_all(sort).remove(0) }
        });
        Rule { class, args: args.collect(), result: Type::parse_all(result).remove(0), quint, tla }
    }

    pub fn template(&self, dialect: Dialect) -> Option<&'static str> {
        Some(if dialect == Dialect::Quint { self.quint } else { self.tla }).filter(|template| *template != "-")
    }
}

/// Definitions that rules use: a name, then its text in Quint and in TLA+.
pub const PRELUDE: &[(&str, &str, &str)] = &[
    ("twice", "pure def twice(f, v) = f(f(v))", "twice(f(_), v) == f(f(v))"),
    (
        "getOrElse",
        "pure def getOrElse(m, k, v) = if (m.keys().contains(k)) m.get(k) else v",
        "getOrElse(m, k, v) == IF k \\in DOMAIN m THEN m[k] ELSE v",
    ),
    (
        "sumOfSet",
        "",
        "RECURSIVE sumOfSet(_)\n\
         sumOfSet(s) == IF s = {} THEN 0 ELSE LET m == CHOOSE m \\in s : TRUE IN m + sumOfSet(s \\ {m})",
    ),
    (
        "everyOther",
        "",
        "RECURSIVE everyOther(_)\n\
         everyOther(s) == IF Len(s) < 2 THEN s ELSE <<Head(s)>> \\o everyOther(Tail(Tail(s)))",
    ),
];
