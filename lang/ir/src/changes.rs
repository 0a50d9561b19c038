//! Traces as text: each step with its action, its picks and what it changed.

use crate::print::{Doc, bare, is_record};
use crate::{Dialect, Kind, Set, Step, Table, Trace, Value, with_stack};
use std::fmt::{self, Display};

/// The first state is written in full. Of the others, only the parts that changed: `place = value` for a new value,
/// `set += members` and `set -= members` for a set that kept some members, and `place removed` for a lost key.
impl Display for Trace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, step) in self.states.iter().enumerate() {
            heading(index, step, self.dialect).write(out, Some(0))?;
            let mut changes = Changes { dialect: self.dialect, lines: Vec::new() };
            for (at, (variable, value)) in self.variables.iter().zip(&step.state).enumerate() {
                let before = index.checked_sub(1).map(|previous| &self.states[previous].state[at]);
                changes.value(&variable.name, before, value);
            }
            if changes.lines.is_empty() && index > 0 {
                changes.lines.push(Doc::atom("(no change)".to_owned()));
            }
            for line in changes.lines {
                out.write_str("\n  ")?;
                line.write(out, Some(2))?;
            }
            writeln!(out)?;
        }
        self.loop_start.map_or(Ok(()), |start| writeln!(out, "Back to state {start}"))
    }
}

impl Value {
    /// What a trace would show if the value at `place` had been `before` and became this one.
    pub fn changes_from(&self, before: &Value, place: &str, dialect: Dialect) -> Vec<String> {
        let mut changes = Changes { dialect, lines: Vec::new() };
        changes.value(place, Some(before), self);
        changes.lines.iter().map(Doc::to_string).collect()
    }
}

fn heading(index: usize, step: &Step, dialect: Dialect) -> Doc {
    let title = format!("State {index}: {}", step.action);
    if step.picks.is_empty() {
        return Doc::atom(title);
    }
    let picks = step.picks.iter().map(|(name, value)| Doc::of(value, dialect).after(&format!("{name} = ")));
    Doc::group(&format!("{title}("), picks.collect(), ",", ")")
}

struct Changes {
    dialect: Dialect,
    lines: Vec<Doc>,
}

impl Changes {
    fn value(&mut self, place: &str, before: Option<&Value>, after: &Value) {
        match (before, after) {
            (Some(before), _) if before == after => {}
            (Some(Value::Set(before)), Value::Set(after)) if before.iter().any(|m| after.position(m).is_some()) => {
                self.members(place, "+=", after, before);
                self.members(place, "-=", before, after);
            }
            (Some(Value::Table(before)), Value::Table(after)) if is_edit(before, after) => {
                with_stack(|| self.rows(place, before, after))
            }
            _ => self.lines.push(Doc::of(after, self.dialect).after(&format!("{place} = "))),
        }
    }

    fn members(&mut self, place: &str, sign: &str, of: &Set, not_of: &Set) {
        let members: Set = of.iter().filter(|member| not_of.position(member).is_none()).cloned().collect();
        if !members.is_empty() {
            self.lines.push(Doc::of(&Value::Set(members), self.dialect).after(&format!("{place} {sign} ")));
        }
    }

    fn rows(&mut self, place: &str, before: &Table, after: &Table) {
        let has_fields = is_record(before) && is_record(after);
        for (key, value) in after.iter().filter(|(key, value)| before.get(key) != Some(value)) {
            self.value(&self.place_of(place, after.kind(), has_fields, &key), before.get(&key), value);
        }
        for (key, _) in before.iter().filter(|(key, _)| after.get(key).is_none()) {
            self.lines.push(Doc::atom(self.place_of(place, after.kind(), has_fields, &key) + " removed"));
        }
    }

    fn place_of(&self, table: &str, kind: Kind, has_fields: bool, key: &Value) -> String {
        let shown = key.display(self.dialect);
        match (kind, key) {
            (Kind::Record, _) => format!("{table}.{}", bare(key)),
            (Kind::Function, _) if has_fields => format!("{table}.{}", bare(key)),
            (Kind::Tuple, _) => format!("{table}._{shown}"),
            (Kind::List, Value::Int(position)) => format!("{table}[{}]", position.big() - 1),
            (Kind::Map, _) => format!("{table}.get({shown})"),
            _ => format!("{table}[{shown}]"),
        }
    }
}

/// Whether the change is clearer row by row than as a whole new value.
fn is_edit(before: &Table, after: &Table) -> bool {
    if before.kind() != after.kind() || after.kind() == Kind::Variant {
        false
    } else if before.is_list() && after.is_list() && before.values().len() != after.values().len() {
        !before.values().is_empty() && after.values().starts_with(before.values())
    } else {
        before.iter().any(|(key, _)| after.get(&key).is_some())
    }
}
