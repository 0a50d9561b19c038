//! A recursive-descent parser that accepts what Quint's ANTLR grammar does. It stops at the first fault.

mod decl;
mod def;
mod expr;
mod lexer;
mod types;

use crate::syntax::{Expr, Fallible, Ident, NESTING_LIMIT, Tree, Type, Words, syntax_error, too_deep};
use bmc_ir::{Diagnostic, FileId, HashSet, Span, with_stack};
use lexer::{Tok, Token};

/// Adds the modules of a file to `tree`.
pub fn modules(file: FileId, text: &str, words: &mut Words, tree: &mut Tree) -> Fallible<()> {
    Parser::run(file, text, words, |parser| parser.modules(tree))
}

/// Parses a text that is one expression.
pub fn expression(file: FileId, text: &str, words: &mut Words) -> Fallible<Expr> {
    Parser::run(file, text, words, Parser::expr)
}

/// Parses the type of a built-in operator.
pub fn signature(text: &str) -> Fallible<Type> {
    Parser::run(Span::NONE.file, text, &mut Words::default(), Parser::type_)
}

struct Parser<'s> {
    file: FileId,
    text: &'s str,
    words: &'s mut Words,
    tokens: Vec<Token>,
    at: usize,
    depth: u32,
    /// Tokens that were taken to continue an expression, but could also start one. See [`Parser::nested_definition`].
    ambiguous: Vec<usize>,
    /// Ambiguous tokens that turned out to start an expression.
    fences: HashSet<usize>,
    /// The fault that got furthest among the readings that were given up.
    abandoned: Option<Box<Diagnostic>>,
}

impl<'s> Parser<'s> {
    fn run<T>(
        file: FileId,
        text: &'s str,
        words: &'s mut Words,
        rule: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let tokens = lexer::tokenize(file, text)?;
        let (ambiguous, fences) = Default::default();
        let mut parser = Parser { file, text, words, tokens, at: 0, depth: 0, ambiguous, fences, abandoned: None };
        let parsed =
            rule(&mut parser).and_then(|parsed| parser.expect(Tok::End, "the end of the input").map(|()| parsed));
        parsed.map_err(|fault| parser.furthest(fault))
    }

    fn furthest(&mut self, fault: Box<Diagnostic>) -> Box<Diagnostic> {
        self.abandoned.take().filter(|earlier| earlier.span.start >= fault.span.start).unwrap_or(fault)
    }

    fn peek(&self) -> Tok {
        self.tokens[self.at].kind
    }

    fn ahead(&self, distance: usize) -> Tok {
        self.tokens.get(self.at + distance).map_or(Tok::End, |token| token.kind)
    }

    /// The token after the bracket that closes the current one.
    fn after_group(&self) -> Tok {
        self.ahead(self.tokens[self.at].partner as usize + 1 - self.at)
    }

    /// The place of the current token.
    fn span(&self) -> Span {
        let Token { start, end, .. } = self.tokens[self.at];
        Span { file: self.file, start, end }
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.at - 1].end, ..start }
    }

    fn source(&self, span: Span) -> &'s str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn current(&self) -> &'s str {
        self.source(self.span())
    }

    fn eat(&mut self, kind: Tok) -> bool {
        let found = self.peek() == kind;
        if found {
            self.at += 1;
        }
        found
    }

    /// Takes a soft keyword.
    fn eat_word(&mut self, word: &str) -> bool {
        self.current() == word && self.eat(Tok::Word)
    }

    fn expect(&mut self, kind: Tok, wanted: &str) -> Fallible<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    #[cold]
    fn expected(&self, wanted: &str) -> Box<Diagnostic> {
        let fault = |found: &str| syntax_error(self.span(), format!("expected {wanted}, found {found}"));
        Box::new(match self.peek() {
            Tok::End => fault("the end of the input"),
            Tok::String => fault("a string"),
            Tok::Doc => fault("a doc comment").with_help("`///` may only stand between declarations; use `//` here"),
            Tok::Define => fault("`=`").with_help("compare with `==`, and assign with `x' = ..`"),
            kind if kind != Tok::Word && self.current().starts_with(char::is_alphabetic) => {
                fault(&format!("the keyword `{}`", self.current()))
            }
            _ => fault(&format!("`{}`", self.current())),
        })
    }

    /// Runs one level of a recursive rule.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth >= NESTING_LIMIT {
            return Err(too_deep(self.span()).into());
        }
        self.depth += 1;
        let parsed = with_stack(|| rule(self));
        self.depth -= 1;
        parsed
    }

    /// Items between commas, up to and including `close`. A comma may follow the last.
    fn list<T>(&mut self, close: Tok, mut item: impl FnMut(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(Tok::Comma) && self.peek() != close {
                return Err(self.expected(match close {
                    Tok::CloseParen => "`,` or `)`",
                    Tok::CloseBracket => "`,` or `]`",
                    _ => "`,` or `}`",
                }));
            }
        }
        Ok(items)
    }

    /// As [`Parser::list`], with at least one item.
    fn list1<T>(&mut self, close: Tok, wanted: &str, item: impl FnMut(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        if self.peek() == close { Err(self.expected(wanted)) } else { self.list(close, item) }
    }

    fn ident_at(&mut self, span: Span) -> Ident {
        Ident { text: self.words.intern(self.source(span)), span }
    }

    /// Takes the current token as a name, whatever it is.
    fn take_ident(&mut self) -> Ident {
        let ident = self.ident_at(self.span());
        self.at += 1;
        ident
    }

    /// Takes the current string token, without its quotes.
    fn take_string(&mut self) -> Ident {
        let (span, quoted) = (self.span(), self.current());
        self.at += 1;
        Ident { text: self.words.intern(&quoted[1..quoted.len() - 1]), span }
    }

    /// A name that may have `::` in it.
    fn name(&mut self, wanted: &str) -> Fallible<Ident> {
        let start = self.span();
        self.expect(Tok::Word, wanted)?;
        if self.peek() != Tok::Colons {
            return Ok(self.ident_at(start));
        }
        let mut text = self.source(start).to_owned();
        while self.eat(Tok::Colons) {
            text.extend(["::", self.current()]);
            self.expect(Tok::Word, "a name after `::`")?;
        }
        Ok(Ident { text: self.words.intern(&text), span: self.since(start) })
    }

    /// A name without `::`.
    fn simple_name(&mut self, wanted: &str) -> Fallible<Ident> {
        let name = self.name(wanted)?;
        if name.text.contains(':') {
            return Err(syntax_error(name.span, format!("{wanted} cannot be qualified with `::`")).into());
        }
        Ok(name)
    }

    fn name_or_hole(&mut self) -> Fallible<Ident> {
        if self.peek() == Tok::Hole { Ok(self.take_ident()) } else { self.name("a name") }
    }
}
