//! The values that a part of the state has been seen to take.

use crate::value::{Node, Sym, Table, Values};
use bmc_ir::{BigInt, HashSet, IndexMap, IndexSet, Kind, Stop, with_stack};
use bmc_smt::{Bool, Terms};

/// A symbolic member or key is listed in a layout if it has at most this many cases.
const MOST_CASES: usize = 4096;
/// Solvers get no bounds for an integer with more values than this.
const WIDE_RANGE: u32 = 1024;

#[derive(Clone, Default)]
pub(super) struct Layout {
    /// Booleans, strings, model values, and integers while there are few.
    pub atoms: IndexSet<Sym>,
    /// All the integers, once there are many.
    pub range: Option<Range>,
    pub set: Option<Rows>,
    pub tables: IndexMap<Kind, Rows>,
    /// Whether the last round added an integer below, and above, the others.
    drift: [bool; 2],
    seen: HashSet<Sym>,
}

/// The ends, where there are any.
pub(super) type Range = [Option<BigInt>; 2];

/// The members of a set or the rows of a table.
#[derive(Clone)]
pub(super) struct Rows {
    pub rows: IndexMap<Sym, RowLayout>,
    pub is_list: bool,
}

#[derive(Clone)]
pub(super) struct RowLayout {
    pub is_optional: bool,
    pub value: Layout,
}

/// Adds values to layouts.
pub(super) struct Absorber<'a> {
    pub values: &'a mut Values,
    /// Asked only about what would make a layout grow.
    pub possible: &'a mut dyn FnMut(&Terms, Bool) -> bool,
    /// Whether a range that must grow doubles, so that few rounds reach any size.
    pub doubles: bool,
    /// How many times a layout has grown.
    pub growth: usize,
}

impl Absorber<'_> {
    fn may_hold(&mut self, context: Bool, condition: Bool) -> bool {
        let both = self.values.terms.and(context, condition);
        both.constant().unwrap_or_else(|| (self.possible)(&self.values.terms, both))
    }

    /// Makes room for all that `value` can be where `context` holds.
    pub fn absorb(&mut self, layout: &mut Layout, value: Sym, context: Bool) -> Result<(), Stop> {
        if context == Bool::FALSE || layout.seen.contains(&value) {
            return Ok(());
        }
        if context == Bool::TRUE && value.is_known() {
            layout.seen.insert(value);
        }
        self.values.check()?;
        with_stack(|| match self.values.node(value).clone() {
            Node::None => Ok(()),
            Node::Choice(cases) => cases.iter().try_for_each(|&(guard, case)| {
                let context = self.values.terms.and(context, guard);
                self.absorb(layout, case, context)
            }),
            Node::Bool(truth) => {
                self.atom(layout, Sym::FALSE, context, !truth);
                self.atom(layout, Sym::TRUE, context, truth);
                Ok(())
            }
            Node::Int(_) | Node::Atom(_) if self.values.is_int(value) => {
                self.integer(layout, value, context);
                Ok(())
            }
            Node::Atom(_) | Node::Int(_) => {
                self.atom(layout, value, context, Bool::TRUE);
                Ok(())
            }
            Node::Set(members) if layout.set.is_some() || self.may_hold(context, Bool::TRUE) => {
                let rows = members
                    .iter()
                    .map(|&(present, key)| crate::value::Row { key, present, value: Sym::NONE })
                    .collect();
                let table = Table { kind: Kind::Function, rows, is_list: false, array: None };
                let is_first = layout.set.is_none();
                self.rows(layout.set.get_or_insert_with(Rows::new), is_first, &table, context)
            }
            Node::Table(table) if layout.tables.contains_key(&table.kind) || self.may_hold(context, Bool::TRUE) => {
                let is_first = !layout.tables.contains_key(&table.kind);
                self.rows(layout.tables.entry(table.kind).or_insert_with(Rows::new), is_first, &table, context)
            }
            Node::Set(_) | Node::Table(_) => Ok(()),
            Node::Lazy(_) | Node::Closure(_) => Err(no_layout()),
        })
    }

    fn atom(&mut self, layout: &mut Layout, atom: Sym, context: Bool, condition: Bool) {
        if !layout.atoms.contains(&atom) && self.may_hold(context, condition) {
            layout.atoms.insert(atom);
            self.growth += 1;
        }
    }

    fn integer(&mut self, layout: &mut Layout, value: Sym, context: Bool) {
        let limit = self.values.encoding.integer_cases();
        if layout.atoms.contains(&value) {
            return;
        }
        let old = layout.integers(self.values);
        if layout.range.is_none()
            && let Some(cases) = self.values.cases(value, limit)
        {
            cases.iter().for_each(|&(guard, case)| self.atom(layout, case, context, guard));
            let new = layout.integers(self.values);
            layout.note_drift(old.as_ref(), new.as_ref());
            if layout.atoms.iter().filter(|&&atom| self.values.is_int(atom)).count() > limit {
                layout.set_range(new, self.values);
            }
            return;
        }
        let (low, high) = self.values.bounds(value);
        let mut new = [low, high];
        if let Some(old) = &old {
            let width =
                old[0].as_ref().zip(old[1].as_ref()).map(|(low, high)| high - low + 1u8).filter(|_| self.doubles);
            for (side, end) in new.iter_mut().enumerate() {
                let passes = old[side].clone().is_some_and(|old| self.passes(value, old, side, context));
                *end = match (end.take(), &width) {
                    _ if !passes => old[side].clone(),
                    (Some(end), Some(width)) => Some(if side == 0 { end - width } else { end + width }),
                    (end, _) => end,
                };
            }
        } else if !self.may_hold(context, Bool::TRUE) {
            return;
        }
        if layout.range.as_ref() != Some(&new) {
            self.growth += 1;
            layout.note_drift(old.as_ref(), Some(&new));
            layout.set_range(Some(new), self.values);
        }
    }

    /// Whether the value can be past the lower (0) or upper (1) end.
    fn passes(&mut self, value: Sym, end: BigInt, side: usize, context: Bool) -> bool {
        let end = self.values.int(end);
        let within = if side == 0 { self.values.at_most(end, value) } else { self.values.at_most(value, end) };
        self.may_hold(context, !within.value)
    }

    fn rows(&mut self, layout: &mut Rows, is_first: bool, table: &Table, context: Bool) -> Result<(), Stop> {
        self.growth += usize::from(is_first);
        for row in table.rows.iter() {
            let Some(keys) = self.values.cases(row.key, MOST_CASES) else {
                if self.may_hold(context, row.present) {
                    return Err(no_layout());
                }
                continue;
            };
            for &(guard, key) in keys.iter() {
                let present = self.values.terms.and(row.present, guard);
                if !layout.rows.contains_key(&key) && self.may_hold(context, present) {
                    layout.rows.insert(key, RowLayout { is_optional: !is_first, value: Layout::default() });
                    self.growth += 1;
                }
                if let Some(known) = layout.rows.get_mut(&key) {
                    let context = self.values.terms.and(context, present);
                    self.absorb(&mut known.value, row.value, context)?;
                }
            }
        }
        for (&key, row) in layout.rows.iter_mut().filter(|(_, row)| !row.is_optional) {
            let present = self.values.has_key(table, key);
            row.is_optional = self.may_hold(context, !present);
            self.growth += usize::from(row.is_optional);
        }
        if layout.is_list && !table.is_list {
            let has_gaps = self.values.items(table).undefined;
            layout.is_list = !self.may_hold(context, has_gaps);
            self.growth += usize::from(!layout.is_list);
        }
        Ok(())
    }
}

fn no_layout() -> Stop {
    Stop::Limit("the state has no fixed layout".to_owned())
}

impl Rows {
    fn new() -> Rows {
        Rows { rows: IndexMap::default(), is_list: true }
    }
}

impl Layout {
    /// The least range that holds the integers seen so far.
    fn integers(&self, values: &mut Values) -> Option<Range> {
        self.range.clone().or_else(|| {
            let ints: Vec<Sym> = self.atoms.iter().copied().filter(|&atom| values.is_int(atom)).collect();
            let ints: Vec<BigInt> = ints.into_iter().filter_map(|int| values.bounds(int).0).collect();
            Some([Some(ints.iter().min()?.clone()), ints.iter().max().cloned()])
        })
    }

    fn set_range(&mut self, range: Option<Range>, values: &Values) {
        self.atoms.retain(|&atom| !values.is_int(atom));
        self.range = range;
    }

    fn note_drift(&mut self, old: Option<&Range>, new: Option<&Range>) {
        if let Some((old, new)) = old.zip(new) {
            self.drift = [0, 1].map(|side| self.drift[side] || old[side] != new[side]);
        }
    }

    fn for_each(&mut self, visit: &mut impl FnMut(&mut Layout)) {
        visit(self);
        let rows = self.tables.values_mut().flat_map(|table| table.rows.values_mut());
        rows.for_each(|row| with_stack(|| row.value.for_each(visit)));
    }

    pub fn forget_drift(&mut self) {
        self.for_each(&mut |layout| layout.drift = [false; 2]);
    }

    pub fn has_drift(&mut self) -> bool {
        let mut has_drift = false;
        self.for_each(&mut |layout| has_drift |= layout.drift != [false; 2]);
        has_drift
    }

    /// Drops the ends of wide ranges, but for a sign. They are accidents of sampling, and dear to confirm bit by bit.
    pub fn open_wide_ranges(&mut self) {
        self.for_each(&mut |layout| {
            if let Some([Some(low), Some(high)]) = &layout.range
                && high - low > BigInt::from(WIDE_RANGE)
            {
                layout.range = Some([(*low >= BigInt::ZERO).then_some(BigInt::ZERO), None]);
            }
        });
    }

    /// Drops each end of a range that moved since [`Layout::forget_drift`].
    pub fn widen(&mut self, values: &mut Values) {
        self.for_each(&mut |layout| {
            if layout.drift != [false; 2]
                && let Some([low, high]) = layout.integers(values)
            {
                let range = [low.filter(|_| !layout.drift[0]), high.filter(|_| !layout.drift[1])];
                layout.set_range(Some(range), values);
            }
        });
    }

    /// About how many Booleans the layout takes.
    pub fn size(&self) -> usize {
        let rows = self.set.iter().chain(self.tables.values()).flat_map(|table| table.rows.values());
        self.atoms.len()
            + usize::from(self.range.is_some())
            + rows.map(|row| 1 + with_stack(|| row.value.size())).sum::<usize>()
    }
}
