//! The Informal Trace Format, the JSON in which Quint and Apalache exchange values and traces.

mod read;
mod write;

pub use read::{ItfError, ItfReader, PartialStep};

use crate::{Type, Value};

const ACTION: &str = "mbt::actionTaken";
const PICKS: &str = "mbt::nondetPicks";

impl Type {
    /// The hint for the members of a set, or the keys of a map.
    fn key(&self) -> &Type {
        match self {
            Type::Set(key) | Type::Map(key, _) => key,
            _ => &Type::Unknown,
        }
    }

    /// The hint for the value under `key`.
    fn at(&self, key: &Value) -> &Type {
        let found = match (self, key) {
            (Type::List(item) | Type::Map(_, item), _) => Some(&**item),
            (Type::Tuple(items), Value::Int(position)) => {
                position.small().and_then(|position| items.get(usize::try_from(position).ok()?.checked_sub(1)?))
            }
            (Type::Record(fields) | Type::Variant(fields), Value::Str(name)) => {
                fields.iter().find(|(field, _)| **field == **name).map(|(_, hint)| hint)
            }
            _ => None,
        };
        found.unwrap_or(&Type::Unknown)
    }
}
