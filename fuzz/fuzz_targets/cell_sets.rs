//! See [`doorstep_tests::oracles::cell_sets`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = doorstep_tests::oracles::cell_sets(&mut arbitrary::Unstructured::new(bytes));
});
