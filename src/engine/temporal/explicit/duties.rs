//! What a behaviour still has to do to be a counterexample, as it goes.
//!
//! Along the stem of a lasso a formula is rewritten letter by letter. On the loop, whether the rest holds depends only
//! on the set of letters, as Křetínský and Esparza observed for formulas of `[]` and `<>`. So a loop of the spec never
//! has to be run twice, and the shortest lasso is found.

use crate::engine::temporal::formula::{Formula, Formulas, Letter, Node};
use bmc_ir::{Map, Stop, with_stack};
use std::rc::Rc;

/// The most cases that a formula may be split into.
const MOST_CASES: usize = 1 << 14;

pub struct Duties {
    pub formulas: Formulas,
    /// By formula and letter.
    after: Map<(Formula, u32), Rc<[Formula]>>,
    on_loop: Map<Formula, Formula>,
}

impl Duties {
    pub fn new(formulas: Formulas) -> Duties {
        Duties { formulas, after: Map::default(), on_loop: Map::default() }
    }

    /// Whether a formula holds if one letter repeats for ever or, if not `is_for_ever`, whatever follows that letter.
    pub fn holds(&self, formula: Formula, letter: &Letter, is_for_ever: bool) -> bool {
        let holds = |part: &Formula| with_stack(|| self.holds(*part, letter, is_for_ever));
        match &self.formulas[formula] {
            Node::Is(atom, value) => letter[*atom] == Some(*value),
            Node::All(parts) => parts.iter().all(holds),
            Node::Any(parts) => parts.iter().any(holds),
            Node::Always(body) => is_for_ever && holds(body),
            Node::Eventually(body) => holds(body),
        }
    }

    /// A behaviour that starts with the letter satisfies the formula if its rest satisfies one of these.
    pub fn after(&mut self, formula: Formula, number: u32, letter: &Letter) -> Result<Rc<[Formula]>, Stop> {
        if let Some(known) = self.after.get(&(formula, number)) {
            return Ok(known.clone());
        }
        let node = self.formulas[formula].clone();
        let cases = if self.formulas.is_plain(formula) {
            Vec::from_iter(self.holds(formula, letter, true).then_some(Formula::TRUE))
        } else if self.formulas.is_ultimate(formula) {
            vec![formula]
        } else {
            let parts = node.parts().iter().map(|&part| with_stack(|| self.after(part, number, letter)));
            let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
            parts.extend(matches!(node, Node::Always(_) | Node::Eventually(_)).then(|| [formula].into()));
            match node {
                Node::All(_) | Node::Always(_) => self.conjoin(&parts)?,
                _ => parts.concat(),
            }
        };
        let cases: Rc<[Formula]> = self.weakest(cases).into();
        self.after.insert((formula, number), cases.clone());
        Ok(cases)
    }

    fn conjoin(&mut self, parts: &[Rc<[Formula]>]) -> Result<Vec<Formula>, Stop> {
        parts.iter().try_fold(vec![Formula::TRUE], |cases, part| {
            let cases = pairs(&cases, part, |case, more| self.formulas.all([case, more]))?;
            Ok(self.weakest(cases))
        })
    }

    /// Leaves out the cases that have all the conjuncts of another.
    fn weakest(&self, mut cases: Vec<Formula>) -> Vec<Formula> {
        cases.sort();
        cases.dedup();
        let conjuncts: Vec<_> = cases.iter().map(|&case| self.formulas.operands(true, case)).collect();
        let covers = |own: &[Formula], other: &[Formula]| {
            other.len() < own.len() && other.iter().all(|part| own.binary_search(part).is_ok())
        };
        let kept =
            cases.into_iter().zip(&conjuncts).filter(|(_, own)| !conjuncts.iter().any(|other| covers(own, other)));
        kept.map(|(case, _)| case).collect()
    }

    /// A formula that means the same on a loop, and has only plain formulas under `[]` and `<>`.
    pub fn on_loop(&mut self, formula: Formula) -> Result<Formula, Stop> {
        if let Some(&known) = self.on_loop.get(&formula) {
            return Ok(known);
        }
        let node = self.formulas[formula].clone();
        let is_all = matches!(node, Node::All(_) | Node::Always(_));
        let parts = with_stack(|| match node {
            Node::Always(body) | Node::Eventually(body) => {
                let clauses = self.clauses(body, is_all)?;
                let spread = |(plain, steady)| {
                    let modal = self.formulas.modal(is_all, plain);
                    self.formulas.junction(!is_all, [modal, steady])
                };
                Ok(clauses.into_iter().map(spread).collect())
            }
            Node::All(parts) | Node::Any(parts) => parts.into_iter().map(|part| self.on_loop(part)).collect(),
            Node::Is(..) => Ok::<_, Stop>(vec![formula]),
        })?;
        let flat = self.formulas.junction(is_all, parts);
        self.on_loop.insert(formula, flat);
        Ok(flat)
    }

    /// A formula as a conjunction of disjunctions, or the other way round. Each inner one has a plain part, and a
    /// part that is steady all round the loop.
    fn clauses(&mut self, formula: Formula, is_all: bool) -> Result<Vec<(Formula, Formula)>, Stop> {
        let (node, empty) = (self.formulas[formula].clone(), if is_all { Formula::FALSE } else { Formula::TRUE });
        if self.formulas.is_plain(formula) {
            return Ok(vec![(formula, empty)]);
        } else if self.formulas.is_ultimate(formula) || matches!(node, Node::Always(_) | Node::Eventually(_)) {
            return Ok(vec![(empty, self.on_loop(formula)?)]);
        }
        let parts = node.parts().iter().map(|&part| with_stack(|| self.clauses(part, is_all)));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        if matches!(node, Node::All(_)) == is_all {
            return Ok(parts.concat());
        }
        let mut join = |a, b| self.formulas.junction(!is_all, [a, b]);
        parts.iter().try_fold(vec![(empty, empty)], |clauses, part| {
            pairs(&clauses, part, |a, b| (join(a.0, b.0), join(a.1, b.1)))
        })
    }
}

fn pairs<T: Copy>(left: &[T], right: &[T], mut join: impl FnMut(T, T) -> T) -> Result<Vec<T>, Stop> {
    if left.len() * right.len() > MOST_CASES {
        return Err(Stop::Limit(format!("a temporal formula splits into more than {MOST_CASES} cases")));
    }
    Ok(left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))).map(|(a, b)| join(a, b)).collect())
}
