//! See [`doorstep_tests::oracles::tree_queries`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = doorstep_tests::oracles::tree_queries(&mut arbitrary::Unstructured::new(bytes));
});
