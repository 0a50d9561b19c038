//! The states seen so far. Each is stored whole, so a hash collision cannot hide one.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::in_parallel;

/// Names a stored state.
pub(super) type StateId = u32;
/// The parent of an initial state.
pub(super) const NO_STATE: StateId = StateId::MAX;

/// How a state was first reached.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub parent: StateId,
    pub command: u32,
}

/// Packed states that may or may not be new.
#[derive(Default)]
pub(super) struct Candidates {
    pub words: Vec<u64>,
    pub origins: Vec<Origin>,
    hashes: Vec<u64>,
    /// The id of each candidate that proved new. Atomic since each shard fills in its own.
    ids: Vec<AtomicU32>,
}

impl Candidates {
    pub fn clear(&mut self) {
        self.words.clear();
        self.origins.clear();
    }

    /// Makes the candidates ready for [`Table::insert`].
    pub fn seal(&mut self, width: usize) {
        self.hashes.clear();
        self.hashes.extend(self.words.chunks_exact(width).map(hash));
        self.ids.clear();
        self.ids.resize_with(self.origins.len(), || AtomicU32::new(NO_STATE));
    }
}

fn hash(state: &[u64]) -> u64 {
    let mix = |value: u64| {
        let product = u128::from(value) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(state.iter().fold(0x243F_6A88_85A3_08D3, |hash, word| mix(hash ^ word)))
}

/// The states at one distance from the initial ones, in the order of their discovery.
#[derive(Default)]
pub(super) struct Level {
    pub words: Vec<u64>,
    pub ids: Vec<StateId>,
    /// The command that made each state, or [`NO_COMMAND`].
    pub made_by: Vec<u32>,
}

/// What made an initial state.
const NO_COMMAND: u32 = u32::MAX;

impl Level {
    pub fn clear(&mut self) {
        self.words.clear();
        self.ids.clear();
        self.made_by.clear();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.ids[..]) + size_of_val(&self.made_by[..])
    }
}

/// One shard for each thread. Which candidate counts as the first does not depend on their number.
pub(super) struct Table {
    width: usize,
    shards: Vec<Shard>,
}

impl Table {
    pub fn new(width: usize, shards: usize) -> Table {
        let shard = |number| Shard { number, slots: vec![EMPTY; 1 << 10], pages: Vec::new(), len: 0 };
        Table { width, shards: (0..shards).map(shard).collect() }
    }

    /// Stores the candidates that are new, and appends them to `level`.
    pub fn insert(&mut self, candidates: &[&Candidates], level: &mut Level) {
        let (width, count) = (self.width, self.shards.len());
        let insert = |shard: &mut Shard| candidates.iter().for_each(|list| shard.insert_all(list, width, count));
        if candidates.len() > 1 {
            in_parallel(&mut self.shards, insert);
        } else {
            self.shards.iter_mut().for_each(insert);
        }
        for list in candidates {
            for (index, id) in list.ids.iter().map(|id| id.load(Relaxed)).enumerate() {
                if id != NO_STATE {
                    let Origin { parent, command } = list.origins[index];
                    level.ids.push(id);
                    level.made_by.push(if parent == NO_STATE { NO_COMMAND } else { command });
                    level.words.extend(list.words[index * width..][..width].iter().copied());
                }
            }
        }
    }

    pub fn get(&self, id: StateId) -> (&[u64], Origin) {
        let (shard, index) = (&self.shards[id as usize % self.shards.len()], id as usize / self.shards.len());
        let (origin, state) = shard.entry(index, self.width).split_at(1);
        (state, Origin { parent: origin[0] as StateId, command: (origin[0] >> 32) as u32 })
    }

    pub fn bytes(&self) -> usize {
        self.shards.iter().map(|shard| 8 * (shard.slots.len() + shard.len * (self.width + 1))).sum()
    }

    /// Whether ids are about to run out.
    pub fn is_full(&self) -> bool {
        self.shards.iter().any(|shard| shard.len * self.shards.len() > NO_STATE as usize / 2)
    }
}

const EMPTY: u64 = 0;
const INDEX_MASK: u64 = u32::MAX as u64;
/// How many slots are fetched from memory at once.
const PREFETCH: usize = 128;
/// How many states a page holds.
const PAGE: usize = 1 << 12;

struct Shard {
    number: usize,
    /// Open addressing. A slot holds the top half of a hash, which also gives its home, and an index plus one.
    slots: Vec<u64>,
    /// The origin and then the words of each state. Pages are never copied to grow, since fresh memory is dear.
    pages: Vec<Vec<u64>>,
    len: usize,
}

impl Shard {
    fn entry(&self, index: usize, width: usize) -> &[u64] {
        &self.pages[index / PAGE][index % PAGE * (width + 1)..][..width + 1]
    }

    fn push(&mut self, state: &[u64], origin: Origin) {
        if self.len.is_multiple_of(PAGE) {
            self.pages.push(Vec::with_capacity(PAGE * (state.len() + 1)));
        }
        let page = &mut self.pages[self.len / PAGE];
        page.push(u64::from(origin.command) << 32 | u64::from(origin.parent));
        page.extend(state.iter().copied());
        self.len += 1;
    }

    fn insert_all(&mut self, list: &Candidates, width: usize, shards: usize) {
        let mut own = [0; PREFETCH];
        for (chunk, hashes) in list.hashes.chunks(PREFETCH).enumerate() {
            if (self.len + PREFETCH) * 4 > self.slots.len() * 3 {
                self.grow();
            }
            let mut count = 0;
            for (offset, hash) in hashes.iter().enumerate() {
                own[count] = chunk * PREFETCH + offset;
                count += usize::from(((hash & INDEX_MASK) * shards as u64) >> 32 == self.number as u64);
            }
            // These loads do not depend on each other, so the processor overlaps their cache misses.
            black_box(own[..count].iter().fold(0, |sum, &index| sum ^ self.slots[self.home(list.hashes[index])]));
            for &index in &own[..count] {
                let state = &list.words[index * width..][..width];
                if self.claim_slot(list.hashes[index], state) {
                    list.ids[index].store((self.len * shards + self.number) as StateId, Relaxed);
                    self.push(state, list.origins[index]);
                }
            }
        }
    }

    fn home(&self, hash: u64) -> usize {
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    /// Gives a slot to the next state to be pushed, unless that state has one.
    fn claim_slot(&mut self, hash: u64, state: &[u64]) -> bool {
        let mut position = self.home(hash);
        loop {
            let slot = self.slots[position];
            if slot == EMPTY {
                self.slots[position] = hash & !INDEX_MASK | (self.len as u64 + 1);
                return true;
            }
            if (slot ^ hash) & !INDEX_MASK == 0 {
                let stored = &self.entry((slot & INDEX_MASK) as usize - 1, state.len())[1..];
                if state.iter().zip(stored).all(|(a, b)| a == b) {
                    return false;
                }
            }
            position = (position + 1) & (self.slots.len() - 1);
        }
    }

    fn grow(&mut self) {
        let larger = vec![EMPTY; self.slots.len() * 2];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != EMPTY) {
            let mut position = self.home(slot);
            while self.slots[position] != EMPTY {
                position = (position + 1) & (self.slots.len() - 1);
            }
            self.slots[position] = slot;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_with_equal_hashes_stay_apart() {
        let origins = vec![Origin { parent: NO_STATE, command: 0 }; 3];
        let mut list = Candidates { words: vec![1, 2, 1], origins, ..Candidates::default() };
        list.seal(1);
        list.hashes.fill(7);
        let mut level = Level::default();
        Table::new(1, 2).insert(&[&list], &mut level);
        assert_eq!(level.words, [1, 2]);
    }
}
