//! The cursor over tokens that the grammar's rules share.

use super::lexer::{Class, Token, digits, tokens};
use super::symbols::Mark;
use super::tree::{Declaration, Form, Name, Node};
use crate::{Fallible, NESTING_LIMIT, syntax_error};
use bmc_ir::{BigInt, Diagnostic, FileId, IndexSet, Map, Span, Text, Value};

/// One shared copy of each name and string.
#[derive(Clone, Default)]
pub struct Texts {
    shared: Map<String, Text>,
    /// The string literals that were read.
    pub literals: IndexSet<Text>,
}

impl Texts {
    pub fn share(&mut self, text: &str) -> Text {
        self.shared.entry_ref(text).or_insert_with(|| text.into()).clone()
    }
}

pub struct Parser<'p> {
    text: &'p str,
    tokens: Vec<Token>,
    at: usize,
    pub(super) texts: &'p mut Texts,
    /// The column of the innermost bullet. A token at or left of it ends the item.
    pub(super) fence: u32,
    /// A bound on the depth of the tree above the node being read.
    pub(super) depth: usize,
    /// How many `@` were read.
    pub(super) old_values: usize,
}

impl<'p> Parser<'p> {
    pub fn new(file: FileId, text: &'p str, start: usize, texts: &'p mut Texts) -> Fallible<Parser<'p>> {
        Ok(Parser { text, tokens: tokens(file, text, start)?, at: 0, texts, fence: 0, depth: 0, old_values: 0 })
    }

    /// An expression that is the whole text.
    pub fn lone_expression(&mut self) -> Fallible<Node> {
        let node = self.expression()?;
        self.expect_class(Class::End, "the end of the expression")?;
        Ok(node)
    }

    pub(super) fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub(super) fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    pub(super) fn bump(&mut self) -> Token {
        let token = self.peek();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub(super) fn source(&self, span: Span) -> &'p str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// From the start of `first` to the end of the last token read.
    pub(super) fn since(&self, first: Span) -> Span {
        first.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    /// The blanks and comments before the next token.
    pub(super) fn gap(&self) -> Span {
        let next = self.peek().span;
        Span { start: self.since(next).end.min(next.start), end: next.start, ..next }
    }

    /// The name of the mark so many tokens ahead, or nothing if that token is no mark.
    pub(super) fn mark_ahead(&self, distance: usize) -> &'static str {
        match self.ahead(distance).class {
            Class::Mark(mark) => mark.name,
            _ => "",
        }
    }

    /// The next token, if it is a mark that belongs to the current bullet's item.
    pub(super) fn continuation(&self) -> Option<&'static Mark> {
        match self.peek() {
            Token { class: Class::Mark(mark), column, .. } if column > self.fence => Some(mark),
            _ => None,
        }
    }

    pub(super) fn continues_with(&mut self, mark: &str) -> bool {
        self.peek().column > self.fence && self.eat(mark)
    }

    pub(super) fn sees(&self, mark: &str) -> bool {
        self.mark_ahead(0) == mark
    }

    pub(super) fn eat(&mut self, mark: &str) -> bool {
        let seen = self.sees(mark);
        if seen {
            self.at += 1;
        }
        seen
    }

    pub(super) fn expect(&mut self, mark: &str) -> Fallible<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub(super) fn expect_class(&mut self, class: Class, what: &str) -> Fallible<Token> {
        if self.peek().class == class { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.peek();
        let found = match token.class {
            Class::End => "the end of the text".to_owned(),
            Class::ModuleEnd => "the end of the module".to_owned(),
            _ => format!("`{}`", self.source(token.span)),
        };
        syntax_error(token.span, format!("expected {what}, found {found}"))
    }

    /// Counts one more level of the tree, until the enclosing [`Parser::nested`] returns.
    pub(super) fn deepen(&mut self) -> Fallible<()> {
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            return Err(syntax_error(self.peek().span, format!("this is nested more than {NESTING_LIMIT} deep")));
        }
        Ok(())
    }

    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = bmc_ir::with_stack(|| rule(self));
        self.depth = depth;
        result
    }

    pub(super) fn fenced<T>(&mut self, fence: u32, rule: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let outer = std::mem::replace(&mut self.fence, fence);
        let result = rule(self);
        self.fence = outer;
        result
    }

    /// One or more items with commas between.
    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list and the mark that closes it.
    pub(super) fn list_until<T>(&mut self, close: &str, item: fn(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        let items = self.fenced(0, |parser| parser.list(item))?;
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// Reads any token as a name. Synonyms give the same name.
    pub(super) fn token_name(&mut self) -> Name {
        let token = self.bump();
        let text = match (token.class, self.source(token.span)) {
            (Class::Mark(mark), _) => mark.name,
            (_, "ℕ") => "Nat",
            (_, "ℤ") => "Int",
            (_, "ℝ") => "Real",
            (_, text) => text,
        };
        Name { text: self.texts.share(text), span: token.span }
    }

    pub(super) fn name(&mut self) -> Fallible<Name> {
        if self.peek().class == Class::Word { Ok(self.token_name()) } else { Err(self.expected("a name")) }
    }

    pub(super) fn bound_name(&mut self) -> Fallible<Declaration> {
        Ok(Declaration::new(self.name()?, 0))
    }

    /// A name in a place where a keyword is a name like any other.
    pub(super) fn word(&mut self) -> Fallible<Name> {
        if !self.mark_ahead(0).starts_with(char::is_alphabetic) {
            return self.name();
        }
        let span = self.bump().span;
        Ok(Name { text: self.texts.share(self.source(span)), span })
    }

    /// The name of a field, as a string.
    pub(super) fn field(&mut self) -> Fallible<Node> {
        let name = self.word()?;
        Ok(Form::Literal(Value::Str(name.text)).at(name.span))
    }

    pub(super) fn number(&mut self) -> Fallible<BigInt> {
        let span = self.expect_class(Class::Number, "a number")?.span;
        let (radix, digits) = digits(self.source(span));
        BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(|| syntax_error(span, "this is not a number"))
    }

    pub(super) fn string(&mut self) -> Fallible<Value> {
        let span = self.bump().span;
        let quoted = self.source(span);
        let mut characters = quoted[1..quoted.len() - 1].chars();
        let mut string = String::new();
        while let Some(character) = characters.next() {
            string.push(match (character == '\\').then(|| characters.next()).flatten() {
                None => character,
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some('f') => '\u{c}',
                Some(escaped @ ('\\' | '"')) => escaped,
                Some(other) => return Err(syntax_error(span, format!("`\\{other}` is not an escape in a string"))),
            });
        }
        let text = self.texts.share(&string);
        self.texts.literals.insert(text.clone());
        Ok(Value::Str(text))
    }
}
