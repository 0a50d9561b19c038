//! One shared `Text` for each distinct string, so that equal strings compare by address.

use bmc_ir::{HashSet, Text};
use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

#[derive(Clone, Default)]
pub struct Words(HashSet<Word>);

/// A `Text` that hashes as its characters do.
#[derive(Clone, PartialEq, Eq)]
struct Word(Text);

impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        str::hash(&self.0, state);
    }
}

impl Borrow<str> for Word {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Words {
    pub fn intern(&mut self, text: &str) -> Text {
        self.0.get_or_insert_with(text, |text| Word(text.into())).0.clone()
    }
}
