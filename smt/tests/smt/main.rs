//! Tests of terms and solvers, through the public API.

mod probing;
mod random;
mod rules;
mod solvers;
mod world;
