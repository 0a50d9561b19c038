//! Why a trace ends badly, in text and in JSON.

use crate::ending::Ending;
use bmc::{Explanation, Reason, Text, Value};
use serde_json::{Value as Json, json};

pub fn add_to(ending: Ending, explanation: Option<&Explanation>) -> Ending {
    let Some(explanation) = explanation else { return ending };
    let reasons = Json::from_iter(explanation.reasons.iter().map(|reason| as_json(explanation, reason)));
    explanation.to_string().lines().fold(ending, Ending::note).field("reasons", reasons)
}

fn as_json(explanation: &Explanation, reason: &Reason) -> Json {
    let show = |value: &Value| value.display(explanation.dialect).to_string();
    let named = |name: &str, value| json!({ "name": name, "value": show(value) });
    let position = reason.position.as_ref();
    json!({
        "action": reason.action.as_deref(),
        "file": position.map(|at| &at.file),
        "line": position.map(|at| at.line),
        "column": position.map(|at| at.column),
        "text": reason.text,
        "is": reason.fact.to_string(),
        "within": Json::from_iter(reason.within.iter().map(|name: &Text| &**name)),
        "bindings": Json::from_iter(reason.bindings.iter().map(|(name, value)| named(name, value))),
        "given": Json::from_iter(reason.given.iter().map(|(text, truth)| json!({ "text": text, "is": truth.to_string() }))),
        "values": Json::from_iter(reason.values.iter().map(|(text, value)| named(text, value))),
        "misfit": reason.misfit.as_ref().map(|(part, set)| json!({ "value": show(part), "set": show(set) })),
        "causes": Json::from_iter(reason.causes.iter().map(|cause| as_json(explanation, cause))),
    })
}
