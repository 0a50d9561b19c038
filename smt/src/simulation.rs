//! Evaluates terms on many assignments at once, 64 to a word.

use std::collections::VecDeque;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rand::prelude::*;
use rustc_hash::FxHashMap;

use crate::assignment::Valuation;
use crate::{Assignment, Bool, Group, Id, Node, Num, Terms, Walk};

const LANES: usize = 64;
/// Beyond this many blocks, the oldest is dropped. A block takes 9 bytes for each node.
const MAX_BLOCKS: usize = 12;
/// How often the new variables of a requirement are drawn again in the lanes where it fails.
const REDRAWS: usize = 8;
/// Integers are drawn from at most this far around the value nearest to zero.
const SPREAD: i64 = 32;

/// A changing sample of the assignments that satisfy some requirements.
///
/// Variables that an added assignment leaves unset get seeded random values, so it goes on being useful as terms are
/// added. Only the nodes that a question depends on are evaluated, each once. Quantifiers count as false.
pub struct Simulation {
    required: Vec<Bool>,
    /// The newest comes first, and is the one that takes more assignments.
    blocks: VecDeque<Block>,
    rng: SmallRng,
}

impl Default for Simulation {
    fn default() -> Simulation {
        let blocks = VecDeque::from([Block::new(vec![Assignment::default()])]);
        Simulation { required: Vec::new(), blocks, rng: SmallRng::seed_from_u64(0) }
    }
}

impl Simulation {
    /// From now on, only assignments that satisfy `term` count.
    pub fn require(&mut self, term: Bool) {
        self.required.push(term);
    }

    /// Adds an assignment to the sample.
    pub fn add(&mut self, assignment: Assignment) {
        let mut seeds = self.blocks.pop_front_if(|block| block.seeds.len() < LANES).map_or(Vec::new(), |b| b.seeds);
        seeds.push(assignment);
        self.blocks.push_front(Block::new(seeds));
        self.blocks.truncate(MAX_BLOCKS);
    }

    /// Whether `term` is true on some assignment of the sample.
    pub fn shows(&mut self, terms: &Terms, term: Bool) -> bool {
        let shown = self.blocks.iter_mut().any(|block| {
            block.meet(terms, &self.required, &mut self.rng);
            block.live != 0 && {
                block.evaluate(terms, term, &mut self.rng, |_| {});
                block.word(term) & block.live != 0
            }
        });
        self.blocks.retain(|block| block.live != 0);
        shown
    }
}

/// 64 assignments.
struct Block {
    /// The lanes take these in turn, and fill in what they leave unset.
    seeds: Vec<Assignment>,
    /// The lanes that satisfy the first `met` requirements.
    live: u64,
    met: usize,
    known: Vec<bool>,
    words: Vec<u64>,
    nums: FxHashMap<Id, Vec<BigInt>>,
}

struct Lane<'a>(&'a Block, usize);

impl Valuation for Lane<'_> {
    fn bool(&self, term: Bool) -> bool {
        self.0.word(term) >> self.1 & 1 == 1
    }

    fn num(&self, term: Num) -> &BigInt {
        // A constant has just one entry.
        let values = &self.0.nums[&term.id()];
        &values[self.1 % values.len()]
    }
}

fn lanes_in(mask: u64) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| mask >> lane & 1 == 1)
}

impl Block {
    fn new(seeds: Vec<Assignment>) -> Block {
        Block { seeds, live: !0, met: 0, known: Vec::new(), words: Vec::new(), nums: FxHashMap::default() }
    }

    fn seed(&self, lane: usize) -> &Assignment {
        &self.seeds[lane % self.seeds.len()]
    }

    fn word(&self, term: Bool) -> u64 {
        self.words[term.id().index()] ^ if term.is_negated() { !0 } else { 0 }
    }

    fn meet(&mut self, terms: &Terms, required: &[Bool], rng: &mut SmallRng) {
        while let Some(&term) = required.get(self.met).filter(|_| self.live != 0) {
            let mut new_nodes = Vec::new();
            self.evaluate(terms, term, rng, |id| new_nodes.push(id));
            for _ in 0..REDRAWS {
                let failing = self.live & !self.word(term);
                if failing != 0 {
                    new_nodes.iter().for_each(|&id| self.compute(terms, id, failing, rng));
                }
            }
            self.live &= self.word(term);
            self.met += 1;
        }
    }

    fn evaluate(&mut self, terms: &Terms, root: Bool, rng: &mut SmallRng, mut visit: impl FnMut(Id)) {
        self.known.resize(terms.len(), false);
        self.words.resize(terms.len(), 0);
        if self.known[root.id().index()] {
            return;
        }
        let mut walk = Walk::new([root.id()]);
        while let Some(id) = walk.next(terms, |id| self.known[id.index()]) {
            self.compute(terms, id, self.live, rng);
            self.known[id.index()] = true;
            visit(id);
        }
    }

    /// Gives a node its value in these lanes, and keeps it in the other live ones.
    fn compute(&mut self, terms: &Terms, id: Id, lanes: u64, rng: &mut SmallRng) {
        let word = match terms.node(id) {
            Node::True => !0,
            Node::Exclusive(_, body) => self.word(body),
            Node::And(conjuncts) => conjuncts.iter().fold(!0, |all, &conjunct| all & self.word(conjunct)),
            Node::Ite(c, a, b) => self.word(c) & self.word(a) | self.word(!c) & self.word(b),
            Node::FreshBool => gather(lanes, |lane| self.seed(lane).given_bool(id).unwrap_or_else(|| rng.random())),
            Node::OneOf(group) => return self.draw_group(group, lanes, rng),
            node @ (Node::AtMost(..) | Node::Equals(..)) => gather(lanes, |lane| Lane(self, lane).truth_of(node)),
            Node::Forall(..) | Node::ConstArray(_) | Node::Store(..) | Node::ChooseArray(..) => 0,
            _ => return self.compute_num(terms, id, lanes, rng),
        };
        self.words[id.index()] = self.words[id.index()] & !lanes | word & lanes;
    }

    fn compute_num(&mut self, terms: &Terms, id: Id, lanes: u64, rng: &mut SmallRng) {
        let node = terms.node(id);
        if let Node::Constant(value) = node {
            self.nums.insert(id, vec![value.clone()]);
            return;
        }
        let mut values = self.nums.remove(&id).unwrap_or_else(|| vec![BigInt::ZERO; LANES]);
        for lane in lanes_in(lanes) {
            values[lane] = match node {
                Node::FreshNum => self.seed(lane).given_num(id).cloned().unwrap_or_else(|| draw_num(terms, id, rng)),
                _ => Lane(self, lane).value_of(terms, node),
            };
        }
        self.nums.insert(id, values);
    }

    fn draw_group(&mut self, group: Group, lanes: u64, rng: &mut SmallRng) {
        let (first, size) = (group.first.index(), group.members().len());
        let given = |seed: &Assignment| group.members().position(|member| seed.given_bool(member.id()) == Some(true));
        let chosen: Vec<_> = self.seeds.iter().map(given).collect();
        self.known[first..first + size].fill(true);
        let words = &mut self.words[first..first + size];
        words.iter_mut().for_each(|word| *word &= !lanes);
        for lane in lanes_in(lanes) {
            words[chosen[lane % chosen.len()].unwrap_or_else(|| rng.random_range(0..size))] |= 1 << lane;
        }
    }
}

fn gather(lanes: u64, mut bit: impl FnMut(usize) -> bool) -> u64 {
    lanes_in(lanes).fold(0, |word, lane| word | u64::from(bit(lane)) << lane)
}

fn draw_num(terms: &Terms, variable: Id, rng: &mut SmallRng) -> BigInt {
    let interval = terms.interval(variable);
    let centre = interval.clamp(BigInt::ZERO);
    let reach = |offset: i64| (interval.clamp(&centre + offset) - &centre).to_i64().unwrap_or(0);
    rng.random_range(reach(-SPREAD)..=reach(SPREAD)) + &centre
}
