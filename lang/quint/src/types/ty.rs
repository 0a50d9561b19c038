//! Types as inference sees them: immutable trees, shared wherever they have no variables.

use bmc_ir::{Text, Type, with_stack};
use std::fmt;
use std::sync::Arc;

/// A hint is a tree without sharing, so a type of more nodes than this gives none.
const LARGEST_HINT: u32 = 100_000;
/// How many characters of a type a message shows before it leaves parts out.
const SHOWN_LENGTH: usize = 240;

#[derive(Clone)]
pub enum Ty {
    Bool,
    Int,
    Str,
    /// An unknown, which unification may find out.
    Var(TyVar),
    /// A parameter of a [`Scheme`].
    Generic(u32),
    Node(Arc<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TyVar(pub u32);

#[derive(Clone, PartialEq, Eq)]
pub enum Head {
    Opaque(Text),
    Set,
    List,
    Map,
    /// The parts are the parameters, then the result.
    Operator,
    Record,
    Tuple,
    Sum,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    Position(usize),
    Name(Text),
}

pub type Fields = Vec<(Label, Ty)>;

pub struct Node {
    pub head: Head,
    pub parts: Vec<Ty>,
    /// In a record, tuple or sum, the label of each part, ascending.
    pub labels: Vec<Label>,
    /// In an open record, tuple or sum, a type of the same head that holds the other fields.
    pub rest: Option<Ty>,
    /// The name that the spec has for this type.
    pub alias: Option<Text>,
    /// Whether there is no `Var` or `Generic` inside.
    pub ground: bool,
    pub height: u32,
    /// The number of nodes, where shared ones count each time.
    size: u32,
}

/// A polymorphic type.
#[derive(Clone)]
pub struct Scheme {
    pub generics: u32,
    pub ty: Ty,
}

impl From<Ty> for Scheme {
    fn from(ty: Ty) -> Scheme {
        Scheme { generics: 0, ty }
    }
}

impl Node {
    pub fn new(head: Head, labels: Vec<Label>, parts: Vec<Ty>, rest: Option<Ty>) -> Node {
        let (mut ground, mut height, mut size) = (true, 1, 1u32);
        for part in parts.iter().chain(&rest) {
            ground &= part.is_ground();
            if let Ty::Node(node) = part {
                (height, size) = (height.max(node.height + 1), size.saturating_add(node.size));
            }
        }
        Node { head, parts, labels, rest, alias: None, ground, height, size }
    }

    pub fn fields(&self) -> impl Iterator<Item = (Label, Ty)> {
        self.labels.iter().cloned().zip(self.parts.iter().cloned())
    }
}

impl From<Node> for Ty {
    fn from(node: Node) -> Ty {
        Ty::Node(Arc::new(node))
    }
}

impl Ty {
    pub fn of(head: Head, parts: impl Into<Vec<Ty>>) -> Ty {
        Node::new(head, Vec::new(), parts.into(), None).into()
    }

    /// A record, tuple or sum. Of two fields with one label, the first counts.
    pub fn row(head: Head, mut fields: Fields, rest: Option<Ty>) -> Ty {
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.dedup_by(|a, b| a.0 == b.0);
        let (labels, parts) = fields.into_iter().unzip();
        Node::new(head, labels, parts, rest).into()
    }

    pub fn tuple(parts: Vec<Ty>) -> Ty {
        Node::new(Head::Tuple, (1..=parts.len()).map(Label::Position).collect(), parts, None).into()
    }

    pub fn is_ground(&self) -> bool {
        match self {
            Ty::Bool | Ty::Int | Ty::Str => true,
            Ty::Var(_) | Ty::Generic(_) => false,
            Ty::Node(node) => node.ground,
        }
    }

    /// The node, if it has this head.
    pub fn as_node(&self, head: &Head) -> Option<&Node> {
        match self {
            Ty::Node(node) if node.head == *head => Some(node),
            _ => None,
        }
    }

    /// The same type, which messages call `alias`.
    pub fn named(self, alias: &Text) -> Ty {
        let Ty::Node(node) = &self else { return self };
        let copy = Node::new(node.head.clone(), node.labels.clone(), node.parts.clone(), node.rest.clone());
        Node { alias: Some(alias.clone()), ..copy }.into()
    }

    /// Replaces each `Generic` with one of `args`.
    pub fn substitute(&self, args: &[Ty]) -> Ty {
        match self {
            Ty::Generic(at) => args[*at as usize].clone(),
            Ty::Node(node) if !node.ground => {
                let part = |part: &Ty| with_stack(|| part.substitute(args));
                Node::new(
                    node.head.clone(),
                    node.labels.clone(),
                    node.parts.iter().map(part).collect(),
                    node.rest.as_ref().map(part),
                )
                .into()
            }
            _ => self.clone(),
        }
    }

    /// The IR's form of a type whose rows are flat.
    pub fn hint(&self) -> Type {
        let node = match self {
            Ty::Bool => return Type::Bool,
            Ty::Int => return Type::Int,
            Ty::Str => return Type::Str,
            Ty::Node(node) if node.rest.is_none() && node.size <= LARGEST_HINT => node,
            _ => return Type::Unknown,
        };
        let part = |at: usize| with_stack(|| node.parts[at].hint());
        let field = |(at, label): (usize, &Label)| match label {
            Label::Name(name) => Some((name.clone(), part(at))),
            Label::Position(_) => None,
        };
        let fields = || node.labels.iter().enumerate().filter_map(field).collect();
        match &node.head {
            Head::Opaque(name) => Type::Opaque(name.clone()),
            Head::Set => Type::Set(part(0).into()),
            Head::List => Type::List(part(0).into()),
            Head::Map => Type::Map(part(0).into(), part(1).into()),
            Head::Operator => Type::Unknown,
            Head::Record => Type::Record(fields()),
            Head::Tuple => Type::Tuple((0..node.parts.len()).map(part).collect()),
            Head::Sum => Type::Variant(fields()),
        }
    }

    /// Appends the type in Quint's syntax, with `_` for what is unknown.
    fn write(&self, out: &mut String) {
        let node = match self {
            _ if out.len() > SHOWN_LENGTH => return out.push_str(".."),
            Ty::Bool => return out.push_str("bool"),
            Ty::Int => return out.push_str("int"),
            Ty::Str => return out.push_str("str"),
            Ty::Var(_) | Ty::Generic(_) => return out.push('_'),
            Ty::Node(node) => node,
        };
        let (parts, last) = (&node.parts[..], node.parts.len().saturating_sub(1));
        match (&node.alias, &node.head) {
            (Some(name), _) | (_, Head::Opaque(name)) => out.push_str(name),
            (_, Head::Set) => write_list(out, "Set[", parts, "]"),
            (_, Head::List) => write_list(out, "List[", parts, "]"),
            (_, Head::Map | Head::Operator) => {
                let is_bare = node.head == Head::Map && parts[0].as_node(&Head::Map).is_none();
                write_list(out, if is_bare { "" } else { "(" }, &parts[..last], if is_bare { "" } else { ")" });
                write_list(out, if node.head == Head::Map { " -> " } else { " => " }, &parts[last..], "");
            }
            (_, Head::Tuple) => write_list(out, "(", parts, if node.rest.is_some() { ", ..)" } else { ")" }),
            (_, Head::Record | Head::Sum) => write_fields(out, node),
        }
    }
}

fn write_list(out: &mut String, open: &str, parts: &[Ty], close: &str) {
    out.push_str(open);
    for (at, part) in parts.iter().enumerate().take(SHOWN_LENGTH) {
        out.push_str(if at == 0 { "" } else { ", " });
        part.write(out);
    }
    out.push_str(close);
}

fn write_fields(out: &mut String, node: &Node) {
    let (open, between, close) = if node.head == Head::Record { ("{ ", ", ", " }") } else { ("(", " | ", ")") };
    out.push_str(open);
    let mut shown = 0;
    while shown < node.parts.len() && out.len() <= SHOWN_LENGTH {
        *out += &format!("{}{}", if shown == 0 { "" } else { between }, node.labels[shown]);
        let part = &node.parts[shown..=shown];
        if node.head == Head::Record {
            write_list(out, ": ", part, "");
        } else if part[0].as_node(&Head::Tuple).is_none_or(|tuple| !tuple.parts.is_empty()) {
            write_list(out, "(", part, ")");
        }
        shown += 1;
    }
    if node.rest.is_some() || shown < node.parts.len() {
        out.extend([if shown == 0 { "" } else { between }, ".."]);
    }
    out.push_str(close);
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Label::Position(position) => write!(f, "_{position}"),
            Label::Name(name) => name.fmt(f),
        }
    }
}
