//! Types.

use super::{Parser, Tok};
use crate::syntax::{Fallible, Type, TypeKind, syntax_error};
use bmc_ir::{Span, Text};

impl Parser<'_> {
    pub(super) fn type_(&mut self) -> Fallible<Type> {
        self.nested(|parser| {
            let param = parser.map_type()?;
            if parser.peek() == Tok::FatArrow { parser.operator_type(param.span, vec![param]) } else { Ok(param) }
        })
    }

    /// The `=> result` that follows the parameters.
    fn operator_type(&mut self, start: Span, mut parts: Vec<Type>) -> Fallible<Type> {
        self.at += 1;
        parts.push(self.type_()?);
        Ok(Type { kind: TypeKind::Operator(parts), span: self.since(start) })
    }

    fn map_type(&mut self) -> Fallible<Type> {
        let key = self.simple_type()?;
        if !self.eat(Tok::Arrow) {
            return Ok(key);
        }
        let value = self.nested(Self::map_type)?;
        Ok(Type { span: key.span.to(value.span), kind: TypeKind::Map(Box::new([key, value])) })
    }

    fn simple_type(&mut self) -> Fallible<Type> {
        let start = self.span();
        let kind = if self.eat(Tok::Int) {
            TypeKind::Int
        } else if self.eat(Tok::Str) {
            TypeKind::Str
        } else if self.eat(Tok::Bool) {
            TypeKind::Bool
        } else if self.eat(Tok::OpenBrace) {
            self.record_type()?
        } else if self.eat(Tok::OpenParen) {
            let mut parts = self.list(Tok::CloseParen, Self::type_)?;
            match (self.peek(), parts.len()) {
                (Tok::FatArrow, _) => return self.operator_type(start, parts),
                (_, 1) => parts.remove(0).kind,
                _ => TypeKind::Tuple(parts),
            }
        } else {
            self.named_type()?
        };
        Ok(Type { kind, span: self.since(start) })
    }

    fn record_type(&mut self) -> Fallible<TypeKind> {
        let mut fields = Vec::new();
        while !matches!(self.peek(), Tok::CloseBrace | Tok::Bar) {
            let name = self.simple_name("a field name")?;
            self.expect(Tok::Colon, "`:`")?;
            fields.push((name.text, self.type_()?));
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        let rest = if self.eat(Tok::Bar) { Some(self.simple_name("a row variable")?.text) } else { None };
        self.expect(Tok::CloseBrace, "`,` or `}`")?;
        Ok(TypeKind::Record(fields, rest))
    }

    fn named_type(&mut self) -> Fallible<TypeKind> {
        let name = self.name("a type")?;
        if self.peek() == Tok::OpenParen {
            let fault = syntax_error(self.span(), "type arguments go in square brackets");
            return Err(fault.with_help(format!("write `{}[..]`", name.text)).into());
        }
        if !self.eat(Tok::OpenBracket) {
            return Ok(if is_variable(&name.text) {
                TypeKind::Var(name.text)
            } else {
                TypeKind::Named(name.into(), vec![])
            });
        }
        let mut args = self.list1(Tok::CloseBracket, "a type", Self::type_)?;
        Ok(match (&*name.text, &args[..]) {
            ("Set", [_]) => TypeKind::Set(Box::new(args.remove(0))),
            ("List", [_]) => TypeKind::List(Box::new(args.remove(0))),
            ("Map", [key, value]) => {
                let help = format!("write `{} -> {}`", self.source(key.span), self.source(value.span));
                return Err(syntax_error(self.since(name.span), "a map type is written with `->`")
                    .with_help(help)
                    .into());
            }
            _ => TypeKind::Named(name.into(), args),
        })
    }
}

pub(super) fn is_variable(name: &Text) -> bool {
    !name.starts_with(char::is_uppercase) && !name.contains(':')
}
