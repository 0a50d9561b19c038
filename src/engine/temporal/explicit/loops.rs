//! Where the loops are that satisfy a formula, by Emerson and Lei's splitting of components.

use super::components::components;
use super::duties::Duties;
use super::graph::{Edge, Graph};
use crate::engine::temporal::formula::{Formula, Formulas, Node};
use bmc_ir::{Budget, IndexSet, Map, Stop, with_stack};
use fixedbitset::FixedBitSet;

/// A set of leaves of a condition. A letter marks `<>p` if it satisfies `p`, and `[]p` if it does not.
pub type Marks = FixedBitSet;

/// The loops of a graph that satisfy one condition.
pub struct Loops {
    condition: Formula,
    /// The formulas `[]p` and `<>p` that the condition is made of.
    leaves: IndexSet<Formula>,
    /// By letter.
    marks: Vec<Marks>,
    /// Every such loop lies within one of these, and a loop through all of one is such a loop.
    pub regions: Vec<Vec<u32>>,
    /// The regions that each vertex is in.
    regions_at: Map<u32, Vec<usize>>,
}

impl Loops {
    /// `cycles` are the components of the whole graph.
    pub fn new(
        formula: Formula,
        graph: &Graph,
        cycles: &[Vec<u32>],
        duties: &mut Duties,
        budget: &Budget,
    ) -> Result<Loops, Stop> {
        let condition = duties.on_loop(formula)?;
        let formulas = &duties.formulas;
        let is_leaf = |part: &Formula| matches!(formulas[*part], Node::Always(_) | Node::Eventually(_));
        let leaves: IndexSet<Formula> = formulas.closure([condition]).into_iter().filter(is_leaf).collect();
        let marks_of = |letter| {
            let is_marked = |at: &usize| duties.holds(leaves[*at], letter, true) != is_always(formulas, leaves[*at]);
            let mut marks = Marks::with_capacity(leaves.len());
            marks.extend((0..leaves.len()).filter(is_marked));
            budget.check().map(|()| marks)
        };
        let marks = graph.letters.iter().map(marks_of).collect::<Result<_, _>>()?;
        let mut loops = Loops { condition, leaves, marks, regions: Vec::new(), regions_at: Map::default() };
        for cycle in cycles {
            loops.split(cycle, loops.no_marks(), &graph.edges, formulas, budget)?;
        }
        Ok(loops)
    }

    pub fn no_marks(&self) -> Marks {
        Marks::with_capacity(self.leaves.len())
    }

    pub fn marks(&self, edge: Edge) -> &Marks {
        &self.marks[edge.letter as usize]
    }

    pub fn marks_within(&self, region: &[u32], edges: &[Edge]) -> Marks {
        let mut all = self.no_marks();
        region.iter().for_each(|&edge| all.union_with(self.marks(edges[edge as usize])));
        all
    }

    pub fn regions_at(&self, vertex: u32) -> &[usize] {
        self.regions_at.get(&vertex).map_or(&[], Vec::as_slice)
    }

    /// Whether the condition holds when the `<>p` that are `met` are true, and the `[]p` that are `broken` are false.
    pub fn accepts(&self, formulas: &Formulas, met: &Marks, broken: &Marks) -> bool {
        self.holds(self.condition, formulas, met, broken)
    }

    fn holds(&self, formula: Formula, formulas: &Formulas, met: &Marks, broken: &Marks) -> bool {
        let holds = |part: &Formula| with_stack(|| self.holds(*part, formulas, met, broken));
        match (&formulas[formula], self.leaves.get_index_of(&formula)) {
            (Node::Always(_), Some(leaf)) => !broken[leaf],
            (_, Some(leaf)) => met[leaf],
            (Node::Any(parts), None) => parts.iter().any(holds),
            (node, None) => node.parts().iter().all(holds),
        }
    }

    /// Finds the regions within a component, for loops that need none of the `[]p` that are `given_up`.
    fn split(
        &mut self,
        component: &[u32],
        mut given_up: Marks,
        edges: &[Edge],
        formulas: &Formulas,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let seen = self.marks_within(component, edges);
        if self.accepts(formulas, &seen, &seen) {
            self.add_region(component, edges);
        }
        while let Some(leaf) = self.worth_avoiding(self.condition, formulas, &seen, &given_up) {
            budget.check()?;
            let avoids = |edge: &u32| !self.marks(edges[*edge as usize])[leaf];
            for inner in components(edges, &component.iter().copied().filter(avoids).collect::<Vec<_>>()) {
                with_stack(|| self.split(&inner, given_up.clone(), edges, formulas, budget))?;
            }
            given_up.insert(leaf);
        }
        Ok(())
    }

    /// A `[]p` that the component breaks, and that might help to make a false formula true on a part of it.
    fn worth_avoiding(&self, formula: Formula, formulas: &Formulas, seen: &Marks, given_up: &Marks) -> Option<usize> {
        if self.holds(formula, formulas, seen, seen) || !self.holds(formula, formulas, seen, given_up) {
            return None;
        }
        let within = |part: &Formula| with_stack(|| self.worth_avoiding(*part, formulas, seen, given_up));
        self.leaves.get_index_of(&formula).or_else(|| formulas[formula].parts().iter().find_map(within))
    }

    fn add_region(&mut self, region: &[u32], edges: &[Edge]) {
        for from_one in region.chunk_by(|a, b| edges[*a as usize].from == edges[*b as usize].from) {
            self.regions_at.entry(edges[from_one[0] as usize].from).or_default().push(self.regions.len());
        }
        self.regions.push(region.to_vec());
    }
}

fn is_always(formulas: &Formulas, leaf: Formula) -> bool {
    matches!(formulas[leaf], Node::Always(_))
}
