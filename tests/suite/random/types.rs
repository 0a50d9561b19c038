//! The types that steer generation. They also serve as patterns in the signatures of rules.

use bmc::Dialect;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub head: Head,
    pub parts: Vec<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Bool,
    Int,
    Str,
    /// A sum type in Quint, and records of several shapes in TLA+.
    Variant,
    /// Values of any sort, as TLC allows.
    Mixed,
    Set,
    /// A set that may be infinite, and so is only tested for membership.
    Space,
    List,
    Map,
    Pair,
    Record,
    /// A type variable of a rule.
    Variable(usize),
    /// An action. Two with one number assign the same variables.
    Action(usize),
}

/// The values of a rule's type variables.
pub type Bindings = [Option<Type>; 3];

impl From<Head> for Type {
    fn from(head: Head) -> Type {
        Type { head, parts: Vec::new() }
    }
}

impl Head {
    pub fn arity(self) -> usize {
        match self {
            Head::Set | Head::Space | Head::List => 1,
            Head::Map | Head::Pair | Head::Record => 2,
            _ => 0,
        }
    }

    pub fn of(self, parts: impl IntoIterator<Item = Type>) -> Type {
        Type { head: self, parts: parts.into_iter().collect() }
    }
}

impl Type {
    /// Reads types in prefix notation, such as `Map a Set Int`, until the text ends.
    pub fn parse_all(text: &str) -> Vec<Type> {
        use Head::*;
        let mut stack = Vec::new();
        for word in text.split_whitespace().rev() {
            let named = [Bool, Int, Str, Variant, Mixed, Set, Space, List, Map, Pair, Record];
            let head = named.into_iter().find(|head| format!("{head:?}") == word);
            let head = head.or("abc".find(word).map(Variable)).unwrap_or_else(|| panic!("no type {word}"));
            let parts: Vec<Type> = stack.drain(stack.len() - head.arity()..).rev().collect();
            stack.push(head.of(parts));
        }
        stack.into_iter().rev().collect()
    }

    /// Binds the variables of this pattern so that it equals `actual`, if that can be done.
    pub fn matched(&self, actual: &Type, mut bindings: Bindings) -> Option<Bindings> {
        if let Head::Variable(at) = self.head {
            let fits = actual.head != Head::Space && bindings[at].get_or_insert_with(|| actual.clone()) == actual;
            return fits.then_some(bindings);
        }
        let bindings = (self.head == actual.head).then_some(bindings)?;
        self.parts
            .iter()
            .zip(&actual.parts)
            .try_fold(bindings, |bindings, (part, actual)| part.matched(actual, bindings))
    }

    pub fn instance(&self, variables: &[Type]) -> Type {
        match self.head {
            Head::Variable(at) => variables[at].clone(),
            head => head.of(self.parts.iter().map(|part| part.instance(variables))),
        }
    }

    pub fn depth(&self) -> usize {
        self.parts.iter().map(|part| part.depth() + 1).max().unwrap_or(0)
    }

    pub fn in_quint(&self) -> String {
        let parts: Vec<String> = self.parts.iter().map(Type::in_quint).collect();
        match (self.head, &parts[..]) {
            (Head::Variant, _) => "Choice".to_owned(),
            (Head::Set | Head::List, [item]) => format!("{:?}[{item}]", self.head),
            (Head::Map, [key, value]) => format!("({key} -> {value})"),
            (Head::Pair, [first, second]) => format!("({first}, {second})"),
            (Head::Record, [first, second]) => format!("{{ p: {first}, q: {second} }}"),
            (head, _) => format!("{head:?}").to_lowercase(),
        }
    }

    /// The simplest value, for shrinking.
    pub fn simplest(&self, dialect: Dialect) -> String {
        let parts: Vec<String> = self.parts.iter().map(|part| part.simplest(dialect)).collect();
        let (quint, tla) = match self.head {
            Head::Bool | Head::Action(_) => ("true", "TRUE"),
            Head::Int | Head::Mixed | Head::Variable(_) => ("0", "0"),
            Head::Str => ("\"a\"", "\"a\""),
            Head::Variant => ("Nothing", "[tag |-> \"Nothing\"]"),
            Head::Set | Head::Space => ("Set()", "{}"),
            Head::List => ("[]", "<<>>"),
            Head::Map => ("Map()", "<<>>"),
            Head::Pair => ("($0, $1)", "<<$0, $1>>"),
            Head::Record => ("{ p: $0, q: $1 }", "[p |-> $0, q |-> $1]"),
        };
        super::tree::fill(if dialect == Dialect::Quint { quint } else { tla }, &parts)
    }
}
