//! Quint's JSON IR.

#![no_main]

use bmc_fuzz::{budget, exercise, lower};

libfuzzer_sys::fuzz_target!(|text: &str| exercise(bmc_quint::load_json("main.json", text, &budget()).and_then(lower)));
