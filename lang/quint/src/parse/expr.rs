//! Expressions, by precedence climbing.

use super::def::bind;
use super::{Parser, Tok};
use crate::syntax::{Builtin, Expr, ExprKind, Fallible, Ident, NESTING_LIMIT, Qualifier, syntax_error, too_deep};
use bmc_ir::{BigInt, HashSet, Int, Span};

const ASSIGNMENT: u8 = 7;
const NEGATION: u8 = 11;

/// An infix operator and how tightly it binds.
fn infix(token: Tok) -> Option<(Builtin, u8)> {
    Some(match token {
        Tok::Arrow => (Builtin::Tuple, 1),
        Tok::Implies => (Builtin::Implies, 2),
        Tok::LeadsTo => (Builtin::LeadsTo, 3),
        Tok::Iff => (Builtin::Iff, 4),
        Tok::Or => (Builtin::Or, 5),
        Tok::And => (Builtin::And, 6),
        Tok::Eq => (Builtin::Eq, 8),
        Tok::Ne => (Builtin::Neq, 8),
        Tok::Lt => (Builtin::Lt, 8),
        Tok::Le => (Builtin::Le, 8),
        Tok::Gt => (Builtin::Gt, 8),
        Tok::Ge => (Builtin::Ge, 8),
        Tok::Plus => (Builtin::Add, 9),
        Tok::Minus => (Builtin::Sub, 9),
        Tok::Star => (Builtin::Mul, 10),
        Tok::Slash => (Builtin::Div, 10),
        Tok::Percent => (Builtin::Mod, 10),
        Tok::Caret => (Builtin::Pow, 12),
        _ => return None,
    })
}

/// Whether the token is a keyword that can also be called by name.
fn is_connective(token: Tok) -> bool {
    matches!(token, Tok::And | Tok::Or | Tok::Iff | Tok::Implies | Tok::LeadsTo)
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Fallible<Expr> {
        self.operand(0)
    }

    /// An expression whose infix operators bind at least as tightly as `loosest`.
    fn operand(&mut self, loosest: u8) -> Fallible<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let mut left = parser.primary()?;
            loop {
                if left.height > NESTING_LIMIT {
                    return Err(too_deep(left.span).into());
                }
                left = match (parser.peek(), infix(parser.peek())) {
                    (Tok::Dot, _) => parser.after_dot(start, left)?,
                    (Tok::OpenBracket, _) if parser.continues() => {
                        let index = parser.enclosed(Tok::CloseBracket, "`]`")?;
                        Expr::builtin(Builtin::Nth, [left, index], parser.since(start))
                    }
                    (_, Some((builtin, binding))) if binding >= loosest && parser.continues() => {
                        parser.at += 1;
                        let right = parser.operand(binding + u8::from(builtin != Builtin::Pow))?;
                        Expr::builtin(builtin, [left, right], parser.since(start))
                    }
                    _ => return Ok(left),
                };
            }
        })
    }

    /// Whether the current token continues the expression before it, rather than starting the next one.
    fn continues(&mut self) -> bool {
        let token = self.tokens[self.at];
        match (token.kind, self.ahead(1)) {
            (Tok::OpenBracket, next) if token.holds_comma || next == Tok::CloseBracket => return false,
            (Tok::And | Tok::Or, Tok::OpenBrace) if self.tokens[self.at + 1].holds_comma && !self.record_at(1) => {
                return false;
            }
            (Tok::OpenParen, _) if self.after_group() == Tok::FatArrow => return false,
            (Tok::OpenParen | Tok::OpenBracket | Tok::Minus, _) | (Tok::And | Tok::Or, Tok::OpenBrace) => {}
            (kind, Tok::OpenParen) if is_connective(kind) => {}
            _ => return true,
        }
        let fenced = self.fences.contains(&self.at);
        if !fenced && self.tokens[self.at - 1].end < token.start {
            self.ambiguous.push(self.at);
        }
        !fenced
    }

    /// Whether the brace at this distance opens a record.
    fn record_at(&self, distance: usize) -> bool {
        let after_name = (distance + 2..).step_by(2).map(|at| self.ahead(at)).find(|token| *token != Tok::Colons);
        self.ahead(distance + 1) == Tok::Ellipsis || after_name == Some(Tok::Colon)
    }

    /// One expression between the current bracket and `close`.
    fn enclosed(&mut self, close: Tok, wanted: &str) -> Fallible<Expr> {
        self.at += 1;
        let inner = self.expr()?;
        self.expect(close, wanted)?;
        Ok(inner)
    }

    fn after_dot(&mut self, start: Span, subject: Expr) -> Fallible<Expr> {
        self.at += 1;
        let name = if is_connective(self.peek()) { self.take_ident() } else { self.name("a field or an operator")? };
        if self.peek() == Tok::OpenParen && self.continues() {
            return self.call(start, name, Some(subject));
        }
        let position = name.text.strip_prefix('_').filter(|digits| digits.len() <= 2 && !digits.starts_with('0'));
        let (select, key) = match position.and_then(|digits| digits.parse::<i64>().ok()) {
            Some(position) => (Builtin::Item, Expr::new(ExprKind::Int(position.into()), name.span)),
            None => (Builtin::Field, Expr::label(&name)),
        };
        Ok(Expr::builtin(select, [subject, key], self.since(start)))
    }

    /// The arguments of a call, from the opening parenthesis on.
    fn call(&mut self, start: Span, name: Ident, subject: Option<Expr>) -> Fallible<Expr> {
        self.at += 1;
        let mut args = self.list(Tok::CloseParen, Self::expr)?;
        if let Some(subject) = subject {
            args.insert(0, subject);
        }
        let span = self.since(start);
        if let ("q::debug", [value]) = (&*name.text, &args[..]) {
            args.insert(0, Expr::label(&self.ident_at(value.span)));
        }
        Ok(Expr::call(name, args, span))
    }

    fn primary(&mut self) -> Fallible<Expr> {
        let start = self.span();
        let (builtin, args) = match (self.peek(), self.ahead(1)) {
            (Tok::Word, _) | (Tok::Hole, Tok::FatArrow) => return self.after_name(),
            (Tok::Number, _) => return self.number(),
            (Tok::String, _) => return Ok(Expr::label(&self.take_string())),
            (literal @ (Tok::True | Tok::False), _) => {
                self.at += 1;
                return Ok(Expr::new(ExprKind::Bool(literal == Tok::True), start));
            }
            (Tok::OpenParen, _) if self.after_group() == Tok::FatArrow => return self.lambda(),
            (Tok::OpenParen, next) if next != Tok::CloseParen && !self.tokens[self.at].holds_comma => {
                return self.enclosed(Tok::CloseParen, "`)`");
            }
            (Tok::OpenParen, _) => (Builtin::Tuple, self.tuple()?),
            (Tok::OpenBrace, _) if self.record_at(0) => return self.record(),
            (Tok::OpenBrace, _) => return self.enclosed(Tok::CloseBrace, "`}`"),
            (Tok::OpenBracket, _) => {
                self.at += 1;
                (Builtin::List, self.list(Tok::CloseBracket, Self::expr)?)
            }
            (Tok::Minus, _) => {
                self.at += 1;
                (Builtin::Negate, vec![self.operand(NEGATION)?])
            }
            (connective, Tok::OpenParen) if is_connective(connective) => {
                let name = self.take_ident();
                return self.call(start, name, None);
            }
            (Tok::All, _) => (Builtin::All, self.block()?),
            (Tok::Any, _) => (Builtin::Any, self.block()?),
            (Tok::And, Tok::OpenBrace) => (Builtin::And, self.block()?),
            (Tok::Or, Tok::OpenBrace) => (Builtin::Or, self.block()?),
            (Tok::If, _) => (Builtin::Ite, self.conditional()?),
            (Tok::Match, _) => (Builtin::Match, self.cases()?),
            _ => {
                let qualifier = self.qualifier()?.ok_or_else(|| self.expected("an expression"))?;
                return self.nested_definition(start, qualifier);
            }
        };
        Ok(Expr::builtin(builtin, args, self.since(start)))
    }

    /// An expression that starts with a name.
    fn after_name(&mut self) -> Fallible<Expr> {
        let name = self.name_or_hole()?;
        let start = name.span;
        match self.peek() {
            Tok::OpenParen if self.continues() => self.call(start, name, None),
            Tok::FatArrow => {
                self.at += 1;
                Ok(Expr::lambda(vec![name], self.expr()?, self.since(start)))
            }
            Tok::Prime => {
                self.at += 1;
                if !self.eat(Tok::Define) {
                    let fault = syntax_error(self.since(start), "a prime may only stand on the left of an assignment");
                    let help = "an invariant sees one state only; to speak of a step, keep the old value in a variable \
                                of its own, or use `next(..)` in a `temporal` definition";
                    return Err(fault.with_help(help).into());
                }
                Ok(Expr::builtin(Builtin::Assign, [Expr::name(name), self.operand(ASSIGNMENT)?], self.since(start)))
            }
            Tok::Word if matches!(&*name.text, "invariant" | "observation") && self.ahead(1) == Tok::Define => {
                Err(syntax_error(start, format!("an `{}` must be at the top level of a module", name.text)).into())
            }
            _ => Ok(Expr::name(name)),
        }
    }

    fn number(&mut self) -> Fallible<Expr> {
        let (span, text) = (self.span(), self.current());
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        let well_formed =
            digits.split('_').all(|group| !group.is_empty()) && (radix == 16 || text == "0" || !text.starts_with('0'));
        let small = i64::from_str_radix(digits, radix).ok().map(Int::from);
        let value =
            small.or_else(|| BigInt::parse_bytes(digits.as_bytes(), radix).map(Int::from)).filter(|_| well_formed);
        self.at += 1;
        Ok(Expr::new(
            ExprKind::Int(value.ok_or_else(|| syntax_error(span, format!("`{text}` is not a number")))?),
            span,
        ))
    }

    fn tuple(&mut self) -> Fallible<Vec<Expr>> {
        let start = self.span();
        self.at += 1;
        let parts = self.list(Tok::CloseParen, Self::expr)?;
        if parts.len() == 1 {
            return Err(syntax_error(self.since(start), "a tuple cannot have just one part").into());
        }
        Ok(parts)
    }

    /// `(a, b) => body`, or `((a, b)) => body`, which takes one tuple apart.
    fn lambda(&mut self) -> Fallible<Expr> {
        let start = self.span();
        self.at += 1;
        let (params, parts) = if self.peek() == Tok::OpenParen {
            let (whole, parts) = self.pattern(Qualifier::PureVal)?;
            self.expect(Tok::CloseParen, "`)`")?;
            (vec![whole], parts)
        } else {
            (self.list1(Tok::CloseParen, "a parameter", Self::name_or_hole)?, Vec::new())
        };
        self.expect(Tok::FatArrow, "`=>`")?;
        let body = self.expr()?;
        let span = body.span;
        Ok(Expr::lambda(params, bind(parts, body, span)?, self.since(start)))
    }

    /// The parts of `all { .. }` and its like.
    fn block(&mut self) -> Fallible<Vec<Expr>> {
        self.at += 1;
        self.expect(Tok::OpenBrace, "`{`")?;
        self.list1(Tok::CloseBrace, "an expression", Self::expr)
    }

    fn conditional(&mut self) -> Fallible<Vec<Expr>> {
        self.at += 1;
        if self.peek() != Tok::OpenParen {
            return Err(self.expected("a condition in parentheses"));
        }
        let (condition, then) = (self.enclosed(Tok::CloseParen, "`)`")?, self.expr()?);
        self.expect(Tok::Else, "`else`")?;
        Ok(vec![condition, then, self.expr()?])
    }

    /// The subject of a `match`, then a label and a lambda for each case.
    fn cases(&mut self) -> Fallible<Vec<Expr>> {
        self.at += 1;
        let mut args = vec![self.expr()?];
        self.expect(Tok::OpenBrace, "`{`")?;
        self.eat(Tok::Bar);
        while args.len() == 1 || self.eat(Tok::Bar) {
            let tag = if self.peek() == Tok::Hole { self.take_ident() } else { self.simple_name("a variant's name")? };
            let mut payload = Ident { text: self.words.intern("_"), span: tag.span };
            if !tag.is_hole() && self.eat(Tok::OpenParen) {
                payload = self.name_or_hole()?;
                self.expect(Tok::CloseParen, "`)`")?;
            }
            self.expect(Tok::FatArrow, "`=>`")?;
            args.extend([Expr::label(&tag), Expr::lambda(vec![payload], self.expr()?, self.since(tag.span))]);
        }
        self.expect(Tok::CloseBrace, "`|` or `}`")?;
        Ok(args)
    }

    fn record(&mut self) -> Fallible<Expr> {
        let start = self.span();
        self.at += 1;
        let (mut base, mut fields, mut seen) = (None, Vec::new(), HashSet::default());
        self.list(Tok::CloseBrace, |parser| {
            let at = parser.span();
            if parser.eat(Tok::Ellipsis) {
                let repeated = base.replace(parser.expr()?).is_some();
                return if repeated {
                    Err(syntax_error(at, "a record may have only one `...`").into())
                } else {
                    Ok(())
                };
            }
            let name = parser.simple_name("a field name")?;
            if !seen.insert(name.text.clone()) {
                return Err(syntax_error(at, format!("the field `{}` is given twice", name.text)).into());
            }
            parser.expect(Tok::Colon, "`:`")?;
            fields.push([Expr::label(&name), parser.expr()?]);
            Ok(())
        })?;
        let span = self.since(start);
        let update = |record, [label, value]: [Expr; 2]| Expr::builtin(Builtin::With, [record, label, value], span);
        match base {
            None => Ok(Expr::builtin(Builtin::Record, fields.into_flattened(), span)),
            Some(_) if fields.len() > NESTING_LIMIT as usize => Err(too_deep(span).into()),
            Some(base) => Ok(fields.into_iter().fold(base, update)),
        }
    }
}
