//! Theorems and proofs, which are parsed to find their end and then dropped.

use super::lexer::Class;
use super::parser::Parser;
use super::tree::{Definition, Node, Unit};
use crate::Fallible;

impl Parser<'_> {
    pub(super) fn theorem(&mut self) -> Fallible<Option<Unit>> {
        let name = self.statement_name()?;
        let formula = self.statement()?;
        self.proof()?;
        Ok(name.zip(formula).map(|(name, formula)| Unit::Theorem(Definition::new(name, Vec::new(), formula))))
    }

    /// A formula, or `ASSUME ... PROVE ...`, which has no value.
    fn statement(&mut self) -> Fallible<Option<Node>> {
        if self.mark_ahead(1) == "::" && self.mark_ahead(2) == "ASSUME" {
            self.name()?;
            self.bump();
        }
        if !self.eat("ASSUME") {
            return self.expression().map(Some);
        }
        self.list_until("PROVE", |parser| parser.nested(Self::hypothesis))?;
        self.expression().map(|_| None)
    }

    fn hypothesis(&mut self) -> Fallible<()> {
        let is_new = self.eat("NEW");
        let has_level =
            matches!(self.source(self.peek().span), "CONSTANT" | "VARIABLE" | "STATE" | "ACTION" | "TEMPORAL");
        if has_level {
            self.bump();
        } else if !is_new {
            return self.statement().map(drop);
        }
        self.declaration()?;
        if self.eat("\\in") {
            self.expression()?;
        }
        Ok(())
    }

    /// Steps are read as a flat list, since their levels do not matter here.
    fn proof(&mut self) -> Fallible<()> {
        loop {
            self.eat("PROOF");
            if self.eat("BY") {
                self.facts()?;
            } else if !self.eat("OBVIOUS") {
                self.eat("OMITTED");
            }
            if self.peek().class != Class::Step {
                return Ok(());
            }
            self.bump();
            self.nested(Self::step)?;
        }
    }

    fn step(&mut self) -> Fallible<()> {
        if self.eat("USE") || self.eat("HIDE") {
            self.facts()?;
        } else if self.eat("DEFINE") || self.sees("INSTANCE") || self.sees_definition() {
            self.definition()?;
            while self.sees_definition() {
                self.definition()?;
            }
        } else if self.eat("HAVE") || self.eat("CASE") || self.eat("WITNESS") {
            self.list(Self::expression)?;
        } else if self.eat("TAKE") {
            self.list(Self::bound)?;
        } else if self.eat("PICK") {
            self.list_until(":", Self::bound)?;
            self.expression()?;
        } else if !self.eat("QED") {
            self.eat("SUFFICES");
            self.statement()?;
        }
        Ok(())
    }

    /// What follows BY, USE or HIDE.
    pub(super) fn facts(&mut self) -> Fallible<()> {
        let fact = |parser: &mut Self| match parser.eat("MODULE") {
            true => parser.name().map(drop),
            false => parser.argument().map(drop),
        };
        self.eat("ONLY");
        if !self.sees("DEF") {
            self.list(fact)?;
        }
        if self.eat("DEF") {
            self.list(fact)?;
        }
        Ok(())
    }
}
