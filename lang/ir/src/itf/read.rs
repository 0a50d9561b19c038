//! ITF to values and traces.

use super::{ACTION, PICKS};
use crate::{BigInt, Dialect, Expr, ExprKind, HashSet, Kind, Model, Step, Table, Text, Trace, Type, Value, with_stack};
use crate::{Span, Variable};
use serde_json::{Map, Value as Json};

/// Why some JSON is not the ITF that was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ItfError(String);

fn expected(what: &str, found: &Json) -> ItfError {
    ItfError(format!("expected {what}, found {:.60}", found.to_string()))
}

fn array(json: &Json) -> Result<&[Json], ItfError> {
    json.as_array().map(Vec::as_slice).ok_or_else(|| expected("an array", json))
}

fn integer(digits: Option<&str>, json: &Json) -> Result<Value, ItfError> {
    let number = digits.and_then(|digits| digits.parse::<BigInt>().ok());
    number.map(|number| Value::Int(number.into())).ok_or_else(|| expected("an integer", json))
}

fn loop_start(trace: &Json, states: usize) -> Result<Option<usize>, ItfError> {
    let start = trace.get("loop").map(|start| {
        let index = start.as_u64().map(|index| index as usize).filter(|index| *index < states);
        index.ok_or_else(|| expected("the index of a state for `loop`", start))
    });
    start.transpose()
}

fn is_variable(name: &str) -> bool {
    !name.starts_with('#') && name != ACTION && name != PICKS
}

/// What a trace that may leave variables out says of one state.
#[derive(Clone, Debug)]
pub struct PartialStep {
    /// The action that led to it. Never given for the initial state.
    pub action: Option<Text>,
    /// One entry for each variable of the model.
    pub values: Vec<Option<Value>>,
}

impl Trace {
    /// Reads a trace without its spec. The variables are those of the first state, and values print as Quint's do.
    pub fn from_itf(json: &Json) -> Result<Trace, ItfError> {
        let mut model = Model::new("".into(), Dialect::Quint);
        let names = json["states"][0].as_object().into_iter().flat_map(Map::keys).filter(|name| is_variable(name));
        model.variables.extend(names.map(|name| {
            let frozen = json["params"].as_array().is_some_and(|params| params.iter().any(|param| param == name));
            Variable { name: name.as_str().into(), span: Span::NONE, frozen, hint: Type::Unknown }
        }));
        ItfReader::new(&model).trace(json)
    }
}

/// Reads ITF as values of one model.
pub struct ItfReader<'m> {
    model: &'m Model,
    /// ITF writes a model value as a string, so only the model can tell the two apart.
    model_values: HashSet<Text>,
    strings: HashSet<Text>,
}

impl<'m> ItfReader<'m> {
    /// A reader for the values of `model`.
    pub fn new(model: &'m Model) -> ItfReader<'m> {
        let mut reader = ItfReader { model, model_values: HashSet::default(), strings: HashSet::default() };
        let bodies = model.definitions.iter().map(|definition| &definition.body);
        let mut pending: Vec<&Expr> = bodies.chain([&model.init, &model.step]).collect();
        let mut seen = HashSet::default();
        while let Some(expr) = pending.pop() {
            if let ExprKind::Const(value) = expr.kind() {
                reader.note_model_values(value);
            }
            expr.for_each_child(|child| pending.extend(seen.insert(child.id()).then_some(child)));
        }
        reader
    }

    fn note_model_values(&mut self, value: &Value) {
        match value {
            Value::Model(name) => drop(self.model_values.insert(name.clone())),
            Value::Str(text) => drop(self.strings.insert(text.clone())),
            Value::Set(members) => members.iter().for_each(|member| self.note_model_values(member)),
            Value::Table(table) => table.keys().iter().chain(table.values()).for_each(|v| self.note_model_values(v)),
            _ => {}
        }
    }

    /// Reads a trace whose states give every variable a value.
    pub fn trace(&self, json: &Json) -> Result<Trace, ItfError> {
        let mut states: Vec<Step> = Vec::new();
        for (index, state) in array(&json["states"])?.iter().enumerate() {
            let step = self.step(state, states.first());
            states.push(step.map_err(|ItfError(why)| ItfError(format!("state {index}: {why}")))?);
        }
        let loop_start = loop_start(json, states.len())?;
        Ok(Trace { dialect: self.model.dialect, variables: self.model.variables.clone(), states, loop_start })
    }

    /// Reads a trace whose states may leave variables out. The step that closes a lasso is one more entry.
    pub fn partial_trace(&self, json: &Json) -> Result<Vec<PartialStep>, ItfError> {
        let read = |(index, state)| {
            let step = self.partial_step(state).map_err(|ItfError(why)| ItfError(format!("state {index}: {why}")))?;
            Ok(PartialStep { action: step.action.filter(|_| index > 0), ..step })
        };
        let mut steps: Vec<_> = array(&json["states"])?.iter().enumerate().map(read).collect::<Result<_, _>>()?;
        if let Some(start) = loop_start(json, steps.len())? {
            steps.push(PartialStep { action: None, ..steps[start].clone() });
        }
        if steps.is_empty() { Err(expected("at least one state", &json["states"])) } else { Ok(steps) }
    }

    fn partial_step(&self, json: &Json) -> Result<PartialStep, ItfError> {
        let mut values = vec![None; self.model.variables.len()];
        let fields = json.as_object().ok_or_else(|| expected("an object", json))?;
        for (name, value) in fields.iter().filter(|(name, _)| is_variable(name)) {
            let at = self.model.variables.iter().position(|variable| *variable.name == **name);
            let at = at.ok_or_else(|| ItfError(format!("the spec has no variable {name:?}")))?;
            let value = self.value(value, &self.model.variables[at].hint);
            values[at] = Some(value.map_err(|ItfError(why)| ItfError(format!("`{name}`: {why}")))?);
        }
        Ok(PartialStep { action: json[ACTION].as_str().filter(|name| !name.is_empty()).map(Text::from), values })
    }

    fn step(&self, json: &Json, first: Option<&Step>) -> Result<Step, ItfError> {
        let state = self.model.variables.iter().enumerate().map(|(at, variable)| {
            let value = match (json.get(&*variable.name), first) {
                (Some(value), _) => self.value(value, &variable.hint),
                (None, Some(first)) if variable.frozen => Ok(first.state[at].clone()),
                (None, _) => Err(ItfError("no value".to_owned())),
            };
            value.map_err(|ItfError(why)| ItfError(format!("`{}`: {why}", variable.name)))
        });
        let made = json[PICKS].as_object().into_iter().flatten().filter(|(_, pick)| pick["tag"] == "Some");
        let picks = made.map(|(name, pick)| Ok((name.as_str().into(), self.value(&pick["value"], &Type::Unknown)?)));
        let action = json[ACTION].as_str().or(json["#meta"]["action"].as_str()).unwrap_or_default().into();
        Ok(Step { action, picks: picks.collect::<Result<_, _>>()?, state: state.collect::<Result<_, _>>()? })
    }

    /// Reads a value. The hint tells a variant from a record with the fields `tag` and `value`.
    pub fn value(&self, json: &Json, hint: &Type) -> Result<Value, ItfError> {
        with_stack(|| match json {
            Json::Null => Err(expected("a value", json)),
            Json::Bool(value) => Ok(Value::Bool(*value)),
            Json::Number(number) => integer(Some(number.as_str()), json),
            Json::String(text) => {
                let text = Text::from(text.as_str());
                // A configuration may put a model value where the type says string, so the type only breaks a tie.
                let is_string = *hint == Type::Str && self.strings.contains(&text);
                let is_model_value = !is_string && self.model_values.contains(&text);
                Ok(if is_model_value { Value::Model(text) } else { Value::Str(text) })
            }
            Json::Array(items) => self.list(Kind::List, items, hint),
            Json::Object(fields) => match fields.iter().find(|(name, _)| name.starts_with('#')) {
                Some((tag, content)) => self.tagged(tag, content, hint),
                None => self.record(fields, hint),
            },
        })
    }

    fn tagged(&self, tag: &str, content: &Json, hint: &Type) -> Result<Value, ItfError> {
        match tag {
            "#bigint" => integer(content.as_str(), content),
            "#tup" => self.list(Kind::Tuple, array(content)?, hint),
            "#set" => {
                array(content)?.iter().map(|m| self.value(m, hint.key())).collect::<Result<_, _>>().map(Value::Set)
            }
            "#map" => {
                let rows = array(content)?.iter().map(|row| match array(row)? {
                    [key, value] => Ok((self.value(key, hint.key())?, value)),
                    _ => Err(expected("a key and a value", row)),
                });
                self.table(Kind::Map, rows.collect::<Result<Vec<_>, _>>()?, hint)
            }
            _ => Err(ItfError(format!("`{}` cannot be read as a value", tag.escape_debug()))),
        }
    }

    fn record(&self, fields: &Map<String, Json>, hint: &Type) -> Result<Value, ItfError> {
        let may_be_variant = match self.model.dialect {
            Dialect::Quint => !matches!(hint, Type::Record(_)),
            Dialect::Tla => matches!(hint, Type::Variant(_)),
        };
        match (fields.get("tag").and_then(Json::as_str), fields.get("value"), fields.len()) {
            (Some("UNIT"), None, 1) if may_be_variant => self.list(Kind::Tuple, &[], hint),
            (Some(tag), Some(payload), 2) if may_be_variant => {
                self.table(Kind::Variant, [(Value::Str(self.model.tag(&tag.into())), payload)], hint)
            }
            _ => self.table(Kind::Record, fields.iter().map(|(name, value)| (name.as_str().into(), value)), hint),
        }
    }

    fn list(&self, kind: Kind, items: &[Json], hint: &Type) -> Result<Value, ItfError> {
        self.table(kind, (1..).map(Value::from).zip(items), hint)
    }

    fn table<'j>(
        &self,
        kind: Kind,
        rows: impl IntoIterator<Item = (Value, &'j Json)>,
        hint: &Type,
    ) -> Result<Value, ItfError> {
        let kind = if self.model.dialect == Dialect::Tla { Kind::Function } else { kind };
        let rows = rows.into_iter().map(|(key, json)| self.value(json, hint.at(&key)).map(|value| (key, value)));
        Ok(Value::Table(Table::from_pairs(kind, rows.collect::<Result<Vec<_>, _>>()?)))
    }
}
