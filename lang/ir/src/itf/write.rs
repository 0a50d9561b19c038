//! Values and traces to ITF.

use super::{ACTION, PICKS};
use crate::print::bare;
use crate::{Dialect, IndexSet, Kind, Step, Table, Text, Trace, Type, Value, with_stack};
use serde_json::{Map, Value as Json};

impl Value {
    /// The value in ITF. The hint says whether a TLA+ function is a tuple, a sequence, a record or a map.
    pub fn to_itf(&self, hint: &Type) -> Json {
        with_stack(|| match self {
            Value::Bool(value) => Json::from(*value),
            Value::Int(value) => tagged("#bigint", value.to_string()),
            Value::Str(text) | Value::Model(text) => Json::from(&**text),
            Value::Set(members) => tagged("#set", Json::from_iter(members.iter().map(|m| m.to_itf(hint.key())))),
            Value::Table(table) => table_to_itf(table, hint),
            Value::Lazy(_) | Value::Operator(_) => tagged("#unserializable", self.display(Dialect::Tla).to_string()),
        })
    }
}

fn tagged(tag: &str, content: impl Into<Json>) -> Json {
    Json::from_iter([(tag, content)])
}

fn variant(tag: &str, payload: Json) -> Json {
    Json::from_iter([("tag", tag.into()), ("value", payload)])
}

/// What a TLA+ function is written as: what the hint says if the function fits it, else what its keys suggest.
fn kind_of_function(table: &Table, hint: &Type) -> Kind {
    let has_names = || table.keys().iter().all(|key| matches!(key, Value::Str(name) if !name.starts_with('#')));
    match hint {
        Type::Map(..) => Kind::Map,
        Type::Tuple(_) if table.is_list() => Kind::Tuple,
        Type::Record(_) if has_names() => Kind::Record,
        Type::Variant(_) if has_names() && table.values().len() == 1 => Kind::Variant,
        _ if table.is_list() => Kind::List,
        _ if has_names() => Kind::Record,
        _ => Kind::Map,
    }
}

fn table_to_itf(table: &Table, hint: &Type) -> Json {
    let kind = if table.kind() == Kind::Function { kind_of_function(table, hint) } else { table.kind() };
    let rows = table.iter().map(|(key, value)| (value.to_itf(hint.at(&key)), key));
    match kind {
        Kind::List => rows.map(|(value, _)| value).collect(),
        Kind::Tuple => tagged("#tup", Json::from_iter(rows.map(|(value, _)| value))),
        Kind::Record => rows.map(|(value, key)| (bare(&key), value)).collect(),
        Kind::Variant => rows.map(|(payload, tag)| variant(&bare(&tag), payload)).next().unwrap_or_default(),
        Kind::Map | Kind::Function => {
            tagged("#map", Json::from_iter(rows.map(|(value, key)| vec![key.to_itf(hint.key()), value])))
        }
    }
}

impl Trace {
    /// The trace in ITF.
    pub fn to_itf(&self) -> Json {
        self.itf(&[], |_| Vec::new())
    }

    /// The trace in ITF, with `mbt::actionTaken` and `mbt::nondetPicks` in each state, as model-based testing needs.
    pub fn to_itf_with_actions(&self) -> Json {
        let names: IndexSet<&Text> = self.states.iter().flat_map(|step| &step.picks).map(|(name, _)| name).collect();
        self.itf(&[ACTION, PICKS], |step| {
            let pick = |name: &Text| match step.pick(name) {
                Some(value) => variant("Some", value.to_itf(&Type::Unknown)),
                None => variant("None", tagged("#tup", Json::Array(Vec::new()))),
            };
            vec![Json::from(&*step.action), names.iter().map(|name| (name.to_string(), pick(name))).collect()]
        })
    }

    fn itf(&self, extra_names: &[&str], extra_values: impl Fn(&Step) -> Vec<Json>) -> Json {
        let names = |frozen| self.variables.iter().filter(move |v| v.frozen == frozen).map(|v| &*v.name);
        let states = self.states.iter().enumerate().map(|(index, step)| {
            let meta = Json::from_iter([("index", Json::from(index)), ("action", Json::from(&*step.action))]);
            let values = self.variables.iter().zip(&step.state).map(|(v, value)| (&*v.name, value.to_itf(&v.hint)));
            let extras = extra_names.iter().copied().zip(extra_values(step));
            Json::from_iter([("#meta", meta)].into_iter().chain(values).chain(extras))
        });
        let mut trace = Map::new();
        trace.insert("#meta".into(), self.itf_meta());
        if names(true).next().is_some() {
            trace.insert("params".into(), names(true).collect());
        }
        trace.insert("vars".into(), names(false).chain(extra_names.iter().copied()).collect());
        trace.insert("states".into(), states.collect());
        trace.extend(self.loop_start.map(|start| ("loop".into(), start.into())));
        trace.into()
    }

    fn itf_meta(&self) -> Json {
        let types = self.variables.iter().map(|variable| Some((&*variable.name, type_name(&variable.hint)?)));
        let types = types.collect::<Option<Json>>().map(|types| ("varTypes", types));
        [("format", Json::from("ITF"))].into_iter().chain(types).collect()
    }
}

/// A type in Apalache's syntax, if all of it is known.
fn type_name(hint: &Type) -> Option<String> {
    let joined = |parts: Vec<Option<String>>, by| Some(parts.into_iter().collect::<Option<Vec<_>>>()?.join(by));
    Some(match hint {
        Type::Unknown => return None,
        Type::Bool => "Bool".to_owned(),
        Type::Int => "Int".to_owned(),
        Type::Str => "Str".to_owned(),
        Type::Opaque(name) => name.to_string(),
        Type::Set(member) => format!("Set({})", type_name(member)?),
        Type::List(item) => format!("Seq({})", type_name(item)?),
        Type::Map(key, value) => format!("({} -> {})", type_name(key)?, type_name(value)?),
        Type::Tuple(items) if items.is_empty() => "UNIT".to_owned(),
        Type::Tuple(items) => format!("<<{}>>", joined(items.iter().map(type_name).collect(), ", ")?),
        Type::Record(fields) => {
            let fields = fields.iter().map(|(name, hint)| Some(format!("{name}: {}", type_name(hint)?)));
            format!("{{ {} }}", joined(fields.collect(), ", ")?)
        }
        Type::Variant(cases) => {
            joined(cases.iter().map(|(tag, hint)| Some(format!("{tag}({})", type_name(hint)?))).collect(), " | ")?
        }
    })
}
