//! See [`doorstep_tests::oracles::collision_paths`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = doorstep_tests::oracles::collision_paths(&mut arbitrary::Unstructured::new(bytes));
});
