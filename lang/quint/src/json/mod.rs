//! Quint's JSON IR to the syntax tree.

mod document;

use crate::syntax::{
    DeclKind, Def, Expr, ExprKind, Fallible, Ident, Import, Item, Module, Qualifier, Selection, Tree, Type, TypeKind,
    Words,
};
use bmc_ir::{BigInt, Budget, Sources, Span, Text, with_stack};
use document::{Json, Reader, malformed};

/// The modules, and the name of the main one.
pub fn read(
    name: &str,
    text: &str,
    sources: &mut Sources,
    words: &mut Words,
    budget: &Budget,
) -> Fallible<(Tree, String)> {
    let document = Reader::new(name, text, sources, budget).modules_and_main()?;
    let mut builder = Builder { words, tree: Tree::default() };
    document.member("modules")?.items()?.iter().try_for_each(|module| builder.module(module))?;
    let main = match (document.optional("main"), builder.tree.modules.last()) {
        (_, None) => return Err(malformed("a module")),
        (Some(main), _) => main.as_str()?.to_owned(),
        (None, Some(last)) => last.name.text.to_string(),
    };
    Ok((builder.tree, main))
}

struct Builder<'b> {
    words: &'b mut Words,
    tree: Tree,
}

fn kind<'a>(node: &'a Json) -> Fallible<&'a str> {
    node.member("kind")?.as_str()
}

impl Builder<'_> {
    fn text(&mut self, string: &Json) -> Fallible<Text> {
        Ok(self.words.intern(string.as_str()?))
    }

    fn ident(&mut self, node: &Json, key: &str) -> Fallible<Ident> {
        Ok(Ident { text: self.text(node.member(key)?)?, span: Span::NONE })
    }

    fn each<T>(
        &mut self,
        node: &Json,
        key: &str,
        convert: impl Fn(&mut Self, &Json) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        node.member(key)?.items()?.iter().map(|item| convert(self, item)).collect()
    }

    fn optional<T>(
        &mut self,
        node: &Json,
        key: &str,
        convert: impl Fn(&mut Self, &Json) -> Fallible<T>,
    ) -> Fallible<Option<T>> {
        node.optional(key).map(|member| convert(self, member)).transpose()
    }

    fn module(&mut self, module: &Json) -> Fallible<()> {
        let name = self.ident(module, "name")?;
        self.tree.modules.push(Module { name, items: Vec::new() });
        self.each(module, "declarations", Self::declaration).map(drop)
    }

    fn declaration(&mut self, decl: &Json) -> Fallible<()> {
        let declared = match kind(decl)? {
            "const" => DeclKind::Const(self.type_(decl.member("typeAnnotation")?)?),
            "var" => DeclKind::Var(self.type_(decl.member("typeAnnotation")?)?),
            "assume" => DeclKind::Assume(self.expr(decl.member("assumption")?)?),
            "def" => DeclKind::Def(self.def(decl)?),
            "typedef" => {
                let params = decl.optional("params").map(|_| self.each(decl, "params", Self::text)).transpose()?;
                DeclKind::Type(params.unwrap_or_default(), self.optional(decl, "type", Self::type_)?)
            }
            kind @ ("import" | "instance" | "export") => {
                let import = self.import(decl)?;
                self.tree.add(if kind == "export" { Item::Export(import) } else { Item::Import(import) });
                return Ok(());
            }
            _ => return Err(malformed("a declaration")),
        };
        let name = self.ident(decl, "name")?;
        self.tree.declare(name, declared);
        Ok(())
    }

    fn import(&mut self, decl: &Json) -> Fallible<Import> {
        let module = self.ident(decl, "protoName")?;
        let overrides = decl.optional("overrides").map(|_| {
            self.each(decl, "overrides", |builder, pair| {
                let [constant, value] = pair.items()? else { return Err(malformed("a constant and its value")) };
                let (name, value) = (builder.ident(constant, "name")?, builder.expr(value)?);
                Ok(builder.tree.declare(name, DeclKind::Override(value, None)))
            })
        });
        let selection = match decl.optional("defName").map(Json::as_str).transpose()? {
            Some("*") => Selection::All,
            Some(_) => Selection::One(self.ident(decl, "defName")?),
            None if decl.optional("qualifiedName").is_some() => Selection::Prefixed(self.ident(decl, "qualifiedName")?),
            None if overrides.is_some() => Selection::All,
            None => Selection::Prefixed(module.clone()),
        };
        Ok(Import { module, selection, overrides: overrides.transpose()?.unwrap_or_default(), file: None })
    }

    fn def(&mut self, def: &Json) -> Fallible<Def> {
        let qualifier = match def.member("qualifier")?.as_str()? {
            "pureval" => Qualifier::PureVal,
            "puredef" => Qualifier::PureDef,
            "val" => Qualifier::Val,
            "def" => Qualifier::Def,
            "nondet" => Qualifier::Nondet,
            "action" => Qualifier::Action,
            "run" => Qualifier::Run,
            "temporal" => Qualifier::Temporal,
            "invariant" => Qualifier::Invariant,
            "observation" => Qualifier::Observation,
            _ => return Err(malformed("a qualifier")),
        };
        Ok(Def {
            qualifier,
            annotation: self.optional(def, "typeAnnotation", Self::type_)?,
            body: self.expr(def.member("expr")?)?,
        })
    }

    fn expr(&mut self, expr: &Json) -> Fallible<Expr> {
        let node = |kind| Expr::new(kind, Span::NONE);
        with_stack(|| {
            Ok(match (kind(expr)?, expr.optional("value")) {
                ("bool", Some(Json::Bool(value))) => node(ExprKind::Bool(*value)),
                ("int", Some(Json::Number(digits))) => {
                    node(ExprKind::Int(digits.parse::<BigInt>().map_err(|_| malformed("an integer"))?.into()))
                }
                ("str", Some(value)) => node(ExprKind::Str(self.text(value)?)),
                ("name", _) => Expr::name(self.ident(expr, "name")?),
                ("app", _) => Expr::call(self.ident(expr, "opcode")?, self.each(expr, "args", Self::expr)?, Span::NONE),
                ("lambda", _) => {
                    let params = self.each(expr, "params", |builder, param| builder.ident(param, "name"))?;
                    Expr::lambda(params, self.expr(expr.member("expr")?)?, Span::NONE)
                }
                ("let", _) => {
                    let (def, body) = (expr.member("opdef")?, self.expr(expr.member("expr")?)?);
                    node(ExprKind::Let(self.ident(def, "name")?, self.def(def)?.into(), body.into()))
                }
                _ => return Err(malformed("an expression")),
            })
        })
    }

    fn type_(&mut self, of: &Json) -> Fallible<Type> {
        let mut part = |key| with_stack(|| self.type_(of.member(key)?));
        let kind = match kind(of)? {
            "bool" => TypeKind::Bool,
            "int" => TypeKind::Int,
            "str" => TypeKind::Str,
            "set" => TypeKind::Set(part("elem")?.into()),
            "list" => TypeKind::List(part("elem")?.into()),
            "fun" => TypeKind::Map([part("arg")?, part("res")?].into()),
            "var" => TypeKind::Var(self.text(of.member("name")?)?),
            "const" => TypeKind::Named(self.ident(of, "name")?.into(), Vec::new()),
            "app" => TypeKind::Named(self.ident(of.member("ctor")?, "name")?.into(), self.type_arguments(of)?),
            "oper" => {
                let result = part("res")?;
                TypeKind::Operator(self.type_arguments(of)?.into_iter().chain([result]).collect())
            }
            kind @ ("tup" | "rec" | "sum") => with_stack(|| self.row(kind, of.member("fields")?))?,
            _ => return Err(malformed("a type")),
        };
        Ok(Type { kind, span: Span::NONE })
    }

    fn type_arguments(&mut self, of: &Json) -> Fallible<Vec<Type>> {
        with_stack(|| self.each(of, "args", Self::type_))
    }

    fn row(&mut self, of: &str, mut row: &Json) -> Fallible<TypeKind> {
        let mut fields = Vec::new();
        while kind(row)? == "row" {
            let field = |builder: &mut Self, field: &Json| {
                Ok((builder.ident(field, "fieldName")?.text, builder.type_(field.member("fieldType")?)?))
            };
            fields.extend(self.each(row, "fields", field)?);
            row = row.member("other")?;
        }
        Ok(match of {
            "rec" => TypeKind::Record(fields, self.optional(row, "name", Self::text)?),
            "sum" => TypeKind::Sum(fields),
            _ => {
                fields.sort_by_key(|(position, _)| position.parse::<usize>().ok());
                TypeKind::Tuple(fields.into_iter().map(|(_, of)| of).collect())
            }
        })
    }
}
