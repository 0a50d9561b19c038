//! The TLA+ front end of the bmc model checker.
