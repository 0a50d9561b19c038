//! Traces in ITF, which are read with and without a spec, shown and written.

#![no_main]

use bmc_ir::{ItfReader, Model, Trace};
use std::sync::LazyLock;

static MODEL: LazyLock<Model> =
    LazyLock::new(|| bmc_fuzz::quint(include_str!("../../examples/bank.qnt")).expect("a valid spec"));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let json = serde_json::from_str(text).unwrap_or_default();
    for trace in [ItfReader::new(&MODEL).trace(&json), Trace::from_itf(&json)].into_iter().flatten() {
        std::hint::black_box((trace.to_string(), trace.to_itf_with_actions()));
    }
});
