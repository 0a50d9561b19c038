//! A layout made of fresh variables, and writing other values into it.
//!
//! Cells inside an absent row, or a case that is not taken, hold their first value, so a state has one encoding.

use super::layout::{Layout, Rows};
use crate::value::{Guarded, Node, Row, Sym, Table, Values};
use bmc_ir::{BigInt, Kind, with_stack};
use bmc_smt::{Bool, Cell, Num};

/// A part of the state, with the cells that hold it.
pub(super) struct Place {
    /// The value in terms of those cells.
    pub value: Sym,
    /// When the part exists.
    context: Bool,
    selector: Selector,
    cases: Vec<Case>,
}

enum Case {
    Atom(Sym),
    Number(usize, Num),
    /// A set if there is no kind.
    Rows(Option<Kind>, Presence, Vec<(Sym, Place)>),
}

/// How the rows that are present are told.
enum Presence {
    /// One flag for each optional row.
    Flags(Vec<Selector>),
    /// The length of a list, counted from the least that it can be.
    Length(usize, Selector),
    /// The tag of a variant.
    Tag(Selector),
}

/// One of some options. It needs no cell when there is only one.
struct Selector {
    cell: Option<usize>,
    options: Vec<Bool>,
}

/// Makes the cells of a circuit.
pub(super) struct Builder<'a> {
    pub values: &'a mut Values,
    pub cells: Vec<Cell>,
}

impl Builder<'_> {
    pub fn flag(&mut self) -> (usize, Bool) {
        let flag = self.values.terms.fresh_bool();
        self.cells.push(Cell::Flag(flag));
        (self.cells.len() - 1, flag)
    }

    fn selector(&mut self, options: usize) -> Selector {
        match options {
            0 | 1 => Selector { cell: None, options: vec![Bool::TRUE; options] },
            2 => {
                let (cell, flag) = self.flag();
                Selector { cell: Some(cell), options: vec![!flag, flag] }
            }
            _ => {
                let options = self.values.terms.one_of(options);
                self.cells.push(Cell::OneOf(options.clone()));
                Selector { cell: Some(self.cells.len() - 1), options }
            }
        }
    }

    pub fn place(&mut self, layout: &Layout, context: Bool) -> Place {
        let mut atoms: Vec<Sym> = layout.atoms.iter().copied().collect();
        atoms.sort_by_cached_key(|&atom| self.values.export(atom));
        let compound = layout
            .set
            .iter()
            .map(|rows| (None, rows))
            .chain(layout.tables.iter().map(|(kind, rows)| (Some(*kind), rows)));
        let selector = self.selector(atoms.len() + usize::from(layout.range.is_some()) + compound.clone().count());
        let mut cases: Vec<(Case, Sym)> = atoms.into_iter().map(|atom| (Case::Atom(atom), atom)).collect();
        if let Some([low, high]) = layout.range.clone() {
            let number = self.values.terms.fresh_num(low, high);
            self.cells.push(Cell::Num(number));
            cases.push((Case::Number(self.cells.len() - 1, number), self.values.int_term(number)));
        }
        for (kind, rows) in compound {
            let context = self.values.terms.and(context, selector.options[cases.len()]);
            cases.push(with_stack(|| self.rows(kind, rows, context)));
        }
        let (cases, values): (Vec<Case>, Vec<Sym>) = cases.into_iter().unzip();
        let value = self.values.select(&selector.options.iter().copied().zip(values).collect::<Vec<_>>());
        Place { value, context, selector, cases }
    }

    fn rows(&mut self, kind: Option<Kind>, layout: &Rows, context: Bool) -> (Case, Sym) {
        let mut rows: Vec<_> = layout.rows.iter().collect();
        rows.sort_by_cached_key(|(key, _)| self.values.export(**key));
        let is_list = layout.is_list && kind.is_some();
        let (presence, guards): (Presence, Vec<Bool>) = if kind == Some(Kind::Variant) {
            let tags = self.selector(rows.len());
            let guards = tags.options.clone();
            (Presence::Tag(tags), guards)
        } else if is_list {
            let least = rows.iter().take_while(|(_, row)| !row.is_optional).count();
            let lengths = self.selector(rows.len() - least + 1);
            let reaches = |at: usize| {
                if at < least {
                    Bool::TRUE
                } else {
                    self.values.terms.any(lengths.options[at + 1 - least..].iter().copied())
                }
            };
            let guards = (0..rows.len()).map(reaches).collect();
            (Presence::Length(least, lengths), guards)
        } else {
            let flags: Vec<Selector> =
                rows.iter().map(|(_, row)| self.selector(1 + usize::from(row.is_optional))).collect();
            let guards = flags.iter().map(|flag| flag.options[flag.options.len() - 1]).collect();
            (Presence::Flags(flags), guards)
        };
        let (mut places, mut filled) = (Vec::new(), Vec::new());
        for ((&key, row), present) in rows.into_iter().zip(guards) {
            let context = self.values.terms.and(context, present);
            let place = self.place(&row.value, context);
            filled.push(Row { key, present, value: place.value });
            places.push((key, place));
        }
        let value = match kind {
            Some(kind) => self.values.table(kind, filled, is_list),
            None => self.values.set_as_given(filled.iter().map(|row| (row.present, row.key)).collect()),
        };
        (Case::Rows(kind, presence, places), value)
    }
}

/// Collects what storing values writes to cells.
pub(super) struct Writer<'a> {
    pub values: &'a mut Values,
    pub writes: Vec<(usize, Cell)>,
    /// The ways in which the values may not fit.
    pub misfits: Vec<Bool>,
    /// Whether cells that keep their values may be left out.
    pub is_step: bool,
}

impl Writer<'_> {
    /// Stores a value where `context` holds, and the first value of each cell elsewhere.
    pub fn store(&mut self, place: &Place, value: Sym, context: Bool) {
        if (self.is_step && value == place.value && context == place.context) || self.values.is_spent() {
            return;
        }
        let merged = self.values.structure(value);
        let alternatives = self.values.alternatives(merged);
        let mut taken = Vec::with_capacity(place.cases.len());
        let mut covered = vec![Bool::FALSE; alternatives.len()];
        for case in &place.cases {
            let (mut guards, mut matching) = (Vec::new(), Vec::new());
            for (&(guard, alternative), covered) in alternatives.iter().zip(&mut covered) {
                let fits = self.is_case(case, alternative);
                if fits != Bool::FALSE {
                    *covered = self.values.terms.or(*covered, fits);
                    guards.push(self.values.terms.and(guard, fits));
                    matching.push((guard, alternative));
                }
            }
            let guard = if place.cases.len() == 1 { Bool::TRUE } else { self.values.terms.any(guards) };
            taken.push(guard);
            let (context, value) = (self.values.terms.and(context, guard), self.values.merge(&matching));
            with_stack(|| self.store_case(case, value, context));
        }
        for (&(guard, alternative), covered) in alternatives.iter().zip(covered) {
            if alternative != Sym::NONE {
                self.misfits.push(self.values.terms.all([context, guard, !covered]));
            }
        }
        self.select(&place.selector, &taken, context);
    }

    fn is_case(&mut self, case: &Case, value: Sym) -> Bool {
        match (case, self.values.node(value)) {
            (Case::Atom(atom), _) => self.values.eq(*atom, value),
            (Case::Number(..), _) => self.values.is_int(value).into(),
            (Case::Rows(None, ..), Node::Set(_)) => Bool::TRUE,
            (Case::Rows(Some(kind), ..), Node::Table(table)) => (*kind == table.kind).into(),
            (Case::Rows(..), _) => Bool::FALSE,
        }
    }

    fn store_case(&mut self, case: &Case, value: Sym, context: Bool) {
        match case {
            Case::Atom(_) => {}
            Case::Number(cell, variable) => self.store_number(*cell, *variable, value, context),
            Case::Rows(kind, presence, places) => {
                let table = match self.values.node(value) {
                    Node::Table(table) => table.clone(),
                    node => {
                        let members: &[Guarded] = if let Node::Set(members) = node { members } else { &[] };
                        let rows =
                            members.iter().map(|&(present, key)| Row { key, present, value: Sym::NONE }).collect();
                        Table { kind: Kind::Function, rows, is_list: false, array: None }
                    }
                };
                // With no value of this sort, the case is either not taken or already a misfit.
                self.store_rows(
                    presence,
                    places,
                    &table,
                    kind.is_some(),
                    if value == Sym::NONE { Bool::FALSE } else { context },
                );
            }
        }
    }

    fn store_number(&mut self, cell: usize, variable: Num, value: Sym, context: Bool) {
        let number = self.values.number(value).value;
        let terms = &mut self.values.terms;
        let (low, high) = terms.bounds(variable);
        let first = low.clone().or(high.clone()).unwrap_or(BigInt::ZERO);
        let [low, high, first] = [low, high, Some(first)].map(|end| end.map(|end| terms.num(end)));
        let below = low.map_or(Bool::FALSE, |low| terms.lt(number, low));
        let above = high.map_or(Bool::FALSE, |high| terms.lt(high, number));
        self.misfits.extend([terms.and(context, below), terms.and(context, above)]);
        let stored = first.map_or(number, |first| terms.choose(context, number, first));
        if !self.is_step || stored != variable {
            self.writes.push((cell, Cell::Num(stored)));
        }
    }

    fn store_rows(
        &mut self,
        presence: &Presence,
        places: &[(Sym, Place)],
        table: &Table,
        has_values: bool,
        context: Bool,
    ) {
        let mut known: Vec<Guarded> = places.iter().map(|(key, _)| (Bool::TRUE, *key)).collect();
        known.sort_by_key(|&(_, key)| key);
        let keys: Vec<Guarded> = table.rows.iter().map(|row| (row.present, row.key)).collect();
        let mut misfits = vec![!self.values.subset(&keys, &known)];
        let mut present = Vec::with_capacity(places.len());
        for (key, place) in places {
            let found = self.values.contains(&keys, *key);
            present.push(found);
            if has_values {
                let (inside, value) = (self.values.terms.and(context, found), self.values.lookup(table, *key).value);
                self.store(place, value, inside);
            }
        }
        match presence {
            Presence::Tag(tags) => self.select(tags, &present, context),
            Presence::Flags(flags) => {
                for (flag, &found) in flags.iter().zip(&present) {
                    misfits.push(if flag.cell.is_none() { !found } else { Bool::FALSE });
                    self.select(flag, &[!found, found], context);
                }
            }
            Presence::Length(least, lengths) => {
                misfits.extend(present[..*least].iter().map(|&found| !found));
                if !table.is_list {
                    misfits.push(self.values.items(table).undefined);
                }
                let reaches = |length: usize| {
                    if length <= *least { Bool::TRUE } else { present.get(length - 1).copied().unwrap_or(Bool::FALSE) }
                };
                let exact: Vec<Bool> = (*least..=places.len())
                    .map(|length| self.values.terms.and(reaches(length), !reaches(length + 1)))
                    .collect();
                self.select(lengths, &exact, context);
            }
        }
        let misfit = self.values.terms.any(misfits);
        self.misfits.push(self.values.terms.and(context, misfit));
    }

    fn select(&mut self, selector: &Selector, taken: &[Bool], context: Bool) {
        let Some(cell) = selector.cell else { return };
        let terms = &mut self.values.terms;
        let options: Vec<Bool> = [terms.implies(context, taken[0])]
            .into_iter()
            .chain(taken[1..].iter().map(|&option| terms.and(context, option)))
            .collect();
        let is_kept = |at: usize| {
            options[at] == selector.options[at] || taken[at] == selector.options[at] && context == Bool::TRUE
        };
        if !self.is_step || !(1..options.len()).all(is_kept) {
            self.writes.push((cell, if let [_, flag] = options[..] { Cell::Flag(flag) } else { Cell::OneOf(options) }));
        }
    }
}
