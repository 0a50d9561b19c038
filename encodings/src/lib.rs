//! Symbolic values and encodings for the bmc model checker.
//!
//! An [`Encoder`] runs a model on symbolic states and returns terms; it never runs a check. An [`Encoding`] decides
//! what those terms look like. A [`Compiler`] fixes the layout of the state, and compiles the step once into a circuit.

mod circuit;
mod encoder;
mod encoding;
mod properties;
mod value;
mod walk;

pub use circuit::{Compiled, Compiler, Purpose};
pub use encoder::{Branch, Condition, Encoder, Oracle, State, Transition};
pub use encoding::{Encoding, encodings};
pub use properties::Properties;
pub use value::Sym;
pub use walk::{Landmark, Picks, Visit, Watch};
