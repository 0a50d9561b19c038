//! The reference evaluator of the bmc model checker.
