//! A worker process: it answers the requests on its standard input, and ends when that is closed.

use super::frame::{self, HEADER_BYTES, Kind};
use super::{check, explore};
use crate::session::STACK_BYTES;
use bmc::{Budget, Checker};
use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::{panic, process, thread};

pub fn serve() -> io::Result<()> {
    let (requests, queue) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        // The listening process must not wait for a thread that has panicked.
        let is_fine = panic::catch_unwind(panic::AssertUnwindSafe(|| answer(queue))).is_ok();
        process::exit(i32::from(!is_fine))
    })?;
    let whole = Budget::default().within_memory(Checker::default_memory());
    let (mut input, mut latest) = (io::stdin().lock(), whole.child(None));
    let mut header = [0; HEADER_BYTES];
    while input.read_exact(&mut header).is_ok() {
        let (kind, length) = frame::parse(header)?;
        let mut request = Vec::new();
        input.by_ref().take(length as u64).read_to_end(&mut request)?;
        if kind == Kind::Cancel {
            latest.cancel();
        } else {
            latest = whole.child(None);
            requests.send((kind, request, latest.clone())).ok();
        }
    }
    Ok(())
}

fn answer(queue: Receiver<(Kind, Vec<u8>, Budget)>) -> io::Result<()> {
    let mut exploration = None;
    for (kind, request, budget) in queue {
        let reply = match kind {
            Kind::Check => check::answer(&request, &budget),
            _ => explore::answer(&mut exploration, &request, &budget),
        };
        let kind = if exploration.is_some() { Kind::Reply } else { Kind::LastReply };
        let mut output = io::stdout().lock();
        output.write_all(&[&frame::header(kind, reply.len())[..], &reply].concat())?;
        output.flush()?;
    }
    Ok(())
}
