//! Runs a program on a batch of packed states, and packs their successors.

use std::array::from_fn;
use std::ops::Range;

use super::program::{FALSE, Instruction, Operand, Program, Rule, TRUE};
use super::table::{Candidates, Origin, StateId};
use crate::bits::{mask, ones};

const WORDS: usize = 8;
/// How many states are worked on at once.
pub(super) const BATCH: usize = 64 * WORDS;

/// One bit for each state of a batch.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Lanes([u64; WORDS]);

impl Lanes {
    pub const NONE: Lanes = Lanes([0; WORDS]);

    pub fn range(lanes: Range<usize>) -> Lanes {
        let below = |end: usize, word: usize| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word) as u32);
        Lanes(from_fn(|word| below(lanes.end, word) & !below(lanes.start, word)))
    }

    pub fn add(&mut self, other: &Lanes) {
        self.0 = from_fn(|word| self.0[word] | other.0[word]);
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| 64 * index + bit))
    }
}

pub(super) struct Machine<'a> {
    program: &'a Program,
    registers: Vec<Lanes>,
    /// The lanes that hold a state.
    loaded: Lanes,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program) -> Machine<'a> {
        Machine { program, registers: vec![Lanes([u64::MAX; WORDS]); program.registers], loaded: Lanes::NONE }
    }

    /// Takes up to a batch of states of `width` words each, and works out their guards and tests.
    pub fn load(&mut self, states: &[u64], width: usize) {
        self.loaded = Lanes::range(0..states.len() / width);
        for (group, states) in states.chunks(64 * width).enumerate() {
            for (word, registers) in self.registers[1..][..self.program.bits].chunks_mut(64).enumerate() {
                let mut square = from_fn(|lane| states.get(lane * width + word).copied().unwrap_or_default());
                transpose(&mut square);
                registers.iter_mut().zip(square).for_each(|(register, bits)| register.0[group] = bits);
            }
        }
        self.run(self.program.common.clone());
    }

    /// The loaded states in which an operand holds.
    pub fn test(&self, operand: Operand) -> Lanes {
        let value = self.read(operand);
        Lanes(from_fn(|word| value[word] & self.loaded.0[word]))
    }

    fn read(&self, operand: Operand) -> [u64; WORDS] {
        let flip = mask(operand & 1 == 1);
        self.registers[operand as usize / 2].0.map(|word| word ^ flip)
    }

    fn run(&mut self, code: Range<usize>) {
        for &Instruction { register, c, a, b } in &self.program.code[code] {
            let (c, a) = (self.read(c), self.read(a));
            self.registers[register as usize].0 = if b == FALSE {
                from_fn(|word| c[word] & a[word])
            } else {
                let b = self.read(b);
                from_fn(|word| (a[word] ^ b[word]) & c[word] ^ b[word])
            };
        }
    }

    /// Adds the successors of the loaded `states` to `out`, but not those that equal their parent, nor those by a
    /// rule that is asleep in their lane.
    pub fn expand(&mut self, states: &[u64], ids: &[StateId], width: usize, asleep: &[Lanes], out: &mut Candidates) {
        for (command, rule) in self.program.rules.iter().enumerate() {
            let guard = self.test(rule.guard);
            let enabled = Lanes(from_fn(|word| guard.0[word] & !asleep[command].0[word]));
            if enabled.0 == [0; WORDS] {
                continue;
            }
            self.run(rule.code.clone());
            let mut changed = [0; WORDS];
            for &(position, value) in &rule.writes {
                let (old, new) = (&self.registers[1 + position].0, self.read(value));
                changed = from_fn(|word| changed[word] | (old[word] ^ new[word]) & enabled.0[word]);
            }
            for (group, lanes) in changed.into_iter().enumerate().filter(|group| group.1 != 0) {
                // A successor is a copy of its parent with a few bits flipped, so nothing is transposed back.
                let mut places = [0; 64];
                for lane in ones(lanes) {
                    places[lane] = out.words.len();
                    out.words.extend(states[(64 * group + lane) * width..][..width].iter().copied());
                    out.origins.push(Origin { parent: ids[64 * group + lane], command: command as u32 });
                }
                for &(position, value) in &rule.writes {
                    let new = self.registers[value as usize / 2].0[group] ^ mask(value & 1 == 1);
                    for lane in ones((self.registers[1 + position].0[group] ^ new) & lanes) {
                        out.words[places[lane] + position / 64] ^= 1 << (position % 64);
                    }
                }
            }
        }
    }

    /// Replaces `out` by the states of `width` words that a rule writes from nothing, one for each enabled lane.
    pub fn produce(&mut self, rule: &Rule, width: usize, out: &mut Vec<u64>) {
        out.clear();
        let enabled = self.test(rule.guard);
        if enabled.0 == [0; WORDS] {
            return;
        }
        self.run(rule.code.clone());
        let (mut fixed, mut varying) = (vec![0; width], Vec::new());
        for &(position, value) in &rule.writes {
            match value {
                TRUE | FALSE => fixed[position / 64] |= u64::from(value == TRUE) << (position % 64),
                _ => varying.push((position, self.read(value))),
            }
        }
        for lane in enabled.iter() {
            let start = out.len();
            out.extend_from_slice(&fixed);
            for (position, bits) in &varying {
                out[start + position / 64] |= (bits[lane / 64] >> (lane % 64) & 1) << (position % 64);
            }
        }
    }
}

/// Swaps bit `j` of word `i` with bit `i` of word `j`, by swapping ever smaller blocks.
fn transpose(square: &mut [u64; 64]) {
    #[inline(always)]
    fn swap_blocks<const SIZE: usize>(square: &mut [u64; 64]) {
        let low_halves = u64::MAX / ((1 << SIZE) + 1);
        for rows in square.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = rows.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> SIZE ^ *lower) & low_halves;
                *upper ^= difference << SIZE;
                *lower ^= difference;
            }
        }
    }
    swap_blocks::<32>(square);
    swap_blocks::<16>(square);
    swap_blocks::<8>(square);
    swap_blocks::<4>(square);
    swap_blocks::<2>(square);
    swap_blocks::<1>(square);
}
