//! TLC configurations of one spec.

#![no_main]

const SPEC: &str = include_str!("../../testdata/tla/Cache.tla");

libfuzzer_sys::fuzz_target!(|text: &str| bmc_fuzz::exercise(bmc_fuzz::tla(SPEC, Some(text))));
