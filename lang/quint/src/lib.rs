//! The Quint front end of the bmc model checker.
