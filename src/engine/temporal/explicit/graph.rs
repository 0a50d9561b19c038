//! The states inside the constraints and the steps between them, labelled with the values of the atoms.

use crate::engine::Task;
use crate::engine::explicit::Store;
use crate::engine::temporal::confirm::Reader;
use crate::engine::temporal::formula::Letter;
use crate::engine::temporal::plan::Liveness;
use bmc_eval::{Fault, Successor};
use bmc_ir::{IndexSet, State, Stop};
use std::ops::ControlFlow::{self, Continue};
use std::ops::Range;

const MOST_EDGES: usize = 100_000_000;

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub letter: u32,
}

/// A state whose steps have been taken.
pub struct Vertex {
    pub edges: Range<u32>,
    /// The letter of its state predicates.
    pub own: u32,
    /// The letter of its stuttering step, if it may repeat for ever.
    pub repeat: Option<u32>,
}

/// States are numbered breadth first, and those without a vertex are the next level.
pub struct Graph<'t> {
    task: &'t Task,
    reader: Reader<'t>,
    pub store: Store,
    pub initial: usize,
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    pub letters: IndexSet<Letter>,
    /// A shortest trace at whose end an atom or the step is undefined.
    pub undefined: Option<Vec<State>>,
}

impl<'t> Graph<'t> {
    pub fn new(task: &'t Task, liveness: &'t Liveness) -> Result<Graph<'t>, Stop> {
        let (mut reader, mut store) = (Reader::new(task, liveness), Store::new(task.model.variables.len()));
        let mut states = IndexSet::default();
        if let Err(Fault::Stop(stop)) = reader.evaluator.initial_states(collect(&mut states)) {
            return Err(stop);
        }
        for state in states {
            if reader.is_inside(None, &state)? {
                store.number(&state, None)?;
            }
        }
        let (vertices, edges, letters) = Default::default();
        Ok(Graph { task, reader, initial: store.len(), store, vertices, edges, letters, undefined: None })
    }

    /// Whether every step has been taken.
    pub fn is_whole(&self) -> bool {
        self.vertices.len() == self.store.len()
    }

    /// The edges out of a vertex that lead to a vertex, with their numbers.
    pub fn edges_from(&self, vertex: u32) -> impl Iterator<Item = (u32, Edge)> {
        let edges = self.vertices[vertex as usize].edges.clone().map(|edge| (edge, self.edges[edge as usize]));
        edges.filter(|(_, edge)| (edge.to as usize) < self.vertices.len())
    }

    /// Takes the steps from the next level, which is at `depth`.
    pub fn expand(&mut self, depth: usize) -> Result<(), Stop> {
        for number in self.vertices.len()..self.store.len() {
            self.task.budget.check()?;
            if self.edges.len() > MOST_EDGES {
                return Err(Stop::Limit(format!("the state graph has more than {MOST_EDGES} steps")));
            }
            self.add_vertex(number, depth)?;
        }
        Ok(())
    }

    fn add_vertex(&mut self, number: usize, depth: usize) -> Result<(), Stop> {
        let (state, mut successors) = (self.store.state(number), IndexSet::default());
        let step_fails = match self.reader.evaluator.successors(&state, collect(&mut successors)) {
            Err(Fault::Stop(stop)) => return Err(stop),
            result => result.is_err(),
        };
        let own = self.reader.state(depth, &state)?;
        let may_repeat = self.task.model.stutters || (successors.is_empty() && !step_fails);
        let repeat = may_repeat.then(|| self.reader.step(&own, depth, &state, &state)).transpose()?;
        if self.reader.undefined.take().is_some() || step_fails {
            self.note_undefined(number, depth, None);
        }
        let first = self.edges.len() as u32;
        for next in successors {
            if !self.reader.is_inside(Some(&state), &next)? {
                continue;
            }
            let letter = self.reader.step(&own, depth, &state, &next)?;
            let (to, letter) = (self.store.number(&next, Some(number))? as u32, self.intern(letter));
            self.edges.push(Edge { from: number as u32, to, letter });
            if self.reader.undefined.take().is_some() {
                self.note_undefined(number, depth + 1, Some(next));
            }
        }
        let (own, repeat) = (self.intern(own), repeat.map(|letter| self.intern(letter)));
        self.vertices.push(Vertex { edges: first..self.edges.len() as u32, own, repeat });
        Ok(())
    }

    fn intern(&mut self, letter: Letter) -> u32 {
        self.letters.insert_full(letter).0 as u32
    }

    fn note_undefined(&mut self, number: usize, steps: usize, then: Option<State>) {
        if self.undefined.as_ref().is_none_or(|known| steps + 1 < known.len()) {
            self.undefined = Some(self.store.path(number).into_iter().chain(then).collect());
        }
    }
}

fn collect(states: &mut IndexSet<State>) -> impl FnMut(&Successor) -> ControlFlow<()> {
    |successor| {
        states.insert(successor.state());
        Continue(())
    }
}
