//! A worker's answers to the explorer's JSON-RPC methods.

use super::rpc::{Code, Fault, malformed, reply};
use super::source;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bmc::{Budget, Checker, Error, ExploreError, Explorer, Invariant, Snapshot, Text, Transition};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::time::{Duration, Instant};

pub struct Exploration {
    session: String,
    explorer: Explorer,
}

/// Answers a request. The first loads a spec, and has the session's name and a space in front of it.
pub fn answer(exploration: &mut Option<Exploration>, mut request: &[u8], budget: &Budget) -> Vec<u8> {
    let mut session = &b""[..];
    if exploration.is_none() {
        (session, request) = request.split_at(request.iter().position(|byte| *byte == b' ').unwrap_or(0));
    }
    let call: Json = match serde_json::from_slice(request) {
        Ok(call) => call,
        Err(error) => return reply(&Json::Null, Err(malformed(error))),
    };
    let result = match exploration {
        Some(exploration) if call["method"] == "applyInOrder" => exploration.apply_in_order(&call["params"], budget),
        Some(exploration) => exploration.call(&call, budget),
        None => load(&call["params"], budget).map(|explorer| {
            exploration.insert(Exploration { session: String::from_utf8_lossy(session).into(), explorer }).describe()
        }),
    };
    reply(&call["id"], result)
}

fn invalid(message: impl ToString) -> Fault {
    Fault(Code::InvalidParams, message.to_string())
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault(if let Error::Rejected(_) = error { Code::InvalidParams } else { Code::Internal }, error.to_string())
    }
}

impl From<ExploreError> for Fault {
    fn from(error: ExploreError) -> Fault {
        Fault(if let ExploreError::Misuse(_) = error { Code::InvalidParams } else { Code::Internal }, error.to_string())
    }
}

fn optional<'j, T: Deserialize<'j>>(params: &'j Json, name: &str) -> Result<Option<T>, Fault> {
    Option::deserialize(&params[name]).map_err(|error| invalid(format!("`{name}`: {error}")))
}

fn required<'j, T: Deserialize<'j>>(params: &'j Json, name: &str) -> Result<T, Fault> {
    optional(params, name)?.ok_or_else(|| invalid(format!("`{name}` is missing")))
}

/// `None` if a limit was hit, which the protocol has a word for.
fn known<T>(answer: Result<T, ExploreError>) -> Result<Option<T>, Fault> {
    match answer {
        Err(ExploreError::Stopped(_)) => Ok(None),
        answer => Ok(Some(answer?)),
    }
}

fn word(answer: Option<bool>, yes: &'static str, no: &'static str) -> &'static str {
    answer.map_or("UNKNOWN", |answer| if answer { yes } else { no })
}

fn load(params: &Json, budget: &Budget) -> Result<Explorer, Fault> {
    let decode = |source: &str| {
        // The `base64` command breaks its lines.
        let bytes = BASE64_STANDARD.decode(source.split_ascii_whitespace().collect::<String>());
        Ok(String::from_utf8_lossy(&bytes.map_err(|error| invalid(format!("`sources`: {error}")))?).into_owned())
    };
    let texts = required::<Vec<&str>>(params, "sources")?.into_iter().map(decode).collect::<Result<_, Fault>>()?;
    let spec = source::load(optional(params, "format")?.unwrap_or("tla"), texts, budget)?;
    let invariants: Vec<&str> = optional(params, "invariants")?.unwrap_or_default();
    let mut checker = Checker::new(&spec).no_invariants().budget(budget.clone());
    checker = optional::<&str>(params, "init")?.into_iter().fold(checker, Checker::init);
    checker = optional::<&str>(params, "next")?.into_iter().fold(checker, Checker::step);
    checker = invariants.iter().copied().fold(checker, Checker::invariant);
    Ok(checker.explore(&[optional(params, "exports")?.unwrap_or_default(), invariants].concat())?)
}

impl Exploration {
    fn describe(&self) -> Json {
        // A part with no label goes by its name.
        let entry = |(index, (name, labels)): (usize, (&Text, &Vec<Text>))| {
            let labels = if labels.is_empty() { std::slice::from_ref(name) } else { labels };
            json!({ "index": index, "labels": Json::from_iter(labels.iter().map(|label| &**label)) })
        };
        let transitions = |all: &[Transition]| -> Json {
            all.iter().map(|transition| (&transition.name, &transition.labels)).enumerate().map(entry).collect()
        };
        let invariants = |of_steps| -> Json {
            self.invariants(of_steps).map(|(_, own)| (&own.name, &own.labels)).enumerate().map(entry).collect()
        };
        let parameters = json!({
            "initTransitions": transitions(self.explorer.initial_transitions()),
            "nextTransitions": transitions(self.explorer.step_transitions()),
            "stateInvariants": invariants(false),
            "actionInvariants": invariants(true),
        });
        json!({ "sessionId": self.session, "snapshotId": self.explorer.snapshot().0, "specParameters": parameters })
    }

    /// The protocol numbers the two kinds apart.
    fn invariants(&self, of_steps: bool) -> impl Iterator<Item = (usize, &Invariant)> {
        self.explorer.invariants().iter().enumerate().filter(move |(_, invariant)| invariant.reads_step == of_steps)
    }

    fn apply_in_order(&mut self, params: &Json, budget: &Budget) -> Result<Json, Fault> {
        let mut results = Vec::new();
        for call in params["calls"].as_array().ok_or_else(|| invalid("`calls` must be an array"))? {
            let (result, error) = match self.call(call, budget) {
                Ok(result) => (result, Json::Null),
                Err(fault) => (Json::Null, fault.as_json()),
            };
            results.push(json!({ "ok": error.is_null(), "method": call["method"], "result": result, "error": error }));
            if !error.is_null() || budget.check().is_err() {
                break;
            }
        }
        Ok(json!({ "calls": results }))
    }

    fn call(&mut self, call: &Json, budget: &Budget) -> Result<Json, Fault> {
        let params = &call["params"];
        let seconds = optional::<u32>(params, "timeoutSec")?.filter(|seconds| *seconds > 0);
        self.explorer
            .set_budget(budget.child(seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()))));
        let mut result = match required(call, "method")? {
            "assumeTransition" => {
                let transition = required(params, "transitionId")?;
                let status = self.assume(params, |explorer| explorer.assume_transition(transition))?;
                json!({ "transitionId": transition, "status": status })
            }
            "assumeState" => {
                let values = self.explorer.read_state(&params["equalities"])?;
                json!({ "status": self.assume(params, |explorer| explorer.assume_state(&values))? })
            }
            "nextStep" => self.explorer.next_step().map(|()| json!({ "newStepNo": self.explorer.states() }))?,
            "checkInvariant" => self.check_invariant(params)?,
            "query" => self.query(params)?,
            "nextModel" => self.next_model(required(params, "operator")?)?,
            "rollback" => self.explorer.rollback(Snapshot(required(params, "snapshotId")?)).map(|()| json!({}))?,
            "compact" => self.explorer.compact(Snapshot(required(params, "snapshotId")?)).map(|()| json!({}))?,
            other => return Err(Fault(Code::UnknownMethod, format!("there is no method `{other}`"))),
        };
        result["sessionId"] = self.session.as_str().into();
        result["snapshotId"] = self.explorer.snapshot().0.into();
        Ok(result)
    }

    /// Makes an assumption, and takes it back if it is checked and fails.
    fn assume(
        &mut self,
        params: &Json,
        assume: impl FnOnce(&mut Explorer) -> Result<(), ExploreError>,
    ) -> Result<&'static str, Fault> {
        let (before, is_checked) = (self.explorer.snapshot(), optional(params, "checkEnabled")?.unwrap_or(true));
        assume(&mut self.explorer)?;
        let answer = if is_checked { known(self.explorer.is_possible()) } else { Ok(None) };
        if let Ok(Some(false)) | Err(_) = answer {
            self.explorer.rollback(before)?;
        }
        Ok(word(answer?, "ENABLED", "DISABLED"))
    }

    fn check_invariant(&mut self, params: &Json) -> Result<Json, Fault> {
        let (id, kind) = (required(params, "invariantId")?, optional(params, "kind")?.unwrap_or("STATE"));
        let found = self.invariants(kind == "ACTION").nth(id).filter(|_| ["STATE", "ACTION"].contains(&kind));
        let (invariant, _) = found.ok_or_else(|| invalid(format!("there is no invariant {id} of the kind {kind}")))?;
        let violation = known(self.explorer.check_invariant(invariant))?;
        let status = word(violation.as_ref().map(Option::is_some), "VIOLATED", "SATISFIED");
        Ok(json!({ "invariantStatus": status, "trace": violation.flatten().map(|trace| trace.to_itf()) }))
    }

    fn query(&mut self, params: &Json) -> Result<Json, Fault> {
        let mut result = json!({ "trace": null, "state": null, "operatorValue": null });
        for kind in required::<Vec<&str>>(params, "kinds")? {
            match kind {
                "TRACE" => result["trace"] = self.explorer.trace()?.map(|trace| trace.to_itf()).into(),
                "STATE" => result["state"] = self.last_state()?.into(),
                "OPERATOR" => {
                    let operator = required(params, "operator")?;
                    let hint = self.explorer.hint(operator)?;
                    result["operatorValue"] = self.explorer.value(operator)?.map(|value| value.to_itf(&hint)).into();
                }
                other => return Err(invalid(format!("there is no kind of query `{other}`"))),
            }
        }
        Ok(result)
    }

    fn last_state(&mut self) -> Result<Option<Json>, Fault> {
        let Some(mut trace) = self.explorer.trace()?.filter(|trace| !trace.states.is_empty()) else { return Ok(None) };
        let index = trace.steps();
        trace.states.drain(..index);
        let mut state = trace.to_itf()["states"][0].take();
        state["#meta"]["index"] = index.into();
        Ok(Some(state))
    }

    fn next_model(&mut self, operator: &str) -> Result<Json, Fault> {
        let (hint, old) = (self.explorer.hint(operator)?, known(self.explorer.next_model(operator))?);
        let has_old = old.as_ref().map(Option::is_some);
        let has_next = if has_old == Some(true) { known(self.explorer.is_possible())? } else { has_old };
        Ok(json!({
            "oldValue": old.flatten().map(|value| value.to_itf(&hint)),
            "hasOld": word(has_old, "TRUE", "FALSE"),
            "hasNext": word(has_next, "TRUE", "FALSE"),
        }))
    }
}
