//! Apalache's `@type` comments. They are optional, so one that cannot be read counts as absent.

use bmc_ir::{FileId, Map, Sources, Span, Text, Type};

/// How many types one annotation may expand to. This also ends aliases that refer to themselves.
const SIZE_LIMIT: usize = 1000;

pub struct Annotations<'s> {
    sources: &'s Sources,
    aliases: Map<&'s str, &'s str>,
}

impl<'s> Annotations<'s> {
    pub fn new(sources: &'s Sources) -> Annotations<'s> {
        let texts = (0..).map_while(|file| sources.file(FileId(file))).map(|(_, text)| text);
        let aliases = texts.flat_map(|text| tagged(text, "@typeAlias:")).filter_map(|alias| {
            let (name, body) = alias.split_once('=')?;
            Some((*tokens(name).last()?, body))
        });
        Annotations { sources, aliases: aliases.collect() }
    }

    /// The type that these comments give a constant or a variable, or the result of a definition.
    pub fn type_in(&self, comments: Span) -> Type {
        let text = self.sources.text(comments).and_then(|text| tagged(text, "@type:").last());
        let mut reader = Reader { aliases: &self.aliases, stack: Vec::new(), room: SIZE_LIMIT };
        reader.push(text.unwrap_or_default());
        reader.any().unwrap_or(Type::Unknown)
    }
}

fn tagged<'t>(text: &'t str, tag: &'static str) -> impl Iterator<Item = &'t str> {
    text.split(tag).skip(1).filter_map(|rest| Some(rest.split_once(';')?.0))
}

fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for line in text.lines() {
        let mut rest = line.split("//").next().unwrap_or(line);
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let is_pair = ["->", "=>", "<<", ">>", "(*", "*)"].iter().any(|pair| rest.starts_with(pair));
            let (token, after) = rest.split_at(if is_pair { 2 } else { word.max(first.len_utf8()) });
            if !first.is_whitespace() && !matches!(token, "\\" | "*" | "(*" | "*)" | "$") {
                tokens.push(token);
            }
            rest = after;
        }
    }
    tokens
}

struct Reader<'r> {
    aliases: &'r Map<&'r str, &'r str>,
    /// The tokens to come, with the next one last.
    stack: Vec<&'r str>,
    room: usize,
}

impl<'r> Reader<'r> {
    fn push(&mut self, text: &'r str) {
        self.stack.extend(tokens(text).into_iter().rev());
    }

    fn eat(&mut self, token: &str) -> bool {
        self.stack.pop_if(|next| *next == token).is_some()
    }

    fn any(&mut self) -> Option<Type> {
        self.room = self.room.checked_sub(1)?;
        let first = bmc_ir::with_stack(|| self.simple())?;
        if self.eat("->") {
            Some(Type::Map(Box::new(first), Box::new(self.any()?)))
        } else if self.eat("=>") {
            self.any()
        } else {
            Some(first)
        }
    }

    fn simple(&mut self) -> Option<Type> {
        Some(match self.stack.pop()? {
            "Bool" => Type::Bool,
            "Int" => Type::Int,
            "Str" => Type::Str,
            "Set" => Type::Set(Box::new(self.argument()?)),
            "Seq" => Type::List(Box::new(self.argument()?)),
            "Variant" => self.argument().map(|_| Type::Unknown)?,
            "(" => self.until(")", Self::any)?.pop().unwrap_or(Type::Unknown),
            "<<" => Type::Tuple(self.until(">>", Self::any)?),
            "[" => Type::Record(self.until("]", Self::field)?),
            "{" => Type::Record(self.until("}", Self::field)?),
            "|" => self.any()?,
            tag if self.stack.last() == Some(&"(") => {
                let mut cases = vec![(tag.into(), self.argument()?)];
                while self.eat("|") {
                    cases.push((self.stack.pop()?.into(), self.argument()?));
                }
                Type::Variant(cases)
            }
            name => match self.aliases.get(name) {
                Some(body) => {
                    self.stack.push(")");
                    self.push(body);
                    self.until(")", Self::any)?.pop()?
                }
                None if name.starts_with(char::is_uppercase) => Type::Opaque(name.into()),
                None => Type::Unknown,
            },
        })
    }

    fn argument(&mut self) -> Option<Type> {
        self.eat("(").then(|| self.until(")", Self::any)?.pop())?
    }

    fn field(&mut self) -> Option<(Text, Type)> {
        let name = self.stack.pop()?.into();
        self.eat(":").then(|| Some((name, self.any()?)))?
    }

    fn until<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.eat(",");
        }
        Some(items)
    }
}
