//! What the caller has assumed so far, as plain data.

use bmc_ir::{State, Value};

/// A point to which an [`Explorer`](crate::Explorer) can roll back. `Snapshot(0)` is the empty path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Snapshot(pub u64);

pub(super) enum Move {
    /// Takes the transition with this index.
    Take(usize),
    /// Makes the state after that transition the current one.
    Advance,
    /// These variables have these values in the current state.
    Equal(Vec<(usize, Value)>),
    /// The expression with this index does not have this value in the current state.
    Exclude(usize, Value),
    /// This state comes next, with no transition to it.
    Jump(State),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// How many states there are, up to the current one.
    pub states: usize,
    /// Whether a transition out of the current state is assumed.
    pub is_midway: bool,
}

pub(super) struct Entry {
    id: Snapshot,
    pub made: Move,
    pub after: Place,
}

#[derive(Default)]
pub(super) struct Path {
    /// In ascending order of id.
    pub entries: Vec<Entry>,
    last_id: u64,
}

impl Path {
    pub fn place(&self) -> Place {
        self.place_after(self.entries.len())
    }

    pub fn place_after(&self, moves: usize) -> Place {
        self.entries[..moves].last().map_or(Place::default(), |entry| entry.after)
    }

    pub fn push(&mut self, made: Move) {
        let place = self.place();
        let after = match made {
            Move::Take(_) => Place { is_midway: true, ..place },
            Move::Advance | Move::Jump(_) => Place { states: place.states + 1, is_midway: false },
            Move::Equal(_) | Move::Exclude(..) => place,
        };
        self.last_id += 1;
        self.entries.push(Entry { id: Snapshot(self.last_id), made, after });
    }

    pub fn snapshot(&self) -> Snapshot {
        self.entries.last().map_or(Snapshot(0), |entry| entry.id)
    }

    /// How many moves a snapshot keeps, unless it was rolled back over.
    pub fn moves_at(&self, snapshot: Snapshot) -> Option<usize> {
        let found = self.entries.binary_search_by_key(&snapshot, |entry| entry.id);
        found.ok().map(|at| at + 1).or((snapshot.0 == 0).then_some(0))
    }

    /// The indices of the states that were jumped to.
    pub fn jumps(&self) -> Vec<usize> {
        let jumps = self.entries.iter().filter(|entry| matches!(entry.made, Move::Jump(_)));
        jumps.map(|entry| entry.after.states - 1).collect()
    }
}
