//! Quantifiers, and the forms in braces and square brackets.

use super::lexer::Class;
use super::parser::Parser;
use super::tree::{Bound, Declaration, Form, Name, Node, Update};
use crate::primitive::Primitive;
use crate::{Fallible, syntax_error};
use bmc_ir::{Binder, Kind, Op, Set, Value};
use std::collections::BTreeMap;

impl Parser<'_> {
    pub(super) fn quantifier(&mut self, binder: Binder) -> Fallible<Form> {
        let keyword = self.bump().span;
        let bounds = self.list(Self::bound)?;
        if binder == Binder::Choose && (bounds.len() > 1 || (!bounds[0].is_tuple && bounds[0].names.len() > 1)) {
            return Err(syntax_error(keyword, "CHOOSE binds one name or one tuple of names"));
        }
        self.expect(":")?;
        Ok(Form::Bind(binder, bounds, Box::new(self.expression()?)))
    }

    /// Names, with or without a set.
    pub(super) fn bound(&mut self) -> Fallible<Bound> {
        let is_tuple = self.eat("<<");
        let names = if is_tuple { self.list_until(">>", Self::bound_name)? } else { self.list(Self::bound_name)? };
        names.iter().try_for_each(|_| self.deepen())?;
        let set = if self.eat("\\in") { Some(self.expression()?) } else { None };
        Ok(Bound { names, is_tuple, set })
    }

    pub(super) fn bound_with_set(&mut self) -> Fallible<Bound> {
        let bound = self.bound()?;
        if bound.set.is_some() { Ok(bound) } else { Err(self.expected("`\\in`")) }
    }

    pub(super) fn braces(&mut self) -> Fallible<Form> {
        if self.eat("}") {
            return Ok(Form::Literal(Value::Set(Set::default())));
        }
        let parenthesised = self.sees("(");
        let mut items = self.list(Self::expression)?;
        let form = if items.len() == 1 && self.eat(":") {
            let first = items.remove(0);
            match if parenthesised { Err(first) } else { into_bound(first) } {
                Ok(bound) => Form::Bind(Binder::Filter, vec![bound], Box::new(self.expression()?)),
                Err(member) => Form::Bind(Binder::Map, self.list(Self::bound_with_set)?, Box::new(member)),
            }
        } else {
            Form::op(Op::SetOf, items)
        };
        self.expect("}")?;
        Ok(form)
    }

    pub(super) fn brackets(&mut self) -> Fallible<Form> {
        let form = match (self.peek().class, self.mark_ahead(1)) {
            (Class::Word, "|->") => self.record("|->", Op::Table)?,
            (Class::Word, ":") => self.record(":", Op::Product)?,
            (Class::Word, ",") => self.function(Vec::new())?,
            _ => {
                let first = self.expression()?;
                if self.eat("]_") {
                    return Ok(Form::Apply(Primitive::OrUnchanged, vec![first, self.atom()?]));
                } else if self.eat("->") {
                    Form::op(Op::Functions(Kind::Function), vec![first, self.expression()?])
                } else if self.eat("EXCEPT") {
                    Form::Except(Box::new(first), self.list(Self::update)?)
                } else {
                    let bound = into_bound(first).map_err(|_| self.expected("`->`, `EXCEPT` or `]_`"))?;
                    self.function(vec![bound])?
                }
            }
        };
        self.expect("]")?;
        Ok(form)
    }

    /// The rest of `[x \in S, y \in T |-> e]` after the given bounds.
    fn function(&mut self, mut bounds: Vec<Bound>) -> Fallible<Form> {
        if bounds.is_empty() || self.eat(",") {
            bounds.extend(self.list(Self::bound_with_set)?);
        }
        self.expect("|->")?;
        Ok(Form::Bind(Binder::Tabulate(Kind::Function), bounds, Box::new(self.expression()?)))
    }

    fn record(&mut self, separator: &str, op: fn(Kind, Set) -> Op) -> Fallible<Form> {
        let mut fields = BTreeMap::new();
        self.list(|parser| {
            let name = parser.name()?;
            parser.expect(separator)?;
            match fields.insert(Value::Str(name.text.clone()), parser.expression()?) {
                Some(_) => Err(syntax_error(name.span, format!("the field `{}` is given twice", name.text))),
                None => Ok(()),
            }
        })?;
        let (keys, values) = fields.into_iter().unzip();
        Ok(Form::op(op(Kind::Function, Set::from_sorted(keys)), values))
    }

    fn update(&mut self) -> Fallible<Update> {
        let span = self.peek().span;
        self.expect("!")?;
        let mut keys = Vec::new();
        while keys.is_empty() || !self.eat("=") {
            self.deepen()?;
            keys.push(match self.eat(".") {
                true => self.field()?,
                false if self.sees("[") => self.key()?,
                false => return Err(self.expected(if keys.is_empty() { "`[` or `.`" } else { "`=`" })),
            });
        }
        let before = self.old_values;
        let value = self.expression()?;
        let old = (self.old_values > before).then(|| Declaration::new(Name { text: self.texts.share("@"), span }, 0));
        self.old_values = before;
        Ok(Update { keys, old, value })
    }
}

/// Reads `x \in S` or `<<x, y>> \in S` as a bound, and gives anything else back.
fn into_bound(mut node: Node) -> Result<Bound, Node> {
    let Form::Apply(Primitive::Op(Op::In), args) = &mut node.form else { return Err(node) };
    let (items, is_tuple) = match &args[0].form {
        Form::Apply(Primitive::Op(Op::Table(_, keys)), items) if keys.first() == Some(&1.into()) => (&items[..], true),
        _ => (&args[..1], false),
    };
    let declare =
        |item: &Node| item.as_name().filter(|name| &*name.text != "@").map(|name| Declaration::new(name.clone(), 0));
    match items.iter().map(declare).collect() {
        Some(names) => Ok(Bound { names, is_tuple, set: args.pop() }),
        None => Err(node),
    }
}
