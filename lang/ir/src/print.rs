//! Values as Quint or TLA+ text.

use crate::{Dialect, Kind, LazySet, Table, Value, with_stack};
use std::fmt::{self, Display, Write};

/// The columns that a broken value tries to stay within.
const WIDTH: usize = 100;
/// Deeper values are indented no further, so that output stays linear in their size.
const MAX_INDENT: usize = 40;

impl Value {
    /// The value as an expression of the given language. `{}` writes one line and `{:#}` breaks long values.
    pub fn display(&self, dialect: Dialect) -> impl Display + use<> {
        Doc::of(self, dialect)
    }
}

/// Text that is cut after `most` characters, with dots in place of the rest.
pub fn brief(text: impl Display, most: usize) -> String {
    let text = text.to_string();
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

/// Text with the places where it may break.
pub(crate) struct Doc {
    open: String,
    items: Vec<Doc>,
    separator: &'static str,
    close: &'static str,
    /// The length on one line.
    width: usize,
}

impl Doc {
    pub fn of(value: &Value, dialect: Dialect) -> Doc {
        with_stack(|| match (value, dialect) {
            (Value::Bool(value), Dialect::Quint) => Doc::atom(value.to_string()),
            (Value::Bool(value), Dialect::Tla) => Doc::atom(value.to_string().to_uppercase()),
            (Value::Int(value), _) => Doc::atom(value.to_string()),
            (Value::Str(text), _) => Doc::atom(quoted(text)),
            (Value::Model(name), _) => Doc::atom(name.to_string()),
            (Value::Set(members), Dialect::Quint) => Doc::list("Set(", members, ")", dialect),
            (Value::Set(members), Dialect::Tla) => Doc::list("{", members, "}", dialect),
            (Value::Table(table), Dialect::Quint) => quint_table(table),
            (Value::Table(table), Dialect::Tla) => tla_table(table),
            (Value::Lazy(set), Dialect::Quint) => Doc::atom(quint_rule(set)),
            (Value::Lazy(set), Dialect::Tla) => Doc::atom(tla_rule(set)),
            (Value::Operator(_), _) => Doc::atom("<operator>".to_owned()),
        })
    }

    pub fn group(open: &str, items: Vec<Doc>, separator: &'static str, close: &'static str) -> Doc {
        let between = items.len().saturating_sub(1) * (separator.len() + 1);
        let width = open.chars().count() + items.iter().map(|item| item.width).sum::<usize>() + between + close.len();
        Doc { open: open.to_owned(), items, separator, close, width }
    }

    pub fn atom(text: String) -> Doc {
        Doc::group(&text, Vec::new(), "", "")
    }

    fn list(open: &str, values: &[Value], close: &'static str, dialect: Dialect) -> Doc {
        Doc::group(open, values.iter().map(|value| Doc::of(value, dialect)).collect(), ",", close)
    }

    pub fn after(mut self, prefix: &str) -> Doc {
        self.open.insert_str(0, prefix);
        self.width += prefix.chars().count();
        self
    }

    /// Writes from column `indent`, breaking what does not fit. `None` never breaks.
    pub fn write(&self, out: &mut fmt::Formatter, indent: Option<usize>) -> fmt::Result {
        let Some(indent) = indent.filter(|indent| indent + self.width > WIDTH && !self.items.is_empty()) else {
            out.write_str(&self.open)?;
            for (at, item) in self.items.iter().enumerate() {
                if at > 0 {
                    write!(out, "{} ", self.separator)?;
                }
                with_stack(|| item.write(out, None))?;
            }
            return out.write_str(self.close);
        };
        out.write_str(self.open.trim_end())?;
        let inner = MAX_INDENT.min(indent + 2);
        let fills_lines = self.items.iter().all(|item| item.items.is_empty() && item.width < 16);
        let mut column = WIDTH;
        for (at, item) in self.items.iter().enumerate() {
            if fills_lines && column + 1 + item.width < WIDTH {
                out.write_char(' ')?;
                column += 1;
            } else {
                write!(out, "\n{:inner$}", "")?;
                column = inner;
            }
            with_stack(|| item.write(out, Some(inner)))?;
            if at + 1 < self.items.len() {
                out.write_str(self.separator)?;
            }
            column += item.width + self.separator.len();
        }
        write!(out, "\n{:indent$}{}", "", self.close.trim_start())
    }
}

impl Display for Doc {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write(out, out.alternate().then_some(0))
    }
}

fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '\x0c' => out.push_str("\\f"),
            _ if c == '"' || c == '\\' || c.is_control() => out.extend(c.escape_default()),
            _ => out.push(c),
        }
    }
    out + "\""
}

/// The key, if it can be written bare as the name of a field.
pub(crate) fn field_name(key: &Value) -> Option<&str> {
    let Value::Str(name) = key else { return None };
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_word && name.chars().any(|c| c.is_ascii_alphabetic())).then_some(name)
}

/// A key that is known to be a name: a Quint field or tag.
pub(crate) fn bare(key: &Value) -> String {
    match key {
        Value::Str(name) => name.to_string(),
        other => other.display(Dialect::Quint).to_string(),
    }
}

fn rows(table: &Table, dialect: Dialect, label: impl Fn(&Value) -> String) -> Vec<Doc> {
    table.iter().map(|(key, value)| Doc::of(value, dialect).after(&label(&key))).collect()
}

fn quint_table(table: &Table) -> Doc {
    let quint = Dialect::Quint;
    match (table.kind(), table.values()) {
        (Kind::List, items) => Doc::list("[", items, "]", quint),
        (Kind::Tuple, items @ [_]) => Doc::list("Tup(", items, ")", quint),
        (Kind::Tuple, items) => Doc::list("(", items, ")", quint),
        (Kind::Record, []) => Doc::atom("Rec()".to_owned()),
        (Kind::Record, _) => Doc::group("{ ", rows(table, quint, |key| format!("{}: ", bare(key))), ",", " }"),
        (Kind::Variant, [Value::Table(unit)]) if unit.kind() == Kind::Tuple && unit.values().is_empty() => {
            Doc::atom(bare(&table.key(0)))
        }
        (Kind::Variant, payload @ [_]) => Doc::list(&format!("{}(", bare(&table.key(0))), payload, ")", quint),
        _ => Doc::group("Map(", rows(table, quint, |key| format!("{} -> ", key.display(quint))), ",", ")"),
    }
}

fn tla_table(table: &Table) -> Doc {
    let tla = Dialect::Tla;
    if table.is_list() {
        Doc::list("<<", table.values(), ">>", tla)
    } else if is_record(table) {
        Doc::group("[", rows(table, tla, |key| format!("{} |-> ", bare(key))), ",", "]")
    } else {
        Doc::group("(", rows(table, tla, |key| format!("{} :> ", key.display(tla))), " @@", ")")
    }
}

pub(crate) fn is_record(table: &Table) -> bool {
    !table.is_list() && table.keys().iter().all(|key| field_name(key).is_some())
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

fn quint_rule(set: &LazySet) -> String {
    let show = |value: &Value| value.display(Dialect::Quint).to_string();
    match set {
        LazySet::Integers => "Int".to_owned(),
        LazySet::Naturals => "Nat".to_owned(),
        LazySet::Strings => "STRING".to_owned(),
        LazySet::Range(low, high) => format!("to({low}, {high})"),
        LazySet::Powerset(base) => format!("{}.powerset()", show(base)),
        LazySet::Functions(_, keys, values) => format!("{}.setOfMaps({})", show(keys), show(values)),
        LazySet::Product(sets) => format!("tuples({})", joined(sets.values().iter().map(show), ", ")),
        LazySet::Lists(_, items, None) => format!("{}.allLists()", show(items)),
        LazySet::Lists(_, items, Some(most)) => format!("{}.allListsUpTo({most})", show(items)),
        LazySet::Union(a, b) => format!("{}.union({})", show(a), show(b)),
        LazySet::Intersect(a, b) => format!("{}.intersect({})", show(a), show(b)),
        LazySet::Minus(a, b) => format!("{}.exclude({})", show(a), show(b)),
        LazySet::Filter(base, _) => format!("{}.filter(<operator>)", show(base)),
    }
}

fn tla_rule(set: &LazySet) -> String {
    let show = |value: &Value| value.display(Dialect::Tla).to_string();
    match set {
        LazySet::Integers | LazySet::Naturals | LazySet::Strings => quint_rule(set),
        LazySet::Range(low, high) => format!("({low}..{high})"),
        LazySet::Powerset(base) => format!("(SUBSET {})", show(base)),
        LazySet::Functions(_, keys, values) => format!("[{} -> {}]", show(keys), show(values)),
        LazySet::Product(sets) if sets.is_list() => format!("({})", joined(sets.values().iter().map(show), " \\X ")),
        LazySet::Product(sets) => {
            format!("[{}]", joined(sets.iter().map(|(key, set)| format!("{}: {}", bare(&key), show(set))), ", "))
        }
        LazySet::Lists(_, items, None) => format!("Seq({})", show(items)),
        LazySet::Lists(_, items, Some(most)) => format!("{{s \\in Seq({}) : Len(s) <= {most}}}", show(items)),
        LazySet::Union(a, b) => format!("({} \\cup {})", show(a), show(b)),
        LazySet::Intersect(a, b) => format!("({} \\cap {})", show(a), show(b)),
        LazySet::Minus(a, b) => format!("({} \\ {})", show(a), show(b)),
        LazySet::Filter(base, _) => format!("{{x \\in {} : <operator>}}", show(base)),
    }
}
