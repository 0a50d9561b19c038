//! Symbolic values that are merged from random known ones must behave as those do, in every model.

use super::{Sym, Values};
use crate::encodings;
use bmc_ir::{Budget, Kind, Set, Table, Value};
use bmc_smt::{Assignment, Bool};
use rand::prelude::*;

const MODELS: usize = 4;
const SEEDS: u64 = 150;

/// Values drawn with equal `shape` generators are mostly of one sort, so comparing them has to look inside.
fn random_value(shape: &mut SmallRng, random: &mut SmallRng, depth: usize) -> Value {
    let sorts = if depth == 0 { 3 } else { 7 };
    let sort = shape.random_range(0..sorts);
    let sort = if random.random_bool(0.9) { sort } else { 0 };
    let count = random.random_range(0..3);
    let mut parts = |count: usize| -> Vec<Value> {
        (0..count).map(|_| random_value(&mut shape.clone(), random, depth - 1)).collect()
    };
    match sort {
        0 => Value::from(count as i64 - 1),
        1 => Value::from(count == 0),
        2 => Value::from(["a", "b", "c"][count]),
        3 => Value::Set(parts(count).into_iter().collect()),
        4 => Value::Table(Table::list(Kind::List, parts(count))),
        5 => Value::Table(Table::new(Kind::Record, ["x", "y"].map(Value::from).into_iter().collect(), parts(2))),
        _ => Value::Table(Table::from_pairs(Kind::Map, parts(count).into_iter().zip(parts(count)))),
    }
}

/// Three symbolic values, and what each is in every model.
struct Sample {
    values: Values,
    symbolic: [Sym; 3],
    models: Vec<(Assignment, [Value; 3])>,
}

fn samples() -> impl Iterator<Item = Sample> {
    encodings().into_iter().flat_map(|encoding| {
        (0..SEEDS).map(move |seed| {
            let mut values = Values::new(encoding.clone(), Budget::default());
            let (guards, mut random) = (values.terms.one_of(MODELS), SmallRng::seed_from_u64(!seed));
            let model = |&guard: &Bool| {
                let mut model = Assignment::default();
                model.set_bool(guard, true);
                (model, [(); 3].map(|()| random_value(&mut SmallRng::seed_from_u64(seed), &mut random, 2)))
            };
            let models: Vec<_> = guards.iter().map(model).collect();
            let symbolic = [0, 1, 2].map(|at| {
                let branches: Vec<_> =
                    guards.iter().zip(&models).map(|(&guard, model)| (guard, values.import(&model.1[at]))).collect();
                if at == 0 { values.select(&branches) } else { values.merge(&branches) }
            });
            Sample { values, symbolic, models }
        })
    })
}

#[test]
fn merging_storing_and_sealing_keep_the_value() {
    for Sample { mut values, symbolic, models } in samples() {
        for (at, value) in symbolic.into_iter().enumerate() {
            for form in [value, values.structure(value), values.stored(value), values.sealed(value)] {
                for (model, known) in &models {
                    assert_eq!(values.decode(form, model).as_ref(), Some(&known[at]));
                }
            }
        }
    }
}

#[test]
fn equality_and_order_are_those_of_known_values() {
    for Sample { mut values, symbolic, models } in samples() {
        for (a, b) in [(0, 1), (1, 2), (2, 0)] {
            let (equal, less) = (values.eq(symbolic[a], symbolic[b]), values.less(symbolic[a], symbolic[b]));
            for (model, known) in &models {
                let found = [equal, less].map(|term| model.bool(&values.terms, term));
                assert_eq!(found, [known[a] == known[b], known[a] < known[b]], "{:?} and {:?}", known[a], known[b]);
            }
        }
    }
}

#[test]
fn a_set_lists_each_member_once_in_canonical_order() {
    for Sample { mut values, symbolic, models } in samples() {
        let set = values.set(symbolic.map(|member| (Bool::TRUE, member)));
        let in_order = values.in_order(set);
        for (model, known) in models {
            let present: Vec<_> = in_order.iter().filter(|(guard, _)| model.bool(&values.terms, *guard)).collect();
            let listed: Option<Vec<Value>> =
                present.into_iter().map(|&(_, member)| values.decode(member, &model)).collect();
            assert_eq!(listed.as_deref(), Some(&known.into_iter().collect::<Set>()[..]));
        }
    }
}

#[test]
fn a_later_put_replaces_the_row_of_an_equal_key() {
    for Sample { mut values, symbolic, models } in samples() {
        let mut map = values.list(Kind::Map, []);
        for (at, key) in symbolic.into_iter().enumerate() {
            let (table, number) = (values.as_table(map).expect("a put gives a table"), values.natural(at));
            map = values.put(&table, key, number);
        }
        for (model, known) in models {
            let expected = Table::from_pairs(Kind::Map, known.into_iter().zip((0..).map(Value::from)));
            assert_eq!(values.decode(map, &model), Some(Value::Table(expected)));
        }
    }
}
