//! Quint source.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| bmc_fuzz::exercise(bmc_fuzz::quint(text)));
