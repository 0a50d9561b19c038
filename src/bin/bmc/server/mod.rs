//! `bmc server`: Apalache's two protocols on one loopback port.
//!
//! The listening process only moves bytes. Each check and each exploration has a worker process of its own, so a
//! request that runs for ever, crashes a solver or fills the memory takes nothing else with it.

mod check;
mod explore;
mod frame;
mod grpc;
mod pool;
mod rpc;
mod source;
mod worker;

use crate::ending::{Ending, Exit};
use crate::options::seconds;
use bmc::Error;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::{Request, Response, Version};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use pool::Pool;
use std::convert::Infallible;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tonic::body::Body;

/// The pause after a connection cannot be accepted, which is usually for lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub struct ServerOptions {
    /// The port on 127.0.0.1, or 0 for any free one
    #[arg(long, default_value_t = 8822)]
    port: u16,
    /// Give up on any one request after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Close an exploration that gets no request for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "3600")]
    idle_timeout: Duration,
    /// Answer the listening process on standard input and output
    #[arg(long, hide = true)]
    worker: bool,
}

struct Services {
    grpc: grpc::Service,
    rpc: rpc::Service,
}

impl ServerOptions {
    pub fn run(self) -> Ending {
        let served = if self.worker {
            worker::serve()
        } else {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.and_then(|runtime| runtime.block_on(self.listen()))
        };
        match served {
            Ok(()) => Ending::new(Exit::Ok, "ok"),
            Err(error) => Ending::of_error(Error::refusal(format!("cannot serve on port {}: {error}", self.port))),
        }
    }

    async fn listen(&self) -> io::Result<()> {
        let pool = |what| Pool::new(what, self.timeout, self.idle_timeout);
        let services = Arc::new(Services {
            grpc: grpc::Service::new(pool("checks")),
            rpc: rpc::Service::new(pool("explorations")),
        });
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await?;
        // A launcher may have closed the stream.
        writeln!(io::stdout(), "bmc is listening on {}", listener.local_addr()?).ok();
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            stream.set_nodelay(true).ok();
            let services = services.clone();
            let service = service_fn(move |request| route(services.clone(), request));
            // When a client goes away its requests are dropped, and that cancels their work.
            tokio::spawn(async move {
                auto::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), service).await.ok()
            });
        }
    }
}

async fn route(services: Arc<Services>, request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
    // No browser speaks HTTP/2 without TLS, so only the JSON-RPC side has to tell pages from programs.
    Ok(if request.version() == Version::HTTP_2 && request.uri().path() != rpc::PATH {
        services.grpc.answer(request).await
    } else {
        services.rpc.answer(request).await
    })
}
