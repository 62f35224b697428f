//! See [`doorstep_tests::oracles::parsers`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = doorstep_tests::oracles::parsers(&mut arbitrary::Unstructured::new(bytes));
});
