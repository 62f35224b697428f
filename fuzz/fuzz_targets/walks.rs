//! See [`doorstep_tests::oracles::walks`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = doorstep_tests::oracles::walks(&mut arbitrary::Unstructured::new(bytes));
});
