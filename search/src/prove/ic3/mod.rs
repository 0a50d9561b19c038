//! IC3, after Bradley: frame `i` holds every state within `i` steps, and is tightened by lemmas until it has no target.
//! Once two frames are equal, their lemmas are an inductive invariant.

mod lift;
mod relation;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bmc_smt::{Assignment, Bool, Id};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::certify::{certify_facts, certify_induction};
use crate::facts::Fact;
use crate::{Host, Move, Outcome, Path, Search, Stop, Target};
use relation::Relation;

/// The states in which all these literals hold. A literal is a Boolean cell, or a linear comparison of integer cells.
type Cube = SmallVec<Bool, 8>;

/// How many states that stand in the way of dropping a literal are blocked first.
const MAX_OBSTACLES: usize = 3;
/// By how much the weight of a new lemma grows, so that old ones fade.
const ACTIVITY_GROWTH: f64 = 1.01;

pub(crate) fn run(search: &Search, host: &Host) -> Result<Outcome, Stop> {
    let relation = Relation::new(search.system(), host);
    let (lemmas, facts, activity) = (vec![Vec::new()], Vec::new(), FxHashMap::default());
    let mut ic3 = Ic3 { search, relation, lemmas, facts, activity, weight: 1.0 };
    if !ic3.relation.has_initial_state()? {
        return Ok(Outcome::NoInitialState);
    }
    loop {
        let top = ic3.top();
        while let Some((cube, target, inputs)) = ic3.relation.find_target(top)? {
            if let Some(moves) = ic3.block(cube)? {
                return ic3.found(target, moves, inputs);
            }
        }
        search.knowledge.mark_clear(top);
        if search.bound.is_none_or(|bound| top <= bound) {
            host.report(top, &*ic3.relation.solver, &ic3.relation.terms);
        }
        ic3.relation.add_frame();
        ic3.lemmas.push(Vec::new());
        if let Some(level) = ic3.propagate()? {
            let clause = |cube: &Cube| Fact::Clause(cube.iter().map(|&literal| !literal).collect());
            let invariant: Vec<Fact> = ic3.lemmas[level..].iter().flatten().map(clause).collect();
            certify_facts(search.system(), &ic3.relation.terms, host, &ic3.facts, &invariant)?;
            certify_induction(search.system(), &ic3.relation.terms, host, &[ic3.facts, invariant].concat(), 0)?;
            return Ok(Outcome::Proved);
        }
        if search.bound == Some(top) {
            return Ok(Outcome::Bounded);
        }
    }
}

struct Ic3<'a> {
    search: &'a Search,
    relation: Relation<'a>,
    /// By level, the sorted cubes that are excluded from that frame and the earlier ones, but not from the next.
    lemmas: Vec<Vec<Cube>>,
    /// The shared facts that every frame has.
    facts: Vec<Fact>,
    /// How much each literal has been used in lemmas of late.
    activity: FxHashMap<Id, f64>,
    weight: f64,
}

/// A cube all of whose states can reach a target.
struct Obligation {
    cube: Cube,
    /// The move towards the target, and the obligation that it enters.
    next: Option<(Move, usize)>,
}

fn is_subset(small: &[Bool], large: &[Bool]) -> bool {
    small.len() <= large.len() && small.iter().all(|literal| large.binary_search(literal).is_ok())
}

impl Ic3<'_> {
    fn top(&self) -> usize {
        self.lemmas.len() - 1
    }

    fn found(&self, target: Target, moves: Vec<Move>, inputs: Assignment) -> Result<Outcome, Stop> {
        let path = Path::replay(&self.search.circuit, moves, inputs);
        if !self.search.is_within_bound(target, path.steps()) {
            return Err(Stop::GaveUp("a target can be reached, but perhaps not within the bound"));
        }
        let shortest = path.steps() == self.top() && target == self.search.system().targets[0].0;
        Ok(Outcome::Found { target, paths: vec![path], shortest })
    }

    /// Takes a cube out of the top frame, or else gives the moves that lead into it.
    fn block(&mut self, cube: Cube) -> Result<Option<Vec<Move>>, Stop> {
        let new_facts = self.search.knowledge.facts_after(self.facts.len());
        self.relation.assume(&new_facts);
        self.facts.extend(new_facts);

        if let Some(start) = self.relation.move_from_init(&cube)? {
            return Ok(Some(vec![start]));
        }
        let mut obligations = vec![Obligation { cube, next: None }];
        let mut queue = BinaryHeap::from([(Reverse(self.top()), 0)]);
        while let Some((Reverse(level), index)) = queue.pop() {
            let cube = &obligations[index].cube;
            let excluded_to = match self.excluded_to(cube, level) {
                Some(known) => Some(known),
                None => self.try_block(cube, level, true)?,
            };
            // Coming back to a cube in later frames finds long paths, and lemmas that last.
            if let Some(excluded_to) = excluded_to {
                queue.extend((excluded_to < self.top()).then_some((Reverse(excluded_to + 1), index)));
                continue;
            }
            let (cube, step) = self.relation.predecessor(cube);
            let start = self.relation.move_from_init(&cube)?;
            obligations.push(Obligation { cube, next: Some((step, index)) });
            if let Some(start) = start {
                let first = obligations[obligations.len() - 1].next.as_ref();
                let steps = std::iter::successors(first, |next| obligations[next.1].next.as_ref());
                return Ok(Some([start].into_iter().chain(steps.map(|next| next.0.clone())).collect()));
            }
            queue.extend([(Reverse(level), index), (Reverse(level - 1), obligations.len() - 1)]);
        }
        Ok(None)
    }

    /// The last frame, from `level` on, in which a lemma already covers the cube.
    fn excluded_to(&self, cube: &[Bool], level: usize) -> Option<usize> {
        (level..=self.top()).rev().find(|&level| self.lemmas[level].iter().any(|lemma| is_subset(lemma, cube)))
    }

    /// If the frame before `level` has no step into the cube, learns a lemma and gives the last frame that has it.
    fn try_block(&mut self, cube: &[Bool], mut level: usize, is_thorough: bool) -> Result<Option<usize>, Stop> {
        let Some(core) = self.relation.shrink_if_blocked(&self.busiest_first(cube), level - 1)? else {
            return Ok(None);
        };
        let mut lemma = self.generalize(core, level, is_thorough)?;
        while level < self.top()
            && let Some(core) = self.relation.shrink_if_blocked(&lemma, level)?
        {
            (lemma, level) = (core, level + 1);
        }
        self.weight *= ACTIVITY_GROWTH;
        lemma.iter().for_each(|literal| *self.activity.entry(literal.id()).or_default() += self.weight);
        if self.weight > 1e100 {
            self.activity.values_mut().chain([&mut self.weight]).for_each(|weight| *weight *= 1e-100);
        }
        self.learn(lemma, level);
        Ok(Some(level))
    }

    fn busiest_first(&self, cube: &[Bool]) -> Cube {
        let activity = |literal: &Bool| self.activity.get(&literal.id()).copied().unwrap_or_default();
        let mut cube = Cube::from(cube);
        cube.sort_by(|a, b| activity(b).total_cmp(&activity(a)));
        cube
    }

    /// Drops what literals it can from a cube that is blocked at `level`.
    fn generalize(&mut self, cube: Cube, level: usize, is_thorough: bool) -> Result<Cube, Stop> {
        let (mut cube, mut needed) = (self.busiest_first(&cube), Cube::new());
        while let Some(&literal) = cube.iter().rfind(|literal| !needed.contains(literal)) {
            let smaller = cube.iter().copied().filter(|&other| other != literal).collect();
            match self.blocked_part(smaller, level, &needed, if is_thorough { MAX_OBSTACLES } else { 0 })? {
                Some(part) => cube = part,
                None => needed.push(literal),
            }
        }
        Ok(cube)
    }

    /// Some of the cube's literals that are blocked at `level`. A state that steps into the cube is either blocked
    /// itself, or the cube is widened to take it in.
    fn blocked_part(
        &mut self,
        mut cube: Cube,
        level: usize,
        needed: &[Bool],
        mut obstacles: usize,
    ) -> Result<Option<Cube>, Stop> {
        while !self.relation.meets_init(&cube)? {
            if let Some(core) = self.relation.shrink_if_blocked(&cube, level - 1)? {
                return Ok(Some(core));
            }
            let joined = self.relation.holding_before(&cube);
            if obstacles > 0 && level > 1 {
                let (obstacle, _) = self.relation.predecessor(&cube);
                if !self.relation.meets_init(&obstacle)? && self.try_block(&obstacle, level - 1, false)?.is_some() {
                    obstacles -= 1;
                    continue;
                }
            }
            if joined.len() == cube.len() || needed.iter().any(|kept| cube.contains(kept) && !joined.contains(kept)) {
                break;
            }
            cube = joined;
        }
        Ok(None)
    }

    fn learn(&mut self, mut lemma: Cube, level: usize) {
        lemma.sort_unstable();
        self.lemmas[..=level].iter_mut().for_each(|lemmas| lemmas.retain(|other| !is_subset(&lemma, other)));
        self.relation.exclude(&lemma, level);
        self.lemmas[level].push(lemma);
    }

    /// Moves lemmas to later frames, and gives a level whose frame equals the next one.
    fn propagate(&mut self) -> Result<Option<usize>, Stop> {
        for level in 1..self.top() {
            for lemma in self.lemmas[level].clone() {
                if self.lemmas[level].contains(&lemma)
                    && let Some(core) = self.relation.shrink_if_blocked(&lemma, level)?
                {
                    self.learn(core, level + 1);
                }
            }
            if self.lemmas[level].is_empty() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }
}
