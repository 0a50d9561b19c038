//! Symbolic values and encodings for the bmc model checker.
