//! Random types, and random expressions of a type.

use super::rules::{Class, RULES, Rule};
use super::tree::Tree;
use super::types::{Bindings, Head, Type};
use bmc::Dialect;
use rand::prelude::*;

const DEEPEST_TYPE: usize = 3;

/// A name that expressions may read.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub sort: Type,
}

/// What a spec should be likely to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Theme {
    Invariants,
    Undefined,
    Deadlock,
    Temporal,
    /// The value of one large expression, for every choice of its inputs.
    Values,
}

pub struct Generator {
    pub theme: Theme,
    pub random: SmallRng,
    pub dialect: Dialect,
    /// The classes of rule that this spec uses.
    classes: Vec<Class>,
    names_made: usize,
}

impl Generator {
    pub fn new(seed: u64, dialect: Dialect, theme: Theme) -> Generator {
        let mut random = SmallRng::seed_from_u64(seed);
        let partial = if theme == Theme::Undefined { 1.0 } else { 0.4 };
        let odds = [(Class::Plain, 1.0), (Class::Literal, 1.0), (Class::Partial, partial), (Class::Wide, 0.25)];
        let classes = odds.into_iter().filter(|(_, odds)| random.random_bool(*odds)).map(|(class, _)| class).collect();
        Generator { theme, random, dialect, classes, names_made: 0 }
    }

    pub fn chance(&mut self, odds: f64) -> bool {
        self.random.random_bool(odds)
    }

    pub fn either<T>(&self, quint: T, tla: T) -> T {
        if self.dialect == Dialect::Quint { quint } else { tla }
    }

    pub fn fresh(&mut self, stem: &str, sort: Type) -> Name {
        self.names_made += 1;
        Name { text: format!("{stem}{}", self.names_made), sort }
    }

    pub fn sort(&mut self, depth: usize) -> Type {
        use Head::*;
        let simple = [Int, Int, Int, Int, Bool, Str, Variant, self.either(Int, Mixed)];
        let heads = if depth > 0 && self.chance(0.6) {
            &[Set, Set, Set, List, List, Map, Map, Pair, Record][..]
        } else {
            &simple
        };
        let head = heads[self.random.random_range(..heads.len())];
        head.of((0..head.arity()).map(|_| self.sort(depth - 1)))
    }

    /// A type for a new name: often one that is a part of what is in scope, so that the two can meet.
    pub fn related_sort(&mut self, scope: &[Name]) -> Type {
        match scope.choose(&mut self.random) {
            Some(name) if self.chance(0.7) => name.sort.parts.choose(&mut self.random).unwrap_or(&name.sort).clone(),
            _ => self.sort(1),
        }
    }

    pub fn expression(&mut self, sort: &Type, scope: &[Name], depth: usize) -> Tree {
        let names: Vec<&Name> = scope.iter().filter(|name| name.sort == *sort).collect();
        // Later names are bound closer by, and should not go unread.
        let name = if self.chance(0.5) { names.last() } else { names.choose(&mut self.random) };
        match name {
            Some(name) if self.chance(if depth == 0 { 0.75 } else { 0.3 }) => Tree::new(sort.clone(), &name.text, []),
            _ => self.by_rule(sort, scope, depth, None),
        }
    }

    /// An expression that is more than a name.
    pub fn compound(&mut self, sort: &Type, scope: &[Name], depth: usize) -> Tree {
        self.by_rule(sort, scope, depth, None)
    }

    /// A new value for a variable, computed from its old one.
    pub fn update(&mut self, variable: &Name, scope: &[Name], depth: usize) -> Tree {
        self.by_rule(&variable.sort, scope, depth, Some(variable))
    }

    fn by_rule(&mut self, sort: &Type, scope: &[Name], depth: usize, first: Option<&Name>) -> Tree {
        let applicable = |rule: &'static Rule| {
            let usable = self.classes.contains(&rule.class) && (depth > 0 || rule.class == Class::Literal);
            let template = rule.template(self.dialect).filter(|_| usable)?;
            let bindings = rule.result.matched(sort, Bindings::default())?;
            let Some(first) = first else { return Some((rule, template, bindings)) };
            let arg = rule.args.first().filter(|arg| arg.sees.is_empty())?;
            Some((rule, template, arg.sort.matched(&first.sort, bindings)?))
        };
        let candidates: Vec<_> = RULES.iter().filter_map(applicable).collect();
        // Rules that give any type at all are many, and would crowd out the others.
        let weight = |(rule, ..): &(&Rule, _, _)| {
            let weight = if matches!(rule.result.head, Head::Variable(_)) { 1 } else { 4 };
            if self.theme == Theme::Undefined && rule.class == Class::Partial { 3 * weight } else { weight }
        };
        let (rule, template, bindings) = candidates.choose_weighted(&mut self.random, weight).expect("a rule").clone();
        let variables = self.instantiate(rule, bindings, scope);
        let names = ["x", "y", "z"].map(|stem| self.fresh(stem, sort.clone()).text);
        let args = rule.args.iter().enumerate().map(|(at, arg)| {
            if let Some(first) = first.filter(|_| at == 0) {
                return Tree::new(first.sort.clone(), &first.text, []);
            }
            let seen =
                arg.sees.iter().zip(&names).map(|(s, text)| Name { text: text.clone(), sort: s.instance(&variables) });
            let scope: Vec<Name> = scope.iter().cloned().chain(seen).collect();
            self.expression(&arg.sort.instance(&variables), &scope, depth.saturating_sub(1))
        });
        let args: Vec<Tree> = args.collect();
        Tree::new(
            sort.clone(),
            template.replace("$x", &names[0]).replace("$y", &names[1]).replace("$z", &names[2]),
            args,
        )
    }

    /// Gives the type variables that the result leaves open values that let arguments be names in scope.
    fn instantiate(&mut self, rule: &Rule, mut bindings: Bindings, scope: &[Name]) -> Vec<Type> {
        for arg in &rule.args {
            let readable = scope.iter().filter(|name| name.sort.depth() <= DEEPEST_TYPE);
            let fitting = readable.filter_map(|name| arg.sort.matched(&name.sort, bindings.clone()));
            if let Some(more) = fitting.choose(&mut self.random).filter(|_| self.chance(0.85)) {
                bindings = more;
            }
        }
        bindings.into_iter().map(|bound| bound.unwrap_or_else(|| self.related_sort(scope))).collect()
    }
}
