//! Temporal formulas in negation normal form, each stored once.

use bmc_ir::{Expr, IndexSet, Map, Op, Span, with_stack};

/// An index into [`Formulas`]. Parts are older than the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula(u32);

impl Formula {
    pub const TRUE: Formula = Formula(0);
    pub const FALSE: Formula = Formula(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    /// The atom at this index has this value. Where it is undefined, it has neither.
    Is(usize, bool),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Always(Formula),
    Eventually(Formula),
}

/// A state predicate or an action.
#[derive(Clone)]
pub struct Atom {
    pub expr: Expr,
    pub is_action: bool,
}

/// The value of each atom at one position of a behaviour. `None` where it is undefined or was not asked for.
pub type Letter = Vec<Option<bool>>;

#[derive(Clone, Copy)]
struct Traits {
    /// It has no temporal operator.
    is_plain: bool,
    /// No finite part of a behaviour matters to it, as with `[]<>p` and `<>[]p`.
    is_ultimate: bool,
}

#[derive(Clone)]
pub struct Formulas {
    pub atoms: Vec<Atom>,
    nodes: IndexSet<Node>,
    traits: Vec<Traits>,
    negations: Map<Formula, Formula>,
}

impl Node {
    pub fn parts(&self) -> &[Formula] {
        match self {
            Node::Is(..) => &[],
            Node::All(parts) | Node::Any(parts) => parts,
            Node::Always(body) | Node::Eventually(body) => std::slice::from_ref(body),
        }
    }
}

impl std::ops::Index<Formula> for Formulas {
    type Output = Node;

    fn index(&self, formula: Formula) -> &Node {
        &self.nodes[formula.index()]
    }
}

impl Formulas {
    pub fn new() -> Formulas {
        let mut formulas =
            Formulas { atoms: Vec::new(), nodes: IndexSet::default(), traits: Vec::new(), negations: Map::default() };
        formulas.add(Node::All(Vec::new()));
        formulas.add(Node::Any(Vec::new()));
        formulas
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_plain(&self, formula: Formula) -> bool {
        self.traits[formula.index()].is_plain
    }

    pub fn is_ultimate(&self, formula: Formula) -> bool {
        self.traits[formula.index()].is_ultimate
    }

    fn add(&mut self, node: Node) -> Formula {
        let (is_plain, is_ultimate) = match &node {
            Node::Is(..) => (true, false),
            Node::All(parts) | Node::Any(parts) => (
                parts.iter().all(|&part| self.is_plain(part)),
                !parts.is_empty() && parts.iter().all(|&part| self.is_ultimate(part)),
            ),
            Node::Always(body) => (false, matches!(self[*body], Node::Eventually(_))),
            Node::Eventually(body) => (false, matches!(self[*body], Node::Always(_))),
        };
        let (index, is_new) = self.nodes.insert_full(node);
        self.traits.extend(is_new.then_some(Traits { is_plain, is_ultimate }));
        Formula(index as u32)
    }

    pub fn atom(&mut self, atom: Atom) -> Formula {
        self.atoms.push(atom);
        self.add(Node::Is(self.atoms.len() - 1, true))
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        self.junction(true, parts)
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        self.junction(false, parts)
    }

    pub fn junction(&mut self, is_all: bool, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut flat: Vec<Formula> = parts.into_iter().flat_map(|part| self.operands(is_all, part)).collect();
        flat.sort();
        flat.dedup();
        let decisive = if is_all { Formula::FALSE } else { Formula::TRUE };
        match flat[..] {
            _ if flat.contains(&decisive) => decisive,
            [only] => only,
            _ => self.add(if is_all { Node::All(flat) } else { Node::Any(flat) }),
        }
    }

    /// The conjuncts of a formula, or its disjuncts.
    pub fn operands(&self, is_all: bool, formula: Formula) -> Vec<Formula> {
        match (&self[formula], is_all) {
            (Node::All(parts), true) | (Node::Any(parts), false) => parts.clone(),
            _ => vec![formula],
        }
    }

    pub fn always(&mut self, body: Formula) -> Formula {
        self.modal(true, body)
    }

    pub fn eventually(&mut self, body: Formula) -> Formula {
        self.modal(false, body)
    }

    /// `[]` spreads over a temporal conjunction, and `<>` over a disjunction.
    pub fn modal(&mut self, is_always: bool, body: Formula) -> Formula {
        let parts = self.operands(is_always, body);
        match (&self[body], is_always) {
            _ if body <= Formula::FALSE || self.is_ultimate(body) => body,
            (Node::Always(_), true) | (Node::Eventually(_), false) => body,
            _ if parts.len() > 1 && !self.is_plain(body) => {
                let parts: Vec<_> = parts.into_iter().map(|part| self.modal(is_always, part)).collect();
                self.junction(is_always, parts)
            }
            _ => self.add(if is_always { Node::Always(body) } else { Node::Eventually(body) }),
        }
    }

    pub fn not(&mut self, formula: Formula) -> Formula {
        if let Some(&known) = self.negations.get(&formula) {
            return known;
        }
        let node = self[formula].clone();
        let parts: Vec<_> = node.parts().iter().map(|&part| with_stack(|| self.not(part))).collect();
        let negation = match node {
            Node::Is(atom, value) => self.add(Node::Is(atom, !value)),
            Node::All(_) => self.any(parts),
            Node::Any(_) => self.all(parts),
            Node::Always(_) => self.eventually(parts[0]),
            Node::Eventually(_) => self.always(parts[0]),
        };
        self.negations.insert(formula, negation);
        negation
    }

    /// Some formulas and all their parts, parts first.
    pub fn closure(&self, roots: impl IntoIterator<Item = Formula>) -> Vec<Formula> {
        let mut all: IndexSet<Formula> = roots.into_iter().collect();
        let mut done = 0;
        while let Some(&formula) = all.get_index(done) {
            all.extend(self[formula].parts());
            done += 1;
        }
        all.sort();
        all.into_iter().collect()
    }

    /// The atoms in some formulas.
    pub fn atoms_in(&self, roots: impl IntoIterator<Item = Formula>) -> IndexSet<usize> {
        let atom = |formula| if let Node::Is(atom, _) = self[formula] { Some(atom) } else { None };
        self.closure(roots).into_iter().filter_map(atom).collect()
    }

    /// A plain formula as an expression.
    pub fn expr(&self, formula: Formula, span: Span) -> Expr {
        let node = &self[formula];
        let parts: Vec<Expr> = node.parts().iter().map(|&part| with_stack(|| self.expr(part, span))).collect();
        match *node {
            Node::Is(atom, true) => self.atoms[atom].expr.clone(),
            Node::Is(atom, false) => Expr::op(Op::Not, [self.atoms[atom].expr.clone()], span),
            Node::Any(_) => Expr::op(Op::Or, parts, span),
            _ => Expr::op(Op::And, parts, span),
        }
    }
}
