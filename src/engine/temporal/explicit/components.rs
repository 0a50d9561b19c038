//! Strongly connected components, by Tarjan's algorithm without recursion.

use super::graph::Edge;

const UNSEEN: u32 = u32::MAX;

/// The edges within each component that has any. `chosen` and the results are ascending indices into `edges`, which
/// are in the order of their sources.
pub fn components(edges: &[Edge], chosen: &[u32]) -> Vec<Vec<u32>> {
    let (mut sources, mut starts) = (Vec::new(), Vec::new());
    for (at, &edge) in chosen.iter().enumerate() {
        if sources.last() != Some(&edges[edge as usize].from) {
            sources.push(edges[edge as usize].from);
            starts.push(at);
        }
    }
    starts.push(chosen.len());
    // A vertex that no chosen edge leaves is on no loop.
    let targets: Vec<_> = chosen.iter().map(|&edge| sources.binary_search(&edges[edge as usize].to).ok()).collect();
    let root = roots(&starts, &targets);
    let mut components = vec![Vec::new(); sources.len()];
    for (vertex, range) in starts.windows(2).enumerate() {
        let is_within = |at: &usize| targets[*at].is_some_and(|target| root[target] == root[vertex]);
        components[root[vertex] as usize].extend((range[0]..range[1]).filter(is_within).map(|at| chosen[at]));
    }
    components.retain(|component| !component.is_empty());
    components
}

/// One vertex of each vertex's component. The edges of `vertex` are `targets[starts[vertex]..starts[vertex + 1]]`.
fn roots(starts: &[usize], targets: &[Option<usize>]) -> Vec<u32> {
    let count = starts.len() - 1;
    let (mut order, mut low, mut root) = (vec![UNSEEN; count], vec![UNSEEN; count], vec![UNSEEN; count]);
    let (mut seen, mut open, mut calls) = (0, Vec::new(), Vec::new());
    for first in 0..count {
        calls.extend((order[first] == UNSEEN).then_some((first, starts[first])));
        while let Some((vertex, edge)) = calls.pop() {
            if order[vertex] == UNSEEN {
                (order[vertex], low[vertex], seen) = (seen, seen, seen + 1);
                open.push(vertex);
            }
            if edge < starts[vertex + 1] {
                match targets[edge].filter(|&target| root[target] == UNSEEN) {
                    Some(target) if order[target] == UNSEEN => calls.extend([(vertex, edge), (target, starts[target])]),
                    target => {
                        low[vertex] = low[vertex].min(target.map_or(UNSEEN, |target| low[target]));
                        calls.push((vertex, edge + 1));
                    }
                }
            } else if low[vertex] == order[vertex] {
                while let Some(member) = open.pop_if(|member| order[*member] >= order[vertex]) {
                    root[member] = vertex as u32;
                }
            }
        }
    }
    root
}
