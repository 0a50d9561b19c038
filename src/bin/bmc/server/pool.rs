//! Worker processes, as the listening process sees them.

use super::frame::{self, HEADER_BYTES, Kind};
use hyper::body::Bytes;
use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::timeout;

/// How many checks may run at once, and how many explorations may be open.
const MOST_WORKERS: usize = 64;
/// How long a worker may take to stop a cancelled request, before it is killed.
const GRACE: Duration = Duration::from_secs(2);

pub struct Pool {
    what: &'static str,
    places: Arc<Semaphore>,
    time_limit: Option<Duration>,
    idle_limit: Duration,
}

/// A process that takes one request at a time. It ends once all its handles are dropped.
#[derive(Clone)]
pub struct Worker {
    calls: mpsc::Sender<Call>,
    task: AbortHandle,
    time_limit: Option<Duration>,
}

struct Call {
    kind: Kind,
    request: Bytes,
    reply: oneshot::Sender<Vec<u8>>,
}

impl Pool {
    pub fn new(what: &'static str, time_limit: Option<Duration>, idle_limit: Duration) -> Pool {
        Pool { what, places: Arc::new(Semaphore::new(MOST_WORKERS)), time_limit, idle_limit }
    }

    pub fn start(&self) -> Result<Worker, String> {
        let place = self.places.clone().try_acquire_owned();
        let place = place.map_err(|_| format!("the server is at its limit of {MOST_WORKERS} {}", self.what))?;
        let process = Process::spawn().map_err(|error| format!("the server cannot start a worker: {error}"))?;
        let ((calls, queue), idle_limit) = (mpsc::channel(1), self.idle_limit);
        let task = tokio::spawn(async move {
            process.serve(queue, idle_limit).await.ok();
            drop(place);
        });
        Ok(Worker { calls, task: task.abort_handle(), time_limit: self.time_limit })
    }
}

impl Worker {
    /// The worker's reply. Dropping the future cancels the request.
    pub async fn call(&self, kind: Kind, request: Bytes) -> Result<Vec<u8>, String> {
        let (reply, answer) = oneshot::channel();
        self.calls.send(Call { kind, request, reply }).await.ok();
        match timeout(self.time_limit.unwrap_or(Duration::MAX), answer).await {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(_)) => Err("the worker process ended without an answer, perhaps for lack of memory".to_owned()),
            Err(_) => Err("no answer: the server's time limit was reached".to_owned()),
        }
    }

    pub fn is_open(&self) -> bool {
        !self.calls.is_closed()
    }

    /// Ends the process now, whatever it is doing.
    pub fn kill(&self) {
        self.task.abort();
    }
}

struct Process {
    input: ChildStdin,
    output: ChildStdout,
    _killed_on_drop: Child,
}

impl Process {
    fn spawn() -> io::Result<Process> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["server", "--worker"]).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Process { input, output, _killed_on_drop: child })
    }

    async fn serve(mut self, mut queue: mpsc::Receiver<Call>, idle_limit: Duration) -> io::Result<()> {
        while let Some(Call { kind, request, mut reply }) = timeout(idle_limit, queue.recv()).await? {
            if reply.is_closed() {
                continue;
            }
            send(&mut self.input, kind, &request).await?;
            let mut received = std::pin::pin!(receive(&mut self.output));
            let (kind, answer) = tokio::select! {
                answer = &mut received => answer?,
                () = reply.closed() => {
                    send(&mut self.input, Kind::Cancel, &[]).await?;
                    timeout(GRACE, received).await??
                }
            };
            if kind == Kind::LastReply {
                queue.close();
            }
            reply.send(answer).ok();
        }
        Ok(())
    }
}

async fn send(input: &mut ChildStdin, kind: Kind, bytes: &[u8]) -> io::Result<()> {
    input.write_all(&[&frame::header(kind, bytes.len()), bytes].concat()).await?;
    input.flush().await
}

async fn receive(output: &mut ChildStdout) -> io::Result<(Kind, Vec<u8>)> {
    let mut header = [0; HEADER_BYTES];
    output.read_exact(&mut header).await?;
    let (kind, length) = frame::parse(header)?;
    let mut bytes = Vec::new();
    output.take(length as u64).read_to_end(&mut bytes).await?;
    if bytes.len() == length { Ok((kind, bytes)) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
