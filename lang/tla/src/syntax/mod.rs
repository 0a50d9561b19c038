//! Text to trees.

mod binders;
mod config;
mod expression;
mod lexer;
mod parser;
mod proof;
mod symbols;
mod tree;
mod unit;

pub use config::{Replacement, Setting, Settings};
pub use lexer::module_headers;
pub use parser::{Parser, Texts};
pub use symbols::operator_arity;
pub use tree::*;
