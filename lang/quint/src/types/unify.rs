//! Unification with rows, and generalisation by levels.

use super::ty::{Fields, Head, Label, Node, Scheme, Ty, TyVar};
use crate::syntax::NESTING_LIMIT;
use bmc_ir::with_stack;
use ena::unify::{InPlaceUnificationTable, NoError, UnifyKey, UnifyValue};
use std::sync::Arc;

/// A few lines can describe a type of exponential size, so one declaration may visit only this many nodes.
const WORK_LIMIT: u32 = 5_000_000;

/// Why two types do not unify.
pub enum Clash {
    /// The innermost parts that differ: what was expected, and what was found.
    Differ(Ty, Ty),
    /// The expected record, tuple or sum has a label that the found one lacks.
    Missing(Head, Label),
    /// The other way round.
    Extra(Head, Label),
    Infinite,
    TooLarge,
}

#[derive(Clone, Debug)]
pub enum Slot {
    /// Not known yet. It is generalised on leaving a definition that is nested this deeply.
    Open(u32),
    Known(Ty),
}

impl UnifyKey for TyVar {
    type Value = Slot;
    fn index(&self) -> u32 {
        self.0
    }
    fn from_index(index: u32) -> TyVar {
        TyVar(index)
    }
    fn tag() -> &'static str {
        "TyVar"
    }
}

impl UnifyValue for Slot {
    type Error = NoError;
    fn unify_values(a: &Slot, b: &Slot) -> Result<Slot, NoError> {
        Ok(match (a, b) {
            (Slot::Open(a), Slot::Open(b)) => Slot::Open(*a.min(b)),
            (known @ Slot::Known(_), _) | (_, known) => known.clone(),
        })
    }
}

/// The unknowns of one top-level declaration.
#[derive(Default)]
pub struct Unifier {
    table: InPlaceUnificationTable<TyVar>,
    /// How many definitions enclose the current expression.
    pub level: u32,
    work: u32,
}

impl Unifier {
    pub fn fresh(&mut self) -> Ty {
        Ty::Var(self.table.new_key(Slot::Open(self.level)))
    }

    fn spend(&mut self, work: u32) -> Result<(), Clash> {
        self.work = self.work.saturating_add(work);
        if self.work > WORK_LIMIT { Err(Clash::TooLarge) } else { Ok(()) }
    }

    pub fn instantiate(&mut self, scheme: &Scheme) -> Ty {
        if scheme.generics == 0 {
            return scheme.ty.clone();
        }
        scheme.ty.substitute(&Vec::from_iter((0..scheme.generics).map(|_| self.fresh())))
    }

    /// What is known of the outermost form. A variable comes back as the representative of its class.
    pub fn resolve(&mut self, ty: &Ty) -> Ty {
        let Ty::Var(var) = ty else { return ty.clone() };
        match self.table.probe_value(*var) {
            Slot::Known(known) => known,
            Slot::Open(_) => Ty::Var(self.table.find(*var)),
        }
    }

    pub fn unify(&mut self, expected: &Ty, found: &Ty) -> Result<(), Clash> {
        match (expected, found) {
            (Ty::Bool, Ty::Bool) | (Ty::Int, Ty::Int) | (Ty::Str, Ty::Str) => Ok(()),
            (Ty::Node(a), Ty::Node(b)) if Arc::ptr_eq(a, b) => Ok(()),
            (Ty::Node(a), Ty::Node(b)) if a.head == b.head => {
                self.spend(1)?;
                let rows = matches!(a.head, Head::Record | Head::Tuple | Head::Sum);
                if rows && (a.rest.is_some() || b.rest.is_some() || a.labels != b.labels) {
                    return with_stack(|| self.unify_rows(a, b));
                }
                if a.parts.len() != b.parts.len() {
                    return Err(Clash::Differ(expected.clone(), found.clone()));
                }
                with_stack(|| a.parts.iter().zip(&b.parts).try_for_each(|(a, b)| self.unify(a, b)))
            }
            (Ty::Var(_), _) | (_, Ty::Var(_)) => match (self.resolve(expected), self.resolve(found)) {
                (Ty::Var(a), Ty::Var(b)) => {
                    self.table.union(a, b);
                    Ok(())
                }
                (Ty::Var(var), known) | (known, Ty::Var(var)) => self.bind(var, known),
                (expected, found) => self.unify(&expected, &found),
            },
            _ => Err(Clash::Differ(expected.clone(), found.clone())),
        }
    }

    fn bind(&mut self, var: TyVar, ty: Ty) -> Result<(), Clash> {
        if let Slot::Open(level) = self.table.probe_value(var) {
            self.adopt(var, level, &ty)?;
        }
        self.table.union_value(var, Slot::Known(ty));
        Ok(())
    }

    /// Checks that `ty` does not contain `var`, and moves its variables out to `level`.
    fn adopt(&mut self, var: TyVar, level: u32, ty: &Ty) -> Result<(), Clash> {
        if ty.is_ground() {
            return Ok(());
        }
        self.spend(1)?;
        match self.resolve(ty) {
            Ty::Var(inner) if inner == var => return Err(Clash::Infinite),
            Ty::Var(inner) => self.table.union_value(inner, Slot::Open(level)),
            Ty::Node(node) => {
                with_stack(|| node.parts.iter().chain(&node.rest).try_for_each(|part| self.adopt(var, level, part)))?
            }
            _ => {}
        }
        Ok(())
    }

    /// All known fields of a row in ascending order, and what stands for the others.
    pub fn flatten(&mut self, row: &Node) -> (Fields, Option<Ty>) {
        let (mut fields, mut rest): (Fields, _) =
            (row.fields().collect(), row.rest.as_ref().map(|rest| self.resolve(rest)));
        while let Some(Ty::Node(more)) = rest {
            fields.extend(more.fields());
            rest = more.rest.as_ref().map(|rest| self.resolve(rest));
        }
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        (fields, rest)
    }

    /// The type of a field that a row is already known to have.
    pub fn field(&mut self, row: &Ty, head: &Head, label: &Label) -> Option<Ty> {
        let mut row = self.resolve(row);
        loop {
            let node = row.as_node(head)?;
            if let Ok(at) = node.labels.binary_search(label) {
                return Some(node.parts[at].clone());
            }
            row = self.resolve(node.rest.as_ref()?);
        }
    }

    fn unify_rows(&mut self, expected: &Node, found: &Node) -> Result<(), Clash> {
        let head = &expected.head;
        let ((wanted, wanted_rest), (given, given_rest)) = (self.flatten(expected), self.flatten(found));
        self.spend((wanted.len() + given.len()) as u32)?;
        let position = |fields: &Fields, label: &Label| fields.binary_search_by(|field| field.0.cmp(label)).ok();
        let beyond = |fields: &Fields, others: &Fields| -> Fields {
            fields.iter().filter(|(label, _)| position(others, label).is_none()).cloned().collect()
        };
        let (missing, extra) = (beyond(&wanted, &given), beyond(&given, &wanted));
        let same_rest = matches!((&wanted_rest, &given_rest), (Some(Ty::Var(a)), Some(Ty::Var(b))) if a == b);
        if let Some((label, _)) = extra.first().filter(|_| wanted_rest.is_none() || same_rest) {
            return Err(Clash::Extra(head.clone(), label.clone()));
        }
        if let Some((label, _)) = missing.first().filter(|_| given_rest.is_none() || same_rest) {
            return Err(Clash::Missing(head.clone(), label.clone()));
        }
        let shared = (wanted_rest.is_some() && given_rest.is_some()).then(|| self.fresh());
        for (rest, fields) in [(wanted_rest, extra), (given_rest, missing)] {
            match (rest, &shared) {
                (None, _) => {}
                (Some(rest), Some(shared)) if fields.is_empty() => self.unify(&rest, shared)?,
                (Some(rest), _) => self.unify(&rest, &Ty::row(head.clone(), fields, shared.clone()))?,
            }
        }
        wanted
            .iter()
            .try_for_each(|(label, ty)| position(&given, label).map_or(Ok(()), |at| self.unify(ty, &given[at].1)))
    }

    /// All that is known of `ty`, with a parameter for each variable that is deeper than the current level.
    pub fn generalize(&mut self, ty: &Ty) -> Result<Scheme, Clash> {
        let mut generics = Vec::new();
        let ty = self.settle(ty, &mut generics)?;
        Ok(Scheme { generics: generics.len() as u32, ty })
    }

    fn settle(&mut self, ty: &Ty, generics: &mut Vec<TyVar>) -> Result<Ty, Clash> {
        self.spend(1)?;
        let settled = match self.resolve(ty) {
            Ty::Var(var) if matches!(self.table.probe_value(var), Slot::Open(level) if level > self.level) => {
                let at = generics.iter().position(|known| *known == var).unwrap_or(generics.len());
                generics.extend((at == generics.len()).then_some(var));
                Ty::Generic(at as u32)
            }
            Ty::Node(node) if !node.ground || node.rest.is_some() => {
                let (labels, parts, rest) = match node.rest {
                    None => (node.labels.clone(), node.parts.clone(), None),
                    Some(_) => {
                        let (fields, rest) = self.flatten(&node);
                        let (labels, parts) = fields.into_iter().unzip();
                        (labels, parts, rest)
                    }
                };
                let mut settle = |part: Ty| with_stack(|| self.settle(&part, generics));
                let parts = parts.into_iter().map(&mut settle).collect::<Result<_, _>>()?;
                Node::new(node.head.clone(), labels, parts, rest.map(settle).transpose()?).into()
            }
            other => other,
        };
        if matches!(&settled, Ty::Node(node) if node.height > NESTING_LIMIT) {
            Err(Clash::TooLarge)
        } else {
            Ok(settled)
        }
    }

    /// A type for a message.
    pub fn show(&mut self, ty: &Ty) -> String {
        self.generalize(ty).map_or_else(|_| "..".into(), |scheme| scheme.ty.to_string())
    }
}
