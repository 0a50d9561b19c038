//! Operators, bullet lists and the forms that start with a keyword.

use super::lexer::Class;
use super::parser::Parser;
use super::symbols::{Fixity, Mark, NEGATION};
use super::tree::{Definition, Form, Name, Node, Segment};
use crate::primitive::{Primitive, language_operator};
use crate::{Fallible, syntax_error};
use bmc_ir::{Binder, Kind, Op, Set, Span, Value};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Fallible<Node> {
        self.operand_of(None)
    }

    /// The longest expression that binds tighter than the operator to its left.
    fn operand_of(&mut self, left: Option<&Mark>) -> Fallible<Node> {
        self.nested(|parser| {
            let start = parser.peek().span;
            let mut node = parser.prefixed()?;
            while let Some(mark) = parser.continuation() {
                let form = match (mark.name, mark.fixity) {
                    ("[", _) => Form::op(Op::Get, vec![node, parser.key()?]),
                    (".", _) => {
                        parser.bump();
                        Form::op(Op::Get, vec![node, parser.field()?])
                    }
                    (_, Fixity::Postfix) => Form::call(parser.token_name(), vec![node]),
                    (_, Fixity::Infix { .. }) if parser.binds_tighter(mark, left)? => parser.infix(node, mark)?,
                    _ => break,
                };
                parser.deepen()?;
                node = form.at(parser.since(start));
            }
            Ok(node)
        })
    }

    fn binds_tighter(&self, right: &Mark, left: Option<&Mark>) -> Fallible<bool> {
        let (Some(left), Fixity::Infix { low, high, chains }) = (left, right.fixity) else { return Ok(true) };
        match left.fixity {
            Fixity::Prefix { low: left_low, .. } => Ok(high >= left_low),
            Fixity::Infix { high: left_high, .. } if low > left_high => Ok(true),
            Fixity::Infix { low: left_low, .. } if high < left_low || (chains && left == right) => Ok(false),
            _ => {
                let message = format!("`{}` after `{}` is ambiguous without parentheses", right.name, left.name);
                Err(syntax_error(self.peek().span, message))
            }
        }
    }

    fn infix(&mut self, left: Node, mark: &Mark) -> Fallible<Form> {
        let name = self.token_name();
        let mut args = vec![left, self.operand_of(Some(mark))?];
        while matches!(mark.name, "/\\" | "\\/" | "\\X") && self.continues_with(mark.name) {
            args.push(self.operand_of(Some(mark))?);
        }
        Ok(match mark.name {
            "\\X" => Form::op(Op::Product(Kind::Function, Set::positions(args.len())), args),
            _ => Form::call(name, args),
        })
    }

    /// `[a]`, or `[a, b]` as a tuple.
    pub(super) fn key(&mut self) -> Fallible<Node> {
        let start = self.bump().span;
        let mut keys = self.list_until("]", Self::expression)?;
        Ok(if keys.len() == 1 { keys.remove(0) } else { tuple(keys).at(self.since(start)) })
    }

    fn prefixed(&mut self) -> Fallible<Node> {
        let token = self.peek();
        if token.column <= self.fence && !matches!(token.class, Class::End | Class::ModuleEnd) {
            let mut error = self.expected("an expression");
            error.help = Some("an item of a bullet list must stay to the right of its bullet".to_owned());
            return Err(error);
        }
        let Class::Mark(mark) = token.class else { return self.atom() };
        let mark = if mark.name == "-" { &NEGATION } else { mark };
        let form = match mark.name {
            _ if matches!(mark.fixity, Fixity::Prefix { .. }) => {
                let name = Name { text: self.texts.share(mark.name), span: self.bump().span };
                Form::call(name, vec![self.operand_of(Some(mark))?])
            }
            "/\\" => Form::op(Op::And, self.bullets(mark.name)?),
            "\\/" => Form::op(Op::Or, self.bullets(mark.name)?),
            "\\A" => self.quantifier(Binder::Forall)?,
            "\\E" => self.quantifier(Binder::Exists)?,
            "CHOOSE" => self.quantifier(Binder::Choose)?,
            "\\AA" | "\\EE" => {
                self.quantifier(Binder::Exists)?;
                Form::Apply(Primitive::Refused("temporal quantifiers (`\\AA`, `\\EE`) cannot be checked"), Vec::new())
            }
            "IF" => self.conditional()?,
            "CASE" => self.cases()?,
            "LET" => self.let_in()?,
            "WF_" => self.fairness(Op::WeakFair)?,
            "SF_" => self.fairness(Op::StrongFair)?,
            _ => return self.atom(),
        };
        Ok(form.at(self.since(token.span)))
    }

    /// A literal, a name or something in brackets.
    pub(super) fn atom(&mut self) -> Fallible<Node> {
        let token = self.peek();
        let form = match (token.class, self.mark_ahead(0)) {
            (Class::Number, _) => Form::Literal(Value::Int(self.number()?.into())),
            (Class::String, _) => Form::Literal(self.string()?),
            (Class::Decimal, _) => {
                self.bump();
                Form::Apply(Primitive::Refused("real numbers are not supported"), Vec::new())
            }
            (Class::Word | Class::Step, _) | (_, "@") => self.path_or_label()?,
            (Class::Mark(Mark { fixity: Fixity::Infix { .. }, .. }), _) if self.mark_ahead(1) == "(" => {
                let Segment { name, args } = self.segment()?;
                if args.len() != 2 {
                    return Err(syntax_error(name.span, format!("`{}` needs an operand on its left", name.text)));
                }
                Form::call(name, args)
            }
            (_, "(") => return self.bracketed(Self::parenthesised),
            (_, "{") => self.bracketed(Self::braces)?,
            (_, "[") => self.bracketed(Self::brackets)?,
            (_, "<<") => self.bracketed(Self::angles)?,
            _ => return Err(self.expected("an expression")),
        };
        Ok(form.at(self.since(token.span)))
    }

    /// Applies a rule after an opening bracket. If it fails far from the bracket, the error shows both places.
    fn bracketed<T>(&mut self, rule: fn(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let open = self.bump().span;
        self.nested(|parser| parser.fenced(0, rule)).map_err(|mut error| {
            if error.related.is_empty() && self.source(open.to(error.span)).contains('\n') {
                error.related.push((open, "inside this bracket".to_owned()));
            }
            error
        })
    }

    fn parenthesised(&mut self) -> Fallible<Node> {
        let inner = self.expression()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn angles(&mut self) -> Fallible<Form> {
        let mut items = if self.sees(">>") { Vec::new() } else { self.list(Self::expression)? };
        if items.len() == 1 && self.eat(">>_") {
            items.push(self.atom()?);
            return Ok(Form::Apply(Primitive::Changing, items));
        }
        self.expect(">>")?;
        Ok(tuple(items))
    }

    fn bullets(&mut self, bullet: &str) -> Fallible<Vec<Node>> {
        let column = self.peek().column;
        let mut items = Vec::new();
        while self.peek().column == column && self.eat(bullet) {
            items.push(self.fenced(column, Self::expression)?);
        }
        Ok(items)
    }

    fn conditional(&mut self) -> Fallible<Form> {
        let parts = ["IF", "THEN", "ELSE"].into_iter().map(|keyword| {
            self.expect(keyword)?;
            self.expression()
        });
        Ok(Form::op(Op::If, parts.collect::<Fallible<_>>()?))
    }

    fn cases(&mut self) -> Fallible<Form> {
        let start = self.bump().span;
        self.arms(start).map(|node| node.form)
    }

    /// The remaining arms of a CASE, as nested conditionals. The first true guard wins, as in TLC.
    fn arms(&mut self, start: Span) -> Fallible<Node> {
        if self.eat("OTHER") {
            self.expect("->")?;
            return self.expression();
        }
        let guard = self.expression()?;
        self.expect("->")?;
        let value = self.expression()?;
        let rest = match self.continues_with("[]") {
            true => self.nested(|parser| parser.arms(start))?,
            false => Form::op(Op::Fail("no arm of this CASE applies".into()), Vec::new()).at(self.since(start)),
        };
        Ok(Form::op(Op::If, vec![guard, value, rest]).at(self.since(start)))
    }

    fn let_in(&mut self) -> Fallible<Form> {
        self.bump();
        let mut units = vec![self.definition()?];
        while !self.eat("IN") {
            if !self.sees("RECURSIVE") && !self.sees_definition() {
                return Err(self.expected("a definition or `IN`"));
            }
            self.deepen()?;
            units.push(self.definition()?);
        }
        Ok(Form::Let(units, Box::new(self.expression()?)))
    }

    fn fairness(&mut self, op: Op) -> Fallible<Form> {
        self.bump();
        let mut subscript = self.atom()?;
        // In `WF_vars(A)`, the action was read as an argument of `vars`.
        let swallowed = match &mut subscript.form {
            Form::Path(path) if !self.sees("(") => path.last_mut().and_then(|last| last.args.pop()),
            _ => None,
        };
        let action = match swallowed {
            Some(action) => action,
            None if self.sees("(") => self.atom()?,
            None => return Err(self.expected("`(`")),
        };
        let span = subscript.span.to(action.span);
        Ok(Form::op(op, vec![Form::Apply(Primitive::Changing, vec![action, subscript]).at(span)]))
    }

    fn path_or_label(&mut self) -> Fallible<Form> {
        self.old_values += usize::from(self.sees("@"));
        let mut path = vec![self.segment()?];
        if self.continues_with("::") {
            return Ok(Form::Label(path.remove(0).name.text, Box::new(self.expression()?)));
        }
        while self.continues_with("!") {
            self.deepen()?;
            path.push(self.segment()?);
        }
        Ok(match (path.len(), language_operator(&path[0].name.text)) {
            (1, Some(primitive)) if path[0].args.is_empty() => Form::Apply(primitive, Vec::new()),
            _ => Form::Path(path),
        })
    }

    fn segment(&mut self) -> Fallible<Segment> {
        // The selector `!(a, b)` has no name.
        let name = if self.sees("(") { Name { text: "()".into(), span: self.peek().span } } else { self.token_name() };
        let args = match self.continuation() {
            Some(Mark { name: "(", .. }) => self.bracketed(|parser| parser.list_until(")", Self::argument))?,
            _ => Vec::new(),
        };
        Ok(Segment { name, args })
    }

    /// An expression, a LAMBDA or an operator's symbol.
    pub(super) fn argument(&mut self) -> Fallible<Node> {
        let token = self.peek();
        if self.sees("LAMBDA") {
            let name = self.token_name();
            let params = self.list_until(":", Self::bound_name)?;
            let lambda = Definition::new(name, params, self.expression()?);
            return Ok(Form::Lambda(Box::new(lambda)).at(self.since(token.span)));
        }
        let is_operator = match token.class {
            Class::Mark(Mark { name: "-" | "/\\" | "\\/", .. } | Mark { fixity: Fixity::Prefix { .. }, .. }) => {
                matches!(self.mark_ahead(1), "," | ")")
            }
            Class::Mark(mark) => mark.fixity != Fixity::None && self.mark_ahead(1) != "(",
            _ => false,
        };
        if is_operator { Ok(Node::named(self.token_name())) } else { self.expression() }
    }
}

fn tuple(items: Vec<Node>) -> Form {
    Form::op(Op::Table(Kind::Function, Set::positions(items.len())), items)
}
