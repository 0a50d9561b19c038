//! Everything that resolution has learnt about a spec.

use super::level::{Facts, Usage};
use crate::primitive::Primitive;
use crate::syntax::{Definition, Instance, Name, Node, Symbol, Texts};
use bmc_ir::{IndexMap, Map, Sources, Span, Text};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Catalog {
    pub sources: Sources,
    pub texts: Texts,
    symbols: Vec<Entry>,
    /// The modules read so far, by name.
    pub modules: Map<Text, Arc<Scope>>,
    /// Symbols with the ones that stand in for them: built-in definitions for those in a user's copy of a community
    /// module, and the first of two constants or variables with one name for the second.
    pub aliases: Vec<(Symbol, Symbol)>,
    /// Whether a user's file was read in place of a community module.
    pub hides_built_in: bool,
    /// A PlusCal algorithm that has no translation.
    pub untranslated: Option<Span>,
}

#[derive(Clone)]
pub struct Entry {
    pub name: Name,
    /// The arity of each parameter.
    pub params: Vec<usize>,
    pub meaning: Meaning,
    /// What holds of a use, whatever the arguments.
    pub facts: Facts,
    pub usage: Usage,
    pub is_recursive: bool,
    /// Whether it may call a RECURSIVE operator that was defined later and reads variables, which `facts` cannot tell.
    pub may_read_state: bool,
    pub is_built_in: bool,
    /// For an instance, its module.
    pub members: Option<Arc<Scope>>,
}

#[derive(Clone)]
pub enum Meaning {
    /// A parameter, a bound name or something in a LET.
    Local,
    /// With the comments before its declaration.
    Constant(Span),
    Variable(Span),
    Primitive(Primitive),
    Definition(Arc<Definition>),
    Instance(Arc<Instance>),
    /// Declared, and not yet defined.
    Pending,
}

/// What a module declares and defines, with all that it extends.
#[derive(Clone, Default)]
pub struct Scope {
    pub names: IndexMap<Text, Visible>,
    /// Its constants and variables.
    pub parameters: Vec<Symbol>,
    pub assumptions: Vec<Arc<Definition>>,
}

#[derive(Clone)]
pub struct Visible {
    /// The unnamed instances that brought it here, outermost first.
    pub route: Vec<Symbol>,
    pub symbol: Symbol,
    pub is_exported: bool,
}

impl Visible {
    /// The route, as a use holds it.
    pub fn steps(&self) -> impl Iterator<Item = (Symbol, Vec<Node>)> {
        self.route.iter().map(|&instance| (instance, Vec::new()))
    }
}

impl Catalog {
    /// What a built-in module is filed under, apart from a user's module of the same name.
    pub fn built_in_key(name: &str) -> Text {
        format!("<built-in {name}>").into()
    }

    pub fn module(&self, name: &Text) -> Option<&Scope> {
        self.modules.get(name).or_else(|| self.modules.get(&Catalog::built_in_key(name))).map(|scope| &**scope)
    }

    /// This symbol and all later ones.
    pub fn since(&mut self, first: Symbol) -> &mut [Entry] {
        &mut self.symbols[first.0 as usize..]
    }

    pub fn add(&mut self, entry: Entry) -> Symbol {
        self.symbols.push(entry);
        Symbol(self.symbols.len() as u32 - 1)
    }
}

impl Entry {
    pub fn is_parameter_of_module(&self) -> bool {
        matches!(self.meaning, Meaning::Constant(_) | Meaning::Variable(_))
    }
}

impl Index<Symbol> for Catalog {
    type Output = Entry;
    fn index(&self, symbol: Symbol) -> &Entry {
        &self.symbols[symbol.0 as usize]
    }
}

impl IndexMut<Symbol> for Catalog {
    fn index_mut(&mut self, symbol: Symbol) -> &mut Entry {
        &mut self.symbols[symbol.0 as usize]
    }
}
