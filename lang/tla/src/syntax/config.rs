//! TLC's configuration files.

use super::lexer::Class;
use super::parser::Parser;
use super::tree::Name;
use crate::{Fallible, syntax_error};
use bmc_ir::{Kind, Table, Value};

/// What a configuration file says.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub specification: Option<Name>,
    pub init: Option<Name>,
    pub next: Option<Name>,
    pub constants: Vec<Setting>,
    pub invariants: Vec<Name>,
    pub properties: Vec<Name>,
    pub constraints: Vec<Name>,
    pub action_constraints: Vec<Name>,
    pub postconditions: Vec<Name>,
    pub check_deadlock: Option<bool>,
}

/// `name = value` or `name <- other`, either of which may name a module.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: Name,
    pub module: Option<Name>,
    pub replacement: Replacement,
}

#[derive(Clone, Debug)]
pub enum Replacement {
    Value(Value),
    Definition(Name),
}

#[derive(Clone, Copy)]
enum Section {
    Specification,
    Init,
    Next,
    Constants,
    Invariants,
    Properties,
    Constraints,
    ActionConstraints,
    Postconditions,
    CheckDeadlock,
    /// One that tunes TLC's search or output, and has no bearing on what is true.
    Ignored,
}

impl Parser<'_> {
    pub fn settings(&mut self) -> Fallible<Settings> {
        let mut settings = Settings::default();
        while self.peek().class != Class::End {
            let section = self.section().ok_or_else(|| self.expected("a keyword such as INIT or INVARIANT"))?;
            self.bump();
            match section {
                Section::Specification => self.only_name(&mut settings.specification)?,
                Section::Init => self.only_name(&mut settings.init)?,
                Section::Next => self.only_name(&mut settings.next)?,
                Section::Constants => settings.constants.extend(self.entries(Self::setting)?),
                Section::Invariants => settings.invariants.extend(self.entries(Self::name)?),
                Section::Properties => settings.properties.extend(self.entries(Self::name)?),
                Section::Constraints => settings.constraints.extend(self.entries(Self::name)?),
                Section::ActionConstraints => settings.action_constraints.extend(self.entries(Self::name)?),
                Section::Postconditions => settings.postconditions.extend(self.entries(Self::name)?),
                Section::CheckDeadlock => settings.check_deadlock = Some(self.truth()?),
                Section::Ignored => drop(self.name()?),
            }
        }
        match (&settings.specification, settings.init.as_ref().or(settings.next.as_ref())) {
            (Some(_), Some(name)) => Err(syntax_error(name.span, "give SPECIFICATION, or INIT and NEXT, but not both")),
            _ => Ok(settings),
        }
    }

    fn section(&self) -> Option<Section> {
        Some(match self.source(self.peek().span) {
            "SPECIFICATION" => Section::Specification,
            "INIT" => Section::Init,
            "NEXT" => Section::Next,
            "CONSTANT" | "CONSTANTS" => Section::Constants,
            "INVARIANT" | "INVARIANTS" => Section::Invariants,
            "PROPERTY" | "PROPERTIES" => Section::Properties,
            "CONSTRAINT" | "CONSTRAINTS" => Section::Constraints,
            "ACTION_CONSTRAINT" | "ACTION_CONSTRAINTS" => Section::ActionConstraints,
            "POSTCONDITION" | "POSTCONDITIONS" => Section::Postconditions,
            "CHECK_DEADLOCK" => Section::CheckDeadlock,
            "SYMMETRY" | "VIEW" | "ALIAS" => Section::Ignored,
            _ => return None,
        })
    }

    fn entries<T>(&mut self, entry: fn(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        let mut entries = Vec::new();
        while self.peek().class != Class::End && self.section().is_none() {
            entries.push(entry(self)?);
            self.eat(",");
        }
        Ok(entries)
    }

    fn only_name(&mut self, slot: &mut Option<Name>) -> Fallible<()> {
        let name = self.name()?;
        match slot.replace(name.clone()) {
            Some(first) => Err(syntax_error(name.span, format!("`{}` was already given for this", first.text))),
            None => Ok(()),
        }
    }

    fn truth(&mut self) -> Fallible<bool> {
        let span = self.peek().span;
        match self.value()? {
            Value::Bool(truth) => Ok(truth),
            _ => Err(syntax_error(span, "expected TRUE or FALSE")),
        }
    }

    fn setting(&mut self) -> Fallible<Setting> {
        let name = self.operator_name()?;
        let is_value = self.eat("=");
        if !is_value && !self.eat("<-") {
            return Err(self.expected(&format!("`=` or `<-` after `{}`", name.text)));
        }
        let module = if self.eat("[") { self.list_until("]", Self::name)?.pop() } else { None };
        let is_value = is_value || matches!(self.source(self.peek().span), "TRUE" | "FALSE");
        let replacement =
            if is_value { Replacement::Value(self.value()?) } else { Replacement::Definition(self.operator_name()?) };
        Ok(Setting { name, module, replacement })
    }

    fn value(&mut self) -> Fallible<Value> {
        Ok(match self.peek().class {
            Class::Number => Value::Int(self.number()?.into()),
            Class::String => self.string()?,
            _ if self.eat("-") => Value::Int((-self.number()?).into()),
            _ if self.eat("{") => Value::Set(self.values("}")?.into_iter().collect()),
            _ if self.eat("<<") => Value::Table(Table::list(Kind::Function, self.values(">>")?)),
            _ => match self.section().is_none().then(|| self.word().ok()).flatten() {
                Some(Name { text, .. }) if matches!(&*text, "TRUE" | "FALSE") => Value::Bool(&*text == "TRUE"),
                Some(Name { text, .. }) => Value::Model(text),
                None => return Err(self.expected("a number, a string, a model value or a set of those")),
            },
        })
    }

    fn values(&mut self, close: &str) -> Fallible<Vec<Value>> {
        if self.eat(close) { Ok(Vec::new()) } else { self.nested(|parser| parser.list_until(close, Self::value)) }
    }
}
