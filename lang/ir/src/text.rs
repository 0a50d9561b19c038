//! Shared strings that compare and hash in constant time in the common case.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// An immutable string, ordered by its bytes unless it is [ranked](Text::ranked). Equal strings compare fastest when they share one allocation.
#[derive(Clone)]
pub struct Text(Arc<Inner>);

#[derive(Clone, PartialEq, Eq)]
struct Inner {
    hash: u64,
    /// The rank, or else the first eight bytes, big-endian, so that most comparisons need no more.
    prefix: u64,
    text: Box<str>,
}

impl Text {
    /// A name that sorts by its rank first. It reads as this one, but equals only names of the same rank.
    pub fn ranked(&self, rank: usize) -> Text {
        Text(Arc::new(Inner { prefix: rank as u64, ..Inner::clone(&self.0) }))
    }

    /// An equal text with a reference count of its own.
    pub fn unshared(&self) -> Text {
        Text(Arc::new(Inner::clone(&self.0)))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        let mut prefix = [0; 8];
        prefix.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
        let hash = rustc_hash::FxBuildHasher.hash_one(text);
        Text(Arc::new(Inner { hash, prefix: u64::from_be_bytes(prefix), text: text.into() }))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Text {
        text.as_str().into()
    }
}

impl Deref for Text {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Text) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || *self.0 == *other.0
    }
}

impl Eq for Text {}

impl Ord for Text {
    #[inline]
    fn cmp(&self, other: &Text) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) {
            return Ordering::Equal;
        }
        self.0.prefix.cmp(&other.0.prefix).then_with(|| self.0.text.cmp(&other.0.text))
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Text) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.text.fmt(f)
    }
}
