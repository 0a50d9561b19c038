//! Terms and solvers for the bmc model checker.
