//! What a configuration, an `OVERRIDE_` definition or a built-in module puts in the place of a symbol.

use super::Lowerer;
use super::env::Env;
use crate::resolve::{Meaning, Scope, Visible};
use crate::syntax::{self, Name, Setting, Symbol};
use crate::{Fallible, count, syntax_error};
use bmc_ir::{Diagnostic, Text, Value, nearest};

#[derive(Clone, Copy)]
pub enum Replacement<'a> {
    Value(&'a Value),
    /// A symbol, and the route to it from the root.
    Symbol(&'a [Symbol], Symbol),
    /// Another symbol in the same place.
    Alias(Symbol),
}

pub struct Override<'a> {
    /// The one instance in which it holds, if the name came from an instance.
    only_in: Option<u32>,
    replacement: Replacement<'a>,
}

fn unknown(name: &Name, scope: &Scope) -> Box<Diagnostic> {
    let mut error = syntax_error(name.span, format!("unknown name `{}`", name.text));
    error.help =
        nearest(&name.text, scope.names.keys().map(|known| &**known)).map(|other| format!("did you mean `{other}`?"));
    error
}

impl<'a> Lowerer<'a> {
    pub(super) fn replacement(&self, symbol: Symbol, place: &Env<'a>) -> Option<Replacement<'a>> {
        let found = self.overrides.get(&symbol)?;
        (found.only_in.is_none() || found.only_in == place.top().closed_id()).then_some(found.replacement)
    }

    pub(super) fn read_overrides(&mut self, root: &'a Scope, settings: &'a [Setting]) -> Fallible<()> {
        for &(theirs, ours) in &self.catalog.aliases {
            self.overrides.insert(theirs, Override { only_in: None, replacement: Replacement::Alias(ours) });
        }
        for (name, new) in &root.names {
            if let Some(old) = name.strip_prefix("OVERRIDE_").and_then(|old| root.names.get(&Text::from(old))) {
                self.replace(old, true, Replacement::Symbol(&new.route, new.symbol), &self.catalog[new.symbol].name)?;
            }
        }
        settings.iter().try_for_each(|setting| self.apply(setting, root))
    }

    fn apply(&mut self, Setting { name, module, replacement }: &'a Setting, root: &'a Scope) -> Fallible<()> {
        let scope = match module {
            Some(module) => self.catalog.module(&module.text).ok_or_else(|| {
                syntax_error(module.span, format!("the spec does not use the module {}", module.text))
            })?,
            None => root,
        };
        match (scope.names.get(&name.text), replacement) {
            // Configurations declare model values this way.
            (None, syntax::Replacement::Value(Value::Model(value))) if *value == name.text => Ok(()),
            (None, syntax::Replacement::Value(_)) => {
                let message = format!("the spec has no `{}`, so this has no effect", name.text);
                self.model.warnings.push(Diagnostic { message, ..*unknown(name, scope) });
                Ok(())
            }
            (None, _) => Err(unknown(name, scope)),
            (Some(old), syntax::Replacement::Value(value)) => {
                self.replace(old, module.is_none(), Replacement::Value(value), name)
            }
            (Some(old), syntax::Replacement::Definition(other)) => {
                let new = root.names.get(&other.text).ok_or_else(|| unknown(other, root))?;
                self.replace(old, module.is_none(), Replacement::Symbol(&new.route, new.symbol), name)
            }
        }
    }

    fn replace(&mut self, old: &Visible, from_root: bool, replacement: Replacement<'a>, at: &Name) -> Fallible<()> {
        let entry = &self.catalog[old.symbol];
        let params = match replacement {
            // As in TLC, a value replaces an operator whatever its arguments.
            Replacement::Value(_) => &entry.params,
            Replacement::Symbol(_, new) if new == old.symbol => return Ok(()),
            Replacement::Symbol(_, new) | Replacement::Alias(new) => &self.catalog[new].params,
        };
        if matches!(entry.meaning, Meaning::Variable(_) | Meaning::Instance(_)) {
            return Err(syntax_error(at.span, format!("`{}` is neither a constant nor a definition", entry.name.text)));
        } else if entry.params != *params {
            let arguments = count(entry.params.len(), "argument");
            return Err(syntax_error(
                at.span,
                format!("`{}` takes {arguments}, and its replacement must take the same", entry.name.text),
            ));
        }
        if let Replacement::Symbol(_, new) = replacement {
            self.overrides_prime |= self.catalog[new].usage.by_name & !entry.usage.by_name != 0;
        }
        let only_in = (from_root && !old.route.is_empty())
            .then(|| self.inside(old.route.iter().copied(), &Env::default()).closed_id());
        self.overrides.insert(old.symbol, Override { only_in: only_in.flatten(), replacement });
        Ok(())
    }
}
