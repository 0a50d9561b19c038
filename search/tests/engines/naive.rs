//! Breadth-first search by evaluating terms, one state and one value of the inputs at a time.

use std::collections::BTreeSet;

use bmc_search::{Path, Target};
use bmc_smt::{Assignment, Bool, Cell, Circuit, Command, Terms};

type State = Vec<i64>;

pub struct Truth {
    /// The nearest and most important target, with its distance.
    pub first: Option<(usize, Target)>,
    /// How many counted states there are at each distance, up to that of the first target.
    pub counts: Vec<u64>,
    /// All those states, with their distances.
    pub states: Vec<(usize, State)>,
}

fn value(terms: &Terms, values: &Assignment, cell: &Cell) -> i64 {
    match cell {
        Cell::Flag(flag) => values.bool(terms, *flag).into(),
        Cell::OneOf(members) => members.iter().position(|&member| values.bool(terms, member)).unwrap() as i64,
        Cell::Num(n) => values.num(terms, *n).try_into().unwrap(),
    }
}

fn set(values: &mut Assignment, cell: &Cell, value: i64) {
    match cell {
        Cell::Flag(flag) => values.set_bool(*flag, value == 1),
        Cell::OneOf(members) => values.set_bool(members[value as usize], true),
        Cell::Num(n) => values.set_num(*n, value),
    }
}

pub fn range(terms: &Terms, cell: &Cell) -> std::ops::RangeInclusive<i64> {
    match cell {
        Cell::Flag(_) => 0..=1,
        Cell::OneOf(members) => 0..=members.len() as i64 - 1,
        Cell::Num(n) => {
            let (low, high) = terms.bounds(*n);
            low.unwrap().try_into().unwrap()..=high.unwrap().try_into().unwrap()
        }
    }
}

fn with_all_inputs(circuit: &Circuit, inputs: &[Cell], state: &State) -> Vec<Assignment> {
    let mut all = vec![Assignment::default()];
    circuit.cells.iter().zip(state).for_each(|(cell, &value)| set(&mut all[0], cell, value));
    for input in inputs {
        let with = |values: &Assignment, value| {
            let mut values = values.clone();
            set(&mut values, input, value);
            values
        };
        all =
            all.iter().flat_map(|values| range(&circuit.terms, input).map(move |value| with(values, value))).collect();
    }
    all
}

fn fire(circuit: &Circuit, command: &Command, values: &Assignment) -> Option<State> {
    values.bool(&circuit.terms, command.guard).then(|| {
        let mut state = state_in(circuit, values);
        command.writes.iter().for_each(|(cell, new)| state[*cell] = value(&circuit.terms, values, new));
        state
    })
}

pub fn state_in(circuit: &Circuit, values: &Assignment) -> State {
    circuit.cells.iter().map(|cell| value(&circuit.terms, values, cell)).collect()
}

/// The term that holds in one state only.
pub fn is_state(circuit: &mut Circuit, state: &State) -> Bool {
    let terms = &mut circuit.terms;
    let has_value = |(cell, &value): (&Cell, &i64)| match cell {
        Cell::Flag(flag) => flag.negate_if(value == 0),
        Cell::OneOf(members) => members[value as usize],
        Cell::Num(n) => {
            let value = terms.num(value);
            terms.eq(*n, value)
        }
    };
    let parts: Vec<Bool> = circuit.cells.iter().zip(state).map(has_value).collect();
    terms.all(parts)
}

fn term_of(circuit: &Circuit, target: Target) -> Bool {
    if let Target::Bad(index) = target { circuit.bad[index] } else { circuit.escapes }
}

pub fn search(circuit: &Circuit, inputs: &[Cell]) -> Truth {
    let targets: Vec<Target> = (0..circuit.bad.len()).map(Target::Bad).chain([Target::Escape]).collect();
    let (mut seen, mut counts, mut states) = (BTreeSet::new(), Vec::new(), Vec::new());
    let (mut commands, mut level) = (&circuit.init, with_all_inputs(circuit, inputs, &Vec::new()));
    loop {
        let successors = level.iter().flat_map(|values| commands.iter().filter_map(|c| fire(circuit, c, values)));
        let new: Vec<State> = successors.filter(|state| seen.insert(state.clone())).collect();
        if new.is_empty() {
            return Truth { first: None, counts, states };
        }
        states.extend(new.iter().map(|state| (counts.len(), state.clone())));
        let expanded: Vec<_> = new.iter().map(|state| with_all_inputs(circuit, inputs, state)).collect();
        counts.push(expanded.iter().filter(|all| all[0].bool(&circuit.terms, circuit.counted)).count() as u64);
        (commands, level) = (&circuit.step, expanded.concat());
        let is_met =
            |target: &&Target| level.iter().any(|values| values.bool(&circuit.terms, term_of(circuit, **target)));
        if let Some(&target) = targets.iter().find(is_met) {
            return Truth { first: Some((counts.len() - 1, target)), counts, states };
        }
    }
}

/// Whether each move is enabled and makes the next state, and the last state meets the target.
pub fn is_real(circuit: &Circuit, path: &Path, target: Target) -> bool {
    let follows = path.moves.iter().zip(path.states()).enumerate().all(|(index, (fired, state))| {
        let commands = if index == 0 { &circuit.init } else { &circuit.step };
        fire(circuit, &commands[fired.command], &fired.values) == Some(state_in(circuit, state))
    });
    follows && path.end.bool(&circuit.terms, term_of(circuit, target))
}
