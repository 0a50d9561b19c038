//! Loops within one region.

use super::graph::{Edge, Graph};
use super::loops::{Loops, Marks};
use crate::engine::temporal::formula::Formulas;
use bmc_ir::{Budget, IndexMap, Stop};

/// Nodes are visited this many at a time between looks at the budget.
const VISITS_PER_CHECK: usize = 256;

pub struct Region<'a> {
    pub graph: &'a Graph<'a>,
    pub formulas: &'a Formulas,
    pub loops: &'a Loops,
    /// Ascending.
    pub edges: &'a [u32],
    pub budget: &'a Budget,
}

/// Whether a walk has got where it should, given its last vertex and its marks.
type Goal<'g> = &'g dyn Fn(u32, &Marks) -> bool;

impl Region<'_> {
    fn edges_from(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let own = &self.graph.vertices[vertex as usize].edges;
        let from_own = &self.edges[self.edges.partition_point(|edge| *edge < own.start)..];
        from_own.iter().copied().take_while(|edge| *edge < own.end)
    }

    fn edge(&self, edge: u32) -> Edge {
        self.graph.edges[edge as usize]
    }

    /// The edges of some loop from `start` that satisfies the condition. It goes to the nearest new mark each time.
    pub fn any_loop(&self, start: u32) -> Result<Vec<u32>, Stop> {
        let all = self.loops.marks_within(self.edges, &self.graph.edges);
        let (mut tour, mut at, mut marks) = (Vec::new(), start, self.loops.no_marks());
        while tour.is_empty() || at != start || !self.loops.accepts(self.formulas, &marks, &marks) {
            let has_enough = self.loops.accepts(self.formulas, &marks, &all);
            let goal = |vertex, reached: &Marks| if has_enough { vertex == start } else { *reached != marks };
            let first: Vec<u32> = self.edges_from(at).collect();
            let known = if has_enough { &all } else { &marks };
            let leg = self.walk(&first, known, &goal, usize::MAX, &mut { usize::MAX })?;
            for edge in leg.ok_or_else(|| Stop::Limit("a fair loop could not be traced".to_owned()))? {
                marks.union_with(self.loops.marks(self.edge(edge)));
                at = self.edge(edge).to;
                tour.push(edge);
            }
        }
        Ok(tour)
    }

    /// The edges of a shortest such loop that begins with one of `first` and has at most `most` edges. The search ends
    /// early if it uses up the `effort`.
    pub fn shortest_loop(&self, first: &[u32], most: usize, effort: &mut usize) -> Result<Option<Vec<u32>>, Stop> {
        let first: Vec<u32> = first.iter().copied().filter(|edge| self.edges.binary_search(edge).is_ok()).collect();
        let Some(start) = first.first().map(|&edge| self.edge(edge).from) else { return Ok(None) };
        let goal = |vertex, marks: &Marks| vertex == start && self.loops.accepts(self.formulas, marks, marks);
        self.walk(&first, &self.loops.no_marks(), &goal, most, effort)
    }

    /// Breadth-first search on vertices paired with the marks collected so far.
    fn walk(
        &self,
        first: &[u32],
        marks: &Marks,
        goal: Goal,
        most: usize,
        effort: &mut usize,
    ) -> Result<Option<Vec<u32>>, Stop> {
        // Each node with its parent, the edge from there, and its distance.
        let mut nodes: IndexMap<(u32, Marks), (Option<usize>, u32, usize)> = IndexMap::default();
        let (mut parent, mut marks, mut edges, mut length) = (None, marks.clone(), first.to_vec(), 1);
        while length <= most && *effort > 0 {
            for &edge in &edges {
                let reached = (self.edge(edge).to, &marks | self.loops.marks(self.edge(edge)));
                if goal(reached.0, &reached.1) {
                    let back = std::iter::successors(parent, |&node: &usize| nodes[node].0);
                    let mut walk: Vec<u32> = [edge].into_iter().chain(back.map(|node| nodes[node].1)).collect();
                    walk.reverse();
                    return Ok(Some(walk));
                } else if length < most {
                    nodes.entry(reached).or_insert((parent, edge, length));
                }
            }
            *effort = effort.saturating_sub(edges.len());
            let next = parent.map_or(0, |node| node + 1);
            let Some(((vertex, reached), (_, _, distance))) = nodes.get_index(next) else { break };
            (parent, marks, edges, length) =
                (Some(next), reached.clone(), self.edges_from(*vertex).collect(), distance + 1);
            if next % VISITS_PER_CHECK == 0 {
                self.budget.check()?;
            }
        }
        Ok(None)
    }
}
