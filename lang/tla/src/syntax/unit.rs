//! Modules, declarations and definitions.

use super::lexer::Class;
use super::parser::Parser;
use super::symbols::Fixity;
use super::tree::{Declaration, Definition, Form, Instance, Module, Name, Unit};
use crate::Fallible;
use bmc_ir::{Binder, Kind};

impl Parser<'_> {
    pub fn module(&mut self) -> Fallible<Module> {
        self.expect_class(Class::Rule, "`----`")?;
        self.expect("MODULE")?;
        let name = self.name()?;
        self.expect_class(Class::Rule, "`----`")?;
        let mut units = Vec::new();
        while self.peek().class != Class::ModuleEnd {
            units.extend(self.nested(Self::unit)?);
        }
        self.bump();
        Ok(Module { name, units })
    }

    fn unit(&mut self) -> Fallible<Option<Unit>> {
        Ok(Some(match self.peek().class {
            Class::End => return Err(self.expected("`====` to close the module")),
            Class::Rule if self.mark_ahead(1) == "MODULE" => Unit::Module(self.module()?),
            Class::Rule => {
                self.bump();
                return Ok(None);
            }
            _ if self.eat("EXTENDS") => Unit::Extends(self.list(Self::name)?),
            _ if self.eat("CONSTANT") => Unit::Constants(self.list(Self::declaration)?),
            _ if self.eat("VARIABLE") => Unit::Variables(self.list(Self::variable)?),
            // Like a theorem, an axiom is not checked.
            _ if self.source(self.peek().span) == "AXIOM" => {
                self.bump();
                let (name, formula) = (self.statement_name()?, self.expression()?);
                return Ok(name.map(|name| Unit::Theorem(Definition::new(name, Vec::new(), formula))));
            }
            _ if self.eat("ASSUME") => Unit::Assumption(self.statement_name()?, self.expression()?),
            _ if self.eat("THEOREM") => return self.theorem(),
            _ if self.eat("USE") || self.eat("HIDE") => return self.facts().map(|()| None),
            _ if self.sees("LOCAL") => {
                let comments = self.gap();
                self.bump();
                let mut unit = self.definition()?;
                if let Unit::Definition(definition) = &mut unit {
                    definition.head.comments = comments.to(definition.head.comments);
                }
                Unit::Local(Box::new(unit))
            }
            _ => self.definition()?,
        }))
    }

    /// The `Name ==` that may follow ASSUME or THEOREM.
    pub(super) fn statement_name(&mut self) -> Fallible<Option<Name>> {
        if self.mark_ahead(1) != "==" {
            return Ok(None);
        }
        let name = self.name()?;
        self.bump();
        Ok(Some(name))
    }

    fn fixity_ahead(&self, distance: usize) -> Fixity {
        match self.ahead(distance).class {
            Class::Mark(mark) => mark.fixity,
            _ => Fixity::None,
        }
    }

    /// A name, or an operator's symbol.
    pub(super) fn operator_name(&mut self) -> Fallible<Name> {
        if self.fixity_ahead(0) == Fixity::None { self.name() } else { Ok(self.token_name()) }
    }

    fn variable(&mut self) -> Fallible<Declaration> {
        Ok(Declaration { comments: self.gap(), ..self.bound_name()? })
    }

    /// `x`, `F(_, _)`, `_ + _`, `-. _` or `_ ^+`.
    pub(super) fn declaration(&mut self) -> Fallible<Declaration> {
        let comments = self.gap();
        let left = usize::from(self.eat("_"));
        let (name, arity) = match (left, self.fixity_ahead(0)) {
            (1, Fixity::Postfix) => (self.token_name(), 1),
            (1, Fixity::Infix { .. }) | (0, Fixity::Prefix { .. }) => {
                let name = self.token_name();
                self.expect("_")?;
                (name, left + 1)
            }
            (1, _) => return Err(self.expected("an operator")),
            _ => {
                let name = self.name()?;
                (name, if self.eat("(") { self.list_until(")", |parser| parser.expect("_"))?.len() } else { 0 })
            }
        };
        Ok(Declaration { comments, ..Declaration::new(name, arity) })
    }

    /// Whether the left side of a definition comes next.
    pub(super) fn sees_definition(&self) -> bool {
        let mut length = match (self.peek().class, self.fixity_ahead(1)) {
            (Class::Word, Fixity::Infix { .. }) => 3,
            (Class::Word, Fixity::Postfix) => 2,
            (Class::Word, _) => 1,
            _ if self.sees("-.") => 2,
            _ => return false,
        };
        let mut open = 0;
        while self.ahead(length).class != Class::End {
            match self.mark_ahead(length) {
                "(" | "[" => open += 1,
                ")" | "]" | "]_" if open > 0 => open -= 1,
                _ if open == 0 => break,
                _ => {}
            }
            length += 1;
        }
        self.mark_ahead(length) == "=="
    }

    /// A definition, an instance or a RECURSIVE declaration.
    pub(super) fn definition(&mut self) -> Fallible<Unit> {
        if self.eat("RECURSIVE") {
            return Ok(Unit::Recursive(self.list(Self::declaration)?));
        } else if self.sees("INSTANCE") {
            return self.instance(None, Vec::new());
        }
        let comments = self.gap();
        let (name, params) = self.left_side()?;
        let head = Declaration { comments, ..Declaration::new(name, params.len()) };
        let is_function = params.is_empty() && self.eat("[");
        let bounds = if is_function { self.list_until("]", Self::bound_with_set)? } else { Vec::new() };
        self.expect("==")?;
        if !is_function && self.sees("INSTANCE") {
            return self.instance(Some(head), params);
        }
        let mut body = self.expression()?;
        if is_function {
            body = Form::Bind(Binder::Tabulate(Kind::Function), bounds, Box::new(body)).at(self.since(head.name.span));
        }
        Ok(Unit::Definition(Definition { head, params, body, is_function }))
    }

    fn left_side(&mut self) -> Fallible<(Name, Vec<Declaration>)> {
        if self.sees("-.") {
            return Ok((self.token_name(), vec![self.bound_name()?]));
        } else if self.peek().class != Class::Word {
            return Err(self.expected("a definition or a declaration"));
        }
        let first = self.bound_name()?;
        Ok(match self.fixity_ahead(0) {
            Fixity::Infix { .. } if self.mark_ahead(2) == "==" => (self.token_name(), vec![first, self.bound_name()?]),
            Fixity::Postfix if self.mark_ahead(1) == "==" => (self.token_name(), vec![first]),
            _ if self.eat("(") => (first.name, self.list_until(")", Self::declaration)?),
            _ => (first.name, Vec::new()),
        })
    }

    fn instance(&mut self, head: Option<Declaration>, params: Vec<Declaration>) -> Fallible<Unit> {
        self.bump();
        let module = self.name()?;
        let substitution = |parser: &mut Self| {
            let name = parser.operator_name()?;
            parser.expect("<-")?;
            Ok((name, parser.argument()?))
        };
        let with = if self.eat("WITH") { self.list(substitution)? } else { Vec::new() };
        Ok(Unit::Instance(Instance { head, params, module, with, substitutions: Vec::new() }))
    }
}
