//! A symbolic bounded model checker for Quint and TLA+.
