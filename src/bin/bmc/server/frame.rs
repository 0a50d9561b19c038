//! Messages between the listening process and a worker: a kind, a length, and that many bytes.

pub const HEADER_BYTES: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The configuration of a check.
    Check,
    /// A JSON-RPC request.
    Explore,
    /// The client has gone, so the last request should be cancelled.
    Cancel,
    /// A worker's reply.
    Reply,
    /// The reply to a request that leaves the worker nothing to keep.
    LastReply,
}

pub fn header(kind: Kind, length: usize) -> [u8; HEADER_BYTES] {
    let mut header = [kind as u8; HEADER_BYTES];
    header[1..].copy_from_slice(&(length as u64).to_le_bytes());
    header
}

pub fn parse([kind, length @ ..]: [u8; HEADER_BYTES]) -> std::io::Result<(Kind, usize)> {
    let kinds = [Kind::Check, Kind::Explore, Kind::Cancel, Kind::Reply, Kind::LastReply];
    let kind = kinds.into_iter().find(|known| *known as u8 == kind).ok_or(std::io::ErrorKind::InvalidData)?;
    Ok((kind, u64::from_le_bytes(length) as usize))
}
