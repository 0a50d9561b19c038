//! The states met so far, kept exactly: each is one word per variable, naming a value that is stored once.

use bmc_ir::{IndexSet, State, Stop, Value};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::borrow::Borrow;
use std::hash::BuildHasher;

/// Stands for a value that no stored state has, and for the parent of an initial state.
const NONE: u32 = u32::MAX;

/// States are numbered in the order they were added.
pub struct Store {
    /// The values that each variable has taken.
    columns: Vec<IndexSet<Value>>,
    /// The rows of all states, end to end.
    cells: Vec<u32>,
    parents: Vec<u32>,
    index: HashTable<u32>,
}

/// States that the store lacked when they were met, perhaps with repeats. Threads fill these while the store is shared.
#[derive(Default)]
pub struct Batch {
    parents: Vec<u32>,
    cells: Vec<u32>,
    /// One for each cell that is `NONE`.
    new_values: Vec<Value>,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.parents.len()
    }
}

fn row(cells: &[u32], width: usize, state: usize) -> &[u32] {
    &cells[state * width..][..width]
}

impl Store {
    pub fn new(variables: usize) -> Store {
        let columns = vec![IndexSet::default(); variables];
        Store { columns, cells: Vec::new(), parents: Vec::new(), index: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn state(&self, state: usize) -> State {
        self.row(state).iter().zip(&self.columns).map(|(cell, column)| column[*cell as usize].clone()).collect()
    }

    /// The states from an initial one to this one.
    pub fn path(&self, state: usize) -> Vec<State> {
        let parent = |state: &usize| Some(self.parents[*state]).filter(|parent| *parent != NONE).map(|p| p as usize);
        let mut path: Vec<State> = std::iter::successors(Some(state), parent).map(|state| self.state(state)).collect();
        path.reverse();
        path
    }

    /// Puts a state in the batch, unless it is stored already. Then it gives its number.
    pub fn offer(
        &self,
        state: impl Iterator<Item = impl Borrow<Value>>,
        parent: Option<usize>,
        batch: &mut Batch,
    ) -> Option<usize> {
        let start = batch.cells.len();
        let before = parent.map(|parent| self.row(parent));
        for (at, (value, column)) in state.zip(&self.columns).enumerate() {
            let value: &Value = value.borrow();
            // Most variables are unchanged and share their memory with the parent, which saves hashing them.
            let unchanged = before.map(|row| row[at]).filter(|cell| column[*cell as usize] == *value);
            let cell = unchanged.or_else(|| column.get_index_of(value).map(|cell| cell as u32));
            batch.cells.push(cell.unwrap_or_else(|| {
                batch.new_values.push(value.clone());
                NONE
            }));
        }
        let known = self.find(&batch.cells[start..]);
        if known.is_some() {
            batch.cells.truncate(start);
        } else {
            batch.parents.push(parent.map_or(NONE, |parent| parent as u32));
        }
        known
    }

    /// Adds the states of a batch in order.
    pub fn add(&mut self, batch: Batch) -> Result<(), Stop> {
        let Batch { parents, mut cells, new_values } = batch;
        if self.len() + parents.len() >= NONE as usize {
            return Err(Stop::Limit(format!("there are more than {NONE} states")));
        }
        let width = self.columns.len();
        let unknown = cells.iter_mut().enumerate().filter(|(_, cell)| **cell == NONE);
        for ((at, cell), value) in unknown.zip(new_values) {
            *cell = self.columns[at % width].insert_full(value).0 as u32;
        }
        for (at, parent) in parents.into_iter().enumerate() {
            let new = row(&cells, width, at);
            if self.find(new).is_none() {
                let rehash = |state: &u32| FxBuildHasher.hash_one(row(&self.cells, width, *state as usize));
                self.index.insert_unique(FxBuildHasher.hash_one(new), self.parents.len() as u32, rehash);
                self.cells.extend(new);
                self.parents.push(parent);
            }
        }
        Ok(())
    }

    /// The number of a state, which is added if it is new.
    pub fn number(&mut self, state: &[Value], parent: Option<usize>) -> Result<usize, Stop> {
        let mut batch = Batch::default();
        match self.offer(state.iter(), parent, &mut batch) {
            Some(known) => Ok(known),
            None => self.add(batch).map(|()| self.len() - 1),
        }
    }

    /// Lets every stored state be added once more, under a new number.
    pub fn forget(&mut self) {
        self.index.clear();
    }

    fn row(&self, state: usize) -> &[u32] {
        row(&self.cells, self.columns.len(), state)
    }

    fn find(&self, wanted: &[u32]) -> Option<usize> {
        self.index
            .find(FxBuildHasher.hash_one(wanted), |state| self.row(*state as usize) == wanted)
            .map(|state| *state as usize)
    }
}
