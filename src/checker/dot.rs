//! A state graph in Graphviz's DOT.

use super::graph::{Edge, Graph, Node};
use bmc_ir::{Text, Value};
use std::fmt::{self, Display, Write};

/// Initial states have two borders, states at the bound a dashed one, and faults are red.
impl Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let equation = |name: &Text, value: &Value| format!("{name} = {:#}", value.display(self.dialect));
        let colour = |fault: &Option<String>| if fault.is_some() { " color=red fontcolor=red" } else { "" };
        writeln!(out, "digraph states {{\n  node [shape=box fontname=monospace]\n  edge [fontname=monospace]")?;
        for (index, Node { state, depth, is_expanded, fault }) in self.nodes.iter().enumerate() {
            let lines = self.variables.iter().zip(state).map(|(variable, value)| equation(&variable.name, value));
            let label = Label(lines.chain(fault.clone()).collect());
            let borders = if *depth == 0 { " peripheries=2" } else { "" };
            let style = if *is_expanded { "" } else { " style=dashed" };
            writeln!(out, "  {index} [label={label}{borders}{style}{}]", colour(fault))?;
        }
        for Edge { from, to, action, picks, fault } in &self.edges {
            let picks = picks.iter().map(|(name, value)| equation(name, value));
            let label = Label([action.to_string()].into_iter().chain(picks).chain(fault.clone()).collect());
            writeln!(out, "  {from} -> {to} [label={label}{}]", colour(fault))?;
        }
        writeln!(out, "}}")
    }
}

/// Left-aligned lines as a DOT string, in which Graphviz finds no escape or entity of the user's.
struct Label(Vec<String>);

impl Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_char('"')?;
        for line in self.0.iter().flat_map(|text| text.lines()) {
            write!(out, "{}\\l", line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))?;
        }
        out.write_char('"')
    }
}
