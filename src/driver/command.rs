//! A driver in another process, which gets a line of JSON for each step and answers with one.

use super::{Driver, Fault};
use bmc_ir::{Budget, Step, Trace, Type, Variable};
use serde_json::{Value as Json, json};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

/// How often the budget and the process are looked at.
const POLL: Duration = Duration::from_millis(2);
const LONGEST_ANSWER: u64 = 64 << 20;

/// A process that follows one trace. Dropping this kills it.
pub struct CommandDriver {
    process: Child,
    /// `None` once its input is closed.
    requests: Option<Sender<String>>,
    answers: Receiver<Vec<u8>>,
    variables: Vec<Variable>,
    index: usize,
    patience: Duration,
    budget: Budget,
}

impl CommandDriver {
    /// Starts a process for a trace. It hangs if an answer, or its exit at the end, takes longer than `patience`.
    pub fn spawn(
        command: &mut Command,
        trace: &Trace,
        patience: Duration,
        budget: Budget,
    ) -> io::Result<CommandDriver> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let ((requests, asked), (answered, answers)) = (mpsc::channel(), mpsc::channel());
        let (requests, variables) = (Some(requests), trace.variables.clone());
        let driver = CommandDriver { process, requests, answers, variables, index: 0, patience, budget };
        // Writing can block as well as reading, so both happen on a thread that can be left behind.
        thread::Builder::new().spawn(move || pipes.map(|(input, output)| converse(input, output, asked, answered)))?;
        Ok(driver)
    }

    fn check_time(&self, since: Instant) -> Result<(), Fault> {
        self.budget.check()?;
        if since.elapsed() > self.patience { Err(Fault::Hang(self.patience)) } else { Ok(()) }
    }

    fn exit_status(&mut self, since: Instant) -> Result<ExitStatus, Fault> {
        self.requests = None;
        loop {
            let status = self.process.try_wait().map_err(|error| Fault::Error(error.to_string()))?;
            // Ctrl-C reaches the process too, and is not its fault.
            self.budget.check()?;
            match status {
                Some(status) => return Ok(status),
                None => self.check_time(since)?,
            }
            thread::sleep(POLL);
        }
    }

    fn request(&self, step: &Step) -> Json {
        let picks = step.picks.iter().map(|(name, value)| (&**name, value.to_itf(&Type::Unknown)));
        let state = self.variables.iter().zip(&step.state).map(|(own, value)| (&*own.name, value.to_itf(&own.hint)));
        json!({
            "index": self.index,
            "action": &*step.action,
            "picks": Json::from_iter(picks),
            "state": Json::from_iter(state),
        })
    }
}

impl Driver for CommandDriver {
    fn step(&mut self, step: &Step) -> Result<Json, Fault> {
        let since = Instant::now();
        // If the process is gone, waiting for its answer says so.
        self.requests.iter().for_each(|requests| _ = requests.send(format!("{}\n", self.request(step))));
        self.index += 1;
        loop {
            match self.answers.recv_timeout(POLL) {
                Ok(line) => return parse(&line),
                Err(RecvTimeoutError::Timeout) => self.check_time(since)?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Fault::Crash(format!("it ended with no answer, {}", self.exit_status(since)?)));
                }
            }
        }
    }

    fn finish(&mut self) -> Result<(), Fault> {
        let status = self.exit_status(Instant::now())?;
        if status.success() { Ok(()) } else { Err(Fault::Crash(format!("it ended after the last step, {status}"))) }
    }
}

impl Drop for CommandDriver {
    fn drop(&mut self) {
        // Either fails only if the process has ended already.
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn converse(
    mut input: ChildStdin,
    output: ChildStdout,
    asked: Receiver<String>,
    answered: Sender<Vec<u8>>,
) -> io::Result<()> {
    let mut output = BufReader::new(output);
    for request in asked {
        input.write_all(request.as_bytes())?;
        let mut line = Vec::new();
        if output.by_ref().take(LONGEST_ANSWER).read_until(b'\n', &mut line)? == 0 || answered.send(line).is_err() {
            return Ok(());
        }
    }
    drop(input);
    // What the process prints as it ends must not block it or break its pipe.
    io::copy(&mut output, &mut io::sink()).map(drop)
}

fn parse(line: &[u8]) -> Result<Json, Fault> {
    if line.len() as u64 >= LONGEST_ANSWER {
        return Err(Fault::Error(format!("the driver's answer is longer than {} MiB", LONGEST_ANSWER >> 20)));
    }
    let answer: Json = serde_json::from_slice(line).map_err(|error| {
        let text: String = String::from_utf8_lossy(line).trim().chars().take(60).collect();
        Fault::Error(format!("the driver's answer {text:?} is not JSON: {error}"))
    })?;
    match answer.get("#error") {
        Some(error) => Err(Fault::Error(format!("the driver reported {error}"))),
        None => Ok(answer),
    }
}
