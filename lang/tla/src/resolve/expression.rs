//! Names in expressions.

use super::level::Facts;
use super::{Meaning, Resolver, Scope, Visible};
use crate::primitive::Primitive;
use crate::syntax::{Definition, Form, Name, Node, Segment, Symbol, Use};
use crate::{Fallible, count, library, syntax_error};
use bmc_ir::{Diagnostic, Op, Span, nearest};
use std::sync::Arc;

impl Resolver<'_> {
    pub(super) fn expression(&mut self, node: &mut Node) -> Fallible<Facts> {
        bmc_ir::with_stack(|| match &mut node.form {
            Form::Literal(_) | Form::Use(_) => Ok(Facts::default()),
            Form::Path(path) => match self.path(std::mem::take(path), node.span) {
                Ok((used, facts)) => {
                    node.form = Form::Use(used);
                    Ok(facts)
                }
                Err(error) if error.stage == bmc_ir::Stage::Syntax => self.report(*error).map(|()| Facts::default()),
                Err(error) => Err(error),
            },
            Form::Apply(primitive, args) => {
                let facts = args.iter_mut().map(|arg| self.expression(arg)).collect::<Fallible<Vec<_>>>()?;
                Ok(self.primitive_facts(primitive, args, &facts))
            }
            Form::Bind(_, bounds, body) => {
                let sets = self.all(bounds.iter_mut().flat_map(|bound| &mut bound.set))?;
                let outer = self.locals.len();
                for name in bounds.iter_mut().flat_map(|bound| &mut bound.names) {
                    self.bind(name);
                }
                let body = self.expression(body)?;
                self.locals.truncate(outer);
                Ok(sets | body)
            }
            Form::Let(units, body) => self.let_in(units, body),
            Form::Lambda(_) => Err(syntax_error(node.span, "expected an expression, found an operator")),
            Form::Except(table, updates) => updates.iter_mut().try_fold(self.expression(table)?, |facts, update| {
                let keys = self.all(&mut update.keys)?;
                let outer = self.locals.len();
                update.old.as_mut().map(|old| self.bind(old));
                let value = self.expression(&mut update.value)?;
                self.locals.truncate(outer);
                Ok(facts | keys | value)
            }),
            Form::Label(_, body) => self.expression(body),
        })
    }

    fn all<'n>(&mut self, nodes: impl IntoIterator<Item = &'n mut Node>) -> Fallible<Facts> {
        nodes.into_iter().try_fold(Facts::default(), |facts, node| Ok(facts | self.expression(node)?))
    }

    fn path(&mut self, path: Vec<Segment>, span: Span) -> Fallible<(Use, Facts)> {
        let (mut route, mut facts) = (Vec::new(), Facts::default());
        let mut inside: Option<Arc<Scope>> = None;
        let mut path = path.into_iter();
        while let Some(Segment { name, mut args }) = path.next() {
            let visible = self.visible(&name, inside.as_deref())?;
            route.extend(visible.steps());
            let mut symbol = visible.symbol;
            facts = facts | self.arguments(&name, symbol, &mut args)?;
            inside = self.catalog[symbol].members.clone();
            if inside.is_some() {
                route.push((symbol, args));
                continue;
            }
            if matches!(self.catalog[symbol].meaning, Meaning::Pending) {
                self.catalog[symbol].is_recursive = true;
            }
            for selector in path {
                symbol = self.select(symbol, &selector);
                // The part may be of a lower level than the whole. Lowering finds out.
                facts.level = Default::default();
            }
            return Ok((Use { route, symbol, args }, facts));
        }
        Err(Box::new(
            syntax_error(span, "an instance has no value").with_help("name one of its definitions after a `!`"),
        ))
    }

    fn visible(&self, name: &Name, inside: Option<&Scope>) -> Fallible<Visible> {
        let Some(scope) = inside else { return self.lookup(&name.text).ok_or_else(|| self.unknown(name)) };
        let is_member = |found: &Visible| found.is_exported && !self.catalog[found.symbol].is_parameter_of_module();
        scope.names.get(&name.text).filter(|found| is_member(found)).cloned().ok_or_else(|| {
            let mut error = syntax_error(name.span, format!("this instance has no definition `{}`", name.text));
            let members = scope.names.iter().filter(|(_, found)| is_member(found)).map(|(text, _)| &**text);
            error.help = nearest(&name.text, members).map(|other| format!("did you mean `{other}`?"));
            error
        })
    }

    fn unknown(&self, name: &Name) -> Box<Diagnostic> {
        let text = &name.text;
        if let Some(&head) = self.module.heads.get(text).filter(|head| head.file == name.span.file) {
            let mut error = syntax_error(name.span, format!("`{text}` is used before it is defined"));
            error.related.push((head, "defined here".to_owned()));
            error.help = Some("move the definition up, or declare it RECURSIVE".to_owned());
            return error;
        } else if &**text == "@" {
            return syntax_error(name.span, "`@` has a meaning only in the new value of an EXCEPT");
        }
        let known = self.locals.iter().map(|(local, _)| local).chain(self.module.scope.names.keys());
        let mut error = syntax_error(name.span, format!("unknown name `{}`", text.replace("-.", "-")));
        error.help = library::module_defining(text)
            .map(|module| format!("add {module} to EXTENDS"))
            .or_else(|| nearest(text, known.map(|known| &**known)).map(|other| format!("did you mean `{other}`?")));
        error
    }

    fn arguments(&mut self, name: &Name, symbol: Symbol, args: &mut [Node]) -> Fallible<Facts> {
        let entry = &self.catalog[symbol];
        if entry.params.len() != args.len() {
            let expected = count(entry.params.len(), "argument");
            let mut error =
                syntax_error(name.span, format!("`{}` takes {expected}, but is given {}", name.text, args.len()));
            error.related.extend((!entry.is_built_in).then(|| (entry.name.span, "defined here".to_owned())));
            return Err(error);
        }
        let is_pending = matches!(entry.meaning, Meaning::Pending);
        let mut facts = Vec::with_capacity(args.len());
        for (position, arg) in args.iter_mut().enumerate() {
            let arity = self.catalog[symbol].params[position];
            // A RECURSIVE declaration does not say which parameters are operators.
            let arity = if is_pending && arity == 0 { self.apparent_arity(arg) } else { arity };
            facts.push(if arity == 0 { self.expression(arg)? } else { self.operator(arg, arity)? });
        }
        Ok(self.call_facts(symbol, args, &facts))
    }

    fn apparent_arity(&self, arg: &Node) -> usize {
        match &arg.form {
            Form::Lambda(lambda) => lambda.params.len(),
            _ => arg
                .as_name()
                .and_then(|name| self.lookup(&name.text))
                .map_or(0, |found| self.catalog[found.symbol].params.len()),
        }
    }

    fn operator(&mut self, arg: &mut Node, arity: usize) -> Fallible<Facts> {
        let node = std::mem::replace(&mut arg.form, Form::Path(Vec::new())).at(arg.span);
        let name = Name { text: self.catalog.texts.share("LAMBDA"), span: arg.span };
        let mut lambda = self.as_definition(name, node, arity)?;
        let facts = self.anonymous(&mut lambda)?;
        arg.form = Form::Lambda(Box::new(lambda));
        Ok(facts)
    }

    /// A definition of the part of `whole` that `!2`, `!label` or `!:` selects.
    fn select(&mut self, whole: Symbol, selector: &Segment) -> Symbol {
        let mut entry = self.catalog[whole].clone();
        let part = match &entry.meaning {
            Meaning::Definition(definition) if selector.args.is_empty() => {
                part(&self.left_nested(&definition.body), &selector.name.text).map(|part| (definition, part.clone()))
            }
            _ => None,
        };
        entry.name.text = format!("{}!{}", entry.name.text, selector.name.text).into();
        let Some((definition, part)) = part else {
            let reason = "it selects no part of the definition, or one inside a binder";
            entry.meaning = Meaning::Primitive(Primitive::Refused(reason));
            return self.catalog.add(entry);
        };
        let mut definition = Definition::new(entry.name.clone(), definition.params.clone(), part);
        definition.head.symbol = self.catalog.add(entry);
        let symbol = definition.head.symbol;
        self.catalog[symbol].meaning = Meaning::Definition(Arc::new(definition));
        symbol
    }

    /// `a /\ b /\ c` has two parts, though it is kept like a bullet list of three.
    fn left_nested(&self, node: &Node) -> Node {
        let Form::Apply(junction @ Primitive::Op(Op::And | Op::Or), parts) = &node.form else { return node.clone() };
        let [front @ .., last] = &parts[..] else { return node.clone() };
        let opening = |first: &Node| self.catalog.sources.text(Span { end: first.span.start, ..node.span });
        let is_bare = |text: &str| text.chars().all(|c| c == '(' || c.is_whitespace());
        if front.len() < 2 || !opening(&front[0]).is_some_and(is_bare) {
            return node.clone();
        }
        let front = Form::Apply(junction.clone(), front.to_vec())
            .at(Span { end: front[front.len() - 1].span.end, ..node.span });
        Form::Apply(junction.clone(), vec![front, last.clone()]).at(node.span)
    }
}

fn operands(node: &Node) -> &[Node] {
    match &node.form {
        Form::Apply(_, args) | Form::Use(Use { args, .. }) => args,
        Form::Label(_, body) => operands(body),
        _ => &[],
    }
}

fn part<'n>(node: &'n Node, selector: &str) -> Option<&'n Node> {
    match (selector, selector.parse::<usize>(), &node.form) {
        (":", ..) => Some(node),
        ("<<", ..) => operands(node).first(),
        (">>", ..) => operands(node).last(),
        (_, Ok(position), _) => operands(node).get(position.checked_sub(1)?),
        (_, _, Form::Label(label, body)) => (&**label == selector).then_some(body),
        _ => operands(node).iter().find_map(|operand| part(operand, selector)),
    }
}
