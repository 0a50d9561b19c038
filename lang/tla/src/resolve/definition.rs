//! Definitions and instances, at the top of a module or in a LET.

use super::level::{Facts, Mask, Usage};
use super::{Level, Meaning, Resolver, Scope, bit};
use crate::syntax::{Declaration, Definition, Form, Instance, Name, Node, Symbol, Unit, operator_arity};
use crate::{Fallible, syntax_error};
use std::sync::Arc;

impl Resolver<'_> {
    pub(super) fn bind(&mut self, declaration: &mut Declaration) -> Symbol {
        declaration.symbol = self.new_symbol(&declaration.name, vec![0; declaration.arity], Meaning::Local);
        self.locals.push((declaration.name.text.clone(), declaration.symbol));
        declaration.symbol
    }

    pub(super) fn recursive(&mut self, declaration: &Declaration) -> Symbol {
        let symbol = self.new_symbol(&declaration.name, vec![0; declaration.arity], Meaning::Pending);
        self.catalog[symbol].is_recursive = true;
        self.undefined.push((symbol, self.undefined.first().map_or(symbol, |&(_, first)| first)));
        symbol
    }

    /// Those who called a RECURSIVE operator before its definition ended could not know what it reads or primes. If it
    /// primes anything, any of their parameters may end up primed.
    fn finish_recursive(&mut self, symbol: Symbol) {
        let Some(position) = self.undefined.iter().position(|&(declared, _)| declared == symbol) else { return };
        let (_, first) = self.undefined.remove(position);
        let (primes, reads) =
            (self.catalog[symbol].usage.primed != 0, self.catalog[symbol].facts.level >= Level::State);
        for entry in self.catalog.since(first) {
            entry.may_read_state |= reads;
            if primes {
                (entry.usage.primed, entry.usage.by_name) = (Mask::MAX, Mask::MAX);
            }
        }
    }

    pub(super) fn check_defined(&mut self, symbol: Symbol) -> Fallible<()> {
        let entry = &self.catalog[symbol];
        if !matches!(entry.meaning, Meaning::Pending) {
            return Ok(());
        }
        self.report(*syntax_error(
            entry.name.span,
            format!("`{}` is declared RECURSIVE but never defined", entry.name.text),
        ))
    }

    /// Resolves a definition that others can name. The caller makes it visible.
    pub(super) fn definition(&mut self, definition: &mut Definition) -> Fallible<Symbol> {
        let name = &definition.head.name;
        let params: Vec<usize> = definition.params.iter().map(|param| param.arity).collect();
        let declared = self.lookup(&name.text).map(|found| found.symbol);
        let symbol = match declared.filter(|&symbol| matches!(self.catalog[symbol].meaning, Meaning::Pending)) {
            Some(symbol) if self.catalog[symbol].params.len() != params.len() => {
                let message = format!("`{}` was declared RECURSIVE with another number of parameters", name.text);
                return Err(syntax_error(name.span, message));
            }
            Some(symbol) => symbol,
            None => self.new_symbol(name, Vec::new(), Meaning::Pending),
        };
        self.catalog[symbol].params = params;
        definition.head.symbol = symbol;
        let outer = self.locals.len();
        if definition.is_function {
            self.locals.push((name.text.clone(), symbol));
        }
        self.with_params(symbol, &mut definition.params, |resolver| resolver.expression(&mut definition.body))?;
        self.locals.truncate(outer);
        self.catalog[symbol].meaning = Meaning::Local;
        self.finish_recursive(symbol);
        Ok(symbol)
    }

    /// Resolves a definition whose name is only for show.
    pub(super) fn anonymous(&mut self, definition: &mut Definition) -> Fallible<Facts> {
        let symbol = self.new_symbol(&definition.head.name, vec![0; definition.params.len()], Meaning::Local);
        definition.head.symbol = symbol;
        self.with_params(symbol, &mut definition.params, |resolver| resolver.expression(&mut definition.body))?;
        Ok(self.catalog[symbol].facts)
    }

    /// Resolves the body of `symbol`, and records what it does with its parameters.
    fn with_params(
        &mut self,
        symbol: Symbol,
        params: &mut [Declaration],
        body: impl FnOnce(&mut Self) -> Fallible<Facts>,
    ) -> Fallible<()> {
        let (outer, first) = (self.locals.len(), self.open_params);
        for param in params {
            if let Some(&(_, twin)) = self.locals[outer..].iter().find(|(other, _)| *other == param.name.text) {
                self.report(self.redefinition(&param.name, twin))?;
            }
            let symbol = self.bind(param);
            self.catalog[symbol].facts.mentions = bit(self.open_params);
            self.open_params += 1;
        }
        let facts = body(self)?;
        self.locals.truncate(outer);
        self.open_params = first;
        let own = |mask: Mask| mask / bit(first);
        let enclosing = bit(first) - 1;
        let entry = &mut self.catalog[symbol];
        entry.facts = Facts { mentions: facts.mentions & enclosing, ..facts };
        entry.usage =
            Usage { ignored: !own(facts.mentions), primed: own(self.usage.primed), by_name: own(self.usage.by_name) };
        self.usage.primed &= enclosing;
        self.usage.by_name &= enclosing;
        Ok(())
    }

    /// An expression, or for a positive arity the operator that it names, as an unresolved definition.
    pub(super) fn as_definition(&mut self, name: Name, mut node: Node, arity: usize) -> Fallible<Definition> {
        let span = node.span;
        let params: Vec<_> =
            (0..arity).map(|at| Name { text: self.catalog.texts.share(&format!("#{at}")), span }).collect();
        let args = params.iter().cloned().map(Node::named).collect();
        match (node.as_name().cloned(), &mut node.form) {
            _ if arity == 0 => {}
            (_, Form::Lambda(lambda)) if lambda.params.len() == arity => return Ok((**lambda).clone()),
            (Some(name), _) if operator_arity(&name.text) == Some(arity) => node.form = Form::call(name, args),
            (_, Form::Path(path)) if path.last().is_some_and(|last| last.args.is_empty()) => {
                path.iter_mut().rev().take(1).zip([args]).for_each(|(last, args)| last.args = args);
            }
            _ => {
                return Err(syntax_error(span, format!("expected an operator of {}", crate::count(arity, "argument"))));
            }
        }
        Ok(Definition::new(name, params.into_iter().map(|name| Declaration::new(name, 0)).collect(), node))
    }

    pub(super) fn instance(&mut self, instance: &mut Instance) -> Fallible<(Symbol, Arc<Scope>)> {
        let scope = self.import(&instance.module)?;
        let name = instance.head.as_ref().map_or(&instance.module, |head| &head.name);
        let symbol = self.new_symbol(name, instance.params.iter().map(|param| param.arity).collect(), Meaning::Local);
        let Instance { head, params, module, with, substitutions } = instance;
        head.iter_mut().for_each(|head| head.symbol = symbol);
        self.with_params(symbol, params, |resolver| {
            let mut mentions = 0;
            for &parameter in &scope.parameters {
                let (definition, facts) = resolver.substitution(parameter, module, with)?;
                mentions |= facts.mentions;
                substitutions.push((parameter, definition));
            }
            resolver.usage.by_name |= mentions;
            Ok(Facts { mentions, ..Facts::default() })
        })?;
        if let Some((name, _)) = with.first() {
            let message = format!("{} has no constant or variable `{}` left to substitute", module.text, name.text);
            return Err(syntax_error(name.span, message));
        }
        self.catalog[symbol].members = Some(scope.clone());
        Ok((symbol, scope))
    }

    /// Takes what `parameter` stands for out of the WITH list. By default it is whatever has the same name here.
    fn substitution(
        &mut self,
        parameter: Symbol,
        module: &Name,
        with: &mut Vec<(Name, Node)>,
    ) -> Fallible<(Definition, Facts)> {
        let text = self.catalog[parameter].name.text.clone();
        let (name, node) = match with.iter().position(|(name, _)| name.text == text) {
            Some(position) => with.remove(position),
            None if self.lookup(&text).is_some() => {
                let name = Name { text, span: module.span };
                (name.clone(), Node::named(name))
            }
            None => {
                let error = syntax_error(module.span, format!("this instance gives no value to `{text}`"));
                return Err(Box::new(error.with_help(format!("define `{text}` first, or add `WITH {text} <- ...`"))));
            }
        };
        let mut definition = self.as_definition(name, node, self.catalog[parameter].params.len())?;
        let facts = self.anonymous(&mut definition)?;
        if matches!(self.catalog[parameter].meaning, Meaning::Variable(_)) {
            self.at_most(Level::State, facts, definition.body.span, "substituted for a variable");
        }
        Ok((definition, facts))
    }

    pub(super) fn let_in(&mut self, units: &mut [Unit], body: &mut Node) -> Fallible<Facts> {
        let outer = self.locals.len();
        for unit in units {
            let symbols = match unit {
                Unit::Recursive(all) => all.iter().map(|declaration| self.recursive(declaration)).collect(),
                Unit::Definition(definition) => vec![self.definition(definition)?],
                Unit::Instance(instance) if instance.head.is_none() => {
                    return Err(syntax_error(instance.module.span, "an INSTANCE in a LET needs a name"));
                }
                Unit::Instance(instance) => vec![self.instance(instance)?.0],
                _ => Vec::new(),
            };
            self.locals.extend(symbols.into_iter().map(|symbol| (self.catalog[symbol].name.text.clone(), symbol)));
        }
        let facts = self.expression(body)?;
        self.locals.split_off(outer).into_iter().try_for_each(|(_, symbol)| self.check_defined(symbol))?;
        Ok(facts)
    }
}
