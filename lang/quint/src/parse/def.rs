//! Definitions, at the top level and nested.

use super::{Parser, Tok};
use crate::syntax::{
    Builtin, Def, Expr, ExprKind, Fallible, Ident, NESTING_LIMIT, Qualifier, Type, TypeKind, syntax_error, too_deep,
};
use bmc_ir::Span;

/// One definition, or those that a pattern stands for. Each may use the ones before it.
pub(super) type Definitions = Vec<(Ident, Def)>;

impl Parser<'_> {
    /// Takes the keywords that start a definition, if they are next.
    pub(super) fn qualifier(&mut self) -> Fallible<Option<Qualifier>> {
        let pure = self.eat(Tok::Pure);
        let qualifier = match self.peek() {
            Tok::Val if pure => Qualifier::PureVal,
            Tok::Def if pure => Qualifier::PureDef,
            _ if pure => return Err(self.expected("`val` or `def`")),
            Tok::Val => Qualifier::Val,
            Tok::Def => Qualifier::Def,
            Tok::Nondet => Qualifier::Nondet,
            Tok::Action => Qualifier::Action,
            Tok::Run => Qualifier::Run,
            Tok::Temporal => Qualifier::Temporal,
            Tok::Word if self.current() == "invariant" => Qualifier::Invariant,
            Tok::Word if self.current() == "observation" => Qualifier::Observation,
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(qualifier))
    }

    /// What follows a qualifier.
    pub(super) fn definition(&mut self, qualifier: Qualifier) -> Fallible<Definitions> {
        let is_value = matches!(qualifier, Qualifier::Val | Qualifier::PureVal);
        let definitions = match self.peek() {
            Tok::OpenParen | Tok::OpenBrace if is_value => self.destructuring(qualifier)?,
            _ => vec![self.operator(qualifier)?],
        };
        self.eat(Tok::Semicolon);
        Ok(definitions)
    }

    fn operator(&mut self, qualifier: Qualifier) -> Fallible<(Ident, Def)> {
        let name = self.name("a name")?;
        let (mut params, mut types) = (Vec::new(), Vec::new());
        if self.eat(Tok::OpenParen) {
            let mut annotated = None;
            params = self.list(Tok::CloseParen, |parser| {
                let param = parser.name_or_hole()?;
                if *annotated.get_or_insert(parser.peek() == Tok::Colon) {
                    parser.expect(Tok::Colon, "`:` and a type, as the first parameter has one")?;
                    types.push(parser.type_()?);
                }
                Ok(param)
            })?;
        }
        let annotation = if types.is_empty() {
            if self.eat(Tok::Colon) { Some(self.type_()?) } else { None }
        } else {
            self.expect(Tok::Colon, "`:` and the result's type, as the parameters have types")?;
            types.push(self.type_()?);
            Some(Type { kind: TypeKind::Operator(types), span: self.since(name.span) })
        };
        // A header alone is allowed, for documentation, and means `true`.
        let mut body = if self.eat(Tok::Define) { self.expr()? } else { Expr::new(ExprKind::Bool(true), name.span) };
        if !params.is_empty() {
            body = Expr::lambda(params, body, self.since(name.span));
        }
        Ok((name, Def { qualifier, annotation, body }))
    }

    fn destructuring(&mut self, qualifier: Qualifier) -> Fallible<Definitions> {
        let (whole, parts) = self.pattern(qualifier)?;
        self.expect(Tok::Define, "`=`")?;
        Ok([(whole, Def { qualifier, annotation: None, body: self.expr()? })].into_iter().chain(parts).collect())
    }

    /// A tuple or record pattern: a name for the whole that no user can write, and definitions of the parts.
    pub(super) fn pattern(&mut self, qualifier: Qualifier) -> Fallible<(Ident, Definitions)> {
        let (start, is_tuple) = (self.span(), self.peek() == Tok::OpenParen);
        self.at += 1;
        let names = match is_tuple {
            true => self.list1(Tok::CloseParen, "a name", Self::name_or_hole)?,
            false => self.list1(Tok::CloseBrace, "a field name", |parser| parser.simple_name("a field name"))?,
        };
        let whole = self.ident_at(self.since(start));
        if is_tuple && names.len() < 2 {
            return Err(syntax_error(whole.span, "a tuple pattern needs at least two names").into());
        }
        let parts = names.into_iter().zip(1..).filter(|(name, _)| !name.is_hole()).map(|(name, position)| {
            let (select, key) = match is_tuple {
                true => (Builtin::Item, Expr::new(ExprKind::Int(position.into()), name.span)),
                false => (Builtin::Field, Expr::label(&name)),
            };
            let body = Expr::builtin(select, [Expr::name(whole.clone()), key], name.span);
            (name, Def { qualifier, annotation: None, body })
        });
        Ok((whole.clone(), parts.collect()))
    }

    /// A definition and the expression that uses it.
    ///
    /// Nothing separates the two, so in `val x = y (x, 1)` the `(` looks like a call. As Quint's parser does, we let
    /// the value reach as far as it can, and give back its last ambiguous part if no expression follows.
    pub(super) fn nested_definition(&mut self, start: Span, qualifier: Qualifier) -> Fallible<Expr> {
        let (restart, known) = (self.at, self.ambiguous.len());
        loop {
            let definitions = self.definition(qualifier)?;
            let outermost = |&at: &usize| self.is_outside_brackets(restart, at);
            let split = self.ambiguous[known..].iter().copied().rfind(outermost);
            self.ambiguous.truncate(known);
            match (self.expr(), split) {
                (Ok(body), _) => return bind(definitions, body, self.since(start)),
                (Err(fault), None) => return Err(fault),
                (Err(fault), Some(split)) => {
                    self.abandoned = Some(self.furthest(fault));
                    self.fences.insert(split);
                    self.ambiguous.truncate(known);
                    self.at = restart;
                }
            }
        }
    }

    fn is_outside_brackets(&self, mut from: usize, at: usize) -> bool {
        while from < at {
            from = self.tokens[from].partner as usize + 1;
        }
        from == at
    }
}

/// Puts `body` in the scope of `definitions`.
pub(super) fn bind(definitions: Definitions, body: Expr, span: Span) -> Fallible<Expr> {
    if definitions.len() > NESTING_LIMIT as usize {
        return Err(too_deep(span).into());
    }
    let wrap = |body, (name, def)| Expr::new(ExprKind::Let(name, Box::new(def), Box::new(body)), span);
    Ok(definitions.into_iter().rfold(body, wrap))
}
