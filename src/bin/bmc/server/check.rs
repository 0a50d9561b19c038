//! A worker's answer to the command CHECK.

use super::grpc::messages::{CmdErrorType, CmdResponse};
use super::source;
use crate::apalache::configuration::flags;
use crate::apalache::question::{Answer, Ignored, Question};
use crate::ending::Exit;
use bmc::{Budget, Error, Outcome, Trace};
use clap::Parser;
use clap::error::{ContextKind, ErrorKind};
use prost::Message;
use serde::Deserialize;
use serde_json::{Value as Json, json};

/// The options that a request may set. None names a file.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Options {
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    ignored: Ignored,
}

#[derive(Deserialize)]
struct Source {
    content: String,
    #[serde(default)]
    aux: Vec<String>,
    format: Option<String>,
}

pub fn answer(configuration: &[u8], budget: &Budget) -> Vec<u8> {
    check(configuration, budget).map_or_else(CmdResponse::message, respond).encode_to_vec()
}

fn check(configuration: &[u8], budget: &Budget) -> Result<Answer, Error> {
    let mut configuration: serde_json::Map<String, Json> = serde_json::from_slice(configuration)
        .map_err(|error| Error::refusal(format!("the configuration is not a JSON object: {error}")))?;
    let Source { content, mut aux, format } =
        serde_json::from_value(configuration.remove("source").unwrap_or_default()).map_err(|_| {
            Error::refusal("`source` must hold the text of the spec as `content`; the server reads no files")
        })?;
    let Options { question, .. } = Options::try_parse_from(flags(&configuration.into(), "checker")?).map_err(refuse)?;
    aux.insert(0, content);
    let spec = source::load(format.as_deref().unwrap_or("tla"), aux, budget)?;
    question.answer(&question.checker(&spec).budget(budget.clone()))
}

fn refuse(usage: clap::Error) -> Error {
    let flag = usage.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let key = flag.trim_start_matches('-').split([' ', '[', '=']).next().unwrap_or_default();
    Error::refusal(match usage.kind() {
        ErrorKind::UnknownArgument => format!("the configuration key `{key}` is not supported in a request"),
        _ => format!("the configuration key `{key}` has an invalid value"),
    })
}

fn respond(Answer { outcomes, .. }: Answer) -> CmdResponse {
    let result = match &outcomes[0] {
        Outcome::Holds { .. } | Outcome::Proved => return CmdResponse::success(),
        Outcome::Violated { .. } => "Error",
        Outcome::Deadlocked { .. } => "Deadlock",
        outcome @ Outcome::Undefined { trace, .. } => {
            return CmdResponse::message(format!("{outcome}\n{trace}").trim_end());
        }
        outcome @ Outcome::Unknown { .. } => return CmdResponse::message(format!("no answer: {outcome}")),
    };
    let traces: Vec<Json> = outcomes.iter().filter_map(Outcome::trace).map(Trace::to_itf).collect();
    let data = json!({ "checking_result": result, "nerrors": traces.len(), "counterexamples": traces });
    let failure =
        json!({ "pass_name": "BoundedChecker", "exit_code": Exit::Counterexample as i32, "error_data": data });
    CmdResponse::failure(CmdErrorType::PassFailure, failure)
}
