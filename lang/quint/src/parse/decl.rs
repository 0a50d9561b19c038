//! Modules and their declarations.

use super::types::is_variable;
use super::{Parser, Tok};
use crate::syntax::{
    Builtin, DeclKind, Def, Expr, Fallible, Ident, Import, Item, Module, Qualifier, Selection, Tree, Type, TypeKind,
    syntax_error,
};
use bmc_ir::Text;

impl Parser<'_> {
    pub(super) fn modules(&mut self, tree: &mut Tree) -> Fallible<()> {
        loop {
            while self.eat(Tok::Doc) {}
            self.expect(Tok::Module, "`module`")?;
            tree.modules.push(Module { name: self.name("the module's name")?, items: Vec::new() });
            self.expect(Tok::OpenBrace, "`{`")?;
            while !self.eat(Tok::CloseBrace) {
                self.declaration(tree)?;
            }
            if self.peek() == Tok::End {
                return Ok(());
            }
        }
    }

    fn declaration(&mut self, tree: &mut Tree) -> Fallible<()> {
        self.ambiguous.clear();
        let keyword = self.peek();
        if let Some(qualifier) = self.qualifier()? {
            for (name, def) in self.definition(qualifier)? {
                tree.declare(name, DeclKind::Def(def));
            }
        } else if self.eat(Tok::Const) || self.eat(Tok::Var) {
            let name = self.name("a name")?;
            self.expect(Tok::Colon, "`:` and a type")?;
            let declare = if keyword == Tok::Const { DeclKind::Const } else { DeclKind::Var };
            tree.declare(name, declare(self.type_()?));
        } else if self.eat(Tok::Assume) {
            let name = self.name_or_hole()?;
            self.expect(Tok::Define, "`=`")?;
            tree.declare(name, DeclKind::Assume(self.expr()?));
        } else if self.eat(Tok::Type) {
            self.type_declaration(tree)?;
        } else if self.eat(Tok::Import) || self.eat(Tok::Export) {
            let item =
                if keyword == Tok::Import { Item::Import(self.import(tree)?) } else { Item::Export(self.export()?) };
            tree.add(item);
        } else {
            self.expect(Tok::Doc, "a declaration or `}`")?;
        }
        Ok(())
    }

    fn import(&mut self, tree: &mut Tree) -> Fallible<Import> {
        let module = self.name("a module's name")?;
        let mut overrides = Vec::new();
        if self.eat(Tok::OpenParen) {
            overrides = self.list1(Tok::CloseParen, "a constant's name", |parser| {
                let name = parser.name("a constant's name")?;
                parser.expect(Tok::Define, "`=`")?;
                Ok(tree.declare(name, DeclKind::Override(parser.expr()?, None)))
            })?;
            if self.current() != "as" && (self.peek(), self.ahead(1)) != (Tok::Dot, Tok::Star) {
                return Err(self.expected("`.*` or `as`"));
            }
        }
        let selection = self.selection(&module)?;
        let file = match (self.eat_word("from"), self.peek()) {
            (false, _) => None,
            (true, Tok::String) => Some(self.take_string()),
            (true, _) => return Err(self.expected("a path in quotes")),
        };
        Ok(Import { module, selection, overrides, file })
    }

    fn export(&mut self) -> Fallible<Import> {
        let module = self.name("a module's name")?;
        Ok(Import { selection: self.selection(&module)?, module, overrides: Vec::new(), file: None })
    }

    fn selection(&mut self, module: &Ident) -> Fallible<Selection> {
        Ok(if self.eat(Tok::Dot) {
            if self.eat(Tok::Star) { Selection::All } else { Selection::One(self.name("a name or `*`")?) }
        } else if self.eat_word("as") {
            Selection::Prefixed(self.name("a name")?)
        } else {
            Selection::Prefixed(module.clone())
        })
    }

    fn type_declaration(&mut self, tree: &mut Tree) -> Fallible<()> {
        let name = self.name("the type's name")?;
        let mut params = Vec::new();
        if self.eat(Tok::OpenBracket) {
            params = self.list1(Tok::CloseBracket, "a type parameter", Self::type_parameter)?;
        }
        let defined = self.eat(Tok::Define);
        if defined && matches!((self.peek(), self.ahead(1)), (Tok::Bar, _) | (Tok::Word, Tok::Bar | Tok::OpenParen)) {
            return self.sum_type(tree, name, params);
        }
        if name.text.rsplit(':').next().is_some_and(|last| last.starts_with(char::is_lowercase)) {
            return Err(syntax_error(name.span, "a type's name must start with a capital letter").into());
        }
        if !defined && !params.is_empty() {
            return Err(self.expected("`=`"));
        }
        let meaning = if defined { Some(self.type_()?) } else { None };
        tree.declare(name, DeclKind::Type(params, meaning));
        Ok(())
    }

    fn type_parameter(&mut self) -> Fallible<Text> {
        let name = self.name("a type parameter")?;
        if !is_variable(&name.text) {
            return Err(syntax_error(name.span, "a type parameter must start with a small letter").into());
        }
        Ok(name.text)
    }

    /// Declares the type, and a definition for each constructor.
    fn sum_type(&mut self, tree: &mut Tree, name: Ident, params: Vec<Text>) -> Fallible<()> {
        let start = self.span();
        let (mut variants, mut constructors) = (Vec::new(), Vec::new());
        self.eat(Tok::Bar);
        while variants.is_empty() || self.eat(Tok::Bar) {
            let tag = self.simple_name("a variant's name")?;
            let span = tag.span;
            let args = params.iter().map(|param| Type { kind: TypeKind::Var(param.clone()), span }).collect();
            let sum = Type { kind: TypeKind::Named(name.clone().into(), args), span };
            let mut payload = Type { kind: TypeKind::Tuple(Vec::new()), span };
            if self.eat(Tok::OpenParen) {
                payload = self.type_()?;
                self.expect(Tok::CloseParen, "`)`")?;
            }
            variants.push((tag.text.clone(), payload.clone()));
            constructors.push((self.constructor(&tag, payload, sum), tag));
        }
        tree.declare(
            name,
            DeclKind::Type(params, Some(Type { kind: TypeKind::Sum(variants), span: self.since(start) })),
        );
        for (constructor, tag) in constructors {
            tree.declare(tag, DeclKind::Def(constructor));
        }
        Ok(())
    }

    fn constructor(&mut self, tag: &Ident, payload: Type, sum: Type) -> Def {
        let span = tag.span;
        let variant = |value| Expr::builtin(Builtin::Variant, [Expr::label(tag), value], span);
        if matches!(&payload.kind, TypeKind::Tuple(parts) if parts.is_empty()) {
            let body = variant(Expr::builtin(Builtin::Tuple, [], span));
            return Def { qualifier: Qualifier::Val, annotation: Some(sum), body };
        }
        let param = Ident { text: self.words.intern("payload"), span };
        let body = Expr::lambda(vec![param.clone()], variant(Expr::name(param)), span);
        Def {
            qualifier: Qualifier::Def,
            annotation: Some(Type { kind: TypeKind::Operator(vec![payload, sum]), span }),
            body,
        }
    }
}
