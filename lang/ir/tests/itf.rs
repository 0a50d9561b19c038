//! Writing and reading ITF.

use bmc_ir::{BigInt, Dialect, Expr, ItfReader, Kind, Model, Span, Step, Table, Trace, Type, Value, Variable};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

fn table<const N: usize>(kind: Kind, rows: [(Value, Value); N]) -> Value {
    Value::Table(Table::from_pairs(kind, rows))
}

fn list<const N: usize>(kind: Kind, items: [Value; N]) -> Value {
    Value::Table(Table::list(kind, items.into()))
}

fn variable(name: &str, hint: Type) -> Variable {
    Variable { name: name.into(), span: Span::NONE, frozen: false, hint }
}

/// A lasso with a big integer, a map from tuples to sets of variants, and a record that looks like a variant.
fn quint_trace() -> Trace {
    let choice = Type::Variant(vec![("Pick".into(), Type::Int), ("Skip".into(), Type::Tuple(Vec::new()))]);
    let variables = vec![
        variable("big", Type::Int),
        variable("table", Type::Map(Type::Tuple(vec![Type::Int, Type::Str]).into(), Type::Set(choice.into()).into())),
        variable(
            "entry",
            Type::Record(vec![("tag".into(), Type::Str), ("value".into(), Type::List(Type::Bool.into()))]),
        ),
    ];
    let choices = [("Pick", 4.into()), ("Skip", list(Kind::Tuple, []))];
    let choices = choices.into_iter().map(|(tag, payload)| table(Kind::Variant, [(tag.into(), payload)])).collect();
    let filled = table(Kind::Map, [(list(Kind::Tuple, [4.into(), "a".into()]), Value::Set(choices))]);
    let entry = table(Kind::Record, [("tag".into(), "t".into()), ("value".into(), list(Kind::List, [true.into()]))]);
    let big = Value::Int((BigInt::from(-1) << 80u32).into());
    let states = vec![
        Step { action: "init".into(), picks: Vec::new(), state: vec![big, table(Kind::Map, []), entry.clone()] },
        Step { action: "fill".into(), picks: vec![("n".into(), 4.into())], state: vec![4.into(), filled, entry] },
    ];
    Trace { dialect: Dialect::Quint, variables, states, loop_start: Some(1) }
}

fn model_of(trace: &Trace) -> Model {
    Model { variables: trace.variables.clone(), ..Model::new("m".into(), trace.dialect) }
}

#[test]
fn the_itf_crate_reads_traces() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
    #[serde(tag = "tag", content = "value")]
    enum Choice {
        Pick(i64),
        Skip,
    }
    #[derive(serde::Deserialize)]
    struct State {
        table: BTreeMap<(i64, String), BTreeSet<Choice>>,
        #[serde(rename = "mbt::actionTaken")]
        action: String,
    }
    let trace = itf::trace_from_str::<State>(&quint_trace().to_itf_with_actions().to_string()).unwrap();
    let last = &trace.states[1].value;
    assert_eq!(last.table[&(4, "a".to_owned())], BTreeSet::from([Choice::Pick(4), Choice::Skip]));
    assert_eq!((last.action.as_str(), trace.loop_index), ("fill", Some(1)));
    assert_eq!(trace.meta.var_types["table"], "(<<Int, Str>> -> Set(Pick(Int) | Skip(UNIT)))");
}

#[test]
fn quint_traces_read_back() {
    let trace = quint_trace();
    let read = ItfReader::new(&model_of(&trace)).trace(&trace.to_itf_with_actions()).unwrap();
    assert_eq!((read.states, read.loop_start), (trace.states, trace.loop_start));
}

#[test]
fn tla_values_read_back() {
    let nil = Value::Model("Nil".into());
    let model = Model { init: Expr::constant(nil.clone(), Span::NONE), ..Model::new("m".into(), Dialect::Tla) };
    for key in [1.into(), 0.into(), "a".into(), "#set".into(), nil.clone()] {
        let value = table(Kind::Function, [(key, list(Kind::Function, []))]);
        assert_eq!(ItfReader::new(&model).value(&value.to_itf(&Type::Unknown), &Type::Unknown), Ok(value));
    }
}

#[test]
fn hints_decide_what_a_function_is() {
    let written = |hint| list(Kind::Function, [true.into()]).to_itf(&hint);
    assert_eq!(written(Type::Unknown), json!([true]));
    assert_eq!(written(Type::List(Type::Bool.into())), json!([true]));
    assert_eq!(written(Type::Tuple(vec![Type::Bool])), json!({ "#tup": [true] }));
    assert_eq!(
        written(Type::Map(Type::Int.into(), Type::Bool.into())),
        json!({ "#map": [[{ "#bigint": "1" }, true]] })
    );
    assert_eq!(written(Type::Record(Vec::new())), json!([true]));
}

#[test]
fn faults_name_their_place() {
    let trace = quint_trace();
    let fault = |pointer: &str, replacement| {
        let mut json = trace.to_itf();
        *json.pointer_mut(pointer).unwrap() = replacement;
        ItfReader::new(&model_of(&trace)).trace(&json).unwrap_err().to_string()
    };
    assert_eq!(fault("/states/1/big", json!(1.5)), "state 1: `big`: expected an integer, found 1.5");
    assert_eq!(fault("/states/0/table/#map", json!([[1]])), "state 0: `table`: expected a key and a value, found [1]");
    assert_eq!(fault("/states/0", json!({})), "state 0: `big`: no value");
    assert_eq!(fault("/loop", json!(2)), "expected the index of a state for `loop`, found 2");
}
