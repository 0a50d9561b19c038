//! The search of a graph for a shortest counterexample. A *stem* is a path from an initial state, with the duty that
//! is left after it.

use super::components::components;
use super::duties::Duties;
use super::graph::Graph;
use super::loops::Loops;
use super::tour::Region;
use crate::engine::temporal::confirm::Ending;
use crate::engine::temporal::formula::Formula;
use crate::engine::temporal::plan::Liveness;
use bmc_ir::{Budget, IndexMap, Map, Stop};

pub struct Counterexample {
    /// For a loop, its first vertex comes again at the end.
    pub vertices: Vec<u32>,
    pub ending: Ending,
}

impl Counterexample {
    pub fn steps(&self) -> usize {
        self.vertices.len() - 1 - usize::from(matches!(self.ending, Ending::Loop(_)))
    }
}

#[derive(Clone, Copy)]
struct Stem {
    parent: u32,
    steps: u32,
}

pub struct Product<'a> {
    graph: &'a Graph<'a>,
    liveness: &'a Liveness,
    duties: &'a mut Duties,
    budget: &'a Budget,
    /// A shortest stem for each last vertex and duty, in order of length.
    stems: IndexMap<(u32, Formula), Stem>,
    /// The fair loops that do each duty.
    loops: Map<Formula, Loops>,
}

impl<'a> Product<'a> {
    pub fn new(
        graph: &'a Graph,
        liveness: &'a Liveness,
        duties: &'a mut Duties,
        budget: &'a Budget,
    ) -> Result<Product<'a>, Stop> {
        let start = |vertex| ((vertex as u32, liveness.refutation), Stem { parent: 0, steps: 0 });
        let stems = (0..graph.initial).map(start).collect();
        let mut product = Product { graph, liveness, duties, budget, stems, loops: Map::default() };
        let cycles = components(&graph.edges, &Vec::from_iter(0..graph.edges.len() as u32));
        let mut done = 0;
        while let Some((&(vertex, duty), &Stem { steps, .. })) = product.stems.get_index(done) {
            budget.check()?;
            for (_, edge) in graph.edges_from(vertex) {
                for &rest in product.duties.after(duty, edge.letter, &graph.letters[edge.letter as usize])?.iter() {
                    product.stems.entry((edge.to, rest)).or_insert(Stem { parent: done as u32, steps: steps + 1 });
                    if !product.loops.contains_key(&rest) {
                        let fairly = product.duties.formulas.all([rest, liveness.fairness]);
                        product.loops.insert(rest, Loops::new(fairly, graph, &cycles, product.duties, budget)?);
                    }
                }
            }
            done += 1;
        }
        Ok(product)
    }

    fn counterexample(&self, stem: usize, tour: &[u32], ending: impl Fn(usize) -> Ending) -> Counterexample {
        let parent = |&stem: &usize| (self.stems[stem].steps > 0).then(|| self.stems[stem].parent as usize);
        let stems = std::iter::successors(Some(stem), parent).filter_map(|stem| self.stems.get_index(stem));
        let mut vertices: Vec<u32> = stems.map(|(&(vertex, _), _)| vertex).collect();
        vertices.reverse();
        vertices.extend(tour.iter().map(|&edge| self.graph.edges[edge as usize].to));
        Counterexample { vertices, ending: ending(self.stems[stem].steps as usize) }
    }

    /// A shortest counterexample that is a prefix, or else ends in a state that repeats.
    pub fn without_tour(&self) -> Result<Option<Counterexample>, Stop> {
        let (mut known, mut repeating) = (Map::default(), None);
        let mut holds = |formula, letter: u32, is_for_ever| {
            let holds = || self.duties.holds(formula, &self.graph.letters[letter as usize], is_for_ever);
            *known.entry((formula, letter, is_for_ever)).or_insert_with(holds)
        };
        for (at, (&(vertex, duty), stem)) in self.stems.iter().enumerate() {
            self.budget.check()?;
            let vertex = &self.graph.vertices[vertex as usize];
            if repeating.is_some_and(|first: usize| self.stems[first].steps < stem.steps) {
                break;
            } else if holds(duty, vertex.own, false) {
                return Ok(Some(self.counterexample(at, &[], |_| Ending::Prefix)));
            }
            let refutes = |letter| holds(duty, letter, true) && holds(self.liveness.fairness, letter, true);
            repeating = repeating.or(vertex.repeat.is_some_and(refutes).then_some(at));
        }
        Ok(repeating.map(|stem| self.counterexample(stem, &[], |_| Ending::Repeat)))
    }

    fn regions(&self, vertex: u32, duty: Formula) -> impl Iterator<Item = Region<'_>> {
        let (graph, formulas, budget) = (self.graph, &self.duties.formulas, self.budget);
        self.loops.get(&duty).into_iter().flat_map(move |loops| {
            let region = move |&at: &usize| Region { graph, formulas, loops, edges: &loops.regions[at], budget };
            loops.regions_at(vertex).iter().map(region)
        })
    }

    /// Some lasso whose loop is made of steps of the spec, if the graph has any.
    pub fn any_lasso(&self) -> Result<Option<Counterexample>, Stop> {
        for (at, &(vertex, duty)) in self.stems.keys().enumerate() {
            if let Some(region) = self.regions(vertex, duty).next() {
                return Ok(Some(self.counterexample(at, &region.any_loop(vertex)?, Ending::Loop)));
            }
        }
        Ok(None)
    }

    /// A shortest one, if it has fewer than `limit` steps. That is NP-hard, so the search ends with the best so far
    /// when it has used up the `effort`.
    pub fn shortest_lasso(&mut self, mut limit: usize, effort: &mut usize) -> Result<Option<Counterexample>, Stop> {
        let mut best = None;
        for at in 0..self.stems.len() {
            let Some((&(vertex, duty), stem)) = self.stems.get_index(at) else { break };
            let steps = stem.steps as usize;
            if steps >= limit || *effort == 0 {
                break;
            }
            self.budget.check()?;
            // A duty may speak of the first step of the loop, so that step is taken before the rest is judged.
            let mut first_edges: IndexMap<Formula, Vec<u32>> = IndexMap::default();
            for (number, edge) in self.graph.edges_from(vertex) {
                let rests = self.duties.after(duty, edge.letter, &self.graph.letters[edge.letter as usize])?;
                rests.iter().for_each(|&rest| first_edges.entry(rest).or_default().push(number));
            }
            for (rest, first) in first_edges {
                for region in self.regions(vertex, rest) {
                    if let Some(tour) = region.shortest_loop(&first, limit - steps, effort)? {
                        limit = steps + tour.len() - 1;
                        best = Some(self.counterexample(at, &tour, Ending::Loop));
                    }
                }
            }
        }
        Ok(best)
    }
}
