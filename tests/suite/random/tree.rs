//! Generated text, kept as a typed tree so that it can be shrunk.

use super::types::{Head, Type};
use bmc::Dialect;

#[derive(Clone, Debug)]
pub struct Tree {
    pub sort: Type,
    /// Text in which `$0`, `$1`, ... stand for the children.
    pub template: String,
    pub children: Vec<Tree>,
    /// The variable that this node gives a value.
    pub assigns: Option<String>,
}

pub fn fill(template: &str, holes: &[String]) -> String {
    holes.iter().enumerate().rev().fold(template.to_owned(), |text, (at, hole)| text.replace(&format!("${at}"), hole))
}

impl Tree {
    pub fn new(sort: impl Into<Type>, template: impl Into<String>, children: impl Into<Vec<Tree>>) -> Tree {
        Tree { sort: sort.into(), template: template.into(), children: children.into(), assigns: None }
    }

    /// Any number of children between brackets.
    pub fn list(sort: impl Into<Type>, [open, separator, close]: [&str; 3], children: Vec<Tree>) -> Tree {
        let holes: Vec<String> = (0..children.len()).map(|at| format!("${at}")).collect();
        Tree::new(sort, format!("{open}{}{close}", holes.join(separator)), children)
    }

    pub fn text(&self) -> String {
        fill(&self.template, &self.children.iter().map(Tree::text).collect::<Vec<_>>())
    }

    /// Trees with one node made simpler, the greatest changes first. Some have names out of scope.
    pub fn simpler(&self, dialect: Dialect) -> Vec<Tree> {
        let mut trees = Vec::new();
        let simplest = self.sort.simplest(dialect);
        if !matches!(self.sort.head, Head::Action(_)) && self.text() != simplest {
            trees.push(Tree::new(self.sort.clone(), simplest, []));
        }
        self.children.iter().for_each(|child| child.outermost(&self.sort, &mut trees));
        for (at, child) in self.children.iter().enumerate() {
            trees.extend(child.simpler(dialect).into_iter().map(|child| {
                let mut tree = self.clone();
                tree.children[at] = child;
                tree
            }));
        }
        trees
    }

    fn outermost(&self, sort: &Type, found: &mut Vec<Tree>) {
        if self.sort == *sort {
            found.push(self.clone());
        } else {
            self.children.iter().for_each(|child| child.outermost(sort, found));
        }
    }

    /// Replaces each assignment to a variable by a guard that always holds.
    pub fn forget(&mut self, variable: &str, dialect: Dialect) {
        if self.assigns.as_deref() == Some(variable) {
            *self = Tree::new(Head::Bool, self.sort.simplest(dialect), []);
        }
        self.children.iter_mut().for_each(|child| child.forget(variable, dialect));
    }
}
