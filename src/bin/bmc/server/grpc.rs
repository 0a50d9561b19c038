//! The gRPC service that `quint verify` calls.

use super::frame::Kind;
use super::pool::Pool;
use hyper::body::Incoming;
use messages::{Cmd, CmdError, CmdErrorType, CmdRequest, CmdResponse, Empty, cmd_response};
use prost::Message;
use serde_json::{Value as Json, json};
use std::pin::Pin;
use tonic::body::Body;
use tonic::codegen::Service as _;
use tonic::server::{Grpc, UnaryService};
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

/// The largest request. Quint sends nearly 200 MB for some real specs, and Node cannot make a longer string than this.
const MOST_BYTES: usize = 512 << 20;

pub mod messages {
    include!(concat!(env!("OUT_DIR"), "/shai.cmd_executor.rs"));
}

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

pub struct Service {
    checks: Pool,
}

impl Service {
    pub fn new(checks: Pool) -> Service {
        Service { checks }
    }

    pub async fn answer(&self, request: hyper::Request<Incoming>) -> hyper::Response<Body> {
        match request.uri().path() {
            "/shai.cmdExecutor.CmdExecutor/run" => {
                Grpc::new(ProstCodec::default()).max_decoding_message_size(MOST_BYTES).unary(Run(self), request).await
            }
            "/shai.cmdExecutor.CmdExecutor/ping" => Grpc::new(ProstCodec::default()).unary(Ping, request).await,
            // Reflection also answers every unknown method, as unimplemented.
            _ => {
                let builder = tonic_reflection::server::Builder::configure();
                match builder.register_encoded_file_descriptor_set(DESCRIPTORS).build_v1alpha() {
                    Ok(mut reflection) => reflection.call(request).await.unwrap_or_else(|never| match never {}),
                    Err(error) => Status::internal(error.to_string()).into_http(),
                }
            }
        }
    }

    async fn run(&self, CmdRequest { cmd, config }: CmdRequest) -> Result<CmdResponse, String> {
        match Cmd::try_from(cmd).map_err(|error| error.to_string())? {
            Cmd::Check => {
                let reply = self.checks.start()?.call(Kind::Check, config.into()).await?;
                CmdResponse::decode(&reply[..]).map_err(|error| error.to_string())
            }
            other => Err(format!("bmc does not support Apalache's command {}, only CHECK", other.as_str_name())),
        }
    }
}

impl CmdResponse {
    pub fn success() -> CmdResponse {
        CmdResponse { result: Some(cmd_response::Result::Success("{}".to_owned())) }
    }

    pub fn failure(kind: CmdErrorType, data: Json) -> CmdResponse {
        let error = CmdError { error_type: kind.into(), data: data.to_string() };
        CmdResponse { result: Some(cmd_response::Result::Failure(error)) }
    }

    /// A failure that Quint shows as it is.
    pub fn message(message: impl ToString) -> CmdResponse {
        CmdResponse::failure(CmdErrorType::Unexpected, json!({ "msg": message.to_string() }))
    }
}

struct Run<'s>(&'s Service);

impl<'s> UnaryService<CmdRequest> for Run<'s> {
    type Response = CmdResponse;
    type Future = Pin<Box<dyn Future<Output = Result<Response<CmdResponse>, Status>> + Send + 's>>;

    fn call(&mut self, request: Request<CmdRequest>) -> Self::Future {
        let response = self.0.run(request.into_inner());
        Box::pin(async { Ok(Response::new(response.await.unwrap_or_else(CmdResponse::message))) })
    }
}

struct Ping;

impl UnaryService<Empty> for Ping {
    type Response = Empty;
    type Future = std::future::Ready<Result<Response<Empty>, Status>>;

    fn call(&mut self, _: Request<Empty>) -> Self::Future {
        std::future::ready(Ok(Response::new(Empty {})))
    }
}
