//! JSON-RPC over HTTP: who may call, and which worker a call is for.

use super::frame::Kind;
use super::pool::{Pool, Worker};
use flate2::read::GzDecoder;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_ENCODING, CONTENT_TYPE, HOST, HeaderValue, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{Method, Request, Response, StatusCode};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::HashMap;
use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tonic::body::Body;

pub const PATH: &str = "/rpc";
/// The largest request, before and after decompression.
const MOST_BYTES: usize = 128 << 20;

#[derive(Clone, Copy)]
pub enum Code {
    Parse = -32700,
    InvalidRequest = -32600,
    UnknownMethod = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    UnknownSession = -32404,
}

pub struct Fault(pub Code, pub String);

impl Fault {
    pub fn as_json(&self) -> Json {
        json!({ "code": self.0 as i32, "message": self.1 })
    }
}

/// The body of a response.
pub fn reply(id: &Json, result: Result<Json, Fault>) -> Vec<u8> {
    let (key, content) = result.map_or_else(|fault| ("error", fault.as_json()), |result| ("result", result));
    Json::from_iter([("jsonrpc", "2.0".into()), ("id", id.clone()), (key, content)]).to_string().into_bytes()
}

/// As much of a request as it takes to find its worker.
#[derive(Deserialize)]
struct Head {
    #[serde(default)]
    id: Json,
    method: String,
    params: Option<Address>,
}

#[derive(Deserialize)]
struct Address {
    #[serde(rename = "sessionId")]
    session: Option<String>,
}

pub struct Service {
    explorations: Pool,
    sessions: Mutex<HashMap<String, Worker>>,
    opened: AtomicU64,
}

impl Service {
    pub fn new(explorations: Pool) -> Service {
        Service { explorations, sessions: Mutex::default(), opened: AtomicU64::new(0) }
    }

    pub async fn answer(&self, request: Request<Incoming>) -> Response<Body> {
        // Clients send a request again after most HTTP errors, so a call that fails still gets status 200.
        let (status, body) = match refusal(&request) {
            Some((status, why)) => (status, reply(&Json::Null, Err(Fault(Code::InvalidRequest, why.to_owned())))),
            None => match read(request).await {
                Ok((head, body)) => {
                    (StatusCode::OK, self.call(&head, body).await.unwrap_or_else(|fault| reply(&head.id, Err(fault))))
                }
                Err(fault) => (StatusCode::OK, reply(&Json::Null, Err(fault))),
            },
        };
        let mut response = Response::new(Body::new(Full::new(Bytes::from(body))));
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        *response.status_mut() = status;
        response
    }

    async fn call(&self, Head { id, method, params }: &Head, body: Bytes) -> Result<Vec<u8>, Fault> {
        let internal = |message| Fault(Code::Internal, message);
        let session = params.as_ref().and_then(|params| params.session.as_deref()).unwrap_or_default();
        let find = || {
            let worker = self.sessions().get(session).filter(|worker| worker.is_open()).cloned();
            worker.ok_or_else(|| Fault(Code::UnknownSession, format!("there is no open session `{session}`")))
        };
        match method.as_str() {
            "health" => Ok(reply(id, Ok(json!({ "status": "OK" })))),
            "loadSpec" => {
                let worker = self.explorations.start().map_err(internal)?;
                let session = (self.opened.fetch_add(1, Ordering::Relaxed) + 1).to_string();
                let request = [session.as_bytes(), b" ", &body].concat();
                let reply = worker.call(Kind::Explore, request.into()).await.map_err(internal)?;
                let mut sessions = self.sessions();
                sessions.insert(session, worker);
                sessions.retain(|_, worker| worker.is_open());
                Ok(reply)
            }
            "disposeSpec" => {
                find()?.kill();
                self.sessions().remove(session);
                Ok(reply(id, Ok(json!({ "sessionId": session }))))
            }
            _ if session.is_empty() => {
                Err(Fault(Code::UnknownMethod, format!("there is no method `{method}` without a `sessionId`")))
            }
            _ => find()?.call(Kind::Explore, body).await.map_err(internal),
        }
    }

    fn sessions(&self) -> MutexGuard<'_, HashMap<String, Worker>> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Why a request is not even read.
///
/// A browser marks a page's POST with `Origin`, sends JSON to another site only once that has agreed, and keeps the
/// page's own name in `Host` if that name is made to resolve to this machine.
fn refusal(request: &Request<Incoming>) -> Option<(StatusCode, &'static str)> {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let authority = request.uri().authority().cloned().or_else(|| header(HOST).parse::<Authority>().ok());
    let is_local = |host: &str| ["localhost", "127.0.0.1"].iter().any(|local| host.eq_ignore_ascii_case(local));
    let media_type = header(CONTENT_TYPE).split(';').next().unwrap_or_default().trim();
    if request.headers().contains_key(ORIGIN) || !authority.is_some_and(|authority| is_local(authority.host())) {
        Some((StatusCode::FORBIDDEN, "only programs on this machine may call, at localhost or 127.0.0.1"))
    } else if request.uri().path() != PATH {
        Some((StatusCode::NOT_FOUND, "the explorer is at /rpc"))
    } else if request.method() != Method::POST {
        Some((StatusCode::METHOD_NOT_ALLOWED, "use POST"))
    } else if !media_type.eq_ignore_ascii_case("application/json") {
        Some((StatusCode::UNSUPPORTED_MEDIA_TYPE, "the content type must be application/json"))
    } else if !["", "identity", "gzip"].contains(&header(CONTENT_ENCODING)) {
        Some((StatusCode::UNSUPPORTED_MEDIA_TYPE, "the only supported compression is gzip"))
    } else {
        None
    }
}

async fn read(request: Request<Incoming>) -> Result<(Head, Bytes), Fault> {
    let too_large = || Fault(Code::InvalidRequest, format!("a request may have at most {} MiB", MOST_BYTES >> 20));
    let is_compressed = request.headers().get(CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
    // The other way to fail is a broken connection, which gets no reply.
    let mut body = Limited::new(request.into_body(), MOST_BYTES).collect().await.map_err(|_| too_large())?.to_bytes();
    let decode = move || {
        if is_compressed {
            let mut plain = Vec::new();
            let read = GzDecoder::new(&body[..]).take(MOST_BYTES as u64 + 1).read_to_end(&mut plain);
            if read.map_err(|error| Fault(Code::Parse, format!("the request is not gzip: {error}")))? > MOST_BYTES {
                return Err(too_large());
            }
            body = plain.into();
        }
        Ok((serde_json::from_slice(&body).map_err(malformed)?, body))
    };
    tokio::task::spawn_blocking(decode).await.map_err(|error| Fault(Code::Internal, error.to_string()))?
}

pub fn malformed(error: serde_json::Error) -> Fault {
    Fault(if error.is_data() { Code::InvalidRequest } else { Code::Parse }, format!("malformed request: {error}"))
}
