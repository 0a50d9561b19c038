//! Divides temporal properties into the parts that are invariants and the rest, which needs whole behaviours.

use super::Failure;
use super::formula::{Formula, Formulas, Node};
use super::translate::Translator;
use bmc_eval::Program;
use bmc_ir::{Binder, Budget, Expr, ExprKind, Model, Op, Property, Text, with_stack};

pub struct Plan {
    /// What the properties say of initial states.
    pub initially: Vec<Property>,
    /// Their parts of the forms `[]P` and `[][A]_v`.
    pub invariants: Vec<Property>,
    pub liveness: Option<Liveness>,
}

/// A search for a behaviour that meets the spec's assumptions and breaks a property.
pub struct Liveness {
    pub formulas: Formulas,
    /// For each property, what a counterexample to it satisfies, apart from `fairness`.
    pub refutations: Vec<(Text, Formula)>,
    /// Their disjunction.
    pub refutation: Formula,
    /// The spec's weak and strong fairness. It rules out no finite prefix, so only loops have to meet it.
    pub fairness: Formula,
    /// The atoms that matter at the first position.
    first_atoms: Vec<usize>,
    /// Those that matter at any other.
    later_atoms: Vec<usize>,
}

impl Plan {
    pub fn new(program: &Program, budget: &Budget) -> Result<Plan, Failure> {
        let (model, mut translator) = (program.model(), Translator::new(program, budget));
        let mut plan = Plan { initially: Vec::new(), invariants: Vec::new(), liveness: None };
        let mut negations = Vec::new();
        for property in &model.temporal {
            let formula = translator.formula(&property.expr)?;
            let rest = plan.take_invariants(model, property, formula, &mut translator.formulas);
            negations.extend((rest != Formula::TRUE).then(|| (property.name.clone(), translator.formulas.not(rest))));
        }
        if !negations.is_empty() {
            plan.liveness = Some(Liveness::new(model, negations, translator)?);
        }
        Ok(plan)
    }

    /// Gives what is left of the formula.
    fn take_invariants(&mut self, model: &Model, of: &Property, formula: Formula, formulas: &mut Formulas) -> Formula {
        let (mut initially, mut of_states, mut of_steps, mut rest) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let is_action = |part| formulas.atoms_in([part]).iter().any(|&atom| formulas.atoms[atom].is_action);
        for conjunct in formulas.operands(true, formula) {
            match formulas[conjunct] {
                Node::Always(body) if formulas.is_plain(body) && !is_action(body) => of_states.push(body),
                Node::Always(body) if formulas.is_plain(body) => {
                    of_steps.push(body);
                    // An invariant sees the steps of the spec, but not a state that repeats for ever.
                    rest.extend((!allows_stuttering(model, &formulas.expr(body, of.expr.span()))).then_some(conjunct));
                }
                _ if formulas.is_plain(conjunct) && !is_action(conjunct) => initially.push(conjunct),
                _ => rest.push(conjunct),
            }
        }
        let mut property = |parts: Vec<Formula>| {
            let whole = formulas.all(parts);
            let property = || Property { name: of.name.clone(), expr: formulas.expr(whole, of.expr.span()) };
            (whole != Formula::TRUE).then(property)
        };
        self.initially.extend(property(initially));
        self.invariants.extend([of_states, of_steps].into_iter().filter_map(property));
        formulas.all(rest)
    }
}

/// Whether an action is plainly true of a step that changes nothing.
fn allows_stuttering(model: &Model, action: &Expr) -> bool {
    fn allows(model: &Model, action: &Expr, calls: usize) -> bool {
        let within = |part: &Expr| with_stack(|| allows(model, part, calls));
        match action.kind() {
            _ if model.or_unchanged.iter().any(|known| known.id() == action.id()) => true,
            ExprKind::Named(_, body) | ExprKind::Let(_, _, body) | ExprKind::Bind(Binder::Forall, _, _, body) => {
                within(body)
            }
            ExprKind::Op(Op::And, parts) => parts.iter().all(within),
            ExprKind::Call(callee, _) if calls < model.definitions.len() => {
                with_stack(|| allows(model, &model.definitions[callee.0 as usize].body, calls + 1))
            }
            _ => false,
        }
    }
    allows(model, action, 0)
}

impl Liveness {
    fn new(model: &Model, negations: Vec<(Text, Formula)>, mut translator: Translator) -> Result<Liveness, Failure> {
        let assumed = model.fairness.iter().map(|expr| translator.formula(expr)).collect::<Result<Vec<_>, _>>()?;
        let Translator { mut formulas, fair, .. } = translator;
        let assumed = formulas.all(assumed);
        let (fairness, others): (Vec<_>, Vec<_>) =
            formulas.operands(true, assumed).into_iter().partition(|conjunct| fair.contains(conjunct));
        let (fairness, others) = (formulas.all(fairness), formulas.all(others));
        let refutations: Vec<_> =
            negations.into_iter().map(|(name, negation)| (name, formulas.all([negation, others]))).collect();
        let refutation = formulas.any(refutations.iter().map(|(_, refutation)| *refutation));
        let parts = formulas.closure([refutation, fairness]);
        let is_modal = |part: &Formula| matches!(formulas[*part], Node::Always(_) | Node::Eventually(_));
        let later_atoms = formulas.atoms_in(parts.iter().copied().filter(is_modal)).into_iter().collect();
        let first_atoms = formulas.atoms_in(parts).into_iter().collect();
        Ok(Liveness { formulas, refutations, refutation, fairness, first_atoms, later_atoms })
    }

    /// The actions, or else the state predicates, that matter at a position.
    pub fn atoms_at(&self, position: usize, actions: bool) -> impl Iterator<Item = (usize, &Expr)> {
        let atoms = if position == 0 { &self.first_atoms } else { &self.later_atoms };
        let wanted = atoms.iter().filter(move |&&atom| self.formulas.atoms[atom].is_action == actions);
        wanted.map(|&atom| (atom, &self.formulas.atoms[atom].expr))
    }
}
